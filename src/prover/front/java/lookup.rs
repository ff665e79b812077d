//! What a reference means: its first word is sought from the inside out, and the rest follows from that.

use std::cmp::Reverse;

use itertools::Itertools;

use super::classes::{has_keyword, package_of};
use super::jdk;
use super::members::{outside_members, settled};
use super::tokens::namespaces_of_first;
use super::world::{Viewer, World, is_certain};
use crate::prover::model::facts::JavaFact;
use crate::prover::model::{
    Binding, ItemRef, Kind, Meaning, Mention, Name, Namespace, Reference, Resolution, Unknown, through,
};

/// The search for one word in one namespace.
#[derive(Default)]
struct Search {
    /// The supertypes from outside that were passed on the way, any of which may have it.
    passed: Meaning,
    /// It may be only the wildcards from outside that could supply it.
    found: Meaning,
}

impl Search {
    fn is_over(&self) -> bool {
        self.found.iter().any(is_certain)
    }

    /// Every class has the methods of `Object`, which hide any namesake further out.
    fn enter_class(&mut self, mut members: Meaning, word: &str, namespace: Namespace) -> bool {
        members.extend(outside_members(jdk::OBJECT, word, namespace));
        let members = settled(members, namespace);
        if members.iter().any(is_certain) {
            self.found = members
        } else {
            self.passed.extend(members)
        }
        self.is_over()
    }
}

/// Where nothing in the tree declares a name, only the convention on capitals says what it is.
pub fn looks_like_a_type(word: &str) -> bool {
    word.starts_with(char::is_uppercase) && (word.len() == 1 || word.contains(char::is_lowercase))
}

fn is_of_the_jdk(binding: &Binding) -> bool {
    matches!(&binding.target, Resolution::Unknown(Unknown::Glob { glob, .. }) if glob.starts_with("java."))
}

