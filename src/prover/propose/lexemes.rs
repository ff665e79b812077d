//! An item's code as a list that a rename leaves the same, but for its names.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;

use crate::prover::model::{ItemRef, Span, TokenKind};
use crate::prover::words::{is_word_byte, names};

#[derive(Clone)]
pub struct Lexeme {
    pub span: Span,
    pub kind: TokenKind,
    /// A name, or a qualified one.
    pub is_a_name: bool,
}

/// Without comments, and without what formatters and shorthand make optional. A shorthand is there twice.
pub fn lexemes(item: &ItemRef) -> Vec<Lexeme> {
    let (file, mut found) = (&item.file, Vec::<Lexeme>::new());
    for token in &item.tokens {
        let mut span = token.span();
        let byte = |at: usize| file.source.get(at).copied();
        // A first letter may be kept apart, as the name's visibility.
        if token.kind == TokenKind::Leaf
            && found.last().is_none_or(|last| last.span.end < span.start)
            && byte(span.start.wrapping_sub(1)).is_some_and(|letter| letter.is_ascii_alphabetic())
            && !byte(span.start.wrapping_sub(2)).is_some_and(is_word_byte)
        {
            span.start -= 1;
        }
        let text = file.text(span.clone());
        if text.is_empty()
            || matches!(token.kind, TokenKind::Prose(_))
            || matches!(text, b"," | b":" | b";" | b"(" | b")")
            || found.last().is_some_and(|last| span.start < last.span.end)
        {
            continue;
        }
        let is_one_word =
            || names(text).next() == Some(0..text.len()) && !text.starts_with(b"0") && !is_a_number(text);
        let is_a_name = match token.kind {
            TokenKind::Text => false,
            TokenKind::Leaf => is_one_word(),
            _ => true,
        };
        let count = if file.shorthands.contains(&span.start) { 2 } else { 1 };
        found.extend(std::iter::repeat_n(Lexeme { span, kind: token.kind, is_a_name }, count));
    }
    found
}

fn is_a_number(word: &[u8]) -> bool {
    word.first().is_some_and(u8::is_ascii_digit)
}

impl Lexeme {
    /// What is left of it once names are left out. A string may hold some.
    pub fn blind<'t>(&self, item: &'t ItemRef) -> &'t [u8] {
        match self.kind {
            _ if self.is_a_name => b"",
            TokenKind::Text => b"\"",
            _ => item.file.text(self.span.clone()),
        }
    }
}

/// A hash that a rename leaves as it is.
pub fn blind_shape(item: &ItemRef) -> u64 {
    let mut hasher = FxHasher::default();
    item.kind.hash(&mut hasher);
    lexemes(item).iter().for_each(|lexeme| lexeme.blind(item).hash(&mut hasher));
    hasher.finish()
}

/// A hash that a formatter leaves as it is.
pub fn formatted_shape(item: &ItemRef) -> u64 {
    let mut hasher = FxHasher::default();
    for piece in item.formatted().iter().filter(|piece| !matches!(piece.token.kind, TokenKind::Prose(_))) {
        piece.value.as_deref().unwrap_or(item.file.text(piece.token.span())).hash(&mut hasher);
    }
    hasher.finish()
}
