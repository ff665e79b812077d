//! How a test runner picks a file, and whose settings it runs that under.

use bstr::ByteSlice;
use globset::GlobBuilder;
use itertools::Itertools;

use super::layout::Project;
use crate::prover::paths;
use crate::prover::words::has_word;

/// What the name of a test file or folder has in it.
const TEST_WORDS: [&str; 9] = ["test", "test-d", "bench", "tests", "__tests__", "spec", "specs", "e2e", "cy"];
/// What the names of runners' configurations start with.
#[rustfmt::skip]
const CONFIGURATIONS: [&str; 12] = [
    "jest.config", "vitest.", "vite.config", ".mocharc", "playwright.config", "karma.", "ava.config", "cypress.config",
    ".taprc", ".borp", "wdio.", "web-test-runner.",
];

#[derive(Default)]
pub struct Selection {
    /// The files around a test that configure a runner.
    pub configurations: Vec<String>,
    /// Their patterns that match the test, and those of its folders that they name.
    pub marks: Vec<String>,
    /// They pick tests by a pattern for their titles.
    pub goes_by_titles: bool,
    /// Jest runs it, and takes each file in a `__tests__` for a suite.
    pub has_jests_defaults: bool,
}

/// What a runner's pattern may pick the file at `path` by, if anything suggests that one does.
pub fn test_mark(path: &str) -> Option<String> {
    let mut inner = paths::name(path).split('.').skip(1).collect::<Vec<_>>();
    inner.pop();
    let folders = || paths::folder(path).split('/');
    if inner.iter().any(|word| TEST_WORDS.contains(word)) {
        Some(format!("*.{}.*", inner.join(".")))
    } else if folders().any(|name| name == "__tests__") {
        Some("__tests__/**".to_owned())
    } else {
        folders().any(|name| TEST_WORDS.contains(&name)).then(|| paths::join(paths::folder(path), "*"))
    }
}

/// A pattern may as well leave a test out as take it in, so only which ones match is recorded.
fn marks(name: &str, settings: &str, within: &str) -> Vec<String> {
    let pieces = settings.split(|c: char| c.is_whitespace() || "\"'`\\".contains(c));
    let is_a_glob = |piece: &&str| piece.contains('*') && !piece.contains('(') && !piece.contains("/.*");
    let (globs, others): (Vec<&str>, Vec<&str>) = pieces.partition(is_a_glob);
    let matches = |glob: &&str| {
        let glob = glob.trim_start_matches('!').trim_start_matches("<rootDir>/").trim_start_matches("./");
        let glob = GlobBuilder::new(glob).literal_separator(true).build();
        glob.is_ok_and(|glob| glob.compile_matcher().is_match(within))
    };
    let place = format!("/{}/", paths::folder(within));
    let named_by = |piece: &&str| -> Vec<String> {
        let path = piece.trim_start_matches("<rootDir>").trim_start_matches("./").trim_matches(['/', ',']);
        // Any word of a regular expression may pick a folder.
        let names = match path.contains(['(', '|', '[', '^', '$', '=', '*']) {
            true => {
                place.split('/').filter(|name| !name.is_empty() && has_word(path.as_bytes(), name)).collect()
            }
            false => {
                Vec::from_iter((!path.is_empty() && place.contains(&format!("/{path}/"))).then_some(path))
            }
        };
        names.into_iter().map(|name| format!("{name}/")).collect()
    };
    let folders = others.iter().flat_map(named_by);
    // Mocha alone does not look below the folders that it is given.
    let is_given = place == "/test/" || folders.clone().any(|folder| place.ends_with(&format!("/{folder}")));
    let is_shallow = is_given
        && (name.contains("mocha") || settings.contains("mocha"))
        && !["recursive", "*"].iter().any(|sign| settings.contains(sign));
    let own_folder = is_shallow.then(|| paths::join(paths::folder(within), "*"));
    // Unless they are given a path, these two look in `test`.
    let is_in_the_default =
        place.starts_with("/test/") && (settings.contains("recursive") || settings.contains("--test"));
    let is_deep = is_in_the_default || (settings.contains("recursive") && folders.clone().next().is_some());
    let below = is_deep.then(|| "**".to_owned());
    globs
        .into_iter()
        .filter(matches)
        .map(str::to_owned)
        .chain(folders)
        .chain(own_folder)
        .chain(below)
        .collect()
}

impl Project<'_> {
    pub fn selection(&self, test: &str) -> Selection {
        let (mut selection, mut is_run_by_jest, mut picks_files) = (Selection::default(), false, false);
        let spells = |path: &str, key: &str| self.side.bytes(path).is_some_and(|text| text.contains_str(key));
        for folder in paths::ancestors(test) {
            let within = test.strip_prefix(folder).unwrap_or(test).trim_start_matches('/');
            let is_a_runners =
                |path: &String| CONFIGURATIONS.iter().any(|name| paths::name(path).starts_with(name));
            let files = self.side.files_in(folder, "").into_iter().filter(is_a_runners);
            let own =
                files.filter_map(|path| Some((self.side.bytes(&path)?.to_str_lossy().into_owned(), path)));
            let manifest =
                self.packages.at(folder).map(|package| (package.test_settings(), package.path.to_string()));
            for (settings, path) in own.chain(manifest).filter(|(settings, _)| !settings.is_empty()) {
                selection.marks.extend(marks(paths::name(&path), &settings, within));
                let options =
                    ["--grep", "--fgrep", " -g ", " -t ", "--test-name-pattern", "testNamePattern", "grep:"];
                selection.goes_by_titles |= options.iter().any(|option| settings.contains(option));
                is_run_by_jest |=
                    says!(settings.as_bytes(), r"(?-u)\bjest($|[^-\w])") || paths::stem(&path) == "jest";
                picks_files |=
                    ["testMatch", "testRegex", "testPathIgnore", "preset"].iter().any(|it| spells(&path, it));
                selection.configurations.push(path);
            }
        }
        selection.has_jests_defaults = is_run_by_jest && !picks_files;
        selection.marks = selection.marks.into_iter().sorted().dedup().collect();
        selection
    }
}
