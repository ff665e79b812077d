//! What git does once it has given commits new ids.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use bstr::ByteSlice;
use rustix::fs::{Access, access};

use super::revisions::Reference;
use super::{ObjectId, Repository};
use crate::error::{Context, Result};

/// An old id and the new.
pub type Rewrite = [ObjectId; 2];

fn listing(rewrites: &[Rewrite]) -> String {
    rewrites.iter().map(|[old, new]| format!("{old} {new}\n")).collect()
}

impl Repository {
    /// The local branches that have this commit.
    pub fn branches_with(&self, commit: ObjectId) -> Result<Vec<Reference>> {
        let branches = self.references(&[&format!("--contains={commit}"), "refs/heads"])?;
        Ok(branches.into_iter().filter(|branch| branch.target.is_none()).collect())
    }

    /// All of them or none, and only while each is where it was.
    pub fn move_refs(&self, moves: &[(String, Rewrite)], why: &str) -> Result<()> {
        let commands: String =
            moves.iter().map(|(name, [old, new])| format!("update {name}\0{new}\0{old}\0")).collect();
        let query = ["update-ref", "--create-reflog", "-m", why, "-z", "--stdin"];
        self.git.read_with_input(&query, commands.as_bytes()).map(drop)
    }

    /// As far as `notes.rewriteRef` asks for it.
    pub fn copy_notes(&self, rewrites: &[Rewrite]) -> Result<()> {
        let copied = self
            .git
            .read_with_input(&["notes", "copy", "--for-rewrite=rebase"], listing(rewrites).as_bytes());
        copied.map(drop).map_err(|error| error.during("cannot copy the notes"))
    }

    /// The commits that have a note in the default place.
    pub fn noted_commits(&self) -> Vec<ObjectId> {
        let listing = self.git.read(&["notes", "list"]).unwrap_or_default();
        listing.lines().filter_map(|line| ObjectId::from_hex(line.split_once_str(" ")?.1)).collect()
    }

    pub fn post_rewrite_hook(&self) -> Result<Option<PathBuf>> {
        let hook = self.hooks_folder()?.join("post-rewrite");
        Ok((hook.is_file() && access(&hook, Access::EXEC_OK).is_ok()).then_some(hook))
    }

    /// Its status does not matter, as in git.
    pub fn run_post_rewrite(&self, hook: &Path, rewrites: &[Rewrite]) -> Result<()> {
        let run = || {
            // A shell runs a hook that has no `#!` line.
            let mut command = Command::new("sh");
            command
                .args(["-c", "\"$0\" rebase"])
                .arg(hook)
                .current_dir(&self.root)
                .env("GIT_DIR", &self.git_dir);
            let mut child = command.stdin(Stdio::piped()).stdout(io::stderr()).spawn()?;
            // It need not read its input.
            let _ = child.stdin.take().map(|mut input| input.write_all(listing(rewrites).as_bytes()));
            child.wait().map(drop)
        };
        run().context(|| format!("cannot run {}", hook.display()))
    }
}
