//! What a Java name means: a member, an inherited one, an import, or a type of the same package.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use super::implicit::is_implicit;
use super::outliner::MEMBER;
use super::surroundings::static_initialisers;
use crate::prover::model::{
    Access, Binding, Fact, File, Form, ImportRef, ItemId, ItemRef, Kind, Load, Meaning, Name, Reference,
    Resolution, Timing, Unknown, through,
};
use crate::prover::resolve::{ChangedPaths, Export, ModuleFacts, Region, Resolver};
use crate::prover::tree::Snapshot;

use crate::prover::paths::{self, TreePath};

/// Real class hierarchies are under ten deep, and this also ends a cyclic one.
const MOST_SUPERTYPES: usize = 64;

pub struct JavaResolver<'a> {
    pub side: &'a Snapshot<'a>,
    pub scope: ChangedPaths,
    files_by_stem: OnceCell<FxHashMap<String, Vec<TreePath>>>,
    supertypes: RefCell<FxHashMap<ItemRef, Meaning>>,
    packages: RefCell<FxHashMap<String, bool>>,
    /// The instance members of the changed files, by name.
    pub changed_members: OnceCell<FxHashMap<String, Vec<ItemRef>>>,
}

pub fn package_of(file: &File) -> &str {
    file.imports
        .iter()
        .find_map(|import| import.source.strip_prefix("package ").filter(|_| import.form == Form::Identity))
        .unwrap_or_default()
}

fn split(dotted: &str) -> Vec<String> {
    dotted.split('.').map(str::to_owned).collect()
}

pub fn is_type_name(name: &str) -> bool {
    name.starts_with(char::is_uppercase) && !name.ends_with(')')
}

/// Two wildcards that supply one type do not compile, so the only one that can supply it does.
fn on_demand(mut meaning: Meaning) -> Meaning {
    let is_a_guess = |binding: &Binding| matches!(&binding.target, Resolution::Unknown(Unknown::Glob { name, .. }) if is_type_name(name));
    if !meaning.iter().all(is_a_guess) {
        meaning.retain(|binding| !is_a_guess(binding));
    } else if let [only] = meaning.as_mut_slice()
        && let Resolution::Unknown(Unknown::Glob { glob, name }) = &only.target
    {
        only.target =
            Resolution::Dependency([&[glob.clone(), name.clone()], only.rest.as_slice()].concat().join("."));
        only.rest.clear();
    }
    meaning
}

fn is_test(path: &str) -> bool {
    path.contains("src/test/")
}

impl<'a> JavaResolver<'a> {
    pub fn new(side: &'a Snapshot<'a>, scope: ChangedPaths) -> Self {
        let (files_by_stem, supertypes, packages, changed_members) = Default::default();
        Self { side, scope, files_by_stem, supertypes, packages, changed_members }
    }

    /// The file that declares a top-level type. Of several, the one nearest to `near`.
    fn file_of(&self, package: &str, name: &str, near: &str) -> Option<TreePath> {
        let files = self.files_by_stem.get_or_init(|| {
            let mut files: FxHashMap<String, Vec<TreePath>> = FxHashMap::default();
            for (path, _) in
                self.side.listing().unwrap_or_default().iter().filter(|(path, _)| path.ends_with(".java"))
            {
                files.entry(paths::stem(path).to_owned()).or_default().push(path.clone());
            }
            files
        });
        let clause = format!("package {package};");
        let is_in_package = |path: &&TreePath| {
            self.side.bytes(path).is_some_and(|bytes| {
                if package.is_empty() {
                    paths::folder(path) == paths::folder(near)
                } else {
                    bytes.contains_str(&clause)
                }
            })
        };
        let candidates = files
            .get(name)
            .into_iter()
            .flatten()
            .filter(is_in_package)
            .filter(|path| !is_test(path) || is_test(near) || !near.ends_with(".java"));
        candidates
            .max_by_key(|path| {
                path.split('/').zip(near.split('/')).take_while(|(one, other)| one == other).count()
            })
            .cloned()
    }

