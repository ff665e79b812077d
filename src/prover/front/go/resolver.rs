//! What a Go name means: its package's, an import's, or a built-in.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use bstr::ByteSlice;
use globset::GlobBuilder;
use rustc_hash::FxHashMap;

use super::outliner::EMBED;
use super::packages::{Packages, is_test, name_conditions};
use crate::prover::model::{
    Access, Activity, Binding, Fact, File, Form, Import, ImportRef, ItemId, ItemRef, Kind, Load, Meaning,
    Name, Reference, Resolution, TokenKind, Unknown, through,
};
use crate::prover::paths::{self, TreePath};
use crate::prover::resolve::{ChangedPaths, Export, ModuleFacts, Region, Resolver};
use crate::prover::tree::Snapshot;

pub struct GoResolver<'a> {
    side: &'a Snapshot<'a>,
    file_conditions: RefCell<FxHashMap<TreePath, Vec<String>>>,
    packages: Packages<'a>,
}

fn is_used(file: &File, qualifier: &str) -> bool {
    file.items
        .iter()
        .flat_map(|item| &item.references)
        .any(|used| used.path.len() > 1 && used.path[0] == qualifier)
}

fn is_exported(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}

impl<'a> GoResolver<'a> {
    pub fn new(side: &'a Snapshot<'a>, _changed: ChangedPaths) -> Self {
        Self { side, file_conditions: RefCell::default(), packages: Packages::new(side) }
    }

    /// The parsed files of a package that may declare `word`.
    fn files_with(
        &self,
        folder: &str,
        package: &str,
        word: &str,
        with_tests: bool,
    ) -> Vec<Result<Rc<File>, TreePath>> {
        let visible = self
            .packages
            .files_declaring(folder, word)
            .into_iter()
            .filter(|path| (with_tests || !is_test(path)) && self.packages.package_of(path) == package);
        visible.map(|path| self.side.file(&path).map_err(|_| path)).collect()
    }

    fn in_package(&self, folder: &str, package: &str, names: &[String], with_tests: bool) -> Meaning {
        let Some((name, rest)) = names.split_first() else { return Vec::new() };
        let word = name.rsplit('.').next().unwrap_or(name);
        let mut found: Vec<(Vec<Fact>, Binding)> = Vec::new();
        for file in self.files_with(folder, package, word, with_tests) {
            match file {
                Err(path) => found
                    .push((Vec::new(), Binding::to(Resolution::Unknown(Unknown::Unreadable(path)), names))),
                Ok(file) => found.extend(file.items_named(name).map(|id| file.item(id)).map(|item| {
                    (
                        [
                            item.conditions.clone(),
                            name_conditions(&file.path).into_iter().map(Fact::from).collect(),
                        ]
                        .concat(),
                        Binding::to(Resolution::Definition(item), rest),
                    )
                })),
            }
        }
        // One name may be defined once for each platform, in files of any name.
        found.sort_by(|one, other| one.0.cmp(&other.0));
        found.into_iter().map(|(_, binding)| binding).collect()
    }

    fn name_of(&self, import: &Import) -> String {
        let own = self.packages.folder_of(&import.source).filter(|_| import.member.is_empty());
        own.and_then(|folder| self.packages.package_in(&folder)).unwrap_or_else(|| import.name.clone())
    }

    /// A package from outside need not be named after the end of its path, but its name is in that.
    fn import_named(&self, file: &Rc<File>, name: &str) -> Option<ImportRef> {
        let imports = || file.all_imports().filter(|import| import.form == Form::Module && name != "_");
        let is_misnamed = |import: &ImportRef| {
            import.member.is_empty()
                && import.source.replace('-', "").contains(name.trim_end_matches(char::is_numeric))
                && import.source.contains('.')
                && self.packages.folder_of(&import.source).is_none()
                && !is_used(file, &import.name)
        };
        imports().find(|import| self.name_of(import) == name).or_else(|| imports().find(is_misnamed))
    }

