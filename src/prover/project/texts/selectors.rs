//! Text that picks modules by how their dotted names start, and spells none of them whole.

use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use super::media::Medium;
use super::phrases::Passage;
use crate::text;

/// A file that has a warning filter has one of these.
pub const SIGNS_OF_A_FILTER: [&str; 5] = ["filterwarnings", "PYTHONWARNINGS", "-W", "-Werror:", "-Wignore:"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// Its text is a regular expression, or a whole name.
    WarningFilter,
    Logger,
    /// The rest of a name is put after it at run time.
    Start,
    /// It ends in a dot, and so may be a `Start` for the members of its package.
    Package,
}

pub struct Selector<'t> {
    pub purpose: Purpose,
    pub text: String,
    pub at: Passage<'t>,
}

const FORMS: [(Purpose, &str); 6] = [
    (
        Purpose::WarningFilter,
        r#"(?-u)(?:ignore|error|default|always|module|once):[^:\n]*:[\w.]*:([^\s:"',]+)"#,
    ),
    (
        Purpose::WarningFilter,
        r#"(?x-u) filterwarnings\( (?: [^()] | \([^()]*\) )*? (?: module \s*=\s* | Warning, \s* ) r? ["'] ([^"'\n]+)"#,
    ),
    (
        Purpose::Logger,
        r#"(?i-u)(?:logger\s+name\s*=\s*["']|logging\.level\.|log4j\.logger\.|logger\.\w+\.name\s*=\s*|qualname\s*=\s*)([\w.]+)"#,
    ),
    (
        Purpose::Start,
        r#"(?x-u) ["'\s=] ( \w+ (?:\.\w+)* [.:$] \w* ) (?: \{ | %s | \$[{a-zA-Z] | ["'] \s* (?:\+|\.concat) )"#,
    ),
    (Purpose::Start, r#"(?-u)import_module\(\s*f?["']\.(?:\{|%s|["'])[^\n]*?["'](\w+(?:\.\w+)*)["']\s*\)"#),
    (Purpose::Package, r#"(?-u)[=:]\s*["'](\w+(?:\.\w+)+\.)["']"#),
];

pub fn selectors_in<'t>(file: &Passage<'t>) -> Vec<Selector<'t>> {
    static PATTERNS: LazyLock<[(Purpose, Regex); 6]> =
        LazyLock::new(|| FORMS.map(|(purpose, form)| (purpose, text::byte_pattern(form))));
    let mut found = Vec::new();
    for (purpose, pattern) in &*PATTERNS {
        for name in pattern.captures_iter(file.source).filter_map(|found| found.get(1)) {
            let (at, mut text) = (file.part(name.range()), name.as_bytes().to_str_lossy().into_owned());
            if *purpose == Purpose::Start {
                let is_a_package = says!(at.after(), r#"(?-u)^["']\s*\)"#);
                text = text.replace([':', '$'], ".") + if is_a_package { "." } else { "" };
                // One word and a dot start a key or a file's name as often.
                if text.matches('.').count() < 2 && !loads_by_name(file.source) {
                    continue;
                }
            }
            found.push(Selector { purpose: *purpose, text, at });
        }
    }
    found
}

/// The words after `cargo test` that pick each test whose path has them.
pub fn test_filters_in<'t>(file: &Passage<'t>) -> Vec<Passage<'t>> {
    static FILTER: LazyLock<Regex> = LazyLock::new(|| {
        text::byte_pattern(
            r"(?xm-u) cargo\ (?:test|nextest\ run)
                (?: \ + (?: (?:-[pjF]|--(?:bin|example|exclude|features|manifest-path|package|profile|target|test)) \ \S+ | -\S* ) )*
                \ + ([A-Za-z_][\w:]*) (?:\s|$)",
        )
    });
    let found = FILTER.captures_iter(file.source).filter_map(|found| found.get(1));
    let is_a_value = |filter: &Passage| {
        says!(
            filter.before(),
            r"(?-u)(-[pjF]|--(bin|example|exclude|features|package|profile|target|test))\s+$"
        )
    };
    let filters = found.map(|filter| file.part(filter.range()));
    filters
        .filter(|filter| file.medium.after(filter.before()) != Medium::Prose && !is_a_value(filter))
        .collect()
}

pub fn loads_by_name(source: &[u8]) -> bool {
    says!(source, r"(?-u)import_(module|string)|__import__|load_object|locate\(|forName|loadClass|\s-m\s")
}
