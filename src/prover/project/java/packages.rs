//! Which files declare each package and top-level type, by their summaries.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::descriptor;
use crate::prover::model::Summary;
use crate::prover::paths::{self, TreePath};
use crate::prover::tree::Snapshot;

/// The endings of the other languages whose files share Java's packages.
pub const KIN: &[&str] = &["kt", "scala", "groovy"];

#[derive(Default)]
struct Package {
    files: Vec<TreePath>,
    types: FxHashMap<String, Vec<TreePath>>,
}

#[derive(Default)]
pub struct Packages {
    by_name: FxHashMap<String, Package>,
    /// The files in which no type was found, by stem. They may be links, or too large to read.
    blank: FxHashMap<String, Vec<TreePath>>,
    /// The folders below which some file's path spells its package.
    roots: FxHashSet<String>,
    /// The source of every import.
    imported: FxHashSet<String>,
    pub descriptors: Vec<TreePath>,
}

/// Of a file in Java or its kin. It is empty for a link, or past the size limit.
pub fn summary(side: &Snapshot, path: &str) -> Arc<Summary> {
    let source = side.entry(path).filter(|entry| entry.is_regular()).zip(side.store.user_of(path, b""));
    source.and_then(|(entry, profile)| side.store.summary(entry.id, profile)).unwrap_or_default()
}

/// What is left of the file's folder without its package.
fn root_of<'a>(path: &'a str, package: &str) -> Option<&'a str> {
    let mut names = package.rsplit('.').filter(|name| !name.is_empty());
    names.try_fold(paths::folder(path), |folder, name| {
        (paths::name(folder) == name).then(|| paths::folder(folder))
    })
}

impl Packages {
    pub fn of(side: &Snapshot) -> Self {
        let is_source = |path: &&TreePath| path.ends_with(".java") || KIN.contains(&paths::extension(path));
        let mut sources: Vec<&TreePath> =
            side.listing().unwrap_or_default().iter().map(|(path, _)| path).filter(is_source).collect();
        sources.sort();
        let mut all = Self::default();
        for path in sources {
            if paths::name(path) == descriptor::FILE_NAME {
                all.descriptors.push(path.clone());
                continue;
            }
            let summary = summary(side, path);
            if summary.declares.is_empty() {
                all.blank.entry(paths::stem(path).to_owned()).or_default().push(path.clone());
            }
            if !summary.package.is_empty() {
                all.roots.extend(root_of(path, &summary.package).map(str::to_owned));
            }
            for load in &summary.loads {
                if !all.imported.contains(&load.source) {
                    all.imported.insert(load.source.clone());
                }
            }
            let package = all.by_name.entry(summary.package.clone()).or_default();
            package.files.push(path.clone());
            // Kotlin puts a file's functions into a class of this name.
            let facade = path.ends_with(".kt").then(|| format!("{}Kt", paths::stem(path)));
            for name in summary.declares.iter().cloned().chain(facade) {
                package.types.entry(name).or_default().push(path.clone());
            }
        }
        all
    }

    pub fn files(&self, package: &str) -> &[TreePath] {
        self.by_name.get(package).map_or(&[], |package| &package.files)
    }

    pub fn all_files(&self) -> impl Iterator<Item = &TreePath> {
        self.by_name.values().flat_map(|package| &package.files)
    }

    /// The files that declare the type, or that are where it would be and show nothing.
    pub fn declaring(&self, package: &str, name: &str) -> Vec<&TreePath> {
        let declared = self.by_name.get(package).and_then(|package| package.types.get(name));
        let blank = self.blank.get(name).into_iter().flatten();
        let blank = blank.filter(|path| !package.is_empty() && root_of(path, package).is_some());
        declared.into_iter().flatten().chain(blank).collect()
    }

    /// Each way to read the start of `words` as a package and a type of the tree, by the package's length.
    pub fn splits<'a>(&'a self, words: &'a [String]) -> impl Iterator<Item = (usize, String, &'a String)> {
        let splits = (1..words.len()).filter_map(|at| Some((at, words.get(..at)?.join("."), words.get(at)?)));
        splits.filter(|(_, package, name)| !self.declaring(package, name).is_empty())
    }

    pub fn is_imported(&self, dotted: &str) -> bool {
        self.imported.contains(dotted)
    }

    /// The source root of a file. One that is not in its package's folder takes the root of those around it.
    pub fn root<'a>(&self, path: &'a str, package: &str) -> &'a str {
        let around = || paths::ancestors(path).find(|folder| self.roots.contains(*folder));
        root_of(path, package).or_else(around).unwrap_or_else(|| paths::folder(path))
    }
}
