//! The module tree of every crate, built downwards from its root from summaries alone.

use std::rc::Rc;

use bstr::ByteSlice;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::git::Mode;
use crate::prover::front::rust::summary::MODULE_FOLDER;
use crate::prover::limits;
use crate::prover::model::{Id, Load, Table};
use crate::prover::paths::{self, TreePath};
use crate::prover::project::cargo::{Package, Project, Target, TargetKind};
use crate::prover::tree::Snapshot;

/// Stops `#[path]` attributes that double the tree at each level. The largest workspaces have 50,000.
const MOST_SITES: usize = 500_000;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct SiteId(u32);

impl Id for SiteId {
    fn at(position: usize) -> Self {
        Self(position as u32)
    }

    fn position(self) -> usize {
        self.0 as usize
    }
}

pub struct Crate {
    pub package: Option<Rc<Package>>,
    /// `None` if no manifest makes the root a crate.
    pub target: Option<Target>,
    pub edition: u16,
    /// Its root is just a file that nothing reaches.
    pub is_stray: bool,
}

impl Crate {
    pub fn kind(&self) -> Option<TargetKind> {
        self.target.as_ref().map(|target| target.kind)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Link {
    Root,
    Declared,
    /// By `include!`, so that it is part of its parent's module.
    Included,
    /// Nothing reaches it, and it lies where a module of its parent would. A macro may declare it.
    Assumed,
}

/// One place in one crate for a file or an inline module. A file that two `mod`s name has two.
pub struct Site {
    pub file: TreePath,
    /// The inline module, or empty for the top of the file.
    pub inline: String,
    pub name: String,
    /// `a::b` after the path of the crate's root.
    pub full_name: String,
    pub link: Link,
    pub parent: Option<SiteId>,
    /// Of the `mod` or the `include!` in its parent's file.
    pub offset: usize,
    /// Where the next inline module of the same name starts.
    end: usize,
    /// Which of the files that `cfg_attr` lets one `mod` have, from 0.
    pub alternative: usize,
    /// Itself, unless it is included.
    pub module: SiteId,
    pub root: SiteId,
    pub of_crate: Rc<Crate>,
    depth: usize,
    /// In the order of their offsets.
    pub children: Vec<SiteId>,
    /// Of a module: itself and the files that it includes.
    pub parts: Vec<SiteId>,
}

impl Site {
    /// Sites that share this are never in one build.
    pub fn identity(&self) -> (SiteId, &str, &str, usize) {
        (self.root, &self.full_name, &self.file, if self.inline.is_empty() { 0 } else { self.offset })
    }

    /// Whether what stands at `offset` in the inline module `inline` of its file is directly in it.
    pub fn holds(&self, inline: &str, offset: usize) -> bool {
        self.inline == inline && (inline.is_empty() || (self.offset..self.end).contains(&offset))
    }
}

#[derive(Default)]
pub struct ModuleTree {
    pub project: Project,
    pub sites: Table<SiteId, Site>,
    /// By file, then by inline module.
    by_file: FxHashMap<TreePath, FxHashMap<String, Vec<SiteId>>>,
    /// The module whose own modules would be in each folder.
    owners: FxHashMap<String, SiteId>,
    /// The root of each package's library, by the package's folder.
    libraries: FxHashMap<String, SiteId>,
    pub library_names: FxHashSet<String>,
    pub is_cut_short: bool,
}

/// The folder of the modules of a file that is found by its name.
fn module_folder(path: &str) -> &str {
    if paths::name(path) == "mod.rs" { paths::folder(path) } else { path.trim_end_matches(".rs") }
}

/// The file that `path` leads to, through any symbolic links.
fn real_file(side: &Snapshot, path: &str) -> Option<TreePath> {
    let mut path = path.to_owned();
    for _ in 0..8 {
        if side.entry(&path).is_some_and(|entry| entry.is_regular()) {
            return Some(path.into());
        }
        let is_a_link = |place: &&str| side.entry(place).is_some_and(|entry| entry.mode == Mode::Symlink);
        let link = [path.as_str()].into_iter().chain(paths::ancestors(&path)).find(is_a_link)?;
        let target = side.bytes(link)?;
        path = paths::follow(paths::folder(link), target.to_str().ok()?)? + path.strip_prefix(link)?;
    }
    None
}

impl ModuleTree {
    pub fn new(side: &Snapshot) -> Self {
        let mut tree = Self { project: Project::read(side), ..Self::default() };
        for package in tree.project.packages.values().cloned().collect_vec() {
            for target in &package.targets {
                let (package, edition) = (Rc::clone(&package), target.edition);
                let of_crate =
                    Crate { package: Some(package), target: Some(target.clone()), edition, is_stray: false };
                tree.add_crate(side, &target.root, paths::folder(&target.root), of_crate);
            }
        }
        let sources = side
            .listing()
            .unwrap_or_default()
            .iter()
            .filter(|(path, entry)| path.ends_with(".rs") && entry.is_regular());
        let left = sources.map(|(path, _)| path).filter(|path| !tree.by_file.contains_key(*path));
        let is_a_root = |path: &str| matches!(paths::name(path), "lib.rs" | "main.rs");
        // Those that may declare others come first.
        let order = |path: &&TreePath| {
            let own = if is_a_root(path) { paths::folder(path) } else { module_folder(path) };
            let declares = side
                .summary(path)
                .is_some_and(|summary| summary.loads.iter().any(|load| load.is_declaration));
            (
                own.split('/').filter(|name| !name.is_empty()).count(),
                !is_a_root(path),
                !declares,
                TreePath::clone(path),
            )
        };
        for path in left.sorted_by_cached_key(order) {
            if tree.by_file.contains_key(path) {
                continue;
            }
            let (package, own) = (tree.project.package_of(path).cloned(), module_folder(path));
            let is_stray = package.is_some() || !is_a_root(path);
            if let Some(parent) = tree.owners.get(paths::folder(own)).copied().filter(|_| is_stray) {
                let site = tree.add(parent, path, paths::name(own), Link::Assumed, usize::MAX);
                tree.read(side, site, paths::folder(path), own);
            } else {
                let edition = package.as_ref().map_or(2021, |package| package.edition);
                let folder =
                    if !is_a_root(path) && side.folder(own).is_some() { own } else { paths::folder(path) };
                tree.add_crate(side, path, folder, Crate { package, target: None, edition, is_stray });
            }
        }
        tree
    }

    fn add_crate(&mut self, side: &Snapshot, root: &TreePath, folder: &str, of_crate: Crate) {
        let (id, file) = (SiteId::at(self.sites.len()), real_file(side, root).unwrap_or(root.clone()));
        if let Some(package) =
            of_crate.package.as_ref().filter(|_| of_crate.kind() == Some(TargetKind::Library))
        {
            self.libraries.insert(package.folder.clone(), id);
            self.library_names.extend(package.library().map(|library| library.name.clone()));
        }
        self.push(Site {
            full_name: file.to_string(),
            file,
            inline: String::new(),
            name: String::new(),
            link: Link::Root,
            parent: None,
            offset: 0,
            end: usize::MAX,
            alternative: 0,
            module: id,
            root: id,
            of_crate: Rc::new(of_crate),
            depth: 0,
            children: Vec::new(),
            parts: Vec::new(),
        });
        self.read(side, id, paths::folder(root), folder);
    }

    fn child(&self, parent: SiteId, file: &TreePath, name: &str, link: Link, offset: usize) -> Site {
        let (outer, is_included) = (&self.sites[parent], link == Link::Included);
        Site {
            file: file.clone(),
            inline: String::new(),
            name: name.to_owned(),
            full_name: if is_included {
                outer.full_name.clone()
            } else {
                format!("{}::{name}", outer.full_name)
            },
            link,
            parent: Some(parent),
            offset,
            end: usize::MAX,
            alternative: 0,
            module: if is_included { outer.module } else { SiteId::at(self.sites.len()) },
            root: outer.root,
            of_crate: Rc::clone(&outer.of_crate),
            depth: outer.depth + 1,
            children: Vec::new(),
            parts: Vec::new(),
        }
    }

    fn add(&mut self, parent: SiteId, file: &TreePath, name: &str, link: Link, offset: usize) -> SiteId {
        self.push(self.child(parent, file, name, link, offset))
    }

    fn push(&mut self, site: Site) -> SiteId {
        let (parent, module) = (site.parent, site.module);
        let same_place =
            self.by_file.entry(site.file.clone()).or_default().entry(site.inline.clone()).or_default();
        let id = self.sites.push(site);
        same_place.push(id);
        self.sites[module].parts.push(id);
        parent.into_iter().for_each(|parent| self.sites[parent].children.push(id));
        id
    }

    /// Adds what the file of `top` declares and includes. Its folders are those of the path that reached it.
    fn read(&mut self, side: &Snapshot, top: SiteId, folder: &str, modules: &str) {
        let (file, of_crate) = (self.sites[top].file.clone(), Rc::clone(&self.sites[top].of_crate));
        if !of_crate.is_stray && of_crate.kind() != Some(TargetKind::BuildScript) {
            self.owners.entry(modules.to_owned()).or_insert(top);
        }
        let Some(summary) = side.summary(&file) else { return };
        let mut inline: FxHashMap<String, SiteId> = FxHashMap::default();
        for load in
            summary.loads.iter().filter(|load| load.is_declaration || (load.is_embedded && load.is_glob))
        {
            let parent = inline.get(&load.module).copied().unwrap_or(top);
            let name = load.members.first().map_or("", String::as_str);
            if load.is_declaration && load.source.is_empty() {
                let own = [&load.module, name].into_iter().filter(|part| !part.is_empty()).join("::");
                let site = Site {
                    inline: own.clone(),
                    ..self.child(parent, &file, name, Link::Declared, load.offset)
                };
                let namesake = inline.insert(own, self.push(site));
                namesake.into_iter().for_each(|earlier| self.sites[earlier].end = load.offset);
                continue;
            }
            let Some((path, real)) = Self::find(side, load, [folder, modules], &of_crate) else { continue };
            self.is_cut_short |=
                self.sites.len() > MOST_SITES || self.sites[parent].depth > limits::IMPORT_HOPS;
            if self.is_cut_short || self.lineage(parent).any(|outer| self.sites[outer].file == real) {
                continue;
            }
            let link = if load.is_declaration { Link::Declared } else { Link::Included };
            let alternative = self.children_at(parent, load.offset..load.offset + 1).len();
            let site = self.push(Site { alternative, ..self.child(parent, &real, name, link, load.offset) });
            let own = if load.source.ends_with('/') { module_folder(&path) } else { paths::folder(&path) };
            self.read(side, site, paths::folder(&path), own);
        }
    }

    /// The path that a load spells, and the file that is there.
    fn find(
        side: &Snapshot,
        load: &Load,
        [folder, modules]: [&str; 2],
        of_crate: &Crate,
    ) -> Option<(String, TreePath)> {
        let path = match (load.source.strip_prefix(MODULE_FOLDER), &of_crate.package) {
            (Some(rest), _) if load.is_declaration => paths::follow(modules, rest),
            (_, Some(package)) if load.source.starts_with('/') => {
                paths::follow(&package.folder, &load.source)
            }
            _ => paths::follow(folder, &load.source),
        }?;
        let candidates = match load.members.first().filter(|_| load.source.ends_with('/')) {
            Some(name) => {
                [".rs", "/mod.rs"].map(|ending| paths::join(&path, &format!("{name}{ending}"))).to_vec()
            }
            None => vec![path],
        };
        let found = candidates.into_iter().filter_map(|path| real_file(side, &path).map(|real| (path, real)));
        found.filter(|(_, real)| load.is_declaration || real.ends_with(".rs")).exactly_one().ok()
    }

    /// Each place of what stands at `offset` in the inline module `inline` of a file.
    pub fn sites_at(&self, path: &str, inline: &str, offset: usize) -> Vec<SiteId> {
        let all = self.by_file.get(path).and_then(|sites| sites.get(inline)).into_iter().flatten().copied();
        let found = all.filter(|id| self.sites[*id].holds(inline, offset)).collect_vec();
        // A summary leaves out modules that nest absurdly deep.
        if found.is_empty() && !inline.is_empty() { self.sites_at(path, "", offset) } else { found }
    }

    pub fn children_at(&self, parent: SiteId, span: std::ops::Range<usize>) -> &[SiteId] {
        let children = &self.sites[parent].children;
        let [start, end] =
            [span.start, span.end].map(|at| children.partition_point(|id| self.sites[*id].offset < at));
        children.get(start..end).unwrap_or_default()
    }

    pub fn children_named(&self, module: SiteId, name: &str) -> impl Iterator<Item = SiteId> {
        let children = self.sites[module].parts.iter().flat_map(|part| &self.sites[*part].children);
        children.copied().filter(move |id| self.sites[*id].name == name)
    }

    /// The site, and each one that declares or includes the one before.
    pub fn lineage(&self, site: SiteId) -> impl Iterator<Item = SiteId> {
        std::iter::successors(Some(site), |inner| self.sites[*inner].parent)
    }

    /// What `super` means there.
    pub fn parent_module(&self, site: SiteId) -> Option<SiteId> {
        Some(self.sites[self.sites[self.sites[site].module].parent?].module)
    }

    pub fn is_within(&self, site: SiteId, module: SiteId) -> bool {
        self.lineage(site).any(|outer| outer == module)
    }

    /// The innermost module around both, if they are in one crate.
    pub fn common_module(&self, one: SiteId, other: SiteId) -> Option<SiteId> {
        let mut around = self.lineage(one).filter(|_| self.sites[one].root == self.sites[other].root);
        around.find(|outer| self.is_within(other, *outer)).map(|outer| self.sites[outer].module)
    }

    /// The site and all below it.
    pub fn subtree(&self, top: SiteId) -> Vec<SiteId> {
        let (mut found, mut pending) = (Vec::new(), vec![top]);
        while let Some(site) = pending.pop() {
            found.push(site);
            pending.extend(&self.sites[site].children);
        }
        found
    }

    pub fn library_of(&self, folder: &str) -> Option<SiteId> {
        self.libraries.get(folder).copied()
    }
}
