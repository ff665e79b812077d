//! Names that only a tool or an outside package could ask for.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::super::checker::Checker;
use crate::prover::model::{File, Form, Import, Naming};
use crate::prover::words::has_word;
use crate::text;

impl Checker<'_> {
    /// What the module at `path` exported by a statement and no longer does, although no code took it. Code that
    /// did had to change too.
    pub(super) fn unclaimed_exports(&self, path: &str) -> BTreeSet<String> {
        let Some(old) = self.before.files.iter().find(|old| *old.path == *path) else {
            return BTreeSet::new();
        };
        let new = self.map.path(&old.path).and_then(|path| self.after.side.file(&path).ok());
        let kept = new.map(|new| self.after.resolver(new.profile).exports(&new)).unwrap_or_default();
        let kept: FxHashSet<&str> = kept.iter().map(|own| &*own.name.word).collect();
        let is_claimed = |export: &Import| {
            let word = if export.is_anonymous { old.profile.short_name(path) } else { &export.name };
            self.before.files.iter().any(|other| other.path != old.path && has_word(&other.source, word))
        };
        let is_lost = |export: &&Import| {
            export.form == Form::Export && !export.relays_everything() && !kept.contains(&*export.name)
        };
        let lost = old.imports.iter().filter(is_lost).filter(|export| !is_claimed(export));
        let mut names: BTreeSet<String> = lost.map(|export| export.name.clone()).collect();
        // What a manifest promises is judged with the manifest.
        for export in self.before.resolver(old.profile).exports(old).iter().filter(|it| it.promise.is_some())
        {
            names.remove(&export.name.word);
        }
        names
    }

    /// Where nothing in the tree shows such a user, it is assumed that there is none.
    pub(super) fn note_outside_users(&self) {
        for old in self.before.files.iter().filter(|old| !old.profile.is_index(&old.path)) {
            let names =
                text::some_of(self.unclaimed_exports(&old.path).iter().map(|name| format!("`{name}`")));
            if !names.is_empty() {
                self.note(format!(
                    "nothing imported {names} from {}; it is assumed that no tool asks for that there",
                    old.path
                ));
            }
        }
        let new_name = |file: &File| {
            let (profile, path) = (file.profile, &file.path);
            let is_importable = profile.has_dotted_names
                && profile.naming == Naming::ByImport
                && self.changes.is_created(path)
                && !(profile.is_entry_point)(path);
            let name = is_importable.then(|| self.after.module_name(path))?;
            let earlier = self.map.earlier_path(path).map(|path| self.before.module_name(&path));
            (!name.contains('.') && earlier.as_ref() != Some(&name)).then(|| format!("`{name}`"))
        };
        let names = text::some_of(self.after.files.iter().filter_map(|file| new_name(file)));
        if !names.is_empty() {
            self.note(format!(
                "it is assumed that no outside package imports another module by the new top-level name {names}"
            ));
        }
    }
}
