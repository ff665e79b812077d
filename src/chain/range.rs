//! Which commits make up the chain.

use std::collections::HashSet;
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
    /// Those whose other parents the base reaches, and which so bring in no commit of their own.
    OfTheBase,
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
        let upstream = base.clone();
        Self { base, branch, commits }.checked(repository, &upstream, merges)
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

    /// `upstream` is what a merge may bring in.
    pub fn checked(self, repository: &Repository, upstream: &Endpoint, merges: Merges) -> Result<Self> {
        let Self { base, branch, commits } = &self;
        if commits.is_empty() {
            return Err(Error::new(format!(
                "no commits in {}..{} ({:.12})",
                base.name, branch.name, branch.id
            ))
            .hint("switch to the branch to verify, or name it with --branch and its base with --base"));
        }
        if merges == Merges::Any {
            return Ok(self);
        }
        let has_merges = commits.iter().any(Commit::is_a_merge);
        if has_merges {
            self.check_merges(repository, upstream, merges)
                .map_err(|error| with_shallow_hint(repository, error))?;
        }
        // After a merge of the base, the chain starts from an earlier commit of that.
        let earlier = commits.first().and_then(|first| first.parents.first().copied()).filter(|_| has_merges);
        let is_of_the_base =
            |id: &ObjectId| repository.commits_of(&[*id], &[base.id]).is_ok_and(|own| own.is_empty());
        let parents = [earlier.filter(is_of_the_base).unwrap_or(base.id)]
            .into_iter()
            .chain(commits.iter().map(|own| own.id));
        if let Some((gap, _)) =
            commits.iter().zip(parents).find(|(commit, parent)| commit.parents.first() != Some(parent))
        {
            let error = Error::new(format!("the history before {} is incomplete", gap.id.short()));
            return Err(with_shallow_hint(repository, error));
        }
        Ok(self)
    }

    fn check_merges(&self, repository: &Repository, upstream: &Endpoint, allowed: Merges) -> Result<()> {
        let merges: Vec<&Commit> = self.commits.iter().filter(|commit| commit.is_a_merge()).collect();
        let merged: Vec<ObjectId> =
            merges.iter().flat_map(|merge| merge.parents.iter().skip(1).copied()).collect();
        // A parent that cannot be seen is not known to be the base's.
        let foreign: HashSet<ObjectId> = repository.commits_of(&merged, &[upstream.id]).map_or_else(
            |_| merged.iter().copied().collect(),
            |own| own.iter().map(|commit| commit.id).collect(),
        );
        let brings_commits =
            |merge: &Commit| merge.parents.iter().skip(1).any(|parent| foreign.contains(parent));
        let refused = merges.iter().filter(|merge| allowed == Merges::None || brings_commits(merge));
        let listing = text::some_of(refused.map(|merge| merge.id.short()));
        if listing.is_empty() {
            return Ok(());
        }
        let error =
            Error::new(format!("the chain must be linear, but it contains merge commit(s): {listing}"))
                .hint(format!("rebase the branch onto {}", upstream.name));
        Err(match self.commits.last().map(|tip| (tip, tip.parents.as_slice())) {
            _ if foreign.is_empty() => {
                error.hint(format!("or pass --allow-merges, which takes merges of {}", upstream.name))
            }
            Some((tip, [_, head])) if brings_commits(tip) => error.hint(format!(
                "if the tip is the synthetic merge commit that CI makes for a pull request, verify the \
                 request's head instead: --merge-base --branch {head:.12} (that is HEAD^2)"
            )),
            _ => error.hint(format!("--allow-merges takes only merges of what {} has", upstream.name)),
        })
    }
}

pub fn with_shallow_hint(repository: &Repository, error: Error) -> Error {
    if !repository.is_shallow {
        return error;
    }
    error.hint(
        "this is a shallow clone: run `git fetch --unshallow` and fetch the base branch, or set \
         `fetch-depth: 0` in GitHub Actions or `GIT_DEPTH: 0` in GitLab CI",
    )
}
