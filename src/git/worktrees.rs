//! The repository's worktrees, and what removing one would lose.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use itertools::Itertools;

use super::Repository;
use super::program::Git;
use crate::error::{Error, Result};

pub(super) const SUBMODULE: &[u8] = b"160000";

pub struct Worktree {
    pub path: PathBuf,
    pub is_linked: bool,
}

/// The mode and the path of each entry that `ls-files --stage` lists.
pub(super) fn entries_in(index: &[u8]) -> impl Iterator<Item = (&[u8], &Path)> {
    let entries = index.split_str("\0").filter_map(|entry| entry.split_once_str("\t"));
    entries.map(|(fields, path)| {
        (fields.fields().next().unwrap_or_default(), Path::new(OsStr::from_bytes(path)))
    })
}

pub(super) fn submodules_in(index: &[u8]) -> impl Iterator<Item = &Path> {
    entries_in(index).filter(|(mode, _)| *mode == SUBMODULE).map(|(_, path)| path)
}

impl Repository {
    /// Those that have `branch` checked out.
    pub fn worktrees_on(&self, branch: &str) -> Result<Vec<Worktree>> {
        // `-z` came with git 2.36.
        let listing = (self.git.read(&["worktree", "list", "--porcelain", "-z"])).or_else(|_| {
            self.git.read(&["worktree", "list", "--porcelain"]).map(|lines| lines.replace("\n", "\0"))
        })?;
        let worktree = |(index, record): (usize, &[u8])| {
            let field =
                |name: &str| record.split_str("\0").find_map(|field| field.strip_prefix(name.as_bytes()));
            let path = field("worktree ").filter(|_| field("branch ") == Some(branch.as_bytes()))?;
            Some(Worktree { path: OsStr::from_bytes(path).into(), is_linked: index > 0 })
        };
        Ok(listing.split_str("\0\0").enumerate().filter_map(worktree).collect())
    }

    /// git refuses if it is locked or has changes.
    pub fn remove_worktree(&self, worktree: &Worktree) -> Result<()> {
        self.git.read(&["worktree".as_ref(), "remove".as_ref(), worktree.path.as_os_str()]).map(drop)
    }

    /// Gives back the link and the files that a removal took before it was cut short. It overwrites nothing.
    pub fn mend_worktree(&self, worktree: &Worktree) -> Result<()> {
        if !worktree.path.exists() || worktree.path.join(".git").exists() {
            return Ok(());
        }
        // It also fails for other worktrees, and for each file that is still there.
        let _ = self.git.read(&["worktree", "repair"]);
        if !worktree.has_its_link() {
            return Err(Error::new(format!("the worktree at {} is half removed", worktree.path.display())));
        }
        let _ = worktree.git(&["checkout-index", "--all", "--quiet", "--index"]);
        Ok(())
    }

    pub fn add_worktree(&self, path: &Path, branch: &str) -> Result<()> {
        let name = branch.strip_prefix("refs/heads/").unwrap_or(branch);
        self.git
            .read(&["worktree".as_ref(), "add".as_ref(), "--".as_ref(), path.as_os_str(), name.as_ref()])
            .map(drop)
    }
}

impl Worktree {
    pub(super) fn git(&self, args: &[&str]) -> Result<Vec<u8>> {
        Git::In(self.path.clone()).read(args)
    }

    /// The `.git` file, by which git finds the repository from it.
    pub fn has_its_link(&self) -> bool {
        self.path.join(".git").is_file()
    }

    /// What removing it would lose: files that are changed, untracked, ignored or hidden from `git status`, and its refs.
    pub fn unsaved_files(&self) -> Result<Vec<String>> {
        let status = self.git(&[
            "status",
            "--porcelain",
            "--ignored",
            "--untracked-files=normal",
            "--ignore-submodules=none",
        ])?;
        let index = self.git(&["ls-files", "-v", "-z"])?;
        let hidden = index
            .split_str("\0")
            .filter(|entry| !entry.starts_with(b"H "))
            .filter_map(|entry| entry.get(2..));
        let present =
            hidden.filter(|path| self.path.join(OsStr::from_bytes(path)).symlink_metadata().is_ok());
        // git does not look into the folder of a submodule that is not initialised.
        let staged = self.git(&["ls-files", "-z", "--stage"])?;
        let is_filled =
            |path: &&Path| fs::read_dir(self.path.join(path)).is_ok_and(|mut inside| inside.next().is_some());
        let filled = submodules_in(&staged).filter(is_filled).map(|path| path.as_os_str().as_bytes());
        // Nor does it list a repository in a folder that has tracked files.
        let folders = entries_in(&staged).flat_map(|(_, path)| path.ancestors().skip(1)).unique();
        let embedded = folders.filter(|folder| folder.parent().is_some()).map(|folder| folder.join(".git"));
        let embedded = embedded.filter(|path| self.path.join(path).symlink_metadata().is_ok()).collect_vec();
        let own_refs = self.git(&["for-each-ref", "--format=%(refname)", "refs/worktree", "refs/bisect"])?;
        Ok(status
            .lines()
            .filter_map(|line| line.get(3..))
            .chain(present)
            .chain(filled)
            .chain(embedded.iter().map(|path| path.as_os_str().as_bytes()))
            .chain(own_refs.lines())
            .unique()
            .map(|path| path.to_str_lossy().into_owned())
            .collect())
    }

    /// For a branch at the same commit: no file changes.
    pub fn point_at(&self, branch: &str) -> Result<()> {
        self.git(&["symbolic-ref", "-m", "verify-chain land", "HEAD", branch]).map(drop)
    }

    pub fn operation_in_progress(&self, branch: &str) -> Result<Option<&'static str>> {
        Ok(Repository::discover(Some(&self.path))?.operation_in_progress(branch))
    }
}
