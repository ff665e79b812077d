//! Which members Java code may use on values whose types are not known, and what it overrides.

use std::collections::{BTreeMap, BTreeSet};

use bstr::ByteSlice;
use itertools::Itertools;

use super::classes::{arity, constructors, has_keyword, is_interface, is_static, is_test, package_of};
use super::flow::{has_a_lambda, only_abstract_method};
use super::jdk;
use super::members::outside_members;
use super::uses::{Use, Uses};
use super::world::{Viewer, World};
use crate::prover::model::facts::JavaFact;
use crate::prover::model::{
    Access, Binding, Handling, ItemRef, Kind, Meaning, Namespace, Reference, Resolution,
};
use crate::prover::words::{word_spans, words};

/// What a use of one name needs of one class, given the members that fit and whether it can reach each.
fn needs_of(
    class: &str,
    (name, used): &(String, Use),
    members: &[(ItemRef, bool)],
    has_others: bool,
) -> Vec<(JavaFact, bool)> {
    let open = members
        .iter()
        .filter(|(_, is_open)| *is_open)
        .map(|(member, _)| &member.signature)
        .unique()
        .collect_vec();
    let (class, name) = (class.to_owned(), name.clone());
    let Use::Call(_) = used else {
        return Vec::from_iter((!open.is_empty()).then_some((JavaFact::Field { class, name }, false)));
    };
    // Which overload is chosen depends on which can be seen, and the code compiles either way.
    let count = open.len() + usize::from(has_others);
    let methods = open.iter().map(|signature| {
        let parameters = signature.parameters().join(",");
        (JavaFact::Method { class: class.clone(), name: name.clone(), parameters }, count > 1)
    });
    let closed = members.iter().filter(|(_, is_open)| !is_open && count > 0).map(|(member, _)| {
        let parameters = member.signature.parameters().join(",");
        (JavaFact::WithoutOverload { class: class.clone(), name: name.clone(), parameters }, true)
    });
    methods.chain(closed).collect()
}

/// Whether the code asks for `word` on a variable that its file declares as one of the class.
fn asks_a_variable(user: &ItemRef, class: &ItemRef, word: &str) -> bool {
    let declared = word_spans(&user.file.source, class.word())
        .filter_map(|span| words(user.file.text_from(span.end)).next());
    declared.unique().any(|variable| user.bytes().contains_str([variable, b".", word.as_bytes()].concat()))
}

