//! Whether reflection may come to a class through the declaration of another.

use super::carriers::Holders;
use super::class_values::may_read_declarations;
use super::state::JavaRenaming;
use super::types::body_of;
use crate::prover::front::java::grammar::{field, kind};
use crate::prover::front::java::world::Part;
use crate::prover::front::trees::Site;
use crate::prover::limits;
use crate::prover::paths::TreePath;

/// The class in whose declaration a type is named, and each way that reflection has to it.
fn declarer_of(used: Site<'_>) -> Option<(Site<'_>, Vec<Part>)> {
    let mut parts = Vec::new();
    let is_a_type = used.is(kind::type_identifier) || used.parent()?.kind().ends_with("annotation");
    for outer in used.lineage().skip(1).filter(|_| is_a_type) {
        match outer.kind() {
            _ if body_of(outer).is_some() => return (!parts.is_empty()).then_some((outer, parts)),
            kind::block | kind::constructor_body | kind::variable_declarator => return None,
            kind::annotation | kind::marker_annotation => return Some((used, vec![Part::Annotation])),
            kind::type_arguments => parts.push(Part::TypeArgument),
            kind::field_declaration | kind::constant_declaration => parts.push(Part::Field),
            kind::formal_parameter if outer.lineage().nth(2)?.is(kind::record_declaration) => {
                parts.extend([Part::Field, Part::Method]);
            }
            kind::method_declaration | kind::constructor_declaration => parts.push(Part::Method),
            _ => {}
        }
    }
    None
}

impl JavaRenaming<'_> {
    /// Whether any code takes classes or objects from such a part of a declaration.
    pub fn reads(&self, part: Part) -> bool {
        let may_do_so =
            |path: &&TreePath| self.world.side.bytes(path).is_some_and(|text| may_read_declarations(&text));
        let find = || {
            let readers = self.files_with_classes().iter().filter(may_do_so);
            readers.flat_map(|path| self.exhibits(path).parts.clone()).collect()
        };
        self.world.known.parts_read.get_or_init(find).contains(&part)
    }

    pub fn is_found_in_a_declaration<'t>(&'t self, class: Site<'t>) -> bool {
        let (mut all, mut at) = (self.descendants(class), 0);
        while let Some(next) = all.get(at).copied() {
            at += 1;
            let uses =
                next.field(field::name).map(|name| self.trees.spelled(&name.text())).unwrap_or_default();
            for (declarer, parts) in uses.into_iter().filter_map(declarer_of) {
                if all.contains(&declarer) || !parts.into_iter().any(|part| self.reads(part)) {
                    continue;
                }
                let is_in_hand = || {
                    declarer.field(field::body).is_none()
                        || self.has_a_literal(declarer)
                        || self.goes_out_of_sight(&self.carriers_of(declarer, Holders::Excluded))
                };
                if all.len() > limits::DECLARERS || is_in_hand() {
                    return true;
                }
                all.push(declarer);
            }
        }
        false
    }

    /// Other than for a logger.
    fn has_a_literal<'t>(&'t self, class: Site<'t>) -> bool {
        let names = self.descendants(class).into_iter().filter_map(|heir| heir.field(field::name));
        let uses = names.flat_map(|name| self.trees.spelled(&name.text()));
        uses.filter_map(|used| used.enclosing(&[kind::class_literal])).any(|literal| {
            literal
                .enclosing(&[kind::argument_list])
                .and_then(Site::parent)
                .is_none_or(|call| !call.spells("getLog"))
        })
    }
}
