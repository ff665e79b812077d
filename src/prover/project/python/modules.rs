//! Which file a module name means.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;

use itertools::Itertools;
use ruff_python_stdlib::sys::is_known_standard_library;
use rustc_hash::FxHashMap;

use super::habits::Habits;
use super::layout::{Layout, MANIFESTS, Module, first_name};
use super::settings::{Project, Source};
use super::trust::{Trust, is_among_tests};
use crate::prover::model::Timing;
use crate::prover::model::facts::PythonFact;
use crate::prover::paths::{self, TreePath};
use crate::prover::tree::Snapshot;

/// The minor versions of Python 3 whose standard modules count.
const VERSIONS: std::ops::RangeInclusive<u8> = 8..=15;

#[derive(Clone)]
pub enum Found {
    /// With what must be true for Python to find it too.
    Module(Module, Option<PythonFact>),
    Missing(String),
    Dependency,
    /// It may be any of these, or something from outside. The context changes if the choice among them may.
    Unknown {
        candidates: Vec<Module>,
        context: String,
    },
}

pub fn is_standard(name: &str) -> bool {
    VERSIONS.into_iter().any(|minor| is_known_standard_library(minor, name))
}

/// What the whole tree could supply.
#[derive(Default)]
struct Index {
    /// For each name, the folders that have a module or a folder of modules by that name.
    holders: FxHashMap<String, Vec<String>>,
    /// The folders that a manifest gives a package's name.
    renamed: Vec<Source>,
}

pub struct Modules<'a> {
    pub(super) trust: Trust<'a>,
    pub habits: Habits<'a>,
    /// By importer, then by name.
    found: RefCell<FxHashMap<String, FxHashMap<String, Found>>>,
    index: OnceCell<Index>,
    /// By folder.
    needed: RefCell<FxHashMap<String, bool>>,
}

impl<'a> Modules<'a> {
    pub fn new(side: &'a Snapshot<'a>, changed: Rc<BTreeSet<TreePath>>) -> Self {
        Self {
            trust: Trust::new(Layout::new(side), changed),
            habits: Habits::new(side),
            found: RefCell::default(),
            index: OnceCell::new(),
            needed: RefCell::default(),
        }
    }

