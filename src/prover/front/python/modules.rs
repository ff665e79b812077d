//! Which file a module name means. The search path is not in the tree, so this goes by convention.

use std::cell::{OnceCell, RefCell};

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use crate::prover::model::Fact;
use crate::prover::paths::{self, TreePath};
use crate::prover::tree::Snapshot;

/// The standard modules whose names projects also give to files of their own.
const STANDARD: &str = "abc argparse array ast asyncio base64 bisect builtins bz2 calendar cmd code codecs collections \
    concurrent configparser contextlib contextvars copy csv ctypes dataclasses datetime decimal difflib dis doctest email enum \
    errno faulthandler fnmatch fractions functools gc getpass gettext glob gzip hashlib heapq hmac html http importlib inspect \
    io ipaddress itertools json keyword locale logging math mimetypes mmap multiprocessing numbers operator optparse os pathlib \
    pdb pickle pkgutil platform pprint profile queue random re resource runpy sched secrets select selectors shlex shutil signal \
    site socket sqlite3 ssl stat statistics string struct subprocess sys sysconfig tarfile tempfile textwrap threading time \
    timeit token tokenize tomllib trace traceback types typing unicodedata unittest urllib uuid venv warnings wave weakref xml \
    xmlrpc zipfile zlib";
const PROJECT_MARKERS: [&str; 4] = ["pyproject.toml", "setup.py", "setup.cfg", "conftest.py"];

#[derive(Clone)]
pub struct Module {
    /// `None` for a namespace package.
    pub file: Option<TreePath>,
    /// `None` unless it is a package.
    pub folder: Option<String>,
}

impl Module {
    pub fn path(&self) -> TreePath {
        self.file.clone().unwrap_or_else(|| self.folder.clone().unwrap_or_default().into())
    }
}

#[derive(Clone)]
pub enum Found {
    /// With what must be true for Python to find it too.
    Module(Module, Option<Fact>),
    Missing(String),
    External,
}

pub struct Modules<'a> {
    side: &'a Snapshot<'a>,
    found: RefCell<FxHashMap<(String, bool, String), Found>>,
    /// For each top-level name, the folders outside packages that have it.
    roots_by_name: OnceCell<FxHashMap<String, Vec<String>>>,
}

impl<'a> Modules<'a> {
    pub fn new(side: &'a Snapshot<'a>) -> Self {
        Self { side, found: RefCell::default(), roots_by_name: OnceCell::new() }
    }

    fn is_package(&self, folder: &str) -> bool {
        self.side.folder(folder).is_some_and(|tree| tree.get("__init__.py").is_some())
    }

