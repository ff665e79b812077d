//! Go.

mod locals;
mod outliner;
mod packages;
mod resolver;
mod scan;

use std::rc::Rc;
use std::sync::{Arc, LazyLock};

use bstr::ByteSlice;
use regex::Regex;

use crate::prover::language::{Language, Load, Reach, Resolver, Scope};
use crate::prover::outline::Outline;
use crate::prover::paths;
use crate::prover::snapshot::Snapshot;
use crate::prover::syntax::{Grammar, grammar_names};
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

pub struct Go;

impl Language for Go {
    fn name(&self) -> &'static str {
        "Go"
    }

    fn claims(&self, path: &str) -> bool {
        path.ends_with(".go")
    }

    fn outline(&self, source: Arc<[u8]>) -> Result<Outline, String> {
        outliner::outline(&source)
    }

    fn resolver<'a>(&self, side: &'a Snapshot<'a>, scope: Rc<Scope>) -> Box<dyn Resolver + 'a> {
        Box::new(resolver::GoResolver::new(side, scope))
    }

    /// Only for finding import cycles, which Go forbids.
    fn scan_loads(&self, source: &[u8]) -> Vec<Load> {
        static STATEMENT: LazyLock<Regex> =
            LazyLock::new(|| text::pattern(r#"(?m)^import\s*(\([^)]*\)|[^\n]*)"#));
        static COMMENT: LazyLock<Regex> = LazyLock::new(|| text::pattern(r"//[^\n]*|/\*(?s:.*?)\*/"));
        let head = source.find("\nfunc ").map_or(source, |end| &source[..end]).to_str_lossy();
        let source = COMMENT.replace_all(&head, "");
        let quoted = STATEMENT
            .find_iter(&source)
            .flat_map(|statement| statement.as_str().lines().filter_map(|line| line.split('"').nth(1)));
        quoted.map(|path| Load { offset: 0, source: path.to_owned(), members: Vec::new() }).collect()
    }

    fn anchors_its_folder(&self, path: &str, text: &[u8]) -> bool {
        packages::name_conditions(path).is_empty()
            && !text.contains_str("go:build")
            && !text.contains_str("+build")
    }

    fn is_used_by(&self, _path: &str, user: &str, text: &[u8]) -> bool {
        self.claims(user) && text.contains_str(outliner::EMBED)
    }

    fn embeds_files(&self) -> bool {
        true
    }

    fn joins_folders(&self) -> bool {
        true
    }

    fn is_same_name(&self, before: &str, after: &str) -> bool {
        let (mut before, mut after) = (before.chars(), after.chars());
        before.next().map(|first| first.to_ascii_lowercase())
            == after.next().map(|first| first.to_ascii_lowercase())
            && before.eq(after)
    }

    fn handle<'a>(&self, path: &'a str) -> &'a str {
        paths::name(paths::folder(path))
    }

    /// A package at a module's root is imported by the module's name, which is not in its path.
    fn unnamed_users<'a>(&self, path: &'a str) -> Reach<'a> {
        Reach::Under(paths::folder(path))
    }

    fn privileged_users<'a>(&self, path: &'a str, rank: u8) -> Reach<'a> {
        if rank == 0 { Reach::FoldersNamed(self.handle(path)) } else { Reach::EVERYWHERE }
    }
}

#[cfg(test)]
#[test]
fn every_name_is_in_the_grammar() {
    assert_eq!(GRAMMAR.unknown(kind::ALL, field::ALL), [""; 0]);
}
