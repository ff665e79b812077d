//! The names that a JavaScript declaration binds, and the local ones inside it.

use super::{field, kind};
use crate::prover::front::syntax::Node;
use crate::prover::front::walker::{Locals, enclosing};

pub const FUNCTIONS: [&str; 6] = [
    kind::function_declaration,
    kind::generator_function_declaration,
    kind::function_expression,
    kind::generator_function,
    kind::arrow_function,
    kind::method_definition,
];
const BLOCKS: [&str; 3] = [kind::statement_block, kind::for_statement, kind::switch_body];

/// The names that a pattern binds, without its keys and defaults.
pub fn bound_by(pattern: Node) -> Vec<Node> {
    let inner = |field: &str| pattern.field(field).map(bound_by).unwrap_or_default();
    match pattern.kind() {
        kind::identifier | kind::shorthand_property_identifier_pattern => vec![pattern],
        kind::pair_pattern => inner(field::value),
        kind::assignment_pattern | kind::object_assignment_pattern => inner(field::left),
        kind::required_parameter | kind::optional_parameter => inner(field::pattern),
        kind::variable_declarator => inner(field::name),
        kind::object_pattern
        | kind::array_pattern
        | kind::rest_pattern
        | kind::formal_parameters
        | kind::lexical_declaration
        | kind::variable_declaration => pattern.children().flat_map(bound_by).collect(),
        _ => Vec::new(),
    }
}

/// The names that a declaration binds in the scope around it.
pub fn declared_by(declaration: Node) -> Vec<Node> {
    match declaration.kind() {
        kind::lexical_declaration | kind::variable_declaration => bound_by(declaration),
        kind::function_declaration
        | kind::generator_function_declaration
        | kind::function_signature
        | kind::class_declaration
        | kind::abstract_class_declaration
        | kind::interface_declaration
        | kind::type_alias_declaration
        | kind::enum_declaration => declaration.field(field::name).into_iter().collect(),
        _ => Vec::new(),
    }
}

pub fn of(statement: Node) -> Locals {
    let mut locals = Locals::default();
    for node in statement.descendants() {
        let named = || node.field(field::name).into_iter().collect();
        let (names, scope): (Vec<Node>, Option<Node>) = match node.kind() {
            kind::formal_parameters => (bound_by(node), node.parent()),
            kind::arrow_function | kind::catch_clause => {
                (node.field(field::parameter).map(bound_by).unwrap_or_default(), Some(node))
            }
            kind::function_expression | kind::generator_function | kind::class => (named(), Some(node)),
            kind::for_in_statement
                if node.children().any(|part| matches!(part.kind(), "const" | "let" | "var")) =>
            {
                (node.field(field::left).map(bound_by).unwrap_or_default(), Some(node))
            }
            kind::type_parameter | kind::mapped_type_clause => {
                (named(), node.ancestors().nth(if node.is(kind::type_parameter) { 1 } else { 0 }))
            }
            kind::infer_type => (
                node.children().filter(|part| part.is(kind::type_identifier)).take(1).collect(),
                Some(statement),
            ),
            kind::variable_declaration => (
                declared_by(node),
                enclosing(node, &FUNCTIONS).and_then(|function| function.field(field::body)),
            ),
            _ => (declared_by(node), None),
        };
        let block = || enclosing(node, &BLOCKS).filter(|_| !node.is(kind::variable_declaration));
        if let Some(scope) = names.first().and_then(|_| scope.or_else(block)) {
            names.into_iter().for_each(|name| locals.declare(name, scope.span()));
        }
    }
    locals
}
