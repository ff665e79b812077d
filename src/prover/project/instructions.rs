//! Comments that tell a tool what to do.

use std::sync::LazyLock;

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
