//! Whether what a name resolves to afterwards is what it resolved to before.

use std::collections::BTreeSet;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::checker::Checker;
use super::world::{Spot, World};
use crate::prover::findings::Cause;
use crate::prover::model::{
    Binding, Copying, Fact, ImportRef, ItemRef, Kind, Meaning, Namespace, Naming, Reference, Resolution,
    Timing, Unit, Unknown,
};
use crate::prover::paths;

/// Of the things that a name may mean, a message lists no more.
const MOST_TOLD: usize = 3;

/// Completes a sentence whose subject is the name.
pub(super) struct Difference {
    pub predicate: String,
    pub is_undecided: bool,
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
    if meaning.len() < 2 {
        return meaning.iter().collect();
    }
    // Overloads can be many, so each definition has its own list of what is kept, and at which place.
    let mut kept: FxHashMap<Option<&ItemRef>, Vec<(usize, &Binding)>> = FxHashMap::default();
    for (place, mut binding) in meaning.iter().enumerate() {
        let alike = kept.entry(binding.item()).or_default();
        let is_repeat = |(_, other): &(usize, &Binding)| {
            other.target == binding.target && other.rest == binding.rest && guards(other) == guards(binding)
        };
        if let Some((_, earlier)) = alike.iter().position(is_repeat).map(|index| alike.remove(index))
            && (binding.is_type_only() || (binding.assumption.is_some() && earlier.assumption.is_none()))
        {
            binding = earlier;
        }
        alike.push((place, binding));
    }
    let mut all =
        kept.into_values().flatten().sorted_by_key(|(place, _)| *place).map(|(_, it)| it).collect_vec();
    // Once a name is sure to be bound, to import the same again under a condition changes nothing.
    all.dedup_by(|later, earlier| {
        (&later.target, &later.rest) == (&earlier.target, &earlier.rest)
            && !guards(later).is_empty()
            && earlier
                .route
                .iter()
                .all(|import| import.is_certain && !import.is_type_only && import.conditions.is_empty())
            && later.is_copy == earlier.is_copy
    });
    all
}

