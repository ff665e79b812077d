//! Comments that tell a tool what to do.

use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::Regex;

use crate::text;

pub fn is_instruction(line: &str) -> bool {
    static INSTRUCTION: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(
            r"(?i-u)^#!|@ts-|@jsx|@flow|@generated|<reference |lint-?(dis|en)able|nolint|-suppress|lint:|-ignore|//\s*\+build|//(go:|line )|do not edit|^\s*#\s*(mypy|ruff|flake8|pyright|pytype|ty|type|isort|fmt|yapf|cython|distutils|pragma)\s*:|^\s*#\s*(noqa|pyre-)",
        )
    });
    INSTRUCTION.is_match(line)
}

/// Whether a line of a comment is an instruction, or has the shape that tools give theirs. Only such a line
/// needs its text kept, so this errs toward yes.
pub fn may_instruct(line: &str) -> bool {
    static SHAPED: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(
            r"(?x) ^\s* (//+|\#+|/\*+) ( [a-z][\w.-]*[:=]\S | \s*[a-z][\w.]*(-[a-z]+)+(:|\s*$|\s*\*/) | \s*[a-z]\w*([-:\ ](ignore|disable|enable)|[-:]\s*(off|on|skip)|\ (off|on)\s*($|\*/)) | [+@\#!$%][A-Za-z_]{2} )
            | coding[:=] | -\*- | \b(vim?|ex):\s*\w+(=|\s\w+=) | >>>\s | \\\s*$ | \?\?/
            | \b(NO(SONAR|PMD|LINT\w*|SEC)|nosec|noqa|noinspection|nosemgrep|[LG]COV\w*|IWYU|CHECKSTYLE\w*|SPDX-\w+|LINT\.\w+|SAFETY:)
            | (?i:falls?[\ -]?thr(u|ough)\W*$) | \$NON-NLS | (?i:translators):",
        )
    });
    is_instruction(line) || SHAPED.is_match(line)
}

/// Whether a comment is about no later line: it is about its own, or gives the types of the signature above it.
pub fn is_about_what_precedes(comment: &[u8]) -> bool {
    let starts = ["# type: (", "# type: ignore", "# pyright: ignore", "# noqa", "# nosec", "# pragma: no "];
    starts.iter().any(|start| comment.starts_with(start.as_bytes())) && !comment.contains_str("next")
}

/// Whether a comment is about the next line of code, however many blank lines come first.
pub fn skips_blank_lines(comment: &[u8]) -> bool {
    says!(comment, r"(?-u)@ts-(ignore|expect-error)")
}

/// Whether a comment silences a tool for one later line, and so for whatever a formatter leaves on that.
pub fn is_about_the_next_line(comment: &[u8]) -> bool {
    skips_blank_lines(comment) || comment.contains_str("-disable-next-line")
}

/// Whether a compiler refuses a comment inside an import, as it does a doc comment in a list.
pub fn is_misplaced_in_an_import(earlier: &[u8], comment: &[u8]) -> bool {
    comment.starts_with(b"///") && matches!(earlier.trim_ascii_end(), [.., b'{' | b','])
}
