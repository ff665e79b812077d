//! What a Python name means: through scopes, imports, re-exports and packages.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use super::modules::{Found, Module, Modules, first_name};
use crate::prover::limits;
use crate::prover::model::{
    Access, Binding, Fact, File, Form, ImportRef, ItemId, ItemRef, Kind, Load, Meaning, Name, Reference,
    Resolution, Role, Timing, Unknown,
};
use crate::prover::paths::{self, TreePath};
use crate::prover::resolve::{ChangedPaths, Export, ModuleFacts, Region, Resolver};
use crate::prover::tree::Snapshot;

/// A name that no code can spell, which means the folder of the file that uses it.
pub const OWN_PACKAGE: &str = ".";

pub struct PythonResolver<'a> {
    side: &'a Snapshot<'a>,
    modules: Modules<'a>,
    /// The look-ups under way, since modules may re-export each other's names.
    visiting: RefCell<Vec<(TreePath, String)>>,
}

/// One look-up, from the file that makes it.
#[derive(Clone, Copy)]
struct Query<'q> {
    user: &'q Rc<File>,
    /// The last name is assigned to, so an import of it is not followed.
    is_write: bool,
}

fn split(dotted: &str) -> Vec<String> {
    dotted.split('.').map(str::to_owned).collect()
}

fn shared_prefix(dotted: &str, names: &[String]) -> usize {
    dotted.split('.').zip(names).take_while(|(one, other)| one == other).count()
}

fn has_export_list(file: &File) -> bool {
    file.imports.iter().any(|import| import.form == Form::ExportList)
}

/// With a computed `__all__`, any name may be in it.
fn is_starred(file: &File, name: &str) -> bool {
    if has_export_list(file) {
        return file.imports.iter().any(|import| import.form == Form::Export && import.name == name);
    }
    !name.starts_with('_') || (!name.starts_with("__") && file.items_named("__all__").next().is_some())
}

impl<'a> PythonResolver<'a> {
    pub fn new(side: &'a Snapshot<'a>, _changed: ChangedPaths) -> Self {
        Self { side, modules: Modules::new(side), visiting: RefCell::default() }
    }

    fn module_binding(&self, module: &Module, rest: &[String]) -> Binding {
        Binding::to(
            Resolution::Module { name: self.modules.name_of(&module.path()), path: module.path() },
            rest,
        )
    }

    fn through_members(item: ItemRef, names: &[String]) -> Meaning {
        let members: Vec<ItemId> = names
            .first()
            .map(|name| item.file.members_named(Some(item.id), name).collect())
            .unwrap_or_default();
        if members.is_empty() {
            return vec![Binding::to(Resolution::Definition(item), names)];
        }
        members
            .into_iter()
            .flat_map(|member| Self::through_members(item.file.item(member), &names[1..]))
            .collect()
    }

    /// The bindings of `names[0]` that start before `limit`, and whether one is certain to apply.
    fn in_file(&self, file: &Rc<File>, names: &[String], limit: usize, query: Query) -> (Meaning, bool) {
        let Some((name, rest)) = names.split_first() else { return Default::default() };
        let key = (file.path.clone(), name.clone());
        if self.visiting.borrow().contains(&key) {
            return Default::default();
        }
        if self.visiting.borrow().len() > limits::IMPORT_HOPS {
            return (
                vec![Binding::to(Resolution::Unknown(Unknown::Unreadable(file.path.clone())), names)],
                true,
            );
        }
        self.visiting.borrow_mut().push(key);
        let mut found: Vec<(usize, Meaning)> = Vec::new();
        let mut certain_from = None;
        for item in file
            .members_named(None, name)
            .map(|index| file.item(index))
            .filter(|item| item.span.start < limit)
        {
            certain_from = certain_from.max((item.role != Role::Statement).then_some(item.span.start));
            found.push((item.span.start, Self::through_members(item, rest)));
        }
        let imports =
            file.imports_named(name).map(|id| file.import(id)).filter(|import| import.span.start < limit);
        for import in closest(imports.collect(), names) {
            certain_from =
                certain_from.max((import.is_certain && !import.is_type_only).then_some(import.span.start));
            found.push((import.span.start, self.through_import(&import, names, query)));
        }
        let is_bound = !found.is_empty();
        let globs = file.imports_named("").map(|id| file.import(id));
        for glob in globs.filter(|glob| {
            glob.span.start < limit && Some(glob.span.start) > certain_from && !name.starts_with("__")
        }) {
            found.push((glob.span.start, self.through_import(&glob, names, query)));
        }
        self.visiting.borrow_mut().pop();
        found.sort_by_key(|(start, _)| *start);
        let meaning: Meaning = found.into_iter().flat_map(|(_, meaning)| meaning).collect();
        let is_supplied = meaning.iter().any(|binding| {
            !matches!(
                binding.target,
                Resolution::Unknown(Unknown::Glob { .. }) | Resolution::Unknown(Unknown::Unreadable(_))
            )
        });
        (meaning, is_bound || is_supplied)
    }

