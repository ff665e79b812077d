//! What a Rust path means: through modules, `use` declarations, globs and privacy.

use std::cell::RefCell;
use std::rc::Rc;

use bstr::ByteSlice;

use super::modules::{Module, Modules};
use crate::prover::model::{
    Access, Binding, Fact, File, Form, ImportRef, ItemId, ItemRef, Kind, Load, Meaning, Name, Reference,
    Resolution, Unknown, through,
};
use crate::prover::resolve::{ChangedPaths, Export, ModuleFacts, Region, Resolver};
use crate::prover::tree::Snapshot;

use super::paths::INCLUDED;
use super::traits;
use crate::prover::limits;
use crate::prover::paths::{self, TreePath};

const STANDARD_MACROS: [&str; 9] = [
    "format!",
    "write!",
    "writeln!",
    "vec!",
    "matches!",
    "assert!",
    "assert_eq!",
    "assert_ne!",
    "unreachable!",
];

pub struct RustResolver<'a> {
    pub side: &'a Snapshot<'a>,
    pub scope: ChangedPaths,
    pub modules: Modules<'a>,
    /// The imports being followed, since modules may re-export each other.
    visiting: RefCell<Vec<ImportRef>>,

    pub known: super::ambient::Known,
}

pub fn home_of(item: &ItemRef) -> Module {
    Module { file: Rc::clone(&item.file), module: item.module.clone() }
}

fn external(names: &[String]) -> Meaning {
    match names {
        [library, _, rest @ ..]
            if library == "std"
                && rest
                    .first()
                    .is_some_and(|name| name.starts_with("Try") && traits::is_in_the_prelude(name)) =>
        {
            Resolution::Builtin(rest[0].clone()).with(&rest[1..])
        }
        [library, name] if library == "std" && name.ends_with('!') => {
            Resolution::Builtin(name.clone()).with(&[])
        }
        _ => Resolution::Dependency(names.join("::")).with(&[]),
    }
}

fn split(path: &str) -> Vec<String> {
    path.split("::")
        .filter(|name| !name.is_empty())
        .map(|name| name.trim_start_matches("r#").to_owned())
        .collect()
}

impl<'a> RustResolver<'a> {
    pub fn new(side: &'a Snapshot<'a>, scope: ChangedPaths) -> Self {
        Self {
            side,
            scope,
            modules: Modules::new(side),
            visiting: RefCell::default(),

            known: Default::default(),
        }
    }

    fn as_binding(&self, module: &Module) -> Meaning {
        Resolution::Module { path: module.file.path.clone(), name: self.modules.name_of(module) }.with(&[])
    }

    /// A path as it is written in `from`. Empty if nothing there binds its first name.
    fn path(&self, from: &Module, names: &[String]) -> Meaning {
        let Some((first, rest)) = names.split_first() else { return Vec::new() };
        match first.as_str() {
            "crate" => self.within(&self.modules.root(from), rest, from),
            "self" | "super" => self.within(from, names, from),
            _ => {
                let own = self.lookup(from, names, from);
                let is_certain = own
                    .iter()
                    .any(|binding| !matches!(binding.target, Resolution::Unknown(Unknown::Glob { .. })));
                match self
                    .modules
                    .library(&from.file.path, first)
                    .filter(|_| !is_certain && !rest.is_empty())
                    .as_deref()
                {
                    Some(root) => self.side.file(root).map_or_else(
                        |_| Resolution::Unknown(Unknown::Unreadable(root.into())).with(rest),
                        |file| self.within(&Module { file, module: String::new() }, rest, from),
                    ),
                    None if !is_certain && !rest.is_empty() && !first.starts_with(char::is_uppercase) => {
                        let is_doubtful = !self.modules.may_depend_on(&from.file.path, first);
                        let assumption =
                            is_doubtful.then(|| Fact::from(format!("`{first}` is a dependency")));
                        external(names)
                            .into_iter()
                            .map(|binding| Binding { assumption: assumption.clone(), ..binding })
                            .collect()
                    }
                    None => own,
                }
            }
        }
    }

