//! The members of a class, declared, implicit and inherited, and who may use them.

use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::classes::{has_implicit_member, has_keyword, is_interface, package_of};
use super::jdk;
use super::scopes::{SUPER, offset_of};
use super::tokens::namespaces_of_first;
use super::world::{LocalClass, Viewer, World, is_certain};
use crate::prover::model::{
    Access, Binding, File, Handling, ItemRef, Kind, Meaning, Mention, Name, Namespace, Resolution, Unknown,
};

/// Real classes have a few dozen.
const MOST_SUPERTYPES: usize = 256;

/// Overloads are a set, whose order a move may change.
pub fn sorted(mut meaning: Meaning) -> Meaning {
    meaning.sort_by_cached_key(|binding| match &binding.target {
        Resolution::Definition(member) => (0, member.signature.parameters().join(",")),
        Resolution::Dependency(name) | Resolution::Unknown(Unknown::Glob { glob: name, .. }) => {
            (1, name.clone())
        }
        _ => (2, String::new()),
    });
    meaning
}

/// A field or a type that is certainly there leaves no room for another: the two would be ambiguous.
pub fn settled(mut meaning: Meaning, namespace: Namespace) -> Meaning {
    if namespace != Namespace::Method && meaning.iter().any(is_certain) {
        meaning.retain(is_certain);
    }
    let (mut distinct, mut seen) = (Meaning::new(), FxHashSet::default());
    for binding in sorted(meaning) {
        let is_repeat = |other: &Binding| other.target == binding.target && other.rest == binding.rest;
        let is_new = match binding.item() {
            Some(item) => seen.insert((item.clone(), binding.rest.len())),
            None => !distinct.iter().rev().any(is_repeat),
        };
        distinct.extend(is_new.then_some(binding));
    }
    distinct
}

/// What something from outside the tree has under a name, or may have.
pub fn outside_members(owner: &str, word: &str, namespace: Namespace) -> Meaning {
    match jdk::members(owner, word, namespace) {
        Some(known) => known.into_iter().flat_map(|name| Resolution::Dependency(name).with(&[])).collect(),
        None if jdk::is_never_hidden(word) => Vec::new(),
        None if namespace == Namespace::Type && jdk::lacks_member_type(owner, word) => Vec::new(),
        None => Resolution::hidden(owner, word).with(&[]),
    }
}

/// A name that could not be resolved for certain is taken to mean what it would if nothing hid it.
fn likeliest(meaning: Meaning) -> Meaning {
    settled(meaning, Namespace::Type)
}

