//! What a commit may have broken in files that it did not touch.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::Checker;
use super::meanings::Usage;
use crate::prover::language::{Depth, Reach};
use crate::prover::languages;
use crate::prover::outline::{Form, Import};
use crate::prover::paths::{self, TreePath};
use crate::prover::snapshot::{File, ItemRef};
use crate::text;

/// What one changed file provides differently.
#[derive(Default)]
pub struct Provisions {
    /// Whatever imports it is in doubt, as when it came or went.
    pub is_whole: bool,
    /// Files that never name it can use it from outside the usual reach.
    pub is_seen_anywhere: bool,
    pub names: BTreeSet<String>,
    /// Names that only some files can see, each with its rank of visibility.
    pub guarded: BTreeMap<String, u8>,
}

impl Provisions {
    fn guard(&mut self, name: &str, rank: u8) {
        let widest = self.guarded.entry(plain(name)).or_default();
        *widest = rank.max(*widest);
    }

    fn guard_members_of(&mut self, item: &ItemRef) {
        item.visibilities
            .iter()
            .filter(|member| member.rank < 3)
            .for_each(|member| self.guard(&member.name, member.rank));
    }

    pub fn reach<'a>(&self, usual: Reach<'a>) -> Reach<'a> {
        if self.is_seen_anywhere { Reach::EVERYWHERE } else { usual }
    }

    pub fn includes(&self, name: &str) -> bool {
        self.names.contains(name) || self.guarded.contains_key(name)
    }
}

/// What to look for.
#[derive(Default)]
pub struct Suspects {
    pub modules: BTreeMap<TreePath, Provisions>,
    /// Names of members that entered or left a container.
    pub members: BTreeSet<String>,
    /// Words for deleted files, which code of any but their own language family may embed.
    pub assets: BTreeSet<(String, Option<&'static str>)>,
    /// Old paths and qualified names.
    pub spellings: BTreeSet<String>,
    /// Names whose readers left their file, and which another file may assign to.
    pub assignable: BTreeSet<String>,
}

impl Suspects {
    pub fn words(&self) -> Vec<&str> {
        let handles = self.modules.keys().filter_map(|path| Some(languages::of(path)?.handle(path)));
        let names = self
            .modules
            .values()
            .flat_map(|provided| provided.names.iter().chain(provided.guarded.keys()))
            .chain(&self.members)
            .chain(&self.spellings)
            .chain(&self.assignable)
            .chain(self.assets.iter().map(|(word, _)| word));
        let words: BTreeSet<&str> =
            names.map(String::as_str).chain(handles).filter(|word| !word.is_empty()).collect();
        words.into_iter().collect()
    }
}

/// A bound name as it is spelled, without what a language adds to tell its kinds apart.
fn plain(name: &str) -> String {
    name.trim_end_matches(['!', '(', ')']).rsplit(['.', ':']).next().unwrap_or_default().to_owned()
}

fn plain_names(item: &ItemRef) -> impl Iterator<Item = String> {
    item.binds.iter().map(|name| plain(name))
}

/// Whether a file offers a name on purpose.
fn is_published(file: &File, name: &str) -> bool {
    let is_offered = |import: &Import| import.form == Form::Export || import.exposure == "pub";
    let is_public = |index: usize| file.items[index].visibilities.first().is_none_or(|own| own.rank == 3);
    file.imports.iter().any(|import| import.name == name && is_offered(import))
        || file.members_named(None, name).any(is_public)
}

impl Checker<'_> {
    pub(super) fn suspects(&self) -> Suspects {
        let mut suspects = Suspects::default();
        for (path, _) in self.changes.deleted() {
            let words = [paths::name(path), paths::stem(path), paths::name(paths::folder(path))];
            let family = languages::of(path).map(|language| language.family());
            let words = words.into_iter().take(if family.is_some() { 1 } else { 3 });
            suspects.assets.extend(words.map(|word| (word.to_owned(), family)));
            suspects.spellings.insert(path.to_string());
        }
        for (path, _) in self.changes.deleted().chain(self.changes.created()) {
            suspects
                .modules
                .extend(self.provisions_of_a_whole(path).map(|provided| (path.clone(), provided)));
        }
        for old in self.before.files {
            self.suspect_what_left(old, &mut suspects);
            if let Ok(new) = self.after.side.file(&old.path) {
                let provided = self.provisions_of_an_edit(old, &new);
                if self.map.lost_code(old)
                    || provided.is_whole
                    || !provided.names.is_empty()
                    || !provided.guarded.is_empty()
                {
                    suspects.modules.insert(old.path.clone(), provided);
                }
            }
        }
        suspects.spellings.retain(|spelling| spelling.contains(['.', '/']));
        suspects
    }