    /// The rest of a path, which must be found in `module`.
    fn within(&self, module: &Module, names: &[String], viewer: &Module) -> Meaning {
        let missing = || {
            Resolution::Missing(format!("{}::{}", self.modules.name_of(module), names.join("::"))).with(&[])
        };
        match names.split_first().map(|(first, rest)| (first.as_str(), rest)) {
            None => self.as_binding(module),
            Some(("self", rest)) => self.within(module, rest, viewer),
            Some(("super", rest)) => {
                self.modules.parent(module).map_or_else(missing, |parent| self.within(&parent, rest, viewer))
            }
            Some(_) => Some(self.lookup(module, names, viewer))
                .filter(|found| !found.is_empty())
                .unwrap_or_else(missing),
        }
    }

    /// What `names[0]` means in `module`, as far as `viewer` may see.
    fn lookup(&self, module: &Module, names: &[String], viewer: &Module) -> Meaning {
        let Some((name, rest)) = names.split_first() else { return Vec::new() };
        let is_visible = |rank: Access| self.modules.can_see(viewer, module, rank);
        let items = module.file.items_named(name).map(|id| module.file.item(id)).filter(|item| {
            item.module == module.module
                && (item.kind != Kind::Macro || item.bytes().contains_str("macro_export"))
        });
        // A function and a module may share a name, and only the module can start a path.
        let items = items.filter(|item| {
            let is_another_crates_test = || {
                item.bytes()
                    .lines()
                    .take_while(|line| !line.contains_str(name))
                    .any(|line| line.trim() == b"#[cfg(test)]")
                    && self.modules.root(module) != self.modules.root(viewer)
            };
            (rest.is_empty() || matches!(item.kind, Kind::Type | Kind::Trait))
                && (viewer == module || !is_another_crates_test())
                && is_visible(item.access())
        });
        let mut meaning: Meaning =
            items.map(|item| Binding::to(Resolution::Definition(item), rest)).collect();
        for import in module
            .imports_named(Form::Named, name.trim_end_matches('!'))
            .filter(|import| is_visible(import.access()))
        {
            // In `use vec::vec`, a longer path means the first of the two.
            if rest.is_empty() || split(&import.source).iter().filter(|part| *part == name).count() < 2 {
                meaning.extend(self.through_use(&import, names));
            }
        }
        let is_a_value = rest.is_empty() && !meaning.is_empty();
        for declaration in module
            .imports_named(Form::Declaration, name)
            .filter(|import| !is_a_value && is_visible(import.access()))
        {
            meaning.extend(self.modules.declared_by(&declaration).map_or_else(
                || Resolution::Missing(format!("the file of `mod {name}`")).with(rest),
                |inner| self.within(&inner, rest, viewer),
            ));
        }
        if meaning.is_empty() {
            meaning = module
                .imports(Form::Glob)
                .filter(|glob| is_visible(glob.access()))
                .flat_map(|glob| self.through_glob(&glob, names))
                .collect();
            // A glob that also had the name would make it ambiguous, as it would a standard macro.
            let is_a_guess =
                |binding: &Binding| matches!(binding.target, Resolution::Unknown(Unknown::Glob { .. }));
            if meaning.iter().any(|binding| binding.item().is_some())
                || STANDARD_MACROS.contains(&name.as_str())
            {
                meaning.retain(|binding| !is_a_guess(binding));
            }
        }
        // A macro at the top of a module may define any type that it is given.
        let may_define = |item: &ItemRef| {
            item.is_pinned
                && item.module == module.module
                && item.tokens.iter().any(|token| item.file.text(token.span()) == name.as_bytes())
        };
        if meaning.is_empty()
            && (rest.is_empty() || name.starts_with(char::is_uppercase))
            && !name.ends_with('!')
            && !traits::is_in_the_prelude(name)
        {
            meaning.extend(
                module
                    .file
                    .all_items()
                    .find(may_define)
                    .map(|item| Binding::to(Resolution::Definition(item), names)),
            );
        }
        meaning
    }

    fn following(&self, import: &ImportRef, resolve: impl FnOnce() -> Meaning) -> Meaning {
        if self.visiting.borrow().contains(import) || self.visiting.borrow().len() > limits::IMPORT_HOPS {
            return Vec::new();
        }
        self.visiting.borrow_mut().push(import.clone());
        let meaning = resolve();
        self.visiting.borrow_mut().pop();
        meaning
    }

