//! `dead-code`: a definition goes that does nothing by being there, and that nothing can reach.
//!
//! Nothing reaches one whose name is free to change and has no use, so the rules for renames answer that.

use bstr::ByteSlice;

use super::checker::Checker;
use super::hypothesis::Thoroughness;
use super::names::Use;
use super::rename::Removals;
use super::{rename, startup};
use crate::prover::findings::{Refactoring, Residue, Side};
use crate::prover::kinds::RefactoringKind;
use crate::prover::model::{
    Access, Activity, Binding, Copying, Handling, ImportRef, ItemRef, Kind, Naming, Resolution, Role,
};
use crate::prover::words::has_word;

/// The item, and the code inside it.
fn with_members(item: &ItemRef) -> impl Iterator<Item = ItemRef> {
    let inside = item.file.inside(item.id).map(|id| item.file.item(id));
    [item.clone()].into_iter().chain(inside).filter(|part| part.role.is_code())
}

fn has_keyword(item: &ItemRef, word: &str) -> bool {
    item.tokens.iter().any(|it| has_word(item.file.text(it.span()), word))
}

/// Whether it is abstract, or a member of a type that a lambda or any object can fit.
fn is_asked_of_others(item: &ItemRef) -> bool {
    let is_of = |word: &str| item.container().is_some_and(|outer| has_keyword(&outer, word));
    has_keyword(item, "abstractmethod")
        || is_of("Protocol")
        || (is_of("interface") && !item.bytes().contains(&b'{'))
}

fn numbers_a_later_class(item: &ItemRef) -> bool {
    let has_one = |text: &[u8]| says!(text, r"(?-u)\bnew\s+[\w.<>?, ]+\([^;{]*\)\s*\{");
    item.file.profile.names_files_after_types
        && item.kind != Kind::Type
        && has_one(item.bytes())
        && has_one(item.file.text_from(item.span.end))
}

