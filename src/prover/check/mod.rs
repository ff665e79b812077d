//! Accounts for every change, or returns the residue.
//!
//! This is the trusted core. Only [`run`] makes a judgement that can be pure, and it does so only
//! when no check found residue.

mod assignments;
mod bystanders;
mod checker;
mod claim;
mod correspondence;
mod declarations;
mod deferral;
mod escapes;
mod exports;
mod files;
mod headers;
mod import_rules;
mod imports;
mod items;

mod meanings;
mod members;
mod names;
mod order;
mod spelling;

mod startup;
mod summary;
mod suspects;
mod tokens;

mod widening;
mod world;

use checker::Checker;
pub(super) use claim::{Case, Claim, Leftovers, Thoroughness};
pub(super) use correspondence::Correspondence;
use world::Spot;

use super::findings::{Findings, Side};

#[derive(Clone, Debug)]
pub struct Judgement(Findings);

impl Judgement {
    /// For a commit that is no candidate at all.
    pub(super) fn refused(reason: &str, undecided: bool) -> Self {
        let residue = vec![Spot::file(Side::After, "").residue(reason, undecided)];
        Self(Findings { residue, ..Findings::default() })
    }

    pub fn is_pure(&self) -> bool {
        self.0.residue.is_empty()
    }

    /// Whether it would be pure if the commit were known to compile.
    pub fn needs_only_a_build(&self) -> bool {
        !self.is_pure() && self.0.residue.iter().all(|residue| residue.needs_build)
    }

    pub fn findings(&self) -> &Findings {
        &self.0
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effort {
    /// Stops short of the rest of the tree once the commit has failed.
    Verdict,
    /// Finds all the residue, for a reader who will skip everything else.
    Everything,
}

pub(super) fn run(
    claim: &Claim,
    effort: Effort,
    thoroughness: Thoroughness,
    threads: usize,
) -> (Judgement, Leftovers) {
    if claim.changes.before.is_empty() && claim.changes.after.is_empty() {
        return (
            Judgement::refused("the commit changes nothing, so there is no move to prove", false),
            Leftovers::default(),
        );
    }
    let mut checker = Checker::new(claim);
    checker.suspects = checker.find_suspects();
    checker.check_files();
    checker.check_manifests();
    checker.check_faults();
    let uses = checker.check_items();
    let carried = checker.check_imports(&uses);
    checker.check_field_order();

    if effort == Effort::Everything || checker.is_clean() {
        checker.check_changed_sources();
        checker.check_bystanders(thoroughness, threads);
    }
    if effort == Effort::Everything || checker.is_clean() {
        startup::check(&checker, &carried, threads);
    }
    checker.check_exports();
    checker.list_moves();

    let mut findings = checker.findings.into_inner();
    findings.residue.sort();
    findings.residue.dedup();
    findings.notes.sort();
    findings.notes.dedup();
    (Judgement(findings), checker.leftovers.into_inner())
}
