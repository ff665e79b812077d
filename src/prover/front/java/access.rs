//! Which members Java code may use on values whose types are not known, and what it overrides.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use bstr::ByteSlice;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::classes::{arity, package_of};
use super::world::{Viewer, World};
use crate::prover::model::facts::JavaFact;
use crate::prover::model::{
    Access, Binding, Item, ItemRef, Kind, Meaning, Mention, Namespace, Reference, Role, TokenKind,
};

/// How a member is used.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Use {
    Read,
    /// With this many arguments, if that is known.
    Call(Option<usize>),
}

impl Use {
    fn fits(self, member: &ItemRef) -> bool {
        match self {
            Self::Read => member.kind == Kind::Field,
            Self::Call(count) => {
                member.kind != Kind::Field
                    && count.is_none_or(|count| count == arity(member) || member.bytes().contains_str("..."))
            }
        }
    }
}

/// Whether only a value or a `new` can reach it.
fn is_of_an_instance(member: &ItemRef) -> bool {
    member.parent.is_some() && member.role != Role::Standalone && member.kind != Kind::Type
}

fn uses(item: &ItemRef) -> BTreeSet<(String, Use)> {
    let is_a_call = |end: u32| item.file.text_from(end as usize).trim_ascii_start().starts_with(b"(");
    let fields = item.tokens.iter().filter(|token| token.kind == TokenKind::Member && !is_a_call(token.end));
    let mut uses: BTreeSet<_> =
        fields.map(|token| (item.file.text(token.span()).to_str_lossy().into_owned(), Use::Read)).collect();
    for reference in &item.references {
        let fields =
            reference.rest().iter().rev().skip(usize::from(reference.namespace == Namespace::Method));
        uses.extend(fields.map(|word| (word.clone(), Use::Read)));
        if let Mention::Called(count) = reference.mention {
            uses.insert((reference.first().to_owned(), Use::Call(count)));
            uses.extend(item.is_unparsed.then(|| (reference.first().to_owned(), Use::Read)));
        }
    }
    uses
}

/// The classes that the code names, is in, or uses a field of, among other words.
fn named_classes(item: &ItemRef) -> FxHashSet<&str> {
    fn words(user: &Item) -> impl Iterator<Item = &str> {
        user.references.iter().flat_map(|used| &used.path).map(String::as_str)
    }
    let file = &item.file;
    let used = words(item).unique().flat_map(|word| file.items_named(word)).map(|id| &file.items[id]);
    let fields = used.filter(|member| member.kind == Kind::Field);
    let mut named: FxHashSet<&str> =
        fields.flat_map(|field| &field.references).map(Reference::first).collect();
    for (id, user) in file.lineage(item.id).map(|id| (id, &file.items[id])) {
        let is_within = (user.parent.is_some() || item.parent == Some(id)) && item.role != Role::Standalone;
        named.extend(words(user).chain(is_within.then(|| user.word())));
    }
    named
}

