//! `review`: only what a person must still read.

use std::ffi::OsStr;
use std::io::{self, IsTerminal};
use std::os::unix::ffi::OsStrExt;

use bstr::ByteSlice;

use super::{Outcome, chain_settings, prove};
use crate::chain::range::{Endpoint, Merges, Range};
use crate::cli::options::{BASE, BRANCH, FORCED, HTML, JOBS, PREVIOUS, REVIEW_FORMAT, SQUASH};
use crate::cli::settings::Settings;
use crate::error::{Error, Result};
use crate::report::console::{self, Palette};
use crate::report::destination::Destination;
use crate::report::review::terminal::{self, DiffColours};
use crate::report::review::{html, json, markdown, saving};
use crate::review::change::Change;
use crate::run::pool;
use crate::{review, text};

pub fn run(settings: &Settings) -> Result<Outcome> {
    let repository = settings.repository;
    let page = settings.path(&HTML)?.map(|path| Destination::named(path, HTML.name)).transpose()?;
    let is_paged_by_git = std::env::var_os("GIT_PAGER_IN_USE").is_some();
    let palette = Palette::new(settings.colour()?.or(is_paged_by_git.then_some(true)), &io::stdout());
    let options = review::Options {
        accepted: chain_settings::accepted(settings)?,
        paths: repository.pathspec(&settings.invocation.paths)?,
        jobs: settings.number(&JOBS)?.unwrap_or_else(pool::cores),
        finds_remarks: true,
    };
    let reviews = review::of(repository, &changes(settings)?, &options)?;

    if let Some(page) = &page {
        page.write(&html::render(&reviews))?;
        console::say(&format!("page written to: {}", text::line(page.path.display())));
    }
    let lists_forced = settings.boolean(&FORCED)? == Some(true);
    match settings.choice(&REVIEW_FORMAT)? {
        Some("json") => console::print(&json::render(&reviews)),
        Some("markdown") => console::print(&markdown::render(&reviews, lists_forced)),
        None if page.is_some() => console::print(&format!("{}\n", saving(&reviews))),
        _ => {
            let text =
                terminal::render(&reviews, lists_forced, palette, &DiffColours::new(repository, palette));
            match io::stdout().is_terminal().then(|| repository.pager()).flatten() {
                Some(pager) => console::page(&text, &pager),
                None => console::print(&text),
            }
        }
    }
    .map(|()| Outcome::Holds)
}

fn changes(settings: &Settings) -> Result<Vec<Change>> {
    let (repository, invocation) = (settings.repository, settings.invocation);
    if !invocation.operands.is_empty() && invocation.value(&BASE).or(invocation.value(&BRANCH)).is_some() {
        return Err(Error::new("revisions cannot be combined with --base or --branch")
            .hint("write a range as <base>..<branch>"));
    }
    if let Some(work) = prove::uncommitted(settings)? {
        return Ok(vec![Change::of(repository, work, false)?]);
    }
    if let Some(previous) = settings.text(&PREVIOUS)? {
        let previous = repository.resolve(previous).map_err(|error| {
            error.hint("after a force-push, fetch the old tip by its sha, or find it with `git reflog`")
        })?;
        return Ok(vec![Change::since(repository, previous, range(settings)?)?]);
    }
    if settings.boolean(&SQUASH)? == Some(true) {
        return Ok(vec![Change::squashed(repository, range(settings)?)?]);
    }
    let commits = match invocation.operands.as_slice() {
        [] => range(settings)?.commits,
        names => prove::commits(repository, names)?,
    };
    let replays = chain_settings::replays_on_request(settings, &commits)?;
    let is_proved = replays.iter().map(|trial| trial.as_ref().is_some_and(|trial| trial.failure.is_none()));
    commits
        .into_iter()
        .zip(is_proved)
        .map(|(commit, is_proved)| Change::of(repository, commit, is_proved))
        .collect()
}

/// The one range that the command line names.
fn range(settings: &Settings) -> Result<Range> {
    let branch = settings.text(&BRANCH)?.unwrap_or("HEAD".as_ref());
    let name = match settings.invocation.operands.as_slice() {
        [] => return chain_settings::range_to(settings, branch, Merges::Any),
        [name] => name,
        _ => {
            return Err(
                Error::new("--squash and --previous take one range").hint("write it as <base>..<branch>")
            );
        }
    };
    let spelling = name.as_bytes();
    let Some((base, branch)) = spelling.split_once_str("...").or_else(|| spelling.split_once_str(".."))
    else {
        return chain_settings::range_to(settings, name, Merges::Any);
    };
    let [base, branch] = [base, branch].map(|end| {
        Endpoint::resolve(settings.repository, OsStr::from_bytes(if end.is_empty() { b"HEAD" } else { end }))
    });
    Range::from_merge_base(settings.repository, base?, branch?, Merges::Any)
}
