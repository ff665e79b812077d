//! The projects and packages of a tree, and what each file is called in them.

use std::cell::RefCell;
use std::rc::Rc;

use bstr::ByteSlice;
use globset::GlobBuilder;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::settings::{Packages, Project, Source, matches};
use super::{pyproject, setup};
use crate::git::Mode;
use crate::prover::model::facts::PythonFact;
use crate::prover::paths::{self, TreePath};
use crate::prover::tree::Snapshot;

type Read = fn(&str, &mut Project) -> Result<(), String>;

/// Any of these makes its folder a project.
pub const MANIFESTS: [(&str, Read); 4] = [
    ("pytest.ini", setup::read_ini),
    ("pyproject.toml", pyproject::read),
    ("setup.cfg", setup::read_ini),
    ("setup.py", setup::read_script),
];
/// These count only beside a manifest, or at the top of the tree.
const COMPANIONS: [(&str, Read); 4] = [
    ("mypy.ini", setup::read_ini),
    ("tox.ini", setup::read_ini),
    ("requirements.txt", setup::read_requirements),
    ("requirements-dev.txt", setup::read_requirements),
];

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

    /// Whether `path` is the module, or is inside it.
    pub fn holds(&self, path: &str) -> bool {
        *self.path() == *path || self.folder.as_ref().is_some_and(|folder| paths::is_under(path, folder))
    }
}

pub fn first_name(dotted: &str) -> &str {
    dotted.split('.').next().unwrap_or_default()
}

/// Whether pytest loads the file by its name.
pub fn is_test(path: &str) -> bool {
    let stem = paths::stem(path);
    stem.starts_with("test_") || stem.ends_with("_test") || stem == "conftest"
}

/// The dotted name of a file or folder, as seen from a folder that it is in.
pub fn name_from(root: &str, path: &str) -> String {
    let relative = path.strip_prefix(root).unwrap_or(path).trim_start_matches('/');
    let bare = relative.strip_suffix(".py").or(relative.strip_suffix(".pyi")).unwrap_or(relative);
    bare.split('/').filter(|part| *part != "__init__").collect::<Vec<_>>().join(".")
}

pub struct Layout<'a> {
    pub side: &'a Snapshot<'a>,
    projects: RefCell<FxHashMap<String, Option<Rc<Project>>>>,
}

impl<'a> Layout<'a> {
    pub fn new(side: &'a Snapshot<'a>) -> Self {
        Self { side, projects: RefCell::default() }
    }

    pub fn has(&self, folder: &str, name: &str) -> bool {
        self.side.folder(folder).is_some_and(|tree| tree.get(name).is_some())
    }

    pub fn is_package(&self, folder: &str) -> bool {
        self.has(folder, "__init__.py")
    }

    /// The top of the tree is a project even with no manifest.
    pub fn project_at(&self, folder: &str) -> Option<Rc<Project>> {
        if let Some(known) = self.projects.borrow().get(folder) {
            return known.clone();
        }
        // In a package, `setup.py` is a module like any other.
        let marks = |name: &str| self.has(folder, name) && !(name == "setup.py" && self.is_package(folder));
        let is_project = folder.is_empty() || MANIFESTS.iter().any(|(name, _)| marks(name));
        let project = is_project.then(|| Rc::new(self.read_project(folder)));
        self.projects.borrow_mut().insert(folder.to_owned(), project.clone());
        project
    }

    fn read_project(&self, folder: &str) -> Project {
        let mut project = Project { folder: folder.to_owned(), ..Project::default() };
        for (name, read) in MANIFESTS.iter().chain(&COMPANIONS).filter(|(name, _)| self.has(folder, name)) {
            let path = paths::join(folder, name);
            let bytes = self.side.bytes(&path).ok_or_else(|| "it is too large, or is no file".to_owned());
            let outcome = bytes
                .and_then(|bytes| read(bytes.to_str_lossy().trim_start_matches('\u{feff}'), &mut project));
            project.unreadable = project.unreadable.take().or(outcome.err().map(|why| (path.into(), why)));
        }
        let conventional = paths::join(folder, "src");
        if project.sources.is_empty()
            && self.side.folder(&conventional).is_some()
            && !self.is_package(&conventional)
        {
            project.add_source("", "src");
        }
        project
    }

