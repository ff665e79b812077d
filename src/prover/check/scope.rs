//! The names whose meaning a commit can have changed. Any other may be left unresolved where it
//! leads into an untouched file, which saves parsing that file.
//!
//! A name that a changed file binds just as it did before is not among them, since that binding is
//! itself checked.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::{Checker, Claim, Correspondence};
use crate::prover::language::Scope;
use crate::prover::outline::{Form, Import};
use crate::prover::snapshot::{File, ItemRef};
use crate::prover::writer::qualified_words;

pub(super) fn of(claim: &Claim, map: &Correspondence) -> Scope {
    let mut scope = Scope::default();
    for path in claim.changes.before.keys().chain(claim.changes.after.keys()) {
        if !claim.changes.is_edited(path) {
            let words = qualified_words(path.as_bytes(), 0..path.len(), "/");
            scope.add(words.into_iter().flat_map(|(_, words)| words));
        }
        scope.paths.insert(path.clone());
    }

    let has_stayed = |old: &ItemRef, new: &ItemRef| {
        let same_visibility =
            old.visibilities.iter().map(|own| &own.text).eq(new.visibilities.iter().map(|own| &own.text));
        !map.moved(old) && old.binds == new.binds && same_visibility
    };
    let items = |files: &[Rc<File>]| files.iter().flat_map(File::all_items).collect::<Vec<_>>();
    let (mut old, mut new) = (items(claim.before.files), items(claim.after.files));
    old.retain(|old| !map.items.after(old).is_some_and(|new| has_stayed(old, new)));
    new.retain(|new| !map.items.before(new).is_some_and(|old| has_stayed(old, new)));
    for item in old.iter().chain(&new) {
        let names = item.binds.iter().chain(item.visibilities.iter().map(|own| &own.name));
        scope.add(names.cloned());
    }

    let [old, new] = [claim.before.files, claim.after.files].map(|files| {
        let shared = |file: &'_ Rc<File>| -> Vec<_> {
            let has_children = file.has_child_files();
            let imports =
                file.imports.iter().filter(|import| has_children || file.language.may_pass_on(import));
            imports.map(|import| (file.path.clone(), effect(import))).collect()
        };
        files.iter().flat_map(shared).collect::<FxHashSet<_>>()
    });
    scope.add(old.symmetric_difference(&new).map(|(_, ([name, ..], _))| name.clone()));
    // Where a name is bound twice, the order decides.
    for file in claim.before.files.iter().chain(claim.after.files) {
        let is_contested = |name: &&str| file.imports_named(name).len() + file.items_named(name).len() > 1;
        scope.add(
            file.imports.iter().map(|import| import.name.as_str()).filter(is_contested).map(str::to_owned),
        );
    }
    scope
}

impl Checker<'_> {
    /// A glob or an export list can change a name that no changed line spells.
    pub(super) fn widen_scope(&self) {
        let has_one = |file: &File| {
            let is_unnamed = |import: &Import| matches!(import.form, Form::Glob | Form::Export);
            file.imports.iter().any(|import| is_unnamed(import) && import.namespace.is_empty())
        };
        for old in self.before.files {
            if let Some(new) = self.after.side.file(&old.path).ok().filter(|new| has_one(old) || has_one(new))
            {
                self.after.scope.add(self.changed_exports(old, &new));
            }
        }
    }
}

/// All that an import does, with its name first.
fn effect(import: &Import) -> ([String; 6], [u8; 4]) {
    let Import { name, source, member, namespace, condition, exposure, .. } = import;
    let kind =
        [import.form as u8, import.is_local.into(), import.is_certain.into(), import.is_type_only.into()];
    ([name, source, member, namespace, condition, exposure].map(String::clone), kind)
}
