//! What a Go name means: its package's, an import's, or a built-in.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use super::outliner::EMBED;
use crate::prover::language::{Depth, Resolver, Scope};
use crate::prover::meaning::{Binding, Meaning, Target, through};
use crate::prover::outline::{Activity, Form, Reference, TokenKind};
use crate::prover::paths::{self, TreePath};
use crate::prover::snapshot::{File, ImportRef, ItemRef, Snapshot};

/// A file whose name ends in one of these is built only there.
const PLATFORMS: &str = "aix android darwin dragonfly freebsd hurd illumos ios js linux nacl netbsd openbsd plan9 solaris wasip1 \
    windows zos 386 amd64 arm arm64 loong64 mips mips64 mips64le mipsle ppc64 ppc64le riscv64 s390x sparc64 wasm";

pub struct GoResolver<'a> {
    side: &'a Snapshot<'a>,
    scope: Rc<Scope>,
    /// By folder and word.
    files_with_word: RefCell<FxHashMap<(String, String), Vec<String>>>,
    file_conditions: RefCell<FxHashMap<TreePath, Vec<String>>>,
    folders_by_import: RefCell<FxHashMap<(String, String), Option<String>>>,
}

fn is_test(path: &str) -> bool {
    path.ends_with("_test.go")
}

fn is_exported(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}

/// What a file's name says about when it is built.
fn name_conditions(path: &str) -> Vec<String> {
    let stem = paths::stem(path);
    let endings = stem.trim_end_matches("_test").split('_').skip(1).collect::<Vec<_>>();
    let platforms = endings
        .into_iter()
        .rev()
        .take(2)
        .take_while(|ending| PLATFORMS.split_whitespace().any(|known| known == *ending));
    let is_ignored = path.split('/').any(|part| part.starts_with(['_', '.']) || part == "testdata");
    let kinds =
        [is_test(path).then_some("a test file"), is_ignored.then_some("a name that the go command ignores")];
    platforms
        .map(|platform| format!("a file for {platform}"))
        .chain(kinds.into_iter().flatten().map(str::to_owned))
        .collect()
}

impl<'a> GoResolver<'a> {
    pub fn new(side: &'a Snapshot<'a>, scope: Rc<Scope>) -> Self {
        let (files_with_word, file_conditions, folders_by_import) = Default::default();
        Self { side, scope, files_with_word, file_conditions, folders_by_import }
    }

    fn package_of(&self, path: &str) -> String {
        let bytes = self.side.bytes(path).unwrap_or_default();
        let clause = bytes.lines().find_map(|line| line.strip_prefix(b"package "));
        clause
            .and_then(|rest| rest.fields_with(|c| c.is_whitespace() || c == ';').next())
            .unwrap_or_default()
            .to_str_lossy()
            .into_owned()
    }

    /// What importers call the package in `folder`.
    fn package_in(&self, folder: &str) -> Option<String> {
        let files = self.side.files_in(folder, ".go");
        files
            .iter()
            .filter(|path| !is_test(path))
            .map(|path| self.package_of(path))
            .min_by_key(|name| name == "main")
    }

    /// The folder of the package at an import path, if it is in this repository.
    fn folder_of(&self, importer: &str, import: &str) -> Option<String> {
        let key = (paths::folder(importer).to_owned(), import.to_owned());
        if let Some(known) = self.folders_by_import.borrow().get(&key) {
            return known.clone();
        }
        let module = |folder: &str| {
            let manifest = self.side.bytes(&paths::join(folder, "go.mod"))?;
            Some(
                manifest
                    .lines()
                    .find_map(|line| line.strip_prefix(b"module "))?
                    .trim_with(|c| c == '"' || c.is_whitespace())
                    .to_str_lossy()
                    .into_owned(),
            )
        };
        let modules: Vec<(&str, String)> =
            paths::ancestors(importer).filter_map(|folder| Some((folder, module(folder)?))).collect();
        let in_module = |(folder, name): &(&str, String)| {
            paths::follow(
                folder,
                import.strip_prefix(name.as_str()).filter(|rest| rest.is_empty() || rest.starts_with('/'))?,
            )
        };
        // Before modules, a path was under `src`, or followed the host, owner and repository.
        let mut parts = import.splitn(4, '/');
        let hosted =
            parts.next().filter(|host| host.contains('.')).and_then(|_| parts.nth(2)).map(str::to_owned);
        let conventional = [Some(format!("src/{import}")), hosted]
            .into_iter()
            .flatten()
            .find(|folder| self.package_in(folder).is_some());
        let found = if modules.is_empty() { conventional } else { modules.iter().find_map(in_module) };
        self.folders_by_import.borrow_mut().insert(key, found.clone());
        found
    }

