//! Where a file is built, shipped or tested only if it is listed, what got its code must be listed too.

use bstr::ByteSlice;
use itertools::Itertools;

use super::super::checker::Checker;
use super::names::Named;
use super::patterns::Cover;
use crate::prover::model::{Access, ItemRef, Kind, Resolution, Unit};
use crate::prover::paths::{self, TreePath};
use crate::prover::project::build_lists::{is_compiled, kind_of};
use crate::prover::project::texts::{Passage, Phrase, is_a_project, is_a_whole_entry};

impl Checker<'_> {
    /// Whether a phrase that stands for `giver` does not also do for `heir`, as it would for what is imported.
    pub(super) fn needs_its_heir(&self, phrase: &Phrase, giver: &str, heir: &str) -> bool {
        let Some(profile) = self.profile(giver).filter(|_| kind_of(giver) == kind_of(heir)) else {
            return false;
        };
        let is_its_own_kind = self.profile(phrase.at.file).is_some_and(|own| own.family == profile.family);
        let is_a_test = (profile.is_entry_point)(giver) && (profile.is_entry_point)(heir);
        let is_built = || {
            phrase.is_a_pattern()
                || phrase.is_linked()
                || is_a_project(phrase.at.file)
                || self.changes.is_created(heir)
        };
        let is_a_sibling = profile.unit == Unit::Folder && paths::folder(giver) == paths::folder(heir);
        (is_compiled(heir) && !is_its_own_kind && is_built() && !self.keeps_to_itself(giver, heir))
            || (is_a_test && phrase.is_given_to_a_test_runner() && phrase.taken().is_empty())
            || (is_a_sibling && phrase.is_read_alone())
            || (paths::folder(giver) == paths::folder(heir) && phrase.is_a_lone_module())
            || phrase.is_shipped()
            || phrase.is_harvested()
    }

    /// Whether an old file got only functions that no other can call, so that a program without it lacks nothing.
    pub(super) fn keeps_to_itself(&self, giver: &str, heir: &str) -> bool {
        let is_private = |item: &ItemRef| {
            item.kind == Kind::Function
                && item.access() == Access::Private
                && !item.bytes().contains_str("__attribute")
                && !item.bytes().contains_str("[[")
        };
        let Ok(file) = self.before.side.file(giver) else { return false };
        let moved = file
            .all_items()
            .filter(|item| item.role.is_code())
            .filter_map(|item| self.map.items.after(&item));
        let is_called = |item: &ItemRef| {
            item.file.all_items().any(|user| {
                !self.map.arrived(&user) && user.references.iter().any(|used| used.last() == item.word())
            })
        };
        let moved = moved.filter(|item| *item.file.path == *heir).collect_vec();
        !self.changes.is_created(heir)
            && moved.iter().all(|item| is_private(item))
            && moved.iter().any(|item| is_called(item))
    }

    /// Whether the phrase's file, or its list where only that counts, has the file at `path`.
    fn is_listed(&self, phrase: &Phrase, path: &str) -> bool {
        let file = Passage::whole(phrase.at.file, phrase.at.source, phrase.at.medium);
        let takes_folders = phrase.is_shipped() || phrase.is_given_to_a_test_runner();
        let is_a_package = self.profile(path).is_some_and(|profile| profile.unit == Unit::Folder);
        let has_it = |other: &Phrase| {
            let name = paths::name(other.word.trim_end_matches('/'));
            let is_around = match is_a_package && !other.is_recursive() && !phrase.is_shipped() {
                true => paths::name(paths::folder(path)) == name,
                false => path.split('/').contains(&name),
            };
            let is_alike = other.is_a_pattern()
                || paths::stem(name) == paths::stem(path)
                || (takes_folders && is_around);
            let covers = |other: &Phrase| Cover::of(other).is_some_and(|cover| cover.has(file.file, path));
            let ends_it = |source: &Phrase| format!("/{path}").ends_with(&format!("/{}", source.word));
            let has_a_source =
                || other.sources().iter().chain([other]).any(|source| covers(source) || ends_it(source));
            (other.is_recursive() && other.word == "./") || (is_alike && has_a_source())
        };
        let others = if phrase.is_linked() { phrase.list() } else { file.phrases().collect() };
        let is_copied = phrase.is_copied();
        let mut others = others.iter().filter(|other| !other.is_prose() && !other.word.contains('%'));
        others.any(|other| has_it(other) && (!is_copied || other.is_copied()))
    }

    /// Where tests went from a module or a package that the phrase names, if its file does not have them there.
    pub(super) fn unlisted_test(&self, named: &Named, phrase: &Phrase) -> Option<&str> {
        let (profile, file) =
            (named.profile, Passage::whole(phrase.at.file, phrase.at.source, phrase.at.medium));
        let holds = |module: &str, path: &str| {
            let package = if profile.is_index(module) { paths::folder(module) } else { module };
            module == path || paths::is_under(path, package)
        };
        let is_named = |path: &str| {
            let is_around = |name: &&str| path.split(['/', '.']).any(|own| own == *name);
            let others =
                file.phrases().filter(|other| !other.is_prose() && other.names().iter().all(is_around));
            let others = others
                .filter(|other| other.is_given_to_a_test_runner() == phrase.is_given_to_a_test_runner());
            let mut modules = others.filter_map(|other| self.after.named(profile, file.file, &other.word));
            modules.any(|other| holds(&other.module, path))
        };
        let has_left = |(old, new): &(&TreePath, &TreePath)| {
            let (is_itself, is_a_test) = (**old == named.module, (profile.is_entry_point)(old));
            let is_run = match is_a_test {
                true => (profile.is_entry_point)(new) && (is_itself || phrase.is_given_to_a_test_runner()),
                false => is_itself && !profile.is_index(old) && phrase.is_given_to_a_test_runner(),
            };
            is_run && holds(&named.module, old) && !is_named(new) && !self.is_listed(phrase, new)
        };
        let is_whole = profile.unit == Unit::File && !phrase.is_prose() && phrase.taken().is_empty();
        self.map.renames().chain(self.flows()).filter(|_| is_whole).find(has_left).map(|(_, new)| &**new)
    }

    /// A file that got code from `giver`, which the phrase's file needs and does not list.
    pub(super) fn unlisted_heir(&self, giver: &str, phrase: &Phrase) -> Option<&str> {
        let mut heirs = self.map.receivers(giver).map(|heir| &**heir);
        heirs.find(|heir| self.needs_its_heir(phrase, giver, heir) && !self.is_listed(phrase, heir))
    }

    /// A file that got code from `giver`, and that another command links without what that code may call.
    pub(super) fn heir_in_a_smaller_program(&self, giver: &str, phrase: &Phrase) -> Option<&str> {
        let names = |phrase: &Phrase| {
            phrase.list().iter().map(|other| paths::stem(&other.word).to_owned()).collect_vec()
        };
        let file = Passage::whole(phrase.at.file, phrase.at.source, phrase.at.medium);
        let calls_elsewhere = |heir: &str| {
            let arrivals =
                self.after.items().filter(|item| *item.file.path == *heir && self.map.arrived(item));
            arrivals.into_iter().any(|item| {
                let resolver = self.after.resolver(item.file.profile);
                let meanings = item.references.iter().flat_map(|used| resolver.reference(&item, used));
                meanings.into_iter().any(|binding| matches!(binding.target, Resolution::Need(_)))
            })
        };
        let is_smaller = |heir: &str| {
            let mut needed = names(phrase);
            needed.retain(|name| name != paths::stem(giver));
            let mut others = file
                .phrases()
                .filter(|other| paths::stem(&other.word) == paths::stem(heir) && other.is_linked());
            others.any(|other| !needed.iter().all(|name| names(&other).contains(name)))
        };
        let mut heirs = self.map.receivers(giver).map(|heir| &**heir).filter(|_| phrase.is_linked());
        heirs.find(|heir| is_compiled(heir) && is_smaller(heir) && calls_elsewhere(heir))
    }

    /// Where code went from a folder that is run, shipped or scanned as a whole, if nothing takes it there.
    pub(super) fn unlisted_leaver(&self, folder: &str, phrase: &Phrase) -> Option<&str> {
        let now = self.destination(folder).filter(|_| !folder.is_empty() && self.is_a_folder(folder))?;
        let (is_scanned, is_run) = (phrase.is_scanned(), phrase.is_given_to_a_test_runner());
        let has_left = |(old, new): &(&TreePath, &TreePath)| {
            let Some(profile) = self.profile(old) else { return false };
            let is_entered = is_compiled(old) || profile.names_files_after_types;
            let is_entered = is_entered && phrase.is_entered_for(old);
            let is_flat = is_entered || (is_run && profile.unit == Unit::Folder && !phrase.is_recursive());
            let holds = |folder: &str, path: &str| {
                paths::is_under(path, folder) && (!is_flat || paths::folder(path) == folder)
            };
            let is_taken = || phrase.is_shipped() || (is_run && (profile.is_entry_point)(old));
            holds(folder, old)
                && !holds(&now, new)
                && (is_scanned || is_entered || (is_taken() && !self.is_listed(phrase, new)))
        };
        // A name that is completed leads to a module, which may go on offering what left it.
        let has_lost = |giver: &TreePath| {
            let mut left = self.moved_items().values().flatten().filter(|old| old.file.path == *giver);
            left.any(|old| self.map.items.after(old).is_some_and(|new| self.is_lost_to(giver, old, new)))
        };
        let flows = self.flows().filter(|(giver, _)| !phrase.is_a_prefix() || has_lost(giver));
        self.map.renames().chain(flows).find(has_left).map(|(_, new)| &**new)
    }

    /// Whether new lines do for a created file what those of the `model` do for a file that gave it code.
    pub(super) fn is_entry_of_an_heir(&self, model: &Passage, entry: &Passage) -> bool {
        let mut edits =
            model.phrases().zip(entry.phrases()).filter(|(old, new)| old.at.text() != new.at.text());
        let (Some((old, new)), None) = (edits.next(), edits.next()) else { return false };
        let is_alone =
            entry.phrases().filter(|other| kind_of(&other.word) == kind_of(&new.word)).count() == 1;
        let changed = self.changes.paths().unique().collect_vec();
        let is_an_heir = || {
            let ((giver, base), (heir, own_base)) = (
                old.listed(self.before.side, &changed, false)?,
                new.listed(self.after.side, &changed, false)?,
            );
            let is_a_header =
                self.profile(&heir)?.is_header(&heir) && self.map.givers(&heir).next().is_some();
            let is_due = match is_a_header {
                true => kind_of(&giver) == kind_of(&heir),
                false => self.map.gave_code(&giver, &heir) && self.needs_its_heir(&old, &giver, &heir),
            };
            let is_whole = is_a_whole_entry(entry) || !(is_a_header || is_compiled(&heir));
            (is_due && is_whole && base == own_base && self.changes.is_created(&heir)).then_some(())
        };
        is_alone && model.frame() == entry.frame() && is_an_heir().is_some()
    }
}
