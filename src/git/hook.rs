//! The pre-push hook's file.

use std::path::PathBuf;
use std::{fs, io};

use bstr::ByteSlice;

use super::Repository;
use crate::error::{Context, Error, Result};
use crate::files;

/// A file is ours only if it is exactly this, so an edited copy is never lost.
const SCRIPT: &str = "#!/bin/sh
# Written by `git verify-chain hook install`; `git verify-chain hook uninstall` removes it.
exec git verify-chain hook pre-push \"$@\"
";
const CALL: &str = "git verify-chain hook pre-push \"$@\" || exit";

pub struct Hook {
    pub path: PathBuf,
    state: State,
}

#[derive(PartialEq, Eq)]
enum State {
    Absent,
    Ours,
    Foreign { mentions_us: bool },
}

impl Hook {
    pub fn find(repository: &Repository) -> Result<Self> {
        let path = repository.hooks_folder()?.join("pre-push");
        let content = path.is_file().then(|| fs::read(&path).ok()).flatten().unwrap_or_default();
        let state = match fs::symlink_metadata(&path) {
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                State::Absent
            }
            Err(error) => return Err(error).context(|| format!("cannot read {}", path.display())),
            Ok(found) if found.is_file() && content == SCRIPT.as_bytes() => State::Ours,
            Ok(_) => State::Foreign { mentions_us: content.contains_str("verify-chain hook pre-push") },
        };
        Ok(Self { path, state })
    }

    pub fn install(&self) -> Result<()> {
        if let State::Foreign { mentions_us } = self.state {
            let lead = if self.path.ends_with(".husky/_/pre-push") {
                "husky generates it, so add this line to .husky/pre-push"
            } else if mentions_us {
                "it may call this tool already; the line it needs is"
            } else {
                "add this line to it"
            };
            return Err((self.left_alone().hint(format!("{lead}: {CALL}")))
                .hint("that line reads the hook's standard input, so nothing before it may"));
        }
        let write = || -> io::Result<()> {
            self.path.parent().map_or(Ok(()), fs::create_dir_all)?;
            files::replace(&self.path, SCRIPT.as_bytes(), files::EXECUTABLE)
        };
        (write().context(|| format!("cannot write {}", self.path.display())))
            .map_err(|error| error.hint("check core.hooksPath and that folder's permissions"))
    }

    /// Returns whether there was a hook to remove.
    pub fn uninstall(&self) -> Result<bool> {
        match self.state {
            State::Absent => Ok(false),
            State::Ours => fs::remove_file(&self.path)
                .map(|()| true)
                .context(|| format!("cannot remove {}", self.path.display())),
            State::Foreign { .. } => {
                Err(self.left_alone().hint(format!("if it has this line, remove that by hand: {CALL}")))
            }
        }
    }

    fn left_alone(&self) -> Error {
        Error::new(format!("{} is another hook, so it was left alone", self.path.display()))
    }
}
