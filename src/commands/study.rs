//! `study`: repeats proofs to find flaky ones.

use std::{fs, io};

use super::{Outcome, chain_settings, prove};
use crate::cli::options::{COMMIT, PYTHON, RUNS, STUDY_REPORT, TEXT_OR_JSON};
use crate::cli::settings::Settings;
use crate::error::{Context, Error, Result};
use crate::report::console::{self, Palette};
use crate::report::destination::Destination;
use crate::report::progress::Progress;
use crate::{report, study, text};

const DEFAULT_RUNS: usize = 5;

pub fn run(settings: &Settings) -> Result<Outcome> {
    let (repository, colour) = (settings.repository, settings.colour()?);
    let runs = settings.number(&RUNS)?.unwrap_or(DEFAULT_RUNS);
    if !(2..=50).contains(&runs) {
        return Err(Error::new(format!("--runs must be from 2 to 50, not {runs}")));
    }
    let (options, mut commits) =
        (chain_settings::options(settings)?, chain_settings::range(settings)?.commits);
    let names: Vec<_> = settings.invocation.values(&COMMIT).map(ToOwned::to_owned).collect();
    if !names.is_empty() {
        let chosen = prove::commits(repository, &names)?;
        if let Some(stray) = chosen.iter().find(|chosen| commits.iter().all(|commit| commit.id != chosen.id))
        {
            return Err(Error::new(format!("{} is not in the chain", stray.id.short()))
                .hint("check --commit, --base and --branch"));
        }
        commits.retain(|commit| chosen.iter().any(|chosen| chosen.id == commit.id));
    }
    let now = jiff::Timestamp::now();
    let path = match settings.path(&STUDY_REPORT)? {
        Some(path) => path,
        None => {
            let folder = repository.state_dir().join("studies");
            (fs::create_dir_all(&folder)
                .context(|| format!("cannot write the report to {}", folder.display())))
            .map_err(|error| error.hint("pass --report PATH"))?;
            folder.join(format!("{}-{}.json", now.strftime("%Y%m%dT%H%M%SZ"), std::process::id()))
        }
    };
    let destination = Destination::named(path, STUDY_REPORT.name)?.private();
    let variants = Some(settings.programs(&PYTHON)?)
        .filter(|named| !named.is_empty())
        .unwrap_or_else(|| vec![options.python.clone()]);

    let study = study::run(repository, &options, &commits, runs, variants, &mut Progress::new(colour))?;

    let json = report::study::json(&study, &now.strftime("%Y-%m-%dT%H:%M:%SZ").to_string());
    let saved = destination.write(&json);
    console::print(&match settings.choice(&TEXT_OR_JSON)? {
        Some("json") => json,
        _ => report::study::render(&study, Palette::new(colour, &io::stdout())),
    })?;
    saved?;
    console::say(&format!("report written to: {}", text::line(destination.path.display())));
    Ok(Outcome::Holds)
}
