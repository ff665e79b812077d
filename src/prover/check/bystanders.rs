//! The rest of the tree: files that the commit did not touch, but whose names it may have broken.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use bstr::ByteSlice;
use itertools::Itertools;

use super::search::Hits;
use super::suspects::Suspects;
use super::{Checker, Spot, World};
use crate::git::Mode;
use crate::prover::findings::Side;
use crate::prover::language::Depth;
use crate::prover::languages;
use crate::prover::meaning::{Binding, Target};
use crate::prover::outline::{Form, TokenKind};
use crate::prover::paths::{self, TreePath};
use crate::prover::snapshot::{File, ItemRef};
use crate::run::pool;
use crate::text;

/// Files that are parsed together and then let go, so that memory does not grow with their number.
const FILES_PER_BATCH: usize = 32;

impl Checker<'_> {
    pub(super) fn check_bystanders(&self, threads: usize) {
        let suspects = self.suspects();
        if suspects.modules.is_empty()
            && suspects.members.is_empty()
            && self.changes.deleted().next().is_none()
        {
            return;
        }
        let hits = self.search(&suspects, threads);
        hits.iter().for_each(|hit| self.check_build_list(hit.path));
        self.note_old_spellings(&suspects, &hits);
        self.check_unparsed_users(&suspects, &hits);
        self.check_chosen_files(&suspects, &self.choose(&suspects, &hits), threads);
    }

    fn note_old_spellings(&self, suspects: &Suspects, hits: &[Hits]) {
        let mut places: BTreeMap<&str, Vec<String>> = BTreeMap::new();
        for hit in hits {
            for (word, line) in hit.words.iter().filter(|(word, _)| suspects.spellings.contains(**word)) {
                places.entry(word).or_default().push(format!("{}:{line}", hit.path));
            }
        }
        for (spelling, places) in places {
            self.note(format!("the old path `{spelling}` is still spelled in {}", text::some_of(places)));
        }
    }

    /// Scripts without an extension and links to modules are code that nothing outlines.
    fn check_unparsed_users(&self, suspects: &Suspects, hits: &[Hits]) {
        let modules = suspects.modules.iter().filter_map(|(module, names)| {
            languages::of(module).map(|language| (language.handle(module), (module, names, language)))
        });
        let by_handle = modules.into_group_map();
        for hit in hits {
            let is_source = languages::of(hit.path).is_some();
            let is_link =
                is_source && self.after.side.entry(hit.path).is_some_and(|entry| entry.mode == Mode::Symlink);
            if is_source && !is_link {
                continue;
            }
            let bytes = self.after.side.bytes(hit.path).unwrap_or_default();
            let first_line = bytes.lines().next().unwrap_or_default();
            let (is_script, is_untouched) =
                (!is_link && first_line.starts_with(b"#!"), !self.changes.contains(hit.path));
            for &(module, names, language) in
                hit.words.keys().filter_map(|word| by_handle.get(word)).flatten()
            {
                let uses_a_name = names.is_whole && self.changes.is_deleted(module)
                    || !self.changes.is_created(module) && hit.words.keys().any(|word| names.includes(word));
                if is_link && is_untouched && first_line.ends_with_str(paths::name(module)) {
                    self.doubt(
                        Spot::file(Side::After, hit.path),
                        format!("it is another name for {module}, and its importers were not followed"),
                    );
                } else if uses_a_name
                    && (language.is_used_by(module, hit.path, &bytes)
                        || is_script
                            && is_untouched
                            && language.interpreter().is_some_and(|name| first_line.contains_str(name)))
                {
                    self.doubt(
                        Spot::file(Side::After, hit.path),
                        format!("this file may use what left {module}"),
                    );
                }
            }
        }
    }

    fn check_chosen_files(&self, suspects: &Suspects, chosen: &[&TreePath], threads: usize) {
        let store = self.after.side.store;
        for batch in chosen.chunks(FILES_PER_BATCH) {
            let unparsed: Vec<_> = batch.iter().filter_map(|path| self.after.side.unparsed(path)).collect();
            let _kept =
                store.or_fail(pool::map(&unparsed, threads, |(id, language)| store.outline(*id, *language)));
            for path in batch {
                match self.after.side.file(path) {
                    Err(why) => {
                        self.doubt(Spot::file(Side::After, path), format!("it may use what moved, but {why}"))
                    }
                    Ok(file) => {
                        self.check_members_by_name(&self.after, &file, &suspects.members);
                        if !self.changes.contains(path) {
                            self.check_untouched(&file, suspects);
                            [self.before.side, self.after.side].iter().for_each(|side| side.release(path));
                        }
                    }
                }
            }
        }
        for file in self.before.files {
            self.check_members_by_name(&self.before, file, &suspects.members);
        }
    }

    fn check_untouched(&self, new: &Rc<File>, suspects: &Suspects) {
        let Ok(old) = self.before.side.file(&new.path) else { return };
        for (before, after) in old.all_imports().zip(new.all_imports()) {
            if let Some(difference) = self.import_difference(&before, &after) {
                let name = if matches!(after.form, Form::Named | Form::Export) {
                    &after.name
                } else {
                    &after.source
                };
                self.report(self.after.at(new, after.span.start), name, &difference);
            }
        }
        // A broken import would be reported again at each of its uses.
        if self.findings.borrow().residue.iter().any(|residue| *residue.location.path == *new.path) {
            return;
        }
        for (before, after) in old.all_items().zip(new.all_items()) {
            let is_suspect = |word: &String| {
                suspects.modules.iter().any(|(module, provided)| {
                    match provided.is_whole && !self.changes.is_edited(module) {
                        true => new.language.handle(module) == word,
                        false => provided.includes(word),
                    }
                })
            };
            if after.is_unparsed
                && let Some(word) = after
                    .references
                    .iter()
                    .flat_map(|reference| &reference.path)
                    .find(|word| is_suspect(word))
            {
                self.doubt(
                    self.after.at_item(&after),
                    format!("this text mentions `{word}`, and it has a parse error"),
                );
            }
            if after.label == "macro" {
                self.check_macro(&after, suspects);
            }
            self.check_references(&before, &after, &mut Vec::new());
        }
    }

    /// What nothing binds at a macro's definition is looked up wherever the macro is called.
    fn check_macro(&self, definition: &ItemRef, suspects: &Suspects) {
        let has_left = |name: &String| {
            let givers = self.before.files.iter().filter(|file| suspects.modules.contains_key(&file.path));
            givers
                .flat_map(|file| file.members_named(None, name).map(|index| file.item(index)))
                .any(|item| self.map.moved(&item))
        };
        let resolver = self.after.resolver(definition.file.language);
        for used in definition.references.iter().filter(|used| has_left(&used.path[0])) {
            let (name, text) = (&used.path[0], &definition.file.source[used.offset..]);
            let may_be_a_variable =
                name.starts_with(char::is_lowercase) && text.get(name.len()) != Some(&b'(');
            let is_free = |binding: &Binding| matches!(binding.target, Target::Free(_));
            if !may_be_a_variable && resolver.reference(definition, used, Depth::Shallow).iter().any(is_free)
            {
                self.doubt(
                    self.after.at(&definition.file, used.offset),
                    format!("a caller of this macro may have lost `{name}`"),
                );
            }
        }
    }

    /// Without types, any `.name` may mean a member that entered or left a container, and any
    /// other member of that name may override it.
    fn check_members_by_name(&self, world: &World, file: &Rc<File>, members: &BTreeSet<String>) {
        if members.is_empty() {
            return;
        }
        let resolver = world.resolver(file.language);
        let doubt = |offset: usize, name: &str, what: &str| {
            self.doubt(world.at(file, offset), format!("`{name}` changed its container, and {what}"))
        };
        for item in file.all_items() {
            for token in
                item.tokens.iter().filter(|token| matches!(token.kind, TokenKind::Member | TokenKind::Text))
            {
                let name = file.source[token.span()].trim_with(|c| c == '"' || c == '\'').to_str_lossy();
                if members.contains(&*name)
                    && !item.references.iter().any(|resolved| resolved.offset == token.start as usize)
                {
                    doubt(token.start as usize, &name, "this may be a use of it");
                }
            }
            for reference in item
                .references
                .iter()
                .filter(|reference| reference.path.iter().skip(1).any(|name| members.contains(name)))
            {
                let meaning = resolver.reference(&item, reference, Depth::Full);
                let unresolved = meaning
                    .iter()
                    .filter(|binding| binding.item().is_some())
                    .flat_map(|binding| &binding.rest);
                unresolved
                    .filter(|name| members.contains(*name))
                    .for_each(|name| doubt(reference.offset, name, "this may be a use of it"));
            }
            let has_moved =
                if world.which == Side::Before { self.map.moved(&item) } else { self.map.arrived(&item) };
            if !has_moved
                && !file.language.resolves_overrides()
                && item.container().is_some_and(|container| !container.is_plain_container)
            {
                let shared = item.binds.iter().filter(|name| members.contains(*name));
                shared.for_each(|name| doubt(item.span.start, name, "this member may override it"));
            }
        }
    }
}
