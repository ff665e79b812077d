//! What verifying a chain found.

use std::path::PathBuf;
use std::time::Duration;

use super::checkout::build::Build;
use super::message::word::Kind;
use super::method::Method;
use super::range::Endpoint;
use crate::git::ObjectId;
use crate::policy::profile::Profile;
use crate::policy::{Checks, Status};
use crate::prover::findings::Findings;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Pass,
    HumanReview,
    Fail,
    MissingProof,
    AmbiguousProof,
    Unclassified,
    AmbiguousKind,
}

impl Verdict {
    pub fn of(passed: bool) -> Self {
        if passed { Self::Pass } else { Self::Fail }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Pass => "PASS",
            Self::HumanReview => "HUMAN_REVIEW",
            Self::Fail => "FAIL",
            Self::MissingProof => "MISSING_PROOF",
            Self::AmbiguousProof => "AMBIGUOUS_PROOF",
            Self::Unclassified => "UNCLASSIFIED",
            Self::AmbiguousKind => "AMBIGUOUS_KIND",
        }
    }

    pub fn is_ok(self) -> bool {
        matches!(self, Self::Pass | Self::HumanReview)
    }
}

pub const NOT_RUN: &str = "not run: `--fail-fast` stopped at another commit's failure";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    /// Its proof or its check has not finished. In a result, the run stopped first.
    Pending,
    Judged(Verdict),
}

/// A finding that leaves the verdict alone, except under `--strict`.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Warning {
    pub code: &'static str,
    /// Inline Markdown.
    pub message: String,
}

#[derive(Debug)]
pub struct CommitResult {
    pub id: ObjectId,
    pub subject: String,
    pub kind: Option<Kind>,
    pub is_a_fixup: bool,
    pub state: State,
    /// Markdown, in which other people's text is already inert.
    pub detail: String,
    /// What judged it, if it is mechanical. Never [`Method::Either`].
    pub method: Option<Method>,
    /// What the built-in prover found, if it ran.
    pub findings: Option<Findings>,
    pub build: Build,
    pub profile: Profile,
    pub checks: Checks,
    /// Its proof's pass was reused.
    pub cached: bool,
    pub is_check_cached: bool,
    pub elapsed: Duration,
    /// Inline Markdown: what a reader may want to know, whatever the verdict.
    pub notes: Vec<String>,
    pub warnings: Vec<Warning>,
}

impl CommitResult {
    /// What a report says. The specification has no verdict for what is pending, and that must not pass.
    pub fn verdict(&self) -> Verdict {
        match self.state {
            State::Pending => Verdict::Fail,
            State::Judged(verdict) => verdict,
        }
    }

    pub fn is_pending(&self) -> bool {
        self.state == State::Pending
    }

    pub fn reopen(&mut self) {
        (self.state, self.detail) = (State::Pending, NOT_RUN.to_owned());
    }

    pub fn decide(&mut self, verdict: Verdict, detail: String) {
        (self.state, self.detail) = (State::Judged(verdict), detail);
    }

    /// Records what became of its proof.
    pub fn prove(&mut self, verdict: Verdict, detail: String) {
        self.checks.structural = Status::of(verdict == Verdict::Pass);
        self.decide(verdict, detail);
    }

    /// Adds a failure to any that it has.
    pub fn fail(&mut self, detail: String) {
        if self.has_failed() {
            self.detail += &format!("\n\n{detail}");
        } else {
            self.decide(Verdict::Fail, detail);
        }
    }

    pub fn fail_on_warnings(&mut self) {
        if self.verdict().is_ok() && !self.warnings.is_empty() {
            let listed: String = self
                .warnings
                .iter()
                .map(|warning| format!("\n- `{}`: {}", warning.code, warning.message))
                .collect();
            self.decide(Verdict::Fail, format!("`--strict` fails a commit that has a warning:\n{listed}"));
        }
    }

    /// Whether the prover ran, and nothing is left of its residue.
    pub fn satisfies_the_prover(&self) -> bool {
        self.findings.as_ref().is_some_and(|findings| findings.residue.is_empty())
    }

    /// A breach of scope comes first, and nothing of that commit runs.
    pub fn awaits_its_check(&self) -> bool {
        self.checks.after_run == Status::NotRun && self.checks.scope != Status::Failed
    }

    pub fn is_a_merge(&self) -> bool {
        self.method == Some(Method::Merge)
    }

    pub fn has_failed(&self) -> bool {
        matches!(self.state, State::Judged(verdict) if !verdict.is_ok())
    }
}

pub struct ChainResult {
    pub base: Endpoint,
    pub branch: Endpoint,
    pub method: Method,
    pub proof_folder: Option<PathBuf>,
    pub commits: Vec<CommitResult>,
}

impl ChainResult {
    pub fn passed(&self) -> bool {
        !self.commits.is_empty() && self.failures().next().is_none()
    }

    pub fn failures(&self) -> impl Iterator<Item = &CommitResult> {
        self.commits.iter().filter(|commit| !commit.verdict().is_ok())
    }
}
