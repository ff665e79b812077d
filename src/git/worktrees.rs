//! The repository's worktrees, and changing their files without losing any.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use walkdir::WalkDir;

use super::program::Git;
use super::{ObjectId, Repository};
use crate::error::{Context, Error, Result};
use crate::text;

pub struct Worktree {
    pub path: PathBuf,
    pub is_linked: bool,
}

fn paths_in(listing: &[u8]) -> impl Iterator<Item = &Path> {
    listing.split_str("\0").filter(|path| !path.is_empty()).map(|path| Path::new(OsStr::from_bytes(path)))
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

    pub fn add_worktree(&self, path: &Path, branch: &str) -> Result<()> {
        let name = branch.strip_prefix("refs/heads/").unwrap_or(branch);
        self.git
            .read(&["worktree".as_ref(), "add".as_ref(), "--".as_ref(), path.as_os_str(), name.as_ref()])
            .map(drop)
    }
}

impl Worktree {
    fn git(&self, args: &[&str]) -> Result<Vec<u8>> {
        Git { folder: Some(self.path.clone()) }.read(args)
    }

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
        self.git(&["read-tree", "--dry-run", "-m", "-u", &from, &to]).map_err(blocked)?;

        // git overwrites ignored files without a word.
        let (added, index) = (
            self.git(&["diff-tree", "-r", "-z", "--name-only", "--diff-filter=A", &from, &to])?,
            self.git(&["ls-files", "-z"])?,
        );
        let tracked: HashSet<&Path> = paths_in(&index).collect();
        let is_a_file =
            |path: &&Path| self.path.join(path).symlink_metadata().is_ok_and(|found| !found.is_dir());
        let mut obstacles: Vec<PathBuf> = Vec::new();
        for path in paths_in(&added) {
            let inside = WalkDir::new(self.path.join(path)).follow_root_links(false).into_iter().flatten();
            let inside: Vec<PathBuf> = inside
                .filter_map(|entry| Some(entry.path().strip_prefix(&self.path).ok()?.to_owned()))
                .collect();
            let taken = path.ancestors().skip(1).chain(inside.iter().map(PathBuf::as_path));
            obstacles
                .extend(taken.filter(is_a_file).filter(|path| !tracked.contains(path)).map(Path::to_owned));
        }
        match text::some_of(obstacles.iter().map(|path| path.display().to_string())) {
            names if names.is_empty() => Ok(()),
            names => Err(blocked(Error::new(format!("{names} would be overwritten")))),
        }
    }

    /// Brings the files along, and keeps changes that are not in the way. Doing it twice is harmless.
    pub fn bring_along(&self, from: ObjectId, to: ObjectId) -> Result<()> {
        self.check_way(from, to)?;
        self.git(&["read-tree", "-m", "-u", &from.to_string(), &to.to_string()]).map(drop)
    }

    /// Takes back an update between two commits that was cut short, as by a full disk.
    ///
    /// git writes the index last. So a file is a remnant if it is all or the start of a version that
    /// the index does not have yet.
    pub fn clear_remnants(&self, commits: [ObjectId; 2]) -> Result<()> {
        let git = Git { folder: Some(self.path.clone()) };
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
        for commit in [one, other] {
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
                if git
                    .read(&["cat-file".as_ref(), "--filters".as_ref(), version.as_os_str()])
                    .is_ok_and(|whole| whole.starts_with(&found))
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

    /// The files that removing it would lose: changed, untracked, ignored, or hidden from `git status`.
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
        Ok(status
            .lines()
            .filter_map(|line| line.get(3..))
            .chain(present)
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
