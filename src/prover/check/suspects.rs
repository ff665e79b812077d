//! What a commit may have broken in files that it did not touch.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use itertools::Itertools;

use super::checker::Checker;
use super::meanings::Usage;
use super::world::World;
use crate::prover::model::{
    Access, Fact, File, Form, Import, ImportRef, ItemRef, Kind, Name, Namespace, Naming, Unit,
};
use crate::prover::resolve::{Provisions, Suspects};
use crate::prover::{paths, project};

/// A member of a type is found by way of the type, or on a value. Only its access matters to the latter.
fn word_of(name: &Name) -> &String {
    name.owner.as_ref().filter(|_| name.namespace != Namespace::Macro).unwrap_or(&name.word)
}

fn words_of(item: &ItemRef) -> impl Iterator<Item = String> {
    item.binds.iter().map(word_of).cloned()
}

fn guard_members_of(item: &ItemRef, provided: &mut Provisions) {
    for member in item.visibilities.iter().filter(|member| member.access < Access::Public) {
        provided.guard(member.name.word.clone(), member.access);
    }
}

/// The globs that other files can get names through, by all that they say.
fn shared_globs(file: &Rc<File>) -> BTreeMap<(&str, &str, &[Fact], Access), ImportRef> {
    let has_children = file.has_child_files();
    let globs = file.imports.entries().filter(|(_, import)| {
        import.form == Form::Glob && !import.is_local && (has_children || file.profile.passes_on(import))
    });
    globs
        .map(|(id, glob)| ((&*glob.module, &*glob.source, &*glob.conditions, glob.access()), file.import(id)))
        .collect()
}

impl World<'_> {
    /// The names of the repository that some globs may bring, at any depth.
    fn words_through(&self, mut globs: Vec<ImportRef>) -> Vec<String> {
        let (mut words, mut seen) = (Vec::new(), BTreeSet::new());
        while let Some(glob) = globs.pop() {
            for binding in self.meaning(&glob) {
                let path = binding.path().filter(|path| seen.insert((*path).clone()));
                let Some(file) = path.and_then(|path| self.side.file(path).ok()) else { continue };
                let members = file.items.iter().flat_map(|item| &item.visibilities).map(|own| &own.name);
                words.extend(file.top_level_names().chain(members).map(|name| name.word.clone()));
                globs.extend(shared_globs(&file).into_values());
            }
        }
        words
    }
}

