//! The part of a walk that calls, looks at or changes the repository's own values.

use bstr::ByteSlice;

use super::{WHOLE, Walk};
use crate::prover::check::startup::footprint::{Contact, holder};
use crate::prover::check::startup::results::{Fate, fate, is_a_literal, is_indexed, reassigns_a_local};
use crate::prover::check::startup::values::{is_a_class, is_data, members, outside};
use crate::prover::model::{Binding, Conduct, Handling, ItemRef, Kind, Reference, Role, Schedule, Trigger};

impl Walk<'_, '_> {
    pub(super) fn read(&mut self, value: &ItemRef) {
        let bases = self
            .values
            .origins(value)
            .iter()
            .filter(|_| !value.is_variable)
            .filter(|it| it.kind == Kind::Class)
            .cloned()
            .collect();
        self.found.reads.extend([self.values.state(value), bases].concat().iter().map(holder));
    }

    pub(super) fn write_in_sight(&mut self, value: &ItemRef) {
        self.see_a_write(value);
        self.write(value);
    }

    /// What a class has may be its base's.
    pub(super) fn see_a_write(&mut self, value: &ItemRef) {
        let changed = match value.kind {
            Kind::Class => {
                self.values.origins(value).iter().filter(|it| it.kind == Kind::Class).cloned().collect()
            }
            _ => self.values.state(value),
        };
        self.found.seen_writes.extend(changed.iter().map(holder));
    }

    pub(super) fn write(&mut self, value: &ItemRef) {
        self.found.writes.extend(self.values.state(value).iter().map(holder));
        match (self.handle_in(value), self.outside_value_in(value)) {
            (Some(name), _) => self.found.touch(Contact::Changes, &name),
            (_, Some((name, Conduct::Foreign))) => {
                let package = name.split('.').next().unwrap_or_default();
                self.found.packages.insert(package.to_owned());
                self.found.patched.insert(package.to_owned());
                self.found.touch(Contact::Registers, &name);
            }
            (_, Some((name, _))) => self.found.touch(Contact::Changes, &name),
            _ => {}
        }
    }

    /// The handle on the world that a variable may be. A literal that holds one is a value of its own.
    pub(super) fn handle_in(&self, value: &ItemRef) -> Option<String> {
        if !(value.is_variable || value.kind == Kind::Logger) || is_a_literal(value) {
            return None;
        }
        let origins = self.values.origins(value);
        origins.iter().filter(|origin| origin.kind != Kind::Class && !is_a_literal(origin)).find_map(
            |origin| {
                let meanings = self.values.meanings(origin);
                let is_taken = |used: &Reference| match used.handling {
                    Handling::Kept => !is_indexed(origin, used),
                    Handling::Called => fate(origin, used) != Fate::Discarded,
                    _ => false,
                };
                let is_a_handle = |binding: &Binding| {
                    outside(origin.file.profile, binding).is_some_and(|(_, conduct)| {
                        matches!(conduct, Conduct::Opens | Conduct::Registers | Conduct::Unknown)
                    })
                };
                let mut named = origin.references.iter().zip(meanings.iter());
                named
                    .find(|(used, meaning)| meaning.iter().any(is_a_handle) && is_taken(used))
                    .map(|(used, _)| used.to_string())
            },
        )
    }

    /// What a variable is only another name for, if that is outside the repository.
    fn outside_value_in(&self, value: &ItemRef) -> Option<(String, Conduct)> {
        let ([used], meanings) = (value.references.as_slice(), self.values.meanings(value)) else {
            return None;
        };
        let is_a_constant =
            matches!(used.first(), "true" | "false" | "nil" | "undefined" | "NULL" | "nullptr");
        let is_another_name = used.handling == Handling::Kept && !is_a_literal(value) && !is_a_constant;
        meanings
            .iter()
            .flatten()
            .filter(|_| is_another_name)
            .find_map(|binding| outside(value.file.profile, binding))
    }

    /// C++ can take a reference to any part of a value, unless that is constant.
    pub(super) fn note_sharing(&mut self, user: &ItemRef, used: &Reference, value: &ItemRef) {
        let is_a_copy = match self.facts.schedule {
            _ if !self.is_a_test || !is_data(value) => false,
            Schedule::Unordered => {
                value.bytes().trim_ascii_start().starts_with(b"const ") && !value.has_token("*")
            }
            _ => self.values.gives_a_copy(user, used, value),
        };
        self.shared.extend((!is_a_copy).then(|| value.clone()));
    }

    /// Something has changed a value that it reached through a local, which may be any in hand.
    pub(super) fn write_what_is_loose(&mut self) {
        let called =
            self.entered.keys().map(holder).chain(self.hooked.iter().map(|(class, _)| class.clone()));
        let stateful: Vec<ItemRef> = called.filter(|item| self.values.nature(item).keeps_state).collect();
        for value in std::mem::take(&mut self.loose).iter().chain(&stateful) {
            if self.mutates_in_sight && (self.shared.contains(value) || !is_data(value)) {
                self.write_in_sight(value)
            } else {
                self.write(value)
            }
        }
    }

