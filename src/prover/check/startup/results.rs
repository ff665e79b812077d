//! What the tokens around a name show of how it is used.

use std::sync::LazyLock;

use bstr::ByteSlice;
use itertools::Itertools;
use regex::bytes::Regex;
use rustc_hash::FxHashSet;

use crate::prover::model::{Conduct, File, Handling, ItemRef, Reference, Token, TokenKind};
use crate::text;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    Used,
    /// It is an operand of something that may itself be a statement, as in `ready && start()`.
    Unclear,
    Discarded,
}

pub fn fate(item: &ItemRef, callee: &Reference) -> Fate {
    const TAKERS: &str = "= ( [ , + * / % < != ! return in of if elif not while with yield range";
    const JOINERS: &str = "&& || ?? ? : => -> and or else . @";
    let is_written = |token: &&Token| {
        token.span().end <= callee.offset
            && !matches!(token.kind, TokenKind::Open(_) | TokenKind::Close | TokenKind::Mark(_))
            && !matches!(item.file.text(token.span()), b"new" | b"await" | b"")
    };
    let Some(previous) = item.tokens.iter().rfind(is_written) else { return Fate::Discarded };
    let is_prose = matches!(previous.kind, TokenKind::Text | TokenKind::Prose(_));
    // Brackets and commas that a formatter may add are not among the tokens.
    let gap = item.file.text(previous.span().end..callee.offset);
    let last = match gap.trim_ascii_end().last_chunk::<1>() {
        Some(mark @ [b'(' | b',']) => mark,
        _ if is_prose => return Fate::Discarded,
        _ => item.file.text(previous.span()),
    };
    let is_among = |list: &str| list.split(' ').any(|known| known.as_bytes() == last);
    let opens_a_block = matches!(last, b":" | b"else") && gap.contains(&b'\n');
    if is_among(TAKERS) || last.ends_with(b"=") {
        Fate::Used
    } else if is_among(JOINERS) && !opens_a_block {
        Fate::Unclear
    } else {
        Fate::Discarded
    }
}

/// Whether the item only binds a name to the result of calling `callee`, as in `name = Class(…)`.
pub fn only_stores_result(item: &ItemRef, callee: &Reference) -> bool {
    let head = item.file.text(item.span.start..callee.offset).trim_ascii_end();
    let head = head.strip_suffix(b"new").unwrap_or(head).trim_ascii_end();
    let is_the_callee = |token: &&Token| match token.kind {
        TokenKind::Reference(index) => {
            item.references.get(index as usize).is_some_and(|it| it.offset == callee.offset)
        }
        _ => false,
    };
    // The node that is open at the callee is the call.
    let mut depth = 1_usize;
    let mut after_the_call =
        item.tokens.iter().skip_while(|token| !is_the_callee(token)).skip_while(|token| {
            match token.kind {
                TokenKind::Open(_) => depth += 1,
                TokenKind::Close => depth -= 1,
                _ => {}
            }
            depth > 0
        });
    let is_an_operation = |token: &Token| match token.kind {
        TokenKind::Close | TokenKind::Mark(_) | TokenKind::Text | TokenKind::Prose(_) => false,
        _ => item.file.text(token.span()) != b";",
    };
    item.binds.len() == 1
        && head.ends_with(b" =")
        && !head.rsplit(|byte| *byte == b'\n').take(1).flatten().any(|byte| b"({,".contains(byte))
        && !after_the_call.any(is_an_operation)
}

/// Whether the item gives one of its locals a second value, which a closure may then keep.
pub fn reassigns_a_local(item: &ItemRef) -> bool {
    let is_written =
        |token: &&Token| !matches!(token.kind, TokenKind::Open(_) | TokenKind::Close | TokenKind::Mark(_));
    let mut declared = FxHashSet::default();
    item.tokens.iter().filter(is_written).tuple_windows().any(|(previous, token, next)| {
        let [before, after] = [previous, next].map(|token| item.file.text(token.span()));
        let is_a_step = [before, after].iter().any(|text| matches!(*text, b"++" | b"--"));
        let assigns = after.ends_with(b"=")
            && !matches!(after, b"==" | b"===" | b"!=" | b"!==" | b"<=" | b">=" | b":=");
        matches!(token.kind, TokenKind::Local(symbol) if !declared.insert(symbol) && (is_a_step || assigns))
    })
}

/// The text of the item after a reference.
fn following<'i>(item: &'i ItemRef, used: &Reference) -> &'i [u8] {
    let is_it =
        |token: &&Token| token.span().start == used.offset && matches!(token.kind, TokenKind::Reference(_));
    item.tokens.iter().find(is_it).map_or(&[], |token| item.file.text(token.span().end..item.span.end))
}

pub fn is_indexed(item: &ItemRef, used: &Reference) -> bool {
    following(item, used).starts_with(b"[")
}

/// Whether a call is given nothing but numbers and plain strings, and so has nothing to call back.
pub fn is_given_only_constants(item: &ItemRef, callee: &Reference) -> bool {
    static ARGUMENTS: LazyLock<Regex> = LazyLock::new(|| {
        text::byte_pattern(
            r#"^\((\s*(\w+=)?(-?[\d.]+|"[^"\\\n]*"|'[^'\\\n]*'|`[^`]*`|[Tt]rue|[Ff]alse)\s*,?)*\s*\)"#,
        )
    });
    ARGUMENTS.find(following(item, callee)).is_some_and(|found| !found.as_bytes().contains_str("${"))
}

/// Whether its value is written out as a list or a table.
pub fn is_a_literal(item: &ItemRef) -> bool {
    let value = item.bytes().split_once_str(" = ").map(|(_, value)| value.trim_ascii_start());
    value.is_some_and(|value| value.starts_with(b"[") || value.starts_with(b"{"))
}

/// Whether the item takes some value apart.
pub fn unpacks(item: &ItemRef) -> bool {
    item.binds.len() > 1
        || ["...", "*", "**"].iter().any(|mark| item.has_token(mark))
        || says!(item.bytes(), r"(?-u)[\]}]\s*=")
}

/// Whether a reference assigns to what it names, or calls a method that changes that.
pub fn changes(file: &File, used: &Reference) -> bool {
    match used.handling {
        Handling::Called => (file.profile.start_up.method)(used.last()) == Conduct::Mutates,
        handling => handling == Handling::Mutated,
    }
}
