//! Removes a landed branch and its worktree. Nothing else in a landing deletes anything.

use super::journal::Record;
use super::land::short;
use super::reconcile::Passed;
use crate::error::{Error, Result};
use crate::git::Repository;
use crate::text;

/// The error says what was kept, and why.
pub fn run(repository: &Repository, gate: &Passed, record: &Record, steps: &mut Vec<String>) -> Result<()> {
    let Some(branch) = &record.branch else { return Ok(()) };
    let Some(tip) = repository.tip_of(branch)? else { return Ok(()) };
    let kept = |why: String| Error::new(format!("{} was kept: {why}", short(branch)));
    if tip != record.new {
        return Err(kept(format!("it has moved to {}, which did not land", tip.short()))
            .hint("land its new commits in turn"));
    }
    if let Some(command) = repository.operation_in_progress_on(branch) {
        return Err(kept(format!("a {command} is in progress")).hint("finish that, then delete the branch"));
    }
    for worktree in repository.worktrees_on(branch)? {
        let place = worktree.path.display();
        let by_hand = format!(
            "when nothing there is needed: git worktree remove {} && git branch -d {}",
            text::shell_word(&place.to_string()),
            text::shell_word(short(branch))
        );
        if !worktree.is_linked {
            if gate.target() != tip || !repository.worktrees_on(&record.target)?.is_empty() {
                return Err(kept(format!("it is checked out at {place}"))
                    .hint("switch to another branch there, then delete it"));
            }
            worktree.point_at(&record.target)?;
            steps.push(format!("switched {place} to {}", short(&record.target)));
            continue;
        }
        let unsaved = if worktree.path.exists() { worktree.unsaved_files()? } else { Vec::new() };
        if !unsaved.is_empty() {
            return Err(kept(format!("its worktree at {place} has {}", text::some_of(unsaved))).hint(by_hand));
        }
        if let Err(error) = repository.remove_worktree(&worktree) {
            // git forgets a worktree even if it cannot delete all of its files.
            let is_forgotten =
                repository.worktrees_on(branch)?.iter().all(|other| other.path != worktree.path);
            let leftovers = format!("delete what is left of {place}, and then the branch");
            return Err(kept(error.to_string()).hint(if is_forgotten { leftovers } else { by_hand }));
        }
        steps.push(format!("removed the worktree at {place}"));
    }
    // The target may have been rewound since the gate, and then this branch is all that holds its commits.
    repository.delete_ref(branch, tip, (&record.target, gate.target())).map_err(|error| {
        kept(error.to_string()).hint(
            "if either ref moved, check the target with `git verify-chain reconcile`, then delete the branch",
        )
    })?;
    steps.push(format!("deleted {} (was {})", short(branch), tip.short()));
    Ok(())
}