    pub fn has_package(&self, package: &str) -> bool {
        let folder = format!("/{}", package.replace('.', "/"));
        let holds = |(file, _): &(TreePath, _)| {
            file.ends_with(".java") && format!("/{}", paths::folder(file)).ends_with(&folder)
        };
        *self
            .packages
            .borrow_mut()
            .entry(package.to_owned())
            .or_insert_with(|| self.side.listing().unwrap_or_default().iter().any(holds))
    }

    fn top_level(&self, package: &str, names: &[String], viewer: &File) -> Meaning {
        let Some((name, rest)) = names.split_first().filter(|(name, _)| is_type_name(name)) else {
            return Vec::new();
        };
        // A file may also declare types that are not named after it.
        let declares_it = |path: &String| {
            self.side.bytes(path).is_some_and(|bytes| {
                ["class", "interface", "enum", "record"]
                    .iter()
                    .any(|keyword| bytes.contains_str(format!("{keyword} {name}")))
            })
        };
        let siblings = (package == package_of(viewer) && !is_implicit(name))
            .then(|| self.side.files_in(paths::folder(&viewer.path), ".java"));
        let named = self.file_of(package, name, &viewer.path);
        let paths = named.clone().into_iter().chain(
            siblings
                .filter(|_| named.is_none())
                .into_iter()
                .flatten()
                .filter(declares_it)
                .map(TreePath::from),
        );
        let in_file = |path: TreePath| match self.side.file(&path) {
            Ok(file) => file
                .members_named(None, name)
                .flat_map(|index| self.onwards(file.item(index), rest, viewer))
                .collect(),
            Err(_) => Resolution::Unknown(Unknown::Unreadable(path)).with(names),
        };
        paths.flat_map(in_file).collect()
    }

    /// An item, with the names that follow it looked up in it for as long as it is a type.
    fn onwards(&self, item: ItemRef, rest: &[String], viewer: &File) -> Meaning {
        if !self.is_accessible(&item, viewer) {
            return Resolution::Missing(format!("`{}` as something accessible", item.full_name())).with(&[]);
        }
        let members = if item.kind == Kind::Type { self.members(&item, rest, viewer) } else { Vec::new() };
        if members.is_empty() { Resolution::Definition(item).with(rest) } else { members }
    }

    /// A type and its supertypes, nearest first.
    pub fn hierarchy(&self, class: &ItemRef) -> Meaning {
        if let Some(known) = self.supertypes.borrow().get(class) {
            return known.clone();
        }
        let mut all = Resolution::Definition(class.clone()).with(&[]);
        self.supertypes.borrow_mut().insert(class.clone(), all.clone());
        for reference in class.references.iter().filter(|reference| reference.timing == Timing::Load) {
            for binding in self.reference(class, reference) {
                all.extend(
                    binding
                        .item()
                        .map_or_else(|| vec![binding.clone()], |supertype| self.hierarchy(supertype)),
                );
            }
        }
        all.truncate(MOST_SUPERTYPES);
        self.supertypes.borrow_mut().insert(class.clone(), all.clone());
        all
    }

    /// For a method this is every overload, inherited ones included.
    pub fn members(&self, class: &ItemRef, names: &[String], viewer: &File) -> Meaning {
        let Some((name, rest)) = names.split_first() else { return Vec::new() };
        let mut meaning = Vec::new();
        for owner in self.hierarchy(class).iter().filter_map(Binding::item) {
            let own: Vec<ItemRef> =
                owner.file.members_named(Some(owner.id), name).map(|index| owner.file.item(index)).collect();

            let is_choice = owner != class || own.iter().any(|member| self.is_accessible(member, viewer));
            meaning.extend(
                own.into_iter()
                    .filter(|member| !is_choice || self.is_accessible(member, viewer))
                    .flat_map(|member| self.onwards(member, rest, viewer)),
            );
            if !meaning.is_empty() && !name.ends_with(')') {
                break;
            }
        }
        // Only among those that could hide each other does nearness count.
        meaning.sort_by_key(|binding| binding.item().map(|member| member.signature.clone()));
        meaning
    }

