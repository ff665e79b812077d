//! `label`: turns a branch into a chain.

use super::{Outcome, chain_settings};
use crate::chain::proof_scripts::folder::ProofFolder;
use crate::cli::options::{BRANCH, DRY_RUN, JOBS, PROOF, RELABEL, SPLIT, TEXT_OR_JSON, UPDATE_REFS};
use crate::cli::settings::Settings;
use crate::error::{Error, Result};
use crate::git::Signing;
use crate::label::plan::{Labelling, Plan, Written};
use crate::label::stack::Stack;
use crate::report::console;
use crate::report::label::Labelled;
use crate::report::progress::Progress;
use crate::run::pool;
use crate::text;

pub fn run(settings: &Settings) -> Result<Outcome> {
    let repository = settings.repository;
    let name = settings.text(&BRANCH)?.unwrap_or("HEAD".as_ref());
    let reference = repository.full_name(name).unwrap_or_default();
    if let Some(command) = repository.operation_in_progress(&reference) {
        return Err(Error::new(format!("a {command} is in progress"))
            .hint(format!("finish it with `git {command} --continue` or `git {command} --abort`")));
    }
    let range = chain_settings::range(settings)?;
    if reference != "HEAD" && !reference.starts_with("refs/heads/") {
        return Err(Error::new(format!("'{}' is not a local branch", name.display()))
            .hint("name one with --branch, or create one with `git branch`"));
    }
    let folder = settings.path(&PROOF)?.and_then(|path| ProofFolder::open(&path).ok());
    let signing =
        if repository.config.is_on("commit.gpgSign") { Signing::Sign } else { Signing::LeaveUnsigned };
    let jobs = settings.number(&JOBS)?.unwrap_or_else(pool::cores);
    let replays = chain_settings::replays_on_request(settings, &range.commits)?;
    let is_on = |flag| settings.boolean(flag).map(|value| value == Some(true));
    let labelling = Labelling {
        splits: is_on(&SPLIT)?,
        relabels: is_on(&RELABEL)?,
        accepted: chain_settings::accepted(settings)?,
        jobs,
    };
    let (builder, mut progress) = (chain_settings::builder(settings)?, Progress::new(settings.colour()?));
    let plan = Plan::new(repository, range, &replays, labelling, folder.as_ref(), builder, &mut progress)?;
    let stack = Stack::of(repository, &plan, &reference, is_on(&UPDATE_REFS)?)?;
    let warnings = [plan.warnings(repository, folder.as_ref(), signing)?, stack.warnings].concat();

    let mut labelled =
        Labelled { plan, is_a_dry_run: is_on(&DRY_RUN)?, rewrites: Vec::new(), moves: Vec::new(), warnings };
    if !labelled.is_a_dry_run && !labelled.plan.rewritten().is_empty() {
        let Written { tip, rewrites } = labelled.plan.write(repository, signing)?;
        let followed = |(name, id)| Some((name, *rewrites.iter().find(|[old, _]| *old == id)?));
        labelled.moves.push((reference, [labelled.plan.range.branch.id, tip]));
        labelled.moves.extend(stack.followers.into_iter().filter_map(followed));
        // Before the branch moves, since a second run would not know the old commits.
        let (copied, hook) = (repository.copy_notes(&rewrites), repository.post_rewrite_hook()?);
        (repository.move_refs(&labelled.moves, "verify-chain label"))
            .map_err(|error| error.hint("the branch was left as it is; if it has moved, run this again"))?;
        let failures = [copied, hook.map_or(Ok(()), |hook| repository.run_post_rewrite(&hook, &rewrites))];
        labelled.warnings.extend(failures.into_iter().filter_map(Result::err).map(text::line));
        labelled.rewrites = rewrites;
    }
    let printed = console::print(&match settings.choice(&TEXT_OR_JSON)? {
        Some("json") => labelled.json(),
        _ => labelled.text(),
    });
    labelled.warnings.iter().for_each(|warning| console::say(&format!("warning: {warning}")));
    printed.map(|()| Outcome::Holds).map_err(|error| labelled.ending().lines().fold(error, Error::hint))
}
