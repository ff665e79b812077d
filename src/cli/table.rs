//! Every command, and the options that it takes.

use super::options::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Verify,
}

pub struct Command {
    pub action: Action,
    /// What follows `git verify-chain`; nothing for the main command.
    pub words: &'static [&'static str],
    pub summary: &'static str,
    pub flags: &'static [&'static Flag],
}

impl Command {
    pub fn name(&self) -> String {
        [&["git verify-chain"], self.words].concat().join(" ")
    }

    pub fn synopsis(&self) -> String {
        format!("{} [<options>]", self.name())
    }
}

pub static MAIN: Command = Command {
    action: Action::Verify,
    words: &[],
    summary: "Check that each commit of a branch declares its kind, and prove the mechanical ones",
    flags: &[
        &BASE,
        &BRANCH,
        &MERGE_BASE,
        &PROOF,
        &PYTHON,
        &JOBS,
        &TIMEOUT,
        &SKIP_PASSED,
        &REPORT,
        &FORMAT,
        &REPO_ROOT,
        &COLOR,
        &HELP,
        &VERSION,
    ],
};
