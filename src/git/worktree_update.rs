//! Takes a worktree's files from one commit to another without losing any.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use itertools::Itertools;
use walkdir::WalkDir;

use super::program::Git;
use super::worktrees::{SUBMODULE, Worktree, entries_in, submodules_in};
use super::{ObjectId, Repository};
use crate::error::{Context, Error, Result};
use crate::text;

const BLOCK_BYTES: usize = 512;

fn paths_in(listing: &[u8]) -> impl Iterator<Item = &Path> {
    listing.split_str("\0").filter(|path| !path.is_empty()).map(|path| Path::new(OsStr::from_bytes(path)))
}

/// Whether a submodule's repository lies outside its folder, and has all that is in there.
fn is_restorable(folder: &Path) -> bool {
    let checkout = Worktree { path: folder.to_owned(), is_linked: false };
    let is_kept_elsewhere = || {
        Repository::discover(Some(folder))
            .is_ok_and(|own| own.root == folder && !own.common_dir.starts_with(folder))
    };
    checkout.has_its_link()
        && is_kept_elsewhere()
        && checkout.unsaved_files().is_ok_and(|files| files.is_empty())
}

impl Worktree {
    /// Fails if going from one commit to the other would overwrite anything.
    pub fn check_way(&self, from: ObjectId, to: ObjectId) -> Result<()> {
        let blocked = |error: Error| {
            let error = error.during(format!("cannot update the worktree at {}", self.path.display()));
            // Where git has advice of its own, as for a stale lock, nothing is in the way.
            if error.hints().is_empty() { error.hint("stash or move what is in the way") } else { error }
        };
        let (from, to) = (from.to_string(), to.to_string());
        // It fails when files have changed, which is for `read-tree` to weigh.
        let _ = self.git(&["update-index", "-q", "--refresh"]);
        self.git(&["read-tree", "--dry-run", "--no-recurse-submodules", "-m", "-u", &from, &to])
            .map_err(blocked)?;

        let obstacles = self.obstacles(&from, &to)?;
        match text::some_of(obstacles.iter().map(|path| path.display().to_string())) {
            names if names.is_empty() => Ok(()),
            names => Err(blocked(Error::new(format!("{names} would be overwritten")))),
        }
    }

    /// What git would overwrite without a word: ignored and staged files, and whatever is in a submodule's folder.
    fn obstacles(&self, from: &str, to: &str) -> Result<Vec<PathBuf>> {
        let (written, index) = (
            self.git(&[
                "diff-tree",
                "-r",
                "-z",
                "--raw",
                "--diff-filter=d",
                "--ignore-submodules=none",
                from,
                to,
            ])?,
            self.git(&["ls-files", "-z", "--stage"])?,
        );
        let submodules: HashSet<&Path> = submodules_in(&index).collect();
        let staged = |commit: &str| self.git(&["diff-index", "--cached", "-z", "--name-only", commit]);
        let listings = [staged(from)?, staged(to)?];
        let [over_old, over_new] =
            listings.each_ref().map(|listing| paths_in(listing).collect::<HashSet<_>>());
        let is_committed = |path: &&Path| !over_old.contains(path) || !over_new.contains(path);
        let tracked: HashSet<&Path> = entries_in(&index).map(|(_, path)| path).filter(is_committed).collect();
        let kind_at =
            |path: &Path| self.path.join(path).symlink_metadata().ok().map(|found| found.file_type());
        let is_unknown = |path: &Path| {
            kind_at(path).is_some_and(|kind| !kind.is_dir())
                && (!tracked.contains(path) || submodules.contains(path))
        };
        let mut obstacles = Vec::new();
        for (modes, path) in written.split_str("\0").tuples() {
            let path = Path::new(OsStr::from_bytes(path));
            obstacles.extend(path.ancestors().filter(|own| is_unknown(own)).map(Path::to_owned));
            // git leaves a folder as it is for a submodule.
            if modes.fields().nth(1) == Some(SUBMODULE) || !kind_at(path).is_some_and(|kind| kind.is_dir()) {
                continue;
            }
            let relative =
                |entry: &walkdir::DirEntry| entry.path().strip_prefix(&self.path).map(Path::to_owned);
            let inside = WalkDir::new(self.path.join(path)).into_iter().filter_entry(|entry| {
                !relative(entry).is_ok_and(|own| submodules.contains(&*own) && is_restorable(entry.path()))
            });
            obstacles
                .extend(inside.flatten().flat_map(|entry| relative(&entry)).filter(|own| is_unknown(own)));
        }
        Ok(obstacles.into_iter().unique().collect())
    }

