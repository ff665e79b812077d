//! Finds a tree between a commit and its parent that is a pure move away from the parent.
//!
//! It starts from the commit and undoes whatever is residue, until the checker passes what is left.
//! So it may guess freely: a wrong guess is a split that is not made.

mod draft;
mod undo;

use super::check::Effort;
use super::prove::Prover;
use crate::error::Result;
use crate::git::ObjectId;
use undo::Edited;

/// Undoing one thing can leave another unexplained, such as its import.
const MOST_ROUNDS: usize = 10;

pub enum Split {
    /// The tree after the moves, and before the rest.
    At(ObjectId),
    NothingMoved,
    /// Why the moves alone cannot be proved.
    Unproved(String),
}

impl Prover<'_> {
    /// For two trees that are no pure move apart. The objects of the result are drafts.
    pub fn split(&self, before: ObjectId, after: ObjectId) -> Result<Split> {
        if self.judge_trees(before, after)?.findings().moves.is_empty() {
            return Ok(Split::NothingMoved);
        }
        let mut obstacle = None;
        for edited in [Edited::KeepForcedLines, Edited::Restore, Edited::LeaveBehind] {
            let mut tree = after;
            for round in 0..MOST_ROUNDS {
                let (judgement, undone) =
                    self.compare([before, tree], Effort::Verdict, |case| undo::residue(case, edited, round))?;
                let findings = judgement.findings();
                if findings.moves.is_empty() {
                    break;
                } else if judgement.is_pure() {
                    return Ok(Split::At(tree));
                }
                let next = self.store.repository.draft_tree(tree, undone.unwrap_or_default())?;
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
}
