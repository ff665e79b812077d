//! What google-java-format respells: the order of modifiers, long strings, which it cuts, and doc comments.

use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use super::grammar::kind;
use crate::prover::front::format::{self, Part, join_strings, respell_numbers, respell_strings};
use crate::prover::model::{Piece, Span, TokenKind, Written};
use crate::prover::project::instructions::may_instruct;
use crate::prover::words::is_among;
use crate::text;

pub fn pieces(code: Written) -> Vec<Piece> {
    let mut pieces = format::pieces(code, rewrite);
    let comments = pieces.iter_mut().filter(|piece| matches!(piece.token.kind, TokenKind::Prose(_)));
    for piece in comments.filter(|piece| is_in_a_deprecation(code, piece.token.span())) {
        piece.value = Some(unwrapped(code.file.text(piece.token.span())));
    }
    pieces
}

/// Whether it is part of a doc comment that is no mere prose only because the compiler reads its `@deprecated`.
fn is_in_a_deprecation(code: Written, part: Span) -> bool {
    static TAG: LazyLock<Regex> = LazyLock::new(|| text::byte_pattern(r"(?-u)@[\w.]*"));
    let known = "@author @code @deprecated @exception @inheritDoc @link @linkplain @literal @param @return @see \
        @since @throws @value @version";
    let Some(start) = code.file.text(code.item.span.start..part.end).rfind("/**") else { return false };
    let start = code.item.span.start + start;
    let rest = code.file.text(start..code.item.span.end);
    let comment = rest.find("*/").and_then(|end| rest.get(..end + 2)).unwrap_or_default();
    (start..=start + comment.len()).contains(&part.end)
        && start <= part.start
        && comment.contains_str("@deprecated")
        && !comment.contains(&b'\\')
        && TAG.find_iter(comment).all(|tag| is_among(known, &tag.as_bytes().to_str_lossy()))
        && !comment.lines().any(|line| may_instruct(&line.to_str_lossy()))
}

/// The words of a doc comment, with a mark before each tag that starts a line.
fn unwrapped(text: &[u8]) -> Vec<u8> {
    static MARGIN: LazyLock<Regex> =
        LazyLock::new(|| text::byte_pattern(r"(?-u)(?:^/|\n)[ \t]*\**[ \t]*(@?)"));
    let (text, ending) = text.strip_suffix(b"*/").map_or((text, ""), |text| (text, "*/"));
    let marked = MARGIN.replace_all(text, b" $1$1").replace("<p>", "");
    bstr::join(" ", marked.fields().chain([ending.as_bytes()]))
}

fn is_a_string(part: &Part) -> bool {
    part.piece().is_some_and(|piece| piece.token.kind == TokenKind::Text && piece.value.is_some())
}

fn rewrite(code: Written, node: &Part, mut parts: Vec<Part>) -> Vec<Part> {
    respell_numbers(code, &mut parts);
    respell_strings(code, &mut parts);
    if node.is(kind::modifiers) || node.piece().is_some() {
        let is_a_modifier = |part: &Part| part.is_leaf(code, &MODIFIERS);
        for run in parts.chunk_by_mut(|one, next| is_a_modifier(one) && is_a_modifier(next)) {
            run.sort_by_key(|part| part.text(code));
        }
    }
    parts.into_iter().map(|part| joined(code, part)).collect()
}

const MODIFIERS: [&str; 9] =
    ["abstract", "default", "final", "native", "static", "strictfp", "synchronized", "transient", "volatile"];

/// `"a" + "b"` is one string, and `x + "a" + "b"` adds one.
fn joined(code: Written, part: Part) -> Part {
    let addend = |sum: &Part| match sum.children() {
        [.., plus, last] => {
            sum.is(kind::binary_expression) && plus.is_leaf(code, &["+"]) && is_a_string(last)
        }
        _ => false,
    };
    if !matches!(part.children(), [first, _, _] if addend(&part) && (is_a_string(first) || addend(first))) {
        return part;
    }
    let mut parts = part.into_children();
    let last = parts.pop();
    parts.pop();
    let mut first = parts.remove(0);
    match &mut first {
        Part::Node(_, children) => {
            *children = join_strings(std::mem::take(children).into_iter().chain(last).collect())
        }
        Part::Piece(piece) => {
            let more = last.iter().filter_map(Part::piece).filter_map(|last| last.value.as_ref()).flatten();
            piece.value.get_or_insert_default().extend(more);
        }
    }
    first
}
