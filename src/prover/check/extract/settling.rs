//! What the check of a commit asks about its extractions, and what it reports of them.

use itertools::Itertools;

use super::ledger::{Entry, Explained, Subject};
use super::search::spells;
use crate::prover::check::checker::Checker;
use crate::prover::check::hypothesis::Thoroughness;
use crate::prover::check::names::Use;
use crate::prover::check::rename::{self, Removals};
use crate::prover::findings::{Move, Refactoring, Residue, Side};
use crate::prover::kinds::RefactoringKind;
use crate::prover::model::{Form, ImportRef, ItemRef, Kind};

impl Checker<'_> {
    pub fn find_extractions(&mut self) {
        self.extractions = self.search_for_extractions();
    }

    /// Whether the two are the same but for extractions. `None` if nothing suggests one.
    pub fn judge_as_an_extraction(&self, before: &ItemRef, after: &ItemRef) -> Option<bool> {
        if self.extractions.of(before).is_some() {
            return Some(true);
        }
        let miss = self.extractions.misses.iter().find(|miss| miss.items[0] == *before)?;
        self.refuse_edit(self.after.at(&after.file, miss.offset), &miss.reason);
        Some(false)
    }

    /// Returns whether the item has any extraction, whose names are then compared.
    pub fn check_extracted_names(&self, before: &ItemRef, uses: &mut Vec<Use>) -> bool {
        self.extractions.of(before).map(|own| self.check_context(own, uses)).is_some()
    }

    /// Whether an item that only one side has is taken for a helper. What stands in the way is then residue.
    pub fn is_taken_for_a_helper(&self, side: Side, item: &ItemRef) -> bool {
        let is_it = |own: &Subject| own.side == side && own.member.is_none() && own.item == *item;
        let miss = self.extractions.misses.iter().find(|miss| miss.subject.as_ref().is_some_and(is_it));
        if let Some(miss) = miss {
            let fate = if side == Side::After { "is new" } else { "was removed" };
            self.refuse_edit(
                self.world(side).at_item(item),
                format!("{} {fate}: {}", item.describe(), miss.reason),
            );
        }
        miss.is_some() || self.extractions.has(side, item)
    }

    /// Whether an export of a file's own is that of a helper, under its name.
    pub fn exports_a_helper(&self, side: Side, export: &ImportRef) -> bool {
        let is_it = |own: &Subject| {
            own.side == side
                && own.member.is_none()
                && own.item.file.path == export.file.path
                && own.word == export.name
        };
        export.form == Form::Export && export.source.is_empty() && self.extractions.subjects().any(is_it) && {
            let meaning = self.world(side).meaning(export);
            meaning.iter().all(|binding| binding.item().is_some_and(|item| self.extractions.has(side, item)))
        }
    }

    /// Nothing but the uses that were replaced may reach a helper, or be kept from something else by it.
    pub fn check_helpers(&self, thoroughness: Thoroughness) {
        for side in [Side::Before, Side::After] {
            let of_the_side = || self.extractions.explained.iter().filter(|own| own.side == side);
            let subjects = of_the_side()
                .flat_map(Explained::subjects)
                .unique_by(|own| (&own.item, &own.member))
                .collect_vec();
            if subjects.is_empty() {
                continue;
            }
            let removals = Removals {
                side,
                items: subjects
                    .iter()
                    .filter(|own| own.member.is_none())
                    .map(|own| own.item.clone())
                    .collect(),
                members: subjects
                    .iter()
                    .filter_map(|own| Some((own.item.clone(), own.member.clone()?)))
                    .collect(),
                users: of_the_side().map(|own| own.folded_and_flat()[0].clone()).collect(),
            };
            let obstacles = rename::reach_of(self, &removals, thoroughness);
            let is_about = |word: &str, subject: &Subject| {
                word.trim_start_matches('#') == subject.word.trim_start_matches('#')
            };
            let is_a_subject = |word: &str| subjects.iter().any(|own| is_about(word, own));
            for subject in &subjects {
                let offset = subject.member.as_ref().map_or(subject.item.span.start, |name| name.start);
                let spot = self.world(side).at(&subject.item.file, offset);
                let obstacle = obstacles.first(|word| is_about(word, subject), is_a_subject, spot);
                // The side before has no such helper, and is taken to compile.
                let obstacle = obstacle.filter(|residue| side == Side::Before || !residue.needs_build);
                obstacle.into_iter().for_each(|residue| self.refuse_name(subject, residue));
                self.check_other_callers(subject);
            }
            if side == Side::Before {
                obstacles.notes().into_iter().for_each(|note| self.note(note));
            }
        }
    }

    /// The callers are excused together, so one whose uses of this name were not replaced must have none.
    fn check_other_callers(&self, subject: &Subject) {
        let callers = self.extractions.explained.iter().filter(|own| own.side == subject.side);
        let mut flat = callers.map(|own| own.folded_and_flat()[1]);
        if let Some(user) = flat.find(|user| spells(user, subject.word.as_bytes())) {
            let reason = format!("{} has another use of `{}`", user.describe(), subject.word);
            self.refuse(self.world(subject.side).at_item(&subject.item), reason);
            self.leave_subject(subject);
        }
    }

    fn refuse_name(&self, subject: &Subject, residue: Residue) {
        let fate = if subject.side == Side::After { " was extracted" } else { " was inlined" };
        let reason = residue.reason.replace(" was removed", fate);
        self.findings.borrow_mut().residue.push(Residue { reason, ..residue });
        self.leave_subject(subject);
    }

    fn as_a_leftover(&self, subject: &Subject) -> [Option<ItemRef>; 2] {
        let item = &subject.item;
        match subject.side {
            Side::Before => [Some(item.clone()), self.map.items.after(item).cloned()],
            Side::After => [self.map.items.before(item).cloned(), Some(item.clone())],
        }
    }

    /// Returns whether it was not left over already.
    fn leave_items(&self, items: [Option<ItemRef>; 2]) -> bool {
        let left = &mut self.leftovers.borrow_mut().items;
        let is_new = !left.contains(&items);
        left.extend(is_new.then_some(items));
        is_new
    }

    fn leave_subject(&self, subject: &Subject) {
        self.leave_items(self.as_a_leftover(subject));
    }

    /// Lists those that hold. A reader must see the others whole: each helper with each of its callers.
    pub fn list_extractions(&self) {
        let parts = |own: &Explained| {
            own.subjects()
                .map(|subject| self.as_a_leftover(subject))
                .chain([own.items.clone().map(Some)])
                .collect_vec()
        };
        let is_spoiled =
            |own: &&Explained| parts(own).iter().any(|part| self.leftovers.borrow().items.contains(part));
        let explained = &self.extractions.explained;
        while explained
            .iter()
            .filter(is_spoiled)
            .flat_map(parts)
            .filter(|part| self.leave_items(part.clone()))
            .count()
            > 0
        {}
        let entries = explained
            .iter()
            // One that only awaits a build must be claimed like any other.
            .filter(|own| self.is_clean() || !is_spoiled(own))
            .flat_map(|own| own.entries.iter().map(|entry| (own.side, entry)));
        let groups = entries.into_group_map_by(|(side, entry)| {
            (*side == Side::After, &entry.location.path, entry.location.line, &entry.definition)
        });
        for group in groups.values() {
            if let [(side, first), ..] = group.as_slice() {
                let calls =
                    group.iter().filter_map(|(_, entry)| entry.call.as_deref()).unique().collect_vec();
                self.list(*side, first, &calls, group.iter().map(|(_, entry)| entry.uses).sum());
            }
        }
        self.findings.borrow_mut().moves.sort_by(|one, other| one.from.cmp(&other.from));
    }

    fn list(&self, side: Side, entry: &Entry, calls: &[&str], uses: usize) {
        let call =
            if calls.is_empty() { String::new() } else { format!(", called as `{}`", calls.join("` and `")) };
        let text = format!("`{}`{call}", entry.definition);
        if let Some(subject) = entry.subject.as_ref().filter(|_| self.extractions.is_a_move(entry)) {
            self.note(format!(
                "`{}` is a block extracted into a function; its signature is new: {text}",
                subject.word
            ));
            return self.findings.borrow_mut().moves.push(Move {
                kind: Kind::ExtractedBlock.label(),
                name: subject.word.clone(),
                from: entry.origin.clone(),
                to: entry.location.clone(),
                verbatim: false,
                edited: false,
                lines: subject.item.file.lines_of(&subject.item.span).count(),
            });
        }
        let (from, to) = if side == Side::After { (String::new(), text) } else { (text, String::new()) };
        let (kind, location) = (RefactoringKind::Extract, entry.location.clone());
        self.findings.borrow_mut().refactorings.push(Refactoring {
            kind,
            location,
            subject: entry.noun,
            from,
            to,
            uses,
        });
    }
}
