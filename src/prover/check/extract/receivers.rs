//! Whether a call reaches a helper that is a member, and gives it the object that the flat side's code had.

use super::order::is_eager;
use super::sites::{Call, Obstacle, require};
use super::tree::Node;
use super::types::{Types, owner_of};
use crate::prover::model::{Construct, Hazard, ItemRef, Operator, Slot, TokenKind, Unit};
use crate::prover::paths;
use crate::prover::words::{has_word, joints};

/// Whether the helper and its caller are members of one type.
pub fn is_beside(call: &Call) -> bool {
    let (caller, helper) = (&call.node.tree.item, call.helper.item());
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
            (helper.parent.is_some() || owner_of(helper).is_some())
                && (helper.container(), owner_of(helper)) == (caller.container(), owner_of(caller))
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
pub fn check_receiver(call: &Call) -> Result<bool, Obstacle> {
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
    let mut constructors =
        call.node.ancestors().filter(|outer| outer.is(Construct::Method)).flat_map(Node::descendants);
    let is_too_soon = call.object.is_some()
        && constructors.any(|it| {
            it.child(Slot::Callee).is_some_and(|callee| callee.source() == "super")
                && it.span().end > call.node.span().start
        });
    require(!is_too_soon, || "there is no object until the base's constructor has returned".to_owned())?;
    require(!helper.word.starts_with(b"#") || has_shown_its_brand(call), || {
        "a proxy of the object, or its base's constructor, has no private members".to_owned()
    })?;
    let is_watched = call.object.is_some() && has_word(&caller.item.file.source, "__getattribute__");
    require(!is_watched, || "a class of its file sees each member that is asked for".to_owned())?;
    Ok(is_beside(call) && (is_typed || helper.member.is_some()))
}

/// Whether a private member of the object is surely used before the helper's code does anything else.
fn has_shown_its_brand(call: &Call) -> bool {
    let is_used = |name: Node| {
        let member = name.parent().filter(|outer| outer.children().any(|own| own.has(Hazard::Receiver)));
        name.text().starts_with(b"#")
            && member.is_some_and(|own| {
                own.lineage()
                    .take_while(|node| !node.is_in(Construct::Block))
                    .all(|node| is_eager(node) || node.slot() == Slot::Target)
            })
    };
    let earlier = call.node.statement().into_iter().flat_map(Node::earlier_siblings);
    let mut statements = earlier.chain(call.helper.statements().first().copied());
    statements.any(|statement| {
        statement.descendants().any(|name| name.statement() == Some(statement) && is_used(name))
    })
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

/// For a helper that borrows a variable of its caller. A value and a borrow of it have the same fields, and the
/// same methods too if nothing else has their names.
pub fn check_local_receiver(
    types: Types,
    call: &Call,
    is_declared_once: &dyn Fn(&ItemRef, &str) -> bool,
) -> Result<(), Obstacle> {
    let Some(object) = call.local_receiver() else { return Ok(()) };
    let (helper, name) = (call.helper.item(), object.source());
    let is_borrowed =
        call.helper.definition.child(Slot::Receiver).is_some_and(|it| it.source().starts_with('&'));
    let is_of_its_type = types.of(object).is_some_and(|of_type| types.is_the_owner(&of_type, helper));
    require(is_borrowed && is_of_its_type && is_beside(call), || {
        format!("declarations do not settle that `{name}` is of the type that has the method")
    })?;
    let is_its_method = |word: &str| {
        joints(word).next().is_some()
            && helper.file.items_named(word).any(|id| owner_of(&helper.file.item(id)) == owner_of(helper))
            && is_declared_once(helper, word)
    };
    // A closure captures only the fields that it names, but all of a value whose method it calls.
    require(call.node.frame() == call.node.tree.definition(), || {
        format!("a closure would capture all of `{name}`")
    })?;
    let is_alike = |used: Node| {
        let member = used.parent().filter(|outer| outer.is(Construct::Member));
        let last =
            member.and_then(|it| it.children().last()).filter(|it| it.token().kind == TokenKind::Member);
        member
            .zip(last)
            .filter(|_| used.frame() == Some(call.helper.definition))
            .is_some_and(|(member, last)| member.slot() != Slot::Callee || is_its_method(&last.source()))
    };
    let mut uses =
        call.helper.body().into_iter().flat_map(Node::descendants).filter(|it| it.has(Hazard::Receiver));
    let is_passed = call.arguments.iter().any(|own| own.value.variable() == object.variable());
    require(!is_passed && uses.all(is_alike), || {
        format!("a borrow of `{name}` may do other things than `{name}` does")
    })
}
