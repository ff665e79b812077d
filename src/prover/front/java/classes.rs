//! What the outline says about a class or a member.

use crate::prover::model::{File, Form, Import, ItemRef, Kind, Namespace, Role, TokenKind};
use crate::prover::project::java::lexer::code;

pub fn package_of(file: &File) -> &str {
    let clause = file.imports.iter().next().filter(|import| import.form == Form::Identity);
    clause.and_then(|clause| clause.source.strip_prefix("package ")).unwrap_or_default()
}

pub fn is_static_import(import: &Import) -> bool {
    !import.member.is_empty()
}

/// Whether a keyword stands before the item's value or body, and not in parentheses.
pub fn has_keyword(item: &ItemRef, keyword: &str) -> bool {
    // An item that does not parse is one leaf.
    let lexemes = item.texts(TokenKind::Leaf).flat_map(code);
    let mut depth = 0;
    let outer = lexemes.filter(|lexeme| {
        depth += isize::from(lexeme.is("(")) - isize::from(lexeme.is(")"));
        depth == 0
    });
    outer.take_while(|lexeme| !lexeme.is("{") && !lexeme.is("=")).any(|lexeme| lexeme.is(keyword))
}

pub fn is_interface(class: &ItemRef) -> bool {
    has_keyword(class, "interface")
}

pub fn is_static(member: &ItemRef) -> bool {
    member.role == Role::Standalone
        || member.kind == Kind::EnumConstant
        || has_keyword(member, "static")
        || (member.kind == Kind::Field && member.container().is_some_and(|class| is_interface(&class)))
}

/// Whether the language gives a class a member that no item declares.
pub fn has_implicit_member(class: &ItemRef, word: &str, namespace: Namespace) -> bool {
    let is_that_component = |kind: TokenKind| match kind {
        TokenKind::Local(id) => {
            class.file.symbols[id].kind == Kind::Field && class.file.symbols[id].name.word == word
        }
        _ => false,
    };
    (namespace == Namespace::Method && matches!(word, "values" | "valueOf") && has_keyword(class, "enum"))
        || (namespace != Namespace::Type && class.tokens.iter().any(|token| is_that_component(token.kind)))
}

pub fn arity(method: &ItemRef) -> usize {
    method.signature.matches(',').count()
}
