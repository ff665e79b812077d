//! Follows a name through declarations, imports and exports, to its end.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;

use globset::GlobBuilder;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::linkage::{DEFAULT, EVERYTHING, WHOLE};
use super::module::{Module, is_linking};
use crate::prover::limits;
use crate::prover::model::facts::JavaScriptFact;
use crate::prover::model::{
    Binding, File, Form, Import, ImportRef, ItemRef, Kind, Meaning, Mention, Name, Namespace, Resolution,
    Unknown, through,
};
use crate::prover::paths::{self, TreePath};
use crate::prover::project::node::{Format, Found, Project, Request, is_declaration_file, is_typescript};
use crate::prover::tree::Snapshot;

pub struct Lookup<'a> {
    pub side: &'a Snapshot<'a>,
    project: OnceCell<Project<'a>>,
    modules: RefCell<FxHashMap<TreePath, Rc<Module>>>,
    matches: RefCell<FxHashMap<String, Meaning>>,
}

/// One look-up under way.
pub struct Query<'l, 'a> {
    lookup: &'l Lookup<'a>,
    /// Of the last name.
    namespace: Namespace,
    visiting: Vec<ImportRef>,
    /// A lattice of `export *` has exponentially many paths, so each is followed once for a name.
    relayed: FxHashSet<(ImportRef, Vec<String>)>,
    /// The statements that compute exports and have been looked through.
    copied: FxHashSet<ItemRef>,
}

pub fn request(import: &Import) -> Request {
    if import.is_legacy { Request::Require } else { Request::Import }
}

fn passes_all_on(import: &Import) -> bool {
    import.form == Form::Export && matches!(&*import.name, EVERYTHING | WHOLE) && !import.source.is_empty()
}

pub fn is_missing(binding: &Binding) -> bool {
    matches!(binding.target, Resolution::Missing(_))
}

pub fn is_a_type(binding: &Binding) -> bool {
    binding.item().is_some_and(|item| item.kind == Kind::Type)
}

/// What a specifier leads to, with `in_file` saying what each file of the tree stands for.
pub fn meaning_of(found: Found, names: &[String], in_file: impl FnMut(&TreePath) -> Meaning) -> Meaning {
    match found {
        Found::Dependency(name) => Resolution::Dependency(name).with(names),
        Found::Missing(path) => Resolution::Missing(path).with(names),
        Found::Unknown { specifier, context } => {
            Resolution::Unknown(Unknown::Import { specifier, context }).with(names)
        }
        Found::Files { paths, assumption } => {
            let assuming = |binding: Binding| Binding {
                assumption: assumption.clone().map(Into::into).or(binding.assumption),
                ..binding
            };
            paths.iter().flat_map(in_file).map(assuming).collect()
        }
    }
}

impl<'a> Lookup<'a> {
    pub fn new(side: &'a Snapshot<'a>) -> Self {
        let (project, modules, matches) = Default::default();
        Self { side, project, modules, matches }
    }

