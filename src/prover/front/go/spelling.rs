//! Import paths in scripts and strings, alone or with a name, as the linker's `-X` takes them.

use super::names::Names;
use crate::prover::model::facts::GoFact;
use crate::prover::model::{Meaning, Name, Resolution};
use crate::prover::paths::{self, TreePath};
use crate::prover::project::go::{Link, Package};

impl Names<'_> {
    pub fn spelling(&self, context: &str, text: &str) -> Option<(TreePath, Meaning)> {
        let (parent, last) = text.rsplit_once('/').filter(|_| !text.starts_with('.'))?;
        let mut words = last.split('.').map(str::to_owned);
        let (source, names) = (format!("{parent}/{}", words.next()?), Vec::from_iter(words));
        let locate = |from: &str, source: &str| match self.packages.project.locate(from, source) {
            // On GOPATH, any path from the top of the tree would do.
            Package::Folder(folder, link) if link != Link::Assumed(GoFact::OnGopath) => Some(folder),
            _ => None,
        };
        // A tool is not held to the rule for `internal`, so ask from where the package may be imported.
        let from = paths::folder(context);
        let inside = source.rsplit_once("/internal").and_then(|(outer, _)| locate(from, outer));
        let folder = locate(inside.as_deref().unwrap_or(from), &source)?;
        // A module's own path is its name, which stays when its top package leaves.
        if names.is_empty() && self.packages.side.has_file(&paths::join(&folder, "go.mod")) {
            return None;
        }
        let package = self.packages.folder(&folder).name.clone()?;
        let meaning = match names.split_first() {
            None => Resolution::place(&folder).with(&[]),
            Some((name, rest)) => self.in_package(&folder, &package, &Name::any(name), rest, true),
        };
        Some((folder.into(), meaning))
    }
}
