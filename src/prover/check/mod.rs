//! Accounts for every change, or returns the residue.
//!
//! This is the trusted core. Only [`run`] and [`run_renames`] make a judgement that can be pure, and they do
//! so only when no check found residue.

mod aide;
mod askers;
mod assignments;
mod brief;
mod bystanders;
mod checker;
mod comments;
mod correspondence;
mod data;
mod dead_code;
mod declarations;
mod deferral;
mod emigrants;
mod escapes;
mod exports;
mod extract;
mod files;
mod format;
mod headers;
mod hidden_types;
mod hypothesis;
mod import_edits;
mod import_rules;
mod imported_members;
mod imports;
mod items;

mod meanings;
mod members;
mod names;
mod order;
mod rename;
mod sharing;
mod spelling;

mod startup;
mod summary;
mod suspects;
mod tokens;
mod unused_imports;

mod widening;
mod world;

use std::collections::BTreeSet;

use aide::Aide;
use checker::Checker;
pub(super) use checker::Effort;
pub(super) use comments::{Blanked, without_prose};
pub(super) use correspondence::Correspondence;
pub(super) use data::read_as_data;
pub(super) use hypothesis::{Case, Hypothesis, Leftovers, Thoroughness};
use import_edits::Carried;
pub(super) use rename::{Change, only_expands};
use world::Spot;
pub(super) use world::excerpt;

use super::findings::{Cause, Findings, Refactoring, Residue, Side};

#[derive(Clone, Debug)]
pub struct Judgement(Findings);

impl Judgement {
    /// For a commit that is no candidate at all.
    pub fn refused(reason: &str, undecided: bool) -> Self {
        let residue = vec![Spot::file(Side::After, "").residue(reason, undecided)];
        Self(Findings { residue, ..Findings::default() })
    }

    /// For a step that changes nothing.
    pub(super) fn of_nothing() -> Self {
        Self(Findings::default())
    }

    pub fn is_pure(&self) -> bool {
        self.0.residue.is_empty()
    }

    /// Whether it would be pure if the commit were known to compile.
    pub fn needs_only_a_build(&self) -> bool {
        !self.is_pure() && self.0.residue.iter().all(|residue| residue.needs_build)
    }

    /// Whether nothing but a build can stand in its way.
    pub fn is_settled(&self) -> bool {
        self.0.is_settled()
    }

    pub fn findings(&self) -> &Findings {
        &self.0
    }

    /// Of a commit that is this step, and then another.
    pub(super) fn then(mut self, Self(next): Self) -> Self {
        self.0.extend(next);
        Self::tidied(self.0)
    }

    pub(super) fn with_refactorings(mut self, found: Vec<Refactoring>) -> Self {
        self.0.refactorings.extend(found);
        Self::tidied(self.0)
    }

    pub(super) fn with_residue(mut self, residue: impl IntoIterator<Item = Residue>) -> Self {
        self.0.residue.extend(residue);
        Self::tidied(self.0)
    }

    /// A missed use explains much of the other residue, so it comes first.
    fn tidied(mut findings: Findings) -> Self {
        findings.residue.sort();
        findings.residue.dedup();
        findings.residue.sort_by_key(|residue| residue.missed_by.is_none());
        findings.refactorings.sort();
        findings.notes.sort();
        findings.notes.dedup();
        Self(findings)
    }
}

pub(super) fn run(
    hypothesis: &Hypothesis,
    effort: Effort,
    thoroughness: Thoroughness,
) -> (Judgement, Leftovers) {
    if hypothesis.changes.before.is_empty() && hypothesis.changes.after.is_empty() {
        return (
            Judgement::refused("the commit changes nothing, so there is no move to prove", false),
            Leftovers::default(),
        );
    }
    let mut checker = Checker { effort, ..Checker::new(hypothesis) };
    checker.suspects = checker.find_suspects();
    checker.find_extractions();
    Aide::around(hypothesis, &checker, thoroughness, |aide| {
        let carried = check_changed_files(&checker);
        if !checker.wants_more() {
            return;
        }
        checker.protecting(Cause::Rename, || {
            checker.check_dead_code(thoroughness);
            checker.check_helpers(thoroughness);
        });
        if !aide.filter(|_| checker.is_clean()).is_some_and(|aide| aide.share_the_rest(&checker, &carried)) {
            checker.check_bystanders(thoroughness).inspect(|survey| checker.check_texts(survey));
            if checker.wants_more() {
                startup::check_imports(&checker, &carried);
                startup::check(&checker, &|| true);
            }
        }
    });
    checker.protecting(Cause::Names, || {
        checker.check_exports();
        checker.check_askers();
    });
    checker.list_moves();
    checker.list_extractions();

    (Judgement::tidied(checker.findings.into_inner()), checker.leftovers.into_inner())
}

/// Returns the imports that went from one file to another.
fn check_changed_files(checker: &Checker) -> Vec<Carried> {
    checker.check_files();
    checker.protecting(Cause::Context, || {
        checker.check_manifests();
        checker.check_faults();
    });
    let uses = checker.check_items();
    let carried = checker.protecting(Cause::Names, || checker.check_imports(uses));
    checker.check_field_order();
    let are_edits_explained = checker.is_clean();
    checker.findings.borrow_mut().are_edits_explained = are_edits_explained;
    carried
}

/// For two trees that should differ only by renames. Also returns those that are in the way, other than by a
/// missed use.
pub(super) fn run_renames(
    hypothesis: &Hypothesis,
    thoroughness: Thoroughness,
) -> (Judgement, BTreeSet<Change>) {
    let (mut findings, spoiled) = rename::run(hypothesis, thoroughness);
    findings.residue.iter_mut().for_each(|residue| residue.cause = Cause::Rename);
    (Judgement::tidied(findings), spoiled.into_keys().collect())
}
