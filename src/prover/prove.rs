//! Takes a commit through the steps: read its trees, outline what changed, propose, and check.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::check::{self, Case, Effort, Judgement, Thoroughness};
use super::paths::TreePath;
use super::reading::{self, Reading};
use super::{fault, front, limits, project, propose};
use crate::error::{Error, Result};
use crate::git::{Commit, Entry, Mode, ObjectId, Repository};
use crate::prover::model::{Family, File, Profile};
use crate::prover::resolve::Changed;
use crate::prover::tree::{Changes, Snapshot, Store};
use crate::run::pool;

/// Set, it makes the prover resolve every file, which is slow and must give the same verdicts.
const SKIP_NOTHING: &str = "VERIFY_CHAIN_SKIP_NOTHING";

pub struct Prover<'a> {
    pub(super) store: Store<'a>,
    thoroughness: Thoroughness,
    /// How many threads one commit may use.
    threads: usize,
}

impl<'a> Prover<'a> {
    /// For judging `commits` commits, `jobs` at a time.
    pub fn new(repository: &'a Repository, commits: usize, jobs: usize) -> Self {
        let thoroughness = if std::env::var_os(SKIP_NOTHING).is_some() {
            Thoroughness::EveryFile
        } else {
            Thoroughness::Users
        };
        Self {
            store: Store::new(repository, front::profiles()),
            thoroughness,
            threads: (pool::cores() / commits.min(jobs).max(1)).max(1),
        }
    }

    /// Call this and the others on a worker of the pool, whose stack is sized for them.
    pub fn judge(&self, commit: &Commit) -> Result<Judgement> {
        match commit.parents.as_slice() {
            [parent] => self.judge_trees(self.store.repository.commit(*parent)?.tree, commit.tree),
            [] => Ok(Judgement::refused("a root commit has nothing to move", false)),
            _ => Ok(Judgement::refused("a merge has no one parent to compare it with", true)),
        }
    }

    pub fn judge_trees(&self, before: ObjectId, after: ObjectId) -> Result<Judgement> {
        Ok(self.compare([before, after], Effort::Verdict, |_| ())?.0)
    }

    /// Its first parent's tree, or the empty one, and its own.
    pub fn trees_of(&self, commit: &Commit) -> Result<[ObjectId; 2]> {
        let before = match commit.parents.first() {
            Some(parent) => self.store.repository.commit(*parent)?.tree,
            None => self.store.repository.empty_tree()?,
        };
        Ok([before, commit.tree])
    }

    /// Each path that differs, with its entry on each side. This and the next two are safe on any thread.
    pub fn changed_entries(
        &self,
        [before, after]: [ObjectId; 2],
    ) -> Result<BTreeMap<TreePath, [Option<Entry>; 2]>> {
        let changes = Changes::between(&self.store, before, after).ok_or_else(|| {
            Error::new(format!(
                "more than {} paths differ between {before} and {after}",
                limits::TREE_ENTRIES
            ))
        })?;
        let entries = |path: &TreePath| {
            (path.clone(), [&changes.before, &changes.after].map(|side| side.get(path).copied()))
        };
        self.store.soundness().map(|()| changes.paths().map(entries).collect())
    }

    /// Both sides of each rename, in order.
    pub fn changed_paths(&self, commit: &Commit) -> Result<Vec<TreePath>> {
        Ok(self.changed_entries(self.trees_of(commit)?)?.into_keys().collect())
    }

    /// A file before and after the commit; empty where it is absent or cannot be read.
    pub fn versions(&self, commit: &Commit, path: &str) -> [Arc<[u8]>; 2] {
        let read = |tree: ObjectId| Snapshot::new(&self.store, tree).bytes(path).unwrap_or_default();
        self.trees_of(commit).map(|trees| trees.map(read)).unwrap_or_default()
    }

    /// What a person must still read of a commit. A merge is read against its first parent.
    pub fn read(&self, commit: &Commit) -> Result<Reading> {
        self.read_trees(self.trees_of(commit)?)
    }

    pub fn read_trees(&self, trees: [ObjectId; 2]) -> Result<Reading> {
        let (judgement, passages) = self.compare(trees, Effort::Everything, reading::passages)?;
        let everything = || {
            let changes = Changes::between(&self.store, trees[0], trees[1]).unwrap_or_default();
            reading::whole_files(&changes, &trees.map(|tree| Snapshot::new(&self.store, tree)))
        };
        let (files, passages) = passages.unwrap_or_else(everything);
        self.store.soundness().map(|()| Reading { judgement, files, passages })
    }

