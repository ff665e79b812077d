//! Files that list classes, packages or paths, one to a line, whose entries follow a move.

use bstr::ByteSlice;
use itertools::Itertools;

use super::super::checker::Checker;
use super::super::world::World;
use crate::prover::check::world::Spot;
use crate::prover::findings::Side;
use crate::prover::paths::{self, TreePath};
use crate::prover::project::registries;
use crate::prover::project::texts::{Passage, run_of_entries};

fn only_in<'t>(one: &'t [u8], other: &[u8]) -> Vec<&'t [u8]> {
    let others: rustc_hash::FxHashSet<&[u8]> = other.lines().collect();
    one.lines().filter(|line| !others.contains(line)).collect()
}

impl Checker<'_> {
    /// Whether the only edits are entries that follow a move.
    pub(in super::super) fn is_reregistered(&self, was: &Passage, is: &Passage) -> bool {
        let (before, after, to) = (was.text(), is.text(), is.file);
        let is_respelled = |old, new| {
            self.is_respelled(&Passage::whole(was.file, old, was.medium), &Passage::whole(to, new, is.medium))
        };
        let (removed, added) = (only_in(before, after), only_in(after, before));
        let keeps_the_rest = before
            .lines()
            .filter(|line| !removed.contains(line))
            .eq(after.lines().filter(|line| !added.contains(line)));
        let holds = if !keeps_the_rest || (removed.is_empty() && added.is_empty()) {
            false
        } else if registries::lists_providers(to) {
            // The order of providers can matter, so an entry may shift only to keep a list sorted.
            let is_sorted = |text: &[u8]| {
                text.lines().filter(|line| !line.is_empty() && !line.starts_with(b"#")).is_sorted()
            };
            is_sorted(before)
                && is_sorted(after)
                && removed.len() == added.len()
                && removed.iter().all(|old| added.iter().any(|new| is_respelled(old, new)))
        } else if !registries::lists_packages(to) {
            let runs = |text: &Passage, line: &[u8]| run_of_entries(text, line);
            let follows = |old, new| {
                runs(was, old).is_some_and(|run| runs(is, new) == Some(run)) && is_respelled(old, new)
            };
            let mut pairs = removed.iter().map(|old| added.iter().position(|new| follows(*old, *new)));
            removed.len() == added.len() && pairs.clone().all_unique() && pairs.all(|pair| pair.is_some())
        } else {
            let landed = self.changes.created().filter(|(path, _)| self.map.files.before(path).is_some());
            let (landed, left): (Vec<_>, Vec<_>) =
                (landed.map(|(path, _)| path).collect(), self.map.renames().map(|(from, _)| from).collect());
            added.iter().all(|line| lists_a_package(line, &landed, &self.before, before))
                && removed.iter().all(|line| lists_a_package(line, &left, &self.after, before))
        };
        if holds {
            self.record_forced_edit(Spot::file(Side::After, to).saying("its entries follow the move"));
            self.note(format!("the entries of {to} follow the move"));
        }
        holds
    }
}

/// Whether `line` names the package of one of `files`, which `other` does not have, with
/// attributes that the manifest already uses.
fn lists_a_package(line: &[u8], files: &[&TreePath], other: &World, manifest: &[u8]) -> bool {
    let Some((folder, attributes)) = registries::package_entry(line) else { return false };
    // This only warns other bundles off.
    let attributes = attributes.replace(";x-internal:=true", "");
    let mut folders = files.iter().map(|path| paths::folder(path));
    folders.any(|own| own.ends_with(&folder) && other.side.files_in(own, "").is_empty())
        && manifest.lines().any(|line| line.split_once_str(";").is_some_and(|(_, known)| known == attributes))
}
