//! Applies the policy to a chain: profiles and scope before any proof, and claims after.

use std::collections::HashMap;
use std::path::Path;

use super::options::Options;
use crate::chain::message::word::Kind;
use crate::chain::method::Method;
use crate::chain::verdict::{CommitResult, State, Verdict, Warning};
use crate::error::Result;
use crate::git::{Commit, ObjectId, Repository};
use crate::policy::profile::{Profile, StatePaths};
use crate::policy::{Status, claims, formatters};
use crate::prover::Prover;
use crate::text::{self, code};

/// Enough to see the pattern.
const MOST_BREACHES: usize = 50;

/// Where a file or folder is in the worktree, if it is in it.
fn in_tree(repository: &Repository, path: &Path) -> Option<String> {
    let real = path.canonicalize().ok().or_else(|| {
        Some(std::path::absolute(path).ok()?.parent()?.canonicalize().ok()?.join(path.file_name()?))
    })?;
    Some(real.strip_prefix(repository.root.canonicalize().ok()?).ok()?.to_str()?.to_owned())
}

/// Gives each commit its profile and its scope's verdict. Returns the formatter files that each edits.
pub fn apply_to_paths(
    repository: &Repository,
    prover: &Prover,
    options: &Options,
    commits: &[Commit],
    merged: &HashMap<ObjectId, ObjectId>,
    results: &mut [CommitResult],
) -> Result<Vec<Vec<String>>> {
    let place = |path: &Option<std::path::PathBuf>| in_tree(repository, path.as_ref()?);
    let state = StatePaths { proof_folder: place(&options.proof_folder), report: place(&options.report) };
    let mut formatter_edits = Vec::new();
    for (commit, result) in commits.iter().zip(results) {
        let changed = prover.changed_paths(commit)?;
        // A check runs on all that a merge changes, but it answers only for its own edits.
        let own =
            merged.get(&commit.id).map(|tree| prover.changed_entries([*tree, commit.tree])).transpose()?;
        let own = own.map_or(changed.clone(), |entries| entries.into_keys().collect());
        let paths = || own.iter().map(|path| &**path);
        result.profile = Profile::of(changed.iter().map(|path| &**path), &state);
        let applies = |holds: bool| if holds { Status::NotRun } else { Status::NotApplicable };
        result.checks.structural =
            applies(result.kind == Some(Kind::Mechanical) || result.profile == Profile::SourceStructural);
        result.checks.after_run = applies(result.profile.needs_an_after_run());
        if result.profile == Profile::StateArtifactChange && paths().any(|path| state.holds(path)) {
            let message = format!(
                "it changes the verifier's own state: {}",
                text::some_of(paths().filter(|path| state.holds(path)).map(code))
            );
            result.warnings.push(Warning { code: "state_artifact", message });
        }
        let breaches: Vec<String> = paths()
            .filter_map(|path| Some(format!("\n- {} is {}", code(path), options.scope.breach(path)?)))
            .collect();
        if options.scope.is_set() {
            result.checks.scope = Status::of(breaches.is_empty());
        }
        if !breaches.is_empty() {
            let more = if breaches.len() > MOST_BREACHES {
                format!("\n- and {} more", breaches.len() - MOST_BREACHES)
            } else {
                String::new()
            };
            result.fail(format!(
                "it changes paths that `--scope` or `--forbid` rules out:\n{}{more}",
                breaches[..breaches.len().min(MOST_BREACHES)].concat()
            ));
            result.state = State::Judged(Verdict::Fail);
        }
        let edits_settings = |path: &&str| {
            let [before, after] = prover.versions(commit, path);
            formatters::settings(path, &before) != formatters::settings(path, &after)
        };
        let candidates =
            paths().filter(|path| options.proof_folder.is_some() && formatters::may_configure_one(path));
        formatter_edits.push(candidates.filter(edits_settings).map(str::to_owned).collect());
    }
    Ok(formatter_edits)
}

/// A generated script runs the formatters as its own commit configures them.
pub fn warn_of_formatter_edits(edits: &[Vec<String>], results: &mut [CommitResult]) {
    for (index, paths) in edits.iter().enumerate().filter(|(_, paths)| !paths.is_empty()) {
        let scripted = results[index..].iter().filter(|result| {
            matches!(result.method, Some(Method::Script | Method::Both))
                && result.verdict() != Verdict::MissingProof
        });
        let later = text::some_of(scripted.map(|result| code(result.id.short())));
        if !later.is_empty() {
            let message = format!(
                "it edits {}, which the proof scripts of {later} run; read that edit as part of those proofs",
                text::some_of(paths.iter().map(code))
            );
            results[index].warnings.push(Warning { code: "trusted_base_changed", message });
        }
    }
}

pub fn weigh_claims(commit: &Commit, result: &mut CommitResult) {
    let claims = claims::unsupported(&commit.message, result.checks);
    let listed = |wanted: &dyn Fn(Status) -> bool| {
        text::some_of(
            claims.iter().filter(|claim| wanted(claim.backing)).map(|claim| format!("\"{}\"", claim.phrase)),
        )
    };
    let (all, refuted) = (listed(&|_| true), listed(&|backing| backing == Status::Failed));
    if !all.is_empty() {
        result.warnings.push(Warning {
            code: "unsupported_claim",
            message: format!("the message says {all}, and no check that passed backs that"),
        });
    }
    if !refuted.is_empty() {
        result.detail += &format!(
            "\n\n`unsupported_claim`: the message says {refuted}, and the check that would show it failed."
        );
    }
}
