//! What each thing before the commit is after it.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::hypothesis::Hypothesis;
use crate::prover::model::{Binding, Copying, File, ItemRef, Resolution, Unknown};
use crate::prover::paths::TreePath;
use crate::prover::propose::Pairs;
use crate::prover::tree::{Changes, Snapshot};

pub struct Correspondence<'a> {
    changes: &'a Changes,
    after: &'a Snapshot<'a>,
    pub files: Pairs<TreePath>,
    pub items: &'a Pairs<ItemRef>,
    /// For each file after, the files before that gave it code; and the reverse.
    givers: FxHashMap<TreePath, BTreeSet<TreePath>>,
    receivers: FxHashMap<TreePath, BTreeSet<TreePath>>,
}

impl<'a> Correspondence<'a> {
    pub fn new(hypothesis: &Hypothesis<'a>) -> Self {
        let items = &hypothesis.pairing.items;
        let mut flows: FxHashSet<(TreePath, TreePath)> = FxHashSet::default();
        for old in hypothesis.before.files.iter().flat_map(File::all_items) {
            if let Some(new) =
                items.after(&old).filter(|_| old.role.is_code() && old.copying != Copying::PerFile)
            {
                flows.insert((Arc::clone(&old.file.path), Arc::clone(&new.file.path)));
            }
        }
        let has_code = |side: &Snapshot, path: &str| {
            side.file(path).is_ok_and(|file| {
                file.items.iter().any(|item| item.role.is_code() && item.copying != Copying::PerFile)
            })
        };
        let mut files = Pairs::default();
        for from in hypothesis.changes.before.keys() {
            // A source file continues only as one that has some of its code.
            if let Some(to) = hypothesis.pairing.files.after(from)
                && (from == to
                    || hypothesis.changes.before.get(from) == hypothesis.changes.after.get(to)
                    || flows.contains(&(Arc::clone(from), Arc::clone(to)))
                    || !(has_code(hypothesis.before.side, from) || has_code(hypothesis.after.side, to)))
            {
                files.add(from, to);
            }
        }
        let (mut givers, mut receivers) = <(FxHashMap<_, BTreeSet<_>>, FxHashMap<_, BTreeSet<_>>)>::default();
        for (from, to) in flows.into_iter().filter(|(from, to)| files.after(from) != Some(to)) {
            givers.entry(Arc::clone(&to)).or_default().insert(Arc::clone(&from));
            receivers.entry(from).or_default().insert(to);
        }
        Self { changes: hypothesis.changes, after: hypothesis.after.side, files, items, givers, receivers }
    }

    /// What the file at `before` is called afterwards, if it is still there.
    pub fn path(&self, before: &TreePath) -> Option<TreePath> {
        if self.changes.contains(before) {
            self.files.after(before).cloned()
        } else {
            Some(Arc::clone(before))
        }
    }

    pub fn earlier_path(&self, after: &TreePath) -> Option<TreePath> {
        if self.changes.contains(after) { self.files.before(after).cloned() } else { Some(Arc::clone(after)) }
    }

    pub fn item(&self, before: &ItemRef) -> Option<ItemRef> {
        if self.changes.contains(&before.file.path) {
            return self.items.after(before).cloned();
        }
        // An untouched file has one outline for both sides.
        Some(self.after.file(&before.file.path).ok()?.item(before.id))
    }

    pub fn renames(&self) -> impl Iterator<Item = (&TreePath, &TreePath)> {
        self.changes.deleted().filter_map(|(from, _)| Some((from, self.files.after(from)?)))
    }

    pub fn givers(&self, after: &str) -> impl Iterator<Item = &TreePath> {
        self.givers.get(after).into_iter().flatten()
    }

    pub fn receivers(&self, before: &str) -> impl Iterator<Item = &TreePath> {
        self.receivers.get(before).into_iter().flatten()
    }

    pub fn gave_code(&self, before: &str, after: &str) -> bool {
        self.receivers.get(before).is_some_and(|receivers| receivers.contains(after))
    }

    /// Whether the item went somewhere other than where its file went.
    pub fn left_its_file(&self, before: &ItemRef) -> bool {
        self.items
            .after(before)
            .is_some_and(|after| self.files.after(&before.file.path) != Some(&after.file.path))
    }

    pub fn changed_container(&self, before: &ItemRef) -> bool {
        let expected = before.container().map(|container| self.items.after(&container).cloned());
        self.items.after(before).is_some_and(|after| expected != after.container().map(Some))
    }

    /// Whether the item has a new path or container, alone or with what is around it.
    pub fn moved(&self, before: &ItemRef) -> bool {
        self.items
            .after(before)
            .is_some_and(|after| after.file.path != before.file.path || after.module != before.module)
            || before.file.lineage(before.id).any(|id| self.changed_container(&before.file.item(id)))
    }

    /// Whether the item changed places with another of its file.
    pub fn is_reordered(&self, before: &ItemRef) -> bool {
        let Some(after) = self.items.after(before) else { return false };
        before.file.all_items().any(|other| {
            self.items.after(&other).is_some_and(|now| {
                now.file.path == after.file.path && (other.id < before.id) != (now.id < after.id)
            })
        })
    }

    /// Whether code moved out of the file at `before`, or between its inline modules.
    pub fn lost_code(&self, before: &Rc<File>) -> bool {
        before.all_items().any(|item| item.role.is_code() && self.moved(&item))
    }

    pub fn gained_code(&self, after: &Rc<File>) -> bool {
        after.all_items().any(|item| item.role.is_code() && self.arrived(&item))
    }

    pub fn arrived(&self, after: &ItemRef) -> bool {
        self.items.before(after).is_some_and(|before| self.moved(before))
    }

    /// Whether a name, as it was bound before, leads to or through something that moved.
    pub fn pointed_at_a_move(&self, before: &Binding) -> bool {
        let is_gone = |path: &str| {
            self.changes.is_deleted(path) || !self.after.has_file(path) && self.after.folder(path).is_none()
        };
        before.route.iter().skip(1).any(|hop| is_gone(&hop.file.path))
            || match &before.target {
                Resolution::Definition(item) => self.moved(item),
                Resolution::Module { path, .. } | Resolution::Unknown(Unknown::Unreadable(path)) => {
                    is_gone(path)
                }
                _ => false,
            }
    }
}
