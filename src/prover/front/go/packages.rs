//! Which folder an import path means, and when a file is built.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeSet, HashMap};

use bstr::ByteSlice;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::scan;
use crate::prover::paths::{self, TreePath};
use crate::prover::tree::Snapshot;

const SYSTEMS: &str = "aix android darwin dragonfly freebsd hurd illumos ios js linux nacl netbsd openbsd plan9 solaris \
    wasip1 windows zos";
const PROCESSORS: &str = "386 amd64 amd64p32 arm armbe arm64 arm64be loong64 mips mipsle mips64 mips64le mips64p32 \
    mips64p32le ppc ppc64 ppc64le riscv riscv64 s390 s390x sparc sparc64 wasm";

/// A constraint to one platform says the same as a file name that ends in it.
pub fn constraint(line: &str) -> String {
    let is_a_platform = |word: &&str| {
        SYSTEMS.split_whitespace().chain(PROCESSORS.split_whitespace()).any(|known| known == *word)
    };
    let platform = line.split_once("build ").map(|(_, rest)| rest).filter(is_a_platform);
    platform.map_or_else(|| format!("`{line}`"), |name| format!("a file for {name}"))
}

pub fn is_test(path: &str) -> bool {
    path.ends_with("_test.go")
}

/// What a file's name says about when it is built: `_system`, `_processor`, or both in that order.
pub fn name_conditions(path: &str) -> Vec<String> {
    let stem = paths::stem(path);
    let mut endings: Vec<&str> = stem.strip_suffix("_test").unwrap_or(stem).split('_').skip(1).collect();
    let mut take =
        |known: &str| endings.pop_if(|ending| known.split_whitespace().any(|name| name == *ending));
    let platforms =
        [take(PROCESSORS), take(SYSTEMS)].into_iter().flatten().map(|name| format!("a file for {name}"));
    let is_ignored = path.split('/').any(|part| part.starts_with(['_', '.']) || part == "testdata");
    let kinds =
        [is_test(path).then_some("a test file"), is_ignored.then_some("a name that the go command ignores")];
    platforms.chain(kinds.into_iter().flatten().map(str::to_owned)).collect()
}

/// The files of one folder that may declare each word, and those that are too large to tell.
type Declarations = (FxHashMap<Vec<u8>, Vec<TreePath>>, Vec<TreePath>);

pub struct Packages<'a> {
    side: &'a Snapshot<'a>,
    /// Each module's name and folder, the longest name first.
    modules: OnceCell<Vec<(String, String)>>,
    folders: RefCell<FxHashMap<String, Option<String>>>,
    names: RefCell<FxHashMap<String, Option<String>>>,
    clauses: RefCell<FxHashMap<String, String>>,
    declarations: RefCell<FxHashMap<String, Declarations>>,
    importers: RefCell<FxHashMap<String, HashMap<String, Vec<String>>>>,
}

impl<'a> Packages<'a> {
    pub fn new(side: &'a Snapshot<'a>) -> Self {
        let (modules, folders, names, clauses, declarations, importers) = Default::default();
        Self { side, modules, folders, names, clauses, declarations, importers }
    }

    pub fn files_declaring(&self, folder: &str, word: &str) -> Vec<TreePath> {
        let index = || {
            let (mut by_word, mut unread) = Declarations::default();
            for path in self.side.files_in(folder, ".go").into_iter().map(TreePath::from) {
                let Some(source) = self.side.bytes(&path) else {
                    unread.push(path);
                    continue;
                };
                for word in scan::declared_words(&source).into_iter().unique() {
                    by_word.entry(word.to_vec()).or_default().push(path.clone());
                }
            }
            (by_word, unread)
        };
        let mut declarations = self.declarations.borrow_mut();
        let (by_word, unread) = &*declarations.entry(folder.to_owned()).or_insert_with(index);
        by_word.get(word.as_bytes()).into_iter().flatten().chain(unread).cloned().collect()
    }

    pub fn package_of(&self, path: &str) -> String {
        let read = || scan::package_name(&self.side.bytes(path).unwrap_or_default());
        self.clauses.borrow_mut().entry(path.to_owned()).or_insert_with(read).clone()
    }

