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

/// The checked exceptions that some code of an item may throw. `None` if they are not known.
pub type ThrownBy<'t> = &'t dyn Fn(&ItemRef, Span) -> Option<Vec<String>>;

fn caught_around(call: &Call) -> BTreeSet<String> {
    let bodies = call.node.lineage().filter(|node| node.is(Construct::Block)).filter_map(Node::parent);
    bodies.filter(|outer| matches!(outer.construct(), Construct::Guard { .. })).flat_map(named_by).collect()
}

fn thrown_in(call: &Call, thrown_by: ThrownBy) -> Option<Vec<String>> {
    thrown_by(call.helper.item(), call.helper.body()?.span())
}

/// A handler needs something that can throw, and passes on only what can be thrown. That holds for inlining too.
pub fn check_handlers(call: &Call, thrown_by: ThrownBy) -> Result<(), Obstacle> {
    let caught = caught_around(call);
    let may_be_thrown = |name: String| thrown_in(call, thrown_by).is_none_or(|thrown| thrown.contains(&name));
    require(named_by(call.helper.definition).filter(|name| caught.contains(name)).all(may_be_thrown), || {
        "it declares an exception that it does not throw".to_owned()
    })
}

/// The block compiled in place, so it throws at most what may be thrown there.
pub fn check_declared(call: &Call, thrown_by: ThrownBy) -> Result<(), Obstacle> {
    let allowed: BTreeSet<String> =
        call.node.frame().into_iter().flat_map(named_by).chain(caught_around(call)).collect();
    let declared: BTreeSet<String> = named_by(call.helper.definition).collect();
    require(declared.is_subset(&allowed), || "it throws other exceptions than its caller".to_owned())?;
    // Only the type that a lambda is given says what it may throw.
    let is_in_a_lambda = call.node.frame().is_some_and(|frame| frame.child(Slot::Body).is_none());
    let is_covered =
        || thrown_in(call, thrown_by).is_some_and(|thrown| thrown.iter().all(|name| declared.contains(name)));
    require((declared == allowed && !is_in_a_lambda) || is_covered(), || {
        "it may throw an exception that it does not declare".to_owned()
    })
}
