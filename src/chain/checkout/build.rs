//! `--build`: settles the prover's doubts that could only be compile errors.
//!
//! Only the command's pass on the commit's own tree settles them. The verdict itself is recorded nowhere.

use std::ffi::OsStr;

use serde::Serialize;

use super::runner::{Runner, Task};
use super::trial::{Pace, Trial};
use crate::chain::observer::Observer;
use crate::error::Result;
use crate::git::{Commit, Repository};
use crate::policy::Status;
use crate::prover::Judgement;
use crate::prover::findings::{Findings, Residue};
use crate::text;

pub const HINT: &str = "Each of these doubts could only be a compile error, so `--build COMMAND` \
                        (`verifychain.build`) passes the commit if that command does.";

/// The command, and how to run it.
#[derive(Clone, Copy)]
pub struct Builder<'a> {
    pub command: &'a OsStr,
    pub pace: Pace,
}

impl Builder<'_> {
    /// `None` for a commit whose turn did not come.
    pub fn run(
        self,
        repository: &Repository,
        commits: &[&Commit],
        observer: &mut dyn Observer,
    ) -> Result<Vec<Option<Trial>>> {
        observer.planned(commits.len());
        Runner::new(repository, Task::Build(self.command)).run_all(commits, self.pace, observer)
    }
}

/// What a build has to do with one commit's verdict.
#[derive(Clone, Debug, Serialize)]
pub struct Build {
    /// `NotRun` if a build would settle all of the residue, and `NotApplicable` if there is other residue or none.
    pub status: Status,
    pub cached: bool,
    /// The residue that it removed.
    pub settled: Vec<Residue>,
}

impl Build {
    pub const NEEDLESS: Self = Self { status: Status::NotApplicable, cached: false, settled: Vec::new() };

    pub fn for_judgement(judgement: &Judgement) -> Self {
        let status = if judgement.needs_only_a_build() { Status::NotRun } else { Status::NotApplicable };
        Self { status, ..Self::NEEDLESS }
    }

    pub fn is_awaited(&self) -> bool {
        self.status == Status::NotRun
    }

    pub fn settle(&mut self, trial: &Trial, findings: &mut Findings) {
        (self.status, self.cached) = (Status::of(trial.failure.is_none()), trial.cached);
        if self.status == Status::Passed {
            self.settled = findings.residue.extract_if(.., |residue| residue.needs_build).collect();
        }
    }

    /// "a build settled 2 doubts", if it did.
    pub fn summary(&self) -> Option<String> {
        let cached = if self.cached { " (cached)" } else { "" };
        (self.status == Status::Passed)
            .then(|| format!("a build settled {}{cached}", text::count(self.settled.len(), "doubt")))
    }
}
