//! The built-in prover: decides from git objects alone whether a commit is a pure move.
//!
//! Its steps are [`files`], [`outline`], [`pairing`] and [`check`], which also resolves names.
//! It checks nothing out, and runs none of the author's code.

mod check;
mod files;
pub mod findings;
mod language;
mod languages;
mod limits;
mod meaning;
mod outline;
mod pairing;
mod paths;
pub mod reading;
mod snapshot;
pub mod split;
mod store;
mod syntax;
mod writer;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use check::Effort;
pub use check::Judgement;
use files::Changes;
use language::{Changed, Language};
use paths::TreePath;
use reading::Reading;
use snapshot::{File, Snapshot};
use store::Store;

use crate::error::{Error, Result};
use crate::git::{Commit, Entry, Mode, ObjectId, Repository};
use crate::run::pool;

/// A commit as the checker left it.
struct Case<'a> {
    claim: &'a check::Claim<'a>,
    leftovers: check::Leftovers,
}

pub struct Prover<'a> {
    store: Store<'a>,
    /// How many threads one commit may use.
    threads: usize,
}

impl<'a> Prover<'a> {
    /// For judging `commits` commits, `jobs` at a time.
    pub fn new(repository: &'a Repository, commits: usize, jobs: usize) -> Self {
        Self { store: Store::new(repository), threads: (pool::cores() / commits.min(jobs).max(1)).max(1) }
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
        self.store
            .soundness()
            .map(|()| changes.before.keys().chain(changes.after.keys()).map(entries).collect())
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
        let (files, passages) = passages.unwrap_or_default();
        Ok(Reading { judgement, files, passages })
    }

    /// `None` in place of what `inspect` makes of the case if the trees are past a limit.
    fn compare<R>(
        &self,
        trees: [ObjectId; 2],
        effort: Effort,
        inspect: impl FnOnce(&Case) -> R,
    ) -> Result<(Judgement, Option<R>)> {
        let Some(changes) = Changes::between(&self.store, trees[0], trees[1]) else {
            return Ok((
                Judgement::refused(&format!("it changes more than {} paths", limits::TREE_ENTRIES), true),
                None,
            ));
        };
        let sides = trees.map(|tree| Snapshot::new(&self.store, tree));
        let [before, after] = &sides;
        let entries = changes.before.values().chain(changes.after.values());
        self.store
            .repository
            .prefetch(entries.filter(|entry| entry.mode != Mode::Submodule).map(|entry| entry.id));
        self.outline([(before, &changes.before), (after, &changes.after)])?;

        let sources = |side: &Snapshot, changed: &BTreeMap<TreePath, Entry>| -> Vec<Rc<File>> {
            changed.keys().filter_map(|path| side.file(path).ok()).collect()
        };
        let notes = apply_forms(&sides, [sources(before, &changes.before), sources(after, &changes.after)]);
        let (old, new) = (sources(before, &changes.before), sources(after, &changes.after));

        // Empty index files are all alike, so only their neighbours can say where one went.
        let is_blank_index = |path: &str| {
            languages::of(path).is_some_and(|language| language.is_index(path))
                && sides.iter().any(|side| side.bytes(path).is_some_and(|bytes| bytes.is_empty()))
        };
        let equal_files = files::pair_equal(&changes, |path| !is_blank_index(path));
        let pairing = pairing::propose(&changes, equal_files, &old, &new);
        let claim = |notes: Vec<String>| {
            let (before, after) =
                (Changed { side: before, files: &old }, Changed { side: after, files: &new });
            check::Claim { changes: &changes, pairing: &pairing, before, after, notes }
        };
        let (judgement, leftovers) = check::run(claim(notes), effort, self.threads);
        let found = inspect(&Case { claim: &claim(Vec::new()), leftovers });
        self.store.soundness().map(|()| (judgement, Some(found)))
    }

    /// Step 2, for both sides at once. The largest files go first, so that the threads end together.
    fn outline(&self, sides: [(&Snapshot, &BTreeMap<TreePath, Entry>); 2]) -> Result<()> {
        let files = sides.into_iter().flat_map(|(side, changed)| {
            let regular = changed.iter().filter(|(_, entry)| entry.is_regular());
            regular.filter_map(move |(path, entry)| Some((side, path, entry.id, languages::of(path)?)))
        });
        let files: Vec<_> = files
            .sorted_by_cached_key(|(.., id, _)| Reverse(self.store.repository.local_size(*id)))
            .collect();
        // A renamed file is one blob on both sides, and then has one outline.
        let key = |(id, language): &(ObjectId, &dyn Language)| (*id, language.name());
        let tasks: Vec<_> = files.iter().map(|(.., id, language)| (*id, *language)).unique_by(key).collect();
        let outlines = pool::map(&tasks, self.threads, |(id, language)| self.store.outline(*id, *language))?;
        let outlines: FxHashMap<_, _> = tasks.iter().map(key).zip(outlines).collect();
        for (side, path, id, language) in files {
            if let Some(Ok(outline)) = outlines.get(&(id, language.name())).cloned() {
                side.adopt(File { path: path.clone(), language, outline });
            }
        }
        Ok(())
    }
}

fn apply_forms<'a>([before, after]: &'a [Snapshot<'a>; 2], files: [Vec<Rc<File>>; 2]) -> Vec<String> {
    let languages: BTreeMap<&str, &dyn Language> =
        files[0].iter().map(|file| (file.language.name(), file.language)).collect();
    let apply = |(name, language): (&str, &dyn Language)| {
        let [old, new]: [Vec<Rc<File>>; 2] = files
            .each_ref()
            .map(|files| files.iter().filter(|file| file.language.name() == name).cloned().collect());
        language.apply_forms(Changed { side: before, files: &old }, Changed { side: after, files: &new })
    };
    languages.into_iter().flat_map(apply).collect()
}

/// Panics if the outline of a file points outside it. For the fuzzer.
pub fn check_outline(path: &str, source: &[u8]) {
    let Some(language) = languages::of(path) else { return };
    language.scan_loads(source);
    let Ok(outline) = language.outline(source.into()) else { return };
    let tokens = outline.items.iter().flat_map(|item| &item.tokens).map(|token| token.span());
    let statements = outline.imports.iter().map(|import| import.span.clone());
    let mut spans = outline.items.iter().map(|item| item.span.clone()).chain(tokens).chain(statements);
    assert!(spans.all(|span| source.get(span).is_some()), "a span is out of bounds");
    for item in &outline.items {
        outline.shape(item, true);
        assert!(item.references.iter().all(|used| used.offset <= source.len() && !used.path.is_empty()));
    }
}
