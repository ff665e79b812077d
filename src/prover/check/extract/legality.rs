//! What a compiler refuses in the code that an extraction or an inlining leaves, and that takes no types to see.

use bstr::ByteSlice;
use itertools::Itertools;

use super::sites::{Call, Obstacle, Sites, Substitution, require};
use super::tree::{Node, Tree};
use super::types::Types;
use crate::prover::findings::Side;
use crate::prover::model::{Construct, Kind, Slot, Storage, TokenKind, Usage};
use crate::prover::words::has_word;

/// `side` has the helpers.
pub fn check(types: Types, sites: &Sites, side: Side) -> Result<(), Obstacle> {
    let uses =
        || sites.variables.iter().chain(sites.constants.iter().map(|(_, own)| own)).flat_map(|own| &own.uses);
    let trees: Vec<&Tree> = match side {
        Side::Before => {
            let arguments = sites.calls.iter().flat_map(|call| &call.arguments);
            sites.variables.iter().chain(arguments).try_for_each(|own| check_slices(types, own))?;
            let flat =
                uses().map(|(_, flat)| flat).chain(sites.calls.iter().filter_map(|call| call.block.first()));
            flat.map(|node| node.tree).collect()
        }
        Side::After => {
            sites.calls.iter().try_for_each(check_static_helper)?;
            sites.variables.iter().try_for_each(|own| check_one_value(types, own))?;
            let is_too_soon = |place: &Node| place.tree.item.kind == Kind::EnumConstant;
            require(!uses().any(|(place, _)| is_too_soon(place)), || {
                "an enum makes its constants before its fields".to_owned()
            })?;
            let ends = sites.calls.iter().flat_map(|call| [call.node, call.helper.definition]);
            uses().map(|(place, _)| *place).chain(ends).map(|node| node.tree).collect()
        }
    };
    trees.into_iter().unique_by(|tree| std::ptr::from_ref(*tree)).try_for_each(|tree| check_tree(types, tree))
}

fn check_tree(types: Types, tree: &Tree) -> Result<(), Obstacle> {
    let declarations = tree.root().descendants().filter(|node| node.usage().declares()).collect_vec();
    for name in &declarations {
        let complain = |holds: bool, fault: &str| require(holds, || format!("`{}` {fault}", name.source()));
        let uses = name.occurrences().filter(|it| it != name).collect_vec();
        let binding = name.lineage().find(|outer| outer.is(Construct::Binding));
        let is_a_statement = binding.is_some_and(|own| own.is_in(Construct::Block));
        let is_blank = is_a_statement && binding.is_some_and(|own| own.child(Slot::Value).is_none());
        let is_assigned = |own: &Node| {
            own.usage().may_write()
                && own.later_siblings().next().is_some_and(|sign| sign.text().ends_with(b"="))
        };
        let lead = tree.item.file.text(0..name.span().start).trim_ascii_end();
        let is_final = binding.is_some_and(|own| own.source().starts_with("final "));
        let is_fixed = is_final
            || name.usage() == Usage::Fix
            || (types.typing.has_destructors && !lead.ends_with(b"mut"));
        complain(!is_fixed || is_blank || !uses.iter().any(is_assigned), "is assigned to, and cannot be")?;
        if types.typing.refuses_unused_variables {
            let is_read = uses.iter().any(|own| own.usage() != Usage::Write);
            complain(
                is_read || !is_a_statement || name.usage() == Usage::Fix || name.text() == b"_",
                "is never read",
            )?;
        }
        if types.typing.refuses_hiding {
            complain(
                !declarations.iter().any(|outer| hides(*name, *outer)),
                "has the name of a variable in scope",
            )?;
            // An assignment takes effect after its value is computed.
            let first = uses.first().and_then(|own| own.statement()).filter(|_| is_blank);
            let is_read_first = first
                .is_some_and(|first| first.is(Construct::Statement) || first.is(Construct::Binding))
                && uses.iter().any(|own| own.usage() == Usage::Read && own.statement() == first);
            complain(!is_read_first, "is read before it has a value")?;
        }
    }
    let is_idle = |value: &Node| {
        value.is_in(Construct::Statement)
            && matches!(
                value.construct(),
                Construct::Operator(_) | Construct::Literal(_) | Construct::Local(..) | Construct::Choice
            )
    };
    let idle = tree.root().descendants().find(is_idle).filter(|_| !types.typing.has_destructors);
    idle.map_or(Ok(()), |value| Err(format!("`{}` is no statement", value.source())))?;
    let is_a_zero_divisor = |node: &Node| {
        node.is_literal()
            && node.source() == "0"
            && node.earlier_siblings().any(|it| matches!(it.text(), b"/" | b"%"))
    };
    require(!types.typing.has_values || !tree.root().descendants().any(|it| is_a_zero_divisor(&it)), || {
        "it divides by a constant zero".to_owned()
    })
}

fn hides(name: Node, outer: Node) -> bool {
    let file = &name.tree.item.file;
    let reaches = |id| file.scopes[file.symbols[id].scope].contains(&name.span().start);
    outer.precedes(name)
        && outer.text() == name.text()
        && outer.variable() != name.variable()
        && outer.variable().is_some_and(reaches)
}

fn check_static_helper(call: &Call) -> Result<(), Obstacle> {
    let helper = call.helper.item();
    let Some(class) = helper.container().filter(|_| helper.has_token("static")) else { return Ok(()) };
    let mut parameters = class.tokens.iter().filter(|it| matches!(it.kind, TokenKind::Local(_)));
    let is_named = parameters.any(|it| has_word(helper.bytes(), &class.file.text(it.span()).to_str_lossy()));
    require(!is_named || helper.bytes().contains_str("static <"), || {
        "it is static, and names a type parameter of its class".to_owned()
    })
}

fn check_slices(types: Types, own: &Substitution) -> Result<(), Obstacle> {
    let is_sliced = |(place, _): &(Node, Node)| {
        place.earlier_siblings().next().is_none()
            && place.later_siblings().any(|it| it.text() == b":")
            && place.is_in(Construct::Member)
    };
    let may_be_an_array = || types.of(own.value).is_none_or(|it| types.storage(&it) == Storage::Value);
    let is_refused = types.typing.has_raw_results
        && own.value.is(Construct::Call)
        && own.uses.iter().any(is_sliced)
        && may_be_an_array();
    require(!is_refused, || {
        format!("`{}` may give an array, and only a variable's can be sliced", own.value.source())
    })
}

fn check_one_value(types: Types, own: &Substitution) -> Result<(), Obstacle> {
    let gives_several = types.typing.has_raw_results
        && types.of(own.value).is_some_and(|it| it.text.starts_with('(') && it.text.contains(','));
    require(!gives_several, || format!("`{}` gives several values", own.value.source()))
}
