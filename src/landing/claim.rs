//! What was approved and what was excluded, resolved once.

use std::collections::{BTreeSet, HashSet};
use std::ffi::OsStr;

use crate::error::{Error, Result};
use crate::git::{Commit, ObjectId, Repository};

/// The commits of one revision or range, oldest first. Never empty.
pub struct Series(Vec<Commit>);

impl Series {
    pub fn new(commits: Vec<Commit>, name: &str) -> Result<Self> {
        if commits.is_empty() {
            return Err(Error::new(format!("no commits in {name}"))
                .hint("a range is <base>..<branch>; once the branch has landed, name its base by sha"));
        }
        Ok(Self(commits))
    }

    pub fn named<'n>(repository: &Repository, names: impl Iterator<Item = &'n OsStr>) -> Result<Vec<Self>> {
        let series = |name: &OsStr| {
            repository.check_unambiguous(name)?;
            Self::new(repository.commits_named(name)?, &name.to_string_lossy())
        };
        names.map(series).collect()
    }

    pub fn commits(&self) -> &[Commit] {
        &self.0
    }

    /// Those that have a change of their own. A merge repeats others', unless it is named alone.
    pub fn changes(&self) -> impl Iterator<Item = &Commit> {
        self.0.iter().filter(|commit| !commit.is_a_merge() || self.0.len() == 1)
    }

    /// The parents that are outside it.
    pub fn bases(&self) -> BTreeSet<ObjectId> {
        let own: HashSet<ObjectId> = self.0.iter().map(|commit| commit.id).collect();
        self.0
            .iter()
            .flat_map(|commit| &commit.parents)
            .filter(|parent| !own.contains(parent))
            .copied()
            .collect()
    }
}

pub struct Claim {
    approved: Vec<Series>,
    pub excluded: Vec<Series>,
    /// Where the window starts. `None` is the whole history.
    pub since: Option<ObjectId>,
    pub allows_rewritten: bool,
    pub is_exact: bool,
}

impl Claim {
    pub fn new(
        repository: &Repository,
        approved: Vec<Series>,
        excluded: Vec<Series>,
        since: Option<ObjectId>,
    ) -> Result<Self> {
        if approved.is_empty() {
            return Err(
                Error::new("nothing is claimed to be approved").hint("pass --approved <base>..<branch>")
            );
        }
        let has_a_root = approved.iter().flat_map(Series::commits).any(|commit| commit.parents.is_empty());
        let bases: Vec<ObjectId> =
            approved.iter().flat_map(Series::bases).collect::<BTreeSet<_>>().into_iter().collect();
        let since = match (since, bases.as_slice()) {
            (Some(since), _) => Some(since),
            _ if has_a_root => None,
            (_, [base]) => Some(*base),
            (_, several) => repository.common_ancestor(several)?,
        };
        Ok(Self { approved, excluded, since, allows_rewritten: false, is_exact: false })
    }

    /// Never empty, so that nothing passes for want of a claim.
    pub fn approved(&self) -> &[Series] {
        &self.approved
    }
}
