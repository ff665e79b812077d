//! What reflection makes of the class that code is in: as a caller, and as a member that is listed.

use std::sync::LazyLock;

use bstr::ByteSlice;
use itertools::Itertools;
use regex::bytes::Regex;

use super::classes::{home, is_class_literal, package_of};
use super::world::World;
use crate::prover::model::facts::JavaFact;
use crate::prover::model::{Binding, ItemRef, Kind, Meaning, Mention, Reference, Resolution, Role};
use crate::prover::paths;
use crate::text;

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
    /// A member may not enter or leave a class whose members of that kind some code lists.
    pub fn as_a_listed_member(&self, item: &ItemRef) -> Meaning {
        static LISTING: LazyLock<Regex> = LazyLock::new(|| {
            text::byte_pattern(
                r"(?-u)(?:(\w+)\.class|[^.]getClass\(\)|this\.getClass\(\))\s*\.get(?:Declared)?(Fields|Methods|Classes)\(",
            )
        });
        let is_movable = item.role == Role::Standalone && self.changed.contains(&item.file.path);
        let Some(class) = item.container().filter(|_| is_movable) else { return Vec::new() };
        let find = || {
            let mut listed = Vec::new();
            for path in self.project.packages().all_files() {
                for found in LISTING.captures_iter(&self.side.bytes(path).unwrap_or_default()) {
                    let class =
                        found.get(1).map_or(paths::stem(path).into(), |name| name.as_bytes().to_str_lossy());
                    let kind = match found.get(2).map(|what| what.as_bytes()) {
                        Some(b"Fields") => Kind::Field,
                        Some(b"Methods") => Kind::Method,
                        _ => Kind::Type,
                    };
                    listed.push((class.into_owned(), kind));
                }
            }
            listed
        };
        let is_listed = self
            .known
            .listed
            .get_or_init(find)
            .iter()
            .any(|(name, kind)| name == class.word() && *kind == item.kind);
        vec![home(&class, "listed", is_listed)]
    }

    /// The names of classes that the item makes data of, other than for a logger. They follow the package.
    pub fn class_names(&self, item: &ItemRef, meanings: &[Meaning]) -> Meaning {
        static ASKING: LazyLock<Regex> = LazyLock::new(|| {
            text::byte_pattern(concat!(
                r"(?-u)(getLog(?:ger)?\(\s*)?(?:([\w.]+)\.class|(?:\bthis\.|([\w)\]]\s*\.\s*))?\bgetClass\(\))",
                r"\s*\.get(?:Canonical|Type|Package)?Name\(\)"
            ))
        });
        let asks =
            |used: &Reference| matches!(used.mention, Mention::Called(_)) && used.first().ends_with("Name");
        let code = if item.references.iter().any(asks) { item.bytes() } else { &[] };
        let mut classes = Vec::new();
        for call in ASKING.captures_iter(code).filter(|call| call.get(1).or(call.get(3)).is_none()) {
            let Some(written) = call.get(2) else {
                classes.extend(item.container());
                continue;
            };
            let named = item.references.iter().zip(meanings);
            let named = named.filter(|(used, _)| used.to_string().as_bytes() == written.as_bytes());
            classes.extend(named.flat_map(|(_, meaning)| meaning).filter_map(Binding::item).cloned());
        }
        let name = |class: ItemRef| format!("{}.{}", package_of(&class.file), class.full_name());
        classes.into_iter().map(|class| Binding::within_reach(JavaFact::KnownAs(name(class)), true)).collect()
    }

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
