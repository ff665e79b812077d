//! The names that tree-sitter's grammar gives to Java's syntax, and the shapes that recur in it.

use std::sync::LazyLock;

use crate::prover::front::syntax::{Grammar, Node, grammar_names};
use crate::prover::front::walker::child;

pub static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| Grammar::new(tree_sitter_java::LANGUAGE));

grammar_names!(kind:
    annotated_type annotation annotation_type_declaration annotation_type_element_declaration array_initializer
    assignment_expression asterisk binary_expression block block_comment break_statement
    catch_formal_parameter character_literal class_body class_declaration compact_constructor_declaration
    constant_declaration constructor_body constructor_declaration continue_statement do_statement
    enhanced_for_statement enum_body_declarations enum_constant enum_declaration
    explicit_constructor_invocation extends_interfaces field_access field_declaration
    for_statement formal_parameter generic_type guard identifier if_statement import_declaration
    inferred_parameters instanceof_expression interface_declaration labeled_statement lambda_expression
    line_comment local_variable_declaration marker_annotation method_declaration method_invocation
    method_reference modifiers object_creation_expression package_declaration parenthesized_expression
    record_declaration record_pattern record_pattern_component resource return_statement scoped_identifier
    scoped_type_identifier spread_parameter static_initializer string_literal super_interfaces superclass
    uses_module_directive provides_module_directive switch_block_statement_group switch_expression switch_label synchronized_statement
    ternary_expression throw_statement try_statement try_with_resources_statement type_arguments
    type_identifier type_list type_parameter type_pattern unary_expression update_expression
    variable_declarator while_statement yield_statement module_declaration
    argument_list array_access array_creation_expression cast_expression dimensions_expr boolean_type
    floating_point_type integral_type class_literal null_literal
    throws array_type wildcard type_bound catch_type void_type element_value_pair
);
grammar_names!(field:
    alternative arguments body condition consequence declarator dimensions element field index key left module modules name
    object of_type = "type" operator package parameters value right array
);

pub const TYPES: [&str; 5] = [
    kind::class_declaration,
    kind::interface_declaration,
    kind::enum_declaration,
    kind::record_declaration,
    kind::annotation_type_declaration,
];
pub const COMMENTS: &[&str] = &[kind::line_comment, kind::block_comment];

/// The children that carry meaning.
pub fn parts(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    node.children().filter(|part| part.is_named() && !COMMENTS.contains(&part.kind()))
}

pub fn has_modifier(declaration: Node, keyword: &str) -> bool {
    child(declaration, kind::modifiers).is_some_and(|modifiers| child(modifiers, keyword).is_some())
}

pub fn is_in_an_interface(member: Node) -> bool {
    let owner = member.ancestors().nth(1);
    owner.is_some_and(|owner| {
        matches!(owner.kind(), kind::interface_declaration | kind::annotation_type_declaration)
    })
}

/// The names of `a.b.c`, if it is nothing else.
pub fn chain(mut node: Node<'_>) -> Option<Vec<Node<'_>>> {
    let is_a_name = |node: &Node| matches!(node.kind(), kind::identifier | kind::type_identifier);
    let mut names = Vec::new();
    while !is_a_name(&node) {
        if !matches!(node.kind(), kind::field_access | kind::scoped_identifier | kind::scoped_type_identifier)
        {
            return None;
        }
        let mut parts = parts(node);
        let (Some(qualifier), Some(name), None) =
            (parts.next(), parts.next().filter(is_a_name), parts.next())
        else {
            return None;
        };
        names.push(name);
        node = qualifier;
    }
    names.push(node);
    names.reverse();
    Some(names)
}

/// The names of a class type, without its annotations and arguments.
pub fn type_path(of_type: Node<'_>) -> Vec<Node<'_>> {
    match of_type.kind() {
        kind::type_identifier | kind::identifier => vec![of_type],
        kind::generic_type | kind::annotated_type | kind::scoped_type_identifier => {
            parts(of_type).flat_map(type_path).collect()
        }
        _ => Vec::new(),
    }
}

/// What a declaration extends or implements, or what `new` makes.
pub fn supertypes(class: Node<'_>) -> Vec<Node<'_>> {
    let clauses = parts(class).filter(|part| {
        matches!(part.kind(), kind::superclass | kind::super_interfaces | kind::extends_interfaces)
    });
    let listed = clauses.flat_map(|clause| parts(child(clause, kind::type_list).unwrap_or(clause)));
    // In `outer.new Inner()` the name is a member of the value's type.
    let is_plain = class.is(kind::object_creation_expression) && child(class, ".").is_none();
    listed.chain(class.field(field::of_type).filter(|_| is_plain)).collect()
}

/// The members in the body of a class, with their comments and separators.
pub fn members(body: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    body.children().flat_map(|part| {
        if part.is(kind::enum_body_declarations) { part.children().collect() } else { vec![part] }
    })
}

/// The name of a parameter, a record's component or a variable.
pub fn declared_name(declaration: Node<'_>) -> Option<Node<'_>> {
    child(declaration, kind::variable_declarator).unwrap_or(declaration).field(field::name)
}

#[cfg(test)]
#[test]
fn every_name_is_in_the_grammar() {
    assert_eq!(GRAMMAR.unknown(kind::ALL, field::ALL), [""; 0]);
}
