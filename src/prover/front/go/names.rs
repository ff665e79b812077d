//! What a Go name means: an import's, its package's, or a built-in.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::declarations::is_exported;
use super::embeds::embedded;
use super::packages::Packages;
use super::shapes::{self, Shape};
use crate::prover::limits;
use crate::prover::model::facts::GoFact;
use crate::prover::model::{
    Access, Binding, Fact, File, Form, Import, ImportId, ItemRef, Kind, Meaning, Mention, Name, Namespace,
    Reference, Resolution, Unknown, through,
};
use crate::prover::paths::{self, TreePath};
use crate::prover::project::go::{Link, Package, is_test, name_conditions};
use crate::prover::words::is_among;

/// With `C`, which means what the file's cgo import says.
const PREDECLARED: &str = "any append bool byte cap clear close comparable complex complex64 complex128 copy delete error \
    false float32 float64 imag int int8 int16 int32 int64 iota len make max min new nil panic print println real recover \
    rune string true uint uint8 uint16 uint32 uint64 uintptr C";

/// The names that a file's imports bind.
#[derive(Default)]
struct Qualifiers {
    by_name: FxHashMap<String, ImportId>,
    /// Imports from outside that nothing uses under the name that their path suggests.
    misnamed: Vec<ImportId>,
}

pub struct Names<'a> {
    pub packages: Packages<'a>,
    qualifiers: RefCell<FxHashMap<TreePath, Rc<Qualifiers>>>,
}

/// The first names of a file's qualified references.
pub fn qualifiers_in(file: &File) -> FxHashSet<&str> {
    let references = file.items.iter().flat_map(|item| &item.references);
    references.filter(|used| used.path.len() > 1).map(Reference::first).collect()
}

fn assuming(assumption: Option<GoFact>, mut meaning: Meaning) -> Meaning {
    meaning.iter_mut().for_each(|binding| binding.assumption = assumption.clone().map(Fact::from));
    meaning
}

impl<'a> Names<'a> {
    pub fn new(packages: Packages<'a>) -> Self {
        Self { packages, qualifiers: RefCell::default() }
    }

    pub fn in_package(
        &self,
        folder: &str,
        package: &str,
        name: &Name,
        rest: &[String],
        with_tests: bool,
    ) -> Meaning {
        let (mut meaning, files) = (Meaning::new(), self.packages.folder(folder));
        // Each file that imports a package has its name among the words that it may declare.
        let is_common = files.declaring(package, &name.word).nth(1).is_some();
        let key = is_common.then(|| (package.to_owned(), name.clone(), with_tests));
        if key.as_ref().is_some_and(|key| files.undeclared.borrow().contains(key)) {
            return meaning;
        }
        for path in files.declaring(package, &name.word).filter(|path| with_tests || !is_test(path)) {
            match self.packages.side.file(path) {
                Ok(file) => meaning.extend(
                    file.lookup(None, name)
                        .map(|id| Binding::to(Resolution::Definition(file.item(id)), rest)),
                ),
                Err(_) => meaning.push(Binding::to(
                    Resolution::unreadable(path.clone()),
                    &[std::slice::from_ref(&name.word), rest].concat(),
                )),
            }
        }
        files.undeclared.borrow_mut().extend(key.filter(|_| meaning.is_empty()));
        // One name may be defined once for each platform, in files of any name.
        meaning.sort_by_cached_key(|binding| {
            let conditions = |item: &ItemRef| {
                item.conditions
                    .iter()
                    .cloned()
                    .chain(name_conditions(&item.file.path).into_iter().map(Fact::from))
                    .collect::<Vec<_>>()
            };
            binding.item().map(conditions)
        });
        meaning
    }

    /// What `name` means in the package of the file at `path`.
    pub fn beside(&self, path: &str, name: &Name, rest: &[String], with_tests: bool) -> Meaning {
        let folder = paths::folder(path);
        self.in_package(folder, self.packages.folder(folder).package_of(path), name, rest, with_tests)
    }

    /// What `names` mean in the package that the file at `importer` imports as `source`.
    pub fn imported(&self, importer: &str, source: &str, names: &[String]) -> Meaning {
        let spelling = || names.first().map_or(source.to_owned(), |name| format!("{source}.{name}"));
        let missing = || Resolution::Missing(spelling()).with(&[]);
        let (folder, link) = match self.packages.project.locate(paths::folder(importer), source) {
            Package::Folder(folder, link) => (folder, link),
            Package::Standard | Package::Fetched(_) => {
                return Resolution::Dependency(source.to_owned()).with(names);
            }
            Package::Missing => return missing(),
            Package::Unknown(context) => {
                return Resolution::Unknown(Unknown::Import { specifier: source.to_owned(), context })
                    .with(names);
            }
        };
        let files = self.packages.folder(&folder);
        let is_own_test = is_test(importer) && paths::folder(importer) == folder;
        let Some(package) = files.name.as_ref().filter(|package| *package != "main" || is_own_test) else {
            return missing();
        };
        let meaning = match names.split_first() {
            None => Resolution::place(&folder).with(&[]),
            Some((name, rest)) if is_exported(name) => {
                self.in_package(&folder, package, &Name::any(name), rest, is_own_test)
            }
            Some(_) => Vec::new(),
        };
        let assumption = match link {
            Link::Direct | Link::Unrequired => None,
            Link::Published => Some(GoFact::Published(spelling())),
            Link::Assumed(fact) => Some(fact),
        };
        if meaning.is_empty() { missing() } else { assuming(assumption, meaning) }
    }

