//! Takes a study's samples, each in a fresh process.

use std::ffi::OsString;
use std::hash::{BuildHasher, RandomState};
use std::process::Command;
use std::time::Instant;

use super::sample::{Sample, Subject};
use super::transcript::{Normaliser, Transcript};
use crate::chain::checkout::runner::{Runner, Task};
use crate::chain::checkout::trial::{DEFAULT_JOBS, Probe};
use crate::chain::judge::options::Options;
use crate::chain::message::accepted::Accepted;
use crate::chain::observer::Observer;
use crate::chain::proof_scripts::script::{self, Outcome};
use crate::chain::verdict::Verdict;
use crate::error::{Context, Error, Result};
use crate::git::{Commit, Repository};
use crate::run::child::{self, Ending, Limits, Stream};
use crate::run::interrupt::{self, Deferred};
use crate::run::pool::{self, Event};
use crate::run::python::Python;
use crate::run::scratch;

pub struct Sampler<'a> {
    repository: &'a Repository,
    options: &'a Options,
    variants: &'a [OsString],
    replays: Runner<'a>,
    checks: Runner<'a>,
}

/// Whether it passed, and how its process ended if it had one.
type Attempt = Result<(bool, Option<Ending>)>;

impl<'a> Sampler<'a> {
    pub fn new(repository: &'a Repository, options: &'a Options, variants: &'a [OsString]) -> Self {
        let check = Task::Check(options.check.as_deref().unwrap_or_default());
        Self {
            repository,
            options,
            variants,
            replays: Runner::new(repository, Task::Replay),
            checks: Runner::new(repository, check),
        }
    }

    /// `runs` samples of each subject in turn.
    pub fn take_all(
        &self,
        planned: &[(&Commit, Subject)],
        runs: usize,
        observer: &mut dyn Observer,
    ) -> Result<Vec<Sample>> {
        let stopped = || interrupt::received().is_some();
        let limits = Limits { timeout: self.options.pace.timeout, cancelled: &stopped };
        let needed = self
            .variants
            .iter()
            .filter(|_| planned.iter().any(|(_, subject)| matches!(subject, Subject::Script(_))));
        let pythons: Vec<Result<Python>> =
            needed.map(|name| Python::resolve(name, self.repository, &limits)).collect();
        // One variant that cannot start is a result, and none that can is bad set-up.
        if let (true, Some(Err(error))) = (pythons.iter().all(Result::is_err), pythons.first()) {
            return Err(error.clone());
        }
        let normaliser = Normaliser::new(&scratch::home(self.repository))?;
        let tasks: Vec<_> = planned.iter().flat_map(|plan| (0..runs).map(move |run| (plan, run))).collect();
        let first_seed = RandomState::new().hash_one(runs) as u32 % (u32::MAX / 2) + 1;
        let work = |((commit, subject), run): &(&(&Commit, Subject), usize)| {
            let python = pythons
                .iter()
                .zip(self.variants)
                .cycle()
                .nth(*run)
                .filter(|_| matches!(subject, Subject::Script(_)));
            let (mut transcript, hash_seed, started) =
                (Transcript::new(&normaliser), first_seed + *run as u32, Instant::now());
            let mut listener = |stream: Stream, chunk: &[u8]| transcript.hear(stream, chunk);
            let mut probe = Probe {
                variables: vec![("PYTHONHASHSEED", hash_seed.to_string())],
                listener: Some(&mut listener),
            };
            let attempt =
                self.attempt(commit, subject, python.map(|(python, _)| python), &limits, &mut probe);
            let variant = python.map(|(_, name)| name.to_string_lossy().into_owned());
            Sample {
                run: run + 1,
                variant,
                hash_seed,
                seconds: started.elapsed().as_millis() as f64 / 1000.0,
                ..sample(attempt, subject, transcript)
            }
        };

        observer.planned(tasks.len());
        let mut samples: Vec<Option<Sample>> = tasks.iter().map(|_| None).collect();
        let signals = Deferred::begin();
        pool::run(
            &tasks,
            self.options.pace.jobs.unwrap_or(DEFAULT_JOBS),
            stopped,
            work,
            |event| match event {
                Event::Started(task) => observer.started(tasks[task].0.0.id),
                Event::Finished(task, sample) => {
                    let (id, label) = (tasks[task].0.0.id, format!("run {}/{runs}", sample.run));
                    match (sample.verdict, &sample.error) {
                        (Some(verdict), _) => {
                            observer.finished(&label, id, verdict == Verdict::Pass.name(), false)
                        }
                        (_, error) => {
                            observer.advanced(id);
                            observer.note(&format!(
                                "{label} of {}: {}",
                                id.short(),
                                error.as_deref().unwrap_or_default()
                            ));
                        }
                    }
                    samples[task] = Some(sample);
                }
            },
        )?;
        signals.end().map(|()| samples.into_iter().flatten().collect())
    }

