//! Moves refs, and tells when that is not safe.

use std::ffi::OsStr;
use std::fs;

use bstr::ByteSlice;

use super::config::Config;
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

    /// Creates `reference` only if it does not exist.
    pub fn create_ref(&self, reference: &str, id: ObjectId, why: &str) -> Result<()> {
        self.git.read(&["update-ref", "-m", why, reference, &id.to_string(), ""]).map(drop)
    }

    /// In one transaction, and only while both it and `guard` are where they are said to be.
    pub fn delete_ref(&self, name: &str, old: ObjectId, (guard, at): (&str, ObjectId)) -> Result<()> {
        let commands = format!("verify {guard}\0{at}\0delete {name}\0{old}\0");
        self.git
            .read_with_input(&["update-ref", "--no-deref", "-z", "--stdin"], commands.as_bytes())
            .map(drop)
    }

    /// Where exactly this ref is, if it exists and is not symbolic. No tag can stand in for it.
    pub fn tip_of(&self, reference: &str) -> Result<Option<ObjectId>> {
        let mut found = self.references(&[reference])?.into_iter();
        Ok(found.find(|found| found.name == reference && found.target.is_none()).map(|found| found.id))
    }

    /// The branch that `name` means, if it means one, even where a tag has the same name.
    pub fn branch_named(&self, name: &OsStr) -> Result<Option<(String, ObjectId)>> {
        let reference = match name.to_string_lossy() {
            name if name == "HEAD" || name == "@" => self.current_branch().unwrap_or_default(),
            name if name.starts_with("refs/heads/") => name.into_owned(),
            name => format!("refs/heads/{name}"),
        };
        Ok(if reference.is_empty() { None } else { self.tip_of(&reference)?.map(|id| (reference, id)) })
    }

    pub fn resolve_preferring_a_branch(&self, name: &OsStr) -> Result<ObjectId> {
        self.branch_named(name)?.map_or_else(|| self.resolve(name), |(_, id)| Ok(id))
    }

    /// The branch that is checked out here, if one is.
    fn current_branch(&self) -> Option<String> {
        Some(self.git.read(&["symbolic-ref", "-q", "HEAD"]).ok()?.trim().to_str_lossy().into_owned())
    }

    /// The message of the newest entry in a ref's log.
    pub fn last_move_of(&self, reference: &str) -> Result<String> {
        let query = ["log", "--walk-reflogs", "--no-show-signature", "-1", "--format=%gs", reference, "--"];
        Ok(self.git.read(&query)?.trim().to_str_lossy().into_owned())
    }

    /// Removes a deleted branch's upstream and other settings, as `git branch -d` does.
    pub fn forget_settings_of(&self, branch: &str) -> Result<()> {
        let section = format!("branch.{}", branch.strip_prefix("refs/heads/").unwrap_or(branch));
        let has_it = |config: &Config| config.has_section(&section);
        // Settings in any other file are not this repository's to remove.
        if has_it(&self.config)
            && has_it(&Config::parse(&self.git.read(&["config", "--local", "--list", "-z"])?))
        {
            self.git.read(&["config", "--local", "--remove-section", &section])?;
        }
        Ok(())
    }

    /// The git command that is unfinished here, or that is rebasing `reference` in any worktree.
    pub fn operation_in_progress(&self, reference: &str) -> Option<&'static str> {
        let here = OPERATIONS.iter().find(|(name, _)| self.git_dir.join(name).exists());
        here.map(|(_, command)| *command).or_else(|| self.operation_in_progress_on(reference))
    }

    /// A rebase detaches its worktree, so the list of worktrees does not show it.
    pub fn operation_in_progress_on(&self, reference: &str) -> Option<&'static str> {
        let linked = fs::read_dir(self.common_dir.join("worktrees")).into_iter().flatten().flatten();
        let mut folders = linked.map(|entry| entry.path()).chain([self.common_dir.clone()]);
        let rebases_it = |folder: std::path::PathBuf| {
            let mut names = OPERATIONS[..2]
                .iter()
                .filter_map(|(state, _)| fs::read(folder.join(state).join("head-name")).ok());
            names.any(|name| name.trim() == reference.as_bytes())
        };
        folders.any(rebases_it).then_some("rebase")
    }
}
