//! `prove`: the built-in prover on any commits.

use std::collections::HashSet;
use std::ffi::OsString;
use std::io;

use super::Outcome;
use crate::cli::options::{JOBS, PROVE_FORMAT};
use crate::cli::settings::Settings;
use crate::error::{Error, Result};
use crate::git::{Commit, Repository};
use crate::prover::Prover;
use crate::report::console::{self, Palette};
use crate::report::progress::Progress;
use crate::report::{json, prove};
use crate::run::pool::{self, Event};

pub fn run(settings: &Settings) -> Result<Outcome> {
    let (jobs, colour) = (settings.number(&JOBS)?.unwrap_or_else(pool::cores), settings.colour()?);
    let commits = commits(settings.repository, &settings.invocation.operands)?;
    let prover = Prover::new(settings.repository, commits.len(), jobs);

    let mut progress = Progress::new(colour);
    progress.expect(commits.len());
    let mut judgements = vec![None; commits.len()];
    pool::run(
        &commits,
        jobs,
        || false,
        |commit| prover.judge(commit),
        |event| match event {
            Event::Started(index) => progress.start(commits[index].id),
            Event::Finished(index, judgement) => {
                progress.finish(commits[index].id);
                judgements[index] = Some(judgement);
            }
        },
    )?;
    drop(progress);
    let judged = commits.into_iter().zip(judgements.into_iter().flatten());
    let judged = judged.map(|(commit, judgement)| Ok((commit, judgement?))).collect::<Result<Vec<_>>>()?;

    console::print(&match settings.choice(&PROVE_FORMAT)? {
        Some("json") => json::render_judgements(&judged),
        _ => prove::render(&judged, Palette::new(colour, &io::stdout())),
    })?;
    Ok(Outcome::of(judged.iter().all(|(_, judgement)| judgement.is_pure())))
}

/// Each commit once, in the order named.
pub(super) fn commits(repository: &Repository, names: &[OsString]) -> Result<Vec<Commit>> {
    let (mut commits, mut seen, head) = (Vec::new(), HashSet::new(), [OsString::from("HEAD")]);
    for name in if names.is_empty() { &head } else { names } {
        let named = repository.commits_named(name)?;
        if named.is_empty() {
            return Err(Error::new(format!("no commits in {}", name.display()))
                .hint("a range is written <base>..<branch>"));
        }
        commits.extend(named.into_iter().filter(|commit| seen.insert(commit.id)));
    }
    Ok(commits)
}
