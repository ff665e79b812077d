//! Fast-forwards a target to a verified chain, in steps that can be resumed or undone.

use std::time::SystemTime;

use super::claim::{Claim, Series};
use super::journal::{self, Journal, Record, short};
use super::reconcile::{Reconciliation, reconcile};
use super::teardown;
use crate::chain::verdict::ChainResult;
use crate::error::{Error, Result};
use crate::git::{ObjectId, Repository};
use crate::prover::Prover;
use crate::text;

const RECOVERY: &str =
    "`git verify-chain land --resume` finishes the landing, and `git verify-chain land --abort` undoes it";

/// What a landing did.
#[derive(Default)]
pub struct Outcome {
    pub reconciliation: Option<Reconciliation>,
    pub steps: Vec<String>,
    /// Why it stopped short, with the way to recover.
    pub stop: Option<Error>,
}

pub struct Landing<'a> {
    repository: &'a Repository,
    journal: Journal,
    record: Record,
}

/// Both tips, pinned.
pub struct Proposal {
    pub target: String,
    pub old: ObjectId,
    pub new: ObjectId,
    pub excluded: Vec<Series>,
    pub branch_to_delete: Option<String>,
}

fn check_worktrees(repository: &Repository, target: &str, from: ObjectId, to: ObjectId) -> Result<()> {
    let worktrees = repository.worktrees_on(target)?;
    let elsewhere = repository.operation_in_progress_on(target);
    let here = worktrees
        .iter()
        .map(|worktree| worktree.operation_in_progress(target))
        .collect::<Result<Vec<_>>>()?;
    if let Some(command) = here.into_iter().flatten().chain(elsewhere).next() {
        return Err(Error::new(format!("a {command} of {} is in progress", short(target)))
            .hint("finish or abort that first"));
    }
    worktrees.iter().try_for_each(|worktree| worktree.check_way(from, to))
}

impl<'a> Landing<'a> {
    /// Refuses now whatever can be refused before the chain is verified. It changes nothing.
    pub fn propose(repository: &'a Repository, journal: Journal, proposal: Proposal) -> Result<Self> {
        let Proposal { target, old, new, excluded, branch_to_delete } = proposal;
        check_worktrees(repository, &target, old, new)?;
        let checkouts =
            branch_to_delete.as_ref().map(|branch| repository.worktrees_on(branch)).transpose()?;
        let linked = checkouts
            .into_iter()
            .flatten()
            .filter(|worktree| worktree.is_linked && worktree.path.to_str().is_some());
        let record = Record {
            version: journal::VERSION,
            id: format!(
                "{}-{}",
                SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis(),
                std::process::id()
            ),
            excluded: excluded
                .iter()
                .map(|series| series.commits().iter().map(|commit| commit.id).collect())
                .collect(),
            worktrees: linked.map(|worktree| worktree.path).collect(),
            branch: branch_to_delete,
            target,
            old,
            new,
        };
        Ok(Self { repository, journal, record })
    }

    /// The lock, if no landing is unfinished.
    pub fn make_way(repository: &Repository) -> Result<Journal> {
        let journal = Journal::lock(repository)?;
        match journal.read()? {
            Some(record) => {
                Err(Error::new(format!("a landing on {} is unfinished", short(&record.target)))
                    .hint(RECOVERY))
            }
            None => Ok(journal),
        }
    }

    pub fn unfinished(repository: &'a Repository) -> Result<Self> {
        let journal = Journal::lock(repository)?;
        let record = journal.read()?.ok_or_else(|| {
            Error::new("no landing is unfinished")
                .hint("start one with `git verify-chain land --target BRANCH`")
        })?;
        Ok(Self { repository, journal, record })
    }

    fn reconcile_with(&self, tip: ObjectId) -> Result<Reconciliation> {
        let (repository, record) = (self.repository, &self.record);
        let approved = Series::new(repository.commits_between(&[record.old], record.new)?, "the landing")?;
        let series = |ids: &Vec<ObjectId>| {
            Series::new(ids.iter().map(|id| repository.commit(*id)).collect::<Result<_>>()?, "an exclusion")
        };
        let excluded = record.excluded.iter().map(series).collect::<Result<_>>()?;
        reconcile(repository, &Claim::new(repository, vec![approved], excluded, Some(record.old))?, tip)
    }

