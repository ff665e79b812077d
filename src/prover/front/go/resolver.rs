//! Answers the checker's questions about Go code.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::embeds::embedded;
use super::faults::Faults;
use super::hashes;
use super::names::Names;
use super::needs::Needs;
use super::packages::Packages;
use super::renaming::GoRenaming;
use crate::prover::model::facts::GoFact;
use crate::prover::model::{
    Access, Binding, Fact, File, Form, ImportRef, ItemId, ItemRef, Load, Meaning, Name, Purpose, Reference,
};
use crate::prover::paths::{self, TreePath};
use crate::prover::project::go::name_conditions;
use crate::prover::resolve::{
    ChangedPaths, DroppedImport, Export, ModuleFacts, Reach, Region, Renaming, Resolver, Spellers,
};
use crate::prover::tree::Snapshot;

pub struct GoResolver<'a> {
    names: Names<'a>,
    needs: Needs,
    faults: Faults,
    file_conditions: RefCell<FxHashMap<TreePath, Vec<Fact>>>,
}

impl<'a> GoResolver<'a> {
    pub fn new(side: &'a Snapshot<'a>, changed: ChangedPaths) -> Self {
        let (needs, faults, file_conditions) = Default::default();
        Self { names: Names::new(Packages::new(side, changed)), needs, faults, file_conditions }
    }
}

impl Resolver for GoResolver<'_> {
    fn reference(&self, user: &ItemRef, reference: &Reference) -> Meaning {
        self.names.reference(user, reference)
    }

    fn binding(&self, file: &Rc<File>, _container: Option<ItemId>, name: &Name) -> Meaning {
        self.names.beside(&file.path, name, &[], true)
    }

    fn import(&self, import: &ImportRef) -> Meaning {
        match import.form {
            Form::Module | Form::Glob => {
                self.names.package(&import.file.path, &import.source, import.name == "_")
            }
            _ => Vec::new(),
        }
    }

    fn origin(&self, _import: &ImportRef) -> Meaning {
        Vec::new()
    }

    fn without_import(&self, _file: &Rc<File>, _word: &str) -> Meaning {
        Vec::new()
    }

    fn load(&self, path: &str, load: &Load) -> Meaning {
        if load.is_embedded {
            embedded(self.names.packages.side, paths::folder(path), &load.source)
        } else {
            self.names.package(path, &load.source, true)
        }
    }

    fn exports(&self, file: &Rc<File>) -> Vec<Export> {
        file.items.iter().flat_map(|item| &item.binds).cloned().map(Export::of).collect()
    }

    fn module(&self, path: &str) -> ModuleFacts {
        let unreadable_manifest = self.names.packages.project.unreadable_manifest(paths::folder(path));
        ModuleFacts {
            name: path.to_owned(),
            loaded_first: Vec::new(),
            set_up_by: Vec::new(),
            unreadable_manifest,
        }
    }

    fn audience(&self, path: &str, access: Access) -> Region {
        match access {
            Access::Public => Region::Everywhere,
            _ => Region::FoldersNamed(paths::name(paths::folder(path)).to_owned()),
        }
    }

    fn spelling(&self, context: &str, text: &str) -> Option<(TreePath, Meaning)> {
        self.names.spelling(context, text)
    }

    fn is_named_by(&self, _path: &str, _user: &str, _text: &[u8]) -> bool {
        false
    }

    fn conditions(&self, item: &ItemRef) -> Vec<Fact> {
        let (path, packages) = (&item.file.path, &self.names.packages);
        let folder = packages.folder(paths::folder(path));
        let find = || {
            let faults = [
                folder.has_an_odd_clause(path).then_some(GoFact::OddPackageName),
                packages.is_in_a_cycle(path).then_some(GoFact::ImportCycle),
            ];
            let facts =
                name_conditions(path).into_iter().chain(packages.project.settings(paths::folder(path)));
            facts.chain(faults.into_iter().flatten()).map(Fact::from).collect()
        };
        let mut conditions =
            self.file_conditions.borrow_mut().entry(path.clone()).or_insert_with(find).clone();
        conditions.retain(|fact| *fact != Fact::Go(GoFact::TestFile) || self.names.shows_its_test_file(item));
        let is_entry = item.binds == [Name::any("main")] && folder.package_of(path) == "main";
        conditions.extend(is_entry.then(|| GoFact::ProgramEntry.into()));
        conditions
    }

    fn ambient(&self, item: &ItemRef) -> Meaning {
        self.needs.of(&self.names, item)
    }

    fn weigh(&self, item: &ItemRef, need: &Binding, _reach: Reach) -> Option<Binding> {
        self.needs.weigh(&self.names, item, need)
    }

    fn purpose(&self, _item: &ItemRef) -> Option<Purpose> {
        None
    }

    fn borrower_of(&self, dropped: &DroppedImport) -> Option<TreePath> {
        hashes::borrower_of(&self.names, dropped)
    }

    fn renaming<'r>(&'r self, spellers: &'r Spellers<'r>) -> Box<dyn Renaming + 'r> {
        Box::new(GoRenaming::new(&self.names, spellers))
    }

    fn faults(&self, file: &Rc<File>) -> Vec<(usize, Fact)> {
        self.faults.of(&self.names, file).into_iter().map(|(offset, fault)| (offset, fault.into())).collect()
    }

    fn project_faults(&self) -> Vec<(TreePath, Fact)> {
        self.names.packages.project.faults().into_iter().map(|(path, fault)| (path, fault.into())).collect()
    }
}
