//! A linker takes whole members from an archive, so code that joins another member brings all of that one along.

use bstr::ByteSlice;
use itertools::Itertools;

use super::super::checker::Checker;
use crate::prover::model::{Access, ItemRef, Kind, Role};
use crate::prover::paths::TreePath;
use crate::prover::project::build_lists::is_compiled;
use crate::prover::project::texts::Phrase;

/// How many members may lie between one that is linked and one that it is seen to need.
const MOST_GO_BETWEENS: usize = 16;

impl Checker<'_> {
    /// The functions of a source that other sources can call.
    fn offered_by(&self, source: &str) -> Vec<String> {
        let is_offered = |item: &ItemRef| {
            matches!(item.kind, Kind::Function | Kind::Method)
                && item.role != Role::Prototype
                && item.access() != Access::Private
        };
        let items = self.before.side.file(source).into_iter().flat_map(|file| file.all_items().collect_vec());
        items.filter(is_offered).map(|item| item.word().to_owned()).collect()
    }

    fn calls_into(&self, caller: &str, offered: &[String]) -> bool {
        let calls_one = |item: ItemRef| {
            item.conditions.is_empty()
                && !item.bytes().contains_str("#if")
                && item.role != Role::Prototype
                && item
                    .references
                    .iter()
                    .any(|used| offered.iter().any(|word| word == used.last()) && !item.has_word(used.last()))
        };
        offered.iter().any(|word| self.before.side.spells(caller, word))
            && self.before.side.file(caller).is_ok_and(|file| file.all_items().any(calls_one))
    }

    /// Whether a program that linked `giver` linked all that `heir` had as well.
    fn needed_its_heir(&self, giver: &str, heir: &str) -> bool {
        let (side, offered) = (self.before.side, self.offered_by(heir));
        let sources = side.listing().unwrap_or_default().iter().map(|(path, _)| path);
        let spells_one = |path: &&TreePath| offered.iter().any(|word| side.spells(path, word));
        let between =
            sources.filter(|path| is_compiled(path) && ![giver, heir].contains(&&***path)).filter(spells_one);
        let is_empty = side.file(heir).is_ok_and(|file| !file.items.iter().any(|item| item.role.is_code()));
        is_empty
            || self.calls_into(giver, &offered)
            || between.take(MOST_GO_BETWEENS).any(|other| {
                self.calls_into(giver, &self.offered_by(other)) && self.calls_into(other, &offered)
            })
    }

    /// An old source that got code from the member `giver`, and that the users of that code may not have linked.
    pub(super) fn heir_among_members(&self, giver: &str, phrase: &Phrase) -> Option<&TreePath> {
        let is_another = |heir: &&TreePath| {
            is_compiled(heir)
                && !self.changes.is_created(heir)
                && !self.keeps_to_itself(giver, heir)
                && (phrase.is_given_to_an_archiver() || !self.needed_its_heir(giver, heir))
        };
        let is_a_member =
            is_compiled(giver) && (phrase.is_given_to_an_archiver() || phrase.is_listed_for_an_archive());
        is_a_member.then(|| self.map.receivers(giver).find(is_another))?
    }
}
