//! Finds the repository, and what a command needs to know about it.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use bstr::ByteSlice;
use tempfile::TempDir;

use super::config::Config;
use super::objects::Objects;
use super::program::{self, Git};
use crate::error::{Context, Error, Result};

pub struct Repository {
    pub(super) git: Git,
    pub(super) objects: Objects,
    pub config: Config,
    /// The top of the worktree, or the git folder where there is no worktree.
    pub root: PathBuf,
    pub common_dir: PathBuf,
    pub(super) git_dir: PathBuf,
    pub(super) object_dir: PathBuf,
    pub is_shallow: bool,
    local_variables: Vec<String>,
}

/// The last one fails without a worktree, after git has answered the others.
const PATH_QUERIES: [&[&str]; 4] =
    [&["--git-common-dir"], &["--git-path", "objects"], &["--git-dir"], &["--show-toplevel"]];

impl Repository {
    /// Opens the repository at `folder`, or the one that git finds from here.
    pub fn discover(folder: Option<&Path>) -> Result<Self> {
        if let Some(folder) = folder.filter(|folder| !folder.is_dir()) {
            return Err(Error::new(format!("no such folder: {}", folder.display()))
                .hint("give --repo-root the folder of a git repository"));
        }
        Self::open(folder.map_or(Git::Here, |folder| Git::In(folder.to_owned())))
    }

    /// The same repository, for use after the current folder has gone.
    pub fn detached_from_its_worktree(&self) -> Result<Self> {
        Self::open(Git::Of(self.common_dir.clone()))
    }

    fn open(git: Git) -> Result<Self> {
        let mut query = vec!["rev-parse", "--local-env-vars", "--show-object-format"];
        query.extend(["--is-shallow-repository", "--is-inside-work-tree", "--path-format=absolute"]);
        query.extend(PATH_QUERIES.concat());

        let (facts, config, version) =
            (git.start(&query)?, git.start(&["config", "--list", "-z"])?, git.start(&["version"])?);
        program::check_version(&program::finish(version)?.stdout)?;
        let (facts, config) = (program::finish(facts)?, program::finish(config)?);

        let lines: Vec<&[u8]> = facts.stdout.split_str("\n").collect();
        let variable_count = lines.iter().take_while(|line| line.starts_with(b"GIT_")).count();
        let (variables, rest) = lines.split_at(variable_count);
        let outside =
            || program::complaint(&facts).hint("run this in a git repository, or pass --repo-root DIR");
        let [format, shallow, in_worktree, paths @ .., _] = rest else {
            return Err(outside());
        };
        let queries = &PATH_QUERIES[..if *in_worktree == b"true" { 4 } else { 3 }];
        let paths: Vec<PathBuf> = if paths.len() == queries.len() {
            paths.iter().map(|path| OsStr::from_bytes(path).into()).collect()
        } else {
            // A path holds a newline, so the answers cannot be told apart.
            queries.iter().map(|query| absolute_path(&git, query)).collect::<Result<_>>()?
        };
        let ([common_dir, object_dir, git_dir, ..], Some(root)) = (paths.as_slice(), paths.last()) else {
            return Err(outside());
        };
        Ok(Self {
            objects: Objects::open(git.clone(), object_dir, *format == b"sha256")?,
            git,
            config: Config::parse(&program::successful(config)?),
            root: root.clone(),
            common_dir: common_dir.clone(),
            git_dir: git_dir.clone(),
            object_dir: object_dir.clone(),
            is_shallow: *shallow == b"true",
            local_variables: variables.iter().map(|name| name.to_str_lossy().into()).collect(),
        })
    }

    /// Where this tool keeps what is its own.
    pub fn state_dir(&self) -> PathBuf {
        self.common_dir.join("verify-chain")
    }

    /// Unties a child from this repository.
    ///
    /// A hook in a linked worktree inherits `GIT_DIR`. With it, a child that commits in a
    /// worktree of its own would commit to the user's branch.
    pub fn isolate(&self, child: &mut Command) {
        for name in &self.local_variables {
            child.env_remove(name);
        }
        child.env("GIT_NO_REPLACE_OBJECTS", "1");
    }

    /// Where git looks for a hook, which `core.hooksPath` can change.
    pub(super) fn hooks_folder(&self) -> Result<PathBuf> {
        absolute_path(&self.git, &["--git-path", "hooks"])
    }

    pub(super) fn index_file(&self) -> Result<PathBuf> {
        absolute_path(&self.git, &["--git-path", "index"])
    }

    pub(super) fn shallow_file(&self) -> Result<PathBuf> {
        absolute_path(&self.git, &["--git-path", "shallow"])
    }

    pub fn is_partial(&self) -> bool {
        self.config.promisor_remote().is_some()
    }

    pub fn has_a_worktree(&self) -> bool {
        self.root != self.git_dir
    }

    /// A folder from which an untied child finds this repository, where only `GIT_DIR` leads from the root to it.
    /// It has a link to each thing in the root.
    pub fn stand_in_for_the_root(&self) -> Result<Option<TempDir>> {
        let found_from_the_root = || absolute_path(&Git::In(self.root.clone()), &["--git-dir"]).ok();
        if std::env::var_os("GIT_DIR").is_none() || found_from_the_root().as_ref() == Some(&self.git_dir) {
            return Ok(None);
        }
        let make = || {
            let folder = tempfile::tempdir()?;
            fs::write(
                folder.path().join(".git"),
                [b"gitdir: ", self.git_dir.as_os_str().as_bytes()].concat(),
            )?;
            for entry in fs::read_dir(&self.root)?.flatten().filter(|entry| entry.file_name() != ".git") {
                std::os::unix::fs::symlink(entry.path(), folder.path().join(entry.file_name()))?;
            }
            std::io::Result::Ok(folder)
        };
        make().map(Some).context(|| "cannot make a folder for scripts to run in".into())
    }

    /// The shell command that git pages with, unless paging is off for this command.
    pub fn pager(&self) -> Option<OsString> {
        let own = self
            .config
            .get("pager.verify-chain")
            .flatten()
            .filter(|_| std::env::var_os("GIT_PAGER").is_none());
        let pager = match own.map(|own| (own, own.to_str().and_then(super::parse_boolean))) {
            Some((_, Some(false))) => return None,
            Some((command, None)) => command.to_owned(),
            _ => terminated_path(&self.git.read(&["var", "GIT_PAGER"]).ok()?).into(),
        };
        (!pager.is_empty() && pager != "cat").then_some(pager)
    }

    /// The escape sequence for a colour key, if that is set.
    pub fn colour(&self, key: &str) -> Option<String> {
        self.config.get(key)?;
        Some(self.git.read(&["config", "--get-color", key]).ok()?.to_str_lossy().into_owned())
    }

    /// The value of a path key, with `~` and `~user` expanded by git.
    pub fn expanded_path(&self, key: &str) -> Result<PathBuf> {
        Ok(terminated_path(&self.git.read(&["config", "-z", "--type=path", "--get", key])?))
    }
}

fn absolute_path(git: &Git, query: &[&str]) -> Result<PathBuf> {
    Ok(terminated_path(&git.read(&[&["rev-parse", "--path-format=absolute"], query].concat())?))
}

fn terminated_path(output: &[u8]) -> PathBuf {
    OsStr::from_bytes(output.split_last().map_or(output, |(_, path)| path)).into()
}
