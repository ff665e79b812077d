//! The files that the loads of a summary lead to. Every file's are asked for, so outlines are the last resort.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::found::Found;
use super::modules::{Link, SiteId};
use super::paths::Origin;
use super::program::Program;
use crate::prover::front::rust::library;
use crate::prover::front::rust::use_trees::{MACRO_CRATE, split};
use crate::prover::model::{Binding, Form, Load, Meaning, Namespace, Resolution, Unknown};
use crate::prover::paths::TreePath;

impl Program<'_> {
    pub fn loaded_by(&self, path: &str, load: &Load) -> Meaning {
        let (mut files, mut meaning) = (Vec::new(), Meaning::new());
        for site in self.tree().sites_at(path, &load.module, load.offset) {
            if load.is_declaration {
                let children = self
                    .tree()
                    .children_at(site, load.offset..load.offset + 1)
                    .iter()
                    .map(|id| self.site(*id));
                files
                    .extend(children.filter(|child| child.inline.is_empty()).map(|child| child.file.clone()));
            } else if load.is_embedded {
                meaning.extend(self.embedded(site, &load.source).with(&[]));
            } else {
                for source in self.glob_sources(site, load) {
                    let parts = source.module().into_iter().flat_map(|module| &self.site(module).parts);
                    files.extend(
                        parts.map(|part| self.site(*part).file.clone()).chain(source.binding.path().cloned()),
                    );
                    if matches!(
                        source.binding.target,
                        Resolution::Missing(_) | Resolution::Unknown(Unknown::Import { .. })
                    ) {
                        meaning.push(Binding::to(source.binding.target, &source.binding.rest));
                    }
                }
            }
        }
        meaning.dedup_by(|one, other| one.target == other.target);
        meaning.extend(files.iter().unique().flat_map(|file| Resolution::place(file).with(&[])));
        meaning
    }

    /// Each file that `include_str!` or `include_bytes!` reads, with one that reads it.
    pub fn files_read_as_text(&self) -> &FxHashMap<TreePath, TreePath> {
        self.known.read_as_text.get_or_init(|| {
            let mut found = FxHashMap::default();
            for (id, site) in self.tree().sites.entries().filter(|(_, site)| site.inline.is_empty()) {
                let Some(summary) = self.side.summary(&site.file) else { continue };
                for load in summary.loads.iter().filter(|load| load.is_embedded && !load.is_glob) {
                    if let Resolution::Module { path, .. } = self.embedded(id, &load.source) {
                        found.insert(path, site.file.clone());
                    }
                }
            }
            found
        })
    }

    fn glob_sources(&self, site: SiteId, load: &Load) -> Vec<Found> {
        let names = split(&load.source);
        if let Some(modules) = self.plain_modules(site, &names).filter(|_| load.members.is_empty()) {
            return modules.into_iter().map(|module| self.as_module(module)).collect();
        }
        let Some(file) = self.file(site) else { return Vec::new() };
        let start = file.imports.iter().as_slice().partition_point(|import| import.span.end <= load.offset);
        let statement =
            file.imports.entries().skip(start).take_while(|(_, import)| import.span.start <= load.offset);
        match statement.filter(|(_, import)| import.form == Form::Glob && import.source == load.source).last()
        {
            Some((id, _)) => self.imported(&file.import(id), site).types.clone(),
            None => self.path(
                Origin { is_import: true, ..Origin::code(site, load.offset) },
                &names,
                Namespace::Type,
            ),
        }
    }

    /// What a path of modules leads to, if the tree alone shows it. None of them, for another crate's.
    fn plain_modules(&self, site: SiteId, names: &[String]) -> Option<Vec<SiteId>> {
        let (tree, own) = (self.tree(), self.site(site));
        let (first, rest) = names.split_first()?;
        let (mut modules, rest) = match first.as_str() {
            "crate" | MACRO_CRATE => (vec![own.root], rest),
            "self" | "super" => (vec![own.module], names),
            _ if own.of_crate.edition == 2015 => return None,
            _ if tree.children_named(own.module, first).next().is_some() => (vec![own.module], names),
            _ if library::is_standard_crate(first) => return Some(Vec::new()),
            _ => {
                let crates = self.dependency(site, first);
                let is_known = |it: &Found| {
                    matches!(it.binding.target, Resolution::Dependency(_) | Resolution::Module { .. })
                };
                (!crates.is_empty() && crates.iter().all(is_known))
                    .then(|| (crates.iter().filter_map(Found::module).collect(), rest))?
            }
        };
        for name in rest {
            let step = |module: &SiteId| {
                let inner = match name.as_str() {
                    "self" => vec![*module],
                    "super" => tree.parent_module(*module).into_iter().collect(),
                    _ => tree
                        .children_named(*module, name)
                        .filter(|child| self.site(*child).link == Link::Declared)
                        .collect(),
                };
                (!inner.is_empty()).then_some(inner)
            };
            modules =
                modules.iter().map(step).collect::<Option<Vec<_>>>()?.concat().into_iter().unique().collect();
        }
        Some(modules)
    }
}
