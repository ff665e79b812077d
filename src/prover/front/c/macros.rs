//! What a macro means where it is used.

use std::collections::BTreeSet;

use bstr::ByteSlice;
use rustc_hash::FxHashSet;

use super::resolver::{CResolver, Place, tested_words};
use crate::prover::model::{Binding, ItemRef, Kind as ItemKind, Meaning, Reference, Resolution};

impl CResolver<'_> {
    /// The definitions of a macro, and what the names in them mean where it is used.
    pub fn expansion(&self, place: &Place, word: &str, seen: &mut FxHashSet<String>) -> Meaning {
        let guard = self.includes.closure(place.file).guards.get(word).map(|path| Resolution::place(path));
        let mut meaning: Meaning = guard.map(|guard| guard.with(&[])).unwrap_or_default();
        let definitions = self.includes.visible(place.file, &format!("{word}!"), place.limit);
        if definitions.is_empty() || !seen.insert(word.to_owned()) {
            return meaning;
        }
        for (definition, gate) in definitions {
            meaning.push(Binding {
                rest: self.tested_before(place, &definition),
                ..place.bind(Resolution::Definition(definition.clone()), gate)
            });
            meaning.extend(self.spacing(place, &definition, word));
            for inner in definition.references.iter().filter(|_| definition.kind == ItemKind::Macro) {
                meaning.extend(self.known(place, inner, seen));
                meaning.extend(self.pasted(place, &definition, inner));
            }
        }
        meaning
    }

    /// How the user spaces its calls of a macro that turns an argument into a string.
    fn spacing(&self, place: &Place, definition: &ItemRef, word: &str) -> Meaning {
        let body = definition
            .bytes()
            .split_once_str("define")
            .map_or(Vec::new(), |(_, body)| body.replace("##", ""));
        let text = place.user.filter(|_| body.contains(&b'#')).map_or(&b""[..], |user| user.bytes());
        let calls =
            text.split_str(word).skip(1).filter_map(|rest| rest.strip_prefix(b"(")?.split_str(";").next());
        let spaced = calls.map(|call| bstr::join(" ", call.fields()).to_str_lossy().into_owned());
        spaced.map(|call| Binding::to(Resolution::Dependency(format!("the text `{call}`")), &[])).collect()
    }

    /// The changed names that a macro could make by pasting something to `part`.
    fn pasted(&self, place: &Place, definition: &ItemRef, part: &Reference) -> Meaning {
        let (source, word) = (&definition.file.source, part.path.concat());
        let end = part.offset + word.len();
        let is_pasted = !word.ends_with('!')
            && (source[..part.offset].trim_end().ends_with(b"##")
                || source.get(end..).is_some_and(|rest| rest.trim_start().starts_with(b"##")));
        let names = self
            .changed()
            .keys()
            .take_while(|_| is_pasted)
            .filter(|name| name.starts_with(&word) || name.trim_end_matches('!').ends_with(&word));
        let visible = names
            .collect::<BTreeSet<_>>()
            .into_iter()
            .filter(|name| !self.includes.visible(place.file, name, place.limit).is_empty());
        visible.map(|name| Binding::to(Resolution::Builtin(name.clone()), &[])).collect()
    }

    /// The macros that an item of a header tests, and that only its includer has defined by then.
    pub fn tested_before(&self, place: &Place, item: &ItemRef) -> Vec<String> {
        let closure = self.includes.closure(place.file);
        let Some(own) = closure.headers.get(&item.file.path) else { return Vec::new() };
        let is_earlier = |other: &ItemRef| {
            other.file.path != item.file.path
                && closure
                    .headers
                    .get(&other.file.path)
                    .map_or(other.span.start < own.offset, |how| how.rank < own.rank)
        };
        let is_supplied = |word: &&str| {
            let name = format!("{word}!");
            !item.has_word(&name)
                && self.includes.visible(&item.file, &name, item.span.start).is_empty()
                && self
                    .includes
                    .visible(place.file, &name, place.limit)
                    .iter()
                    .any(|(other, _)| is_earlier(other))
        };
        tested_words(item).filter(is_supplied).map(str::to_owned).collect()
    }
}
