//! The module tree: which file is which module, and of which crate.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use crate::prover::model::{Access, File, Form, Import, ImportRef};
use crate::prover::paths::{self, TreePath};
use crate::prover::tree::Snapshot;

#[derive(Clone)]
pub struct Module {
    pub file: Rc<File>,
    pub module: String,
}

impl PartialEq for Module {
    fn eq(&self, other: &Self) -> bool {
        self.file.path == other.file.path && self.module == other.module
    }
}

impl Module {
    pub fn around(import: &ImportRef) -> Self {
        Self { file: Rc::clone(&import.file), module: import.module.clone() }
    }

    pub fn imports(&self, form: Form) -> impl Iterator<Item = ImportRef> {
        self.imports_where(move |import| import.form == form)
    }

    pub fn imports_named(&self, form: Form, name: &str) -> impl Iterator<Item = ImportRef> {
        self.imports_where(move |import| import.form == form && import.name == name)
    }

    fn imports_where(&self, is_wanted: impl Fn(&Import) -> bool) -> impl Iterator<Item = ImportRef> {
        let own =
            self.file.imports.entries().filter(move |(_, import)| {
                is_wanted(import) && !import.is_local && import.module == self.module
            });
        own.map(|(index, _)| self.file.import(index))
    }
}

pub struct Modules<'a> {
    side: &'a Snapshot<'a>,
    declarations: RefCell<FxHashMap<TreePath, Option<ImportRef>>>,
    files: RefCell<FxHashMap<ImportRef, Option<String>>>,
    /// By the user's file and the name.
    library_roots: RefCell<FxHashMap<(String, String), Option<String>>>,
    /// Each library's name, and its root file.
    libraries: OnceCell<Vec<(String, String)>>,
}

/// The first `key = "value"` in a section of a manifest.
fn setting(manifest: &[u8], section: &str, key: &str) -> Option<String> {
    let mut lines = manifest
        .lines()
        .skip_while(|line| line.trim() != section.as_bytes())
        .skip(1)
        .take_while(|line| !line.starts_with(b"["));
    lines.find_map(|line| {
        Some(
            line.split_once_str("=")
                .filter(|(name, _)| name.trim() == key.as_bytes())?
                .1
                .split_str("\"")
                .nth(1)?
                .to_str_lossy()
                .into_owned(),
        )
    })
}

impl<'a> Modules<'a> {
    pub fn new(side: &'a Snapshot<'a>) -> Self {
        Self {
            side,
            declarations: RefCell::default(),
            files: RefCell::default(),
            library_roots: RefCell::default(),
            libraries: OnceCell::new(),
        }
    }

