//! Gives each commit of a range its verdict.

use std::cell::LazyCell;

use super::by_script::{Pending, Proofs};
use super::classify::classify;
use super::options::Options;
use super::{advice, by_policy, by_prover, merges};
use crate::chain::checkout::build::Builder;
use crate::chain::checkout::runner::{Runner, Task};
use crate::chain::checkout::trial::Trial;
use crate::chain::message::scripted_diff;
use crate::chain::method::Method;
use crate::chain::observer::Observer;
use crate::chain::proof_scripts::folder::{ProofFolder, SHORTEST_STEM};
use crate::chain::range::Range;
use crate::chain::verdict::{ChainResult, CommitResult, Verdict, Warning};
use crate::error::Result;
use crate::git::{Commit, Repository};
use crate::policy::Status;
use crate::prover::Prover;
use crate::run::pool;
use crate::text::code;

/// Everything that can be refused before any proof runs has been.
pub struct Verifier<'a> {
    repository: &'a Repository,
    options: Options,
    folder: Option<ProofFolder>,
}

impl<'a> Verifier<'a> {
    pub fn new(repository: &'a Repository, options: Options) -> Result<Self> {
        let folder = ProofFolder::for_method(options.proof_folder.as_deref(), options.method)?;
        Ok(Self { repository, folder, options })
    }

    pub fn verify(&self, range: Range, observer: &mut dyn Observer) -> Result<ChainResult> {
        let mut results: Vec<CommitResult> = range.commits.iter().map(classify).collect();
        let jobs = self.options.pace.jobs.unwrap_or_else(pool::cores);
        let prover = Prover::new(self.repository, range.commits.len(), jobs);
        let merged = merges::judge(self.repository, &range.commits, &mut results)?;
        let formatter_edits = by_policy::apply_to_paths(
            self.repository,
            &prover,
            &self.options,
            &range.commits,
            &merged,
            &mut results,
        )?;
        let mut scripts = self.plan(&range.commits, &mut results);
        by_policy::warn_of_formatter_edits(&formatter_edits, &mut results);
        let checked: Vec<usize> = (0..results.len())
            .filter(|index| self.options.check.is_some() && results[*index].awaits_its_check())
            .collect();
        observer.planned(results.iter().filter(|result| result.is_pending()).count() + checked.len());

        by_prover::judge(&prover, &self.options, &range.commits, &mut results, observer)?;
        self.build(&range.commits, &mut results, observer)?;
        if self.options.warns || self.options.strict {
            scripts.iter().for_each(|proof| warn_if_unbound(proof, &mut results[proof.index]));
            // Advice that cannot be had changes no verdict, unless it could have.
            match advice::give(&prover, self.options.accepted, &range.commits, &mut results, jobs) {
                Err(error) if self.options.strict => return Err(error),
                Err(error) => observer.note(&format!("did not look for hidden moves: {error}")),
                Ok(()) => {}
            }
        }
        // Where both are needed, a script's pass, fresh or cached, counts only after the prover's.
        scripts.retain(|script| {
            let result = &results[script.index];
            result.is_pending() && (result.method == Some(Method::Script) || result.satisfies_the_prover())
        });
        if let Some(folder) = self.folder.as_ref().filter(|_| !scripts.is_empty()) {
            Proofs::new(self.repository, &folder.path, &self.options, &mut results, observer).run(scripts)?;
        }
        self.replay(&range.commits, &mut results, observer)?;
        self.check(&range.commits, &checked, &mut results, observer)?;
        for (commit, result) in range.commits.iter().zip(&mut results) {
            by_policy::weigh_claims(commit, result);
            if self.options.strict {
                result.fail_on_warnings();
            }
            // The report of scripts alone is the specification's.
            if self.options.method != Method::Script {
                advice::on_mending(result);
            }
        }
        Ok(ChainResult {
            base: range.base,
            branch: range.branch,
            method: self.options.method,
            proof_folder: self.folder.as_ref().map(|folder| folder.path.clone()),
            commits: results,
        })
    }

    fn has_stopped(&self, results: &[CommitResult]) -> bool {
        self.options.pace.fail_fast && results.iter().any(CommitResult::has_failed)
    }

