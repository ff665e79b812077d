//! What Java code relies on by its place alone: how it is built, and its class's static initialisers.

use super::classes::{has_keyword, is_static, package_of};
use super::world::World;
use crate::prover::model::facts::JavaFact;
use crate::prover::model::{Access, ItemRef, Kind, Meaning, Resolution, Timing};
use crate::prover::paths;

impl World<'_> {
    /// Using a member runs these first. A nested type has its own.
    pub fn static_initialisers(&self, item: &ItemRef) -> Meaning {
        let Some(class) =
            item.container().filter(|_| item.kind != Kind::Type && is_static(item) && !item.binds.is_empty())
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
        self.known.static_initialisers.borrow_mut().entry(class).or_insert_with_key(find).clone()
    }

    pub fn place_conditions(&self, item: &ItemRef) -> Vec<JavaFact> {
        let (path, package) = (&item.file.path, package_of(&item.file));
        let mut facts = Vec::new();
        // A plain class is only a home for its members, which have these themselves.
        if !item.is_plain_container && !item.is_boilerplate {
            facts = self.project.settings(path, package);
            facts.extend(self.project.encoding(path).filter(|_| !item.bytes().is_ascii()));
        }
        let is_a_test = item.kind == Kind::Method
            && item
                .references
                .iter()
                .any(|used| used.last().ends_with("Test") && used.timing != Timing::Never);
        if !item.is_plain_container && !item.is_boilerplate {
            facts.extend(self.project.filters(path, is_a_test));
        }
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
}