impl Checker<'_> {
    /// Whether a definition that is gone is taken for dead code. What stands in the way is then residue.
    pub(super) fn is_taken_for_dead(&self, before: &ItemRef, uses: &mut Vec<Use>) -> bool {
        let is_a_candidate = self.kinds.has(RefactoringKind::DeadCode)
            && matches!(before.role, Role::Definition | Role::Standalone | Role::Prototype)
            && !before.binds.is_empty()
            && !before.is_unparsed
            && with_members(before).all(|part| self.map.items.after(&part).is_none());
        if !is_a_candidate {
            return false;
        }
        if let Some(why) = self.purpose_of(before) {
            self.refuse_edit(
                self.before.at_item(before),
                format!("{} was removed, but {why}", before.describe()),
            );
            return true;
        }
        // It takes its imports with it.
        let resolver = self.before.resolver(before.file.profile);
        for part in with_members(before) {
            let meanings = part.references.iter().map(|used| resolver.reference(&part, used));
            let meanings = meanings.chain(resolver.ambient(&part).into_iter().map(|binding| vec![binding]));
            uses.extend(meanings.map(|was| Use {
                user: part.clone(),
                before: was,
                after: Vec::new(),
                is_forced: true,
            }));
        }
        self.removed.borrow_mut().push(before.clone());
        true
    }

    /// Whether a file exports a definition that was taken for dead, under the name that is checked for that.
    pub(super) fn exports_dead_code(&self, export: &ImportRef, meaning: &[Binding]) -> bool {
        let is_dead = |item: &ItemRef| {
            item.file.path == export.file.path
                && item.has_word(&export.name)
                && self.removed.borrow().contains(item)
        };
        !meaning.is_empty() && meaning.iter().all(|binding| binding.item().is_some_and(is_dead))
    }

    /// What it may be there for, although nothing names it.
    fn purpose_of(&self, item: &ItemRef) -> Option<&'static str> {
        let profile = item.file.profile;
        let has = |handling: fn(Handling) -> bool| item.references.iter().any(|used| handling(used.handling));
        let is_a_setting = profile.naming == Naming::ByImport
            && matches!(item.kind, Kind::Variable | Kind::Constant | Kind::Declaration)
            && item.access() == Access::Public
            && profile.has_dotted_names
            && !profile.is_private(item.word());
        if with_members(item).any(|part| part.activity > Activity::Reads)
            || startup::has_an_effect(self, item)
            || self.may_bind_a_descriptor(item)
            || (profile.lets_others_assign && item.is_variable && item.binds.len() > 1)
        {
            Some("it may do something when it is defined")
        } else if profile.start_up.subclass_list.is_some() && has(|handling| handling == Handling::Extended) {
            Some("it can be found through its base class")
        } else if item.bytes().contains_str(">>> ") {
            Some("a test may run its example")
        } else if item.is_pinned || item.is_boilerplate || item.kind == Kind::Constructor {
            Some("the language uses it without naming it")
        } else if item.copying == Copying::PerFile
            && item.kind != Kind::Logger
            && item.kind != Kind::TypeParameter
        {
            Some("it sets up its file")
        } else if item.has_token("impl") && says!(item.bytes(), r"(?m-u)(^|[{;}\]])\s*(unsafe )?impl\b") {
            Some("an `impl` inside it holds everywhere")
        } else if self.has_a_sealed_base(item) {
            Some("its sealed base needs it")
        } else if self.starts_its_interface(item) {
            Some("an interface with a default method is initialised with each class that has it")
        } else if self.instantiates_a_static(item) {
            Some("a template that it uses has a static member only for its sake")
        } else if numbers_a_later_class(item) {
            Some("the anonymous classes below it are numbered after its own")
        } else if is_asked_of_others(item) {
            Some("it says what other classes must have")
        } else if self.takes_a_package_along(item) {
            Some("an outside package that goes with it may be there for its effect")
        } else if is_a_setting {
            Some("a tool may read it as a setting")
        } else {
            None
        }
    }

    fn has_a_sealed_base(&self, class: &ItemRef) -> bool {
        let resolver = self.before.resolver(class.file.profile);
        let bases = class.references.iter().filter(|used| used.handling == Handling::Extended);
        let mut bases = bases.flat_map(|used| resolver.reference(class, used));
        bases.any(|it| it.item().is_some_and(|base| has_keyword(base, "sealed")))
    }

    fn instantiates_a_static(&self, item: &ItemRef) -> bool {
        let resolver = self.before.resolver(item.file.profile);
        let has_one = |used: &ItemRef| {
            let class = used.file.item(used.file.outermost(used.id));
            let is_a_variable = |member: ItemRef| {
                says!(member.bytes(), r"(?-u)\bstatic\s[^(]*[=;{]") && !member.has_token("constexpr")
            };
            class.has_token("template") && with_members(&class).skip(1).any(is_a_variable)
        };
        item.file.profile.headers.is_some()
            && with_members(item).any(|part| {
                let mut used = part.references.iter().flat_map(|used| resolver.reference(&part, used));
                used.any(|it| it.item().is_some_and(has_one))
            })
    }

    fn starts_its_interface(&self, method: &ItemRef) -> bool {
        let has_an_effect = |interface: ItemRef| {
            with_members(&interface).any(|it| it.kind == Kind::Field && startup::has_an_effect(self, &it))
        };
        has_keyword(method, "default")
            && method.container().filter(|outer| has_keyword(outer, "interface")).is_some_and(has_an_effect)
    }

    /// Where a class can be found through its base, it also tells each object in its body that it holds it.
    fn may_bind_a_descriptor(&self, class: &ItemRef) -> bool {
        let resolver = self.before.resolver(class.file.profile);
        let holds_an_object = |field: ItemRef| {
            let mut held = field.references.iter().flat_map(|used| resolver.reference(&field, used));
            field.kind == Kind::Field && held.any(|it| it.item().is_some_and(|value| value.is_variable))
        };
        class.file.profile.start_up.subclass_list.is_some()
            && with_members(class).skip(1).any(holds_an_object)
    }

    /// Code that never ran does not show that a package was imported for its names.
    fn takes_a_package_along(&self, item: &ItemRef) -> bool {
        let resolver = self.before.resolver(item.file.profile);
        let is_lost = |import: &ImportRef| {
            let is_outside =
                |it: &Binding| matches!(it.target, Resolution::Dependency(_) | Resolution::Unknown(_));
            !import.is_local
                && self.before.origin(import).iter().any(is_outside)
                && self.may_be_for_effect(import)
        };
        item.file.profile.lets_others_assign
            && with_members(item).any(|part| {
                let mut bindings = part.references.iter().flat_map(|used| resolver.reference(&part, used));
                bindings.any(|binding| binding.route.first().is_some_and(is_lost))
            })
    }

    pub(super) fn check_dead_code(&self, thoroughness: Thoroughness) {
        let removed = self.removed.borrow();
        if removed.is_empty() {
            return;
        }
        let removals =
            Removals { side: Side::Before, items: removed.clone(), members: Vec::new(), users: Vec::new() };
        let obstacles = rename::reach_of(self, &removals, thoroughness);
        let is_removed = |word: &str| removed.iter().any(|item| item.has_word(word));
        for item in removed.iter() {
            let spot = || self.before.at_item(item);
            let obstacle = obstacles.first(|word| item.has_word(word), is_removed, spot());
            // One that only awaits a build must be claimed like any other.
            let is_listed = obstacle.as_ref().is_none_or(|residue| residue.needs_build);
            if let Some(residue) = obstacle {
                self.findings.borrow_mut().residue.push(Residue { is_plain_in_a_diff: true, ..residue });
                self.leftovers.borrow_mut().items.push([Some(item.clone()), None]);
            }
            if is_listed {
                self.findings.borrow_mut().refactorings.push(Refactoring {
                    kind: RefactoringKind::DeadCode,
                    location: spot().location,
                    subject: item.kind.label(),
                    from: item.full_name(),
                    to: String::new(),
                    uses: 0,
                });
            }
        }
        obstacles.notes().into_iter().for_each(|note| self.note(note));
    }
}
