//! What the hook says about a chain that does not verify.

use super::console::Palette;
use crate::chain::judge::advice::AUTOSQUASH;
use crate::chain::method::Method;
use crate::chain::verdict::{ChainResult, CommitResult, Verdict};
use crate::policy::Status;
use crate::text;

pub const BYPASS: &str = "to push without this check, use `git push --no-verify`";
/// Enough to show a pattern, and it leaves the hints on the same screen.
const MOST_COMMITS: usize = 12;

pub fn render(chain: &ChainResult, palette: Palette) -> String {
    let failures: Vec<_> = chain.commits.iter().filter(|commit| commit.has_failed()).collect();
    let mut lines = vec![format!("error: {} is not a verified chain:", text::line(&chain.branch.name))];
    for commit in failures.iter().take(MOST_COMMITS) {
        let (verdict, subject) = (palette.verdict(commit.verdict()), text::line(&commit.subject));
        let warnings: String =
            commit.warnings.iter().map(|warning| format!("  [{}]", warning.code)).collect();
        lines.push(format!("  {}  {verdict}  {subject}{warnings}", commit.id.short()));
    }
    if failures.len() > MOST_COMMITS {
        lines.push(format!("  and {} more", failures.len() - MOST_COMMITS));
    }
    for step in failures.iter().map(|commit| format!("hint: {}", next_step(commit))) {
        if !lines.contains(&step) {
            lines.push(step);
        }
    }
    let (base, branch) = (chain.base.id, chain.branch.id);
    let folder = chain
        .proof_folder
        .as_ref()
        .map(|folder| format!(" --proof {}", text::shell_word(&folder.to_string_lossy())));
    let options = format!(
        "--base {base:.12} --branch {branch:.12} --method {}{}{}",
        chain.method.name(),
        folder.unwrap_or_default(),
        if chain.commits.iter().any(CommitResult::is_a_merge) { " --allow-merges" } else { "" }
    );
    lines.push(format!("hint: for the details, run `git verify-chain {options}`"));
    lines.join("\n")
}

fn next_step(commit: &CommitResult) -> &'static str {
    match commit.verdict() {
        _ if commit.is_a_fixup => AUTOSQUASH,
        _ if commit.build.is_awaited() => {
            "a build would settle the prover's doubts: name one with `git config verifychain.build COMMAND`"
        }
        _ if commit.build.status == Status::Failed => "mend what stops the build",
        Verdict::Unclassified => "`git verify-chain label` adds the missing words",
        Verdict::AmbiguousKind => {
            "`git verify-chain label --relabel` leaves exactly one of mechanical_provable and non_mechanical_provable"
        }
        Verdict::MissingProof => {
            "generate the missing proofs; a rebase changes the shas that they are named by"
        }
        Verdict::AmbiguousProof => "keep one script for each commit",
        _ if commit.checks.scope == Status::Failed => {
            "take the paths that are out of scope out of the commit"
        }
        _ if commit.checks.after_run == Status::Failed => "mend what fails the check",
        _ if commit.method == Some(Method::Builtin) || !commit.warnings.is_empty() => {
            "`git verify-chain label --relabel --split` moves what is not mechanical into a non_mechanical_provable commit"
        }
        _ => "move what is not mechanical into a non_mechanical_provable commit, or mend the proof",
    }
}
