//! The base, when the command line names none.

use std::ffi::OsStr;

use super::range::{Endpoint, with_shallow_hint};
use crate::error::{Error, Result};
use crate::git::Repository;

/// In order of preference.
const PLACES: [&str; 5] = [
    "refs/remotes/*/HEAD",
    "refs/heads/main",
    "refs/heads/master",
    "refs/remotes/*/main",
    "refs/remotes/*/master",
];

pub struct Base {
    pub endpoint: Endpoint,
    /// Such as `refs/remotes/origin/main`.
    pub reference: String,
}

impl Base {
    pub fn remote(&self) -> Option<&str> {
        Some(self.reference.strip_prefix("refs/remotes/")?.split_once('/')?.0)
    }

    /// Without any remote's name.
    pub fn branch(&self) -> Option<&str> {
        let local = self.reference.strip_prefix("refs/heads/");
        local.or_else(|| Some(self.reference.strip_prefix("refs/remotes/")?.split_once('/')?.1))
    }
}

pub fn configured(repository: &Repository, name: &OsStr) -> Result<Endpoint> {
    Endpoint::resolve(repository, name).map_err(|error| error.hint("that name is from verifychain.base"))
}

/// The remote's default branch, else `main` or `master`.
pub fn default(repository: &Repository) -> Result<Endpoint> {
    let best = candidates(repository)?.into_iter().next();
    best.map(|base| base.endpoint).ok_or_else(|| {
        let error = Error::new("no base: there is no remote default branch, and no main or master")
            .hint("name one with `git config verifychain.base REV`, or with --base");
        with_shallow_hint(repository, error)
    })
}

/// The best default of each remote and of this repository, the best first.
pub fn candidates(repository: &Repository) -> Result<Vec<Base>> {
    let rank = |name: &str| {
        let place = PLACES.iter().position(|place| match place.split_once('*') {
            Some((start, end)) => name.starts_with(start) && name.ends_with(end),
            None => name == *place,
        });
        (place, !name.starts_with("refs/remotes/origin/"))
    };
    let mut found = repository.references(&PLACES)?;
    found.retain(|reference| rank(&reference.name).0.is_some());
    found.sort_by_key(|reference| rank(&reference.name));
    let mut bases: Vec<Base> = Vec::new();
    for reference in found {
        let full = reference.target.unwrap_or(reference.name);
        let name = full.splitn(3, '/').last().unwrap_or(&full).to_owned();
        let base = Base { endpoint: Endpoint { name, id: reference.id }, reference: full };
        if bases.iter().all(|better| better.remote() != base.remote()) {
            bases.push(base);
        }
    }
    Ok(bases)
}
