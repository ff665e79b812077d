//! Answers the shared steps' questions about Java code.

use std::rc::Rc;

use bstr::ByteSlice;

use super::classes::is_static_import;
use super::imports::split;
use super::purposes;
use super::renaming::JavaRenaming;
use super::uses::applicable;
use super::world::{Viewer, World};
use crate::prover::model::facts::JavaFact;
use crate::prover::model::{
    Access, Anchor, Binding, Fact, File, ImportRef, Item, ItemId, ItemRef, Load, Meaning, Mention, Name,
    Namespace, Purpose, Reference, Resolution, Taker, Unknown,
};
use crate::prover::paths::{self, TreePath};
use crate::prover::project::java::Sighting;
use crate::prover::resolve::{Export, ModuleFacts, Promise, Reach, Region, Renaming, Resolver, Spellers};

impl World<'_> {
    fn package_at(&self, path: &str) -> String {
        self.side.summary(path).map(|summary| summary.package.clone()).unwrap_or_default()
    }

    fn class_name(&self, path: &str) -> String {
        format!("{}.{}", self.package_at(path), paths::stem(path)).trim_start_matches('.').to_owned()
    }
}

impl Resolver for World<'_> {
    fn reference(&self, user: &ItemRef, reference: &Reference) -> Meaning {
        let word = reference.first();
        match reference.mention {
            Mention::Called(_) | Mention::OwnPlace => Vec::new(),
            // A package that a module exports or opens.
            Mention::Required => match self.project.own_folders(word, &user.file.path).first() {
                Some(folder) => {
                    Resolution::Module { path: (*folder).into(), name: word.to_owned() }.with(&[])
                }
                None => Resolution::Missing(format!("the package {word}")).with(&[]),
            },
            // A link to a method may leave out its parameters.
            Mention::Linked if reference.namespace == Namespace::Value => {
                let methods =
                    self.resolve(user, &Reference { namespace: Namespace::Method, ..reference.clone() });
                let is_found =
                    methods.iter().any(|binding| binding.item().is_some() && binding.rest.is_empty());
                if is_found { methods } else { self.resolve(user, reference) }
            }
            Mention::Name if reference.namespace == Namespace::Method => {
                applicable(user, reference, self.resolve(user, reference))
            }
            _ => self.resolve(user, reference),
        }
    }

    /// Overloads may part, so what a method shares its name with is among its ambient needs.
    fn binding(&self, file: &Rc<File>, container: Option<ItemId>, name: &Name) -> Meaning {
        let own = file.lookup(container, name).filter(|_| name.namespace != Namespace::Method);
        own.flat_map(|id| Resolution::Definition(file.item(id)).with(&[])).collect()
    }

    fn import(&self, import: &ImportRef) -> Meaning {
        self.imported(import)
    }

    fn origin(&self, _import: &ImportRef) -> Meaning {
        Vec::new()
    }

    fn without_import(&self, file: &Rc<File>, word: &str) -> Meaning {
        let viewer = Viewer::top_of(file);
        let as_a_type = self.unimported_type(viewer, word);
        let members =
            [Namespace::Method, Namespace::Value].map(|namespace| self.on_demand(viewer, word, namespace));
        let mut declared = members.concat();
        declared.retain(|binding| binding.item().is_some());
        if declared.is_empty() { as_a_type } else { declared }
    }

    fn load(&self, path: &str, load: &Load) -> Meaning {
        let (packages, words) = (self.project.packages(), split(&load.source));
        let (package, last) = load.source.rsplit_once('.').unwrap_or_default();
        if let Some((_, package, word)) = packages.splits(&words).next() {
            // Only a manifest can change which of them an untouched file sees.
            if self.project.has_changed_manifest {
                let sightings = self.project.find(&package, word, &path.into()).into_iter();
                let bind = |Sighting { path, assumption }| Binding {
                    assumption: assumption.map(Fact::from),
                    ..Binding::to(Resolution::place(&path), &[])
                };
                return sightings.map(bind).collect();
            }
            return packages
                .declaring(&package, word)
                .into_iter()
                .flat_map(|path| Resolution::place(path).with(&[]))
                .collect();
        }
        let target = match last {
            _ if !self.has_package(package) => Resolution::Dependency(load.source.clone()),
            "*" => Resolution::Need(JavaFact::Package(package.to_owned()).into()),
            _ => Resolution::Unknown(Unknown::Import {
                specifier: load.source.clone(),
                context: String::new(),
            }),
        };
        target.with(&[])
    }

    fn exports(&self, file: &Rc<File>) -> Vec<Export> {
        let types = file.items.iter().filter(|item| item.parent.is_none());
        let export = |item: &Item, name: &Name| {
            let is_published = item.access() == Access::Public && !self.project.is_among_tests(&file.path);
            let role = || JavaFact::Artifact(self.project.module_folder(&file.path)).into();
            let promise = is_published.then(|| Promise { role: role(), taker: Taker::Anyone });
            Export { promise, ..Export::of(name.clone()) }
        };
        types.flat_map(|item| item.binds.iter().map(move |name| export(item, name))).collect()
    }

    fn module(&self, path: &str) -> ModuleFacts {
        let unreadable_manifest = self.project.unreadable_manifest(&path.into());
        ModuleFacts {
            name: self.class_name(path),
            loaded_first: Vec::new(),
            set_up_by: Vec::new(),
            unreadable_manifest,
        }
    }

    fn audience(&self, path: &str, access: Access) -> Region {
        match access {
            Access::Private => Region::Nowhere,
            Access::Parent | Access::Package => {
                Region::Files(self.project.packages().files(&self.package_at(path)).iter().cloned().collect())
            }
            Access::Protected | Access::Public => Region::Everywhere,
        }
    }

    fn spelling(&self, context: &str, text: &str) -> Option<(TreePath, Meaning)> {
        let (packages, words) = (self.project.packages(), split(text));
        let (at, package, word) = packages.splits(&words).next()?;
        let shared =
            |path: &&TreePath| path.split('/').zip(context.split('/')).take_while(|(a, b)| a == b).count();
        let file = self.side.file(packages.declaring(&package, word).into_iter().max_by_key(shared)?).ok()?;
        let class = file.item(file.members_named(None, word).next()?);
        let start = Resolution::Definition(class.clone()).with(&[]).pop()?;
        Some((
            file.path.clone(),
            self.onwards(start, words.get(at + 1..)?, Namespace::Any, Viewer::of(&class)),
        ))
    }

    /// A service file's name is an interface's, and its lines are classes. The class may be gone, so its path must do.
    fn is_named_by(&self, path: &str, user: &str, text: &[u8]) -> bool {
        let is_it = |name: &[u8]| {
            let name = name.to_str_lossy();
            format!("/{path}").ends_with(&format!("/{}.java", name.replace('.', "/")))
                || name == self.class_name(path)
        };
        let names = text.fields_with(|c| !c.is_alphanumeric() && !"._".contains(c));
        paths::folder(user).ends_with("META-INF/services")
            && names.chain(paths::name(user).as_bytes().split_str("$")).any(is_it)
    }

    fn conditions(&self, item: &ItemRef) -> Vec<Fact> {
        self.place_conditions(item).into_iter().map(Fact::from).collect()
    }

    fn ambient(&self, item: &ItemRef) -> Meaning {
        let resolve = |used: &Reference| {
            if used.mention == Mention::Linked { Vec::new() } else { self.reference(item, used) }
        };
        let meanings: Vec<Meaning> = item.references.iter().map(resolve).collect();
        let needs = [
            self.overridden_by(item),
            self.loaded_with(item),
            self.members_in_reach(item, &meanings),
            self.implied_instances(item, &meanings),
            self.resources(item, &meanings),
            self.ties(item),
            self.framework_ties(item).into_iter().collect(),
            self.lombok_neighbours(item, &meanings),
            self.unlisted(item),
            self.served_modules(item),
            self.as_a_caller(item, &meanings),
            self.as_a_listed_member(item),
            self.as_a_subject(item),
            self.class_names(item, &meanings),
            self.needs_at_large(item),
            self.silenced_warnings(item),
            self.versions(item),
        ];
        needs.concat()
    }

    fn is_dear(&self, need: &Binding) -> bool {
        need.anchor == Some(Anchor::AtLarge)
    }

    fn weigh(&self, item: &ItemRef, need: &Binding, _reach: Reach) -> Option<Binding> {
        self.weigh_need(item, need)
    }

    fn purpose(&self, item: &ItemRef) -> Option<Purpose> {
        purposes::of(self, item)
    }

    /// A type has the member types that it inherits.
    fn may_be_unimportable(&self, import: &ImportRef) -> bool {
        !is_static_import(import)
            && says!(import.source.as_bytes(), r"(?-u)\b[A-Z]\w*\.[A-Z]\w*$")
            && self.import(import).iter().any(|it| it.item().is_none())
    }

    fn renaming<'r>(&'r self, _spellers: &'r Spellers<'r>) -> Box<dyn Renaming + 'r> {
        Box::new(JavaRenaming::new(self))
    }

    fn faults(&self, file: &Rc<File>) -> Vec<(usize, Fact)> {
        self.file_faults(file).into_iter().map(|(offset, fault)| (offset, fault.into())).collect()
    }

    fn project_faults(&self) -> Vec<(TreePath, Fact)> {
        self.project.faults().into_iter().map(|(path, fault)| (path, fault.into())).collect()
    }
}
