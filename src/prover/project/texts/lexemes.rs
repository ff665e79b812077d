//! An item's code as the names, strings and signs that a path is put together from.

use bstr::ByteSlice;

use crate::prover::model::{ItemRef, Span, TokenKind};
use crate::prover::words::is_word_byte;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Lexeme<'t> {
    Word(&'t str),
    /// Without its quotes.
    String(&'t str),
    Sign(u8),
}

/// A string with expressions in it comes out as a sum: `"a" + (b) + "c"`.
fn push_string<'t>(source: &'t [u8], span: Span, lexemes: &mut Vec<(Lexeme<'t>, Span)>) -> usize {
    let is_quote = |c: char| "\"'`".contains(c);
    let text = source.get(span.clone()).and_then(|text| text.to_str().ok()).unwrap_or_default();
    let opener = usize::from(source.get(span.end..).is_some_and(|rest| rest.starts_with(b"${"))) * 2;
    let (resumes, pauses) = (text.starts_with('}'), opener > 0 || text.ends_with('{'));
    let content = text.strip_prefix('}').unwrap_or_else(|| {
        text.trim_start_matches(|c: char| c.is_ascii_alphabetic()).trim_start_matches(is_quote)
    });
    let signs = |signs: &'static [u8], is_there: bool| {
        signs.iter().filter(move |_| is_there).map(|sign| Lexeme::Sign(*sign))
    };
    let string = Lexeme::String(content.trim_end_matches(is_quote).trim_end_matches('{'));
    let all = signs(b")+", resumes).chain([string]).chain(signs(b"+(", pauses));
    lexemes.extend(all.map(|lexeme| (lexeme, span.clone())));
    span.end + opener
}

/// Its members' code is left out, and so are comments.
pub(super) fn lexemes_of(item: &ItemRef) -> Vec<(Lexeme<'_>, Span)> {
    let source: &[u8] = &item.file.source;
    let is_text = |kind: TokenKind| matches!(kind, TokenKind::Text | TokenKind::Prose(_));
    let texts = item.tokens.iter().filter(|token| is_text(token.kind));
    let members = item.file.inside(item.id).map(|id| (item.file.items[id].span.clone(), false));
    let mut islands: Vec<(Span, bool)> =
        texts.map(|token| (token.span(), token.kind == TokenKind::Text)).chain(members).collect();
    islands.sort_by_key(|(span, _)| span.start);
    let (mut lexemes, mut at) = (Vec::new(), item.span.start);
    for (island, is_a_string) in islands.into_iter().chain([(item.span.end..item.span.end, false)]) {
        while let Some(code @ [first, ..]) = source.get(at..island.start) {
            let length = code.iter().take_while(|byte| is_word_byte(**byte)).count();
            let word = code.get(..length).and_then(|word| word.to_str().ok()).unwrap_or_default();
            let lexeme = if length == 0 { Lexeme::Sign(*first) } else { Lexeme::Word(word) };
            let span = at..at + length.max(1);
            at = span.end;
            lexemes.extend((!first.is_ascii_whitespace()).then_some((lexeme, span)));
        }
        at = at.max(if is_a_string { push_string(source, island, &mut lexemes) } else { island.end });
    }
    lexemes
}