    /// `names[0]` is the name that the import binds.
    fn through_import(&self, import: &ImportRef, names: &[String], query: Query) -> Meaning {
        let (importer, rest) = (&import.file.path, names.get(1..).unwrap_or_default());
        let joined = |head: Vec<String>| [head.as_slice(), rest].concat();
        let (source, inner) = match import.form {
            Form::Named => (import.source.clone(), joined(vec![import.member.clone()])),
            Form::Module if import.member.is_empty() => {
                let length = shared_prefix(&import.source, names).max(1);
                (names[..length].join("."), names[length..].to_vec())
            }
            Form::Module => (import.source.clone(), rest.to_vec()),
            _ => (import.source.clone(), names.to_vec()),
        };
        let mut meaning = match self.modules.find(importer, &source) {
            Found::Missing(name) => vec![Binding::to(Resolution::Missing(name), &inner)],
            Found::External if import.form == Form::Glob => {
                vec![Binding::to(
                    Resolution::Unknown(Unknown::Glob { glob: source, name: names[0].clone() }),
                    rest,
                )]
            }
            Found::External => vec![Binding::to(external(&source, &inner), &[])],
            Found::Module(module, assumption) => {
                let mut meaning = match import.form {
                    Form::Glob => self.through_glob(&module, &inner, query),
                    form => self.in_module(
                        &module,
                        &inner,
                        form == Form::Named,
                        Query { is_write: query.is_write && !rest.is_empty(), ..query },
                    ),
                };
                meaning.iter_mut().for_each(|binding| {
                    binding.assumption = binding.assumption.take().or(assumption.clone())
                });
                meaning
            }
        };
        for binding in &mut meaning {
            // The value was copied unless the import stopped at a module on the way to it.
            let names_a_module = import.form == Form::Module
                || binding.rest.len() < rest.len()
                || matches!(binding.target, Resolution::Module { .. });
            binding.is_copy |= !names_a_module && !matches!(binding.target, Resolution::Dependency(_));
            binding.route.insert(0, import.clone());
        }
        meaning
    }

    fn through_glob(&self, module: &Module, names: &[String], query: Query) -> Meaning {
        let Some(path) = &module.file else { return Vec::new() };
        match self.side.file(path).ok() {
            Some(file) if !is_starred(&file, &names[0]) => Vec::new(),
            Some(file) if has_export_list(&file) => self.in_module(module, names, true, query),
            Some(file) => self.in_file(&file, names, usize::MAX, query).0,
            None => vec![Binding::to(Resolution::Unknown(Unknown::Unreadable(path.clone())), names)],
        }
    }

