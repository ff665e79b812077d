//! Where code asks a value for the module that defined it, other than for a logger or an error.

use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use crate::prover::model::facts::NameTest;
use crate::prover::paths::TreePath;
use crate::text;

/// `rest` follows `__module__`.
fn test_in(rest: &[u8]) -> Option<NameTest> {
    static TEST: LazyLock<Regex> = LazyLock::new(|| {
        text::byte_pattern(
            r#"(?x-u) ^ \s*[=!]=\s* ["']([\w.]+)["'] \s* (?: $ | [:)\],] | (?:and|else|or)\b )
                    | ^ \.startswith\( ["']([\w.]+)["'] \)"#,
        )
    });
    let found = TEST.captures(rest)?;
    let literal = |group: usize| Some(found.get(group)?.as_bytes().to_str_lossy().into_owned());
    literal(1).map(NameTest::Equals).or_else(|| literal(2).map(NameTest::StartsWith))
}

pub struct OriginRequest {
    pub path: TreePath,
    pub offset: usize,
    /// `None` if the name itself is kept.
    pub test: Option<NameTest>,
}

impl OriginRequest {
    pub fn all_in(path: &TreePath, code: &[u8]) -> Vec<Self> {
        static REQUEST: LazyLock<Regex> = LazyLock::new(|| {
            text::byte_pattern(
                r#"(?-u)\.(__module__)\b|(?:getattr|attrgetter)\(.*["'](__module__)|\b(getmodule)\("#,
            )
        });
        let request = |name: regex::bytes::Match| {
            let before = code.get(..name.start())?.rsplit_str("\n").next()?;
            let after = code.get(name.end()..)?.lines().next().unwrap_or_default();
            let is_data = !before.contains_str("ogger")
                && !before.trim_ascii_start().starts_with(b"raise ")
                && !after.starts_with(b" = ");
            // An operator before it binds tighter than a comparison, and so does a chain of those.
            let operand = before.trim_end_with(|c| c.is_alphanumeric() || "._".contains(c));
            let is_whole = operand.trim_end().last().is_none_or(|last| !b"+%<>=".contains(last))
                || operand.ends_with(b" = ");
            is_data.then(|| Self {
                path: path.clone(),
                offset: name.start(),
                test: test_in(after).filter(|_| is_whole),
            })
        };
        let names = REQUEST.captures_iter(if code.contains_str("module") { code } else { &[] });
        names.filter_map(|it| it.iter().flatten().last()).filter_map(request).collect()
    }
}
