//! Scripted diffs: a script in a commit's message that makes the commit from its parent.

use std::fs;
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::Regex;

use super::trial::{Probe, Trial};
use crate::error::{Context, Result};
use crate::git::{Commit, Repository};
use crate::prover::Prover;
use crate::run::child::{self, Limits};
use crate::run::scratch::Scratches;
use crate::text::{self, code, fenced};

const BEGIN: &str = "-BEGIN VERIFY SCRIPT-";
const END: &str = "-END VERIFY SCRIPT-";
const MOST_DIFF_LINES: usize = 60;

/// `None` if the message has no marker. The error is Markdown, and names the marker that is wrong.
pub fn script_in(message: &[u8]) -> Option<std::result::Result<Vec<u8>, String>> {
    let (mut script, mut is_inside, mut has_a_marker) = (Vec::new(), false, false);
    for line in message.lines() {
        let letters = || {
            line.iter()
                .filter(|byte| byte.is_ascii_alphabetic())
                .map(|byte| byte.to_ascii_uppercase() as char)
                .collect::<String>()
        };
        let resembles_one = || {
            line.len() < 40
                && line.trim().starts_with(b"-")
                && ["BEGINVERIFYSCRIPT", "ENDVERIFYSCRIPT"]
                    .iter()
                    .any(|marker| strsim::damerau_levenshtein(&letters(), marker) <= 2)
        };
        let fault = match (line.trim_end().to_str(), is_inside) {
            (Ok(BEGIN), false) | (Ok(END), true) => {
                (is_inside, has_a_marker) = (!is_inside, true);
                continue;
            }
            (Ok(BEGIN), true) => format!("`{BEGIN}` comes twice with no `{END}` between"),
            (Ok(END), false) => format!("`{END}` has no `{BEGIN}` before it"),
            _ if resembles_one() => format!(
                "{} is a mistyped marker: each is exactly `{BEGIN}` or `{END}`, alone on its line",
                code(line.as_bstr())
            ),
            _ => {
                script.extend([line, b"\n"].concat().into_iter().filter(|_| is_inside));
                continue;
            }
        };
        return Some(Err(fault));
    }
    has_a_marker.then(|| match (is_inside, script.trim().is_empty()) {
        (true, _) => Err(format!("`{BEGIN}` has no `{END}` after it")),
        (false, true) => Err("the script between the markers is empty".to_owned()),
        (false, false) => Ok(script),
    })
}

pub fn has_markers(commit: &Commit) -> bool {
    script_in(commit.message.as_bytes()).is_some()
}

/// The script as text, if its markers are right.
pub fn text_of(commit: &Commit) -> Option<String> {
    Some(script_in(commit.message.as_bytes())?.ok()?.to_str_lossy().into_owned())
}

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
