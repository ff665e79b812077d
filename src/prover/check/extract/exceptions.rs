//! Whether a new helper declares the exceptions that its block may throw, where a compiler keeps track of them.

use std::collections::BTreeSet;

use super::sites::{Call, Obstacle, require};
use super::tree::Node;
use crate::prover::model::{Construct, Slot};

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
pub fn check(call: &Call, may_throw: fn(&str) -> bool) -> Result<(), Obstacle> {
    let guards = call.node.lineage().filter(|outer| matches!(outer.construct(), Construct::Guard { .. }));
    let allowed: BTreeSet<String> = guards.chain(call.node.frame()).flat_map(named_by).collect();
    let declared: BTreeSet<String> = named_by(call.helper.definition).collect();
    require(declared.is_subset(&allowed), || "it throws other exceptions than its caller".to_owned())?;
    let is_risky = call.nodes().any(|node| match node.construct() {
        Construct::Call => node.child(Slot::Callee).is_none_or(|callee| may_throw(&callee.source())),
        Construct::Throw | Construct::Guard { .. } => true,
        _ => node.text() == b"new",
    });
    // Only the type that a lambda is given says what it may throw.
    let is_in_a_lambda = call.node.frame().is_some_and(|frame| frame.child(Slot::Body).is_none());
    require(!is_risky || (declared == allowed && !is_in_a_lambda), || {
        "it may throw an exception that it does not declare".to_owned()
    })
}