    /// Brings the files along, and keeps changes that are not in the way. Doing it twice is harmless.
    pub fn bring_along(&self, from: ObjectId, to: ObjectId) -> Result<()> {
        self.check_way(from, to)?;
        self.git(&["read-tree", "--no-recurse-submodules", "-m", "-u", &from.to_string(), &to.to_string()])
            .map(drop)
    }

    /// Takes back an update between the old and the new commit that was cut short, as by a full disk.
    ///
    /// git writes the index last. So a file is a remnant if it is all or the start of a version that
    /// the index does not have yet.
    pub fn clear_remnants(&self, commits: [ObjectId; 2]) -> Result<()> {
        let git = Git::In(self.path.clone());
        let [one, other] = commits.map(|commit| commit.to_string());
        let _ = self.git(&["update-index", "-q", "--refresh"]);
        let (updated, index, edited) = (
            self.git(&["diff-tree", "-r", "-z", "--name-only", &one, &other])?,
            self.git(&["ls-files", "-z"])?,
            self.git(&["diff-files", "-z", "--name-only"])?,
        );
        let [updated, index, edited] =
            [&updated, &index, &edited].map(|listing| paths_in(listing).collect::<HashSet<_>>());
        let mut is_cut_short = false;
        for (commit, is_undoing) in [(one, true), (other, false)] {
            let pending = self.git(&["diff-index", "--cached", "-z", "--name-only", &commit])?;
            let is_in_doubt =
                |path: &&Path| updated.contains(path) && (edited.contains(path) || !index.contains(path));
            for path in paths_in(&pending).filter(is_in_doubt) {
                let (file, mut version) = (self.path.join(path), OsString::from(format!("{commit}:")));
                version.push(path);
                let link = fs::read_link(&file).map(|target| target.into_os_string().into_encoded_bytes());
                let Ok(found) = link.or_else(|_| fs::read(&file)) else {
                    is_cut_short |= index.contains(path);
                    continue;
                };
                // A write fails at the end of a block. A person may take lines off a file that has landed.
                let is_cut_by_hand = is_undoing && found.ends_with(b"\n") && found.len() % BLOCK_BYTES != 0;
                if git
                    .read(&["cat-file".as_ref(), "--filters".as_ref(), version.as_os_str()])
                    .is_ok_and(|whole| whole == found || (whole.starts_with(&found) && !is_cut_by_hand))
                {
                    fs::remove_file(&file).context(|| format!("cannot remove {}", file.display()))?;
                    // A folder that is left empty may be where the index has a file.
                    let _ = path
                        .ancestors()
                        .skip(1)
                        .filter(|folder| !folder.as_os_str().is_empty())
                        .try_for_each(|folder| fs::remove_dir(self.path.join(folder)));
                    is_cut_short = true;
                }
            }
        }
        // What a sparse checkout leaves out does not count as edited.
        let is_missing = |path: &&&Path| is_cut_short && self.path.join(path).symlink_metadata().is_err();
        let missing = updated.intersection(&edited).filter(is_missing);
        let listing: Vec<u8> =
            missing.flat_map(|path| [path.as_os_str().as_bytes(), b"\0"].concat()).collect();
        git.read_with_input(&["checkout-index", "-u", "-z", "--stdin"], &listing).map(drop)
    }
}
