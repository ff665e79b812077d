//! What one review is of: a commit, a merge's resolution, or several commits taken as one.

use std::collections::HashSet;

use crate::chain::range::Range;
use crate::error::Result;
use crate::git::{Commit, Merged, ObjectId, Repository};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// Against its first parent. `is_replayed` if the script in its message was seen to make it.
    Commit { is_replayed: bool },
    /// Against git's own merge of its parents.
    Merge,
    /// A range, from this merge base.
    Squash(ObjectId),
    /// A range, against this earlier tip as it would be on the range's base.
    Since(ObjectId),
}

#[derive(Clone)]
pub struct Change {
    pub extent: Extent,
    pub tip: Commit,
    /// Those whose messages are to be read, if it is more than one commit.
    pub commits: Vec<Commit>,
    pub trees: [ObjectId; 2],
    /// The first tree has conflict markers.
    pub has_conflicts: bool,
}

impl Change {
    pub fn of(repository: &Repository, tip: Commit, is_replayed: bool) -> Result<Self> {
        let unmerged = |tree| (Extent::Commit { is_replayed }, Merged { tree, has_conflicts: false });
        let (extent, before) = match tip.parents.as_slice() {
            [] => unmerged(repository.empty_tree()?),
            [ours, theirs] => (Extent::Merge, repository.merge_again([*ours, *theirs])?),
            // git cannot make an octopus merge again without a worktree.
            [first, ..] => unmerged(repository.commit(*first)?.tree),
        };
        Ok(Self::new(extent, before, tip, Vec::new()))
    }

    pub fn squashed(repository: &Repository, range: Range) -> Result<Self> {
        let before = Merged { tree: repository.commit(range.base.id)?.tree, has_conflicts: false };
        Ok(Self::new(
            Extent::Squash(range.base.id),
            before,
            repository.commit(range.branch.id)?,
            range.commits,
        ))
    }

    pub fn since(repository: &Repository, previous: ObjectId, mut range: Range) -> Result<Self> {
        let seen: HashSet<String> = repository
            .commits_between(&[range.base.id], previous)?
            .into_iter()
            .map(|old| old.message)
            .collect();
        range.commits.retain(|commit| !seen.contains(&commit.message));
        let before = repository.merge_again([range.base.id, previous])?;
        Ok(Self::new(Extent::Since(previous), before, repository.commit(range.branch.id)?, range.commits))
    }

    fn new(
        extent: Extent,
        Merged { tree, has_conflicts }: Merged,
        tip: Commit,
        commits: Vec<Commit>,
    ) -> Self {
        Self { extent, trees: [tree, tip.tree], tip, commits, has_conflicts }
    }

    /// Whether the prover can say anything of it.
    pub fn is_provable(&self) -> bool {
        match self.extent {
            Extent::Commit { .. } => true,
            Extent::Merge => false,
            Extent::Squash(_) | Extent::Since(_) => !self.has_conflicts && self.trees[0] != self.trees[1],
        }
    }
}
