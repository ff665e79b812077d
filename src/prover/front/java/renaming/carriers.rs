//! The declared types under which the objects of some Java classes travel.

use super::kinship::holder;
use super::state::JavaRenaming;
use super::types::Type;
use crate::prover::front::java::grammar::{field, has_modifier, kind};
use crate::prover::front::trees::Site;
use crate::prover::words::is_among;

/// Whether an object that keeps another counts as carrying it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holders {
    Included,
    Excluded,
}

/// The classes that a value's declared type may be, if it is or holds one of the objects.
pub struct Carriers<'t>(pub Vec<Site<'t>>);

impl Carriers<'_> {
    pub fn include(&self, of: &Type) -> bool {
        match of {
            Type::Primitive => false,
            Type::Array(element) => element.as_deref().is_some_and(|element| self.include(element)),
            Type::Class(_, arguments) | Type::Outside(_, arguments) => {
                self.0.iter().any(|class| of.site() == Some(*class))
                    || arguments.iter().flatten().any(|it| self.include(it))
            }
        }
    }
}

impl JavaRenaming<'_> {
    pub fn carriers<'t>(&'t self, classes: Vec<Site<'t>>, holders: Holders) -> Carriers<'t> {
        let (mut all, mut at) = (classes, 0);
        while let Some(next) = all.get(at).copied() {
            at += 1;
            let bases = self.ancestry(&Type::class(next)).types.into_iter().filter_map(|base| base.site());
            let holders = if holders == Holders::Included { self.holders_of(next) } else { Vec::new() };
            for other in bases.chain(holders) {
                all.extend((!all.contains(&other)).then_some(other));
            }
        }
        Carriers(all)
    }

    /// Whether a lambda or an inner class uses a local that has one, and so keeps it in a field that no text shows.
    pub fn may_be_captured<'t>(&'t self, carriers: &Carriers<'t>) -> bool {
        let is_captured = |used: Site<'t>| {
            let scope = |site: Site<'t>| site.enclosing(&[kind::lambda_expression, kind::class_body]);
            used.origin().is_some_and(|declared| scope(declared) != scope(used))
                && self.type_of(used).is_some_and(|own| carriers.include(&own))
        };
        let names = carriers.0.iter().filter_map(|class| class.field(field::name));
        let paths = names.flat_map(|name| self.trees.files_with(&name.text()).to_vec());
        paths.filter_map(|path| self.trees.root(&path)).flat_map(Site::descendants).any(is_captured)
    }

    /// The classes whose objects keep one in a field, a component or a generic supertype, and their heirs.
    fn holders_of<'t>(&'t self, class: Site<'t>) -> Vec<Site<'t>> {
        let uses = class.field(field::name).map(|name| self.trees.spelled(&name.text())).unwrap_or_default();
        let is_an_argument_of_a_base =
            |used: &Site| used.is_in(kind::type_arguments) && used.enclosing(&[kind::superclass]).is_some();
        let heads = uses.into_iter().filter(is_an_argument_of_a_base);
        let extending = heads.filter_map(|used| used.enclosing(&[kind::class_declaration]));
        let keeper = |typed: Site<'t>| match typed.kind() {
            kind::field_declaration => {
                let is_kept = !has_modifier(typed.node, "static") && !has_modifier(typed.node, "transient");
                holder(typed).filter(|_| is_kept)
            }
            kind::formal_parameter => typed.lineage().nth(2),
            _ => None,
        };
        let direct = self.typed_by(class).into_iter().filter_map(keeper).chain(extending);
        direct.flat_map(|own| self.descendants(own)).collect()
    }

    /// The fields, components and methods whose type spells a class.
    pub fn typed_by<'t>(&'t self, class: Site<'t>) -> Vec<Site<'t>> {
        let uses = class.field(field::name).map(|name| self.trees.spelled(&name.text())).unwrap_or_default();
        let declaration = |used: Site<'t>| {
            let outer = used
                .lineage()
                .find(|part| part.role() == field::of_type && !part.is_in(kind::generic_type))?
                .parent()?;
            let is_a_component = outer.is(kind::formal_parameter)
                && outer.lineage().nth(2).is_some_and(|it| it.is(kind::record_declaration));
            (is_a_component
                || is_among("field_declaration constant_declaration method_declaration", outer.kind()))
            .then_some(outer)
        };
        uses.into_iter().filter_map(declaration).collect()
    }
}