    pub fn package_of<'p>(&self, path: &'p str) -> Option<&'p str> {
        paths::ancestors(path).find(|folder| self.side.has_file(&paths::join(folder, "Cargo.toml")))
    }

    pub fn manifest_of(&self, path: &str) -> std::sync::Arc<[u8]> {
        self.package_of(path)
            .and_then(|folder| self.side.bytes(&paths::join(folder, "Cargo.toml")))
            .unwrap_or_default()
    }

    pub fn package_name(&self, path: &str) -> String {
        setting(&self.manifest_of(path), "[package]", "name").unwrap_or_default()
    }

    /// Whether the manifest of the file at `path` could make `name` a crate.
    pub fn may_depend_on(&self, path: &str, name: &str) -> bool {
        let manifest = self.manifest_of(path);
        manifest.is_empty()
            || matches!(name, "std" | "core" | "alloc" | "proc_macro")
            || manifest.contains_str(name)
            || manifest.contains_str(name.replace('_', "-"))
    }

    /// Whether Cargo builds the file as a crate of its own.
    pub fn is_root(&self, path: &str) -> bool {
        let within = path[self.package_of(path).map_or(0, str::len)..].trim_start_matches('/');
        let has_targets = |folder: &str| matches!(folder, "tests" | "examples" | "benches" | "src/bin");
        let is_named = self.manifest_of(path).contains_str(format!("\"{within}\""));
        is_named
            || within == "build.rs"
            || matches!(within, "src/lib.rs" | "src/main.rs")
            || has_targets(paths::folder(within))
            || (paths::name(path) == "main.rs" && has_targets(paths::folder(paths::folder(within))))
            || (self.package_of(path).is_none() && matches!(paths::name(path), "lib.rs" | "main.rs"))
    }

    /// The root of the library that code at `user` calls `name`.
    pub fn library(&self, user: &str, name: &str) -> Option<String> {
        let find = || self.find_library(user, name).map(str::to_owned);
        self.library_roots.borrow_mut().entry((user.to_owned(), name.to_owned())).or_insert_with(find).clone()
    }

    fn find_library(&self, user: &str, name: &str) -> Option<&str> {
        let libraries = self.libraries.get_or_init(|| {
            let manifests = self
                .side
                .listing()
                .unwrap_or_default()
                .iter()
                .filter(|(path, _)| paths::name(path) == "Cargo.toml");
            let library = |(path, _): &(TreePath, _)| {
                let manifest = self.side.bytes(path)?;
                let name = setting(&manifest, "[lib]", "name")
                    .or_else(|| setting(&manifest, "[package]", "name"))?;
                let root = paths::follow(
                    paths::folder(path),
                    &setting(&manifest, "[lib]", "path").unwrap_or("src/lib.rs".to_owned()),
                )?;
                self.side.has_file(&root).then(|| (name.replace('-', "_"), root))
            };
            manifests.filter_map(library).collect()
        });
        let (_, root) = libraries.iter().find(|(known, _)| known == name)?;
        let package = setting(&self.manifest_of(root), "[package]", "name")?;
        // A library cannot call itself by name, and another must be a dependency.
        (self.manifest_of(user).contains_str(package)
            && (self.side.bytes(root)?.contains_str("extern crate self")
                || self.side.file(user).is_ok_and(|file| {
                    *self.root(&Module { file, module: String::new() }).file.path != **root
                })))
        .then_some(root)
    }

    /// The file that `mod name;` means. An inline module is in the declaring file.
    pub fn file_of(&self, declaration: &ImportRef) -> Option<String> {
        if let Some(known) = self.files.borrow().get(declaration) {
            return known.clone();
        }
        let found = self.find_file(declaration);
        self.files.borrow_mut().insert(declaration.clone(), found.clone());
        found
    }

    fn find_file(&self, declaration: &ImportRef) -> Option<String> {
        let (path, folder) = (&declaration.file.path, paths::folder(&declaration.file.path));
        if declaration.is_inline {
            return Some(path.to_string());
        }
        if !declaration.source.is_empty() {
            return paths::follow(folder, &declaration.source).filter(|file| self.side.has_file(file));
        }
        let owns_its_folder =
            paths::name(path) == "mod.rs" || (self.is_root(path) && self.declaration_of(path).is_none());
        let base = paths::follow(
            if owns_its_folder { folder } else { path.trim_end_matches(".rs") },
            &declaration.module.replace("::", "/"),
        )?;
        let mut found = [".rs", "/mod.rs"]
            .map(|ending| paths::join(&base, &format!("{}{ending}", declaration.name)))
            .into_iter()
            .filter(|file| self.side.has_file(file));
        found.next().filter(|_| found.next().is_none())
    }

    pub fn declared_by(&self, declaration: &ImportRef) -> Option<Module> {
        let inner = [declaration.module.as_str(), &declaration.name].join("::");
        let namespace =
            if declaration.is_inline { inner.trim_start_matches("::").to_owned() } else { String::new() };
        Some(Module { file: self.side.file(&self.file_of(declaration)?).ok()?, module: namespace })
    }

    fn declaration_of(&self, path: &TreePath) -> Option<ImportRef> {
        if let Some(known) = self.declarations.borrow().get(path) {
            return known.clone();
        }
        // Marked first, so that files which declare each other end the search.
        self.declarations.borrow_mut().insert(path.clone(), None);
        let own =
            if paths::name(path) == "mod.rs" { paths::folder(path) } else { path.trim_end_matches(".rs") };
        let wanted = [
            format!("mod {};", paths::name(own)),
            format!("mod r#{};", paths::name(own)),
            format!("{}\"]", paths::name(path)),
        ];
        let folders = paths::ancestors(own).take(3).flat_map(|folder| self.side.files_in(folder, ".rs"));
        let is_candidate = |other: &String| {
            **other != **path
                && self
                    .side
                    .bytes(other)
                    .is_some_and(|bytes| wanted.iter().any(|text| bytes.contains_str(text)))
        };
        let candidates = folders
            .filter(|_| !matches!(paths::name(path), "lib.rs" | "main.rs"))
            .filter(is_candidate)
            .filter_map(|other| self.side.file(&other).ok());
        let mut declarations = candidates.flat_map(|file| {
            file.all_imports()
                .filter(|import| import.form == Form::Declaration && !import.is_inline)
                .collect::<Vec<_>>()
        });
        let found = declarations.find(|declaration| self.file_of(declaration).as_deref() == Some(path));
        self.declarations.borrow_mut().insert(path.clone(), found.clone());
        found
    }

    /// The `mod` that declares a module; `None` for a crate's root.
    pub fn declaration(&self, module: &Module) -> Option<ImportRef> {
        if module.module.is_empty() {
            return self.declaration_of(&module.file.path);
        }
        let (outer, name) = module.module.rsplit_once("::").unwrap_or(("", &module.module));
        Module { file: Rc::clone(&module.file), module: outer.to_owned() }
            .imports_named(Form::Declaration, name)
            .next()
    }

    pub fn parent(&self, module: &Module) -> Option<Module> {
        self.declaration(module).as_ref().map(Module::around)
    }

    /// The module, and each one around it.
    pub fn lineage(&self, module: &Module) -> Vec<Module> {
        std::iter::successors(Some(module.clone()), |inner| self.parent(inner))
            .take(crate::prover::limits::IMPORT_HOPS)
            .collect()
    }

    pub fn root(&self, module: &Module) -> Module {
        self.lineage(module).pop().unwrap_or_else(|| module.clone())
    }

    /// Whether code in `viewer` may name something in `home` that has this rank of visibility.
    pub fn can_see(&self, viewer: &Module, home: &Module, rank: Access) -> bool {
        if viewer == home {
            return true;
        }
        let limit = match rank {
            Access::Private => Some(home.clone()),
            Access::Parent => self.parent(home),
            Access::Package => Some(self.root(home)),
            _ => return true,
        };
        limit.is_some_and(|limit| self.lineage(viewer).contains(&limit))
    }

    /// `crate::a::b`, with the crate's root file in place of `crate`.
    pub fn name_of(&self, module: &Module) -> String {
        let names = self.lineage(module).into_iter().rev().map(|module| {
            self.declaration(&module)
                .map_or(module.file.path.to_string(), |declaration| declaration.name.clone())
        });
        names.collect::<Vec<_>>().join("::")
    }
}
