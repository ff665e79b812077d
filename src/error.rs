//! The one error type: whatever stops a command before it decides anything.

use std::fmt::Display;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// `message` names the cause and each hint is a next step.
    #[error("{message}")]
    Undecided { message: String, hints: Vec<String> },
    #[error("interrupted; finished passes are cached, and --skip-passed reuses them")]
    Interrupted { signal: i32 },
}

impl Error {
    pub fn new(message: impl Into<String>) -> Self {
        Self::Undecided { message: message.into(), hints: Vec::new() }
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

    /// Adds the next step for a fault of the machine or the repository, which any command can meet.
    pub fn with_general_advice(mut self) -> Self {
        let Self::Undecided { message, hints } = &mut self else { return self };
        let said = format!("{message} {}", hints.join(" ")).to_lowercase();
        let says = |causes: &[&str]| causes.iter().any(|cause| said.contains(cause));
        let advice = if says(&[
            "no space left",
            "no storage space",
            "quota exceeded",
            "out of diskspace",
            "is full",
        ]) {
            "free some space on that disk, and run this again"
        } else if says(&["permission denied", "insufficient permission", "read-only file"]) {
            "run this as a user who may write there, or in a clone of your own"
        } else if says(&[
            "inflate:",
            "is corrupt",
            "could not read",
            "bad object",
            "missing blob",
            "unable to read",
        ]) {
            "an object may be missing or damaged: run `git fsck`"
        } else {
            return self;
        };
        hints.insert(0, advice.to_owned());
        self
    }

    pub fn hints(&self) -> &[String] {
        match self {
            Self::Undecided { hints, .. } => hints,
            Self::Interrupted { .. } => &[],
        }
    }
}

/// Says what was being attempted when a lower-level error occurred.
pub trait Context<T> {
    fn context(self, attempt: impl FnOnce() -> String) -> Result<T>;
}

impl<T, E: Display> Context<T> for std::result::Result<T, E> {
    fn context(self, attempt: impl FnOnce() -> String) -> Result<T> {
        self.map_err(|cause| Error::new(format!("{}: {cause}", attempt())))
    }
}
