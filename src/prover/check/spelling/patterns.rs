//! A pattern must match what it matched, and a folder that is named must hold what it held.

use globset::{GlobBuilder, GlobMatcher};

use super::super::checker::Checker;
use crate::prover::paths::{self, TreePath};
use crate::prover::project::build_lists::{is_build_file, is_compiled};
use crate::prover::project::texts::{Base, Medium, Phrase, is_order_free};

/// A path or pattern, as a set of files.
pub(super) struct Cover {
    matcher: GlobMatcher,
    /// It matches a file's name, in any folder.
    is_of_names: bool,
    is_of_objects: bool,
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
        Some(Self { matcher: glob.compile_matcher(), is_of_names, is_of_objects: word.ends_with(".o") })
    }

    /// Whether it matches the file at `path`, or a folder around that, from any folder around `speller`.
    pub fn has(&self, speller: &str, path: &str) -> bool {
        let object = path.rsplit_once('.').filter(|_| self.is_of_objects && is_compiled(path));
        let path = object.map_or(path.to_owned(), |(stem, _)| format!("{stem}.o"));
        if self.is_of_names {
            return self.matcher.is_match(paths::name(&path));
        }
        let mut inner =
            paths::ancestors(speller).filter_map(|base| path.strip_prefix(&paths::join(base, "")));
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
        let (cover, to) = (Cover::of(phrase)?, phrase.at.file);
        let is_unimported =
            |path: &TreePath| self.unimported().binary_search_by_key(&path, |(from, _)| from).is_ok();
        // A string like this is seldom about sources, unless it says where they are.
        let renames = self
            .map
            .renames()
            .filter(|(old, _)| phrase.at.medium != Medium::Code || !cover.is_of_names || is_unimported(old));
        let flows = self.flows().filter(|(giver, heir)| self.needs_its_heir(phrase, giver, heir));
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
                !is_order_free(old)
            } else {
                phrase.at.medium != Medium::Config && is_unimported(old)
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

    /// A file that can only be found by its place, and that left or entered `folder`, or changed its name there.
    pub(super) fn change_of_contents(&self, folder: &str, phrase: &Phrase) -> Option<String> {
        let now = self.destination(folder).filter(|_| !folder.is_empty() && self.is_a_folder(folder))?;
        let is_in = |folder: &str, path: &str| paths::folder(path) == folder;
        let is_another_entry = |(old, new): &(&TreePath, &TreePath)| {
            let has_stayed = is_in(folder, old) && paths::join(&now, paths::name(old)) == ***new;
            let is_among_them = is_in(folder, old) && self.changes.is_deleted(old)
                || is_in(&now, new) && self.changes.is_created(new);
            is_among_them && !has_stayed
        };
        let mut moves = self.map.renames().chain(self.flows());
        if let Some((old, new)) = phrase.is_enumerated().then(|| moves.find(is_another_entry)).flatten() {
            return Some(format!("is gone through, and held {old} or now holds {new}"));
        }
        self.unimported().iter().find_map(|(old, new)| {
            match (paths::is_under(old, folder), paths::is_under(new, &now)) {
                (true, false) => Some(format!("held {old}, which is now {new}")),
                (false, true) => Some(format!("now holds {new}, which was {old}")),
                (true, true) if phrase.at.medium == Medium::Code && paths::folder(old) == folder => {
                    let is_renamed = paths::join(&now, paths::name(old)) != **new;
                    let is_spelled = self.spelling.followed.borrow().contains(&**old);
                    (is_renamed && !is_spelled).then(|| format!("held {old}, which is now {new}"))
                }
                _ => None,
            }
        })
    }
}
