//! In Python and JavaScript an import copies a member once, on loading and without its object, while a qualified name
//! asks for it at each use. These rules say when a reference may not go from one way to the other.

use bstr::ByteSlice;

use super::checker::Checker;
use super::world::World;
use crate::prover::model::{Binding, Form, Handling, ImportRef, Reference, Resolution, Timing};
use crate::prover::paths::TreePath;
use crate::prover::resolve::Spellers;
use crate::prover::words::top_package;

/// A file with one of these may test whether a member is there, or replace it.
const SIGNS: [&str; 7] =
    ["platform", "hasattr", "AttributeError", "os.name", "version_info", "mock", "patch"];

/// A reference on one side, and the import that it starts at.
pub(super) struct Imported<'r, 'a> {
    world: &'r World<'a>,
    used: &'r Reference,
    binding: &'r Binding,
    import: &'r ImportRef,
}

impl<'r, 'a> Imported<'r, 'a> {
    pub fn of(world: &'r World<'a>, used: &'r Reference, meaning: &'r [Binding]) -> Option<Self> {
        let binding = meaning.first()?;
        let import = binding.route.first().filter(|import| import.file.profile.lets_others_assign)?;
        (!import.is_type_only && used.timing != Timing::Never).then_some(Self {
            world,
            used,
            binding,
            import,
        })
    }

    fn member(&self) -> &str {
        self.import.member.rsplit('.').next().unwrap_or_default()
    }

    fn is_a_class(&self) -> bool {
        self.member().starts_with(char::is_uppercase) && self.member().contains(char::is_lowercase)
    }

    fn is_called(&self) -> bool {
        self.used.handling == Handling::Called && self.used.rest().is_empty()
    }

    fn is_a_namespace(&self) -> bool {
        self.import.form == Form::Module && self.import.is_hoisted
    }

    /// Whether an outside member, which has this name, is a function or a class that is always there.
    fn is_fixed(&self, name: &str) -> bool {
        let (import, side) = (self.import, self.world.side);
        let (file, profile) = (&import.file, import.file.profile);
        let is_patched = |path: &TreePath| {
            side.bytes(path).is_none_or(|text| {
                ['"', '\''].iter().any(|quote| text.contains_str(format!("{}{quote},", import.member)))
            })
        };
        // Only a standard module's own functions are known to do without their object.
        let may_need_its_object = profile.has_detachable_methods
            && ((profile.may_be_absent)(top_package(name)) || self.member() != import.member);
        (self.is_a_class() || (self.is_called() && !may_need_its_object))
            && !file.text(import.span.clone()).contains_str(").")
            && !SIGNS.iter().any(|sign| file.source.contains_str(sign))
            && !Spellers::new(side).code_with(profile.family, &[&import.member]).iter().any(is_patched)
    }
}

impl Checker<'_> {
    /// How two references to one thing may still differ, for a sentence about the later.
    pub(super) fn difference_of_imports(
        &self,
        [old, new]: [&Imported; 2],
        follows_a_move: bool,
    ) -> Option<&'static str> {
        let (short, long) = if old.used.path.len() < new.used.path.len() { (old, new) } else { (new, old) };
        if short.used.path.len() == long.used.path.len() {
            let is_a_trade = [(old, new), (new, old)]
                .iter()
                .any(|(whole, other)| whole.is_a_namespace() && other.import.member == "default");
            let is_an_outside_member =
                matches!(new.binding.target, Resolution::Dependency(_)) && !new.used.rest().is_empty();
            return (is_a_trade && !(follows_a_move && is_an_outside_member))
                .then_some("is a module's default export on one side, and on the other a copy of its names");
        }
        let is_steady = |member: &Binding| self.is_steady(short, member, follows_a_move);
        (short.import.form == Form::Named && !short.world.meaning(short.import).iter().all(is_steady))
            .then_some("is copied by an import on one side only, and may be replaced or absent")
    }

    /// The resolvers tell what a function that follows a move reads live, so less is asked of that.
    fn is_steady(&self, copy: &Imported, member: &Binding, follows_a_move: bool) -> bool {
        let profile = copy.import.file.profile;
        match &member.target {
            Resolution::Dependency(name) if (profile.is_not_everywhere)(name) => false,
            Resolution::Dependency(_) if follows_a_move => {
                !profile.has_detachable_methods || copy.is_a_class() || copy.is_called()
            }
            Resolution::Dependency(name) => member.rest.len() <= 1 && copy.is_fixed(name),
            _ if follows_a_move && copy.used.timing != Timing::Load => true,
            Resolution::Definition(item) => {
                (follows_a_move || member.rest.is_empty()) && !self.may_be_replaced(&item.file, item.word())
            }
            Resolution::Missing(_) => false,
            _ => follows_a_move || member.rest.is_empty(),
        }
    }
}
