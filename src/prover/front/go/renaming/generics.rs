//! Generic Go code, whose values have types that only its users say.

use super::state::GoRenaming;
use super::types::Type;
use crate::prover::front::go::grammar::{field, kind};
use crate::prover::front::trees::Site;

pub fn is_generic(name: Site) -> bool {
    name.parent().is_some_and(|declaration| declaration.field(field::type_parameters).is_some())
}

impl GoRenaming<'_> {
    /// The name of the generic function or type whose code this is.
    pub fn generic_around<'t>(&'t self, code: Site<'t>) -> Option<Site<'t>> {
        let declaration =
            code.enclosing(&[kind::function_declaration, kind::method_declaration, kind::type_spec])?;
        let name = declaration.field(field::name)?;
        let name = if declaration.is(kind::method_declaration) {
            self.holder(name)?.field(field::name)?
        } else {
            name
        };
        is_generic(name).then_some(name)
    }

    pub fn may_be_of_a_type_parameter<'t>(&'t self, value: Site<'t>) -> bool {
        match self.type_of(value) {
            Some(Type::Basic | Type::Outside { is_generic: false, .. }) => false,
            Some(Type::Written(site, _)) if site.is(kind::type_spec) => {
                site.field(field::type_parameters).is_some()
                    || site.field(field::of_type).is_some_and(|it| it.is(kind::interface_type))
            }
            _ => true,
        }
    }
}
