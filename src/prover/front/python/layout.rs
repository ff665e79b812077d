//! What the tree leaves out: where comments belong, indentation and the encoding.

use bstr::ByteSlice;
use ruff_python_ast::token::TokenKind;

use super::recovery::is_code;
use super::syntax::{Node, Syntax};
use crate::prover::model::Span;
use crate::prover::project::python::span_of;

/// A statement with the comments that are indented under it, or a comment between statements.
#[derive(Clone)]
pub struct Entry<'a> {
    pub span: Span,
    pub statement: Option<Node<'a>>,
}

/// From a block's colon to the last comment that is indented as part of it.
pub fn extent(block: Node) -> Span {
    let (syntax, Some(owner)) = (block.syntax, block.parent()) else { return block.span() };
    let earlier = syntax.tokens.get(..syntax.token_index(block.start())).unwrap_or_default();
    let colon = earlier.iter().rfind(|token| token.kind() == TokenKind::Colon);
    let column = syntax.column(owner.start());
    let trivia = syntax.tokens_from(block.end()).iter().take_while(|token| !is_code(token.kind()));
    let comments = trivia.filter(|token| token.kind() == TokenKind::Comment).map(span_of);
    let last = comments.take_while(|comment| syntax.column(comment.start) > column).last();
    colon.map_or(block.start(), |colon| span_of(colon).end)..last.map_or(block.end(), |comment| comment.end)
}

fn end_with_comments(node: Node) -> usize {
    match node.children().last() {
        Some(last) if last.is_block() => extent(last).end.max(node.end()),
        Some(last) if last.body().is_some() => end_with_comments(last).max(node.end()),
        _ => node.end(),
    }
}

pub fn entries(block: Node) -> Vec<Entry> {
    let whole = extent(block);
    let comments = |span: Span| block.syntax.comments(span).map(|span| Entry { span, statement: None });
    let (mut found, mut reached) = (Vec::new(), whole.start);
    for statement in block.children() {
        found.extend(comments(reached..statement.start()));
        reached = end_with_comments(statement);
        found.push(Entry { span: statement.start()..reached, statement: Some(statement) });
    }
    found.extend(comments(reached..whole.end));
    found
}

/// Where a block's indentation does not start with that of the block around it. Ruff takes a tab to be
/// narrower than Python does, and so accepts some of these that Python refuses.
pub fn mixed_indentation(syntax: &Syntax) -> Vec<usize> {
    let (mut levels, mut found): (Vec<&[u8]>, _) = Default::default();
    for token in syntax.tokens {
        if token.kind() == TokenKind::Dedent {
            levels.pop();
        } else if token.kind() == TokenKind::Indent {
            let level = syntax.text(span_of(token));
            if levels.last().is_some_and(|outer| !level.starts_with(outer)) {
                Vec::push(&mut found, span_of(token).end);
            }
            levels.push(level);
        }
    }
    found
}

/// The declared encoding, unless it is UTF-8. The error is for one that could hide code.
pub fn encoding(source: &[u8]) -> Result<Option<String>, String> {
    let declared =
        source.lines().take(2).filter(|line| line.trim_start().starts_with(b"#")).find_map(|line| {
            let (_, rest) = line.split_once_str("coding:").or_else(|| line.split_once_str("coding="))?;
            let name = rest
                .trim_start()
                .iter()
                .take_while(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(byte));
            Some(
                name.filter(|byte| byte.is_ascii_alphanumeric())
                    .map(|byte| char::from(byte.to_ascii_lowercase()))
                    .collect::<String>(),
            )
        });
    const SAFE: [&str; 9] =
        ["ascii", "usascii", "latin", "iso8859", "cp125", "windows125", "koi8", "euc", "gb2312"];
    match declared {
        Some(name) if name.starts_with("utf8") || name.is_empty() => Ok(None),
        Some(name) if !SAFE.iter().any(|safe| name.starts_with(safe)) => {
            Err(format!("its encoding, {name}, can hide code in comments and strings"))
        }
        other => Ok(other),
    }
}
