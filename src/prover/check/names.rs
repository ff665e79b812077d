//! Step 5: whether a name means afterwards what it meant before.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Checker, Spot, World};
use crate::prover::language::Depth;
use crate::prover::meaning::{Binding, Meaning, Target};
use crate::prover::outline::{Copying, Reference, Timing, Token, TokenKind};
use crate::prover::paths;
use crate::prover::snapshot::ItemRef;

/// A reference that moved, or that points at something that moved.
pub(super) struct Use {
    pub user: ItemRef,
    pub before: Meaning,
    pub after: Meaning,
}

/// Completes a sentence whose subject is the name.
pub(super) struct Difference {
    predicate: String,
    is_undecided: bool,
}

/// How a name is used on each side.
#[derive(Clone, Copy, Default)]
pub(super) struct Usage {
    timings: [Timing; 2],
    is_write: bool,
}

impl Usage {
    /// For a name that is only declared here, and whose users are checked on their own.
    pub const DECLARATION: Self = Self { timings: [Timing::Never; 2], is_write: false };
}

/// The conditional places in which the imports on a route stand.
fn guards(binding: &Binding) -> Vec<(ItemRef, usize)> {
    let guarded = binding.route.iter().filter(|import| !import.is_certain);
    guarded
        .filter_map(|import| import.owner.map(|(owner, position)| (import.file.item(owner), position)))
        .collect()
}

/// Importing one thing twice is importing it once.
fn distinct(meaning: &Meaning) -> Vec<&Binding> {
    let mut kept: Vec<&Binding> = Vec::new();
    for mut binding in meaning {
        let is_repeat = |other: &&Binding| {
            other.target == binding.target && other.rest == binding.rest && guards(other) == guards(binding)
        };
        if let Some(earlier) = kept.iter().position(is_repeat).map(|index| kept.remove(index))
            && (binding.is_type_only() || (binding.assumption.is_some() && earlier.assumption.is_none()))
        {
            binding = earlier;
        }
        kept.push(binding);
    }
    kept
}

