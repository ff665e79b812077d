//! The commits that the gate searches, each with its patch.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use super::patch::Patch;
use super::renames::{Renames, folders_of};
use crate::error::Result;
use crate::git::{Commit, ObjectId, Repository};
use crate::prover::Prover;

pub struct Window {
    /// `None` if it is the whole history.
    pub since: Option<Commit>,
    pub target: Commit,
    /// Oldest first.
    pub commits: Vec<(Commit, Patch)>,
    pub renames: Renames,
    by_path: HashMap<String, Vec<usize>>,
}

impl Window {
    pub fn read(
        repository: &Repository,
        prover: &Prover,
        since: Option<ObjectId>,
        target: ObjectId,
    ) -> Result<Self> {
        let commits = repository.commits_between(since.as_slice(), target)?;
        repository.check_uncut(&commits)?;
        let patches = Patch::of(repository, prover, &commits)?;
        let mut renames = Renames::default();
        for (commit, patch) in commits.iter().zip(&patches) {
            patch.renames().for_each(|[from, to]| renames.add([from, to]));
            // As in git, a folder is renamed only if nothing stays in it.
            for folders in patch.renames().flat_map(folders_of).unique() {
                if repository.entry_at(commit.tree, folders[0].trim_end_matches('/'))?.is_none() {
                    renames.add(folders);
                }
            }
        }
        let paths = patches.iter().enumerate().flat_map(|(index, patch)| {
            patch.edits().flat_map(|edit| edit.paths.iter().dedup()).map(move |path| (path.clone(), index))
        });
        Ok(Self {
            since: since.map(|id| repository.commit(id)).transpose()?,
            target: repository.commit(target)?,
            by_path: paths.into_group_map(),
            renames,
            commits: commits.into_iter().zip(patches).collect(),
        })
    }

    pub fn changed_paths(&self) -> impl Iterator<Item = &String> {
        self.by_path.keys()
    }

    /// Oldest first.
    pub fn that_change(&self, paths: &[String]) -> impl Iterator<Item = &(Commit, Patch)> {
        let indices = paths.iter().filter_map(|path| self.by_path.get(path)).flatten().sorted().dedup();
        indices.filter_map(|index| self.commits.get(*index))
    }

    /// Holds `tip`, and each commit here that it reaches.
    pub fn reached_from(&self, tip: ObjectId) -> HashSet<ObjectId> {
        let mut reached = HashSet::from([tip]);
        for (commit, _) in self.commits.iter().rev() {
            if reached.contains(&commit.id) {
                reached.extend(&commit.parents);
            }
        }
        reached
    }
}
