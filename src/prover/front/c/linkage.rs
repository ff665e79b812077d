//! What the linker and the preprocessor make of an item.

use itertools::Itertools;

use super::files::is_plain_c;
use crate::prover::model::facts::CFact;
use crate::prover::model::{Access, Declared, Fact, ItemRef, Kind, Namespace, TokenKind};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Linkage {
    Static,
    Inline,
    External,
}

pub fn linkage_of(item: &ItemRef) -> Linkage {
    match item.visibilities.first() {
        Some(own) if own.access == Access::Private => Linkage::Static,
        Some(own) if own.is_inline => Linkage::Inline,
        _ => Linkage::External,
    }
}

/// The tokens of the type that it declares.
pub fn type_tokens(item: &ItemRef) -> impl Iterator<Item = &str> {
    item.signature.declared().into_iter().flat_map(|declared| declared.of_type.split(' '))
}

/// A caller must see its body.
pub fn is_generic(item: &ItemRef) -> bool {
    let is_deduced = |part: &str| part == "auto" && type_tokens(item).all(|part| part != "->");
    type_tokens(item).any(|part| matches!(part, "template" | "constexpr") || is_deduced(part))
}

pub fn linked_name(item: &ItemRef) -> String {
    item.signature.declared().map(Declared::to_string).unwrap_or_default()
}

pub fn default_arguments(item: &ItemRef) -> Option<String> {
    let declared = item.signature.declared().filter(|declared| !declared.defaults.is_empty())?;
    Some(declared.defaults.join(", "))
}

/// Whether the linker takes the two for one thing. C has no overloads.
pub fn links_to(one: &ItemRef, other: &ItemRef) -> bool {
    let is_defined_in_c = |item: &ItemRef| item.kind != Kind::Prototype && is_plain_c(&item.file.path);
    is_defined_in_c(one) || is_defined_in_c(other) || linked_name(one) == linked_name(other)
}

pub fn is_linkable(item: &ItemRef) -> bool {
    matches!(item.kind, Kind::Function | Kind::Variable | Kind::Constant)
        && linkage_of(item) == Linkage::External
        && !is_generic(item)
}

pub fn is_c_linkage(condition: &Fact) -> bool {
    matches!(condition, Fact::C(CFact::CLinkage) | Fact::OptionalLinkage(_))
}

/// The directives of each conditional among the conditions.
pub fn branches(conditions: &[Fact]) -> impl Iterator<Item = &str> {
    conditions.iter().filter_map(|condition| match condition {
        Fact::C(CFact::Branch(directives)) => Some(directives.as_str()),
        _ => None,
    })
}

pub fn tested_words(conditions: &[Fact]) -> impl Iterator<Item = &str> {
    branches(conditions)
        .flat_map(|test| test.split(' '))
        .filter(|word| word.starts_with(|c: char| c.is_alphabetic() || c == '_'))
}

/// The item's code, without its comments and members.
pub fn texts(item: &ItemRef) -> impl Iterator<Item = &[u8]> {
    let code =
        item.tokens.iter().filter(|token| !matches!(token.kind, TokenKind::Prose(_) | TokenKind::Mark(_)));
    code.map(|token| item.file.text(token.span())).filter(|text| !matches!(text, [b'/', b'*' | b'/', ..]))
}

/// Whether each use of `word` is as in `struct word *`, which declares it.
pub fn is_tagged_pointer(item: &ItemRef, word: &str) -> bool {
    let mut uses = texts(item).tuple_windows().filter(|(_, text, _)| *text == word.as_bytes()).peekable();
    uses.peek().is_some() && uses.all(|(tag, _, next)| matches!(tag, b"struct" | b"union") && next == b"*")
}

/// Whether it uses `word` as something other than a keyword, a local or a member.
pub fn names(item: &ItemRef, word: &str) -> bool {
    item.references
        .iter()
        .any(|used| used.namespace != Namespace::Macro && used.path.iter().any(|part| part == word))
}

/// Whether each use of the type `word` is of a pointer or a reference to it, or as a template's argument.
pub fn only_points_at(item: &ItemRef, word: &str) -> bool {
    let mut following = texts(item).tuple_windows().filter(|(text, _)| *text == word.as_bytes()).peekable();
    following.peek().is_some()
        && following.all(|(_, next)| matches!(next, b"*" | b"&" | b"&&" | b">" | b">>" | b"const"))
}

pub fn is_undefinition(item: &ItemRef) -> bool {
    item.kind == Kind::Macro && texts(item).next() != Some(b"#")
}

/// The tags and enumerators that a type declares inside itself. C puts them in the file's scope.
pub fn inner_names(item: &ItemRef) -> Vec<String> {
    let (mut names, mut in_an_enum) = (Vec::new(), false);
    let code = texts(item).filter(|_| item.kind == Kind::Type);
    for (previous, text, next) in [&b""[..]].into_iter().chain(code).tuple_windows() {
        in_an_enum = previous == b"enum" || (in_an_enum && !matches!(previous, b"}" | b";"));
        let is_a_tag =
            matches!(previous, b"struct" | b"union" | b"enum" | b"class") && matches!(next, b"{" | b":");
        if is_a_tag || (in_an_enum && matches!(previous, b"{" | b",") && matches!(next, b"," | b"=" | b"}")) {
            names.push(String::from_utf8_lossy(text).into_owned());
        }
    }
    names.retain(|name| item.parent.is_some() || !item.has_word(name));
    names
}
