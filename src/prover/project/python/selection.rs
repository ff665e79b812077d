//! What a project's settings and conftest files say about tests by name, read as text.

use std::sync::LazyLock;

use bstr::ByteSlice;
use itertools::Itertools;
use regex::bytes::Regex;

use super::modules::Modules;
use super::settings::matches;
use crate::prover::paths;
use crate::prover::words::{has_word, words};
use crate::text::{self, captured};

const CONFIGURATIONS: [&str; 4] = ["pytest.ini", "tox.ini", "setup.cfg", "pyproject.toml"];

/// For the tests of one file.
#[derive(Default)]
pub struct Selection {
    /// The words and patterns that fit its path, among those that skip, ignore or mark tests.
    pub filters: Vec<String>,
    /// The fixtures that each test gets.
    pub fixtures: Vec<String>,
    /// The names that a fixture asks of a test's module.
    pub module_names: Vec<String>,
    /// Tests may be called anything.
    pub has_other_names: bool,
    /// The prefixes and patterns that the names of tests and their classes are given.
    name_patterns: Vec<String>,
}

fn words_in(pattern: &Regex, text: &[u8]) -> Vec<String> {
    let found = captured(pattern, text).join(" ");
    words(found.as_bytes()).map(|word| word.to_str_lossy().into_owned()).collect()
}

impl Selection {
    fn read_settings(&mut self, text: &[u8]) {
        static IGNORED: LazyLock<Regex> = LazyLock::new(|| {
            text::byte_pattern(r#"(?-u)--(?:ignore(?:-glob)?|deselect)[= ]["']?([^\s"',]+)"#)
        });
        static NAMES: LazyLock<Regex> = LazyLock::new(|| {
            text::byte_pattern(r"(?-u)python_(?:functions|classes)\s*=(.*(?:\n[ \t]+[^=\n]*)*)")
        });
        static KEYWORDS: LazyLock<Regex> =
            LazyLock::new(|| text::byte_pattern(r#"(?-u)[\s"']-k\s*(?:\\?["']([^"'\n]+)|(\w+))"#));
        static FIXTURES: LazyLock<Regex> =
            LazyLock::new(|| text::byte_pattern(r"(?-u)usefixtures\s*=(.*(?:\n[ \t].*)*)"));
        self.filters.extend(captured(&IGNORED, text));
        let keywords = words_in(&KEYWORDS, text).into_iter();
        self.filters.extend(keywords.filter(|word| !matches!(&**word, "and" | "not" | "or")));
        self.fixtures.extend(words_in(&FIXTURES, text));
        self.has_other_names |= text.contains_str("python_functions");
        let patterns = captured(&NAMES, text).join(" ");
        let patterns = patterns.split(|c: char| c.is_whitespace() || "\"',[]".contains(c));
        self.name_patterns.extend(patterns.filter(|it| !it.is_empty()).map(str::to_owned));
    }

    /// The first of the configured patterns that makes a test of this name.
    pub fn pattern_for(&self, name: &str) -> Option<&String> {
        self.name_patterns.iter().find(|pattern| name.starts_with(*pattern) || matches(pattern, name))
    }

    fn read_conftest(&mut self, text: &[u8]) {
        static PICKING: LazyLock<Regex> = LazyLock::new(|| {
            text::byte_pattern(
                r"(?-u)((?:collect_ignore|def pytest_collection_modifyitems|def pytest_ignore_collect|def pytest_runtest_setup).*(?:\n(?:[ \t\]].*)?)*)",
            )
        });
        static STRING: LazyLock<Regex> =
            LazyLock::new(|| text::byte_pattern(r#"(?-u)["']([\w*./-]{3,})["']"#));
        static ASKED: LazyLock<Regex> =
            LazyLock::new(|| text::byte_pattern(r#"(?-u)\.module(?:\.([A-Za-z]\w*)|,\s*["'](\w+))"#));
        static CONSTANT: LazyLock<Regex> =
            LazyLock::new(|| text::byte_pattern(r"(?m-u)^(\w+ *(?::[^=\n]*)?=.*(?:\n[ \t\])}].*)*)"));
        let hooks = captured(&PICKING, text).collect_vec();
        let is_used = |constant: &String| {
            let name = words(constant.as_bytes()).next().unwrap_or_default().to_str_lossy();
            hooks.iter().any(|code| has_word(code.as_bytes(), &name))
        };
        for code in captured(&CONSTANT, text).filter(is_used).chain(hooks.clone()) {
            // These name a mark or an option, and no path.
            let lines = code
                .lines()
                .filter(|line| !["marker(", "getoption(", "getini("].iter().any(|call| line.contains(call)));
            self.filters.extend(lines.flat_map(|line| captured(&STRING, line.as_bytes())));
        }
        self.module_names.extend(captured(&ASKED, text));
    }
}

impl Modules<'_> {
    pub fn selection(&self, path: &str) -> Selection {
        let (side, mut selection) = (self.layout().side, Selection::default());
        for folder in paths::ancestors(path) {
            let read = |name: &str| {
                Some(paths::join(folder, name))
                    .filter(|file| side.has_file(file))
                    .and_then(|file| side.bytes(&file))
            };
            let settings =
                CONFIGURATIONS.into_iter().filter_map(read).filter(|text| text.contains_str("pytest"));
            settings.for_each(|text| selection.read_settings(&text));
            read("conftest.py").into_iter().for_each(|text| selection.read_conftest(&text));
        }
        let fits = |filter: &String| matches(&format!("*{}*", filter.trim_start_matches("./")), path);
        selection.filters = selection.filters.into_iter().filter(fits).sorted().dedup().collect();
        selection
    }
}