impl Checker<'_> {
    /// Compares the references of two items whose tokens match.
    pub(super) fn check_references(&self, before: &ItemRef, after: &ItemRef, uses: &mut Vec<Use>) {
        let has_moved = self.map.moved(before);
        for (old, new) in before.references.iter().zip(&after.references) {
            let (was, is, difference) = self.compare_reference((before, old), (after, new));
            let is_exposed = |binding: &Binding| {
                binding.item().and_then(|item| Some(item.binds != self.map.items.after(item)?.binds))
                    == Some(true)
            };
            let follows_a_move = has_moved
                || was.iter().any(|binding| self.map.pointed_at_a_move(binding) || is_exposed(binding));
            let (spot, name) = (|| self.after.at(&after.file, new.offset), || new.path.join("."));
            let keeps_its_name = old
                .path
                .last()
                .zip(new.path.last())
                .is_some_and(|(old, new)| after.file.language.is_same_name(old, new));
            let names_a_module = is
                .iter()
                .all(|binding| binding.rest.is_empty() && matches!(binding.target, Target::Module { .. }));
            // A name that now means something else does not account for the import that makes it so.
            let is_accounted_for = follows_a_move && difference.is_none();
            match difference {
                Some(difference) if old.path == new.path => {
                    self.report(spot(), &name(), &difference);
                    self.record_stranded(&was, after);
                }
                Some(_) if !keeps_its_name && !names_a_module => {
                    self.refuse_edit(
                        spot(),
                        format!("{} changed: `{}` became `{}`", after.describe(), old.path.join("."), name()),
                    );
                }
                Some(difference) => self.report(spot(), &name(), &difference),
                None if old.path == new.path => {}
                None if follows_a_move && (keeps_its_name || names_a_module || new.fixed.is_some()) => {
                    self.count_forced_edit()
                }
                None => self.refuse(
                    spot(),
                    format!("`{}` became `{}`, which no move forces", old.path.join("."), name()),
                ),
            }
            if names_a_module {
                was.iter()
                    .filter_map(Binding::path)
                    .for_each(|module| self.check_reflection(before, module, after, new));
            } else if old.path.first().is_some_and(|name| before.file.language.reveals_place(name))
                && !has_moved
            {
                self.check_reflection(before, &before.file.path, after, new);
            }
            if has_moved
                && let Some(Target::Free(free)) = is.last().map(|binding| &binding.target)
                && after.file.language.reveals_place(free)
                && after.copying != Copying::PerFile
            {
                self.note(format!("{} uses `{free}`, which depends on where it is", spot().location));
            }
            if new.may_raise && old.timing == Timing::Never && new.timing != Timing::Never {
                self.doubt(spot(), "this annotation is now evaluated, which may fail");
            } else if old.timing != new.timing && new.fixed.is_none() {
                self.note(format!(
                    "in {}, some annotations are now evaluated at another time",
                    after.file.path
                ));
            }
            if new.is_write {
                self.check_outside_write(after, new, &is);
            }
            if is_accounted_for {
                uses.push(Use { user: before.clone(), before: was, after: is });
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
            .filter(|new| seen.insert((&new.path, new.timing as u8, &new.local_imports)))
        {
            let alike = earlier.get(&new.path.last()).into_iter().flatten();
            let Some(old) = alike.max_by_key(|old| (old.path == new.path, old.timing == new.timing)) else {
                continue;
            };
            match self.compare_reference((before, old), (after, new)) {
                (was, _, Some(difference)) if old.path == new.path => {
                    self.report(self.after.at(&after.file, new.offset), &new.path.join("."), &difference);
                    self.record_stranded(&was, after);
                }
                (was, is, None)
                    if self.map.moved(before) || was.iter().any(|old| self.map.pointed_at_a_move(old)) =>
                {
                    uses.push(Use { user: before.clone(), before: was, after: is });
                }
                _ => {}
            }
        }
        // What its members and traits are may follow from the edit, so only agreement counts.
        let is = self.after.resolver(after.file.language).ambient(after);
        for old in self
            .before
            .resolver(before.file.language)
            .ambient(before)
            .into_iter()
            .filter(|_| self.map.moved(before))
        {
            let new = is.iter().find(|new| self.same_target(&old.target, &new.target));
            uses.extend(new.map(|new| Use {
                user: before.clone(),
                before: vec![old],
                after: vec![new.clone()],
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
            self.before.resolver(before.file.language).ambient(before),
            self.after.resolver(after.file.language).ambient(after),
        );
        let is_same =
            |old: &Binding, new: &Binding| old.rest == new.rest && self.same_target(&old.target, &new.target);
        let name = |world: &World, binding: &Binding| match &binding.target {
            Target::Item(item) => format!("{} of {}", item.describe(), item.file.path),
            Target::Free(name) => format!("`{name}`"),
            _ => format!("something that {}", describe(world, &vec![binding.clone()], "comes")),
        };
        for old in was.iter().filter(|old| !old.is_optional) {
            match is.iter().find(|new| is_same(old, new)) {
                None => self.refuse(
                    self.after.at_item(after),
                    format!(
                        "{} may rely on {}, which is no longer within its reach",
                        after.describe(),
                        name(&self.before, old)
                    ),
                ),
                Some(new) if self.map.moved(before) || self.map.pointed_at_a_move(old) => {
                    uses.push(Use {
                        user: before.clone(),
                        before: vec![old.clone()],
                        after: vec![new.clone()],
                    });
                }
                Some(_) => {}
            }
        }
        for new in is
            .iter()
            .filter(|new| !matches!(new.target, Target::Free(_)) && !was.iter().any(|old| is_same(old, new)))
        {
            self.refuse(
                self.after.at_item(after),
                format!("{} may now be affected by {}", after.describe(), name(&self.after, new)),
            );
        }
    }

    pub(super) fn compare_reference(
        &self,
        (before, old): (&ItemRef, &Reference),
        (after, new): (&ItemRef, &Reference),
    ) -> (Meaning, Meaning, Option<Difference>) {
        let resolvers =
            (self.before.resolver(before.file.language), self.after.resolver(after.file.language));
        let usage = Usage { timings: [old.timing, new.timing], is_write: new.is_write };
        self.compare(usage, |depth| {
            (resolvers.0.reference(before, old, depth), resolvers.1.reference(after, new, depth))
        })
    }

    /// Looks no deeper than it must to see that the two agree.
    pub(super) fn compare(
        &self,
        usage: Usage,
        resolve: impl Fn(Depth) -> (Meaning, Meaning),
    ) -> (Meaning, Meaning, Option<Difference>) {
        let (before, after) = resolve(Depth::Shallow);
        if self.difference(&before, &after, usage).is_none() {
            return (before, after, None);
        }
        let (before, after) = resolve(Depth::Full);
        let difference = self.difference(&before, &after, usage);
        (before, after, difference)
    }

    pub(super) fn report(&self, spot: Spot, name: &str, difference: &Difference) {
        let reason = format!("`{name}` {}", difference.predicate);
        if difference.is_undecided { self.doubt(spot, reason) } else { self.refuse(spot, reason) }
    }

    pub(super) fn same_targets(&self, before: &Meaning, after: &Meaning) -> bool {
        let (before, after) = (distinct(before), distinct(after));
        before.len() == after.len()
            && before
                .iter()
                .zip(after)
                .all(|(old, new)| old.rest == new.rest && self.same_target(&old.target, &new.target))
    }

    fn difference(&self, before: &Meaning, after: &Meaning, usage: Usage) -> Option<Difference> {
        if !self.same_targets(before, after) {
            let is_hidden =
                |binding: &Binding| matches!(binding.target, Target::Hidden { .. } | Target::Unopened(_));
            let (was, is) = (describe(&self.before, before, "came"), describe(&self.after, after, "comes"));
            let predicate = if was == is {
                format!("{was} and is now another definition there")
            } else {
                format!("{was} and now {is}")
            };
            return Some(Difference { predicate, is_undecided: before.iter().chain(after).any(is_hidden) });
        }
        let mut pairs = distinct(before).into_iter().zip(distinct(after));
        pairs.find_map(|(old, new)| self.route_difference(old, new, usage))
    }

    /// The same target can still be reached in a way that matters.
    fn route_difference(&self, old: &Binding, new: &Binding, usage: Usage) -> Option<Difference> {
        let changed =
            |predicate: &str| Some(Difference { predicate: predicate.to_owned(), is_undecided: false });
        let (old_guards, new_guards) = (guards(old), guards(new));
        let same_guard = |(old, new): (&(ItemRef, usize), &(ItemRef, usize))| {
            old.1 == new.1 && self.same_item(&old.0, &new.0)
        };
        let is_absent = |binding: &Binding, timing: Timing| binding.is_type_only() && timing != Timing::Never;
        let is_rebound = match &new.target {
            Target::Item(item) => item.binds.iter().any(|name| item.file.rebound.contains(name)),
            Target::Unopened(_) => true,
            _ => false,
        };
        let same_guards =
            old_guards.len() == new_guards.len() && old_guards.iter().zip(&new_guards).all(same_guard);
        let conditions = |binding: &Binding| -> BTreeSet<String> {
            binding
                .route
                .iter()
                .map(|import| import.condition.clone())
                .filter(|text| !text.is_empty())
                .collect()
        };
        if (!same_guards || !conditions(new).is_subset(&conditions(old)))
            && usage.timings != [Timing::Never; 2]
        {
            changed("is now imported under other conditions, or at another point")
        } else if is_absent(new, usage.timings[1]) && !is_absent(old, usage.timings[0]) {
            changed("is needed when the code runs, and is now imported for type checkers only")
        } else if old.is_copy != new.is_copy && (is_rebound || (usage.is_write && new.rest.is_empty())) {
            changed("is assigned to after it is defined, and an import does not follow such assignments")
        } else {
            let assumption =
                new.assumption.as_ref().filter(|assumption| old.assumption.as_ref() != Some(assumption))?;
            Some(Difference { predicate: format!("now resolves only if {assumption}"), is_undecided: true })
        }
    }

    pub(super) fn same_target(&self, before: &Target, after: &Target) -> bool {
        match (before, after) {
            (Target::Item(before), Target::Item(after)) => self.same_item(before, after),
            (Target::Module { path: old, name: old_name }, Target::Module { path: new, name: new_name }) => {
                let is_respelled =
                    old_name == new_name && !self.after.side.has_file(old) && !self.before.side.has_file(new);
                let is_moved_folder = || self.new_place_of(old).is_some_and(|place| *place == **new);
                let is_same_folder = || {
                    [old, new]
                        .iter()
                        .any(|path| paths::folder(path) == &**old || paths::folder(path) == &**new)
                };
                self.map.path(old).as_ref() == Some(new)
                    || is_moved_folder()
                    || self.is_moved_package(old, new)
                    || (is_respelled
                        && (self.map.gave_code(old, new) || is_same_folder() || self.is_package_of(old, new)))
            }
            (Target::Unopened(old), Target::Unopened(new)) => old == new && !self.changes.contains(old),
            (Target::Item(_) | Target::Module { .. } | Target::Unopened(_), _) => false,
            _ => before == after,
        }
    }

    /// Whether every source file directly in one folder went to another, leaving its subfolders.
    fn is_moved_package(&self, old: &str, new: &str) -> bool {
        let is_a_member = |path: &String| {
            crate::prover::languages::of(path).is_some_and(|language| language.joins_folders())
        };
        let members: Vec<String> =
            self.before.side.files_in(old, "").into_iter().filter(is_a_member).collect();
        !members.is_empty()
            && members.iter().all(|path| {
                self.map.path(&path.as_str().into()).is_some_and(|now| paths::folder(&now) == new)
            })
    }

    /// `a.py` and `a/__init__.py`, either way round.
    fn is_package_of(&self, one: &str, other: &str) -> bool {
        let is_index_for = |index: &str, file: &str| {
            file.rsplit_once('.').is_some_and(|(base, _)| base == paths::folder(index))
        };
        is_index_for(one, other) || is_index_for(other, one)
    }

    pub(super) fn same_item(&self, before: &ItemRef, after: &ItemRef) -> bool {
        self.map.item(before).as_ref() == Some(after) || self.are_twins(before, after)
    }

    /// Whether the two are equal, and of a kind where any equal one will do.
    pub(super) fn are_twins(&self, before: &ItemRef, after: &ItemRef) -> bool {
        let references_agree = || {
            let mut references = before.references.iter().zip(&after.references);
            references.all(|(old, new)| self.compare_reference((before, old), (after, new)).2.is_none())
        };
        before.copying != Copying::Never
            && before.copying == after.copying
            && before.conditions == after.conditions
            && self.changes.contains(&before.file.path)
            && self.changes.contains(&after.file.path)
            && self.first_difference(before, after, true).is_none()
            && self.once_at_a_time(before, references_agree)
    }

    /// A copy may refer to itself, or to a copy that refers back.
    fn once_at_a_time(&self, item: &ItemRef, compare: impl FnOnce() -> bool) -> bool {
        if !self.comparing.borrow_mut().insert(item.clone()) {
            return true;
        }
        let agrees = compare();
        self.comparing.borrow_mut().remove(item);
        agrees
    }

    /// A module that is passed around, as to `getattr`, may be asked for something that it no
    /// longer has: by a string beside it, or as a member anywhere in the file.
    fn check_reflection(&self, before: &ItemRef, module: &str, after: &ItemRef, reference: &Reference) {
        let Some(module) = self.map.receivers(module).next().and_then(|_| self.before.side.file(module).ok())
        else {
            return;
        };
        let word = |item: &ItemRef, token: &Token| {
            String::from_utf8_lossy(&item.file.source[token.span()]).trim_matches(['"', '\'']).to_owned()
        };
        let strings = before
            .tokens
            .iter()
            .filter(|token| token.kind == TokenKind::Text)
            .map(|token| word(before, token));
        let mut suspects: Vec<String> =
            strings.filter(|name| self.is_taken_from(&module.path, name)).collect();
        if module.path != before.file.path {
            let resolver = self.after.resolver(after.file.language);
            let mut members: Vec<String> = after
                .tokens
                .iter()
                .filter(|token| token.kind == TokenKind::Leaf)
                .map(|token| word(after, token))
                .collect();
            for item in after.file.all_items() {
                members.extend(
                    item.tokens
                        .iter()
                        .filter(|token| token.kind == TokenKind::Member)
                        .map(|token| word(&item, token)),
                );
                let meanings = item
                    .references
                    .iter()
                    .flat_map(|reference| resolver.reference(&item, reference, Depth::Shallow));
                members.extend(
                    meanings.filter(|binding| binding.item().is_some()).flat_map(|binding| binding.rest),
                );
            }
            members.retain(|name| {
                module.members_named(None, name).any(|index| self.map.left_its_file(&module.item(index)))
            });
            suspects.extend(members);
        }
        if let Some(name) = suspects.first() {
            let reason = format!(
                "`{}` is used as a value and may be asked for `{name}`, which moved code is or uses",
                reference.path.join(".")
            );
            self.doubt(self.after.at(&after.file, reference.offset), reason);
        }
    }

    /// An assignment to another module's name reaches only the code that is still in that module.
    fn check_outside_write(&self, user: &ItemRef, reference: &Reference, meaning: &Meaning) {
        let [_, .., name] = reference.path.as_slice() else { return };
        let assigned =
            meaning.iter().filter(|binding| binding.rest.len() == usize::from(binding.item().is_none()));
        let homes = assigned.filter_map(|binding| match binding.item() {
            Some(item) => self
                .map
                .items
                .before(item)
                .filter(|_| item.parent.is_none())
                .map(|old| (old.file.path.clone(), item.file.path.clone())),
            None => Some((self.map.earlier_path(binding.path()?)?, binding.path()?.clone())),
        });
        for (old_home, new_home) in homes {
            let Ok(file) = self.before.side.file(&old_home) else { continue };
            let is_parted = |reader: &ItemRef| {
                let Some(now) = self.map.items.after(reader).filter(|now| now.file.path != new_home) else {
                    return false;
                };
                reader
                    .references
                    .iter()
                    .zip(&now.references)
                    .any(|(old, new)| old.path.first() == Some(name) && new.path.first() == Some(name))
            };
            if let Some(reader) = file.all_items().find(is_parted) {
                let reason = format!(
                    "this assignment to `{name}` no longer reaches {}, which is now in another file",
                    reader.describe()
                );
                self.refuse(self.after.at(&user.file, reference.offset), reason);
            }
        }
    }

    /// Whether code that left the file at `path` defines or uses `name` of that file.
    fn is_taken_from(&self, path: &str, name: &str) -> bool {
        let Ok(file) = self.before.side.file(path) else { return false };
        let is_bound =
            file.members_named(None, name).next().is_some() || !file.imports_named(name).is_empty();
        let involves = |item: &ItemRef| {
            item.binds
                .iter()
                .chain(item.references.iter().filter_map(|reference| reference.path.first()))
                .any(|word| word == name)
        };
        is_bound && file.all_items().any(|item| self.map.left_its_file(&item) && involves(&item))
    }
}

/// "came from pkg.limits", with `come` in the right tense.
fn describe(world: &World, meaning: &Meaning, come: &str) -> String {
    let (be, lead) = if come == "came" { ("was", "led") } else { ("is", "leads") };
    let module = |path: &str| {
        crate::prover::languages::of(path)
            .map_or(path.to_owned(), |language| world.resolver(language).module_name(path))
    };
    let one = |binding: &&Binding| match &binding.target {
        Target::Item(item) if binding.rest.is_empty() || item.is_variable => {
            format!("{come} from {}", module(&item.file.path))
        }
        Target::Item(item) => {
            format!("{be} looked up on `{}` in {}", item.full_name(), module(&item.file.path))
        }
        Target::Module { name, .. } if binding.rest.is_empty() => format!("{be} the module {name}"),
        Target::Module { path, .. } | Target::Unopened(path) => format!("{come} from {}", module(path)),
        Target::External(name) => format!("{come} from {}", name.replace('\t', ".").trim_end_matches('.')),
        Target::Free(_) => format!("{be} built in or not defined at this point"),
        Target::Missing(what) => format!("{lead} to {what}, which does not exist"),
        Target::Hidden { glob, .. } => format!("{be} possibly from the glob import of {glob}"),
    };
    let mut descriptions: Vec<String> = distinct(meaning).iter().map(one).collect();
    let count = descriptions.len();
    descriptions.dedup();
    descriptions.join(" or ") + if descriptions.len() < count { " (more than once)" } else { "" }
}
