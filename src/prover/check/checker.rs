//! The state of one check. Each other file adds the methods for one question.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::correspondence::Correspondence;
use super::emigrants::Emigrants;
use super::extract::ledger::Ledger;
use super::hypothesis::{Hypothesis, Leftovers};
use super::sharing::Partner;
use super::spelling::memory::Memory;
use super::world::{Spot, World};
use crate::prover::findings::{Cause, Findings, Refactoring, Residue, Side};
use crate::prover::kinds::{Kinds, RefactoringKind};
use crate::prover::model::{File, ItemRef, Profile};
use crate::prover::resolve::{ChangedPaths, Languages, Suspects};
use crate::prover::tree::Changes;

/// How the reason of a doubt ends that could only be a compile error.
pub const SETTLED_BY_A_BUILD: &str = "; a build would settle this";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    /// Stops short of the rest of the tree once the commit has failed.
    Verdict,
    /// The same, with all that the untouched files have lost among the leftovers.
    Leftovers,
    /// Finds all the residue, for a reader who will skip everything else.
    Everything,
}

pub struct Checker<'a> {
    pub changes: &'a Changes,
    pub map: Correspondence<'a>,
    pub before: World<'a>,
    pub after: World<'a>,
    pub kinds: Kinds,
    pub effort: Effort,
    pub languages: Languages,
    pub suspects: Suspects,
    /// What is taken for dead code, until it is known what can reach it.
    pub removed: RefCell<Vec<ItemRef>>,
    pub extractions: Ledger,
    pub findings: RefCell<Findings>,
    pub leftovers: RefCell<Leftovers>,
    /// The copies whose comparison is under way.
    pub comparing: RefCell<FxHashSet<ItemRef>>,
    pub spelling: Memory,
    pub emigrants: OnceCell<Emigrants>,
    /// Only for an aide.
    pub partner: Option<Partner>,
}

impl<'a> Checker<'a> {
    pub fn new(hypothesis: &Hypothesis<'a>) -> Self {
        let changed: ChangedPaths = Rc::new(hypothesis.changes.paths().cloned().collect());
        Self {
            changes: hypothesis.changes,
            map: Correspondence::new(hypothesis),
            before: World::new(Side::Before, &hypothesis.before, &changed, hypothesis.languages),
            after: World::new(Side::After, &hypothesis.after, &changed, hypothesis.languages),
            kinds: hypothesis.kinds,
            effort: Effort::Everything,
            languages: hypothesis.languages,
            suspects: Suspects::default(),
            removed: RefCell::default(),
            extractions: Ledger::default(),
            findings: RefCell::new(Findings { notes: hypothesis.notes.clone(), ..Findings::default() }),
            leftovers: RefCell::default(),
            comparing: RefCell::default(),
            spelling: Memory::default(),
            emigrants: OnceCell::new(),
            partner: None,
        }
    }

    pub fn profile(&self, path: &str) -> Option<&'static Profile> {
        self.after.side.profile(path)
    }

    /// What became of a file of the side before.
    pub fn later_file(&self, old: &File) -> Option<Rc<File>> {
        self.after.side.file(&self.map.path(&old.path)?).ok()
    }

    /// Whether the commit can still pass, if only with a build.
    pub fn is_clean(&self) -> bool {
        self.findings.borrow().is_settled()
    }

    /// Whether a search that takes long could still tell anyone anything.
    pub fn wants_more(&self) -> bool {
        self.effort == Effort::Everything || self.is_clean()
    }

    /// Whether this is an aide's, and nothing that it finds is wanted any more.
    pub fn is_called_off(&self) -> bool {
        self.partner.as_ref().is_some_and(|partner| partner.called_off.is_set())
    }

    pub fn refuse(&self, spot: Spot, reason: impl AsRef<str>) {
        self.findings.borrow_mut().residue.push(spot.residue(reason.as_ref(), false));
    }

    /// Refuses a change that a diff of its place makes plain.
    pub fn refuse_edit(&self, spot: Spot, reason: impl AsRef<str>) {
        let residue = Residue { is_plain_in_a_diff: true, ..spot.residue(reason.as_ref(), false) };
        self.findings.borrow_mut().residue.push(residue);
    }

    pub fn leaves_residue(&self, check: impl FnOnce()) -> bool {
        let count = || self.findings.borrow().residue.len();
        let earlier = count();
        check();
        count() > earlier
    }

    /// What `check` finds, which is not yet added to the rest.
    pub fn findings_of(&self, check: impl FnOnce()) -> Findings {
        let earlier = self.findings.take();
        check();
        self.findings.replace(earlier)
    }

    /// Gives a cause to the residue that `check` leaves, unless that has one.
    pub fn protecting<R>(&self, cause: Cause, check: impl FnOnce() -> R) -> R {
        let earlier = self.findings.borrow().residue.len();
        let outcome = check();
        let residue = &mut self.findings.borrow_mut().residue;
        residue
            .iter_mut()
            .skip(earlier)
            .filter(|own| own.cause == Cause::Other)
            .for_each(|own| own.cause = cause);
        outcome
    }

    pub fn doubt(&self, spot: Spot, reason: impl AsRef<str>) {
        self.findings.borrow_mut().residue.push(spot.residue(reason.as_ref(), true));
    }

    /// For a doubt that, if it came true, could only be a compile error.
    pub fn doubt_until_built(&self, spot: Spot, reason: impl AsRef<str>) {
        let reason = format!("{}{SETTLED_BY_A_BUILD}", reason.as_ref());
        self.findings.borrow_mut().residue.push(Residue { needs_build: true, ..spot.residue(&reason, true) });
    }

    pub fn note(&self, note: String) {
        self.findings.borrow_mut().notes.push(note);
    }

    /// Counts one more place for a kind that is told by the file.
    pub fn record_in_file(&self, kind: RefactoringKind, path: &str) {
        let found = &mut self.findings.borrow_mut().refactorings;
        match found.iter_mut().rev().find(|own| own.kind == kind && own.location.path == path) {
            Some(known) => known.uses += 1,
            None => found.push(Refactoring::in_file(kind, Spot::file(Side::After, path).location, 1)),
        }
    }

    pub fn record_forced_edit(&self, spot: Spot) {
        self.findings.borrow_mut().forced_edits.push(spot.forced_edit());
    }
}
