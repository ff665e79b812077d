//! Which chains a push would send.

use std::env;
use std::ffi::OsStr;

use bstr::ByteSlice;
use globset::GlobSet;

use crate::chain::base::{self, Base};
use crate::chain::message::word;
use crate::chain::range::{Endpoint, Merges, Range};
use crate::error::{Error, Result};
use crate::git::{Commit, ObjectId, Repository};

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
    merges: Merges,
    /// A name that does not resolve matters only once a chain is pushed.
    configured: Option<Result<Base>>,
    defaults: Vec<Base>,
}

impl<'a> Push<'a> {
    pub fn new(
        repository: &'a Repository,
        remote: &'a str,
        base: Option<&OsStr>,
        required: GlobSet,
        merges: Merges,
    ) -> Result<Self> {
        let resolve = |name| {
            Ok(Base { endpoint: base::configured(repository, name)?, reference: repository.full_name(name)? })
        };
        Ok(Self {
            repository,
            remote,
            required,
            merges,
            configured: base.map(resolve),
            defaults: base::candidates(repository)?,
        })
    }

    /// The chain that `update` sends, if it sends one.
    pub fn chain(&self, update: &Update) -> Result<Option<Range>> {
        let (Some(branch), Some(new)) = (update.branch(), update.new) else { return Ok(None) };
        let Some(tip) = self.repository.peel(new)? else { return Ok(None) };
        let (start, commits) = self.nearest(self.starts(update, branch)?, tip)?;
        let is_required = self.required.is_match(branch) || self.required.is_match(&update.remote_ref);
        if commits.is_empty() || !(is_required || word::makes_a_chain(&commits)) {
            return Ok(None);
        }
        let whole = commits.len();
        let commits = if is_required { commits } else { self.news(update, branch, start.as_ref(), tip)? };
        let Some(first) = commits.first() else { return Ok(None) };
        if let Some(Err(error)) = &self.configured {
            return Err(error.clone());
        }
        let parent = first.parents.first().map(|&id| Endpoint { name: id.short(), id });
        let Some(start) = start.or(parent.clone()) else {
            return Err(Error::new(format!("the remote has nothing that {branch} starts from")).hint(
                format!("push the chain's base first: git push <remote> <base>:{}", update.remote_ref),
            ));
        };
        let branch = Endpoint { name: branch.to_owned(), id: tip };
        match parent.filter(|_| commits.len() < whole) {
            Some(base) => Range { base, branch, commits }.checked(self.repository, &start, self.merges),
            None => Range::from_merge_base(self.repository, start, branch, self.merges),
        }
        .map(Some)
    }

    /// The commits that the remote lacks. None if only what its other branches have makes this one a chain.
    fn news(
        &self,
        update: &Update,
        branch: &str,
        start: Option<&Endpoint>,
        tip: ObjectId,
    ) -> Result<Vec<Commit>> {
        let folder = format!("refs/remotes/{}", self.remote);
        let (own, others): (Vec<_>, Vec<_>) = (self.repository.references(&[&folder])?.into_iter())
            .filter(|found| found.target.is_none())
            .partition(|found| found.name == format!("{folder}/{branch}"));
        let mut known: Vec<ObjectId> =
            others.iter().map(|found| found.id).chain(start.map(|own| own.id)).collect();
        if !word::makes_a_chain(&self.repository.commits_between(&known, tip)?) {
            return Ok(Vec::new());
        }
        known.extend(
            own.iter().map(|found| found.id).chain(update.old.filter(|id| self.repository.has_locally(*id))),
        );
        self.repository.commits_between(&known, tip)
    }

    /// The start that leaves the fewest commits. With none, whatever the remote is not known to have.
    fn nearest(&self, starts: Vec<Endpoint>, tip: ObjectId) -> Result<(Option<Endpoint>, Vec<Commit>)> {
        let walk = |start: Endpoint| {
            self.repository.commits_between(&[start.id], tip).map(|commits| (Some(start), commits))
        };
        if let Some(nearest) = starts
            .into_iter()
            .map(walk)
            .collect::<Result<Vec<_>>>()?
            .into_iter()
            .min_by_key(|(_, commits)| commits.len())
        {
            return Ok(nearest);
        }
        let fetched = self.repository.references(&[&format!("refs/remotes/{}", self.remote)])?;
        Ok((
            None,
            self.repository
                .commits_between(&fetched.iter().map(|found| found.id).collect::<Vec<_>>(), tip)?,
        ))
    }

    /// What the branch may be measured from. A local branch may hold commits that this push would
    /// send, so what is known of a remote comes first.
    fn starts(&self, update: &Update, branch: &str) -> Result<Vec<Endpoint>> {
        let configured = self.configured.as_ref().and_then(|base| base.as_ref().ok());
        let of_this_remote = self.defaults.iter().find(|base| base.remote() == Some(self.remote));
        let default = of_this_remote.or(self.defaults.first());
        if configured.into_iter().chain(default).any(|base| base.branch() == Some(branch)) {
            return self.old_tip(update, branch);
        }
        if let Some(base) = configured {
            let local = base.branch().filter(|_| base.remote().is_none());
            let counterpart = local.map(|name| self.last_fetched(name)).transpose()?.flatten();
            return Ok(vec![counterpart.unwrap_or_else(|| base.endpoint.clone())]);
        }
        // In a fork, a branch may start from a commit that only the upstream has.
        let remote = self.defaults.iter().filter(|base| base.remote().is_some());
        let mut starts: Vec<Endpoint> = remote.chain(default).map(|base| base.endpoint.clone()).collect();
        starts.dedup_by_key(|start| start.id);
        if starts.is_empty() { self.old_tip(update, branch) } else { Ok(starts) }
    }

    fn old_tip(&self, update: &Update, branch: &str) -> Result<Vec<Endpoint>> {
        match update.old.filter(|old| self.repository.has_locally(*old)) {
            Some(id) => Ok(vec![Endpoint { name: format!("{}/{branch}", self.remote), id }]),
            None => Ok(self.last_fetched(branch)?.into_iter().collect()),
        }
    }

    fn last_fetched(&self, branch: &str) -> Result<Option<Endpoint>> {
        let name = format!("{}/{branch}", self.remote);
        let full = format!("refs/remotes/{name}");
        let found = self.repository.references(&[&full])?.into_iter().find(|found| found.name == full);
        Ok(found.map(|found| Endpoint { name, id: found.id }))
    }
}
