//! Go.

mod locals;
mod outliner;
mod packages;
mod resolver;
mod scan;

use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::Regex;

use crate::prover::front::syntax::{Grammar, grammar_names};
use crate::prover::model::{
    Family, Load, Naming, Overrides, PassingOn, Privacy, Profile, Rehoming, Summary, Unit,
};
use crate::prover::resolve::Language;
use crate::text;

static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| Grammar::new(tree_sitter_go::LANGUAGE));

grammar_names!(kind:
    argument_list array_type block call_expression comment communication_case composite_literal const_declaration const_spec
    default_case expression_case expression_switch_statement field_declaration field_identifier for_statement func_literal
    function_declaration identifier if_statement implicit_length_array_type import_declaration import_spec
    interpreted_string_literal iota keyed_element literal_element literal_value map_type method_declaration method_elem
    package_clause parameter_declaration parameter_list qualified_type range_clause raw_string_literal receive_statement
    rune_literal selector_expression short_var_declaration slice_type type_alias type_arguments type_case type_declaration
    type_identifier type_parameter_declaration type_parameter_list type_spec type_switch_statement var_declaration var_spec
    var_spec_list variadic_parameter_declaration
);
grammar_names!(field: alias body field function key left name operand package path receiver of_type = "type" value);

pub static LANGUAGE: Language = Language {
    profiles: &[&GO],
    resolver: |side, changed| Box::new(resolver::GoResolver::new(side, changed)),
    forms: None,
    import_line: None,
};

const GO: Profile = Profile {
    name: "Go",
    family: Family::Go,
    endings: &["go"],
    kin: &[],
    interpreter: None,
    outline: |source| outliner::outline(&source),
    summarise,
    reads_alike: |_, _| true,
    is_index: |_| false,
    is_entry_point: |_| false,
    reveals_place: |_| false,
    separator: ".",
    unit: Unit::Folder,
    naming: Naming::Freely,
    privacy: Privacy::FirstLetter,
    rehoming: Rehoming::Nowhere,
    overrides: Overrides::Guessed,
    passing_on: PassingOn::All,
    headers: None,
    embeds_files: true,
    lets_others_assign: false,
};

/// Only for finding import cycles, which Go forbids.
fn summarise(source: &[u8]) -> Summary {
    let embeds = source
        .lines()
        .filter_map(|line| line.trim().strip_prefix(b"//go:embed"))
        .flat_map(|line| line.fields());
    let embeds = embeds.map(|pattern| Load {
        source: pattern.to_str_lossy().into_owned(),
        is_embedded: true,
        ..Load::default()
    });
    static STATEMENT: LazyLock<Regex> =
        LazyLock::new(|| text::pattern(r#"(?m)^import\s*(\([^)]*\)|[^\n]*)"#));
    static COMMENT: LazyLock<Regex> = LazyLock::new(|| text::pattern(r"//[^\n]*|/\*(?s:.*?)\*/"));
    let head = source.find("\nfunc ").map_or(source, |end| &source[..end]).to_str_lossy();
    let source = COMMENT.replace_all(&head, "");
    let quoted = STATEMENT
        .find_iter(&source)
        .flat_map(|statement| statement.as_str().lines().filter_map(|line| line.split('"').nth(1)));
    Summary {
        loads: quoted.map(|path| Load { source: path.to_owned(), ..Load::default() }).chain(embeds).collect(),
        ..Summary::default()
    }
}

#[cfg(test)]
#[test]
fn every_name_is_in_the_grammar() {
    assert_eq!(GRAMMAR.unknown(kind::ALL, field::ALL), [""; 0]);
}
