//! Statements that only Python 2 has. Each is respelled at the same length as something that parses and has the
//! same names, so that the code around it can be read. The statement itself may then neither change nor move.

use itertools::Itertools;
use ruff_python_ast::token::{Token, TokenKind};

use crate::prover::model::Span;
use crate::prover::project::python::span_of;

/// The text as Python 3 takes it, and the statements that were respelled.
pub fn respelled(text: &str, tokens: &[Token]) -> (Vec<u8>, Vec<Span>) {
    let (mut bytes, mut statements) = (text.as_bytes().to_vec(), Vec::new());
    let ends_one = |token: &Token| {
        matches!(token.kind(), TokenKind::Newline | TokenKind::Indent | TokenKind::Dedent | TokenKind::Semi)
    };
    for statement in tokens.split(ends_one) {
        let code = statement
            .iter()
            .filter(|token| !token.kind().is_trivia() && !token.kind().is_eof())
            .collect_vec();
        let edits = edits(text, &code);
        for (offset, byte) in &edits {
            bytes.get_mut(*offset).into_iter().for_each(|own| *own = *byte);
        }
        let ends = code.first().zip(code.last()).filter(|_| !edits.is_empty());
        statements.extend(ends.map(|(first, last)| span_of(*first).start..span_of(*last).end));
    }
    (bytes, statements)
}

/// Which bytes of one statement to replace, and by what.
fn edits(text: &str, code: &[&Token]) -> Vec<(usize, u8)> {
    let word = |token: &Token| text.get(span_of(token)).unwrap_or_default();
    let (mut edits, mut depth, mut is_raising, mut starts_one) = (Vec::new(), 0_usize, false, true);
    for (token, next) in code.iter().zip(code.iter().skip(1).map(Some).chain([None])) {
        let (span, own) = (span_of(*token), word(token));
        let has_an_operand = next.is_some_and(|next| {
            span_of(*next).start > span.end
                && word(next).starts_with(|c: char| c.is_alphanumeric() || "_\"'{".contains(c))
                && !next.kind().is_non_soft_keyword()
        });
        match own {
            "print" | "exec" if starts_one && has_an_operand => edits.push((span.end, b',')),
            "ur" | "UR"
                if next.is_some_and(|next| {
                    span_of(*next).start == span.end && next.kind() == TokenKind::String
                }) =>
            {
                edits.push((span.start, b' '))
            }
            _ if token.kind() == TokenKind::Int
                && let Some(suffix) = next.filter(|next| matches!(word(next), "L" | "l")) =>
            {
                edits.push((span_of(*suffix).start, b' '))
            }
            "<" if text.get(span.start..=span.end) == Some("<>") => {
                edits.extend([(span.start, b'!'), (span.end, b'=')])
            }
            // A lambda that unpacks its argument binds the same names without the brackets.
            "lambda"
                if let Some(open) =
                    next.filter(|next| word(next) == "(").map(|open| span_of(*open).start) =>
            {
                let close = text.get(open..).and_then(|rest| rest.find(')'));
                edits.extend(close.into_iter().flat_map(|close| [(open, b' '), (open + close, b' ')]))
            }
            "raise" => is_raising = true,
            "," if is_raising && depth == 0 => edits.push((span.start, b'|')),
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth = depth.saturating_sub(1),
            _ if matches!(own.as_bytes(), [b'0', rest @ ..] if rest.iter().all(u8::is_ascii_digit) && own.contains(|c| c != '0')) => {
                edits.push((span.start, b'1'))
            }
            _ => {}
        }
        starts_one = own == ":" && depth == 0;
    }
    edits
}
