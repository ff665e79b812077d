//! Which code can have a definition, or an object of it, in its hands.

use std::collections::BTreeSet;
use std::rc::Rc;

use itertools::Itertools;

use super::tree::{Holders, Objects, item_at};
use crate::prover::model::{Binding, File, Form, ImportRef, ItemRef, Kind, Reference, Resolution};
use crate::prover::paths;

/// The word that a specifier or an import of the file has.
pub fn module_word(file: &File) -> &str {
    match paths::name(paths::folder(&file.path)) {
        folder if (file.profile.is_index)(&file.path) && !folder.is_empty() => folder,
        _ => paths::stem(&file.path),
    }
}

pub(super) fn outermost_at(file: &Rc<File>, offset: usize) -> Option<ItemRef> {
    item_at(file, offset).map(|item| file.item(file.outermost(item.id)))
}

fn leads_to(binding: &Binding, item: &ItemRef) -> bool {
    binding.item().is_some_and(|own| own.file.path == item.file.path && own.file.outermost(own.id) == item.id)
}

impl Objects<'_> {
    /// The users of the top-level definition around `offset`.
    pub fn holders(&self, file: &Rc<File>, offset: usize) -> Rc<Holders> {
        let Some(item) = outermost_at(file, offset) else { return Rc::default() };
        self.known.holders.get(file, item.span.start, || {
            let (spellers, words) = self.spellers_of(&item);
            let may_lead_to_it =
                |it: &Binding| leads_to(it, &item) || matches!(it.target, Resolution::Unknown(_));
            let uses_it = |user: &ItemRef| {
                let is_spelled = |used: &&Reference| used.path.iter().any(|word| words.contains(word));
                let mut uses = user.references.iter().filter(is_spelled).unique_by(|used| &used.path);
                uses.any(|used| self.resolver.reference(user, used).iter().any(may_lead_to_it))
            };
            let items = spellers.iter().flat_map(File::all_items).filter(uses_it).collect_vec();
            let files = [&item].into_iter().chain(&items).map(|it| Rc::clone(&it.file));
            Holders { files: files.unique_by(|file| file.path.clone()).collect(), items, words }
        })
    }

    /// The files that spell the item's names or their aliases, and those words.
    fn spellers_of(&self, item: &ItemRef) -> (Vec<Rc<File>>, BTreeSet<String>) {
        let mut words: BTreeSet<String> = item.binds.iter().map(|name| name.word.clone()).collect();
        let leads_to_it =
            |import: &ImportRef| self.resolver.import(import).iter().any(|it| leads_to(it, item));
        let mut exports = item.file.imports.iter().filter(|import| import.form == Form::Export);
        let is_anonymous = exports.any(|export| export.is_anonymous && item.has_word(&export.member));
        let by_module = is_anonymous.then(|| self.spelling(module_word(&item.file))).into_iter().flatten();
        let by_name =
            words.iter().filter(|_| item.kind != Kind::DefaultExport).flat_map(|it| self.spelling(it));
        let mut pending = by_module.chain(by_name).chain([Rc::clone(&item.file)]).collect_vec();
        let (mut files, mut seen) = (Vec::new(), BTreeSet::new());
        while let Some(file) = pending.pop() {
            if !seen.insert(file.path.clone()) {
                continue;
            }
            for import in file.all_imports().filter(|it| it.name != it.member && !it.is_anonymous) {
                let may_lead_to_it = words.contains(&import.member)
                    || (is_anonymous && import.source.contains(module_word(&item.file)));
                if may_lead_to_it && leads_to_it(&import) && words.insert(import.name.clone()) {
                    pending.extend(self.spelling(&import.name));
                }
            }
            files.push(file);
        }
        (files, words)
    }
}
