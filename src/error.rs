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
