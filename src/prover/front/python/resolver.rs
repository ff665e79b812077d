//! Answers the checker's questions about Python code.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::Regex;
use rustc_hash::FxHashMap;

use super::askers::Askers;
use super::borrowing::Borrowers;
use super::lookup::{Lookup, MEMBERS, Query, closest, module_of, through_members};
use super::name_order;
use super::origins::Origins;
use super::purposes;
use super::reflection::OWN_VALUES;
use super::reloading::Reloading;
use super::renaming::PythonRenaming;
use super::testing::{Testing, bases_of, rewriting_of};
use super::{directives, source_text};
use crate::prover::front::objects::Objects;
use crate::prover::model::facts::PythonFact;
use crate::prover::model::{
    Access, Binding, Copying, Fact, File, Form, Handling, ImportRef, ItemId, ItemRef, Kind, Load, Meaning,
    Mention, Name, Purpose, Reference, Resolution, Role, Timing,
};
use crate::prover::paths::{self, TreePath};
use crate::prover::project::python::Found;
use crate::prover::resolve::{
    ChangedPaths, DroppedImport, Export, ModuleFacts, Reach, Region, Renaming, Resolver, Spellers,
};
use crate::prover::tree::Snapshot;
use crate::text;

pub struct PythonResolver<'a> {
    side: &'a Snapshot<'a>,
    lookup: Lookup<'a>,
    changed: ChangedPaths,
    testing: Testing,
    borrowers: Borrowers,
    askers: Askers,
    origins: Origins,
    reloading: Reloading,
    directives: RefCell<FxHashMap<TreePath, Meaning>>,
    reads_type_variables: OnceCell<bool>,
}

impl<'a> PythonResolver<'a> {
    /// Only those that no code of the file uses, since each use is compared.
    fn uninstalled_imports(&self, file: &Rc<File>) -> Vec<(usize, PythonFact)> {
        let is_uninstalled = |binding: &Binding| {
            matches!(
                binding.assumption,
                Some(Fact::Python(PythonFact::RunFromTheTree | PythonFact::ProjectIsInstalled(_)))
            )
        };
        let loaded =
            file.all_imports().filter(|it| !it.is_local && !it.is_type_only && it.form != Form::Export);
        loaded
            .filter(|import| self.import(import).iter().any(is_uninstalled))
            .filter(|import| !file.all_items().any(|item| item.mentions(&import.name)))
            .map(|import| (import.span.start, PythonFact::UninstalledImport))
            .collect()
    }

    pub fn new(side: &'a Snapshot<'a>, changed: ChangedPaths) -> Self {
        let lookup = Lookup::new(side, Rc::clone(&changed));
        Self {
            side,
            lookup,
            reloading: Reloading::default(),
            origins: Origins::new(Rc::clone(&changed)),
            changed,
            testing: Testing::default(),
            borrowers: Borrowers::default(),
            askers: Askers::default(),
            directives: RefCell::default(),
            reads_type_variables: OnceCell::new(),
        }
    }

    /// Code that asks a generic class for its type variables can tell one from its copy.
    fn own_type_variables(&self, class: &ItemRef) -> Meaning {
        let used = class.references.iter().filter(|used| class.kind == Kind::Class && used.depth == 0);
        let found = used.flat_map(|used| self.meaning_of(class, used)).filter_map(|it| it.item().cloned());
        let is_asked = || {
            let asks = |code: &[u8]| code.contains_str("__parameters__");
            *self
                .reads_type_variables
                .get_or_init(|| !self.lookup.side.files_where(|path| path.ends_with(".py"), asks).is_empty())
        };
        let need = |own: ItemRef| PythonFact::TypeVariable {
            name: own.word().to_owned(),
            path: own.file.path.to_string(),
        };
        found
            .filter(|it| it.kind == Kind::TypeParameter && is_asked())
            .map(|own| Binding::within_reach(need(own), true))
            .collect()
    }

