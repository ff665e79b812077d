//! The index or the worktree as a commit on `HEAD`, made without writing to the repository.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use bstr::ByteSlice;

use super::{Commit, ObjectId, Repository, Signing, program};
use crate::error::{Context, Error, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Uncommitted {
    Staged,
    /// With the untracked files that are not ignored.
    Worktree,
}

/// git tells by the index's time which files it must read again, so the copy keeps that.
fn copy_index(index: &Path, copy: &Path) -> io::Result<()> {
    if index.exists() {
        fs::copy(index, copy)?;
        File::options().write(true).open(copy)?.set_modified(index.metadata()?.modified()?)?;
    }
    Ok(())
}

impl Repository {
    /// Its objects are drafts.
    pub fn uncommitted(&self, work: Uncommitted) -> Result<Commit> {
        if !self.has_a_worktree() {
            return Err(Error::new("there is no worktree here").hint("run this in one, or name a commit"));
        }
        let head = self.commit(self.resolve("HEAD".as_ref())?)?;
        let folder = tempfile::tempdir().context(|| "cannot make a temporary folder".into())?;
        let (index, copy) = (self.index_file()?, folder.path().join("index"));
        copy_index(&index, &copy).context(|| format!("cannot copy {}", index.display()))?;
        let written = self.drafting(|git| {
            let run = |args: &[&str]| {
                let settings = ["-c", "core.splitIndex=false", "-c", "core.hooksPath=/dev/null"];
                program::exchange(git(&[&settings, args].concat()).env("GIT_INDEX_FILE", &copy), b"")
            };
            if work == Uncommitted::Worktree {
                run(&["add", "--all"]).map_err(|error| {
                    error.hint("ignore what git cannot add, or stage the change and pass --staged")
                })?;
            }
            run(&["write-tree"])
                .map_err(|error| error.hint("if there are conflicts, resolve and stage them first"))
        })?;
        let tree =
            ObjectId::from_hex(written.trim()).ok_or_else(|| Error::new("git did not name the tree"))?;
        let (subject, next_step) = match work {
            Uncommitted::Staged => ("staged changes", "stage some with `git add`, or pass --worktree"),
            Uncommitted::Worktree => ("changes in the worktree", "leave the option out to take a commit"),
        };
        if tree == head.tree {
            return Err(Error::new(format!("there are no {subject}")).hint(next_step));
        }
        let id = self.draft_commit(head.id, tree, &[head.id], subject.as_bytes(), Signing::LeaveUnsigned)?;
        Ok(Commit { is_uncommitted: true, ..self.commit(id)? })
    }

    pub fn has_uncommitted_changes(&self) -> bool {
        let status =
            || self.git.read(&["--no-optional-locks", "status", "--porcelain", "--ignore-submodules=dirty"]);
        self.has_a_worktree() && status().is_ok_and(|listing| !listing.is_empty())
    }
}
