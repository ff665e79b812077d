//! Judges any commits, labelled or not.

use super::checkout::build::{self, Build, Builder};
use super::checkout::runner;
use super::checkout::trial::Pace;
use super::message::accepted::{Accepted, Decision};
use super::message::scripted_diff;
use super::method::Method;
use super::observer::Observer;
use crate::error::Result;
use crate::git::{Commit, Repository};
use crate::prover::Prover;
use crate::prover::findings::{Findings, Residue};
use crate::run::pool::{self, Event};

pub struct Ruling {
    pub commit: Commit,
    pub method: Method,
    pub passed: bool,
    pub findings: Findings,
    pub build: Build,
    /// Markdown: why a scripted diff or a build failed, or that it was not tried.
    pub detail: String,
}

pub fn of(
    repository: &Repository,
    commits: Vec<Commit>,
    pace: Pace,
    scripted_diff: bool,
    accepted: Accepted,
    builder: Option<Builder>,
    observer: &mut dyn Observer,
) -> Result<Vec<Ruling>> {
    observer.planned(commits.len());
    let trials = if scripted_diff {
        runner::replay_all(repository, &commits, pace, observer)?
    } else {
        commits.iter().map(|_| None).collect()
    };
    let mut rulings: Vec<Option<Ruling>> = Vec::new();
    for (commit, trial) in commits.iter().zip(trials) {
        rulings.push(trial.map(|trial| {
            let residue = trial
                .failure
                .iter()
                .map(|_| Residue::of_the_commit("its script does not make this commit"))
                .collect();
            let (passed, detail) = (trial.failure.is_none(), trial.failure.unwrap_or_default());
            Ruling {
                commit: commit.clone(),
                method: Method::ScriptedDiff,
                passed,
                findings: Findings { residue, ..Findings::default() },
                build: Build::NEEDLESS,
                detail,
            }
        }));
    }
    let others: Vec<usize> = (0..commits.len()).filter(|index| rulings[*index].is_none()).collect();
    let jobs = pace.jobs.unwrap_or_else(pool::cores);
    let (prover, mut outcome) = (Prover::new(repository, others.len(), jobs), Ok(()));
    pool::run(
        &others,
        jobs,
        || false,
        |index| accepted.judge(&prover, &commits[*index]),
        |event| match event {
            Event::Started(task) => observer.started(commits[others[task]].id),
            Event::Finished(_, Err(error)) => outcome = Err(error),
            Event::Finished(task, Ok(Decision { judgement, advice })) => {
                let (commit, passed) = (commits[others[task]].clone(), judgement.is_pure());
                observer.advanced(commit.id);
                let build = Build::for_judgement(&judgement);
                let detail = if build.is_awaited() {
                    build::HINT
                } else if !passed && scripted_diff::has_markers(&commit) {
                    "Its message has a script, which `--scripted-diff` would run."
                } else {
                    advice.as_deref().unwrap_or_default()
                };
                rulings[others[task]] = Some(Ruling {
                    commit,
                    method: Method::Builtin,
                    passed,
                    findings: judgement.findings().clone(),
                    build,
                    detail: detail.to_owned(),
                });
            }
        },
    )?;
    outcome?;
    let mut rulings: Vec<Ruling> = rulings.into_iter().flatten().collect();
    if let Some(builder) = builder {
        settle(repository, &mut rulings, builder, observer)?;
    }
    Ok(rulings)
}

fn settle(
    repository: &Repository,
    rulings: &mut [Ruling],
    builder: Builder,
    observer: &mut dyn Observer,
) -> Result<()> {
    let waiting: Vec<&mut Ruling> = rulings.iter_mut().filter(|ruling| ruling.build.is_awaited()).collect();
    let commits: Vec<&Commit> = waiting.iter().map(|ruling| &ruling.commit).collect();
    let trials = builder.run(repository, &commits, observer)?;
    for (ruling, trial) in waiting.into_iter().zip(trials) {
        let Some(trial) = trial else { continue };
        ruling.build.settle(&trial, &mut ruling.findings);
        (ruling.passed, ruling.detail) =
            (ruling.findings.residue.is_empty(), trial.failure.unwrap_or_default());
    }
    Ok(())
}
