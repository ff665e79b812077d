//! What clang-format respells: long strings, which it cuts, and the spaces in a macro's definition.

use crate::prover::front::format::{self, Part, join_strings, respell_strings};
use crate::prover::front::writer::name_hash;
use crate::prover::model::{Kind, Piece, TokenKind, Written};

pub fn pieces(code: Written) -> Vec<Piece> {
    format::pieces(code, rewrite)
}

/// A macro can make a string of its arguments as they are spelled, so those stay.
fn rewrite(code: Written, _: &Part, parts: Vec<Part>) -> Vec<Part> {
    let is_marked = |part: &Part, name: &str| part.kind() == Some(TokenKind::Mark(name_hash(name)));
    let may_be_a_macro =
        |word: &[u8]| word.iter().any(u8::is_ascii_uppercase) && !word.iter().any(u8::is_ascii_lowercase);
    // Whether each open bracket is a macro's, and the words so far, of which a definition's name is the second.
    let (mut brackets, mut last_word, mut words) = (Vec::new(), &b""[..], 0);
    let mut written: Vec<Part> = Vec::new();
    for mut part in parts {
        let (text, is_an_argument) = (part.text(code), brackets.contains(&true));
        let is_in_the_head = code.item.kind == Kind::Macro && words <= 2;
        match text {
            b"(" => brackets.push(may_be_a_macro(last_word) && !is_in_the_head),
            b")" => drop(brackets.pop()),
            _ => {}
        }
        if !text.is_empty() && !matches!(part.kind(), Some(TokenKind::Prose(_))) {
            (last_word, words) = (text, words + 1);
        }
        if !is_an_argument && !written.last().is_some_and(|last| is_marked(last, "no space")) {
            respell_strings(code, std::slice::from_mut(&mut part));
        }
        let are_spaces_free = code.item.kind == Kind::Macro && !is_in_the_head && !is_an_argument;
        if !(are_spaces_free && is_marked(&part, "space")) {
            written.push(part);
        }
    }
    join_strings(written)
}
