//! The repository's worktrees, and changing their files without losing any.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use itertools::Itertools;
use walkdir::WalkDir;

use super::program::Git;
use super::{ObjectId, Repository};
use crate::error::{Context, Error, Result};
use crate::text;

const SUBMODULE: &[u8] = b"160000";

pub struct Worktree {
    pub path: PathBuf,
    pub is_linked: bool,
}

fn paths_in(listing: &[u8]) -> impl Iterator<Item = &Path> {
    listing.split_str("\0").filter(|path| !path.is_empty()).map(|path| Path::new(OsStr::from_bytes(path)))
}

/// The mode and the path of each entry that `ls-files --stage` lists.
fn entries_in(index: &[u8]) -> impl Iterator<Item = (&[u8], &Path)> {
    let entries = index.split_str("\0").filter_map(|entry| entry.split_once_str("\t"));
    entries.map(|(fields, path)| {
        (fields.fields().next().unwrap_or_default(), Path::new(OsStr::from_bytes(path)))
    })
}

fn submodules_in(index: &[u8]) -> impl Iterator<Item = &Path> {
    entries_in(index).filter(|(mode, _)| *mode == SUBMODULE).map(|(_, path)| path)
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
    fn git(&self, args: &[&str]) -> Result<Vec<u8>> {
        Git::In(self.path.clone()).read(args)
    }

    /// The `.git` file, by which git finds the repository from it.
    pub fn has_its_link(&self) -> bool {
        self.path.join(".git").is_file()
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
        self.git(&["read-tree", "--dry-run", "--no-recurse-submodules", "-m", "-u", &from, &to])
            .map_err(blocked)?;

        let obstacles = self.obstacles(&from, &to)?;
        match text::some_of(obstacles.iter().map(|path| path.display().to_string())) {
            names if names.is_empty() => Ok(()),
            names => Err(blocked(Error::new(format!("{names} would be overwritten")))),
        }
    }

    /// What git would overwrite without a word: ignored files, and whatever is in a submodule's folder.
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
        let tracked: HashSet<&Path> = entries_in(&index).map(|(_, path)| path).collect();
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

    /// Takes back an update between two commits that was cut short, as by a full disk.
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
        let own_refs = self.git(&["for-each-ref", "--format=%(refname)", "refs/worktree", "refs/bisect"])?;
        Ok(status
            .lines()
            .filter_map(|line| line.get(3..))
            .chain(present)
            .chain(filled)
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
