//! Go's standard library, and the names of its members.

use crate::prover::words::is_among;

/// Only the standard library has paths that do not start with a host.
pub fn is_standard(package: &str) -> bool {
    package.split('/').next().is_some_and(|top| !top.contains('.'))
}

fn rows() -> impl Iterator<Item = &'static str> {
    include_str!("members.txt").lines().skip(1)
}

/// Whether it may ask a value for this method, by an interface or by an assertion. Other encoders
/// follow its pattern, and libraries for errors ask for a few more.
pub fn asks_for(word: &str) -> bool {
    rows().take(1).any(|row| is_among(row, word))
        || is_among("Cause GRPCStatus StackTrace", word)
        || ["Marshal", "Unmarshal"].iter().any(|start| word.starts_with(start))
}

pub fn has_method(word: &str) -> bool {
    rows().take(2).any(|row| is_among(row, word))
}

pub fn has_member(word: &str) -> bool {
    rows().any(|row| is_among(row, word))
}