impl World<'_> {
    pub fn resolve(&self, user: &ItemRef, reference: &Reference) -> Meaning {
        let (word, viewer) = (reference.first(), Viewer::of(user));
        let onwards = |meaning: Meaning| -> Meaning {
            let each = |binding| self.onwards(binding, reference.rest(), reference.namespace, viewer);
            meaning.into_iter().flat_map(each).collect()
        };
        let (mut as_a_value, mut as_a_type) = (Search::default(), Search::default());
        for namespace in namespaces_of_first(reference.path.len(), reference.namespace) {
            let search = self.search(user, reference, *namespace);
            if search.is_over() || reference.may_be_local {
                let found = onwards(search.found);
                // A library's member type would need the same member as well, or the code would not compile.
                let is_confirmed = !reference.rest().is_empty()
                    && *namespace == Namespace::Type
                    && found.iter().any(|member| member.item().is_some() && member.rest.is_empty());
                let passed = search.passed.into_iter().filter(|base| !is_confirmed || is_of_the_jdk(base));
                return [onwards(passed.collect()), found].concat();
            }
            *(if *namespace == Namespace::Type { &mut as_a_type } else { &mut as_a_value }) = search;
        }
        if let Some(meaning) = self.in_the_tree(&reference.path, reference.namespace, viewer) {
            return meaning;
        }
        let is_qualified = !reference.rest().is_empty();
        let is_a_package = is_qualified
            && word.starts_with(char::is_lowercase)
            && (reference.namespace == Namespace::Type
                || matches!(word, "java" | "javax")
                || reference.path.iter().skip(2).any(|later| looks_like_a_type(later)));
        let may_be_a_type = is_qualified || reference.namespace == Namespace::Any;
        if is_a_package {
            self.qualified(&reference.path, reference.namespace, viewer)
        } else if reference.namespace == Namespace::Type || (may_be_a_type && looks_like_a_type(word)) {
            onwards([as_a_type.passed, self.undeclared_type(viewer, word, as_a_type.found)].concat())
        } else {
            // A name in capitals may be a constant, or a type such as `URL`.
            let types = as_a_type.found.into_iter().filter(|_| word.starts_with(char::is_uppercase));
            let mut meaning: Meaning =
                [as_a_value.passed, as_a_value.found].concat().into_iter().chain(types).collect();
            let uses_lombok = || user.file.imports.iter().any(|import| import.source.starts_with("lombok."));
            if meaning.is_empty() || uses_lombok() {
                meaning.extend(self.undeclared_member(user, reference));
            } else if let [only] = meaning.as_mut_slice()
                && let Resolution::Unknown(Unknown::Glob { glob, name }) = &only.target
                && reference.namespace == Namespace::Method
                && !is_qualified
                && !only.route.is_empty()
            {
                // The only wildcard that can supply a method does.
                only.target = Resolution::Dependency(format!("{glob}.{name}"));
            }
            onwards(meaning)
        }
    }

    fn search(&self, user: &ItemRef, reference: &Reference, namespace: Namespace) -> Search {
        let (file, word, mut search) = (&user.file, reference.first(), Search::default());
        let local = self.local_classes(user).into_iter().filter(|(body, _)| body.contains(&reference.offset));
        for (_, class) in
            &local.sorted_by_key(|(body, _)| Reverse(body.start)).chunk_by(|(body, _)| body.start)
        {
            let supertypes = class.flat_map(|(_, offset)| self.local_supertype(user, offset));
            let inherited =
                supertypes.flat_map(|base| self.inherited(&base, package_of(file), word, namespace));
            if search.enter_class(inherited.collect(), word, namespace) {
                return search;
            }
        }
        if reference.may_be_local {
            return search;
        }
        let around = file.lineage(user.id).skip(usize::from(!reference.sees_members)).map(|id| file.item(id));
        // Whatever a type that does not parse declares, it takes along.
        for class in around.filter(|outer| outer.kind == Kind::Type && !outer.is_unparsed) {
            if search.enter_class(self.members(&class, word, namespace), word, namespace) {
                return search;
            }
        }
        let name = Name::new(word, namespace);
        search.found =
            file.lookup(None, &name).flat_map(|id| Resolution::Definition(file.item(id)).with(&[])).collect();
        if search.found.is_empty() {
            let named = file.imports_named(word).flat_map(|id| self.by_name(&file.import(id), namespace));
            search.found = named.collect();
        }
        if search.found.is_empty() {
            search.found = self.unimported(Viewer::of(user), word, namespace);
        } else if namespace == Namespace::Method {
            // A wildcard's method is chosen if it fits better.
            let others = self.on_demand(Viewer::of(user), word, namespace).into_iter().filter(is_certain);
            let by_name = search.found.iter().filter_map(|it| it.route.first()).unique().count();
            search.found = settled(search.found.into_iter().chain(others).collect(), namespace);
            // Among those that fit, one that is imported by name comes first.
            if !search.found.iter().map(|it| it.route.first()).all_equal() {
                search.found.push(Binding::within_reach(JavaFact::ImportedByName(by_name), true));
            }
        }
        search
    }

    /// What the file's package and its wildcard imports supply.
    fn unimported(&self, viewer: Viewer, word: &str, namespace: Namespace) -> Meaning {
        let mut meaning = Meaning::new();
        if namespace == Namespace::Type {
            meaning = self.accessible(self.top_level(package_of(viewer.file), word, viewer), viewer);
        }
        // A namesake that the file may not be able to see may not hide anything.
        if meaning.iter().all(|binding| binding.assumption.is_some()) {
            let is_alone = meaning.is_empty();
            meaning.extend(
                self.on_demand(viewer, word, namespace)
                    .into_iter()
                    .filter(|other| is_alone || is_certain(other)),
            );
        }
        meaning
    }

    /// What a type's name means in a file that neither declares nor imports it.
    pub fn unimported_type(&self, viewer: Viewer, word: &str) -> Meaning {
        let meaning = self.unimported(viewer, word, Namespace::Type);
        if meaning.is_empty() || meaning.iter().any(is_certain) {
            meaning
        } else {
            self.undeclared_type(viewer, word, meaning)
        }
    }

    /// A type that no file declares comes from one of these `wildcards`, or is generated into the file's package.
    fn undeclared_type(&self, viewer: Viewer, word: &str, mut wildcards: Meaning) -> Meaning {
        let (package, has_no_other_source) = (package_of(viewer.file), wildcards.is_empty());
        // Any package of the tree may have it, and an import elsewhere shows that one does.
        let may_have_it = |package: &str| {
            has_no_other_source || self.project.packages().is_imported(&format!("{package}.{word}"))
        };
        let imports = viewer.file.imports_named("").map(|id| viewer.file.import(id));
        let own = imports.filter(|import| self.has_package(&import.source) && may_have_it(&import.source));
        let own =
            own.flat_map(|import| through(&import, self.undeclared(&import.source, word, viewer).with(&[])));
        wildcards
            .extend(own.sorted_by_key(|binding| binding.route.first().map(|import| import.source.clone())));
        if may_have_it(package) {
            wildcards.extend(Resolution::Builtin(format!("{package}.{word}")).with(&[]));
        } else if let [only] = wildcards.as_mut_slice()
            && let Resolution::Unknown(Unknown::Glob { glob, name }) = &only.target
        {
            // Two wildcards that supply one type do not compile, so the only one that can supply it does.
            only.target = Resolution::Dependency(format!("{glob}.{name}"));
        }
        wildcards
    }

    /// An annotation can generate members, as Lombok's do, so there a name that nothing declares is the class's own.
    fn undeclared_member(&self, user: &ItemRef, reference: &Reference) -> Meaning {
        let mut around = user.file.lineage(user.id).map(|id| user.file.item(id));
        let annotated = around.find(|outer| outer.kind == Kind::Type && has_keyword(outer, "@"));
        let word = reference.first().to_owned();
        // The constant in a `case` belongs to the enum that is switched on.
        match annotated.filter(|_| reference.mention != Mention::Pattern) {
            Some(class) => Resolution::Definition(class).with(&[word]),
            None => Resolution::Builtin(word).with(&[]),
        }
    }
}
