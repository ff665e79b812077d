//! The names of members in Go's standard library.

use crate::prover::words::is_among;

fn rows() -> impl Iterator<Item = &'static str> {
    include_str!("members.txt").lines().skip(1)
}

/// Whether it may ask a value for this method, by an interface or by an assertion. Other encoders
/// follow its pattern.
pub fn asks_for(word: &str) -> bool {
    rows().take(1).any(|row| is_among(row, word))
        || ["Marshal", "Unmarshal"].iter().any(|start| word.starts_with(start))
}

pub fn has_method(word: &str) -> bool {
    rows().take(2).any(|row| is_among(row, word))
}

pub fn has_member(word: &str) -> bool {
    rows().any(|row| is_among(row, word))
}