    /// Where the files of a folder are one unit, nothing can tell which of them holds an item.
    fn stays_in_its_unit(&self, old: &ItemRef) -> bool {
        fn unit(file: &File) -> (&str, Option<&String>) {
            let clause = file.imports.iter().find(|import| import.form == Form::Identity);
            (paths::folder(&file.path), clause.map(|clause| &clause.source))
        }
        old.file.language.joins_folders()
            && self
                .map
                .items
                .after(old)
                .is_some_and(|new| new.binds == old.binds && unit(&new.file) == unit(&old.file))
    }

    /// For a source file that was created or deleted.
    fn provisions_of_a_whole(&self, path: &str) -> Option<Provisions> {
        let (language, is_deleted) = (languages::of(path)?, self.changes.is_deleted(path));
        let Ok(file) = if is_deleted { &self.before } else { &self.after }.side.file(path) else {
            return Some(Provisions { is_whole: true, ..Provisions::default() });
        };
        let has_a_lasting_sibling = || {
            let folder = self.after.side.folder(paths::folder(path)).unwrap_or_default();
            let anchors = |other: String| {
                language.claims(&other)
                    && !self.changes.is_created(&other)
                    && self
                        .after
                        .side
                        .bytes(&other)
                        .is_some_and(|text| language.anchors_its_folder(&other, &text))
            };
            folder.entries().map(|(name, _)| paths::join(paths::folder(path), name)).any(anchors)
        };
        let is_whole = !(language.joins_folders() && has_a_lasting_sibling());
        let mut provided = Provisions { is_whole, ..Provisions::default() };
        // A wildcard import names only the folder.
        if matches!(language.unnamed_users(path), Reach::FoldersNamed(_))
            && self.after.side.files_in(paths::folder(path), paths::extension(path)).is_empty()
        {
            provided.is_seen_anywhere = true;
            provided.names.insert(format!("{}.*", paths::name(paths::folder(path))));
        }
        for item in file.all_items() {
            let old = if is_deleted { Some(&item) } else { self.map.items.before(&item) };
            if old.is_some_and(|old| self.stays_in_its_unit(old)) {
                continue;
            }
            provided.names.extend(plain_names(&item).filter(|_| item.parent.is_none()));
            if is_deleted {
                provided.guard_members_of(&item);
            }
        }
        let passed_on = file.imports.iter().filter(|_| language.is_index(path));
        provided.names.extend(passed_on.map(|import| import.name.clone()));
        Some(provided)
    }

