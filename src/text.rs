//! Keeps other people's text from being read as markup or as terminal commands.

use std::fmt::{Display, Write};
use std::sync::LazyLock;

use regex::Regex;

/// Controls, line separators and the marks that reorder text on screen.
pub fn is_hazardous(c: char) -> bool {
    (c.is_control() && c != '\t')
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// As git decides it: by a NUL near the start.
pub fn is_binary(bytes: &[u8]) -> bool {
    const SEARCHED: usize = 8000;
    bytes.iter().take(SEARCHED).any(|byte| *byte == 0)
}

/// One inert line: each hazardous character is spelled out, as in `\x1b`.
pub fn line(text: impl Display) -> String {
    let mut inert = String::new();
    for c in text.to_string().chars() {
        let _ = match u32::from(c) {
            _ if !is_hazardous(c) => inert.write_char(c),
            point @ ..=0xff => write!(inert, "\\x{point:02x}"),
            point => write!(inert, "\\u{point:04x}"),
        };
    }
    inert
}

/// Like [`line`], for code: bytes that are not UTF-8 and characters that leave no mark are spelled out too, so
/// that two different lines never look alike.
pub fn visible(bytes: &[u8]) -> String {
    static UNSEEN: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"[\p{Cf}\p{Default_Ignorable_Code_Point}\p{Zs}\x{2800}--[ ]]"));
    let spelled = |found: &regex::Captures| found[0].escape_unicode().to_string();
    let chunks = bytes.utf8_chunks().map(|chunk| {
        format!("{}{}", UNSEEN.replace_all(chunk.valid(), spelled), chunk.invalid().escape_ascii())
    });
    line(chunks.collect::<String>())
}

/// Like [`line`], but line ends are kept.
pub fn lines(text: &str) -> String {
    text.lines().map(line).collect::<Vec<_>>().join("\n")
}

/// Inline Markdown that cannot open a tag, a link or a table cell.
///
/// Code spans and emphasis in harmless text are left as the Python verifier leaves them.
pub fn markdown(text: &str) -> String {
    static ACTIVE: LazyLock<Regex> = LazyLock::new(|| pattern(r"[<\\]|\][(\[:]|&#?\w+;"));
    let text = line(text);
    // A backslash has no effect inside a code span, so the spans must go too.
    let special = if ACTIVE.is_match(&text) { "|\\<[]&`*~" } else { "|" };
    let mut escaped = String::new();
    for c in text.chars() {
        if special.contains(c) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

fn longest_backtick_run(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

/// A Markdown code span that its content cannot close.
pub fn code(text: impl Display) -> String {
    let text = line(text);
    let run = longest_backtick_run(&text);
    let (ticks, pad) = ("`".repeat(run + 1), if run > 0 { " " } else { "" });
    format!("{ticks}{pad}{text}{pad}{ticks}")
}

/// A Markdown code block that its content cannot close.
///
/// Scripts read reports with `grep`, so a line shaped like a report's own is indented.
pub fn fenced(text: &str) -> String {
    static REPORT_LINE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^(- [a-z][a-z ()-]*: |\||#+ )"));
    code_block("", &REPORT_LINE.replace_all(&lines(text), " $1"))
}

/// A Markdown code block of inert lines.
pub fn code_block(language: &str, text: &str) -> String {
    let fence = "`".repeat(longest_backtick_run(text).max(2) + 1);
    format!("{fence}{language}\n{text}\n{fence}")
}

/// Compiles a pattern that is written in this program, never one that a user supplies.
pub fn pattern(source: &'static str) -> Regex {
    Regex::new(source).expect("built-in patterns are valid")
}

/// The same, for bytes.
pub fn byte_pattern(source: &'static str) -> regex::bytes::Regex {
    regex::bytes::Regex::new(source).expect("built-in patterns are valid")
}

pub fn indent(line: &[u8]) -> usize {
    line.len() - line.trim_ascii_start().len()
}

/// Whether a pattern, which is compiled once, matches the text.
macro_rules! says {
    ($text:expr, $pattern:literal) => {{
        static PATTERN: std::sync::LazyLock<regex::bytes::Regex> =
            std::sync::LazyLock::new(|| crate::text::byte_pattern($pattern));
        PATTERN.is_match($text)
    }};
}

/// For each match, the first group that took part in it.
pub fn captured<'t>(pattern: &'t regex::bytes::Regex, text: &'t [u8]) -> impl Iterator<Item = String> {
    let found = pattern.captures_iter(text).filter_map(|found| found.iter().skip(1).flatten().next());
    found.map(|part| String::from_utf8_lossy(part.as_bytes()).into_owned())
}

/// The first few items, and how many more there are.
pub fn some_of(items: impl IntoIterator<Item = String>) -> String {
    const SHOWN: usize = 5;
    let mut items = items.into_iter();
    let shown = items.by_ref().take(SHOWN).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// One word that is safe to paste into a shell.
pub fn shell_word(word: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "/._-+,:@".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.to_owned();
    }
    format!("'{}'", line(word).replace('\'', "'\\''"))
}

/// `1 move`, `2 moves`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// `3,208`.
pub fn grouped(number: usize) -> String {
    let digits = number.to_string().into_bytes();
    digits.rchunks(3).rev().map(String::from_utf8_lossy).collect::<Vec<_>>().join(",")
}

/// Text for HTML or XML, in an element or a quoted attribute.
pub fn html(text: impl Display) -> String {
    line(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
