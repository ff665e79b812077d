//! Code whose result depends on the class that it is in, although it does not name that.

use itertools::Itertools;

use super::classes::{is_class_literal, package_of};
use super::world::World;
use crate::prover::model::facts::JavaFact;
use crate::prover::model::{Binding, ItemRef, Meaning, Mention, Reference, Resolution};

/// These check at run time that their caller has access.
const REFLECTIVE: [&str; 6] = [
    "getDeclaredConstructor",
    "getDeclaredField",
    "getDeclaredMethod",
    "getMethod",
    "newInstance",
    "newUpdater",
];

fn asks_for_its_caller(used: &Reference) -> bool {
    let spells = |word: &str| used.path.iter().any(|part| part == word);
    (spells("MethodHandles") && spells("lookup")) || spells("StackWalker")
}

impl World<'_> {
    /// `meanings` are those of the item's references.
    pub fn as_a_caller(&self, item: &ItemRef, meanings: &[Meaning]) -> Meaning {
        let own = item.container().filter(|_| item.references.iter().any(asks_for_its_caller));
        let mut needs = Vec::from_iter(own.map(|class| Binding::to(Resolution::Definition(class), &[])));
        let called = item.references.iter().filter(|used| matches!(used.mention, Mention::Called(_)));
        let called = called.map(Reference::first).collect_vec();
        if called.contains(&"setAccessible") || !called.iter().any(|word| REFLECTIVE.contains(word)) {
            return needs;
        }
        let literals = item.references.iter().zip(meanings).filter(|(used, _)| is_class_literal(item, used));
        for class in literals.flat_map(|(_, meaning)| meaning).filter_map(Binding::item) {
            let is_a_nestmate = class.file.path == item.file.path
                && class.file.outermost(class.id) == item.file.outermost(item.id);
            let levels = [
                (package_of(&class.file) == package_of(&item.file), "package-private"),
                (is_a_nestmate, "private"),
            ];
            needs.extend(levels.into_iter().filter(|(has_it, _)| *has_it).map(|(_, level)| {
                Binding::within_reach(JavaFact::Reflection { class: class.word().to_owned(), level }, true)
            }));
        }
        needs
    }
}
