//! `dead-code`: a definition goes that does nothing by being there, and that nothing can reach.
//!
//! Nothing reaches one whose name is free to change and has no use, so the rules for renames answer that.

use super::checker::Checker;
use super::hypothesis::Thoroughness;
use super::names::Use;
use super::rename::Removals;
use super::{rename, startup};
use crate::prover::findings::{Refactoring, Residue, Side};
use crate::prover::kinds::RefactoringKind;
use crate::prover::model::{Activity, Binding, Copying, ImportRef, ItemRef, Kind, Purpose, Resolution, Role};

/// The item, and the code inside it.
fn parts_of(item: &ItemRef) -> impl Iterator<Item = ItemRef> {
    item.with_members().filter(|part| part.role.is_code())
}

impl Checker<'_> {
    /// Whether a definition that is gone is taken for dead code. What stands in the way is then residue.
    pub(super) fn is_taken_for_dead(&self, before: &ItemRef, uses: &mut Vec<Use>) -> bool {
        let is_a_candidate = self.kinds.has(RefactoringKind::DeadCode)
            && matches!(before.role, Role::Definition | Role::Standalone | Role::Prototype)
            && !before.binds.is_empty()
            && !before.is_unparsed
            && parts_of(before).all(|part| self.map.items.after(&part).is_none());
        if !is_a_candidate {
            return false;
        }
        if let Some(why) = self.purpose_of(before) {
            self.refuse_edit(
                self.before.at_item(before),
                format!("{} was removed, but {why}", before.describe()),
            );
            return true;
        }
        // It takes its imports with it.
        let resolver = self.before.resolver(before.file.profile);
        for part in parts_of(before) {
            let meanings = part.references.iter().map(|used| resolver.reference(&part, used));
            let meanings = meanings.chain(resolver.ambient(&part).into_iter().map(|binding| vec![binding]));
            uses.extend(meanings.map(|was| Use {
                user: part.clone(),
                before: was,
                after: Vec::new(),
                is_forced: true,
            }));
        }
        self.removed.borrow_mut().push(before.clone());
        true
    }

    /// Whether a file exports a definition that was taken for dead, under the name that is checked for that.
    pub(super) fn exports_dead_code(&self, export: &ImportRef, meaning: &[Binding]) -> bool {
        let is_dead = |item: &ItemRef| {
            item.file.path == export.file.path
                && item.has_word(&export.name)
                && self.removed.borrow().contains(item)
        };
        !meaning.is_empty() && meaning.iter().all(|binding| binding.item().is_some_and(is_dead))
    }

    fn purpose_of(&self, item: &ItemRef) -> Option<Purpose> {
        let profile = item.file.profile;
        if parts_of(item).any(|part| part.activity > Activity::Reads)
            || startup::has_an_effect(self, item)
            || (profile.lets_others_assign && item.is_variable && item.binds.len() > 1)
        {
            Some(Purpose::Effect)
        } else if let Some(own) = self.before.resolver(profile).purpose(item) {
            Some(own)
        } else if item.is_pinned || item.is_boilerplate || item.kind == Kind::Constructor {
            Some(Purpose::Implicit)
        } else if item.copying == Copying::PerFile && !matches!(item.kind, Kind::Logger | Kind::TypeParameter)
        {
            Some(Purpose::SetUp)
        } else {
            self.takes_a_package_along(item).then_some(Purpose::Package)
        }
    }

    /// Code that never ran does not show that a package was imported for its names.
    fn takes_a_package_along(&self, item: &ItemRef) -> bool {
        let resolver = self.before.resolver(item.file.profile);
        let is_lost = |import: &ImportRef| {
            let is_outside =
                |it: &Binding| matches!(it.target, Resolution::Dependency(_) | Resolution::Unknown(_));
            !import.is_local
                && self.before.origin(import).iter().any(is_outside)
                && self.may_be_for_effect(import)
        };
        item.file.profile.lets_others_assign
            && parts_of(item).any(|part| {
                let mut bindings = part.references.iter().flat_map(|used| resolver.reference(&part, used));
                bindings.any(|binding| binding.route.first().is_some_and(is_lost))
            })
    }

    pub(super) fn check_dead_code(&self, thoroughness: Thoroughness) {
        let removed = self.removed.borrow();
        if removed.is_empty() {
            return;
        }
        let removals =
            Removals { side: Side::Before, items: removed.clone(), members: Vec::new(), users: Vec::new() };
        let obstacles = rename::reach_of(self, &removals, thoroughness);
        let is_removed = |word: &str| removed.iter().any(|item| item.has_word(word));
        for item in removed.iter() {
            let spot = || self.before.at_item(item);
            let obstacle = obstacles.first(|word| item.has_word(word), is_removed, spot());
            // One that only awaits a build must be claimed like any other.
            let is_listed = obstacle.as_ref().is_none_or(|residue| residue.needs_build);
            if let Some(residue) = obstacle {
                self.findings.borrow_mut().residue.push(Residue { is_plain_in_a_diff: true, ..residue });
                self.leftovers.borrow_mut().items.push([Some(item.clone()), None]);
            }
            if is_listed {
                self.findings.borrow_mut().refactorings.push(Refactoring {
                    kind: RefactoringKind::DeadCode,
                    location: spot().location,
                    subject: item.kind.label(),
                    from: item.full_name(),
                    to: String::new(),
                    uses: 0,
                });
            }
        }
        obstacles.notes().into_iter().for_each(|note| self.note(note));
    }
}
