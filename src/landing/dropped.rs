//! Approved commits that the target reaches, but whose change a merge left out, as `merge -s ours` does.

use itertools::Itertools;

use super::lines::Texts;
use super::part::Part;
use super::patch::Patch;
use super::window::Window;
use crate::error::Result;
use crate::git::ObjectId;

pub struct Dropped {
    pub approved: ObjectId,
    pub merge: ObjectId,
}

pub fn find<'p>(
    window: &Window,
    texts: &Texts,
    approved: impl Iterator<Item = (ObjectId, &'p Patch)>,
) -> Result<Vec<Dropped>> {
    let merges =
        window.commits.iter().map(|(commit, _)| commit).filter(|commit| commit.is_a_merge()).collect_vec();
    let mut dropped = Vec::new();
    for (id, patch) in approved.take_while(|_| !merges.is_empty()) {
        let parts = Part::all(patch, texts, &window.renames)?;
        let is_in = |tree: ObjectId| {
            parts
                .iter()
                .map(|part| part.extent_in(tree, texts))
                .process_results(|mut all| all.any(|extent| extent > 0))
        };
        if is_in(window.target.tree)? {
            continue;
        }
        'merges: for merge in &merges {
            for parent in &merge.parents {
                if is_in(texts.repository.commit(*parent)?.tree)? && !is_in(merge.tree)? {
                    // Only the side that brings the commit can lose it. The other may have undone it in the open.
                    let has_it = |parent: &&ObjectId| window.reached_from(**parent).contains(&id);
                    if merge.parents.iter().filter(has_it).eq([parent]) {
                        dropped.push(Dropped { approved: id, merge: merge.id });
                        break 'merges;
                    }
                }
            }
        }
    }
    Ok(dropped)
}
