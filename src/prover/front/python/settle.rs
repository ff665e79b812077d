//! Corrects what each item seemed to be, once the whole file is known.

use rustc_hash::FxHashSet;

use crate::prover::model::{Activity, Body, Copying, Item, ItemId, Kind, Reference, Timing};

fn words(item: &Item) -> impl Iterator<Item = &String> {
    item.binds.iter().map(|name| &name.word)
}

/// A harmless name is not harmless if this file defines it, and nor is a base class with hooks.
pub fn calls_of_own_code(body: &mut Body) {
    let items = &body.items;
    let outermost = |id: ItemId| std::iter::successors(Some(id), |id| items[*id].parent).last().unwrap_or(id);
    let is_metaclass = |item: &Item| {
        item.kind == Kind::Class
            && item.references.iter().any(|base| matches!(base.last(), "type" | "ABCMeta" | "EnumMeta"))
    };
    let hooks = items.iter().filter(|member| member.has_word("__init_subclass__"));
    let hooked = hooks.flat_map(|hook| std::iter::successors(hook.parent, |id| items[*id].parent));
    let callable = items.iter().filter(|item| item.kind == Kind::Function || is_metaclass(item));
    let callable: FxHashSet<&str> =
        callable.chain(hooked.map(|id| &items[id])).flat_map(words).map(String::as_str).collect();
    let calls = |used: &Reference| used.timing == Timing::Load && callable.contains(used.first());
    let callers: Vec<ItemId> = items
        .entries()
        .filter(|(_, item)| item.references.iter().any(calls))
        .map(|(id, _)| outermost(id))
        .collect();
    for id in callers {
        body.items[id].activity = body.items[id].activity.max(Activity::Reads);
    }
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
