//! Scratch checkouts: locked, and kept between runs so that builds stay warm.

use std::ffi::OsStr;
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, PoisonError};

use rustix::process::{Pid, test_kill_process_group};

use crate::error::{Context, Result};
use crate::files;
use crate::git::checkout::Checkout;
use crate::git::{Commit, Repository};

/// Holds the process group of the child that is running in a slot.
const OCCUPANT: &str = "occupant";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// Ignored files, such as a build's output, stay.
    Check,
    /// Nothing stays.
    Replay,
}

pub struct Scratch<'a> {
    repository: &'a Repository,
    pub folder: PathBuf,
    pub checkout: Checkout<'a>,
    _lock: File,
}

/// As many checkouts as are in use at once.
pub struct Scratches<'a> {
    repository: &'a Repository,
    purpose: Purpose,
    idle: Mutex<Vec<Scratch<'a>>>,
}

pub fn home(repository: &Repository) -> PathBuf {
    repository.state_dir().join("scratch")
}

/// `None` if another run has the slot, or a child that outlived a killed run is still in it.
fn lock(slot: &Path) -> io::Result<Option<File>> {
    let file = File::options().create(true).append(true).open(slot.with_extension("lock"))?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => return Ok(None),
        locked => locked?,
    }
    let occupant = fs::read_to_string(slot.join(OCCUPANT))
        .ok()
        .and_then(|id| Pid::from_raw(id.trim().parse::<i32>().ok()?.max(0)));
    Ok(occupant.is_none_or(|group| test_kill_process_group(group).is_err()).then_some(file))
}

impl<'a> Scratches<'a> {
    pub fn new(repository: &'a Repository, purpose: Purpose) -> Self {
        Self { repository, purpose, idle: Mutex::default() }
    }

    fn claim(&self) -> Result<Scratch<'a>> {
        let (home, name) =
            (home(self.repository), if self.purpose == Purpose::Check { "check" } else { "replay" });
        let find = || -> io::Result<(PathBuf, File)> {
            fs::create_dir_all(&home)?;
            let mut slots = (1..).map(|number: u32| home.join(format!("{name}-{number}")));
            slots
                .find_map(|slot| lock(&slot).transpose().map(|lock| Ok((slot, lock?))))
                .unwrap_or_else(|| Err(io::ErrorKind::ResourceBusy.into()))
        };
        let (folder, _lock) =
            find().context(|| format!("cannot make a scratch checkout in {}", home.display()))?;
        Ok(Scratch {
            repository: self.repository,
            checkout: Checkout::new(self.repository, &folder)?,
            folder,
            _lock,
        })
    }

    /// Does `work` in a checkout of `commit`.
    pub fn with<R>(&self, commit: &Commit, work: impl FnOnce(&Scratch) -> Result<R>) -> Result<R> {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let free = idle().pop();
        let scratch = free.map_or_else(|| self.claim(), Ok)?;
        let switch = || scratch.checkout.switch(commit, self.purpose == Purpose::Check);
        // Whatever an earlier child or a killed run broke, starting afresh mends.
        switch().or_else(|_| {
            files::remove_all(&scratch.folder)
                .context(|| format!("cannot empty {}", scratch.folder.display()))?;
            switch()
                .context(|| format!("cannot check out {} in {}", commit.id.short(), scratch.folder.display()))
        })?;
        let result = work(&scratch);
        let _ = fs::remove_file(scratch.folder.join(OCCUPANT));
        idle().push(scratch);
        result
    }
}

impl Scratch<'_> {
    /// A program, set to run in the checkout and untied from the repository.
    pub fn command(&self, words: &[&OsStr]) -> Command {
        let mut command = Command::new("sh");
        command.args(["-c", "echo $$ >\"$0\" && exec \"$@\""]).arg(self.folder.join(OCCUPANT)).args(words);
        command.current_dir(&self.checkout.tree).env("PWD", &self.checkout.tree);
        // Bytecode is matched to its source by time and size, which two commits can share.
        command.env("PYTHONDONTWRITEBYTECODE", "1");
        self.repository.isolate(&mut command);
        command
    }
}

/// Deletes the checkouts. Returns how many, and how many are in use.
pub fn delete_all(repository: &Repository) -> Result<(usize, usize)> {
    let slots = match fs::read_dir(home(repository)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok((0, 0)),
        listed => listed.context(|| format!("cannot read {}", home(repository).display()))?,
    };
    let slots = slots.flatten().map(|entry| entry.path());
    let mut counts = (0, 0);
    for slot in slots.filter(|slot| slot.is_dir()) {
        let unremovable = || format!("cannot delete {}", slot.display());
        match lock(&slot).context(unremovable)? {
            Some(_lock) => files::remove_all(&slot).context(unremovable).map(|()| counts.0 += 1)?,
            None => counts.1 += 1,
        }
    }
    Ok(counts)
}
