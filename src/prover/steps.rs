//! Takes two trees through the steps: read them, outline what changed, propose, and check.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::check::{self, Case, Effort, Judgement, Thoroughness};
use super::kinds::{Kinds, RefactoringKind};
use super::paths::TreePath;
use super::propose::Latitude;
use super::{fault, front, limits, project, propose};
use crate::error::Result;
use crate::git::{Entry, Mode, ObjectId};
use crate::prover::model::{Family, File, Profile};
use crate::prover::resolve::Changed;
use crate::prover::tree::{Changes, Snapshot, Store};

pub struct Steps<'a> {
    pub store: Store<'a>,
    pub thoroughness: Thoroughness,
}

fn sources(side: &Snapshot, changed: &BTreeMap<TreePath, Entry>) -> Vec<Rc<File>> {
    changed.keys().filter_map(|path| side.file(path).ok()).collect()
}

pub fn too_many_paths() -> Judgement {
    Judgement::refused(&format!("it changes more than {} paths", limits::TREE_ENTRIES), true)
}

impl Steps<'_> {
    /// Gives `work` the changed source files of each side. `None` if more paths differ than the limit allows.
    pub fn with_outlines<R>(
        &self,
        trees: [ObjectId; 2],
        work: impl for<'s> FnOnce(&'s Changes, [Changed<'s>; 2]) -> R,
    ) -> Result<Option<R>> {
        let Some(changes) = Changes::between(&self.store, trees[0], trees[1]) else { return Ok(None) };
        let [before, after] = &trees.map(|tree| Snapshot::new(&self.store, tree));
        self.prefetch(&changes, after);
        self.outline([(before, &changes.before), (after, &changes.after)]);
        let (old, new) = (sources(before, &changes.before), sources(after, &changes.after));
        let found = self.while_summarising(after, &new, || {
            work(&changes, [Changed { side: before, files: &old }, Changed { side: after, files: &new }])
        });
        self.store.soundness().map(|()| Some(found))
    }

    /// Gives `instead` the reason if the prover itself fails during `work`.
    pub fn contained<R>(
        &self,
        work: impl FnOnce() -> Result<R>,
        instead: impl FnOnce(String) -> R,
    ) -> Result<R> {
        let outcome = fault::contained(work).unwrap_or_else(|fault| Ok(instead(fault.to_string())));
        self.store.soundness().and(outcome)
    }

    /// Judges all but renames. `None` in place of what `inspect` makes of the case past the limit on paths.
    pub fn compare<R>(
        &self,
        trees: [ObjectId; 2],
        kinds: Kinds,
        effort: Effort,
        inspect: impl FnOnce(&Case) -> R,
    ) -> Result<(Judgement, Option<R>)> {
        let outcome = self.with_outlines(trees, |changes, [before, after]| {
            let notes = apply_forms([&before, &after]);
            let (old, new) = (sources(before.side, &changes.before), sources(after.side, &changes.after));
            let latitude =
                if kinds.has(RefactoringKind::Format) { Latitude::Spelling } else { Latitude::None };
            let pairing = propose::propose(changes, &old, &new, latitude);
            let hypothesis = check::Hypothesis {
                changes,
                pairing: &pairing,
                before: Changed { side: before.side, files: &old },
                after: Changed { side: after.side, files: &new },
                languages: front::language,
                notes,
                kinds,
            };
            let (judgement, leftovers) = check::run(&hypothesis, effort, self.thoroughness);
            (judgement, Some(inspect(&Case { hypothesis: &hypothesis, leftovers })))
        })?;
        Ok(outcome.unwrap_or_else(|| (too_many_paths(), None)))
    }

    /// A PASS needs a summary of every source in a changed language, so a spare thread starts on those.
    fn while_summarising<R>(&self, side: &Snapshot, changed: &[Rc<File>], work: impl FnOnce() -> R) -> R {
        let (store, families) =
            (&self.store, changed.iter().map(|it| it.profile.family).unique().collect_vec());
        let listing = (store.threads > 1 && !families.is_empty()).then(|| side.listing()).flatten();
        let sources = listing.unwrap_or_default().iter().filter(|(_, entry)| entry.is_regular());
        let sources = sources.filter_map(|(path, entry)| Some((entry.id, side.profile(path)?)));
        let tasks = sources.filter(|(_, profile)| families.contains(&profile.family)).collect_vec();
        let summarise = |(id, profile): &(ObjectId, &Profile)| {
            store.repository.has_locally(*id).then(|| store.summary(*id, profile));
        };
        store.with_read_ahead(&tasks, summarise, work)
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
    fn outline(&self, sides: [(&Snapshot, &BTreeMap<TreePath, Entry>); 2]) {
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
        let outlines = self.store.map(&tasks, |(id, profile)| self.store.outline(*id, profile));
        let outlines: FxHashMap<_, _> = tasks.iter().map(key).zip(outlines).collect();
        for (side, path, id, profile) in files {
            if let Some(Ok(outline)) = outlines.get(&(id, profile.name)).cloned() {
                side.adopt(File { path: path.clone(), profile, outline });
            }
        }
    }
}

fn apply_forms(sides: [&Changed; 2]) -> Vec<String> {
    let families = sides[0].files.iter().map(|file| file.profile.family).unique();
    let apply = |family: Family| {
        let [old, new]: [Vec<Rc<File>>; 2] = sides
            .map(|side| side.files.iter().filter(|file| file.profile.family == family).cloned().collect());
        Some((front::language(family).forms?)(
            &Changed { side: sides[0].side, files: &old },
            &Changed { side: sides[1].side, files: &new },
        ))
    };
    families.filter_map(apply).flatten().collect()
}
