//! Where an import path leads from a folder, and what the manifests say about the code there.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::files::{has_sources, is_native, name_conditions, native_files, vendoring};
use super::gopath::{Gopath, splits};
use super::manifest::Target;
use super::modules::{Build, MODULE, Modules, Source, WORKSPACE};
use super::standard;
use crate::prover::model::facts::GoFact;
use crate::prover::paths::{self, TreePath};
use crate::prover::tree::Snapshot;

#[derive(Clone)]
pub enum Package {
    /// It need not exist.
    Folder(String, Link),
    Standard,
    /// With the module and version that it is fetched from.
    Fetched(String),
    /// It can only be in the tree, and it is not, or is out of the importer's reach.
    Missing,
    /// With the name of the importer's module.
    Unknown(String),
}

/// How an importer gets at a folder of the tree.
#[derive(Clone, PartialEq)]
pub enum Link {
    Direct,
    /// It gets a published version, and not what is in the tree.
    Published,
    Unrequired,
    Assumed(GoFact),
}

pub struct Project<'a> {
    side: &'a Snapshot<'a>,
    changed: Rc<BTreeSet<TreePath>>,
    modules: Modules<'a>,
    gopath: Gopath<'a>,
    /// By the importer's folder, then by import path.
    located: RefCell<FxHashMap<String, FxHashMap<String, Package>>>,
}

fn below(root: &str, folder: &str) -> String {
    if folder.is_empty() { root.to_owned() } else { paths::join(root, folder) }
}

/// What is around the last `internal` of a path. Only code in there may import it.
fn guardian(path: &str) -> Option<&str> {
    [path]
        .into_iter()
        .chain(paths::ancestors(path))
        .find(|outer| paths::name(outer) == "internal")
        .map(paths::folder)
}

impl<'a> Project<'a> {
    pub fn new(side: &'a Snapshot<'a>, changed: Rc<BTreeSet<TreePath>>) -> Self {
        Self {
            side,
            changed,
            modules: Modules::new(side),
            gopath: Gopath::new(side),
            located: RefCell::default(),
        }
    }

    /// What `import` means in the files of the folder `from`.
    pub fn locate(&self, from: &str, import: &str) -> Package {
        if let Some(known) = self.located.borrow().get(from).and_then(|known| known.get(import)) {
            return known.clone();
        }
        let build = self.modules.build_of(from);
        let unknown = || {
            Package::Unknown(
                build.as_ref().map(|build| build.module.manifest.module.clone()).unwrap_or_default(),
            )
        };
        let package = match self.search(from, import, build.as_deref()) {
            Some(Package::Folder(folder, _)) if self.is_opaque(&folder) => unknown(),
            Some(Package::Folder(folder, _)) if !self.may_import(from, import, &folder) => Package::Missing,
            Some(package) => package,
            None if standard::may_have(import) => Package::Standard,
            None if build.is_none() && self.gopath.is_outside(import, &self.changed) => {
                Package::Fetched(String::new())
            }
            None => unknown(),
        };
        self.located
            .borrow_mut()
            .entry(from.to_owned())
            .or_default()
            .insert(import.to_owned(), package.clone());
        package
    }

    fn search(&self, from: &str, import: &str, build: Option<&Build>) -> Option<Package> {
        // The standard library's own module adds nothing to the paths of its packages.
        if let Some(library) =
            build.map(|build| &build.module).filter(|module| module.manifest.module == "std")
        {
            let folders =
                [below(library.folder(), import), below(library.folder(), &paths::join("vendor", import))];
            return folders
                .into_iter()
                .find(|folder| has_sources(self.side, folder))
                .map(|folder| Package::Folder(folder, Link::Direct));
        }
        match build {
            _ if standard::has(import) => Some(Package::Standard),
            _ if import.contains('\\') => None,
            Some(build) if build.unreadable.is_some() => None,
            Some(_) if import.split('/').any(|part| matches!(part, "" | "." | "..")) => {
                Some(Package::Missing)
            }
            Some(build) => self.in_build(build, import),
            None => self.in_any_module(import, Link::Unrequired).or_else(|| {
                let (folder, assumption) = self.gopath.locate(from, import, &self.changed)?;
                Some(Package::Folder(folder, assumption.map_or(Link::Direct, Link::Assumed)))
            }),
        }
    }

    /// Of the modules whose paths start the import path, the one that has the package counts.
    fn in_build(&self, build: &Build, import: &str) -> Option<Package> {
        let offer = |(name, inner): (&str, &str)| {
            let in_module = |root: &str, link: Link| {
                let folder = below(root, inner);
                match self.modules.nearest(&folder, MODULE) {
                    Some(module) if module.folder() == root => Package::Folder(folder, link),
                    _ if self.modules.manifest(root, MODULE).is_some() => Package::Missing,
                    _ => Package::Unknown(build.module.manifest.module.clone()),
                }
            };
            Some(match (build.sources.get(name)?, &build.vendor) {
                (Source::Main(root), _) => in_module(root, Link::Direct),
                (_, Some(vendor)) => Package::Folder(paths::join(vendor, import), Link::Direct),
                (Source::Replaced { folder, is_required }, None) => {
                    in_module(folder, if *is_required { Link::Direct } else { Link::Unrequired })
                }
                (Source::Fetched(version), None) => self
                    .in_module_named(name, inner, Link::Published)
                    .unwrap_or_else(|| Package::Fetched(version.clone())),
            })
        };
        let exists = |package: &Package| matches!(package, Package::Folder(folder, _) if has_sources(self.side, folder));
        let offers: Vec<Package> = splits(import).filter_map(offer).collect();
        let vendored =
            build.vendor.iter().map(|vendor| Package::Folder(paths::join(vendor, import), Link::Direct));
        let unrequired = || self.in_any_module(import, Link::Unrequired);
        match offers.iter().cloned().chain(vendored).find(exists).or_else(|| offers.into_iter().next()) {
            Some(Package::Missing) => unrequired().filter(exists).or(Some(Package::Missing)),
            found => found.or_else(unrequired),
        }
    }

