//! The crates of one side of a commit, with what is known of them so far.

use std::cell::OnceCell;
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::found::{Found, Viewer};
use super::known::{Contents, Grouped, Known};
use super::modules::{ModuleTree, Site, SiteId};
use crate::prover::model::{Access, File, Form, ImportRef, ItemRef, Kind, Resolution};
use crate::prover::resolve::{ChangedPaths, Region};
use crate::prover::tree::Snapshot;

pub struct Program<'a> {
    pub side: &'a Snapshot<'a>,
    pub changed: ChangedPaths,
    pub known: Known,
    tree: OnceCell<ModuleTree>,
}

impl<'a> Program<'a> {
    pub fn new(side: &'a Snapshot<'a>, changed: ChangedPaths) -> Self {
        Self { side, changed, known: Known::default(), tree: OnceCell::new() }
    }

    pub fn tree(&self) -> &ModuleTree {
        self.tree.get_or_init(|| ModuleTree::new(self.side))
    }

    pub fn site(&self, id: SiteId) -> &Site {
        &self.tree().sites[id]
    }

    pub fn file(&self, site: SiteId) -> Option<Rc<File>> {
        self.side.file(&self.site(site).file).ok()
    }

    pub fn homes(&self, item: &ItemRef) -> Vec<SiteId> {
        self.tree().sites_at(&item.file.path, &item.module, item.span.start)
    }

    pub fn import_homes(&self, import: &ImportRef) -> Vec<SiteId> {
        self.tree().sites_at(&import.file.path, &import.module, import.span.start)
    }

    pub fn as_module(&self, site: SiteId) -> Found {
        let id = self.site(site).module;
        let Site { file, full_name, .. } = self.site(id);
        Found {
            site: Some(id),
            ..Found::new(Resolution::Module { path: file.clone(), name: full_name.clone() })
        }
    }

    fn grouped(&self, site: SiteId) -> Rc<FxHashMap<String, Grouped>> {
        self.known.contents.get(self.site(site).file.clone(), || {
            let mut groups: FxHashMap<String, Grouped> = FxHashMap::default();
            for file in self.file(site).iter() {
                file.all_items()
                    .for_each(|item| groups.entry(item.module.clone()).or_default().items.push(item));
                let shared = file.all_imports().filter(|import| !import.is_local);
                shared
                    .for_each(|import| groups.entry(import.module.clone()).or_default().imports.push(import));
            }
            Rc::new(groups)
        })
    }

    pub fn items_in(&self, site: SiteId) -> Vec<ItemRef> {
        let (groups, site) = (self.grouped(site), self.site(site));
        let all = groups.get(&site.inline).into_iter().flat_map(|group| &group.items);
        all.filter(|item| site.holds(&item.module, item.span.start)).cloned().collect()
    }

    pub fn imports_in(&self, site: SiteId) -> Vec<ImportRef> {
        let (groups, site) = (self.grouped(site), self.site(site));
        let all = groups.get(&site.inline).into_iter().flat_map(|group| &group.imports);
        all.filter(|import| site.holds(&import.module, import.span.start)).cloned().collect()
    }

    pub fn contents(&self, site: SiteId) -> Rc<Contents> {
        self.known.sites.get(site, || {
            let mut contents = Contents::default();
            for import in self.imports_in(site) {
                match import.form {
                    Form::Glob => contents.globs.push(import),
                    Form::Declaration => {
                        contents
                            .declarations_by_name
                            .entry(import.name.clone())
                            .or_default()
                            .push(import.clone());
                        contents.declarations.push(import);
                    }
                    Form::Directive => contents.directives.extend(import.conditions.iter().cloned()),
                    _ => {}
                }
            }
            let macros = self
                .items_in(site)
                .into_iter()
                .filter(|item| item.kind == Kind::Macro)
                .map(|item| item.span.start);
            contents
                .macro_offsets
                .extend(macros.chain(self.site(site).children.iter().map(|child| self.site(*child).offset)));
            contents.macro_offsets.sort_unstable();
            Rc::new(contents)
        })
    }

    /// The `mod` that makes a site, unless it is hidden in a macro or in a file that has no outline.
    pub fn declaration(&self, site: SiteId) -> Option<ImportRef> {
        let Site { parent, offset, .. } = self.site(site);
        let contents = self.contents((*parent)?);
        let found =
            contents.declarations.get(contents.declarations.partition_point(|it| it.span.end <= *offset));
        found.filter(|declaration| declaration.span.contains(offset)).cloned()
    }

    /// The module outside which something of `home` with this visibility cannot be named. `None` if it is
    /// public. `written` is only read for the path of a `pub(in …)`.
    pub fn limit(&self, home: SiteId, access: Access, written: &str) -> Option<SiteId> {
        let Site { module, root, .. } = *self.site(home);
        match access {
            Access::Private => Some(module),
            Access::Parent => self.tree().parent_module(home).or(Some(root)),
            Access::Package => self.named_limit(home, written).or(Some(root)),
            _ => None,
        }
    }

    /// The files that can name something of the file at `path` which has this access.
    pub fn region(&self, path: &str, access: Access) -> Region {
        let sites = self.tree().sites_at(path, "", 0);
        let limits: Option<Vec<SiteId>> = sites.iter().map(|site| self.limit(*site, access, "")).collect();
        let Some(limits) = limits.filter(|limits| !limits.is_empty()) else { return Region::Everywhere };
        let below = limits.into_iter().unique().flat_map(|limit| self.tree().subtree(limit));
        Region::Files(below.map(|site| self.site(site).file.clone()).collect())
    }

    /// The module around `home` that `pub(in …)` names, if it names one.
    pub fn named_limit(&self, home: SiteId, written: &str) -> Option<SiteId> {
        let (tree, Site { module, root, .. }) = (self.tree(), self.site(home));
        let mut names = written.strip_prefix("pub(in ")?.strip_suffix(')')?.split("::");
        let step = |at: Option<SiteId>, name: &str| match name {
            "crate" | "" => Some(Some(*root)),
            "self" => Some(Some(at.unwrap_or(*module))),
            "super" => tree.parent_module(at.unwrap_or(*module)).map(Some),
            _ => tree
                .children_named(at.unwrap_or(*root), name)
                .find(|inner| tree.is_within(home, *inner))
                .map(Some),
        };
        names.try_fold(None, step)?
    }

    pub fn can_see(&self, viewer: Viewer, limit: Option<SiteId>) -> bool {
        limit.is_none_or(|limit| viewer.is_some_and(|viewer| self.tree().is_within(viewer, limit)))
    }

    pub fn can_see_import(&self, viewer: Viewer, import: &ImportRef, home: SiteId) -> bool {
        let written = import.exposure.as_ref().map_or("", |exposure| &exposure.text);
        self.can_see(viewer, self.limit(home, import.access(), written))
    }
}