impl World<'_> {
    /// The methods that this one could override, hide or collide with.
    pub fn overridden_by(&self, item: &ItemRef) -> Meaning {
        let Some(class) = item.container().filter(|_| item.kind == Kind::Method) else { return Vec::new() };
        let mut namesakes = self.members(&class, item.word(), Namespace::Method);
        namesakes.retain(|binding| {
            binding.rest.is_empty() && binding.item().is_some_and(|other| arity(other) == arity(item))
        });
        let is_wider = |other: &ItemRef| other.signature == item.signature && other.access() > item.access();
        if !namesakes.iter().filter_map(Binding::item).any(is_wider) {
            namesakes.push(Binding {
                is_checked_by_a_build: true,
                ..Binding::within_reach(JavaFact::WideEnough, true)
            });
        }
        namesakes
    }

    /// Whether `user` may use a member by way of a value of `class`, which is not `this`.
    fn is_open_on_a_value(&self, member: &ItemRef, class: &ItemRef, user: &ItemRef) -> bool {
        let is_its_own_kind = || {
            let classes = self.hierarchy(class);
            member.kind != Kind::Constructor
                && user.file.lineage(user.id).any(|id| classes.contains(&user.file.item(id)))
        };
        let is_guarded = member.access() == Access::Protected
            && !is_static(member)
            && package_of(&member.file) != package_of(&user.file);
        [member, class].iter().all(|item| self.is_accessible(item, Viewer::of(user)))
            && self.project.is_exported(&class.file.path, package_of(&class.file), &user.file.path)
            && (!is_guarded || is_its_own_kind())
    }

    /// What one use needs of one class, each with whether its loss may be silent, and the members that it chooses from.
    fn needs_of_a_use(
        &self,
        user: &ItemRef,
        entry @ (word, used): &(String, Use),
        class: &ItemRef,
        is_on_a_value: bool,
    ) -> (Vec<(JavaFact, bool)>, Meaning) {
        let is_a_constructor = class.word() == word && matches!(used, Use::Call(_));
        let meaning = match is_a_constructor {
            true => constructors(class).flat_map(|made| Resolution::Definition(made).with(&[])).collect(),
            false => self.members(class, word, used.namespace()),
        };
        let is_open = |member: &ItemRef| match is_on_a_value {
            true => self.is_open_on_a_value(member, class, user),
            false => self.is_accessible(member, Viewer::of(user)),
        };
        let declared = meaning.iter().filter(|binding| binding.rest.is_empty()).filter_map(Binding::item);
        let members = declared
            .filter(|member| used.fits(member))
            // An override stands for what it overrides, with an access of its own.
            .unique_by(|member| {
                (member.kind != Kind::Method).then(|| (*member).clone()).ok_or(&member.signature)
            })
            .map(|member| (member.clone(), is_open(member)))
            .collect_vec();
        let has_others = meaning.iter().any(|binding| binding.item().is_none())
            || !outside_members(jdk::OBJECT, word, used.namespace()).is_empty();
        let (mut facts, mut choices) = (needs_of(class.word(), entry, &members, has_others), Meaning::new());
        // A member that enters or leaves the class may take the place of another.
        if !is_a_constructor && (has_others || !members.is_empty() || has_keyword(class, "@")) {
            let (class, name) = (class.word().to_owned(), word.clone());
            choices.extend(members.iter().map(|(member, _)| Binding {
                may_be_gained: true,
                ..Binding::to(Resolution::Definition(member.clone()), std::slice::from_ref(&class))
            }));
            facts.push((JavaFact::Choice { class, name, count: members.len() }, true));
        }
        // Even what it inherits from outside is closed to code that cannot see the class.
        if is_on_a_value && members.is_empty() && has_others && self.is_accessible(class, Viewer::of(user)) {
            facts.push((JavaFact::Class(class.word().to_owned()), false));
        }
        let is_inside = || user.file.lineage(user.id).any(|id| user.file.item(id) == *class);
        let may_be_protected = || match outside_members(jdk::OBJECT, word, used.namespace()).is_empty() {
            true => has_keyword(class, "extends") && !is_interface(class),
            false => matches!(word.as_str(), "clone" | "finalize"),
        };
        let may_be_inherited = is_on_a_value && members.is_empty() && has_others;
        if may_be_inherited && is_inside() && may_be_protected() && asks_a_variable(user, class, word) {
            facts.push((JavaFact::Inside(class.word().to_owned()), false));
        }
        // A default constructor has the access of its class, and a subclass may not call a protected one.
        let has_access =
            class.access() != Access::Protected || package_of(&class.file) == package_of(&user.file);
        if is_on_a_value && is_a_constructor && meaning.is_empty() && has_access {
            let parameters = String::new();
            facts.push((JavaFact::Method { class: word.clone(), name: word.clone(), parameters }, false));
        }
        (facts, choices)
    }

    /// The interfaces among `classes` that a lambda of the item may implement, which it does not name.
    fn targets_of_lambdas<'c>(&self, item: &ItemRef, classes: &'c [ItemRef]) -> Vec<&'c ItemRef> {
        let is_a_target = |class: &&ItemRef| {
            is_interface(class)
                && self.is_accessible(class, Viewer::of(item))
                && only_abstract_method(class).is_some()
        };
        if has_a_lambda(item) { classes.iter().filter(is_a_target).collect() } else { Vec::new() }
    }

    /// Each member that the item may use, by the class of the value that has it. `meanings` are its references'.
    pub fn members_in_reach(&self, item: &ItemRef, meanings: &[Meaning]) -> Meaning {
        let uses = Uses::of(item, meanings);
        if uses.all.is_empty() {
            return Vec::new();
        }
        let values = self.value_classes(item, meanings.concat(), &uses);
        let own = if item.kind == Kind::Type { Some(item.clone()) } else { item.container() };
        let locals = self.local_classes(item);
        let bases = locals
            .iter()
            .map(|(_, offset)| self.local_supertype(item, *offset))
            .chain(own.iter().map(|own| self.supertypes(own)));
        let bases = bases.flatten().filter_map(|base| base.item().cloned()).unique().collect_vec();
        let is_made = |used: &&Reference| {
            used.namespace == Namespace::Type
                && !matches!(used.handling, Handling::Inspected | Handling::Extended)
                && !locals.iter().any(|(_, offset)| *offset == used.offset)
        };
        let made: BTreeSet<&str> = item.references.iter().filter(is_made).map(Reference::last).collect();
        let mut needs: BTreeMap<JavaFact, (bool, BTreeSet<_>)> = BTreeMap::new();
        let calls_its_base = matches!(item.kind, Kind::Constructor | Kind::Type) || !locals.is_empty();
        let mut candidates = Meaning::new();
        for entry @ (word, _) in &uses.all {
            let is_asked = |words: &BTreeSet<String>| words.contains(word);
            let on_values = values.iter().filter(|class| is_asked(&uses.of_values) || class.word() == word);
            let on_values =
                on_values.map(|class| (class, is_asked(&uses.of_values) || made.contains(word.as_str())));
            let inherited = bases.iter().filter(|base| {
                (base.word() == word && calls_its_base) || (is_asked(&uses.of_its_own) && !locals.is_empty())
            });
            let on_itself = own
                .iter()
                .filter(|_| is_asked(&uses.of_its_own))
                .chain(inherited)
                .map(|class| (class, false));
            for (class, is_a_value) in on_values.chain(on_itself) {
                let (facts, members) = self.needs_of_a_use(item, entry, class, is_a_value);
                candidates.extend(members);
                for (fact, is_silent) in facts {
                    let (may_be_silent, classes) = needs.entry(fact).or_default();
                    *may_be_silent |= is_silent;
                    classes.insert((&*class.file.path, class.id, is_a_value && class.word() == word));
                }
            }
        }
        for class in self.targets_of_lambdas(item, &values) {
            let (_, classes) = needs.entry(JavaFact::Class(class.word().to_owned())).or_default();
            classes.insert((&*class.file.path, class.id, false));
        }
        // Two classes may have one name, and then each counts.
        let each = needs.into_iter().flat_map(|(fact, (is_silent, classes))| {
            let need = Binding { is_checked_by_a_build: !is_silent, ..Binding::within_reach(fact, true) };
            (0..classes.len()).map(move |nth| Binding { rest: vec![nth.to_string()], ..need.clone() })
        });
        each.chain(candidates).collect()
    }

    /// A module may use the members of a class that it never names, on what a method returns.
    pub fn served_modules(&self, class: &ItemRef) -> Meaning {
        if class.kind != Kind::Type || class.access() != Access::Public {
            return Vec::new();
        }
        let need = |module: &str| Binding {
            is_checked_by_a_build: true,
            ..Binding::within_reach(JavaFact::UsableIn(module.to_owned()), true)
        };
        self.project.modules_served(&class.file.path, package_of(&class.file)).map(need).collect()
    }

    /// Frameworks look for public fields, properties and tests, so one may become public only for a user's sake,
    /// and only in a tree without a framework that lists them all.
    pub fn unlisted(&self, item: &ItemRef) -> Meaning {
        let has_a_prefix =
            ["get", "is", "set", "test", "main"].iter().any(|start| item.word().starts_with(start));
        let is_sought = match item.kind {
            Kind::Field => !is_static(item),
            Kind::Method => {
                item.has_token("@") || (has_a_prefix && (!is_static(item) || item.word() == "main"))
            }
            _ => false,
        };
        let is_hidden = item.access() < Access::Public;
        let is_kept = is_sought
            && self.changed.contains(&item.file.path)
            && (is_hidden || (self.spellers_of(item.word()) > 1 && !self.habits().lists_properties));
        // A runner passes over a test that it cannot see.
        let seen = [(Access::Package, "its package"), (Access::Public, "any package")].into_iter();
        let seen = seen.filter(|(access, _)| *access <= item.access() && is_test(item));
        seen.map(|(_, from)| Binding::within_reach(JavaFact::Listed(from), true))
            .chain(is_kept.then(|| Binding::within_reach(JavaFact::Unlisted, is_hidden)))
            .collect()
    }
}
