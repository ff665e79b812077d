//! What the built-in prover has to say about commits that it was not asked to prove.

use crate::chain::message::accepted::Accepted;
use crate::chain::message::scripted_diff;
use crate::chain::message::trailer::REFACTORINGS;
use crate::chain::message::word::Kind;
use crate::chain::verdict::{CommitResult, Verdict, Warning};
use crate::error::Result;
use crate::git::Commit;
use crate::prover::findings::Move;
use crate::prover::kinds::Kinds;
use crate::prover::{Judgement, Prover};
use crate::run::pool;
use crate::text::{self, code};

pub const AUTOSQUASH: &str =
    "fold it in with `git rebase -i --autosquash`, and then run `git verify-chain label --relabel`";

pub fn give(
    prover: &Prover,
    accepted: Accepted,
    commits: &[Commit],
    results: &mut [CommitResult],
    jobs: usize,
) -> Result<()> {
    let concerns = |index: &usize| {
        matches!(results[*index].verdict(), Verdict::HumanReview | Verdict::Unclassified)
            && !commits[*index].is_a_merge()
    };
    let tasks: Vec<usize> = (0..results.len()).filter(concerns).collect();
    let judge = |index: &usize| {
        let is_declared = results[*index].verdict() == Verdict::HumanReview;
        prover.judge(&commits[*index], if is_declared { Kinds::MOVES } else { accepted.widest() })
    };
    for (index, judgement) in tasks.iter().zip(pool::map(&tasks, jobs, judge)?) {
        let (result, judgement) = (&mut results[*index], judgement?);
        if result.verdict() == Verdict::HumanReview {
            result.warnings.extend(hidden_move(&judgement));
        } else {
            let is_scripted = scripted_diff::text_of(&commits[*index]).is_some();
            let kind =
                if judgement.is_pure() || is_scripted { Kind::Mechanical } else { Kind::NonMechanical };
            let kinds = judgement.findings().kinds();
            let unless = if kind == Kind::NonMechanical && judgement.needs_only_a_build() {
                ", unless `--build` settles its doubts".to_owned()
            } else if judgement.is_pure() && kinds != Kinds::MOVES {
                format!(" and `{REFACTORINGS}: {kinds}`")
            } else {
                String::new()
            };
            result.detail += &format!(
                "\n\n{} would give it `{}`{unless}. `git verify-chain label` adds the words for you.",
                if is_scripted { "Its script" } else { "The built-in prover" },
                kind.word()
            );
        }
    }
    Ok(())
}

/// Adds the next step for a failure that comes from a rebase that is not finished, or from one that is.
pub fn on_mending(result: &mut CommitResult) {
    if result.has_failed() && result.is_a_fixup {
        result.detail += &format!("\n\nIt is a pending fixup: {AUTOSQUASH}.");
    } else if result.verdict() == Verdict::AmbiguousKind {
        result.detail += "\n\n`git verify-chain label --relabel` leaves the one that is true.";
    }
}

fn hidden_move(judgement: &Judgement) -> Option<Warning> {
    const RELABEL: &str = "declare it `mechanical_provable`, as `git verify-chain label --relabel` does";
    // An empty file or a nameless statement has too many look-alikes.
    let is_whole = |moved: &&Move| {
        !moved.edited && moved.lines > 0 && !moved.name.is_empty() && moved.kind != "statement"
    };
    let describe = |moved: &Move| match moved.kind {
        "file" => format!("{} to {}", code(&moved.from.path), code(&moved.to.path)),
        kind => format!("{kind} {} to {}", code(&moved.name), code(&moved.to)),
    };
    let moves = text::some_of(judgement.findings().moves.iter().filter(is_whole).map(describe));
    let message = match (judgement.is_pure(), moves.is_empty()) {
        (true, true) => format!("it is a pure move; {RELABEL}"),
        (true, false) => format!("it is a pure move, of {moves}; {RELABEL}"),
        (false, true) => return None,
        (false, false) if judgement.needs_only_a_build() => {
            format!(
                "if it compiles it is a pure move, of {moves}; declare it `mechanical_provable`, and verify it with `--build`"
            )
        }
        (false, false) => {
            format!("beside its edits it moves {moves}; `git verify-chain label --split` parts the two")
        }
    };
    Some(Warning { code: "hidden_move", message })
}
