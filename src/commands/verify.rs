//! The main command.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use super::Outcome;
use super::chain_settings::{base, options, range};
use crate::chain::judge::options::Options;
use crate::chain::judge::verifier::Verifier;
use crate::chain::message::accepted::Accepted;
use crate::chain::message::word;
use crate::chain::range::{Endpoint, Range};
use crate::chain::verdict::{ChainResult, Verdict};
use crate::cli::options::*;
use crate::cli::settings::Settings;
use crate::error::Result;
use crate::git::{Commit, Pathspec};
use crate::report::console::{self, Palette};
use crate::report::destination::{Destination, StepSummary};
use crate::report::progress::Progress;
use crate::report::{LeftToRead, github, json, junit, markdown, terminal};
use crate::review::change::Change;
use crate::run::pool;
use crate::{review, text};

/// What GitHub and GitLab call the branch of a request.
const BRANCH_VARIABLES: [&str; 2] = ["GITHUB_HEAD_REF", "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME"];

pub fn run(settings: &Settings) -> Result<Outcome> {
    let is_for_a_person = io::stdout().is_terminal() && settings.path(&PROOF)?.is_none();
    let format = settings.choice(&FORMAT)?.or(is_for_a_person.then_some("text"));
    if settings.boolean(&IF_CHAIN)? == Some(true)
        && let Some(chain) = no_chain(settings)?
    {
        return say_it_is_no_chain(&chain, format).map(|()| Outcome::Holds);
    }
    let range = range(settings)?;
    let summary = if format == Some("github") { StepSummary::open()? } else { None };
    let commits = range.commits.clone();
    let (chain, saved) = verify_and_save(settings, range)?;
    let reading = match format {
        Some("text" | "github") => left_to_read(settings, commits, &chain),
        _ => LeftToRead::new(),
    };
    // Neither failure may cost the other copy.
    console::print(&match format {
        Some("json") => json::render(&chain),
        Some("junit") => junit::render(&chain),
        Some("github") => github::render(&chain, &reading),
        Some("text") => terminal::render(&chain, &reading, Palette::new(settings.colour()?, &io::stdout())),
        _ => markdown::render(&chain),
    })?;
    summary.map_or(Ok(()), |summary| summary.append(&markdown::with_reading(&chain, &reading)))?;
    console::say(&format!("report written to: {}", text::line(saved?.display())));
    Ok(Outcome::of(chain.passed()))
}

/// A result with no commits, if none of the branch has a word and nothing requires that.
fn no_chain(settings: &Settings) -> Result<Option<ChainResult>> {
    let (repository, name) = (settings.repository, settings.text(&BRANCH)?.unwrap_or("HEAD".as_ref()));
    let (base, branch) = (base(settings)?, Endpoint::resolve(repository, name)?);
    let reference = repository.full_name(name).unwrap_or_default();
    let remote = reference.strip_prefix("refs/remotes/").and_then(|rest| Some(rest.split_once('/')?.1));
    let own = [Some(&*reference), reference.strip_prefix("refs/heads/"), remote].into_iter().flatten();
    // A job has its request's head detached.
    let of_a_job = BRANCH_VARIABLES.iter().filter_map(|variable| std::env::var(variable).ok());
    let required = settings.globs(&REQUIRE)?;
    let is_required =
        own.map(str::to_owned).chain(of_a_job).any(|name| !name.is_empty() && required.is_match(name));
    // A shallow clone may hide the commits that have a word.
    let is_in_sight = repository.merge_base(base.id, branch.id)?.is_some();
    let is_a_chain = is_required
        || !is_in_sight
        || word::makes_a_chain(&repository.commits_between(&[base.id], branch.id)?);
    let Options { method, proof_folder, .. } = options(settings)?;
    Ok((!is_a_chain).then_some(ChainResult { base, branch, method, proof_folder, commits: Vec::new() }))
}

fn say_it_is_no_chain(chain: &ChainResult, format: Option<&str>) -> Result<()> {
    const LINE: &str = "not a chain: no commit has mechanical_provable or non_mechanical_provable";
    let document = match format {
        Some("json") => json::render(chain),
        Some("junit") => junit::render(chain),
        _ => return console::print(&format!("{LINE}\n")),
    };
    console::say(LINE);
    console::print(&document)
}

/// It changes no verdict, so it is left out where it cannot be had.
fn left_to_read(settings: &Settings, commits: Vec<Commit>, chain: &ChainResult) -> LeftToRead {
    let reviews = || {
        let unproved = commits
            .into_iter()
            .zip(&chain.commits)
            .filter(|(_, result)| result.verdict() == Verdict::HumanReview);
        let changes = unproved.map(|(commit, _)| Change::of(settings.repository, commit, false));
        let jobs = settings.number(&JOBS)?.unwrap_or_else(pool::cores);
        let options = review::Options {
            accepted: Accepted::AsClaimed,
            paths: Pathspec::default(),
            jobs,
            finds_remarks: false,
        };
        review::of(settings.repository, &changes.collect::<Result<Vec<_>>>()?, &options)
    };
    let amount = |own: &review::Review| {
        let [left, all] = [own.lines_to_read(), own.changed_lines].map(text::grouped);
        (own.change.tip.id, format!("{left} of {all} lines to read"))
    };
    reviews().unwrap_or_default().iter().map(amount).collect()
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