    fn meaning_of(&self, user: &ItemRef, reference: &Reference) -> Meaning {
        let (file, names) = (&user.file, reference.path.as_slice());
        let (query, name, rest) =
            (Query { user: file, is_write: reference.is_write }, reference.first(), reference.rest());
        if let Some((path, id)) = reference.fixed.as_deref() {
            return self.side.file(path).map(|file| through_members(file.item(*id), &[])).unwrap_or_default();
        }
        match reference.mention {
            Mention::Imported => {
                return match self.lookup.modules.find(&file.path, name) {
                    Found::Module(module, _) if !rest.is_empty() => {
                        self.lookup.in_module(&module, rest, Some(&file.path), query)
                    }
                    _ => self.lookup.found(&file.path, name),
                };
            }
            Mention::Implicit if name == MEMBERS => return self.lookup.module(&module_of(&file.path), &[]),
            Mention::Implicit if OWN_VALUES.contains(&name) => {
                return self.lookup.module(&module_of(&file.path), names);
            }
            Mention::Implicit => return Resolution::Builtin(name.to_owned()).with(&[]),
            _ => {}
        }
        if !reference.local_imports.is_empty() {
            let imports = closest(reference.local_imports.iter().map(|id| file.import(*id)).collect(), names);
            return imports
                .iter()
                .flat_map(|import| self.lookup.through_import(import, names, query))
                .collect();
        }
        let mut meaning = Vec::new();
        if let Some(class) = user.container().filter(|_| reference.sees_members) {
            // In a method, this is `self.name` for a static method.
            if reference.timing == Timing::Call {
                return through_members(class, rest);
            }
            let earlier = file.members_named(Some(class.id), name).filter(|member| *member < user.id);
            meaning.extend(earlier.flat_map(|member| through_members(file.item(member), rest)));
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
        meaning.extend(self.lookup.global(names, limit, query));
        meaning
    }
}

impl PythonResolver<'_> {
    /// Each `module:name` in a manifest above a changed file that does not resolve.
    fn dangling_entry_points(&self) -> Vec<(TreePath, PythonFact)> {
        static ENTRY: LazyLock<Regex> = LazyLock::new(|| text::pattern(r"\w[\w.]*:\w[\w.]*"));
        let folders: BTreeSet<&str> = self.changed.iter().flat_map(|path| paths::ancestors(path)).collect();
        let manifests = folders.into_iter().flat_map(|folder| {
            ["pyproject.toml", "setup.cfg", "setup.py"].map(|name| paths::join(folder, name))
        });
        let mut dangling = Vec::new();
        for manifest in manifests {
            let source = self.lookup.side.bytes(&manifest).unwrap_or_default();
            for entry in ENTRY.find_iter(&String::from_utf8_lossy(&source)).map(|entry| entry.as_str()) {
                let meaning = self.spelling(&manifest, entry).map(|(_, meaning)| meaning).unwrap_or_default();
                if meaning.iter().any(|binding| matches!(binding.target, Resolution::Missing(_))) {
                    dangling
                        .push((manifest.as_str().into(), PythonFact::DanglingEntryPoint(entry.to_owned())));
                }
            }
        }
        dangling
    }
}