    /// The package itself. No name shows whether one that is imported for its effects is built.
    pub fn package(&self, importer: &str, source: &str, is_for_effects: bool) -> Meaning {
        let meaning = self.imported(importer, source, &[]);
        let mut folders = meaning.iter().filter_map(Binding::path);
        let is_constrained = is_for_effects && folders.any(|folder| !self.packages.is_always_built(folder));
        if is_constrained { assuming(Some(GoFact::Constrained), meaning) } else { meaning }
    }

    /// The name that an import binds, unless only its path suggests one.
    fn known_name(&self, importer: &str, import: &Import) -> Option<String> {
        match self.packages.project.locate(paths::folder(importer), &import.source) {
            _ if !import.member.is_empty() => Some(import.name.clone()),
            Package::Folder(folder, _) => {
                Some(self.packages.folder(&folder).name.clone().unwrap_or_else(|| import.name.clone()))
            }
            Package::Standard | Package::Missing => Some(import.name.clone()),
            Package::Fetched(_) | Package::Unknown(_) => None,
        }
    }

    pub fn name_of(&self, importer: &str, import: &Import) -> String {
        self.known_name(importer, import).unwrap_or_else(|| import.name.clone())
    }

    fn qualifiers(&self, file: &File) -> Rc<Qualifiers> {
        let list = || {
            let (mut qualifiers, used) = (Qualifiers::default(), qualifiers_in(file));
            for (id, import) in
                file.imports.entries().filter(|(_, import)| import.form == Form::Module && import.name != "_")
            {
                match self.known_name(&file.path, import) {
                    None if !used.contains(import.name.as_str()) => qualifiers.misnamed.push(id),
                    name => drop(
                        qualifiers.by_name.entry(name.unwrap_or_else(|| import.name.clone())).or_insert(id),
                    ),
                }
            }
            Rc::new(qualifiers)
        };
        Rc::clone(self.qualifiers.borrow_mut().entry(file.path.clone()).or_insert_with(list))
    }

    /// The imports that may bind `word`. A package from outside need not be named after the end of its path.
    pub fn imports_named(&self, file: &File, word: &str) -> Vec<ImportId> {
        let qualifiers = self.qualifiers(file);
        if let Some(id) = qualifiers.by_name.get(word) {
            return vec![*id];
        }
        if qualifiers.misnamed.is_empty()
            || is_among(PREDECLARED, word)
            || !self.beside(&file.path, &Name::any(word), &[], is_test(&file.path)).is_empty()
        {
            return Vec::new();
        }
        let hints = |id: &&ImportId| {
            file.imports[**id].source.replace('-', "").contains(word.trim_end_matches(char::is_numeric))
        };
        match qualifiers.misnamed.iter().find(hints) {
            Some(id) => vec![*id],
            None => qualifiers.misnamed.iter().copied().filter(|_| !is_exported(word)).collect(),
        }
    }

    pub fn reference(&self, user: &ItemRef, reference: &Reference) -> Meaning {
        match reference.mention {
            Mention::Embedded => {
                embedded(self.packages.side, paths::folder(&user.file.path), reference.first())
            }
            Mention::Key(of_type) => self.key(user, reference, of_type),
            Mention::Implicit => self.all_fields(user, reference),
            _ => self.name(user, reference),
        }
    }

