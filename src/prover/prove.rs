//! What the rest of the program asks of the prover.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::check::{self, Effort, Judgement, Thoroughness};
use super::comments::WithoutProse;
use super::kinds::{Kinds, RefactoringKind};
use super::paths::TreePath;
use super::reading::{self, Reading, Readings};
use super::renames::{Keep, Renames};
use super::resolve::Spellers;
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
        Self { steps: Steps { store: Store::new(repository, front::profiles(), threads), thoroughness } }
    }

    /// Call this and the others on a worker of the pool, whose stack is sized for them.
    pub fn judge(&self, commit: &Commit, kinds: Kinds) -> Result<Judgement> {
        match commit.parents.as_slice() {
            [_] => self.judge_trees(self.trees_of(commit)?, kinds),
            [] => Ok(Judgement::refused("a root commit has nothing to move", false)),
            _ => Ok(Judgement::refused("a merge has no one parent to compare it with", true)),
        }
    }

    pub fn judge_trees(&self, trees: [ObjectId; 2], kinds: Kinds) -> Result<Judgement> {
        self.steps.contained(|| self.judge_all(trees, kinds), |why| Judgement::refused(&why, true))
    }

    /// What is a move is judged as one, whatever else is accepted.
    fn judge_all(&self, trees: [ObjectId; 2], kinds: Kinds) -> Result<Judgement> {
        let ([before, after], plain) = (trees, self.judge_rest(trees, kinds)?);
        if plain.is_settled() || !kinds.has(RefactoringKind::Rename) {
            return self.with_data_checked(trees, plain);
        }
        let judgement = match self.steps.check_renames(before, self.steps.guess_renames(trees)?, Keep::All)? {
            Some(renames) if renames.tree == after => renames.judgement,
            Some(renames) => renames.judgement.then(self.judge_rest([renames.tree, after], kinds)?),
            None => plain,
        };
        self.with_data_checked(trees, judgement)
    }

    /// All but renames.
    fn judge_rest(&self, trees: [ObjectId; 2], kinds: Kinds) -> Result<Judgement> {
        let judge = |trees| Ok(self.steps.compare(trees, kinds, Effort::Verdict, |_| ())?.0);
        let plain: Judgement = judge(trees)?;
        let Some(prose) = self.prose_in(trees, kinds, &plain)? else { return Ok(plain) };
        let code =
            if prose.trees[0] == prose.trees[1] { Judgement::of_nothing() } else { judge(prose.trees)? };
        let found = prose.refactorings(&plain, &code);
        Ok(code.with_refactorings(found))
    }

    /// The trees without their comments, if those may be what stands in the way.
    fn prose_in(
        &self,
        trees: [ObjectId; 2],
        kinds: Kinds,
        plain: &Judgement,
    ) -> Result<Option<WithoutProse>> {
        if plain.is_settled() || trees[0] == trees[1] {
            Ok(None)
        } else {
            self.steps.without_prose(trees, kinds)
        }
    }

    fn with_data_checked(&self, [before, after]: [ObjectId; 2], judgement: Judgement) -> Result<Judgement> {
        if judgement.findings().kinds() == Kinds::MOVES || !judgement.is_settled() {
            return Ok(judgement);
        }
        let store = &self.steps.store;
        let (side, changes) =
            (Snapshot::new(store, before), Changes::between(store, before, after).unwrap_or_default());
        let edited = changes.before.keys().map(|path| &**path).filter(|path| changes.is_edited(path));
        let residue = check::read_as_data(&Spellers::new(&side), edited);
        store.soundness().map(|()| judgement.with_residue(residue))
    }

    /// For a commit that fails under `claimed`: the kinds that it would pass under, if there are any.
    pub fn kinds_that_mend(
        &self,
        commit: &Commit,
        claimed: Kinds,
        failed: &Judgement,
    ) -> Result<Option<Kinds>> {
        if claimed == Kinds::all() || failed.findings().are_edits_explained || commit.parents.len() != 1 {
            return Ok(None);
        }
        // Most failures are plain from the text alone, which is quicker to compare than renames are to check.
        let [before, after] = self.trees_of(commit)?;
        let may_pass = || {
            let renamed = self.steps.rewritten(before, &self.steps.guess_renames([before, after])?)?;
            Ok(renamed == after || self.judge_rest([renamed, after], Kinds::all())?.is_pure())
        };
        if !self.steps.contained(may_pass, |_| false)? {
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

    /// Each changed file whole, with nothing proved. Its residue is what no diff of lines can show.
    pub fn read_whole(&self, trees: [ObjectId; 2]) -> Result<Readings> {
        let whole = self.everything(trees, Judgement::of_nothing());
        let unseen = reading::beyond_lines(&whole.files, &self.changed_entries(trees)?);
        let plain = Reading { judgement: whole.judgement.with_residue(unseen), ..whole };
        self.steps.store.soundness().map(|()| Readings { plain, renamed: None })
    }

    /// What a person must still read of the changed files. [`Self::complete`] looks at the rest of the tree.
    pub fn read_trees(&self, trees: [ObjectId; 2]) -> Result<Readings> {
        self.steps.contained(
            || self.readings(trees),
            |why| Readings { plain: self.everything(trees, Judgement::refused(&why, true)), renamed: None },
        )
    }

    /// The same reading with all of its residue, which takes far longer to find.
    pub fn complete(&self, [before, after]: [ObjectId; 2], sketch: Reading) -> Result<Reading> {
        let read = || {
            let Reading { renames, refusals, with_prose, .. } = sketch.clone();
            let (start, renames) = renames.unwrap_or((before, Judgement::of_nothing()));
            let rest = match sketch.judgement.is_settled() || start == after {
                true => sketch,
                false => {
                    let rest = match with_prose {
                        Some(plain) => self.read_around_prose([start, after], *plain, Effort::Everything)?,
                        None => self.read_code([start, after], Effort::Everything)?,
                    };
                    Reading { judgement: renames.then(rest.judgement), refusals, ..rest }
                }
            };
            Ok(Reading { judgement: self.with_data_checked([before, after], rest.judgement)?, ..rest })
        };
        self.steps.contained(read, |why| self.everything([before, after], Judgement::refused(&why, true)))
    }

    fn readings(&self, [before, after]: [ObjectId; 2]) -> Result<Readings> {
        let plain = self.read_rest([before, after])?;
        let rewrites = if plain.judgement.is_settled() {
            Vec::new()
        } else {
            self.steps.guess_renames([before, after])?
        };
        let Some(Renames { tree, judgement, withdrawn: refusals }) =
            self.steps.check_renames(before, rewrites, Keep::Nearly)?
        else {
            return Ok(Readings { plain, renamed: None });
        };
        if tree == before {
            return Ok(Readings { plain: Reading { refusals, ..plain }, renamed: None });
        }
        let rest = if tree == after { Reading::of_nothing() } else { self.read_rest([tree, after])? };
        let renames = Some((tree, judgement.clone()));
        let renamed = Reading { judgement: judgement.then(rest.judgement), refusals, renames, ..rest };
        Ok(Readings { plain, renamed: Some(renamed) })
    }

    fn read_rest(&self, trees: [ObjectId; 2]) -> Result<Reading> {
        self.read_around_prose(trees, self.read_code(trees, Effort::Verdict)?, Effort::Verdict)
    }

    /// `plain` takes prose for code. It is the answer if no prose changed.
    fn read_around_prose(&self, trees: [ObjectId; 2], plain: Reading, effort: Effort) -> Result<Reading> {
        let Some(prose) = self.prose_in(trees, Kinds::all(), &plain.judgement)? else { return Ok(plain) };
        let code = if prose.trees[0] == prose.trees[1] {
            Reading::of_nothing()
        } else {
            self.read_code(prose.trees, effort)?
        };
        let sides = trees.map(|tree| Snapshot::new(&self.steps.store, tree));
        let written = (prose.kind == RefactoringKind::Comments).then_some(&prose.changed);
        let found = prose.refactorings(&plain.judgement, &code.judgement);
        Ok(Reading {
            judgement: code.judgement.with_refactorings(found),
            passages: reading::with_prose(code.passages, &plain.files, &sides, written),
            with_prose: Some(Box::new(plain.clone())),
            ..plain
        })
    }

    fn read_code(&self, trees: [ObjectId; 2], effort: Effort) -> Result<Reading> {
        Ok(match self.steps.compare(trees, Kinds::all(), effort, reading::passages)? {
            (judgement, Some((files, passages))) => {
                Reading { judgement, files, passages, ..Reading::of_nothing() }
            }
            (judgement, None) => self.everything(trees, judgement),
        })
    }

    fn everything(&self, trees: [ObjectId; 2], judgement: Judgement) -> Reading {
        let store = &self.steps.store;
        let changes = Changes::between(store, trees[0], trees[1]).unwrap_or_default();
        let (files, passages) = reading::whole_files(&changes, &trees.map(|tree| Snapshot::new(store, tree)));
        Reading { judgement, files, passages, ..Reading::of_nothing() }
    }
}
