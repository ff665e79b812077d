//! The files of each folder, by their summaries.

use std::cell::RefCell;
use std::rc::Rc;

use bstr::ByteSlice;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::prover::paths::{self, TreePath};
use crate::prover::project::go::{Package, Project, is_ignored, is_test, name_conditions};
use crate::prover::resolve::ChangedPaths;
use crate::prover::tree::Snapshot;

#[derive(Default)]
pub struct Folder {
    /// What each file's package clause says. A file that is too large to tell has none.
    clauses: FxHashMap<TreePath, String>,
    /// In order of name.
    pub files: Vec<TreePath>,
    /// What importers call the package.
    pub name: Option<String>,
    /// How many files name each package, with any `_test` left off.
    votes: FxHashMap<String, usize>,
    by_word: FxHashMap<String, Vec<TreePath>>,
    unread: Vec<TreePath>,
}

impl Folder {
    pub fn package_of(&self, path: &str) -> &str {
        self.clauses.get(path).map_or("", String::as_str)
    }

    /// The files of `package` that may declare `word`.
    pub fn declaring(&self, package: &str, word: &str) -> impl Iterator<Item = &TreePath> {
        let read =
            self.by_word.get(word).into_iter().flatten().filter(move |path| self.package_of(path) == package);
        read.chain(&self.unread)
    }

    pub fn has_an_odd_clause(&self, path: &str) -> bool {
        let package = self.package_of(path);
        (self.clauses.len() > 1 && self.votes.get(package.trim_end_matches("_test")) == Some(&1))
            || (package.ends_with("_test") && !is_test(path))
    }
}

pub struct Packages<'a> {
    pub side: &'a Snapshot<'a>,
    pub project: Project<'a>,
    folders: RefCell<FxHashMap<String, Rc<Folder>>>,
    imported: RefCell<FxHashMap<String, Rc<[String]>>>,
}

impl<'a> Packages<'a> {
    pub fn new(side: &'a Snapshot<'a>, changed: ChangedPaths) -> Self {
        Self {
            side,
            project: Project::new(side, changed),
            folders: RefCell::default(),
            imported: RefCell::default(),
        }
    }

    pub fn folder(&self, path: &str) -> Rc<Folder> {
        if let Some(known) = self.folders.borrow().get(path) {
            return Rc::clone(known);
        }
        let files = self.side.files_in(path, ".go").into_iter().map(TreePath::from).collect();
        let mut folder = Folder { files, ..Folder::default() };
        for file in &folder.files {
            let Some(summary) = self.side.summary(file) else {
                folder.unread.push(file.clone());
                continue;
            };
            folder.clauses.insert(file.clone(), summary.package.clone());
            *folder.votes.entry(summary.package.trim_end_matches("_test").to_owned()).or_default() += 1;
            for word in &summary.declares {
                folder.by_word.entry(word.clone()).or_default().push(file.clone());
            }
        }
        // A generator or a sample that is never built may be in another package than the files beside it.
        let built = folder.files.iter().filter(|file| !is_test(file) && !is_ignored(paths::name(file)));
        let names = built.filter_map(|file| folder.clauses.get(file));
        let name =
            names.min_by_key(|name| (*name == "main", std::cmp::Reverse(folder.votes.get(*name)))).cloned();
        let folder = Rc::new(Folder { name, ..folder });
        self.folders.borrow_mut().insert(path.to_owned(), Rc::clone(&folder));
        folder
    }

    /// Whether the package has a file that every build takes.
    pub fn is_always_built(&self, folder: &str) -> bool {
        let is_unconstrained = |text: &[u8]| !text.contains_str("go:build") && !text.contains_str("+build");
        self.folder(folder).files.iter().any(|path| {
            name_conditions(paths::name(path)).is_empty()
                && self.side.bytes(path).is_some_and(|text| is_unconstrained(&text))
        })
    }

    /// The folders of the tree that a file imports.
    pub fn imported_by(&self, path: &str) -> Vec<String> {
        let Some(summary) = self.side.summary(path) else { return Vec::new() };
        let imports = summary.loads.iter().filter(|load| !load.is_embedded);
        let packages = imports.map(|load| self.project.locate(paths::folder(path), &load.source));
        packages
            .filter_map(|package| if let Package::Folder(folder, _) = package { Some(folder) } else { None })
            .collect()
    }

    pub fn is_in_a_cycle(&self, path: &str) -> bool {
        let own = paths::folder(path);
        if self.folder(own).package_of(path).ends_with("_test") {
            return false;
        }
        let list = |folder: &String| {
            let files = self.side.files_in(folder, ".go").into_iter().filter(|file| !is_test(file));
            files.flat_map(|file| self.imported_by(&file)).unique().collect()
        };
        let (mut pending, mut seen) = (self.imported_by(path), FxHashSet::default());
        while let Some(folder) = pending.pop() {
            if seen.insert(folder.clone()) {
                let mut imported = self.imported.borrow_mut();
                let next = imported.entry(folder).or_insert_with_key(list);
                pending.extend(next.iter().filter(|next| !seen.contains(*next)).cloned());
            }
        }
        seen.contains(own)
    }
}
