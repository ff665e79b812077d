//! Follows a name through definitions, imports, re-exports and packages.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;

use bstr::ByteSlice;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::dependency;
use super::export_list::EXPORT_LIST;
use crate::prover::limits;
use crate::prover::model::facts::PythonFact;
use crate::prover::model::{
    Binding, Fact, File, Form, ImportRef, ItemRef, Load, Meaning, Resolution, Role, Timing, Unknown, through,
};
use crate::prover::paths::{self, TreePath};
use crate::prover::project::python::{Found, Module, Modules, first_name, is_standard};
use crate::prover::resolve::ChangedPaths;
use crate::prover::tree::Snapshot;

/// The files that one look-up may visit. Globs that part and meet again multiply the ways to a name.
const MOST_VISITS: usize = 20_000;

/// All the names of a module, as one value.
pub const MEMBERS: &str = "__dict__";

pub struct Lookup<'a> {
    pub side: &'a Snapshot<'a>,
    pub modules: Modules<'a>,
    pub stored: Stored,
    /// The look-ups under way, since modules may re-export each other's names.
    visiting: RefCell<Vec<(TreePath, String)>>,
    visits: Cell<usize>,
    export_lists: RefCell<FxHashMap<TreePath, Option<Rc<FxHashSet<String>>>>>,
    loaded: RefCell<FxHashMap<TreePath, Rc<[TreePath]>>>,
    closures: RefCell<FxHashMap<TreePath, Rc<FxHashSet<TreePath>>>>,
}

/// What is known of the modules that code stores. Each table goes by a module's last name.
#[derive(Default)]
pub struct Stored {
    /// The files that spell the name of a changed module. One search finds them for all.
    pub spellers: OnceCell<FxHashMap<String, Vec<TreePath>>>,
    pub answers: RefCell<FxHashMap<String, bool>>,
}

/// One look-up, from the file that makes it.
#[derive(Clone, Copy)]
pub struct Query<'q> {
    pub user: &'q Rc<File>,
    /// The last name is assigned to, so an import of it is not followed.
    pub is_write: bool,
}

impl<'q> Query<'q> {
    pub fn by(user: &'q Rc<File>) -> Self {
        Self { user, is_write: false }
    }
}

/// The module that a file is.
pub fn module_of(path: &TreePath) -> Module {
    let folder = (paths::stem(path) == "__init__").then(|| paths::folder(path).to_owned());
    Module { file: Some(path.clone()), folder }
}

pub fn through_members(item: ItemRef, names: &[String]) -> Meaning {
    let members = |(name, rest): (&String, &[String])| -> Meaning {
        let members = item.file.members_named(Some(item.id), name);
        members.flat_map(|member| through_members(item.file.item(member), rest)).collect()
    };
    let found = names.split_first().map(members).filter(|found| !found.is_empty());
    found.unwrap_or_else(|| Resolution::Definition(item).with(names))
}

/// `import a.b` and `import a.c` both bind `a`, but `a.b.f` relies on the first alone.
pub fn closest(mut imports: Vec<ImportRef>, names: &[String]) -> Vec<ImportRef> {
    let reach = |import: &ImportRef| {
        (import.form == Form::Module && import.member.is_empty())
            .then(|| shared_prefix(&import.source, names))
    };
    let furthest = imports.iter().filter_map(reach).max();
    imports.retain(|import| reach(import).is_none() || reach(import) == furthest);
    imports
}

fn shared_prefix(dotted: &str, names: &[String]) -> usize {
    dotted.split('.').zip(names).take_while(|(one, other)| one == other).count()
}

fn unknown(source: &str, context: String) -> Resolution {
    Resolution::Unknown(Unknown::Import { specifier: source.to_owned(), context })
}

fn assuming(assumption: Option<PythonFact>, mut meaning: Meaning) -> Meaning {
    for binding in meaning.iter_mut().filter(|binding| binding.assumption.is_none()) {
        binding.assumption = assumption.clone().map(Fact::from);
    }
    meaning
}

impl<'a> Lookup<'a> {
    pub fn new(side: &'a Snapshot<'a>, changed: ChangedPaths) -> Self {
        let modules = Modules::new(side, changed);
        let (stored, visiting, visits, export_lists, loaded, closures) = Default::default();
        Self { side, modules, stored, visiting, visits, export_lists, loaded, closures }
    }

    pub fn module(&self, module: &Module, rest: &[String]) -> Meaning {
        Resolution::Module { name: self.modules.layout().name_of(&module.path()), path: module.path() }
            .with(rest)
    }

