//! Whether the ways out of a helper lead where the flat side's code went on.

use super::receivers::share_a_unit;
use super::sites::{Assignment, Call, Obstacle, require};
use super::tree::{Node, Tree, excerpt};
use super::types::{Types, are_one};
use crate::prover::model::{Binding, Construct, Hazard, Slot, TokenKind, Usage};
use crate::prover::words::has_word;

/// Whether the block may leave by `node`, since the caller returns the helper's failure as it is.
pub fn is_passed_on(call: &Call, node: Node) -> bool {
    call.passes_failures_on() && (node.has(Hazard::Fails) || node.has(Hazard::Exit))
}

/// The helper and its caller must fail in the same way, or a failure would be converted twice.
pub fn check_failures(types: Types, call: &Call) -> Result<(), Obstacle> {
    let is_a_way_out = |node: &Node| {
        matches!(node.hazard(), Some(Hazard::Exit | Hazard::Fails | Hazard::Succeeds))
            && node.frame() == Some(call.helper.definition)
    };
    let mut ways_out = call.helper.definition.descendants().filter(is_a_way_out).peekable();
    if !call.passes_failures_on() || ways_out.peek().is_none() {
        return Ok(());
    }
    let is_the_trees = |name: Node| name.meaning(types.lookup).iter().flatten().any(|it| it.item().is_some());
    let wrapper = |exit: Node<'_>| {
        let callee = exit.child(Slot::Value).and_then(|value| value.child(Slot::Callee));
        callee.filter(|_| exit.is(Construct::Return)).filter(|callee| is_the_trees(*callee)).map(Node::source)
    };
    if let Some(name) = ways_out.find_map(wrapper) {
        return Err(format!("`{name}` is not the language's own"));
    }
    let [own, callers] =
        [Some(call.helper.definition), call.node.frame()].map(|function| failure_of(types, function?));
    require(own.is_some() && own == callers && share_a_unit(call.helper.item(), &call.node.tree.item), || {
        "declarations do not settle that it fails with the same type as its caller".to_owned()
    })
}

/// What a function's result says of its failures, as text that means the same throughout its unit.
fn failure_of(types: Types, function: Node) -> Option<String> {
    let (result, outcomes) = (function.child(Slot::Result)?, types.typing.outcomes);
    let (_, failure) = outcomes(&types.written(result)?.text).map(|(success, rest)| (success.len(), rest))?;
    let is_generic = |name: Node| {
        matches!(name.token().kind, TokenKind::Local(_)) && has_word(failure.as_bytes(), &name.source())
    };
    // An alias must keep the type of success in its first place.
    let is_plain = |alias: &Binding| {
        let Some(tree) = alias.item().and_then(Tree::of) else { return alias.item().is_none() };
        let text = tree.root().source().replace(' ', "");
        let sides = text.rsplit_once('=').and_then(|(name, value)| outcomes(name).zip(outcomes(value)));
        sides.is_some_and(|((own, _), (other, _))| own == other)
    };
    let name =
        result.descendants().find(|name| name.reference().is_some() && failure.starts_with(&name.source()));
    let meaning = name.and_then(|name| name.meaning(types.lookup)).unwrap_or_default();
    (meaning.iter().all(is_plain) && !result.descendants().any(is_generic)).then_some(failure)
}

/// Whether nothing of the block runs after a statement of it.
fn is_last(statement: Node, call: &Call) -> bool {
    statement.lineage().take_while(|inner| call.contains(*inner)).all(|inner| {
        let is_followed =
            || inner.later_siblings().any(|next| call.contains(next) && !next.is(Construct::Word));
        match inner.parent().map(Node::construct) {
            Some(Construct::Block) => !is_followed(),
            Some(Construct::If { .. }) => inner.slot() == Slot::Branch,
            // The clause of an `if`.
            Some(Construct::Eager) => inner.is(Construct::Block),
            _ => false,
        }
    })
}

pub fn check_assignment(types: Option<Types>, call: &Call, own: &Assignment) -> Result<(), Obstacle> {
    let name = own.target.source();
    for (exit, flat) in &own.exits {
        let ends_the_block = flat.parent().is_some_and(|statement| is_last(statement, call));
        require(ends_the_block && flat.usage() == Usage::Write, || {
            format!("the block goes on after it assigns to `{name}`, and `{}` does not", excerpt(*exit))
        })?;
        let is_named_by_its_place = exit.child(Slot::Value).is_some_and(|it| it.is(Construct::Function));
        require(!is_named_by_its_place, || format!("a function takes its name from `{name}`"))?;
    }
    let is_another_use =
        |node: Node| own.exits.iter().all(|(_, flat)| *flat != node && flat.variable() == node.variable());
    require(!call.nodes().any(is_another_use), || {
        format!("the block uses `{name}` before it assigns to it")
    })?;
    let is_seen_early = own.target.usage().declares()
        && own
            .target
            .variable()
            .is_some_and(|id| own.target.tree.occurrences(id).any(|it| it.precedes(own.target)));
    require(!is_seen_early, || format!("a function may use `{name}` before it is declared"))?;
    let mut occurrences = own.target.occurrences();
    let is_fixed = own.target.usage() == Usage::Fix;
    require(!is_fixed || occurrences.all(|it| it == own.target || !it.usage().may_write()), || {
        format!("`{name}` is a constant, and is assigned to")
    })?;
    types.map_or(Ok(()), |types| {
        require(!types.typing.has_destructors, || {
            format!("values would be dropped before `{name}` is assigned")
        })?;
        require(
            are_one(types.of(own.target).as_ref(), types.result_of(call.helper.definition).as_ref()),
            || format!("declarations do not give `{name}` the type of the function's result"),
        )
    })
}