    pub fn project(&self) -> &Project<'a> {
        self.project.get_or_init(|| Project::new(self.side))
    }

    pub fn module(&self, file: &File) -> Rc<Module> {
        Rc::clone(
            self.modules.borrow_mut().entry(file.path.clone()).or_insert_with(|| Rc::new(Module::new(file))),
        )
    }

    pub fn query(&self, namespace: Namespace) -> Query<'_, 'a> {
        Query {
            lookup: self,
            namespace,
            visiting: Vec::new(),
            relayed: FxHashSet::default(),
            copied: FxHashSet::default(),
        }
    }

    /// What follows a `?` is for a bundler, which then gives something other than the module.
    pub fn find(&self, importer: &str, specifier: &str, request: Request) -> Found {
        self.project().find(importer, specifier.split('?').next().unwrap_or_default(), request)
    }

    /// The files themselves, whatever they export.
    pub fn places(&self, importer: &str, specifier: &str, request: Request) -> Meaning {
        meaning_of(self.find(importer, specifier, request), &[], |path| Resolution::place(path).with(&[]))
    }

    /// The files that a relative pattern matches.
    pub fn matching(&self, importer: &str, pattern: &str) -> Meaning {
        let Some(pattern) = paths::follow(&globset::escape(paths::folder(importer)), pattern) else {
            return Resolution::Missing(paths::join(paths::folder(importer), pattern)).with(&[]);
        };
        let search = |pattern: &String| {
            // A specifier that is computed may still be completed.
            let globs = [pattern.clone(), format!("{pattern}.*"), format!("{pattern}/index.*")];
            let globs =
                globs.iter().filter_map(|glob| GlobBuilder::new(glob).literal_separator(true).build().ok());
            let globs = globset::GlobSet::new(globs).unwrap_or_default();
            let start = pattern.split(['*', '?', '[', '{']).next().unwrap_or_default();
            let files = self.side.listing().unwrap_or_default().iter().map(|(path, _)| path);
            let matches: BTreeSet<_> =
                files.filter(|path| path.starts_with(start) && globs.is_match(&***path)).collect();
            match matches.is_empty() {
                true => Resolution::Missing(pattern.clone()).with(&[]),
                false => matches.into_iter().flat_map(|path| Resolution::place(path).with(&[])).collect(),
            }
        };
        self.matches.borrow_mut().entry(pattern).or_insert_with_key(search).clone()
    }

    /// The file, and those that it passes on by the exports that are `wanted`, at any depth.
    fn with_relayed(&self, file: &Rc<File>, wanted: fn(&Import) -> bool) -> Vec<Rc<File>> {
        let (mut files, mut seen, mut pending) = (Vec::new(), FxHashSet::default(), vec![Rc::clone(file)]);
        while let Some(file) = pending.pop() {
            for relay in file.imports.iter().filter(|relay| wanted(relay)) {
                if let Found::Files { paths, .. } = self.find(&file.path, &relay.source, request(relay)) {
                    let unseen = paths.into_iter().filter(|path| seen.insert(path.clone()));
                    pending.extend(unseen.filter_map(|path| self.side.file(&path).ok()));
                }
            }
            files.push(file);
        }
        files
    }

    /// Whether the module at `path` can be reached as a whole through `barrel`.
    pub fn relays(&self, barrel: &str, path: &str) -> bool {
        let takes_it_whole = |import: &Import| is_linking(import) && import.member.is_empty();
        let files = self.side.file(barrel).map(|barrel| self.with_relayed(&barrel, takes_it_whole));
        files.is_ok_and(|files| files.iter().any(|file| *file.path == *path))
    }

    /// With those that it passes on.
    pub fn exported_names(&self, file: &Rc<File>) -> BTreeSet<String> {
        let names = |home: Rc<File>| {
            let module = self.module(&home);
            module.exported_names().filter(|name| self.gets(file, &home, name)).cloned().collect_vec()
        };
        self.with_relayed(file, passes_all_on).into_iter().flat_map(names).collect()
    }

    /// Whether `file` has an export of `home`, all of which it passes on. `export *` leaves the default out.
    fn gets(&self, file: &File, home: &File, name: &str) -> bool {
        let module = self.module(file);
        name != DEFAULT
            || file.path == home.path
            || !module.has_es_syntax
            || module.exports_named(WHOLE).next().is_some()
    }

    /// The exports in the order in which an object would get them, with those that it passes on in their place.
    pub fn exports_in_order(&self, file: &Rc<File>) -> Vec<ImportRef> {
        let reversed = |file: &Rc<File>| {
            let exports = file.imports.ids().rev().map(|id| file.import(id));
            exports.filter(|import| import.form == Form::Export).collect_vec()
        };
        let (mut exports, mut seen, mut pending) = (Vec::new(), FxHashSet::default(), reversed(file));
        while let Some(export) = pending.pop() {
            if !passes_all_on(&export) {
                exports.extend(self.gets(file, &export.file, &export.name).then_some(export));
            } else if let Found::Files { paths, .. } =
                self.find(&export.file.path, &export.source, request(&export))
            {
                let unseen = paths.into_iter().filter(|path| seen.insert(path.clone()));
                pending.extend(
                    unseen.filter_map(|path| self.side.file(&path).ok()).flat_map(|file| reversed(&file)),
                );
            }
        }
        exports
    }
}

