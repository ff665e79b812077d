//! What the repository makes of a word: its macros where it is used, and then its declarations.

use bstr::ByteSlice;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::linkage::texts;
use super::lookup::{Lookup, Place, need};
use crate::prover::limits;
use crate::prover::model::facts::CFact;
use crate::prover::model::{Binding, ItemRef, Kind, Meaning, Name, Namespace, Reference, Resolution};

/// One name being expanded in one place.
struct Expansion<'e, 'a> {
    lookup: &'e Lookup<'a>,
    place: &'e Place<'e>,
    seen: FxHashSet<String>,
    meaning: Meaning,
}

pub fn known(lookup: &Lookup, place: &Place, reference: &Reference) -> Meaning {
    let mut expansion = Expansion { lookup, place, seen: FxHashSet::default(), meaning: Meaning::new() };
    expansion.name(reference, 0);
    expansion.meaning
}

impl Expansion<'_, '_> {
    fn name(&mut self, reference: &Reference, depth: usize) {
        let word = reference.last();
        self.expand(word, depth);
        if reference.namespace == Namespace::Macro {
            return;
        }
        if word == "assert" {
            self.expand("NDEBUG", depth);
        }
        if reference.first() != "std" {
            self.meaning.extend(self.lookup.declarations(self.place, reference, &Name::any(word)));
        }
    }

    /// The definitions of a macro, and what the names in them mean where it is used.
    fn expand(&mut self, word: &str, depth: usize) {
        let (lookup, place) = (self.lookup, self.place);
        if depth > limits::NESTING {
            return self.meaning.extend(Resolution::unreadable(place.file.path.clone()).with(&[]));
        }
        let guard = lookup.includes.closure(place.file).guards.get(word).map(|path| Resolution::place(path));
        self.meaning.extend(guard.map(|guard| Binding::to(guard, &[])));
        let definitions = lookup.visible(place, &Name::new(word, Namespace::Macro));
        if definitions.is_empty() || !self.seen.insert(word.to_owned()) {
            return;
        }
        // To define a macro again in the same way does nothing.
        let is_a_repeat = |(one, gate): &(ItemRef, Option<_>), (other, _): &(ItemRef, _)| {
            gate.is_none()
                && one.kind == Kind::Macro
                && one.conditions.is_empty()
                && other.conditions.is_empty()
                && texts(one).eq(texts(other))
        };
        for (definition, gate) in definitions.into_iter().dedup_by(is_a_repeat) {
            self.meaning.push(place.bind(Resolution::Definition(definition.clone()), gate));
            self.spacing(&definition, word);
            for inner in definition
                .references
                .iter()
                .filter(|inner| definition.kind == Kind::Macro && !inner.has_specifier())
            {
                self.name(inner, depth + 1);
                self.pasted(&definition, inner);
            }
        }
    }

    /// How the user spaces its calls of a macro that turns an argument into a string.
    fn spacing(&mut self, definition: &ItemRef, word: &str) {
        let body = definition
            .bytes()
            .split_once_str("define")
            .map_or(Vec::new(), |(_, body)| body.replace("##", ""));
        let Some(user) = self.place.user.filter(|_| body.contains(&b'#')) else { return };
        let calls = user
            .bytes()
            .split_str(word)
            .skip(1)
            .filter_map(|rest| rest.strip_prefix(b"(")?.split_str(";").next());
        let spaced = calls.map(|call| bstr::join(" ", call.fields()).to_str_lossy().into_owned());
        self.meaning.extend(spaced.map(|call| Binding::to(need(CFact::Spacing(call)), &[])));
    }

    /// The changed names that a macro could make by pasting something to `part`.
    fn pasted(&mut self, definition: &ItemRef, part: &Reference) {
        let (file, word) = (&definition.file, part.last());
        let is_pasted = file.text(0..part.offset).trim_ascii_end().ends_with(b"##")
            || file.text_from(part.offset + word.len()).trim_ascii_start().starts_with(b"##");
        if !is_pasted || part.namespace == Namespace::Macro {
            return;
        }
        let (lookup, place) = (self.lookup, self.place);
        let names =
            lookup.changed().keys().filter(|name| name.word.starts_with(word) || name.word.ends_with(word));
        let visible = names.filter(|name| name.owner.is_none() && !lookup.visible(place, name).is_empty());
        self.meaning.extend(visible.map(|name| Binding::to(need(CFact::Pasted(name.word.clone())), &[])));
    }
}