    /// The module that `source` means in the file at `importer`.
    pub fn found(&self, importer: &str, source: &str) -> Meaning {
        match self.modules.find(importer, source) {
            Found::Module(module, assumption) => assuming(assumption, self.module(&module, &[])),
            Found::Missing(name) => Resolution::Missing(name).with(&[]),
            Found::Dependency => Resolution::Dependency(source.to_owned()).with(&[]),
            Found::Unknown { context, .. } => unknown(source, context).with(&[]),
        }
    }

    fn export_list(&self, file: &File) -> Option<Rc<FxHashSet<String>>> {
        let read = || {
            let listed = file.imports.iter().filter(|import| import.form == Form::Export);
            let has_one = file.imports.iter().any(|import| import.form == Form::ExportList);
            has_one.then(|| Rc::new(listed.map(|export| export.name.clone()).collect()))
        };
        self.export_lists.borrow_mut().entry(file.path.clone()).or_insert_with(read).clone()
    }

    /// Whether a glob takes the name. With a computed `__all__`, any name may be in it.
    pub fn is_starred(&self, file: &File, name: &str) -> bool {
        match self.export_list(file) {
            // It is outlined as an item, but is still inside a function.
            _ if file.members_named(None, name).any(|id| file.items[id].is_hoisted) => false,
            Some(listed) => listed.contains(name),
            None => !name.starts_with('_') || (!name.starts_with("__") && file.binds(EXPORT_LIST)),
        }
    }

    /// A file's own names, and those that its globs bring in.
    pub fn provided_by(&self, own: &Rc<File>) -> BTreeSet<String> {
        let (mut names, mut pending) = (BTreeSet::new(), vec![Rc::clone(own)]);
        let mut seen = FxHashSet::from_iter([own.path.clone()]);
        while let Some(file) = pending.pop() {
            let listed =
                file.imports.iter().filter(|import| import.form == Form::Export).map(|export| &*export.name);
            // A package provides the submodules that it loads.
            let (loaded, folder) = (self.loaded_at_once(&file.path), file.path.strip_suffix("__init__.py"));
            let submodules =
                loaded.iter().filter_map(|path| path.strip_prefix(folder?)?.split(['/', '.']).next());
            let provided = file.top_level_names().map(|name| &*name.word).chain(listed).chain(submodules);
            let is_taken = |name: &&str| file.path == own.path || self.is_starred(&file, name);
            names.extend(provided.filter(is_taken).map(str::to_owned));
            for glob in file.imports_named("") {
                if let Found::Module(Module { file: Some(path), .. }, _) =
                    self.modules.find(&file.path, &file.imports[glob].source)
                    && seen.insert(path.clone())
                {
                    pending.extend(self.side.file(&path));
                }
            }
        }
        names
    }

    /// The bindings of the first name that start before `limit`, and whether one is certain to apply.
    fn in_file(&self, file: &Rc<File>, names: &[String], limit: usize, query: Query) -> (Meaning, bool) {
        let Some((name, rest)) = names.split_first() else { return Default::default() };
        let (key, depth) = ((file.path.clone(), name.clone()), self.visiting.borrow().len());
        if self.visiting.borrow().contains(&key) {
            return Default::default();
        }
        self.visits.set(if depth == 0 { 0 } else { self.visits.get() + 1 });
        if depth > limits::IMPORT_HOPS || self.visits.get() > MOST_VISITS {
            return (Resolution::unreadable(query.user.path.clone()).with(names), true);
        }
        self.visiting.borrow_mut().push(key);
        let (mut found, mut certain_from): (Vec<(usize, Meaning)>, _) = (Vec::new(), None);
        for item in
            file.members_named(None, name).map(|id| file.item(id)).filter(|item| item.span.start < limit)
        {
            certain_from = certain_from.max((item.role != Role::Statement).then_some(item.span.start));
            found.push((item.span.start, through_members(item, rest)));
        }
        let imports = |word: &str| {
            file.imports_named(word)
                .map(|id| file.import(id))
                .filter(|import| import.span.start < limit)
                .collect()
        };
        for import in closest(imports(name), names) {
            certain_from =
                certain_from.max((import.is_certain && !import.is_type_only).then_some(import.span.start));
            found.push((import.span.start, self.through_import(&import, names, query)));
        }
        let is_bound = !found.is_empty();
        for glob in imports("").iter().filter(|glob| Some(glob.span.start) > certain_from) {
            found.push((glob.span.start, self.through_import(glob, names, query)));
        }
        self.visiting.borrow_mut().pop();
        found.sort_by_key(|(start, _)| *start);
        let meaning: Meaning = found.into_iter().flat_map(|(_, meaning)| meaning).collect();
        let is_supplied = meaning.iter().any(|binding| !matches!(binding.target, Resolution::Unknown(_)));
        (meaning, is_bound || is_supplied)
    }

