//! Go's tokens, with the semicolons that line ends stand for.

use bstr::ByteSlice;

use crate::prover::model::Span;
use crate::prover::words::is_word_byte;

#[derive(Clone, Copy)]
pub struct Lexeme<'a> {
    /// `;` for a line end that is one.
    pub text: &'a [u8],
    pub start: usize,
}

impl Lexeme<'_> {
    pub fn is_comment(&self) -> bool {
        matches!(self.text, [b'/', b'/' | b'*', ..])
    }

    pub fn is_string(&self) -> bool {
        matches!(self.text, [b'"' | b'`', ..])
    }

    pub fn is_name(&self) -> bool {
        self.text.first().is_some_and(|first| is_word_byte(*first) && !first.is_ascii_digit())
            && !is_keyword(self.text)
    }
}

/// Leaves out the four that can end a statement.
fn is_keyword(word: &[u8]) -> bool {
    matches!(
        word,
        b"case"
            | b"chan"
            | b"const"
            | b"default"
            | b"defer"
            | b"else"
            | b"for"
            | b"func"
            | b"go"
            | b"goto"
            | b"if"
            | b"import"
            | b"interface"
            | b"map"
            | b"package"
            | b"range"
            | b"select"
            | b"struct"
            | b"switch"
            | b"type"
            | b"var"
    )
}

fn can_end_a_statement(text: &[u8]) -> bool {
    match text {
        b"++" | b"--" | b")" | b"]" | b"}" | [b'"' | b'\'' | b'`', ..] => true,
        [first, ..] => is_word_byte(*first) && !is_keyword(text),
        [] => false,
    }
}

/// Of the token at the start of `text`. An operator is taken a byte at a time.
fn length(text: &[u8]) -> usize {
    let run = |continues: fn(u8) -> bool| text.iter().take_while(|byte| continues(**byte)).count();
    match text {
        [b'/', b'/', ..] => text.find_byte(b'\n').unwrap_or(text.len()),
        [b'/', b'*', rest @ ..] => rest.find("*/").map_or(text.len(), |at| at + 4),
        [b'`', rest @ ..] => rest.find_byte(b'`').map_or(text.len(), |at| at + 2),
        [quote @ (b'"' | b'\''), ..] => {
            let mut at = 1;
            while let Some(byte) = text.get(at).filter(|byte| *byte != quote && **byte != b'\n') {
                at += if *byte == b'\\' { 2 } else { 1 };
            }
            text.len().min(at + 1)
        }
        [b'+', b'+', ..] | [b'-', b'-', ..] => 2,
        [b'0'..=b'9', ..] => run(|byte| is_word_byte(byte) || byte == b'.'),
        _ => run(is_word_byte).max(1),
    }
}

pub fn lex(source: &[u8]) -> impl Iterator<Item = Lexeme<'_>> {
    let (mut rest, mut may_end) = (source.strip_prefix("\u{feff}".as_bytes()).unwrap_or(source), false);
    std::iter::from_fn(move || {
        while let [b' ' | b'\t' | b'\r', after @ ..] = rest {
            rest = after;
        }
        if !may_end {
            rest = rest.trim_ascii_start();
        }
        let start = source.len() - rest.len();
        let (text, after) = rest.split_at_checked(length(rest))?;
        let lexeme = Lexeme { text, start };
        if may_end && (text == b"\n" || (lexeme.is_comment() && text.contains(&b'\n'))) {
            may_end = false;
            return Some(Lexeme { text: b";", start });
        }
        may_end = if lexeme.is_comment() { may_end } else { can_end_a_statement(text) };
        rest = after;
        Some(lexeme)
    })
}

/// Where each top-level declaration stands. `None` if the brackets do not balance.
pub fn declarations(source: &[u8]) -> Option<Vec<Span>> {
    let (mut found, mut current, mut depth) = (Vec::new(), None::<Span>, 0_usize);
    for Lexeme { text, start } in lex(source).filter(|lexeme| !lexeme.is_comment()) {
        match text {
            b";" if depth == 0 => {
                found.extend(current.take());
                continue;
            }
            b"(" | b"[" | b"{" => depth += 1,
            b")" | b"]" | b"}" => depth = depth.checked_sub(1)?,
            _ => {}
        }
        current.get_or_insert(start..start).end = start + text.len();
    }
    found.extend(current);
    (depth == 0).then_some(found)
}

/// The content of a string literal that has no escapes.
pub fn unquoted(literal: &[u8]) -> String {
    literal.trim_with(|c| c == '"' || c == '`').to_str_lossy().into_owned()
}

/// The patterns of a comment, if it is a `//go:embed` directive.
pub fn embed_patterns(comment: &[u8]) -> Vec<String> {
    let (mut patterns, mut rest) =
        (Vec::new(), comment.strip_prefix(b"//go:embed").unwrap_or_default().trim_ascii());
    while !rest.is_empty() {
        let end =
            if matches!(rest, [b'"' | b'`', ..]) { Some(length(rest)) } else { rest.find_byteset(b" \t") };
        let (pattern, after) = end.and_then(|end| rest.split_at_checked(end)).unwrap_or((rest, b""));
        patterns.push(unquoted(pattern));
        rest = after.trim_ascii_start();
    }
    patterns
}
