//! Moves refs, and tells when that is not safe.

use std::fs;

use bstr::ByteSlice;

use super::{ObjectId, Repository};
use crate::error::Result;

/// What git leaves in a worktree's folder while it is in the middle of something.
const OPERATIONS: [(&str, &str); 6] = [
    ("rebase-merge", "rebase"),
    ("rebase-apply", "rebase"),
    ("MERGE_HEAD", "merge"),
    ("CHERRY_PICK_HEAD", "cherry-pick"),
    ("REVERT_HEAD", "revert"),
    ("sequencer", "cherry-pick"),
];

impl Repository {
    /// Moves `reference` only if it is still at `old`.
    pub fn move_ref(&self, reference: &str, old: ObjectId, new: ObjectId, why: &str) -> Result<()> {
        let (old, new) = (old.to_string(), new.to_string());
        self.git.read(&["update-ref", "--create-reflog", "-m", why, reference, &new, &old]).map(drop)
    }

    /// The git command that is unfinished here, or that is rebasing `reference` in any worktree.
    pub fn operation_in_progress(&self, reference: &str) -> Option<&'static str> {
        let here = OPERATIONS.iter().find(|(name, _)| self.git_dir.join(name).exists());
        let linked = fs::read_dir(self.common_dir.join("worktrees")).into_iter().flatten().flatten();
        let mut folders = linked.map(|entry| entry.path()).chain([self.common_dir.clone()]);
        let rebases_it = |folder: std::path::PathBuf| {
            let mut names = OPERATIONS[..2]
                .iter()
                .filter_map(|(state, _)| fs::read(folder.join(state).join("head-name")).ok());
            names.any(|name| name.trim() == reference.as_bytes())
        };
        here.map(|(_, command)| *command).or(folders.any(rebases_it).then_some("rebase"))
    }
}
