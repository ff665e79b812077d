//! What must keep its order: fields, and whatever runs while a file loads.

use std::collections::BTreeMap;
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::checker::Checker;
use super::world::World;
use crate::prover::model::{Activity, File, ItemRef, Role, Timing};

/// An item before, the same item after, and when it now runs.
pub(super) type Timed<T> = (ItemRef, ItemRef, T);

impl Checker<'_> {
    /// Checks the order among the items that one file or container gave to another, or kept.
    pub(super) fn check_member_order(&self) {
        let mut groups: BTreeMap<_, Vec<Timed<usize>>> = BTreeMap::new();
        for before in self.before.items().filter(|item| item.role.is_code()) {
            if let Some(after) = self.map.items.after(&before) {
                let key = (before.file.path.clone(), before.parent, after.file.path.clone(), after.parent);
                groups.entry(key).or_default().push((before, after.clone(), after.span.start));
            }
        }
        for group in groups.values() {
            let fields: Vec<_> = group.iter().filter(|(before, ..)| before.role == Role::Field).collect();
            for (first, second) in fields.iter().tuple_windows().filter(|(first, second)| second.2 < first.2)
            {
                self.refuse_swap(&first.1, &second.1, "the order of fields matters");
            }
            self.check_sequence(group);
        }
    }

    /// `items` are in their old order. One that calls unknown code may not pass another, nor may
    /// anything that could observe it.
    pub(super) fn check_sequence<T: Ord>(&self, items: &[Timed<T>]) {
        let is_effect = |(before, ..): &Timed<T>| before.activity >= Activity::Computes;
        let mut latest: Option<&Timed<T>> = None;
        for item in items {
            match latest {
                Some(effect) if item.2 < effect.2 && self.can_observe(&item.0) => {
                    self.refuse_swap(&effect.1, &item.1, "both do something while the file loads");
                }
                _ if is_effect(item) => latest = Some(item),
                _ => {}
            }
        }
        let mut earliest: Option<&Timed<T>> = None;
        for item in items.iter().rev() {
            match earliest {
                _ if is_effect(item) => earliest = Some(item),
                Some(effect) if item.2 > effect.2 && self.can_observe(&item.0) => {
                    self.refuse_swap(&item.1, &effect.1, "both do something while the file loads");
                }
                _ => {}
            }
        }
        let readers: Vec<_> = items
            .iter()
            .enumerate()
            .filter(|(_, (before, ..))| before.is_variable && before.activity == Activity::Reads)
            .collect();
        for (place, item) in
            items.iter().enumerate().filter(|(_, (before, ..))| before.activity == Activity::Registers)
        {
            if let Some((_, reader)) = readers.iter().find(|(other, reader)| {
                (*other < place) != (reader.2 < item.2) && !self.variables_read_by(&reader.0).is_empty()
            }) {
                let (first, second) = if reader.2 < item.2 { (item, *reader) } else { (*reader, item) };
                self.refuse_swap(&first.1, &second.1, "one may read what the other's decorator records");
            }
        }
        let registering: Vec<_> =
            items.iter().filter(|(before, ..)| before.activity == Activity::Registers).collect();
        if let Some((earlier, later)) =
            registering.iter().tuple_windows().find(|(earlier, later)| later.2 < earlier.2)
        {
            let (first, second) = (later.1.describe(), earlier.1.describe());
            self.note(format!(
                "in {}, {first} now comes before {second}, and their decorators may record the order",
                later.1.file.path
            ));
        }
    }

    /// Whether all that runs in a file is now all that runs in one file, in the same order.
    fn keeps_its_sequence(&self, old: &Rc<File>) -> bool {
        let runs = |item: &ItemRef| item.activity >= Activity::Computes;
        let now: Option<Vec<&ItemRef>> =
            old.all_items().filter(runs).map(|item| self.map.items.after(&item)).collect();
        now.is_some_and(|now| {
            now.first()
                .is_none_or(|first| first.file.all_items().filter(runs).eq(now.iter().copied().cloned()))
        })
    }

    pub(super) fn check_initialisation_order(&self) {
        let steady: FxHashSet<_> = self
            .before
            .files
            .iter()
            .filter(|file| self.keeps_its_sequence(file))
            .map(|file| &file.path)
            .collect();
        for before in
            self.before.items().filter(|item| item.activity >= Activity::Computes && self.map.moved(item))
        {
            let Some(after) = self.map.items.after(&before) else { continue };
            let most = if steady.contains(&before.file.path) { 0 } else { usize::MAX };
            let precedes = |world: &World, one: &ItemRef, other: &ItemRef| {
                (one.file.path == other.file.path && one.id < other.id)
                    || world.resolver(other.file.profile).initialised_before(other).contains(one)
            };
            let earlier = self
                .before
                .resolver(before.file.profile)
                .initialised_before(&before)
                .into_iter()
                .chain(before.predecessors().take(most).filter(|item| item.activity == before.activity));
            for other in earlier
                .filter_map(|other| self.map.item(&other))
                .filter(|other| other.file.path != after.file.path && precedes(&self.after, after, other))
            {
                self.refuse_swap(&other, after, "both run when the program starts");
            }
            for other in self
                .after
                .resolver(after.file.profile)
                .initialised_before(after)
                .into_iter()
                .chain(after.predecessors().take(most).filter(|item| item.activity == after.activity))
            {
                let was = self.map.items.before(&other).cloned().or_else(|| {
                    Some(
                        self.before
                            .side
                            .file(&other.file.path)
                            .ok()
                            .filter(|_| !self.changes.contains(&other.file.path))?
                            .item(other.id),
                    )
                });
                if was.is_some_and(|was| precedes(&self.before, &before, &was)) {
                    self.refuse_swap(after, &other, "both run when the program starts");
                }
            }
        }
    }

    /// Whether defining the item reads anything that a statement could change.
    pub(super) fn can_observe(&self, before: &ItemRef) -> bool {
        before.activity >= Activity::Reads || !self.variables_read_by(before).is_empty()
    }

    /// The variables that an item, or a member of it, uses while its file loads.
    pub(super) fn variables_read_by(&self, before: &ItemRef) -> Vec<ItemRef> {
        let resolver = self.before.resolver(before.file.profile);
        let mut variables = Vec::new();
        for item in
            [before.id].into_iter().chain(before.file.inside(before.id)).map(|id| before.file.item(id))
        {
            for reference in item.references.iter().filter(|reference| reference.timing == Timing::Load) {
                let meaning = resolver.reference(&item, reference);
                let targets = meaning.iter().filter_map(|binding| binding.item());
                let is_outside =
                    |target: &&ItemRef| target.file.item(target.file.outermost(target.id)) != *before;
                variables.extend(targets.filter(|target| target.is_variable).filter(is_outside).cloned());
            }
        }
        variables
    }

    fn refuse_swap(&self, was_first: &ItemRef, is_first: &ItemRef, why: &str) {
        let other = self.after.at_item(was_first).location;
        self.refuse(
            self.after.at_item(is_first),
            format!("{} now comes before the {} at {other}, and {why}", is_first.describe(), was_first.kind),
        );
    }
}