    /// The first name is the one that the import binds.
    pub fn through_import(&self, import: &ImportRef, names: &[String], query: Query) -> Meaning {
        let (importer, Some((name, rest))) = (&import.file.path, names.split_first()) else {
            return Vec::new();
        };
        let (source, inner) = match import.form {
            Form::Named => (import.source.clone(), [std::slice::from_ref(&import.member), rest].concat()),
            Form::Module if import.member.is_empty() => {
                let split = names.split_at_checked(shared_prefix(&import.source, names).max(1));
                split.map(|(module, inner)| (module.join("."), inner.to_vec())).unwrap_or_default()
            }
            Form::Module => (import.source.clone(), rest.to_vec()),
            _ => (import.source.clone(), names.to_vec()),
        };
        let is_glob = import.form == Form::Glob;
        let mut meaning = match self.modules.find(importer, &source) {
            Found::Module(module, assumption) if is_glob => {
                assuming(assumption, self.through_glob(&module, names, query))
            }
            Found::Module(module, assumption) => {
                let query = Query { is_write: query.is_write && !rest.is_empty(), ..query };
                let loader = (import.form == Form::Named).then_some(&**importer);
                let mut meaning = self.in_module(&module, &inner, loader, query);
                let is_spelled_out = import.form == Form::Module && import.member.is_empty();
                let outer = source.rmatch_indices('.').filter_map(|(dot, _)| source.get(..dot));
                for name in
                    [&*source].into_iter().chain(outer).filter(|name| is_spelled_out && name.contains('.'))
                {
                    if let Found::Module(submodule, _) = self.modules.find(importer, name) {
                        self.await_module(&submodule, &mut meaning);
                    }
                }
                meaning.extend(
                    (import.form == Form::Module)
                        .then(|| self.hiders_of(importer, &source, query))
                        .into_iter()
                        .flatten(),
                );
                assuming(assumption, meaning)
            }
            _ if is_glob && name.starts_with("__") => Vec::new(),
            Found::Missing(name) => Resolution::Missing(name).with(&inner),
            Found::Unknown { context, .. } => unknown(&source, context).with(&inner),
            Found::Dependency if is_glob && dependency::leaves_built_in(&source, name) => Vec::new(),
            Found::Dependency if is_glob => Resolution::hidden(source, name).with(rest),
            // `import a.b as c` is `from a import b as c`.
            Found::Dependency
                if import.form == Form::Module
                    && let Some((package, last)) = import.member.rsplit_once('.') =>
            {
                dependency::named(package, &[&[last.to_owned()], rest].concat(), true).with(&[])
            }
            Found::Dependency => {
                // Nothing shows whether a name of an outside package is a submodule, which only `from` would load.
                let attribute = inner
                    .first()
                    .filter(|_| import.form == Form::Module && !is_standard(first_name(&source)));
                let assumption = attribute.map(|name| {
                    PythonFact::ImportedElsewhere(format!("{source}.{name}, if that is a module"))
                });
                assuming(assumption, dependency::named(&source, &inner, import.form == Form::Named).with(&[]))
            }
        };
        for binding in &mut meaning {
            // The value was copied unless the import stopped at a module on the way to it.
            let names_a_module = import.form == Form::Module
                || binding.rest.len() < rest.len()
                || matches!(binding.target, Resolution::Module { .. });
            binding.is_copy |= !names_a_module && !matches!(binding.target, Resolution::Dependency(_));
        }
        through(import, meaning)
    }

    /// `import a.b` takes `b` from `a`, which may have bound that name to something else since.
    pub fn hiders_of(&self, importer: &str, dotted: &str, query: Query) -> Meaning {
        let in_its_package = |(dot, _): (usize, &str)| {
            let (package, name) = (dotted.get(..dot)?, first_name(dotted.get(dot + 1..)?));
            let Found::Module(Module { file: Some(path), .. }, _) = self.modules.find(importer, package)
            else {
                return None;
            };
            self.side.bytes(&path).filter(|bytes| bytes.contains_str(name))?;
            Some(self.in_file(&self.side.file(&path).ok()?, &[name.to_owned()], usize::MAX, query).0)
        };
        let found = dotted.match_indices('.').filter_map(in_its_package).flatten();
        found
            .filter(|it| it.item().is_some())
            .map(|it| Binding { rest: vec![dotted.to_owned()], ..it })
            .collect()
    }