impl Checker<'_> {
    pub(super) fn find_suspects(&self) -> Suspects {
        let mut suspects = Suspects {
            families: self.changes.paths().filter_map(|path| Some(self.profile(path)?.family)).collect(),
            has_other_files: self.changes.paths().any(|path| {
                self.profile(path).is_none() && (!self.changes.is_edited(path) || project::is_manifest(path))
            }),
            ..Suspects::default()
        };
        let manifests = self
            .changes
            .paths()
            .filter(|path| project::governs_its_folder(path) && !self.changes.is_edited(path));
        suspects.regoverned.extend(manifests.map(|path| paths::folder(path).to_owned()));
        for (path, _) in self.changes.deleted() {
            suspects
                .assets
                .insert((paths::name(path).to_owned(), self.profile(path).map(|profile| profile.family)));
        }
        for path in self.changes.paths().unique() {
            let Some(profile) = self.profile(path) else { continue };
            let mut provided = Provisions::none(profile);
            let lost = match [&self.before, &self.after].map(|world| world.side.file(path)) {
                [Ok(old), Ok(new)] => self.provisions_of_an_edit(&old, &new, &mut provided),
                [Ok(file), _] | [_, Ok(file)] if !self.changes.is_edited(path) => {
                    self.provisions_of_a_whole(&file, &mut provided)
                }
                _ => {
                    provided.is_whole = true;
                    Vec::new()
                }
            };
            suspects.lost.extend(lost.into_iter().map(|word| (profile.family, word)));
            if !provided.is_empty() || self.map.receivers(path).next().is_some() {
                suspects.modules.insert(path.clone(), provided);
            }
        }
        self.before.files.iter().for_each(|old| self.suspect_what_left(old, &mut suspects));
        suspects.spellings = self.spelling_cues();
        suspects.signs = self.spelling_signs();
        suspects
    }

    /// Where the files of a folder are one unit, nothing can tell which of them holds an item, unless
    /// only tests have it.
    fn stays_in_its_unit(&self, old: &ItemRef) -> bool {
        fn unit(file: &File) -> (&str, Option<&String>, bool) {
            let clause = file.imports.iter().find(|import| import.form == Form::Identity);
            (
                paths::folder(&file.path),
                clause.map(|clause| &clause.source),
                (file.profile.is_entry_point)(&file.path),
            )
        }
        old.file.profile.unit == Unit::Folder
            && self
                .map
                .items
                .after(old)
                .is_some_and(|new| new.binds == old.binds && unit(&new.file) == unit(&old.file))
    }

    /// For a source file that was created or deleted. Returns the names that it lost.
    ///
    /// Nothing relied on a new file, and the import graph shows whose imports it captures.
    fn provisions_of_a_whole(&self, file: &Rc<File>, provided: &mut Provisions) -> Vec<String> {
        let is_deleted = self.changes.is_deleted(&file.path);
        let has_stayed = |item: &ItemRef| {
            let old = if is_deleted { Some(item) } else { self.map.items.before(item) };
            // Only the linker asks for `main`, and finds it in the same file.
            let is_its_entry = |old: &ItemRef| {
                old.word() == "main"
                    && file.profile.headers.is_some()
                    && self.map.items.after(old).is_some()
                    && !self.map.left_its_file(old)
            };
            old.is_some_and(|old| self.stays_in_its_unit(old) || is_its_entry(old))
        };
        let mut code = file.all_items().filter(|item| item.role.is_code()).peekable();
        provided.is_whole = is_deleted
            && (code.peek().is_none()
                || !code.all(|item| has_stayed(&item) && file.profile.unit == Unit::Folder));
        for item in file.all_items().filter(|item| !has_stayed(item)) {
            provided.names.extend(words_of(&item).filter(|_| item.parent.is_none()));
            guard_members_of(&item, provided);
        }
        let passed_on = file.imports.iter().filter(|import| {
            file.profile.passes_on(import)
                && !import.name.is_empty()
                && (is_deleted || file.profile.is_index(&file.path))
        });
        let is_offered = |import: &&Import| {
            file.profile.is_index(&file.path) || import.exposure.is_some() || import.form == Form::Export
        };
        provided.names.extend(passed_on.filter(is_offered).map(|import| import.name.clone()));
        let unspelled: BTreeSet<&String> =
            file.imports.iter().filter(|import| import.is_anonymous).map(|import| &import.name).collect();
        provided.names.retain(|word| !unspelled.contains(word));
        if !is_deleted {
            return Vec::new();
        }
        // No import can have taken a name that the module kept to itself.
        let exports = self.before.resolver(file.profile).exports(file);
        let offered: BTreeSet<&String> = exports.iter().map(|export| word_of(&export.name)).collect();
        let was_within_reach =
            |word: &&String| file.profile.naming != Naming::ByImport || offered.contains(word);
        provided.names.iter().filter(was_within_reach).cloned().collect()
    }

    /// Returns the names that do not lead where they led.
    fn provisions_of_an_edit(
        &self,
        old: &Rc<File>,
        new: &Rc<File>,
        provided: &mut Provisions,
    ) -> Vec<String> {
        let profile = old.profile;
        let [was, is] = [(&self.before, old), (&self.after, new)]
            .map(|(world, file)| BTreeSet::from_iter(world.resolver(profile).exports(file)));

        // An overload or a specialisation may be picked by code that does not spell it.
        let has_traded = self.map.receivers(&old.path).chain(self.map.givers(&new.path)).next().is_some();
        provided.is_whole =
            (profile.is_header(&old.path) && was != is) || (profile.headers.is_some() && has_traded);
        let globs = [shared_globs(old), shared_globs(new)];
        for (world, own, other) in [(&self.before, &globs[0], &globs[1]), (&self.after, &globs[1], &globs[0])]
        {
            let changed: Vec<ImportRef> = own
                .iter()
                .filter(|(key, _)| !other.contains_key(key))
                .map(|(_, glob)| glob.clone())
                .collect();
            provided.concerns_children |= !changed.is_empty();
            provided.is_whole |= !changed.is_empty();
            provided.names.extend(world.words_through(changed));
        }
        // A module that more code can see may hide what a glob's user had under its name.
        for now in new.imports.iter().filter(|import| import.form == Form::Declaration) {
            let mut earlier = old.imports.iter().filter(|it| it.form == now.form && it.name == now.name);
            provided.names.extend(earlier.any(|was| was.exposure != now.exposure).then(|| now.name.clone()));
        }
        let by_name = old.imports.iter().chain(&new.imports).into_group_map_by(|import| &import.name);
        let mut lost = Vec::new();
        for export in was
            .symmetric_difference(&is)
            .chain(was.intersection(&is).filter(|export| self.leads_elsewhere(old, new, &export.name)))
        {
            let word = &export.name.word;
            let items = || old.items_named(word).map(|id| old.item(id));
            let arrivals = || new.items_named(word).map(|id| new.item(id));
            let imports = || by_name.get(word).into_iter().flatten();
            let is_an_item = items().chain(arrivals()).next().is_some();
            let has_stayed =
                |new: ItemRef| self.map.items.before(&new).is_some_and(|old| self.stays_in_its_unit(old));
            if is_an_item && items().all(|old| self.stays_in_its_unit(&old)) && arrivals().all(has_stayed) {
                continue;
            }
            let is_a_trait = items().chain(arrivals()).any(|item| item.kind == Kind::Trait);
            let is_shared =
                is_an_item || imports().next().is_none() || imports().any(|import| profile.passes_on(import));
            provided.is_whole |= export.is_unspelled
                || is_a_trait
                || (imports().any(|import| import.is_ambient) && (is_shared || old.has_child_files()));
            if export.is_unspelled {
            } else if is_shared {
                provided.names.insert(word_of(&export.name).clone());
                lost.extend((was.contains(export) && export.name.owner.is_none()).then(|| word.clone()));
            } else {
                provided.guard(word.clone(), Access::Private);
            }
        }
        for item in old.all_items() {
            let has_moved = self.map.moved(&item) && !self.stays_in_its_unit(&item);

            if has_moved {
                guard_members_of(&item, provided);
            }
            if has_moved && (item.parent.is_none() || self.map.changed_container(&item)) {
                provided.names.extend(words_of(&item));
            }
            // A member that is gone may still be imported, although nothing uses it.
            if profile.naming == Naming::Freely
                && item.parent.is_some()
                && item.access() != Access::Private
                && self.map.items.after(&item).is_none()
            {
                provided.names.extend(words_of(&item));
            }
            // What more code can see may be inherited, overridden or chosen where it was not.
            let Some(now) = self.map.items.after(&item) else { continue };
            for (was, is) in
                item.visibilities.iter().zip(&now.visibilities).filter(|(was, is)| was.access != is.access)
            {
                provided.names.extend([was, is].map(|own| own.name.word.clone()));
                provided.names.extend(words_of(&item));
            }
        }
        // What arrives in an inline module, or in a container, is no export and may hide something.
        let arrivals = new.all_items().filter(|item| {
            self.map.items.before(item).is_some_and(|old| {
                self.map.moved(old)
                    && !self.stays_in_its_unit(old)
                    && (item.parent.is_none() || self.map.changed_container(old))
            })
        });
        for item in arrivals {
            provided.names.extend(words_of(&item));
            if profile.unit == Unit::Folder {
                guard_members_of(&item, provided);
            }
        }
        lost
    }

    /// The members and the variables of the code that left a file or container.
    fn suspect_what_left(&self, old: &Rc<File>, suspects: &mut Suspects) {
        for item in old.all_items() {
            let changed_container = self.map.changed_container(&item);
            if !changed_container && !self.map.left_its_file(&item) {
                continue;
            }
            if changed_container && item.kind != Kind::Type {
                suspects.members.extend(item.binds.iter().map(|name| name.word.clone()));
            }
            let read = item.references.iter().filter_map(|reference| reference.path.first());
            for name in read.filter(|name| old.binds(name)) {
                suspects.assignable.extend(old.profile.lets_others_assign.then(|| name.clone()));
            }
        }
    }

    fn leads_elsewhere(&self, old: &Rc<File>, new: &Rc<File>, name: &Name) -> bool {
        let was = self.before.resolver(old.profile).binding(old, None, name);
        let is = self.after.resolver(new.profile).binding(new, None, name);
        self.difference(&was, &is, Usage::default()).is_some()
            || was.iter().map(|binding| binding.is_copy).ne(is.iter().map(|binding| binding.is_copy))
    }
}