impl Query<'_, '_> {
    /// What a qualified name means at the top of a file that has run as far as `limit`.
    pub fn in_file(&mut self, file: &Rc<File>, names: &[String], limit: usize) -> Meaning {
        let Some((word, rest)) = names.split_first() else { return Vec::new() };
        let is_a_qualifier_of_a_type = !rest.is_empty() && self.namespace == Namespace::Type;
        let name = Name::new(word, if is_a_qualifier_of_a_type { Namespace::Any } else { self.namespace });
        // The name of a function that is assigned to an export is not in scope.
        let is_in_scope =
            |item: &ItemRef| item.is_hoisted || (item.kind != Kind::Function && item.span.start < limit);
        let items = file.lookup(None, &name).map(|id| file.item(id)).filter(is_in_scope);
        let mut meaning: Meaning = items.flat_map(|item| Resolution::Definition(item).with(rest)).collect();
        for import in file.imports_named(word).map(|id| file.import(id)) {
            if import.is_hoisted || import.span.start < limit {
                meaning.extend(self.follow(&import, rest));
            }
        }
        if meaning.is_empty() {
            let module = self.lookup.module(file);
            let unparsed = module.unparsed.get(word).into_iter().flatten().map(|id| file.item(*id));
            meaning.extend(unparsed.flat_map(|item| Resolution::Definition(item).with(names)));
        }
        if meaning.is_empty() { Resolution::Builtin(word.clone()).with(rest) } else { meaning }
    }

    /// Where an import or an export leads, with `rest` looked up on that.
    pub fn follow(&mut self, import: &ImportRef, rest: &[String]) -> Meaning {
        if self.visiting.contains(import) {
            return Vec::new();
        }
        if self.visiting.len() > limits::IMPORT_HOPS {
            return Resolution::unreadable(import.file.path.clone()).with(rest);
        }
        self.visiting.push(import.clone());
        let (file, is_a_path) = (&import.file, import.is_legacy && !import.source.is_empty());
        let members = import.member.split(|c| c == '.' && is_a_path).filter(|name| !name.is_empty());
        let names: Vec<String> = members.map(str::to_owned).chain(rest.iter().cloned()).collect();
        let mut meaning = if !import.source.is_empty() {
            self.in_module(&file.path, &import.source, &names, request(import))
        } else if let Some(value) = self.lookup.module(file).value_of(import.id) {
            Resolution::Definition(file.item(value)).with(rest)
        } else {
            self.in_file(file, &names, if import.is_hoisted { usize::MAX } else { import.span.end })
        };
        self.visiting.pop();
        // Only what is linked sees later assignments.
        meaning.iter_mut().for_each(|binding| binding.is_copy |= !import.is_hoisted);
        through(import, meaning)
    }

    pub fn in_module(
        &mut self,
        importer: &str,
        specifier: &str,
        names: &[String],
        request: Request,
    ) -> Meaning {
        let (side, found) = (self.lookup.side, self.lookup.find(importer, specifier, request));
        let query = specifier.split_once('?').map(|(_, query)| format!("?{query}"));
        let is_linked_by_node =
            || request == Request::Import && self.lookup.project().format(importer) == Format::Module;
        let needs_detection = is_linked_by_node() && names.first().is_some_and(|name| name != DEFAULT);
        let mut declares_a_type = false;
        let asked = [query.as_slice(), names].concat();
        meaning_of(found, &asked, |path| {
            let may_be_one_value = || is_typescript(path) || side.spells(path, "exports");
            if query.is_some() || side.profile(path).is_none() || (names.is_empty() && !may_be_one_value()) {
                return Resolution::place(path).with(&asked);
            }
            let Ok(file) = side.file(path) else { return Resolution::unreadable(path.clone()).with(names) };
            let mut meaning = self.exported(&file, names, request != Request::Require);
            // The code beside a declaration file has none of its types.
            meaning.retain(|binding| !(declares_a_type && is_missing(binding)));
            declares_a_type |= is_declaration_file(path) && meaning.iter().all(is_a_type);
            let is_undetected = |hop: &ImportRef| self.lookup.module(&hop.file).is_undetected(hop.id);
            for binding in meaning
                .iter_mut()
                .filter(|binding| needs_detection && binding.route.first().is_some_and(is_undetected))
            {
                binding.assumption = Some(JavaScriptFact::DetectedExport.into());
            }
            meaning
        })
    }

