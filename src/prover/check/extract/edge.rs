//! Whether the code of a block can run in a function of its own: nothing but variables crosses its edge.

use super::flow::never_ends;
use super::sites::{Call, Form, Obstacle, require};
use super::tree::Node;
use crate::prover::check::world;
use crate::prover::model::{Construct, Hazard, ItemRef, Kind, Operator, Slot, TokenKind, Unit};
use crate::prover::paths;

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
            (Construct::Return, _) | (_, Some(Hazard::Exit)) => may_leave,
            (Construct::Break | Construct::Continue, _) => stays_within(node, call),
            _ => true,
        };
        require(holds, || format!("`{}` means something else in another function", excerpt(node)))?;
    }
    let is_apart =
        call.node.ancestors().any(|outer| outer.has(Hazard::Apart)) && call.helper.member.is_none();
    require(!is_apart, || "the code around the call is read by other rules than the function".to_owned())?;
    let is_quoted = call.node.ancestors().any(|outer| outer.has(Hazard::Quotes));
    require(!is_quoted, || "the text around the call may matter".to_owned())?;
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
    require(caller.kind != Kind::Constructor || !sets_a_field, || "it may assign a final field".to_owned())
}

/// The start of a node, which names it well enough.
pub fn excerpt(node: Node) -> String {
    world::excerpt(node.tree.item.file.text(node.span()))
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

/// Whether the helper and its caller are members of one type.
fn is_beside(call: &Call) -> bool {
    let (caller, helper) = (&call.node.tree.item, call.helper.item());
    let owner = |item: &ItemRef| item.binds.first().and_then(|name| name.owner.clone());
    match call.helper.member {
        Some(member) => {
            let method =
                call.node.ancestors().find(|outer| outer.has(Hazard::Rebinds) || outer.has(Hazard::Hoisted));
            let class =
                |node: Node| node.ancestors().find(|outer| outer.is(Construct::Function)).map(Node::span);
            let is_in_a_class = |outer: Node| {
                outer.is(Construct::Function) && (outer.has(Hazard::Barrier) || outer.has(Hazard::Apart))
            };
            let nearest = call.node.ancestors().find(|outer| is_in_a_class(*outer)).map(Node::span);
            nearest == class(member)
                && method
                    .and_then(Node::parent)
                    .is_some_and(|own| own.is(Construct::Method) && own.parent() == member.parent())
        }
        None => {
            (helper.parent.is_some() || owner(helper).is_some())
                && (helper.container(), owner(helper)) == (caller.container(), owner(caller))
                && share_a_unit(helper, caller)
        }
    }
}

pub fn share_a_unit(one: &ItemRef, other: &ItemRef) -> bool {
    let [own, others] = [one, other].map(|item| &*item.file.path);
    one.module == other.module
        && (own == others
            || (one.file.profile.unit == Unit::Folder && paths::folder(own) == paths::folder(others)))
}

/// That the call reaches the helper. Returns whether its body has the caller's receiver.
fn check_receiver(call: &Call) -> Result<bool, Obstacle> {
    let (helper, caller) = (call.helper, call.node.tree);
    let (own, callers) = (
        helper.definition.child(Slot::Receiver),
        caller.definition().and_then(|it| it.child(Slot::Receiver)),
    );
    let is_typed = caller.facts.typing.is_some();
    let holds = match call.object {
        // To call a member of another class may start that class.
        None => {
            !is_typed
                || (helper.item().container() == caller.item.container()
                    && share_a_unit(helper.item(), &caller.item))
        }
        // The type of the argument says whose method it is.
        Some(object) if object.variable().is_some() && is_typed => share_a_unit(helper.item(), &caller.item),
        Some(object) if let Some(id) = object.variable() => {
            let receiver = callers.and_then(|own| own.child(Slot::Target));
            is_beside(call)
                && receiver.is_some_and(|name| name.variable() == Some(id))
                && caller.occurrences(id).all(|own| Some(own) == receiver || !own.usage().may_write())
        }
        Some(object) => {
            is_beside(call) && object.text() != b"super" && has_the_same_receiver(call, own, callers)
        }
    };
    require(holds, || {
        "it is not sure to be a member of the caller's own type, on the same object".to_owned()
    })?;
    // A member can be detached from its object, and then only code that does not use that runs.
    let mut flat =
        call.block.iter().flat_map(|part| part.ancestors().find(|outer| outer.is(Construct::Method)));
    let needs_an_object = flat.all(|method| method.descendants().any(|node| node.has(Hazard::Receiver)));
    require(helper.member.is_none() || needs_an_object, || {
        "the method could be called without an object".to_owned()
    })?;
    Ok(is_beside(call) && (is_typed || helper.member.is_some()))
}

/// Where a receiver is declared, it must be borrowed, and in one way unless only its fields are used.
fn has_the_same_receiver(call: &Call, own: Option<Node>, callers: Option<Node>) -> bool {
    let is_a_field = |node: Node| {
        node.parent().is_some_and(|member| {
            member.is(Construct::Member)
                && member.slot() != Slot::Callee
                && member.children().last().is_some_and(|name| name.token().kind == TokenKind::Member)
        })
    };
    match (own.map(Node::source), callers.map(Node::source)) {
        (None, None) => true,
        (Some(own), Some(callers)) => {
            let assigns = || {
                call.nodes().any(|node| {
                    node.text().ends_with(b"=") && !node.is_in(Construct::Operator(Operator::Comparison))
                })
            };
            own.starts_with('&')
                && (own == callers || own.contains("mut") || !assigns())
                && (own == callers || call.nodes().filter(|node| node.has(Hazard::Receiver)).all(is_a_field))
        }
        _ => false,
    }
}
