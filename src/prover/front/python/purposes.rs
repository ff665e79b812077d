//! What a Python definition may be there for, although nothing names it.

use bstr::ByteSlice;
use itertools::Itertools;

use super::lookup::Lookup;
use super::testing::bases_of;
use crate::prover::model::{Access, Binding, Handling, ItemRef, Kind, Meaning, Purpose, Resolution};
use crate::prover::resolve::Resolver;

/// A class tells each object in its body that it holds it.
fn may_bind_a_descriptor(resolver: &dyn Resolver, class: &ItemRef) -> bool {
    let holds_an_object = |field: ItemRef| {
        let mut held = field.references.iter().flat_map(|used| resolver.reference(&field, used));
        field.kind == Kind::Field && held.any(|it| it.item().is_some_and(|value| value.is_variable))
    };
    class.with_members().skip(1).any(holds_an_object)
}

/// An outside base may keep its heirs, a runner takes those that inherit tests, and code may ask any other for them.
fn may_be_found_as_an_heir(resolver: &dyn Resolver, lookup: &Lookup, class: &ItemRef) -> bool {
    let bases = |heir: &ItemRef| -> Meaning {
        let named = heir.references.iter().filter(|used| used.handling == Handling::Extended);
        named.flat_map(|used| resolver.reference(heir, used)).collect()
    };
    let is_plain = |base: &Binding| match &base.target {
        Resolution::Definition(own) => {
            own.kind == Kind::Class
                && base.rest.is_empty()
                && !own.has_token("metaclass")
                && !own.with_members().any(|it| it.word().starts_with("test"))
        }
        target => matches!(target, Resolution::Builtin(_)),
    };
    let is_asked = || {
        let asks = |code: &[u8]| says!(code, r"__(init_subclass|subclasses)__");
        !lookup.side.files_where(|path| path.ends_with(".py"), asks).is_empty()
    };
    let inherited = bases_of(lookup, class).iter().flat_map(bases).collect_vec();
    let own = bases(class);
    !own.is_empty() && (!own.iter().chain(&inherited).all(is_plain) || is_asked())
}

pub fn of(resolver: &dyn Resolver, lookup: &Lookup, item: &ItemRef) -> Option<Purpose> {
    let is_a_setting = matches!(item.kind, Kind::Variable | Kind::Constant | Kind::Declaration)
        && item.access() == Access::Public
        && !item.file.profile.is_private(item.word());
    if may_bind_a_descriptor(resolver, item) {
        Some(Purpose::Effect)
    } else if may_be_found_as_an_heir(resolver, lookup, item) {
        Some(Purpose::Subclass)
    } else if item.bytes().contains_str(">>> ") {
        Some(Purpose::Example)
    } else if item.mentions("abstractmethod") || item.container().is_some_and(|it| it.mentions("Protocol")) {
        Some(Purpose::Requirement)
    } else {
        is_a_setting.then_some(Purpose::Setting)
    }
}
