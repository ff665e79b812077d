//! `review`: only what a person must still read.

use std::io::{self, IsTerminal};

use super::{Outcome, prove, verify};
use crate::cli::options::{BASE, BRANCH, HTML, JOBS};
use crate::cli::settings::Settings;
use crate::error::{Error, Result};
use crate::report::console::{self, Palette};
use crate::report::destination::Destination;
use crate::report::html;
use crate::report::review::{DiffColours, render, saving};
use crate::run::pool;
use crate::{review, text};

pub fn run(settings: &Settings) -> Result<Outcome> {
    let (repository, invocation) = (settings.repository, settings.invocation);
    let commits = match invocation.operands.as_slice() {
        [] => verify::range(settings)?.commits,
        _ if invocation.value(&BASE).or(invocation.value(&BRANCH)).is_some() => {
            return Err(Error::new("revisions cannot be combined with --base or --branch")
                .hint("write a range as <base>..<branch>"));
        }
        names => prove::commits(repository, names)?,
    };
    let page = settings.path(&HTML)?.map(|path| Destination::named(path, HTML.name)).transpose()?;
    let is_paged_by_git = std::env::var_os("GIT_PAGER_IN_USE").is_some();
    let palette = Palette::new(settings.colour()?.or(is_paged_by_git.then_some(true)), &io::stdout());
    let replays = verify::replays_on_request(settings, &commits)?;
    let reviews = review::of(
        repository,
        &commits,
        &replays,
        verify::accepted(settings)?,
        settings.number(&JOBS)?.unwrap_or_else(pool::cores),
    )?;

    if let Some(page) = page {
        page.write(&html::render(&reviews))?;
        console::say(&format!("page written to: {}", text::line(page.path.display())));
        return console::print(&format!("{}\n", saving(&reviews))).map(|()| Outcome::Holds);
    }
    let text = render(&reviews, palette, &DiffColours::new(repository, palette));
    match io::stdout().is_terminal().then(|| repository.pager()).flatten() {
        Some(pager) => console::page(&text, &pager),
        None => console::print(&text),
    }
    .map(|()| Outcome::Holds)
}
