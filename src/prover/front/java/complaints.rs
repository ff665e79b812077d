//! The text that only goes into a log or an exception.

use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use crate::prover::paths;
use crate::prover::words::is_among;
use crate::text;

/// The methods that only make a text of what they are given. Plain brackets have no name.
const MAKERS_OF_TEXT: &str =
    "StringBuffer StringBuilder append concat format formatted join toString valueOf";
const LEVELS: &str = "config debug entering error exiting fatal fine finer finest info log logp severe throwing trace warn warning";

/// What stands before each bracket that is still open in the last statement, from the innermost on.
fn open_calls(code: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut depth = 0_usize;
    let bytes = code.iter().enumerate().rev().map_while(move |(at, byte)| {
        match (byte, depth) {
            (b';' | b'{' | b'}', 0) => return None,
            (b'(', 0) => return Some(code.get(..at)),
            (b'(', _) => depth -= 1,
            (b')', _) => depth += 1,
            _ => {}
        }
        Some(None)
    });
    bytes.flatten().map(|lead| {
        lead.get(lead.rfind_byteset(b";{}").map_or(0, |end| end + 1)..).unwrap_or_default().trim_ascii()
    })
}

/// Whether nothing uses the result of the call that `lead` starts.
fn is_a_statement(lead: &[u8]) -> bool {
    says!(lead, r"(?-u)(^|[):]|->|\b(else|do))\s*(\w+(\([\w.]*(\(\))?\))?\s*\.\s*)*\w+$")
}

/// Whether the expression that follows `before` is logged or thrown, or finds a logger or a bundle, which must go
/// with its class. `before` starts outside any string or comment.
pub fn is_no_data(before: &[u8]) -> bool {
    static LITERAL: LazyLock<Regex> = LazyLock::new(|| {
        text::byte_pattern(
            r#"(?s-u)"""(?:[^\\]|\\.)*?"""|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|//[^\n]*|/\*.*?\*/"#,
        )
    });
    static CALLEE: LazyLock<Regex> =
        LazyLock::new(|| text::byte_pattern(r"(?-u)(?<new>\bnew\s+[\w.]*\.|\bnew\s+)?(?<name>\w*)$"));
    static THROWN: LazyLock<Regex> = LazyLock::new(|| text::byte_pattern(r"(?-u)\bthrow\s+(new\s+)?[\w.]+$"));
    static LOGGER: LazyLock<Regex> = LazyLock::new(|| {
        text::byte_pattern(r"(?i-u)(^|[\s)])\w+$|(log|logger)(\(\w*\))?(\s*\.\s*at\w*\(\))?\s*\.\s*\w+$")
    });
    let verdict = |lead: &[u8]| {
        let callee = CALLEE.captures(lead)?;
        let name = callee.name("name")?.as_bytes().to_str_lossy();
        let is_an_error =
            name.ends_with("Exception") || (callee.name("new").is_some() && name.ends_with("Error"));
        (!name.is_empty() && !is_among(MAKERS_OF_TEXT, &name)).then(|| {
            is_an_error
                || THROWN.is_match(lead)
                || is_among("getBundle getLog getLogger", &name)
                || ((name == "fail" || (is_among(LEVELS, &name) && LOGGER.is_match(lead)))
                    && is_a_statement(lead))
        })
    };
    open_calls(&LITERAL.replace_all(before, b" ")).find_map(verdict).unwrap_or_default()
}

/// Whether the statement at `offset` only makes the message of an exception: as the constructor of one does, or
/// as a local that nothing but other such locals part from a `throw` or from the making of one.
pub fn prepares_an_exception(path: &str, text: &[u8], offset: usize) -> bool {
    static LOCALS: LazyLock<Regex> = LazyLock::new(|| {
        text::byte_pattern(
            r"(?-u)^(\s*(final\s+)?String\s+\w+\s*=[^;{}]*;)+\s*(throw\b|[\w.]+\(new \w*(Exception|Error)\([\w, ]*\)\);\s*\})",
        )
    });
    let start = text.get(..offset).and_then(|before| before.rfind_byteset(b";{}")).map_or(0, |at| at + 1);
    let statement = text.get(start..).unwrap_or_default();
    LOCALS.is_match(statement)
        || (paths::stem(path).ends_with("Exception") && statement.trim_ascii_start().starts_with(b"super("))
}

/// Whether the class in this file is a logger or hands them out, so that a name which it asks for is a logger's.
pub fn makes_loggers(path: &str) -> bool {
    let class = paths::stem(path);
    let bare = ["Factory", "Manager", "s"].iter().find_map(|end| class.strip_suffix(end)).unwrap_or(class);
    bare.ends_with("Logger") || (bare == "Log" && bare != class)
}