    /// `from … import` loads a submodule that it names; an attribute does not.
    fn in_module(&self, module: &Module, names: &[String], loads_submodule: bool, query: Query) -> Meaning {
        let Some((name, rest)) = names.split_first() else { return vec![self.module_binding(module, &[])] };
        let submodule = module.folder.as_deref().and_then(|folder| self.modules.child(folder, name));
        let mut meaning = Vec::new();
        if let Some(path) = &module.file {
            let spells_it = || {
                self.side
                    .bytes(path)
                    .is_none_or(|bytes| bstr::ByteSlice::contains_str(&*bytes, name) || bytes.contains(&b'*'))
            };
            match (submodule.is_none() || spells_it()).then(|| self.side.file(path).ok()) {
                Some(Some(file))
                    if query.is_write
                        && rest.is_empty()
                        && file.members_named(None, name).next().is_none() =>
                {
                    return vec![self.module_binding(module, names)];
                }
                Some(Some(file)) => match self.in_file(&file, names, usize::MAX, query) {
                    (mut bound, true) => {
                        // Loading a submodule rebinds its name in the package.
                        let rival = submodule.filter(|rival| {
                            !bound.iter().any(|binding| binding.path() == Some(&rival.path()))
                        });
                        bound.extend(rival.map(|rival| self.module_binding(&rival, rest)));
                        return bound;
                    }
                    (possible, false) => meaning = possible,
                },
                Some(None) if submodule.is_none() => {
                    return vec![Binding::to(Resolution::Unknown(Unknown::Unreadable(path.clone())), names)];
                }
                _ => {}
            }
        }
        let Some(submodule) = submodule else {
            let is_implicit = name.starts_with("__")
                || module
                    .file
                    .as_ref()
                    .and_then(|path| self.side.file(path).ok())
                    .is_some_and(|file| file.rebound.contains(name));
            let missing = || {
                Binding::to(
                    Resolution::Missing(format!("{}.{name}", self.modules.name_of(&module.path()))),
                    rest,
                )
            };
            meaning.extend(if is_implicit {
                Some(self.module_binding(module, names))
            } else {
                meaning.is_empty().then(missing)
            });
            return meaning;
        };
        let mut inner = self.in_module(&submodule, rest, false, query);
        if !loads_submodule && !self.is_loaded(&submodule, module, query.user) {
            let assumption: Fact =
                format!("something else imports {}", self.modules.name_of(&submodule.path())).into();
            inner.iter_mut().for_each(|binding| binding.assumption = Some(assumption.clone()));
        }
        inner
    }

    /// Whether `user` or the parent package imports `submodule`, or something inside it.
    fn is_loaded(&self, submodule: &Module, parent: &Module, user: &File) -> bool {
        let is_it = |path: &TreePath| {
            *path == submodule.path()
                || submodule.folder.as_ref().is_some_and(|folder| paths::is_under(path, folder))
        };
        let loads_it = |path: &str| self.loaded_at_once(path).iter().any(is_it);
        is_it(&user.path) || loads_it(&user.path) || parent.file.as_ref().is_some_and(|path| loads_it(path))
    }

    /// A module-level name as code in `file` sees it.
    fn global(&self, file: &Rc<File>, names: &[String], limit: usize, query: Query) -> Meaning {
        let (mut meaning, is_bound) = self.in_file(file, names, limit, query);
        // `global x` makes x this module's own, whether or not the module defines or imports it.
        if file.rebound.contains(&names[0]) && file.members_named(None, &names[0]).next().is_none() {
            meaning.push(self.module_binding(&Module { file: Some(file.path.clone()), folder: None }, names));
        } else if !is_bound {
            meaning.push(Binding::to(Resolution::Builtin(names[0].clone()), &names[1..]));
        }
        meaning
    }

    fn found(&self, importer: &str, source: &str) -> Meaning {
        vec![match self.modules.find(importer, source) {
            Found::Module(module, assumption) => Binding { assumption, ..self.module_binding(&module, &[]) },
            Found::Missing(name) => Binding::to(Resolution::Missing(name), &[]),
            Found::External => Binding::to(Resolution::Dependency(source.to_owned()), &[]),
        }]
    }

    fn loaded_at_once(&self, path: &str) -> Vec<TreePath> {
        let summary = self.side.summary(path).unwrap_or_default();
        summary
            .loads
            .iter()
            .filter(|load| load.timing == Timing::Load)
            .flat_map(|load| self.own_loaded_by(path, load))
            .collect()
    }

    fn collect_exports(
        &self,
        file: &Rc<File>,
        is_own: bool,
        seen: &mut Vec<TreePath>,
        names: &mut BTreeSet<String>,
    ) {
        seen.push(file.path.clone());
        let listed = file
            .imports
            .iter()
            .filter(|import| import.form == Form::Export)
            .map(|import| import.name.as_str());
        names.extend(
            file.top_level_names()
                .map(|name| name.word.as_str())
                .chain(listed)
                .filter(|name| is_own || is_starred(file, name))
                .map(str::to_owned),
        );
        for glob in file.imports_named("") {
            if let Found::Module(Module { file: Some(path), .. }, _) =
                self.modules.find(&file.path, &file.imports[glob].source)
                && !seen.contains(&path)
                && let Ok(inner) = self.side.file(&path)
            {
                self.collect_exports(&inner, false, seen, names);
            }
        }
    }
}

