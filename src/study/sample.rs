//! What a study runs, and what one run gave.

use std::path::PathBuf;

use serde::Serialize;

use crate::chain::method::Method;

/// What is run again and again.
#[derive(Clone)]
pub enum Subject {
    Script(PathBuf),
    Builtin,
    ScriptedDiff,
    Check,
    /// Why the commit's proof cannot be run at all.
    Absent(&'static str),
}

impl Subject {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Script(_) | Self::Absent(_) => Method::Script.name(),
            Self::Builtin => Method::Builtin.name(),
            Self::ScriptedDiff => Method::ScriptedDiff.name(),
            Self::Check => "check",
        }
    }
}

#[derive(Serialize)]
pub struct Sample {
    /// From 1.
    pub run: usize,
    pub variant: Option<String>,
    pub hash_seed: u32,
    /// `None` for an error, as are the two fingerprints.
    pub verdict: Option<&'static str>,
    pub root_cause: Option<String>,
    pub transcript: Option<String>,
    pub error: Option<String>,
    pub ending: Option<String>,
    pub seconds: f64,
    /// The start of each stream, as it was.
    pub stdout: String,
    pub stderr: String,
    pub truncated: bool,
    /// The first lines of the transcript, normalised.
    #[serde(skip)]
    pub lines: Vec<String>,
}
