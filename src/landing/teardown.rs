//! Removes a landed branch and its worktree. Nothing else in a landing deletes anything.

use super::journal::{Record, short};
use super::reconcile::Passed;
use crate::error::{Error, Result};
use crate::git::Repository;
use crate::git::worktrees::Worktree;
use crate::text;

/// Why the branch was kept, if it was. After an error, running this again goes on.
pub fn run(
    repository: &Repository,
    gate: &Passed,
    record: &Record,
    steps: &mut Vec<String>,
) -> Result<Option<Error>> {
    let Some(branch) = &record.branch else { return Ok(None) };
    let Some(tip) = repository.tip_of(branch)? else {
        return repository.forget_settings_of(branch).map(|()| None);
    };
    let kept = |why: Error| Ok(Some(why.during(format!("{} was kept", short(branch)))));
    if tip != record.new {
        let why = Error::new(format!("it has moved to {}, which did not land", tip.short()));
        return kept(why.hint("land its new commits in turn"));
    }
    if let Some(command) = repository.operation_in_progress_on(branch) {
        return kept(
            Error::new(format!("a {command} is in progress")).hint("finish that, then delete the branch"),
        );
    }
    for worktree in repository.worktrees_on(branch)? {
        let place = worktree.path.display();
        if worktree.is_linked {
            if let Err(why) = remove(repository, &worktree) {
                return kept(why.hint(by_hand(repository, &worktree, branch)?));
            }
            steps.push(format!("removed the worktree at {place}"));
        } else if gate.target() == tip && repository.worktrees_on(&record.target)?.is_empty() {
            worktree.point_at(&record.target)?;
            steps.push(format!("switched {place} to {}", short(&record.target)));
        } else {
            let why = Error::new(format!("it is checked out at {place}"));
            return kept(why.hint("switch to another branch there, then delete it"));
        }
    }
    // The target may have been rewound since the gate, and then this branch is all that holds its commits.
    if let Err(error) = repository.delete_ref(branch, tip, (&record.target, gate.target())) {
        if repository.tip_of(branch)? == Some(tip)
            && repository.tip_of(&record.target)? == Some(gate.target())
        {
            return Err(error.during(format!("cannot delete {}", short(branch))));
        }
        return kept(
            error.hint("check the target with `git verify-chain reconcile`, then delete the branch"),
        );
    }
    steps.push(format!("deleted {} (was {})", short(branch), tip.short()));
    repository.forget_settings_of(branch).map(|()| None)
}

fn remove(repository: &Repository, worktree: &Worktree) -> Result<()> {
    let place = worktree.path.display();
    repository.mend_worktree(worktree)?;
    let unsaved = if worktree.path.exists() { worktree.unsaved_files() } else { Ok(Vec::new()) };
    match unsaved.map_err(|error| error.during(format!("cannot read its worktree at {place}")))? {
        unsaved if unsaved.is_empty() => repository.remove_worktree(worktree),
        unsaved => Err(Error::new(format!("its worktree at {place} has {}", text::some_of(unsaved)))),
    }
}

fn by_hand(repository: &Repository, worktree: &Worktree, branch: &str) -> Result<String> {
    let [place, name] = [&worktree.path.to_string_lossy(), short(branch)].map(text::shell_word);
    // git forgets a worktree even if it cannot delete all of its files.
    let is_listed = repository.worktrees_on(branch)?.iter().any(|own| own.path == worktree.path);
    let removal = match is_listed && worktree.has_its_link() {
        true => format!("git worktree remove --force {place}"),
        false => format!("rm -r {place} && git worktree prune"),
    };
    Ok(format!("when nothing there is needed: {removal} && git branch -d {name}"))
}
