//! Aliases that a bundler or a test runner sets in code, which no parser of manifests can read.

use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::Regex;

use super::texts::is_a_lock_file;
use crate::prover::paths;
use crate::prover::words::is_word_byte;

const TABLES: [&str; 9] =
    ["alias:", "\"alias\"", "alias =", "alias(", ".alias", "aliases", "Aliases", "addAlias", "NameMapper"];
/// What the names of the files start with in which aliases are set.
#[rustfmt::skip]
const TOOLS: [&str; 12] =
    ["vite", "webpack", "rollup", "rspack", "esbuild", "jest", "babel", "metro", "craco", "karma", "config-", "alias"];

/// Whether the name of a file says that it sets up a bundler, a compiler or a test runner.
pub fn sets_up_a_tool(path: &str) -> bool {
    let name = paths::name(path).trim_start_matches('.');
    (name == "babelrc" || paths::has_ending(name, &["js", "cjs", "mjs", "ts", "cts", "mts", "json"]))
        && (name.contains(".config.") || TOOLS.iter().any(|tool| name.starts_with(tool)))
}

/// Such a tool takes each file by itself.
pub fn sets_up_a_linter(path: &str) -> bool {
    let name = paths::name(path).trim_start_matches('.');
    ["eslint", "prettier", "stylelint"].iter().any(|tool| {
        name.strip_prefix(tool).is_some_and(|rest| rest.starts_with(".config.") || rest.starts_with("rc."))
    })
}

pub fn has_aliases(text: &[u8]) -> bool {
    TABLES.iter().any(|table| text.contains_str(table))
}

/// Whether `name` is a key whose value may be a path: a string that starts like one, or any code.
pub fn may_give_a_path(text: &[u8], name: &str) -> bool {
    static NO_PATH: LazyLock<regex::bytes::Regex> = LazyLock::new(|| {
        crate::text::byte_pattern(r"(?-u)^(require\(|\]|/[^/*]|\(?[\w, ]*\)?\s*=>|(true|false|null|\d+)\b)")
    });
    let is_a_key = |at: &usize| {
        let before = text.get(..*at).unwrap_or_default();
        before.ends_with(b"alias.")
            || !before.last().is_some_and(|byte| is_word_byte(*byte) || b"-/.".contains(byte))
    };
    text.find_iter(name).filter(is_a_key).any(|at| {
        let after = text.get(at + name.len()..).unwrap_or_default();
        let [b':' | b'=' | b',' | b'}', value @ ..] = after.trim_start_with(|c| "$/\"'] ".contains(c)) else {
            return false;
        };
        match value.trim_ascii_start() {
            [b'"' | b'\'', string @ ..] => {
                [".", "/", "<", "src", "@/", "~"].iter().any(|s| string.starts_with_str(s))
            }
            code => !NO_PATH.is_match(code),
        }
    })
}

/// Whether each mention of the specifier is a key whose value names one source file, which is not called `name`.
fn is_only_set_to_other_files(text: &[u8], specifier: &str, name: &str) -> bool {
    static ENTRY: LazyLock<Regex> = LazyLock::new(|| {
        crate::text::pattern(
            r#"(?-u)^\$?['"]?:\s*(?:[\w.]+\(\s*(?:\w+,\s*)?)?['"]([\w<>@./-]+\.[cm]?[jt]sx?)['"]\s*\)?\s*[,}]"#,
        )
    });
    const ENTRY_BYTES: usize = 300;
    text.find_iter(specifier).all(|at| {
        let after = text.get(at + specifier.len()..).unwrap_or_default();
        let entry = after.get(..ENTRY_BYTES).unwrap_or(after).to_str_lossy();
        let file = ENTRY.captures(&entry).and_then(|found| found.get(1));
        let is_within_a_path = matches!(after, [b'/', next, ..] if is_word_byte(*next));
        is_within_a_path || file.is_some_and(|file| ![name, "index"].contains(&paths::stem(file.as_str())))
    })
}

/// Whether the specifier is a key, either in a table of aliases or beside a path with the module's name.
/// Any large file has both words somewhere, so that alone says nothing.
pub fn may_set_alias(path: &str, text: &[u8], specifier: &str, name: &str) -> bool {
    const TABLE_BYTES: usize = 2000;
    const VALUE_BYTES: usize = 200;
    if is_only_set_to_other_files(text, specifier, name) {
        return false;
    }
    if sets_up_a_tool(path) && has_aliases(text) && may_give_a_path(text, specifier) {
        return true;
    }
    let endings = ["js", "ts", "mjs", "cjs", "mts", "cts", "vue"].map(|ending| format!("{name}.{ending}"));
    let endings = [&endings[..], &[format!("/{name}")]].concat();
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
        let is_a_short_flag = before.trim_end_with(|c| "\"' ".contains(c)).ends_with(b"alias:");
        !before.last().is_some_and(|byte| is_word_byte(*byte))
            && !is_a_short_flag
            && !is_another_member
            && !before.rsplit_str("\n").next().is_some_and(|line| line.trim_ascii_start().starts_with(b"// "))
            && value.first().is_some_and(|sign| signs.as_bytes().contains(sign))
            && (has_aliases(before) || endings.iter().any(|path| value.contains_str(path)))
    })
}

/// Whether a file could set an alias. Prose, lock files and installed code cannot.
pub fn is_configuration(path: &str) -> bool {
    !matches!(paths::extension(path), "md" | "rst" | "txt" | "snap")
        && !is_a_lock_file(path)
        && !path.split('/').any(|part| matches!(part, ".yarn" | "node_modules"))
}
