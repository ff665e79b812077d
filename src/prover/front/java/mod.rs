//! Java.

mod access;
mod implicit;
mod members;
mod outliner;
mod resolver;
mod surroundings;

use crate::prover::front::syntax::{Grammar, grammar_names};
use crate::prover::model::{
    Family, Load, Naming, Outline, Overrides, PassingOn, Privacy, Profile, Rehoming, Summary, Unit,
};
use crate::prover::resolve::Language;
use std::sync::{Arc, LazyLock};

use bstr::ByteSlice;

static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| Grammar::new(tree_sitter_java::LANGUAGE));

grammar_names!(kind:
    annotation annotation_type_declaration array_initializer asterisk block block_comment break_statement catch_clause
    catch_formal_parameter character_literal class_body class_declaration compact_constructor_declaration constant_declaration
    constructor_body constructor_declaration continue_statement element_value_pair enhanced_for_statement enum_body_declarations
    enum_constant enum_declaration field_access field_declaration for_statement formal_parameter identifier import_declaration
    inferred_parameters instanceof_expression interface_declaration labeled_statement lambda_expression line_comment
    local_variable_declaration marker_annotation method_declaration method_invocation method_reference modifiers
    object_creation_expression package_declaration record_declaration resource scoped_identifier scoped_type_identifier
    spread_parameter static_initializer string_literal super_interfaces superclass extends_interfaces switch_block
    try_with_resources_statement type_arguments type_identifier type_parameter variable_declarator update_expression assignment_expression explicit_constructor_invocation
);
grammar_names!(field: arguments of_type = "type" body declarator field key name object parameters value);

pub static LANGUAGE: Language = Language {
    profiles: &[&JAVA],
    resolver: |side, changed| Box::new(resolver::JavaResolver::new(side, changed)),
    forms: None,
    import_line: None,
};

const JAVA: Profile = Profile {
    name: "Java",
    family: Family::Java,
    endings: &["java"],
    kin: &["kt", "scala", "groovy"],
    interpreter: None,
    outline,
    summarise,
    reads_alike: |_, _| true,
    is_index: |_| false,
    is_entry_point: |_| false,
    reveals_place: |_| false,
    separator: ".",
    unit: Unit::File,
    naming: Naming::Freely,
    privacy: Privacy::Declared,
    rehoming: Rehoming::Anywhere,
    overrides: Overrides::Resolved,
    passing_on: PassingOn::None,
    headers: None,
    embeds_files: false,
    lets_others_assign: false,
};

fn outline(source: Arc<[u8]>) -> Result<Outline, String> {
    // The compiler reads these before anything else, so they can end a comment or a string.
    let ends_something = |at: usize| {
        let digits = source[at + 1..].trim_start_with(|c| c == 'u').get(..4).map(<[u8]>::to_ascii_lowercase);
        matches!(digits.as_deref(), Some(b"000a" | b"000d" | b"002a" | b"002f"))
    };
    if source.find_iter("\\u").any(ends_something) {
        return Err("it has a Unicode escape that can end a comment".to_owned());
    }
    outliner::outline(&source)
}

fn summarise(source: &[u8]) -> Summary {
    let wildcards =
        source.lines().filter_map(|line| line.trim().strip_prefix(b"import ")?.strip_suffix(b".*;"));
    let loads =
        wildcards.map(|package| Load { source: package.to_str_lossy().into_owned(), ..Load::default() });
    Summary { loads: loads.collect(), ..Summary::default() }
}

#[cfg(test)]
#[test]
fn every_name_is_in_the_grammar() {
    assert_eq!(GRAMMAR.unknown(kind::ALL, field::ALL), [""; 0]);
}
