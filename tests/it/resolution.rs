//! Checks where names lead, in the trees described in `tests/resolution/*.txt`.
//!
//! ```text
//! === a name
//! --- path
//! x = scale(1)
//!     ^ function scale in lib/maths.py
//! ```
//!
//! A line that starts with `^` is no part of the file. It says where the name above it leads.

use git_verify_chain::fuzzing::Commits;

use crate::history::{Files, make};
use crate::support::{read, sample_files};

#[derive(Default)]
struct Fixture {
    name: String,
    files: Files,
    marks: Vec<(String, usize)>,
    expected: Vec<String>,
}

fn parse(text: &str) -> Vec<Fixture> {
    let (mut fixtures, mut path, mut line_start) = (Vec::<Fixture>::new(), String::new(), 0);
    for line in text.lines() {
        if let Some(name) = line.strip_prefix("=== ") {
            fixtures.push(Fixture { name: name.to_owned(), ..Fixture::default() });
            continue;
        }
        let fixture = fixtures.last_mut().unwrap();
        if let Some(name) = line.strip_prefix("--- ") {
            path = name.to_owned();
            fixture.files.insert(path.clone(), ("100644", Vec::new()));
        } else if let Some(expected) = line.trim_start().strip_prefix("^ ") {
            fixture.marks.push((path.clone(), line_start + line.find('^').unwrap()));
            fixture.expected.push(expected.to_owned());
        } else if let Some((_, content)) = fixture.files.get_mut(&path) {
            line_start = content.len();
            content.extend(format!("{line}\n").bytes());
        }
    }
    fixtures
}

fn check(language: &str) {
    let fixtures: Vec<Fixture> =
        sample_files("resolution", language).into_iter().flat_map(|path| parse(&read(path))).collect();
    let (repo, commits) =
        make(&fixtures.iter().map(|fixture| (Files::new(), fixture.files.clone())).collect::<Vec<_>>());
    let trees = Commits::in_repository(&repo.path).unwrap();
    let mut wrong = Vec::new();
    for (fixture, commit) in fixtures.iter().zip(commits.lines()) {
        assert!(!fixture.marks.is_empty(), "{} marks nothing", fixture.name);
        let found = trees.resolve(commit, &fixture.marks).unwrap();
        for ((mark, expected), found) in fixture.marks.iter().zip(&fixture.expected).zip(found) {
            if *expected != found {
                wrong.push(format!(
                    "{} {mark:?}\n    expected {expected}\n    found    {found}",
                    fixture.name
                ));
            }
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

macro_rules! languages {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            check(stringify!($name));
        }
    )*};
}
languages!(c go java javascript python rust);
