//! What stops a Go file from building, given its package.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::names::{Names, qualifiers_in};
use super::shapes::{self, Shape};
use crate::prover::model::facts::GoFact;
use crate::prover::model::{File, Form, ImportId, ItemRef, Kind, Name};
use crate::prover::paths::{self, TreePath};
use crate::prover::project::go::{Link, Package};

#[derive(Default)]
pub struct Faults {
    /// For each folder, the files that import a package of the tree, by its name.
    importers: RefCell<FxHashMap<String, FxHashMap<String, Vec<TreePath>>>>,
}

fn is_glob_used(names: &Names, file: &Rc<File>, glob: ImportId) -> bool {
    file.all_items().any(|item| {
        let bindings = item.references.iter().flat_map(|used| names.reference(&item, used));
        bindings.flat_map(|binding| binding.route).any(|import| import.id == glob)
    })
}

/// Whether a dot import in the file's package also supplies `word`.
fn is_supplied_by_a_glob(names: &Names, file: &File, word: &str) -> bool {
    let folder = names.packages.folder(paths::folder(&file.path));
    let globs = folder
        .dot_imports
        .iter()
        .filter(|(path, _)| folder.package_of(path) == folder.package_of(&file.path));
    globs
        .flat_map(|(path, source)| names.imported(path, source, &[word.to_owned()]))
        .any(|binding| binding.item().is_some())
}

fn of_imports(names: &Names, file: &Rc<File>) -> Vec<(usize, GoFact)> {
    let used: FxHashSet<ImportId> =
        qualifiers_in(file).into_iter().flat_map(|word| names.imports_named(file, word)).collect();
    let (mut faults, mut seen) = (Vec::new(), FxHashSet::default());
    for (id, import) in
        file.imports.entries().filter(|(_, import)| matches!(import.form, Form::Module | Form::Glob))
    {
        let name = names.name_of(&file.path, import);
        let binds = import.form == Form::Module && name != "_";
        let package = names.packages.project.locate(paths::folder(&file.path), &import.source);
        let fault = if binds && !used.contains(&id) {
            GoFact::UnusedImport(name)
        } else if binds
            && (!seen.insert(name.clone())
                || !names.beside(&file.path, &Name::any(&name), &[], true).is_empty())
        {
            GoFact::ImportNameTaken(name)
        } else if import.form == Form::Glob && !is_glob_used(names, file, id) {
            GoFact::UnusedImport(import.source.clone())
        } else if matches!(package, Package::Folder(_, Link::Unrequired)) {
            GoFact::UnrequiredImport(import.source.clone())
        } else {
            continue;
        };
        faults.push((import.span.start, fault));
    }
    faults
}

/// Whether it is an alias that has methods, of a type that its package does not declare.
fn lends_a_foreign_receiver(names: &Names, alias: &ItemRef) -> bool {
    let Shape::Like(target) = shapes::of(alias) else { return false };
    let has_a_method = |file: Rc<File>| {
        file.all_items().any(|item| {
            item.binds.iter().any(|name| name.owner.as_deref() == Some(alias.word()))
                && names.share_a_package(&item, alias)
        })
    };
    let (side, folder) = (names.packages.side, names.packages.folder(paths::folder(&alias.file.path)));
    let siblings = folder.files.iter().filter(|path| side.spells(path, alias.word()));
    names.reference(alias, target).iter().any(|binding| !binding.route.is_empty())
        && siblings.filter_map(|path| side.file(path).ok()).any(has_a_method)
}

impl Faults {
    pub fn of(&self, names: &Names, file: &Rc<File>) -> Vec<(usize, GoFact)> {
        let mut faults = of_imports(names, file);
        for item in file.all_items() {
            let words = item.binds.iter().filter(|name| name.owner.is_none()).map(|name| &name.word);
            let taken = words.filter(|word| {
                self.is_imported_beside(names, file, word) || is_supplied_by_a_glob(names, file, word)
            });
            faults.extend(taken.map(|word| (item.span.start, GoFact::NamedLikeAnImport(word.clone()))));
            if item.kind == Kind::TypeAlias && lends_a_foreign_receiver(names, &item) {
                faults.push((item.span.start, GoFact::ForeignReceiver));
            }
        }
        faults
    }

    /// Whether another file of the package has an import called `word`.
    fn is_imported_beside(&self, names: &Names, file: &File, word: &str) -> bool {
        let (packages, place) = (&names.packages, paths::folder(&file.path));
        let folder = packages.folder(place);
        // A package need not be named after its folder, and then its importers do not spell its name.
        let list = || {
            let mut by_name: FxHashMap<String, Vec<TreePath>> = FxHashMap::default();
            for path in &folder.files {
                for name in packages
                    .imported_by(path)
                    .iter()
                    .filter_map(|imported| packages.folder(imported).name.clone())
                {
                    by_name.entry(name).or_default().push(path.clone());
                }
            }
            by_name
        };
        let mut importers = self.importers.borrow_mut();
        let importers =
            importers.entry(place.to_owned()).or_insert_with(list).get(word).into_iter().flatten();
        let package = folder.package_of(&file.path);
        let others = folder
            .declaring(package, word)
            .chain(importers)
            .filter(|path| **path != file.path && folder.package_of(path) == package);
        others.filter_map(|path| packages.side.file(path).ok()).any(|other| {
            other
                .imports
                .iter()
                .any(|import| import.form == Form::Module && names.name_of(&other.path, import) == word)
        })
    }
}
