//! Which files can have a definition, or an object of it, in their hands.

use std::collections::BTreeSet;
use std::rc::Rc;

use itertools::Itertools;

use super::tree::{Holders, Objects, item_at};
use crate::prover::model::{File, Form, ImportRef, ItemRef, Kind};
use crate::prover::paths;

/// The word that a specifier or an import of the file has.
pub(super) fn module_word(file: &File) -> &str {
    match paths::name(paths::folder(&file.path)) {
        folder if (file.profile.is_index)(&file.path) && !folder.is_empty() => folder,
        _ => paths::stem(&file.path),
    }
}

fn outermost_at(file: &Rc<File>, offset: usize) -> Option<ItemRef> {
    item_at(file, offset).map(|item| file.item(file.outermost(item.id)))
}

impl Objects<'_> {
    /// Those that name the top-level definition around `offset`, or an alias of it.
    pub fn holders(&self, file: &Rc<File>, offset: usize) -> Rc<Holders> {
        let Some(item) = outermost_at(file, offset) else { return Rc::default() };
        self.holders.get(file, item.span.start, || self.find_holders(&item))
    }

    fn find_holders(&self, item: &ItemRef) -> Holders {
        let mut found =
            Holders { files: Vec::new(), words: item.binds.iter().map(|name| name.word.clone()).collect() };
        let leads_to_it = |import: &ImportRef| {
            self.resolver.import(import).iter().any(|binding| binding.item() == Some(item))
        };
        let exports = || item.file.imports.iter().filter(|import| import.form == Form::Export);
        let is_anonymous = exports().any(|export| export.is_anonymous && item.has_word(&export.member));
        let by_module = is_anonymous.then(|| self.spelling(module_word(&item.file))).into_iter().flatten();
        let mut pending: Vec<Rc<File>> =
            by_module.filter(|file| file.all_imports().any(|it| leads_to_it(&it))).collect();
        let named = item.binds.iter().filter(|_| item.kind != Kind::DefaultExport);
        pending.extend(named.flat_map(|name| self.spelling(&name.word)));
        pending.push(Rc::clone(&item.file));
        let mut seen = BTreeSet::new();
        while let Some(file) = pending.pop() {
            if !seen.insert(file.path.clone()) {
                continue;
            }
            for import in
                file.all_imports().filter(|import| import.name != import.member && !import.is_anonymous)
            {
                let may_lead_to_it = is_anonymous || found.words.contains(&import.member);
                if may_lead_to_it && leads_to_it(&import) && found.words.insert(import.name.clone()) {
                    pending.extend(self.spelling(&import.name));
                }
            }
            found.files.push(file);
        }
        found
    }

    /// Those, and the files that name a definition which names it, as one that makes or keeps an object does.
    pub(super) fn near(&self, file: &Rc<File>, offset: usize) -> Vec<Rc<File>> {
        let holders = self.holders(file, offset);
        let names_it = |item: &ItemRef| holders.words.iter().any(|word| item.mentions(word));
        let carriers = holders.files.iter().flat_map(File::all_items).filter(names_it);
        let further = carriers.flat_map(|item| self.holders(&item.file, item.span.start).files.clone());
        holders.files.iter().cloned().chain(further).unique_by(|file| file.path.clone()).collect()
    }
}
