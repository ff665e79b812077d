//! Who reads a text, which decides what a stale spelling in it can do.

use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use crate::prover::paths;
use crate::prover::project::build_lists::is_build_file;
use crate::text;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Medium {
    /// Only people read it, or tools that neither build nor run anything.
    Prose,
    /// A comment or docstring of a source file. It is prose, but for the lines that a tool runs.
    Comment,
    /// Its paths start at its own folder.
    Config,
    /// Its paths start at the working folder, which does not move with it.
    Script,
    /// A string of a source file. It is like a script, and may be any other text too.
    Code,
}

const DOCUMENTS: [&str; 17] = [
    "md", "mdx", "markdown", "rst", "adoc", "asciidoc", "org", "tex", "texi", "pod", "rdoc", "scd", "ronn",
    "po", "pot", "apt", "dox",
];
const SCRIPTS: [&str; 14] =
    ["sh", "bash", "zsh", "fish", "bat", "cmd", "ps1", "pl", "rb", "php", "lua", "awk", "bats", "ipynb"];

fn is_prose(path: &str) -> bool {
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        text::byte_pattern(
            r"(?x-u) (^|/) (
                ((?i:readme|change(log|s)|news|history|release.?notes|licen[cs]e|copying|copyright|notice|authors)
                    | CONTRIBUT|THANKS|TODO|(CODE)?OWNERS|MAINTAINERS|CREDITS|HACKING|INSTALL) [^/.]* (\.txt|\.html|\.xml)? $
                | ((?i:docs?)|Documentation|changelog|news|man)/ (.*/)? [^/]* \.(txt|html|svg|[1-9]) $
                | (changelog(\.d)?|news(fragments)?|changes)/ [^/]*
                    \.(bug(fix)?|deprecation|doc|feature|improvement|misc|removal|trivial|vendor) $
                | \.(gitignore|mailmap|git-blame-ignore-revs) $ | \.?codecov\.ya?ml $
                | \.(vscode|idea|settings)/ | src/(site|xdocs?)/
                | \.github/ (ISSUE_TEMPLATE|labeler)
            )",
        )
    });
    let lists_packages = ["requirements", "constraints"].iter().any(|word| paths::name(path).contains(word));
    DOCUMENTS.contains(&paths::extension(path)) || (NAME.is_match(path.as_bytes()) && !lists_packages)
}

impl Medium {
    /// Of a file that has no outline.
    pub fn of(path: &str, text: &[u8]) -> Self {
        let is_run_from_the_top = ["Dockerfile", "Containerfile", "Procfile", "Jenkinsfile"]
            .contains(&paths::stem(path))
            || path.starts_with(".github/")
            || path.starts_with(".circleci/");
        if is_build_file(path) {
            Self::Config
        } else if text.starts_with(b"#!") || SCRIPTS.contains(&paths::extension(path)) {
            Self::Script
        } else if is_prose(path) {
            Self::Prose
        } else if is_run_from_the_top {
            Self::Script
        } else {
            Self::Config
        }
    }

    /// Of what follows `lead` on its line.
    pub fn after(self, lead: &[u8]) -> Self {
        static RUN_BY_A_TOOL: LazyLock<Regex> =
            LazyLock::new(|| text::byte_pattern(r"(?-u)^\s*(//go:(generate|linkname)|(//\s*)?#cgo|>>>)\s"));
        static COMMENT: LazyLock<Regex> = LazyLock::new(|| {
            text::byte_pattern(r#"(?-u)^\s*(#+\s|//+\s|;+\s|dnl\s|(?i:rem)\s|<!--)|^[^"'`]*\s#\s"#)
        });
        match self {
            Self::Comment if RUN_BY_A_TOOL.is_match(lead) => Self::Script,
            Self::Comment => Self::Prose,
            Self::Config | Self::Script if COMMENT.is_match(lead) && !lead.contains_str("-->") => Self::Prose,
            other => other,
        }
    }
}