    fn reflog_message(&self) -> String {
        format!("verify-chain land {}", self.record.id)
    }

    pub fn begin(self, chain: &ChainResult) -> Result<Outcome> {
        let refused =
            |why: &str, step: &str| Some(Error::new(format!("{why}, so nothing was changed")).hint(step));
        if !chain.passed() || chain.branch.id != self.record.new {
            return Ok(Outcome {
                stop: refused("the chain does not verify", "mend the commits that fail, and land again"),
                ..Outcome::default()
            });
        }
        let proposed = self.reconcile_with(self.record.new)?;
        if proposed.gate().is_none() {
            let stop = refused(
                "the proposed tip does not reconcile",
                "take the excluded changes out and land again, or exclude a commit without the parts that are to stay",
            );
            return Ok(Outcome { reconciliation: Some(proposed), stop, ..Outcome::default() });
        }
        self.repository.check_connected(self.record.old, self.record.new)?;
        // The proofs took time.
        check_worktrees(self.repository, &self.record.target, self.record.old, self.record.new)?;
        self.journal.write(&self.record)?;
        self.advance().map_err(|error| self.with_recovery(error))
    }

    fn with_recovery(&self, error: Error) -> Error {
        if matches!(self.journal.read(), Ok(None)) { error } else { error.hint(RECOVERY) }
    }

    pub fn resume(self) -> Result<Outcome> {
        let resume = || {
            let tip = self.repository.tip_of(&self.record.target)?;
            if tip == Some(self.record.new) {
                self.clear_remnants()?;
            }
            if tip != Some(self.record.old) {
                return self.finish(Vec::new());
            }
            let proposed = self.reconcile_with(self.record.new)?;
            if proposed.gate().is_none() {
                return Ok(Outcome {
                    reconciliation: Some(proposed),
                    stop: Some(self.gate_failure()),
                    ..Outcome::default()
                });
            }
            check_worktrees(self.repository, &self.record.target, self.record.old, self.record.new)?;
            self.advance()
        };
        resume().map_err(|error| self.with_recovery(error))
    }

    fn clear_remnants(&self) -> Result<()> {
        let Record { target, old, new, .. } = &self.record;
        self.repository
            .worktrees_on(target)?
            .iter()
            .try_for_each(|worktree| worktree.clear_remnants([*old, *new]))
    }

    fn advance(&self) -> Result<Outcome> {
        let Record { target, old, new, .. } = &self.record;
        if let Err(error) = self.repository.move_ref(target, *old, *new, &self.reflog_message()) {
            if self.has_moved_the_target()? {
                return Err(error);
            }
            self.journal.close()?;
            let error = error.during(format!("{} was not moved", short(target)));
            if self.repository.tip_of(target)? == Some(*old) {
                return Err(error.hint("nothing was changed; mend that and land again"));
            }
            let stop =
                error.hint("nothing was changed; if it has new commits, rebase onto them and land again");
            return Ok(Outcome { stop: Some(stop), ..Outcome::default() });
        }
        self.finish(vec![format!("moved {} from {} to {}", short(target), old.short(), new.short())])
    }

    fn has_moved_the_target(&self) -> Result<bool> {
        let target = &self.record.target;
        Ok(self.repository.tip_of(target)? == Some(self.record.new)
            && self.repository.last_move_of(target)? == self.reflog_message())
    }

    fn gate_failure(&self) -> Error {
        Error::new(format!("{} does not reconcile, so nothing more was changed and nothing was deleted", short(&self.record.target)))
            .hint("mend the target and run `git verify-chain land --resume`, or give up with `git verify-chain land --abort`")
    }