    fn provisions_of_an_edit(&self, old: &Rc<File>, new: &Rc<File>) -> Provisions {
        let (language, changed) = (old.language, self.changed_exports(old, new));
        let globs = |file: &'_ File| -> BTreeSet<String> {
            let shared =
                file.imports.iter().filter(|import| language.may_pass_on(import) || file.has_child_files());
            let globs = shared.filter(|import| import.form == Form::Glob && !import.is_local);
            globs.map(|glob| glob.source.clone()).collect()
        };
        let has_lost_something = || {
            let kept: BTreeSet<_> = self.after.resolver(language).exports(new).into_iter().collect();
            !self.before.resolver(language).exports(old).iter().all(|name| kept.contains(name))
        };
        let declarations = old.all_imports().filter(|import| import.form == Form::Declaration);
        let mut children =
            declarations.flat_map(|declaration| self.before.meaning(&declaration, Depth::Shallow));
        let is_a_stray =
            |path: &TreePath| *path != old.path && !language.privileged_users(&old.path, 0).contains(path);
        let mut provided = Provisions {
            is_whole: globs(old) != globs(new) || (language.is_pasted_in(&old.path) && has_lost_something()),
            is_seen_anywhere: children.any(|child| child.path().is_some_and(is_a_stray)),
            ..Provisions::default()
        };
        let mut affects_globs = provided.is_whole;
        for name in changed {
            let items = || old.items_named(&name).iter().map(|index| old.item(*index));
            let arrivals = || new.items_named(&name).iter().map(|index| new.item(*index));
            let imports = || old.imports.iter().chain(&new.imports).filter(|import| import.name == name);
            let is_an_item = items().chain(arrivals()).next().is_some();
            let has_stayed =
                |new: ItemRef| self.map.items.before(&new).is_some_and(|old| self.stays_in_its_unit(old));
            if is_an_item && items().all(|old| self.stays_in_its_unit(&old)) && arrivals().all(has_stayed) {
                continue;
            }
            if is_an_item
                || imports().next().is_none()
                || imports().any(|import| old.language.may_pass_on(import))
            {
                provided.names.insert(plain(&name));
            } else {
                provided.guard(&name, 0);
            }
            affects_globs |= imports().any(|import| import.is_ambient);
        }
        language.glob_endings().iter().filter(|_| affects_globs).for_each(|ending| provided.guard(ending, 0));
        for item in old.all_items().filter(|item| item.parent.is_none()) {
            let rank = |item: &ItemRef| item.visibilities.first().map(|own| own.rank);
            if self.map.items.after(&item).is_some_and(|now| rank(now) != rank(&item)) {
                provided.names.extend(plain_names(&item));
            }
        }
        for item in old.all_items().filter(|item| self.map.moved(item) && !self.stays_in_its_unit(item)) {
            provided.guard_members_of(&item);
            if item.parent.is_none() || self.map.changed_container(&item) {
                provided.names.extend(plain_names(&item));
            }
        }
        provided
    }

    /// The members, the qualified names and the variables of the code that left a file or container.
    fn suspect_what_left(&self, old: &Rc<File>, suspects: &mut Suspects) {
        let module = self.before.resolver(old.language).module_name(&old.path);
        for item in old.all_items() {
            let changed_container = self.map.changed_container(&item);
            if !changed_container && !self.map.left_its_file(&item) {
                continue;
            }
            if !item.binds.is_empty() && (changed_container || item.parent.is_none()) {
                suspects.spellings.insert(format!("{module}.{}", item.full_name()));
            }
            if changed_container && item.label != "type" {
                suspects.members.extend(plain_names(&item));
            }
            let read = item.references.iter().filter_map(|reference| reference.path.first());
            for name in
                read.filter(|name| !old.items_named(name).is_empty() || !old.imports_named(name).is_empty())
            {
                // A patch of this in the old module no longer reaches the code that left.
                suspects.spellings.insert(format!("{module}.{name}"));
                suspects.assignable.extend(old.language.lets_others_assign().then(|| name.clone()));
            }
        }
        let is_gone = || {
            let now = self.after.resolver(old.language).spelling(&old.path, &module);
            now.is_none_or(|(_, now)| now.iter().all(|binding| binding.path().is_none()))
        };
        if self.after.side.file(&old.path).is_err() && is_gone() {
            suspects.spellings.insert(module);
        }
    }

    pub(super) fn changed_exports(&self, old: &Rc<File>, new: &Rc<File>) -> BTreeSet<String> {
        let (before, after) = (self.before.resolver(old.language), self.after.resolver(new.language));
        let (was, is): (BTreeSet<_>, BTreeSet<_>) =
            (before.exports(old).into_iter().collect(), after.exports(new).into_iter().collect());
        let differs = |name: &str| {
            let resolve =
                |depth| (before.binding(old, None, name, depth), after.binding(new, None, name, depth));
            let (was, is, difference) = self.compare(Usage::default(), resolve);
            difference.is_some()
                || was.iter().map(|binding| binding.is_copy).ne(is.iter().map(|binding| binding.is_copy))
        };
        let mut hidden =
            was.difference(&is).filter(|(name, starred)| *starred && is.contains(&(name.clone(), false)));
        if hidden.next().is_some() {
            self.note(format!(
                "{} has a new export list, so a glob import now takes fewer names from it",
                new.path
            ));
        }
        if old.language.is_index(&old.path) {
            let lost = was.difference(&is).filter(|(name, starred)| *starred && is_published(old, name));
            match text::some_of(lost.map(|(name, _)| format!("`{name}`"))) {
                names if names.is_empty() => {}
                names => self
                    .note(format!("{} no longer provides {names} to users outside the repository", old.path)),
            }
        }
        let changed =
            was.symmetric_difference(&is).chain(was.intersection(&is).filter(|(name, _)| differs(name)));
        changed.map(|(name, _)| name.clone()).collect()
    }
}
