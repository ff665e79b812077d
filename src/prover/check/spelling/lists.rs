//! Build files, scripts and manifests whose lists of sources follow a move.

use bstr::ByteSlice;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::super::checker::Checker;
use super::super::startup::starts_in_link_order;
use super::super::world::Spot;
use crate::prover::findings::Side;
use crate::prover::paths::{self, TreePath};
use crate::prover::project::build_lists::{Listed, Lists, is_build_file, is_compiled, kind_of};
use crate::prover::project::texts::{Medium, Passage, is_order_free, lists_in};

/// How far a created file's entry may be from that of the file that gave it code, in a list that is sorted.
const NEAR_ENTRIES: usize = 200;

fn paths_of<'l>(lists: impl IntoIterator<Item = &'l Vec<Listed>>) -> Vec<&'l TreePath> {
    lists.into_iter().flatten().map(|listed| &listed.path).collect()
}

impl Checker<'_> {
    /// Whether the only edits are entries for files that the move created, renamed or emptied.
    pub(in super::super) fn is_relisted(&self, before: &Passage, after: &Passage) -> bool {
        if after.medium == Medium::Prose {
            return false;
        }
        let kept = self.without_lines_of_heirs(before, after);
        let has_new_lines = kept != after.text();
        let rest =
            if has_new_lines { Passage::whole(after.file, &kept, after.medium) } else { after.clone() };
        let as_a_build_file = || {
            let read = |side, passage: &Passage| Lists::read(side, (passage.file, passage.text()));
            let (old, new) = (read(self.before.side, before), read(self.after.side, &rest));
            (&old.words, &old.headings) == (&new.words, &new.headings)
                && old.runs.iter().zip(&new.runs).all(|(old, new)| self.is_same_list(before.text(), old, new))
                && (has_new_lines || paths_of(&old.runs) != paths_of(&new.runs))
        };
        let as_any_text = || {
            let old = lists_in(self.before.side, &self.changes.before.keys().collect_vec(), before);
            let new = lists_in(self.after.side, &self.changes.after.keys().collect_vec(), &rest);
            old.len() == new.len()
                && paths::folder(before.file) == paths::folder(after.file)
                && (has_new_lines
                    || paths_of(old.iter().map(|(_, list)| list))
                        != paths_of(new.iter().map(|(_, list)| list)))
                && old.iter().zip(&new).all(|(old, new)| {
                    self.is_same_list(before.text(), &old.1, &new.1) && self.is_respelled(&old.0, &new.0)
                })
        };
        let holds =
            is_build_file(before.file) && is_build_file(after.file) && as_a_build_file() || as_any_text();
        if holds {
            self.record_forced_edit(
                Spot::file(Side::After, after.file).saying("its lists of files follow the move"),
            );
            self.note(format!("the file lists in {} follow the move", after.file));
        }
        holds
    }

    /// The text, less the new lines that are only about a created file.
    fn without_lines_of_heirs(&self, before: &Passage, after: &Passage) -> Vec<u8> {
        let mut known: FxHashSet<&[u8]> = before.text().lines_with_terminator().collect();
        let lines: Vec<Passage> = after.lines().collect();
        let block = |start: usize, length: usize| {
            let lines = lines.get(start..start + length)?;
            Some(after.part(lines.first()?.span.start..lines.last()?.span.end))
        };
        let heirs = self.flows().map(|(_, heir)| heir).filter(|heir| self.changes.is_created(heir));
        let heirs: FxHashSet<&str> = heirs.map(|heir| paths::stem(heir)).collect();
        let (mut kept, mut at) = (Vec::<u8>::new(), 0_usize);
        while let Some(line) = lines.get(at) {
            let is_a_rule = || {
                let rest = after.part(line.span.end..after.span.end).text();
                is_build_file(after.file)
                    && self.is_a_dependency_of_an_heir(line)
                    && !kept.trim_end().ends_with(b"\\")
                    && !rest.trim_start_with(|c| "\r\n".contains(c)).starts_with(b"\t")
            };
            // An element of a project file may hold a setting or two.
            let is_a_copy = |length: &usize| {
                let near = (1..=NEAR_ENTRIES).map(|step| step * length);
                let starts = near.flat_map(|distance| [at.checked_sub(distance), Some(at + distance)]);
                let mut models = starts.flatten().filter_map(|start| block(start, *length));
                let is_between_copies = |model: &Passage| {
                    let (first, last) =
                        (model.span.start.min(line.span.start), model.span.start.max(line.span.start));
                    let between = after.part(first..last);
                    between.lines().step_by(*length).all(|other| other.frame() == line.frame())
                };
                block(at, *length).is_some_and(|own| {
                    models.any(|model| is_between_copies(&model) && self.is_entry_of_an_heir(&model, &own))
                })
            };
            let is_about_an_heir = || heirs.iter().any(|name| line.text().contains_str(name));
            let is_new = known.insert(line.text()) && is_about_an_heir();
            match is_new
                .then(|| is_a_rule().then_some(1).or_else(|| [1, 3, 4].into_iter().find(is_a_copy)))
                .flatten()
            {
                Some(length) => at += length,
                None => {
                    kept.extend(line.text());
                    at += 1;
                }
            }
        }
        kept
    }

    /// A rule with no recipe, which says that a created source's object is made from it and from headers.
    fn is_a_dependency_of_an_heir(&self, line: &Passage) -> bool {
        let text = line.text().replacen(":", " :", 1);
        let Lists { words, runs, .. } = Lists::read(self.after.side, (line.file, &text));
        let [object, needs, _] = runs.as_slice() else { return false };
        let is_needed = |listed: &Listed| {
            object.iter().any(|own| own.path == listed.path)
                || self.profile(&listed.path).is_some_and(|profile| profile.is_header(&listed.path))
        };
        words == [b":", b"\n"]
            && matches!(object.as_slice(), [own] if !own.quote.is_empty() && self.changes.is_created(&own.path))
            && needs.iter().all(is_needed)
    }

    /// A build file that lists a source must also list whatever its code became.
    pub(super) fn check_build_list(&self, path: &TreePath) {
        let earlier = self.map.earlier_path(path).filter(|_| is_build_file(path));
        let Some(((earlier, before), after)) = earlier
            .and_then(|earlier| Some((earlier.clone(), self.before.side.bytes(&earlier)?)))
            .zip(self.after.side.bytes(path))
        else {
            return;
        };
        let (old, new) = (
            Lists::read(self.before.side, (&earlier, &before)),
            Lists::read(self.after.side, (path, &after)),
        );
        let lists = |run: &[Listed], path: &TreePath| run.iter().any(|listed| listed.path == *path);
        let ends_up =
            |place: usize, heir: &TreePath| match new.runs.get(place).filter(|_| old.words == new.words) {
                Some(run) => lists(run, heir),
                None => new.runs.iter().any(|run| lists(run, heir)),
            };
        let has_anywhere =
            |lists_of: &Lists, path: &TreePath| lists_of.runs.iter().any(|run| lists(run, path));
        for (place, listed) in old
            .runs
            .iter()
            .enumerate()
            .flat_map(|(place, run)| run.iter().map(move |listed| (place, &listed.path)))
        {
            let is_built = |other: &&TreePath| {
                kind_of(other) == kind_of(listed)
                    && (self.changes.is_created(other)
                        || (is_compiled(other)
                            && has_anywhere(&old, other)
                            && !self.keeps_to_itself(listed, other)))
            };
            let heirs = self
                .map
                .receivers(listed)
                .filter(is_built)
                .chain(self.map.files.after(listed).filter(|to| *to != listed));
            // A rule of one file is about that file alone, unless it gives the file flags.
            let is_a_rule = old
                .runs
                .get(place)
                .is_some_and(|run| matches!(run.as_slice(), [own] if own.quote.is_empty()))
                && old.words.get(place).is_some_and(|next| next.starts_with(b":") || next == b"\n")
                && old.words.get(place.wrapping_sub(1)).is_some_and(|last| last.ends_with(b":"));
            // So is the rule of one object, whose other needs are headers.
            let is_of_one_object =
                old.words.get(place.wrapping_sub(1)).is_some_and(|last| last.ends_with(b".o:"))
                    && old
                        .runs
                        .get(place)
                        .is_some_and(|run| run.iter().filter(|it| is_compiled(&it.path)).count() == 1);
            let is_concerned =
                |heir: &&TreePath| !is_a_rule && (!is_of_one_object || self.changes.is_created(heir));
            for heir in heirs
                .filter(is_concerned)
                .filter(|heir| !ends_up(place, heir) && (is_compiled(heir) || !has_anywhere(&new, heir)))
            {
                self.refuse(
                    Spot::file(Side::After, path),
                    format!("it listed {listed}, and does not list {heir} there"),
                );
            }
            if self.changes.is_deleted(listed) && !self.changes.contains(path) {
                self.refuse(Spot::file(Side::After, path), format!("it still lists {listed}"));
            }
        }
    }

    /// Whether the source at `path` had initialisers, which run in the order of the linker's inputs.
    pub(super) fn starts_in_link_order(&self, path: &str) -> bool {
        is_compiled(path)
            && self.before.side.has_file(path)
            && self.before.side.file(path).ok().is_none_or(|file| starts_in_link_order(&file))
    }

    fn is_same_list(&self, text: &[u8], old: &[Listed], new: &[Listed]) -> bool {
        let kept = |list: &[Listed]| -> Vec<(TreePath, Vec<u8>)> {
            let stayed = list.iter().filter(|listed| {
                !self.changes.is_created(&listed.path) && !self.changes.is_deleted(&listed.path)
            });
            stayed.map(|listed| (listed.path.clone(), listed.quote.clone())).collect()
        };
        let lists = |list: &[Listed], path: &TreePath| list.iter().any(|listed| listed.path == *path);
        // A header's list need not have the source file that gave it declarations.
        let is_a_header = |path: &str| self.profile(path).is_some_and(|profile| profile.is_header(path));
        let belongs = |path: &TreePath| match self.map.files.before(path) {
            Some(earlier) => {
                let is_beside_it =
                    |other: &str| is_a_header(other) && paths::folder(other) == paths::folder(path);
                // Any other list may install or paste what it has.
                let is_inert = || {
                    let first =
                        old.first().and_then(|it| text.find(paths::name(&it.path))).unwrap_or_default();
                    says!(
                        text.get(..first).unwrap_or_default(),
                        r"(?-u)(noinst_HEADERS|_SOURCES)\s*\+?=(\\\r?\n|[^\n=])*$"
                    )
                };
                let has_joined =
                    is_a_header(path) && paths::folder(earlier) != paths::folder(path) && is_inert();
                lists(old, earlier)
                    || (has_joined && old.len() > 1 && old.iter().all(|listed| is_beside_it(&listed.path)))
            }
            None => {
                let is_alike = |other: &str| kind_of(other) == kind_of(path);
                self.map.givers(path).any(|giver| lists(old, giver))
                    || ((is_a_header(path) || !self.map.givers(path).any(|giver| is_alike(giver)))
                        && old.iter().any(|listed| is_alike(&listed.path)))
            }
        };
        let mut created = new.iter().map(|listed| &listed.path).filter(|path| self.changes.is_created(path));
        let mut renamed = old.iter().filter_map(|listed| self.map.files.after(&listed.path));
        let uses_commas = old.iter().chain(new).any(|listed| listed.has_a_comma)
            || old.iter().any(|listed| listed.quote == b"''");
        let is_well_formed = |(index, listed): (usize, &Listed)| {
            let is_repeated = self.changes.is_created(&listed.path)
                && lists(new.get(..index).unwrap_or_default(), &listed.path);
            old.iter().any(|other| other.quote == listed.quote)
                && !is_repeated
                && (listed.has_a_comma == uses_commas || index + 1 == new.len())
        };
        let is_in_order = |counts: &dyn Fn(&TreePath) -> bool| {
            let earlier = new.iter().filter_map(|listed| self.map.earlier_path(&listed.path));
            let stayed =
                old.iter().map(|listed| listed.path.clone()).filter(|path| self.map.path(path).is_some());
            earlier.filter(counts).eq(stayed.filter(counts))
        };
        let is_harmlessly_sorted = || {
            old.iter().all(|listed| is_order_free(&listed.path))
                && is_in_order(&|path| self.starts_in_link_order(path))
        };
        new.iter().enumerate().all(is_well_formed)
            && (is_in_order(&|_| true) || is_harmlessly_sorted())
            && kept(old) == kept(new)
            && created.all(belongs)
            && renamed.all(|path| lists(new, path))
    }
}
