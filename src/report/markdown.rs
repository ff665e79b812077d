//! The chain report. Its lines are the Python verifier's, and scripts rely on them.

use super::LeftToRead;
use crate::chain::message::word::Kind;
use crate::chain::method::Method;
use crate::chain::verdict::{ChainResult, CommitResult, Verdict};
use crate::policy::{Checks, Status};
use crate::text::{self, code};

pub fn render(chain: &ChainResult) -> String {
    with_reading(chain, &LeftToRead::new())
}

pub fn with_reading(chain: &ChainResult, reading: &LeftToRead) -> String {
    let mut lines = summary(chain);
    lines.extend(
        ["", "| # | commit | kind | verdict | subject |", "|---|--------|------|---------|---------|"]
            .map(String::from),
    );
    for (commit, number) in chain.commits.iter().zip(1..) {
        lines.push(format!(
            "| {number} | `{}` | {} | {} | {}{} |",
            commit.id.short(),
            commit.kind.map_or(if commit.is_a_merge() { "merge" } else { "?" }, Kind::word),
            commit.verdict().name(),
            text::markdown(&commit.subject),
            reading.get(&commit.id).map(|left| format!(" ({left})")).unwrap_or_default()
        ));
    }
    lines.extend(list("Warnings", chain, |commit| {
        commit.warnings.iter().map(|warning| format!("`{}`: {}", warning.code, warning.message)).collect()
    }));
    if chain.commits.iter().any(|commit| commit.method.is_some_and(|method| method != Method::Script))
        || chain.method != Method::Script
    {
        lines.extend(list("Proofs", chain, |commit| proof(commit).into_iter().collect()));
    }
    lines.extend(list("Notes", chain, |commit| commit.notes.clone()));
    lines.extend(list("Profiles", chain, |commit| vec![profile(commit)]));
    if !chain.passed() {
        lines.push("\n## Failure details".to_owned());
    }
    for commit in chain.failures() {
        lines.push(format!(
            "\n### `{}` — {}\n\n{}",
            commit.id.short(),
            commit.verdict().name(),
            commit.detail
        ));
    }
    lines.join("\n") + "\n"
}

fn summary(chain: &ChainResult) -> Vec<String> {
    let count =
        |test: &dyn Fn(&CommitResult) -> bool| chain.commits.iter().filter(|commit| test(commit)).count();
    let mechanical = count(&|commit| commit.kind == Some(Kind::Mechanical));
    let mut lines = vec![
        "# Mechanical refactor chain report\n".to_owned(),
        format!("- base: {} (`{:.12}`)", code(&chain.base.name), chain.base.id),
        format!("- branch: {} (`{:.12}`)", code(&chain.branch.name), chain.branch.id),
        format!(
            "- proof folder: {}",
            chain.proof_folder.as_ref().map_or("none".to_owned(), |folder| code(folder.display()))
        ),
        format!("- chain verdict: **{}**", Verdict::of(chain.passed()).name()),
        format!(
            "- commits: {} total — {mechanical} mechanical_provable, {} non_mechanical_provable, {} classification error(s)",
            chain.commits.len(),
            count(&|commit| commit.kind == Some(Kind::NonMechanical)),
            count(&|commit| commit.kind.is_none() && !commit.is_a_merge()),
        ),
        format!(
            "- proofs: {}/{mechanical} PASS",
            count(&|commit| commit.checks.structural == Status::Passed)
        ),
    ];
    if chain.method != Method::Script {
        lines.push(format!("- method: {}", chain.method.name()));
    }
    if let reused @ 1.. = count(&|commit| commit.cached) {
        lines.push(format!("- reused from the passed-proof cache (--skip-passed): {reused}"));
    }
    if let stopped @ 1.. = count(&|commit| commit.is_pending()) {
        lines.push(format!("- not run (--fail-fast): {stopped}"));
    }
    lines
}

fn profile(commit: &CommitResult) -> String {
    let Checks { structural, after_run, scope } = commit.checks;
    let [structural, after_run, scope] =
        [structural, after_run, scope].map(|status| <&str>::from(status).replace('_', " "));
    let reused = if commit.is_check_cached { " (cached)" } else { "" };
    format!(
        "{}: structural {structural}, after-run {after_run}{reused}, scope {scope}",
        commit.profile.name()
    )
}

fn proof(commit: &CommitResult) -> Option<String> {
    let method = commit.method.filter(|_| commit.checks.structural == Status::Passed)?.name();
    let tally = commit.findings.as_ref().map(|findings| format!(": {}", findings.tally()));
    let build = commit.build.summary().map(|summary| format!("; {summary}"));
    Some(format!("proved by {method}{}{}", tally.unwrap_or_default(), build.unwrap_or_default()))
}

/// A section with a bullet for each of each commit's `items`, if there are any.
fn list(title: &str, chain: &ChainResult, items: impl Fn(&CommitResult) -> Vec<String>) -> Option<String> {
    let bullets: String = (chain.commits.iter())
        .flat_map(|commit| {
            items(commit).into_iter().map(|item| format!("\n- `{}` {item}", commit.id.short()))
        })
        .collect();
    (!bullets.is_empty()).then(|| format!("\n## {title}\n{bullets}"))
}