    fn through_use(&self, import: &ImportRef, names: &[String]) -> Meaning {
        self.following(import, || self.follow_use(import, names))
    }

    fn through_glob(&self, glob: &ImportRef, names: &[String]) -> Meaning {
        self.following(glob, || self.follow_glob(glob, names))
    }

    fn follow_use(&self, import: &ImportRef, names: &[String]) -> Meaning {
        let mut path = split(&import.source);
        path.last_mut().filter(|_| names[0].ends_with('!')).into_iter().for_each(|last| last.push('!'));
        path.extend_from_slice(&names[1..]);
        let is_from_outside =
            import.source.starts_with("::") && self.modules.library(&import.file.path, &path[0]).is_none();
        let mut meaning =
            if is_from_outside { external(&path) } else { self.path(&Module::around(import), &path) };
        // `use name;` passes on the macro of that name.
        if let [name] = path.as_slice() {
            let definition = self.textual_macro(
                &Module::around(import),
                &format!("{}!", name.trim_end_matches('!')),
                import.span.start,
            );
            meaning = definition.map_or(meaning, |definition| Resolution::Definition(definition).with(&[]));
        }
        // `use` of a macro from this crate has no `!`, and is found by where it stands.
        let is_other_namespace = names[0].ends_with('!')
            && meaning.iter().all(|binding| matches!(binding.target, Resolution::Missing(_)));
        through(
            import,
            if is_other_namespace {
                Vec::new()
            } else if meaning.is_empty() {
                Resolution::Dependency(path.join("::")).with(&[])
            } else {
                meaning
            },
        )
    }

    pub fn modules_at(&self, glob: &ImportRef) -> (Meaning, Vec<Module>) {
        let source = self.path(&Module::around(glob), &split(&glob.source));
        let module = |binding: &Binding| {
            let Resolution::Module { path, name } = &binding.target else { return None };
            let file = self.side.file(path).ok()?;
            let top = self.modules.name_of(&Module { file: Rc::clone(&file), module: String::new() });
            Some(Module { file, module: name.strip_prefix(&top)?.trim_start_matches("::").to_owned() })
        };
        let modules = source.iter().filter_map(module).collect();
        (source, modules)
    }

    fn follow_glob(&self, glob: &ImportRef, names: &[String]) -> Meaning {
        let (source, modules) = self.modules_at(glob);
        let mut meaning: Meaning =
            modules.iter().flat_map(|module| self.lookup(module, names, &Module::around(glob))).collect();
        let variants = source.iter().filter_map(Binding::item).filter(|item| {
            item.bytes().contains_str(&names[0])
                && item.word() != names[0]
                && names[0].starts_with(char::is_uppercase)
        });
        meaning.extend(variants.map(|item| Binding::to(Resolution::Definition(item.clone()), names)));
        if source.iter().all(|binding| {
            matches!(
                binding.target,
                Resolution::Dependency(_)
                    | Resolution::Missing(_)
                    | Resolution::Unknown(Unknown::Unreadable(_))
            )
        }) {
            meaning.push(Binding::to(
                Resolution::Unknown(Unknown::Glob { glob: glob.source.clone(), name: names[0].clone() }),
                &names[1..],
            ));
        }
        through(glob, meaning)
    }

    fn macro_in_scope(&self, user: &ItemRef, name: &str) -> Option<ItemRef> {
        let mut limit = user.span.start + usize::from(user.kind == Kind::Macro);
        self.modules.lineage(&home_of(user)).into_iter().find_map(|module| {
            let found = self.textual_macro(&module, name, limit);
            limit = self.modules.declaration(&module).map_or(0, |declaration| declaration.span.start);
            found
        })
    }

