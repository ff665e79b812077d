//! Where code asks a value for the module that defined it, other than for a logger or an error.

use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use super::statements::{line_around, statement_around};
use crate::prover::model::facts::NameTest;
use crate::prover::paths::TreePath;
use crate::text;

/// Those parts of a line are around `__module__`. A script's name is that of no file.
fn test_in(before: &[u8], after: &[u8]) -> Option<NameTest> {
    static TEST: LazyLock<Regex> = LazyLock::new(|| {
        text::byte_pattern(
            r#"(?x-u) ^ \s*[=!]=\s* ["']([\w.]+)["'] \s* (?: ($) | [:)\],] | (?:and|else|or)\b )
                | ^ \.startswith\( ["']([\w.]+)["'] \)"#,
        )
    });
    // No operator before it takes the name first, on this line or an earlier one.
    static LEAD: LazyLock<Regex> = LazyLock::new(|| {
        text::byte_pattern(
            r"(?-u)(\b(and|assert|elif|if|not|or|return|while)|\w =)\s+[\w.]+(\([\w.]*\)[\w.]*)*$",
        )
    });
    let found = TEST.captures(after).filter(|_| LEAD.is_match(before))?;
    let is_a_whole_statement = || {
        ["assert ", "return "].iter().any(|word| before.trim_ascii_start().starts_with_str(word))
            && before.find_iter("(").count() == before.find_iter(")").count()
    };
    let literal = |group: usize| Some(found.get(group)?.as_bytes().to_str_lossy().into_owned());
    let test = literal(1).map(NameTest::Equals).or_else(|| literal(3).map(NameTest::StartsWith))?;
    ((found.get(2).is_none() || is_a_whole_statement()) && !test.holds_for("__main__")).then_some(test)
}

/// Where the class of some value is printed or made a string, which has its module, other than in a complaint.
fn classes_shown_in(code: &[u8]) -> impl Iterator<Item = usize> {
    static SHOWN: LazyLock<Regex> = LazyLock::new(|| {
        text::byte_pattern(
            r"(?x-u) \b (?: print\( .* | (?:str|repr)\( [\w.]* )
                ( \btype\( [\w.]+ (?: \([^()]*\) | \[[^\[\]]*\] )? \) | \b__class__ ) \s* [,)}!:%]",
        )
    });
    static COMPLAINT: LazyLock<Regex> =
        LazyLock::new(|| text::byte_pattern(r"(?-u)\b(raise|assert|warn\w*|log\w*\.\w+)\b|Error\(|stderr"));
    let offsets = SHOWN.captures_iter(code).filter_map(|found| Some(found.get(1)?.end()));
    offsets.filter(|at| !statement_around(code, *at).iter().any(|part| COMPLAINT.is_match(part)))
}

fn is_only_printed(code: &[u8], at: usize) -> bool {
    static PRINT: LazyLock<Regex> =
        LazyLock::new(|| text::byte_pattern(r"(?-u)^\s*print\(([^()=]|\btype\([\w.]+\))*\)\s*$"));
    PRINT.is_match(&line_around(code, at).concat())
}

pub struct OriginRequest {
    pub path: TreePath,
    pub offset: usize,
    /// `None` if the name itself is kept.
    pub test: Option<NameTest>,
    /// Its statement is a call of `print`, with no other call but of `type`.
    pub is_only_printed: bool,
}

impl OriginRequest {
    pub fn all_in(path: &TreePath, code: &[u8]) -> Vec<Self> {
        static REQUEST: LazyLock<Regex> = LazyLock::new(|| {
            text::byte_pattern(
                r#"(?-u)\.(__module__)\b|(?:getattr|attrgetter)\(.*["'](__module__)|\b(getmodule)\("#,
            )
        });
        let request = |name: regex::bytes::Match| {
            let [before, after] = line_around(code, name.start());
            let after = after.get(name.len()..)?.trim_ascii_end();
            let is_data = !before.contains_str("ogger")
                && !before.trim_ascii_start().starts_with(b"raise ")
                && !after.starts_with(b" = ");
            is_data.then(|| Self {
                path: path.clone(),
                offset: name.start(),
                test: test_in(before, after),
                is_only_printed: false,
            })
        };
        let names = REQUEST.captures_iter(code);
        let shown = classes_shown_in(code).map(|offset| Self {
            path: path.clone(),
            offset,
            test: None,
            is_only_printed: is_only_printed(code, offset),
        });
        names.filter_map(|it| it.iter().flatten().last()).filter_map(request).chain(shown).collect()
    }
}
