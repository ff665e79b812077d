//! Text that the commit left as it was, and that no longer leads where it led.

use std::collections::BTreeMap;
use std::rc::Rc;

use bstr::ByteSlice;
use rustc_hash::FxHashSet;

use super::super::checker::Checker;
use super::super::world::{Spot, excerpt};
use super::places::{Reading, stem};
use crate::prover::findings::Side;
use crate::prover::model::{Copying, File, ItemRef, TokenKind};
use crate::prover::paths::{self, TreePath};
use crate::prover::project;
use crate::prover::project::texts::{Base, Built, Evidence, Medium, Passage, Phrase, may_build_paths};
use crate::prover::resolve::Hits;
use crate::prover::tree::searchable;
use crate::prover::words::has_word;
use crate::text;

/// The search of one commit's tree.
struct Search<'s, 'a> {
    checker: &'s Checker<'a>,
    hits: &'s [&'s Hits],
    /// The cues that the file in hand has.
    cues: Vec<&'s str>,
    /// Where prose has each stale phrase.
    notes: BTreeMap<String, Vec<String>>,
}

impl Checker<'_> {
    pub(in super::super) fn check_spellings(&self, hits: &[&Hits]) {
        let mut search = Search { checker: self, hits, cues: Vec::new(), notes: BTreeMap::new() };
        let mut files: BTreeMap<&TreePath, Vec<&str>> =
            self.changes.after.keys().map(|path| (path, Vec::new())).collect();
        for hit in hits {
            let cues: Vec<&str> = hit
                .words
                .keys()
                .filter(|word| self.suspects.spellings.contains(*word))
                .map(String::as_str)
                .collect();
            files.extend((!cues.is_empty()).then_some((&hit.path, cues)));
        }
        for (path, cues) in files {
            self.check_build_list(path);
            search.cues = cues;
            search.file(path);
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
    }

    fn origin_of_a_copy(&self, after: &ItemRef) -> Option<ItemRef> {
        let givers = self.map.givers(&after.file.path).filter(|_| after.copying != Copying::Never);
        let files: Vec<Rc<File>> = givers.filter_map(|giver| self.before.side.file(giver).ok()).collect();
        files.iter().flat_map(File::all_items).find(|before| self.are_twins(before, after))
    }
}

impl Search<'_, '_> {
    fn has_a_cue(&self, text: &[u8]) -> bool {
        self.cues
            .iter()
            .any(|cue| has_word(text, cue) || (cue.contains(['*', '/', '%']) && text.contains_str(cue)))
    }