    pub fn layout(&self) -> &Layout<'a> {
        &self.trust.layout
    }

    pub fn changed(&self) -> impl Iterator<Item = &TreePath> {
        self.trust.changed.iter()
    }

    pub fn is_changed(&self, path: &str) -> bool {
        self.trust.changed.contains(path)
    }

    pub fn find(&self, importer: &str, source: &str) -> Found {
        if let Some(known) = self.found.borrow().get(importer).and_then(|known| known.get(source)) {
            return known.clone();
        }
        let mut found = if source.starts_with('.') {
            self.find_relative(importer, source)
        } else {
            self.among_rivals(importer, source, self.find_absolute(importer, source))
        };
        if let Found::Module(module, assumption @ None) = &mut found {
            *assumption = self.unless_installed(importer, module);
        }
        self.found
            .borrow_mut()
            .entry(importer.to_owned())
            .or_default()
            .insert(source.to_owned(), found.clone());
        found
    }

    fn owner(&self, path: &str) -> Option<Rc<Project>> {
        self.layout().projects_around(path).find(|project| project.is_installed)
    }

    /// What must be true for an installed file to find a module that is not installed with it.
    pub fn unless_installed(&self, importer: &str, module: &Module) -> Option<PythonFact> {
        let (layout, target) = (self.layout(), module.file.as_ref()?);
        let (own, other) = (self.owner(importer).filter(|_| !is_among_tests(importer))?, self.owner(target));
        match other.filter(|other| other.folder != own.folder) {
            _ if !layout.ships(&own, importer) => None,
            Some(other) if own.depends_on(&other.name) || !layout.ships(&other, target) => None,
            Some(other) => Some(PythonFact::ProjectIsInstalled(other.folder.clone())),
            None => (!layout.ships(&own, target) && !self.is_needed_anyway(&own, target))
                .then_some(PythonFact::RunFromTheTree),
        }
    }

    /// Whether installed code that the commit leaves alone cannot load without the package around `path`.
    fn is_needed_anyway(&self, project: &Project, path: &str) -> bool {
        let (layout, folder) = (self.layout(), paths::folder(path));
        let find = || {
            let package = layout.name_of(folder);
            let loads_it = |user: &str| {
                let summary = layout.side.summary(user).unwrap_or_default();
                summary.loads.iter().any(|load| load.timing == Timing::Load && load.source == package)
            };
            let listed = layout.side.listing().unwrap_or_default().iter().map(|(user, _)| user);
            let mut users = listed.filter(|user| user.ends_with(".py") && !is_among_tests(user));
            package.contains('.')
                && users.any(|user| !self.is_changed(user) && layout.ships(project, user) && loads_it(user))
        };
        *self.needed.borrow_mut().entry(folder.to_owned()).or_insert_with(find)
    }

    fn find_relative(&self, importer: &str, source: &str) -> Found {
        let (layout, name) = (self.layout(), source.trim_start_matches('.'));
        let package = paths::ancestors(importer).nth((source.len() - name.len()).saturating_sub(1));
        // It cannot climb out of the outermost package.
        let is_a_root = |folder: &str| {
            layout.project_at(folder).is_some()
                || layout.source_of(folder).is_some_and(|own| own.folder == folder)
        };
        let may_be_a_package = |folder: &&str| {
            layout.is_package(folder) || !is_a_root(folder) || self.trust.is_namespace(folder)
        };
        let Some(package) = package.filter(may_be_a_package) else {
            return Found::Missing(source.to_owned());
        };
        let Some(module) = layout.descend(package, name) else {
            return Found::Missing(format!("{}.{name}", layout.name_of(package)));
        };
        let is_certain = layout.is_package(package)
            || (!self.trust.is_script(importer) && self.trust.is_namespace(package));
        Found::Module(module, (!is_certain).then_some(PythonFact::NotAScript))
    }

    /// The folders that may be on the search path of a file, from the nearest.
    fn roots_of(&self, importer: &str) -> Vec<String> {
        let layout = self.layout();
        let own_root = layout.package_root(importer).unwrap_or(paths::folder(importer));
        let mut roots = vec![own_root.to_owned()];
        for folder in paths::ancestors(importer) {
            let project = layout.project_at(folder);
            if folder.len() <= own_root.len() && (project.is_some() || layout.has(folder, "conftest.py")) {
                let usual = [paths::join(folder, "src"), paths::join(folder, "lib")];
                roots.push(folder.to_owned());
                roots.extend(
                    usual
                        .into_iter()
                        .filter(|root| layout.side.folder(root).is_some() && !layout.is_package(root)),
                );
            }
            for project in project.iter() {
                let sources = project.sources.iter().filter(|source| source.package.is_empty());
                roots.extend(sources.map(|source| &source.folder).chain(&project.test_roots).cloned());
            }
        }
        roots.into_iter().unique().collect()
    }

    fn find_absolute(&self, importer: &str, dotted: &str) -> Found {
        let (layout, first) = (self.layout(), first_name(dotted));
        let projects: Vec<Rc<Project>> = layout.projects_around(importer).collect();
        if let Some(found) = self.find_renamed(projects.iter().flat_map(|project| &project.sources), dotted) {
            return found;
        }
        let is_outside = is_standard(first) || projects.iter().any(|project| project.depends_on(first));
        let tops =
            self.roots_of(importer).into_iter().filter_map(|root| Some((layout.child(&root, first)?, root)));
        // A folder without `__init__.py` loses to a module in any root, and to anything installed.
        let (regular, namespaces): (Vec<_>, Vec<_>) = tops.partition(|(top, _)| top.file.is_some());
        let is_certain = |root: &str| self.trust.can_count_on(&self.habits, importer, root, first);
        if let Some((top, root)) = regular.iter().find(|(_, root)| is_certain(root)) {
            match layout.descend(root, dotted) {
                Some(module) => return Found::Module(module, None),
                None if !self.extends_its_path(top) => return Found::Missing(dotted.to_owned()),
                None => {}
            }
        }
        if is_standard(first) {
            return Found::Dependency;
        }
        // A project's folder is often named after the package inside it.
        let is_a_project =
            |top: &Module| layout.project_at(&top.path()).is_some_and(|inner| inner.is_installed);
        let namespaces = namespaces.iter().filter(|(top, _)| !is_a_project(top));
        let portions = regular.iter().filter(|_| !is_outside).chain(namespaces);
        let candidates = portions.filter_map(|(_, root)| Some((layout.descend(root, dotted)?, root)));
        let candidates =
            candidates.filter(|(module, _)| dotted != first || (!is_outside && self.has_code(module)));
        if let Some((module, root)) = candidates.min_by_key(|(_, root)| !is_certain(root)) {
            return Found::Module(
                module,
                (!is_certain(root)).then(|| PythonFact::OnSearchPath(root.clone())),
            );
        }
        match self
            .find_renamed(self.index().renamed.iter(), dotted)
            .or_else(|| self.find_afar(importer, dotted, is_outside))
        {
            Some(found) => found,
            None if is_outside || regular.is_empty() => Found::Dependency,
            None => Found::Missing(dotted.to_owned()),
        }
    }

    fn find_renamed<'s>(&self, sources: impl Iterator<Item = &'s Source>, dotted: &str) -> Option<Found> {
        let renamed = sources.filter(|source| !source.package.is_empty());
        let holders = renamed.filter_map(|source| Some((source, source.inner_name(dotted)?)));
        let (source, rest) = holders.min_by_key(|(_, rest)| rest.len())?;
        let module = self.layout().descend(&source.folder, rest);
        Some(module.map_or_else(|| Found::Missing(dotted.to_owned()), |module| Found::Module(module, None)))
    }

    /// Looks in the folders that nothing puts on the importer's search path.
    fn find_afar(&self, importer: &str, dotted: &str, is_declared: bool) -> Option<Found> {
        let (layout, first) = (self.layout(), first_name(dotted));
        let holders = self.holders(first).iter();
        let candidates = holders.filter_map(|root| Some((layout.descend(root, dotted)?, root)));
        let is_installed = |root: &str| {
            self.owner(&paths::join(root, first)).is_some_and(|project| {
                project.folder == root || project.sources.iter().any(|source| source.folder == root)
            })
        };
        let is_beside_a_script = |root: &str| {
            root == paths::folder(importer)
                && paths::stem(importer) != first
                && self.trust.is_script(importer)
        };
        let (reachable, buried): (Vec<_>, Vec<_>) = candidates
            .filter(|(module, root)| is_installed(root) || (!is_declared && module.file.is_some()))
            .filter(|(module, _)| self.has_code(module) && *module.path() != *importer)
            .partition(|(_, root)| {
                layout.package_root(&paths::join(root, first)).is_none() || is_beside_a_script(root)
            });
        let closeness = |root: &str| {
            root.split('/').zip(importer.split('/')).take_while(|(one, other)| one == other).count()
        };
        match reachable
            .into_iter()
            .max_set_by_key(|(_, root)| (closeness(root), is_installed(root)))
            .as_slice()
        {
            // A package is there to be installed; a loose file needs its folder on the path.
            [(module, root)] => {
                let is_a_package =
                    layout.is_package(&paths::join(root, first)) && !self.trust.is_namespace(root);
                let is_certain = is_installed(root) || (is_a_package && !paths::is_under(importer, root));
                Some(Found::Module(
                    module.clone(),
                    (!is_certain).then(|| PythonFact::OnSearchPath((*root).clone())),
                ))
            }
            [] if buried.is_empty() => None,
            [] => {
                let candidates = buried.into_iter().map(|(module, _)| module).collect();
                Some(Found::Unknown { candidates, context: String::new() })
            }
            rivals => Some(Found::Unknown {
                candidates: rivals.iter().map(|(module, _)| module.clone()).collect(),
                context: rivals.iter().map(|(_, root)| root).sorted().join("\n"),
            }),
        }
    }

    /// Whether it is a package whose modules may be spread over several roots.
    fn extends_its_path(&self, package: &Module) -> bool {
        ["extend_path", "declare_namespace"]
            .iter()
            .any(|word| self.layout().side.spells(&package.path(), word))
    }

    fn has_code(&self, module: &Module) -> bool {
        let path = module.path();
        module.file.is_some()
            || self.holders(paths::name(&path)).iter().any(|root| root == paths::folder(&path))
    }

    /// The folders that have a module, or a folder of modules, by this name.
    pub(super) fn holders(&self, name: &str) -> &[String] {
        self.index().holders.get(name).map_or(&[], Vec::as_slice)
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| {
            let (layout, mut index, mut seen) =
                (self.layout(), Index::default(), rustc_hash::FxHashSet::default());
            for (path, _) in layout.side.listing().unwrap_or_default() {
                if MANIFESTS.iter().any(|(name, _)| *name == paths::name(path))
                    && let Some(project) = layout.project_at(paths::folder(path))
                {
                    index
                        .renamed
                        .extend(project.sources.iter().filter(|source| !source.package.is_empty()).cloned());
                }
                let Some(module) = path.strip_suffix(".py") else { continue };
                let lineage = [module].into_iter().chain(paths::ancestors(path));
                for inner in lineage.take_while(|inner| !inner.is_empty() && seen.insert(*inner)) {
                    index
                        .holders
                        .entry(paths::name(inner).to_owned())
                        .or_default()
                        .push(paths::folder(inner).to_owned());
                }
            }
            index
        })
    }
}
