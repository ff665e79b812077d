//! Finds a tree between a commit and its parent that is a proved refactoring away from the parent.
//!
//! Renames come first, as they are drafted when a commit is judged. For moves, it starts from the commit and undoes whatever is residue, until the checker passes what is left.
//! So it may guess freely: a wrong guess is a split that is not made.

mod draft;
mod undo;

use super::check::Effort;
use super::kinds::{Kinds, RefactoringKind};
use super::prove::Prover;
use super::renames::Keep;
use crate::error::Result;
use crate::git::ObjectId;
use undo::Edited;

/// Undoing one thing can leave another unexplained, such as its import.
const MOST_ROUNDS: usize = 10;

pub enum Split {
    /// The tree after the moves or the renames, and before the rest, with the kinds that lead there.
    At(ObjectId, Kinds),
    NothingMoved,
    /// Why the moves alone cannot be proved.
    Unproved(String),
}

impl Prover<'_> {
    /// For two trees that are no pure move apart. The objects of the result are drafts.
    pub fn split(&self, [before, after]: [ObjectId; 2], kinds: Kinds) -> Result<Split> {
        if kinds.has(RefactoringKind::Rename)
            && let Some(tree) = self.renames_alone([before, after])?
        {
            return Ok(Split::At(tree, Kinds::from_iter([RefactoringKind::Rename])));
        }
        if self.judge_trees([before, after], Kinds::MOVES)?.findings().moves.is_empty() {
            return Ok(Split::NothingMoved);
        }
        let mut obstacle = None;
        for edited in [Edited::KeepForcedLines, Edited::Restore, Edited::LeaveBehind] {
            let mut tree = after;
            for round in 0..MOST_ROUNDS {
                let (judgement, undone) = self
                    .steps
                    .compare([before, tree], Effort::Verdict, |case| undo::residue(case, edited, round))?;
                let findings = judgement.findings();
                if findings.moves.is_empty() {
                    break;
                } else if judgement.is_pure() {
                    return Ok(Split::At(tree, Kinds::MOVES));
                }
                let next = self.steps.store.repository.draft_tree(tree, undone.unwrap_or_default())?;
                if (next == tree && round > 2) || round + 1 == MOST_ROUNDS {
                    obstacle = obstacle
                        .or(findings.residue.first().and_then(|residue| residue.lines().into_iter().next()));
                    break;
                }
                tree = next;
            }
        }
        Ok(Split::Unproved(
            obstacle.unwrap_or_else(|| "nothing that moved can be parted from its edits".to_owned()),
        ))
    }

    /// The tree that the proved renames make. It is judged afresh, as a commit that makes it will be.
    fn renames_alone(&self, [before, after]: [ObjectId; 2]) -> Result<Option<ObjectId>> {
        let renames =
            self.steps.check_renames(before, self.steps.guess_renames([before, after])?, Keep::Proved)?;
        let Some(tree) = renames.map(|renames| renames.tree).filter(|tree| *tree != before) else {
            return Ok(None);
        };
        Ok(self
            .judge_trees([before, tree], Kinds::from_iter([RefactoringKind::Rename]))?
            .is_pure()
            .then_some(tree))
    }
}
