//! The paths that follow `--`.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};

use git2::PathspecFlags;

use super::Repository;
use super::tree::encode_name;
use crate::error::{Context, Error, Result};

/// Patterns from the top of the tree. With none included, every path is.
#[derive(Default)]
pub struct Pathspec {
    included: Vec<PathBuf>,
    excluded: Vec<PathBuf>,
}

impl Pathspec {
    pub fn matches(&self, path: &str) -> bool {
        let path = encode_name(path);
        let is_among = |patterns: &[PathBuf]| {
            let matches = |compiled: git2::Pathspec| {
                compiled.matches_path(Path::new(OsStr::from_bytes(&path)), PathspecFlags::DEFAULT)
            };
            patterns
                .iter()
                .any(|own| own.as_os_str().is_empty() || git2::Pathspec::new([own]).is_ok_and(matches))
        };
        (self.included.is_empty() || is_among(&self.included)) && !is_among(&self.excluded)
    }
}

impl Repository {
    /// Each is a path or a glob from the current folder, or from the top after `:/`. After `:!` it is left out.
    pub fn pathspec(&self, patterns: &[OsString]) -> Result<Pathspec> {
        let mut pathspec = Pathspec::default();
        if patterns.is_empty() {
            return Ok(pathspec);
        }
        let prefix = self
            .git
            .read(&["rev-parse", "--show-prefix"])
            .context(|| "cannot find the current folder".into())?;
        let here = self.root.join(OsStr::from_bytes(prefix.strip_suffix(b"\n").unwrap_or(&prefix)));
        for pattern in patterns {
            let after = |marks: &[&str]| {
                marks.iter().find_map(|mark| pattern.as_bytes().strip_prefix(mark.as_bytes()))
            };
            let (list, start, rest) = match (after(&[":!", ":^", ":(exclude)"]), after(&[":/", ":(top)"])) {
                (Some(rest), _) => (&mut pathspec.excluded, &here, rest),
                (_, Some(rest)) => (&mut pathspec.included, &self.root, rest),
                _ if after(&[":("]).is_some() => {
                    return Err(Error::new(format!("unsupported pathspec '{}'", pattern.display()))
                        .hint("give a path or a glob, perhaps after :/ or :!"));
                }
                _ => (&mut pathspec.included, &here, pattern.as_bytes()),
            };
            let mut whole = PathBuf::new();
            for part in start.join(OsStr::from_bytes(rest)).components() {
                if part == Component::ParentDir {
                    whole.pop();
                } else {
                    whole.push(part);
                }
            }
            let inside = whole.strip_prefix(&self.root).map_err(|_| {
                Error::new(format!("'{}' is outside the repository", pattern.display()))
                    .hint("name a path in it")
            })?;
            list.push(inside.to_path_buf());
        }
        Ok(pathspec)
    }
}
