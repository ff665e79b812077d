//! Whether a class may be among those whose name some code shows.

use std::cell::LazyCell;

use super::carriers::Holders;
use super::class_values::may_have_classes;
use super::state::JavaRenaming;
use super::types::{Type, with_its_unnamed_classes};
use super::values::{CLASS, Callee, called_name};
use crate::prover::front::java::grammar::{field, kind};
use crate::prover::front::java::introspection::may_extend;
use crate::prover::front::java::jdk::OBJECT;
use crate::prover::front::java::world::Part;
use crate::prover::front::trees::Site;
use crate::prover::paths::TreePath;

impl JavaRenaming<'_> {
    /// The first value that shows its name and may be the class.
    pub fn shower_of_the_name<'t>(&'t self, class: Site<'t>) -> Option<Site<'t>> {
        let named = with_its_unnamed_classes(class);
        let is_a_literal = LazyCell::new(|| self.is_a_literal_anywhere(class));
        // An object leads to an interface only through reflection on its class.
        let is_abstract = named.len() == 1 && class.is(kind::interface_declaration);
        let is_at_large = match is_abstract && !self.reads(Part::Interface) {
            true => *is_a_literal || self.is_found_in_a_declaration(class),
            false => self.site_is_at_large(class, Holders::Excluded),
        } || self.lets_a_lambda_go(class);
        let may_be_it = |value: &Site<'t>| {
            let bound = self.bound_of(*value);
            if value.is(kind::class_literal) {
                return bound.map_or_else(
                    || class.field(field::name).is_some_and(|name| value.spells(&name.text())),
                    |bound| named.iter().any(|own| bound.site() == Some(*own)),
                );
            }
            let is_of_an_object = called_name(*value) == "getClass";
            let is_of_a_caller = called_name(*value) == "getCallerClass";
            let is_one =
                called_name(*value) == "getSuperclass" || self.type_of(*value).is_some_and(|it| it.is(CLASS));
            let mut candidates =
                named.iter().filter(|own| !is_of_an_object || !own.is(kind::interface_declaration));
            candidates.any(|own| {
                bound.as_ref().map_or(is_at_large || is_of_a_caller, |bound| self.may_be_a(*own, bound))
            }) && (!is_one || self.may_come_to(*value, class) || (!is_of_an_object && *is_a_literal))
        };
        let mut files = Vec::from_iter(self.files_near(&self.carriers_of(class, Holders::Excluded)));
        files.extend(is_at_large.then(|| self.files_with_classes()).into_iter().flatten().cloned());
        files.extend(self.trees.files_with("getCallerClass").iter().cloned());
        let exhibits = files.iter().map(|path| self.exhibits(path));
        exhibits.flat_map(|it| it.shown.clone()).filter_map(|value| self.trees.find(&value)).find(may_be_it)
    }

    /// Tests come last, since a reason that names other code says more.
    pub fn files_with_classes(&self) -> &[TreePath] {
        self.world.known.files_with_classes.get_or_init(|| {
            let texts = self.trees.texts().iter().filter(|(_, text)| may_have_classes(text));
            let mut paths: Vec<_> = texts.map(|(path, _)| path.clone()).collect();
            paths.sort_by_cached_key(|path| self.world.project.is_among_tests(path));
            paths
        })
    }

    /// What a `Class` is declared to be of, or to be of arrays of, unless that may be anything.
    pub fn bound_of<'t>(&'t self, value: Site<'t>) -> Option<Type<'t>> {
        let Type::Outside(_, arguments) = self.type_of(value).filter(|it| it.is(CLASS))? else { return None };
        let mut bound = arguments.first()?.clone()?;
        while let Type::Array(element) = bound {
            bound = element.as_deref()?.clone();
        }
        (!matches!(&bound, Type::Outside(name, _) if **name == *OBJECT || name.ends_with("()")))
            .then_some(bound)
    }

    fn may_be_a<'t>(&'t self, class: Site<'t>, bound: &Type<'t>) -> bool {
        let ancestry = self.ancestry(&Type::class(class));
        let is_it = |base: &Type<'t>| match (base, bound) {
            (Type::Class(own, _), Type::Class(other, _)) => own == other,
            (Type::Class(own, _), _) => own.is(kind::record_declaration) && bound.is("java.lang.Record"),
            (Type::Outside(own, _), Type::Outside(other, _)) => {
                may_extend(own, other.rsplit('.').next().unwrap_or_default())
            }
            _ => false,
        };
        !ancestry.is_complete || ancestry.types.iter().any(is_it)
    }

    /// The class of a lambda is named after the one that has it. The JDK only calls those that it is given.
    fn lets_a_lambda_go<'t>(&'t self, class: Site<'t>) -> bool {
        let is_for_the_jdk = |function: Site<'t>| {
            let call = function.lineage().nth(2).filter(|it| it.is(kind::method_invocation));
            call.is_some_and(|call| !matches!(self.callee(call), Some(Callee::Methods(_))))
        };
        let mut functions =
            class.descendants().filter(|it| it.is(kind::lambda_expression) || it.is(kind::method_reference));
        functions.any(|function| !is_for_the_jdk(function))
    }
}
