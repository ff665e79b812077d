//! What a file offers to users that the repository does not show.

use std::collections::BTreeSet;
use std::rc::Rc;

use itertools::Itertools;

use super::checker::Checker;
use super::world::Spot;
use crate::prover::findings::Side;
use crate::prover::model::{Access, File, Form, Import, Taker};
use crate::prover::resolve::Export;
use crate::text;

/// Whether a file offers a name on purpose.
fn is_published(file: &File, word: &str) -> bool {
    let is_offered = |import: &Import| import.form == Form::Export || import.access() == Access::Public;
    file.imports.iter().any(|import| import.name == word && is_offered(import))
        || file.members_named(None, word).any(|id| file.items[id].access() == Access::Public)
}

impl Checker<'_> {
    pub(super) fn check_exports(&self) {
        for old in self.before.files {
            self.check_promises(old);
            let Ok(new) = self.after.side.file(&old.path) else { continue };
            if old.profile.is_index(&old.path)
                || new.imports.iter().any(|import| import.form == Form::ExportList)
            {
                self.check_exports_of(old, &new);
            }
        }
    }

    /// An entry of a package, or a route, has users that no search finds.
    pub(super) fn check_promises(&self, old: &Rc<File>) {
        let promised = |exports: Vec<Export>| -> BTreeSet<_> {
            exports.into_iter().filter_map(|export| Some((export.promise?, export.name))).collect()
        };
        let was = promised(self.before.resolver(old.profile).exports(old));
        let now = self.map.path(&old.path).filter(|_| !was.is_empty());
        let new = now.and_then(|path| self.after.side.file(&path).ok());
        let is = new.map(|new| promised(self.after.resolver(new.profile).exports(&new))).unwrap_or_default();
        let Some((promise, _)) = was.difference(&is).next() else { return };
        let names = text::some_of(was.difference(&is).map(|(_, name)| format!("`{name}`")));
        // What an entry only passes on by a glob is not promised by name.
        if promise.taker == Taker::Tool
            || (promise.taker == Taker::Installers && self.changes.contains(&old.path))
        {
            self.refuse(
                Spot::file(Side::Before, &old.path),
                format!("{} no longer provides {names}", promise.role),
            );
        } else {
            self.note(format!("{} no longer provides {names} to users outside the repository", old.path));
        }
    }

    fn check_exports_of(&self, old: &Rc<File>, new: &Rc<File>) {
        let before = self.before.resolver(old.profile);
        let (was, is) = (
            BTreeSet::from_iter(before.exports(old)),
            BTreeSet::from_iter(self.after.resolver(new.profile).exports(new)),
        );
        let lost = || was.difference(&is).filter(|export| export.is_taken_by_globs);
        let is_hidden = |export: &&Export| {
            is.contains(&Export { is_taken_by_globs: false, ..(*export).clone() })
                && before
                    .binding(old, None, &export.name)
                    .iter()
                    .any(|binding| binding.item().is_some_and(|item| !self.map.moved(item)))
        };
        if let Some(hidden) = lost().find(is_hidden) {
            let reason =
                format!("its export list leaves out `{}`, which a glob import took from it", hidden.name);
            self.refuse(Spot::file(Side::After, &new.path), reason);
        }
        let is_withdrawn = |word: &str| is_published(old, word) && !is_published(new, word);
        let published =
            lost().filter(|export| old.profile.is_index(&old.path) && is_withdrawn(&export.name.word));
        let names = text::some_of(published.map(|export| format!("`{}`", export.name)).dedup());
        if !names.is_empty() {
            self.note(format!("{} no longer provides {names} to users outside the repository", old.path));
        }
    }
}