    fn build(
        &self,
        commits: &[Commit],
        results: &mut [CommitResult],
        observer: &mut dyn Observer,
    ) -> Result<()> {
        let Some(command) = self.options.build.as_deref().filter(|_| !self.has_stopped(results)) else {
            return Ok(());
        };
        let (commits, results): (Vec<_>, Vec<_>) =
            commits.iter().zip(results).filter(|(_, result)| result.build.is_awaited()).unzip();
        let trials = Builder { command, pace: self.options.pace }.run(self.repository, &commits, observer)?;
        for (result, trial) in results.into_iter().zip(trials) {
            let Some(trial) = trial else { continue };
            by_prover::record_build(result, &trial);
            if !result.is_pending() {
                observer.finished("proof", result.id, result.verdict().is_ok(), false);
            }
        }
        Ok(())
    }

    /// Runs `task` on the commits at `indices`, unless `--fail-fast` has stopped the run.
    fn trials(
        &self,
        task: Task,
        commits: &[Commit],
        indices: &[usize],
        results: &[CommitResult],
        observer: &mut dyn Observer,
    ) -> Result<Vec<Option<Trial>>> {
        if indices.is_empty() || self.has_stopped(results) {
            return Ok(indices.iter().map(|_| None).collect());
        }
        let chosen: Vec<&Commit> = indices.iter().map(|index| &commits[*index]).collect();
        Runner::new(self.repository, task).run_all(&chosen, self.options.pace, observer)
    }

    fn replay(
        &self,
        commits: &[Commit],
        results: &mut [CommitResult],
        observer: &mut dyn Observer,
    ) -> Result<()> {
        let indices: Vec<usize> =
            (0..results.len()).filter(|index| results[*index].method == Some(Method::ScriptedDiff)).collect();
        for (index, trial) in
            indices.iter().zip(self.trials(Task::Replay, commits, &indices, results, observer)?)
        {
            let (result, Some(trial)) = (&mut results[*index], trial) else { continue };
            (result.elapsed, result.cached) = (trial.elapsed, trial.cached);
            result.prove(Verdict::of(trial.failure.is_none()), trial.failure.unwrap_or_default());
        }
        let unproved = commits.iter().zip(results).filter(|(_, result)| {
            result.has_failed() && result.method.is_some_and(|method| method != Method::ScriptedDiff)
        });
        for (_, result) in unproved.filter(|(commit, _)| scripted_diff::has_markers(commit)) {
            result.detail += "\n\nIts message has a script. `--scripted-diff`, without `--method builtin`, proves it by running that.";
        }
        Ok(())
    }

    fn check(
        &self,
        commits: &[Commit],
        indices: &[usize],
        results: &mut [CommitResult],
        observer: &mut dyn Observer,
    ) -> Result<()> {
        let Some(check) = &self.options.check else { return Ok(()) };
        for (index, trial) in
            indices.iter().zip(self.trials(Task::Check(check), commits, indices, results, observer)?)
        {
            let result = &mut results[*index];
            match trial {
                Some(trial) => {
                    (result.checks.after_run, result.is_check_cached) =
                        (Status::of(trial.failure.is_none()), trial.cached);
                    result.elapsed += trial.elapsed;
                    trial.failure.into_iter().for_each(|failure| result.fail(failure));
                }
                None if result.verdict().is_ok() => result.reopen(),
                None => {}
            }
        }
        Ok(())
    }

    /// Gives each mechanical commit its method, decides those that lack the one script that they
    /// need, and returns the others' scripts.
    fn plan(&self, commits: &[Commit], results: &mut [CommitResult]) -> Vec<Pending<'_>> {
        let strays = LazyCell::new(|| self.folder.as_ref()?.describe_strays(commits));
        let mut pending = Vec::new();
        for (index, result) in results.iter_mut().enumerate().filter(|(_, result)| result.is_pending()) {
            let scripts =
                self.folder.as_ref().map(|folder| folder.scripts_for(result.id)).unwrap_or_default();
            result.method = Some(match self.options.method {
                _ if self.options.scripted_diff && scripted_diff::has_markers(&commits[index]) => {
                    Method::ScriptedDiff
                }
                Method::Either if scripts.is_empty() => Method::Builtin,
                Method::Either => Method::Script,
                method => method,
            });
            let Some(folder) =
                self.folder.as_ref().filter(|_| matches!(result.method, Some(Method::Script | Method::Both)))
            else {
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
