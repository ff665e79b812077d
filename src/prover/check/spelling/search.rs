//! Searches the tree for text that the commit left as it was, and that no longer leads where it led.

use std::collections::BTreeMap;
use std::rc::Rc;

use bstr::ByteSlice;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::super::checker::Checker;
use super::super::world::{Spot, excerpt};
use super::cues::Cues;
use super::staleness::Judge;
use crate::prover::findings::Side;
use crate::prover::model::{Copying, File, ItemRef, Load, TokenKind};
use crate::prover::paths::{self, TreePath};
use crate::prover::project::texts::{
    Built, Medium, Passage, Phrase, SIGNS_OF_A_RUN_DOCUMENT, may_build_paths, may_list_a_folder, may_patch,
    runs_documents,
};
use crate::prover::resolve::Hits;
use crate::prover::tree::searchable;
use crate::text;

/// The search of one commit's tree.
struct Search<'s, 'a> {
    checker: &'s Checker<'a>,
    hits: &'s [&'s Hits],
    /// Those of the file in hand.
    cues: Cues<'s>,
    /// Where prose has each stale phrase.
    notes: BTreeMap<String, Vec<String>>,
}

impl Checker<'_> {
    pub(in super::super) fn check_spellings(&self, hits: &[&Hits]) {
        let mut search = Search { checker: self, hits, cues: Cues::default(), notes: BTreeMap::new() };
        let mut files: BTreeMap<TreePath, Vec<&str>> =
            self.changes.after.keys().map(|path| (path.clone(), Vec::new())).collect();
        for hit in hits {
            let cues: Vec<&str> = hit
                .words
                .keys()
                .filter(|word| self.suspects.spellings.contains(*word))
                .filter(|word| hit.profile.is_none() || !self.is_a_cue_for_scripts(word))
                .map(String::as_str)
                .collect();
            files.extend((!cues.is_empty()).then(|| (hit.path.clone(), cues)));
        }
        for folder in self.folders_of_other_files() {
            let beside =
                self.after.side.files_in(folder, "").into_iter().filter(|path| self.profile(path).is_some());
            beside.for_each(|path| _ = files.entry(path.into()).or_default());
        }
        for (path, cues) in &files {
            self.check_build_list(path);
            search.cues = Cues::new(cues.clone());
            search.file(path);
        }
        let has_a_sign = |hit: &&&Hits| hit.words.keys().any(|word| self.suspects.signs.contains(word));
        for path in hits.iter().filter(has_a_sign).map(|hit| &hit.path).chain(files.keys()).unique() {
            let source = self.after.side.bytes(path).unwrap_or_default();
            self.check_selectors(path, &source);
            self.check_test_filters(path, &source);
            self.check_folders_of_scripts(path, &source);
        }
        for (word, places) in search.notes {
            self.note(format!("the old path `{word}` is still spelled in {}", text::some_of(places)));
        }
        for (slots, path, line) in self.spelling.repatched.take() {
            if let Some(reader) = self.parted_reader(&slots, hits) {
                let reason = format!("a patch of `{}` here reaches {reader} on one side only", slots[1].1);
                self.refuse(Spot::line(Side::After, &path, line, b""), reason);
            }
        }
        self.check_unspelled_places();
        self.check_linking();
        self.check_build_rules();
        self.check_commands();
        self.check_data_of_units();
        self.note_outside_users();
    }

    fn origin_of_a_copy(&self, after: &ItemRef) -> Option<ItemRef> {
        let givers = self.map.givers(&after.file.path).filter(|_| after.copying != Copying::Never);
        let files: Vec<Rc<File>> = givers.filter_map(|giver| self.before.side.file(giver).ok()).collect();
        files.iter().flat_map(File::all_items).find(|before| self.are_twins(before, after))
    }
}

