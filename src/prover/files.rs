//! Step 1: the changed paths, and which of them are one file under two names.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Bound;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::limits;
use super::paths::{self, TreePath};
use super::store::Store;
use crate::git::{Entry, Mode, ObjectId, Tree};

/// The entries that differ, by path, on each side.
#[derive(Default)]
pub struct Changes {
    pub before: BTreeMap<TreePath, Entry>,
    pub after: BTreeMap<TreePath, Entry>,
}

impl Changes {
    /// `None` past the limit on entries.
    pub fn between(store: &Store, before: ObjectId, after: ObjectId) -> Option<Self> {
        let (mut changes, mut seen) = (Self::default(), 0);
        let mut pending = vec![(String::new(), Some(before), Some(after))];
        while let Some((folder, before, after)) = pending.pop() {
            let [old, new]: [Arc<Tree>; 2] =
                [before, after].map(|id| id.map(|id| store.tree(id)).unwrap_or_default());
            for (name, [was, is]) in old.differences(&new) {
                let path = paths::join(&folder, name);
                let sides = [(was, &mut changes.before), (is, &mut changes.after)];
                let [before, after] = sides.map(|(entry, changed)| match entry? {
                    Entry { mode: Mode::Folder, id } => Some(id),
                    entry => changed.insert(path.as_str().into(), entry).and(None),
                });
                if before.is_some() || after.is_some() {
                    pending.push((path, before, after));
                }
                seen += 1;
            }
            if seen > limits::TREE_ENTRIES {
                return None;
            }
        }
        Some(changes)
    }

    pub fn contains(&self, path: &str) -> bool {
        self.before.contains_key(path) || self.after.contains_key(path)
    }

    pub fn is_created(&self, path: &str) -> bool {
        self.after.contains_key(path) && !self.before.contains_key(path)
    }

    pub fn is_deleted(&self, path: &str) -> bool {
        self.before.contains_key(path) && !self.after.contains_key(path)
    }

    pub fn is_edited(&self, path: &str) -> bool {
        self.before.contains_key(path) && self.after.contains_key(path)
    }

    pub fn deleted(&self) -> impl Iterator<Item = (&TreePath, &Entry)> {
        self.before.iter().filter(|(path, _)| !self.after.contains_key(*path))
    }

    pub fn deleted_under(&self, folder: &str) -> impl Iterator<Item = &TreePath> {
        let later =
            self.before.range::<str, _>((Bound::Included(&*paths::join(folder, "")), Bound::Unbounded));
        let inside = later.map(|(path, _)| path).take_while(move |path| paths::is_under(path, folder));
        inside.filter(|path| !self.after.contains_key(*path))
    }

    pub fn created(&self) -> impl Iterator<Item = (&TreePath, &Entry)> {
        self.after.iter().filter(|(path, _)| !self.before.contains_key(*path))
    }
}

/// A one-to-one map between the two sides.
pub struct Pairs<T> {
    forward: FxHashMap<T, T>,
    backward: FxHashMap<T, T>,
}

impl<T> Default for Pairs<T> {
    fn default() -> Self {
        Self { forward: FxHashMap::default(), backward: FxHashMap::default() }
    }
}

impl<T: Clone + Eq + std::hash::Hash> Pairs<T> {
    /// Does nothing if either is taken, so that no guess can make two things one.
    pub fn add(&mut self, before: &T, after: &T) -> bool {
        let is_free = !self.forward.contains_key(before) && !self.backward.contains_key(after);
        if is_free {
            self.forward.insert(before.clone(), after.clone());
            self.backward.insert(after.clone(), before.clone());
        }
        is_free
    }

    pub fn after(&self, before: &T) -> Option<&T> {
        self.forward.get(before)
    }

    pub fn before(&self, after: &T) -> Option<&T> {
        self.backward.get(after)
    }

    /// Pairs those that are still free and have equal keys, in order. Returns the new pairs.
    pub fn add_equal<K: Eq + std::hash::Hash>(
        &mut self,
        before: impl IntoIterator<Item = (T, K)>,
        after: impl IntoIterator<Item = (T, K)>,
    ) -> Vec<(T, T)> {
        let mut waiting: FxHashMap<K, VecDeque<T>> = FxHashMap::default();
        for (new, key) in after.into_iter().filter(|(new, _)| self.before(new).is_none()) {
            waiting.entry(key).or_default().push_back(new);
        }
        let free = before.into_iter().filter(|(old, _)| self.after(old).is_none());
        let mut found: Vec<(T, T)> =
            free.filter_map(|(old, key)| Some((old, waiting.get_mut(&key)?.pop_front()?))).collect();
        found.retain(|(old, new)| self.add(old, new));
        found
    }
}

/// Pairs each modified path with itself, and deleted with created paths that have equal content.
pub fn pair_equal(changes: &Changes, may_pair: impl Fn(&str) -> bool) -> Pairs<TreePath> {
    let mut pairs = Pairs::default();
    for path in changes.before.keys().filter(|path| changes.after.contains_key(*path)) {
        pairs.add(path, path);
    }
    // Among equal files, those whose paths end alike belong together.
    for shared_parts in [3, 2, 1, 0] {
        let keyed = |(path, entry): (&TreePath, &Entry)| {
            let ending: Vec<String> = path.rsplit('/').take(shared_parts).map(str::to_owned).collect();
            may_pair(path).then(|| (Arc::clone(path), (*entry, ending)))
        };
        pairs.add_equal(changes.deleted().filter_map(keyed), changes.created().filter_map(keyed));
    }
    pairs
}