/// The module that was imported is kept apart, since `xml.dom` is not there after `import xml`.
fn external(module: &str, names: &[String]) -> Resolution {
    match module.strip_prefix("os.path") {
        Some("") => external("os", &[&["path".to_owned()], names].concat()),
        _ => Resolution::Dependency(format!("{module}\t{}", names.join("."))),
    }
}

/// `import a.b` and `import a.c` both bind `a`, but `a.b.f` relies on the first alone.
fn closest(mut imports: Vec<ImportRef>, names: &[String]) -> Vec<ImportRef> {
    let reach = |import: &ImportRef| {
        (import.form == Form::Module && import.member.is_empty())
            .then(|| shared_prefix(&import.source, names))
    };
    let furthest = imports.iter().filter_map(reach).max();
    imports.retain(|import| reach(import).is_none() || reach(import) == furthest);
    imports
}

impl PythonResolver<'_> {
    fn own_exports(&self, file: &Rc<File>) -> Vec<(String, bool)> {
        let mut names = BTreeSet::new();
        self.collect_exports(file, true, &mut Vec::new(), &mut names);
        // A package provides the submodules that it loads.
        let loaded = self.loaded_at_once(&file.path);
        let inner =
            loaded.iter().filter_map(|path| path.strip_prefix(file.path.strip_suffix("__init__.py")?));
        names.extend(inner.filter_map(|path| path.split(['/', '.']).next()).map(str::to_owned));
        names.into_iter().map(|name| (name.clone(), is_starred(file, &name))).collect()
    }

    fn own_conditions(&self, item: &ItemRef) -> Vec<String> {
        item.file.path.ends_with(".pyi").then(|| "a stub file".to_owned()).into_iter().collect()
    }

    fn own_loaded_by(&self, path: &str, load: &Load) -> Vec<TreePath> {
        let module = |source: &str| match self.modules.find(path, source) {
            Found::Module(module, _) => Some(module),
            _ => None,
        };
        let Some(named) = module(&load.source) else { return Vec::new() };
        let package = load.members.is_empty().then(|| module(first_name(&load.source))).flatten();
        let submodules =
            load.members.iter().filter_map(|member| self.modules.child(named.folder.as_deref()?, member));
        package
            .into_iter()
            .chain([named.clone()])
            .chain(submodules)
            .filter_map(|module| module.file)
            .collect()
    }

    fn own_loaded_first(&self, path: &str) -> Vec<TreePath> {
        let packages = paths::ancestors(path)
            .filter(|folder| !folder.is_empty())
            .map(|folder| paths::join(folder, "__init__.py"));
        packages.filter(|init| init != path && self.side.has_file(init)).take(1).map(TreePath::from).collect()
    }
}

