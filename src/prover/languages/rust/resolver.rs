//! What a Rust path means: through modules, `use` declarations, globs and privacy.

use std::cell::RefCell;
use std::rc::Rc;

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use super::modules::{Module, Modules};
use super::outliner::rank_of;
use super::paths::INCLUDED;
use super::{scan, traits};
use crate::prover::language::{Depth, Resolver, Scope};
use crate::prover::limits;
use crate::prover::meaning::{Binding, Meaning, Target, through};
use crate::prover::outline::{Form, Reference};
use crate::prover::paths::{self, TreePath};
use crate::prover::snapshot::{File, ImportRef, ItemRef, Snapshot};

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
    pub scope: Rc<Scope>,
    pub modules: Modules<'a>,
    /// The imports being followed, since modules may re-export each other.
    visiting: RefCell<Vec<ImportRef>>,
    public_items: RefCell<FxHashMap<String, FxHashMap<String, bool>>>,
    pub known: super::ambient::Known,
}

pub fn home_of(item: &ItemRef) -> Module {
    Module { file: Rc::clone(&item.file), namespace: item.namespace.clone() }
}

fn external(names: &[String]) -> Meaning {
    match names {
        [library, _, rest @ ..]
            if library == "std"
                && rest
                    .first()
                    .is_some_and(|name| name.starts_with("Try") && traits::is_in_the_prelude(name)) =>
        {
            Target::Free(rest[0].clone()).with(&rest[1..])
        }
        [library, name] if library == "std" && name.ends_with('!') => Target::Free(name.clone()).with(&[]),
        _ => Target::External(names.join("::")).with(&[]),
    }
}

fn split(path: &str) -> Vec<String> {
    path.split("::")
        .filter(|name| !name.is_empty())
        .map(|name| name.trim_start_matches("r#").to_owned())
        .collect()
}

impl<'a> RustResolver<'a> {
    pub fn new(side: &'a Snapshot<'a>, scope: Rc<Scope>) -> Self {
        Self {
            side,
            scope,
            modules: Modules::new(side),
            visiting: RefCell::default(),
            public_items: RefCell::default(),
            known: Default::default(),
        }
    }

    fn as_binding(&self, module: &Module) -> Meaning {
        Target::Module { path: module.file.path.clone(), name: self.modules.name_of(module) }.with(&[])
    }