    /// The files and folders that an embed pattern takes.
    fn embedded(&self, folder: &str, pattern: &str) -> Meaning {
        let glob = GlobBuilder::new(paths::name(pattern))
            .literal_separator(true)
            .build()
            .map(|glob| glob.compile_matcher());
        let within = paths::follow(folder, paths::folder(pattern)).unwrap_or_default();
        let entries = self.side.folder(&within).unwrap_or_default();
        let taken = entries.entries().filter(|(name, _)| glob.as_ref().is_ok_and(|glob| glob.is_match(name)));
        let meaning: Meaning = taken
            .flat_map(|(name, _)| Resolution::place(&paths::join(&within, name)).with(&[name.to_owned()]))
            .collect();
        if meaning.is_empty() { Resolution::Missing(paths::join(folder, pattern)).with(&[]) } else { meaning }
    }

    fn imported(&self, import: &ImportRef, names: &[String]) -> Meaning {
        let importer = &import.file.path;
        let Some(folder) = self.packages.folder_of(&import.source) else {
            return Resolution::Dependency(import.source.clone()).with(names);
        };
        let is_internal = format!("/{folder}/")
            .rfind("/internal/")
            .is_some_and(|at| !paths::is_under(importer, &folder[..at.saturating_sub(1)]));
        let missing = || {
            Resolution::Missing(
                [std::slice::from_ref(&import.source), &names[..names.len().min(1)]].concat().join("."),
            )
            .with(&[])
        };
        let Some(package) =
            self.packages.package_in(&folder).filter(|package| package != "main" && !is_internal)
        else {
            return missing();
        };
        match names.first() {
            None => Resolution::place(&folder).with(&[]),
            Some(name) if !is_exported(name) => missing(),
            Some(_) => Some(self.in_package(&folder, &package, names, paths::folder(importer) == folder))
                .filter(|found| !found.is_empty())
                .unwrap_or_else(missing),
        }
    }
}

impl GoResolver<'_> {
    fn own_exports(&self, file: &Rc<File>) -> Vec<(String, bool)> {
        file.items.iter().flat_map(|item| &item.binds).map(|name| (name.word.clone(), true)).collect()
    }

    fn own_conditions(&self, item: &ItemRef) -> Vec<String> {
        let path = &item.file.path;
        let find = || {
            let package = self.packages.package_of(path);
            let expected = self
                .side
                .files_in(paths::folder(path), ".go")
                .into_iter()
                .filter(|other| **other != **path)
                .map(|other| self.packages.package_of(&other));
            let mut expected = expected.map(|name| name.trim_end_matches("_test").to_owned()).peekable();
            let is_odd = expected.peek().is_some()
                && !expected.any(|name| name == package.trim_end_matches("_test"))
                || (package.ends_with("_test") && !is_test(path));
            let faults = [
                is_odd.then_some("a package name that its folder does not have"),
                self.packages.is_in_a_cycle(path).then_some("an import cycle"),
            ];
            name_conditions(path).into_iter().chain(faults.into_iter().flatten().map(str::to_owned)).collect()
        };
        let mut conditions: Vec<String> =
            self.file_conditions.borrow_mut().entry(path.clone()).or_insert_with(find).clone();
        conditions.extend(
            (item.binds == ["main"] && self.packages.package_of(path) == "main")
                .then(|| "a program's entry".to_owned()),
        );
        conditions
    }

    fn own_faults(&self, file: &Rc<File>) -> Vec<(usize, String)> {
        let (folder, package) = (paths::folder(&file.path), self.packages.package_of(&file.path));
        let mut faults = Vec::new();
        let mut seen = BTreeSet::new();
        let qualifiers: BTreeSet<&String> = file
            .items
            .iter()
            .flat_map(|item| &item.references)
            .filter(|used| used.path.len() > 1)
            .map(|used| &used.path[0])
            .collect();
        let used: Vec<ImportRef> =
            qualifiers.into_iter().filter_map(|name| self.import_named(file, name)).collect();
        for import in file.all_imports().filter(|import| import.form == Form::Module && import.name != "_") {
            let name = self.name_of(&import);
            let is_taken = !self.in_package(folder, &package, std::slice::from_ref(&name), false).is_empty();
            let is_elsewhere = self.packages.folder_of(&import.source).is_some_and(|other| {
                let module = self.packages.module_of(&file.path);
                let manifest = module
                    .and_then(|module| self.side.bytes(&paths::join(module, "go.mod")))
                    .unwrap_or_default();
                self.packages.module_of(&paths::join(&other, "_")) != module
                    && !manifest.contains_str("require")
            });
            let fault = [
                (!used.contains(&import), "that it does not use"),
                (is_taken || !seen.insert(name.clone()), "whose name is taken"),
                (is_elsewhere, "from a module that it does not require"),
            ];
            faults.extend(
                fault
                    .into_iter()
                    .find(|(holds, _)| *holds)
                    .map(|(_, why)| (import.span.start, format!("an import of `{name}` {why}"))),
            );
        }
        for item in file.all_items() {
            let is_imported = |name: &str| {
                let siblings = self.files_with(folder, &package, name, true).into_iter().flatten();
                let importers = self.packages.importers_of_a_package_named(folder, name);
                siblings.chain(importers.iter().filter_map(|path| self.side.file(path).ok())).any(|other| {
                    other.path != file.path
                        && self.packages.package_of(&other.path) == package
                        && other
                            .imports
                            .iter()
                            .any(|import| import.form == Form::Module && self.name_of(import) == *name)
                })
            };
            let taken = item
                .binds
                .iter()
                .filter(|name| name.bytes().all(|byte| byte.is_ascii_lowercase()))
                .filter(|name| is_imported(name));
            faults.extend(taken.map(|name| {
                (item.span.start, format!("a `{name}` that an import in its package is also called"))
            }));
        }
        faults
    }
}

