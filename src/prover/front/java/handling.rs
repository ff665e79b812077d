//! When Java code evaluates an expression, and what it does with the value.

use super::grammar::{chain, field, has_modifier, is_in_an_interface, kind, parts};
use crate::prover::front::syntax::Node;
use crate::prover::model::Handling;

/// Whether the member runs when its class is initialised.
pub fn runs_with_its_class(member: Node) -> bool {
    match member.kind() {
        kind::static_initializer | kind::enum_constant => true,
        kind::field_declaration | kind::constant_declaration => {
            has_modifier(member, "static") || is_in_an_interface(member)
        }
        _ => false,
    }
}

/// How many functions of `member` are around `node`. What initialises an instance counts as one.
pub fn depth(node: Node, member: Node) -> u8 {
    let functions = node.ancestors().take_while(|outer| member.contains(*outer) && *outer != member);
    let functions = functions.filter(|outer| {
        matches!(
            outer.kind(),
            kind::lambda_expression | kind::method_declaration | kind::constructor_declaration
        )
    });
    u8::try_from(functions.count() + usize::from(!runs_with_its_class(member))).unwrap_or(u8::MAX)
}

/// The `new` that makes the type at `name`.
pub fn creation_of(name: Node) -> Option<Node> {
    let is_part = |outer: &Node| matches!(outer.kind(), kind::generic_type | kind::annotated_type);
    name.ancestors().find(|outer| !is_part(outer)).filter(|outer| {
        outer.is(kind::object_creation_expression)
            && outer.field(field::of_type).is_some_and(|made| made.contains(name))
    })
}

/// Of the value of an expression. `index_of` gives the reference that a call starts with, if it has one.
pub fn handling(value: Node, index_of: impl Fn(Node) -> Option<u32>) -> Handling {
    let mut inner = value;
    for outer in value.ancestors() {
        match outer.kind() {
            kind::array_access if inner.role() == field::index => return Handling::Inspected,
            kind::ternary_expression if inner.role() == field::condition => return Handling::Inspected,
            kind::parenthesized_expression
            | kind::array_access
            | kind::field_access
            | kind::cast_expression
            | kind::ternary_expression
            | kind::array_initializer
            | kind::array_creation_expression => {}
            kind::assignment_expression if inner.role() == field::left => return Handling::Mutated,
            kind::update_expression => return Handling::Mutated,
            kind::argument_list => return Handling::Handed(outer.parent().and_then(index_of)),
            kind::binary_expression
            | kind::unary_expression
            | kind::dimensions_expr
            | kind::if_statement
            | kind::while_statement
            | kind::switch_label
            | kind::synchronized_statement => return Handling::Inspected,
            _ => break,
        }
        inner = outer;
    }
    Handling::Kept
}

/// Whether `node` is an assignment that may change a value which `member` did not make.
pub fn changes_a_value(node: Node, member: Node, is_a_local: impl Fn(Node) -> bool) -> bool {
    let target = match node.kind() {
        kind::assignment_expression => node.field(field::left),
        kind::update_expression => parts(node).next(),
        _ => None,
    };
    let Some(target) = target else { return false };
    let is_being_made = member.is(kind::constructor_declaration);
    match chain(target).as_deref() {
        Some([name]) => {
            !is_a_local(*name)
                && !is_being_made
                && !has_modifier(member, "static")
                && !runs_with_its_class(member)
        }
        Some([first, ..]) => is_a_local(*first),
        _ => !(is_being_made && target.field(field::object).is_some_and(|object| object.is("this"))),
    }
}