    /// A package need not be named after its folder.
    pub fn importers_of_a_package_named(&self, folder: &str, name: &str) -> Vec<String> {
        let index = || {
            let names = |path: String| {
                let summary = self.side.summary(&path).unwrap_or_default();
                let loads = &summary.loads;
                let names = loads.iter().filter_map(|load| self.package_in(&self.folder_of(&load.source)?));
                names.map(|name| (name, path.clone())).collect::<Vec<_>>()
            };
            self.side.files_in(folder, ".go").into_iter().flat_map(names).into_group_map()
        };
        self.importers
            .borrow_mut()
            .entry(folder.to_owned())
            .or_insert_with(index)
            .get(name)
            .cloned()
            .unwrap_or_default()
    }

    /// What importers call the package in `folder`.
    pub fn package_in(&self, folder: &str) -> Option<String> {
        let find = || {
            let files = self.side.files_in(folder, ".go").into_iter().filter(|path| !is_test(path));
            files.map(|path| self.package_of(&path)).min_by_key(|name| name == "main")
        };
        self.names.borrow_mut().entry(folder.to_owned()).or_insert_with(find).clone()
    }

    fn modules(&self) -> &[(String, String)] {
        self.modules.get_or_init(|| {
            let is_ours = |path: &str| {
                paths::name(path) == "go.mod"
                    && !path.split('/').any(|part| matches!(part, "vendor" | "testdata"))
            };
            let module = |path: &str| {
                let manifest = self.side.bytes(path)?;
                let name =
                    manifest.lines().find_map(|line| line.strip_prefix(b"module "))?.fields().next()?;
                Some((
                    name.trim_with(|c| c == '"').to_str_lossy().into_owned(),
                    paths::folder(path).to_owned(),
                ))
            };
            let manifests = self.side.listing().unwrap_or_default().iter().filter(|(path, _)| is_ours(path));
            let mut modules: Vec<(String, String)> = manifests.filter_map(|(path, _)| module(path)).collect();
            modules.sort_by_key(|(name, _)| std::cmp::Reverse(name.len()));
            modules
        })
    }

    /// The folder of the module that holds `path`.
    pub fn module_of(&self, path: &str) -> Option<&str> {
        let folders = self.modules().iter().map(|(_, folder)| folder.as_str());
        folders.filter(|folder| paths::is_under(path, folder)).max_by_key(|folder| folder.len())
    }

    /// The folder of the package at an import path, if that leads into this repository.
    pub fn folder_of(&self, import: &str) -> Option<String> {
        let in_module = |(name, root): &(String, String)| {
            let folder = format!(
                "{root}{}",
                import.strip_prefix(name).filter(|rest| rest.is_empty() || rest.starts_with('/'))?
            );
            let folder = folder.strip_prefix('/').unwrap_or(&folder);
            let is_its_own = self.module_of(&paths::join(folder, "_")) == Some(root);
            let is_clean = !import.split('/').any(|part| matches!(part, "" | "." | ".."));
            Some(if is_its_own && is_clean { folder } else { "<nowhere>" }.to_owned())
        };
        let find = || {
            // Before modules, a path was under `src`, or followed the host, owner and repository.
            let mut parts = import.splitn(4, '/');
            let hosted =
                parts.next().filter(|host| host.contains('.')).and_then(|_| parts.nth(2)).map(str::to_owned);
            let mut conventional = [Some(format!("src/{import}")), hosted].into_iter().flatten();
            match self.modules() {
                [] => conventional.find(|folder| self.package_in(folder).is_some()),
                modules => modules.iter().find_map(in_module),
            }
        };
        self.folders.borrow_mut().entry(import.to_owned()).or_insert_with(find).clone()
    }

    pub fn is_in_a_cycle(&self, path: &str) -> bool {
        let imported = |path: &str| {
            self.side
                .summary(path)
                .unwrap_or_default()
                .loads
                .iter()
                .filter_map(|load| self.folder_of(&load.source))
                .collect::<Vec<_>>()
        };
        let (mut pending, mut seen) = (imported(path), BTreeSet::new());
        while let Some(folder) = pending.pop() {
            if seen.insert(folder.clone()) {
                pending.extend(
                    self.side
                        .files_in(&folder, ".go")
                        .iter()
                        .filter(|file| !is_test(file))
                        .flat_map(|file| imported(file)),
                );
            }
        }
        seen.contains(paths::folder(path)) && !self.package_of(path).ends_with("_test")
    }
}
