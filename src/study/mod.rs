//! Repeats proofs, and measures how far the runs agree. It is an instrument and no gate.

mod cause;
pub mod metrics;
pub mod sample;
mod sampler;
mod transcript;

use std::ffi::OsString;

use serde::Serialize;

use crate::chain::judge::options::Options;
use crate::chain::message::scripted_diff;
use crate::chain::message::word::{self, Declaration, Kind};
use crate::chain::method::Method;
use crate::chain::observer::Observer;
use crate::chain::proof_scripts::folder::ProofFolder;
use crate::error::{Error, Result};
use crate::git::{Commit, ObjectId, Repository};
use crate::policy::profile::{Profile, StatePaths};
use crate::prover::Prover;
use crate::run::pool;
use metrics::Measures;
use sample::{Sample, Subject};
use sampler::Sampler;

#[derive(Serialize)]
pub struct Studied {
    pub sha: ObjectId,
    pub subject: String,
    pub method: &'static str,
    #[serde(flatten)]
    pub measures: Measures,
    pub errors: Vec<String>,
    pub samples: Vec<Sample>,
}

pub struct Study {
    pub runs: usize,
    pub variants: Vec<OsString>,
    pub commits: Vec<Studied>,
}

fn subjects(
    repository: &Repository,
    options: &Options,
    folder: Option<&ProofFolder>,
    commit: &Commit,
) -> Result<Vec<Subject>> {
    let script = || match folder.map(|folder| folder.scripts_for(commit.id)).unwrap_or_default()[..] {
        [script] => Subject::Script(script.to_owned()),
        [] => Subject::Absent("it has no proof script"),
        _ => Subject::Absent("several proof scripts match it"),
    };
    let mut subjects = match options.method {
        _ if word::declaration(&commit.message) != Declaration::One(Kind::Mechanical) => Vec::new(),
        _ if options.scripted_diff && scripted_diff::has_markers(commit) => vec![Subject::ScriptedDiff],
        Method::Either if folder.is_none_or(|folder| folder.scripts_for(commit.id).is_empty()) => {
            vec![Subject::Builtin]
        }
        Method::Builtin => vec![Subject::Builtin],
        Method::Both => vec![script(), Subject::Builtin],
        _ => vec![script()],
    };
    if options.check.is_some() {
        let paths = Prover::new(repository, 1, 1).changed_paths(commit)?;
        let profile = Profile::of(paths.iter().map(|path| &**path), &StatePaths::default());
        subjects.extend(profile.needs_an_after_run().then_some(Subject::Check));
    }
    Ok(subjects)
}

pub fn run(
    repository: &Repository,
    options: &Options,
    commits: &[Commit],
    runs: usize,
    variants: Vec<OsString>,
    observer: &mut dyn Observer,
) -> Result<Study> {
    let folder = ProofFolder::for_method(options.proof_folder.as_deref(), options.method)?;
    let mut planned: Vec<(&Commit, Subject)> = Vec::new();
    for commit in commits {
        planned.extend(
            subjects(repository, options, folder.as_ref(), commit)?
                .into_iter()
                .map(|subject| (commit, subject)),
        );
    }
    if planned.is_empty() {
        return Err(Error::new("there is nothing to study")
            .hint("a study repeats the proofs of mechanical_provable commits, and the command of --check"));
    }
    check_objects(repository, options, &planned)?;
    let mut samples =
        Sampler::new(repository, options, &variants).take_all(&planned, runs, observer)?.into_iter();
    let studied = |(commit, subject): &(&Commit, Subject)| {
        let samples: Vec<Sample> = samples.by_ref().take(runs).collect();
        let errors = samples
            .iter()
            .filter_map(|sample| Some(format!("run {}: {}", sample.run, sample.error.as_ref()?)))
            .collect();
        Studied {
            sha: commit.id,
            subject: commit.subject(),
            method: subject.name(),
            measures: Measures::of(&samples),
            errors,
            samples,
        }
    };
    Ok(Study { runs, commits: planned.iter().map(studied).collect(), variants })
}

/// A missing object would fail every run alike, which says nothing of the proof.
fn check_objects(repository: &Repository, options: &Options, planned: &[(&Commit, Subject)]) -> Result<()> {
    repository.check_whole(planned.iter().map(|(commit, _)| *commit))?;
    // What a partial clone must fetch is known only by asking for it.
    let proved = planned.iter().filter(|(_, subject)| matches!(subject, Subject::Builtin));
    let proved: Vec<&Commit> =
        proved.map(|(commit, _)| *commit).filter(|_| repository.is_partial()).collect();
    let prover = Prover::new(repository, 1, 1);
    let judged = pool::map(&proved, 1, |commit| prover.judge(commit, options.accepted.widest()).map(drop))?;
    judged.into_iter().collect()
}
