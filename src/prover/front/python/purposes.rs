//! What a Python definition may be there for, although nothing names it.

use bstr::ByteSlice;

use crate::prover::model::{Access, Handling, ItemRef, Kind, Purpose};
use crate::prover::resolve::Resolver;

/// A class tells each object in its body that it holds it.
fn may_bind_a_descriptor(resolver: &dyn Resolver, class: &ItemRef) -> bool {
    let holds_an_object = |field: ItemRef| {
        let mut held = field.references.iter().flat_map(|used| resolver.reference(&field, used));
        field.kind == Kind::Field && held.any(|it| it.item().is_some_and(|value| value.is_variable))
    };
    class.with_members().skip(1).any(holds_an_object)
}

pub fn of(resolver: &dyn Resolver, item: &ItemRef) -> Option<Purpose> {
    let is_a_setting = matches!(item.kind, Kind::Variable | Kind::Constant | Kind::Declaration)
        && item.access() == Access::Public
        && !item.file.profile.is_private(item.word());
    if may_bind_a_descriptor(resolver, item) {
        Some(Purpose::Effect)
    } else if item.references.iter().any(|used| used.handling == Handling::Extended) {
        Some(Purpose::Subclass)
    } else if item.bytes().contains_str(">>> ") {
        Some(Purpose::Example)
    } else if item.mentions("abstractmethod") || item.container().is_some_and(|it| it.mentions("Protocol")) {
        Some(Purpose::Requirement)
    } else {
        is_a_setting.then_some(Purpose::Setting)
    }
}
