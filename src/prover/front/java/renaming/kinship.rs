//! Which Java members of one name go together, and which of them a use means.

use super::state::JavaRenaming;
use super::types::{Type, classes_around, declaration_of, is_private, names_in, namespace_of};
use super::values::{arguments_of, parameters_of, takes};
use crate::prover::front::java::grammar::{TYPES, field, has_modifier, kind};
use crate::prover::front::java::jdk;
use crate::prover::front::java::members::outside_members;
use crate::prover::front::java::world::is_certain;
use crate::prover::front::trees::Site;
use crate::prover::model::Namespace;
use crate::prover::resolve::Likelihood;
use crate::prover::words::is_among;

const RUN_LISTENER: &str = "org.junit.runner.notification.RunListener";
const OF_A_TEST_CASE: &str =
    "countTestCases createResult format getName run runBare runTest setName setUp tearDown";

/// The class that declares a member.
pub fn holder(member: Site<'_>) -> Option<Site<'_>> {
    classes_around(member).next()
}

/// Whether one call could be of either method.
fn may_take_alike(one: Site, other: Site) -> bool {
    let most = parameters_of(one).len().max(parameters_of(other).len());
    (most.saturating_sub(1)..=most).any(|count| takes(one, count) && takes(other, count))
}

impl JavaRenaming<'_> {
    pub fn likelihood<'t>(&'t self, usage: Site<'t>, declared: Site<'t>) -> Option<Likelihood> {
        let (outer, namespace) = (usage.parent()?, namespace_of(declared));
        let surely_if = |is_it: bool| Some(if is_it { Likelihood::Surely } else { Likelihood::Never });
        let is_last = outer.parts().next() != Some(usage);
        let receiver = match (outer.kind(), namespace) {
            (
                kind::constructor_declaration | kind::compact_constructor_declaration | kind::class_literal,
                _,
            ) => {
                return surely_if(holder(usage).and_then(|class| class.field(field::name)) == Some(declared));
            }
            (kind::switch_label, Namespace::Value) if declared.is_in(kind::enum_constant) => {
                self.type_of(usage.enclosing(&[kind::switch_expression])?.field(field::condition)?)?
            }
            (kind::field_access, Namespace::Value | Namespace::Type)
            | (kind::method_reference, Namespace::Method)
            | (kind::scoped_type_identifier, Namespace::Type)
                if is_last =>
            {
                self.receiver(outer)?
            }
            (kind::method_invocation, Namespace::Method)
                if is_last && outer.field(field::object).is_some() =>
            {
                if !takes(declared, arguments_of(outer).count()) {
                    return Some(Likelihood::Never);
                }
                self.receiver(outer)?
            }
            // As in `outer.new Inner()`.
            (_, Namespace::Type) if usage.is(kind::type_identifier) => {
                let creation = usage.lineage().take(3).find(|it| it.is(kind::object_creation_expression));
                match creation.filter(|it| it.children().any(|part| part.is("."))) {
                    Some(creation) => self.receiver(creation)?,
                    None => return Some(Likelihood::Never),
                }
            }
            _ => return Some(Likelihood::Never),
        };
        let ancestry = self.ancestry(&receiver);
        let found = self.members(&ancestry, &usage.text(), namespace);
        let is_among_them = found.iter().any(|(member, _)| *member == declared);
        let has_a_rival = outer.is(kind::method_reference)
            && found.iter().any(|(other, _)| !may_take_alike(*other, declared));
        match is_among_them {
            true => (!has_a_rival).then_some(Likelihood::Surely),
            false => (ancestry.is_complete || is_private(declared)).then_some(Likelihood::Never),
        }
    }

    /// The classes that have a member, whether or not they hide it.
    fn inheritors<'t>(&'t self, member: Site<'t>) -> Vec<Site<'t>> {
        let own = holder(member).into_iter();
        if is_private(member) {
            own.collect()
        } else {
            own.flat_map(|class| self.descendants(class)).collect()
        }
    }

    /// Whether two members of one name may override, overload, hide or repeat each other.
    pub fn go_together<'t>(&'t self, one: Site<'t>, other: Site<'t>) -> bool {
        let is_a_component =
            |name: Site| declaration_of(name).is_some_and(|it| it.is(kind::formal_parameter));
        let namespaces = [one, other].map(namespace_of);
        let may_clash = match namespaces {
            [Namespace::Method, Namespace::Method] => may_take_alike(one, other),
            [own, others] => own == others || is_a_component(one) || is_a_component(other),
        };
        let has_a_common_heir = || {
            let others = self.inheritors(other);
            self.inheritors(one).iter().any(|class| others.contains(class))
        };
        // A private field hides another only from code whose types are known or doubted.
        let is_apart = namespaces == [Namespace::Value; 2] && is_private(one) && is_private(other);
        may_clash
            && holder(one).is_some()
            && holder(other).is_some()
            && (holder(one) == holder(other) || (!is_apart && has_a_common_heir()))
    }

    /// Whether a supertype has a member of its name. Then even code that cannot use it is concerned.
    pub fn may_hide_another<'t>(&'t self, member: Site<'t>) -> bool {
        let heirs = self.inheritors(member).into_iter();
        let mut classes =
            heirs.flat_map(|heir| self.ancestry(&Type::class(heir)).types).filter_map(|it| it.site());
        classes.any(|class| {
            let mut names = names_in(class, namespace_of(member)).into_iter();
            class.path() != member.path() && names.any(|other| other.bytes() == member.bytes())
        })
    }

    /// A supertype from outside that has a member of this name, or that may if `or_may` is set.
    pub fn foreign_kin<'t>(&'t self, member: Site<'t>, or_may: bool) -> Option<String> {
        let (word, namespace) = (member.text(), namespace_of(member));
        let has_it = |name: &str| match name {
            jdk::TEST_CASE => {
                word.starts_with("assert") || word.starts_with("fail") || is_among(OF_A_TEST_CASE, &word)
            }
            RUN_LISTENER => word.starts_with("test"),
            _ => outside_members(name, &word, namespace).iter().any(|it| or_may || is_certain(it)),
        };
        let of_one = |class: Site<'t>| {
            let ancestry = self.ancestry(&Type::class(class));
            let named = ancestry.types.iter().find_map(|base| match base {
                Type::Outside(name, _) if has_it(name) => Some(format!("`{name}`")),
                _ => None,
            });
            named.or_else(|| {
                (or_may && !ancestry.is_complete)
                    .then(|| format!("a supertype of the class at {}", class.place()))
            })
        };
        has_it(jdk::OBJECT)
            .then(|| format!("`{}`", jdk::OBJECT))
            .or_else(|| self.inheritors(member).into_iter().find_map(of_one))
    }
}

/// Whether code outside its class could call it by way of a supertype.
pub fn may_override(method: Site) -> bool {
    let is_static = method.parent().is_some_and(|declaration| has_modifier(declaration.node, "static"));
    !is_private(method) && !is_static && method.enclosing(&TYPES).is_some()
}
