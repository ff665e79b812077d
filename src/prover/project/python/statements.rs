//! The text around a place in a source that is only searched.

use bstr::ByteSlice;

/// How far a line may reach to either side of a match, in bytes.
pub const REACH: usize = 400;

pub fn line_around(text: &[u8], at: usize) -> [&[u8]; 2] {
    let before = text.get(at.saturating_sub(REACH)..at).unwrap_or_default();
    let after = text.get(at..text.len().min(at + REACH)).unwrap_or_default();
    [before.rsplit_str("\n").next(), after.split_str("\n").next()].map(Option::unwrap_or_default)
}

/// With the lines that a formatter may have cut it into, which break after a comma or inside a bracket.
pub fn statement_around(text: &[u8], at: usize) -> [&[u8]; 2] {
    let is_its_end = |at: &usize| {
        let (before, after) = text.split_at_checked(*at).unwrap_or_default();
        after.starts_with(b"\n")
            && !before.trim_ascii_end().last().is_some_and(|last| b",([{\\".contains(last))
            && !after.trim_ascii_start().first().is_some_and(|next| b")]}".contains(next))
    };
    let (first, last) = (at.saturating_sub(REACH), text.len().min(at + REACH));
    let (start, end) =
        ((first..at).rfind(is_its_end).unwrap_or(first), (at..last).find(is_its_end).unwrap_or(last));
    [start..at, at..end].map(|span| text.get(span).unwrap_or_default())
}
