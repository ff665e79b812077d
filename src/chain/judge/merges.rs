//! Judges the merges that a chain may have: each by whether git would make the same.

use std::collections::HashMap;

use crate::chain::method::Method;
use crate::chain::verdict::{CommitResult, Verdict};
use crate::error::Result;
use crate::git::{Commit, ObjectId, Repository};

/// A merge needs no word. Returns the tree that git makes for each, from which its own edits count.
pub fn judge(
    repository: &Repository,
    commits: &[Commit],
    results: &mut [CommitResult],
) -> Result<HashMap<ObjectId, ObjectId>> {
    let mut trees = HashMap::new();
    for (commit, result) in commits.iter().zip(results).filter(|(commit, _)| commit.is_a_merge()) {
        let merged = match commit.parents[..] {
            [ours, theirs] => Some(repository.merge_again([ours, theirs])?),
            _ => None,
        };
        (result.kind, result.method) = (None, Some(Method::Merge));
        match merged.as_ref().is_some_and(|own| own.tree == commit.tree && !own.has_conflicts) {
            true => result.decide(Verdict::Pass, String::new()),
            false => result.decide(
                Verdict::HumanReview,
                format!(
                    "it is not the merge that git makes by itself: `git verify-chain review {}` shows how",
                    commit.id.short()
                ),
            ),
        }
        trees.extend(merged.map(|own| (commit.id, own.tree)));
    }
    Ok(trees)
}
