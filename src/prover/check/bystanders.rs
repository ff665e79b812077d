//! The rest of the tree: files that the commit did not touch, but whose names it may have broken.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use aho_corasick::AhoCorasick;
use bstr::ByteSlice;

use super::build_lists::is_build_file;
use super::suspects::Suspects;
use super::{Checker, Spot, World};
use crate::git::{Entry, Mode};
use crate::prover::findings::Side;
use crate::prover::language::Depth;
use crate::prover::outline::{Form, TokenKind};
use crate::prover::paths::{self, TreePath};
use crate::prover::snapshot::File;
use crate::prover::writer::is_word_byte;
use crate::prover::{languages, limits, store};
use crate::run::pool;
use crate::text;

/// Not worth searching for old paths.
const BINARY_EXTENSIONS: [&str; 16] = [
    "png", "jpg", "jpeg", "gif", "ico", "pdf", "zip", "gz", "jar", "woff", "woff2", "ttf", "mp4", "bin",
    "so", "exe",
];
/// Files for each task of the search: enough to hide the pool's overhead.
const FILES_PER_TASK: usize = 32;

/// The suspect words that one file contains, each with its first line.
struct Hits<'a> {
    path: &'a TreePath,
    words: BTreeMap<&'a str, usize>,
    assigns: bool,
}

