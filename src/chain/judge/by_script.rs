//! Runs a chain's proof scripts on the pool, and keeps the cache in step with them.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::options::Options;
use crate::chain::checkout::trial::{DEFAULT_JOBS, Probe};
use crate::chain::observer::Observer;
use crate::chain::proof_scripts::cache::{self, Cache, Change};
use crate::chain::proof_scripts::fingerprint::{FileState, Surroundings};
use crate::chain::proof_scripts::script::{self, Outcome, ScriptRun};
use crate::chain::verdict::{CommitResult, Verdict};
use crate::error::Result;
use crate::git::Repository;
use crate::run::child::Limits;
use crate::run::interrupt::{self, Deferred};
use crate::run::pool::{self, Event};
use crate::run::python::Python;

/// How much finished work a `kill -9` can cost. Each save rewrites the whole file, so a large
/// cache is saved less often, to keep saving under a fiftieth of the run.
const SAVE_INTERVAL: Duration = Duration::from_secs(2);
const RUN_TIME_PER_SAVE_TIME: u32 = 50;

/// A commit that awaits its script's result.
#[derive(Clone, Copy)]
pub struct Pending<'a> {
    /// Its place in the chain.
    pub index: usize,
    pub script: &'a Path,
}

pub struct Proofs<'a> {
    repository: &'a Repository,
    folder: &'a Path,
    options: &'a Options,
    results: &'a mut [CommitResult],
    observer: &'a mut dyn Observer,
    /// `None` if they cannot be read, in which case no pass is reused or recorded.
    surroundings: Option<Surroundings>,
    unsaved: Vec<Change>,
    next_save: Instant,
}

impl<'a> Proofs<'a> {
    pub fn new(
        repository: &'a Repository,
        folder: &'a Path,
        options: &'a Options,
        results: &'a mut [CommitResult],
        observer: &'a mut dyn Observer,
    ) -> Self {
        let surroundings = Surroundings::read(folder)
            .inspect_err(|error| {
                observer.note(&format!("not using the cache: cannot read the proof folder: {error}"))
            })
            .ok();
        let next_save = Instant::now() + SAVE_INTERVAL;
        Self { repository, folder, options, results, observer, surroundings, unsaved: Vec::new(), next_save }
    }

    /// Decides each pending commit.
    pub fn run(mut self, mut pending: Vec<Pending<'a>>) -> Result<()> {
        if self.options.pace.skip_passed {
            let cache = Cache::load(&self.repository.common_dir);
            pending.retain(|proof| !self.reuse(&cache, *proof));
        }
        if pending.is_empty()
            || (self.options.pace.fail_fast && self.results.iter().any(CommitResult::has_failed))
        {
            return Ok(());
        }
        let signals = Deferred::begin();
        let outcome = self.run_scripts(&pending);
        self.save();
        signals.end().and(outcome)
    }

    fn reuse(&mut self, cache: &Cache, proof: Pending) -> bool {
        let result = &mut self.results[proof.index];
        let state = FileState::read(proof.script).ok();
        let fingerprint =
            state.and_then(|state| self.surroundings.as_ref()?.fingerprint(proof.script, &state));
        result.cached = fingerprint.is_some_and(|fingerprint| cache.has_pass(result.id, &fingerprint));
        if result.cached {
            result.prove(Verdict::Pass, "reused this machine's earlier PASS (--skip-passed)".to_owned());
            self.observer.finished("proof", result.id, result.verdict().is_ok(), result.cached);
        }
        result.cached
    }

    fn run_scripts(&mut self, pending: &[Pending<'a>]) -> Result<()> {
        let (repository, options) = (self.repository, self.options);
        let failed = AtomicBool::new(false);
        let stopped =
            || interrupt::received().is_some() || (options.pace.fail_fast && failed.load(Ordering::SeqCst));
        let limits = Limits { timeout: options.pace.timeout, cancelled: &stopped };
        let python = Python::resolve(&options.python, repository, &limits)?;
        let run = |proof: &Pending, is_retry: bool| {
            let run = script::run(proof.script, &python, repository, &limits, &mut Probe::default());
            // Set on the worker, so that it does not take another task first.
            if matches!(run.outcome, Outcome::Failed { lost_worktree_race, .. } if is_retry || !lost_worktree_race)
            {
                failed.store(true, Ordering::SeqCst);
            }
            run
        };

        let mut raced = Vec::new();
        pool::run(
            pending,
            options.pace.jobs.unwrap_or(DEFAULT_JOBS),
            stopped,
            |proof| run(proof, false),
            |event| match event {
                Event::Finished(
                    task,
                    ScriptRun { outcome: Outcome::Failed { lost_worktree_race: true, .. }, .. },
                ) => {
                    raced.push(pending[task]);
                }
                event => self.observe(pending, event),
            },
        )?;
        pool::run(
            &raced,
            1,
            stopped,
            |proof| run(proof, true),
            |event| {
                if let Event::Started(task) = event {
                    let note = "retried alone, because its first run met git's own error from concurrent `git worktree` calls";
                    self.results[raced[task].index].notes.push(note.to_owned());
                }
                self.observe(&raced, event);
            },
        )
    }

    fn observe(&mut self, tasks: &[Pending], event: Event<ScriptRun>) {
        match event {
            Event::Started(task) => self.observer.started(self.results[tasks[task].index].id),
            Event::Finished(task, run) => self.finish(tasks[task], run),
        }
    }

    fn finish(&mut self, proof: Pending, run: ScriptRun) {
        let result = &mut self.results[proof.index];
        let (verdict, detail, pass) = match run.outcome {
            Outcome::Passed(state) => {
                let pass =
                    state.and_then(|state| self.surroundings.as_ref()?.fingerprint(proof.script, &state));
                (Verdict::Pass, String::new(), pass)
            }
            Outcome::Failed { detail, .. } => (Verdict::Fail, detail, None),
            Outcome::Cancelled => return,
        };
        result.prove(verdict, detail);
        result.elapsed += run.elapsed;
        self.unsaved.push((result.id, pass));
        self.observer.finished("proof", result.id, result.verdict().is_ok(), result.cached);
        if Instant::now() >= self.next_save {
            self.save();
        }
    }

    fn save(&mut self) {
        let started = Instant::now();
        let mut changes = std::mem::take(&mut self.unsaved);
        if changes.is_empty() {
            return;
        }
        if Surroundings::read(self.folder).ok() != self.surroundings {
            // There is no telling which version of the helpers these passes ran with.
            changes.retain(|(_, pass)| pass.is_none());
        }
        if let Err(error) = Cache::update(&self.repository.common_dir, &changes) {
            let path = cache::path(&self.repository.common_dir);
            self.observer
                .note(&format!("could not write the passed-proof cache {}: {error}", path.display()));
            // Deleting needs no space, and a pass that was to be evicted must not be reused.
            if changes.iter().any(|(_, pass)| pass.is_none()) && path.is_file() {
                self.observer.note(match std::fs::remove_file(&path) {
                    Ok(()) => "deleted it, since it may hold an older pass of a proof that failed",
                    Err(_) => "it may hold an older pass of a proof that failed: delete it before you use --skip-passed",
                });
            }
        }
        self.next_save = Instant::now() + SAVE_INTERVAL.max(started.elapsed() * RUN_TIME_PER_SAVE_TIME);
    }
}
