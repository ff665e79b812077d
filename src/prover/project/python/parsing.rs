//! The one way into ruff's parser, for modules and for `setup.py` alike.

use std::borrow::Cow;

use ruff_python_ast::token::TokenKind;
use ruff_python_ast::{ModModule, PythonVersion};
use ruff_python_parser::{Mode, ParseOptions, Parsed, lexer, parse_unchecked};
use ruff_text_size::Ranged;

use crate::prover::limits;
use crate::prover::model::Span;

/// The estimate of depth errs high, so it is given room.
const MOST_ESTIMATED_DEPTH: usize = 2 * limits::NESTING;

pub fn span_of(node: &impl Ranged) -> Span {
    node.range().into()
}

pub fn too_deep() -> String {
    format!("it nests more than {} deep", limits::NESTING)
}

/// Text of the same length with a stand-in for each invalid byte, so that Latin-1 parses.
pub fn as_text(source: &[u8]) -> Cow<'_, str> {
    str::from_utf8(source).map(Cow::from).unwrap_or_else(|_| {
        source
            .utf8_chunks()
            .flat_map(|chunk| chunk.valid().chars().chain(chunk.invalid().iter().map(|_| '_')))
            .collect()
    })
}

/// The tree may have syntax errors. The error is for text whose tree could overflow the stack.
pub fn parse_module(text: &str) -> Result<Parsed<ModModule>, String> {
    if text.len() > MOST_ESTIMATED_DEPTH && is_too_deep(text) {
        return Err(too_deep());
    }
    let options = ParseOptions::from(Mode::Module).with_target_version(PythonVersion::PY39);
    parse_unchecked(text, options).try_into_module().ok_or_else(too_deep)
}

/// What is inside one pair of brackets, or outside all.
#[derive(Default)]
struct Level {
    /// Since the last comma. Each can add a level to the tree.
    operators: usize,
    /// The depth of the deepest brackets since then.
    inner: usize,
    deepest: usize,
    /// A comma does not end the parameters of a lambda, or a `yield`.
    open_lambdas: usize,
    has_yield: bool,
}

impl Level {
    fn close(&mut self, inner: &Self) {
        self.inner = self.inner.max(inner.deepest);
        self.count_operator();
    }

    fn count_operator(&mut self) {
        self.operators += 1;
        self.deepest = self.deepest.max(self.operators + self.inner);
    }
}

fn is_too_deep(text: &str) -> bool {
    use TokenKind as T;
    let (mut lexer, mut level, mut outer) = (lexer::lex(text, Mode::Module), Level::default(), Vec::new());
    while level.deepest + outer.len() <= MOST_ESTIMATED_DEPTH {
        match lexer.next_token() {
            T::EndOfFile if outer.is_empty() => return false,
            T::Lpar | T::Lsqb | T::Lbrace => outer.push(std::mem::take(&mut level)),
            T::Rpar | T::Rsqb | T::Rbrace | T::EndOfFile => {
                let inner = std::mem::replace(&mut level, outer.pop().unwrap_or_default());
                level.close(&inner);
            }
            T::Newline | T::Semi if outer.is_empty() => level = Level::default(),
            T::Comma if level.open_lambdas == 0 && !level.has_yield => {
                (level.operators, level.inner) = (0, 0)
            }
            T::Comma | T::Name | T::Int | T::Float | T::Complex | T::String => {}
            T::Comment | T::NonLogicalNewline | T::Indent | T::Dedent => {}
            T::FStringStart | T::FStringMiddle | T::FStringEnd => {}
            kind => {
                level.open_lambdas += usize::from(kind == T::Lambda);
                level.open_lambdas = level.open_lambdas.saturating_sub(usize::from(kind == T::Colon));
                level.has_yield |= kind == T::Yield;
                level.count_operator();
            }
        }
    }
    true
}
