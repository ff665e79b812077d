//! Runs one proof script and applies the PASS criterion.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;

use bstr::ByteSlice;
use regex::Regex;

use super::fingerprint::FileState;
use crate::chain::checkout::trial::Probe;
use crate::git::Repository;
use crate::run::child::{self, Ending, Finished, Limits, Stream};
use crate::run::python::Python;
use crate::text::{self, code, fenced};

pub enum Outcome {
    /// Carries the script's state unless it changed while it ran.
    Passed(Option<FileState>),
    Failed {
        detail: String,
        lost_worktree_race: bool,
    },
    Cancelled,
}

pub struct ScriptRun {
    pub outcome: Outcome,
    pub elapsed: Duration,
    /// `None` if it did not start.
    pub ending: Option<Ending>,
}

pub fn run(
    script: &Path,
    python: &Python,
    repository: &Repository,
    limits: &Limits,
    probe: &mut Probe,
) -> ScriptRun {
    attempt(script, python, repository, limits, probe).unwrap_or_else(|error| {
        let detail = format!(
            "proof {} could not be run: {}",
            code(script.display()),
            text::markdown(&error.to_string())
        );
        ScriptRun {
            outcome: Outcome::Failed { detail, lost_worktree_race: false },
            elapsed: Duration::ZERO,
            ending: None,
        }
    })
}

fn attempt(
    script: &Path,
    python: &Python,
    repository: &Repository,
    limits: &Limits,
    probe: &mut Probe,
) -> io::Result<ScriptRun> {
    let before = FileState::read(script)?;
    let mut verdict_line = VerdictLine::default();
    let mut command = python.command(repository);
    let finished =
        child::run(probe.prepare(command.arg(script.canonicalize()?)), limits, |stream, chunk| {
            probe.hear(stream, chunk);
            if stream == Stream::Out {
                verdict_line.scan(chunk);
            }
        })?;
    let outcome = match finished.ending {
        Ending::Cancelled => Outcome::Cancelled,
        Ending::Exited(status) if status.success() && verdict_line.seen => {
            Outcome::Passed(FileState::read(script).ok().filter(|after| *after == before))
        }
        ending => Outcome::Failed {
            detail: describe_failure(script, &finished, verdict_line.seen),
            lost_worktree_race: matches!(ending, Ending::Exited(_)) && shows_worktree_race(&finished.tail),
        },
    };
    Ok(ScriptRun { outcome, elapsed: finished.elapsed, ending: Some(finished.ending) })
}

fn describe_failure(script: &Path, finished: &Finished, said_pass: bool) -> String {
    let detail =
        format!("proof {} did not PASS; output tail:\n\n{}", code(script.display()), fenced(&finished.tail));
    // Only what the output cannot show, so that an ordinary failure reads as in Python's report.
    let cause = match finished.ending {
        Ending::TimedOut(_) => {
            format!("It {}. To allow more, raise `--timeout`.", finished.ending.describe())
        }
        Ending::Exited(status) => match (status.code(), status.signal()) {
            (_, Some(_)) => format!("It {}.", finished.ending.describe()),
            (Some(0), _) => "It exited 0, but no line of its stdout starts with `PASS:`.".to_owned(),
            (Some(exit), _) if said_pass => format!("It printed `PASS:`, but exited {exit}."),
            _ => return detail,
        },
        Ending::Cancelled => return detail,
    };
    format!("{detail}\n\n{cause}")
}

/// git's errors when it meets a sibling worktree that is half made or half removed.
/// A line of a residual diff that quotes one does not count.
fn shows_worktree_race(output: &str) -> bool {
    static RACE: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(
            r"(?mx) ^([^-+\s].*)? fatal:\ (
                failed\ to\ read\ .*worktrees/[^/\n]+/(commondir|locked)
              | (could\ not\ create\ directory\ of | [Ii]nvalid\ path)
                \ '.*worktrees(/[^/\n]+)?':\ No\ such\ file
            )",
        )
    });
    RACE.is_match(output)
}

/// Looks for a line that starts with `PASS:`, however the stream is cut into chunks.
struct VerdictLine {
    seen: bool,
    carried: Vec<u8>,
}

impl Default for VerdictLine {
    fn default() -> Self {
        Self { seen: false, carried: b"\n".to_vec() }
    }
}

impl VerdictLine {
    const NEEDLE: &[u8] = b"\nPASS:";

    fn scan(&mut self, chunk: &[u8]) {
        if !self.seen {
            self.carried.extend_from_slice(chunk);
            self.seen = self.carried.contains_str(Self::NEEDLE);
            self.carried.drain(..self.carried.len().saturating_sub(Self::NEEDLE.len()));
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn chunking_never_changes_the_verdict(output in "(PASS:|PASS|:|\n| |x){0,12}", size in 1..9usize) {
            let mut line = VerdictLine::default();
            output.as_bytes().chunks(size).for_each(|chunk| line.scan(chunk));
            prop_assert_eq!(line.seen, output.split('\n').any(|line| line.starts_with("PASS:")));
        }
    }
}