    /// The phrases that may be stale. In text that changed its folder, any may.
    fn phrases<'t>(&self, from: &str, passage: &Passage<'t>) -> Vec<Phrase<'t>> {
        let has_moved = paths::folder(from) != paths::folder(passage.file);
        let lines: Vec<Passage> =
            passage.lines().filter(|line| has_moved || self.has_a_cue(line.text())).collect();
        let phrases = lines.iter().flat_map(Passage::phrases);
        phrases.filter(|phrase| has_moved || self.has_a_cue(phrase.at.text())).collect()
    }

    fn file(&mut self, path: &TreePath) {
        let checker = self.checker;
        let is_regular = checker.after.side.entry(path).is_some_and(|entry| entry.is_regular());
        let Some(bytes) = checker.after.side.bytes(path).filter(|_| is_regular) else { return };
        let source = searchable(&bytes);
        if checker.profile(path).is_some() && !checker.changes.contains(path) {
            // Parsing costs more than a first look, which takes all of the file for a string.
            let (code, may_build) = (Passage::whole(path, &source, Medium::Code), may_build_paths(&source));
            let is_suspect = |phrase: &Phrase| {
                let may_be_a_part =
                    may_build && phrase.is_a_whole_string() && checker.is_near_a_renamed_file(phrase);
                may_be_a_part || self.staleness(path, phrase).is_some()
            };
            if !self.phrases(path, &code).iter().any(is_suspect) {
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
        if *from != after.file.path || self.has_a_cue(after.bytes()) {
            self.passages(&texts_of(before, was), &texts_of(after, is));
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
            if !is_as_it_was {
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

    fn judge(&mut self, from: &str, phrase: &Phrase) {
        let Some(predicate) = self.staleness(from, phrase) else { return };
        let (at, line) = (&phrase.at, phrase.at.line());
        if phrase.is_prose() || phrase.names_a_logger() {
            self.notes.entry(phrase.word.to_string()).or_default().push(format!("{}:{line}", at.file));
        } else {
            let spot = Spot::line(Side::After, at.file, line, at.line_text());
            self.checker.doubt(spot, format!("`{}` {predicate}", excerpt(at.text())));
        }
    }

    /// Completes a sentence about a phrase that stood in the file at `from`, if it is stale.
    fn staleness(&self, from: &str, phrase: &Phrase) -> Option<String> {
        let checker = self.checker;
        let is_code = phrase.at.medium == Medium::Code;
        if phrase.is_bare() && (phrase.is_prose() || phrase.is_a_key()) && !phrase.is_built {
            return None;
        } else if phrase.is_a_pattern() {
            return checker.change_of_members(from, phrase);
        }
        let names = match phrase.base {
            Base::Unsaid if !phrase.is_bare() || phrase.evidence_of_a_module() >= Evidence::Hint => {
                checker.names_before(from, &phrase.word)
            }
            _ => Vec::new(),
        };
        let as_a_name = || {
            names.iter().find_map(|was| {
                let Some(is) = checker.same_name(was, phrase.at.file, &phrase.word) else {
                    return Some(format!("led into {}, and no longer leads to the same", was.module));
                };
                let slots = checker.before.slot(was, from, phrase).zip(checker.after.slot(
                    &is,
                    phrase.at.file,
                    phrase,
                ));
                let reader = slots.and_then(|(old, new)| checker.parted_reader(&[old, new], self.hits));
                let is_the_module = was.meaning.iter().all(|binding| binding.item().is_none());
                let lost = || checker.lost_company(&was.module, phrase).filter(|_| is_the_module);
                (reader.map(|reader| format!("may be patched, which reaches {reader} on one side only")))
                    .or_else(|| Some(format!("may be asked for `{}`, which it has lost", lost()?)))
            })
        };
        let as_an_unread_name = || {
            let is_stale =
                names.is_empty() && !is_code && !phrase.is_bare() && checker.fits_only_the_past(phrase);
            is_stale.then(|| "names something by where it was".to_owned())
        };
        let as_a_package =
            || self.stale_path(from, &checker.as_a_package(phrase).filter(|_| names.is_empty())?);
        self.stale_path(from, phrase).or_else(as_a_name).or_else(as_an_unread_name).or_else(as_a_package)
    }

    fn stale_path(&self, from: &str, phrase: &Phrase) -> Option<String> {
        let checker = self.checker;
        let to = phrase.at.file;
        let mut readings = checker.readings(from, to, phrase);
        if readings.is_empty() {
            return self.stale_part(from, phrase);
        }
        readings.retain(|reading| self.may_be_a_path(phrase, reading));
        readings.iter().find_map(|reading| {
            let target = &reading.target;
            let shown = if target.is_empty() { "the top of the tree" } else { target };
            match checker.destination(target) {
                None => Some(format!("led to {shown}, which is gone")),
                Some(now) if checker.leads_to(reading, &phrase.word, &now) => None,
                Some(now) if now != *target => Some(format!("led to {shown}, which is now {now}")),
                Some(_) => Some(format!("led to {shown} from this file's place, which is in another folder")),
            }
            .or_else(|| self.stale_contents(phrase, target))
        })
    }

    /// The place is still there, and does not have what it had.
    fn stale_contents(&self, phrase: &Phrase, target: &str) -> Option<String> {
        let checker = self.checker;
        let lost = || {
            Some(format!("may be asked for `{}`, which it has lost", checker.lost_company(target, phrase)?))
        };
        let heir = || {
            Some(format!(
                "is listed, and {}, which got its code, is not",
                checker.unlisted_heir(target, phrase)?
            ))
        };
        let is_named = !phrase.is_bare() || phrase.evidence() >= Evidence::Hint;
        let contents = || checker.change_of_contents(target, phrase).filter(|_| is_named);
        if phrase.is_prose() { None } else { lost().or_else(heir).or_else(contents) }
    }

    /// A path that leads nowhere may still be a part of one, or have a part that leads somewhere.
    fn stale_part(&self, from: &str, phrase: &Phrase) -> Option<String> {
        let (checker, word) = (self.checker, &*phrase.word);
        if phrase.base == Base::OwnFolder {
            let depth = |path: &str| paths::ancestors(path).count();
            let is_as_deep = depth(from) == depth(phrase.at.file);
            return (!is_as_deep).then(|| {
                "leads out of the tree from this file's place, which is in another folder".to_owned()
            });
        } else if phrase.is_prose() {
            return None;
        }
        // A machine or an image has the tree, or a part of it, in some folder.
        let mut tails = word.match_indices('/').filter_map(|(at, _)| word.get(at + 1..));
        let inner = tails.find(|tail| phrase.base != Base::Unsaid && checker.changes.is_deleted(tail));
        let by_stem = || {
            let mut renamed = checker
                .unimported()
                .iter()
                .filter(|_| phrase.at.medium == Medium::Code && phrase.is_a_whole_string());
            let is_it =
                |old: &str| stem(old) == word && checker.profile(old).is_none() && !project::is_manifest(old);
            renamed.find(|(old, new)| is_it(old) && stem(old) != stem(new)).map(|(old, _)| &**old)
        };
        let in_a_folder = || {
            let folder = Phrase { word: format!("{}/", word.rsplit_once('/')?.0).into(), ..phrase.clone() };
            let readings = checker.readings(from, phrase.at.file, &folder);
            let mut sure =
                readings.iter().filter(|reading| !reading.is_a_guess && self.may_be_a_path(&folder, reading));
            sure.find_map(|reading| {
                let is_a_start =
                    |old: &str| old.starts_with(&paths::join(&reading.target, paths::name(word)));
                let (old, new) = checker.unimported().iter().find(|(old, _)| is_a_start(old))?;
                Some(format!("may be completed to {old}, which is now {new}"))
            })
        };
        inner
            .or_else(by_stem)
            .map(|old| format!("may mean {old}, which is no longer there"))
            .or_else(in_a_folder)
    }

    /// A word can be spelled as a folder is by chance, and so can a route.
    fn may_be_a_path(&self, phrase: &Phrase, reading: &Reading) -> bool {
        let (checker, evidence) = (self.checker, phrase.evidence());
        let has_an_ending = !checker.is_a_folder(&reading.target) && paths::name(&phrase.word).contains('.');
        let held_data = || checker.unimported().iter().any(|(old, _)| paths::is_under(old, &reading.target));
        let is_only_signs = !phrase.word.contains(char::is_alphanumeric);
        match phrase.at.medium {
            _ if has_an_ending || phrase.base == Base::OwnFolder => true,
            Medium::Code if is_only_signs => phrase.is_a_specifier(),
            _ if is_only_signs => !phrase.word.is_empty() && !phrase.is_prose(),
            Medium::Code if phrase.is_bare() && !phrase.is_a_whole_string() => false,
            _ if phrase.is_bare() && evidence == Evidence::Against => false,
            _ if phrase.is_bare() && reading.is_a_guess => evidence == Evidence::Sure,
            Medium::Code => evidence >= Evidence::Hint || (evidence == Evidence::None && held_data()),
            _ => evidence != Evidence::Against || held_data(),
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
    let texts = item.tokens.iter().filter(|token| match token.kind {
        TokenKind::Text => !is_built(token.start as usize),
        kind => matches!(kind, TokenKind::Prose(_)),
    });
    texts.map(|token| Passage::of_token(&item.file, *token)).collect()
}
