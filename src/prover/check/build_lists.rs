//! Build files whose lists of sources follow a move.

use super::checker::Checker;
use super::repath::Quoted;
use super::world::Spot;
use crate::prover::findings::Side;
use crate::prover::paths::TreePath;
use crate::prover::project::build_lists::{Listed, Lists, is_build_file, is_compiled, kind_of};

impl Checker<'_> {
    /// Whether the only edits are entries for files that the move created, renamed or emptied.
    pub(super) fn is_relisted(&self, before: Quoted, after: Quoted) -> bool {
        if !is_build_file(before.0) || !is_build_file(after.0) {
            return false;
        }
        let (old, new) = (Lists::read(self.before.side, before), Lists::read(self.after.side, after));
        let holds = old.words == new.words
            && old.runs.iter().zip(&new.runs).all(|(old, new)| self.is_same_list(old, new))
            && old.runs.iter().flatten().map(|listed| &listed.path).ne(new
                .runs
                .iter()
                .flatten()
                .map(|listed| &listed.path));
        if holds {
            self.count_forced_edit();
            self.note(format!("the file lists in {} follow the move", after.0));
        }
        holds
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
                    && (self.changes.is_created(other) || (is_compiled(other) && has_anywhere(&old, other)))
            };
            let heirs = self
                .map
                .receivers(listed)
                .filter(is_built)
                .chain(self.map.files.after(listed).filter(|to| *to != listed));
            // A rule of one file is about that file alone, unless it gives the file flags.
            let is_a_rule = old.runs.get(place).is_some_and(|run| run.len() == 1)
                && old.words.get(place).is_some_and(|next| next.starts_with(b":") || next == b"\n")
                && old.words.get(place.wrapping_sub(1)).is_some_and(|last| last.ends_with(b":"));
            for heir in heirs.filter(|heir| {
                !is_a_rule && !ends_up(place, heir) && (is_compiled(heir) || !has_anywhere(&new, heir))
            }) {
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

    fn is_same_list(&self, old: &[Listed], new: &[Listed]) -> bool {
        let kept = |list: &[Listed]| -> Vec<(TreePath, Vec<u8>)> {
            let stayed = list.iter().filter(|listed| {
                !self.changes.is_created(&listed.path) && !self.changes.is_deleted(&listed.path)
            });
            stayed.map(|listed| (listed.path.clone(), listed.quote.clone())).collect()
        };
        let lists = |list: &[Listed], path: &TreePath| list.iter().any(|listed| listed.path == *path);
        // A header's list need not have the source file that gave it declarations.
        let belongs = |path: &TreePath| match self.map.files.before(path) {
            Some(earlier) => lists(old, earlier),
            None => {
                let is_a_header = self.profile(path).is_some_and(|profile| profile.is_header(path));
                let is_alike = |other: &str| kind_of(other) == kind_of(path);
                self.map.givers(path).any(|giver| lists(old, giver))
                    || ((is_a_header || !self.map.givers(path).any(|giver| is_alike(giver)))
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
        new.iter().enumerate().all(is_well_formed)
            && kept(old) == kept(new)
            && created.all(belongs)
            && renamed.all(|path| lists(new, path))
    }
}