    /// Adds what the bodies of the macros in `meaning` mean where `user` calls them.
    fn expanded(&self, user: &ItemRef, mut meaning: Meaning) -> Meaning {
        let mut macros: Vec<ItemRef> = meaning
            .iter()
            .filter_map(Binding::item)
            .filter(|item| item.kind == Kind::Macro)
            .cloned()
            .collect();
        let mut done = 0;
        while let Some(definition) = macros.get(done).cloned() {
            for inner in definition
                .references
                .iter()
                .filter(|inner| !matches!(inner.path[0].as_str(), "crate" | INCLUDED))
            {
                match self.macro_in_scope(user, &inner.path[0]).filter(|_| inner.path[0].ends_with('!')) {
                    Some(nested) if macros.contains(&nested) => {}
                    Some(nested) => {
                        meaning.push(Binding::to(Resolution::Definition(nested.clone()), &[]));
                        macros.push(nested);
                    }
                    None => meaning.extend(self.path(&home_of(user), &inner.path)),
                }
            }
            done += 1;
        }
        meaning
    }

    /// A `macro_rules!` macro is in scope from its definition on, into modules declared later.
    fn textual_macro(&self, module: &Module, name: &str, limit: usize) -> Option<ItemRef> {
        let defined = module
            .file
            .items_named(name)
            .map(|id| module.file.item(id))
            .filter(|item| item.module == module.module);
        let opened = module.imports(Form::Declaration).filter(|declaration| {
            declaration.conditions.iter().any(|condition| condition.to_string().contains("macro_use"))
        });
        let inherited = opened.filter_map(|declaration| {
            let inner = self.modules.declared_by(&declaration)?;
            Some((declaration.span.start, inner.file.items_named(name).last().map(|id| inner.file.item(id))?))
        });
        let latest = defined
            .map(|item| (item.span.start, item))
            .chain(inherited)
            .filter(|(start, _)| *start < limit)
            .max_by_key(|(start, _)| *start);
        latest.map(|(_, item)| item)
    }
}

impl RustResolver<'_> {
    /// A macro counts once for each module that is declared after it, and so sees it.
    fn own_exports(&self, file: &Rc<File>) -> Vec<(String, bool)> {
        let mut names: Vec<String> = file.top_level_names().map(|name| name.word.clone()).collect();
        let declarations: Vec<ImportRef> =
            file.all_imports().filter(|import| import.form == Form::Declaration).collect();
        names.extend(declarations.iter().map(|declaration| declaration.name.clone()));
        let opened = declarations.iter().filter(|declaration| {
            declaration.conditions.iter().any(|condition| condition.to_string().contains("macro_use"))
        });
        let inherited = opened.filter_map(|declaration| {
            Some((Some(declaration.span.start), self.modules.declared_by(declaration)?.file))
        });
        for (start, home) in inherited.chain([(None, Rc::clone(file))]) {
            for definition in home.items.iter().filter(|item| item.kind == Kind::Macro) {
                let later = declarations
                    .iter()
                    .filter(|module| module.span.start > start.unwrap_or(definition.span.start));
                names.extend(later.map(|module| format!("{}.{}", module.name, definition.word())));
            }
        }
        names.into_iter().map(|name| (name, true)).collect()
    }

    fn own_conditions(&self, item: &ItemRef) -> Vec<String> {
        self.conditions_of(item)
    }

    fn own_faults(&self, file: &Rc<File>) -> Vec<(usize, String)> {
        self.faults_in(file)
    }
}

