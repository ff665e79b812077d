//! Rust.

mod ambient;
mod locals;
mod modules;
mod outliner;
mod paths;
mod placement;
mod resolver;
mod scan;
mod traits;

use std::rc::Rc;
use std::sync::{Arc, LazyLock};

use bstr::ByteSlice;

use crate::prover::language::{Language, Reach, Resolver, Scope};
use crate::prover::outline::{Form, Import, Outline};
use crate::prover::paths as tree_paths;
use crate::prover::snapshot::Snapshot;
use crate::prover::syntax::{Grammar, grammar_names};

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

pub struct Rust;

impl Language for Rust {
    fn name(&self) -> &'static str {
        "Rust"
    }

    fn claims(&self, path: &str) -> bool {
        path.ends_with(".rs")
    }

    fn outline(&self, source: Arc<[u8]>) -> Result<Outline, String> {
        outliner::outline(&source)
    }

    fn resolver<'a>(&self, side: &'a Snapshot<'a>, scope: Rc<Scope>) -> Box<dyn Resolver + 'a> {
        Box::new(resolver::RustResolver::new(side, scope))
    }

    fn is_index(&self, path: &str) -> bool {
        matches!(tree_paths::name(path), "mod.rs" | "lib.rs" | "main.rs")
    }

    fn embeds_files(&self) -> bool {
        true
    }

    fn reveals_place(&self, name: &str) -> bool {
        matches!(name, "module_path!" | "file!" | "line!" | "env!")
    }

    /// A crate's root goes by the crate's name, and a parent module by `super`.
    fn unnamed_users<'a>(&self, path: &'a str) -> Reach<'a> {
        if tree_paths::name(path) == "lib.rs" { Reach::EVERYWHERE } else { self.privileged_users(path, 0) }
    }

    /// A crate's root of any name has its modules beside it.
    fn privileged_users<'a>(&self, path: &'a str, rank: u8) -> Reach<'a> {
        let folder = tree_paths::folder(path);
        let may_be_a_root = matches!(tree_paths::name(folder), "tests" | "examples" | "benches" | "bin");
        match rank {
            0 if self.is_index(path) || may_be_a_root => Reach::Under(folder),
            0 => Reach::Under(path.trim_end_matches(".rs")),
            1 => Reach::Under(tree_paths::folder(folder)),
            _ => Reach::EVERYWHERE,
        }
    }

    fn glob_endings(&self) -> &'static [&'static str] {
        &["*;", "*,", "*}"]
    }

    fn may_pass_on(&self, import: &Import) -> bool {
        !import.exposure.is_empty() || import.form == Form::Declaration
    }

    fn may_relay(&self, source: &[u8], handle: &str) -> bool {
        [format!("{handle}::*"), format!("{handle} as "), format!("{handle}::{{self as")]
            .iter()
            .any(|relay| source.contains_str(relay))
            || source.contains_str("#[macro_use]")
    }
}

#[cfg(test)]
#[test]
fn every_name_is_in_the_grammar() {
    assert_eq!(GRAMMAR.unknown(kind::ALL, field::ALL), [""; 0]);
}
