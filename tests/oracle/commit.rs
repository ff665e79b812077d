//! A generated commit: what the prover says of it, what its sides do, and how it is written as a case.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;
use tempfile::TempDir;

use crate::extraction::{self, Extraction};
use crate::languages::{self, Behaviour, Files, Language, execute};
use crate::model::{DISCARDED, Program};
use crate::renames::Rename;
use crate::tidying::Rewrite;
use crate::{moves, renames};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Slip {
    Move(moves::Slip),
    Rename(renames::Slip),
    Tidying(&'static str),
    Extraction(extraction::Slip),
}

/// What is done to the text of the second program.
#[derive(Clone)]
pub enum Edit {
    None,
    Rename(Rename),
    Rewrite(Rewrite),
    /// The files of the module [`DISCARDED`] go.
    Discard,
}

/// What the trees are written from.
pub enum Source {
    /// Before and after.
    Programs([Program; 2], Edit),
    Extraction(Extraction),
}

pub struct Commit {
    pub seed: u64,
    /// The kind of refactoring that it is meant to be.
    pub kind: &'static str,
    pub slip: Option<Slip>,
    pub source: Source,
    pub trees: [Files; 2],
}

impl Commit {
    pub fn new(
        language: &dyn Language,
        (seed, kind): (u64, &'static str),
        slip: Option<Slip>,
        edit: Edit,
        programs: [Program; 2],
    ) -> Self {
        let [before, after] = programs.each_ref().map(|program| language.render(program));
        let after = match &edit {
            Edit::None => after,
            Edit::Rename(rename) => rename.apply(&after),
            Edit::Rewrite(rewrite) => rewrite.apply(after),
            Edit::Discard => {
                after.into_iter().filter(|(path, _)| !path.to_lowercase().contains(DISCARDED)).collect()
            }
        };
        Self { seed, kind, slip, source: Source::Programs(programs, edit), trees: [before, after] }
    }

    pub fn of_extraction(language: &dyn Language, seed: u64, extraction: Extraction) -> Self {
        let (slip, trees) = (extraction.slip.map(Slip::Extraction), extraction.trees(language));
        Self { seed, kind: "extract", slip, source: Source::Extraction(extraction), trees }
    }

    /// In the format of `tests/cases`.
    pub fn as_a_case(&self, expected: &str) -> String {
        let [before, after] = &self.trees;
        let slip = self.slip.map_or("made with care".to_owned(), |slip| format!("{slip:?}"));
        let old = before.iter().map(|(path, text)| format!("--- {path}\n{text}"));
        let new = after.iter().filter(|(path, text)| before.get(*path) != Some(text));
        let gone = before.keys().filter(|path| !after.contains_key(*path));
        let files = old
            .chain(new.map(|(path, text)| format!("+++ {path}\n{text}")))
            .chain(gone.map(|path| format!("+++ {path} deleted\n")));
        format!("=== {expected} seed {}, {slip}\n{}", self.seed, files.collect::<String>())
    }
}

/// A refusal comes with its first reason.
pub enum Verdict {
    Pass,
    PassIfItBuilds(String),
    Fail(String),
}

impl Verdict {
    pub fn reason(&self) -> Option<&str> {
        match self {
            Self::Pass => None,
            Self::PassIfItBuilds(reason) | Self::Fail(reason) => Some(reason),
        }
    }

    pub fn may_pass(&self) -> bool {
        !matches!(self, Self::Fail(_))
    }

    /// The reason without its names, paths and numbers, so that like refusals are counted together.
    pub fn class(&self) -> Option<String> {
        static PARTICULARS: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"`[^`]*`|\S*\w\.\w\S*|\d+").unwrap());
        Some(PARTICULARS.replace_all(self.reason()?, "_").into_owned())
    }
}