    /// From the nearest to the top of the tree.
    pub fn projects_around(&self, path: &str) -> impl Iterator<Item = Rc<Project>> {
        paths::ancestors(path).filter_map(|folder| self.project_at(folder))
    }

    /// The manifest that governs a file, and why it cannot be read.
    pub fn unreadable_manifest(&self, path: &str) -> Option<(TreePath, String)> {
        self.projects_around(path).next()?.unreadable.clone()
    }

    /// Whether the project of a file allows a Python older than this minor version.
    pub fn allows_older_than(&self, path: &str, minor: u8) -> bool {
        self.projects_around(path)
            .find_map(|project| project.oldest_python)
            .is_some_and(|oldest| oldest < minor)
    }

    /// Whether mypy is set to ignore the errors of a file.
    pub fn is_unchecked(&self, path: &str) -> bool {
        let name = self.name_of(path).to_lowercase();
        let covers = |pattern: &str| matches(pattern, &name) || pattern.strip_suffix(".*") == Some(&name);
        self.projects_around(path)
            .any(|project| project.unchecked.iter().any(|it| covers(&it.to_lowercase())))
    }

    /// The innermost source that is or holds `path`, unless that is a project's own folder.
    pub fn source_of(&self, path: &str) -> Option<Source> {
        let innermost = |project: Rc<Project>| {
            let holds = |source: &&Source| {
                (source.folder == path || paths::is_under(path, &source.folder))
                    && (source.folder != project.folder || !source.package.is_empty())
            };
            project.sources.iter().filter(holds).max_by_key(|source| source.folder.len()).cloned()
        };
        self.projects_around(&paths::join(path, "")).find_map(innermost)
    }

