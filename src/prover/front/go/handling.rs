//! When Go code evaluates an expression, and what it does with the value.

use super::grammar::{field, kind};
use crate::prover::front::syntax::Node;
use crate::prover::front::walker::child;
use crate::prover::model::{Handling, Timing};

/// When the code at `node` runs, and how many functions are around it. The body of `init` counts as none.
pub fn moment(node: Node) -> (Timing, u8) {
    let is_a_function = |outer: &Node| match outer.kind() {
        kind::function_declaration => outer.field(field::name).is_none_or(|name| name.bytes() != b"init"),
        other => matches!(other, kind::method_declaration | kind::func_literal),
    };
    let depth = u8::try_from(node.ancestors().filter(is_a_function).count()).unwrap_or(u8::MAX);
    let runs = |outer: Node| matches!(outer.kind(), kind::var_spec | kind::function_declaration);
    (if depth == 0 && node.ancestors().any(runs) { Timing::Load } else { Timing::Call }, depth)
}

/// What a call calls, without brackets and type arguments. `None` for a conversion that the text shows to be
/// one. The grammar takes `f[k](x)` for a conversion, and `T(x)` for a call.
pub fn callee(call: Node) -> Option<Node> {
    let mut inner = match call.kind() {
        kind::call_expression => call.field(field::function)?,
        kind::type_conversion_expression => call.field(field::of_type)?,
        _ => return None,
    };
    loop {
        inner = match inner.kind() {
            kind::parenthesized_expression | kind::parenthesized_type => {
                inner.children().find(|part| part.is_named() && !part.is(kind::comment))?
            }
            kind::generic_type | kind::type_instantiation_expression => inner.field(field::of_type)?,
            kind::unary_expression | kind::pointer_type if call.bytes().ends_with(b")(nil)") => return None,
            kind::pointer_type | kind::qualified_type => return Some(inner),
            other if other.ends_with("_type") => return None,
            _ => return Some(inner),
        };
    }
}

/// `index_of` gives the reference that a callee is, if it is one.
pub fn handling(name: Node, index_of: impl Fn(Node) -> Option<u32>) -> Handling {
    let (mut inner, mut is_in_a_literal) = (name, false);
    let is_a_type = matches!(name.kind(), kind::type_identifier | kind::qualified_type);
    let handed = |call: Option<Node>| call.and_then(callee).map(|callee| Handling::Handed(index_of(callee)));
    for outer in name.ancestors() {
        let has = |operator: &str| child(outer, operator).is_some();
        match outer.kind() {
            kind::call_expression | kind::type_conversion_expression if callee(outer) == Some(name) => {
                return Handling::Called;
            }
            kind::call_expression if inner.role() == field::function && callee(outer).is_none() => {
                return Handling::Inspected;
            }
            kind::parenthesized_expression
            | kind::parenthesized_type
            | kind::generic_type
            | kind::type_instantiation_expression => {}
            // The grammar takes the table in `(*table)[key](x)` for a type, too.
            _ if is_a_type && !outer.is(kind::pointer_type) => return Handling::Inspected,
            kind::pointer_type
                if outer.parent().is_some_and(|around| around.is(kind::parenthesized_type)) =>
            {
                break;
            }
            kind::pointer_type => return Handling::Inspected,
            kind::unary_expression if has("&") && is_in_a_literal => {}
            kind::unary_expression if has("&") || has("<-") => return Handling::Mutated,
            kind::unary_expression if has("*") => {}
            kind::index_expression | kind::slice_expression if inner.role() != field::operand => {
                // A key is stored by an assignment.
                return if outer.is(kind::index_expression) { Handling::Kept } else { Handling::Inspected };
            }
            // A slice of an array is its address.
            kind::slice_expression => return Handling::Mutated,
            kind::index_expression
            | kind::selector_expression
            | kind::type_assertion_expression
            | kind::variadic_argument => {}
            kind::expression_list if outer.role() == field::left => return Handling::Mutated,
            kind::inc_statement | kind::dec_statement => return Handling::Mutated,
            kind::send_statement if inner.role() == field::channel => return Handling::Mutated,
            kind::literal_element | kind::keyed_element | kind::literal_value | kind::composite_literal => {
                is_in_a_literal = true
            }
            kind::argument_list => return handed(outer.parent()).unwrap_or_default(),
            kind::type_conversion_expression => return handed(Some(outer)).unwrap_or_default(),
            kind::unary_expression
            | kind::binary_expression
            | kind::if_statement
            | kind::expression_switch_statement => return Handling::Inspected,
            _ => break,
        }
        inner = outer;
    }
    Handling::Kept
}

/// The expressions whose insides a statement or a call of a built-in changes.
pub fn changed_by<'a>(node: Node<'a>) -> Vec<Node<'a>> {
    let operand = |mut target: Node<'a>| {
        while target.is(kind::parenthesized_expression) {
            target = target.children().find(|part| part.is_named() && !part.is(kind::comment))?;
        }
        target.field(field::operand)
    };
    let is_a_mutator =
        |name: Node| matches!(name.bytes(), b"append" | b"clear" | b"close" | b"copy" | b"delete");
    match node.kind() {
        kind::expression_list if node.role() == field::left => node.children().filter_map(operand).collect(),
        kind::inc_statement | kind::dec_statement => node.children().filter_map(operand).collect(),
        kind::send_statement => node.field(field::channel).into_iter().collect(),
        kind::unary_expression if child(node, "<-").is_some() => operand(node).into_iter().collect(),
        kind::argument_list if node.parent().and_then(callee).is_some_and(is_a_mutator) => {
            node.children().filter(|part| part.is_named() && !part.is(kind::comment)).take(1).collect()
        }
        _ => Vec::new(),
    }
}
