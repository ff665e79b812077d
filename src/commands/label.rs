//! `label`: turns a branch into a chain.

use super::{Outcome, verify};
use crate::chain::folder::ProofFolder;
use crate::chain::label::{Labelling, Plan};
use crate::cli::options::{BRANCH, DRY_RUN, JOBS, PROOF, SPLIT};
use crate::cli::settings::Settings;
use crate::error::{Error, Result};
use crate::git::Signing;
use crate::report::progress::Progress;
use crate::report::{console, label};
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
    let range = verify::range(settings)?;
    if reference != "HEAD" && !reference.starts_with("refs/heads/") {
        return Err(Error::new(format!("'{}' is not a local branch", name.display()))
            .hint("name one with --branch, or create one with `git branch`"));
    }
    let folder = settings.path(&PROOF)?.and_then(|path| ProofFolder::open(&path).ok());
    let signing =
        if repository.config.is_on("commit.gpgSign") { Signing::Sign } else { Signing::LeaveUnsigned };
    let jobs = settings.number(&JOBS)?.unwrap_or_else(pool::cores);
    let replays = verify::replays_on_request(settings, &range.commits)?;
    let splits = settings.boolean(&SPLIT)?.unwrap_or(false);
    let (labelling, builder) =
        (Labelling { splits, accepted: verify::accepted(settings)?, jobs }, verify::builder(settings)?);
    let plan =
        Plan::new(repository, range, &replays, labelling, builder, &mut Progress::new(settings.colour()?))?;
    let warnings = plan.warnings(repository, folder.as_ref(), signing)?;

    let (old, branch) = (plan.range.branch.id, text::shell_word(&reference));
    let ending = if plan.rewritten().is_empty() {
        "nothing to change".to_owned()
    } else if settings.boolean(&DRY_RUN)?.unwrap_or(false) {
        "dry run: nothing was changed".to_owned()
    } else {
        let new = plan.write(repository, signing)?;
        (repository.move_ref(&reference, old, new, "verify-chain label"))
            .map_err(|error| error.hint("the branch was left as it is; if it has moved, run this again"))?;
        format!(
            "moved {branch} from {} to {}\nto undo: git update-ref {branch} {old:.12} {new:.12}",
            old.short(),
            new.short()
        )
    };
    let printed = console::print(&format!("{}{ending}\n", label::render(&plan)));
    warnings.iter().for_each(|warning| console::say(&format!("warning: {warning}")));
    printed.map(|()| Outcome::Holds).map_err(|error| ending.lines().fold(error, Error::hint))
}
