//! Starts the `git` program.

use std::ffi::OsStr;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Child, Command, Output, Stdio};

use bstr::ByteSlice;

use crate::error::{Context, Error, Fault, Result};

/// The first version with `rev-parse --path-format`.
const OLDEST_SUPPORTED: (u32, u32) = (2, 31);

/// Each of these would point git away from the folder that the user named.
const LOCATING_VARIABLES: [&str; 7] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_SHALLOW_FILE",
];

/// How git finds the repository.
#[derive(Clone)]
pub enum Git {
    /// From the current folder and the environment.
    Here,
    /// From this folder alone.
    In(PathBuf),
    /// It is told the git folder. `safe.directory` and `safe.bareRepository` can forbid finding it from inside.
    Of(PathBuf),
}

impl Git {
    pub fn command(&self, args: &[impl AsRef<OsStr>]) -> Command {
        let mut command = Command::new("git");
        // A push sends the original commits, so replace refs and grafts must not disguise them.
        command.args(args).env("GIT_NO_REPLACE_OBJECTS", "1").env("GIT_GRAFT_FILE", "");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        if let Self::In(folder) | Self::Of(folder) = self {
            command.current_dir(folder);
            for name in LOCATING_VARIABLES {
                command.env_remove(name);
            }
        }
        if let Self::Of(folder) = self {
            command.env("GIT_DIR", folder);
        }
        command
    }

    pub fn start(&self, args: &[impl AsRef<OsStr>]) -> Result<Child> {
        spawn(&mut self.command(args))
    }

    /// What git printed, or its complaint as an error.
    pub fn read(&self, args: &[impl AsRef<OsStr>]) -> Result<Vec<u8>> {
        self.read_with_input(args, b"")
    }

    pub fn read_with_input(&self, args: &[impl AsRef<OsStr>], input: &[u8]) -> Result<Vec<u8>> {
        exchange(&mut self.command(args), input)
    }
}

/// Gives git `input`, and returns what it printed.
pub fn exchange(command: &mut Command, input: &[u8]) -> Result<Vec<u8>> {
    let mut child = spawn(command)?;
    let stdin = child.stdin.take().filter(|_| !input.is_empty());
    std::thread::scope(|scope| {
        if let Some(mut stdin) = stdin {
            // If git stops reading, its exit status says why.
            scope.spawn(move || stdin.write_all(input));
        }
        successful(finish(child)?)
    })
}

pub fn spawn(command: &mut Command) -> Result<Child> {
    command
        .spawn()
        .context(|| "cannot start git".into())
        .map_err(|error| error.hint("install git and put it on PATH"))
}

pub fn finish(child: Child) -> Result<Output> {
    child.wait_with_output().context(|| "cannot read from git".into())
}

pub fn successful(output: Output) -> Result<Vec<u8>> {
    if output.status.success() { Ok(output.stdout) } else { Err(complaint(&output)) }
}

/// git's first line becomes the message, and its advice the hints.
pub fn complaint(output: &Output) -> Error {
    let said = output.stderr.to_str_lossy();
    let mut lines = said.lines().map(str::trim).filter(|line| !line.is_empty());
    let message = match lines.next() {
        Some(line) => line.trim_start_matches("fatal: ").trim_start_matches("error: ").to_owned(),
        None => format!("git ended with {}", output.status),
    };
    lines.fold(Error::new(message), Error::hint).caused_by(fault_in(&said.to_lowercase()))
}

/// git has one exit code for all of them, so only its words tell.
fn fault_in(complaint: &str) -> Option<Fault> {
    const SIGNS: [(Fault, &[&str]); 3] = [
        (Fault::FullDisk, &["no space left", "quota exceeded", "out of diskspace"]),
        (Fault::Forbidden, &["permission denied", "insufficient permission", "read-only file"]),
        (
            Fault::DamagedObject,
            &["inflate:", "is corrupt", "could not read", "bad object", "missing blob", "unable to read"],
        ),
    ];
    SIGNS.iter().find(|(_, signs)| signs.iter().any(|sign| complaint.contains(sign))).map(|(fault, _)| *fault)
}

/// Refuses a git that is too old, given what `git version` printed.
pub fn check_version(banner: &[u8]) -> Result<()> {
    let banner = banner.to_str_lossy();
    let version = banner.split_whitespace().nth(2).unwrap_or_default();
    let mut numbers = version.split('.').map(|number| number.parse::<u32>().ok());
    match numbers.next().flatten().zip(numbers.next().flatten()) {
        Some(found) if found < OLDEST_SUPPORTED => {
            let (major, minor) = OLDEST_SUPPORTED;
            Err(Error::new(format!("git {version} is too old"))
                .hint(format!("install git {major}.{minor} or newer")))
        }
        _ => Ok(()),
    }
}
