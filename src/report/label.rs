//! What `label` does, or would do, to each commit.

use itertools::Itertools;
use serde_json::json;

use super::console;
use super::json::document;
use crate::chain::message::trailer::{self, REFACTORINGS};
use crate::chain::message::word::{self, Declaration, Kind};
use crate::git::Rewrite;
use crate::label::plan::{Plan, Step};
use crate::policy::Status;
use crate::prover::kinds::Kinds;
use crate::text;

pub struct Labelled {
    pub plan: Plan,
    pub is_a_dry_run: bool,
    pub rewrites: Vec<Rewrite>,
    /// The branches that moved, the labelled one first.
    pub moves: Vec<(String, Rewrite)>,
    pub warnings: Vec<String>,
}

impl Labelled {
    pub fn text(&self) -> String {
        format!("{}{}\n", console::fitted(self.plan.steps.iter().map(step).collect()), self.ending())
    }

    pub fn ending(&self) -> String {
        let named = || self.moves.iter().map(|(name, [old, new])| (text::shell_word(name), old, new));
        let moved =
            named().map(|(name, old, new)| format!("moved {name} from {} to {}\n", old.short(), new.short()));
        let mut undone = named().map(|(name, old, new)| format!("git update-ref {name} {old:.12} {new:.12}"));
        match self.plan.rewritten() {
            [] if self.plan.relabels => "nothing to change".to_owned(),
            [] => "nothing to change\nto judge again the commits that have a word, pass --relabel".to_owned(),
            _ if self.is_a_dry_run => "dry run: nothing was changed".to_owned(),
            _ => format!("{}to undo: {}", moved.collect::<String>(), undone.join(" && ")),
        }
    }

    pub fn json(&self) -> String {
        let listed = |kinds: Kinds| kinds.beyond_moves().collect_vec();
        let commit = |step: &Step| {
            let kept = match word::declaration(&step.commit.message) {
                Declaration::One(kind) if !step.commit.is_a_merge() => Some(kind),
                _ => None,
            };
            let claimed = match step.word {
                Some(Kind::Mechanical) => step.kinds,
                Some(Kind::NonMechanical) => Kinds::MOVES,
                None => trailer::refactorings(&step.commit.message).unwrap_or(Kinds::MOVES),
            };
            json!({
                "sha": step.commit.id,
                "new_sha": self.rewrites.iter().find(|[old, _]| *old == step.commit.id).map(|[_, new]| new),
                "subject": step.commit.subject(),
                "action": action(step),
                "kind": step.word.or(kept).map(Kind::word),
                "refactorings": listed(claimed),
                "parts": step.parts.iter().map(|(_, kinds)| json!({"refactorings": listed(*kinds)})).collect_vec(),
                "remark": step.remark,
                "build": step.build,
            })
        };
        document(&json!({
            "schema": "verify-chain-label/v1",
            "dry_run": self.is_a_dry_run,
            "commits": self.plan.steps.iter().map(commit).collect_vec(),
            "refs": self.moves.iter().map(|(name, [old, new])| json!({"name": name, "old": old, "new": new})).collect_vec(),
            "warnings": self.warnings,
        }))
    }
}

fn action(step: &Step) -> &'static str {
    match (step.word, word::declaration(&step.commit.message)) {
        (None, _) => "keep",
        (_, Declaration::Neither) => "add",
        _ => "set",
    }
}

fn step(step: &Step) -> String {
    let word = match (step.word, word::declaration(&step.commit.message)) {
        _ if step.commit.is_a_merge() => "a merge",
        (Some(kind), _) | (_, Declaration::One(kind)) => kind.word(),
        _ => "both words",
    };
    let word = format!("{:4} {word}", action(step));
    let mut lines = format!("{}  {word:28}  {}\n", step.commit.id.short(), text::line(step.commit.subject()));
    let detail = match (&step.remark, step.parts.len()) {
        _ if word.ends_with("words") => Some("--relabel leaves the one that is true".to_owned()),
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
