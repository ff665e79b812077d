//! JavaScript and TypeScript, with JSX: three grammars, and one set of rules.

mod linkage;
mod locals;
mod modules;
mod outliner;
mod resolver;
mod tokens;

use std::rc::Rc;
use std::sync::{Arc, LazyLock};

use bstr::ByteSlice;
use regex::Regex;

use crate::prover::language::{Language, Load, Reach, Resolver, Scope};
use crate::prover::outline::Outline;
use crate::prover::paths;
use crate::prover::snapshot::Snapshot;
use crate::prover::syntax::{Grammar, grammar_names};
use crate::prover::writer::Writer;
use crate::text;

grammar_names!(kind:
    abstract_class_declaration arguments array array_pattern arrow_function assignment_expression assignment_pattern
    augmented_assignment_expression await_expression call_expression catch_clause class class_declaration
    class_static_block comment decorator enum_body enum_declaration export_clause export_specifier export_statement
    expression_statement for_in_statement for_statement formal_parameters function_declaration function_expression
    function_signature generator_function generator_function_declaration hash_bang_line identifier import_attribute
    import_require_clause import_specifier import_statement infer_type interface_body interface_declaration jsx_attribute
    jsx_element jsx_text lexical_declaration mapped_type_clause member_expression method_definition namespace_export
    namespace_import nested_identifier nested_type_identifier new_expression object object_assignment_pattern object_pattern
    optional_parameter pair pair_pattern parenthesized_expression property_identifier regex required_parameter rest_pattern
    return_statement sequence_expression shorthand_property_identifier shorthand_property_identifier_pattern statement_block
    string switch_body template_string template_substitution type_alias_declaration type_annotation type_identifier
    type_parameter type_parameters update_expression variable_declaration variable_declarator html_character_reference
    meta_property module union_type object_type jsx_self_closing_element non_null_expression as_expression computed_property_name subscript_expression spread_element tuple_type type_arguments
);
grammar_names!(field: alias arguments body constructor declaration function key left name object parameter pattern property right source value);

pub struct JavaScript {
    name: &'static str,
    extensions: &'static [&'static str],
    grammar: LazyLock<Grammar>,
}

pub static JAVASCRIPT: JavaScript = JavaScript {
    name: "JavaScript",
    extensions: &["js", "jsx", "mjs", "cjs"],
    grammar: LazyLock::new(|| Grammar::new(tree_sitter_javascript::LANGUAGE)),
};
pub static TYPESCRIPT: JavaScript = JavaScript {
    name: "TypeScript",
    extensions: &["ts", "mts", "cts"],
    grammar: LazyLock::new(|| Grammar::new(tree_sitter_typescript::LANGUAGE_TYPESCRIPT)),
};
pub static TSX: JavaScript = JavaScript {
    name: "TSX",
    extensions: &["tsx"],
    grammar: LazyLock::new(|| Grammar::new(tree_sitter_typescript::LANGUAGE_TSX)),
};

