//! The paths that differ between two trees.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::sync::Arc;

use super::store::Store;
use crate::git::{Entry, Mode, ObjectId, Tree};
use crate::prover::limits;
use crate::prover::paths::{self, TreePath};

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

    pub fn paths(&self) -> impl Iterator<Item = &TreePath> {
        self.before.keys().chain(self.after.keys())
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
