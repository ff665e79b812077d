//! Java.

mod access;
mod implicit;
mod members;
mod outliner;
mod resolver;
mod surroundings;

use std::rc::Rc;
use std::sync::{Arc, LazyLock};

use bstr::ByteSlice;

use crate::prover::language::{Language, Reach, Resolver, Scope};
use crate::prover::outline::{Import, Outline};
use crate::prover::paths;
use crate::prover::snapshot::{ItemRef, Snapshot};
use crate::prover::syntax::{Grammar, grammar_names};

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

pub struct Java;

impl Language for Java {
    fn name(&self) -> &'static str {
        "Java"
    }

    fn claims(&self, path: &str) -> bool {
        path.ends_with(".java")
    }

    fn outline(&self, source: Arc<[u8]>) -> Result<Outline, String> {
        // The compiler reads these before anything else, so they can end a comment or a string.
        let ends_something = |at: usize| {
            let digits =
                source[at + 1..].trim_start_with(|c| c == 'u').get(..4).map(<[u8]>::to_ascii_lowercase);
            matches!(digits.as_deref(), Some(b"000a" | b"000d" | b"002a" | b"002f"))
        };
        if source.find_iter("\\u").any(ends_something) {
            return Err("it has a Unicode escape that can end a comment".to_owned());
        }
        outliner::outline(&source)
    }

    fn resolver<'a>(&self, side: &'a Snapshot<'a>, scope: Rc<Scope>) -> Box<dyn Resolver + 'a> {
        Box::new(resolver::JavaResolver::new(side, scope))
    }

    /// Only what is static stands alone.
    fn may_change_container(&self, _before: &ItemRef, _after: &ItemRef) -> bool {
        true
    }

    fn resolves_overrides(&self) -> bool {
        true
    }

    /// A package may be spread over several source roots.
    fn unnamed_users<'a>(&self, path: &'a str) -> Reach<'a> {
        Reach::FoldersNamed(paths::name(paths::folder(path)))
    }

    fn privileged_users<'a>(&self, path: &'a str, rank: u8) -> Reach<'a> {
        match rank {
            0 => Reach::Nowhere,
            1 => self.unnamed_users(path),
            _ => Reach::EVERYWHERE,
        }
    }

    fn may_pass_on(&self, _import: &Import) -> bool {
        false
    }

    fn is_used_by(&self, path: &str, user: &str, text: &[u8]) -> bool {
        let qualified = format!("{}.{}", paths::name(paths::folder(path)), paths::stem(path));
        let mut names =
            text.fields_with(|c| !c.is_alphanumeric() && !"._".contains(c)).chain([user.as_bytes()]);
        let is_on_the_jvm = matches!(paths::extension(user), "kt" | "scala" | "groovy");
        (is_on_the_jvm && self.unnamed_users(path).contains(user))
            || ((is_on_the_jvm || paths::folder(user).ends_with("META-INF/services"))
                && names
                    .any(|name| name.ends_with_str(&qualified) || name.contains_str(format!("{qualified}."))))
    }

    /// A subclass passes on what it inherits.
    fn may_relay(&self, source: &[u8], handle: &str) -> bool {
        source.contains_str(format!("extends {handle}"))
            || (source.contains_str("implements ") && source.contains_str(handle))
    }
}

#[cfg(test)]
#[test]
fn every_name_is_in_the_grammar() {
    assert_eq!(GRAMMAR.unknown(kind::ALL, field::ALL), [""; 0]);
}
