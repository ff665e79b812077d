//! What `label` does, or would do, to each commit.

use itertools::Itertools;

use crate::chain::label::{Plan, Step};
use crate::chain::trailer::REFACTORINGS;
use crate::chain::word::{self, Declaration, Kind};
use crate::policy::Status;
use crate::prover::kinds::Kinds;
use crate::text;

pub fn render(plan: &Plan) -> String {
    plan.steps.iter().map(step).collect()
}

fn step(step: &Step) -> String {
    let word = match (step.word, word::declaration(&step.commit.message)) {
        (Some(kind), _) => format!("add  {}", kind.word()),
        (_, Declaration::One(kind)) => format!("keep {}", kind.word()),
        _ => "keep both words".to_owned(),
    };
    let mut lines = format!("{}  {word:28}  {}\n", step.commit.id.short(), text::line(step.commit.subject()));
    let detail = match (&step.remark, step.parts.len()) {
        _ if word.ends_with("words") => Some("reword it to have only one".to_owned()),
        (Some(remark), _) => Some(remark.clone()),
        (_, 0) => None,
        (_, count) => Some(format!(
            "split: its {} go first, in {}",
            step.parts.iter().map(|(_, kinds)| kinds.plural()).unique().join(" and "),
            text::count(count, "mechanical_provable commit")
        )),
    };
    let build = match step.build {
        Status::Passed => Some("a build settled its doubts: verify it with --build too"),
        Status::Failed => Some("its build failed: `git verify-chain prove --build` shows how"),
        Status::NotRun => Some("it is a pure move if it compiles, which --build would settle"),
        Status::NotApplicable => None,
    };
    let is_claimed = step.word == Some(Kind::Mechanical) && step.kinds != Kinds::MOVES;
    let claim = is_claimed.then(|| format!("with {REFACTORINGS}: {}", step.kinds));
    lines.extend(
        detail
            .as_deref()
            .into_iter()
            .chain(claim.as_deref())
            .chain(build)
            .map(|detail| format!("           {detail}\n")),
    );
    lines
}