impl Search<'_, '_> {
    /// The phrases that may be stale. In text that changed its folder, any may.
    fn phrases<'t>(&self, from: &str, passage: &Passage<'t>) -> Vec<Phrase<'t>> {
        let has_moved = paths::folder(from) != paths::folder(passage.file);
        let lines: Vec<Passage> =
            passage.lines().filter(|line| has_moved || self.cues.are_in(line.text())).collect();
        let phrases = lines.iter().flat_map(Passage::phrases);
        phrases.filter(|phrase| has_moved || self.cues.are_in(phrase.at.text())).collect()
    }

    fn file(&mut self, path: &TreePath) {
        let checker = self.checker;
        let is_regular = checker.after.side.entry(path).is_some_and(|entry| entry.is_regular());
        let Some(bytes) = checker.after.side.bytes(path).filter(|_| is_regular) else { return };
        let source = searchable(&bytes);
        checker.check_odd_names(path, &source, &self.cues.all);
        checker.check_stored_objects(path, &source);
        checker.check_enumerated_packages(path, &source, &self.cues.all);
        if checker.profile(path).is_some() && !checker.changes.contains(path) {
            // Parsing costs more than a first look, which takes all of the file for a string.
            let (code, may_build) = (Passage::whole(path, &source, Medium::Code), may_build_paths(&source));
            let is_suspect = |phrase: &Phrase| {
                let may_be_a_part =
                    may_build && phrase.is_a_whole_string() && checker.is_near_a_renamed_file(phrase);
                may_be_a_part || self.staleness_of(path, phrase).is_some()
            };
            // Where an import leads is a matter of names.
            let summary = checker.after.side.summary(path).unwrap_or_default();
            let is_a_load = |phrase: &Phrase| {
                let start = phrase.at.span.start;
                let is_on_its_line =
                    |load: &Load| source.get(load.offset..start).is_some_and(|it| !it.contains(&b'\n'));
                let is_its_source = |load: &Load| {
                    let before = source.get(load.offset..start).unwrap_or_default();
                    load.source.trim_matches(['"', '<', '>']).as_bytes() == phrase.at.text()
                        && !before.contains_str(phrase.at.text())
                };
                summary
                    .loads
                    .iter()
                    .any(|load| !load.is_embedded && is_on_its_line(load) && is_its_source(load))
            };
            let has_given = |old: &Rc<File>| {
                checker.map.receivers(&old.path).next().is_some()
                    && self.cues.all.contains(&old.profile.short_name(&old.path))
            };
            let may_assign =
                || checker.before.files.iter().any(|old| old.profile.lets_others_assign && has_given(old));
            let may_list =
                || may_build && (may_list_a_folder(&source) || source.contains_str("import_module"));
            if !(may_assign() && may_patch(&source)
                || may_list()
                || self.phrases(path, &code).iter().filter(|it| !is_a_load(it)).any(is_suspect))
            {
                return;
            }
        }
        if let Ok(file) = checker.after.side.file(path) {
            return self.source_file(&file);
        }
        let Some(from) = checker.map.earlier_path(path).filter(|_| !source.contains(&0)) else { return };
        let earlier = checker.before.side.bytes(&from).unwrap_or_default();
        let medium = if checker.profile(path).is_some() { Medium::Code } else { Medium::of(path, &source) };
        let passage = Passage::whole(path, &source, medium);
        self.passages(
            &[Passage::whole(&from, &searchable(&earlier), medium)],
            std::slice::from_ref(&passage),
        );
        if paths::folder(&from) != paths::folder(path) && medium != Medium::Prose {
            passage.own_places().iter().for_each(|phrase| self.judge(&from, phrase));
        }
    }

    fn source_file(&mut self, file: &Rc<File>) {
        let checker = self.checker;
        let untouched =
            checker.before.side.file(&file.path).ok().filter(|_| !checker.changes.contains(&file.path));
        for after in file.all_items() {
            let before = untouched.as_ref().map(|file| file.item(after.id));
            let twin =
                || checker.map.items.before(&after).cloned().or_else(|| checker.origin_of_a_copy(&after));
            if let Some(before) = before.or_else(twin) {
                self.item(&before, &after);
            }
        }
    }

    fn item(&mut self, before: &ItemRef, after: &ItemRef) {
        let (memory, from) = (&self.checker.spelling, &before.file.path);
        let (was, is) = (memory.paths_in(Side::Before, before), memory.paths_in(Side::After, after));
        let (was, is) = (was.of(before.id), is.of(after.id));
        // A variable that is now imported was checked where it is defined, and starts no path here.
        if was.iter().map(Built::is_from_its_own_place).eq(is.iter().map(Built::is_from_its_own_place)) {
            was.iter().zip(is).for_each(|(old, new)| self.built_path((before, old), (after, new)));
        } else {
            for new in is {
                let is_alike =
                    |old: &&Built| before.file.text(old.span.clone()) == after.file.text(new.span.clone());
                match was.iter().find(is_alike) {
                    Some(old) => self.built_path((before, old), (after, new)),
                    None if !new.is_from_its_own_place() => self.judge(from, &new.phrase(&after.file)),
                    None => {}
                }
            }
        }
        if after.file.profile.lets_others_assign
            && self.checker.flows().next().is_some()
            && may_patch(after.bytes())
        {
            self.patched_values(before, after);
        }
        if *from != after.file.path || self.cues.are_in(after.bytes()) {
            self.passages(&texts_of(before, was), &texts_of(after, is));
        }
    }

    fn patched_values(&self, before: &ItemRef, after: &ItemRef) {
        for (offset, slots) in self.checker.slots_of_values(before, after) {
            if let Some(reader) = self.checker.parted_reader(&slots, self.hits) {
                let reason = format!("a patch of `{}` here reaches {reader} on one side only", slots[1].1);
                self.checker.doubt(self.checker.after.at(&after.file, offset), reason);
            }
        }
    }

    fn built_path(&mut self, (before, old): (&ItemRef, &Built), (after, new): (&ItemRef, &Built)) {
        let (checker, from, to) = (self.checker, &before.file.path, &after.file.path);
        let (was, is) = (old.phrase(&before.file), new.phrase(&after.file));
        if new.variable.as_ref().is_some_and(|name| !self.is_shared(after, name)) {
        } else if old.is_the_file_itself() {
            let is_as_it_was = checker
                .destination(paths::folder(from))
                .is_some_and(|folder| paths::join(&folder, paths::name(from)) == **to);
            // Code that has its file may climb from there.
            let [old_outer, new_outer] = [from, to].map(|path| paths::folder(paths::folder(path)));
            if !is_as_it_was || checker.destination(old_outer).is_some_and(|now| now != new_outer) {
                let reason =
                    format!("this code takes the path of its file, which was {from}, and may build on it");
                checker.doubt(checker.after.at(&after.file, new.span.start), reason);
            }
        } else if was.word == is.word {
            self.judge(from, &is);
        } else if !checker.leads_alike(&was, &is) {
            let reason = format!("`{}` does not lead where it led from {from}", excerpt(is.at.text()));
            checker.doubt(checker.after.at(&after.file, new.span.start), reason);
        }
    }

    /// Whether another file may use a variable, so that its uses in its own file are not all.
    fn is_shared(&self, item: &ItemRef, name: &str) -> bool {
        let checker = self.checker;
        let is_exported = || {
            checker
                .after
                .resolver(item.file.profile)
                .exports(&item.file)
                .iter()
                .any(|export| export.name.word == name)
        };
        let module = item.file.profile.short_name(&item.file.path);
        let is_a_user = |hit: &&Hits| {
            hit.path != item.file.path
                && hit.words.contains_key(name)
                && checker.after.side.file(&hit.path).map_or(hit.words.contains_key(module), |file| {
                    file.members_named(None, name).next().is_none()
                })
        };
        let is_sought = checker.suspects.spellings.contains(name);
        item.has_word(name) && is_exported() && (!is_sought || self.hits.iter().any(is_a_user))
    }

    /// What an edit brought in was checked as an edit.
    fn passages(&mut self, before: &[Passage], after: &[Passage]) {
        let Some(from) = before.first().map(|passage| passage.file) else { return };
        let phrases: Vec<Phrase> = after.iter().flat_map(|passage| self.phrases(from, passage)).collect();
        let is_untouched = !self.checker.changes.contains(from);
        let earlier =
            before.iter().filter(|_| !is_untouched && !phrases.is_empty()).flat_map(Passage::phrases);
        let earlier: FxHashSet<&[u8]> = earlier.map(|phrase| phrase.at.text()).collect();
        for phrase in phrases.iter().filter(|phrase| is_untouched || earlier.contains(phrase.at.text())) {
            self.judge(from, phrase);
        }
    }

    fn staleness_of(&self, from: &str, phrase: &Phrase) -> Option<String> {
        Judge { checker: self.checker, hits: self.hits }.staleness(from, phrase)
    }

    /// Whether something in the tree may run the examples of a document.
    fn is_run(&self, document: &str) -> bool {
        let has_a_sign =
            |hit: &&&Hits| SIGNS_OF_A_RUN_DOCUMENT.iter().any(|sign| hit.words.contains_key(*sign));
        let runs_it = |hit: &&Hits| {
            let source = self.checker.after.side.bytes(&hit.path).unwrap_or_default();
            Medium::of(&hit.path, &source) != Medium::Prose && runs_documents(&source, document)
        };
        let find = || self.hits.iter().filter(has_a_sign).any(runs_it);
        *self.checker.spelling.run_documents.borrow_mut().entry(document.to_owned()).or_insert_with(find)
    }

    fn judge(&mut self, from: &str, phrase: &Phrase) {
        let file = phrase.at.file;
        let is_a_document = Medium::of(file, b"") == Medium::Prose;
        let is_checked = phrase.is_an_expected_error() || (is_a_document && phrase.is_in_an_example());
        if phrase.is_prose() && is_checked && (!is_a_document || self.is_run(file)) {
            let at = Passage { medium: Medium::Script, ..phrase.at.clone() };
            return self.judge(from, &Phrase { at, ..phrase.clone() });
        }
        let Some(predicate) = self.staleness_of(from, phrase) else { return };
        let (at, line) = (&phrase.at, phrase.at.line());
        if phrase.is_prose() || phrase.names_a_logger() || (phrase.is_a_pattern() && phrase.is_only_tidied())
        {
            self.notes.entry(phrase.word.to_string()).or_default().push(format!("{}:{line}", at.file));
        } else {
            let spot = Spot::line(Side::After, at.file, line, at.line_text());
            self.checker.doubt(spot, format!("`{}` {predicate}", excerpt(at.text())));
        }
    }
}

/// An item's strings and comments, but for the parts of paths that it builds.
fn texts_of<'t>(item: &'t ItemRef, built: &[Built]) -> Vec<Passage<'t>> {
    let is_built = |offset: usize| {
        built
            .get(built.partition_point(|path| path.span.end <= offset))
            .is_some_and(|path| path.span.start <= offset)
    };
    if item.is_unparsed {
        return vec![
            Passage::whole(&item.file.path, &item.file.source, Medium::Code).part(item.span.clone()),
        ];
    }
    let texts = item.tokens.iter().filter(|token| match token.kind {
        TokenKind::Text => !is_built(token.start as usize),
        kind => matches!(kind, TokenKind::Prose(_)),
    });
    texts.map(|token| Passage::of_token(&item.file, *token)).collect()
}
