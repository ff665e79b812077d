//! Which chains a push would send.

use std::env;
use std::ffi::OsStr;

use bstr::ByteSlice;
use globset::GlobSet;

use super::base::{self, Base};
use super::range::{Endpoint, Range};
use super::word::{self, Declaration};
use crate::error::{Error, Result};
use crate::git::{ObjectId, Repository};

/// One ref of a push.
pub struct Update {
    pub remote_ref: String,
    /// `None` for a deletion.
    new: Option<ObjectId>,
    /// `None` for a new ref. The object may be unknown here.
    old: Option<ObjectId>,
}

impl Update {
    /// Reads git's input to the hook: `<local ref> <new id> <remote ref> <old id>` lines.
    pub fn parse_all(input: &[u8]) -> Result<Vec<Self>> {
        let parse = |line: &[u8]| {
            // From the right, since the local name can be any revision, spaces and all.
            let mut fields = line.trim_end().rsplitn_str(4, " ");
            let (old, remote_ref, new, _) = (fields.next()?, fields.next()?, fields.next()?, fields.next()?);
            let id = |digits: &[u8]| ObjectId::from_hex(digits).map(|id| Some(id).filter(|id| !id.is_zero()));
            Some(Self { remote_ref: remote_ref.to_str_lossy().into_owned(), new: id(new)?, old: id(old)? })
        };
        let malformed = |line: &[u8]| {
            Error::new(format!("not a line of git's pre-push input: '{:.200}'", line.to_str_lossy()))
                .hint("pass the hook's standard input on unchanged")
        };
        let lines = input.lines().filter(|line| !line.trim().is_empty());
        lines.map(|line| parse(line).ok_or_else(|| malformed(line))).collect()
    }

    /// The pre-commit framework consumes git's input, and passes on one ref in variables.
    pub fn from_pre_commit(repository: &Repository) -> Result<Option<Self>> {
        let variable =
            |name: &str| env::var_os(format!("PRE_COMMIT_{name}")).filter(|value| !value.is_empty());
        // It sets no range when the push includes a root commit.
        let Some(new) = variable("TO_REF").or_else(|| variable("LOCAL_BRANCH")) else { return Ok(None) };
        let remote_ref = variable("REMOTE_BRANCH").or_else(|| variable("LOCAL_BRANCH"));
        let remote_ref = remote_ref.map_or("HEAD".into(), |name| name.to_string_lossy().into_owned());
        let id = |name: &OsStr| match ObjectId::from_hex(name.as_encoded_bytes()) {
            Some(id) => Ok(Some(id).filter(|id| !id.is_zero())),
            None => repository.resolve(name).map(Some),
        };
        Ok(Some(Self {
            remote_ref: if remote_ref.starts_with("refs/") {
                remote_ref
            } else {
                format!("refs/heads/{remote_ref}")
            },
            new: id(&new)?,
            old: variable("FROM_REF").map_or(Ok(None), |name| id(&name))?,
        }))
    }

    /// Gerrit takes commits for a branch under `refs/for/`.
    fn branch(&self) -> Option<&str> {
        ["refs/heads/", "refs/for/"].iter().find_map(|prefix| self.remote_ref.strip_prefix(prefix))
    }
}

pub struct Push<'a> {
    repository: &'a Repository,
    remote: &'a str,
    required: GlobSet,
    /// Having no base matters only once a chain is pushed.
    base: Result<Base>,
}

impl<'a> Push<'a> {
    pub fn new(repository: &'a Repository, remote: &'a str, base: Option<&OsStr>, required: GlobSet) -> Self {
        let base = match base {
            Some(name) => base::configured(repository, name)
                .and_then(|endpoint| Ok(Base { endpoint, reference: repository.full_name(name)? })),
            None => base::default(repository, Some(remote)),
        };
        Self { repository, remote, required, base }
    }

    /// The chain that `update` sends, if it sends one.
    pub fn chain(&self, update: &Update) -> Result<Option<Range>> {
        let (Some(branch), Some(new)) = (update.branch(), update.new) else { return Ok(None) };
        let Some(tip) = self.repository.peel(new)? else { return Ok(None) };
        let start = self.start(update, branch)?;
        let known: Vec<ObjectId> = match &start {
            Some(start) => vec![start.id],
            None => self.repository.references(&["refs/remotes"])?.iter().map(|found| found.id).collect(),
        };
        let commits = self.repository.commits_between(&known, tip)?;
        let is_required = self.required.is_match(branch) || self.required.is_match(&update.remote_ref);
        let is_chain = is_required
            || commits.iter().any(|commit| word::declaration(&commit.message) != Declaration::Neither);
        let Some(first) = commits.first().filter(|_| is_chain) else { return Ok(None) };

        let start = match (start, first.parents.first(), &self.base) {
            (Some(start), _, _) => start,
            (None, Some(&id), _) => Endpoint { name: id.short(), id },
            (None, None, Err(error)) => return Err(error.clone()),
            (None, None, Ok(_)) => {
                return Err(Error::new(format!("the remote has nothing that {branch} starts from")).hint(
                    format!("push the chain's base first: git push <remote> <base>:{}", update.remote_ref),
                ));
            }
        };
        Range::from_merge_base(self.repository, start, Endpoint { name: branch.to_owned(), id: tip })
            .map(Some)
    }

    /// What the branch is measured from. `None` leaves whatever no remote is known to have.
    fn start(&self, update: &Update, branch: &str) -> Result<Option<Endpoint>> {
        let tracking = format!("refs/remotes/{}/{branch}", self.remote);
        match &self.base {
            Ok(base) if base.reference != tracking && base.reference != format!("refs/heads/{branch}") => {
                return Ok(Some(base.endpoint.clone()));
            }
            _ => {}
        }
        // This is the base branch itself, or there is no base.
        let old = update.old.filter(|old| self.repository.has_locally(*old));
        let last_fetched = || self.repository.references(&[&tracking]);
        let id = match old {
            Some(old) => Some(old),
            None => last_fetched()?.iter().find(|found| found.name == tracking).map(|found| found.id),
        };
        Ok(id.map(|id| Endpoint { name: format!("{}/{branch}", self.remote), id }))
    }
}
