//! Whether a name means afterwards what it meant before.

use rustc_hash::{FxHashMap, FxHashSet};

use super::checker::Checker;
use super::imported_members::Imported;
use super::meanings::{Difference, describe};
use super::world::{World, excerpt};
use crate::prover::findings::Cause;
use crate::prover::kinds::RefactoringKind;
use crate::prover::model::{
    Binding, Copying, ItemRef, Meaning, Mention, PassingOn, Reference, Resolution, Timing,
};
use crate::prover::resolve::Reach;

/// A reference, which may account for the imports that it goes through.
pub(super) struct Use {
    pub user: ItemRef,
    pub before: Meaning,
    pub after: Meaning,
    /// It moved or went, or it points at something that moved.
    pub is_forced: bool,
}

impl Use {
    /// A commit can have millions, and only a meaning that goes through an import accounts for one.
    pub fn compact(&mut self) {
        let has_a_route = self.before.iter().chain(&self.after).any(|binding| !binding.route.is_empty());
        for meaning in [&mut self.before, &mut self.after] {
            meaning.retain(|_| has_a_route);
            meaning.shrink_to_fit();
        }
    }
}

impl Checker<'_> {
    /// Compares the references of two items whose tokens match.
    pub(super) fn check_references(&self, before: &ItemRef, after: &ItemRef, uses: &mut Vec<Use>) {
        let has_moved = self.map.moved(before);
        for (old, new) in self.reference_pairs(before, after) {
            let (was, is, difference) = self.compare_reference((before, old), (after, new));
            let is_exposed = |binding: &Binding| {
                binding.item().and_then(|item| Some(item.binds != self.map.items.after(item)?.binds))
                    == Some(true)
            };
            let follows_a_move = has_moved
                || was.iter().any(|binding| self.map.pointed_at_a_move(binding) || is_exposed(binding));
            let difference = difference.or_else(|| {
                let sides = [&Imported::of(&self.before, old, &was)?, &Imported::of(&self.after, new, &is)?];
                let predicate = self.difference_of_imports(sides, follows_a_move)?.to_owned();
                Some(Difference { predicate, is_undecided: false })
            });
            let (spot, name) =
                (|| self.after.at(&after.file, new.offset), || after.file.profile.spell_use(new));
            let keeps_its_name = old
                .path
                .last()
                .zip(new.path.last())
                .is_some_and(|(old, new)| after.file.profile.is_same_word(old, new));
            let names_a_module = is.iter().all(|binding| {
                binding.rest.is_empty() && matches!(binding.target, Resolution::Module { .. })
            });
            let is_only_repathed =
                old.first().starts_with('.') && new.first().starts_with('.') && old.rest() == new.rest();
            // A name that now means something else does not account for the import that makes it so.
            let may_be_tidied = self.kinds.has(RefactoringKind::Imports);
            let is_accounted_for = (follows_a_move || may_be_tidied) && difference.is_none();
            match difference {
                Some(_) if new.mention == Mention::Linked && old.path == new.path => {
                    if was.iter().any(|binding| binding.item().is_some()) {
                        self.note(format!(
                            "{}: the link to `{new}` no longer leads where it led",
                            spot().location
                        ));
                    }
                }
                Some(difference) if old.path == new.path => {
                    self.report(spot(), &name(), &difference);
                    self.record_stranded(&was, after);
                }
                Some(_) if !keeps_its_name && !names_a_module => {
                    self.refuse_edit(
                        spot(),
                        format!(
                            "{} changed: `{}` became `{}`",
                            after.describe(),
                            before.file.profile.spell_use(old),
                            name()
                        ),
                    );
                }
                Some(difference) => self.report(spot(), &name(), &difference),
                None if old.path == new.path => {}
                None if follows_a_move
                    && (keeps_its_name || names_a_module || is_only_repathed || new.fixed.is_some()) =>
                {
                    self.record_forced_edit(spot())
                }
                None if may_be_tidied && keeps_its_name => {
                    self.record_in_file(RefactoringKind::Imports, &after.file.path)
                }
                None => self.refuse_edit(
                    spot(),
                    format!(
                        "`{}` became `{}`, which no move forces",
                        before.file.profile.spell_use(old),
                        name()
                    ),
                ),
            }
            if has_moved
                && is.last().is_some_and(|binding| matches!(binding.target, Resolution::Builtin(_)))
                && (after.file.profile.reveals_place)(new)
                && after.copying != Copying::PerFile
            {
                self.note(format!(
                    "{} uses `{}`, which depends on where it is",
                    spot().location,
                    if new.rest().is_empty() { name() } else { new.first().to_owned() }
                ));
            }
            if new.may_raise && old.timing == Timing::Never && new.timing != Timing::Never {
                self.doubt(spot(), "this annotation is now evaluated, which may fail");
            } else if old.timing != new.timing
                && new.fixed.is_none()
                && [old.timing, new.timing].contains(&Timing::Never)
            {
                self.note(format!(
                    "in {}, some annotations are now evaluated at another time",
                    after.file.path
                ));
            }
            let own = is
                .iter()
                .filter_map(Binding::item)
                .filter(|item| has_moved && item.copying == Copying::PerFile);
            own.for_each(|logger| self.note_place(logger));
            if new.is_write {
                self.check_outside_write(after, new, &is);
            }
            if is_accounted_for {
                uses.push(Use { user: before.clone(), before: was, after: is, is_forced: follows_a_move });
            }
        }
        self.check_ambient(before, after, uses);
    }

    /// In an item that was edited, the names that both sides have must still mean the same, since
    /// a diff of the item would not show that they do not.
    pub(super) fn check_surviving_references(&self, before: &ItemRef, after: &ItemRef, uses: &mut Vec<Use>) {
        let mut earlier: FxHashMap<Option<&String>, Vec<&Reference>> = FxHashMap::default();
        before.references.iter().for_each(|old| earlier.entry(old.path.last()).or_default().push(old));
        let mut seen = FxHashSet::default();
        for new in after
            .references
            .iter()
            .filter(|new| new.mention != Mention::Linked)
            .filter(|new| seen.insert((&new.path, new.namespace, new.timing, &new.local_imports)))
        {
            // A pattern of some name is not a use of it.
            let is_a_pattern = |used: &Reference| used.mention == Mention::Pattern;
            let alike = earlier.get(&new.path.last()).into_iter().flatten();
            let alike = alike.filter(|old| is_a_pattern(old) == is_a_pattern(new));
            let Some(old) = alike.max_by_key(|old| {
                (old.path == new.path, old.namespace == new.namespace, old.timing == new.timing)
            }) else {
                continue;
            };
            match self.compare_reference((before, old), (after, new)) {
                (was, _, Some(difference)) if old.path == new.path => {
                    self.report(self.after.at(&after.file, new.offset), &new.to_string(), &difference);
                    self.record_stranded(&was, after);
                }
                (was, is, None)
                    if self.map.moved(before) || was.iter().any(|old| self.map.pointed_at_a_move(old)) =>
                {
                    uses.push(Use { user: before.clone(), before: was, after: is, is_forced: true });
                }
                _ => {}
            }
        }
        if !self.map.moved(before) {
            return;
        }
        // What its members and traits are may follow from the edit, so only agreement counts.
        let is = self.after.resolver(after.file.profile).ambient(after);
        for old in self.before.resolver(before.file.profile).ambient(before) {
            let new = is.iter().find(|new| self.same_target(&old.target, &new.target));
            uses.extend(new.map(|new| Use {
                user: before.clone(),
                before: vec![old],
                after: vec![new.clone()],
                is_forced: true,
            }));
        }
    }

    fn record_stranded(&self, was: &Meaning, user: &ItemRef) {
        let neighbours = was.iter().filter(|binding| binding.route.is_empty()).filter_map(Binding::item);
        self.leftovers.borrow_mut().parted.extend(neighbours.map(|item| (item.clone(), user.file.clone())));
        let imports = was.iter().filter_map(|binding| binding.route.first());
        self.leftovers
            .borrow_mut()
            .stranded
            .extend(imports.map(|import| (import.clone(), user.file.clone())));
    }

    fn check_ambient(&self, before: &ItemRef, after: &ItemRef, uses: &mut Vec<Use>) {
        let (was, is) = (
            self.before.resolver(before.file.profile).ambient(before),
            self.after.resolver(after.file.profile).ambient(after),
        );
        self.protecting(Cause::Context, || self.compare_ambient((before, was), (after, is), uses));
    }

    fn weigh(&self, world: &World, item: &ItemRef, need: &Binding, reach: Reach) -> Option<Binding> {
        let resolver = world.resolver(item.file.profile);
        if resolver.is_dear(need) && !self.wants_more() { None } else { resolver.weigh(item, need, reach) }
    }

    pub(super) fn same_need(&self, old: &Binding, new: &Binding) -> bool {
        old.anchor == new.anchor && old.rest == new.rest && self.same_target(&old.target, &new.target)
    }

    pub(super) fn compare_ambient(
        &self,
        (before, was): (&ItemRef, Meaning),
        (after, is): (&ItemRef, Meaning),
        uses: &mut Vec<Use>,
    ) {
        let is_same = |old: &Binding, new: &Binding| self.same_need(old, new);
        let name = |world: &World, binding: &Binding| match &binding.target {
            Resolution::Definition(item) => {
                let why = binding.anchor.map(|anchor| format!(" ({anchor})")).unwrap_or_default();
                format!("{} of {}{why}", item.describe(), item.file.path)
            }
            Resolution::Builtin(name) => format!("`{name}`"),
            // Its name goes on to say why the place matters.
            Resolution::Module { path, name } if name.starts_with(&format!("{path} ")) => name.clone(),
            Resolution::Need(what) => match what.to_string() {
                phrase if phrase.contains(['`', ' ']) || binding.is_a_burden => phrase,
                name => format!("`{name}`"),
            },
            _ => format!("something that {}", describe(world, &vec![binding.clone()], "comes")),
        };
        // The two are most often in one order, so each search starts at the same place.
        for (place, old) in was.iter().enumerate().filter(|(_, old)| !old.is_optional) {
            match is.get(place).into_iter().chain(&is).find(|new| is_same(old, new)) {
                None => {
                    // Its import may have been there for the sake of this code, needed or not.
                    if self.map.moved(before)
                        && !old.route.is_empty()
                        && before.file.profile.passing_on == PassingOn::Exposed
                    {
                        uses.push(Use {
                            user: before.clone(),
                            before: vec![old.clone()],
                            after: Vec::new(),
                            is_forced: true,
                        });
                    }
                    let Some(old) = self.weigh(&self.before, before, old, Reach::Lost) else { continue };
                    let (spot, what) = (self.after.at_item(after), name(&self.before, &old));
                    let remedy =
                        old.route.first().filter(|_| before.file.path != after.file.path).map(|import| {
                            let (place, line) = (
                                self.before.at(&import.file, import.span.start).location,
                                import.file.text(import.span.clone()),
                            );
                            format!(
                                ": it had `{}` at {place}, so give {} the same",
                                excerpt(line),
                                after.file.path
                            )
                        });
                    let remedy = remedy.unwrap_or_default();
                    let reason =
                        format!("{} may rely on {what}, and no longer has it{remedy}", after.describe());
                    if old.is_optional {
                        let path = &after.file.path;
                        self.note(format!("code in {path} is taken to compile without {what}"));
                    } else if old.is_checked_by_a_build {
                        self.doubt_until_built(spot, reason)
                    } else {
                        self.refuse(spot, reason)
                    }
                }
                Some(new) if self.map.moved(before) || self.map.pointed_at_a_move(old) => {
                    uses.push(Use {
                        user: before.clone(),
                        before: vec![old.clone()],
                        after: vec![new.clone()],
                        is_forced: true,
                    });
                }
                Some(_) => {}
            }
        }
        let is_gained = |(place, new): &(usize, &Binding)| {
            (new.is_a_burden || !matches!(new.target, Resolution::Builtin(_) | Resolution::Need(_)))
                && !new.may_be_gained
                && !was.get(*place).into_iter().chain(&was).any(|old| is_same(old, new))
        };
        let weigh = |(_, new)| self.weigh(&self.after, after, new, Reach::Gained);
        for new in is.iter().enumerate().filter(is_gained).filter_map(weigh) {
            self.refuse(
                self.after.at_item(after),
                format!("{} may now be affected by {}", after.describe(), name(&self.after, &new)),
            );
        }
    }
}