impl Checker<'_> {
    pub(super) fn compare_reference(
        &self,
        (before, old): (&ItemRef, &Reference),
        (after, new): (&ItemRef, &Reference),
    ) -> (Meaning, Meaning, Option<Difference>) {
        let resolvers = (self.before.resolver(before.file.profile), self.after.resolver(after.file.profile));
        let usage = Usage { timings: [old.timing, new.timing], is_write: new.is_write };
        let (was, is) = (resolvers.0.reference(before, old), resolvers.1.reference(after, new));
        // Where no import is needed, what code may name depends on where it stands.
        let unreadable = || {
            let is_unreadable =
                |binding: &&Binding| matches!(binding.target, Resolution::Unknown(Unknown::Unreadable(_)));
            let path = is.iter().find(is_unreadable)?.path()?;
            let predicate =
                format!("comes from {path}, which cannot be read, so it may be out of reach here");
            (after.file.profile.naming == Naming::Freely && self.map.moved(before))
                .then_some(Difference { predicate, is_undecided: true })
        };
        let unbound = || {
            let is_unseen = |binding: &Binding| match &binding.target {
                Resolution::Builtin(_) => true,
                // A macro's call, which may define anything.
                Resolution::Definition(item) if item.binds.is_empty() => true,
                Resolution::Definition(item) => {
                    binding.assumption.is_some()
                        && binding.route.is_empty()
                        && after.file.profile.is_header(&after.file.path)
                        && self.map.items.before(item).is_some_and(|was| self.map.left_its_file(was))
                }
                _ => false,
            };
            let profile = after.file.profile;
            let is_lost = self.suspects.lost.contains(&(profile.family, new.first().to_owned()));
            let predicate = "is bound by nothing in sight, and may be what moved".to_owned();
            (is_lost && is.iter().any(is_unseen) && (profile.may_be_supplied)(new) && self.has_left(new))
                .then_some(Difference { predicate, is_undecided: true })
        };
        let difference = self.difference(&was, &is, usage).or_else(unreadable).or_else(unbound);
        (was, is, difference)
    }

    /// Whether a top-level definition of its first name left its file. Only a macro can be called as one.
    fn has_left(&self, used: &Reference) -> bool {
        let is_a_macro = used.namespace == Namespace::Macro && used.rest().is_empty();
        let fits =
            |item: &ItemRef| !is_a_macro || item.binds.iter().any(|name| name.namespace == Namespace::Macro);
        self.before.files.iter().any(|file| {
            let mut named = file.members_named(None, used.first()).map(|id| file.item(id));
            named.any(|item| fits(&item) && self.map.left_its_file(&item))
        })
    }

    pub(super) fn report(&self, spot: Spot, name: &str, difference: &Difference) {
        let reason = format!("`{name}` {}", difference.predicate);
        let record = if difference.is_undecided { Self::doubt } else { Self::refuse };
        self.protecting(Cause::Names, || record(self, spot, reason));
    }

    pub(super) fn same_targets(&self, before: &Meaning, after: &Meaning) -> bool {
        let (before, after) = (distinct(before), distinct(after));
        before.len() == after.len()
            && before
                .iter()
                .zip(after)
                .all(|(old, new)| old.rest == new.rest && self.same_target(&old.target, &new.target))
    }

    /// Declarations from headers mean the same in any order, as macros do not.
    fn in_order_of(&self, before: &Meaning, after: &Meaning) -> Option<Meaning> {
        let is_declared = |item: &ItemRef| item.file.profile.headers.is_some() && item.kind != Kind::Macro;
        let mut items = after.iter().filter_map(Binding::item).peekable();
        (items.peek().is_some() && items.all(is_declared)).then_some(())?;
        let place = |new: &Binding| before.iter().position(|old| self.same_target(&old.target, &new.target));
        Some(after.iter().cloned().sorted_by_cached_key(place).collect())
    }

    /// Of long meanings, the parts that differ.
    fn worth_telling(&self, before: &Meaning, after: &Meaning) -> [Meaning; 2] {
        let is_same =
            |old: &Binding, new: &Binding| old.rest == new.rest && self.same_target(&old.target, &new.target);
        let whole = || [before.clone(), after.clone()];
        if before.len().max(after.len()) <= MOST_TOLD {
            return whole();
        }
        let lost = before.iter().filter(|old| !after.iter().any(|new| is_same(old, new))).take(MOST_TOLD);
        let gained = after.iter().filter(|new| !before.iter().any(|old| is_same(old, new))).take(MOST_TOLD);
        let parts: [Meaning; 2] = [lost.cloned().collect(), gained.cloned().collect()];
        if parts.iter().any(Meaning::is_empty) { whole() } else { parts }
    }

    pub(super) fn difference(&self, before: &Meaning, after: &Meaning, usage: Usage) -> Option<Difference> {
        let sorted = (after.len() > 1 && !self.same_targets(before, after))
            .then(|| self.in_order_of(before, after))
            .flatten();
        let after = sorted.as_ref().unwrap_or(after);
        if !self.same_targets(before, after) {
            let is_unknown = |binding: &Binding| matches!(binding.target, Resolution::Unknown(_));
            let is_undecided = before.iter().chain(after).any(is_unknown);
            let is_placed = is_undecided || after.iter().any(|binding| binding.item().is_some());
            let [before, after] = self.worth_telling(before, after);
            let was = describe(&self.before, &before, "came");
            let predicate = match (was == describe(&self.after, &after, "came"), is_placed) {
                (true, true) if is_undecided => format!("{was}, and may now be something else of that name"),
                (true, true) => format!("{was}, and is now something else of that name"),
                (true, false) => "may no longer name the same thing".to_owned(),
                (false, _) => format!("{was} and now {}", describe(&self.after, &after, "comes")),
            };
            return Some(Difference { predicate, is_undecided });
        }
        let mut pairs = distinct(before).into_iter().zip(distinct(after));
        pairs.find_map(|(old, new)| {
            self.unknown_difference(new).or_else(|| self.route_difference(old, new, usage))
        })
    }

    /// What was resolved on neither side may be, or be built from, any module: also one that lost this name.
    fn unknown_difference(&self, binding: &Binding) -> Option<Difference> {
        let (Resolution::Unknown(Unknown::Import { specifier, .. }) | Resolution::Missing(specifier)) =
            &binding.target
        else {
            return None;
        };
        let family = binding.route.first().map(|import| import.file.profile.family);
        let has_lost = |word: &&String| {
            let mut families =
                self.suspects.families.iter().filter(|own| family.is_none_or(|family| family == **own));
            families.any(|family| self.suspects.lost.contains(&(*family, (*word).clone())))
        };
        // A module cannot be the one that it only took the name from.
        let was_only_taken = |word: &str| {
            let is_from_there = |import: ImportRef| {
                self.before.meaning(&import).iter().all(|own| own.target == binding.target)
            };
            let imports = || {
                self.before
                    .files
                    .iter()
                    .flat_map(|file| file.all_imports().filter(|import| import.name == word))
            };
            self.before.files.iter().all(|file| file.items_named(word).next().is_none())
                && imports().next().is_some()
                && imports().all(is_from_there)
        };
        let word = binding.rest.iter().filter(has_lost).find(|word| !was_only_taken(word))?;
        let predicate = format!("comes from `{specifier}`, which is unknown and may be where `{word}` was");
        Some(Difference { predicate, is_undecided: true })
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
            Resolution::Definition(item) => {
                item.binds.iter().any(|name| item.file.rebound.contains(&name.word))
            }
            Resolution::Unknown(Unknown::Unreadable(_)) => true,
            _ => false,
        };
        let same_guards =
            old_guards.len() == new_guards.len() && old_guards.iter().zip(&new_guards).all(same_guard);
        let conditions = |binding: &Binding| -> BTreeSet<Fact> {
            binding.route.iter().flat_map(|import| import.conditions.clone()).collect()
        };
        if (!same_guards || !(new.are_conditions_met || conditions(new).is_subset(&conditions(old))))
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

    pub(super) fn same_target(&self, before: &Resolution, after: &Resolution) -> bool {
        match (before, after) {
            (Resolution::Definition(before), Resolution::Definition(after)) => self.same_item(before, after),
            (
                Resolution::Module { path: old, name: old_name },
                Resolution::Module { path: new, name: new_name },
            ) => {
                // A file that went elsewhere took its code along, so what now has its name is another module.
                let is_respelled = old_name == new_name
                    && !self.after.side.has_file(old)
                    && !self.before.side.has_file(new)
                    && self.map.files.after(old).is_none();
                let is_moved_folder = || self.new_place_of(old).is_some_and(|place| *place == **new);
                let is_same_folder = || {
                    [old, new]
                        .iter()
                        .any(|path| paths::folder(path) == &**old || paths::folder(path) == &**new)
                };
                self.map.path(old).as_ref() == Some(new)
                    || self.file_that_became_the_folder_of(new).as_ref() == Some(old)
                    || is_moved_folder()
                    || self.is_moved_package(old, new)
                    || self.left_a_stub(old, new)
                    || (is_respelled && (self.map.gave_code(old, new) || is_same_folder()))
            }
            (
                Resolution::Unknown(Unknown::Unreadable(old)),
                Resolution::Unknown(Unknown::Unreadable(new)),
            ) => old == new && !self.changes.contains(old),
            (
                Resolution::Definition(_)
                | Resolution::Module { .. }
                | Resolution::Unknown(Unknown::Unreadable(_)),
                _,
            ) => false,
            _ => before == after,
        }
    }

    /// Whether a file stays with no code, all of which is now all that a new file has.
    fn left_a_stub(&self, old: &str, new: &str) -> bool {
        self.changes.is_created(new)
            && self.map.receivers(old).map(|path| &**path).eq([new])
            && self.map.givers(new).count() == 1
            && self.after.side.file(old).is_ok_and(|stub| {
                stub.imports.iter().any(|import| import.is_anonymous)
                    && !stub.items.iter().any(|item| item.role.is_code())
            })
    }

    /// Whether every source file directly in one folder went to another, leaving its subfolders.
    pub(super) fn is_moved_package(&self, old: &str, new: &str) -> bool {
        let is_a_member =
            |path: &String| self.profile(path).is_some_and(|profile| profile.unit == Unit::Folder);
        let members: Vec<String> =
            self.before.side.files_in(old, "").into_iter().filter(is_a_member).collect();
        !members.is_empty()
            && members.iter().all(|path| {
                self.map.path(&path.as_str().into()).is_some_and(|now| paths::folder(&now) == new)
            })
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
            && (after.kind == Kind::Macro
                || [before, after].iter().all(|item| self.changes.contains(&item.file.path)))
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
}