    /// The folder that holds the outermost package around `path`.
    pub fn package_root<'p>(&self, path: &'p str) -> Option<&'p str> {
        paths::ancestors(path)
            .filter(|folder| !folder.is_empty() && self.is_package(folder))
            .last()
            .map(paths::folder)
    }

    pub fn name_of(&self, path: &str) -> String {
        match self.source_of(path) {
            Some(source) => {
                format!("{}.{}", source.package, name_from(&source.folder, path)).trim_matches('.').to_owned()
            }
            None => name_from(self.package_root(&paths::join(path, "")).unwrap_or_default(), path),
        }
    }

    /// In Python's order: a package, a file, a stub, a namespace.
    pub fn child(&self, folder: &str, name: &str) -> Option<Module> {
        let entry = self.side.folder(folder).filter(|_| !name.is_empty())?.get(name);
        let named = paths::join(folder, name);
        let link = entry.filter(|entry| entry.mode == Mode::Symlink).and_then(|_| self.side.bytes(&named));
        let inner = link
            .and_then(|target| paths::follow(folder, target.to_str().ok()?))
            .unwrap_or_else(|| named.clone());
        let is_folder = entry.is_some() && self.side.folder(&inner).is_some();
        let file = |path: String| self.side.has_file(&path).then(|| TreePath::from(path));
        let of_kind =
            |ending: &str| match is_folder.then(|| file(format!("{inner}/__init__.{ending}"))).flatten() {
                Some(init) => Some(Module { file: Some(init), folder: Some(inner.clone()) }),
                None => Some(Module { file: Some(file(format!("{named}.{ending}"))?), folder: None }),
            };
        let namespace = || is_folder.then(|| Module { file: None, folder: Some(inner.clone()) });
        of_kind("py").or_else(|| of_kind("pyi")).or_else(namespace)
    }

    /// The module with this dotted name inside `folder`, or with the empty name the folder itself.
    pub fn descend(&self, folder: &str, dotted: &str) -> Option<Module> {
        if dotted.is_empty() {
            let file = self.is_package(folder).then(|| paths::join(folder, "__init__.py").into());
            return self.side.folder(folder).map(|_| Module { file, folder: Some(folder.to_owned()) });
        }
        let start = Module { file: None, folder: Some(folder.to_owned()) };
        dotted.split('.').try_fold(start, |module, name| self.child(module.folder.as_deref()?, name))
    }

    /// What the manifests around `paths` name and the tree does not have.
    pub fn faults<'p>(&self, paths: impl Iterator<Item = &'p TreePath>) -> Vec<(TreePath, PythonFact)> {
        let projects =
            paths.flat_map(|path| self.projects_around(path)).unique_by(|project| project.folder.clone());
        let mut faults = Vec::new();
        for project in projects {
            let Some((manifest, _)) = (MANIFESTS.iter().filter(|(name, _)| self.has(&project.folder, name)))
                .min_by_key(|(name, _)| *name == "pytest.ini")
            else {
                continue;
            };
            let folders = project.sources.iter().map(|source| &source.folder).chain(&project.test_roots);
            let folders = folders.filter(|folder| self.side.folder(folder).is_none()).cloned();
            let is_there = |name: &str| {
                let within = |source: &Source| self.descend(&source.folder, source.inner_name(name)?);
                project
                    .sources
                    .iter()
                    .find_map(within)
                    .or_else(|| self.descend(&project.folder, name))
                    .is_some()
            };
            let packages =
                if let Packages::Listed(listed) = &project.packages { listed.as_slice() } else { &[] };
            let modules = packages
                .iter()
                .chain(project.modules.iter().flatten())
                .filter(|name| !is_there(name))
                .cloned();
            let found = folders.map(PythonFact::AbsentFolder).chain(modules.map(PythonFact::AbsentModule));
            faults.extend(found.map(|fault| (paths::join(&project.folder, manifest).into(), fault)));
        }
        faults
    }

    /// Whether a file that is no module lies outside all the patterns of a project that lists its data.
    pub fn is_uninstalled_data(&self, path: &str) -> bool {
        let is_listed = |(package, pattern): &(String, String)| {
            let is_its_package = |folder: &&str| match &**package {
                "" | "*" => self.is_package(folder),
                _ => self.name_of(folder) == *package,
            };
            paths::ancestors(path).filter(is_its_package).any(|folder| {
                let inner = path.strip_prefix(folder).unwrap_or_default().trim_start_matches('/');
                let glob = GlobBuilder::new(pattern).literal_separator(true).build();
                glob.is_ok_and(|glob| glob.compile_matcher().is_match(inner))
            })
        };
        let project = self.projects_around(path).find(|project| project.is_installed);
        !path.ends_with(".py")
            && self.side.has_file(path)
            && project.is_some_and(|project| !project.data.is_empty() && !project.data.iter().any(is_listed))
    }

    /// Whether installing a project installs the file at `path`. It errs toward yes.
    pub fn ships(&self, project: &Project, path: &str) -> bool {
        let is_flat = project.sources.iter().all(|source| !source.package.is_empty())
            || project.sources.iter().any(|source| source.folder == project.folder);
        let flat = is_flat.then(|| Source { folder: project.folder.clone(), package: String::new() });
        let Some(source) = self.source_of(path).or(flat) else { return false };
        let package = format!("{}.{}", source.package, name_from(&source.folder, paths::folder(path)));
        let mut folders = paths::ancestors(path).take_while(|folder| folder.len() > source.folder.len());
        let is_named_only = source.folder == project.folder
            && self.child(&project.folder, &project.name).is_some_and(|own| own.file.is_some());
        match (package.trim_matches('.'), &project.packages, &project.modules) {
            ("", _, Some(modules)) => modules.iter().any(|module| module == paths::stem(path)),
            ("", Packages::Unstated, None) if is_named_only => paths::stem(path) == project.name,
            ("", packages, None) => {
                matches!(packages, Packages::All | Packages::Unstated) && project.selects(paths::stem(path))
            }
            (package, ..) if !project.selects(package) => false,
            (package, Packages::Unstated, _) => !is_named_only || first_name(package) == project.name,
            (package, Packages::Listed(listed), _) => {
                listed.iter().any(|one| one.replace('/', ".") == package)
            }
            (_, Packages::Regular, _) => folders.all(|folder| self.is_package(folder)),
            (_, Packages::All, _) => true,
        }
    }
}
