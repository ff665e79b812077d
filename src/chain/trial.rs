//! Work that runs in scratch checkouts: scripted diffs, the after-run of `--check`, and `--build`.

use std::ffi::OsStr;
use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use sha2::{Digest, Sha256};

use super::proofs::DEFAULT_JOBS;
use super::scripted;
use super::verify::Observer;
use crate::error::{Context, Error, Result};
use crate::files;
use crate::git::{Commit, Repository};
use crate::run::child::{self, Ending, Finished, Limits, Stream};
use crate::run::interrupt::{self, Deferred};
use crate::run::pool::{self, Event};
use crate::run::scratch::{self, Purpose, Scratches};
use crate::text::{code, fenced};

type Listener<'a> = &'a mut dyn FnMut(Stream, &[u8]);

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

pub struct Trial {
    /// `None` if nothing ran.
    pub ending: Option<Ending>,
    /// Markdown; `None` for a pass.
    pub failure: Option<String>,
    pub elapsed: Duration,
    pub cached: bool,
}

impl Trial {
    pub(super) fn refused(why: String) -> Self {
        Self { ending: None, failure: Some(why), elapsed: Duration::ZERO, cached: false }
    }

    pub(super) fn ran(finished: &Finished, failure: Option<String>) -> Self {
        Self { ending: Some(finished.ending), failure, elapsed: finished.elapsed, cached: false }
    }
}

/// What a study adds to a run: variables, and a record of all its output.
#[derive(Default)]
pub struct Probe<'a> {
    pub variables: Vec<(&'static str, String)>,
    pub listener: Option<Listener<'a>>,
}

impl Probe<'_> {
    pub fn prepare<'c>(&self, command: &'c mut Command) -> &'c mut Command {
        command.envs(self.variables.iter().map(|(name, value)| (name, value)))
    }

    pub fn hear(&mut self, stream: Stream, chunk: &[u8]) {
        self.listener.iter_mut().for_each(|listener| listener(stream, chunk));
    }
}

pub struct Runner<'a> {
    repository: &'a Repository,
    task: Task<'a>,
    scratches: Scratches<'a>,
}

/// How to run a task on many commits.
#[derive(Clone, Copy)]
pub struct Pace {
    /// `None` leaves it to the kind of work.
    pub jobs: Option<usize>,
    pub timeout: Option<Duration>,
    pub skip_passed: bool,
    pub fail_fast: bool,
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
            .hint("`git verify-chain clean` deletes the scratch checkouts"));
        }
        Ok(trial)
    }

    fn attempt(&self, commit: &Commit, limits: &Limits, probe: &mut Probe) -> Result<Trial> {
        let (Task::Check(check) | Task::Build(check)) = self.task else {
            return scripted::replay(self.repository, &self.scratches, commit, limits, probe);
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
    let scripted: Vec<&Commit> = commits.iter().filter(|commit| scripted::has_markers(commit)).collect();
    let mut trials = Runner::new(repository, Task::Replay).run_all(&scripted, pace, observer)?.into_iter();
    Ok(commits
        .iter()
        .map(|commit| scripted::has_markers(commit).then(|| trials.next()).flatten().flatten())
        .collect())
}
