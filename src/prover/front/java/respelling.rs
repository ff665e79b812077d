//! What google-java-format respells: the order of modifiers, and long strings, which it cuts.

use super::grammar::kind;
use crate::prover::front::format::{self, Part, join_strings, respell_numbers, respell_strings};
use crate::prover::model::{Piece, TokenKind, Written};

pub fn pieces(code: Written) -> Vec<Piece> {
    format::pieces(code, rewrite)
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
