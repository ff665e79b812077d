//! The files of each folder, by their summaries.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use bstr::ByteSlice;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::prover::model::{ItemRef, Name};
use crate::prover::paths::{self, TreePath};
use crate::prover::project::go::{Package, Project, is_ignored, is_test, name_conditions};
use crate::prover::resolve::ChangedPaths;
use crate::prover::tree::Snapshot;
use crate::prover::words::words;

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
    /// The names that were sought in several files of a package, with its tests or without, and are in none.
    pub undeclared: RefCell<FxHashSet<(String, Name, bool)>>,
    /// Every word in its test files.
    tested: OnceCell<FxHashSet<Vec<u8>>>,
    /// The methods that its test files give to types that ship.
    pub lent_methods: OnceCell<Vec<ItemRef>>,
    /// Whether any of its code that ships puts the name of a type into a value.
    pub spells_types: OnceCell<bool>,
    /// Each file that imports a package with a dot, and the import path.
    pub dot_imports: Vec<(TreePath, String)>,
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

    /// Whether the file is in the package that importers get, and not in a generator or an outside test.
    pub fn is_imported(&self, path: &str) -> bool {
        self.name.as_deref() == Some(self.package_of(path))
    }

    pub fn has_a_test_that_spells(&self, side: &Snapshot, word: &str) -> bool {
        let read =
            |path: &TreePath| words(&side.bytes(path).unwrap_or_default()).map(<[u8]>::to_vec).collect_vec();
        let list = || self.files.iter().filter(|path| is_test(path)).flat_map(read).collect();
        self.tested.get_or_init(list).contains(word.as_bytes())
    }

    pub fn has_an_odd_clause(&self, path: &str) -> bool {
        let package = self.package_of(path);
        (self.clauses.len() > 1 && self.votes.get(package.trim_end_matches("_test")) == Some(&1))
            || (package.ends_with("_test") && !is_test(path))
    }
}

type Imported = Rc<[String]>;

pub struct Packages<'a> {
    pub side: &'a Snapshot<'a>,
    pub project: Project<'a>,
    pub changed: ChangedPaths,
    pub computes_formats: OnceCell<bool>,
    /// The words of the commands that run a stringer.
    pub stringer_words: OnceCell<Vec<String>>,
    folders: RefCell<FxHashMap<String, Rc<Folder>>>,
    imported: RefCell<FxHashMap<(String, bool), Imported>>,
}

impl<'a> Packages<'a> {
    pub fn new(side: &'a Snapshot<'a>, changed: ChangedPaths) -> Self {
        Self {
            side,
            project: Project::new(side, Rc::clone(&changed)),
            changed,
            computes_formats: OnceCell::new(),
            stringer_words: OnceCell::new(),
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
            let globs = summary.loads.iter().filter(|load| load.is_glob);
            folder.dot_imports.extend(globs.map(|glob| (file.clone(), glob.source.clone())));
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

    /// What the package in `folder` imports, or what its own tests do.
    fn imported_in(&self, folder: &str, by_tests: bool) -> Imported {
        let list = || {
            let folder = self.folder(folder);
            let files =
                folder.files.iter().filter(|file| is_test(file) == by_tests && folder.is_imported(file));
            files.flat_map(|file| self.imported_by(file)).unique().collect()
        };
        Rc::clone(self.imported.borrow_mut().entry((folder.to_owned(), by_tests)).or_insert_with(list))
    }

    /// The folders in `pending`, and all that they import.
    fn closure(&self, mut pending: Vec<String>) -> FxHashSet<String> {
        let mut seen: FxHashSet<String> = pending.iter().cloned().collect();
        while let Some(folder) = pending.pop() {
            let imported = self.imported_in(&folder, false);
            pending.extend(
                imported.iter().filter(|next| !seen.contains(*next) && seen.insert((*next).clone())).cloned(),
            );
        }
        seen
    }

    /// Whether the file's imports lead back to its package, in the build or in the tests of a package on the way.
    pub fn is_in_a_cycle(&self, path: &str) -> bool {
        let own = paths::folder(path);
        if !self.folder(own).is_imported(path) {
            return false;
        }
        let reached = self.closure(self.imported_by(path));
        let tested = || reached.iter().flat_map(|folder| self.imported_in(folder, true).to_vec()).collect();
        reached.contains(own) || (!is_test(path) && self.closure(tested()).contains(own))
    }
}