    fn through_glob(&self, module: &Module, names: &[String], query: Query) -> Meaning {
        let Some((path, name)) = module.file.as_ref().zip(names.first()) else { return Vec::new() };
        match self.side.file(path) {
            Ok(file) if !self.is_starred(&file, name) => Vec::new(),
            Ok(file) if self.export_list(&file).is_some() => self.in_module(module, names, Some(path), query),
            Ok(file) => self.in_file_or_package(&file, names, usize::MAX, query).0,
            Err(_) => Resolution::unreadable(path.clone()).with(names),
        }
    }

    /// In a package's own file, each submodule that the file loads is a name too. Any other becomes one when it is
    /// loaded, in place of what is built in or from outside.
    fn in_file_or_package(
        &self,
        file: &Rc<File>,
        names: &[String],
        limit: usize,
        query: Query,
    ) -> (Meaning, bool) {
        let ((mut meaning, is_bound), own) = (self.in_file(file, names, limit, query), module_of(&file.path));
        let child = |name: &String| self.modules.layout().child(own.folder.as_deref()?, name);
        let is_from_outside = meaning.iter().all(|binding| binding.path().is_none());
        let Some((submodule, rest)) = names
            .split_first()
            .filter(|_| !is_bound || is_from_outside)
            .and_then(|(name, rest)| Some((child(name)?, rest)))
        else {
            return (meaning, is_bound);
        };
        let is_loaded = !is_bound && self.loads(&file.path, &submodule);
        match is_loaded {
            true => meaning.extend(self.in_module(&submodule, rest, None, query)),
            false if query.user.path == file.path => meaning.extend(self.module(&submodule, rest)),
            false => {}
        }
        (meaning, is_bound || is_loaded)
    }

    /// `loader` is a file whose `from … import` loads a submodule that it names, as an attribute does not.
    pub fn in_module(
        &self,
        module: &Module,
        names: &[String],
        loader: Option<&str>,
        query: Query,
    ) -> Meaning {
        let Some((name, rest)) = names.split_first().filter(|(name, _)| *name != MEMBERS) else {
            return self.module(module, &[]);
        };
        let layout = self.modules.layout();
        let submodule = module.folder.as_deref().and_then(|folder| layout.child(folder, name));
        let may_bind_it = |path: &&TreePath| {
            submodule.is_none()
                || self.side.bytes(path).is_none_or(|bytes| bytes.contains_str(name) || bytes.contains(&b'*'))
        };
        let (mut meaning, mut is_implicit) = (Vec::new(), name.starts_with("__"));
        if let Some(path) = module.file.as_ref().filter(may_bind_it) {
            let Ok(file) = self.side.file(path) else {
                return Resolution::unreadable(path.clone()).with(names);
            };
            if query.is_write && rest.is_empty() && file.members_named(None, name).next().is_none() {
                return self.module(module, names);
            }
            let is_bound;
            (meaning, is_bound) = self.in_file(&file, names, usize::MAX, query);
            if is_bound {
                // Loading a submodule rebinds its name in the package.
                let rival = submodule
                    .filter(|rival| !meaning.iter().any(|binding| binding.path() == Some(&rival.path())));
                meaning.extend(rival.into_iter().flat_map(|rival| self.module(&rival, rest)));
                return meaning;
            }
            is_implicit |= file.rebound.contains(name);
        }
        let Some(submodule) = submodule else {
            if is_implicit {
                // The list is its entries, so it is not the same once one has left.
                let file = module
                    .file
                    .as_ref()
                    .filter(|_| name == EXPORT_LIST)
                    .and_then(|path| self.side.file(path).ok());
                let listed =
                    file.iter().flat_map(|file| &file.imports).filter(|import| import.form == Form::Export);
                let names: Vec<String> =
                    names.iter().chain(listed.map(|export| &export.name).sorted()).cloned().collect();
                meaning.extend(self.module(module, &names));
            } else if meaning.is_empty() {
                meaning =
                    Resolution::Missing(format!("{}.{name}", layout.name_of(&module.path()))).with(rest);
            }
            return meaning;
        };
        let mut inner = self.in_module(&submodule, rest, None, query);
        if loader.is_none() {
            self.await_module(&submodule, &mut inner);
        }
        if loader.is_none() && !self.is_loaded(&submodule, module, query.user) {
            let assumption = PythonFact::ImportedElsewhere(layout.name_of(&submodule.path()));
            inner
                .iter_mut()
                .for_each(|binding: &mut Binding| binding.assumption = Some(assumption.clone().into()));
        }
        assuming(loader.and_then(|loader| self.modules.unless_installed(loader, &submodule)), inner)
    }

