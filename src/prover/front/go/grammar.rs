//! The grammar, and the names that are taken from it.

use std::sync::LazyLock;

use crate::prover::front::syntax::{Grammar, grammar_names};

pub static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| Grammar::new(tree_sitter_go::LANGUAGE));

grammar_names!(kind:
    argument_list array_type block call_expression comment communication_case composite_literal const_declaration const_spec
    default_case expression_case expression_switch_statement false_value = "false" field_declaration field_identifier
    for_statement func_literal function_declaration generic_type identifier if_statement implicit_length_array_type
    import_declaration import_spec interpreted_string_literal iota keyed_element label_name labeled_statement
    literal_element literal_value map_type method_declaration method_elem nil package_clause package_identifier
    parameter_declaration parameter_list pointer_type qualified_type range_clause raw_string_literal receive_statement
    rune_literal selector_expression short_var_declaration slice_type struct_type true_value = "true" type_alias
    type_arguments type_case type_declaration type_identifier type_parameter_declaration type_parameter_list type_spec
    type_switch_statement var_declaration var_spec var_spec_list variadic_parameter_declaration
    binary_expression dec_statement expression_list inc_statement index_expression parenthesized_expression parenthesized_type
    send_statement slice_expression type_assertion_expression type_conversion_expression type_instantiation_expression
    unary_expression variadic_argument
    assignment_statement channel_type expression_statement function_type interface_type return_statement type_elem type_constraint
);
grammar_names!(field: alias body channel element field function key label left name operand package path receiver result arguments parameters right tag type_parameters operator index of_type = "type" value);

#[cfg(test)]
#[test]
fn every_name_is_in_the_grammar() {
    assert_eq!(GRAMMAR.unknown(kind::ALL, field::ALL), [""; 0]);
}
