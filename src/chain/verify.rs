//! Gives each commit of a range its verdict.

use std::cell::LazyCell;
use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use super::folder::ProofFolder;
use super::proofs::{Pending, Proofs};
use super::range::Range;
use super::verdict::{ChainResult, CommitResult, Verdict};
use super::word::{self, Declaration, Kind};
use crate::error::Result;
use crate::git::{Commit, ObjectId, Repository};
use crate::text::code;

const NOT_RUN: &str = "not run: `--fail-fast` stopped at another commit's failure";

pub struct Options {
    pub proof_folder: PathBuf,
    pub python: OsString,
    pub jobs: usize,
    pub timeout: Option<Duration>,
    pub skip_passed: bool,
    pub fail_fast: bool,
}

/// Hears how the work is going.
pub trait Observer {
    fn planned(&mut self, proofs: usize);
    fn started(&mut self, commit: ObjectId);
    fn finished(&mut self, commit: &CommitResult);
    fn note(&mut self, message: &str);
}

/// Everything that can be refused before any proof runs has been.
pub struct Verifier<'a> {
    repository: &'a Repository,
    options: Options,
    folder: ProofFolder,
}

impl<'a> Verifier<'a> {
    pub fn new(repository: &'a Repository, options: Options) -> Result<Self> {
        Ok(Self { repository, folder: ProofFolder::open(&options.proof_folder)?, options })
    }

    pub fn verify(&self, range: Range, observer: &mut dyn Observer) -> Result<ChainResult> {
        let mut results: Vec<CommitResult> = range.commits.iter().map(classify).collect();
        let pending = self.find_scripts(&range.commits, &mut results);
        observer.planned(pending.len());
        if !pending.is_empty() {
            Proofs::new(self.repository, &self.folder.path, &self.options, &mut results, observer)
                .run(pending)?;
        }
        Ok(ChainResult {
            base: range.base,
            branch: range.branch,
            proof_folder: self.folder.path.clone(),
            commits: results,
        })
    }

    /// Decides the mechanical commits that lack exactly one script, and returns the others.
    fn find_scripts(&self, commits: &[Commit], results: &mut [CommitResult]) -> Vec<Pending<'_>> {
        let strays = LazyCell::new(|| self.folder.describe_strays(commits));
        let mut pending = Vec::new();
        for (index, result) in results.iter_mut().enumerate() {
            if result.kind != Some(Kind::Mechanical) {
                continue;
            }
            match self.folder.scripts_for(result.id).as_slice() {
                [script] => pending.push(Pending { index, script }),
                [] => {
                    let absence = self.folder.describe_absence(result.id);
                    let paragraphs: Vec<String> = [absence].into_iter().chain(strays.clone()).collect();
                    result.decide(Verdict::MissingProof, paragraphs.join("\n\n"));
                }
                several => {
                    let listing: Vec<String> = several.iter().map(|script| code(script.display())).collect();
                    result.decide(
                        Verdict::AmbiguousProof,
                        format!("multiple proof scripts match this commit: {}", listing.join(", ")),
                    );
                }
            }
        }
        pending
    }
}

/// Applies the word rule. A mechanical commit is a failure until something proves it.
fn classify(commit: &Commit) -> CommitResult {
    const RULE: &str = "the commit message must contain exactly one of the words `mechanical_provable` or `non_mechanical_provable`";
    let (kind, verdict, detail) = match word::declaration(&commit.message) {
        Declaration::One(kind @ Kind::Mechanical) => (Some(kind), Verdict::Fail, NOT_RUN.to_owned()),
        Declaration::One(kind @ Kind::NonMechanical) => {
            let detail = "declared non_mechanical_provable: no machine proof, review by hand";
            (Some(kind), Verdict::HumanReview, detail.to_owned())
        }
        Declaration::Both => (None, Verdict::AmbiguousKind, RULE.to_owned()),
        Declaration::Neither => {
            let near_miss = word::near_miss(&commit.message).map(|found| {
                format!(
                    "\n\nClose, but not counted: {}. The word stands alone, in lower case, with underscores.",
                    code(found)
                )
            });
            (None, Verdict::Unclassified, format!("{RULE}{}", near_miss.unwrap_or_default()))
        }
    };
    CommitResult {
        id: commit.id,
        subject: commit.subject(),
        kind,
        verdict,
        detail,
        cached: false,
        not_run: kind == Some(Kind::Mechanical),
        elapsed: Duration::ZERO,
        notes: Vec::new(),
        warnings: Vec::new(),
    }
}