    /// A submodule is an attribute of its package only once it has loaded. Of several on the way to a name, the
    /// outermost that loads anything is the last to finish.
    fn await_module(&self, submodule: &Module, meaning: &mut Meaning) {
        if let Some(path) = submodule.file.as_ref().filter(|path| !self.loaded_at_once(path).is_empty()) {
            meaning.iter_mut().for_each(|binding| binding.awaits = Some((path.clone(), usize::MAX)));
        }
    }

    /// Whether `user` or the parent package loads `submodule`, or something inside it.
    fn is_loaded(&self, submodule: &Module, parent: &Module, user: &File) -> bool {
        submodule.holds(&user.path)
            || [&user.path].into_iter().chain(&parent.file).any(|path| self.loads(path, submodule))
            || (parent.file.iter().chain([&user.path]))
                .any(|path| self.loaded_with(path).contains(&submodule.path()))
    }

    fn loads(&self, path: &TreePath, module: &Module) -> bool {
        self.loaded_at_once(path).iter().any(|loaded| module.holds(loaded))
    }

    /// A module-level name as code in the user's file sees it.
    pub fn global(&self, names: &[String], limit: usize, query: Query) -> Meaning {
        let (file, Some((name, rest))) = (query.user, names.split_first()) else { return Vec::new() };
        let (mut meaning, is_bound) = self.in_file_or_package(file, names, limit, query);
        // `global x` makes x this module's own, whether or not the module defines or imports it.
        if file.rebound.contains(name) && file.members_named(None, name).next().is_none() {
            meaning.extend(self.module(&module_of(&file.path), names));
        } else if !is_bound {
            meaning.extend(Resolution::Builtin(name.clone()).with(rest));
        }
        meaning
    }

    /// What a load of the file at `path` asks for, in the order in which it runs.
    pub fn load(&self, path: &str, load: &Load) -> Meaning {
        let (named, assumption) = match self.modules.find(path, &load.source) {
            Found::Module(module, assumption) => (vec![module], assumption),
            Found::Unknown { candidates, .. } => (candidates, None),
            Found::Missing(_) | Found::Dependency => return self.found(path, &load.source),
        };
        let top = first_name(&load.source);
        let package = match (load.members.is_empty() && !load.is_glob && !top.is_empty())
            .then(|| self.modules.find(path, top))
        {
            Some(Found::Module(package, _)) if top != load.source => Some(package),
            _ => None,
        };
        let child = |(module, member): (&Module, &String)| {
            self.modules.layout().child(module.folder.as_deref()?, member)
        };
        let submodules = named.iter().cartesian_product(&load.members).filter_map(child);
        let modules = package.into_iter().chain(named.clone()).chain(submodules);
        assuming(assumption, modules.flat_map(|module| Resolution::place(&module.path()).with(&[])).collect())
    }

    /// All that has loaded, or begun to, once the file at `path` has.
    pub fn loaded_with(&self, path: &TreePath) -> Rc<FxHashSet<TreePath>> {
        let find = || {
            let (mut found, mut pending) = (FxHashSet::default(), vec![path.clone()]);
            while let Some(next) = pending.pop() {
                if found.insert(next.clone()) {
                    pending.extend(self.loaded_at_once(&next).iter().cloned());
                    let packages = paths::ancestors(&next).map(|folder| paths::join(folder, "__init__.py"));
                    pending.extend(packages.filter(|init| self.side.has_file(init)).map(TreePath::from));
                }
            }
            Rc::new(found)
        };
        Rc::clone(self.closures.borrow_mut().entry(path.clone()).or_insert_with(find))
    }

    /// The modules that a file asks for while it loads.
    pub fn loaded_at_once(&self, path: &TreePath) -> Rc<[TreePath]> {
        let find = || {
            let summary = self.side.summary(path).unwrap_or_default();
            let loads = summary.loads.iter().filter(|load| load.timing == Timing::Load);
            loads
                .flat_map(|load| self.load(path, load))
                .filter_map(|binding| binding.path().cloned())
                .collect()
        };
        Rc::clone(self.loaded.borrow_mut().entry(path.clone()).or_insert_with(find))
    }
}