impl Checker<'_> {
    pub(super) fn check_bystanders(&self, threads: usize) {
        let suspects = self.suspects();
        if suspects.modules.is_empty()
            && suspects.members.is_empty()
            && self.changes.deleted().next().is_none()
        {
            return;
        }
        let Some(listing) = self.after.side.listing() else {
            return self.doubt(
                Spot::file(Side::After, ""),
                format!("the tree has more than {} entries", limits::TREE_ENTRIES),
            );
        };
        let store = self.after.side.store;
        let is_text = |path: &str| !BINARY_EXTENSIONS.contains(&paths::extension(path));
        let mut readable: Vec<&(TreePath, Entry)> =
            listing.iter().filter(|(path, entry)| entry.mode != Mode::Submodule && is_text(path)).collect();
        store.repository.prefetch(readable.iter().map(|(_, entry)| entry.id));
        // Clones often leave out large data and vendored files, which could only have added a note.
        readable.retain(|(path, entry)| {
            let is_vendored = path.split('/').any(|part| matches!(part, "vendor" | "node_modules"));
            let may_be_absent =
                is_vendored || (languages::of(path).is_none() && entry.is_regular() && !is_build_file(path));
            let is_absent = may_be_absent
                && !store.repository.has_locally(entry.id)
                && store.repository.blob(entry.id, 0).is_err();
            if is_absent {
                self.note(format!("{path} is not in this clone, so it was not searched"));
            }
            !is_absent
        });
        for (path, _) in
            listing.iter().filter(|(path, entry)| entry.mode == Mode::Symlink && !self.changes.contains(path))
        {
            self.check_link(path, path);
        }

        let words = suspects.words();
        let Ok(searcher) = AhoCorasick::new(&words) else {
            return self.doubt(Spot::file(Side::After, ""), "the commit moves too many names to search for");
        };
        let search = |(path, entry): &&'_ (TreePath, Entry)| -> Option<(BTreeMap<&str, usize>, bool)> {
            match store.blob(entry.id) {
                // A service file's name is that of a class.
                Some(bytes) if path.contains("/services/") && languages::of(path).is_none() => {
                    Some(find_words(
                        &searcher,
                        &words,
                        &[&bytes, b"\n".as_slice(), path.as_bytes()].concat(),
                        &suspects.assignable,
                    ))
                }
                Some(bytes) => Some(find_words(&searcher, &words, &bytes, &suspects.assignable)),
                None if languages::of(path).is_some() => None,
                None => Some(Default::default()),
            }
        };
        let tasks: Vec<_> = readable.chunks(FILES_PER_TASK).collect();
        let found =
            store.or_fail(pool::map(&tasks, threads, |files| files.iter().map(search).collect::<Vec<_>>()));
        let mut hits = Vec::new();
        for ((path, entry), found) in readable.iter().zip(found.into_iter().flatten()) {
            let found = found.or_else(|| {
                // Too large to parse, but it can still be ruled out.
                let bytes = store.or_fail(store.repository.blob(entry.id, limits::SEARCHED_FILE_BYTES))?;
                Some(find_words(&searcher, &words, &bytes, &suspects.assignable))
            });
            match found {
                Some((words, assigns)) => {
                    hits.extend((!words.is_empty()).then_some(Hits { path, words, assigns }))
                }
                None => self.doubt(
                    Spot::file(Side::After, path),
                    format!("it may use what moved, but {}", store::too_large()),
                ),
            }
        }
        hits.iter().for_each(|hit| self.check_build_list(hit.path));
        self.note_old_spellings(&suspects, &hits);
        self.check_unparsed_users(&suspects, &hits);
        self.check_suspect_files(&suspects, &hits, threads);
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
        for hit in hits {
            let (bytes, entry) =
                (self.after.side.bytes(hit.path).unwrap_or_default(), self.after.side.entry(hit.path));
            let first_line = bytes.lines().next().unwrap_or_default();
            let is_link =
                entry.is_some_and(|entry| entry.mode == Mode::Symlink) && languages::of(hit.path).is_some();
            let is_script = first_line.starts_with(b"#!") && languages::of(hit.path).is_none();
            let may_be_a_user = is_link || languages::of(hit.path).is_none();
            let is_untouched = !self.changes.contains(hit.path);
            for (module, names) in suspects.modules.iter().filter(|_| may_be_a_user) {
                let Some(language) =
                    languages::of(module).filter(|language| hit.words.contains_key(language.handle(module)))
                else {
                    continue;
                };
                let uses_a_name = names.as_ref().map_or(self.changes.is_deleted(module), |names| {
                    hit.words.keys().any(|word| names.contains(*word))
                });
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

    fn check_suspect_files(&self, suspects: &Suspects, hits: &[Hits], threads: usize) {
        let sources: Vec<&Hits> = hits
            .iter()
            .filter(|hit| {
                self.after.side.entry(hit.path).is_some_and(Entry::is_regular)
                    && languages::of(hit.path).is_some()
            })
            .collect();
        let mut by_word: BTreeMap<&str, Vec<&Hits>> = BTreeMap::new();
        for hit in &sources {
            hit.words.keys().for_each(|word| by_word.entry(word).or_default().push(hit));
        }
        let containing = |word: &str| by_word.get(word).into_iter().flatten().copied();
        let family = |hit: &Hits| languages::of(hit.path).map(|language| language.family());
        let is_involved =
            |hit: &&Hits| self.before.files.iter().any(|file| Some(file.language.family()) == family(hit));
        let mut chosen: BTreeSet<&TreePath> = suspects
            .members
            .iter()
            .flat_map(|name| containing(name))
            .filter(is_involved)
            .map(|hit| hit.path)
            .collect();
        for (word, own) in &suspects.assets {
            let embeds = |hit: &&Hits| {
                family(hit) != *own && languages::of(hit.path).is_some_and(|language| language.embeds_files())
            };
            chosen.extend(containing(word).filter(embeds).map(|hit| hit.path));
        }
        for (module, names) in &suspects.modules {
            let Some(language) = languages::of(module) else { continue };
            let handle = language.handle(module);
            let near = sources.iter().copied().filter(|hit| language.reaches_unnamed(hit.path, module));
            let is_kin = |hit: &&Hits| family(hit) == Some(language.family());
            let reaching: Vec<&Hits> = containing(handle).chain(near).filter(is_kin).collect();
            let Some(names) = names else {
                chosen.extend(reaching.iter().map(|hit| hit.path));
                continue;
            };
            let uses_a_name = |hit: &&Hits| hit.assigns || hit.words.keys().any(|word| names.contains(*word));
            let relays = |hit: &&Hits| {
                self.after.side.bytes(hit.path).is_none_or(|bytes| language.may_relay(&bytes, handle))
            };
            let takes_it_whole = |hit: &&&Hits| {
                self.after
                    .side
                    .bytes(hit.path)
                    .is_some_and(|bytes| language.is_used_by(module, hit.path, &bytes))
            };
            chosen.extend(reaching.iter().filter(takes_it_whole).map(|hit| hit.path));
            let is_relayed = reaching.iter().any(relays);
            chosen.extend(
                if is_relayed { &sources } else { &reaching }
                    .iter()
                    .copied()
                    .filter(is_kin)
                    .filter(uses_a_name)
                    .map(|hit| hit.path),
            );
        }

        let store = self.after.side.store;
        let unparsed: Vec<_> = chosen
            .iter()
            .filter_map(|path| Some((self.after.side.entry(path)?.id, languages::of(path)?)))
            .collect();
        store.or_fail(pool::map(&unparsed, threads, |(id, language)| drop(store.outline(*id, *language))));
        for path in chosen {
            match self.after.side.file(path) {
                Err(why) => {
                    self.doubt(Spot::file(Side::After, path), format!("it may use what moved, but {why}"))
                }
                Ok(file) => {
                    self.check_members_by_name(&self.after, &file, &suspects.members);
                    if !self.changes.contains(path) {
                        self.check_untouched(&file, suspects);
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
                suspects.modules.iter().any(|(module, names)| {
                    names
                        .as_ref()
                        .map_or_else(|| new.language.handle(module) == word, |names| names.contains(word))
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
            self.check_references(&before, &after, &mut Vec::new());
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

/// The whole words of `words` in `text`, and whether it assigns to a member named in `assignable`.
fn find_words<'a>(
    searcher: &AhoCorasick,
    words: &[&'a str],
    text: &[u8],
    assignable: &BTreeSet<String>,
) -> (BTreeMap<&'a str, usize>, bool) {
    let (mut found, mut assigns) = (BTreeMap::new(), false);
    let (mut line, mut counted) = (1, 0);
    for hit in searcher.find_overlapping_iter(text) {
        let (preceding, following) = (text[..hit.start()].last(), &text[hit.end()..]);
        if preceding.into_iter().chain(following.first()).any(|byte| is_word_byte(*byte) && byte.is_ascii()) {
            continue;
        }
        let word = words[hit.pattern().as_usize()];
        found.entry(word).or_insert_with(|| {
            line += text[counted..hit.end()].find_iter("\n").count();
            counted = hit.end();
            line
        });
        let operator = following.trim_ascii_start();
        let is_assigned = preceding == Some(&b'.')
            && operator.iter().take(3).any(|byte| *byte == b'=')
            && !operator.starts_with(b"==");
        assigns |= (is_assigned || matches!(preceding, Some(b'"' | b'\''))) && assignable.contains(word);
    }
    (found, assigns)
}
