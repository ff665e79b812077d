//! The one error type: whatever stops a command before it decides anything.

use std::fmt::Display;
use std::io::{self, ErrorKind};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// `message` names the cause and each hint is a next step.
    #[error("{message}")]
    Undecided { message: String, hints: Vec<String>, fault: Option<Fault> },
    #[error("interrupted; finished passes are cached, and --skip-passed reuses them")]
    Interrupted { signal: i32 },
}

/// A fault of the machine or the repository, which any command can meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    FullDisk,
    Forbidden,
    DamagedObject,
}

impl Fault {
    fn remedy(self) -> &'static str {
        match self {
            Self::FullDisk => "free some space on that disk, and run this again",
            Self::Forbidden => "run this as a user who may write there, or in a clone of your own",
            Self::DamagedObject => "an object may be missing or damaged: run `git fsck`",
        }
    }
}

impl Error {
    pub fn new(message: impl Into<String>) -> Self {
        Self::Undecided { message: message.into(), hints: Vec::new(), fault: None }
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        if let Self::Undecided { hints, .. } = &mut self {
            hints.push(hint.into());
        }
        self
    }

    /// Says what was being attempted, and keeps the hints.
    pub fn during(mut self, attempt: impl Display) -> Self {
        if let Self::Undecided { message, .. } = &mut self {
            *message = format!("{attempt}: {message}");
        }
        self
    }

    /// Keeps any fault that it has, which was found nearer to the cause.
    pub fn caused_by(mut self, cause: Option<Fault>) -> Self {
        if let Self::Undecided { fault, .. } = &mut self {
            *fault = fault.or(cause);
        }
        self
    }

    /// Puts the next step for its fault before the others.
    pub fn with_remedy(mut self) -> Self {
        if let Self::Undecided { hints, fault: Some(fault), .. } = &mut self {
            hints.insert(0, fault.remedy().to_owned());
        }
        self
    }

    pub fn hints(&self) -> &[String] {
        match self {
            Self::Undecided { hints, .. } => hints,
            Self::Interrupted { .. } => &[],
        }
    }
}

/// A lower-level error.
pub trait Source: Display {
    fn fault(&self) -> Option<Fault> {
        None
    }
}

impl Source for globset::Error {}
impl Source for regex::Error {}
impl Source for std::fs::TryLockError {}

impl Source for io::Error {
    fn fault(&self) -> Option<Fault> {
        match self.kind() {
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded => Some(Fault::FullDisk),
            ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => Some(Fault::Forbidden),
            _ => None,
        }
    }
}

impl Source for Error {
    fn fault(&self) -> Option<Fault> {
        match self {
            Self::Undecided { fault, .. } => *fault,
            Self::Interrupted { .. } => None,
        }
    }
}

/// Says what was being attempted when a lower-level error occurred.
pub trait Context<T> {
    fn context(self, attempt: impl FnOnce() -> String) -> Result<T>;
}

impl<T, E: Source> Context<T> for std::result::Result<T, E> {
    fn context(self, attempt: impl FnOnce() -> String) -> Result<T> {
        self.map_err(|source| Error::new(format!("{}: {source}", attempt())).caused_by(source.fault()))
    }
}
