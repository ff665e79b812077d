//! One run of someone's command: how it is paced and watched, and what it gave.

use std::process::Command;
use std::time::Duration;

use crate::run::child::{Ending, Finished, Stream};

/// For work that starts processes of its own.
pub const DEFAULT_JOBS: usize = 3;

type Listener<'a> = &'a mut dyn FnMut(Stream, &[u8]);

pub struct Trial {
    /// `None` if nothing ran.
    pub ending: Option<Ending>,
    /// Markdown; `None` for a pass.
    pub failure: Option<String>,
    pub elapsed: Duration,
    pub cached: bool,
}

impl Trial {
    pub fn refused(why: String) -> Self {
        Self { ending: None, failure: Some(why), elapsed: Duration::ZERO, cached: false }
    }

    pub fn ran(finished: &Finished, failure: Option<String>) -> Self {
        Self { ending: Some(finished.ending), failure, elapsed: finished.elapsed, cached: false }
    }
}

/// What a study adds to a run: variables, and a record of all its output.
#[derive(Default)]
pub struct Probe<'a> {
    pub variables: Vec<(&'static str, String)>,
    pub listener: Option<Listener<'a>>,
}

impl Probe<'_> {
    pub fn prepare<'c>(&self, command: &'c mut Command) -> &'c mut Command {
        command.envs(self.variables.iter().map(|(name, value)| (name, value)))
    }

    pub fn hear(&mut self, stream: Stream, chunk: &[u8]) {
        self.listener.iter_mut().for_each(|listener| listener(stream, chunk));
    }
}

/// How to run a task on many commits.
#[derive(Clone, Copy)]
pub struct Pace {
    /// `None` leaves it to the kind of work.
    pub jobs: Option<usize>,
    pub timeout: Option<Duration>,
    pub skip_passed: bool,
    pub fail_fast: bool,
}
