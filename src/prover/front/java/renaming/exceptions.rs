//! The checked exceptions that Java code may throw, as far as declarations settle them.

use super::state::JavaRenaming;
use super::types::{Type, body_of};
use super::values::Callee;
use crate::prover::front::java::grammar::{field, kind};
use crate::prover::front::java::jdk;
use crate::prover::front::trees::Site;

fn declared_by(function: Site<'_>) -> impl Iterator<Item = String> {
    let lists = function.parts().filter(|part| part.is(kind::throws));
    lists.flat_map(Site::parts).map(|name| name.text().into_owned())
}

impl JavaRenaming<'_> {
    /// By one node, apart from those below it. `None` if that is not known.
    pub fn thrown_at(&self, node: Site<'_>) -> Option<Vec<String>> {
        let of_the_jdk = |owner: &str, word: &str| jdk::never_throws(owner, word).then(Vec::new);
        match node.kind() {
            kind::method_invocation => match self.callee(node) {
                Some(Callee::Methods(methods)) => {
                    Some(methods.iter().filter_map(|(name, _)| name.parent()).flat_map(declared_by).collect())
                }
                Some(Callee::Outside(owner, _)) => of_the_jdk(&owner, &node.field(field::name)?.text()),
                None => None,
            },
            kind::object_creation_expression => match self.written(node.field(field::of_type)?, None)? {
                Type::Class(class, _) => {
                    let constructors =
                        body_of(class)?.parts().filter(|it| it.is(kind::constructor_declaration));
                    Some(constructors.flat_map(declared_by).collect())
                }
                Type::Outside(owner, _) => of_the_jdk(&owner, "new"),
                _ => None,
            },
            kind::throw_statement => {
                let value = node.parts().next().filter(|it| it.is(kind::object_creation_expression))?;
                match self.type_of(value) {
                    Some(Type::Outside(name, _)) if jdk::extends(&name, "java.lang.RuntimeException") => {
                        Some(Vec::new())
                    }
                    _ => Some(vec![value.field(field::of_type)?.text().into_owned()]),
                }
            }
            kind::try_with_resources_statement => None,
            _ => Some(Vec::new()),
        }
    }
}
