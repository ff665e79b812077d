//! Macros that stand alone at the top level of a file, and that may open something or define names.

use std::cell::RefCell;
use std::rc::Rc;

use bstr::ByteSlice;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::context::chained;
use super::linkage::texts;
use super::lookup::Lookup;
use super::supplies::looks_local;
use super::{library, system};
use crate::prover::model::facts::CFact;
use crate::prover::model::{File, ItemRef, Kind, Meaning, Name, Namespace, Reference, Resolution, Role};
use crate::prover::paths::TreePath;

/// A macro's call, or text that is not understood, which may define names.
struct Maker {
    item: ItemRef,
    /// What it may define as it stands.
    words: FxHashSet<String>,
    arguments: Vec<String>,
    /// It may make a longer name of an argument.
    pastes: bool,
}

#[derive(Default)]
struct Calls {
    /// From each offset on, the calls that may have opened something.
    open: Vec<(usize, Option<CFact>)>,
    makers: Vec<Maker>,
}

#[derive(Default)]
pub struct Generators {
    calls: RefCell<FxHashMap<TreePath, Rc<Calls>>>,
    /// Those of each file and its headers that have makers.
    in_view: RefCell<FxHashMap<TreePath, Rc<[Rc<Calls>]>>>,
}

/// The words of a macro's definition that are in no function's body or list of parameters.
fn outer_words(definition: &ItemRef) -> Vec<String> {
    let (mut words, mut is_inner, mut previous) = (Vec::new(), Vec::new(), &b""[..]);
    for text in texts(definition) {
        match text {
            b"(" => is_inner.push(true),
            b"{" => is_inner.push(previous == b")"),
            b")" | b"}" => drop(is_inner.pop()),
            _ if !is_inner.contains(&true) || previous == b"*" => {
                words.push(text.to_str_lossy().into_owned())
            }
            _ => {}
        }
        previous = text;
    }
    words
}

impl Maker {
    fn of(lookup: &Lookup, item: ItemRef) -> Option<Self> {
        if item.kind == Kind::Text {
            let words = item.references.iter().filter(|used| used.namespace != Namespace::Macro);
            return Some(Self {
                words: words.map(|used| used.last().to_owned()).collect(),
                arguments: Vec::new(),
                pastes: false,
                item,
            });
        }
        let name = item.references.first()?.last();
        let is_a_call = item.kind == Kind::MacroCall
            || (item.binds.len() == 1 && texts(&item).eq([name.as_bytes(), b";"]));
        // A test's names are its own.
        if !is_a_call || name.split('_').any(|part| matches!(part, "TEST" | "assert")) {
            return None;
        }
        let definitions = closed_expansion(lookup, &item).unwrap_or_default();
        let arguments = texts(&item)
            .skip(1)
            .take_while(|text| *text != b"{")
            .map(|text| text.to_str_lossy().into_owned());
        Some(Self {
            words: definitions.iter().flat_map(outer_words).collect(),
            arguments: arguments.filter(|word| !library::is_keyword(word)).collect(),
            pastes: definitions.is_empty() || definitions.iter().any(|definition| definition.has_token("##")),
            item,
        })
    }

    fn may_make(&self, word: &str) -> bool {
        let is_part = |part: &String| {
            word == part
                || (self.pastes
                    && (word.split('_').any(|own| own == part) || (part.len() > 2 && word.contains(part))))
        };
        self.words.contains(word) || self.arguments.iter().any(is_part)
    }
}

/// The definitions that a call expands, if the repository has them and they leave nothing open.
fn closed_expansion(lookup: &Lookup, call: &ItemRef) -> Option<Vec<ItemRef>> {
    let definitions = |word: &str| {
        let found = lookup.includes.visible(&call.file, &Name::new(word, Namespace::Macro), call.span.start);
        found.into_iter().map(|(definition, _)| definition)
    };
    let name = call.references.first()?.last();
    let (mut found, mut seen) = (definitions(name).collect_vec(), FxHashSet::from_iter([name.to_owned()]));
    let mut next = 0;
    while let Some(definition) = found.get(next).cloned() {
        next += 1;
        let count = |brace: &[u8]| texts(&definition).filter(|text| *text == brace).count();
        let is_lasting = ["_Pragma", "__pragma", "using"].iter().any(|word| definition.has_token(word));
        if is_lasting || count(b"{") != count(b"}") {
            return None;
        }
        let inner = definition.references.iter().map(Reference::last);
        found.extend(inner.filter(|word| seen.insert((*word).to_owned())).flat_map(definitions));
    }
    // One that only passes on to a macro from outside may do anything.
    found.iter().any(|definition| definition.has_token("{") || definition.has_token(";")).then_some(found)
}

impl Generators {
    fn calls(&self, lookup: &Lookup, file: &Rc<File>) -> Rc<Calls> {
        let find = || {
            let (mut calls, mut open) = (Calls::default(), Vec::<String>::new());
            let is_lone = |item: &ItemRef| item.kind == Kind::MacroCall && item.role == Role::Field;
            for call in file.all_items().filter(is_lone) {
                let name = call.references.first().map_or("", Reference::last);
                let closes = name.split('_').any(|word| matches!(word, "END" | "POP"));
                match closed_expansion(lookup, &call) {
                    _ if closes && open.pop().is_some() => {}
                    Some(_) => {}
                    None => {
                        let text = texts(&call).map(<[u8]>::escape_ascii).join(" ");
                        open.push(chained(open.last(), &text));
                    }
                }
                calls.open.push((call.span.start, open.last().cloned().map(CFact::Modes)));
            }
            let outermost = file.all_items().filter(|item| item.parent.is_none());
            calls.makers.extend(outermost.filter_map(|item| Maker::of(lookup, item)));
            Rc::new(calls)
        };
        Rc::clone(self.calls.borrow_mut().entry(file.path.clone()).or_insert_with(find))
    }

    /// What the calls before an item may have opened, as `BEGIN_NAMESPACE` does.
    pub fn opened_before(&self, lookup: &Lookup, item: &ItemRef) -> Option<CFact> {
        let calls = self.calls(lookup, &item.file);
        let past = calls.open.partition_point(|(start, _)| *start < item.span.start);
        calls.open.get(past.checked_sub(1)?)?.1.clone()
    }

    /// The calls before `user` that may have made a name which nothing else declares.
    pub fn makers(&self, lookup: &Lookup, user: &ItemRef, used: &Reference) -> Meaning {
        let word = used.last();
        if used.may_be_local
            || looks_local(user, word)
            || used.first() == "std"
            || system::has_name(word)
            || library::is_the_languages(word, false)
        {
            return Meaning::new();
        }
        let find = || {
            let files = lookup.includes.files(&user.file).into_iter().map(|file| self.calls(lookup, &file));
            files.filter(|calls| !calls.makers.is_empty()).collect()
        };
        let in_view = Rc::clone(self.in_view.borrow_mut().entry(user.file.path.clone()).or_insert_with(find));
        let makers = in_view.iter().flat_map(|calls| &calls.makers).filter(|maker| maker.may_make(word));
        let placed = makers
            .filter_map(|maker| Some((lookup.includes.position(&user.file, &maker.item)?, &maker.item)));
        let earlier = placed.filter(|(position, _)| *position < vec![user.span.start]);
        let sorted = earlier.sorted_by_cached_key(|(_, item)| item.file.shape(item, false));
        sorted.flat_map(|(_, item)| Resolution::Definition(item.clone()).with(&[])).collect()
    }
}
