//! The formatter settings that generated proof scripts run, and so trust.

use bstr::ByteSlice;

const OWN_FILES: [&str; 11] = [
    ".pre-commit-config.",
    ".prettierrc",
    "prettier.config.",
    ".clang-format",
    ".editorconfig",
    ".isort.cfg",
    ".style.yapf",
    "ruff.toml",
    ".ruff.toml",
    "rustfmt.toml",
    ".rustfmt.toml",
];
const SHARED_FILES: [&str; 3] = ["pyproject.toml", "setup.cfg", "tox.ini"];
const FORMATTERS: [&str; 6] = ["black", "ruff", "isort", "yapf", "autoflake", "autopep8"];

fn name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub fn may_configure_one(path: &str) -> bool {
    SHARED_FILES.contains(&name(path)) || OWN_FILES.iter().any(|start| name(path).starts_with(start))
}

/// The lines of such a file that a formatter reads.
pub fn settings<'t>(path: &str, text: &'t [u8]) -> Vec<&'t [u8]> {
    let is_shared = SHARED_FILES.contains(&name(path));
    let mut is_theirs = !is_shared;
    let names_one = |line: &[u8]| FORMATTERS.iter().any(|formatter| line.contains_str(formatter));
    let is_read = |line: &&[u8]| {
        if is_shared && line.starts_with(b"[") {
            is_theirs = names_one(line);
        }
        is_theirs || names_one(line)
    };
    text.lines().filter(|line| !line.trim().is_empty()).filter(is_read).collect()
}
