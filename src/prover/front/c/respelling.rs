//! What clang-format respells: long strings, which it cuts, the spaces in directives, and the margins of comments.

use bstr::ByteSlice;

use super::quoting::{Quoting, looks_like_a_macro};
use crate::prover::front::format::{self, Part, join_strings, respell_strings};
use crate::prover::front::writer::name_hash;
use crate::prover::model::{Piece, TokenKind, Written};

pub fn pieces(code: Written) -> Vec<Piece> {
    format::pieces(code, |code, _, parts| rewrite(code, parts, &looks_like_a_macro, &|_| false))
}

pub fn pieces_among(code: Written, macros: &Quoting) -> Vec<Piece> {
    format::pieces(code, |code, _, parts| {
        rewrite(code, parts, &|word| macros.may_quote(word), &|word| macros.keeps_its_spaces(word))
    })
}

/// A directive that is written in parts, with marks for its spaces.
struct Directive {
    /// How many more of its parts are spaced as they must be. A space after a macro's name ends its head.
    head: usize,
    is_a_definition: bool,
    keeps_its_spaces: bool,
}

/// A macro that `quotes` makes a string of its arguments as they are spelled, so those stay. So does the body of one
/// that `is_spaced`.
fn rewrite(
    code: Written,
    parts: Vec<Part>,
    quotes: &dyn Fn(&str) -> bool,
    is_spaced: &dyn Fn(&str) -> bool,
) -> Vec<Part> {
    let is_marked = |part: &Part, name: &str| part.kind() == Some(TokenKind::Mark(name_hash(name)));
    // Whether each open bracket may be quoted.
    let (mut brackets, mut directive) = (Vec::new(), None::<Directive>);
    let (mut previous, mut is_computed, mut written) = (String::new(), false, Vec::<Part>::new());
    for mut part in parts {
        let (text, is_an_argument) = (part.text(code).to_str_lossy(), brackets.contains(&true));
        let is_a_comment = matches!(part.kind(), Some(TokenKind::Prose(_)));
        if is_marked(&part, "#define") || is_marked(&part, "#if") || is_marked(&part, "#elif") {
            let is_a_definition = is_marked(&part, "#define");
            directive = Some(Directive {
                head: 2 * usize::from(is_a_definition),
                is_a_definition,
                keeps_its_spaces: false,
            });
        } else if is_marked(&part, "line end") {
            directive = None;
        }
        let is_in_the_head = directive.as_ref().is_some_and(|it| it.head > 0);
        if !text.is_empty() && !is_a_comment {
            match &*text {
                "(" if is_in_the_head => brackets.push(false),
                "(" => brackets.push(is_computed || previous.starts_with("__has_") || quotes(&previous)),
                ")" => drop(brackets.pop()),
                _ => {}
            }
            if let Some(directive) = &mut directive {
                directive.keeps_its_spaces |= directive.head == 2 && is_spaced(&text);
                directive.head = directive.head.saturating_sub(1);
                let is_a_parameter = matches!(part.kind(), Some(TokenKind::Local(_)));
                is_computed = directive.is_a_definition && (is_a_parameter || previous == "##");
            } else {
                is_computed = false;
            }
            previous = text.into_owned();
        }
        let is_fixed = is_an_argument || directive.as_ref().is_some_and(|it| it.keeps_its_spaces);
        let may_have_a_trigraph = part.text(code).contains_str("??");
        if !is_fixed
            && !may_have_a_trigraph
            && !written.last().is_some_and(|last| is_marked(last, "no space"))
        {
            respell_strings(code, std::slice::from_mut(&mut part));
        }
        if let Some(piece) = part.piece_mut().filter(|piece| piece.value.is_none()) {
            let text = code.file.text(piece.token.span());
            piece.value = match text {
                // A comment of several lines in a directive, at whose ends a formatter puts backslashes.
                [b'/', b'*', ..] if directive.is_some() && !is_a_comment => {
                    Some(bstr::join(" ", text.fields().filter(|word| *word != b"\\")))
                }
                _ => without_margins(text, is_a_comment),
            };
        }
        if is_fixed || is_in_the_head || directive.is_none() || !is_marked(&part, "space") {
            written.push(part);
        }
    }
    join_strings(written)
}

/// A block comment of several lines without their indentation, or a whole directive without that after its `#`.
fn without_margins(text: &[u8], is_a_comment: bool) -> Option<Vec<u8>> {
    match text {
        [b'/', b'*', ..] if is_a_comment && text.contains(&b'\n') && !text.contains(&b'\\') => {
            Some(bstr::join("\n", text.split_str("\n").map(|line| line.trim_with(|c| c == ' ' || c == '\t'))))
        }
        [b'#', rest @ ..] if rest.len() > 1 => {
            Some([b"#", rest.trim_start_with(|c| c == ' ' || c == '\t')].concat())
        }
        _ => None,
    }
}
