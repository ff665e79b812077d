//! The values that may do something when their last variable goes.

use super::tree::{Lookup, Node, Tree};
use crate::prover::model::{Binding, Construct, Hazard, ItemRef, Resolution, Slot};
use crate::prover::words::has_word;

/// Of a chain of functions and classes that each give or keep what the next makes.
const MOST_MAKERS: usize = 3;

pub fn has_a_finaliser(lookup: Lookup, value: Node) -> bool {
    // A weak reference sees any object go.
    let is_watched = value.is(Construct::Call) && has_word(&value.tree.item.file.source, "weakref");
    is_watched
        || (value.tree.facts.finaliser.is_some()
            && value.descendants().any(|it| makes_one(lookup, it, MOST_MAKERS)))
}

fn makes_one(lookup: Lookup, call: Node, hops: usize) -> bool {
    let facts = call.tree.facts;
    let gives_one = |callee: &Binding| match &callee.target {
        Resolution::Definition(maker) => {
            // A generator is closed when it goes.
            let has = |word: &str| has_word(maker.bytes(), word);
            facts.finaliser.is_some_and(|word| has_word(&maker.file.source, word))
                || (has("yield") && (has("finally") || has("with")))
                || hops.checked_sub(1).is_some_and(|hops| keeps_one(lookup, maker, hops))
        }
        Resolution::Dependency(path) => (facts.makes_a_resource)(callee.rest.last().unwrap_or(path)),
        _ => false,
    };
    let meaning = call.child(Slot::Callee).and_then(|callee| callee.meaning(lookup));
    call.has(Hazard::Resource) || meaning.iter().flatten().any(gives_one)
}

/// Whether a function or a class returns such a value, or gives it a name.
fn keeps_one(lookup: Lookup, maker: &ItemRef, hops: usize) -> bool {
    let members = maker.file.inside(maker.id).map(|id| maker.file.item(id));
    members.chain([maker.clone()]).filter_map(|code| Tree::of(&code)).any(|tree| {
        let holders =
            tree.root().descendants().filter(|it| it.is_any(&[Construct::Binding, Construct::Return]));
        holders.filter_map(|it| it.child(Slot::Value)).any(|value| makes_one(lookup, value, hops))
    })
}
