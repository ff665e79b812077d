//! Macros that stand alone at the top level of a file, and that may open something or define names.

use std::cell::RefCell;
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::context::chained;
use super::linkage::texts;
use super::lookup::Lookup;
use crate::prover::model::facts::CFact;
use crate::prover::model::{
    File, Handling, ItemRef, Kind, Meaning, Name, Namespace, Reference, Resolution, Role,
};
use crate::prover::paths::TreePath;

#[derive(Default)]
struct Calls {
    /// From each offset on, the calls that may have opened something.
    open: Vec<(usize, Option<CFact>)>,
    /// Each call that surely opens nothing, and the words from which it may make names.
    closed: Vec<(ItemRef, FxHashSet<String>)>,
}

#[derive(Default)]
pub struct Generators(RefCell<FxHashMap<TreePath, Rc<Calls>>>);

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
                    Some(definitions) => {
                        let items = definitions.iter().chain([&call]);
                        let words = items
                            .flat_map(|item| &item.references)
                            .filter(|used| used.namespace != Namespace::Macro);
                        let words = words.map(|used| used.last().to_owned()).collect();
                        calls.closed.push((call.clone(), words));
                    }
                    None => {
                        let text = texts(&call).map(<[u8]>::escape_ascii).join(" ");
                        open.push(chained(open.last(), &text));
                    }
                }
                calls.open.push((call.span.start, open.last().cloned().map(CFact::Modes)));
            }
            Rc::new(calls)
        };
        Rc::clone(self.0.borrow_mut().entry(file.path.clone()).or_insert_with(find))
    }

    /// What the calls before an item may have opened, as `BEGIN_NAMESPACE` does.
    pub fn opened_before(&self, lookup: &Lookup, item: &ItemRef) -> Option<CFact> {
        let calls = self.calls(lookup, &item.file);
        let past = calls.open.partition_point(|(start, _)| *start < item.span.start);
        calls.open.get(past.checked_sub(1)?)?.1.clone()
    }

    /// The calls before `user` that may have made a name which nothing else declares.
    pub fn makers(&self, lookup: &Lookup, user: &ItemRef, used: &Reference) -> Meaning {
        let (calls, word) = (self.calls(lookup, &user.file), used.last());
        let may_make = |(call, words): &&(ItemRef, FxHashSet<String>)| {
            let mut arguments =
                call.references.iter().skip(1).filter(|part| part.namespace != Namespace::Macro);
            call.span.start < user.span.start
                && ((words.contains(word) && used.handling == Handling::Called)
                    || arguments.any(|part| part.last().len() > 2 && word.contains(part.last())))
        };
        calls
            .closed
            .iter()
            .filter(may_make)
            .flat_map(|(call, _)| Resolution::Definition(call.clone()).with(&[]))
            .collect()
    }
}
