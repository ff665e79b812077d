//! What black and ruff respell: quotes, prefixes, joined strings, numbers, semicolons and a class's brackets.

use bstr::ByteSlice;
use ruff_python_ast::NodeKind as Is;

use super::tokens::node_name;
use crate::prover::front::format::{self, Part, content, join_strings, respell_numbers};
use crate::prover::model::{Piece, TokenKind, Written};

pub fn pieces(code: Written) -> Vec<Piece> {
    format::pieces(code, rewrite)
}

fn rewrite(code: Written, node: &Part, mut parts: Vec<Part>) -> Vec<Part> {
    let is = |part: &Part, kind: Is| part.is(node_name(Some(kind), &mut [0; 4]));
    let may_be_a_class = node.piece().is_some() || is(node, Is::StmtClassDef);
    parts.retain(|part| {
        !(part.is_leaf(code, &[";"])
            || (may_be_a_class && is(part, Is::Arguments) && part.children().is_empty()))
    });
    if [Is::ExprStringLiteral, Is::ExprBytesLiteral, Is::ExprFString].iter().any(|kind| is(node, *kind))
        && !nests_its_quotes(code, &parts)
    {
        respell_strings(code, &mut parts, is(node, Is::ExprFString));
        parts = join_strings(parts);
    }
    // The leaves of these are expressions that print their own text.
    if is(node, Is::ExprFString) || is(node, Is::ExprTString) {
        return parts;
    }
    respell_numbers(code, &mut parts);
    // Quotes of two kinds may be one inside the other, and the inner are part of a value.
    let has = |quote: &str| {
        let mut leaves = parts.iter().filter_map(Part::piece).filter(|it| it.token.kind == TokenKind::Leaf);
        leaves.any(|piece| code.file.text(piece.token.span()).contains_str(quote))
    };
    if has("'") && has("\"") {
        return parts;
    }
    // What is left of a quoted annotation around its names, or all of one whose names are local.
    for piece in
        parts.iter_mut().filter_map(Part::piece_mut).filter(|piece| piece.token.kind == TokenKind::Leaf)
    {
        let text = code.file.text(piece.token.span());
        let is_whole = matches!(text, [b'"' | b'\'', inside @ .., b'"' | b'\''] if inside.find_byteset(b"'\"\\").is_none());
        if is_whole
            || (text.find_byteset(b"'\"").is_some() && text.iter().all(|byte| b"'\"[], |".contains(byte)))
        {
            piece.value = Some(text.replace("'", "\""));
        }
    }
    parts
}

/// A string whose text has begun. That of an f-string comes in pieces, around its expressions.
#[derive(Clone, Copy)]
struct Open<'t> {
    prefix: &'t [u8],
    quote: &'t [u8],
}

fn opening(text: &[u8]) -> Option<(Open<'_>, &[u8])> {
    let (prefix, rest) = text.split_at(text.find_byteset(b"'\"")?);
    let length =
        if rest.len() > 3 && (rest.starts_with(b"'''") || rest.starts_with(b"\"\"\"")) { 3 } else { 1 };
    let (quote, rest) = rest.split_at(length);
    Some((Open { prefix, quote }, rest))
}

/// Whether an expression in an f-string has the quotes of that string, which takes Python 3.12.
fn nests_its_quotes(code: Written, parts: &[Part]) -> bool {
    fn has(code: Written, part: &Part, quote: &[u8]) -> bool {
        part.piece().is_some_and(|piece| code.file.text(piece.token.span()).contains_str(quote))
            || part.children().iter().any(|inner| has(code, inner, quote))
    }
    let is_text = |part: &&Part| part.kind() == Some(TokenKind::Text);
    let first = parts.iter().find(is_text).and_then(|part| opening(part.text(code)));
    first.is_some_and(|(open, _)| parts.iter().any(|part| !is_text(&part) && has(code, part, open.quote)))
}

/// `has_fields` if one of the strings that are joined is an f-string.
fn respell_strings(code: Written, parts: &mut [Part], has_fields: bool) {
    let mut open: Option<Open> = None;
    for piece in
        parts.iter_mut().filter_map(Part::piece_mut).filter(|piece| piece.token.kind == TokenKind::Text)
    {
        let text = code.file.text(piece.token.span());
        let Some((string, text)) = open.map(|open| (open, text)).or_else(|| opening(text)) else { return };
        let inside = text.strip_suffix(string.quote);
        open = inside.is_none().then_some(string);
        let has = |letter: u8| string.prefix.iter().any(|own| own.to_ascii_lowercase() == letter);
        let mut text = inside.unwrap_or(text).to_vec();
        if has(b'r') {
            text = text.replace("\\", "\\\\");
        }
        if has_fields && !has(b'f') {
            text = text.replace("{", "{{").replace("}", "}}");
        }
        // A named escape has braces of its own.
        piece.value = (!text.contains_str("\\N")).then(|| content(&text));
    }
}
