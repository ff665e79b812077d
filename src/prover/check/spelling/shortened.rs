//! Phrases that have only a part of a file's path: its bare name, or the last few names.

use bstr::ByteSlice;

use super::super::checker::Checker;
use super::super::world::Spot;
use super::places::{shift, stem};
use crate::prover::findings::Side;
use crate::prover::model::{ItemRef, Naming};
use crate::prover::paths;
use crate::prover::project;
use crate::prover::project::texts::{Medium, Passage, Phrase, is_pickled};
use crate::prover::words::has_word;

/// Whether the last of `names` is the stem of the file at `path`, and all the others are the folders around it.
fn ends_in(path: &str, names: &[&str]) -> bool {
    let mut own = [stem(path)].into_iter().chain(paths::folder(path).rsplit('/'));
    let Some((first, rest)) = names.split_first() else { return false };
    // An option, the name of a section or a type's descriptor may be joined to the first.
    let is_a_prefix = |prefix: &str| matches!(prefix.as_bytes(), [] | [b'L'] | [b'-', _] | [.., b'-']);
    rest.iter().rev().all(|name| own.next() == Some(name))
        && own
            .next()
            .filter(|name| !name.is_empty())
            .and_then(|name| first.strip_suffix(name))
            .is_some_and(is_a_prefix)
}

impl Checker<'_> {
    /// A source that is gone, and whose last two names or more the phrase starts with.
    pub(super) fn old_module_in(&self, phrase: &Phrase) -> Option<&str> {
        let names = phrase.names();
        (2..=names.len()).filter_map(|length| names.get(..length)).find_map(|start| {
            let is_stale = |old: &&String| {
                let new = self.new_place_of(old);
                self.changes.is_deleted(old)
                    && self.profile(old).is_some()
                    && ends_in(old, start)
                    && !new.is_some_and(|new| ends_in(&new, start) || ends_in(paths::folder(&new), start))
            };
            self.namesakes().get(*start.last()?)?.iter().find(is_stale).map(String::as_str)
        })
    }

    /// A renamed file that something finds by a name without its ending, in a phrase that stood at `from`.
    pub(super) fn old_file_meant_by(&self, from: &str, phrase: &Phrase) -> Option<&str> {
        let name = *phrase.names().last()?;
        let alike = [name.to_owned(), format!("_{name}")].map(|stem| self.namesakes().get(&stem));
        let is_meant = |old: &&String| {
            let Some(new) =
                self.new_place_of(old).filter(|_| !project::is_manifest(old) || phrase.is_loaded())
            else {
                return false;
            };
            let is_renamed = stem(old) != stem(&new);
            let is_unimported = self.unimported().iter().any(|(other, _)| **other == ***old);
            let is_data = is_unimported && self.profile(old).is_none();
            let went_along = || {
                shift(paths::folder(from), paths::folder(phrase.at.file))
                    == shift(paths::folder(old), paths::folder(&new))
            };
            let is_a_string = phrase.at.medium == Medium::Code && phrase.is_a_whole_string();
            let may_be_loaded = || {
                let is_in_sight = !is_a_string
                    || is_unimported
                    || has_word(phrase.at.source, paths::name(paths::folder(old)));
                is_in_sight
                    && self.profile(old).is_none_or(|profile| profile.naming == Naming::ByImport)
                    && phrase.is_loaded()
            };
            let is_of_its_kind = paths::extension(old) == paths::extension(from)
                || self.profile(from).is_none() && phrase.at.medium == Medium::Script;
            (phrase.is_bare() && (phrase.is_a_choice() || is_renamed && phrase.names_a_target()))
                || (phrase.is_bare() && is_renamed && (is_data && is_a_string || may_be_loaded()))
                || (is_data && is_of_its_kind && phrase.is_loaded() && (is_renamed || !went_along()))
        };
        alike.into_iter().flatten().flatten().find(is_meant).map(String::as_str)
    }

    /// A file that had the name which ends a path. A build or an installer may put a copy of it anywhere.
    pub(super) fn original_of(&self, phrase: &Phrase) -> Option<&str> {
        let name = Some(paths::name(&phrase.word)).filter(|name| name.contains('.') && !phrase.is_prose())?;
        let alike =
            || self.namesakes().get(stem(name)).into_iter().flatten().filter(|old| paths::name(old) == name);
        let is_renamed = |old: &String| {
            self.changes.is_deleted(old) && self.new_place_of(old).is_none_or(|new| paths::name(&new) != name)
        };
        let is_unimported = |old: &str| self.unimported().iter().any(|(other, _)| **other == *old);
        let is_gone = phrase.at.medium != Medium::Code && alike().all(is_renamed);
        alike().find(|old| is_renamed(old) && (is_gone || is_unimported(old))).map(String::as_str)
    }

    /// Stored objects spell the module and the name of each class, in no form that is read here.
    pub(super) fn check_stored_objects(&self, path: &str, source: &[u8]) {
        if !is_pickled(path, source) {
            return;
        }
        let is_stored = |old: &&ItemRef| {
            old.parent.is_none()
                && source.contains_str(old.word())
                && source.contains_str(old.file.profile.short_name(&old.file.path))
                && self.map.items.after(old).is_some_and(|new| {
                    self.changes.is_deleted(&old.file.path) || self.is_lost_to(&old.file.path, old, new)
                })
        };
        if let Some(old) =
            self.moved_items().values().flatten().filter(is_stored).min_by_key(|old| old.word())
        {
            self.doubt(
                Spot::file(Side::After, path),
                format!("it may hold {} by where it was", old.describe()),
            );
        }
    }

    /// No phrase holds a name with a space or a sign in it, so a text must not have it at all once it is gone.
    pub(super) fn check_odd_names(&self, path: &str, source: &[u8], cues: &[&str]) {
        let is_odd = |name: &str| name.contains([' ', '@', '+', '(', '[', '=', ',', '~', '&', '\'']);
        let namesakes = cues.iter().filter(|cue| is_odd(cue)).filter_map(|cue| self.namesakes().get(*cue));
        for old in namesakes.flatten().filter(|old| self.destination(old).as_ref() != Some(old)) {
            let (name, new) = (paths::name(old), self.destination(old).unwrap_or_default());
            let from = self.map.earlier_path(&path.into()).unwrap_or_else(|| path.into());
            let went_along = name == paths::name(&new)
                && shift(paths::folder(&from), paths::folder(path))
                    == shift(paths::folder(old), paths::folder(&new));
            let at = source.find(name).filter(|_| !went_along && Medium::of(path, source) != Medium::Prose);
            if let Some(at) = at.map(|at| Passage::whole(path, source, Medium::Config).part(at..at)) {
                let spot = Spot::line(Side::After, path, at.line(), at.line_text());
                self.doubt(spot, format!("`{name}` may mean {old}, which is no longer there"));
            }
        }
    }
}