/// "came from pkg.limits", with `come` in the right tense.
pub(super) fn describe(world: &World, meaning: &Meaning, come: &str) -> String {
    let (be, lead) = if come == "came" { ("was", "led") } else { ("is", "leads") };
    let module = |path: &str| world.module_name(path);
    let one = |binding: &&Binding| match &binding.target {
        Resolution::Definition(item) if !binding.is_looked_into() || item.is_variable => {
            format!("{come} from {}", module(&item.file.path))
        }
        Resolution::Definition(item) => {
            format!("{be} looked up on `{}` in {}", item.full_name(), module(&item.file.path))
        }
        Resolution::Module { name, .. } if binding.rest.is_empty() => format!("{be} the module {name}"),
        Resolution::Module { path, .. } | Resolution::Unknown(Unknown::Unreadable(path)) => {
            format!("{come} from {}", module(path))
        }
        Resolution::Dependency(name) => {
            format!("{come} from {}", name.replace('\t', ".").trim_end_matches('.'))
        }
        Resolution::Need(what) => format!("{be} {what}"),
        Resolution::Unknown(Unknown::Import { specifier, .. }) => {
            format!("{come} from `{specifier}`, which is unknown")
        }
        Resolution::Builtin(_) => format!("{be} built in or not defined at this point"),
        Resolution::Missing(what) => format!("{lead} to {what}, which does not exist"),
        Resolution::Unknown(Unknown::Glob { glob, .. }) => {
            format!("{be} possibly from {glob}")
        }
    };
    if meaning.is_empty() {
        return format!("{be} not defined");
    }
    let mut descriptions: Vec<String> = distinct(meaning).iter().map(one).collect();
    let count = descriptions.len();
    descriptions.dedup();
    let ending = match descriptions.len() {
        told if told > MOST_TOLD => format!(" (or one of {} more)", told - MOST_TOLD),
        told if told < count => " (more than once)".to_owned(),
        _ => String::new(),
    };
    descriptions.iter().take(MOST_TOLD).join(" or ") + &ending
}
