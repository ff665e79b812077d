//! Whether a new helper declares the exceptions that its block may throw, where a compiler keeps track of them.

use std::collections::BTreeSet;

use super::sites::{Call, Obstacle, require};
use super::tree::Node;
use crate::prover::model::{Construct, ItemRef, Slot, Span};

/// Those that a function declares, or that the handlers of a guard catch.
fn named_by(node: Node) -> impl Iterator<Item = String> {
    let heads = node.children().filter(|part| !part.is(Construct::Block));
    let is_its_own = move |name: &Node| {
        name.slot() == Slot::Exception
            && name.ancestors().take_while(|outer| *outer != node).all(|outer| !outer.is(Construct::Block))
    };
    heads.flat_map(Node::descendants).filter(is_its_own).map(Node::source)
}

/// The block compiled in place, so it throws at most what may be thrown there.
pub fn check(call: &Call, thrown_by: &dyn Fn(&ItemRef, Span) -> Option<Vec<String>>) -> Result<(), Obstacle> {
    let guards = call.node.lineage().filter(|outer| matches!(outer.construct(), Construct::Guard { .. }));
    let allowed: BTreeSet<String> = guards.chain(call.node.frame()).flat_map(named_by).collect();
    let declared: BTreeSet<String> = named_by(call.helper.definition).collect();
    require(declared.is_subset(&allowed), || "it throws other exceptions than its caller".to_owned())?;
    // Only the type that a lambda is given says what it may throw.
    let is_in_a_lambda = call.node.frame().is_some_and(|frame| frame.child(Slot::Body).is_none());
    let thrown = || thrown_by(call.helper.item(), call.helper.body()?.span());
    let is_covered = || thrown().is_some_and(|thrown| thrown.iter().all(|name| declared.contains(name)));
    require((declared == allowed && !is_in_a_lambda) || is_covered(), || {
        "it may throw an exception that it does not declare".to_owned()
    })
}
