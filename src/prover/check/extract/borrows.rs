//! Whether a compiler that checks borrows takes a new helper. In place it sees which parts of a value the code
//! uses, and which values are constant. Across a call or a variable it does not.

use bstr::ByteSlice;
use itertools::Itertools;

use super::sites::{Call, Obstacle, require};
use super::tree::Node;
use super::types::Types;
use super::values::is_quiet;
use crate::prover::model::{Construct, Hazard, Operator, Slot};

fn is_a_value(node: Node) -> bool {
    node.variable().is_some() || node.has(Hazard::Receiver)
}

/// Whether a type or a receiver, as it is written, only lets its value be read.
fn is_shared(written: &str) -> bool {
    written.starts_with('&') && !written.contains("mut")
}

/// A reference to a constant lasts for ever, and one to a variable does not. `flat` is what a name stands for.
pub fn check_promotion(flat: Node) -> Result<(), Obstacle> {
    let may_borrow = |outer: &Node| {
        outer.is(Construct::Operator(Operator::Borrow))
            || (outer.is(Construct::Member) && !outer.children().any(|owner| owner.is(Construct::Call)))
    };
    let promoted =
        flat.lineage().skip(1).filter(may_borrow).find(|outer| !outer.descendants().any(is_a_value));
    promoted.map_or(Ok(()), |outer| Err(format!("`{}` may have to last for ever", outer.source())))
}

pub fn check_call(types: Types, call: &Call) -> Result<(), Obstacle> {
    let receiver_of = |function: Node| function.child(Slot::Receiver).map(Node::source);
    let own = receiver_of(call.helper.definition);
    let callers = match call.local_receiver() {
        Some(object) => {
            object.variable().and_then(|id| object.tree.occurrences(id).next()?.parent()).map(|declared| {
                declared.children().find(|word| word.text() == b"mut").map(Node::source).unwrap_or_default()
            })
        }
        None => call.node.tree.definition().and_then(receiver_of),
    };
    let may_change_a_part = || {
        call.nodes()
            .any(|node| node.slot() == Slot::Callee && node.is(Construct::Member) || node.text() == b"mut")
    };
    let is_lent_rightly = match own.as_deref().zip(callers.as_deref()) {
        Some((own, callers)) if is_shared(own) => is_shared(callers) || !may_change_a_part(),
        Some((_, callers)) => callers.contains("mut"),
        None => true,
    };
    require(is_lent_rightly, || "it may need another borrow of its object than it gets".to_owned())?;
    check_no_field_moves(call)?;
    let is_lent = |value: &Node| is_a_value(*value) && !types.is_scalar(types.of(*value).as_ref());
    let lent = call.arguments.iter().map(|own| own.value).chain(call.object).filter(is_lent).collect_vec();
    let is_exclusive = |value: &Node| {
        let written =
            if value.variable().is_some() { types.of(*value).map(|it| it.text) } else { callers.clone() };
        !written.is_some_and(|written| is_shared(&written))
    };
    let result = types.result_of(call.helper.definition).filter(|result| {
        result.text.contains(['&', '\''])
            || (!lent.is_empty() && types.may_borrow(result, call.helper.item()))
    });
    let is_static =
        || call.helper.definition.child(Slot::Result).is_some_and(|it| it.source().starts_with("&'static"));
    // A local, or what a call or a closure makes, ends with the helper. A part of what it is lent does not.
    let only_selects = || {
        let mut body = call.helper.body().into_iter().flat_map(Node::descendants);
        call.arguments.len() + usize::from(call.object.is_some()) == 1
            && body.all(|it| {
                !it.is(Construct::Call) && !it.usage().declares() && !matches!(it.text(), b"|" | b"||" | b"!")
            })
    };
    require(
        result.is_none()
            || is_static()
            || (matches!(lent.as_slice(), [only] if !is_exclusive(only)) && only_selects()),
        || "its result may borrow something else than the block's did".to_owned(),
    )?;
    let uses = |whole: Node<'_>| {
        let whole = whole.variable();
        call.node.tree.root().descendants().filter(move |used| is_a_value(*used) && used.variable() == whole)
    };
    let rival = lent
        .iter()
        .copied()
        .filter(is_exclusive)
        .flat_map(uses)
        .find(|used| may_be_held(types, *used, call.node));
    rival.map_or(Ok(()), |used| {
        Err(format!("part of `{}` may be borrowed or moved while all of it is lent", used.source()))
    })
}

