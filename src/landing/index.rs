//! The patches of a claim, filed so that a commit is compared only with those that it could hold.

use std::collections::HashMap;

use itertools::Itertools;

use super::claim::Series;
use super::patch::{Fingerprint, Matcher, Patch};
use crate::error::Result;
use crate::git::{ObjectId, Repository};
use crate::prover::Prover;

/// A patch to look for, and the commits that it stands for.
pub struct Sought {
    pub patch: Patch,
    pub commits: Vec<ObjectId>,
}

impl Sought {
    /// Each commit's own patch, and the whole of each series, as a squash would have it.
    pub fn all(repository: &Repository, prover: &Prover, series: &[Series]) -> Result<Vec<Self>> {
        let (mut pairs, mut owners) = (Vec::new(), Vec::new());
        for series in series {
            for commit in series.changes() {
                pairs.push(prover.trees_of(commit)?);
                owners.push(vec![commit.id]);
            }
            if let [_, .., tip] = series.commits() {
                for base in series.bases() {
                    pairs.push([repository.commit(base)?.tree, tip.tree]);
                    owners.push(series.commits().iter().map(|commit| commit.id).collect());
                }
            }
        }
        let patches = Patch::between(repository, prover, &pairs)?;
        Ok(patches.into_iter().zip(owners).map(|(patch, commits)| Self { patch, commits }).collect())
    }

    pub fn reversed(&self) -> Self {
        Self { patch: self.patch.reversed(), commits: self.commits.clone() }
    }
}

/// By the path and the fingerprint of each one's first edit.
pub struct Index<'s>(HashMap<&'s str, HashMap<Fingerprint, Vec<&'s Sought>>>);

impl<'s> Index<'s> {
    pub fn of(repository: &Repository, all: &'s [Sought]) -> Result<Self> {
        let mut index = Self(HashMap::new());
        for (edit, sought) in all.iter().filter_map(|sought| Some((sought.patch.edits().next()?, sought))) {
            let of_the_path = index.0.entry(&edit.paths[0]).or_default();
            of_the_path.entry(edit.fingerprint(repository)?).or_default().push(sought);
        }
        Ok(index)
    }

    pub fn candidates(&self, patch: &Patch, matcher: Matcher) -> Result<Vec<&'s Sought>> {
        let mut found = Vec::new();
        for edit in patch.edits() {
            let names = matcher.renames.earlier_names(&edit.paths[0]);
            for of_the_path in names.into_iter().filter_map(|name| self.0.get(&*name)).collect_vec() {
                found.extend(of_the_path.get(&edit.fingerprint(matcher.repository)?).into_iter().flatten());
            }
        }
        Ok(found)
    }
}
