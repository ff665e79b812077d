//! Aliases that a bundler or a test runner sets in code, which no parser of manifests can read.

use bstr::ByteSlice;

use crate::prover::paths;
use crate::prover::words::is_word_byte;

/// Whether the specifier is a key, either in a table of aliases or beside a path with the module's name.
/// Any large file has both words somewhere, so that alone says nothing.
pub fn may_set_alias(text: &[u8], specifier: &str, name: &str) -> bool {
    const TABLE_BYTES: usize = 2000;
    const VALUE_BYTES: usize = 200;
    const TABLES: [&str; 8] =
        ["alias:", "\"alias\"", "alias =", ".alias", "aliases", "Aliases", "addAlias", "NameMapper"];
    let endings = [format!("/{name}"), format!("{name}.")];
    text.find_iter(specifier).any(|at| {
        let before = text.get(at.saturating_sub(TABLE_BYTES)..at).unwrap_or_default();
        let after = text.get(at + specifier.len()..).unwrap_or_default();
        // A key may be a pattern that is anchored at its end.
        let (value, signs) = match after.strip_prefix(b"$").unwrap_or(after) {
            [b'"' | b'\'' | b'/', rest @ ..] => (rest.trim_ascii_start(), ":,=]"),
            rest => (rest.trim_ascii_start(), ":="),
        };
        let value = value.get(..VALUE_BYTES).unwrap_or(value);
        let is_another_member = before.ends_with(b".") && !before.ends_with(b"alias.");
        !before.last().is_some_and(|byte| is_word_byte(*byte))
            && !is_another_member
            && value.first().is_some_and(|sign| signs.as_bytes().contains(sign))
            && (TABLES.iter().any(|table| before.contains_str(table))
                || endings.iter().any(|path| value.contains_str(path)))
    })
}

/// Whether a file could set an alias. Prose and lock files cannot.
pub fn is_configuration(path: &str) -> bool {
    !matches!(paths::extension(path), "md" | "rst" | "txt" | "lock" | "snap")
        && !paths::name(path).contains("-lock.")
}
