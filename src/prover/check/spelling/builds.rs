//! A build file may do more with its sources than compile and link them all.

use rustc_hash::FxHashMap;

use super::super::checker::Checker;
use super::super::world::Spot;
use crate::prover::findings::Side;
use crate::prover::model::{Access, ItemRef, Kind, Role};
use crate::prover::paths::{self, TreePath};
use crate::prover::project::build_lists::{is_build_file, is_compiled};
use crate::prover::project::build_rules::Rules;
use crate::prover::words::has_word;

impl Checker<'_> {
    pub(super) fn check_build_rules(&self) {
        let (side, mut build_files) = (self.after.side, FxHashMap::<&str, Vec<String>>::default());
        let moves = self.map.renames().chain(self.flows());
        for (from, to) in moves.filter(|(from, _)| self.profile(from).is_some_and(|it| it.headers.is_some()))
        {
            let list = |folder: &&str| {
                side.files_in(folder, "").into_iter().filter(|it| is_build_file(it)).collect()
            };
            for path in paths::ancestors(from)
                .flat_map(|folder| build_files.entry(folder).or_insert_with_key(list).clone())
            {
                let text = side.bytes(&path).unwrap_or_default();
                let (rules, spot) = (Rules { path: &path, text: &text }, Spot::file(Side::After, &path));
                if let Some(why) = self.why_it_may_be_left_out(&rules, from, to) {
                    self.doubt(spot, format!("{to}, which got code of {from}, {why}"));
                } else if let Some(why) = self.why_it_may_not_build(&rules, from, to) {
                    self.doubt_until_built(spot, format!("{to}, which got code of {from}, {why}"));
                }
            }
        }
    }

    fn is_first_in_its_folder(&self, source: &str) -> bool {
        !self.before.side.files_in(paths::folder(source), "").iter().any(|it| is_compiled(it))
    }

    fn why_it_may_be_left_out(&self, rules: &Rules, from: &str, to: &str) -> Option<&'static str> {
        let is_spelled = |word: &str| has_word(rules.text, word);
        if !is_compiled(from) || !is_compiled(to) {
            None
        } else if rules.subtracts(from) != rules.subtracts(to) && !self.keeps_to_itself(from, to) {
            Some("is in other lists: one of the two is taken out of some")
        } else if is_spelled(paths::stem(to)) {
            None
        } else if rules.completes(from) && self.changes.is_created(to) {
            Some("is in no list that makes the name of that")
        } else {
            let is_missed = rules.picks_by_folder()
                && !is_spelled(paths::stem(from))
                && self.is_first_in_its_folder(to)
                && !is_spelled(paths::name(paths::folder(to)));
            is_missed.then_some("is in a folder that no pattern here may reach")
        }
    }

    fn why_it_may_not_build(&self, rules: &Rules, from: &str, to: &TreePath) -> Option<&'static str> {
        let heir = self.after.side.file(to).ok()?;
        let is_private = |item: &ItemRef| {
            item.parent.is_none()
                && item.access() == Access::Private
                && item.role != Role::Prototype
                && !item.binds.is_empty()
        };
        if heir.profile.is_header(to) {
            let is_hidden = |folder: String| paths::is_under(to, &folder) && !paths::is_under(from, &folder);
            let may_be_unused = |item: ItemRef| {
                item.kind == Kind::Function
                    && is_private(&item)
                    && self.map.arrived(&item)
                    && !says!(item.bytes(), "inline|unused")
            };
            return if heir.profile.is_header(from) && rules.private_folders().any(is_hidden) {
                Some("is in a folder that only one target can include from")
            } else {
                (is_compiled(from)
                    && rules.fails_on_unused_functions()
                    && heir.all_items().any(may_be_unused))
                .then_some("has a static function, and an unused one is an error")
            };
        }
        let is_new = self.changes.is_created(to);
        let has_a_namesake = || {
            let mut listing = self.after.side.listing().unwrap_or_default().iter();
            listing.any(|(other, _)| other != to && paths::name(other) == paths::name(to))
        };
        let repeats_a_static = || {
            let giver = self.after.side.file(from).ok();
            giver
                .is_some_and(|giver| heir.all_items().filter(is_private).any(|item| giver.binds(item.word())))
        };
        // A test may get its `main` from a runner.
        let was_a_program = || {
            says!(from.as_bytes(), "(?i-u)bench|check|demo|example|fuzz|spec|test")
                || self.before.side.file(from).is_ok_and(|giver| giver.binds("main"))
        };
        if is_new && rules.links_each_in(paths::folder(to)) && was_a_program() && !heir.binds("main") {
            Some("is made a program, and has no `main`")
        } else if is_new && rules.has_fixed_object_folders() && self.is_first_in_its_folder(to) {
            Some("may have no folder for its object")
        } else if is_new
            && rules.flattens_objects()
            && paths::name(from) != paths::name(to)
            && has_a_namesake()
        {
            Some("has the object of another source")
        } else {
            (rules.joins_sources() && repeats_a_static())
                .then_some("repeats a static of that, and the two are compiled as one")
        }
    }
}
