//! The part of a walk that finds the calls which no name leads to.

use bstr::ByteSlice;
use itertools::Itertools;

use super::Walk;
use crate::prover::check::startup::lasting::strings;
use crate::prover::check::startup::values::{is_a_class, is_data, members, outside};
use crate::prover::model::{
    Binding, Conduct, Handling, ItemRef, Kind, MethodNames, Reference, Schedule, TokenKind, Trigger,
};
use crate::prover::words::words;

impl Walk<'_, '_> {
    /// What C++ may run where it names something without a plain call.
    pub(super) fn imply_calls_of(&mut self, user: &ItemRef, used: &Reference, target: &ItemRef) {
        let has_arguments = |offset: usize| user.file.text_from(offset + used.last().len()).starts_with(b"<");
        if is_data(target) {
            let meanings = self.values.meanings(target);
            let classes = meanings.iter().flatten().filter_map(Binding::item).filter(|it| is_a_class(it));
            classes.for_each(|class| self.hook(class, Trigger::Use));
        } else if target.kind == Kind::Macro || (target != user && used.offsets().any(has_arguments)) {
            self.call(target, 1);
        }
    }

    /// What a call in C++ runs besides the item that its name leads to.
    pub(super) fn call_what_stands_for(&mut self, callee: &ItemRef) {
        match callee.kind {
            Kind::Alias => {
                let meanings = self.values.meanings(callee);
                let named = meanings.iter().flatten().filter_map(Binding::item).filter(|it| is_a_class(it));
                named.for_each(|class| self.call(class, 1));
            }
            // The names in its body mean something only where it is used.
            Kind::Macro => {
                let named =
                    words(callee.bytes()).flat_map(|word| self.step.file.items_named(&word.to_str_lossy()));
                for item in named.map(|id| self.step.file.item(id)).collect_vec() {
                    if item.kind == Kind::Function {
                        self.call(&item, 1);
                    } else if item.is_variable {
                        self.read(&item);
                        self.shared.insert(item.clone());
                        self.loose.insert(item);
                    }
                }
            }
            // A prototype has the default arguments.
            Kind::Function | Kind::Prototype => {
                let declared = callee.file.items_named(callee.word()).map(|id| callee.file.item(id));
                for prototype in declared.filter(|it| it.kind == Kind::Prototype && it.has_token("=")) {
                    if self.entered.insert(prototype.clone(), 1).is_none() {
                        self.pending.push((prototype, 1));
                    }
                }
            }
            _ => {}
        }
        self.call_the_bodies_of(callee);
    }

    /// A method's body is an item of its own. At start-up, a function that is only declared may do anything anyway.
    fn call_the_bodies_of(&mut self, callee: &ItemRef) {
        let is_a_method =
            callee.kind == Kind::Member && !callee.is_variable && !callee.blind_calls.is_empty();
        if !(is_a_method || (self.is_a_test && callee.kind == Kind::Prototype)) {
            return;
        }
        let bodies = self.values.bodies_of(callee, self.step);
        if bodies.is_empty() && !callee.has_token("{") && !callee.has_token("=") {
            self.call_outside(&callee.full_name(), Conduct::Unknown, false);
        }
        self.held.extend(callee.container());
        for body in bodies {
            self.found.reads.insert(body.clone());
            self.enter(&body, 1);
        }
    }

    /// What an item does when it runs, and none of its references shows.
    pub(super) fn follow_its_nature(&mut self, item: &ItemRef) {
        let (nature, text) = (self.values.nature(item), |word: &[u8]| word.to_str_lossy().into_owned());
        if self.facts.schedule == Schedule::WhenLinked {
            let selected = item.references.iter().flat_map(|used| used.rest()).cloned();
            self.methods.spelled.extend(item.texts(TokenKind::Member).map(text).chain(selected));
        }
        if let Some(names) = nature.looks_up_methods {
            self.methods.possible.extend(strings(item).map(text));
            self.methods.may_be_any |= names == MethodNames::Computed;
        }
        self.mutates_in_sight |= nature.borrows_a_mutator;
        if nature.writes_its_module {
            let is_global =
                |it: &ItemRef| matches!(it.kind, Kind::Variable | Kind::Constant) && it.parent.is_none();
            item.file.all_items().filter(is_global).for_each(|variable| self.write_in_sight(&variable));
        }
    }

    /// A class from outside may call any method of its heir.
    pub(super) fn call_for_an_outside_base(&mut self, receiver: &ItemRef) {
        let has_one = |class: &ItemRef| {
            let meanings = self.values.meanings(class);
            let bases = class
                .references
                .iter()
                .zip(meanings.iter())
                .filter(|(used, _)| used.handling == Handling::Extended);
            let mut paths =
                bases.flat_map(|(_, meaning)| meaning).filter_map(|it| outside(class.file.profile, it));
            paths.any(|(path, _)| path.contains('.') && !(self.facts.is_an_inert_base)(&path))
        };
        let lineage = self.values.origins(receiver);
        if self.facts.schedule == Schedule::OnImport && lineage.iter().any(|it| is_a_class(it) && has_one(it))
        {
            self.call_all_methods_of(lineage.iter());
        }
    }

    fn call_all_methods_of<'i>(&mut self, classes: impl Iterator<Item = &'i ItemRef>) {
        for method in
            classes.filter(|it| is_a_class(it)).flat_map(members).filter(|it| it.kind == Kind::Method)
        {
            self.call(&method, 1);
        }
    }

    /// `in_hand` is what the values in hand are made of.
    pub(super) fn make_implied_calls(&mut self, in_hand: &[&ItemRef]) {
        let classes = in_hand.iter().copied().filter(|it| is_a_class(it)).collect_vec();
        let spelled =
            self.methods.spelled.iter().filter(|_| self.calls_blindly || !self.called_variables.is_empty());
        let methods = self.methods.possible.iter().chain(spelled).cloned().collect_vec();
        self.call_methods(classes.iter().copied(), &methods);
        if self.methods.may_be_any {
            self.call_all_methods_of(classes.iter().copied());
        }
        // A field, a result or what other code stored may be of any class that the values' files have.
        let files = in_hand
            .iter()
            .copied()
            .chain([self.step])
            .map(|it| &it.file)
            .unique_by(|it| &it.path)
            .collect_vec();
        let unfound = self.methods.unfound.iter().cloned().collect_vec();
        for file in files.iter().filter(|_| !unfound.is_empty()) {
            self.call_methods(self.values.classes_of(file).iter(), &unfound);
        }
        if self.facts.schedule == Schedule::Unordered {
            let operators = files.into_iter().flat_map(|file| self.values.free_operators(file).to_vec());
            for operator in operators.filter(|it| self.may_imply(it)).collect_vec() {
                self.call(&operator, 1);
            }
        }
    }

    fn call_methods<'i>(&mut self, classes: impl Iterator<Item = &'i ItemRef>, methods: &[String]) {
        for class in classes.filter(|_| !methods.is_empty()) {
            let own = self.values.listed_members(class);
            for word in methods.iter().filter(|word| own.as_ref().is_none_or(|own| own.contains(*word))) {
                self.call_members(class, word);
            }
        }
    }

    fn may_imply(&self, operator: &ItemRef) -> bool {
        let is_of_a_literal =
            operator.bytes().contains_str("\"\"") && operator.file.path == self.step.file.path;
        is_of_a_literal || self.held.iter().any(|it| is_a_class(it) && operator.mentions(it.word()))
    }
}
