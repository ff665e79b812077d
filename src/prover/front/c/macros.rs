//! What the repository makes of a word: its macros where it is used, and then its declarations.

use std::rc::Rc;

use bstr::ByteSlice;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::includes::bound_in;
use super::linkage::{names, texts};
use super::lookup::{Lookup, Place, need};
use super::quoting;
use crate::prover::limits;
use crate::prover::model::facts::CFact;
use crate::prover::model::{Binding, File, ItemRef, Kind, Meaning, Name, Namespace, Reference, Resolution};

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
    if expansion.seen.contains(reference.last()) || !lookup.includes.closure(place.file).bundled.is_empty() {
        expansion.spacing(reference.last());
    }
    expansion.meaning
}

/// Each run of words that a macro joins with `##`. A parameter is `None`.
fn chains(definition: &ItemRef) -> Vec<Vec<Option<&str>>> {
    let (mut chains, mut is_joined) = (Vec::<Vec<Option<&str>>>::new(), false);
    let is_fixed = |word: &&str| names(definition, word) && *word != "__VA_ARGS__";
    for text in texts(definition).filter(|_| definition.kind == Kind::Macro) {
        let piece = || text.to_str().ok().filter(is_fixed);
        match chains.last_mut() {
            _ if text == b"##" => {}
            Some(chain) if is_joined => chain.push(piece()),
            _ => chains.push(vec![piece()]),
        }
        is_joined = text == b"##";
    }
    chains.retain(|chain| chain.len() > 1);
    chains
}

/// Whether a macro among `words` passes `test`, or one that it expands to within `depth` steps.
fn leads_to_one<'w>(
    lookup: &Lookup,
    source: &Rc<File>,
    words: impl Iterator<Item = &'w str>,
    depth: usize,
    test: fn(&ItemRef) -> bool,
) -> bool {
    let mut seen: FxHashSet<String> = words.map(str::to_owned).collect();
    let mut level = seen.iter().cloned().collect_vec();
    for _ in 0..=depth {
        let names = level.into_iter().map(|word| Name::new(word, Namespace::Macro));
        let definitions =
            names.flat_map(|name| lookup.includes.visible(source, &name, usize::MAX)).collect_vec();
        if definitions.iter().any(|(definition, _)| test(definition)) {
            return true;
        }
        let inner =
            definitions.iter().flat_map(|(definition, _)| &definition.references).map(Reference::last);
        level = inner
            .filter(|word| !seen.contains(*word) && seen.insert((*word).to_owned()))
            .map(str::to_owned)
            .collect();
    }
    false
}

/// Whether a macro among `words` pastes tokens, itself or by way of another.
pub fn pastes<'w>(
    lookup: &Lookup,
    source: &Rc<File>,
    words: impl Iterator<Item = &'w str>,
    depth: usize,
) -> bool {
    leads_to_one(lookup, source, words, depth, |definition| definition.has_token("##"))
}

/// Whether the item takes a number from `__COUNTER__`, itself or by way of a macro.
pub fn counts(lookup: &Lookup, source: &Rc<File>, item: &ItemRef, depth: usize) -> bool {
    let takes_one = |item: &ItemRef| item.mentions("__COUNTER__");
    let words = item.references.iter().map(Reference::last);
    takes_one(item)
        || depth.checked_sub(1).is_some_and(|depth| leads_to_one(lookup, source, words, depth, takes_one))
}

/// Whether `word` is pasted to a count or a line number, which makes a name of the user's own.
pub fn is_made_unique(lookup: &Lookup, source: &Rc<File>, user: &ItemRef, word: &str) -> bool {
    user.kind == Kind::Macro
        && texts(user).tuple_windows().any(|(call, _, stem, _, count)| {
            stem == word.as_bytes()
                && matches!(count, b"__COUNTER__" | b"__LINE__")
                && pastes(lookup, source, [&*call.to_str_lossy()].into_iter(), 2)
        })
}

/// Whether an enumeration in view makes `word`, by pasting a prefix to an entry of a list of its own file.
pub fn is_pasted_together(lookup: &Lookup, source: &Rc<File>, word: &str) -> bool {
    let makes_it = |of_type: ItemRef| {
        let mut pasted = texts(&of_type).tuple_windows().filter(|(_, joint)| *joint == b"##");
        let is_listed = |entry: &[u8]| {
            let lists = of_type.references.iter().flat_map(|used| of_type.file.items_named(used.last()));
            lists.map(|id| of_type.file.item(id)).any(|list| {
                list.kind == Kind::Macro
                    && texts(&list).tuple_windows().any(|(open, own)| open == b"(" && own == entry)
            })
        };
        pasted.any(|(prefix, _)| word.as_bytes().strip_prefix(prefix).is_some_and(is_listed))
    };
    let files = lookup.includes.files(source);
    let items = files.iter().flat_map(File::all_items);
    items.filter(|item| item.kind == Kind::Type && item.has_token("enum")).any(makes_it)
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

    /// How the user spaces its calls of a macro that may turn an argument into a string.
    fn spacing(&mut self, word: &str) {
        let defined = |word: &str| {
            let (name, includes) = (Name::new(word, Namespace::Macro), &self.lookup.includes);
            let visible = self.lookup.visible(self.place, &name).into_iter().map(|(item, _)| item);
            let closure = includes.closure(self.place.file);
            let bundled = closure.bundled.iter().filter_map(|path| self.lookup.side.file(path).ok());
            let items = visible.chain(bundled.flat_map(|file| bound_in(&file, &name).collect_vec()));
            let read = |item: &ItemRef| quoting::definitions(item.bytes()).into_iter().map(Rc::new).collect();
            let mut known = self.lookup.macro_definitions.borrow_mut();
            items.flat_map(|item| known.entry(item).or_insert_with_key(read).clone()).collect()
        };
        let Some(user) = self.place.user.filter(|_| quoting::may_quote(word, &defined, |_| false)) else {
            return;
        };
        let calls = quoting::spaced_arguments(user.bytes(), word).into_iter();
        self.meaning.extend(calls.map(|call| Binding::to(need(CFact::Spacing(call)), &[])));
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
        let chains = chains(definition);
        let fits = |name: &&Name| {
            let mut own = chains.iter().filter(|chain| chain.contains(&Some(word))).peekable();
            (name.word.starts_with(word) || name.word.ends_with(word))
                && (own.peek().is_none()
                    || own.any(|chain| chain.iter().flatten().all(|piece| name.word.contains(piece))))
        };
        let visible = lookup
            .changed()
            .keys()
            .filter(fits)
            .filter(|name| name.owner.is_none() && !lookup.visible(place, name).is_empty());
        self.meaning.extend(visible.map(|name| Binding::to(need(CFact::Pasted(name.word.clone())), &[])));
    }
}
