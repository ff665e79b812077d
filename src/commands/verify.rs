//! The main command.

use std::time::Duration;

use super::Outcome;
use crate::chain::base;
use crate::chain::range::{Endpoint, Range};
use crate::chain::verdict::Method;
use crate::chain::verify::{Options, Verifier};
use crate::cli::options::*;
use crate::cli::settings::Settings;
use crate::error::Result;
use crate::report::destination::{Destination, StepSummary};
use crate::report::progress::Progress;
use crate::report::{console, github, json, junit, markdown};
use crate::text;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(1800);

pub fn run(settings: &Settings) -> Result<Outcome> {
    let (options, colour) = (options(settings)?, settings.colour()?);
    let report_folder =
        options.proof_folder.clone().unwrap_or_else(|| settings.repository.common_dir.clone());
    let verifier = Verifier::new(settings.repository, options)?;
    let range = range(settings)?;
    let destination = match settings.path(&REPORT)? {
        Some(path) => Destination::named(path, REPORT.name)?,
        None => Destination::within(&report_folder)?,
    };
    let format = settings.choice(&FORMAT)?;
    let summary = if format == Some("github") { StepSummary::open()? } else { None };

    let chain = verifier.verify(range, &mut Progress::new(colour))?;

    let report = markdown::render(&chain);
    // Neither failure may cost the other copy.
    let saved = destination.write(&report);
    match format {
        Some("json") => console::print(&json::render(&chain))?,
        Some("junit") => console::print(&junit::render(&chain))?,
        Some("github") => console::print(&github::render(&chain))?,
        _ => console::print(&report)?,
    }
    summary.map_or(Ok(()), |summary| summary.append(&report))?;
    saved?;
    console::say(&format!("report written to: {}", text::line(destination.path.display())));
    Ok(Outcome::of(chain.passed()))
}

pub(super) fn options(settings: &Settings) -> Result<Options> {
    let proof_folder = settings.path(&PROOF)?;
    let default_method = if proof_folder.is_some() { Method::Script } else { Method::Builtin };
    Ok(Options {
        method: settings.choice(&METHOD)?.and_then(Method::named).unwrap_or(default_method),
        proof_folder,
        python: settings.program(&PYTHON)?.unwrap_or_else(|| "python3".into()),
        jobs: settings.number(&JOBS)?,
        timeout: Some(settings.seconds(&TIMEOUT)?.unwrap_or(DEFAULT_TIMEOUT))
            .filter(|limit| !limit.is_zero()),
        skip_passed: settings.boolean(&SKIP_PASSED)?.unwrap_or(false),
        fail_fast: settings.boolean(&FAIL_FAST)?.unwrap_or(false),
        warns: true,
        strict: settings.boolean(&STRICT)?.unwrap_or(false),
    })
}

pub(super) fn range(settings: &Settings) -> Result<Range> {
    let repository = settings.repository;
    let is_explicit = settings.invocation.value(&BASE).is_some();
    let base = match settings.text(&BASE)? {
        Some(name) if is_explicit => Endpoint::resolve(repository, name)?,
        Some(name) => base::configured(repository, name)?,
        None => base::default(repository)?,
    };
    let branch = Endpoint::resolve(repository, settings.text(&BRANCH)?.unwrap_or("HEAD".as_ref()))?;
    if settings.boolean(&MERGE_BASE)?.unwrap_or(!is_explicit) {
        Range::from_merge_base(repository, base, branch)
    } else {
        Range::from_ancestor(repository, base, branch)
    }
}
