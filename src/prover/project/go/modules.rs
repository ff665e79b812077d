//! The modules of a tree, and where each gets the modules that it imports.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::files::vendoring;
use super::manifest::{Manifest, Target};
use crate::prover::paths::{self, TreePath};
use crate::prover::tree::Snapshot;

pub const MODULE: &str = "go.mod";
pub const WORKSPACE: &str = "go.work";

/// A go.mod or a go.work in its place.
pub struct Placed {
    pub path: TreePath,
    /// Empty if it cannot be read.
    pub manifest: Manifest,
    pub error: Option<String>,
}

impl Placed {
    pub fn folder(&self) -> &str {
        paths::folder(&self.path)
    }

    /// Where a path in it leads. `None` if that is outside the tree.
    pub fn follow(&self, path: &str) -> Option<String> {
        let is_absolute = path.starts_with('/') || path.contains(':');
        paths::follow(self.folder(), &path.replace('\\', "/")).filter(|_| !is_absolute)
    }
}

pub enum Source {
    /// The module itself, or another of its workspace.
    Main(String),
    Replaced {
        folder: String,
        is_required: bool,
    },
    /// What is fetched, with its version.
    Fetched(String),
}

/// All that the go command knows when it runs in one module.
pub struct Build {
    pub module: Rc<Placed>,
    pub workspace: Option<Rc<Placed>>,
    /// By module path.
    pub sources: FxHashMap<String, Source>,
    /// The folder from which every package of another module is taken.
    pub vendor: Option<String>,
    pub unreadable: Option<Rc<Placed>>,
}

pub struct Modules<'a> {
    side: &'a Snapshot<'a>,
    manifests: RefCell<FxHashMap<String, Option<Rc<Placed>>>>,
    builds: RefCell<FxHashMap<TreePath, Rc<Build>>>,
    all: OnceCell<Vec<Rc<Placed>>>,
}

impl<'a> Modules<'a> {
    pub fn new(side: &'a Snapshot<'a>) -> Self {
        let (manifests, builds, all) = Default::default();
        Self { side, manifests, builds, all }
    }

    pub fn manifest(&self, folder: &str, name: &str) -> Option<Rc<Placed>> {
        let read = |path: &String| {
            let bytes = self.side.has_file(path).then(|| self.side.bytes(path))?;
            let parsed =
                bytes.ok_or_else(|| "it is too large".to_owned()).and_then(|bytes| Manifest::parse(&bytes));
            let (manifest, error) = match parsed {
                Ok(manifest) if name == MODULE && manifest.module.is_empty() => {
                    (manifest, Some("it names no module".to_owned()))
                }
                Ok(manifest) => (manifest, None),
                Err(why) => (Manifest::default(), Some(why)),
            };
            Some(Rc::new(Placed { path: path.as_str().into(), manifest, error }))
        };
        self.manifests.borrow_mut().entry(paths::join(folder, name)).or_insert_with_key(read).clone()
    }

    /// The manifest of this name in or above `folder`. Those of vendored copies do not count.
    pub fn nearest(&self, folder: &str, name: &str) -> Option<Rc<Placed>> {
        let start = vendoring(folder).unwrap_or(folder);
        [start].into_iter().chain(paths::ancestors(start)).find_map(|outer| self.manifest(outer, name))
    }

    /// Every go.mod and go.work, other than those of vendored copies and test data.
    pub fn all(&self) -> &[Rc<Placed>] {
        self.all.get_or_init(|| {
            let paths = self.side.listing().unwrap_or_default().iter().map(|(path, _)| path);
            paths
                .filter(|path| matches!(paths::name(path), MODULE | WORKSPACE))
                .filter(|path| !path.split('/').any(|part| matches!(part, "vendor" | "testdata")))
                .filter_map(|path| self.manifest(paths::folder(path), paths::name(path)))
                .collect()
        })
    }

    pub fn build_of(&self, folder: &str) -> Option<Rc<Build>> {
        let module = self.nearest(folder, MODULE)?;
        let mut builds = self.builds.borrow_mut();
        Some(Rc::clone(builds.entry(module.path.clone()).or_insert_with(|| Rc::new(self.build(module)))))
    }

    fn members(&self, workspace: &Placed) -> Vec<Rc<Placed>> {
        let folders = workspace.manifest.uses.iter().filter_map(|path| workspace.follow(path));
        folders.filter_map(|folder| self.manifest(&folder, MODULE)).collect()
    }

    fn build(&self, module: Rc<Placed>) -> Build {
        let nearest = self.nearest(module.folder(), WORKSPACE);
        let mut mains = nearest.as_deref().map(|workspace| self.members(workspace)).unwrap_or_default();
        let is_a_member = mains.iter().any(|member| member.path == module.path);
        // A later entry takes the place of an earlier one, so the module's own come last.
        mains.retain(|member| is_a_member && member.path != module.path);
        mains.push(Rc::clone(&module));
        let unreadable = mains.iter().chain(&nearest).find(|placed| placed.error.is_some()).cloned();
        let workspace = nearest.filter(|_| is_a_member);

        let requirements = mains.iter().flat_map(|main| &main.manifest.requirements);
        let versions: FxHashMap<&String, &String> =
            requirements.map(|(name, version)| (name, version)).collect();
        let mut sources: FxHashMap<String, Source> = (versions.iter())
            .map(|(name, version)| ((*name).clone(), Source::Fetched(format!("{name} {version}"))))
            .collect();
        for placed in mains.iter().chain(&workspace) {
            // One that names a version takes the place of one that does not.
            let (exact, general): (Vec<_>, Vec<_>) =
                placed.manifest.replacements.iter().partition(|replacement| replacement.version.is_some());
            for replacement in general.into_iter().chain(exact) {
                let required = versions.get(&replacement.module).copied();
                if replacement.version.is_some() && replacement.version.as_ref() != required {
                    continue;
                }
                let source = match &replacement.target {
                    Target::Folder(path) => placed.follow(path).map_or_else(
                        || Source::Fetched(paths::join(placed.folder(), path)),
                        |folder| Source::Replaced { folder, is_required: required.is_some() },
                    ),
                    Target::Module(_) if required.is_none() => continue,
                    Target::Module(other) => Source::Fetched(other.clone()),
                };
                sources.insert(replacement.module.clone(), source);
            }
        }
        sources.extend(
            mains.iter().map(|main| (main.manifest.module.clone(), Source::Main(main.folder().to_owned()))),
        );
        let vendor = Some(paths::join(workspace.as_ref().unwrap_or(&module).folder(), "vendor"))
            .filter(|vendor| self.side.has_file(&paths::join(vendor, "modules.txt")));
        Build { module, workspace, sources, vendor, unreadable }
    }
}
