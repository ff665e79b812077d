//! Whether a folder is certain to be on the search path of a file, by how the tree shows that the file is run.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use bstr::ByteSlice;
use ruff_python_stdlib::identifiers::is_identifier;
use rustc_hash::FxHashMap;

use super::habits::Habits;
use super::layout::{Layout, is_test, name_from};
use crate::prover::model::Timing;
use crate::prover::paths::{self, TreePath};

pub struct Trust<'a> {
    pub layout: Layout<'a>,
    pub changed: Rc<BTreeSet<TreePath>>,
    /// Each absolute name that is imported, and each start of one, with whether an untouched file imports it.
    imported: OnceCell<FxHashMap<String, bool>>,
}

/// Whether a test runner sets the search path for it.
pub fn is_among_tests(path: &str) -> bool {
    is_test(path)
        || paths::folder(path).split('/').any(|folder| matches!(folder, "test" | "tests" | "testing"))
}

impl<'a> Trust<'a> {
    pub fn new(layout: Layout<'a>, changed: Rc<BTreeSet<TreePath>>) -> Self {
        Self { layout, changed, imported: OnceCell::new() }
    }

    pub fn is_script(&self, path: &str) -> bool {
        self.layout
            .side
            .bytes(path)
            .is_some_and(|bytes| bytes.starts_with(b"#!") || bytes.contains_str("__main__"))
    }

    fn imported(&self) -> &FxHashMap<String, bool> {
        self.imported.get_or_init(|| {
            let (side, mut names) = (self.layout.side, FxHashMap::<String, bool>::default());
            for (path, _) in
                side.listing().unwrap_or_default().iter().filter(|(path, _)| path.ends_with(".py"))
            {
                let (summary, is_untouched) =
                    (side.summary(path).unwrap_or_default(), !self.changed.contains(path));
                for load in summary.loads.iter().filter(|load| load.timing != Timing::Never) {
                    let outer = load.source.match_indices('.').filter_map(|(at, _)| load.source.get(..at));
                    let inner = load.members.iter().map(|member| format!("{}.{member}", load.source));
                    for name in outer.chain([&*load.source]).map(str::to_owned).chain(inner) {
                        *names.entry(name).or_default() |= is_untouched;
                    }
                }
            }
            names
        })
    }

    /// A spelling that the commit brings in cannot vouch for itself.
    fn is_established(&self, name: &str) -> bool {
        self.imported().get(name) == Some(&true)
    }

    /// What a folder would be called as a namespace package.
    fn names_as_a_namespace(&self, folder: &str) -> Vec<String> {
        let from_projects =
            self.layout.projects_around(folder).map(|project| name_from(&project.folder, folder));
        let from_source = self.layout.source_of(folder).map(|_| self.layout.name_of(folder));
        from_projects.chain(from_source).filter(|name| name.split('.').all(is_identifier)).collect()
    }

    fn is_imported_as_a_namespace(&self, folder: &str) -> bool {
        self.names_as_a_namespace(folder).iter().any(|name| self.imported().contains_key(name))
    }

    /// Whether the files of a folder with no `__init__.py` are modules of a package, and not scripts.
    pub fn is_namespace(&self, folder: &str) -> bool {
        match self.layout.source_of(folder) {
            Some(source) => source.folder != folder || !source.package.is_empty(),
            None if self.layout.project_at(folder).is_some() => false,
            None => self.layout.package_root(folder).is_some() || self.is_imported_as_a_namespace(folder),
        }
    }

    /// Whether `importer` can count on finding the top-level name `first` in `root`.
    pub fn can_count_on(&self, habits: &Habits, importer: &str, root: &str, first: &str) -> bool {
        let (layout, own_folder, target) = (&self.layout, paths::folder(importer), paths::join(root, first));
        let installed = || layout.projects_around(importer).filter(|project| project.is_installed);
        let is_a_source = |folder: &str| {
            installed().any(|project| {
                project.sources.iter().any(|source| source.folder == folder && source.package.is_empty())
            })
        };
        if is_a_source(root) {
            return true;
        }
        // `src.shop` is a second copy of `shop`, and is not there once that is installed.
        if is_a_source(&target) && root != own_folder {
            return self.is_established(first);
        }
        let own_root = layout.package_root(importer).unwrap_or(own_folder);
        // A runner puts only the folder above a test's package on the path, or with `importlib` none.
        let imports_by_path =
            || layout.projects_around(importer).any(|project| project.collection.imports_by_path);
        let is_out_of_sight = match root == own_root {
            true => root == own_folder && layout.project_at(root).is_none() && imports_by_path(),
            false => {
                matches!(first, "test" | "tests")
                    && !layout.has(root, "conftest.py")
                    && (layout.projects_around(importer).any(|project| project.collection.is_configured)
                        || !(layout.is_package(own_folder) || layout.side.spells(importer, "unittest")))
            }
        };
        if is_test(importer) && is_out_of_sight {
            return self.is_established(first);
        }
        if root != own_root {
            return is_among_tests(importer)
                || own_root != own_folder
                || paths::is_under(importer, &target)
                || (installed().any(|project| project.folder == root)
                    && layout.side.folder(&target).is_some())
                || (!self.is_script(importer) && self.is_namespace(own_folder));
        }
        if is_test(importer) || layout.project_at(root).is_some() || layout.has(root, "conftest.py") {
            true
        } else if root == own_folder {
            let is_run_by_name = || {
                let mut names = self.names_as_a_namespace(root).into_iter();
                self.changed.contains(importer)
                    && names.any(|name| habits.runs_as_a_module(&format!("{name}.{}", paths::stem(importer))))
            };
            (self.is_script(importer) || !self.is_namespace(root)) && !is_run_by_name()
        } else {
            // The outermost package may be part of a namespace package.
            layout.source_of(root).is_some_and(|source| source.folder == root && source.package.is_empty())
                || self.names_as_a_namespace(root).is_empty()
                || (self.is_established(first) && !self.is_imported_as_a_namespace(&target))
        }
    }
}
