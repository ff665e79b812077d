//! The record of a landing in progress, and the lock that lets only one be.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::error::{Context, Error, Result};
use crate::files;
use crate::git::{ObjectId, Repository};

pub const VERSION: u32 = 1;

pub fn short(reference: &str) -> &str {
    reference.strip_prefix("refs/heads/").unwrap_or(reference)
}

/// Everything that a landing will do. How far it got is read from the refs, which cannot be stale.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Record {
    pub version: u32,
    /// Goes into the target's reflog, and so tells this landing's move from anyone else's.
    pub id: String,
    pub target: String,
    pub old: ObjectId,
    pub new: ObjectId,
    /// Each excluded revision or range, as its commits.
    pub excluded: Vec<Vec<ObjectId>>,
    /// The branch to delete afterwards.
    pub branch: Option<String>,
    /// Where that was checked out.
    pub worktrees: Vec<PathBuf>,
}

impl Record {
    pub fn parse(bytes: &[u8]) -> std::result::Result<Self, String> {
        let record: Self = serde_json::from_slice(bytes).map_err(|error| error.to_string())?;
        let is_a_branch = |name: &String| name.starts_with("refs/heads/");
        match record.version {
            VERSION
                if is_a_branch(&record.target)
                    && record.branch.iter().all(|branch| is_a_branch(branch) && *branch != record.target) =>
            {
                Ok(record)
            }
            VERSION => Err("it names something that is no branch".to_owned()),
            other => Err(format!("it has version {other}, and this program knows {VERSION}")),
        }
    }
}

pub struct Journal {
    path: PathBuf,
    _lock: File,
}

impl Journal {
    pub fn lock(repository: &Repository) -> Result<Self> {
        let folder = repository.state_dir();
        let (path, lock) = (folder.join("landing.json"), folder.join("landing.lock"));
        let open = || {
            fs::create_dir_all(&folder)?;
            files::temporary_beside(&path, files::ORDINARY)?;
            File::options().create(true).append(true).open(&lock)
        };
        let file = (open().context(|| format!("cannot keep a landing's journal in {}", folder.display())))
            .map_err(|error| {
                error.hint("nothing was changed; make the git folder writable, or land from another clone")
            })?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => {
                Err(Error::new("another landing is running").hint("wait for it to end, then run this again"))
            }
            locked => locked
                .context(|| format!("cannot lock {}", lock.display()))
                .map(|()| Self { path, _lock: file }),
        }
    }

    pub fn read(&self) -> Result<Option<Record>> {
        let bytes = match fs::read(&self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            read => read.map_err(|error| error.to_string()),
        };
        bytes.and_then(|bytes| Record::parse(&bytes)).map(Some).map_err(|why| {
            Error::new(format!("cannot read the journal of an unfinished landing, {}: {why}", self.path.display()))
                .hint("finish it with the version that began it, or check the target with `git reflog` and `git verify-chain reconcile` and then delete that file")
        })
    }

    pub fn write(&self, record: &Record) -> Result<()> {
        let write = || files::replace_durably(&self.path, &serde_json::to_vec_pretty(record)?);
        write()
            .context(|| format!("cannot write {}", self.path.display()))
            .map_err(|error| error.hint("nothing was changed"))
    }

    pub fn close(&self) -> Result<()> {
        fs::remove_file(&self.path).context(|| format!("cannot remove {}", self.path.display()))
    }
}
