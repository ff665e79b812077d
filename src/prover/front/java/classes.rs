//! What the outline says about a class or a member.

use itertools::Itertools;

use super::annotations::{annotations, makes_a_test};
use crate::prover::model::{
    Anchor, Binding, File, Form, Import, ItemRef, Kind, Namespace, Reference, Resolution, TokenKind,
};
use crate::prover::project::java::lexer::code;

pub fn package_of(file: &File) -> &str {
    let clause = file.imports.iter().next().filter(|import| import.form == Form::Identity);
    clause.and_then(|clause| clause.source.strip_prefix("package ")).unwrap_or_default()
}

/// With its package, if it has one, and the classes around it.
pub fn qualified_name(class: &ItemRef) -> String {
    match package_of(&class.file) {
        "" => class.full_name(),
        package => format!("{package}.{}", class.full_name()),
    }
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

/// Whether it is a class whose instances each have one of the class around it.
pub fn is_inner(class: &ItemRef) -> bool {
    // Its tokens leave out `static`, which a top-level class does without.
    let head = || {
        code(class.bytes()).take_while_inclusive(|lexeme| !lexeme.is("static") && !lexeme.is(class.word()))
    };
    class.kind == Kind::Type
        && class.container().is_some_and(|outer| !is_interface(&outer))
        && has_keyword(class, "class")
        && !head().any(|lexeme| lexeme.is("static"))
}

pub fn is_test(method: &ItemRef) -> bool {
    method.kind == Kind::Method && annotations(method.bytes()).iter().any(|it| makes_a_test(&it.name))
}

/// As in `Name.class`.
pub fn is_class_literal(user: &ItemRef, used: &Reference) -> bool {
    user.file.text_from(used.offset + used.to_string().len()).starts_with(b".class")
}

pub fn direct_members(class: &ItemRef) -> impl Iterator<Item = ItemRef> {
    class.file.inside(class.id).map(|id| class.file.item(id)).filter(|member| member.parent == Some(class.id))
}

pub fn constructors(class: &ItemRef) -> impl Iterator<Item = ItemRef> {
    direct_members(class).filter(|member| member.kind == Kind::Constructor)
}

pub fn is_static(member: &ItemRef) -> bool {
    (member.kind == Kind::Type && !is_inner(member))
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
    method.signature.parameters().len()
}

/// A class that an item must stay in if it `is_tied`, and for which reason.
pub fn home(class: &ItemRef, anchor: Anchor, is_tied: bool) -> Binding {
    let binding = Binding::to(Resolution::Definition(class.clone()), &[]);
    Binding { is_optional: !is_tied, may_be_gained: !is_tied, anchor: Some(anchor), ..binding }
}
