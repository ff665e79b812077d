//! What a runner does for each test of a class, which a test that changes its class must find again.

use std::rc::Rc;

use bstr::ByteSlice;
use itertools::Itertools;

use super::annotations::{annotations, is_inert};
use super::classes::{arity, direct_members, has_keyword, home, is_static, is_test};
use super::effects::START_UP;
use super::jdk::TEST_CASE;
use super::world::World;
use crate::prover::model::facts::JavaFact;
use crate::prover::model::{
    Access, Anchor, Binding, Conduct, Handling, ItemRef, Kind, Namespace, Resolution, Role, Timing, TokenKind,
};
use crate::prover::paths::{self, TreePath};
use crate::prover::project::java::lexer::{code, dotted};

/// Which runner picks a class of this name.
fn runner_of(class: &str) -> Option<&'static str> {
    let is_named = |endings: &[&str], start: &str| {
        class.starts_with(start) || endings.iter().any(|end| class.ends_with(end))
    };
    if is_named(&["IT", "ITCase", "IntegrationTest"], "IT") {
        return Some("integration");
    }
    is_named(&["Test", "Tests", "TestCase"], "Test").then_some("unit")
}

/// What a class is declared with, apart from its name and the names that it uses.
fn header(class: &ItemRef) -> String {
    let annotations =
        annotations(class.bytes()).into_iter().filter(|it| !is_inert(&it.name)).map(|it| it.text);
    let leaves = class.texts(TokenKind::Leaf).map(ByteSlice::to_str_lossy);
    let rest = leaves.skip_while(|text| text != class.word()).skip(1).take_while(|text| text != "{");
    let keyword = if has_keyword(class, "abstract") { "abstract class" } else { "class" };
    annotations.chain([keyword.to_owned()]).chain(rest.map(String::from)).join(" ")
}

/// Whether it is the constructor that JUnit 3 calls, and does what the runner would do without it.
fn only_passes_a_name_on(constructor: &ItemRef) -> bool {
    let body = code(constructor.bytes()).skip_while(|lexeme| !lexeme.is("{")).collect_vec();
    arity(constructor) == 1
        && constructor.access() == Access::Public
        && constructor.mentions("String")
        && matches!(body.as_slice(), [_, call, _, name, _, _, _] if call.is("super") && name.word().is_some())
}

impl World<'_> {
    pub fn fixture(&self, class: &ItemRef) -> Rc<[Binding]> {
        if let Some(known) = self.known.fixtures.borrow().get(class) {
            return Rc::clone(known);
        }
        let runner = runner_of(class.word());
        // A new class of the package may say `public` where the runner does not need it, and not the reverse.
        let seen =
            (class.access() == Access::Public).then(|| Binding::within_reach(JavaFact::PublicTest, true));
        let named =
            class.references.iter().filter(|used| used.timing != Timing::Never && !is_inert(used.last()));
        let set_up = direct_members(class).filter(|member| self.is_set_up(class, member));
        let (header, suites) = (header(class), self.suites(class));
        let is_tied = class.parent.is_some()
            || runner.is_none()
            || suites.is_none()
            // Its tests may build on each other, or be compared with files that are named after it.
            || ["Order", "PER_CLASS"].iter().any(|word| header.contains(word))
            || !self.resources_of_a_class(class).is_empty()
            || self.may_inherit_tests(class);
        let declared = JavaFact::TestClass { runner: runner.unwrap_or("other"), header };
        let fixture: Rc<[Binding]> = (named.flat_map(|used| self.resolve(class, used)))
            .chain(set_up.flat_map(|member| Resolution::Definition(member).with(&[])))
            .chain([Binding::within_reach(declared, true), home(class, Anchor::TestClass, is_tied)])
            .chain(suites.into_iter().flatten().flat_map(|suite| Resolution::place(suite).with(&[])))
            .chain(seen)
            .collect();
        self.known.fixtures.borrow_mut().insert(class.clone(), Rc::clone(&fixture));
        fixture
    }

    /// As JUnit 3 finds them.
    pub fn is_a_test_by_name(&self, class: &ItemRef, method: &ItemRef) -> bool {
        let is_the_base = |base: Binding| base.target == Resolution::Dependency(TEST_CASE.to_owned());
        method.word().starts_with("test")
            && method.access() == Access::Public
            && arity(method) == 0
            && self.hierarchy(class).iter().flat_map(|class| self.supertypes(class)).any(is_the_base)
    }

    fn is_set_up(&self, class: &ItemRef, member: &ItemRef) -> bool {
        let is_annotated = || annotations(member.bytes()).iter().any(|it| !is_inert(&it.name));
        let overrides = || {
            let bases = self.supertypes(class);
            bases.iter().any(|base| !self.members_of(base, member.word(), Namespace::Method).is_empty())
        };
        match member.kind {
            Kind::Constructor => !only_passes_a_name_on(member),
            Kind::Initialiser => true,
            Kind::Field => is_annotated() || (!is_static(member) && !self.only_builds_a_value(member)),
            Kind::Method if is_test(member) || self.is_a_test_by_name(class, member) => false,
            Kind::Method => {
                (member.role != Role::Standalone && is_annotated())
                    || (member.access() > Access::Private && !is_static(member) && overrides())
            }
            _ => false,
        }
    }

    fn only_builds_a_value(&self, field: &ItemRef) -> bool {
        let acts = field
            .references
            .iter()
            .filter(|used| matches!(used.handling, Handling::Called | Handling::Mutated));
        let is_pure = |callee: Binding| matches!(&callee.target, Resolution::Dependency(name) if (START_UP.conduct)(name) == Conduct::Pure);
        field.blind_calls.is_empty() && acts.flat_map(|used| self.resolve(field, used)).all(is_pure)
    }

    /// Such tests would run once more or once less if the class came or went.
    fn may_inherit_tests(&self, class: &ItemRef) -> bool {
        let classes = self.hierarchy(class);
        let is_unknown = |base: Binding| {
            base.item().is_none() && base.target != Resolution::Dependency(TEST_CASE.to_owned())
        };
        classes.iter().flat_map(|class| self.supertypes(class)).any(is_unknown)
            || classes.iter().skip(1).flat_map(direct_members).any(|member| {
                is_test(&member) || (member.kind == Kind::Method && member.word().starts_with("test"))
            })
    }

    /// The suites that run its tests. `None` if a subclass or a setting may do so too.
    fn suites(&self, class: &ItemRef) -> Option<Vec<&TreePath>> {
        let (word, mut suites) = (class.word(), Vec::new());
        if !self.changed.contains(&class.file.path) {
            return Some(suites);
        }
        for path in self.project.packages().all_files().filter(|path| **path != class.file.path) {
            let text = self.side.bytes(path).filter(|text| text.contains_str(word)).unwrap_or_default();
            let (mut lexemes, mut previous) = (code(&text), Vec::new());
            while lexemes.peek().is_some() {
                let words = dotted(&mut lexemes);
                match words.as_slice() {
                    [] => drop(lexemes.next()),
                    [.., last] if last == word && (previous == ["extends"] || !path.ends_with(".java")) => {
                        return None;
                    }
                    [.., name, last] if name == word && matches!(last.as_str(), "class" | "suite") => {
                        suites.push(path)
                    }
                    _ => {}
                }
                previous = words;
            }
        }
        let mut settings = self.all_resources().values().flatten();
        let is_set = settings
            .any(|path| paths::has_ending(path, &["xml", "gradle", "kts"]) && self.side.spells(path, word));
        (!is_set).then_some(suites)
    }
}
