//! Rust.

mod ambient;
mod locals;
mod modules;
mod outliner;
mod paths;
mod placement;
mod resolver;

mod traits;

use std::sync::LazyLock;

use crate::prover::front::syntax::{Grammar, grammar_names};
use crate::prover::model::{
    Family, Form, Import, Load, Naming, Overrides, PassingOn, Privacy, Profile, Rehoming, Summary, Unit,
};
use crate::prover::paths as tree_paths;
use crate::prover::resolve::Language;

static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| Grammar::new(tree_sitter_rust::LANGUAGE));

grammar_names!(kind:
    arguments array_expression attribute attribute_item block block_comment char_literal closure_parameters
    const_item const_parameter declaration_list enum_item enum_variant enum_variant_list field_declaration field_declaration_list
    field_identifier field_initializer_list for_expression function_item function_signature_item identifier
    if_expression impl_item inner_attribute_item label let_condition let_declaration lifetime line_comment macro_definition
    macro_invocation match_arm match_block match_pattern metavariable mod_item ordered_field_declaration_list parameter parameters
    primitive_type raw_string_literal scoped_identifier scoped_type_identifier scoped_use_list shorthand_field_identifier
    shorthand_field_initializer static_item string_literal struct_item struct_pattern token_repetition token_tree
    token_tree_pattern trait_item type_arguments type_binding type_identifier type_item type_parameter type_parameters union_item
    use_as_clause use_declaration use_list use_wildcard visibility_modifier where_clause while_expression associated_type integer_literal field_expression tuple_expression tuple_type tuple_pattern closure_expression foreign_mod_item
    this_crate = "crate" this = "self" parent = "super"
);
grammar_names!(field: alias argument body condition consequence list name path pattern return_type invoked = "macro" of_trait = "trait" of_type = "type");

pub static LANGUAGE: Language = Language {
    profiles: &[&RUST],
    resolver: |side, changed| Box::new(resolver::RustResolver::new(side, changed)),
    forms: None,
    import_line: None,
};

const RUST: Profile = Profile {
    name: "Rust",
    family: Family::Rust,
    endings: &["rs"],
    kin: &[],
    interpreter: None,
    outline: |source| outliner::outline(&source),
    summarise,
    reads_alike: |_, _| true,
    is_index: |path| matches!(tree_paths::name(path), "mod.rs" | "lib.rs" | "main.rs"),
    is_entry_point: |_| false,
    reveals_place: |used| matches!(used.first(), "module_path!" | "file!" | "line!" | "env!"),
    separator: "::",
    unit: Unit::File,
    naming: Naming::Freely,
    privacy: Privacy::Declared,
    rehoming: Rehoming::Nowhere,
    overrides: Overrides::Guessed,
    passing_on: PassingOn::Exposed,
    headers: None,
    embeds_files: true,
    lets_others_assign: false,
};

fn summarise(source: &[u8]) -> Summary {
    let Ok(outline) = outliner::outline(&source.into()) else { return Summary::default() };
    let imports = outline
        .imports
        .iter()
        .filter(|import| matches!(import.form, Form::Glob | Form::Declaration) && !import.is_inline);
    let load = |import: &Import| Load {
        offset: import.span.start,
        source: import.source.clone(),
        is_glob: import.form == Form::Glob,
        is_declaration: import.form == Form::Declaration,
        ..Load::default()
    };
    Summary { loads: imports.map(load).collect(), ..Summary::default() }
}

#[cfg(test)]
#[test]
fn every_name_is_in_the_grammar() {
    assert_eq!(GRAMMAR.unknown(kind::ALL, field::ALL), [""; 0]);
}
