//! Judges a chain's commits with the built-in prover.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use super::verdict::{CommitResult, Method, Verdict};
use super::verify::{Observer, Options};
use crate::error::Result;
use crate::git::Commit;
use crate::prover::findings::Residue;
use crate::prover::{Judgement, Prover};
use crate::run::pool::{self, Event};
use crate::text;

/// Enough to see the pattern; `prove` prints all of it.
const MOST_RESIDUE: usize = 30;

/// A commit that also needs its script stays undecided if the prover passes it.
pub fn judge(
    prover: &Prover,
    options: &Options,
    commits: &[Commit],
    results: &mut [CommitResult],
    observer: &mut dyn Observer,
) -> Result<()> {
    let is_ours = |result: &CommitResult| {
        result.not_run && matches!(result.method, Some(Method::Builtin | Method::Both))
    };
    let tasks: Vec<usize> = (0..results.len()).filter(|index| is_ours(&results[*index])).collect();
    let jobs = options.pace.jobs.unwrap_or_else(pool::cores);

    let stop = AtomicBool::new(options.pace.fail_fast && results.iter().any(CommitResult::has_failed));
    let work = |index: &usize| {
        let started = Instant::now();
        let judgement = prover.judge(&commits[*index]);
        if judgement.as_ref().map_or(true, |judgement| options.pace.fail_fast && !judgement.is_pure()) {
            stop.store(true, Ordering::SeqCst);
        }
        (judgement, started.elapsed())
    };
    let mut outcome = Ok(());
    pool::run(
        &tasks,
        jobs,
        || stop.load(Ordering::SeqCst),
        work,
        |event| match event {
            Event::Started(task) => observer.started(results[tasks[task]].id),
            Event::Finished(_, (Err(error), _)) => outcome = Err(error),
            Event::Finished(task, (Ok(judgement), elapsed)) => {
                let result = &mut results[tasks[task]];
                result.elapsed = elapsed;
                record(result, &judgement);
                if !result.not_run {
                    observer.finished("proof", result.id, result.verdict.is_ok(), result.cached);
                }
            }
        },
    )?;
    outcome
}

fn record(result: &mut CommitResult, judgement: &Judgement) {
    let findings = judgement.findings();
    if !judgement.is_pure() {
        let lines: Vec<String> =
            findings.residue.iter().take(MOST_RESIDUE).flat_map(Residue::lines).collect();
        let shown = if findings.residue.len() > MOST_RESIDUE {
            format!(" (the first {MOST_RESIDUE} of {})", findings.residue.len())
        } else {
            String::new()
        };
        let detail = format!(
            "not proved a pure move by the built-in prover; residue{shown}:\n\n{}\n\nMend these, or move them to a \
             `non_mechanical_provable` commit. `git verify-chain prove {}` also lists what did move.",
            text::fenced(&lines.join("\n")),
            result.id.short()
        );
        result.prove(Verdict::Fail, detail);
    } else {
        result.notes.extend(findings.notes.iter().map(|note| text::markdown(note)));
        if result.method == Some(Method::Builtin) {
            result.prove(Verdict::Pass, String::new());
        }
    }
    result.findings = Some(findings.clone());
}
