//! What a type declaration is made of, read from its tokens.

use crate::prover::model::{ItemRef, Kind, Reference, TokenKind};

pub enum Shape<'a> {
    Struct,
    Interface,
    /// A map, a slice or an array.
    Collection,
    /// That of another type.
    Like(&'a Reference),
    Other,
}

/// The first token of the last part of a declaration.
pub fn last_part(item: &ItemRef) -> usize {
    let (mut depth, mut start) = (0_usize, 0);
    for (index, token) in item.tokens.iter().enumerate() {
        match token.kind {
            TokenKind::Close => depth = depth.saturating_sub(1),
            TokenKind::Prose(_) => {}
            kind => {
                start = if depth == 1 { index } else { start };
                depth += usize::from(matches!(kind, TokenKind::Open(_)));
            }
        }
    }
    start
}

/// The type is the last part of its declaration, and its first token tells.
pub fn of(item: &ItemRef) -> Shape<'_> {
    let is_one_type =
        matches!(item.kind, Kind::Type | Kind::TypeAlias) && item.binds.len() == 1 && !item.is_unparsed;
    let start = if is_one_type { last_part(item) } else { item.tokens.len() };
    let first = item.tokens.iter().skip(start).find(|token| token.start < token.end);
    match first.map(|token| (token.kind, item.file.text(token.span()))) {
        Some((TokenKind::Reference(index), _)) => {
            item.references.get(index as usize).map_or(Shape::Other, Shape::Like)
        }
        Some((_, b"struct")) => Shape::Struct,
        Some((_, b"interface")) => Shape::Interface,
        Some((_, b"map" | b"[")) => Shape::Collection,
        _ => Shape::Other,
    }
}