    fn finish(&self, mut steps: Vec<String>) -> Result<Outcome> {
        let (repository, Record { target, old, new, .. }) = (self.repository, &self.record);
        let current = || {
            repository
                .tip_of(target)?
                .ok_or_else(|| Error::new(format!("{} no longer exists", short(target))))
        };
        let (tip, worktrees) = (current()?, repository.worktrees_on(target)?);
        let in_doubt = if tip == *new || worktrees.is_empty() { None } else { self.may_be_undone_by(tip)? };
        // Whoever moved the target further answers for its files.
        for worktree in worktrees.iter().filter(|_| tip == *new) {
            worktree.bring_along(*old, *new)?;
            steps.push(format!("updated the worktree at {}", worktree.path.display()));
        }
        let reconciliation = self.reconcile_with(current()?)?;
        let stop = match reconciliation.gate() {
            None => Some(self.gate_failure()),
            Some(_) if in_doubt.is_some() => self.journal.close().map(|()| in_doubt)?,
            Some(gate) => {
                let outside = repository.detached_from_its_worktree()?;
                let kept = teardown::run(&outside, &gate, &self.record, &mut steps).map_err(|error| {
                    error.hint(format!("{} has landed, and only the teardown is left", short(target)))
                })?;
                self.journal.close()?;
                kept.map(|error| error.hint("the landing itself is complete"))
            }
        };
        Ok(Outcome { reconciliation: Some(reconciliation), steps, stop })
    }

    /// A commit that was made before the worktree had the landed files takes them back without a word.
    fn may_be_undone_by(&self, tip: ObjectId) -> Result<Option<Error>> {
        let (repository, Record { target, old, new, .. }) = (self.repository, &self.record);
        let later = repository.commits_between(&[*new], tip)?;
        let Some(next) = later.iter().find(|commit| commit.parents.first() == Some(new)) else {
            return Ok(None);
        };
        let prover = Prover::new(repository, 1, 1);
        let landed =
            prover.changed_entries([repository.commit(*old)?.tree, repository.commit(*new)?.tree])?;
        let touched = prover.changed_paths(next)?.into_iter().filter(|path| landed.contains_key(path));
        let (paths, next) = (text::some_of(touched.map(|path| path.to_string())), next.id.short());
        Ok((!paths.is_empty()).then(|| {
            Error::new(format!(
                "{next} changed {paths} on {} while the landing was unfinished, so nothing was deleted",
                short(target)
            ))
            .hint("if it was made before the worktree had the landed files, it undoes them")
            .hint(format!(
                "the landing is closed: read `git show {next}`, and restore what it should not have changed"
            ))
        }))
    }

    /// Restores the branch before it rewinds the target, so that no commit is ever without a ref.
    pub fn abort(self) -> Result<Outcome> {
        let (repository, Record { target, old, new, branch, worktrees, .. }) =
            (self.repository, &self.record);
        let (mut outcome, tip, is_ours) =
            (Outcome::default(), repository.tip_of(target)?, self.has_moved_the_target()?);
        if let Some(branch) = branch.as_ref().filter(|_| tip != Some(*old)) {
            if repository.tip_of(branch)?.is_none() {
                repository.create_ref(branch, *new, "verify-chain land --abort")?;
                outcome.steps.push(format!("restored {} at {}", short(branch), new.short()));
            }
            for worktree in
                repository.worktrees_on(branch)?.iter().filter(|own| worktrees.contains(&own.path))
            {
                // git adds none where it still lists one.
                let mend = if worktree.path.exists() {
                    Repository::mend_worktree
                } else {
                    Repository::remove_worktree
                };
                outcome.steps.extend(mend(repository, worktree).err().map(|error| error.to_string()));
            }
            for path in worktrees.iter().filter(|path| !path.exists()) {
                outcome.steps.push(match repository.add_worktree(path, branch) {
                    Ok(()) => format!("restored the worktree at {}", path.display()),
                    Err(error) => format!("could not restore the worktree at {}: {error}", path.display()),
                });
            }
        }
        if is_ours {
            // The files go first: while the target has not moved, running this again finishes the job.
            self.clear_remnants()?;
            check_worktrees(repository, target, *new, *old)?;
            repository
                .worktrees_on(target)?
                .iter()
                .try_for_each(|worktree| worktree.bring_along(*new, *old))?;
            repository.move_ref(target, *new, *old, "verify-chain land --abort")?;
            outcome.steps.push(format!("moved {} back to {}", short(target), old.short()));
        } else if tip != Some(*old) {
            let moved = format!("something else has moved {}, so it was left as it is", short(target));
            outcome.stop = Some(Error::new(moved).hint(format!(
                "the landing was from {} to {}, and is now closed; see `git reflog`",
                old.short(),
                new.short()
            )));
        }
        self.journal.close()?;
        outcome.steps.push("abandoned the landing".to_owned());
        Ok(outcome)
    }
}
