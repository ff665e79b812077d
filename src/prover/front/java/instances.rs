//! What ties code to an instance: the objects around an inner class, and the class of a method or a test.

use std::rc::Rc;

use bstr::ByteSlice;
use itertools::Itertools;

use super::classes::{direct_members, is_inner, is_static, is_test, package_of};
use super::world::World;
use crate::prover::model::facts::JavaFact;
use crate::prover::model::{
    Access, Activity, Binding, Handling, ItemRef, Kind, Meaning, Namespace, Resolution, Role, Timing,
    TokenKind,
};

/// A class that the item must stay in if it `is_tied`, and for which reason.
fn home(class: &ItemRef, reason: &str, is_tied: bool) -> Binding {
    let binding = Binding::to(Resolution::Definition(class.clone()), &[reason.to_owned()]);
    Binding { is_optional: !is_tied, may_be_gained: !is_tied, ..binding }
}

/// Which runner picks a class of this name.
fn runner_of(class: &str) -> &'static str {
    let is_named = |endings: &[&str], start: &str| {
        class.starts_with(start) || endings.iter().any(|end| class.ends_with(end))
    };
    match () {
        () if is_named(&["IT", "ITCase", "IntegrationTest"], "IT") => "integration",
        () if is_named(&["Test", "Tests", "TestCase"], "Test") => "unit",
        () => "other",
    }
}