    pub(super) fn call(&mut self, callee: &ItemRef, depth: u8) {
        self.found.reads.insert(holder(callee));
        if members(callee).next().is_some() || is_a_class(callee) {
            self.held.insert(callee.clone());
            self.hook(callee, Trigger::Construction);
            self.hook(callee, Trigger::Use);
        } else if callee.is_variable && self.called_variables.insert(callee.clone()) {
            // It may be a closure or an object with state of its own, made from anything.
            self.calls_back = true;
            self.held.insert(callee.clone());
            self.loose.insert(callee.clone());
        } else if self.values.nature(callee).keeps_state && reassigns_a_local(callee) {
            self.write_in_sight(callee);
        }
        if members(callee).next().is_none() {
            self.enter(callee, depth);
        }
        if self.facts.schedule == Schedule::Unordered && self.stood_for.insert(callee.clone()) {
            self.call_what_stands_for(callee);
        }
    }

    /// `path` leads from the value to the method. Returns whether the call may change the value by unknown code.
    pub(super) fn call_a_method_of(
        &mut self,
        value: &ItemRef,
        path: &[String],
        is_for_its_effect: impl Fn() -> bool,
    ) -> bool {
        let (Some(method), makeup) = (path.last(), self.values.makeup(value)) else { return false };
        let is_a_literal_with_it = members(value).next().is_none() && value.has_token(method);
        if is_a_literal_with_it {
            self.enter(value, WHOLE);
        }
        // A list or a table has the language's own methods, whatever is in it.
        let is_plain = path.len() == 1 && value.is_variable && is_a_literal(value);
        let source = makeup.source.as_ref().filter(|_| !is_plain);
        let is_changed = self.dispatch(method, makeup.definitions.iter().filter(|_| !is_plain), source);
        let has_it = |owner: &ItemRef| self.values.member_words(owner).contains(method);
        if self.facts.schedule == Schedule::OnImport && !is_plain && !makeup.definitions.iter().any(has_it) {
            self.call_for_an_outside_base(value);
        }
        let prints = (self.facts.method)(method) == Conduct::Prints;
        // A library's object that is asked for a value is taken to give that, and no more.
        let is_only_asked = || {
            matches!(source, Some((Conduct::Foreign | Conduct::Opens, _))) && (prints || !is_for_its_effect())
        };
        let changes_itself = |owner: &ItemRef| {
            let is_one_item =
                owner.kind == Kind::Class && members(owner).next().is_none() && owner.has_token(method);
            let methods = self.values.members_named(owner, method);
            methods.iter().chain(is_one_item.then_some(owner)).any(|it| self.values.changes_its_object(it))
        };
        if (is_changed && (value.is_variable || path.len() > 1) && !is_only_asked())
            || (is_a_literal_with_it && self.values.changes_its_object(value))
            || (!is_plain && makeup.definitions.iter().any(changes_itself))
        {
            self.see_a_write(value);
        }
        if is_changed || is_a_literal_with_it {
            self.write(value);
        }
        self.loose.extend((!prints).then(|| value.clone()));
        self.held.insert(value.clone());
        is_changed
    }

    /// For a variable that is called by its own name.
    pub(super) fn call_variable(&mut self, variable: &ItemRef) {
        let meanings = self.values.meanings(variable);
        let taken = variable.references.iter().zip(meanings.iter()).filter(|(used, _)| used.depth == 0);
        let is_made_by_a_call =
            variable.blind_calls.iter().any(|call| call.depth == 0) || variable.immediate_calls.contains(&0);
        let mut is_changed = is_made_by_a_call && reassigns_a_local(variable);
        for (used, binding) in
            taken.flat_map(|(used, meaning)| meaning.iter().map(move |binding| (used, binding)))
        {
            match (used.handling, binding.item(), binding.rest.last()) {
                // A closure over what its maker counts with.
                (Handling::Called, Some(maker), None) => is_changed |= reassigns_a_local(maker),
                // A method that is bound to its object.
                (Handling::Kept, Some(_), Some(method)) => drop(self.methods.blind.insert(method.clone())),
                _ => {}
            }
        }
        if is_changed {
            self.write_in_sight(variable);
        }
    }

    /// To look at a value can run its getters and operators, or use it up.
    pub(super) fn look_at(&mut self, value: &ItemRef) {
        if !self.looked_at.insert(value.clone()) {
            return;
        }
        let origins = self.values.origins(value);
        let is_an_instance = value.is_variable;
        // Another statement may have given it a getter.
        if is_an_instance
            && let Some(maker) = self.facts.getter_maker
            && value.file.source.contains_str(format!("{maker}({},", value.word()))
        {
            self.found.dispatchers.insert(holder(value));
        }
        for origin in origins.iter() {
            let (nature, before) = (self.values.nature(origin), self.entered.len());
            if is_an_instance && members(origin).next().is_some() {
                self.hook(origin, Trigger::Use);
            } else if nature.runs_when_used && (is_an_instance || origin.kind == Kind::Class) {
                self.enter(origin, 1);
            }
            if self.entered.len() > before {
                self.loose.insert(value.clone());
            }
        }
        let meanings = self.values.meanings(value);
        let named = value.references.iter().zip(meanings.iter());
        let first = named.filter(|(used, _)| used.depth == 0).take(1).flat_map(|(_, meaning)| meaning);
        for source in first.filter_map(Binding::item).chain([value]).filter(|_| is_an_instance) {
            if self.values.nature(source).is_used_up && (source == value || !source.is_variable) {
                self.enter(source, WHOLE);
                self.calls_back = true;
                self.found.seen_writes.insert(holder(value));
                self.found.writes.insert(holder(value));
            }
        }
    }

