//! A pattern must match what it matched, and a folder that is named must hold what it held.

use bstr::ByteSlice;
use globset::{GlobBuilder, GlobMatcher};
use itertools::Itertools;

use super::super::checker::Checker;
use super::super::world::Spot;
use crate::prover::findings::Side;
use crate::prover::model::Naming;
use crate::prover::paths::{self, TreePath};
use crate::prover::project;
use crate::prover::project::aliases::sets_up_a_linter;
use crate::prover::project::build_lists::{globs_from_its_folder, is_build_file, is_compiled};
use crate::prover::project::governs_its_folder;
use crate::prover::project::texts::{
    Base, Evidence, Medium, Phrase, is_order_free, is_read_by_a_resolver, may_list_a_folder, may_stop_at,
    places_of_a_package,
};

/// A path or pattern, as a set of files.
pub(super) struct Cover {
    matcher: GlobMatcher,
    /// It matches a file's name, in any folder.
    is_of_names: bool,
    is_of_objects: bool,
    /// It starts at the folder of its file, and at none around that.
    is_anchored: bool,
}

impl Cover {
    pub fn of(phrase: &Phrase) -> Option<Self> {
        let (word, file) = (phrase.word.trim_end_matches('/'), phrase.at.file);
        let is_a_rule = word.contains('%');
        let is_expanded_in_place = phrase.at.medium == Medium::Script || is_build_file(file) && !is_a_rule;
        let is_of_names = phrase.is_a_pattern()
            && !word.contains('/')
            && (!is_expanded_in_place || phrase.base == Base::Variable);
        let pattern = word.trim_start_matches("../").trim_start_matches("./").replace('%', "*");
        let glob = GlobBuilder::new(&pattern).literal_separator(!is_a_rule).build().ok()?;
        let is_anchored = !word.starts_with("..")
            && phrase.base == Base::Unsaid
            && (governs_its_folder(file) || globs_from_its_folder(file));
        Some(Self {
            is_anchored,
            matcher: glob.compile_matcher(),
            is_of_names,
            is_of_objects: word.ends_with(".o"),
        })
    }

    /// Whether it matches the file at `path`, or a folder around that, from any folder around `speller`.
    pub fn has(&self, speller: &str, path: &str) -> bool {
        let object = path.rsplit_once('.').filter(|_| self.is_of_objects && is_compiled(path));
        let path = object.map_or(path.to_owned(), |(stem, _)| format!("{stem}.o"));
        if self.is_of_names {
            return self.matcher.is_match(paths::name(&path));
        }
        let mut inner = paths::ancestors(speller)
            .take(if self.is_anchored { 1 } else { usize::MAX })
            .filter_map(|base| path.strip_prefix(&paths::join(base, "")));
        inner.any(|inner| {
            [inner]
                .into_iter()
                .chain(paths::ancestors(inner))
                .any(|place| !place.is_empty() && self.matcher.is_match(place))
        })
    }
}

