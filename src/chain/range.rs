//! Which commits make up the chain.

use std::ffi::OsStr;

use crate::error::{Error, Result};
use crate::git::{Commit, ObjectId, Repository};
use crate::text;

/// One end of a chain: what the user calls it, and the commit it is pinned to.
#[derive(Clone)]
pub struct Endpoint {
    pub name: String,
    pub id: ObjectId,
}

impl Endpoint {
    pub fn resolve(repository: &Repository, name: &OsStr) -> Result<Self> {
        let id = repository.resolve(name).map_err(|error| with_shallow_hint(repository, error))?;
        Ok(Self { name: name.to_string_lossy().into_owned(), id })
    }
}

/// Which merges a range may have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Merges {
    None,
    /// With all that they bring in, for a reader.
    Any,
}

/// A non-empty run of commits, oldest first, that starts on `base`.
pub struct Range {
    pub base: Endpoint,
    pub branch: Endpoint,
    pub commits: Vec<Commit>,
}

impl Range {
    /// The commits from `base`, which must be an ancestor of `branch`.
    pub fn from_ancestor(
        repository: &Repository,
        base: Endpoint,
        branch: Endpoint,
        merges: Merges,
    ) -> Result<Self> {
        let commits = repository.commits_between(&[base.id], branch.id)?;
        let reaches_base = commits.iter().any(|commit| commit.parents.contains(&base.id));
        if !reaches_base && base.id != branch.id {
            let error = Error::new(format!(
                "base {} ({:.12}) is not an ancestor of branch {} ({:.12})",
                base.name, base.id, branch.name, branch.id
            ));
            let error = error.hint("pass --merge-base to verify from where the two diverged, or rebase");
            return Err(with_shallow_hint(repository, error));
        }
        Self::checked(repository, Self { base, branch, commits }, merges)
    }

    /// The commits from where `branch` left `base`.
    pub fn from_merge_base(
        repository: &Repository,
        base: Endpoint,
        branch: Endpoint,
        merges: Merges,
    ) -> Result<Self> {
        let Some(id) = repository.merge_base(base.id, branch.id)? else {
            let error = Error::new(format!("{} and {} have no common ancestor", base.name, branch.name));
            return Err(with_shallow_hint(repository, error.hint("name the chain's base with --base")));
        };
        Self::from_ancestor(repository, Endpoint { id, ..base }, branch, merges)
    }

    fn checked(
        repository: &Repository,
        Self { base, branch, commits }: Self,
        merges: Merges,
    ) -> Result<Self> {
        let Some(tip) = commits.last() else {
            return Err(Error::new(format!(
                "no commits in {}..{} ({:.12})",
                base.name, branch.name, branch.id
            ))
            .hint("switch to the branch to verify, or name it with --branch and its base with --base"));
        };
        if merges == Merges::Any {
            return Ok(Self { base, branch, commits });
        }
        let mut merges = commits.iter().filter(|commit| commit.parents.len() > 1).peekable();
        if merges.peek().is_some() {
            let listing = text::some_of(merges.map(|merge| merge.id.short()));
            let error =
                Error::new(format!("the chain must be linear, but it contains merge commit(s): {listing}"))
                    .hint(format!("rebase the branch onto {}", base.name));
            return Err(with_shallow_hint(repository, with_merge_tip_hint(tip, error)));
        }
        let parents = std::iter::once(base.id).chain(commits.iter().map(|commit| commit.id));
        if let Some((gap, _)) =
            commits.iter().zip(parents).find(|(commit, parent)| commit.parents != [*parent])
        {
            let error = Error::new(format!("the history before {} is incomplete", gap.id.short()));
            return Err(with_shallow_hint(repository, error));
        }
        Ok(Self { base, branch, commits })
    }
}

fn with_merge_tip_hint(tip: &Commit, error: Error) -> Error {
    let [_, head] = tip.parents.as_slice() else { return error };
    error.hint(format!(
        "if the tip is the synthetic merge commit that CI makes for a pull request, verify the \
         request's head instead: --merge-base --branch {head:.12} (that is HEAD^2)"
    ))
}

pub(super) fn with_shallow_hint(repository: &Repository, error: Error) -> Error {
    if !repository.is_shallow {
        return error;
    }
    error.hint(
        "this is a shallow clone: run `git fetch --unshallow` and fetch the base branch, or set \
         `fetch-depth: 0` in GitHub Actions or `GIT_DEPTH: 0` in GitLab CI",
    )
}
