//! The names that are local to a Go declaration.

use super::{field, kind};
use crate::prover::front::syntax::Node;
use crate::prover::front::walker::{Locals, child, enclosing, fields};

const SCOPES: [&str; 9] = [
    kind::block,
    kind::if_statement,
    kind::for_statement,
    kind::expression_switch_statement,
    kind::type_switch_statement,
    kind::expression_case,
    kind::type_case,
    kind::default_case,
    kind::communication_case,
];

pub fn locals_of(declaration: Node) -> Locals {
    let mut locals = Locals::default();
    for node in declaration.descendants() {
        let after = |start: usize| enclosing(node, &SCOPES).map(|scope| start..scope.end());
        let listed = |field: &str| {
            node.field(field)
                .into_iter()
                .flat_map(Node::children)
                .filter(|name| name.is(kind::identifier))
                .collect::<Vec<_>>()
        };
        let (names, scope): (Vec<Node>, _) = match node.kind() {
            kind::parameter_declaration | kind::variadic_parameter_declaration => {
                let owner = node.ancestors().nth(1).filter(|owner| {
                    matches!(
                        owner.kind(),
                        kind::function_declaration | kind::method_declaration | kind::func_literal
                    )
                });
                (
                    fields(node, field::name).collect(),
                    Some(owner.and_then(|owner| owner.field(field::body)).map_or(0..0, Node::span)),
                )
            }
            kind::type_parameter_declaration => {
                (fields(node, field::name).collect(), node.ancestors().nth(1).map(Node::span))
            }
            kind::type_arguments if node.ancestors().any(|outer| outer.role() == field::receiver) => (
                node.descendants().filter(|name| name.is(kind::type_identifier)).collect(),
                Some(declaration.span()),
            ),
            kind::short_var_declaration => (listed(field::left), after(node.end())),
            kind::range_clause | kind::receive_statement if child(node, ":=").is_some() => {
                (listed(field::left), after(node.end()))
            }
            kind::type_switch_statement => {
                (listed(field::alias), node.field(field::value).map(|value| value.end()..node.end()))
            }
            kind::var_spec | kind::const_spec => (fields(node, field::name).collect(), after(node.end())),
            kind::type_spec | kind::type_alias => (fields(node, field::name).collect(), after(node.start())),
            _ => continue,
        };
        scope.inspect(|scope| names.iter().for_each(|name| locals.declare(*name, scope.clone())));
    }
    locals
}
