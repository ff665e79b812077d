//! Rules about a commit that need only its paths and its message.

pub mod claims;
pub mod formatters;
pub mod profile;
pub mod scope;

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(into = "&str")]
pub enum Status {
    Passed,
    Failed,
    NotApplicable,
    NotRun,
}

impl Status {
    pub fn of(passed: bool) -> Self {
        if passed { Self::Passed } else { Self::Failed }
    }
}

impl From<Status> for &'static str {
    fn from(status: Status) -> Self {
        match status {
            Status::Passed => "passed",
            Status::Failed => "failed",
            Status::NotApplicable => "not_applicable",
            Status::NotRun => "not_run",
        }
    }
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Checks {
    /// The proof.
    pub structural: Status,
    /// The command of `--check`.
    pub after_run: Status,
    pub scope: Status,
}
