//! Text that the grammar would misread: Unicode escapes, and syntax that it lacks.

use std::borrow::Cow;

use itertools::Itertools;

use super::grammar::GRAMMAR;
use crate::prover::front::syntax::Syntax;
use crate::prover::model::Span;
use crate::prover::project::java::lexer::{Lexeme, Sort, code, lex, unescaped};

/// What can stand around a pair of braces in a member: code, a class body, cases, and values of both sorts.
const FRAMES: [(&str, &str); 5] = [
    ("class A { A() ", "}"),
    ("class A ", ""),
    ("class A { int a = switch (a) ", "; }"),
    ("class A { int[] a = ", "; }"),
    ("@A(", ") class A {}"),
];

/// The compiler reads escapes before anything else, so one can end a comment or a string, or spell a name.
pub fn check_escapes(source: &[u8]) -> Result<(), String> {
    fn essence(lexeme: Lexeme<'_>) -> (Sort, &[u8]) {
        (lexeme.sort, if matches!(lexeme.sort, Sort::Word | Sort::Sign) { lexeme.text } else { b"" })
    }
    match unescaped(source) {
        Cow::Owned(plain) if !lex(&plain).map(essence).eq(lex(source).map(essence)) => {
            Err("it has a Unicode escape that can end a comment or a string, or that spells code".to_owned())
        }
        _ => Ok(()),
    }
}

/// Whether the text closes each brace that it opens, and no other.
pub fn is_balanced(text: &[u8]) -> bool {
    let depth = code(text).try_fold(0_usize, |depth, lexeme| match lexeme.text {
        b"{" => Some(depth + 1),
        b"}" => depth.checked_sub(1),
        _ => Some(depth),
    });
    depth == Some(0)
}

/// The outermost braces that are not the body of a named type.
fn blocks(source: &[u8]) -> Vec<Span> {
    let (mut blocks, mut start, mut depth) = (Vec::new(), 0, 0_usize);
    let (mut is_in_a_header, mut parentheses) = (false, 0_usize);
    let lexemes = code(source).collect_vec();
    for (at, lexeme) in lexemes.iter().enumerate() {
        let is_word = |ahead: usize| lexemes.get(at + ahead).is_some_and(|next| next.sort == Sort::Word);
        match lexeme.text {
            b"{" if depth == 0 && parentheses == 0 && std::mem::take(&mut is_in_a_header) => {}
            b"{" => {
                start = if depth == 0 { lexeme.start } else { start };
                depth += 1;
            }
            b"}" if depth > 0 => {
                depth -= 1;
                blocks.extend((depth == 0).then_some(start..lexeme.start + 1));
            }
            _ if depth > 0 => {}
            b"(" => parentheses += 1,
            b")" => parentheses = parentheses.saturating_sub(1),
            b";" => is_in_a_header = false,
            b"class" | b"interface" | b"enum" | b"record" => is_in_a_header |= is_word(1),
            _ => {}
        }
    }
    blocks
}

/// The insides of the blocks that do not parse, in order. The grammar's own recovery can run past their ends.
pub fn spoiled_blocks(source: &[u8]) -> Result<Vec<Span>, String> {
    let mut spoiled = Vec::new();
    'blocks: for block in blocks(source) {
        for (before, after) in FRAMES {
            let framed =
                [before.as_bytes(), source.get(block.clone()).unwrap_or_default(), after.as_bytes()].concat();
            if !GRAMMAR.parse(&framed)?.root().has_error() {
                continue 'blocks;
            }
        }
        spoiled.push(block.start + 1..block.end - 1);
    }
    Ok(spoiled)
}

pub fn blanked(source: &[u8], spans: &[Span]) -> Vec<u8> {
    let mut copy = source.to_vec();
    for span in spans {
        copy.get_mut(span.clone()).unwrap_or_default().fill(b' ');
    }
    copy
}

/// With the blocks that do not parse left blank.
pub fn parse_leniently(source: &[u8]) -> Result<Syntax<'static>, String> {
    let syntax = GRAMMAR.parse_copy(source)?;
    if syntax.root().has_error() {
        GRAMMAR.parse_copy(&blanked(source, &spoiled_blocks(source)?))
    } else {
        Ok(syntax)
    }
}