impl Language for JavaScript {
    fn name(&self) -> &'static str {
        self.name
    }

    fn family(&self) -> &'static str {
        JAVASCRIPT.name
    }

    fn claims(&self, path: &str) -> bool {
        self.extensions.contains(&paths::extension(path))
    }

    fn interpreter(&self) -> Option<&'static str> {
        Some("node")
    }

    fn outline(&self, source: Arc<[u8]>) -> Result<Outline, String> {
        if source.contains_str("\u{2028}") || source.contains_str("\u{2029}") {
            return Err("it has a Unicode line separator, which can end a comment".to_owned());
        }
        // Qt keeps its translations in XML files that end in `.ts`.
        if source.starts_with(b"<?xml") || source.starts_with(b"<!DOCTYPE") {
            return Ok(Writer::new(source).finish());
        }
        Ok(outliner::outline(&source, self.grammar.parse(&source)?.root()))
    }

    fn resolver<'a>(&self, side: &'a Snapshot<'a>, scope: Rc<Scope>) -> Box<dyn Resolver + 'a> {
        Box::new(resolver::JavaScriptResolver::new(side, scope))
    }

    /// Every `import` runs before the file's own code. A `require` counts if it is not indented.
    fn scan_loads(&self, source: &[u8]) -> Vec<Load> {
        static LOAD: LazyLock<Regex> = LazyLock::new(|| {
            text::pattern(
                r#"(?m-u)^(?:(import|export)\b\s*(type\s)?(?:(?:[\w\s{},*$]|//[ -~]*\n|/\*[ -)+-~]*\*/)*\bfrom\s*)?|(?:[\w}][\w {},:=.$]*)?require\()['"]([\w@./~#$-]+)['"]"#,
            )
        });
        let source = String::from_utf8_lossy(source);
        let load = |found: regex::Captures| {
            let offset = if found.get(1).is_some() { 0 } else { found.get(0)?.start() };
            found.get(2).is_none().then(|| Load { offset, source: found[3].to_owned(), members: Vec::new() })
        };
        let mut loads: Vec<Load> = LOAD.captures_iter(&source).filter_map(load).collect();
        loads.sort_by_key(|load| load.offset);
        loads
    }

    fn lets_others_assign(&self) -> bool {
        true
    }

    fn is_index(&self, path: &str) -> bool {
        paths::stem(path) == "index"
    }

    fn is_entry_point(&self, path: &str) -> bool {
        path.contains(".test.") || path.contains(".spec.")
    }

    fn embeds_files(&self) -> bool {
        true
    }

    fn reveals_place(&self, name: &str) -> bool {
        matches!(name, "__dirname" | "__filename" | "import.meta" | "module" | "exports" | "require" | "eval")
    }

    /// A package's entry goes by the package's name, which is not in its path.
    fn unnamed_users<'a>(&self, path: &'a str) -> Reach<'a> {
        match self.handle(path) {
            _ if !self.is_index(path) => Reach::Nowhere,
            "src" | "lib" => Reach::EVERYWHERE,
            _ => Reach::Under(paths::folder(path)),
        }
    }

    fn is_used_by(&self, path: &str, user: &str, text: &[u8]) -> bool {
        let is_a_user = matches!(paths::extension(user), "vue" | "svelte" | "astro" | "html")
            || paths::name(user) == "package.json"
            || (self.is_entry_point(user) && text.contains_str(".mock("));
        let bare = path.rsplit_once('.').map_or(path, |(bare, _)| bare);
        let leads_there = |specifier: &str| match specifier
            .strip_prefix("@/")
            .or(specifier.strip_prefix("~/"))
            .or(specifier.strip_prefix("$"))
        {
            Some(rest) => {
                [path, bare, bare.trim_end_matches("/index")].iter().any(|known| known.ends_with(rest))
                    && !rest.is_empty()
            }
            None => paths::follow(paths::folder(user), specifier).is_some_and(|place| {
                specifier.contains(['/', '.'])
                    && [path, bare, bare.trim_end_matches("/index")].contains(&&*place)
            }),
        };
        is_a_user && text.to_str_lossy().split(['"', '\'']).any(leads_there)
    }

    fn may_import(&self, source: &[u8]) -> bool {
        ["import", "require", "from"].iter().any(|keyword| source.contains_str(keyword))
    }

    fn may_relay(&self, source: &[u8], handle: &str) -> bool {
        static ALIAS: LazyLock<Regex> = LazyLock::new(|| {
            text::pattern(r"^\s*(?:import\b.*\* as ([\w$]+)|(?:const|let|var) ([\w$]+|\{.*) =)")
        });
        let source = source.to_str_lossy();
        // Looking a member up on it, or calling it, passes nothing on.
        let is_used_whole = |alias: &str| {
            let is_word = |c: char| c.is_alphanumeric() || c == '_';
            let uses = source.match_indices(alias).filter(|(at, _)| {
                !source[..*at].ends_with(|c| is_word(c) || c == '/')
                    && !source[at + alias.len()..].starts_with(|c| is_word(c) || c == '.' || c == '(')
            });
            uses.count() > 1
        };
        let passes_on =
            |line: &str| match ALIAS.captures(line).and_then(|found| found.get(1).or(found.get(2))) {
                Some(alias) => is_used_whole(alias.as_str()),
                None => line.contains("export *") || (line.contains("require(") && !line.starts_with('}')),
            };
        source.lines().any(|line| line.contains(handle) && passes_on(line))
    }
}

#[cfg(test)]
#[test]
fn every_name_is_in_the_grammar() {
    assert_eq!(TSX.grammar.unknown(kind::ALL, field::ALL), [""; 0]);
}
