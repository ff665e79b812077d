//! What this module takes from tree-sitter-python.

use crate::prover::front::syntax::{Grammar, Node, grammar_names};
use std::sync::LazyLock;

pub static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| Grammar::new(tree_sitter_python::LANGUAGE));

grammar_names!(kind:
    aliased_import argument_list as_pattern as_pattern_target assert_statement assignment attribute
    augmented_assignment await_expression = "await" binary_operator block boolean_operator break_statement call
    case_pattern class_pattern class_definition comment comparison_operator concatenated_string
    conditional_expression continue_statement decorated_definition decorator default_parameter delete_statement
    dictionary dictionary_comprehension dictionary_splat dictionary_splat_pattern dotted_name elif_clause ellipsis
    else_clause except_clause expression_list expression_statement false_literal = "false" finally_clause float
    for_in_clause for_statement format_expression function_definition future_import_statement generator_expression generic_type
    global_statement identifier if_clause if_statement import_from_statement import_statement integer interpolation
    keyword_argument keyword_pattern lambda lambda_parameters line_continuation list list_comprehension list_pattern
    list_splat list_splat_pattern member_type named_expression none nonlocal_statement pair parameters
    parenthesized_expression pass_statement pattern_list return_statement set set_comprehension splat_pattern string
    subscript true_literal = "true" try_statement tuple tuple_pattern annotation = "type" type_alias_statement
    type_parameter typed_default_parameter typed_parameter unary_operator union_pattern dict_pattern while_statement
    wildcard_import with_clause with_statement yield_expression = "yield"
);

grammar_names!(field:
    alias alternative arguments attribute body condition consequence definition expression function left module_name
    name object parameters return_type right superclasses annotation = "type" type_parameters value
);

/// The children that carry meaning: no punctuation and no comments.
pub fn parts(node: Node) -> impl Iterator<Item = Node> {
    node.children()
        .filter(|child| child.is_named() && !child.is(kind::comment) && !child.is(kind::line_continuation))
}

pub fn only_part(node: Node) -> Option<Node> {
    let mut parts = parts(node);
    parts.next().filter(|_| parts.next().is_none())
}

pub fn without_brackets(mut node: Node) -> Node {
    while let Some(inner) = only_part(node).filter(|_| node.is(kind::parenthesized_expression)) {
        node = inner;
    }
    node
}

pub fn is_import(node: Node) -> bool {
    matches!(
        node.kind(),
        kind::import_statement | kind::import_from_statement | kind::future_import_statement
    )
}

pub fn is_comprehension(node: Node) -> bool {
    matches!(
        node.kind(),
        kind::list_comprehension
            | kind::set_comprehension
            | kind::dictionary_comprehension
            | kind::generator_expression
    )
}

pub fn has_comment(node: Node) -> bool {
    node.descendants().any(|inner| inner.is(kind::comment))
}

/// The `def` or `class` under any decorators.
pub fn undecorated(node: Node) -> Node {
    node.field(field::definition).unwrap_or(node)
}

/// The expression or assignment that is a whole statement.
pub fn sole_expression(statement: Node) -> Option<Node> {
    only_part(statement).filter(|_| {
        statement.is(kind::expression_statement) && !statement.children().any(|child| child.is(","))
    })
}

/// The identifiers of `a.b.c`, if the node is nothing else.
pub fn dotted(node: Node) -> Option<Vec<Node>> {
    let (mut names, mut inner) = (Vec::new(), node);
    loop {
        inner = match inner.kind() {
            kind::identifier => break names.push(inner),
            kind::dotted_name => return Some(parts(inner).collect()),
            kind::attribute | kind::member_type => {
                names.push(parts(inner).last()?);
                parts(inner).next()?
            }
            kind::parenthesized_expression | kind::annotation if inner != node => only_part(inner)?,
            _ => return None,
        };
    }
    names.reverse();
    Some(names)
}

pub fn dotted_text(node: Node) -> Option<String> {
    Some(dotted(node)?.iter().map(|name| name.text()).collect::<Vec<_>>().join("."))
}

#[cfg(test)]
#[test]
fn every_name_is_in_the_grammar() {
    assert_eq!(GRAMMAR.unknown(kind::ALL, field::ALL), [""; 0]);
}
