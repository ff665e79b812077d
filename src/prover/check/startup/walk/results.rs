//! What becomes of a call's result, as far as the tokens around the call show.

use crate::prover::model::{ItemRef, Reference, Token, TokenKind};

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