    fn qualified(&self, names: &[String], viewer: &File) -> Meaning {
        let split = names.iter().position(|name| is_type_name(name)).unwrap_or(names.len());
        let found = self.top_level(&names[..split].join("."), &names[split..], viewer);
        if found.is_empty() { Resolution::Dependency(names.join(".")).with(&[]) } else { found }
    }

    fn through_import(&self, import: &ImportRef, names: &[String]) -> Meaning {
        let mut path = split(&import.source);
        path.truncate(path.len() - usize::from(import.form == Form::Named));
        let meaning = self.qualified(&[path.as_slice(), names].concat(), &import.file);
        let is_absent = |binding: &Binding| binding.item().is_some() && binding.rest.len() >= names.len();
        through(
            import,
            match import.form {
                Form::Glob
                    if meaning.iter().all(|binding| matches!(binding.target, Resolution::Dependency(_))) =>
                {
                    let is_ours = self.has_package(&import.source);
                    let could_supply = !is_ours && (is_type_name(&names[0]) || !import.member.is_empty());
                    if could_supply {
                        Resolution::Unknown(Unknown::Glob {
                            glob: import.source.clone(),
                            name: names[0].clone(),
                        })
                        .with(&names[1..])
                    } else {
                        Vec::new()
                    }
                }
                Form::Glob => meaning
                    .into_iter()
                    .filter(|binding| {
                        !is_absent(binding) && !matches!(binding.target, Resolution::Missing(_))
                    })
                    .collect(),
                _ => meaning,
            },
        )
    }
}

impl JavaResolver<'_> {
    fn own_conditions(&self, item: &ItemRef) -> Vec<String> {
        let (path, is_top_level) = (&item.file.path, item.parent.is_none());
        let is_public = item.visibilities.first().is_some_and(|own| own.access == Access::Public);
        let facts = [
            (
                is_top_level && !paths::folder(path).ends_with(&package_of(&item.file).replace('.', "/")),
                "a package that is not its folder",
            ),
            (
                is_top_level && is_public && item.kind == Kind::Type && item.binds != [paths::stem(path)],
                "a file of another name",
            ),
        ];
        facts.into_iter().filter(|(holds, _)| *holds).map(|(_, fact)| fact.to_owned()).collect()
    }

    fn own_faults(&self, file: &Rc<File>) -> Vec<(usize, String)> {
        let mut faults = Vec::new();
        for item in file.all_items() {
            let is_later = |name: &str| {
                file.members_named(item.parent, name)
                    .any(|index| index > item.id && file.items[index].kind == Kind::Field)
            };
            let mut read =
                item.references.iter().filter(|used| item.kind == Kind::Field && used.timing == Timing::Load);
            faults.extend(
                read.find(|used| is_later(&used.path[0]))
                    .map(|used| (used.offset, format!("a use of `{}` before it is declared", used.path[0]))),
            );
            let declares_it = |other: &String| {
                **other != *file.path
                    && self.side.spells(other, &item.binds[0])
                    && self
                        .side
                        .file(other)
                        .is_ok_and(|other| other.members_named(None, &item.binds[0]).next().is_some())
            };
            if item.parent.is_none()
                && item.kind == Kind::Type
                && self.side.files_in(paths::folder(&file.path), ".java").iter().any(declares_it)
            {
                faults.push((item.span.start, format!("a second type `{}` in its package", item.binds[0])));
            }
            let is_sealed_away = |base: &Binding| {
                base.item().is_some_and(|base| {
                    base.tokens.iter().take(8).any(|token| base.file.text(token.span()) == b"sealed")
                        && package_of(&base.file) != package_of(file)
                })
            };
            if item.kind == Kind::Type && self.hierarchy(&item).iter().take(2).any(is_sealed_away) {
                faults.push((item.span.start, "a subtype of a sealed type of another package".to_owned()));
            }
        }
        let is_a_static_type = |import: &ImportRef| {
            !import.member.is_empty()
                && import.form == Form::Named
                && import.source.split('.').filter(|name| is_type_name(name)).count() == 1
                && is_type_name(&import.name)
        };
        faults.extend(
            file.all_imports()
                .filter(is_a_static_type)
                .map(|import| (import.span.start, "a static import of a top-level type".to_owned())),
        );
        faults
    }

    fn own_module_name(&self, path: &str) -> String {
        self.side.file(path).map_or(path.to_owned(), |file| {
            format!("{}.{}", package_of(&file), paths::stem(path)).trim_start_matches('.').to_owned()
        })
    }
}

