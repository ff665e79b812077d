//! Where a file is built, shipped or tested only if it is listed, what got its code must be listed too.

use bstr::ByteSlice;
use itertools::Itertools;

use super::super::checker::Checker;
use super::patterns::Cover;
use super::places::find;
use crate::prover::paths;
use crate::prover::project::build_lists::{is_compiled, kind_of};
use crate::prover::project::texts::{Medium, Passage, Phrase};

impl Checker<'_> {
    /// Whether a phrase that stands for `giver` does not also do for `heir`, as it would for what is imported.
    pub(super) fn needs_its_heir(&self, phrase: &Phrase, giver: &str, heir: &str) -> bool {
        let Some(profile) = self.profile(giver).filter(|_| kind_of(giver) == kind_of(heir)) else {
            return false;
        };
        let is_its_own_kind = self.profile(phrase.at.file).is_some_and(|own| own.family == profile.family);
        let is_a_test = (profile.is_entry_point)(giver) && (profile.is_entry_point)(heir);
        (is_compiled(heir)
            && !is_its_own_kind
            && (phrase.is_a_pattern() || phrase.is_linked() || self.changes.is_created(heir)))
            || (is_a_test && phrase.is_given_to_a_test_runner() && phrase.taken().is_empty())
            || phrase.is_shipped()
    }

    /// A file that got code from `giver`, which the phrase's file needs and does not list.
    pub(super) fn unlisted_heir(&self, giver: &str, phrase: &Phrase) -> Option<&str> {
        let file = Passage::whole(phrase.at.file, phrase.at.source, phrase.at.medium);
        let is_listed = |heir: &str| {
            let is_alike = |other: &Phrase| {
                let name = paths::name(other.word.trim_end_matches('/'));
                let is_a_folder = phrase.is_shipped() && heir.split('/').contains(&name);
                !other.is_prose()
                    && (other.is_a_pattern() || paths::stem(name) == paths::stem(heir) || is_a_folder)
            };
            let others = if phrase.is_linked() { phrase.list() } else { file.phrases().collect() };
            let mut covers = others.into_iter().filter(is_alike).filter(|other| !other.word.contains('%'));
            covers.any(|other| Cover::of(&other).is_some_and(|cover| cover.has(file.file, heir)))
        };
        let mut heirs = self.map.receivers(giver).map(|heir| &**heir);
        heirs.find(|heir| self.needs_its_heir(phrase, giver, heir) && !is_listed(heir))
    }

    /// Whether a new line does for a created file what the one beside it does for a file that gave it code.
    pub(super) fn is_line_of_an_heir(&self, model: &Passage, line: &Passage) -> bool {
        let mut edits = model.phrases().zip(line.phrases()).filter(|(old, new)| old.word != new.word);
        let (Some((old, new)), None) = (edits.next(), edits.next()) else { return false };
        let is_alone = line.phrases().filter(|other| kind_of(&other.word) == kind_of(&new.word)).count() == 1;
        let is_an_element = line.medium == Medium::Config && line.text().trim_start().starts_with(b"<");
        let is_an_heir = |base: &str| {
            let (giver, heir) = (paths::follow(base, &old.word)?, find(self.after.side, base, &new.word)?);
            let is_due = self.map.gave_code(&giver, &heir) && self.needs_its_heir(&old, &giver, &heir);
            (is_due && self.changes.is_created(&heir) && (is_an_element || !is_compiled(&heir))).then_some(())
        };
        is_alone
            && model.frame() == line.frame()
            && paths::ancestors(line.file).find_map(is_an_heir).is_some()
    }
}
