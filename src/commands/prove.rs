//! `prove`: the built-in prover on any commits.

use std::collections::HashSet;
use std::ffi::OsString;
use std::io;

use super::{Outcome, verify};
use crate::chain::ruling;
use crate::cli::options::TEXT_OR_JSON;
use crate::cli::settings::Settings;
use crate::error::{Error, Result};
use crate::git::{Commit, Repository};
use crate::report::console::{self, Palette};
use crate::report::progress::Progress;
use crate::report::{json, prove};

pub fn run(settings: &Settings) -> Result<Outcome> {
    let (pace, colour) = (verify::pace_of_every_commit(settings)?, settings.colour()?);
    let commits = commits(settings.repository, &settings.invocation.operands)?;
    let rulings = ruling::of(
        settings.repository,
        commits,
        pace,
        verify::replays(settings)?,
        verify::accepted(settings)?,
        verify::builder(settings)?,
        &mut Progress::new(colour),
    )?;
    console::print(&match settings.choice(&TEXT_OR_JSON)? {
        Some("json") => json::render_rulings(&rulings),
        _ => prove::render(&rulings, Palette::new(colour, &io::stdout())),
    })?;
    Ok(Outcome::of(rulings.iter().all(|ruling| ruling.passed)))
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
