//! Which Go members of one name go together, and which of them a use means.

use super::selection::{Selected, embedded_in, fields_of, is_embedded_field, is_seen_from, whole_type};
use super::standard;
use super::standard::is_standard;
use super::state::GoRenaming;
use super::types::{Named, Type, is_a_type_declaration, parameters};
use crate::prover::front::go::declarations::is_exported;
use crate::prover::front::go::grammar::{field, kind};
use crate::prover::front::go::literals::braces_around_key;
use crate::prover::front::trees::Site;
use crate::prover::resolve::Likelihood;

pub fn is_a_method(name: Site) -> bool {
    name.role() == field::name && (name.is_in(kind::method_declaration) || name.is_in(kind::method_elem))
}

impl GoRenaming<'_> {
    /// The members that a declaration names: itself, or the fields that embed it if it is a type.
    pub fn members_named_by<'t>(&'t self, name: Site<'t>) -> Vec<Site<'t>> {
        match name.parent() {
            Some(outer) if is_a_type_declaration(outer) => {
                self.uses_of(outer).into_iter().filter(|used| is_embedded_field(*used)).collect()
            }
            _ => Vec::from_iter((is_a_method(name) || name.is_in(kind::field_declaration)).then_some(name)),
        }
    }

    /// Whether the keys within these braces are fields. `None` if that is unknown.
    pub fn has_fields_for_keys(&self, braces: Site<'_>) -> Option<bool> {
        match self.underlying(&self.type_of(braces)?)? {
            Type::Written(literal, _) => Some(literal.is(kind::struct_type)),
            _ => None,
        }
    }

    pub fn likelihood<'t>(&'t self, usage: Site<'t>, declared: Site<'t>) -> Likelihood {
        let members = self.members_named_by(declared);
        let braces = braces_around_key(usage.node).map(|braces| usage.to(braces));
        let selector = usage.parent().filter(|outer| {
            matches!(outer.kind(), kind::selector_expression | kind::qualified_type)
                && outer.end() == usage.end()
        });
        let receiver = match (braces, selector) {
            _ if !members.iter().any(|member| is_seen_from(*member, usage.path())) => {
                return Likelihood::Never;
            }
            (Some(braces), _) if is_a_method(declared) || self.has_fields_for_keys(braces) == Some(false) => {
                return Likelihood::Never;
            }
            (Some(braces), _) => self.type_of(braces),
            (_, Some(selector)) if self.named(selector).is_none() => {
                selector.parts().next().and_then(|operand| self.type_of(operand))
            }
            _ => return Likelihood::Never,
        };
        match receiver.and_then(|receiver| self.select(&receiver, &usage.text(), usage.path())) {
            Some(Selected::Members(found)) if found.iter().any(|(name, _)| members.contains(name)) => {
                Likelihood::Surely
            }
            Some(Selected::Members(_) | Selected::Outside { .. }) => Likelihood::Never,
            Some(Selected::Nothing) | None => Likelihood::Perhaps,
        }
    }

    /// Whether two members of one name may hide, repeat or implement each other.
    pub fn go_together<'t>(&'t self, one: Site<'t>, other: Site<'t>) -> bool {
        let Some((first, second)) = self.holder(one).zip(self.holder(other)) else { return true };
        let (heirs, other_heirs) = (self.heirs(first), self.heirs(second));
        let implements = |heirs: &[Site<'t>], method: Site<'t>, interface: Site<'t>| {
            method.is_in(kind::method_elem) && heirs.iter().any(|heir| self.may_satisfy(*heir, interface))
        };
        let are_methods = is_a_method(one) && is_a_method(other);
        is_seen_from(one, other.path())
            && (heirs.iter().any(|heir| other_heirs.contains(heir))
                || (are_methods
                    && self.may_have_one_signature(one, other)
                    && (implements(&heirs, other, second) || implements(&other_heirs, one, first)))
                || self.may_be_converted(first, second))
    }

    fn may_have_one_signature<'t>(&'t self, one: Site<'t>, other: Site<'t>) -> bool {
        let may_be_one = |(one, other): (&Site<'t>, &Site<'t>)| match (
            self.written_plainly(*one),
            self.written_plainly(*other),
        ) {
            (Some(Type::Written(one, _)), Some(Type::Written(other, _))) => {
                one == other || !(one.is(kind::type_spec) || other.is(kind::type_spec))
            }
            (Some(Type::Written(..)), Some(Type::Basic)) | (Some(Type::Basic), Some(Type::Written(..))) => {
                false
            }
            _ => true,
        };
        [field::parameters, field::result].into_iter().all(|part| {
            let [one, other] =
                [one, other].map(|name| parameters(name.parent().and_then(|it| it.field(part))));
            one.len() == other.len() && one.iter().zip(&other).all(may_be_one)
        })
    }

    /// Structs with the same fields are one type if either has no name, and can be converted if both have.
    fn may_be_converted<'t>(&'t self, one: Site<'t>, other: Site<'t>) -> bool {
        let names = |holder: Site<'t>| {
            let literal = self.literal_of(holder).filter(|literal| literal.is(kind::struct_type))?;
            Some(fields_of(literal).map(|own| own.name.bytes()).collect::<Vec<_>>())
        };
        let is_called = |used: Site<'t>| {
            let outer = used
                .lineage()
                .find(|outer| outer.is(kind::call_expression) || outer.is(kind::type_conversion_expression));
            let callee = outer.and_then(|call| call.parts().next());
            callee.is_some_and(|callee| callee.contains(used.node) && !callee.spells("{"))
        };
        let is_a_target = |holder: Site<'t>| {
            let mut uses = self.heirs(holder).into_iter().flat_map(|heir| self.uses_of(heir));
            !holder.is(kind::type_spec) || uses.any(is_called)
        };
        names(one).is_some_and(|fields| Some(fields) == names(other))
            && (is_a_target(one) || is_a_target(other))
    }

    /// Something outside the tree, or unknown, from which a type that has the member may also get one of its name.
    pub fn foreign_kin<'t>(&'t self, member: Site<'t>) -> Option<String> {
        let word = member.text();
        let literals = self.heirs(self.holder(member)?).into_iter().filter_map(|heir| self.literal_of(heir));
        let may_have_it = |embedded: &Site<'t>| match self.written_plainly(*embedded) {
            Some(Type::Outside { package, .. }) if is_standard(&package) => {
                standard::has_member(&word) && (&*package != "sync" || standard::has_method(&word))
            }
            Some(own @ (Type::Outside { .. } | Type::Written(..))) => {
                is_exported(&word)
                    && matches!(self.select(&own, &word, member.path()), Some(Selected::Outside { .. }))
            }
            Some(_) => false,
            None => {
                !embedded.is(kind::type_elem)
                    || matches!(self.named(whole_type(*embedded)), Some(Named::Unknown))
            }
        };
        literals.flat_map(embedded_in).find(may_have_it).map(|embedded| format!("`{}`", embedded.text()))
    }
}
