//! Edits that put the new name of a place for its old one, in a phrase that is not that place's path.

use globset::GlobBuilder;
use itertools::Itertools;

use super::super::checker::Checker;
use super::patterns::Cover;
use super::places::difference;
use crate::prover::paths::{self, TreePath};
use crate::prover::project::texts::{Evidence, Phrase, lists_patterns};

fn names(text: &str) -> Vec<&str> {
    text.split(['/', '.', ':', '*']).filter(|name| !name.is_empty()).collect()
}

/// Whether a phrase matches a file or a folder around it: from any folder, and from one around its own file.
fn matcher(phrase: &Phrase) -> Option<impl Fn(&str) -> [bool; 2]> {
    let pattern =
        format!("**/{}", phrase.word.trim_start_matches("./").trim_start_matches("*/").trim_end_matches('/'));
    let glob = GlobBuilder::new(&pattern).literal_separator(true).build().ok()?.compile_matcher();
    let cover = Cover::of(phrase)?;
    Some(move |path: &str| {
        let is_anywhere = [path].into_iter().chain(paths::ancestors(path)).any(|place| glob.is_match(place));
        [is_anywhere, is_anywhere && cover.has(phrase.at.file, path)]
    })
}

impl Checker<'_> {
    /// It differs as the paths of a renamed file do, and matches the very files that it matched.
    pub(super) fn matches_the_same_files(&self, old: &Phrase, new: &Phrase) -> bool {
        let form = |phrase: &Phrase| {
            let signs = phrase.word.matches(['*', '%', '{']).join("");
            (phrase.base, signs, phrase.word.ends_with('/'), phrase.word.starts_with('.'))
        };
        let is_a_pattern = old.is_a_pattern() || lists_patterns(old.at.file) || old.is_given_to_a_filter();
        if !is_a_pattern || form(old) != form(new) || old.evidence() == Evidence::Against {
            return false;
        }
        let Some((was, is)) = matcher(old).zip(matcher(new)) else { return false };
        let edit = difference(names(&old.word), names(&new.word));
        let is_forced = |(from, to): (&TreePath, &TreePath)| {
            was(from)[0] && !was(to)[0] && difference(names(from), names(to)) == edit
        };
        let is_kept = |path: &TreePath| match self.map.path(path) {
            Some(now) => was(path) == is(&now),
            None => !was(path)[0],
        };
        self.map.renames().any(is_forced)
            && self.flows().all(|(giver, heir)| was(giver) == is(heir))
            && self.before.side.listing().is_some_and(|files| files.iter().all(|(path, _)| is_kept(path)))
    }

    /// The tree does not have it, as with what a run writes, and it is in a folder that moved.
    pub(super) fn is_in_a_new_folder(&self, old: &Phrase, new: &Phrase) -> bool {
        let follows = |folder: Phrase| {
            let rest = old.word.strip_prefix(&*folder.word);
            let now = rest.and_then(|rest| new.word.strip_suffix(rest));
            now.is_some_and(|now| {
                self.is_new_path(&folder, &Phrase { word: now.to_owned().into(), ..new.clone() })
            })
        };
        !old.is_a_pattern()
            && !old.may_start_elsewhere()
            && self.readings(old.at.file, new.at.file, old).is_empty()
            && old.folders().into_iter().any(follows)
    }

    /// Prose calls a module or a folder by the last few names of its path, in any notation.
    pub(super) fn is_new_in_prose(&self, old: &Phrase, new: &Phrase) -> bool {
        let signs = |phrase: &Phrase| phrase.word.matches(['/', ':', '#']).unique().join("");
        let is_alike = old.base == new.base && (signs(old) == signs(new) || old.is_bare() || new.is_bare());
        if !old.is_prose() || !is_alike || (old.is_bare() && !old.is_set_as_code()) {
            return false;
        }
        let (was, is) = (names(&old.word), names(&new.word));
        let follows = |from: &str, to: &str| {
            let (from, to) = (names(from), names(to));
            let shared = from.iter().zip(&to).take_while(|(one, other)| one == other).count();
            let lasts = [from.len(), to.len()].map(|length| length.saturating_sub(1));
            (0..=shared).map(|start| [start; 2]).chain([lasts]).any(|[old_start, new_start]| {
                let (from, to) =
                    (from.get(old_start..).unwrap_or_default(), to.get(new_start..).unwrap_or_default());
                !from.is_empty()
                    && !to.is_empty()
                    && was.strip_prefix(from).is_some_and(|rest| is.strip_prefix(to) == Some(rest))
            })
        };
        let bare = |path: &'_ str| paths::join(paths::folder(path), paths::stem(path));
        let mut files = self.map.renames().filter(|(from, _)| self.map.receivers(from).next().is_none());
        let mut folders = self.map.renames().flat_map(|(from, _)| paths::ancestors(from)).unique();
        was != is
            && (files.any(|(from, to)| follows(&bare(from), &bare(to)))
                || folders.any(|folder| self.destination(folder).is_some_and(|now| follows(folder, &now))))
    }
}
