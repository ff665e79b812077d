//! What lies beyond a file: qualified names, the types of a package, and what imports supply.

use itertools::Itertools;

use super::classes::{is_static, is_static_import};
use super::jdk;
use super::members::{outside_members, settled};
use super::world::{Viewer, World, is_certain};
use crate::prover::model::facts::JavaFact;
use crate::prover::model::{
    Binding, Fact, Form, ImportRef, Meaning, Name, Namespace, Resolution, Unknown, through,
};
use crate::prover::project::java::Sighting;

pub fn split(dotted: &str) -> Vec<String> {
    dotted.split('.').map(str::to_owned).collect()
}

impl World<'_> {
    pub fn has_package(&self, package: &str) -> bool {
        !self.project.packages().files(package).is_empty()
    }

    /// A top-level type of the tree, whether or not the viewer may use it.
    pub fn top_level(&self, package: &str, word: &str, viewer: Viewer) -> Meaning {
        let name = Name::new(word, Namespace::Type);
        let open = |Sighting { path, assumption }: Sighting| {
            let file = self.side.file(&path).ok();
            let declared =
                file.as_ref().and_then(|file| file.lookup(None, &name).next().map(|id| file.item(id)));
            let binding = match declared {
                Some(class) => Binding::to(Resolution::Definition(class), &[]),
                None => Binding::to(Resolution::unreadable(path), std::slice::from_ref(&name.word)),
            };
            Binding { assumption: assumption.map(Fact::from), ..binding }
        };
        self.project.find(package, word, &viewer.file.path).into_iter().map(open).collect()
    }

    /// A name that starts with a package, if it is that of a type of the tree.
    pub fn in_the_tree(&self, words: &[String], last: Namespace, viewer: Viewer) -> Option<Meaning> {
        let (at, package, word) = self.project.packages().splits(words).next()?;
        let types = self.accessible(self.top_level(&package, word, viewer), viewer);
        Some(
            types
                .into_iter()
                .flat_map(|class| self.onwards(class, words.get(at + 1..).unwrap_or_default(), last, viewer))
                .collect(),
        )
    }

    /// A name that starts with a package.
    pub fn qualified(&self, words: &[String], last: Namespace, viewer: Viewer) -> Meaning {
        self.in_the_tree(words, last, viewer).unwrap_or_else(|| {
            // One of the tree's own packages may get more types from a generator, or from a library.
            let undeclared = (1..words.len()).find_map(|at| {
                let (package, (word, rest)) = (words.get(..at)?.join("."), words.get(at..)?.split_first()?);
                let is_a_type = rest.is_empty() || !word.starts_with(char::is_lowercase);
                (is_a_type && self.has_package(&package))
                    .then(|| self.undeclared(&package, word, viewer).with(rest))
            });
            undeclared
                .unwrap_or_else(|| vec![self.in_a_library(Resolution::Dependency(words.join(".")), viewer)])
        })
    }

    /// A type of one of the tree's packages that no file declares.
    pub fn undeclared(&self, package: &str, word: &str, viewer: Viewer) -> Resolution {
        let context = self.project.module_folder(&viewer.file.path);
        Resolution::Unknown(Unknown::Import { specifier: format!("{package}.{word}"), context })
    }

    /// Something from outside, with what the viewer's module needs in order to have it.
    pub fn in_a_library(&self, target: Resolution, viewer: Viewer) -> Binding {
        let assumption = match &target {
            Resolution::Dependency(name) if jdk::is_in_the_base_module(name) => None,
            Resolution::Dependency(name) | Resolution::Unknown(Unknown::Glob { glob: name, .. }) => {
                self.project.library_assumption(&viewer.file.path, name)
            }
            _ => None,
        };
        Binding { assumption: assumption.map(Fact::from), ..Binding::to(target, &[]) }
    }

    /// The members of a type that an import of it gives.
    fn imported_members(
        &self,
        import: &ImportRef,
        owner: &[String],
        word: &str,
        namespace: Namespace,
    ) -> Meaning {
        let viewer = Viewer::top_of(&import.file);
        let of_one = |owner: Binding| {
            let mut members = self.members_of(&owner, word, namespace);
            members.retain(|binding| match binding.item().filter(|_| binding.rest.is_empty()) {
                Some(member) => {
                    (is_static(member) || !is_static_import(import)) && self.is_accessible(member, viewer)
                }
                None => true,
            });
            members.into_iter().map(move |member| Binding { assumption: owner.assumption.clone(), ..member })
        };
        self.qualified(owner, Namespace::Type, viewer).into_iter().flat_map(of_one).collect()
    }

    /// What an import of one name binds in a namespace.
    pub fn by_name(&self, import: &ImportRef, namespace: Namespace) -> Meaning {
        let (words, viewer) = (split(&import.source), Viewer::top_of(&import.file));
        let meaning = match words.split_last() {
            Some((word, owner)) if is_static_import(import) => {
                let members = self.imported_members(import, owner, word, namespace);
                let is_open = |owner: &Binding| {
                    owner.item().is_none() && !matches!(owner.target, Resolution::Missing(_))
                };
                // The import shows that what may have the name has it.
                if members.iter().any(|member| member.item().is_some()) {
                    members
                } else if !members.is_empty()
                    || self.qualified(owner, Namespace::Type, viewer).iter().all(is_open)
                {
                    self.qualified(&words, namespace, viewer)
                } else {
                    Vec::new()
                }
            }
            _ if namespace == Namespace::Type => self.canonical(&words, viewer),
            _ => Vec::new(),
        };
        through(import, meaning)
    }

    /// An import must name a member type by the class that declares it, and not by one that inherits it.
    fn canonical(&self, words: &[String], viewer: Viewer) -> Meaning {
        let meaning = self.qualified(words, Namespace::Type, viewer);
        let is_inherited = |binding: &Binding| {
            let owner = binding.item().filter(|_| binding.rest.is_empty()).and_then(|item| item.container());
            owner.is_some_and(|owner| words.iter().rev().nth(1).is_none_or(|named| named != owner.word()))
        };
        if meaning.iter().any(is_inherited) {
            Resolution::Missing(words.join(".")).with(&[])
        } else {
            meaning
        }
    }

    /// What one wildcard import supplies, or may.
    fn by_wildcard(&self, import: &ImportRef, word: &str, namespace: Namespace) -> Meaning {
        let (words, viewer) = (split(&import.source), Viewer::top_of(&import.file));
        let meaning = if namespace != Namespace::Type && !is_static_import(import) {
            Vec::new()
        } else if self.has_package(&import.source) && !is_static_import(import) {
            let mut types = self.top_level(&import.source, word, viewer);
            types.retain(|binding| binding.item().is_none_or(|class| self.is_accessible(class, viewer)));
            types
        } else if self.project.packages().splits(&words).next().is_some() {
            self.imported_members(import, &words, word, namespace)
        } else {
            let members = outside_members(&import.source, word, namespace).into_iter();
            members.map(|member| self.in_a_library(member.target, viewer)).collect()
        };
        through(import, meaning)
    }

    /// What the wildcard imports of a file supply, or may.
    pub fn on_demand(&self, viewer: Viewer, word: &str, namespace: Namespace) -> Meaning {
        let wildcards = viewer.file.imports_named("").map(|id| viewer.file.import(id));
        let mut meaning: Meaning =
            wildcards.flat_map(|import| self.by_wildcard(&import, word, namespace)).collect();
        if namespace == Namespace::Type {
            let own = self.top_level(jdk::LANG, word, viewer);
            meaning.extend(if own.is_empty() { outside_members(jdk::LANG, word, namespace) } else { own });
        }
        // A type that two wildcards supply is ambiguous.
        let is_a_rival =
            |it: &&Binding| !is_certain(it) && !it.route.iter().any(|import| is_static_import(import));
        let rivals = meaning.iter().filter(is_a_rival).flat_map(|it| &it.route).map(|import| &import.source);
        let rivals = rivals.sorted().dedup().map(|package| format!("{package}.*")).join(" or ");
        let supplied = meaning.iter_mut().filter(|it| is_certain(it) && !it.route.is_empty());
        for binding in supplied.filter(|_| namespace == Namespace::Type && !rivals.is_empty()) {
            binding.assumption.get_or_insert_with(|| JavaFact::NotSuppliedBy(rivals.clone()).into());
        }
        settled(meaning, namespace)
    }

    /// What an import binds, or for a wildcard what it takes from.
    pub fn imported(&self, import: &ImportRef) -> Meaning {
        let (words, viewer) = (split(&import.source), Viewer::top_of(&import.file));
        match import.form {
            Form::Named if is_static_import(import) => {
                let namespaces = [Namespace::Method, Namespace::Value, Namespace::Type];
                let all: Meaning =
                    namespaces.iter().flat_map(|namespace| self.by_name(import, *namespace)).collect();
                let declared: Meaning = all
                    .iter()
                    .filter(|member| member.item().is_some() && member.rest.is_empty())
                    .cloned()
                    .collect();
                match (declared, all) {
                    (declared, _) if !declared.is_empty() => declared,
                    (_, all) if all.iter().any(is_certain) => settled(all, Namespace::Value),
                    _ => through(import, Resolution::Missing(import.source.clone()).with(&[])),
                }
            }
            Form::Named => self.by_name(import, Namespace::Type),
            Form::Glob if self.has_package(&import.source) && !is_static_import(import) => {
                Resolution::Need(JavaFact::Package(import.source.clone()).into()).with(&[])
            }
            Form::Glob => (self.in_the_tree(&words, Namespace::Type, viewer)).unwrap_or_else(|| {
                vec![self.in_a_library(Resolution::Dependency(import.source.clone()), viewer)]
            }),
            _ => Vec::new(),
        }
    }
}
