//! A reconciliation and a landing, as text and as JSON.

use serde_json::{Value, json};

use super::console::Palette;
use super::json::{chain_document, document};
use crate::chain::verdict::{ChainResult, Verdict};
use crate::git::ObjectId;
use crate::landing::dropped::Dropped;
use crate::landing::fate::{Fate, Intruder};
use crate::landing::land::Outcome;
use crate::landing::reconcile::Reconciliation;
use crate::text;

/// Its name, and the commit through which it came about.
fn fate(fate: Fate) -> (&'static str, Option<ObjectId>) {
    match fate {
        Fate::Reachable => ("reachable", None),
        Fate::Rebased(copy) => ("rebased", Some(copy)),
        Fate::Squashed(copy) => ("squashed", Some(copy)),
        Fate::Missing => ("missing", None),
        Fate::Rewritten(copy) => ("missing", Some(copy)),
        Fate::Reverted(revert) => ("reverted", Some(revert)),
    }
}

fn intrusion(intruder: &Intruder) -> &'static str {
    match intruder.excluded {
        Some(id) if id == intruder.commit.id => "excluded",
        Some(_) => "excluded_copy",
        None => "unapproved",
    }
}

fn never_arrived(Dropped { approved, merge }: &Dropped) -> String {
    format!(
        "{} is reachable, but its change never arrived: the merge {} left it out; `git cherry-pick {0}` brings it",
        approved.short(),
        merge.short()
    )
}

pub fn reconciliation(found: &Reconciliation, palette: Palette) -> String {
    let mut text = String::new();
    for (commit, landed) in &found.approved {
        let how = match (landed, fate(*landed)) {
            (Fate::Rewritten(_), (name, Some(copy))) => {
                format!("{name} ({} is a copy, which --allow-rewritten accepts)", copy.short())
            }
            (Fate::Reverted(_), (name, Some(revert))) => format!("{name} by {}", revert.short()),
            (_, (name, Some(copy))) => format!("{name} as {}", copy.short()),
            (_, (name, None)) => name.to_owned(),
        };
        text += &format!("{}  {how}  {}\n", commit.id.short(), text::line(commit.subject()));
    }
    for intruder in &found.intruders {
        let why = match intruder.excluded.filter(|id| *id != intruder.commit.id) {
            Some(original) if !intruder.parts.is_empty() => {
                let how = if found.since == Some(intruder.commit.id) { "already has" } else { "brings" };
                let what = if intruder.is_partial { "part" } else { "the change" };
                format!("{how} {what} of the excluded {}", original.short())
            }
            Some(original) => format!("a copy of the excluded {}", original.short()),
            None => intrusion(intruder).to_owned(),
        };
        text += &format!(
            "{}  intruding: {why}  {}\n",
            intruder.commit.id.short(),
            text::line(intruder.commit.subject())
        );
        if !intruder.parts.is_empty() {
            text += &format!("           {}\n", text::some_of(intruder.parts.iter().map(text::line)));
        }
    }
    text.extend(found.dropped.iter().map(|dropped| format!("warning: {}\n", never_arrived(dropped))));
    let (holds, target) = (found.gate().is_some(), found.target.short());
    let lost = found.approved.iter().filter(|(_, fate)| !fate.has_landed()).count();
    let summary = if holds {
        format!(
            "{target} reaches {} and none of {} excluded, in a window of {}. This shows reachability, and no more.",
            text::count(found.approved.len(), "approved commit"),
            found.excluded,
            found.window
        )
    } else {
        format!(
            "{target} lacks {} and has {}",
            text::count(lost, "approved commit"),
            text::count(found.intruders.len(), "intruder")
        )
    };
    format!("{text}{}: {summary}\n", palette.verdict(Verdict::of(holds)))
}

fn reconciliation_value(found: &Reconciliation) -> Value {
    let approved = found.approved.iter().map(|(commit, landed)| {
        let (status, by) = fate(*landed);
        json!({"sha": commit.id, "subject": commit.subject(), "landed": landed.has_landed(), "status": status, "by": by})
    });
    let intruders = found.intruders.iter().map(|intruder| {
        json!({
            "sha": intruder.commit.id,
            "subject": intruder.commit.subject(),
            "reason": intrusion(intruder),
            "excluded": intruder.excluded,
            "parts": intruder.parts,
            "partial": intruder.is_partial,
        })
    });
    let warnings = found.dropped.iter().map(|dropped| {
        json!({"code": "dropped_by_merge", "message": never_arrived(dropped), "sha": dropped.approved, "by": dropped.merge})
    });
    json!({
        "schema": "verify-chain-reconcile/v1",
        "verdict": Verdict::of(found.gate().is_some()).name(),
        "target": found.target,
        "since": found.since,
        "window": found.window,
        "approved": approved.collect::<Value>(),
        "intruders": intruders.collect::<Value>(),
        "warnings": warnings.collect::<Value>(),
    })
}

pub fn reconciliation_json(found: &Reconciliation) -> String {
    document(&reconciliation_value(found))
}

pub fn landing(outcome: &Outcome, palette: Palette) -> String {
    let gate = outcome.reconciliation.iter().map(|found| reconciliation(found, palette));
    gate.chain(outcome.steps.iter().map(|step| text::line(step) + "\n")).collect()
}

pub fn landing_json(chain: Option<&ChainResult>, outcome: &Outcome) -> String {
    document(&json!({
        "schema": "verify-chain-land/v1",
        "verdict": Verdict::of(outcome.stop.is_none()).name(),
        "chain": chain.map(chain_document),
        "reconciliation": outcome.reconciliation.as_ref().map(reconciliation_value),
        "steps": outcome.steps,
        "stopped": outcome.stop.as_ref().map(ToString::to_string),
        "recovery": outcome.stop.as_ref().map_or(&[][..], |stop| stop.hints()),
    }))
}
