//! What a qualified name in text meant, and whether one means the same.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::super::checker::Checker;
use super::super::world::World;
use crate::prover::model::{Access, Form, Import, ItemRef, Meaning, Name, Profile, Resolution, Unit};
use crate::prover::paths::{self, TreePath};
use crate::prover::project::texts::{Medium, Phrase};

/// A name that a language's resolver can read.
pub(super) struct Named {
    pub profile: &'static Profile,
    /// The module that it goes through.
    pub module: TreePath,
    pub meaning: Meaning,
}

impl World<'_> {
    /// What `text` means in the file at `context`, if that exists.
    pub(super) fn named(&self, profile: &'static Profile, context: &str, text: &str) -> Option<Named> {
        let dotted = text.replace(['$', '#'], ".");
        let (module, meaning) = self.resolver(profile).spelling(context, &dotted)?;
        let exists = !meaning.iter().any(|binding| matches!(binding.target, Resolution::Missing(_)));
        (exists && !meaning.is_empty()).then_some(Named { profile, module, meaning })
    }
}

/// How many of the last `names` are those of an item and of what is around it.
pub(super) fn likeness(names: &[&str], item: &ItemRef) -> usize {
    let (file, profile) = (&item.file, item.file.profile);
    let owners = file.lineage(item.id).filter_map(|id| file.items[id].binds.first());
    let own: Vec<&str> =
        owners.flat_map(|name| [Some(&*name.word), name.owner.as_deref()]).flatten().collect();
    let has_a_name = profile.unit == Unit::File && !profile.is_index(&file.path);
    let module = item.module.rsplit("::").filter(|name| !name.is_empty());
    let place = module
        .chain(has_a_name.then(|| paths::stem(&file.path)))
        .chain(paths::folder(&file.path).rsplit('/'));
    let package = file
        .imports
        .iter()
        .filter(|import| import.form == Form::Identity)
        .filter_map(|clause| clause.source.rsplit(' ').next());
    let shared = |outer: Vec<&str>| {
        let lineage = own.iter().chain(&outer).dedup();
        lineage.zip(names.iter().rev()).take_while(|(one, other)| one == other).count()
    };
    shared(place.collect()).max(shared(package.collect()))
}

