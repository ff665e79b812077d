//! What verifying a chain found.

use std::path::PathBuf;
use std::time::Duration;

use super::build::Build;
use super::range::Endpoint;
use super::word::Kind;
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

/// How mechanical commits are proved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Script,
    Builtin,
    /// A commit's script if it has one, and otherwise the built-in prover.
    Either,
    Both,
    /// The script in the commit's message.
    ScriptedDiff,
    /// For a merge, git's own merge of its parents.
    Merge,
}

impl Method {
    pub fn name(self) -> &'static str {
        match self {
            Self::Script => "script",
            Self::Builtin => "builtin",
            Self::Either => "either",
            Self::Both => "both",
            Self::ScriptedDiff => "scripted-diff",
            Self::Merge => "merge",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        [Self::Script, Self::Builtin, Self::Either, Self::Both]
            .into_iter()
            .find(|method| method.name() == name)
    }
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
    pub verdict: Verdict,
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
    /// The run stopped before this commit's proof or check had finished.
    pub not_run: bool,
    pub elapsed: Duration,
    /// Inline Markdown: what a reader may want to know, whatever the verdict.
    pub notes: Vec<String>,
    pub warnings: Vec<Warning>,
}

impl CommitResult {
    pub(super) fn decide(&mut self, verdict: Verdict, detail: String) {
        (self.verdict, self.detail, self.not_run) = (verdict, detail, false);
    }

    /// Records what became of its proof.
    pub(super) fn prove(&mut self, verdict: Verdict, detail: String) {
        self.checks.structural = Status::of(verdict == Verdict::Pass);
        self.decide(verdict, detail);
    }

    /// Adds a failure to any that it has.
    pub(super) fn fail(&mut self, detail: String) {
        if self.has_failed() {
            self.detail += &format!("\n\n{detail}");
        } else {
            self.decide(Verdict::Fail, detail);
        }
    }

    pub(super) fn fail_on_warnings(&mut self) {
        if self.verdict.is_ok() && !self.warnings.is_empty() {
            let listed: String = self
                .warnings
                .iter()
                .map(|warning| format!("\n- `{}`: {}", warning.code, warning.message))
                .collect();
            self.decide(Verdict::Fail, format!("`--strict` fails a commit that has a warning:\n{listed}"));
        }
    }

    /// Whether the prover ran, and nothing is left of its residue.
    pub(super) fn satisfies_the_prover(&self) -> bool {
        self.findings.as_ref().is_some_and(|findings| findings.residue.is_empty())
    }

    /// A breach of scope comes first, and nothing of that commit runs.
    pub(super) fn awaits_its_check(&self) -> bool {
        self.checks.after_run == Status::NotRun && self.checks.scope != Status::Failed
    }

    pub fn is_a_merge(&self) -> bool {
        self.method == Some(Method::Merge)
    }

    pub fn has_failed(&self) -> bool {
        !self.verdict.is_ok() && !self.not_run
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
        self.commits.iter().filter(|commit| !commit.verdict.is_ok())
    }
}
