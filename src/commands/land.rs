//! `land`: verifies a chain, fast-forwards the target to it, and only then tears down.

use std::io::{self, IsTerminal};

use super::{Outcome, chain_settings, verify};
use crate::chain::range::{Endpoint, Range};
use crate::chain::verdict::ChainResult;
use crate::cli::options::*;
use crate::cli::settings::Settings;
use crate::error::{Error, Result};
use crate::landing::claim::Series;
use crate::landing::land::{self, Landing, Proposal};
use crate::report::console::{self, Palette};
use crate::report::{LeftToRead, landing, markdown, terminal};

pub fn run(settings: &Settings) -> Result<Outcome> {
    let is_given = |flag: &Flag| settings.invocation.value(flag).is_some();
    let colour = settings.colour()?;
    let is_new = [&TARGET, &BRANCH, &EXCLUDED, &DELETE_BRANCH].into_iter().any(is_given);
    let (chain, outcome) = match (is_given(&RESUME), is_given(&ABORT)) {
        (false, false) => start(settings).map(|(chain, outcome)| (Some(chain), outcome))?,
        (true, false) if !is_new => (None, Landing::unfinished(settings.repository)?.resume()?),
        (false, true) if !is_new => (None, Landing::unfinished(settings.repository)?.abort()?),
        _ => {
            return Err(Error::new("--resume and --abort each stand alone")
                .hint("they use the tips and exclusions that the landing recorded"));
        }
    };
    let printed = console::print(&match settings.choice(&TEXT_OR_JSON)? {
        Some("json") => landing::landing_json(chain.as_ref(), &outcome),
        _ => {
            let palette = Palette::new(colour, &io::stdout());
            let report =
                chain.map(|chain| match io::stdout().is_terminal() && chain.proof_folder.is_none() {
                    true => terminal::render(&chain, &LeftToRead::new(), palette) + "\n",
                    false => markdown::render(&chain) + "\n",
                });
            report.unwrap_or_default() + &console::fitted(landing::landing(&outcome, palette))
        }
    });
    outcome.stop.iter().for_each(console::say_error);
    printed.map_err(|error| outcome.steps.iter().fold(error, Error::hint))?;
    Ok(Outcome::of(outcome.stop.is_none()))
}

fn start(settings: &Settings) -> Result<(ChainResult, land::Outcome)> {
    let (repository, invocation) = (settings.repository, settings.invocation);
    let journal = Landing::make_way(repository)?;
    let target_name = invocation
        .value(&TARGET)
        .ok_or_else(|| Error::new("there is no target").hint("pass --target BRANCH"))?;
    let no_branch =
        |name: &std::ffi::OsStr| Error::new(format!("'{}' is not a local branch", name.display()));
    let (target, old) = repository
        .branch_named(target_name)?
        .ok_or_else(|| no_branch(target_name).hint("only a local branch can be landed on"))?;
    let name = invocation.value(&BRANCH).unwrap_or("HEAD".as_ref());
    let branch = repository.branch_named(name)?;
    let new = branch.as_ref().map_or_else(|| repository.resolve(name), |(_, id)| Ok(*id))?;
    let deletes = settings.boolean(&DELETE_BRANCH)?.unwrap_or(false);
    if deletes && branch.is_none() {
        return Err(no_branch(name).hint("leave out --delete-branch"));
    }

    let endpoint = |name: &std::ffi::OsStr, id| Endpoint { name: name.to_string_lossy().into_owned(), id };
    if repository.merge_base(old, new)? != Some(old) {
        return Err(Error::new(format!(
            "{} has commits that {} lacks, so it cannot fast-forward",
            target_name.display(),
            name.display()
        ))
        .hint("rebase the branch onto it"));
    }
    let mut range = Range::from_ancestor(
        repository,
        endpoint(target_name, old),
        endpoint(name, new),
        chain_settings::merges(settings)?,
    )?;
    if let Some(base) = invocation.value(&BASE).map(|name| Endpoint::resolve(repository, name)).transpose()? {
        let wider =
            Range::from_merge_base(repository, base, endpoint(name, new), chain_settings::merges(settings)?)?;
        if wider.commits.len() < range.commits.len() {
            return Err(Error::new("--base would leave some of what lands unverified")
                .hint("leave it out: the base is the target"));
        }
        range = wider;
    }
    let excluded = Series::named(repository, invocation.values(&EXCLUDED))?;
    let branch_to_delete = branch.filter(|_| deletes).map(|(reference, _)| reference);
    let landing =
        Landing::propose(repository, journal, Proposal { target, old, new, excluded, branch_to_delete })?;

    let (chain, saved) = verify::verify_and_save(settings, range)?;
    saved?;
    landing.begin(&chain).map(|outcome| (chain, outcome))
}