    fn attempt(
        &self,
        commit: &Commit,
        subject: &Subject,
        python: Option<&Result<Python>>,
        limits: &Limits,
        probe: &mut Probe,
    ) -> Attempt {
        let runner = match (subject, python) {
            (Subject::Absent(why), _) => return Err(Error::new(*why)),
            (Subject::Script(path), Some(Ok(python))) => {
                let run = script::run(path, python, self.repository, limits, probe);
                let ending = run
                    .ending
                    .ok_or_else(|| Error::new(format!("{} could not be started", path.display())))?;
                return Ok((matches!(run.outcome, Outcome::Passed(_)), Some(ending)));
            }
            (_, Some(Err(error))) => return Err(error.clone()),
            (Subject::ScriptedDiff, _) => &self.replays,
            (Subject::Check, _) => &self.checks,
            _ => return self.prove(commit, limits, probe),
        };
        runner.run_once(commit, limits, probe).map(|trial| (trial.failure.is_none(), trial.ending))
    }

    /// The built-in prover too gets a process of its own, with its own threads and memory.
    fn prove(&self, commit: &Commit, limits: &Limits, probe: &mut Probe) -> Attempt {
        let mut command =
            Command::new(std::env::current_exe().context(|| "cannot find this program".into())?);
        command
            .args([
                "prove",
                "--no-scripted-diff",
                "--no-build",
                "--no-color",
                &commit.id.to_string(),
                "--repo-root",
            ])
            .arg(&self.repository.root);
        if let Accepted::Exactly(kinds) = self.options.accepted {
            command.args(["--accept", &kinds.option()]);
        }
        let finished =
            child::run(probe.prepare(&mut command), limits, |stream, chunk| probe.hear(stream, chunk))
                .context(|| "cannot start the prover".into())?;
        match finished.ending {
            Ending::Exited(status) if status.code() == Some(2) => {
                let said = finished.tail.lines().find_map(|line| line.strip_prefix("error: "));
                Err(Error::new(said.unwrap_or(&finished.tail)))
            }
            ending => Ok((ending.is_success(), Some(ending))),
        }
    }
}

fn sample(attempt: Attempt, subject: &Subject, mut transcript: Transcript) -> Sample {
    let (fingerprint, lines, [stdout, stderr]) = transcript.finish();
    let ending = attempt.as_ref().ok().and_then(|(_, ending)| *ending);
    let passed = match attempt {
        Ok((_, Some(ending @ (Ending::TimedOut(_) | Ending::Cancelled)))) => Err(ending.describe()),
        other => other.map(|(passed, _)| passed).map_err(|error| error.to_string()),
    };
    if matches!(subject, Subject::Builtin) {
        let residue = lines
            .iter()
            .skip_while(|line| line.trim() != "residue:")
            .filter_map(|line| line.strip_prefix("    "));
        transcript.clues.paths.extend(
            residue
                .filter(|line| !line.starts_with(' '))
                .filter_map(|line| Some(line.split_once(':')?.0.to_owned())),
        );
    }
    let how = match ending {
        Some(ending) if ending.is_success() && matches!(subject, Subject::Script(_)) => {
            "no verdict line".to_owned()
        }
        ending => ending.map_or("not run".to_owned(), Ending::describe),
    };
    Sample {
        run: 0,
        variant: None,
        hash_seed: 0,
        verdict: passed.as_ref().ok().map(|passed| Verdict::of(*passed).name()),
        root_cause: (passed == Ok(false)).then(|| transcript.clues.describe(&how)),
        transcript: passed.is_ok().then_some(fingerprint),
        error: passed.err(),
        ending: ending.map(Ending::describe),
        seconds: 0.0,
        stdout,
        stderr,
        truncated: transcript.is_truncated,
        lines,
    }
}