impl World<'_> {
    /// How many classes out from `user` the nearest instance of `class` is.
    fn distance_to_an_instance(&self, user: &ItemRef, class: &ItemRef) -> Option<usize> {
        let classes = user.file.lineage(user.id).map(|id| user.file.item(id));
        let mut around = classes.take_while_inclusive(|outer| {
            if outer.kind == Kind::Type { is_inner(outer) } else { !is_static(outer) }
        });
        around.position(|outer| outer.kind == Kind::Type && self.hierarchy(&outer).contains(class))
    }

    /// The objects that the item uses without naming them. `meanings` are its references'.
    pub fn implied_instances(&self, item: &ItemRef, meanings: &[Meaning]) -> Meaning {
        let mut needs = Vec::new();
        for (used, meaning) in item.references.iter().zip(meanings) {
            let is_qualified_this =
                || item.file.text_from(used.offset + used.to_string().len()).starts_with(b".this");
            for (binding, target) in meaning.iter().filter_map(|binding| Some((binding, binding.item()?))) {
                let word = target.word().to_owned();
                let distance = |class: Option<ItemRef>| self.distance_to_an_instance(item, &class?);
                if target.kind != Kind::Type {
                    let is_bare = used.path.len() == binding.rest.len() + 1 && !is_static(target);
                    let hops = is_bare.then(|| distance(target.container())).flatten();
                    needs.extend(hops.map(|hops| JavaFact::Instance { word, hops }));
                } else if is_qualified_this() {
                    needs
                        .extend(distance(Some(target.clone())).map(|hops| JavaFact::Instance { word, hops }));
                } else if used.handling != Handling::Inspected && used.namespace == Namespace::Type {
                    let can_be_made = !is_inner(target) || distance(target.container()).is_some();
                    needs.extend(can_be_made.then_some(JavaFact::OuterInstance(word)));
                }
            }
        }
        needs.into_iter().unique().map(|need| Binding::within_reach(need, true)).collect()
    }

    /// An inner class may cease to be one, and a method may change its class if only code that names it calls it.
    pub fn ties(&self, item: &ItemRef) -> Meaning {
        let Some(class) = item.container().filter(|_| item.role == Role::Standalone) else {
            return Vec::new();
        };
        if item.kind == Kind::Type {
            return Vec::from_iter(
                is_inner(item).then(|| Binding { may_be_gained: false, ..home(&class, "inner", false) }),
            );
        }
        if item.kind != Kind::Method || is_static(item) {
            return Vec::new();
        }
        let has_outer_type_parameter = item.tokens.iter().any(|token| match token.kind {
            TokenKind::Local(id) => item.file.scopes[item.file.symbols[id].scope].start < item.span.start,
            _ => false,
        });
        let mut ties = vec![home(&class, "generic", has_outer_type_parameter)];
        if is_test(item) {
            ties.extend(self.fixture(&class).iter().cloned());
            return ties;
        }
        ties.push(home(&class, "public", item.access() == Access::Public));
        // A private method overrides nothing, so it overrode nothing from outside in a superclass either.
        let is_private = item.access() == Access::Private;
        let may_override =
            self.members(&class, item.word(), Namespace::Method).iter().any(|other| other.item().is_none());
        let homes = if is_private { self.hierarchy(&class) } else { vec![class] };
        ties.extend(homes.iter().map(|class| home(class, "overriding", may_override && !is_private)));
        ties
    }

    /// What a runner does for each test of a class.
    fn fixture(&self, class: &ItemRef) -> Rc<[Binding]> {
        if let Some(known) = self.known.fixtures.borrow().get(class) {
            return Rc::clone(known);
        }
        let header = class.tokens.iter().filter(|token| !matches!(token.kind, TokenKind::Prose(_)));
        let header =
            header.filter(|token| token.start < token.end && !matches!(token.kind, TokenKind::Reference(_)));
        let header = header.map(|token| class.file.text(token.span()).to_str_lossy());
        let header = header.filter(|text| text != class.word() && text != "final").join(" ");
        let runner = runner_of(class.word());
        // A new class of the package may say `public` where the runner does not need it, and not the reverse.
        let seen = Vec::from_iter(
            (class.access() == Access::Public).then(|| Binding::within_reach(JavaFact::PublicTest, true)),
        );
        let is_set_up = |member: &ItemRef| match member.kind {
            Kind::Constructor | Kind::Initialiser => true,
            Kind::Field => {
                member.has_token("@") || (member.activity >= Activity::Computes && !is_static(member))
            }
            Kind::Method if is_test(member) => false,
            Kind::Method => {
                (member.role != Role::Standalone && member.has_token("@"))
                    || (member.access() > Access::Private
                        && !is_static(member)
                        && self
                            .supertypes(class)
                            .iter()
                            .any(|base| !self.members_of(base, member.word(), Namespace::Method).is_empty()))
            }
            _ => false,
        };
        let named = class.references.iter().filter(|used| used.timing != Timing::Never);
        let is_tied = class.parent.is_some() || runner == "other" || self.is_run_by_another(class);
        let fixture: Rc<[Binding]> = (named.flat_map(|used| self.resolve(class, used)))
            .chain(
                direct_members(class)
                    .filter(is_set_up)
                    .flat_map(|member| Resolution::Definition(member).with(&[])),
            )
            .chain([
                Binding::within_reach(JavaFact::TestClass { runner, header }, true),
                home(class, "run", is_tied),
            ])
            .chain(seen)
            .collect();
        self.known.fixtures.borrow_mut().insert(class.clone(), Rc::clone(&fixture));
        fixture
    }

    /// Whether a subclass or a suite may run its tests too.
    fn is_run_by_another(&self, class: &ItemRef) -> bool {
        let (packages, package, word) = (self.project.packages(), package_of(&class.file), class.word());
        let is_imported = [word, "*"].iter().any(|last| packages.is_imported(&format!("{package}.{last}")));
        let files = if is_imported {
            packages.all_files().collect_vec()
        } else {
            packages.files(package).iter().collect()
        };
        let spellings = [
            format!("extends {word}"),
            format!(" {word}.class"),
            format!("{{{word}.class"),
            format!("\t{word}.class"),
        ];
        let others = files.into_iter().filter(|path| **path != class.file.path);
        self.changed.contains(&class.file.path)
            && others
                .filter_map(|path| self.side.bytes(path))
                .any(|text| spellings.iter().any(|spelling| text.contains_str(spelling)))
    }
}