/// What one run of `prove` says of each.
pub fn judge(commits: Vec<Commit>) -> Vec<(Commit, Verdict)> {
    if commits.is_empty() {
        return Vec::new();
    }
    let mut stream = String::new();
    for (index, commit) in commits.iter().enumerate() {
        for files in &commit.trees {
            stream += &format!(
                "commit refs/heads/{index}\ncommitter T <t@example.invalid> {index} +0000\ndata 0\ndeleteall\n"
            );
            stream.extend(
                files
                    .iter()
                    .map(|(path, text)| format!("M 100644 inline {path}\ndata {}\n{text}", text.len())),
            );
        }
    }
    let home = TempDir::new().unwrap();
    let isolated = |program: &str, args: &[&str]| languages::isolated(program, home.path(), args);
    let input = home.path().join("stream");
    std::fs::write(&input, stream).unwrap();
    execute(&mut isolated("git", &["init", "-q"])).unwrap();
    execute(isolated("git", &["fast-import"]).stdin(File::open(input).unwrap())).unwrap();
    let ids =
        execute(&mut isolated("git", &["for-each-ref", "--sort=committerdate", "--format=%(objectname)"]))
            .unwrap();

    let binary = std::env::var("ORACLE_BINARY").unwrap_or(env!("CARGO_BIN_EXE_git-verify-chain").to_owned());
    let binary = std::fs::canonicalize(binary).expect("ORACLE_BINARY must be the path of a binary");
    let kinds = Some(commits[0].kind).filter(|kind| ["move", "rename"].contains(kind)).unwrap_or("all");
    let options = ["prove", "--format=json", "--accept", kinds];
    let ran = isolated(binary.to_str().unwrap(), &options).args(ids.lines()).output().unwrap();
    let report: Value = serde_json::from_slice(&ran.stdout)
        .unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&ran.stderr)));
    let judged = report["commits"].as_array().unwrap();
    assert_eq!(judged.len(), commits.len());
    let verdict = |(judged, commit): (&Value, Commit)| {
        assert!(!judged.to_string().contains("please report"), "{judged}\n{}", commit.as_a_case("FAIL"));
        let reason = || judged["residue"][0]["reason"].as_str().unwrap().to_owned();
        let verdict = match (judged["verdict"].as_str(), judged["build"]["status"].as_str()) {
            (Some("PASS"), _) => Verdict::Pass,
            (_, Some("not_run")) => Verdict::PassIfItBuilds(reason()),
            _ => Verdict::Fail(reason()),
        };
        (commit, verdict)
    };
    judged.iter().zip(commits).map(verdict).collect()
}

#[derive(derive_more::Display)]
pub enum Comparison {
    /// The program was broken to begin with, so it shows nothing.
    #[display("it fails beforehand:\n{_0}")]
    Void(String),
    #[display("both sides print the same")]
    Same,
    #[display("afterwards it does not build:\n{_0}")]
    Unbuilt(String),
    Different(String),
}

/// Runs both sides of each. A tree that several share runs once.
fn compare(language: &dyn Language, commits: &[&Commit]) -> Vec<Comparison> {
    let trees: Vec<&Files> =
        commits.iter().flat_map(|commit| &commit.trees).collect::<BTreeSet<_>>().into_iter().collect();
    if trees.is_empty() {
        return Vec::new();
    }
    let ran = language.run(&trees, TempDir::new().unwrap().path());
    let behaviours: BTreeMap<&Files, Behaviour> = trees.into_iter().zip(ran).collect();
    let compare = |commit: &&Commit| match commit.trees.each_ref().map(|files| &behaviours[files]) {
        [Behaviour::Unbuilt(why) | Behaviour::Crashed(why), _] => Comparison::Void(why.clone()),
        [_, Behaviour::Unbuilt(why)] => Comparison::Unbuilt(why.clone()),
        [_, Behaviour::Crashed(why)] => Comparison::Different(format!("afterwards it fails:\n{why}")),
        [Behaviour::Printed(before), Behaviour::Printed(after)] if before == after => Comparison::Same,
        [Behaviour::Printed(before), Behaviour::Printed(after)] => {
            let [before, after] = [before, after].map(|side| side.trim_end().replace('\n', ", "));
            Comparison::Different(format!("it printed:    {before}\nit now prints: {after}"))
        }
    };
    commits.iter().map(compare).collect()
}

pub struct Trial {
    pub commit: Commit,
    pub verdict: Verdict,
    pub comparison: Comparison,
}

impl Trial {
    /// Runs the commits, and keeps each with its verdict.
    pub fn all(language: &dyn Language, judged: Vec<(Commit, Verdict)>) -> Vec<Self> {
        let comparisons = compare(language, &judged.iter().map(|(commit, _)| commit).collect::<Vec<_>>());
        let trial = |((commit, verdict), comparison)| Self { commit, verdict, comparison };
        judged.into_iter().zip(comparisons).map(trial).collect()
    }

    pub fn is_a_false_pass(&self) -> bool {
        match self.comparison {
            Comparison::Unbuilt(_) => matches!(self.verdict, Verdict::Pass),
            Comparison::Different(_) => self.verdict.may_pass(),
            Comparison::Void(_) | Comparison::Same => false,
        }
    }
}
