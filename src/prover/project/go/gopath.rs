//! What an import path means in a tree with no go.mod, where only convention can say.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use super::files::{has_sources, vendoring};
use crate::prover::model::facts::GoFact;
use crate::prover::paths::{self, TreePath};
use crate::prover::tree::Snapshot;

/// On these, a repository's path has an owner and a name.
const FORGES: [&str; 3] = ["github.com/", "gitlab.com/", "bitbucket.org/"];

/// Each way to part an import path into the path of a module and a folder in it, the longest module first.
pub fn splits(import: &str) -> impl Iterator<Item = (&str, &str)> {
    let inner =
        import.rmatch_indices('/').filter_map(|(at, _)| Some((import.get(..at)?, import.get(at + 1..)?)));
    [(import, "")].into_iter().chain(inner)
}

pub struct Gopath<'a> {
    side: &'a Snapshot<'a>,
    root: OnceCell<Option<String>>,
}

impl<'a> Gopath<'a> {
    pub fn new(side: &'a Snapshot<'a>) -> Self {
        Self { side, root: OnceCell::new() }
    }

    fn guesses<'i>(&self, import: &'i str) -> impl Iterator<Item = (&'i str, &'i str)> {
        let parts = if FORGES.iter().any(|forge| import.starts_with(forge)) { 3 } else { 1 };
        splits(import).filter(move |(root, folder)| {
            root.split('/').count() >= parts && !folder.is_empty() && has_sources(self.side, folder)
        })
    }

    /// The path under which untouched files import the most folders of the tree.
    fn root(&self, changed: &BTreeSet<TreePath>) -> Option<&str> {
        let find = || {
            let paths = self.side.listing().unwrap_or_default().iter().map(|(path, _)| path);
            let witnesses = paths.filter(|path| {
                path.ends_with(".go") && !changed.contains(*path) && vendoring(paths::folder(path)).is_none()
            });
            let mut imports = BTreeSet::new();
            for summary in witnesses.filter_map(|path| self.side.summary(path)) {
                let loads =
                    summary.loads.iter().filter(|load| !load.is_embedded && load.source.contains('.'));
                imports.extend(loads.map(|load| load.source.clone()));
            }
            let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
            for (root, _) in imports.iter().flat_map(|import| self.guesses(import)) {
                *counts.entry(root).or_default() += 1;
            }
            // Of two that are as common the shorter wins, since it leaves more of the path to match.
            counts.into_iter().rev().max_by_key(|(_, count)| *count).map(|(root, _)| root.to_owned())
        };
        self.root.get_or_init(find).as_deref()
    }

    /// Whether the import can only be from outside: the tree is known to be elsewhere, and has no such folder.
    pub fn is_outside(&self, import: &str, changed: &BTreeSet<TreePath>) -> bool {
        // The top package may also go by a name that says nothing of its folder.
        let is_the_top_package = |path: &TreePath| {
            paths::folder(path).is_empty()
                && path.ends_with(".go")
                && self.side.summary(path).is_none_or(|summary| summary.package != "main")
        };
        import.split('/').next().is_some_and(|host| host.contains('.'))
            && self.root(changed).is_some()
            && self.guesses(import).next().is_none()
            && !changed.iter().any(is_the_top_package)
    }

    /// The folder that `import` means in `from`, with what that assumes.
    pub fn locate(
        &self,
        from: &str,
        import: &str,
        changed: &BTreeSet<TreePath>,
    ) -> Option<(String, Option<GoFact>)> {
        let within = |name: &str| {
            let outers = [from].into_iter().chain(paths::ancestors(from));
            outers
                .map(|outer| paths::join(&paths::join(outer, name), import))
                .find(|folder| has_sources(self.side, folder))
        };
        if import.starts_with('.') {
            return Some((paths::follow(from, import)?, None));
        }
        if let Some(folder) = within("vendor") {
            return Some((folder, None));
        }
        if let Some(folder) = within("src") {
            // The importer is in the same workspace, if it is built at all.
            let is_beside_it = folder.strip_suffix(import).is_some_and(|source| from.starts_with(source));
            return Some((folder, (!is_beside_it).then_some(GoFact::OnGopath)));
        }
        match self.root(changed) {
            Some(known) => {
                splits(import).find(|(root, _)| *root == known).map(|(_, folder)| (folder.to_owned(), None))
            }
            None => (self.guesses(import).last())
                .map(|(root, folder)| (folder.to_owned(), Some(GoFact::CheckedOutAs(root.to_owned())))),
        }
    }
}