    fn in_module_named(&self, name: &str, inner: &str, link: Link) -> Option<Package> {
        let namesakes =
            self.modules.all().iter().filter(|placed| !name.is_empty() && placed.manifest.module == name);
        let folders = namesakes.map(|module| below(module.folder(), inner));
        folders
            .min_by_key(|folder| !has_sources(self.side, folder))
            .map(|folder| Package::Folder(folder, link))
    }

    fn in_any_module(&self, import: &str, link: Link) -> Option<Package> {
        splits(import).find_map(|(name, inner)| self.in_module_named(name, inner, link.clone()))
    }

    /// Whether a link or a submodule is on the way to the folder.
    fn is_opaque(&self, folder: &str) -> bool {
        self.side.folder(folder).is_none()
            && [folder].into_iter().chain(paths::ancestors(folder)).any(|outer| self.side.has_file(outer))
    }

    fn may_import(&self, from: &str, import: &str, folder: &str) -> bool {
        let module = self.modules.nearest(from, MODULE).filter(|module| module.manifest.module != "std");
        let (importer, imported) = match module.filter(|_| vendoring(from).is_none()) {
            Some(module) => {
                let inner = from.strip_prefix(module.folder()).unwrap_or(from).trim_start_matches('/');
                (below(&module.manifest.module, inner), import)
            }
            None => (from.to_owned(), folder),
        };
        guardian(imported).is_none_or(|outer| importer == outer || paths::is_under(&importer, outer))
    }

    /// The settings that change what the code in `folder` means.
    pub fn settings(&self, folder: &str) -> Vec<GoFact> {
        let Some(build) = self.modules.build_of(folder) else { return Vec::new() };
        let debug = build.workspace.as_ref().unwrap_or(&build.module).manifest.debug_settings.iter().cloned();
        let version = GoFact::LanguageVersion(build.module.manifest.language_version());
        [version].into_iter().chain(debug.map(|(key, value)| GoFact::DebugSetting { key, value })).collect()
    }

    pub fn unreadable_manifest(&self, folder: &str) -> Option<(TreePath, String)> {
        let placed = self.modules.build_of(folder)?.unreadable.clone()?;
        Some((placed.path.clone(), placed.error.clone()?))
    }

    /// Whether the changed files are not all built with the same versions of their dependencies.
    pub fn spans_builds(&self) -> bool {
        let sources = self.changed.iter().filter(|path| path.ends_with(".go"));
        let builds = sources.map(|path| self.modules.build_of(paths::folder(path)));
        let roots = builds
            .map(|build| build.map(|build| build.workspace.as_ref().unwrap_or(&build.module).path.clone()));
        roots.collect::<BTreeSet<_>>().len() > 1
    }

    pub fn faults(&self) -> Vec<(TreePath, GoFact)> {
        let mut faults = Vec::new();
        for placed in self.modules.all() {
            let replaced =
                placed.manifest.replacements.iter().filter_map(|replacement| match &replacement.target {
                    Target::Folder(path) => Some(path),
                    Target::Module(_) => None,
                });
            let is_dangling = |path: &&String| {
                placed.follow(path).is_some_and(|folder| self.modules.manifest(&folder, MODULE).is_none())
            };
            let is_missing = |tool: &&String| match self.locate(placed.folder(), tool) {
                Package::Folder(folder, _) => !has_sources(self.side, &folder),
                package => matches!(package, Package::Missing),
            };
            let paths =
                replaced.chain(&placed.manifest.uses).filter(is_dangling).cloned().map(GoFact::NoModuleAt);
            let tools = placed.manifest.tools.iter().filter(is_missing).cloned().map(GoFact::MissingTool);
            faults.extend(paths.chain(tools).map(|fault| (placed.path.clone(), fault)));
        }
        for path in self.changed.iter().filter(|path| matches!(paths::name(path), MODULE | WORKSPACE)) {
            let folder = paths::folder(path);
            let mut others = self.side.listing().unwrap_or_default().iter().map(|(other, _)| other);
            if others.any(|other| {
                other.ends_with(".go") && paths::is_under(other, folder) && !self.changed.contains(other)
            }) {
                let manifest =
                    self.modules.nearest(folder, paths::name(path)).map(|placed| placed.path.to_string());
                faults.push((path.clone(), GoFact::BuiltBy { folder: folder.to_owned(), manifest }));
            }
        }
        let native = self.changed.iter().filter(|path| is_native(path)).map(|path| paths::folder(path));
        for folder in native.collect::<BTreeSet<_>>() {
            let sources = self.side.files_in(folder, ".go");
            if let Some(user) = sources.iter().find(|path| !self.changed.contains(path.as_str())) {
                let built =
                    |path: &String| Some((name_conditions(path), self.side.entry(path)?.id.to_string()));
                let files = native_files(self.side, folder).iter().filter_map(built).collect();
                faults.push((user.as_str().into(), GoFact::BuiltWith(files)));
            }
        }
        faults
    }
}
