//! What ties code to an instance: the objects around an inner class, and the class of a method or a test.

use itertools::Itertools;

use super::annotations::{annotations, is_inert};
use super::classes::{direct_members, home, is_inner, is_static, is_test};
use super::world::World;
use crate::prover::model::facts::JavaFact;
use crate::prover::model::{
    Access, Anchor, Binding, Handling, ItemRef, Kind, Meaning, Namespace, Role, TokenKind,
};

impl World<'_> {
    /// How many classes out from `user` the nearest instance of `class` is.
    fn distance_to_an_instance(&self, user: &ItemRef, class: &ItemRef) -> Option<usize> {
        let classes = user.file.lineage(user.id).map(|id| user.file.item(id));
        let mut around = classes.take_while_inclusive(|outer| {
            if outer.kind == Kind::Type { is_inner(outer) } else { !is_static(outer) }
        });
        around.position(|outer| outer.kind == Kind::Type && self.hierarchy(&outer).contains(class))
    }

    /// The objects that the item uses without naming them. `meanings` are its references'.
    pub fn implied_instances(&self, item: &ItemRef, meanings: &[Meaning]) -> Meaning {
        let mut needs = Vec::new();
        for (used, meaning) in item.references.iter().zip(meanings) {
            let is_qualified_this =
                || item.file.text_from(used.offset + used.to_string().len()).starts_with(b".this");
            for (binding, target) in meaning.iter().filter_map(|binding| Some((binding, binding.item()?))) {
                let word = target.word().to_owned();
                let distance = |class: Option<ItemRef>| self.distance_to_an_instance(item, &class?);
                if target.kind != Kind::Type {
                    let is_bare = used.path.len() == binding.rest.len() + 1 && !is_static(target);
                    let hops = is_bare.then(|| distance(target.container())).flatten();
                    needs.extend(hops.map(|hops| JavaFact::Instance { word, hops }));
                } else if is_qualified_this() {
                    needs
                        .extend(distance(Some(target.clone())).map(|hops| JavaFact::Instance { word, hops }));
                } else if used.handling != Handling::Inspected && used.namespace == Namespace::Type {
                    let can_be_made = !is_inner(target) || distance(target.container()).is_some();
                    needs.extend(can_be_made.then_some(JavaFact::OuterInstance(word)));
                }
            }
        }
        needs.into_iter().unique().map(|need| Binding::within_reach(need, true)).collect()
    }

    /// To use a static member loads the supertypes of its class, and the library or module that has one may be absent.
    pub fn loaded_with(&self, item: &ItemRef) -> Meaning {
        let is_movable = item.kind != Kind::Type && is_static(item) && self.changed.contains(&item.file.path);
        let class = item.container().filter(|_| is_movable);
        let bases = class.iter().flat_map(|class| self.outside_supertypes(class));
        let outside = bases.filter(|name| !name.starts_with("java.")).map(|name| (name, true));
        let own = class.iter().flat_map(|class| self.hierarchy(class));
        let own = own.map(|base| {
            (base.word().to_owned(), !self.project.is_same_unit(&base.file.path, &item.file.path))
        });
        // Its users have each that it had, wherever that is.
        let need = |(name, may_be_absent): (String, bool)| Binding {
            is_a_burden: may_be_absent && !self.project.is_among_tests(&item.file.path),
            ..Binding::burden(JavaFact::OutsideSupertype(name))
        };
        outside.chain(own).map(need).collect()
    }

    /// An inner class may cease to be one, and a method may change its class if only code that names it calls it.
    pub fn ties(&self, item: &ItemRef) -> Meaning {
        let Some(class) = item.container().filter(|_| item.role == Role::Standalone) else {
            return Vec::new();
        };
        if item.kind == Kind::Type {
            // A framework may find it by way of the class around it.
            let is_found = |class: &ItemRef| annotations(class.bytes()).iter().any(|it| !is_inert(&it.name));
            let is_tied = (is_found(item) && is_found(&class)) || direct_members(item).any(|it| is_test(&it));
            let inner = is_inner(item)
                .then(|| Binding { may_be_gained: false, ..home(&class, Anchor::OuterObject, false) });
            return inner.into_iter().chain([home(&class, Anchor::Nesting, is_tied)]).collect();
        }
        if item.kind != Kind::Method || is_static(item) {
            return Vec::new();
        }
        let has_outer_type_parameter = item.tokens.iter().any(|token| match token.kind {
            TokenKind::Local(id) => item.file.scopes[item.file.symbols[id].scope].start < item.span.start,
            _ => false,
        });
        let mut ties = vec![home(&class, Anchor::TypeParameter, has_outer_type_parameter)];
        if is_test(item) || self.is_a_test_by_name(&class, item) {
            ties.extend(self.fixture(&class).iter().cloned());
            return ties;
        }
        ties.push(home(&class, Anchor::Public, item.access() == Access::Public));
        // A private method overrides nothing, so it overrode nothing from outside in a superclass either.
        let is_private = item.access() == Access::Private;
        let may_override =
            self.members(&class, item.word(), Namespace::Method).iter().any(|other| other.item().is_none());
        let homes = if is_private { self.hierarchy(&class) } else { vec![class] };
        ties.extend(homes.iter().map(|class| home(class, Anchor::Overriding, may_override && !is_private)));
        ties
    }
}