impl Resolver for RustResolver<'_> {
    fn reference(&self, user: &ItemRef, reference: &Reference) -> Meaning {
        let (home, names) = (home_of(user), reference.path.as_slice());
        match names {
            [marker, relative] if marker == INCLUDED => {
                let place = paths::follow(paths::folder(&user.file.path), relative).unwrap_or_default();
                return if self.side.entry(&place).is_some() {
                    Resolution::place(&place)
                } else {
                    Resolution::Missing(place)
                }
                .with(&[]);
            }
            [name] if name.ends_with('!') => {
                if let Some(definition) = self.macro_in_scope(user, name) {
                    return self.expanded(user, Resolution::Definition(definition).with(&[]));
                }
            }
            _ => {}
        }
        let local = reference.local_imports.iter().map(|index| user.file.import(*index));
        let mut meaning: Meaning = local
            .flat_map(|import| {
                if import.form == Form::Glob {
                    self.through_glob(&import, names)
                } else {
                    self.through_use(&import, names)
                }
            })
            .collect();
        if meaning.iter().all(|binding| matches!(binding.target, Resolution::Unknown(Unknown::Glob { .. }))) {
            let is_textual = matches!(names, [name] if name.ends_with('!'));
            meaning.extend(
                self.path(&home, names)
                    .into_iter()
                    .filter(|binding| !is_textual || !binding.route.is_empty()),
            );
        }
        if meaning.is_empty() {
            Resolution::Builtin(names[0].clone()).with(&names[1..])
        } else {
            self.expanded(user, meaning)
        }
    }

    /// An item shadows nothing that it does not collide with, so only its own module's items count.
    fn binding(&self, file: &Rc<File>, _container: Option<ItemId>, name: &Name) -> Meaning {
        let name = name.word.as_str();
        let module = Module { file: Rc::clone(file), module: String::new() };
        if file.items_named(name).next().is_none() {
            self.lookup(&module, &[name.to_owned()], &module)
        } else {
            Vec::new()
        }
    }

    fn import(&self, import: &ImportRef) -> Meaning {
        match import.form {
            Form::Named => self.through_use(import, std::slice::from_ref(&import.name)),
            Form::Glob => self.modules_at(import).0,
            Form::Declaration => self
                .modules
                .file_of(import)
                .map_or_else(
                    || Resolution::Missing(format!("the file of `mod {}`", import.name)),
                    |path| Resolution::place(&path),
                )
                .with(&[]),
            _ => Vec::new(),
        }
    }

    /// A path in a doc link or a doctest.
    fn spelling(&self, context: &str, text: &str) -> Option<(TreePath, Meaning)> {
        let (file, mut names) =
            (self.side.file(context).ok().filter(|_| context.ends_with(".rs"))?, split(text));
        let home = Module { file, module: String::new() };
        let manifest = self.modules.manifest_of(context).replace("-", "_");
        let first = names.first_mut().filter(|_| text.contains("::"))?;
        if manifest.contains_str(format!("name = \"{first}\"")) {
            *first = "crate".to_owned();
        }
        let meaning = self.path(&home, &names);
        Some((meaning.first()?.path()?.clone(), meaning))
    }

    fn ambient(&self, item: &ItemRef) -> Meaning {
        self.unnamed_needs(item)
    }

    fn load(&self, path: &str, load: &Load) -> Meaning {
        let Ok(file) = self.side.file(path) else { return Vec::new() };
        let is_it = |import: &ImportRef| {
            import.span.start == load.offset
                && import.source == load.source
                && matches!(import.form, Form::Glob | Form::Declaration)
        };
        let imports: Vec<ImportRef> = file.all_imports().filter(is_it).collect();
        let places = imports
            .iter()
            .flat_map(|import| self.import(import))
            .filter_map(|binding| binding.path().cloned());
        places.flat_map(|path| Resolution::place(&path).with(&[])).collect()
    }

    fn conditions(&self, item: &ItemRef) -> Vec<Fact> {
        self.own_conditions(item).into_iter().map(Fact::from).collect()
    }

    fn faults(&self, file: &Rc<File>) -> Vec<(usize, Fact)> {
        self.own_faults(file).into_iter().map(|(offset, what)| (offset, what.into())).collect()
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

    fn origin(&self, _import: &ImportRef) -> Meaning {
        Vec::new()
    }

    fn without_import(&self, _file: &Rc<File>, _word: &str) -> Meaning {
        Vec::new()
    }

    fn module(&self, path: &str) -> ModuleFacts {
        ModuleFacts { name: path.to_owned(), loaded_first: Vec::new(), unreadable_manifest: None }
    }

    fn audience(&self, _path: &str, _access: Access) -> Region {
        Region::Everywhere
    }

    fn is_named_by(&self, _path: &str, _user: &str, _text: &[u8]) -> bool {
        false
    }

    fn initialised_before(&self, _item: &ItemRef) -> Vec<ItemRef> {
        Vec::new()
    }

    fn project_faults(&self) -> Vec<(TreePath, Fact)> {
        Vec::new()
    }
}
