//! What Java code relies on by its place alone: how it is built, its class's static initialisers, and resources.

use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::Regex;

use super::classes::{has_keyword, package_of};
use super::world::World;
use crate::prover::model::facts::JavaFact;
use crate::prover::model::{Access, Binding, ItemRef, Kind, Meaning, Resolution};
use crate::prover::paths;
use crate::text;

impl World<'_> {
    /// Using a member runs these first. A nested type has its own.
    pub fn static_initialisers(&self, item: &ItemRef) -> Meaning {
        let Some(class) = item.container().filter(|_| item.kind != Kind::Type && !item.binds.is_empty())
        else {
            return Vec::new();
        };
        let find = |class: &ItemRef| {
            let inside = class.file.inside(class.id).map(|id| class.file.item(id));
            let blocks =
                inside.filter(|other| other.kind == Kind::Initialiser && other.parent == item.parent);
            let run = blocks.filter(|block| has_keyword(block, "static"));
            run.flat_map(|block| Resolution::Definition(block).with(&[])).collect()
        };
        self.static_initialisers.borrow_mut().entry(class).or_insert_with_key(find).clone()
    }

    pub fn place_conditions(&self, item: &ItemRef) -> Vec<JavaFact> {
        let (path, package) = (&item.file.path, package_of(&item.file));
        let mut facts = Vec::new();
        // A plain class is only a home for its members, which have these themselves.
        if !item.is_plain_container && !item.is_boilerplate {
            facts = self.project.settings(path, package);
            facts.extend(self.project.encoding(path).filter(|_| !item.bytes().is_ascii()));
        }
        let is_a_test =
            item.kind == Kind::Method && item.references.iter().any(|used| used.last().ends_with("Test"));
        facts.extend((is_a_test && self.project.is_among_tests(path)).then_some(JavaFact::AmongTests));
        if item.parent.is_none() {
            let folder = package.replace('.', "/");
            facts.extend((!paths::folder(path).ends_with(&folder)).then_some(JavaFact::StrayPackage));
            let is_a_public_type = item.kind == Kind::Type && item.access() == Access::Public;
            facts.extend(
                (is_a_public_type && item.word() != paths::stem(path)).then_some(JavaFact::StrayType),
            );
        }
        facts
    }

    /// The classes that replace the item's own on some versions of Java, or that it replaces.
    pub fn versions(&self, item: &ItemRef) -> Meaning {
        let class = item.file.item(item.file.outermost(item.id));
        let others = self.project.versions(package_of(&item.file), class.word(), &item.file.path);
        let declared = others.iter().filter(|_| item.role.is_code()).filter_map(|path| {
            let file = self.side.file(path).ok()?;
            let id = file.members_named(None, class.word()).next()?;
            Some(file.item(id))
        });
        declared.flat_map(|other| Resolution::Definition(other).with(&[])).collect()
    }

    /// `Class.getResource` looks for a relative name in the class's package, under any root.
    pub fn resources(&self, item: &ItemRef) -> Meaning {
        static CALL: LazyLock<Regex> = LazyLock::new(|| {
            text::pattern(
                r#"(?:\.class|getClass\(\))\s*\.getResource(?:AsStream)?\(\s*(?:"(/)|"([^"]*)"\s*\))?"#,
            )
        });
        if item.kind == Kind::Type || !item.bytes().contains_str("getResource") {
            return Vec::new();
        }
        let (code, folder) = (item.bytes().to_str_lossy(), package_of(&item.file).replace('.', "/"));
        let find = |name: &str| {
            let whole = format!("{folder}/{name}");
            let is_it = |path: &str| {
                path.strip_suffix(&whole).is_some_and(|root| root.is_empty() || root.ends_with('/'))
            };
            let mut paths = self.side.listing().into_iter().flatten().map(|(path, _)| path);
            paths.find(|path| is_it(path)).map(|path| Binding::to(Resolution::place(path), &[]))
        };
        let relative = CALL.captures_iter(&code).filter(|call| call.get(1).is_none());
        let found = relative.map(|call| call.get(2).and_then(|name| find(name.as_str())));
        found
            .map(|found| {
                found.unwrap_or_else(|| Binding::within_reach(JavaFact::Resources(folder.clone()), true))
            })
            .collect()
    }
}