    /// Runs the members of a class and its bases that have this trigger.
    pub(super) fn hook(&mut self, class: &ItemRef, trigger: Trigger) {
        if !self.hooked.insert((class.clone(), trigger)) {
            return;
        }
        let is_owned = |item: &ItemRef| {
            item.parent.is_none()
                && item.binds.first().is_some_and(|name| name.owner.as_deref() == Some(class.word()))
        };
        let apart = match self.facts.schedule {
            Schedule::WhenLinked => self.values.methods_in_its_folder(class).to_vec(),
            Schedule::Unordered => class.file.all_items().filter(is_owned).collect(),
            _ => Vec::new(),
        };
        // A constructor that is only declared here may do anything.
        let is_elsewhere = |member: &ItemRef| {
            let bodies = apart.iter().filter(|body| body.binds == member.binds).count();
            (self.facts.trigger)(member) == Some(trigger)
                && member.role == Role::Definition
                && members(class)
                    .filter(|other| other.binds == member.binds && !other.blind_calls.is_empty())
                    .count()
                    > bodies
                && !member.has_token("{")
                && !member.has_token("delete")
        };
        if trigger == Trigger::Construction
            && self.facts.schedule == Schedule::Unordered
            && let Some(member) = members(class).find(is_elsewhere)
        {
            self.call_outside(&member.full_name(), Conduct::Unknown, false);
        }
        for member in
            members(class).chain(apart).filter(|member| (self.facts.trigger)(member) == Some(trigger))
        {
            self.enter(&member, 1);
            self.found.reads.extend(self.is_a_test.then(|| holder(&member)));
            if trigger == Trigger::Extension {
                self.loose.insert(class.clone());
                self.held.insert(class.clone());
            }
        }
        if trigger == Trigger::Extension && self.values.is_asked_for_subclasses(class) {
            self.found.writes.insert(class.clone());
        }
        if trigger != Trigger::Extension && self.facts.schedule == Schedule::OnImport {
            members(class)
                .filter(|member| member.kind == Kind::Field)
                .for_each(|field| self.make_default(&field));
        }
        let meanings = self.values.meanings(class);
        for (used, meaning) in
            class.references.iter().zip(meanings.iter()).filter(|(used, _)| used.depth == 0)
        {
            for binding in meaning {
                match (used.handling, binding.item(), outside(class.file.profile, binding)) {
                    (Handling::Extended, Some(base), _) => {
                        self.hook(base, trigger);
                        if trigger == Trigger::Construction && members(base).next().is_none() {
                            self.enter(base, 1);
                        }
                    }
                    (Handling::Extended, _, Some((name, conduct))) => match trigger {
                        Trigger::Extension => self.use_outside(&name, conduct, Handling::Extended, 0),
                        Trigger::Construction => self.call_outside(&name, conduct, false),
                        Trigger::Use => {}
                    },
                    // A base that a package makes, or that one of its objects holds, is there to keep its heirs.
                    (Handling::Called, None, Some((name, Conduct::Foreign | Conduct::Registers)))
                        if trigger == Trigger::Extension && class.is_variable =>
                    {
                        self.found.touch(Contact::Registers, &name)
                    }
                    // A metaclass, or a function that makes the base.
                    (Handling::Called, Some(maker), _)
                        if class.kind == Kind::Class
                            && (members(class).next().is_some() || class.has_token("metaclass")) =>
                    {
                        match trigger {
                            Trigger::Extension if maker.kind != Kind::Class => self.call(maker, 1),
                            Trigger::Extension => {
                                self.held.insert(maker.clone());
                                self.hook(maker, Trigger::Construction);
                            }
                            // The class is an instance of its metaclass.
                            Trigger::Construction | Trigger::Use => self.hook(maker, Trigger::Use),
                        }
                    }
                    _ => {}
                }
            }
        }
    }

    /// A field may be a descriptor, or be given a function to call: for each instance's default, or as a getter.
    fn make_default(&mut self, field: &ItemRef) {
        for (used, meaning) in field.references.iter().zip(self.values.meanings(field).iter()) {
            let handling = match used.handling {
                handling if used.depth > 0 => handling,
                Handling::Handed(_) => Handling::Called,
                Handling::Called => {
                    let descriptors =
                        meaning.iter().filter_map(Binding::item).filter(|it| it.kind == Kind::Class);
                    descriptors.for_each(|class| self.hook(class, Trigger::Use));
                    continue;
                }
                _ => continue,
            };
            meaning.iter().for_each(|binding| self.follow(field, used, binding, handling, 1));
        }
    }
}
