//! Turns names into commits, and walks history.

use std::collections::HashSet;
use std::ffi::OsStr;

use bstr::ByteSlice;

use super::{Commit, ObjectId, Repository, program};
use crate::error::{Context, Error, Result};

pub struct Reference {
    pub name: String,
    /// What a symbolic ref points at.
    pub target: Option<String>,
    pub id: ObjectId,
}

impl Repository {
    /// The commit that `name` means to git.
    pub fn resolve(&self, name: &OsStr) -> Result<ObjectId> {
        let unresolved = |why: &str| Error::new(format!("cannot resolve '{}': {why}", name.display()));
        // Peeling comes second because git rejects `:/text^{commit}`.
        let query = ["rev-parse", "--verify", "--quiet", "--end-of-options"].map(OsStr::new);
        let output = program::finish(self.git.start(&[&query[..], &[name]].concat())?)?;
        match ObjectId::from_hex(output.stdout.trim()).filter(|_| output.status.success()) {
            Some(id) => self.peel(id)?.ok_or_else(|| unresolved("it is not a commit")),
            None if output.stderr.is_empty() => Err(unresolved("no such commit")
                .hint("check the name with `git branch --all`, or fetch it first")),
            None => Err(unresolved(&program::complaint(&output).to_string())),
        }
    }

    /// Fails if a revision or a range has a name that two refs answer to. git would take one of them.
    pub fn check_unambiguous(&self, name: &OsStr) -> Result<()> {
        let query = ["-c", "core.warnAmbiguousRefs=true", "rev-list", "--max-count=0", "--end-of-options"];
        let mut command = self.git.command(&query);
        let output = program::finish(program::spawn(command.arg(name).arg("--").env("LC_ALL", "C"))?)?;
        let warned = output.stderr.lines().find_map(|line| line.strip_prefix(b"warning: refname "));
        match warned.and_then(|rest| rest.strip_suffix(b" is ambiguous.")) {
            Some(quoted) => Err(Error::new(format!("{} is the name of more than one ref", quoted.as_bstr()))
                .hint("say which, with refs/heads/ or refs/tags/ before it")),
            None => Ok(()),
        }
    }

    /// Fails if a shallow clone hides the parents of one of these.
    pub fn check_uncut(&self, commits: &[Commit]) -> Result<()> {
        if !self.is_shallow {
            return Ok(());
        }
        let path = self.shallow_file()?;
        let listing = std::fs::read(&path).context(|| format!("cannot read {}", path.display()))?;
        let edge: HashSet<ObjectId> = listing.lines().filter_map(ObjectId::from_hex).collect();
        match commits.iter().find(|commit| edge.contains(&commit.id) && !commit.parents.is_empty()) {
            Some(cut) => {
                Err(Error::new(format!("this shallow clone hides the history before {}", cut.id.short()))
                    .hint("run `git fetch --unshallow`"))
            }
            None => Ok(()),
        }
    }

    /// The ref that `name` stands for, such as `refs/remotes/origin/main`. Empty if it is no ref.
    pub fn full_name(&self, name: &OsStr) -> Result<String> {
        let query = ["rev-parse", "--verify", "--symbolic-full-name", "--end-of-options"].map(OsStr::new);
        Ok(self.git.read(&[&query[..], &[name]].concat())?.trim().to_str_lossy().into_owned())
    }

    /// The commits of `tip` that `excluded` lacks, parents first.
    pub fn commits_between(&self, excluded: &[ObjectId], tip: ObjectId) -> Result<Vec<Commit>> {
        self.commits_of(&[tip], excluded)
    }

    pub fn commits_of(&self, tips: &[ObjectId], excluded: &[ObjectId]) -> Result<Vec<Commit>> {
        let revisions: String = excluded
            .iter()
            .map(|id| format!("^{id}\n"))
            .chain(tips.iter().map(|tip| format!("{tip}\n")))
            .collect();
        let query = ["rev-list", "--reverse", "--topo-order", "--stdin"];
        let listing = self.git.read_with_input(&query, revisions.as_bytes())?;
        self.commits_listed(&listing)
    }

    /// The commits that a single revision or a range names, oldest first.
    pub fn commits_named(&self, name: &OsStr) -> Result<Vec<Commit>> {
        let spelling = name.as_encoded_bytes();
        let is_range =
            spelling.contains_str("..") || spelling.ends_with(b"^!") || spelling.contains_str("^-");
        if !is_range || spelling.starts_with(b":/") {
            return Ok(vec![self.commit(self.resolve(name)?)?]);
        }
        let query = ["rev-list", "--reverse", "--topo-order", "--end-of-options"].map(OsStr::new);
        let listing = (self.git.read(&[&query[..], &[name, "--".as_ref()]].concat()))
            .context(|| format!("cannot resolve '{}'", name.display()))
            .map_err(|error| {
                error.hint("check both ends of the range; for a branch that is gone, give its last sha")
            })?;
        self.commits_listed(&listing)
    }

    fn commits_listed(&self, listing: &[u8]) -> Result<Vec<Commit>> {
        listing.lines().filter_map(ObjectId::from_hex).map(|id| self.commit(id)).collect()
    }

    /// Fails unless every object that `tip` adds to `base` can be had.
    pub fn check_connected(&self, base: ObjectId, tip: ObjectId) -> Result<()> {
        self.git.read(&["rev-list", "--objects", "--quiet", &format!("{base}..{tip}")]).map(drop)
    }

    /// Fails if a file of these commits or their parents is lost. What a partial clone can fetch is not.
    pub fn check_whole<'c>(&self, commits: impl Iterator<Item = &'c Commit>) -> Result<()> {
        let ids = commits.flat_map(|commit| commit.parents.iter().chain([&commit.id]));
        let listing: String = ids.map(|id| format!("{id}\n")).collect();
        let query = ["rev-list", "--objects", "--quiet", "--no-walk", "--missing=allow-promisor", "--stdin"];
        self.git.read_with_input(&query, listing.as_bytes()).map(drop)
    }

    pub fn merge_base(&self, one: ObjectId, other: ObjectId) -> Result<Option<ObjectId>> {
        self.common_ancestor(&[one, other])
    }

    pub fn common_ancestor(&self, commits: &[ObjectId]) -> Result<Option<ObjectId>> {
        let query: Vec<String> = ["merge-base", "--octopus"]
            .map(String::from)
            .into_iter()
            .chain(commits.iter().map(ObjectId::to_string))
            .collect();
        let output = program::finish(self.git.start(&query)?)?;
        if output.status.code() == Some(1) && output.stderr.is_empty() {
            return Ok(None);
        }
        Ok(ObjectId::from_hex(program::successful(output)?.trim()))
    }

    /// The refs that match any of the `git for-each-ref` patterns.
    pub fn references(&self, patterns: &[&str]) -> Result<Vec<Reference>> {
        let query = ["for-each-ref", "--format=%(objectname) %(refname) %(symref)"];
        let listing = self.git.read(&[&query, patterns].concat())?;
        let parse = |line: &str| {
            let mut fields = line.split(' ');
            Some(Reference {
                id: ObjectId::from_hex(fields.next()?.as_bytes())?,
                name: fields.next()?.to_owned(),
                target: fields.next().filter(|target| !target.is_empty()).map(str::to_owned),
            })
        };
        Ok(listing.to_str_lossy().lines().filter_map(parse).collect())
    }
}
