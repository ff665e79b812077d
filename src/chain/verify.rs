//! Gives each commit of a range its verdict.

use std::cell::LazyCell;
use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use super::folder::{ProofFolder, SHORTEST_STEM};
use super::proofs::{Pending, Proofs};
use super::range::Range;
use super::verdict::{ChainResult, CommitResult, Method, Verdict, Warning};
use super::word::{self, Declaration, Kind};
use super::{advice, builtin};
use crate::error::{Error, Result};
use crate::git::{Commit, ObjectId, Repository};
use crate::prover::Prover;
use crate::run::pool;
use crate::text::code;

const NOT_RUN: &str = "not run: `--fail-fast` stopped at another commit's failure";

pub struct Options {
    pub method: Method,
    pub proof_folder: Option<PathBuf>,
    pub python: OsString,
    /// `None` leaves it to the kind of work.
    pub jobs: Option<usize>,
    pub timeout: Option<Duration>,
    pub skip_passed: bool,
    pub fail_fast: bool,
    /// Whether anyone will read warnings that change no verdict.
    pub warns: bool,
    pub strict: bool,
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
    folder: Option<ProofFolder>,
}

impl<'a> Verifier<'a> {
    pub fn new(repository: &'a Repository, options: Options) -> Result<Self> {
        let folder = options.proof_folder.as_deref().map(ProofFolder::open).transpose()?;
        if folder.is_none() && matches!(options.method, Method::Script | Method::Both) {
            return Err(Error::new(format!("the method '{}' needs a proof folder", options.method.name()))
                .hint("pass --proof DIR or set verifychain.proofDir, or use --method builtin"));
        }
        Ok(Self { repository, folder, options })
    }

    pub fn verify(&self, range: Range, observer: &mut dyn Observer) -> Result<ChainResult> {
        let mut results: Vec<CommitResult> = range.commits.iter().map(classify).collect();
        let mut scripts = self.plan(&range.commits, &mut results);
        observer.planned(results.iter().filter(|result| result.not_run).count());

        let jobs = self.options.jobs.unwrap_or_else(pool::cores);
        let prover = Prover::new(self.repository, range.commits.len(), jobs);
        builtin::judge(&prover, &self.options, &range.commits, &mut results, observer)?;
        if self.options.warns || self.options.strict {
            scripts.iter().for_each(|proof| warn_if_unbound(proof, &mut results[proof.index]));
            // Advice that cannot be had changes no verdict, unless it could have.
            match advice::give(&prover, &range.commits, &mut results, jobs) {
                Err(error) if self.options.strict => return Err(error),
                Err(error) => observer.note(&format!("did not look for hidden moves: {error}")),
                Ok(()) => {}
            }
        }
        // Where both are needed, a script that can no longer help is not run.
        scripts.retain(|script| results[script.index].not_run);
        if let Some(folder) = self.folder.as_ref().filter(|_| !scripts.is_empty()) {
            Proofs::new(self.repository, &folder.path, &self.options, &mut results, observer).run(scripts)?;
        }
        results.iter_mut().filter(|_| self.options.strict).for_each(CommitResult::fail_on_warnings);
        Ok(ChainResult {
            base: range.base,
            branch: range.branch,
            method: self.options.method,
            proof_folder: self.folder.as_ref().map(|folder| folder.path.clone()),
            commits: results,
        })
    }

    /// Gives each mechanical commit its method, decides those that lack the one script that they
    /// need, and returns the others' scripts.
    fn plan(&self, commits: &[Commit], results: &mut [CommitResult]) -> Vec<Pending<'_>> {
        let strays = LazyCell::new(|| self.folder.as_ref()?.describe_strays(commits));
        let mut pending = Vec::new();
        for (index, result) in
            results.iter_mut().enumerate().filter(|(_, result)| result.kind == Some(Kind::Mechanical))
        {
            let scripts =
                self.folder.as_ref().map(|folder| folder.scripts_for(result.id)).unwrap_or_default();
            result.method = Some(match self.options.method {
                Method::Either if scripts.is_empty() => Method::Builtin,
                Method::Either => Method::Script,
                method => method,
            });
            let Some(folder) = self.folder.as_ref().filter(|_| result.method != Some(Method::Builtin)) else {
                continue;
            };
            match scripts.as_slice() {
                [script] => pending.push(Pending { index, script }),
                [] => {
                    let paragraphs: Vec<String> =
                        [folder.describe_absence(result.id)].into_iter().chain(strays.clone()).collect();
                    result.decide(Verdict::MissingProof, paragraphs.join("\n\n"));
                }
                several => {
                    let listing =
                        several.iter().map(|script| code(script.display())).collect::<Vec<_>>().join(", ");
                    result.decide(
                        Verdict::AmbiguousProof,
                        format!("multiple proof scripts match this commit: {listing}"),
                    );
                }
            }
        }
        pending
    }
}

/// Nothing ties a script to its commit but what it says, unless the prover judges that too.
fn warn_if_unbound(proof: &Pending, result: &mut CommitResult) {
    let (sha, text) = (
        result.id.to_string(),
        std::fs::metadata(proof.script)
            .is_ok_and(|found| found.is_file())
            .then(|| std::fs::read(proof.script)),
    );
    let Some(Ok(text)) = text.filter(|_| result.method == Some(Method::Script)) else { return };
    let mut runs = text.split(|byte| !byte.is_ascii_hexdigit()).filter(|run| run.len() >= SHORTEST_STEM);
    if !runs.any(|run| sha.as_bytes().starts_with(&run.to_ascii_lowercase())) {
        let message = format!(
            "{} never names this commit, so it may prove another or nothing; `--method both` also has the built-in prover judge it",
            code(proof.script.display())
        );
        result.warnings.push(Warning { code: "unbound_proof", message });
    }
}

/// Applies the word rule. A mechanical commit is a failure until something proves it.
pub fn classify(commit: &Commit) -> CommitResult {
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
        method: None,
        findings: None,
        cached: false,
        not_run: kind == Some(Kind::Mechanical),
        elapsed: Duration::ZERO,
        notes: Vec::new(),
        warnings: Vec::new(),
    }
}
