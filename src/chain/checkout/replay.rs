//! Replays a scripted diff: runs the script in a commit's message on its parent.

use std::fs;
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::Regex;

use super::trial::{Probe, Trial};
use crate::chain::message::scripted_diff::script_in;
use crate::error::{Context, Result};
use crate::git::{Commit, Repository};
use crate::prover::Prover;
use crate::run::child::{self, Limits};
use crate::run::scratch::Scratches;
use crate::text::{self, code, fenced};

const MOST_DIFF_LINES: usize = 60;

/// The program that a shell or `xargs` says it could not find.
fn missing_program(output: &str) -> Option<&str> {
    static COMPLAINT: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(r"(?m)([^\s:]+): (?:command )?not found$|^(?:xargs|env): '?([^\s:']+)'?: No such file")
    });
    COMPLAINT.captures(output)?.iter().skip(1).flatten().next().map(|name| name.as_str())
}

/// Runs the commit's script in a checkout of its parent, and compares the result with the commit.
pub fn replay(
    repository: &Repository,
    scratches: &Scratches,
    commit: &Commit,
    limits: &Limits,
    probe: &mut Probe,
) -> Result<Trial> {
    let (script, parent) = match (script_in(&repository.raw_message(commit.id)?.0), commit.parents.as_slice())
    {
        (Some(Ok(script)), [parent]) => (script, repository.commit(*parent)?),
        (Some(Err(fault)), _) => {
            return Ok(Trial::refused(format!("the scripted diff was not run: {fault}")));
        }
        _ => return Ok(Trial::refused("a scripted diff needs a script and exactly one parent".to_owned())),
    };
    let paths = Prover::new(repository, 1, 1).changed_paths(commit)?;
    scratches.with(&parent, |scratch| {
        let file = scratch.folder.join("script.sh");
        fs::write(&file, &script).context(|| format!("cannot write {}", file.display()))?;
        let mut command = scratch.command(&["bash".as_ref(), "-e".as_ref(), file.as_ref()]);
        let finished =
            child::run(probe.prepare(&mut command), limits, |stream, chunk| probe.hear(stream, chunk))
                .context(|| "cannot start sh".into())?;
        let mut paragraphs = Vec::new();
        if !finished.ending.is_success() {
            paragraphs.push(format!(
                "the scripted diff's script {}; output tail:\n\n{}",
                finished.ending.describe(),
                fenced(&finished.tail)
            ));
        }
        let residual = scratch
            .checkout
            .difference_from(commit, paths.iter().map(|path| &**path))
            .unwrap_or_else(|error| error.to_string().into_bytes());
        if !residual.is_empty() {
            let lines: Vec<_> =
                residual.lines().map(|line| format!("{:.300}", line.to_str_lossy())).collect();
            let shown = if lines.len() > MOST_DIFF_LINES {
                format!(" (the first {MOST_DIFF_LINES} of {} lines)", lines.len())
            } else {
                String::new()
            };
            let diff = fenced(&lines[..lines.len().min(MOST_DIFF_LINES)].join("\n"));
            paragraphs.push(format!(
                "the commit is not what its script makes; the residual diff{shown}:\n\n{diff}"
            ));
            probe.hear(child::Stream::Err, &residual);
        }
        let missing = missing_program(&finished.tail).filter(|_| !paragraphs.is_empty());
        paragraphs
            .extend(missing.map(|name| {
                format!("The program {} is missing: install it and run this again.", code(name))
            }));
        Ok(Trial::ran(&finished, (!paragraphs.is_empty()).then(|| paragraphs.join("\n\n"))))
    })
}
