//! The main command.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::time::Duration;

use super::Outcome;
use crate::chain::accepted::Accepted;
use crate::chain::base;
use crate::chain::build::Builder;
use crate::chain::range::{Endpoint, Merges, Range};
use crate::chain::scripted;
use crate::chain::trial::{self, Pace, Trial};
use crate::chain::verdict::{ChainResult, Method};
use crate::chain::verify::{Observer, Options, Verifier};
use crate::cli::options::*;
use crate::cli::settings::Settings;
use crate::error::Result;
use crate::git::Commit;
use crate::policy::scope::Scope;
use crate::report::destination::{Destination, StepSummary};
use crate::report::progress::Progress;
use crate::report::{console, github, json, junit, markdown};
use crate::text;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(1800);

pub fn run(settings: &Settings) -> Result<Outcome> {
    let (range, format) = (range(settings)?, settings.choice(&FORMAT)?);
    let summary = if format == Some("github") { StepSummary::open()? } else { None };
    let (chain, saved) = verify_and_save(settings, range)?;
    // Neither failure may cost the other copy.
    let report = markdown::render(&chain);
    match format {
        Some("json") => console::print(&json::render(&chain))?,
        Some("junit") => console::print(&junit::render(&chain))?,
        Some("github") => console::print(&github::render(&chain))?,
        _ => console::print(&report)?,
    }
    summary.map_or(Ok(()), |summary| summary.append(&report))?;
    console::say(&format!("report written to: {}", text::line(saved?.display())));
    Ok(Outcome::of(chain.passed()))
}

/// The result, and where its report went.
pub(super) fn verify_and_save(settings: &Settings, range: Range) -> Result<(ChainResult, Result<PathBuf>)> {
    let (options, colour) = (options(settings)?, settings.colour()?);
    let folder = options.proof_folder.clone().unwrap_or_else(|| settings.repository.common_dir.clone());
    let verifier = Verifier::new(settings.repository, options)?;
    let destination = match settings.path(&REPORT)? {
        Some(path) => Destination::named(path, REPORT.name)?,
        None => Destination::within(&folder)?,
    };
    let chain = verifier.verify(range, &mut Progress::new(colour))?;
    let saved = destination.write(&markdown::render(&chain)).map(|()| destination.path);
    Ok((chain, saved))
}

pub(super) fn options(settings: &Settings) -> Result<Options> {
    let proof_folder = settings.path(&PROOF)?;
    let default_method = if proof_folder.is_some() { Method::Script } else { Method::Builtin };
    Ok(Options {
        method: settings.choice(&METHOD)?.and_then(Method::named).unwrap_or(default_method),
        proof_folder,
        python: settings.program(&PYTHON)?.unwrap_or_else(|| "python3".into()),
        pace: Pace {
            skip_passed: settings.boolean(&SKIP_PASSED)?.unwrap_or(false),
            fail_fast: settings.boolean(&FAIL_FAST)?.unwrap_or(false),
            ..pace_of_every_commit(settings)?
        },
        scripted_diff: replays(settings)?,
        check: settings.shell_command(&CHECK, &NO_CHECK)?.map(OsStr::to_owned),
        build: settings.shell_command(&BUILD, &NO_BUILD)?.map(OsStr::to_owned),
        accepted: accepted(settings)?,
        scope: Scope::new(&settings.list(&SCOPE)?, &settings.list(&FORBID)?)?,
        report: settings.path(&REPORT)?,
        warns: true,
        strict: settings.boolean(&STRICT)?.unwrap_or(false),
    })
}

pub(super) fn accepted(settings: &Settings) -> Result<Accepted> {
    Ok(settings.words(&ACCEPT)?.map_or(Accepted::AsClaimed, Accepted::Exactly))
}

/// For commands that judge every commit, whatever becomes of the others.
pub(super) fn builder<'a>(settings: &Settings<'a>) -> Result<Option<Builder<'a>>> {
    let Some(command) = settings.shell_command(&BUILD, &NO_BUILD)? else { return Ok(None) };
    let skip_passed = settings.boolean(&SKIP_PASSED)?.unwrap_or(false);
    Ok(Some(Builder { command, pace: Pace { skip_passed, ..pace_of_every_commit(settings)? } }))
}

pub(super) fn pace_of_every_commit(settings: &Settings) -> Result<Pace> {
    let timeout =
        Some(settings.seconds(&TIMEOUT)?.unwrap_or(DEFAULT_TIMEOUT)).filter(|limit| !limit.is_zero());
    Ok(Pace { jobs: settings.number(&JOBS)?, timeout, skip_passed: false, fail_fast: false })
}

/// The method `builtin` runs nothing, unless it is only in config and the option is given.
pub(super) fn replays(settings: &Settings) -> Result<bool> {
    let is_given = |flag: &Flag| settings.invocation.value(flag).is_some();
    let is_ruled_out =
        settings.choice(&METHOD)? == Some("builtin") && (is_given(&METHOD) || !is_given(&SCRIPTED_DIFF));
    Ok(settings.boolean(&SCRIPTED_DIFF)? == Some(true) && !is_ruled_out)
}

/// For commands that run nothing unless the option itself is given.
pub(super) fn replays_on_request(settings: &Settings, commits: &[Commit]) -> Result<Vec<Option<Trial>>> {
    if settings.invocation.value(&SCRIPTED_DIFF).is_none() || !replays(settings)? {
        return Ok(commits.iter().map(|_| None).collect());
    }
    let mut progress = Progress::new(settings.colour()?);
    progress.planned(commits.iter().filter(|commit| scripted::has_markers(commit)).count());
    trial::replay_all(settings.repository, commits, pace_of_every_commit(settings)?, &mut progress)
}

pub(super) fn range(settings: &Settings) -> Result<Range> {
    range_to(settings, settings.text(&BRANCH)?.unwrap_or("HEAD".as_ref()), Merges::None)
}

pub(super) fn range_to(settings: &Settings, branch: &OsStr, merges: Merges) -> Result<Range> {
    let repository = settings.repository;
    let is_explicit = settings.invocation.value(&BASE).is_some();
    let base = match settings.text(&BASE)? {
        Some(name) if is_explicit => Endpoint::resolve(repository, name)?,
        Some(name) => base::configured(repository, name)?,
        None => base::default(repository)?,
    };
    let branch = Endpoint::resolve(repository, branch)?;
    if settings.boolean(&MERGE_BASE)?.unwrap_or(!is_explicit) {
        Range::from_merge_base(repository, base, branch, merges)
    } else {
        Range::from_ancestor(repository, base, branch, merges)
    }
}