    /// A path as it is written in `from`. Empty if nothing there binds its first name.
    fn path(&self, from: &Module, names: &[String], depth: Depth) -> Meaning {
        let Some((first, rest)) = names.split_first() else { return Vec::new() };
        match first.as_str() {
            "crate" => self.within(&self.modules.root(from), rest, from, depth),
            "self" | "super" => self.within(from, names, from, depth),
            _ => {
                let own = self.lookup(from, names, from, depth);
                let is_certain = own.iter().any(|binding| !matches!(binding.target, Target::Hidden { .. }));
                match self
                    .modules
                    .library(&from.file.path, first)
                    .filter(|_| !is_certain && !rest.is_empty())
                    .as_deref()
                {
                    Some(root) => self.side.file(root).map_or_else(
                        |_| Target::Unopened(root.into()).with(rest),
                        |file| self.within(&Module { file, namespace: String::new() }, rest, from, depth),
                    ),
                    None if !is_certain && !rest.is_empty() && !first.starts_with(char::is_uppercase) => {
                        let is_doubtful = !self.modules.may_depend_on(&from.file.path, first);
                        let assumption = is_doubtful.then(|| format!("`{first}` is a dependency"));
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
    fn within(&self, module: &Module, names: &[String], viewer: &Module, depth: Depth) -> Meaning {
        let missing =
            || Target::Missing(format!("{}::{}", self.modules.name_of(module), names.join("::"))).with(&[]);
        match names.split_first().map(|(first, rest)| (first.as_str(), rest)) {
            None => self.as_binding(module),
            Some(("self", rest)) => self.within(module, rest, viewer, depth),
            Some(("super", rest)) => self
                .modules
                .parent(module)
                .map_or_else(missing, |parent| self.within(&parent, rest, viewer, depth)),
            Some(_) => Some(self.lookup(module, names, viewer, depth))
                .filter(|found| !found.is_empty())
                .unwrap_or_else(missing),
        }
    }

    /// What `names[0]` means in `module`, as far as `viewer` may see.
    fn lookup(&self, module: &Module, names: &[String], viewer: &Module, depth: Depth) -> Meaning {
        let Some((name, rest)) = names.split_first() else { return Vec::new() };
        let is_visible = |rank: u8| self.modules.can_see(viewer, module, rank);
        let items =
            module.file.items_named(name).iter().map(|index| module.file.item(*index)).filter(|item| {
                item.namespace == module.namespace
                    && (item.label != "macro" || item.bytes().contains_str("macro_export"))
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
            (rest.is_empty() || matches!(item.label, "type" | "trait"))
                && (viewer == module || !is_another_crates_test())
                && is_visible(item.visibilities.first().map_or(3, |own| own.rank))
        });
        let mut meaning: Meaning = items.map(|item| Binding::to(Target::Item(item), rest)).collect();
        for import in module
            .imports_named(Form::Named, name.trim_end_matches('!'))
            .filter(|import| is_visible(rank_of(&import.exposure)))
        {
            // In `use vec::vec`, a longer path means the first of the two.
            if rest.is_empty() || split(&import.source).iter().filter(|part| *part == name).count() < 2 {
                meaning.extend(self.through_use(&import, names, depth));
            }
        }
        let is_a_value = rest.is_empty() && !meaning.is_empty();
        for declaration in module
            .imports_named(Form::Declaration, name)
            .filter(|import| !is_a_value && is_visible(rank_of(&import.exposure)))
        {
            let spared = self
                .modules
                .file_of(&declaration)
                .filter(|path| depth == Depth::Shallow && self.may_leave_unopened(path, rest, viewer));
            meaning.extend(match spared {
                Some(path) => Target::Unopened(path.into()).with(rest),
                None => self.modules.declared_by(&declaration).map_or_else(
                    || Target::Missing(format!("the file of `mod {name}`")).with(rest),
                    |inner| self.within(&inner, rest, viewer, depth),
                ),
            });
        }
        if meaning.is_empty() {
            meaning = module
                .imports(Form::Glob)
                .filter(|glob| is_visible(rank_of(&glob.exposure)))
                .flat_map(|glob| self.through_glob(&glob, names, depth))
                .collect();
            // A glob that also had the name would make it ambiguous, as it would a standard macro.
            let is_a_guess = |binding: &Binding| matches!(binding.target, Target::Hidden { .. });
            if meaning.iter().any(|binding| binding.item().is_some())
                || STANDARD_MACROS.contains(&name.as_str())
            {
                meaning.retain(|binding| !is_a_guess(binding));
            }
        }
        // A macro at the top of a module may define any type that it is given.
        let may_define = |item: &ItemRef| {
            item.is_pinned
                && item.namespace == module.namespace
                && item.tokens.iter().any(|token| item.file.source[token.span()] == *name.as_bytes())
        };
        if meaning.is_empty()
            && (rest.is_empty() || name.starts_with(char::is_uppercase))
            && !name.ends_with('!')
            && !traits::is_in_the_prelude(name)
        {
            meaning.extend(
                module.file.all_items().find(may_define).map(|item| Binding::to(Target::Item(item), names)),
            );
        }
        meaning
    }

    /// Code that moved may lose its access to a private item, so it must be seen to be public.
    fn may_leave_unopened(&self, path: &str, names: &[String], viewer: &Module) -> bool {
        names.last().is_some_and(|last| !last.ends_with('!'))
            && self.scope.spares(path, names)
            && (!self.scope.paths.contains(&viewer.file.path) || self.is_plainly_public(path, names))
    }

    /// Whether the text of a file alone shows `names` to start with a public item that is no trait.
    pub fn is_plainly_public(&self, path: &str, names: &[String]) -> bool {
        let find = || scan::public_items(&self.side.bytes(path).unwrap_or_default());
        let mut known = self.public_items.borrow_mut();
        let is_a_type =
            names.first().and_then(|name| known.entry(path.to_owned()).or_insert_with(find).get(name));
        is_a_type.is_some_and(|is_a_type| *is_a_type || names.len() == 1)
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

    fn through_use(&self, import: &ImportRef, names: &[String], depth: Depth) -> Meaning {
        self.following(import, || self.follow_use(import, names, depth))
    }

    fn through_glob(&self, glob: &ImportRef, names: &[String], depth: Depth) -> Meaning {
        self.following(glob, || self.follow_glob(glob, names, depth))
    }

    fn follow_use(&self, import: &ImportRef, names: &[String], depth: Depth) -> Meaning {
        let mut path = split(&import.source);
        path.last_mut().filter(|_| names[0].ends_with('!')).into_iter().for_each(|last| last.push('!'));
        path.extend_from_slice(&names[1..]);
        let is_from_outside =
            import.source.starts_with("::") && self.modules.library(&import.file.path, &path[0]).is_none();
        let mut meaning =
            if is_from_outside { external(&path) } else { self.path(&Module::around(import), &path, depth) };
        // `use name;` passes on the macro of that name.
        if let [name] = path.as_slice() {
            let definition = self.textual_macro(
                &Module::around(import),
                &format!("{}!", name.trim_end_matches('!')),
                import.span.start,
            );
            meaning = definition.map_or(meaning, |definition| Target::Item(definition).with(&[]));
        }
        // `use` of a macro from this crate has no `!`, and is found by where it stands.
        let is_other_namespace = names[0].ends_with('!')
            && meaning.iter().all(|binding| matches!(binding.target, Target::Missing(_)));
        through(
            import,
            if is_other_namespace {
                Vec::new()
            } else if meaning.is_empty() {
                Target::External(path.join("::")).with(&[])
            } else {
                meaning
            },
        )
    }

    pub fn modules_at(&self, glob: &ImportRef) -> (Meaning, Vec<Module>) {
        let source = self.path(&Module::around(glob), &split(&glob.source), Depth::Full);
        let module = |binding: &Binding| {
            let Target::Module { path, name } = &binding.target else { return None };
            let file = self.side.file(path).ok()?;
            let top = self.modules.name_of(&Module { file: Rc::clone(&file), namespace: String::new() });
            Some(Module { file, namespace: name.strip_prefix(&top)?.trim_start_matches("::").to_owned() })
        };
        let modules = source.iter().filter_map(module).collect();
        (source, modules)
    }

    fn follow_glob(&self, glob: &ImportRef, names: &[String], depth: Depth) -> Meaning {
        let (source, modules) = self.modules_at(glob);
        let mut meaning: Meaning = modules
            .iter()
            .flat_map(|module| self.lookup(module, names, &Module::around(glob), depth))
            .collect();
        let variants = source.iter().filter_map(Binding::item).filter(|item| {
            item.bytes().contains_str(&names[0])
                && item.binds[0] != names[0]
                && names[0].starts_with(char::is_uppercase)
        });
        meaning.extend(variants.map(|item| Binding::to(Target::Item(item.clone()), names)));
        if source.iter().all(|binding| {
            matches!(binding.target, Target::External(_) | Target::Missing(_) | Target::Unopened(_))
        }) {
            meaning.push(Binding::to(
                Target::Hidden { glob: glob.source.clone(), name: names[0].clone() },
                &names[1..],
            ));
        }
        through(glob, meaning)
    }

    fn macro_in_scope(&self, user: &ItemRef, name: &str) -> Option<ItemRef> {
        let mut limit = user.span.start + usize::from(user.label == "macro");
        self.modules.lineage(&home_of(user)).into_iter().find_map(|module| {
            let found = self.textual_macro(&module, name, limit);
            limit = self.modules.declaration(&module).map_or(0, |declaration| declaration.span.start);
            found
        })
    }

    /// Adds what the bodies of the macros in `meaning` mean where `user` calls them.
    fn expanded(&self, user: &ItemRef, mut meaning: Meaning, depth: Depth) -> Meaning {
        let mut macros: Vec<ItemRef> =
            meaning.iter().filter_map(Binding::item).filter(|item| item.label == "macro").cloned().collect();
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
                        meaning.push(Binding::to(Target::Item(nested.clone()), &[]));
                        macros.push(nested);
                    }
                    None => meaning.extend(self.path(&home_of(user), &inner.path, depth)),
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
            .iter()
            .map(|index| module.file.item(*index))
            .filter(|item| item.namespace == module.namespace);
        let opened = module
            .imports(Form::Declaration)
            .filter(|declaration| declaration.condition.contains("macro_use"));
        let inherited = opened.filter_map(|declaration| {
            let inner = self.modules.declared_by(&declaration)?;
            Some((
                declaration.span.start,
                inner.file.items_named(name).last().map(|index| inner.file.item(*index))?,
            ))
        });
        let latest = defined
            .map(|item| (item.span.start, item))
            .chain(inherited)
            .filter(|(start, _)| *start < limit)
            .max_by_key(|(start, _)| *start);
        latest.map(|(_, item)| item)
    }
}

impl Resolver for RustResolver<'_> {
    fn reference(&self, user: &ItemRef, reference: &Reference, depth: Depth) -> Meaning {
        let (home, names) = (home_of(user), reference.path.as_slice());
        match names {
            [marker, relative] if marker == INCLUDED => {
                let place = paths::follow(paths::folder(&user.file.path), relative).unwrap_or_default();
                return if self.side.entry(&place).is_some() {
                    Target::place(&place)
                } else {
                    Target::Missing(place)
                }
                .with(&[]);
            }
            [name] if name.ends_with('!') => {
                if let Some(definition) = self.macro_in_scope(user, name) {
                    return self.expanded(user, Target::Item(definition).with(&[]), depth);
                }
            }
            _ => {}
        }
        let local = reference.local_imports.iter().map(|index| user.file.import(*index));
        let mut meaning: Meaning = local
            .flat_map(|import| {
                if import.form == Form::Glob {
                    self.through_glob(&import, names, depth)
                } else {
                    self.through_use(&import, names, depth)
                }
            })
            .collect();
        if meaning.iter().all(|binding| matches!(binding.target, Target::Hidden { .. })) {
            let is_textual = matches!(names, [name] if name.ends_with('!'));
            meaning.extend(
                self.path(&home, names, depth)
                    .into_iter()
                    .filter(|binding| !is_textual || !binding.route.is_empty()),
            );
        }
        if meaning.is_empty() {
            Target::Free(names[0].clone()).with(&names[1..])
        } else {
            self.expanded(user, meaning, depth)
        }
    }

    /// An item shadows nothing that it does not collide with, so only its own module's items count.
    fn binding(&self, file: &Rc<File>, _container: Option<usize>, name: &str, depth: Depth) -> Meaning {
        let module = Module { file: Rc::clone(file), namespace: String::new() };
        if file.items_named(name).is_empty() {
            self.lookup(&module, &[name.to_owned()], &module, depth)
        } else {
            Vec::new()
        }
    }

    fn import(&self, import: &ImportRef, depth: Depth) -> Meaning {
        match import.form {
            Form::Named => self.through_use(import, std::slice::from_ref(&import.name), depth),
            Form::Glob => self.modules_at(import).0,
            Form::Declaration => self
                .modules
                .file_of(import)
                .map_or_else(
                    || Target::Missing(format!("the file of `mod {}`", import.name)),
                    |path| Target::place(&path),
                )
                .with(&[]),
            _ => Vec::new(),
        }
    }

    fn conditions(&self, item: &ItemRef) -> Vec<String> {
        self.conditions_of(item)
    }

    fn faults(&self, file: &Rc<File>) -> Vec<(usize, String)> {
        self.faults_in(file)
    }

    /// A macro counts once for each module that is declared after it, and so sees it.
    fn exports(&self, file: &Rc<File>) -> Vec<(String, bool)> {
        let mut names: Vec<String> = file.top_level_names().map(str::to_owned).collect();
        let declarations: Vec<ImportRef> =
            file.all_imports().filter(|import| import.form == Form::Declaration).collect();
        names.extend(declarations.iter().map(|declaration| declaration.name.clone()));
        let opened = declarations.iter().filter(|declaration| declaration.condition.contains("macro_use"));
        let inherited = opened.filter_map(|declaration| {
            Some((Some(declaration.span.start), self.modules.declared_by(declaration)?.file))
        });
        for (start, home) in inherited.chain([(None, Rc::clone(file))]) {
            for definition in home.items.iter().filter(|item| item.label == "macro") {
                let later = declarations
                    .iter()
                    .filter(|module| module.span.start > start.unwrap_or(definition.span.start));
                names.extend(later.map(|module| format!("{}.{}", module.name, definition.binds.concat())));
            }
        }
        names.into_iter().map(|name| (name, true)).collect()
    }

    /// A path in a doc link or a doctest.
    fn spelling(&self, context: &str, text: &str) -> Option<(TreePath, Meaning)> {
        let (file, mut names) =
            (self.side.file(context).ok().filter(|_| context.ends_with(".rs"))?, split(text));
        let home = Module { file, namespace: String::new() };
        let manifest = self.modules.manifest_of(context).replace("-", "_");
        let first = names.first_mut().filter(|_| text.contains("::"))?;
        if manifest.contains_str(format!("name = \"{first}\"")) {
            *first = "crate".to_owned();
        }
        let meaning = self.path(&home, &names, Depth::Full);
        Some((meaning.first()?.path()?.clone(), meaning))
    }

    fn ambient(&self, item: &ItemRef) -> Meaning {
        self.unnamed_needs(item)
    }
}
