//! What a Java definition may be there for, although nothing names it.

use super::classes::{direct_members, has_keyword, is_interface};
use crate::prover::model::{Activity, Handling, ItemRef, Kind, Purpose};
use crate::prover::resolve::Resolver;

fn has_a_sealed_base(resolver: &dyn Resolver, class: &ItemRef) -> bool {
    let bases = class.references.iter().filter(|used| used.handling == Handling::Extended);
    let mut bases = bases.flat_map(|used| resolver.reference(class, used));
    bases.any(|it| it.item().is_some_and(|base| has_keyword(base, "sealed")))
}

fn computes_a_field(interface: &ItemRef) -> bool {
    let is_computed = |field: &ItemRef| field.activity > Activity::Inert || field.bytes().contains(&b'(');
    direct_members(interface).any(|member| member.kind == Kind::Field && is_computed(&member))
}

fn numbers_a_later_class(item: &ItemRef) -> bool {
    let has_one = |text: &[u8]| says!(text, r"(?-u)\bnew\s+[\w.<>?, ]+\([^;{]*\)\s*\{");
    item.kind != Kind::Type && has_one(item.bytes()) && has_one(item.file.text_from(item.span.end))
}

pub fn of(resolver: &dyn Resolver, item: &ItemRef) -> Option<Purpose> {
    let interface = item.container().filter(is_interface);
    if has_a_sealed_base(resolver, item) {
        Some(Purpose::Permitted)
    } else if has_keyword(item, "default") && interface.as_ref().is_some_and(computes_a_field) {
        Some(Purpose::DefaultMethod)
    } else if numbers_a_later_class(item) {
        Some(Purpose::Numbering)
    } else {
        // A lambda may fit the interface.
        (interface.is_some() && !item.bytes().contains(&b'{')).then_some(Purpose::Requirement)
    }
}
