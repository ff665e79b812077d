//! What a commit may have broken in files that it did not touch.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::Checker;
use super::names::Usage;
use crate::prover::languages;
use crate::prover::paths::{self, TreePath};
use crate::prover::snapshot::File;

/// What to look for.
#[derive(Default)]
pub struct Suspects {
    /// For each changed file, the names that it provides differently. `None` is all of them.
    pub modules: BTreeMap<TreePath, Option<BTreeSet<String>>>,
    /// Names of members that entered or left a container.
    pub members: BTreeSet<String>,
    /// The names in files that were created or deleted.
    pub provided: BTreeSet<String>,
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
            .flatten()
            .flatten()
            .chain(&self.members)
            .chain(&self.spellings)
            .chain(&self.assignable)
            .chain(&self.provided)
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

impl Checker<'_> {
    pub(super) fn suspects(&self) -> Suspects {
        let mut suspects = Suspects::default();
        for (path, _) in self.changes.deleted().chain(self.changes.created()) {
            suspects.modules.extend(languages::of(path).map(|_| (path.clone(), None)));
        }
        suspects.spellings.extend(self.changes.deleted().map(|(path, _)| path.to_string()));
        for (path, _) in self.changes.deleted() {
            let words = [paths::name(path), paths::stem(path), paths::name(paths::folder(path))];
            let family = languages::of(path).map(|language| language.family());
            suspects.assets.extend(
                words
                    .into_iter()
                    .take(if family.is_some() { 1 } else { 3 })
                    .map(|word| (word.to_owned(), family)),
            );
        }
        for file in self
            .before
            .files
            .iter()
            .chain(self.after.files)
            .filter(|file| suspects.modules.contains_key(&file.path))
        {
            suspects.provided.extend(
                file.items
                    .iter()
                    .filter(|item| item.parent.is_none())
                    .flat_map(|item| item.binds.iter().map(|name| plain(name))),
            );
            suspects.provided.extend(
                file.imports
                    .iter()
                    .filter(|_| file.language.is_index(&file.path))
                    .map(|import| import.name.clone()),
            );
        }
        for old in self.before.files {
            let module = self.before.resolver(old.language).module_name(&old.path);
            let left: Vec<_> = old
                .all_items()
                .filter(|item| self.map.left_its_file(item) || self.map.changed_container(item))
                .collect();
            let named = left.iter().filter(|item| item.parent.is_none() || self.map.changed_container(item));
            suspects.spellings.extend(
                named
                    .filter(|item| !item.binds.is_empty())
                    .map(|item| format!("{module}.{}", item.full_name())),
            );
            suspects.members.extend(
                left.iter()
                    .filter(|item| self.map.changed_container(item) && item.label != "type")
                    .flat_map(|item| item.binds.iter().map(|name| plain(name))),
            );
            let read =
                left.iter().flat_map(|item| &item.references).filter_map(|reference| reference.path.first());
            let own: Vec<&String> = read
                .filter(|name| !old.items_named(name).is_empty() || !old.imports_named(name).is_empty())
                .collect();
            let moved = old.all_items().filter(|item| self.map.moved(item));
            let guarded: Vec<String> = moved
                .flat_map(|item| {
                    item.visibilities
                        .iter()
                        .filter(|member| member.rank < 3)
                        .map(|member| plain(&member.name))
                        .collect::<Vec<_>>()
                })
                .collect();
            suspects.provided.extend(guarded.iter().cloned());
            // A patch of one of these in the old module no longer reaches the code that left.
            suspects.spellings.extend(own.iter().map(|name| format!("{module}.{name}")));
            suspects.assignable.extend(own.into_iter().cloned());
            match self.after.side.file(&old.path) {
                Ok(new) => {
                    let mut names = self.changed_exports(old, &new);
                    names.extend(guarded);
                    let moved = old.all_items().filter(|item| {
                        self.map.moved(item) && (item.parent.is_none() || self.map.changed_container(item))
                    });
                    names.extend(
                        moved.flat_map(|item| item.binds.iter().map(|name| plain(name)).collect::<Vec<_>>()),
                    );
                    if !names.is_empty() || !left.is_empty() {
                        suspects.modules.insert(old.path.clone(), Some(names));
                    }
                }
                Err(_)
                    if self
                        .after
                        .resolver(old.language)
                        .spelling(&old.path, &module)
                        .is_none_or(|(_, now)| now.iter().all(|binding| binding.path().is_none())) =>
                {
                    suspects.spellings.insert(module);
                }
                Err(_) => {}
            }
        }
        suspects.spellings.retain(|spelling| spelling.contains(['.', '/']));
        suspects
    }

    fn changed_exports(&self, old: &Rc<File>, new: &Rc<File>) -> BTreeSet<String> {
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
        let changed =
            was.symmetric_difference(&is).chain(was.intersection(&is).filter(|(name, _)| differs(name)));
        changed.map(|(name, _)| plain(name)).collect()
    }
}