impl World<'_> {
    /// The direct ones, without `Object`.
    pub fn supertypes(&self, class: &ItemRef) -> Meaning {
        if let Some(known) = self.known.supertypes.borrow().get(class) {
            self.known.cycles.set(self.known.cycles.get() + usize::from(known.is_none()));
            return known.clone().unwrap_or_default();
        }
        self.known.supertypes.borrow_mut().insert(class.clone(), None);
        let named = class.references.iter().filter(|reference| reference.handling == Handling::Extended);
        let mut all: Meaning =
            named.flat_map(|reference| likeliest(self.resolve(class, reference))).collect();
        if has_keyword(class, "enum") {
            all.extend(Resolution::Dependency("java.lang.Enum".to_owned()).with(&[]));
        }
        self.known.supertypes.borrow_mut().insert(class.clone(), Some(all.clone()));
        all
    }

    /// The local classes of `user`, each once for each supertype.
    pub fn local_classes(&self, user: &ItemRef) -> Vec<LocalClass> {
        let file: &File = &user.file;
        let list = || {
            let supers =
                file.symbols.iter().filter(|symbol| symbol.kind == Kind::Class && symbol.name.word == SUPER);
            let classes = supers
                .filter_map(|symbol| Some((file.scopes[symbol.scope].clone(), offset_of(symbol.origin)?)));
            classes.sorted_by_key(|(body, _)| body.start).collect()
        };
        let all =
            Rc::clone(self.known.local_classes.borrow_mut().entry(file.path.clone()).or_insert_with(list));
        let own = all.iter().skip(all.partition_point(|(body, _)| body.start < user.span.start));
        own.take_while(|(body, _)| user.kind != Kind::Type && body.start < user.span.end).cloned().collect()
    }

    /// The supertype of a local class that is named at `offset`.
    pub fn local_supertype(&self, user: &ItemRef, offset: usize) -> Meaning {
        let key = (user.file.path.clone(), offset);
        if let Some(known) = self.known.local_supertypes.borrow().get(&key) {
            return known.clone();
        }
        self.known.local_supertypes.borrow_mut().insert(key.clone(), Vec::new());
        let named = user.references.iter().filter(|reference| reference.offset == offset);
        let whole = named.filter(|used| {
            used.mention == Mention::Name && used.namespace == Namespace::Type && !used.may_be_local
        });
        let longest = whole.max_by_key(|used| used.path.len());
        let meaning = longest.map(|used| likeliest(self.resolve(user, used))).unwrap_or_default();
        self.known.local_supertypes.borrow_mut().insert(key, meaning.clone());
        meaning
    }

    /// What a class of this package gets from one direct supertype.
    pub fn inherited(&self, supertype: &Binding, package: &str, word: &str, namespace: Namespace) -> Meaning {
        let is_inherited = |binding: &Binding| {
            let Some(member) = binding.item().filter(|_| binding.rest.is_empty()) else { return true };
            match member.access() {
                Access::Private => false,
                Access::Package if package_of(&member.file) != package => false,
                _ => !is_an_interfaces_own(member),
            }
        };
        let mut members = self.members_of(supertype, word, namespace);
        members.retain(is_inherited);
        members
    }

    /// As [`Self::members`], for whatever a type's name led to.
    pub fn members_of(&self, owner: &Binding, word: &str, namespace: Namespace) -> Meaning {
        let name = match &owner.target {
            Resolution::Definition(class) if owner.rest.is_empty() => {
                return self.members(class, word, namespace);
            }
            Resolution::Dependency(name) => return outside_members(name, word, namespace),
            Resolution::Module { .. } | Resolution::Need(_) => return Vec::new(),
            Resolution::Definition(class) => class.word(),
            Resolution::Unknown(Unknown::Unreadable(path)) => path,
            Resolution::Builtin(name)
            | Resolution::Missing(name)
            | Resolution::Unknown(Unknown::Glob { name, .. } | Unknown::Import { specifier: name, .. }) => {
                name
            }
        };
        let name = [name].into_iter().chain(owner.rest.iter().map(String::as_str)).join(".");
        [outside_members(&name, word, namespace), self.possibly_inherited(word)].concat()
    }

    /// A type that cannot be read may extend any class of the tree, so also a changed one that has this member.
    fn possibly_inherited(&self, word: &str) -> Meaning {
        let owners = self
            .changed_files()
            .flat_map(|file| file.items_named(word).filter_map(|id| file.item(id).container()).collect_vec());
        let names = owners.map(|class| class.word().to_owned()).sorted().dedup();
        names.flat_map(|class| Resolution::hidden(class, word).with(&[])).collect()
    }

    /// Whoever may use them. For a method this is every overload, apart from those of `Object`.
    pub fn members(&self, class: &ItemRef, word: &str, namespace: Namespace) -> Meaning {
        let key = (class.clone(), word.to_owned(), namespace);
        if let Some(known) = self.known.members.borrow().get(&key) {
            return known.clone();
        }
        // A class that inherits from itself finds this.
        self.known.members.borrow_mut().insert(key.clone(), Vec::new());
        let (cycles, name) = (self.known.cycles.get(), Name::new(word, namespace));
        let declared = class.file.lookup(Some(class.id), &name);
        let mut meaning: Meaning =
            declared.flat_map(|id| Resolution::Definition(class.file.item(id)).with(&[])).collect();
        if class.is_unparsed {
            meaning.extend(
                [Resolution::hidden(class.word(), word).with(&[]), self.possibly_inherited(word)].concat(),
            );
        } else if has_implicit_member(class, word, namespace) {
            meaning.extend(Resolution::Definition(class.clone()).with(&[name.word]));
        }
        if meaning.is_empty() || namespace == Namespace::Method {
            let supertypes = self.supertypes(class);
            meaning.extend(
                supertypes
                    .iter()
                    .flat_map(|base| self.inherited(base, package_of(&class.file), word, namespace)),
            );
        }
        let meaning = settled(meaning, namespace);
        if cycles == self.known.cycles.get() {
            self.known.members.borrow_mut().insert(key, meaning.clone());
        } else {
            self.known.members.borrow_mut().remove(&key);
        }
        meaning
    }

    /// Follows the rest of a qualified name from what its start means, for as long as that is a type.
    pub fn onwards(&self, start: Binding, rest: &[String], last: Namespace, viewer: Viewer) -> Meaning {
        let Some((word, after)) = rest.split_first() else { return vec![start] };
        let extended = |mut binding: Binding| {
            match &mut binding.target {
                Resolution::Dependency(name) => rest.iter().for_each(|word| name.extend([".", word])),
                _ => binding.rest.extend_from_slice(rest),
            }
            vec![binding]
        };
        let Some(class) = start.item().filter(|item| item.kind == Kind::Type && start.rest.is_empty()) else {
            let is_unread =
                matches!(start.target, Resolution::Unknown(Unknown::Unreadable(_) | Unknown::Import { .. }));
            return [extended(start), if is_unread { self.possibly_inherited(word) } else { Vec::new() }]
                .concat();
        };
        let mut candidates = namespaces_of_first(rest.len(), last).iter().map(|namespace| {
            let mut members = self.members(class, word, *namespace);
            if *namespace == Namespace::Method && members.iter().any(is_certain) {
                members =
                    settled([members, outside_members(jdk::OBJECT, word, *namespace)].concat(), *namespace);
            }
            members
        });
        let Some(members) = candidates.find(|members| members.iter().any(is_certain)) else {
            return extended(start);
        };
        let reached = self.accessible(members, viewer).into_iter().map(|member| Binding {
            route: start.route.clone(),
            assumption: start.assumption.clone(),
            ..member
        });
        reached.flat_map(|member| self.onwards(member, after, last, viewer)).collect()
    }

    /// Those that the viewer may use. If that is none of its definitions, the use is broken.
    pub fn accessible(&self, meaning: Meaning, viewer: Viewer) -> Meaning {
        let is_open = |binding: &Binding| {
            binding.item().is_none_or(|item| !binding.rest.is_empty() || self.is_accessible(item, viewer))
        };
        let (open, closed): (Meaning, Meaning) = meaning.into_iter().partition(is_open);
        match closed.first().and_then(Binding::item) {
            Some(item) if !open.iter().any(is_certain) => {
                Resolution::Missing(format!("`{}` as something accessible", item.full_name())).with(&[])
            }
            _ => open,
        }
    }

    pub fn is_accessible(&self, item: &ItemRef, viewer: Viewer) -> bool {
        let is_in_the_package = || package_of(&item.file) == package_of(viewer.file);
        match item.access() {
            Access::Public => true,
            Access::Protected => is_in_the_package() || self.is_in_a_subclass(item, viewer),
            Access::Package | Access::Parent => is_in_the_package(),
            Access::Private => {
                item.file.path == viewer.file.path
                    && viewer
                        .item
                        .is_some_and(|user| item.file.outermost(user) == item.file.outermost(item.id))
            }
        }
    }

    fn is_in_a_subclass(&self, member: &ItemRef, viewer: Viewer) -> bool {
        let Some((owner, user)) = member.container().zip(viewer.item.map(|id| viewer.file.item(id))) else {
            return false;
        };
        let around =
            user.file.lineage(user.id).map(|id| user.file.item(id)).filter(|outer| outer.kind == Kind::Type);
        let local =
            self.local_classes(&user).into_iter().flat_map(|(_, offset)| self.local_supertype(&user, offset));
        let mut classes = around.chain(local.filter_map(|supertype| supertype.item().cloned()));
        classes.any(|class| self.hierarchy(&class).contains(&owner))
    }

    /// A class and those of its supertypes that are in the tree, nearest first.
    pub fn hierarchy(&self, class: &ItemRef) -> Vec<ItemRef> {
        let mut all = vec![class.clone()];
        for at in 0..MOST_SUPERTYPES {
            let Some(next) = all.get(at) else { break };
            for supertype in self.supertypes(next).iter().filter_map(Binding::item) {
                all.extend((!all.contains(supertype)).then(|| supertype.clone()));
            }
        }
        all
    }
}

/// Whether a method is a static one of an interface, which no subtype inherits.
fn is_an_interfaces_own(member: &ItemRef) -> bool {
    member.kind == Kind::Method
        && has_keyword(member, "static")
        && member.container().is_some_and(|class| is_interface(&class))
}