impl Checker<'_> {
    /// How the files that a pattern matches have changed, for a sentence about it.
    pub(super) fn change_of_members(&self, from: &str, phrase: &Phrase) -> Option<String> {
        let (cover, to) =
            (Cover::of(phrase).filter(|_| !is_read_by_a_resolver(phrase.at.file))?, phrase.at.file);
        // A dependency's own scripts are run in its own folder.
        let is_apart = |copy: &str| !self.changes.paths().any(|path| paths::is_under(path, copy));
        if project::copy_of_dependencies(self.after.side, to).is_some_and(is_apart) {
            return None;
        }
        let is_unimported =
            |path: &TreePath| self.unimported().binary_search_by_key(&path, |(from, _)| from).is_ok();
        // A string like this is seldom about sources, unless it says where they are.
        let is_its_own_source = |path: &str| {
            let own = self.profile(to).filter(|own| own.naming == Naming::Freely && own.headers.is_none());
            own.zip(self.profile(path)).is_some_and(|(own, other)| own.family == other.family)
                && !phrase.word.contains(&format!(".{}", paths::extension(path)))
                && phrase.evidence() < Evidence::Hint
                && !["Glob", "glob", "PathMatcher"].iter().any(|word| phrase.at.source.contains_str(word))
        };
        let renames = self.map.renames().filter(|(old, _)| {
            phrase.at.medium != Medium::Code
                || (!cover.is_of_names && !is_its_own_source(old))
                || is_unimported(old)
        });
        // Only a pattern of sources builds code, and not one in a file that lists both of them by name.
        let picks_sources = |giver: &str| {
            phrase.word.contains('/')
                || phrase.word.starts_with('*')
                || is_build_file(to)
                || phrase.word.contains(&format!(".{}", paths::extension(giver)))
        };
        let lists_by_name = |path: &str| {
            let object = path.rsplit_once('.').map(|(stem, _)| format!("= {stem}.o\n"));
            let text = self.after.side.bytes(to).unwrap_or_default();
            object.is_some_and(|object| is_compiled(path) && text.contains_str(object))
        };
        let flows = self.flows().filter(|(giver, heir)| {
            picks_sources(giver)
                && self.needs_its_heir(phrase, giver, heir)
                && !(lists_by_name(giver) && lists_by_name(heir))
        });
        let mut list = None;
        for (old, new) in renames.chain(flows) {
            let (was, is) = (cover.has(from, old), cover.has(to, new));
            let mut is_listed = |speller: &str, path: &str| {
                let list: &Vec<Cover> =
                    list.get_or_insert_with(|| phrase.list().iter().filter_map(Cover::of).collect());
                list.iter().any(|other| other.has(speller, path))
            };
            if was && !is && !is_listed(to, new) {
                return Some(format!("matched {old}, and does not match {new}"));
            } else if is && !was && !is_listed(from, old) {
                return Some(format!("matches {new}, and did not match {old}"));
            }
            let is_in_order = if is_build_file(to) {
                !is_order_free(old) || (was && self.starts_in_link_order(old))
            } else {
                phrase.at.medium != Medium::Config && !sets_up_a_linter(to) && is_unimported(old)
            };
            if was && is_in_order && self.changes_order(old, new) {
                return Some(format!("matches {new}, which has another place in their order than {old} had"));
            }
        }
        None
    }

    /// Whether a file was renamed past another of its kind and folder.
    pub(super) fn changes_order(&self, old: &str, new: &str) -> bool {
        let siblings = || self.before.side.files_in(paths::folder(old), paths::extension(old));
        paths::name(old) != paths::name(new)
            && self.changes.is_deleted(old)
            && siblings().iter().any(|other| {
                self.map.path(&other.as_str().into()).is_some_and(|now| (**other < *old) != (*now < *new))
            })
    }

    /// How the files directly in a folder have changed, for a sentence about code that goes through them.
    fn change_of_entries(&self, folder: &str) -> Option<String> {
        let now = self.destination(folder)?;
        let is_in = |folder: &str, path: &str| paths::folder(path) == folder;
        let is_another_entry = |(old, new): &(&TreePath, &TreePath)| {
            let has_stayed = is_in(folder, old) && paths::join(&now, paths::name(old)) == ***new;
            let is_among_them = is_in(folder, old) && self.changes.is_deleted(old)
                || is_in(&now, new) && self.changes.is_created(new);
            is_among_them && !has_stayed
        };

        let (old, new) = self.map.renames().chain(self.flows()).find(is_another_entry)?;
        Some(format!("is gone through, and held {old} or now holds {new}"))
    }

    /// Code may ask a package for its folder, and go through that.
    pub(super) fn check_enumerated_packages(&self, path: &str, source: &[u8], cues: &[&str]) {
        let is_asked = |folder: &&str| {
            places_of_a_package(folder)
                .iter()
                .any(|place| cues.contains(&&**place) && may_stop_at(source, place))
        };
        if cues.iter().any(|cue| cue.contains(['.', '('])) && may_list_a_folder(source) {
            for folder in self.folders_of_other_files().filter(is_asked) {
                let reason = self.change_of_entries(folder).map(|change| format!("{folder} {change}"));
                reason.into_iter().for_each(|reason| self.doubt(Spot::file(Side::After, path), reason));
            }
        }
    }

    /// The folders that gained or lost a file.
    pub(super) fn folders_of_other_files(&self) -> impl Iterator<Item = &str> {
        self.changes.deleted().chain(self.changes.created()).map(|(path, _)| paths::folder(path)).unique()
    }

    /// A file that can only be found by its place, and that left or entered `folder`, or changed its name there.
    pub(super) fn change_of_contents(&self, folder: &str, phrase: &Phrase) -> Option<String> {
        let now = self.destination(folder).filter(|_| !folder.is_empty() && self.is_a_folder(folder))?;
        if let Some(change) = phrase.is_enumerated().then(|| self.change_of_entries(folder)).flatten() {
            return Some(change);
        }
        let is_parted = |(old, new): &(&TreePath, &TreePath)| {
            paths::folder(old) == folder && paths::join(&now, paths::name(old)) != ***new
        };
        if let Some((old, new)) = self.map.renames().find(is_parted).filter(|_| phrase.loads_a_member()) {
            return Some(format!("held {old}, which is now {new}"));
        }
        let has_tests = |path: &str| {
            self.before.side.file(path).is_ok_and(|file| file.items.iter().any(|it| it.declares_tests))
        };
        self.unimported().iter().find_map(|(old, new)| {
            match (paths::is_under(old, folder), paths::is_under(new, &now)) {
                (true, false) => Some(format!("held {old}, which is now {new}")),
                (false, true) => Some(format!("now holds {new}, which was {old}")),
                // Where a runner looks for tests is part of their context.
                (true, true) if phrase.at.medium == Medium::Code && has_tests(old) => None,
                (true, true) if phrase.at.medium == Medium::Code && paths::folder(old) == folder => {
                    let is_renamed = paths::join(&now, paths::name(old)) != **new;
                    let is_spelled = self.spelling.followed.borrow().contains(&**old);
                    (is_renamed && !is_spelled).then(|| format!("held {old}, which is now {new}"))
                }
                // The copy is read by a path that nothing here relates to this one.
                (true, true) if paths::name(old) == paths::name(new) && phrase.is_copied() => {
                    let is_in_place = old.strip_prefix(folder) == new.strip_prefix(&now);
                    let is_spelled = self.spelling.followed.borrow().contains(&**old);
                    (!is_in_place && !is_spelled).then(|| format!("held {old}, which is now {new}"))
                }
                _ => None,
            }
        })
    }
}
