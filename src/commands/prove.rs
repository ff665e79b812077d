//! `prove`: the built-in prover on any commits.

use std::collections::HashSet;
use std::ffi::OsString;
use std::io;

use super::{Outcome, chain_settings};
use crate::chain::any_commits;
use crate::cli::options::{BASE, BRANCH, Flag, PREVIOUS, SQUASH, STAGED, TEXT_OR_JSON, WORKTREE};
use crate::cli::settings::Settings;
use crate::error::{Error, Result};
use crate::git::{Commit, Repository, Uncommitted};
use crate::report::console::{self, Palette};
use crate::report::progress::Progress;
use crate::report::{json, prove};

pub fn run(settings: &Settings) -> Result<Outcome> {
    let (pace, colour) = (chain_settings::pace_of_every_commit(settings)?, settings.colour()?);
    let (repository, operands, builder) =
        (settings.repository, &settings.invocation.operands, chain_settings::builder(settings)?);
    let work = uncommitted(settings)?;
    // A build checks its commit out, which takes real objects.
    work.iter().filter(|_| builder.is_some()).try_for_each(|commit| repository.keep(commit.id))?;
    let may_surprise = work.is_none() && operands.is_empty();
    let commits = work.map_or_else(|| commits(repository, operands), |commit| Ok(vec![commit]))?;
    let rulings = any_commits::of(
        settings.repository,
        commits,
        pace,
        chain_settings::replays(settings)?,
        chain_settings::accepted(settings)?,
        builder,
        &mut Progress::new(colour),
    )?;
    console::print(&match settings.choice(&TEXT_OR_JSON)? {
        Some("json") => json::render_rulings(&rulings),
        _ => console::fitted(prove::render(&rulings, Palette::new(colour, &io::stdout()))),
    })?;
    if may_surprise && repository.has_uncommitted_changes() {
        console::say(
            "note: this judged HEAD, and not your uncommitted changes; --staged or --worktree takes those",
        );
    }
    Ok(Outcome::of(rulings.iter().all(|ruling| ruling.passed)))
}

/// What `--staged` or `--worktree` asks for, if one is given.
pub(super) fn uncommitted(settings: &Settings) -> Result<Option<Commit>> {
    let is_given = |flag: &Flag| settings.invocation.value(flag).is_some();
    let names_commits = !settings.invocation.operands.is_empty()
        || [&BASE, &BRANCH, &SQUASH, &PREVIOUS].into_iter().any(is_given);
    let work = match (is_given(&STAGED), is_given(&WORKTREE), names_commits) {
        (false, false, _) => return Ok(None),
        (true, false, false) => Uncommitted::Staged,
        (false, true, false) => Uncommitted::Worktree,
        _ => {
            return Err(Error::new("--staged and --worktree each stand alone")
                .hint("they compare uncommitted work with HEAD, so name no commit or range"));
        }
    };
    settings.repository.uncommitted(work).map(Some)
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