impl Resolver for GoResolver<'_> {
    fn reference(&self, user: &ItemRef, reference: &Reference) -> Meaning {
        let (file, folder) = (&user.file, paths::folder(&user.file.path));
        let Some((name, rest)) = reference.path.split_first() else { return Vec::new() };
        if let (EMBED, [pattern]) = (name.as_str(), rest) {
            return self.embedded(folder, pattern.trim_matches(['"', '`']).trim_start_matches("all:"));
        }
        if reference.may_be_local {
            let found = Some({
                self.in_package(folder, &self.packages.package_of(&file.path), &reference.path, true)
            });
            let is_a_value = |binding: &Binding| {
                binding.item().is_some_and(|item| matches!(item.kind, Kind::Constant | Kind::Variable))
            };
            return found.into_iter().flatten().filter(is_a_value).collect();
        }
        if let Some(import) = self.import_named(file, name).filter(|_| !rest.is_empty()) {
            return through(&import, self.imported(&import, rest));
        }
        let globs = file.imports_named("");
        let mut meaning = self.in_package(
            folder,
            &self.packages.package_of(&file.path),
            &reference.path,
            is_test(&file.path),
        );
        for glob in globs.map(|id| file.import(id)).filter(|_| is_exported(name)) {
            let supplied = self.imported(&glob, &reference.path).into_iter().filter_map(|binding| {
                match binding.target {
                    Resolution::Missing(_) => None,
                    Resolution::Dependency(glob) => meaning.is_empty().then(|| {
                        Binding::to(Resolution::Unknown(Unknown::Glob { glob, name: name.clone() }), rest)
                    }),
                    _ => Some(binding),
                }
            });
            let supplied = through(&glob, supplied.collect());
            meaning.extend(supplied);
        }
        if meaning.is_empty() { Resolution::Builtin(name.clone()).with(rest) } else { meaning }
    }

    fn binding(&self, file: &Rc<File>, _container: Option<ItemId>, name: &Name) -> Meaning {
        let name = name.word.as_str();
        self.in_package(
            paths::folder(&file.path),
            &self.packages.package_of(&file.path),
            &[name.to_owned()],
            true,
        )
    }

    fn import(&self, import: &ImportRef) -> Meaning {
        if matches!(import.form, Form::Module | Form::Glob) { self.imported(import, &[]) } else { Vec::new() }
    }

    /// Unexported members stay behind in their package, and `init` runs only for its own.
    fn ambient(&self, item: &ItemRef) -> Meaning {
        let (path, folder) = (&item.file.path, paths::folder(&item.file.path));
        let tokens = item
            .tokens
            .iter()
            .filter(|token| token.kind == TokenKind::Member)
            .map(|token| item.file.text(token.span()).to_str_lossy().into_owned());
        // Only a type of its own package can have an interface's unexported method.
        let is_an_interface = item.kind == Kind::Type
            && item.tokens.iter().any(|token| item.file.text(token.span()) == b"interface");
        let required =
            item.visibilities.iter().filter(|_| is_an_interface).filter_map(|own| own.name.strip_prefix('.'));
        let members: BTreeSet<String> = tokens
            .chain(required.map(str::to_owned))
            .chain(item.references.iter().flat_map(|reference| reference.path.iter().skip(1).cloned()))
            .collect();
        let package = self.packages.package_of(path);
        let mut needs = Vec::new();
        for member in members.iter().filter(|member| !is_exported(member)) {
            let declares = |owner: &ItemRef| {
                owner.visibilities.iter().any(|declared| declared.name.strip_prefix('.') == Some(member))
            };
            let files = self.files_with(folder, &package, member, true).into_iter().flatten();
            for owner in files.flat_map(|file| file.all_items().filter(declares).collect::<Vec<_>>()) {
                let of_type = owner.binds.first().and_then(|name| name.split('.').next()).unwrap_or_default();
                needs.push(member.clone());
                let is_an_implementer = is_an_interface && owner.kind == Kind::Method;
                needs.extend(
                    (is_an_implementer || item.mentions(of_type))
                        .then(|| format!("{}.{member}", of_type.to_lowercase())),
                );
            }
        }
        let imports = |source: &str| item.file.imports.iter().any(|import| import.source == source);
        let facts = [
            (item.mentions(EMBED) && imports("embed"), "the import of embed"),
            (item.bytes().contains_str("//go:linkname") && imports("unsafe"), "the import of unsafe"),
        ];
        needs.extend(facts.into_iter().filter(|(holds, _)| *holds).map(|(_, fact)| fact.to_owned()));
        let preamble = item
            .mentions("C")
            .then(|| item.file.all_items().find(|other| other.kind == Kind::CgoImport))
            .flatten();
        // Nothing names these, so they take effect only in their own package.
        let is_bodiless = item.kind == Kind::Function && !item.bytes().contains(&b'{');
        let is_bound = (item.activity >= Activity::Computes && item.binds.is_empty())
            || item.binds == ["TestMain"]
            || item.binds == ["main"]
            || is_bodiless;
        let others = preamble
            .map(Resolution::Definition)
            .into_iter()
            .chain(is_bound.then(|| Resolution::place(folder)));
        needs
            .into_iter()
            .map(Resolution::Builtin)
            .chain(others)
            .map(|target| Binding::to(target, &[]))
            .collect()
    }

    /// The go command hands a package's files to the compiler in order of name.
    fn initialised_before(&self, item: &ItemRef) -> Vec<ItemRef> {
        let path = &item.file.path;
        let earlier = self
            .side
            .files_in(paths::folder(path), ".go")
            .into_iter()
            .filter(|other| **other < **path)
            .filter_map(|other| self.side.file(&other).ok());
        earlier
            .flat_map(|file| {
                file.all_items().filter(|other| other.activity == item.activity).collect::<Vec<_>>()
            })
            .collect()
    }

    fn load(&self, path: &str, load: &Load) -> Meaning {
        if load.is_embedded {
            return self.embedded(
                paths::folder(path),
                load.source.trim_matches(['"', '`']).trim_start_matches("all:"),
            );
        }
        self.packages
            .folder_of(&load.source)
            .map(|folder| {
                Resolution::place(&folder).with(Vec::from_iter(self.packages.package_in(&folder)).as_slice())
            })
            .unwrap_or_default()
    }

    fn audience(&self, path: &str, _access: Access) -> Region {
        Region::FoldersNamed(paths::name(paths::folder(path)).to_owned())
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

    fn spelling(&self, _context: &str, _text: &str) -> Option<(TreePath, Meaning)> {
        None
    }

    fn is_named_by(&self, _path: &str, _user: &str, _text: &[u8]) -> bool {
        false
    }

    fn project_faults(&self) -> Vec<(TreePath, Fact)> {
        Vec::new()
    }
}
