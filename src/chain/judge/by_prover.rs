//! Judges a chain's commits with the built-in prover.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use super::options::Options;
use crate::chain::checkout::build::{self, Build};
use crate::chain::checkout::trial::Trial;
use crate::chain::message::accepted::Decision;
use crate::chain::method::Method;
use crate::chain::observer::Observer;
use crate::chain::verdict::{CommitResult, Verdict};
use crate::error::Result;
use crate::git::Commit;
use crate::prover::findings::Residue;
use crate::prover::{Judgement, Prover};
use crate::run::pool::{self, Event};
use crate::text;

/// Enough to see the pattern; `prove` prints all of it.
const MOST_RESIDUE: usize = 30;

/// A commit that also needs its script stays undecided if the prover passes it, as does one that awaits its build.
pub fn judge(
    prover: &Prover,
    options: &Options,
    commits: &[Commit],
    results: &mut [CommitResult],
    observer: &mut dyn Observer,
) -> Result<()> {
    let is_ours = |result: &CommitResult| {
        result.is_pending() && matches!(result.method, Some(Method::Builtin | Method::Both))
    };
    let tasks: Vec<usize> = (0..results.len()).filter(|index| is_ours(&results[*index])).collect();
    let jobs = options.pace.jobs.unwrap_or_else(pool::cores);

    let will_be_built = |judgement: &Judgement| options.build.is_some() && judgement.needs_only_a_build();
    let fails = |judgement: &Judgement| !judgement.is_pure() && !will_be_built(judgement);
    let stop = AtomicBool::new(options.pace.fail_fast && results.iter().any(CommitResult::has_failed));
    let work = |index: &usize| {
        let started = Instant::now();
        let decision = options.accepted.judge(prover, &commits[*index]);
        if decision.as_ref().map_or(true, |decision| options.pace.fail_fast && fails(&decision.judgement)) {
            stop.store(true, Ordering::SeqCst);
        }
        (decision, started.elapsed())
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
            Event::Finished(task, (Ok(Decision { judgement, advice }), elapsed)) => {
                let result = &mut results[tasks[task]];
                result.elapsed = elapsed;
                (result.findings, result.build) =
                    (Some(judgement.findings().clone()), Build::for_judgement(&judgement));
                if !will_be_built(&judgement) {
                    conclude(result, advice.as_deref());
                }
                if !result.is_pending() {
                    observer.finished("proof", result.id, result.verdict().is_ok(), result.cached);
                }
            }
        },
    )?;
    outcome
}

pub fn record_build(result: &mut CommitResult, trial: &Trial) {
    if let Some(findings) = &mut result.findings {
        result.build.settle(trial, findings);
    }
    result.elapsed += trial.elapsed;
    conclude(result, trial.failure.as_deref());
}

/// Decides a commit by its findings. `remark` is Markdown for a failure: how its build went, or what would mend it.
fn conclude(result: &mut CommitResult, remark: Option<&str>) {
    let Some(findings) = &result.findings else { return };
    if result.satisfies_the_prover() {
        result.notes.extend(findings.notes.iter().map(|note| text::markdown(note)));
        if result.method == Some(Method::Builtin) {
            result.prove(Verdict::Pass, String::new());
        }
        return;
    }
    let lines: Vec<String> = findings.residue.iter().take(MOST_RESIDUE).flat_map(Residue::lines).collect();
    let shown = if findings.residue.len() > MOST_RESIDUE {
        format!(" (the first {MOST_RESIDUE} of {})", findings.residue.len())
    } else {
        String::new()
    };
    let mut detail = format!(
        "not proved a pure move by the built-in prover; residue{shown}:\n\n{}\n\nMend these, or move them to a \
         `non_mechanical_provable` commit, as `git verify-chain label --relabel --split` does.\n\n\
         `git verify-chain prove {}` also lists what did move.",
        text::fenced(&lines.join("\n")),
        result.id.short()
    );
    if let Some(remark) = remark.or(result.build.is_awaited().then_some(build::HINT)) {
        detail += &format!("\n\n{remark}");
    }
    result.prove(Verdict::Fail, detail);
}
