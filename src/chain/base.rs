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

pub fn configured(repository: &Repository, name: &OsStr) -> Result<Endpoint> {
    Endpoint::resolve(repository, name).map_err(|error| error.hint("that name is from verifychain.base"))
}

/// The remote's default branch, else `main` or `master`.
///
/// For a push, anything on the remote that is `pushed_to` comes first: a local `main` may hold
/// commits that the push would send too.
pub fn default(repository: &Repository, pushed_to: Option<&str>) -> Result<Base> {
    let rank = |name: &str| {
        let is_on = |remote: &str| name.starts_with(&format!("refs/remotes/{remote}/"));
        let place = PLACES.iter().position(|place| match place.split_once('*') {
            Some((start, end)) => name.starts_with(start) && name.ends_with(end),
            None => name == *place,
        });
        Some((!pushed_to.is_some_and(is_on), place?, !is_on("origin")))
    };
    let ranked =
        repository.references(&PLACES)?.into_iter().filter_map(|found| Some((rank(&found.name)?, found)));
    let Some((_, best)) = ranked.min_by_key(|(rank, _)| *rank) else {
        let error = Error::new("no base: there is no remote default branch, and no main or master")
            .hint("name one with `git config verifychain.base REV`, or with --base");
        return Err(with_shallow_hint(repository, error));
    };
    let reference = best.target.unwrap_or(best.name);
    let name = reference.splitn(3, '/').last().unwrap_or(&reference).to_owned();
    Ok(Base { endpoint: Endpoint { name, id: best.id }, reference })
}
