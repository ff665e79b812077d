//! Whether the code of a block can run in a function of its own: nothing but variables crosses its edge.

use super::exits::is_passed_on;
use super::flow::never_ends;
use super::receivers::{check_receiver, is_beside};
use super::sites::{Call, Form, Obstacle, require};
use super::tree::{Node, excerpt};
use crate::prover::model::{Construct, Hazard, Kind, Slot};

pub fn check(call: &Call) -> Result<(), Obstacle> {
    check_head(call)?;
    let has_the_receiver = check_receiver(call)?;
    if call.node.tree.facts.typing.is_some() {
        check_what_compilers_ask(call)?;
    }
    for node in call.nodes() {
        let is_in_its_frame = node.frame().is_none_or(|frame| !call.contains(frame));
        let may_leave = call.form == Form::Tail || !is_in_its_frame;
        let holds = match (node.construct(), node.hazard()) {
            (_, Some(Hazard::Barrier | Hazard::Taboo | Hazard::Apart | Hazard::Hoisted)) => false,
            (_, Some(Hazard::Suspends)) => !is_in_its_frame || call.helper.is_awaited(),
            (_, Some(Hazard::Receiver)) => has_the_receiver,
            (_, Some(Hazard::OfItsClass)) => is_beside(call),
            (Construct::Return, _) | (_, Some(Hazard::Exit)) => may_leave || is_passed_on(call, node),
            (Construct::Break | Construct::Continue, _) => stays_within(node, call),
            _ => true,
        };
        require(holds, || match (node.construct(), node.hazard()) {
            (Construct::Return, _) | (_, Some(Hazard::Exit)) => {
                format!(
                    "`{}` leaves the caller in place, and only the function once it is moved",
                    excerpt(node)
                )
            }
            (Construct::Break | Construct::Continue, _) => {
                format!("`{}` belongs to a loop outside the block", excerpt(node))
            }
            _ => format!("`{}` means something else in another function", excerpt(node)),
        })?;
    }
    let is_apart = [call.node].into_iter().chain(call.node.ancestors()).any(|outer| {
        outer.has(Hazard::Apart) && !(outer.is(Construct::Function) && call.helper.member.is_some())
    });
    require(!is_apart, || "the code around the call is read by other rules than the function".to_owned())?;
    let is_quoted = call.node.ancestors().any(|outer| outer.has(Hazard::Quotes));
    require(!is_quoted, || "the text around the call may matter".to_owned())?;
    let may_stop = call.node.tree.item.mentions("StopIteration") || call.helper.item().mentions("next");
    require(!(call.helper.is_awaited() && may_stop), || {
        "a `StopIteration` becomes another error when it leaves a coroutine".to_owned()
    })?;
    let may_fall_off = call.form == Form::Tail && !call.block.last().is_some_and(|last| never_ends(*last));
    require(!may_fall_off, || "the block may end without returning".to_owned())
}

/// A compiler knows things of code in place that it does not know of a call.
fn check_what_compilers_ask(call: &Call) -> Result<(), Obstacle> {
    const ENDS: [&str; 6] = ["abort", "exit", "panic", "todo", "unimplemented", "unreachable"];
    let caller = &call.node.tree.item;
    let ends_the_program = |last: Node| {
        last.source()
            .split(['(', '!'])
            .next()
            .is_some_and(|callee| ENDS.iter().any(|it| callee.ends_with(it)))
    };
    let never_returns = call.block.last().is_some_and(|last| never_ends(*last) || ends_the_program(*last));
    require(call.form != Form::Statement || !never_returns, || {
        "the block never ends, which a compiler does not know of a call".to_owned()
    })?;
    let is_constant = |function: Node| function.children().any(|word| word.source() == "const");
    let may_be_constant = call.node.frame().is_none_or(is_constant) && caller.kind != Kind::Variable;
    require(!may_be_constant, || "its caller may have to be a constant".to_owned())?;
    let needs_an_object = caller.has_token("static")
        && call.helper.item().kind == Kind::Method
        && !call.helper.item().has_token("static");
    require(!needs_an_object || call.object.is_some(), || "its caller has no object".to_owned())?;
    let sets_a_field = call.nodes().any(|node| node.slot() == Slot::Target && node.variable().is_none());
    require(caller.kind != Kind::Constructor || !sets_a_field, || "it may assign a final field".to_owned())?;
    let is_set_later = |read: Node| {
        let mut targets =
            read.tree.root().descendants().filter(|it| it.slot() == Slot::Target && read.precedes(*it));
        targets.any(|it| it.variable().is_none() && it.source().rsplit('.').next() == Some(&read.source()))
    };
    let reads_too_soon = || call.nodes().any(|node| node.is(Construct::Reference) && is_set_later(node));
    require(caller.kind != Kind::Constructor || !reads_too_soon(), || {
        "it may read a final field too soon".to_owned()
    })
}

fn stays_within(jump: Node, call: &Call) -> bool {
    jump.lineage().any(|inner| {
        let Some(outer) = inner.parent().filter(|outer| call.contains(*outer)) else { return false };
        (outer.is(Construct::Loop) && inner.slot() == Slot::Body)
            || (outer.is(Construct::Switch) && jump.is(Construct::Break))
    })
}

/// The helper does nothing but take its arguments and run its body.
fn check_head(call: &Call) -> Result<(), Obstacle> {
    let (helper, function) = (call.helper, call.helper.definition);
    let parameters =
        function.children().filter(|part| matches!(part.slot(), Slot::Parameter | Slot::NamedParameter));
    let is_plain = |own: Node| {
        own.is(Construct::Binding)
            && own.oddity(b"").is_none()
            && own.child(Slot::Default).is_none()
            && own.child(Slot::Target).is_some()
            && own.in_slot(Slot::Target).all(|name| name.variable().is_some())
    };
    let head = function.children().filter(|part| part.slot() != Slot::Body).flat_map(Node::descendants);
    let of_member =
        helper.member.and_then(|member| member.oddity(helper.word)).filter(|odd| *odd != function);
    let odd = (function.oddity(helper.word).or(of_member))
        .or_else(|| parameters.into_iter().find(|own| !is_plain(*own)))
        .or_else(|| {
            head.into_iter().find(|node| matches!(node.hazard(), Some(Hazard::Barrier | Hazard::Taboo)))
        });
    odd.map_or(Ok(()), |odd| Err(format!("its signature has `{}`", excerpt(odd))))?;
    let idle = call.arguments.iter().find(|own| own.uses.is_empty() && own.binding.slot() != Slot::Receiver);
    idle.and_then(|own| own.name)
        .map_or(Ok(()), |name| Err(format!("nothing uses its parameter `{}`", name.source())))
}
