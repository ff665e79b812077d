//! Text in which the old path or name of what moved became the new one.

use bstr::ByteSlice;
use itertools::Itertools;

use super::super::checker::Checker;
use super::names::likeness;
use super::places::Reading;
use crate::prover::check::world::Spot;
use crate::prover::findings::Side;
use crate::prover::model::Unit;
use crate::prover::paths;
use crate::prover::project::texts::{Base, Evidence, Medium, Passage, Phrase};

impl Checker<'_> {
    pub(in super::super) fn is_respelled(&self, before: &Passage, after: &Passage) -> bool {
        if before.text() == after.text() || before.frame() != after.frame() {
            return before.text() == after.text();
        }
        let edits: Vec<_> = before
            .phrases()
            .zip(after.phrases())
            .filter(|(old, new)| old.at.text() != new.at.text())
            .collect();
        let holds = edits.iter().all(|(old, new)| {
            old.is_recursive() == new.is_recursive()
                && !self.parts_from_subpackages(old)
                && (self.is_new_path(old, new)
                    || self.is_new_pattern(old, new)
                    || self.is_new_name(old, new)
                    || self.is_new_product(old, new)
                    || self.is_new_tail(old, new)
                    || self.is_in_a_new_folder(old, new)
                    || self.is_new_in_prose(old, new)
                    || self.matches_the_same_files(old, new))
        });
        edits.iter().filter(|_| holds).for_each(|(old, new)| self.note_respelling(old, new));
        holds
    }

    /// Whether a pattern or a string may stand for a package and those below it, some of which stay where they are.
    fn parts_from_subpackages(&self, phrase: &Phrase) -> bool {
        let is_a_member = |path: &str| self.profile(path).is_some_and(|profile| profile.unit == Unit::Folder);
        let leaves_one = |folder: &String| {
            let below = self.before.side.listing().unwrap_or_default().iter().map(|(path, _)| path);
            let mut below = below
                .filter(|path| path.strip_prefix(folder.as_str()).is_some_and(|rest| rest.starts_with('/')));
            self.is_a_folder(folder)
                && self.destination(folder).is_some_and(|now| now != *folder)
                && below.any(|path| is_a_member(path) && self.after.side.has_file(path))
        };
        let is_whole = phrase.is_recursive() || (phrase.at.medium == Medium::Code && !phrase.is_prose());
        let ends = phrase.word.trim_end_matches(['/', '.']);
        let tails = ends.match_indices('/').filter_map(|(at, _)| ends.get(at + 1..)).chain([ends]);
        is_whole && tails.map(str::to_owned).any(|folder| !folder.is_empty() && leaves_one(&folder))
    }

    pub(super) fn note_respelling(&self, old: &Phrase, new: &Phrase) {
        let [old_text, new_text] =
            [old, new].map(|phrase| phrase.at.text().to_str_lossy().split_whitespace().join(" "));
        if old_text != new_text {
            let line = new.at.source.get(..new.at.span.start).unwrap_or_default().find_iter("\n").count() + 1;
            self.record_forced_edit(Spot::line(Side::After, new.at.file, line, new.at.text()));
            self.note(format!("in {}, the text `{old_text}` became `{new_text}`", new.at.file));
        }
    }

    /// A word or a route can be spelled as a folder is, so something must show that this is a path.
    fn is_surely_a_path(&self, phrase: &Phrase, reading: &Reading) -> bool {
        let has_an_ending = !self.is_a_folder(&reading.target) && paths::name(&phrase.word).contains('.');
        match (phrase.at.medium, phrase.evidence()) {
            (Medium::Prose, _) => {
                !phrase.is_bare() && (!reading.is_a_guess || has_an_ending || phrase.word.contains('/'))
            }
            (_, Evidence::Sure) => true,
            (_, Evidence::Against) => false,
            (Medium::Code, _) => has_an_ending,
            _ => {
                has_an_ending
                    || (phrase.base == Base::Unsaid && phrase.word.contains('/') && !reading.is_a_guess)
            }
        }
    }

    /// Where the things went that a file was asked for, or else where it did.
    fn expected_place(&self, target: &str, phrase: &Phrase) -> Option<String> {
        let home = |name: &String| {
            let moved =
                self.moved_as(name).find(|(old, _)| *old.file.path == *target && old.parent.is_none());
            moved.map(|(_, new)| new.file.path.to_string()).or_else(|| self.destination(target))
        };
        let only_heir = || self.map.receivers(target).exactly_one().ok().filter(|_| phrase.is_prose());
        match phrase.taken().as_slice() {
            [] => self.destination(target).or_else(|| Some(only_heir()?.to_string())),
            names => names.iter().map(home).dedup().exactly_one().ok()?,
        }
    }

    pub(super) fn is_new_path(&self, old: &Phrase, new: &Phrase) -> bool {
        let form =
            |phrase: &Phrase| (phrase.base, phrase.word.ends_with('/'), phrase.at.text().contains(&b'\\'));
        let readings = self.readings(old.at.file, new.at.file, old);
        let holds = |reading: &Reading| {
            let Some(expected) = self.expected_place(&reading.target, old) else { return false };
            // A folder that was there already holds more than the one that went into it.
            let is_merged = expected != reading.target
                && self.is_a_folder(&reading.target)
                && self.is_a_folder(&expected);
            let keeps_its_ending =
                paths::name(&old.word).contains('.') == paths::name(&new.word).contains('.');
            self.is_surely_a_path(old, reading)
                && self.leads_to(reading, &new.word, &expected)
                && !self.leads_to(reading, &old.word, &expected)
                && (old.is_prose() || !is_merged)
                && (keeps_its_ending || self.is_a_folder(&reading.target) || old.is_built)
        };
        let is_new = form(old) == form(new) && !readings.is_empty() && readings.iter().all(holds);
        if is_new {
            self.spelling.followed.borrow_mut().extend(readings.into_iter().map(|reading| reading.target));
        }
        is_new
    }

    /// A machine or an image has the tree in some folder, and the rest of the path is that of a renamed file.
    fn is_new_tail(&self, old: &Phrase, new: &Phrase) -> bool {
        let follows = |(at, _): (usize, &str)| {
            let (folder, tail) = old.word.split_at_checked(at + 1)?;
            let now =
                self.new_place_of(tail).filter(|_| self.changes.is_deleted(tail) && tail.contains('/'))?;
            (new.word.strip_prefix(folder)? == now).then_some(tail)
        };
        let is_a_path = old.base != Base::Unsaid
            && old.base == new.base
            && old.at.medium != Medium::Code
            && old.evidence() != Evidence::Against;
        let tail = old.word.match_indices('/').filter(|_| is_a_path).find_map(follows);
        self.spelling.followed.borrow_mut().extend(tail.map(str::to_owned));
        tail.is_some()
    }

    /// It names what is built of a source, or names that for short.
    fn is_new_product(&self, old: &Phrase, new: &Phrase) -> bool {
        let is_short = old.is_bare() || (old.word.starts_with('.') && !old.word.contains('/'));
        let is_sure = match is_short {
            true => old.evidence_of_a_module() >= Evidence::Hint && old.is_bare() == new.is_bare(),
            false => old.evidence() != Evidence::Against && old.outline() == new.outline(),
        };
        let follows = |(old, new): (&Phrase, &Phrase)| {
            let readings = self.readings(old.at.file, new.at.file, old);
            readings.iter().all(|reading| self.profile(&reading.target).is_some())
                && self.is_new_path(old, new)
        };
        is_sure && old.sources().iter().zip(&new.sources()).any(follows)
    }

    /// Only the folder before its first wildcard may change.
    fn is_new_pattern<'t>(&self, old: &Phrase<'t>, new: &Phrase<'t>) -> bool {
        let split = |phrase: &Phrase<'t>| {
            let wildcard = phrase.word.find(['*', '%'])?;
            let (folder, rest) =
                phrase.word.split_at_checked(phrase.word.get(..wildcard)?.rfind('/')? + 1)?;
            Some((
                Phrase { word: folder.to_owned().into(), is_built: true, ..phrase.clone() },
                rest.to_owned(),
            ))
        };
        old.evidence() != Evidence::Against
            && split(old)
                .zip(split(new))
                .is_some_and(|(old, new)| old.1 == new.1 && self.is_new_path(&old.0, &new.0))
    }

    fn is_new_name(&self, old: &Phrase, new: &Phrase) -> bool {
        let is_vague = |phrase: &Phrase| phrase.is_bare() && phrase.evidence_of_a_module() != Evidence::Sure;
        if is_vague(old) || old.base != Base::Unsaid || new.base != Base::Unsaid {
            return false;
        }
        let taken = old.taken();
        let texts = |name: Option<&String>| {
            [old, new]
                .map(|phrase| name.map_or(phrase.word.to_string(), |name| format!("{}.{name}", phrase.word)))
        };
        let wholes: Vec<_> =
            if taken.is_empty() { vec![texts(None)] } else { taken.iter().map(Some).map(texts).collect() };
        if wholes.iter().all(|[text, _]| self.names_before(old.at.file, text).is_empty()) {
            return self.is_new_lineage(old, new)
                || self.is_new_package(old, new)
                || self.is_new_start(old, new);
        }
        // A table, a topic or a key has two parts as often as a module does.
        let may_be_a_key = !old.is_prose()
            && taken.is_empty()
            && old.names().len() == 2
            && old.evidence_of_a_module() < Evidence::Hint
            && self
                .names_before(old.at.file, &old.word)
                .iter()
                .all(|was| was.meaning.iter().all(|binding| binding.item().is_none()));
        !may_be_a_key && wholes.iter().all(|texts| self.is_forced_name([old, new], texts))
    }

    fn is_forced_name(&self, [old, new]: [&Phrase; 2], [old_text, new_text]: &[String; 2]) -> bool {
        let (from, to) = (old.at.file, new.at.file);
        self.names_before(from, old_text).iter().any(|was| {
            let Some(is) = self.same_name(was, to, new_text) else { return false };
            let slots = self.slots((from, old), (to, new));
            // Moved code takes along the names that it imports, and those that it reads.
            let went_along = self.map.gave_code(&was.module, &is.module)
                && (!slots.is_empty() || self.after.named(was.profile, to, old_text).is_none());
            let follows_the_module = was.module != is.module
                && (self.map.path(&was.module).as_ref() == Some(&is.module)
                    || self.is_moved_package(&was.module, &is.module));
            let loads_alike = || {
                let sides = [[from.into(), was.module.clone()], [to.into(), is.module.clone()]];
                let mut known = self.spelling.loads_alike.borrow_mut();
                old.at.medium != Medium::Code
                    || *known.entry(sides).or_insert_with_key(|it| self.loads_alike(was.profile, it))
            };
            let is_forced = follows_the_module
                || ((went_along || was.meaning.iter().any(|binding| self.map.pointed_at_a_move(binding)))
                    && loads_alike());
            let repatched =
                slots.into_iter().filter(|_| is_forced).map(|slots| (slots, to.into(), new.at.line()));
            self.spelling.repatched.borrow_mut().extend(repatched);
            is_forced
        })
    }

    /// A module's name, and then one that the module does not have, such as a built-in that is patched.
    fn is_new_start(&self, old: &Phrase, new: &Phrase) -> bool {
        let Some(((was, last), (is, new_last))) = old.word.rsplit_once('.').zip(new.word.rsplit_once('.'))
        else {
            return false;
        };
        last == new_last
            && was.contains('.')
            && old.evidence_of_a_module() >= Evidence::Hint
            && self.is_forced_name([old, new], &[was.to_owned(), is.to_owned()])
    }

    /// A name that no resolver reads, such as a test's filter or a link in a comment.
    fn is_new_lineage(&self, old: &Phrase, new: &Phrase) -> bool {
        let (was, is) = (old.names(), new.names());
        let signs =
            |phrase: &Phrase| -> Vec<char> { phrase.word.chars().filter(|c| "/.:#$".contains(*c)).collect() };
        let is_as_qualified = old.is_prose() || (old.at.medium != Medium::Code && signs(old) == signs(new));
        is_as_qualified
            && !old.is_bare()
            && was.last() == is.last()
            && self.moved_as(was.last().copied().unwrap_or_default()).any(|(before, after)| {
                let rest = |names: &[&'_ str], item| names.len() - likeness(names, item);
                was.get(..rest(&was, before)) == is.get(..rest(&is, after))
                    && (likeness(&was, after) < was.len()
                        || (was.len() == 1 && self.map.changed_container(before)))
            })
    }

    /// A folder's path with dots for its slashes.
    fn is_new_package(&self, old: &Phrase, new: &Phrase) -> bool {
        let paths =
            self.as_a_package(old).zip(new.with_slashes()).filter(|_| old.wildcards() == new.wildcards());
        paths.is_some_and(|(old, new)| self.is_new_path(&old, &new))
    }

    pub(super) fn as_a_package<'t>(&self, phrase: &Phrase<'t>) -> Option<Phrase<'t>> {
        let path = phrase.with_slashes()?;
        let readings = self.readings(phrase.at.file, phrase.at.file, &path);
        readings.iter().any(|reading| self.is_a_folder(&reading.target)).then_some(path)
    }
}
