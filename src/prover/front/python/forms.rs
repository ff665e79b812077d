//! Finds Python's special forms of move: a function that joins its receiver's class or leaves another function.

use std::rc::Rc;
use std::sync::Arc;

use itertools::Itertools;

use super::plan::{Lowering, Method, Plan};
use super::{annotations, hoisting, outliner};
use crate::prover::model::{File, ItemRef, Kind, Role};
use crate::prover::resolve::Changed;

pub fn apply(before: &Changed, after: &Changed) -> Vec<String> {
    let lowerings = find_lowerings(before, after);
    let (hoistings, requoted) = (hoisting::find(before, after), annotations::requoted_names(before, after));
    for (changed, is_before) in [(before, true), (after, false)] {
        for file in changed.files {
            let own = hoistings.iter().filter(|found| is_before && found.path == file.path);
            let hoisted = own.map(|found| (found.name.clone(), found.span.clone())).collect();
            let plan = Plan { hoisted, requoted: requoted.clone(), ..plan_for(file, is_before, &lowerings) };
            if !plan.is_empty()
                && let Ok(outline) = outliner::outline(&file.source, &plan)
            {
                let (path, profile) = (Arc::clone(&file.path), file.profile);
                changed.side.adopt(File { path, profile, outline: Arc::new(outline) });
            }
        }
    }
    let lowered = lowerings.iter().map(|(_, method)| {
        format!(
            "calls of `{}` now go by their receiver's type, which only an annotation vouches for",
            method.full_name()
        )
    });
    let hoisted = hoistings.iter().map(|found| format!("`{}` is no longer nested in a function", found.name));
    lowered.chain(hoisted).collect()
}

fn find_lowerings(before: &Changed, after: &Changed) -> Vec<(ItemRef, ItemRef)> {
    let named = |files: &[Rc<File>], name: &str| -> Vec<ItemRef> {
        files.iter().flat_map(|file| file.items_named(name).map(|id| file.item(id))).collect()
    };
    let takes_self = |item: &ItemRef| {
        let texts =
            item.tokens.iter().map(|token| item.file.text(token.span())).filter(|text| !text.is_empty());
        matches!(texts.skip_while(|text| *text != b"def").next_array(), Some([_, _, b"self", b":"]))
    };
    let is_unbound = |item: &ItemRef| item.role == Role::Standalone && item.kind != Kind::Method;
    let functions = before.files.iter().flat_map(File::all_items).filter(is_unbound);
    let lowered = |function: ItemRef| match (
        named(before.files, function.word()).as_slice(),
        named(after.files, function.word()).as_slice(),
    ) {
        ([_], [method]) if method.kind == Kind::Method => Some((function.clone(), method.clone())),
        _ => None,
    };
    functions.filter(takes_self).filter_map(lowered).collect()
}

fn plan_for(file: &File, is_before: bool, lowerings: &[(ItemRef, ItemRef)]) -> Plan {
    let mut plan = Plan::default();
    for (function, method) in lowerings {
        let (definition, Some(class)) = (if is_before { function } else { method }, method.container())
        else {
            continue;
        };
        let place = |item: &ItemRef| (Arc::clone(&item.file.path), item.id);
        let lowering = Lowering {
            definition: (definition.file.path == file.path).then(|| definition.span.clone()),
            method: (!is_before).then(|| Method {
                place: place(method),
                class: place(&class),
                class_name: class.word().to_owned(),
            }),
        };
        plan.lowered.insert(method.word().to_owned(), lowering);
    }
    plan
}
