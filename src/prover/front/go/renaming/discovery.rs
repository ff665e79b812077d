//! What `go test` makes of a name.

use std::sync::LazyLock;

use bstr::ByteSlice;
use itertools::Itertools;
use regex::bytes::Regex;

use super::state::GoRenaming;
use crate::prover::model::{ItemRef, Kind, Name, Tie};
use crate::prover::paths::{self, TreePath};
use crate::prover::project::go::is_test;
use crate::prover::project::texts::Medium;
use crate::prover::resolve::{Declaration, Sort};
use crate::prover::words::words;
use crate::text;

const EXAMPLE: &str = "Example";

/// The start of a name that makes its function something to run.
pub fn prefix_of(word: &str, path: &str) -> Option<&'static str> {
    let fits =
        |prefix: &&str| word.strip_prefix(prefix).is_some_and(|rest| !rest.starts_with(char::is_lowercase));
    ["Test", "Benchmark", "Fuzz", EXAMPLE].into_iter().find(fits).filter(|_| is_test(path))
}

/// The type or function, and the method, that an example is named after.
fn subjects(example: &str) -> impl Iterator<Item = &str> {
    let parts = example.strip_prefix(EXAMPLE).into_iter().flat_map(|rest| rest.split('_'));
    parts.take_while(|part| part.starts_with(char::is_uppercase))
}

impl GoRenaming<'_> {
    pub fn test_tie(&self, function: &ItemRef) -> Option<Tie> {
        prefix_of(function.word(), &function.file.path)?;
        static HANDLE: LazyLock<Regex> = LazyLock::new(|| text::byte_pattern(r"(?-u)(\w+) \*?testing\."));
        let asks = |source: &[u8]| {
            text::captured(&HANDLE, source)
                .unique()
                .any(|handle| source.contains_str(format!("{handle}.Name()")))
        };
        let is_a_helper =
            |source: &[u8]| says!(source, r"(?i-u)testdata|golden|snapshot|fixture") && asks(source);
        let data = self.names.data_named_after(function).into_iter().next();
        let own = || asks(&function.file.source).then(|| "its own `Name()`".to_owned());
        let may_be_used =
            |path: &TreePath| !is_test(path) || paths::folder(path) == paths::folder(&function.file.path);
        let by_a_helper = || {
            let (path, _) =
                self.trees.texts().iter().find(|(path, text)| may_be_used(path) && is_a_helper(text))?;
            Some(format!("`Name()` in {path}"))
        };
        data.map(|path| format!("the search for {path}"))
            .or_else(own)
            .or_else(by_a_helper)
            .map(Tie::Stringified)
    }

    pub fn test_role(&self, declaration: &Declaration) -> Option<Tie> {
        let (word, path) = (declaration.at.word(), &*declaration.at.file.path);
        let role = match (declaration.kind, prefix_of(&word, path)) {
            (Kind::Function, Some(EXAMPLE)) if !self.has_a_subject(&word, path) => {
                "`go vet`, as an example of nothing".to_owned()
            }
            (Kind::Function, Some(prefix)) => {
                format!("`go test`, for its `{prefix}`{}", self.filters_that_pick(&word))
            }
            (Kind::Method, _) if is_test(path) && is_of_a_suite(&word) => "a runner of suites".to_owned(),
            _ if declaration.sort != Sort::Local && self.has_an_example(&word, path) => {
                "an example that is named after it".to_owned()
            }
            _ => return None,
        };
        Some(Tie::Discovered(role))
    }

    fn has_a_subject(&self, example: &str, path: &str) -> bool {
        let folder = self.names.packages.folder(paths::folder(path));
        let package = folder.name.as_deref().unwrap_or_default();
        let is_declared = |word: &str| {
            !self.names.in_package(paths::folder(path), package, &Name::any(word), &[], true).is_empty()
        };
        subjects(example).enumerate().all(|(place, word)| match place {
            0 => is_declared(word),
            _ => folder.declaring(package, word).next().is_some(),
        })
    }

    fn has_an_example(&self, word: &str, path: &str) -> bool {
        let folder = self.names.packages.folder(paths::folder(path));
        let mut texts = folder
            .files
            .iter()
            .filter(|file| is_test(file))
            .filter_map(|file| self.names.packages.side.bytes(file));
        texts
            .any(|text| words(&text).filter_map(|it| it.to_str().ok()).any(|it| subjects(it).contains(&word)))
    }

    /// The patterns of scripts that choose tests, and that match this one.
    fn filters_that_pick(&self, test: &str) -> String {
        static FILTER: LazyLock<Regex> = LazyLock::new(|| {
            text::byte_pattern(r#"(?-u)\s--?(?:test\.)?(?:run|bench|fuzz|skip)[= ]+['"]?([^\s'"/]+)"#)
        });
        let survey = self.spellers.survey(["run", "bench", "fuzz", "skip"].map(str::to_owned).into());
        let mut picking = Vec::new();
        for hits in survey.files.iter().filter(|hits| hits.profile.is_none()) {
            let source = self.spellers.side.bytes(&hits.path).unwrap_or_default();
            let picks = |pattern: &String| {
                Medium::of(&hits.path, &source) != Medium::Prose
                    && Regex::new(&pattern.replace("$$", "$")).is_ok_and(|it| it.is_match(test.as_bytes()))
            };
            picking.extend(
                text::captured(&FILTER, &source)
                    .filter(picks)
                    .map(|it| format!(" and `{it}` in {}", hits.path)),
            );
        }
        picking.concat()
    }
}

fn is_of_a_suite(method: &str) -> bool {
    ["Test", "Benchmark", "Setup", "SetUp", "TearDown", "BeforeTest", "AfterTest"]
        .iter()
        .any(|start| method.starts_with(start))
}