impl Resolver for JavaResolver<'_> {
    fn reference(&self, user: &ItemRef, reference: &Reference) -> Meaning {
        let (file, names) = (&user.file, reference.path.as_slice());
        let Some(name) = names.first().filter(|name| *name != MEMBER) else { return Vec::new() };
        let around = file
            .lineage(user.id)
            .skip(usize::from(!reference.sees_members))
            .map(|index| file.item(index))
            .filter(|item| item.kind == Kind::Type);
        let mut unknown = Vec::new();
        for class in around {
            let members = self.members(&class, names, file);
            if !members.is_empty() {
                return members;
            }
            // A supertype from outside may have any field or method.
            let outside = self
                .hierarchy(&class)
                .into_iter()
                .filter(|_| !is_type_name(name) || !name.contains(char::is_lowercase));
            unknown.extend(outside.filter_map(|supertype| match supertype.target {
                Resolution::Dependency(glob)
                | Resolution::Builtin(glob)
                | Resolution::Unknown(Unknown::Glob { name: glob, .. }) => Some(Binding::to(
                    Resolution::Unknown(Unknown::Glob { glob, name: name.clone() }),
                    &names[1..],
                )),
                _ => None,
            }));
        }
        let imported = |name: &str| {
            file.imports_named(name)
                .flat_map(|id| self.through_import(&file.import(id), names))
                .collect::<Meaning>()
        };
        let steps: [&dyn Fn() -> Meaning; 5] = [
            &|| {
                file.members_named(None, name)
                    .flat_map(|index| self.onwards(file.item(index), &names[1..], file))
                    .collect()
            },
            &|| imported(name.trim_end_matches("()")),
            &|| self.top_level(package_of(file), names, file),
            &|| {
                let is_a_package = names.iter().skip(2).any(|name| is_type_name(name))
                    || names.get(1).is_some_and(|next| is_type_name(next) && self.has_package(name));
                if !is_type_name(name) && is_a_package { self.qualified(names, file) } else { Vec::new() }
            },
            &|| {
                if is_implicit(name) { Vec::new() } else { on_demand(imported("")) }
            },
        ];
        let found = steps.iter().map(|step| step()).find(|meaning| !meaning.is_empty());
        // A type that nothing declares is generated into this package, or is inherited from outside.
        let is_generated = name.starts_with(char::is_uppercase)
            && !is_implicit(name)
            && (name.len() == 1 || name.contains(char::is_lowercase))
            && !name.ends_with(')')
            && !file.all_items().any(|class| {
                class.kind == Kind::Type && class.references.iter().any(|base| base.timing == Timing::Load)
            });
        let free = if is_generated { format!("{}.{name}", package_of(file)) } else { name.clone() };
        [unknown, found.unwrap_or_else(|| Resolution::Builtin(free).with(&names[1..]))].concat()
    }

    /// Overloads may part, so what a method shares its name with is among its ambient needs.
    fn binding(&self, file: &Rc<File>, container: Option<ItemId>, name: &Name) -> Meaning {
        let name = name.word.as_str();
        let own = file.members_named(container, name).filter(|_| !name.ends_with(')'));
        own.flat_map(|index| Resolution::Definition(file.item(index)).with(&[])).collect()
    }

    fn without_import(&self, file: &Rc<File>, name: &str) -> Meaning {
        let names = [name.to_owned()];
        let siblings = self.top_level(package_of(file), &names, file);
        let globs =
            || file.imports_named("").flat_map(|id| self.through_import(&file.import(id), &names)).collect();
        if siblings.is_empty() { on_demand(globs()) } else { siblings }
    }

    fn import(&self, import: &ImportRef) -> Meaning {
        match import.form {
            Form::Named if !import.member.is_empty() => {
                let [field, method] = ["", "()"]
                    .map(|ending| self.through_import(import, &[format!("{}{ending}", import.name)]));
                if method.iter().all(|binding| binding.item().is_some() && binding.rest.is_empty()) {
                    method
                } else {
                    field
                }
            }
            Form::Named => self.through_import(import, std::slice::from_ref(&import.name)),
            Form::Glob if self.has_package(&import.source) => {
                Resolution::Dependency(format!("the package {}", import.source)).with(&[])
            }
            Form::Glob => self.qualified(&split(&import.source), &import.file),
            _ => Vec::new(),
        }
    }

    fn spelling(&self, context: &str, text: &str) -> Option<(TreePath, Meaning)> {
        let names = split(text);
        let at = names.iter().position(|name| is_type_name(name)).filter(|at| *at > 0)?;
        let file = self.side.file(&self.file_of(&names[..at].join("."), &names[at], context)?).ok()?;
        Some((
            file.path.clone(),
            file.members_named(None, &names[at])
                .flat_map(|index| self.onwards(file.item(index), &names[at + 1..], &file))
                .collect(),
        ))
    }

    fn ambient(&self, item: &ItemRef) -> Meaning {
        [
            self.overridden_by(item),
            self.members_in_reach(item),
            static_initialisers(item),
            self.resources(item),
        ]
        .concat()
    }

    fn module(&self, path: &str) -> ModuleFacts {
        ModuleFacts { name: self.own_module_name(path), loaded_first: Vec::new(), unreadable_manifest: None }
    }

    fn load(&self, _path: &str, load: &Load) -> Meaning {
        if self.has_package(&load.source) {
            Resolution::Dependency(load.source.clone()).with(&[])
        } else {
            Vec::new()
        }
    }

    fn audience(&self, path: &str, access: Access) -> Region {
        match access {
            Access::Private => Region::Nowhere,
            Access::Package => Region::FoldersNamed(paths::name(paths::folder(path)).to_owned()),
            _ => Region::Everywhere,
        }
    }

    fn is_named_by(&self, path: &str, user: &str, text: &[u8]) -> bool {
        let qualified = format!("{}.{}", paths::name(paths::folder(path)), paths::stem(path));
        let mut names =
            text.fields_with(|c| !c.is_alphanumeric() && !"._".contains(c)).chain([user.as_bytes()]);
        paths::folder(user).ends_with("META-INF/services")
            && names.any(|name| name.ends_with_str(&qualified) || name.contains_str(format!("{qualified}.")))
    }

    fn conditions(&self, item: &ItemRef) -> Vec<Fact> {
        self.own_conditions(item).into_iter().map(Fact::from).collect()
    }

    fn faults(&self, file: &Rc<File>) -> Vec<(usize, Fact)> {
        self.own_faults(file).into_iter().map(|(offset, what)| (offset, what.into())).collect()
    }

    fn origin(&self, _import: &ImportRef) -> Meaning {
        Vec::new()
    }

    fn exports(&self, file: &Rc<File>) -> Vec<Export> {
        file.top_level_names().cloned().map(Export::of).collect()
    }

    fn initialised_before(&self, _item: &ItemRef) -> Vec<ItemRef> {
        Vec::new()
    }

    fn project_faults(&self) -> Vec<(TreePath, Fact)> {
        Vec::new()
    }
}