    /// The parsed files of a package that contain `word`.
    fn files_with(
        &self,
        folder: &str,
        package: &str,
        word: &str,
        with_tests: bool,
    ) -> Vec<Result<Rc<File>, TreePath>> {
        let search = || {
            self.side
                .files_in(folder, ".go")
                .into_iter()
                .filter(|path| self.side.spells(path, word))
                .collect()
        };
        let paths = self
            .files_with_word
            .borrow_mut()
            .entry((folder.to_owned(), word.to_owned()))
            .or_insert_with(search)
            .clone();
        let visible = paths
            .into_iter()
            .filter(|path| (with_tests || !is_test(path)) && self.package_of(path) == package);
        visible.map(|path| self.side.file(&path).map_err(|_| path.into())).collect()
    }

    fn in_package(&self, folder: &str, package: &str, names: &[String], with_tests: bool) -> Meaning {
        let Some((name, rest)) = names.split_first() else { return Vec::new() };
        let word = name.rsplit('.').next().unwrap_or(name);
        let mut found: Vec<(Vec<String>, Binding)> = Vec::new();
        for file in self.files_with(folder, package, word, with_tests) {
            match file {
                Err(path) => found.push((Vec::new(), Binding::to(Target::Unopened(path), names))),
                Ok(file) => {
                    found.extend(file.items_named(name).iter().map(|index| file.item(*index)).map(|item| {
                        (
                            [item.conditions.clone(), name_conditions(&file.path)].concat(),
                            Binding::to(Target::Item(item), rest),
                        )
                    }))
                }
            }
        }
        // One name may be defined once for each platform, in files of any name.
        found.sort_by(|one, other| one.0.cmp(&other.0));
        found.into_iter().map(|(_, binding)| binding).collect()
    }

    fn imported(&self, import: &ImportRef, names: &[String], depth: Depth) -> Meaning {
        let importer = &import.file.path;
        let Some(folder) = self.folder_of(importer, &import.source) else {
            return Target::External(import.source.clone()).with(names);
        };
        let is_internal = folder.rfind("internal").is_some_and(|at| {
            folder.split('/').any(|part| part == "internal")
                && !paths::is_under(importer, folder[..at].trim_end_matches('/'))
        });
        let missing = || {
            Target::Missing(
                [std::slice::from_ref(&import.source), &names[..names.len().min(1)]].concat().join("."),
            )
            .with(&[])
        };
        let Some(package) = self.package_in(&folder).filter(|package| package != "main" && !is_internal)
        else {
            return missing();
        };
        match names.first() {
            None => Target::place(&folder).with(&[]),
            Some(_) if depth == Depth::Shallow && self.scope.spares(&folder, names) => {
                Target::Unopened(folder.into()).with(names)
            }
            Some(name) if !is_exported(name) => missing(),
            Some(_) => Some(self.in_package(&folder, &package, names, paths::folder(importer) == folder))
                .filter(|found| !found.is_empty())
                .unwrap_or_else(missing),
        }
    }