    /// The folder that holds the outermost package around `path`.
    fn package_root<'p>(&self, path: &'p str) -> Option<&'p str> {
        paths::ancestors(path)
            .filter(|folder| !folder.is_empty() && self.is_package(folder))
            .last()
            .map(paths::folder)
    }

    pub fn name_of(&self, path: &str) -> String {
        let root = self
            .package_root(&paths::join(path, ""))
            .map_or(if path.starts_with("src/") { 4 } else { 0 }, |root| root.len());
        let relative = path.get(root..).unwrap_or(path).trim_start_matches('/');
        let bare = relative.strip_suffix(".py").or(relative.strip_suffix(".pyi")).unwrap_or(relative);
        bare.strip_suffix("/__init__").unwrap_or(bare).replace('/', ".")
    }

    /// In Python's order: a package, a file, a stub, a namespace.
    pub fn child(&self, folder: &str, name: &str) -> Option<Module> {
        let inner = paths::join(folder, name);
        let file = |path: String| self.side.has_file(&path).then(|| TreePath::from(path));
        let of_kind = |extension: &str| match file(format!("{inner}/__init__.{extension}")) {
            Some(init) => Some(Module { file: Some(init), folder: Some(inner.clone()) }),
            None => Some(Module { file: Some(file(format!("{inner}.{extension}"))?), folder: None }),
        };
        of_kind("py")
            .or_else(|| of_kind("pyi"))
            .or_else(|| self.side.folder(&inner).map(|_| Module { file: None, folder: Some(inner.clone()) }))
    }

    fn descend(&self, root: &str, dotted: &str) -> Option<Module> {
        let start = Module { file: None, folder: Some(root.to_owned()) };
        dotted.split('.').try_fold(start, |module, name| self.child(module.folder.as_deref()?, name))
    }

    pub fn find(&self, importer: &str, source: &str) -> Found {
        let has_sibling = || {
            self.side.has_file(&paths::join(paths::folder(importer), &format!("{}.py", first_name(source))))
                && paths::stem(importer) != first_name(source)
        };
        let may_matter =
            if source.starts_with('.') { !self.is_package(paths::folder(importer)) } else { has_sibling() };
        let is_script = may_matter && self.has_main(importer);
        let key = (paths::folder(importer).to_owned(), is_script, source.to_owned());
        if let Some(known) = self.found.borrow().get(&key) {
            return known.clone();
        }
        let found = if source.starts_with('.') {
            self.find_relative(importer, source)
        } else {
            self.find_absolute(importer, source, is_script)
        };
        self.found.borrow_mut().insert(key, found.clone());
        found
    }

    fn find_relative(&self, importer: &str, source: &str) -> Found {
        let name = source.trim_start_matches('.');
        let package = paths::ancestors(importer).nth(source.len() - name.len() - 1);
        // It cannot climb out of the outermost package.
        let is_package = |folder: &&str| {
            self.is_package(folder)
                || !matches!(*folder, "" | "src")
                    && Some(*folder) != self.package_root(importer).filter(|root| self.is_project(root))
        };
        let Some(package) = package.filter(is_package) else { return Found::Missing(source.to_owned()) };
        let module = match name {
            "" => Some(Module {
                file: self.is_package(package).then(|| paths::join(package, "__init__.py").into()),
                folder: Some(package.to_owned()),
            }),
            _ => self.descend(package, name),
        };
        module.map_or_else(
            || Found::Missing(format!("{}.{name}", self.name_of(package))),
            |module| {
                Found::Module(
                    module,
                    (!self.is_package(package))
                        .then(|| "this file is not run as a script".into())
                        .filter(|_| self.has_main(importer)),
                )
            },
        )
    }

    fn has_main(&self, path: &str) -> bool {
        self.side.bytes(path).is_some_and(|bytes| bytes.contains_str("__main__"))
    }

    fn is_project(&self, folder: &str) -> bool {
        folder.is_empty()
            || PROJECT_MARKERS[..3].iter().any(|marker| self.side.has_file(&paths::join(folder, marker)))
    }

    fn find_absolute(&self, importer: &str, dotted: &str, is_script: bool) -> Found {
        let (first, own_folder) = (first_name(dotted), paths::folder(importer));
        let is_standard = STANDARD.split_whitespace().any(|name| name == first);
        let own_root = self.package_root(importer).unwrap_or(own_folder);
        let is_root = |folder: &&str| {
            folder.is_empty()
                || (folder.len() <= own_root.len()
                    && PROJECT_MARKERS.iter().any(|marker| self.side.has_file(&paths::join(folder, marker))))
        };
        let projects = paths::ancestors(importer)
            .filter(is_root)
            .flat_map(|root| [root.to_owned(), paths::join(root, "src"), paths::join(root, "lib")]);
        let roots: Vec<String> = [own_root.to_owned()]
            .into_iter()
            .chain(projects.filter(|root| root.is_empty() || !self.is_package(root)))
            .collect();
        let is_regular = |root: &String| self.child(root, first).is_some_and(|module| module.file.is_some());
        // A folder without `__init__.py` loses to anything installed, so it counts only if it has
        // what was asked for.
        let lookup = |root: &String| {
            let has_code = |folder: &str| {
                self.side.folder(folder).is_some_and(|tree| {
                    tree.entries()
                        .any(|(name, _)| name.ends_with(".py") || self.is_package(&paths::join(folder, name)))
                })
            };
            let module = self.descend(root, dotted)?;
            (is_regular(root)
                || (!is_standard && (module.file.is_some() || dotted != first || has_code(&module.path()))))
            .then_some(module)
        };
        if let Some(module) = roots.iter().find_map(lookup) {
            return Found::Module(module, None);
        }
        if is_standard {
            return Found::External;
        }
        let shared = |root: &&String| {
            root.split('/').zip(importer.split('/')).take_while(|(one, other)| one == other).count()
        };
        let script_folder = is_script.then(|| own_folder.to_owned());
        let others = self.roots_by_name().get(first).into_iter().flatten().chain(&script_folder);
        let candidates = others.filter(|root| lookup(root).is_some_and(|module| module.file.is_some()));
        match candidates.max_by_key(shared).and_then(|root| Some((root, lookup(root)?))) {
            // A package is there to be installed; a loose file needs its folder on the path.
            Some((root, module)) if self.is_package(&paths::join(root, first)) => Found::Module(module, None),
            Some((root, module)) => {
                Found::Module(module, Some(format!("{root} is on the module search path").into()))
            }
            None if roots.iter().any(is_regular) => Found::Missing(dotted.to_owned()),
            None => Found::External,
        }
    }

    fn roots_by_name(&self) -> &FxHashMap<String, Vec<String>> {
        self.roots_by_name.get_or_init(|| {
            let mut roots: FxHashMap<String, Vec<String>> = FxHashMap::default();
            let mut last_package = None;
            for (path, _) in
                self.side.listing().unwrap_or_default().iter().filter(|(path, _)| path.ends_with(".py"))
            {
                if last_package == Some(paths::folder(path)) {
                    continue;
                }
                let package_root = self.package_root(path);
                last_package = package_root.map(|_| paths::folder(path));
                let innermost = package_root.unwrap_or(paths::folder(path));
                for root in paths::ancestors(path).filter(|root| root.len() <= innermost.len()) {
                    let name = path[root.len()..]
                        .trim_start_matches('/')
                        .split(['/', '.'])
                        .next()
                        .unwrap_or_default();
                    let known = roots.entry(name.to_owned()).or_default();
                    if known.last().is_none_or(|last| last != root) {
                        known.push(root.to_owned());
                    }
                }
            }
            roots
        })
    }
}

pub fn first_name(dotted: &str) -> &str {
    dotted.split('.').next().unwrap_or_default()
}