    fn name(&self, user: &ItemRef, reference: &Reference) -> Meaning {
        let (file, word, rest) = (&user.file, reference.first(), reference.rest());
        let imports = if rest.is_empty() { Vec::new() } else { self.imports_named(file, word) };
        if !imports.is_empty() {
            let imports = imports.into_iter().map(|id| file.import(id));
            return imports
                .flat_map(|import| through(&import, self.imported(&file.path, &import.source, rest)))
                .collect();
        }
        let mut meaning = self.beside(&file.path, &Name::any(word), rest, is_test(&file.path));
        if meaning.is_empty() && user.binds.first().is_some_and(|own| own.owner.as_deref() == Some(word)) {
            return Resolution::Missing(format!("a type `{word}` in the method's own package")).with(&[]);
        }
        let is_declared = !meaning.is_empty();
        for glob in file
            .imports_named("")
            .map(|id| file.import(id))
            .filter(|glob| glob.form == Form::Glob && is_exported(word))
        {
            let supplied =
                self.imported(&file.path, &glob.source, &reference.path).into_iter().filter_map(|binding| {
                    match binding.target {
                        Resolution::Missing(_) => None,
                        Resolution::Dependency(_) | Resolution::Unknown(Unknown::Import { .. })
                            if is_declared =>
                        {
                            None
                        }
                        Resolution::Dependency(source) => {
                            Some(Binding::to(Resolution::hidden(source, word), rest))
                        }
                        _ => Some(binding),
                    }
                });
            meaning.extend(through(&glob, supplied.collect()));
        }
        // Two dot imports cannot both supply it.
        if meaning.iter().any(|binding| binding.item().is_some()) {
            meaning.retain(|binding| !binding.target.is_hidden());
        }
        if !meaning.is_empty() {
            return meaning;
        }
        let is_explained = user.is_unparsed || is_among(PREDECLARED, word);
        let assumption = (!is_explained).then(|| GoFact::Generated(paths::folder(&file.path).to_owned()));
        assuming(assumption, Resolution::Builtin(word.to_owned()).with(rest))
    }

    /// The declarations that say what a named type is made of. `None` unless all are in the tree.
    fn underlying(&self, user: &ItemRef, of_type: &Reference) -> Option<Vec<ItemRef>> {
        let items = |user: &ItemRef, name: &Reference| -> Option<Vec<ItemRef>> {
            self.name(user, name).iter().map(|binding| binding.item().cloned()).collect()
        };
        let (mut pending, mut found) = (items(user, of_type)?, Vec::new());
        for _ in 0..limits::IMPORT_HOPS {
            let Some(item) = pending.pop() else { return Some(found) };
            match shapes::of(&item) {
                Shape::Like(other) => pending.extend(items(&item, other)?),
                Shape::Struct | Shape::Collection => found.push(item.clone()),
                Shape::Interface | Shape::Other => return None,
            }
        }
        None
    }

    /// A field of a struct, or a value in a collection. If the type cannot be seen, it is both.
    fn key(&self, user: &ItemRef, key: &Reference, of_type: Option<u32>) -> Meaning {
        let of_type = of_type.and_then(|index| user.references.get(index as usize));
        let types = of_type.and_then(|of_type| self.underlying(user, of_type)).unwrap_or_default();
        let structs = types.iter().filter(|item| matches!(shapes::of(item), Shape::Struct)).count();
        let field = Resolution::Need(GoFact::Field(key.first().to_owned()).into()).with(&[]);
        let is_a_value = |binding: &Binding| match &binding.target {
            Resolution::Definition(item) => matches!(item.kind, Kind::Constant | Kind::Variable),
            Resolution::Builtin(_) => false,
            _ => true,
        };
        match (structs, types.len() - structs) {
            (0, _) | (_, 1..) if key.may_be_local => field,
            (0, 1..) => self.name(user, key),
            (1.., 0)
                if !is_exported(key.first())
                    && !types.iter().all(|item| self.share_a_package(item, user)) =>
            {
                Resolution::Missing(format!("a field `{}` that this package can set", key.first())).with(&[])
            }
            (1.., 0) => field,
            _ => self.name(user, key).into_iter().filter(is_a_value).chain(field).collect(),
        }
    }

    /// The type of a literal with no keys, if that may set each of its fields.
    fn all_fields(&self, user: &ItemRef, of_type: &Reference) -> Meaning {
        let is_closed = |item: &ItemRef| {
            matches!(shapes::of(item), Shape::Struct)
                && !self.share_a_package(item, user)
                && item.visibilities.iter().any(|member| {
                    member.name.namespace == Namespace::Member && member.access < Access::Public
                })
        };
        let before = user.file.text(user.span.start..of_type.offset).trim_ascii_end();
        let is_elided = before.last().is_some_and(|last| b"{,:".contains(last));
        let mut types = self.underlying(user, of_type).unwrap_or_default();
        // Then the braces may be those of an element, at any depth.
        for at in 0..limits::IMPORT_HOPS {
            let Some(outer) = types.get(at).filter(|_| is_elided).cloned() else { break };
            let elements =
                outer.references.iter().filter(|_| matches!(shapes::of(&outer), Shape::Collection));
            types.extend(elements.flat_map(|element| self.underlying(&outer, element).unwrap_or_default()));
        }
        if types.iter().any(is_closed) {
            return Resolution::Missing("a struct whose fields this package can all set".to_owned())
                .with(&[]);
        }
        self.name(user, of_type)
    }

    pub fn share_a_package(&self, one: &ItemRef, other: &ItemRef) -> bool {
        let (one, other) = (&one.file.path, &other.file.path);
        let folder = self.packages.folder(paths::folder(one));
        paths::folder(one) == paths::folder(other) && folder.package_of(one) == folder.package_of(other)
    }
}
