//! What Python refuses and the grammar lets through.

use bstr::ByteSlice;

use super::grammar::{kind, parts};
use crate::prover::front::syntax::Node;

/// The white space before a node, if it starts its line.
fn indentation<'a>(source: &'a [u8], node: Node) -> Option<&'a [u8]> {
    let before = &source[..node.start()];
    let line = &before[before.rfind_byte(b'\n').map_or(0, |at| at + 1)..];
    line.iter().all(|byte| matches!(byte, b' ' | b'\t')).then_some(line)
}

/// Whether a top-level statement has a parse error, an empty block or stray indentation.
pub fn is_malformed(source: &[u8], statement: Node) -> bool {
    let indent = |node: Node| indentation(source, node);
    let is_misplaced = |node: Node| {
        let outer = || node.parent().and_then(indent).unwrap_or_default();
        match node.kind() {
            kind::block => {
                let mut levels = parts(node).filter_map(indent);
                let first = levels.next();
                let is_one_line = parts(node).next().is_some_and(|statement| indent(statement).is_none());
                parts(node).next().is_none()
                    || first.is_some_and(|first| {
                        is_one_line || first.len() <= outer().len() || !first.starts_with(outer())
                    })
                    || levels.any(|level| Some(level) != first)
            }
            kind::elif_clause | kind::else_clause | kind::except_clause | kind::finally_clause => {
                indent(node) != Some(outer())
            }
            kind::decorated_definition => parts(node).any(|part| indent(part) != indent(node)),
            // Without brackets, a line break or a trailing comma ends the statement.
            kind::import_statement | kind::import_from_statement | kind::future_import_statement => {
                let unbracketed = node
                    .bytes()
                    .split_str("(")
                    .next()
                    .unwrap_or_default()
                    .replace("\\\r\n", "")
                    .replace("\\\n", "");
                unbracketed.contains(&b'\n') || node.bytes().ends_with(b",")
            }
            _ => false,
        }
    };
    statement.has_error()
        || indent(statement).is_some_and(|level| !level.is_empty())
        || statement.descendants().any(is_misplaced)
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
