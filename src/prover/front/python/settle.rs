//! Corrects what each item seemed to be, once the whole file is known.

use rustc_hash::FxHashSet;

use crate::prover::model::{Body, Copying, Item, Kind, Reference};

fn words(item: &Item) -> impl Iterator<Item = &String> {
    item.binds.iter().map(|name| &name.word)
}

/// A copy is not as good as the original once anything rebinds or configures that.
pub fn copies(body: &mut Body) {
    let Body { items, rebound, .. } = body;
    let mut seen = FxHashSet::default();
    let bound = items.iter().filter(|item| item.parent.is_none()).flat_map(words);
    let changing: FxHashSet<String> =
        bound.filter(|name| !seen.insert(*name)).chain(&*rebound).cloned().collect();
    let configures = |used: &&Reference| {
        let is_a_setter =
            |member: &String| ["set", "add", "remove"].iter().any(|verb| member.starts_with(verb));
        used.rest().first().is_some_and(|member| used.is_write || is_a_setter(member))
    };
    let references = items.iter().flat_map(|item| &item.references);
    let configured: FxHashSet<String> =
        references.filter(configures).map(|used| used.first().to_owned()).collect();
    for item in items.iter_mut().filter(|item| item.parent.is_none()) {
        let is_changing = words(item).any(|name| changing.contains(name));
        if is_changing || words(item).any(|name| configured.contains(name)) {
            item.copying = Copying::Never;
        }
        item.is_variable |= is_changing && item.kind == Kind::Constant;
    }
}
