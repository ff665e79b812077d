//! The other branches that have commits which `label` gives new ids.

use super::plan::Plan;
use crate::error::Result;
use crate::git::{ObjectId, Repository};
use crate::text;

#[derive(Default)]
pub struct Stack {
    /// Those that move along, each with its tip.
    pub followers: Vec<(String, ObjectId)>,
    /// One for each way in which others are left behind.
    pub warnings: Vec<String>,
}

impl Stack {
    /// As in `git rebase --update-refs`, a branch follows only if it is at one of the commits and is not checked out.
    pub fn of(repository: &Repository, plan: &Plan, own: &str, updates_refs: bool) -> Result<Self> {
        let (mut stack, mut stranded) = (Self::default(), Vec::new());
        let Some(first) = plan.rewritten().first() else { return Ok(stack) };
        for branch in
            repository.branches_with(first.commit.id)?.into_iter().filter(|branch| branch.name != own)
        {
            let why = if plan.rewritten().iter().all(|step| step.commit.id != branch.id) {
                "built on the old commits: rebase onto the new ones with `git rebase --onto`"
            } else if !updates_refs {
                "left on the old commits; --update-refs or rebase.updateRefs moves such branches too"
            } else if repository.operation_in_progress_on(&branch.name).is_some()
                || !repository.worktrees_on(&branch.name)?.is_empty()
            {
                "checked out, and so left on the old commits"
            } else {
                stack.followers.push((branch.name, branch.id));
                continue;
            };
            stranded.push((why, text::line(branch.name.trim_start_matches("refs/heads/"))));
        }
        stranded.sort();
        for alike in stranded.chunk_by(|one, next| one.0 == next.0) {
            stack.warnings.push(format!(
                "{}: {}",
                text::some_of(alike.iter().map(|(_, name)| name.clone())),
                alike[0].0
            ));
        }
        Ok(stack)
    }
}
