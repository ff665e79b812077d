//! JavaScript and TypeScript, with JSX: three grammars, and one set of rules.

mod linkage;
mod locals;
mod modules;
mod outliner;
mod resolver;
mod tokens;

use std::sync::{Arc, LazyLock};

use bstr::ByteSlice;
use regex::Regex;

use crate::prover::front::syntax::{Grammar, grammar_names};
use crate::prover::front::writer::Writer;
use crate::prover::model::{
    Family, Load, Naming, Outline, Overrides, PassingOn, Privacy, Profile, Rehoming, Summary, Timing, Unit,
};
use crate::prover::paths;
use crate::prover::resolve::Language;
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

static PLAIN: LazyLock<Grammar> = LazyLock::new(|| Grammar::new(tree_sitter_javascript::LANGUAGE));
static TYPED: LazyLock<Grammar> = LazyLock::new(|| Grammar::new(tree_sitter_typescript::LANGUAGE_TYPESCRIPT));
static TYPED_JSX: LazyLock<Grammar> = LazyLock::new(|| Grammar::new(tree_sitter_typescript::LANGUAGE_TSX));

pub static LANGUAGE: Language = Language {
    profiles: &[&JAVASCRIPT, &TYPESCRIPT, &TSX],
    resolver: |side, changed| Box::new(resolver::JavaScriptResolver::new(side, changed)),
    forms: None,
    import_line: None,
};

const JAVASCRIPT: Profile = Profile {
    name: "JavaScript",
    family: Family::JavaScript,
    endings: &["js", "jsx", "mjs", "cjs"],
    kin: &["vue", "svelte", "astro"],
    interpreter: Some("node"),
    outline: |source| outline(source, &PLAIN),
    summarise,
    reads_alike: |_, _| true,
    is_index: |path| paths::stem(path) == "index",
    is_entry_point: |path| path.contains(".test.") || path.contains(".spec."),
    reveals_place: |used| {
        matches!(
            used.first(),
            "__dirname" | "__filename" | "import.meta" | "module" | "exports" | "require" | "eval"
        )
    },
    separator: ".",
    unit: Unit::File,
    naming: Naming::ByImport,
    privacy: Privacy::Declared,
    rehoming: Rehoming::Nowhere,
    overrides: Overrides::Guessed,
    passing_on: PassingOn::All,
    headers: None,
    embeds_files: true,
    lets_others_assign: true,
};

const TYPESCRIPT: Profile = Profile {
    name: "TypeScript",
    endings: &["ts", "mts", "cts"],
    outline: |source| outline(source, &TYPED),
    ..JAVASCRIPT
};
const TSX: Profile =
    Profile { name: "TSX", endings: &["tsx"], outline: |source| outline(source, &TYPED_JSX), ..JAVASCRIPT };

fn outline(source: Arc<[u8]>, grammar: &Grammar) -> Result<Outline, String> {
    if source.contains_str("\u{2028}") || source.contains_str("\u{2029}") {
        return Err("it has a Unicode line separator, which can end a comment".to_owned());
    }
    // Qt keeps its translations in XML files that end in `.ts`.
    if source.starts_with(b"<?xml") || source.starts_with(b"<!DOCTYPE") {
        return Writer::new(source).finish();
    }
    outliner::outline(&source, grammar.parse(&source)?.root())
}

/// Every `import` runs before the file's own code. A `require` counts if it is not indented.
fn summarise(source: &[u8]) -> Summary {
    static LOAD: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(
            r#"(?m-u)^(?:(import|export)\b\s*(type\s)?(?:(?:[\w\s{},*$]|//[ -~]*\n|/\*[ -)+-~]*\*/)*\bfrom\s*)?|(?:[\w}][\w {},:=.$]*)?require\()['"]([\w@./~#$-]+)['"]"#,
        )
    });
    let source = String::from_utf8_lossy(source);
    let load = |found: regex::Captures| {
        let offset = if found.get(1).is_some() { 0 } else { found.get(0)?.start() };
        found.get(2).is_none().then(|| Load {
            offset,
            source: found[3].to_owned(),
            timing: Timing::Load,
            ..Load::default()
        })
    };
    let mut loads: Vec<Load> = LOAD.captures_iter(&source).filter_map(load).collect();
    loads.sort_by_key(|load| load.offset);
    static ANY: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(r#"(?:from|import|require|mock|module|Actual|resolve)[\s(]*['"`]([^'"`\n]+)['"`]"#)
    });
    loads.extend(
        ANY.captures_iter(&source).map(|found| Load { source: found[1].to_owned(), ..Load::default() }),
    );
    Summary { loads, ..Summary::default() }
}

#[cfg(test)]
#[test]
fn every_name_is_in_the_grammar() {
    assert_eq!(TYPED_JSX.unknown(kind::ALL, field::ALL), [""; 0]);
}
