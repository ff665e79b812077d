//! Finds the real Python interpreter once, since `python3` is often a slow shim.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::Command;

use bstr::ByteSlice;
use tempfile::TempDir;

use super::child::{self, Ending, Limits, Stream};
use crate::error::{Error, Result};
use crate::git::Repository;

/// Prints a marker, the interpreter, the flags that a shim added, an empty field, and then the
/// environment that the shim made.
const PROBE: &str = "import os, sys
flags = getattr(sys, 'orig_argv', [])[1:-2]
variables = ['='.join(item) for item in os.environ.items()]
fields = ['', 'interpreter', sys.executable, *flags, '', *variables]
sys.stdout.buffer.write(b'\\0'.join(map(os.fsencode, fields)))";
const MARKER: &[u8] = b"\0interpreter\0";
/// More than any operating system allows an environment.
const MOST_PROBE_BYTES: usize = 8 << 20;

pub struct Python {
    program: OsString,
    flags: Vec<OsString>,
    variables: Vec<(OsString, OsString)>,
    /// Where to run, if git cannot find the repository from its root.
    folder: Option<TempDir>,
}

impl Python {
    pub fn resolve(name: &OsStr, repository: &Repository, limits: &Limits) -> Result<Self> {
        let unusable = |why: &str| {
            Error::new(format!("cannot run the Python interpreter '{}': {why}", name.display()))
                .hint("install Python 3, or name it with --python PATH or verifychain.python")
        };
        let named = Self { program: name.to_owned(), flags: Vec::new(), variables: Vec::new(), folder: None };
        let mut answer = Vec::new();
        let keep = |stream: Stream, chunk: &[u8]| {
            if stream == Stream::Out && answer.len() < MOST_PROBE_BYTES {
                answer.extend_from_slice(chunk);
            }
        };
        let probe = child::run(named.command(repository).args(["-c", PROBE]), limits, keep)
            .map_err(|error| unusable(&error.to_string()))?;
        match probe.ending {
            Ending::Exited(status) if !status.success() => {
                Err(unusable(format!("{status} {}", probe.tail).trim()))
            }
            Ending::TimedOut(_) => Err(unusable("it did not start within the timeout")),
            // Something that runs but does not answer is used as it was named.
            _ => Ok(Self {
                folder: repository.stand_in_for_the_root()?,
                ..Self::from_probe(&answer).unwrap_or(named)
            }),
        }
    }

    fn from_probe(answer: &[u8]) -> Option<Self> {
        let owned = |bytes: &[u8]| OsStr::from_bytes(bytes).to_owned();
        let mut fields = answer.split_once_str(MARKER)?.1.split_str("\0");
        let program = fields.next().map(owned).filter(|program| Path::new(program).is_file())?;
        let flags = fields.by_ref().take_while(|field| !field.is_empty()).map(owned).collect();
        let variables = fields
            .filter_map(|field| field.split_once_str("="))
            .map(|(name, value)| (owned(name), owned(value)))
            .filter(|(name, value)| std::env::var_os(name).as_ref() != Some(value));
        Some(Self { program, flags, variables: variables.collect(), folder: None })
    }

    /// The interpreter, set to run in the repository's root but untied from it.
    pub fn command(&self, repository: &Repository) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.flags).envs(self.variables.iter().map(|(name, value)| (name, value)));
        // Bytecode written into the proof folder would invalidate the cache.
        command
            .current_dir(self.folder.as_ref().map_or(&*repository.root, TempDir::path))
            .env("PYTHONDONTWRITEBYTECODE", "1");
        repository.isolate(&mut command);
        command
    }
}
