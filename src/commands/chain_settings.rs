//! Reads the settings that the main command shares with the others.

use std::ffi::OsStr;
use std::time::Duration;

use crate::chain::base;
use crate::chain::checkout::build::Builder;
use crate::chain::checkout::runner;
use crate::chain::checkout::trial::{Pace, Trial};
use crate::chain::judge::options::Options;
use crate::chain::message::accepted::Accepted;
use crate::chain::message::scripted_diff;
use crate::chain::method::Method;
use crate::chain::observer::Observer;
use crate::chain::range::{Endpoint, Merges, Range};
use crate::cli::options::*;
use crate::cli::settings::Settings;
use crate::error::Result;
use crate::git::Commit;
use crate::policy::scope::AllowedPaths;
use crate::report::progress::Progress;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(1800);

pub fn options(settings: &Settings) -> Result<Options> {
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
        scope: AllowedPaths::new(&settings.list(&SCOPE)?, &settings.list(&FORBID)?)?,
        report: settings.path(&REPORT)?,
        warns: true,
        strict: settings.boolean(&STRICT)?.unwrap_or(false),
    })
}

pub fn accepted(settings: &Settings) -> Result<Accepted> {
    Ok(settings.words(&ACCEPT)?.map_or(Accepted::AsClaimed, Accepted::Exactly))
}

/// For commands that judge every commit, whatever becomes of the others.
pub fn builder<'a>(settings: &Settings<'a>) -> Result<Option<Builder<'a>>> {
    let Some(command) = settings.shell_command(&BUILD, &NO_BUILD)? else { return Ok(None) };
    let skip_passed = settings.boolean(&SKIP_PASSED)?.unwrap_or(false);
    Ok(Some(Builder { command, pace: Pace { skip_passed, ..pace_of_every_commit(settings)? } }))
}

pub fn pace_of_every_commit(settings: &Settings) -> Result<Pace> {
    let timeout =
        Some(settings.seconds(&TIMEOUT)?.unwrap_or(DEFAULT_TIMEOUT)).filter(|limit| !limit.is_zero());
    Ok(Pace { jobs: settings.number(&JOBS)?, timeout, skip_passed: false, fail_fast: false })
}

/// The method `builtin` runs nothing, unless it is only in config and the option is given.
pub fn replays(settings: &Settings) -> Result<bool> {
    let is_given = |flag: &Flag| settings.invocation.value(flag).is_some();
    let is_ruled_out =
        settings.choice(&METHOD)? == Some("builtin") && (is_given(&METHOD) || !is_given(&SCRIPTED_DIFF));
    Ok(settings.boolean(&SCRIPTED_DIFF)? == Some(true) && !is_ruled_out)
}

/// For commands that run nothing unless the option itself is given.
pub fn replays_on_request(settings: &Settings, commits: &[Commit]) -> Result<Vec<Option<Trial>>> {
    if settings.invocation.value(&SCRIPTED_DIFF).is_none() || !replays(settings)? {
        return Ok(commits.iter().map(|_| None).collect());
    }
    let mut progress = Progress::new(settings.colour()?);
    progress.planned(commits.iter().filter(|commit| scripted_diff::has_markers(commit)).count());
    runner::replay_all(settings.repository, commits, pace_of_every_commit(settings)?, &mut progress)
}

pub fn merges(settings: &Settings) -> Result<Merges> {
    Ok(if settings.boolean(&ALLOW_MERGES)? == Some(true) { Merges::OfTheBase } else { Merges::None })
}

pub fn base(settings: &Settings) -> Result<Endpoint> {
    match settings.text(&BASE)? {
        Some(name) if settings.invocation.value(&BASE).is_some() => {
            Endpoint::resolve(settings.repository, name)
        }
        Some(name) => base::configured(settings.repository, name),
        None => base::default(settings.repository),
    }
}

pub fn range(settings: &Settings) -> Result<Range> {
    range_to(settings, settings.text(&BRANCH)?.unwrap_or("HEAD".as_ref()), merges(settings)?)
}

pub fn range_to(settings: &Settings, branch: &OsStr, merges: Merges) -> Result<Range> {
    let (repository, base) = (settings.repository, base(settings)?);
    let is_explicit = settings.invocation.value(&BASE).is_some();
    let branch = Endpoint::resolve(repository, branch)?;
    if settings.boolean(&MERGE_BASE)?.unwrap_or(!is_explicit) {
        Range::from_merge_base(repository, base, branch, merges)
    } else {
        Range::from_ancestor(repository, base, branch, merges)
    }
}
