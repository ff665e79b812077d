//! Finds a tree between a commit and its parent that is a proved refactoring away from the parent.
//!
//! Renames come first, as they are drafted when a commit is judged. For moves, it starts from the commit and undoes whatever is residue, until the checker passes what is left.
//! So it may guess freely: a wrong guess is a split that is not made.

mod draft;
mod undo;

use bstr::ByteSlice;

use super::check::{Case, Effort};
use super::findings::Findings;
use super::kinds::{Kinds, RefactoringKind};
use super::prove::Prover;
use super::renames::Keep;
use super::tree::Snapshot;
use crate::error::Result;
use crate::git::{Content, ObjectId};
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
    pub fn split(&self, trees: [ObjectId; 2], kinds: Kinds) -> Result<Split> {
        self.steps.contained(|| self.first_part(trees, kinds), Split::Unproved)
    }

    fn first_part(&self, [before, after]: [ObjectId; 2], kinds: Kinds) -> Result<Split> {
        if kinds.has(RefactoringKind::Rename)
            && let Some(renames) = self.renames_alone([before, after])?
        {
            return Ok(renames);
        }
        let moves = self.undo_the_rest([before, after], Kinds::MOVES)?;
        let others = kinds.without(RefactoringKind::Rename);
        if matches!(moves, Split::At(..)) || others == Kinds::MOVES {
            return Ok(moves);
        }
        Ok(match self.undo_the_rest([before, after], others)? {
            tidied @ Split::At(..) => tidied,
            _ => self.prose_alone([before, after], others)?.unwrap_or(moves),
        })
    }

    fn undo_the_rest(&self, [before, after]: [ObjectId; 2], kinds: Kinds) -> Result<Split> {
        let has_none = |findings: &Findings| findings.moves.is_empty() && findings.refactorings.is_empty();
        if has_none(
            self.steps
                .compare(
                    [before, after],
                    kinds,
                    if kinds == Kinds::MOVES { Effort::Verdict } else { Effort::Everything },
                    |_| (),
                )?
                .0
                .findings(),
        ) {
            return Ok(Split::NothingMoved);
        }
        let mut obstacle = None;
        for edited in [Edited::KeepForcedLines, Edited::Restore, Edited::LeaveBehind] {
            let mut tree = after;
            for round in 0..MOST_ROUNDS {
                let undo =
                    |case: &Case| (undo::residue(case, edited, round), case.leftovers.items.is_empty());
                let (judgement, undone) =
                    self.steps.compare([before, tree], kinds, Effort::Leftovers, undo)?;
                let (findings, (undone, are_items_settled)) =
                    (judgement.findings(), undone.unwrap_or_default());
                if has_none(findings) && (kinds == Kinds::MOVES || tree == before || judgement.is_pure()) {
                    break;
                } else if judgement.is_pure() {
                    return Ok(self.if_proved([before, tree], kinds)?.unwrap_or(Split::NothingMoved));
                }
                // A fault of the draft itself says nothing of the commit.
                let lasting = findings.residue.iter().find(|own| !own.is_plain_in_a_diff);
                let lasting = lasting.filter(|_| round == 0 || findings.are_edits_explained);
                let reason = lasting.and_then(|residue| residue.lines().into_iter().next());
                obstacle =
                    if findings.are_edits_explained { reason.or(obstacle) } else { obstacle.or(reason) };
                let next = self.steps.store.repository.draft_tree(tree, undone)?;
                if next == tree && are_items_settled && findings.are_edits_explained {
                    // The moves themselves are in doubt, and no other way of undoing edits changes that.
                    return Ok(Split::Unproved(obstacle.unwrap_or_default()));
                } else if next == tree && (round > 2 || are_items_settled) {
                    break;
                }
                tree = next;
            }
        }
        Ok(Split::Unproved(
            obstacle.unwrap_or_else(|| "nothing that moved can be parted from its edits".to_owned()),
        ))
    }

    /// A draft is judged afresh, as the commit that makes it will be.
    fn if_proved(&self, [before, tree]: [ObjectId; 2], kinds: Kinds) -> Result<Option<Split>> {
        let judgement = self.judge_trees([before, tree], kinds)?;
        Ok(judgement.is_pure().then(|| Split::At(tree, judgement.findings().kinds())))
    }

    fn renames_alone(&self, [before, after]: [ObjectId; 2]) -> Result<Option<Split>> {
        let renames =
            self.steps.check_renames(before, self.steps.guess_renames([before, after])?, Keep::Proved)?;
        let tree = renames.map_or(before, |renames| renames.tree);
        self.if_proved([before, tree], Kinds::from_iter([RefactoringKind::Rename]))
    }

    /// Takes the files in which only comments change. A comment beside an edit belongs with that.
    fn prose_alone(&self, trees: [ObjectId; 2], kinds: Kinds) -> Result<Option<Split>> {
        let Some(prose) = self.steps.without_prose(trees, kinds)? else { return Ok(None) };
        let [old, new] = prose.trees.map(|tree| Snapshot::new(&self.steps.store, tree));
        let code = |side: &Snapshot, path: &str| Some(bstr::join(" ", side.bytes(path)?.fields()));
        let entries = self.changed_entries(trees)?.into_iter().filter(|(path, _)| {
            prose.changed.iter().any(|side| side.contains_key(path)) && code(&old, path) == code(&new, path)
        });
        let taken =
            entries.map(|(path, [_, now])| (path, now.map(|entry| (entry.mode, Content::Object(entry.id)))));
        let tree = self.steps.store.repository.draft_tree(trees[0], taken.collect())?;
        self.if_proved([trees[0], tree], kinds)
    }
}
