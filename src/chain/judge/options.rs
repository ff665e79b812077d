//! How a chain is to be verified.

use std::ffi::OsString;
use std::path::PathBuf;

use crate::chain::checkout::trial::Pace;
use crate::chain::message::accepted::Accepted;
use crate::chain::method::Method;
use crate::policy::scope::AllowedPaths;

pub struct Options {
    pub method: Method,
    pub proof_folder: Option<PathBuf>,
    pub python: OsString,
    pub pace: Pace,
    pub scripted_diff: bool,
    /// A shell command to run on each commit whose profile needs it.
    pub check: Option<OsString>,
    /// A shell command whose pass settles the doubts that could only be compile errors.
    pub build: Option<OsString>,
    pub accepted: Accepted,
    pub scope: AllowedPaths,
    pub report: Option<PathBuf>,
    /// Whether anyone will read warnings that change no verdict.
    pub warns: bool,
    pub strict: bool,
}