impl Checker<'_> {
    pub(super) fn moved_items(&self) -> &FxHashMap<String, Vec<ItemRef>> {
        self.spelling.moved.get_or_init(|| {
            let moved = self.before.items().filter(|item| !item.binds.is_empty() && self.map.moved(item));
            moved.into_group_map_by(|item| item.word().to_owned()).into_iter().collect()
        })
    }

    /// Each moved item of this name, as it was and as it is.
    pub(super) fn moved_as(&self, word: &str) -> impl Iterator<Item = (&ItemRef, &ItemRef)> {
        self.moved_items()
            .get(word)
            .into_iter()
            .flatten()
            .filter_map(|old| Some((old, self.map.items.after(old)?)))
    }

    /// One for each family of the changed files.
    pub(super) fn changed_profiles(&self) -> impl Iterator<Item = &'static Profile> {
        let profiles = self.after.side.store.profiles.iter().copied().unique_by(|profile| profile.family);
        profiles.filter(|profile| self.suspects.families.contains(&profile.family))
    }

    /// What the languages of the changed files made of `text` in the file at `from`.
    pub(super) fn names_before(&self, from: &str, text: &str) -> Vec<Named> {
        self.changed_profiles().filter_map(|profile| self.before.named(profile, from, text)).collect()
    }

    /// What `text` means now, if that is what `was` became.
    pub(super) fn same_name(&self, was: &Named, to: &str, text: &str) -> Option<Named> {
        self.after.named(was.profile, to, text).filter(|is| self.same_targets(&was.meaning, &is.meaning))
    }

    /// Whether the item is no longer to be had from the file or folder that it was in.
    pub(super) fn is_lost_to(&self, place: &str, old: &ItemRef, new: &ItemRef) -> bool {
        let Some(now) = self.destination(place) else { return true };
        let passes_it_on = || {
            let file = self.after.side.file(&now).ok().filter(|_| new.parent.is_none())?;
            let meaning = self.after.resolver(file.profile).binding(&file, None, &Name::any(new.word()));
            meaning.iter().any(|binding| binding.item() == Some(new)).then_some(())
        };
        let has_left = ![&*new.file.path, paths::folder(&new.file.path)].contains(&&*now);
        self.map.changed_container(old) || (has_left && passes_it_on().is_none())
    }

    /// Something that the module at `place` has lost, and that stands beside the phrase. A module that
    /// `may_be_held` can be asked for it further away.
    pub(super) fn lost_company(&self, place: &str, phrase: &Phrase, may_be_held: bool) -> Option<String> {
        let was_there = |old: &ItemRef| {
            let is_of_the_folder =
                old.file.profile.unit == Unit::Folder || old.file.profile.is_index(&old.file.path);
            *old.file.path == *place || (is_of_the_folder && paths::folder(&old.file.path) == place)
        };
        let is_lost = |word: &String| {
            self.moved_as(word).any(|(old, new)| {
                was_there(old)
                    && (old.parent.is_none() || self.map.changed_container(old))
                    && self.is_lost_to(place, old, new)
            })
        };
        let mut company = phrase.company();
        company.retain(|other| !other.word.contains('/') && self.profile(&other.word).is_none());
        let names = company.iter().flat_map(|other| other.names()).map(str::to_owned);
        let has_given = may_be_held && !phrase.is_prose() && self.map.receivers(place).next().is_some();
        let further = if has_given { phrase.asked_elsewhere() } else { Vec::new() };
        let is_whole =
            !phrase.is_prose() && self.map.receivers(place).next().is_some() && phrase.is_read_whole();
        let all = self.moved_items().iter().filter(|_| is_whole).filter(|(word, items)| {
            items.iter().any(|item| item.access() == Access::Public && !item.file.profile.is_private(word))
        });
        names
            .chain(phrase.taken())
            .chain(further)
            .chain(all.map(|(word, _)| word.clone()).sorted())
            .find(is_lost)
            .or_else(|| phrase.taken().into_iter().find(|word| self.has_dropped_the_import(place, word)))
    }

    /// A member that has left the class, and that stands beside the phrase.
    pub(super) fn lost_member(&self, class: &ItemRef, phrase: &Phrase) -> Option<String> {
        let has_left = |word: &String| {
            self.moved_as(word)
                .any(|(old, _)| old.container().as_ref() == Some(class) && self.map.changed_container(old))
        };
        let company = phrase.company();
        let near = company.iter().flat_map(|other| other.names()).map(str::to_owned);
        let further = if phrase.at.medium == Medium::Config { phrase.asked_elsewhere() } else { Vec::new() };
        near.chain(further).filter(|_| !phrase.is_prose()).find(has_left)
    }

    /// Whether the file at `place` had a name to give only by importing it, and no longer binds it.
    fn has_dropped_the_import(&self, place: &str, word: &str) -> bool {
        self.before.files.iter().filter(|old| *old.path == *place).any(|old| {
            let is_it =
                |import: &Import| import.name == word && !import.is_local && old.profile.passes_on(import);
            old.imports.iter().any(is_it)
                && self.later_file(old).is_some_and(|new| {
                    self.after.resolver(new.profile).exports(&new).iter().all(|own| own.name.word != word)
                })
        })
    }

    /// Whether a name that no resolver reads, such as a test's filter, fits where something was better than
    /// where it is.
    pub(super) fn fits_only_the_past(&self, phrase: &Phrase) -> bool {
        let names = phrase.names();
        self.moved_as(names.last().copied().unwrap_or_default()).any(|(old, new)| {
            let is_passed_on = self.map.path(&old.file.path).is_some_and(|path| path == old.file.path)
                && old.module == new.module
                && !self.is_lost_to(&old.file.path, old, new);
            likeness(&names, old) > likeness(&names, new).max(1) && !is_passed_on
        })
    }
}
