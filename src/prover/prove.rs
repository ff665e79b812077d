//! What the rest of the program asks of the prover.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::check::{Effort, Judgement, Thoroughness};
use super::kinds::{Kinds, RefactoringKind};
use super::paths::TreePath;
use super::reading::{self, Reading, Readings};
use super::renames::Keep;
use super::steps::Steps;
use super::{front, limits};
use crate::error::{Error, Result};
use crate::git::{Commit, Entry, ObjectId, Repository};
use crate::prover::tree::{Changes, Snapshot, Store};
use crate::run::pool;

/// Set, it makes the prover resolve every file, which is slow and must give the same verdicts.
const SKIP_NOTHING: &str = "VERIFY_CHAIN_SKIP_NOTHING";

pub struct Prover<'a> {
    pub(super) steps: Steps<'a>,
}

impl<'a> Prover<'a> {
    /// For judging `commits` commits, `jobs` at a time.
    pub fn new(repository: &'a Repository, commits: usize, jobs: usize) -> Self {
        let thoroughness = if std::env::var_os(SKIP_NOTHING).is_some() {
            Thoroughness::EveryFile
        } else {
            Thoroughness::Users
        };
        let threads = (pool::cores() / commits.min(jobs).max(1)).max(1);
        Self { steps: Steps { store: Store::new(repository, front::profiles()), thoroughness, threads } }
    }

    /// Call this and the others on a worker of the pool, whose stack is sized for them.
    pub fn judge(&self, commit: &Commit, kinds: Kinds) -> Result<Judgement> {
        match commit.parents.as_slice() {
            [_] => self.judge_trees(self.trees_of(commit)?, kinds),
            [] => Ok(Judgement::refused("a root commit has nothing to move", false)),
            _ => Ok(Judgement::refused("a merge has no one parent to compare it with", true)),
        }
    }

    /// What is a move is judged as one, whatever else is accepted.
    pub fn judge_trees(&self, [before, after]: [ObjectId; 2], kinds: Kinds) -> Result<Judgement> {
        let plain = self.judge_rest([before, after])?;
        if plain.is_pure() || plain.needs_only_a_build() || !kinds.has(RefactoringKind::Rename) {
            return Ok(plain);
        }
        match self.steps.check_renames(before, self.steps.guess_renames([before, after])?, Keep::All)? {
            Some(renames) if renames.tree == after => Ok(renames.judgement),
            Some(renames) => Ok(renames.judgement.then(self.judge_rest([renames.tree, after])?)),
            None => Ok(plain),
        }
    }

    fn judge_rest(&self, trees: [ObjectId; 2]) -> Result<Judgement> {
        Ok(self.steps.compare(trees, Effort::Verdict, |_| ())?.0)
    }

    /// For a commit that fails under `claimed`: the kinds that it would pass under, if there are any.
    pub fn kinds_that_mend(&self, commit: &Commit, claimed: Kinds) -> Result<Option<Kinds>> {
        if claimed == Kinds::all() || commit.parents.len() != 1 {
            return Ok(None);
        }
        // Most failures are plain from the text alone, which is quick to compare.
        let [before, after] = self.trees_of(commit)?;
        let rewrites = self.steps.guess_renames([before, after])?;
        if rewrites.is_empty() {
            return Ok(None);
        }
        let renamed = self.steps.rewritten(before, &rewrites)?;
        if renamed != after && !self.judge_rest([renamed, after])?.is_pure() {
            return Ok(None);
        }
        let widest = self.judge(commit, Kinds::all())?;
        Ok(widest.is_pure().then(|| widest.findings().kinds().union(claimed)))
    }

    /// Its first parent's tree, or the empty one, and its own.
    pub fn trees_of(&self, commit: &Commit) -> Result<[ObjectId; 2]> {
        let before = match commit.parents.first() {
            Some(parent) => self.steps.store.repository.commit(*parent)?.tree,
            None => self.steps.store.repository.empty_tree()?,
        };
        Ok([before, commit.tree])
    }

    /// Each path that differs, with its entry on each side. This and the next two are safe on any thread.
    pub fn changed_entries(
        &self,
        [before, after]: [ObjectId; 2],
    ) -> Result<BTreeMap<TreePath, [Option<Entry>; 2]>> {
        let changes = Changes::between(&self.steps.store, before, after).ok_or_else(|| {
            Error::new(format!(
                "more than {} paths differ between {before} and {after}",
                limits::TREE_ENTRIES
            ))
        })?;
        let entries = |path: &TreePath| {
            (path.clone(), [&changes.before, &changes.after].map(|side| side.get(path).copied()))
        };
        self.steps.store.soundness().map(|()| changes.paths().map(entries).collect())
    }

    /// Both sides of each rename, in order.
    pub fn changed_paths(&self, commit: &Commit) -> Result<Vec<TreePath>> {
        Ok(self.changed_entries(self.trees_of(commit)?)?.into_keys().collect())
    }

    /// A file before and after the commit; empty where it is absent or cannot be read.
    pub fn versions(&self, commit: &Commit, path: &str) -> [Arc<[u8]>; 2] {
        let read = |tree: ObjectId| Snapshot::new(&self.steps.store, tree).bytes(path).unwrap_or_default();
        self.trees_of(commit).map(|trees| trees.map(read)).unwrap_or_default()
    }

    /// What a person must still read of a commit. A merge is read against its first parent.
    pub fn read(&self, commit: &Commit) -> Result<Readings> {
        self.read_trees(self.trees_of(commit)?)
    }

    pub fn read_trees(&self, [before, after]: [ObjectId; 2]) -> Result<Readings> {
        let plain = self.read_rest([before, after])?;
        if plain.judgement.is_pure() {
            return Ok(Readings { plain, renamed: None });
        }
        let rewrites = self.steps.guess_renames([before, after])?;
        let Some(renames) = self.steps.check_renames(before, rewrites, Keep::Nearly)? else {
            return Ok(Readings { plain, renamed: None });
        };
        let refusals = renames.withdrawn;
        if renames.tree == before {
            return Ok(Readings { plain: Reading { refusals, ..plain }, renamed: None });
        }
        let renamed = match renames.tree == after {
            true => {
                Reading { judgement: renames.judgement, files: Vec::new(), passages: Vec::new(), refusals }
            }
            false => {
                let rest = self.read_rest([renames.tree, after])?;
                Reading { judgement: renames.judgement.then(rest.judgement), refusals, ..rest }
            }
        };
        Ok(Readings { plain, renamed: Some(renamed) })
    }

    fn read_rest(&self, trees: [ObjectId; 2]) -> Result<Reading> {
        let store = &self.steps.store;
        let (judgement, passages) = self.steps.compare(trees, Effort::Everything, reading::passages)?;
        let everything = || {
            let changes = Changes::between(store, trees[0], trees[1]).unwrap_or_default();
            reading::whole_files(&changes, &trees.map(|tree| Snapshot::new(store, tree)))
        };
        let (files, passages) = passages.unwrap_or_else(everything);
        store.soundness().map(|()| Reading { judgement, files, passages, refusals: Vec::new() })
    }
}