impl World<'_> {
    /// The methods that this one could override, hide or collide with.
    pub fn overridden_by(&self, item: &ItemRef) -> Meaning {
        let Some(class) = item.container().filter(|_| item.kind == Kind::Method) else { return Vec::new() };
        let mut namesakes = self.members(&class, item.word(), Namespace::Method);
        namesakes.retain(|binding| {
            binding.rest.is_empty() && binding.item().is_some_and(|other| arity(other) == arity(item))
        });
        let is_wider = |other: &ItemRef| other.signature == item.signature && other.access() > item.access();
        if !namesakes.iter().filter_map(Binding::item).any(is_wider) {
            namesakes.push(Binding::within_reach(JavaFact::WideEnough, true));
        }
        namesakes
    }

    /// The other methods or constructors of a member's class that have its name, and that more code can see.
    fn overloads(&self, member: &ItemRef) -> Vec<ItemRef> {
        let Some(class) = member.container() else { return Vec::new() };
        let mut all = match member.kind {
            Kind::Constructor => {
                let inside = class.file.inside(class.id).map(|id| class.file.item(id));
                inside
                    .filter(|other| other.kind == Kind::Constructor && other.parent == member.parent)
                    .collect_vec()
            }
            _ => self
                .members(&class, member.word(), Namespace::Method)
                .iter()
                .filter_map(Binding::item)
                .cloned()
                .collect(),
        };
        all.retain(|other| other.signature != member.signature && other.access() > member.access());
        all
    }

    /// The instance members of the changed files, and those that are not public in the types that they name or in
    /// their supertypes, by name.
    fn guarded_members(&self) -> &FxHashMap<String, Vec<ItemRef>> {
        self.guarded_members.get_or_init(|| {
            let sources = self.changed.iter().filter(|path| path.ends_with(".java"));
            let changed = sources.filter_map(|path| self.side.file(path).ok()).collect_vec();
            let references = changed.iter().flat_map(|file| &file.items).flat_map(|item| &item.references);
            let words: BTreeSet<&String> = references.flat_map(|used| &used.path).collect();
            let mut neighbours = BTreeSet::new();
            for file in &changed {
                let imported = file.imports.iter().filter_map(|import| import.source.rsplit_once('.'));
                neighbours.extend(imported.map(|(package, _)| package).chain([package_of(file)]));
                neighbours.extend(file.imports_named("").map(|id| file.imports[id].source.as_str()));
            }
            let paths = neighbours
                .into_iter()
                .cartesian_product(&words)
                .flat_map(|(package, word)| self.project.packages().declaring(package, word));
            let named = paths
                .filter(|path| !self.changed.contains(*path))
                .filter_map(|path| self.side.file(path).ok());
            let with_supertypes = named.chain(changed.iter().cloned()).flat_map(|file| {
                let classes = file.all_items().filter(|item| item.kind == Kind::Type).collect_vec();
                classes.into_iter().flat_map(|class| self.hierarchy(&class)).map(|class| class.file)
            });
            let mut members: FxHashMap<String, Vec<ItemRef>> = FxHashMap::default();
            for file in with_supertypes.unique_by(|file| file.path.clone()) {
                let is_guarded =
                    |member: &ItemRef| member.access() < Access::Public || self.changed.contains(&file.path);
                for member in file.all_items().filter(is_of_an_instance).filter(is_guarded) {
                    for own in &member.visibilities {
                        members.entry(own.name.word.clone()).or_default().push(member.clone());
                    }
                }
            }
            members
        })
    }

    /// A member counts for itself if the code names its class, and otherwise only by its name.
    pub fn members_in_reach(&self, item: &ItemRef) -> Meaning {
        let (mut needs, named) = (BTreeSet::new(), OnceCell::new());
        for (name, used) in uses(item) {
            let declared = self.guarded_members().get(&name).into_iter().flatten();
            for member in declared.filter(|member| used.fits(member)) {
                let is_in_reach = |member: &ItemRef| self.is_accessible(member, Viewer::of(item));
                // Which overload is chosen depends on which can be seen, and the code compiles either way.
                let has_a_rival = used != Use::Read
                    && member.access() < Access::Public
                    && self.overloads(member).iter().any(|other| used.fits(other) && is_in_reach(other));
                let class = member.container().map(|class| class.word().to_owned()).unwrap_or_default();
                let is_named = named.get_or_init(|| named_classes(item)).contains(class.as_str());
                if !is_in_reach(member) {
                    let parameters = member.signature.trim_end_matches(',').to_owned();
                    needs.extend(has_a_rival.then(|| {
                        (JavaFact::WithoutOverload { class, name: name.clone(), parameters }, true)
                    }));
                    continue;
                }
                let may_be_an_arrays = name == "length" && used == Use::Read;
                let is_changed = self.changed.contains(&member.file.path);
                needs.insert((
                    JavaFact::AnyMember(name.clone()),
                    is_named || (is_changed && !may_be_an_arrays),
                ));
                let (name, parameters) = (name.clone(), member.signature.trim_end_matches(',').to_owned());
                let own = match used {
                    Use::Read => JavaFact::Field { class, name },
                    Use::Call(_) => JavaFact::Method { class, name, parameters },
                };
                needs.insert((own, is_named || has_a_rival));
            }
            let is_own = item.file.items_named(&name).any(|id| is_of_an_instance(&item.file.item(id)));
            needs.extend(
                (is_own && !self.changed.contains(&item.file.path))
                    .then_some((JavaFact::AnyMember(name), false)),
            );
        }
        needs.into_iter().map(|(need, is_needed)| Binding::within_reach(need, is_needed)).collect()
    }
}