    fn by_export(&mut self, file: &Rc<File>, name: &str, rest: &[String]) -> Meaning {
        let mut meaning = Meaning::new();
        let module = self.lookup.module(file);
        // Each overload, and a type beside a value, exports the same name again.
        let is_a_repeat = |one: &ImportRef, other: &ImportRef| {
            one.is_hoisted
                && (&one.source, &one.member, one.is_type_only)
                    == (&other.source, &other.member, other.is_type_only)
        };
        for export in module.exports_named(name).map(|id| file.import(id)).dedup_by(is_a_repeat) {
            if name != EVERYTHING || self.relayed.insert((export.clone(), rest.to_vec())) {
                meaning.extend(self.follow(&export, rest));
            }
        }
        meaning
    }

    /// What an importer gets by `names`.
    pub fn exported(&mut self, file: &Rc<File>, names: &[String], is_es: bool) -> Meaning {
        let module = self.lookup.module(file);
        // To an ES import, the default of a CommonJS module is the whole of it.
        let is_commonjs = !module.has_es_syntax || module.exports_named(WHOLE).next().is_some();
        if let Some(rest) = names.strip_prefix(&[DEFAULT.to_owned()]).filter(|_| is_es && is_commonjs) {
            // Compilers and bundlers may give its `default` instead.
            return [self.exported(file, rest, false), self.by_export(file, DEFAULT, rest)].concat();
        }
        let mut meaning =
            names.split_first().map(|(name, rest)| self.by_export(file, name, rest)).unwrap_or_default();
        if meaning.is_empty() {
            meaning = self.by_export(file, WHOLE, names);
        }
        let Some(name) = names.first() else {
            return if meaning.is_empty() { Resolution::place(&file.path).with(&[]) } else { meaning };
        };
        // A later spread overrides an entry, where `export *` never does.
        if name != DEFAULT && (meaning.is_empty() || module.has_legacy_exports) {
            meaning.extend(
                self.by_export(file, EVERYTHING, names).into_iter().filter(|binding| !is_missing(binding)),
            );
        }
        if meaning.is_empty() {
            meaning = module
                .opaque
                .first()
                .map(|id| Resolution::Definition(file.item(*id)).with(names))
                .unwrap_or_default();
            for id in &module.opaque {
                meaning.extend(self.copied_by(&file.item(*id), names));
            }
        }
        // A module exports each type that its comments declare.
        if self.namespace != Namespace::Value && module.exports_named(name).next().is_none() {
            let typedefs = module.typedefs.get(name).into_iter().flatten();
            meaning.extend(typedefs.flat_map(|id| Resolution::Definition(file.item(*id)).with(&[])));
        }
        if meaning.is_empty() {
            Resolution::Missing(format!("`{name}` in {}", file.path)).with(&[])
        } else {
            meaning
        }
    }

    /// A statement that computes exports may copy those of any module that it names.
    fn copied_by(&mut self, statement: &ItemRef, names: &[String]) -> Meaning {
        let (file, mut meaning) = (&statement.file, Meaning::new());
        if !self.copied.insert(statement.clone()) {
            return meaning;
        }
        for used in statement.references.iter().filter(|used| used.rest().is_empty()) {
            match used.mention {
                Mention::Required => {
                    meaning.extend(self.in_module(&file.path, used.first(), names, Request::Require))
                }
                Mention::Name => {
                    let modules = file.imports_named(used.first()).map(|id| file.import(id));
                    modules
                        .filter(|import| import.form == Form::Module)
                        .for_each(|import| meaning.extend(self.follow(&import, names)));
                }
                _ => {}
            }
        }
        meaning.retain(|binding| binding.item().is_some());
        meaning
    }
}