fn is_only_looked_at(place: Node) -> bool {
    matches!(place.slot(), Slot::Callee | Slot::Target)
        || place.parent().is_some_and(|outer| match outer.construct() {
            Construct::Member | Construct::Operator(_) => true,
            Construct::If { .. } => place.slot() == Slot::Condition,
            _ => false,
        })
}

/// A field can be moved out of a variable, and not out of a borrow of it.
fn check_no_field_moves(call: &Call) -> Result<(), Obstacle> {
    let is_handed_over = |field: &Node| {
        let mut owners =
            std::iter::successors(Some(*field), |it| it.is(Construct::Member).then(|| it.parts().next())?);
        field.is(Construct::Member)
            && !is_only_looked_at(*field)
            && owners.any(|owner| owner.has(Hazard::Receiver))
    };
    let mut body = call.local_receiver().and(call.helper.body()).into_iter().flat_map(Node::descendants);
    body.find(is_handed_over)
        .map_or(Ok(()), |field| Err(format!("`{}` may be moved out of a borrow", field.source())))
}

/// Whether what one use takes of a value may still be held at the call.
fn may_be_held(types: Types, used: Node, call: Node) -> bool {
    let beside = [used].into_iter().chain(used.ancestors()).take_while(|outer| !outer.contains(call)).last();
    let Some(beside) = beside.filter(|_| !call.contains(used) && !used.usage().declares()) else {
        return false;
    };
    let is_repeated = beside.ancestors().any(|outer| outer.is(Construct::Loop));
    let may_keep_it = |other: Node| {
        let is_inner = |id| {
            let file = &other.tree.item.file;
            !file.scopes[file.symbols[id].scope].contains(&call.span().start)
        };
        other.variable().is_some_and(|id| Some(id) != used.variable() && !is_inner(id))
            && types.of(other).is_none_or(|it| {
                types.may_borrow(&it, &other.tree.item) && (!is_shared(&it.text) || other.usage().may_write())
            })
    };
    match beside.slot() {
        Slot::Receiver | Slot::Parameter | Slot::Target | Slot::Branch => false,
        slot if slot == Slot::Condition || beside.is_in(Construct::Block) => {
            (beside.precedes(call) || is_repeated) && beside.descendants().any(may_keep_it)
        }
        _ => true,
    }
}

/// What a statement evaluates before `place` is borrowed, moved or copied by then, so `value` must leave it alone.
pub fn check_earlier_operands(types: Types, value: Node, place: Node) -> Result<(), Obstacle> {
    if !types.typing.has_destructors {
        return Ok(());
    }
    let is_shared = |name: Node| match types.of(name) {
        _ if name.has(Hazard::Receiver) => name.tree.item.bytes().contains_str("(&self"),
        Some(own) => types.is_scalar(Some(&own)) || (own.text.starts_with('&') && !own.text.contains("mut")),
        None => false,
    };
    let is_a_rival = |name: &Node| {
        (name.variable().is_some() || name.has(Hazard::Receiver))
            && !name.usage().declares()
            && value.descendants().any(|own| own.text() == name.text())
            && !is_shared(*name)
    };
    let operands =
        place.lineage().take_while(|node| !node.is_in(Construct::Block)).flat_map(Node::earlier_siblings);
    // A method borrows its receiver late enough for an argument to read it.
    let operands =
        operands.filter(|it| it.slot() != Slot::Target && (it.slot() != Slot::Callee || !is_quiet(value)));
    match operands.flat_map(Node::descendants).find(is_a_rival) {
        Some(name) => Err(format!("`{}` is taken before `{}` uses it", name.source(), value.source())),
        None => Ok(()),
    }
}