impl Resolver for PythonResolver<'_> {
    fn reference(&self, user: &ItemRef, reference: &Reference) -> Meaning {
        let (file, names) = (&user.file, reference.path.as_slice());
        let query = Query { user: file, is_write: reference.is_write };
        let Some((name, rest)) = names.split_first() else { return Vec::new() };
        if let Some((path, index)) = &reference.fixed {
            return self
                .side
                .file(path)
                .map(|file| Self::through_members(file.item(*index), &[]))
                .unwrap_or_default();
        }
        if name == OWN_PACKAGE {
            return self.found(&file.path, OWN_PACKAGE);
        }
        if !reference.local_imports.is_empty() {
            let imports =
                closest(reference.local_imports.iter().map(|index| file.import(*index)).collect(), names);
            return imports.iter().flat_map(|import| self.through_import(import, names, query)).collect();
        }
        let mut meaning = Vec::new();
        if let Some(class) = user.container().filter(|_| reference.sees_members) {
            // In a method, this is `self.name` for a static method.
            if reference.timing == Timing::Call {
                return Self::through_members(class, rest);
            }
            let earlier = file.members_named(Some(class.id), name).filter(|member| *member < user.id);
            meaning.extend(earlier.flat_map(|member| Self::through_members(file.item(member), rest)));
            // An annotation alone binds nothing, and an assignment may read the name that it binds.
            if meaning.iter().filter_map(Binding::item).any(|member| member.role != Role::Field) {
                return meaning;
            }
        }
        let outermost = &file.items[file.outermost(user.id)];
        let limit = match reference.timing {
            Timing::Load
                if outermost.role == Role::Statement || outermost.kind == Kind::ConditionalImport =>
            {
                outermost.span.end
            }
            Timing::Load => outermost.span.start,
            Timing::Call | Timing::Never => usize::MAX,
        };
        meaning.extend(self.global(file, names, limit, query));
        meaning
    }

    fn binding(&self, file: &Rc<File>, container: Option<ItemId>, name: &Name) -> Meaning {
        let name = name.word.as_str();
        let names = [name.to_owned()];
        match container {
            Some(class) => Self::through_members(file.item(class), &names),
            None => self.global(file, &names, usize::MAX, Query { user: file, is_write: false }),
        }
    }

    fn import(&self, import: &ImportRef) -> Meaning {
        let (file, names) = (&import.file, [import.name.clone()]);
        let query = Query { user: file, is_write: false };
        match import.form {
            Form::Named => self.through_import(import, &names, query),
            Form::Module | Form::Glob => self.origin(import),
            Form::Export => {
                let folder =
                    (paths::stem(&file.path) == "__init__").then(|| paths::folder(&file.path).to_owned());
                self.in_module(&Module { file: Some(file.path.clone()), folder }, &names, true, query)
            }
            _ => Vec::new(),
        }
    }

    fn origin(&self, import: &ImportRef) -> Meaning {
        match import.form {
            Form::Named | Form::Module | Form::Glob => self.found(&import.file.path, &import.source),
            _ => Vec::new(),
        }
    }

    fn spelling(&self, context: &str, text: &str) -> Option<(TreePath, Meaning)> {
        let names = split(&text.replacen(':', ".", 1));
        let is_name =
            |name: &String| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_');
        // In `core.py`, the ending is no attribute.
        if names.len() < 2 || !names.iter().all(is_name) || names.last()? == "py" {
            return None;
        }
        let find = |length: usize| match self.modules.find(context, &names[..length].join(".")) {
            Found::Module(module, _) => Some((module, &names[length..])),
            _ => None,
        };
        let (module, rest) = (1..=names.len()).rev().find_map(find)?;
        let meaning = match module.file.as_ref().and_then(|path| self.side.file(path).ok()) {
            Some(file) => self.in_module(&module, rest, true, Query { user: &file, is_write: false }),
            None if rest.is_empty() => vec![self.module_binding(&module, &[])],
            None => vec![Binding::to(Resolution::Missing(text.to_owned()), &[])],
        };
        Some((module.path(), meaning))
    }

    fn load(&self, path: &str, load: &Load) -> Meaning {
        let files = self.own_loaded_by(path, load);
        if files.is_empty() {
            self.found(path, &load.source)
        } else {
            files.iter().flat_map(|file| Resolution::place(file).with(&[])).collect()
        }
    }

    fn module(&self, path: &str) -> ModuleFacts {
        ModuleFacts {
            name: self.modules.name_of(path),
            loaded_first: self.own_loaded_first(path),
            unreadable_manifest: None,
        }
    }

    fn conditions(&self, item: &ItemRef) -> Vec<Fact> {
        self.own_conditions(item).into_iter().map(Fact::from).collect()
    }

    fn exports(&self, file: &Rc<File>) -> Vec<Export> {
        self.own_exports(file)
            .into_iter()
            .map(|(word, is_taken_by_globs)| Export {
                is_taken_by_globs,
                is_unspelled: word.starts_with('<'),
                name: Name::any(word),
            })
            .collect()
    }

    fn without_import(&self, _file: &Rc<File>, _word: &str) -> Meaning {
        Vec::new()
    }

    fn audience(&self, _path: &str, _access: Access) -> Region {
        Region::Everywhere
    }

    fn is_named_by(&self, _path: &str, _user: &str, _text: &[u8]) -> bool {
        false
    }

    fn ambient(&self, _item: &ItemRef) -> Meaning {
        Vec::new()
    }

    fn initialised_before(&self, _item: &ItemRef) -> Vec<ItemRef> {
        Vec::new()
    }

    fn faults(&self, _file: &Rc<File>) -> Vec<(usize, Fact)> {
        Vec::new()
    }

    fn project_faults(&self) -> Vec<(TreePath, Fact)> {
        Vec::new()
    }
}