    fn is_in_a_cycle(&self, path: &str) -> bool {
        let imported = |path: &str| {
            self.side
                .loads(path)
                .iter()
                .filter_map(|load| self.folder_of(path, &load.source))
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

impl Resolver for GoResolver<'_> {
    fn reference(&self, user: &ItemRef, reference: &Reference, depth: Depth) -> Meaning {
        let (file, folder) = (&user.file, paths::folder(&user.file.path));
        let Some((name, rest)) = reference.path.split_first() else { return Vec::new() };
        if let (EMBED, [pattern]) = (name.as_str(), rest) {
            let pattern = pattern.trim_matches(['"', '`']).trim_start_matches("all:");
            let fixed = pattern.find(['*', '?', '[']).map_or(pattern, |wild| paths::folder(&pattern[..wild]));
            let place = paths::follow(folder, fixed)
                .filter(|place| self.side.entry(place).is_some() || place.is_empty());
            return place
                .map_or_else(|| Target::Missing(paths::join(folder, pattern)), |place| Target::place(&place))
                .with(&[]);
        }
        let binds = |import: &ImportRef| match self
            .folder_of(&file.path, &import.source)
            .filter(|_| import.member.is_empty())
        {
            Some(folder) => self.package_in(&folder).as_ref().unwrap_or(&import.name) == name,
            None => import.name == *name,
        };
        if let Some(import) =
            file.all_imports().filter(|import| import.form == Form::Module && !rest.is_empty()).find(binds)
        {
            return through(&import, self.imported(&import, rest, depth));
        }
        let globs = file.imports_named("");
        if depth == Depth::Shallow && globs.is_empty() && !self.scope.words.contains(name) {
            return Target::Unopened(format!("{folder}/{}", self.package_of(&file.path)).into())
                .with(&reference.path);
        }
        let mut meaning =
            self.in_package(folder, &self.package_of(&file.path), &reference.path, is_test(&file.path));
        for glob in globs.iter().map(|index| file.import(*index)).filter(|_| is_exported(name)) {
            let supplied =
                self.imported(&glob, &reference.path, Depth::Full).into_iter().filter_map(|binding| {
                    match binding.target {
                        Target::Missing(_) => None,
                        Target::External(glob) => meaning
                            .is_empty()
                            .then(|| Binding::to(Target::Hidden { glob, name: name.clone() }, rest)),
                        _ => Some(binding),
                    }
                });
            let supplied = through(&glob, supplied.collect());
            meaning.extend(supplied);
        }
        if meaning.is_empty() { Target::Free(name.clone()).with(rest) } else { meaning }
    }

    fn binding(&self, file: &Rc<File>, _container: Option<usize>, name: &str, _depth: Depth) -> Meaning {
        self.in_package(paths::folder(&file.path), &self.package_of(&file.path), &[name.to_owned()], true)
    }

    fn import(&self, import: &ImportRef, depth: Depth) -> Meaning {
        if matches!(import.form, Form::Module | Form::Glob) {
            self.imported(import, &[], depth)
        } else {
            Vec::new()
        }
    }

    fn exports(&self, file: &Rc<File>) -> Vec<(String, bool)> {
        file.items.iter().flat_map(|item| &item.binds).map(|name| (name.clone(), true)).collect()
    }

    fn conditions(&self, item: &ItemRef) -> Vec<String> {
        let path = &item.file.path;
        let find = || {
            let package = self.package_of(path);
            let expected = self
                .side
                .files_in(paths::folder(path), ".go")
                .into_iter()
                .filter(|other| **other != **path)
                .map(|other| self.package_of(&other));
            let mut expected = expected.map(|name| name.trim_end_matches("_test").to_owned()).peekable();
            let is_odd = expected.peek().is_some()
                && !expected.any(|name| name == package.trim_end_matches("_test"))
                || (package.ends_with("_test") && !is_test(path));
            let faults = [
                is_odd.then_some("a package name that its folder does not have"),
                self.is_in_a_cycle(path).then_some("an import cycle"),
            ];
            name_conditions(path).into_iter().chain(faults.into_iter().flatten().map(str::to_owned)).collect()
        };
        let mut conditions: Vec<String> =
            self.file_conditions.borrow_mut().entry(path.clone()).or_insert_with(find).clone();
        conditions.extend(
            (item.binds == ["main"] && self.package_of(path) == "main")
                .then(|| "a program's entry".to_owned()),
        );
        conditions
    }

    /// Unexported members stay behind in their package, and `init` runs only for its own.
    fn ambient(&self, item: &ItemRef) -> Meaning {
        let (path, folder) = (&item.file.path, paths::folder(&item.file.path));
        let tokens = item
            .tokens
            .iter()
            .filter(|token| token.kind == TokenKind::Member)
            .map(|token| item.file.source[token.span()].to_str_lossy().into_owned());
        let members: BTreeSet<String> = tokens
            .chain(item.references.iter().flat_map(|reference| reference.path.iter().skip(1).cloned()))
            .collect();
        let package = self.package_of(path);
        let is_declared = |member: &String| {
            let declares = |file: &Rc<File>| {
                file.items
                    .iter()
                    .flat_map(|item| &item.visibilities)
                    .any(|declared| declared.name.strip_prefix('.') == Some(member))
            };
            declares(&item.file)
                || self.files_with(folder, &package, member, true).iter().flatten().any(declares)
        };
        let private = members.into_iter().filter(|member| !is_exported(member)).filter(is_declared);
        let home = (item.activity == Activity::Runs).then(|| Target::place(folder));
        private.map(Target::Free).chain(home).map(|target| Binding::to(target, &[])).collect()
    }

    /// The go command hands a package's files to the compiler in order of name.
    fn initialised_before(&self, item: &ItemRef) -> Vec<ItemRef> {
        let path = &item.file.path;
        let earlier = self
            .side
            .files_in(paths::folder(path), ".go")
            .into_iter()
            .filter(|other| **other < **path)
            .filter_map(|other| self.side.file(&other).ok());
        earlier
            .flat_map(|file| {
                file.all_items().filter(|other| other.activity == item.activity).collect::<Vec<_>>()
            })
            .collect()
    }
}
