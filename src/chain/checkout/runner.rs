//! Runs work in scratch checkouts, and records its passes: scripted diffs, the after-run of `--check`, and `--build`.

use std::ffi::OsStr;
use std::fs;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use sha2::{Digest, Sha256};

use super::replay::replay;
use super::trial::{DEFAULT_JOBS, Pace, Probe, Trial};
use crate::chain::message::scripted_diff;
use crate::chain::observer::Observer;
use crate::error::{Context, Error, Fault, Result};
use crate::files;
use crate::git::{Commit, Repository};
use crate::run::child::{self, Ending, Limits};
use crate::run::interrupt::{self, Deferred};
use crate::run::pool::{self, Event};
use crate::run::scratch::{self, Purpose, Scratches};
use crate::text::{code, fenced};

#[derive(Clone, Copy)]
pub enum Task<'a> {
    Replay,
    Check(&'a OsStr),
    Build(&'a OsStr),
}

impl Task<'_> {
    fn noun(self) -> &'static str {
        match self {
            Self::Replay => "proof",
            Self::Check(_) => "check",
            Self::Build(_) => "build",
        }
    }
}

pub struct Runner<'a> {
    repository: &'a Repository,
    task: Task<'a>,
    scratches: Scratches<'a>,
}

impl<'a> Runner<'a> {
    pub fn new(repository: &'a Repository, task: Task<'a>) -> Self {
        let purpose = if matches!(task, Task::Replay) { Purpose::Replay } else { Purpose::Check };
        Self { repository, task, scratches: Scratches::new(repository, purpose) }
    }

    pub fn run_once(&self, commit: &Commit, limits: &Limits, probe: &mut Probe) -> Result<Trial> {
        let (trial, home) = (self.attempt(commit, limits, probe)?, scratch::home(self.repository));
        if trial.failure.is_some() && trial.ending.is_some() && files::is_on_a_full_disk(&home) {
            let (commit, home) = (commit.id.short(), home.display());
            return Err(Error::new(format!(
                "the run for {commit} failed, and the disk that holds {home} is full"
            ))
            .hint("`git verify-chain clean` deletes the scratch checkouts")
            .caused_by(Some(Fault::FullDisk)));
        }
        Ok(trial)
    }

    fn attempt(&self, commit: &Commit, limits: &Limits, probe: &mut Probe) -> Result<Trial> {
        let (Task::Check(check) | Task::Build(check)) = self.task else {
            return replay(self.repository, &self.scratches, commit, limits, probe);
        };
        self.scratches.with(commit, |scratch| {
            let mut command = scratch.command(&["sh".as_ref(), "-c".as_ref(), check]);
            let finished =
                child::run(probe.prepare(&mut command), limits, |stream, chunk| probe.hear(stream, chunk))
                    .context(|| "cannot start sh".into())?;
            let failure = || {
                format!(
                    "the {} {} {}; output tail:\n\n{}",
                    self.task.noun(),
                    code(check.display()),
                    finished.ending.describe(),
                    fenced(&finished.tail)
                )
            };
            Ok(Trial::ran(&finished, (!finished.ending.is_success()).then(failure)))
        })
    }

    /// A pass is an empty file, so recording one needs no lock and cannot be half done.
    fn pass_file(&self, commit: &Commit) -> PathBuf {
        let key = match self.task {
            Task::Replay => format!("replay {}", commit.id).into_bytes(),
            Task::Check(check) | Task::Build(check) => {
                [format!("check {} ", commit.tree).as_bytes(), check.as_encoded_bytes()].concat()
            }
        };
        self.repository.state_dir().join("passes").join(hex::encode(Sha256::digest(key)))
    }

    fn run_and_record(&self, commit: &Commit, limits: &Limits, skip_passed: bool) -> Result<Trial> {
        let file = self.pass_file(commit);
        if skip_passed && file.is_file() {
            return Ok(Trial { ending: None, failure: None, elapsed: Duration::ZERO, cached: true });
        }
        let mut trial = self.run_once(commit, limits, &mut Probe::default())?;
        match &mut trial.failure {
            // A pass that cannot be recorded only runs again.
            None => {
                drop(file.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&file, "")))
            }
            Some(_) if trial.ending == Some(Ending::Cancelled) => {}
            Some(failure) => {
                if let Some(error) = fs::remove_file(&file).err().filter(|_| file.is_file()) {
                    *failure += &format!(
                        "\n\nAn older pass remains ({error}). Delete {} before you use `--skip-passed`.",
                        code(file.display())
                    );
                }
            }
        }
        Ok(trial)
    }

    /// `None` for a commit whose turn did not come, or was cut short.
    pub fn run_all(
        &self,
        commits: &[&Commit],
        pace: Pace,
        observer: &mut dyn Observer,
    ) -> Result<Vec<Option<Trial>>> {
        let failed = AtomicBool::new(false);
        let stopped = || interrupt::received().is_some() || failed.load(Ordering::SeqCst);
        let limits = Limits { timeout: pace.timeout, cancelled: &stopped };
        let work = |commit: &&Commit| {
            let trial = self.run_and_record(commit, &limits, pace.skip_passed);
            failed.fetch_or(
                trial.as_ref().map_or(true, |trial| pace.fail_fast && trial.failure.is_some()),
                Ordering::SeqCst,
            );
            trial
        };
        let (mut trials, mut outcome): (Vec<Option<Trial>>, _) =
            (commits.iter().map(|_| None).collect(), Ok(()));
        let signals = Deferred::begin();
        pool::run(commits, pace.jobs.unwrap_or(DEFAULT_JOBS.min(pool::cores())), stopped, work, |event| {
            match event {
                Event::Started(index) => observer.started(commits[index].id),
                Event::Finished(_, Err(error)) => outcome = Err(error),
                Event::Finished(_, Ok(trial)) if trial.ending == Some(Ending::Cancelled) => {}
                Event::Finished(index, Ok(trial)) => {
                    observer.finished(
                        self.task.noun(),
                        commits[index].id,
                        trial.failure.is_none(),
                        trial.cached,
                    );
                    trials[index] = Some(trial);
                }
            }
        })?;
        signals.end().and(outcome).map(|()| trials)
    }
}

/// For each commit that has markers, what replaying its script gave.
pub fn replay_all(
    repository: &Repository,
    commits: &[Commit],
    pace: Pace,
    observer: &mut dyn Observer,
) -> Result<Vec<Option<Trial>>> {
    let scripted: Vec<&Commit> = commits.iter().filter(|commit| scripted_diff::has_markers(commit)).collect();
    let mut trials = Runner::new(repository, Task::Replay).run_all(&scripted, pace, observer)?.into_iter();
    Ok(commits
        .iter()
        .map(|commit| scripted_diff::has_markers(commit).then(|| trials.next()).flatten().flatten())
        .collect())
}