impl Resolver for PythonResolver<'_> {
    fn asker_of(&self, file: &Rc<File>, word: &str, reach: Reach) -> Option<String> {
        self.askers.of(&self.lookup, file, word, reach)
    }

    fn borrower_of(&self, dropped: &DroppedImport) -> Option<TreePath> {
        self.borrowers.of(self.side, dropped)
    }

    fn reference(&self, user: &ItemRef, reference: &Reference) -> Meaning {
        let mut meaning = self.meaning_of(user, reference);
        self.lookup.qualify(user, reference, &mut meaning);
        meaning
    }

    fn binding(&self, file: &Rc<File>, container: Option<ItemId>, name: &Name) -> Meaning {
        let names = std::slice::from_ref(&name.word);
        match container {
            Some(class) => through_members(file.item(class), names),
            None => self.lookup.global(names, usize::MAX, Query::by(file)),
        }
    }

    fn import(&self, import: &ImportRef) -> Meaning {
        let (file, names) = (&import.file, std::slice::from_ref(&import.name));
        match import.form {
            Form::Named => self.lookup.through_import(import, names, Query::by(file)),
            Form::Export => {
                self.lookup.in_module(&module_of(&file.path), names, Some(&file.path), Query::by(file))
            }
            _ => self.origin(import),
        }
    }

    fn origin(&self, import: &ImportRef) -> Meaning {
        match import.form {
            Form::Named | Form::Module | Form::Glob => self.lookup.found(&import.file.path, &import.source),
            _ => Vec::new(),
        }
    }

    fn without_import(&self, _: &Rc<File>, _: &str) -> Meaning {
        Vec::new()
    }

    fn load(&self, path: &str, load: &Load) -> Meaning {
        self.lookup.load(path, load)
    }

    fn exports(&self, file: &Rc<File>) -> Vec<Export> {
        let export = |word: String| Export {
            is_taken_by_globs: self.lookup.is_starred(file, &word),
            ..Export::of(Name::any(word))
        };
        self.lookup.provided_by(file).into_iter().map(export).collect()
    }

    fn module(&self, path: &str) -> ModuleFacts {
        let layout = self.lookup.modules.layout();
        let packages =
            paths::ancestors(path).filter(|folder| !folder.is_empty() && layout.is_package(folder));
        let nearest = packages.map(|folder| paths::join(folder, "__init__.py")).find(|init| init != path);
        ModuleFacts {
            name: layout.name_of(path),
            loaded_first: nearest.into_iter().map(TreePath::from).collect(),
            set_up_by: Testing::conftests_before(&self.lookup, path),
            unreadable_manifest: layout.unreadable_manifest(path),
        }
    }

    fn is_optional(&self, path: &str, package: &str) -> bool {
        self.lookup.modules.layout().projects_around(path).any(|project| project.is_optional(package))
    }

    fn audience(&self, _: &str, _: Access) -> Region {
        Region::Everywhere
    }

    fn spelling(&self, context: &str, text: &str) -> Option<(TreePath, Meaning)> {
        let names: Vec<String> = text.replacen(':', ".", 1).split('.').map(str::to_owned).collect();
        let is_name =
            |name: &String| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_');
        // In `core.py`, the ending is no attribute.
        if !names.iter().all(is_name) || names.last()? == "py" {
            return None;
        }
        let find = |length: usize| {
            let (outer, rest) = names.split_at_checked(length)?;
            match self.lookup.modules.find(context, &outer.join(".")) {
                Found::Module(module, _) => Some((module, rest)),
                _ => None,
            }
        };
        let (module, rest) = (1..=names.len()).rev().find_map(find)?;
        let meaning = match module.file.as_ref().and_then(|path| self.side.file(path).ok()) {
            Some(file) => {
                let (query, dotted) = (Query::by(&file), names.get(..names.len() - rest.len())?.join("."));
                let hiders = (!rest.is_empty() && !text.contains(':'))
                    .then(|| self.lookup.hiders_of(context, &dotted, query));
                [self.lookup.in_module(&module, rest, Some(&file.path), query), hiders.unwrap_or_default()]
                    .concat()
            }
            None if rest.is_empty() => self.lookup.module(&module, &[]),
            None => Resolution::Missing(text.to_owned()).with(&[]),
        };
        Some((module.path(), meaning))
    }

    fn is_named_by(&self, _: &str, _: &str, _: &[u8]) -> bool {
        false
    }

    fn conditions(&self, item: &ItemRef) -> Vec<Fact> {
        let stub = item.file.path.ends_with(".pyi").then_some(PythonFact::Stub);
        let in_tests =
            self.changed.contains(&item.file.path).then(|| self.testing.conditions(&self.lookup, item));
        let is_declared = item.parent.is_none() && self.changed.contains(&item.file.path) && {
            let stub = self.side.file(&format!("{}i", item.file.path));
            stub.is_ok_and(|stub| stub.members_named(None, item.word()).next().is_some())
        };
        stub.into_iter()
            .chain(is_declared.then_some(PythonFact::Stubbed))
            .chain(in_tests.into_iter().flatten())
            .map(Fact::from)
            .collect()
    }

    fn ambient(&self, item: &ItemRef) -> Meaning {
        let (file, mut meaning) = (&item.file, self.testing.set_up_of(&self.lookup, item));
        meaning.extend(self.lookup.listed_by(item, |used| self.meaning_of(item, used)));
        // A test that may change its class has what the bases of that give.
        if let Some(class) =
            item.container().filter(|_| item.kind == Kind::Method && item.role == Role::Standalone)
        {
            let bases = class
                .references
                .iter()
                .filter(|used| used.handling == Handling::Extended && used.path != ["object"]);
            let tells_classes_apart = |base: &ItemRef| {
                ["type(self)", "__class__", "cls.__name__", ".id()"]
                    .iter()
                    .any(|sign| base.bytes().contains_str(sign))
            };
            if bases_of(&self.lookup, &class).iter().any(tells_classes_apart) {
                meaning.push(Binding::to(Resolution::Definition(class.clone()), &[]));
            }
            for (base, place) in bases.zip(0..) {
                let placed = |binding: Binding| {
                    Binding::to(binding.target, &[binding.rest, vec![format!("{place}")]].concat())
                };
                meaning.extend(self.meaning_of(&class, base).into_iter().map(placed));
            }
        }
        if self.changed.contains(&file.path) {
            meaning.extend(self.lookup.module_that_it_documents(item));
        }
        if self.changed.contains(&file.path) && item.role.is_code() && item.copying != Copying::PerFile {
            meaning.extend(self.lookup.form_of_annotations(item).into_iter().chain(Testing::runner_of(item)));
            meaning.extend(Testing::finders_of(&self.lookup, item));
            meaning.extend(self.lookup.name_of_its_module(item));
            meaning.extend(self.origins.needs(self, &self.lookup, item));
            meaning.push(source_text::need_of(item));
            meaning.extend(rewriting_of(&self.lookup, item));
            meaning.extend(self.own_type_variables(item));
            meaning.extend(self.lookup.assignable_reads(item));
            meaning.extend(name_order::place_in_its_class(item));
            meaning.extend(self.reloading.need_of(&self.lookup, item));
            if item.parent.is_none() || item.role == Role::Standalone {
                let mut known = self.directives.borrow_mut();
                let of_file = known.entry(file.path.clone()).or_insert_with(|| {
                    directives::of_file(&file.source, self.lookup.modules.layout().is_unchecked(&file.path))
                });
                meaning.extend(of_file.iter().cloned());
            }
        }
        meaning
    }

    fn is_dear(&self, need: &Binding) -> bool {
        matches!(
            need.target,
            Resolution::Need(Fact::Python(PythonFact::Origin(_) | PythonFact::SourceText(_)))
        )
    }

    fn weigh(&self, item: &ItemRef, need: &Binding, _reach: Reach) -> Option<Binding> {
        if let Resolution::Need(Fact::Python(PythonFact::First(name) | PythonFact::Follows { name, .. })) =
            &need.target
            && let Some(class) = item.container().filter(|_| name == item.word())
        {
            let may_be_listed = |objects: &Objects| name_order::may_be_listed(objects, &class);
            return self.origins.with_objects(self, self.side, may_be_listed).then(|| need.clone());
        }
        if need.target == Resolution::Need(PythonFact::ExplainedAssertions.into()) {
            let reads_one = |code: &[u8]| says!(code, r"(?-u)\braises\(\s*AssertionError(, *match=|\) as )");
            let readers = self.side.files_where(|path| path.ends_with(".py"), reads_one);
            return readers.iter().any(|path| self.side.spells(path, item.word())).then(|| need.clone());
        }
        self.origins.weigh(self, &self.lookup, item, need)
    }

    fn purpose(&self, item: &ItemRef) -> Option<Purpose> {
        purposes::of(self, &self.lookup, item)
    }

    fn renaming<'r>(&'r self, spellers: &'r Spellers<'r>) -> Box<dyn Renaming + 'r> {
        Box::new(PythonRenaming::new(self, &self.lookup.modules, spellers))
    }

    fn faults(&self, file: &Rc<File>) -> Vec<(usize, Fact)> {
        let as_a_script = self.changed.contains(&file.path).then(|| self.lookup.script_faults(file));
        let hidden = self
            .lookup
            .modules
            .hidden_by(&file.path)
            .into_iter()
            .chain(self.lookup.modules.clash_of_tests(&file.path))
            .chain(self.lookup.modules.clash_of_helpers(&file.path))
            .map(|fault| (0, fault));
        as_a_script
            .into_iter()
            .flatten()
            .chain(hidden)
            .chain(self.uninstalled_imports(file))
            .chain(Testing::imported_tests(&self.lookup, file))
            .map(|(offset, fault)| (offset, fault.into()))
            .collect()
    }

    fn project_faults(&self) -> Vec<(TreePath, Fact)> {
        let layout = self.lookup.modules.layout();
        let data = self.changed.iter().filter(|path| layout.is_uninstalled_data(path));
        (layout.faults(self.changed.iter()).into_iter())
            .chain(data.map(|path| (path.clone(), PythonFact::UninstalledData)))
            .chain(self.dangling_entry_points())
            .map(|(manifest, fault)| (manifest, fault.into()))
            .collect()
    }
}