    /// `None` in place of what `inspect` makes of the case if the trees are past a limit, or the prover fails.
    pub(super) fn compare<R>(
        &self,
        trees: [ObjectId; 2],
        effort: Effort,
        inspect: impl FnOnce(&Case) -> R,
    ) -> Result<(Judgement, Option<R>)> {
        let undecided = |why: String| Ok((Judgement::refused(&why, true), None));
        let Some(changes) = Changes::between(&self.store, trees[0], trees[1]) else {
            return undecided(format!("it changes more than {} paths", limits::TREE_ENTRIES));
        };
        let outcome = fault::contained(|| self.check(trees, &changes, effort, inspect));
        self.store.soundness()?;
        match outcome {
            Ok(outcome) => outcome.map(|(judgement, found)| (judgement, Some(found))),
            Err(fault) => undecided(fault.to_string()),
        }
    }

    fn check<R>(
        &self,
        trees: [ObjectId; 2],
        changes: &Changes,
        effort: Effort,
        inspect: impl FnOnce(&Case) -> R,
    ) -> Result<(Judgement, R)> {
        let sides = trees.map(|tree| Snapshot::new(&self.store, tree));
        let [before, after] = &sides;
        self.prefetch(changes, after);
        self.outline([(before, &changes.before), (after, &changes.after)])?;

        let sources = |side: &Snapshot, changed: &BTreeMap<TreePath, Entry>| -> Vec<Rc<File>> {
            changed.keys().filter_map(|path| side.file(path).ok()).collect()
        };
        let notes = apply_forms(&sides, [sources(before, &changes.before), sources(after, &changes.after)]);
        let (old, new) = (sources(before, &changes.before), sources(after, &changes.after));
        let pairing = propose::propose(changes, &old, &new);
        let claim = check::Claim {
            changes,
            pairing: &pairing,
            before: Changed { side: before, files: &old },
            after: Changed { side: after, files: &new },
            languages: front::language,
            notes,
        };
        let (judgement, leftovers) = check::run(&claim, effort, self.thoroughness, self.threads);
        Ok((judgement, inspect(&Case { claim: &claim, leftovers })))
    }

    /// In a partial clone, gets in one fetch what resolving names can ask for.
    fn prefetch(&self, changes: &Changes, after: &Snapshot) {
        let has_code = changes.paths().any(|path| after.profile(path).is_some());
        let is_needed = |path: &str| after.profile(path).is_some() || project::is_manifest(path);
        let untouched = std::iter::once_with(|| after.listing().filter(|_| has_code).unwrap_or_default());
        let untouched = untouched.flatten().filter(|(path, _)| is_needed(path)).map(|(_, entry)| entry);
        let entries = changes.before.values().chain(changes.after.values()).chain(untouched);
        self.store
            .repository
            .prefetch(entries.filter(|entry| entry.mode != Mode::Submodule).map(|entry| entry.id));
    }

    /// Outlines both sides at once. The largest files go first, so that the threads end together.
    fn outline(&self, sides: [(&Snapshot, &BTreeMap<TreePath, Entry>); 2]) -> Result<()> {
        let files = sides.into_iter().flat_map(|(side, changed)| {
            let regular = changed.iter().filter(|(_, entry)| entry.is_regular());
            regular.filter_map(move |(path, entry)| Some((side, path, entry.id, side.profile(path)?)))
        });
        let files: Vec<_> = files
            .sorted_by_cached_key(|(.., id, _)| Reverse(self.store.repository.local_size(*id)))
            .collect();
        // A renamed file is one blob on both sides, and then has one outline.
        let key = |(id, profile): &(ObjectId, &Profile)| (*id, profile.name);
        let tasks: Vec<_> = files.iter().map(|(.., id, profile)| (*id, *profile)).unique_by(key).collect();
        let outlines = pool::map(&tasks, self.threads, |(id, profile)| self.store.outline(*id, profile))?;
        let outlines: FxHashMap<_, _> = tasks.iter().map(key).zip(outlines).collect();
        for (side, path, id, profile) in files {
            if let Some(Ok(outline)) = outlines.get(&(id, profile.name)).cloned() {
                side.adopt(File { path: path.clone(), profile, outline });
            }
        }
        Ok(())
    }
}

fn apply_forms<'a>([before, after]: &'a [Snapshot<'a>; 2], files: [Vec<Rc<File>>; 2]) -> Vec<String> {
    let families = files[0].iter().map(|file| file.profile.family).unique();
    let apply = |family: Family| {
        let [old, new]: [Vec<Rc<File>>; 2] = files
            .each_ref()
            .map(|files| files.iter().filter(|file| file.profile.family == family).cloned().collect());
        Some((front::language(family).forms?)(
            &Changed { side: before, files: &old },
            &Changed { side: after, files: &new },
        ))
    };
    families.filter_map(apply).flatten().collect()
}
