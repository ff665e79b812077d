//! Confines a syntax error to the top-level statement that has it.
//!
//! The tree that ruff recovers is a guess, so it only says where statements start. Each stretch that does not
//! parse by itself is masked, and the rest must then parse with no error.

use ruff_python_ast::token::TokenKind;
use ruff_python_ast::{ModModule, Stmt};
use ruff_python_parser::Parsed;
use ruff_text_size::Ranged;
use rustc_hash::FxHashMap;

use super::legacy;
use crate::prover::model::{Kind, Span};
use crate::prover::project::python::{as_text, parse_module, span_of};

pub const BYTE_ORDER_MARK: &str = "\u{feff}";

/// A top-level statement that does not parse.
pub struct Broken {
    /// What it is and its name, if it starts as a function or class does.
    pub definition: Option<(Kind, String)>,
    pub is_decorated: bool,
}

pub fn is_layout(kind: TokenKind) -> bool {
    kind.is_any_newline() || matches!(kind, TokenKind::Indent | TokenKind::Dedent | TokenKind::EndOfFile)
}

pub fn is_code(kind: TokenKind) -> bool {
    !is_layout(kind) && kind != TokenKind::Comment
}

/// A tree with no error, and what had to be masked for that.
pub struct Recovered {
    pub parsed: Parsed<ModModule>,
    /// By where each starts.
    pub broken: FxHashMap<usize, Broken>,
    /// The statements of Python 2, in order.
    pub legacy: Vec<Span>,
}

pub fn parse(source: &[u8]) -> Result<Recovered, String> {
    let text = as_text(source);
    let guess = parse_module(&text)?;
    if guess.has_valid_syntax() {
        return Ok(Recovered { parsed: guess, broken: FxHashMap::default(), legacy: Vec::new() });
    }
    let (respelled, legacy) = legacy::respelled(&text, guess.tokens());
    let text = as_text(&respelled);
    let guess = if legacy.is_empty() { guess } else { parse_module(&text)? };
    let origin = if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
    let is_valid = |span: &Span| {
        text.get(span.clone())
            .is_some_and(|text| parse_module(text).is_ok_and(|alone| alone.has_valid_syntax()))
    };
    let faulty = stretches(&text, origin, &guess).into_iter().filter(|(span, _)| !is_valid(span)).collect();
    for masked in [faulty, vec![(origin..text.len(), None)]] {
        let mut bytes = text.as_bytes().to_vec();
        masked.iter().for_each(|(span, _)| bytes.get_mut(span.clone()).unwrap_or_default().fill(b'_'));
        let parsed = parse_module(&as_text(&bytes))?;
        if parsed.has_valid_syntax() {
            let broken = masked.iter().map(|(span, first)| (span.start, describe(*first))).collect();
            return Ok(Recovered { parsed, broken, legacy });
        }
    }
    Err("it has a parse error".to_owned())
}

/// The code from each statement that starts a line up to the next, with that statement.
fn stretches<'a>(text: &str, origin: usize, guess: &'a Parsed<ModModule>) -> Vec<(Span, Option<&'a Stmt>)> {
    let before = |offset: usize| text.get(..offset).unwrap_or_default();
    let starts_a_line = |offset: usize| offset == origin || before(offset).ends_with('\n');
    let starts: FxHashMap<usize, &Stmt> =
        guess.suite().iter().map(|statement| (statement.start().into(), statement)).collect();
    let mut found: Vec<(Span, Option<&Stmt>)> = Vec::new();
    for token in guess.tokens().iter().filter(|token| is_code(token.kind())).map(span_of) {
        let statement = starts.get(&token.start).copied().filter(|_| starts_a_line(token.start));
        let end = before(token.end).trim_end().len();
        match found.last_mut() {
            Some((last, _)) if statement.is_none() => last.end = last.end.max(end),
            _ => found.push((before(token.start).rfind('\n').map_or(origin, |at| at + 1)..end, statement)),
        }
    }
    found
}

fn describe(first: Option<&Stmt>) -> Broken {
    let (kind, name, decorators) = match first {
        Some(Stmt::FunctionDef(function)) => {
            (Kind::Function, function.name.as_str(), function.decorator_list.len())
        }
        Some(Stmt::ClassDef(class)) => (Kind::Class, class.name.as_str(), class.decorator_list.len()),
        _ => (Kind::Statement, "", 0),
    };
    Broken { definition: (!name.is_empty()).then(|| (kind, name.to_owned())), is_decorated: decorators > 0 }
}
