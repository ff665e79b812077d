//! A work tree that is no worktree of the repository, so that nothing done in it can reach that.
//!
//! It has two git folders that borrow the repository's objects. A private one does the checking
//! out. The `.git` inside is made afresh each time, for whatever runs there to use and spoil.

use std::ffi::OsStr;
use std::fs;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::tree::encode_name;
use super::{Commit, Mode, ObjectId, Repository, program};
use crate::error::{Context, Error, Result};
use crate::files;

/// An untracked `.gitignore` hides other leftovers until it is gone itself.
const MOST_CLEANINGS: usize = 8;

pub struct Checkout<'a> {
    repository: &'a Repository,
    pub tree: PathBuf,
    private: PathBuf,
    /// The repository's tags and branches, for `git describe` and the like.
    packed_refs: String,
}

impl<'a> Checkout<'a> {
    pub fn new(repository: &'a Repository, folder: &Path) -> Result<Self> {
        let references = repository.references(&["refs/tags", "refs/heads", "refs/remotes"])?;
        let packed_refs = references.iter().map(|found| format!("{} {}\n", found.id, found.name)).collect();
        Ok(Self { repository, tree: folder.join("tree"), private: folder.join("git"), packed_refs })
    }

    fn write_git_folder(&self, folder: &Path, head: ObjectId) -> io::Result<()> {
        fs::create_dir_all(folder.join("objects/info"))?;
        fs::create_dir_all(folder.join("refs"))?;
        let format = if head.bytes().len() == 32 { "sha256" } else { "sha1" };
        let config = format!(
            "[core]\nrepositoryformatversion = 1\nfsmonitor = false\n[extensions]\nobjectformat = {format}\n[gc]\nauto = 0\n"
        );
        fs::write(folder.join("config"), config)?;
        fs::write(folder.join("HEAD"), format!("{head}\n"))?;
        fs::write(folder.join("objects/info/alternates"), self.repository.object_dir.as_os_str().as_bytes())?;
        fs::read(self.repository.common_dir.join("shallow"))
            .map_or(Ok(()), |roots| fs::write(folder.join("shallow"), roots))
    }

    fn git(&self, args: &[&str], input: &[u8]) -> Result<Vec<u8>> {
        let mut command = self.repository.git.command(args);
        self.repository.isolate(&mut command);
        program::exchange(
            command.current_dir(&self.tree).env("GIT_DIR", &self.private).env("GIT_WORK_TREE", &self.tree),
            input,
        )
    }

    /// Makes the files those of `commit`. Ignored files stay if `keeps_ignored`.
    pub fn switch(&self, commit: &Commit, keeps_ignored: bool) -> Result<()> {
        self.repository.prefetch_tree(commit.tree)?;
        let (public, unwritable) =
            (self.tree.join(".git"), || format!("cannot prepare {}", self.tree.display()));
        let prepare = || {
            fs::create_dir_all(&self.tree)?;
            files::remove_all(&public)?;
            files::remove_all(&self.private.join("index.lock"))?;
            self.write_git_folder(&self.private, commit.id)
        };
        prepare().context(unwritable)?;
        self.git(&["read-tree", "--reset", "-u", &commit.tree.to_string()], b"")?;
        let clean = || self.git(&["clean", if keeps_ignored { "-ffd" } else { "-ffdx" }], b"");
        let is_clean = (0..MOST_CLEANINGS)
            .map(|_| clean())
            .find(|removed| !removed.as_ref().is_ok_and(|names| !names.is_empty()));
        is_clean.unwrap_or_else(|| Err(Error::new("its leftovers keep coming back")))?;
        let furnish = || {
            self.write_git_folder(&public, commit.id)?;
            fs::write(public.join("packed-refs"), &self.packed_refs)?;
            // git trusts a file's size and time only if it is older than the index.
            let index = self.private.join("index");
            fs::copy(&index, public.join("index"))?;
            fs::File::open(public.join("index"))?.set_modified(index.metadata()?.modified()?)
        };
        furnish().context(unwritable)
    }

    /// A diff from the files as they are to `commit`, which changes `paths`. Empty if they are equal.
    pub fn difference_from<'p>(
        &self,
        commit: &Commit,
        paths: impl Iterator<Item = &'p str>,
    ) -> Result<Vec<u8>> {
        self.git(&["add", "-A"], b"")?;
        // The commit may track what is ignored.
        let is_a_file = |path: &Vec<u8>| {
            self.tree.join(OsStr::from_bytes(path)).symlink_metadata().is_ok_and(|found| !found.is_dir())
        };
        let listing: Vec<u8> =
            paths.map(encode_name).filter(is_a_file).flat_map(|path| path.into_iter().chain([0])).collect();
        self.git(&["update-index", "--add", "--replace", "-z", "--stdin"], &listing)?;
        let (found, wanted) =
            (self.git(&["write-tree"], b"")?.trim().to_str_lossy().into_owned(), commit.tree.to_string());
        if found == wanted {
            return Ok(Vec::new());
        }
        let diff = self.git(&["diff-tree", "-p", "--no-color", &found, &wanted], b"")?;
        Ok(if diff.is_empty() { format!("tree {found} is not {wanted}\n").into_bytes() } else { diff })
    }
}

impl Repository {
    /// A checkout cannot fetch for itself.
    fn prefetch_tree(&self, root: ObjectId) -> Result<()> {
        let (mut pending, mut blobs) =
            (Vec::from_iter(self.config.promisor_remote().map(|_| root)), Vec::new());
        while let Some(id) = pending.pop() {
            for (_, entry) in self.tree(id)?.entries().filter(|(_, entry)| entry.mode != Mode::Submodule) {
                if entry.mode == Mode::Folder { &mut pending } else { &mut blobs }.push(entry.id);
            }
        }
        self.prefetch(blobs.into_iter());
        Ok(())
    }
}
