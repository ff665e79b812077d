//! The part of a walk that goes through an item's references, and follows each by what is done with it.

use super::Walk;
use crate::prover::check::startup::footprint::{Contact, Need, holder};
use crate::prover::check::startup::results::{
    Fate, fate, is_given_only_constants, is_indexed, only_stores_result, unpacks,
};
use crate::prover::check::startup::values::{is_data, members, outside};
use crate::prover::model::{
    Activity, Binding, Conduct, Handling, ItemRef, Kind, Mention, Reference, Resolution, Schedule, Timing,
    Trigger,
};

fn sorts_in_place(callee: &Reference) -> bool {
    callee.path.len() > 1 && (callee.first() == "sort" || callee.last().starts_with("Sort"))
}

impl Walk<'_, '_> {
    /// Depth 0 is what runs when the item's file loads. Any other is a call of it.
    pub(super) fn evaluate(&mut self, item: &ItemRef, depth: u8) {
        let runs_later = depth == 0 && (self.facts.trigger)(item) == Some(Trigger::Construction);
        for call in item.blind_calls.iter().filter(|call| call.depth <= depth && !runs_later) {
            match &call.method {
                Some(method) => drop(self.methods.blind.insert(method.clone())),
                None => (self.calls_back, self.calls_blindly) = (true, true),
            }
        }
        if depth > 0 || item.is_variable || item.activity == Activity::Runs {
            self.follow_its_nature(item);
        }
        if item.immediate_calls.contains(&depth) {
            self.enter(item, depth.saturating_add(1));
        }
        self.mutates_in_sight |=
            item.assigns_through_locals && (depth > 0 || item.activity >= Activity::Computes);
        let meanings = self.values.meanings(item);
        let is_own = item == self.part;
        let is_reached = |used: &Reference| match used.timing {
            Timing::Load => depth == 0 || !is_own,
            _ => depth > 0 && used.depth <= depth,
        };
        for (used, meaning) in
            item.references.iter().zip(meanings.iter()).filter(|(used, _)| is_reached(used))
        {
            // What ran when the callee was defined does not run again, but its values are there.
            let handling = match used.handling {
                Handling::Decorates { .. } if depth == 0 => used.handling,
                Handling::Decorates { .. } => Handling::Kept,
                Handling::Annotates => used.handling,
                _ if depth > 0 && used.timing == Timing::Load => Handling::Kept,
                Handling::Handed(Some(callee)) => {
                    let callees = meanings.get(callee as usize).into_iter().flatten();
                    let conducts =
                        callees.map(|callee| outside(item.file.profile, callee).map(|(_, conduct)| conduct));
                    match conducts.map(|conduct| conduct.unwrap_or(Conduct::Unknown)).max() {
                        Some(Conduct::Mutates) => Handling::Mutated,
                        Some(_) if item.references.get(callee as usize).is_some_and(sorts_in_place) => {
                            Handling::Mutated
                        }
                        Some(Conduct::Pure | Conduct::Reads) if depth == 0 => Handling::Kept,
                        _ => used.handling,
                    }
                }
                handling => handling,
            };
            // What a decorator made of a function may call anything that it was given.
            let is_pure = |binding: &Binding| {
                outside(item.file.profile, binding).is_some_and(|(_, conduct)| conduct == Conduct::Pure)
            };
            self.calls_back |= depth > 0
                && matches!(used.handling, Handling::Decorates { .. })
                && !meaning.iter().all(is_pure);
            if depth > 0 && matches!(used.handling, Handling::Decorates { .. }) {
                // It keeps the functions that others register, or its wrapper may keep anything.
                self.calls_blindly |= used.last().starts_with("singledispatch");
                let keeps = |it: &ItemRef| it.kind == Kind::Function && it.assigns_through_locals;
                self.loose.extend(meaning.iter().filter_map(Binding::item).any(keeps).then(|| item.clone()));
            }
            // A name that is bound here is no unknown global as well.
            let is_bound = meaning.iter().any(|binding| binding.item().is_some());
            let is_a_mistake = |binding: &&Binding| matches!(&binding.target, Resolution::Builtin(name) if (self.facts.conduct)(name) == Conduct::Foreign);
            let is_a_field = |binding: &Binding| {
                matches!(used.mention, Mention::Key(_)) && matches!(binding.target, Resolution::Builtin(_))
            };
            let bindings: Vec<&Binding> = meaning
                .iter()
                .filter(|binding| !(is_bound && is_a_mistake(binding) || is_a_field(binding)))
                .collect();
            bindings.iter().for_each(|binding| self.follow(item, used, binding, handling, depth));
        }
    }

    pub(super) fn follow(
        &mut self,
        user: &ItemRef,
        used: &Reference,
        binding: &Binding,
        handling: Handling,
        depth: u8,
    ) {
        self.record_needs(used, binding, depth);
        if handling == Handling::Annotates {
            return self.found.annotations.extend(binding.item().map(holder));
        }
        if let Some(reached) = outside(user.file.profile, binding) {
            return self.follow_outside(user, used, (binding, reached), handling, depth);
        }
        let Resolution::Definition(target) = &binding.target else {
            if handling == Handling::Mutated {
                self.found.touch(Contact::Changes, &used.to_string());
            }
            return;
        };
        self.found.reads.insert(holder(target));
        self.note_sharing(user, used, target);
        if is_data(target) || !binding.rest.is_empty() {
            self.read(target);
        }
        if target.is_variable
            && binding.rest.is_empty()
            && matches!(handling, Handling::Called | Handling::Decorates { .. })
        {
            self.call_variable(target);
            self.found.dispatchers.insert(holder(target));
        }
        match self.facts.schedule {
            Schedule::Unordered => self.imply_calls_of(user, used, target),
            // An override may run in its place.
            Schedule::OnFirstUse if target.kind == Kind::Method => {
                self.methods.possible.insert(target.word().to_owned());
            }
            _ => {}
        }
        // A value can be made without a call, and then be printed.
        if target.kind == Kind::Type
            && self.facts.schedule == Schedule::WhenLinked
            && (self.is_a_test
                || ["fmt", "io", "json", "sort", "xml"].iter().any(|package| user.mentions(package)))
        {
            self.hook(target, Trigger::Use);
        }
        match (handling, binding.rest.last()) {
            (Handling::Mutated, _) => {
                self.write_in_sight(target);
                self.look_at(target);
                // In C++ that is also how a call of its method looks.
                self.held.extend((self.facts.schedule == Schedule::Unordered).then(|| target.clone()));
                if used.is_write && binding.rest.is_empty() {
                    *self.found.rebinds.entry(holder(target)).or_default() |= !binding.route.is_empty();
                }
            }
            (Handling::Called | Handling::Decorates { .. }, Some(_)) => {
                let is_changed =
                    self.call_a_method_of(target, &binding.rest, || fate(user, used) == Fate::Discarded);
                self.calls_back |=
                    matches!(handling, Handling::Decorates { has_arguments: true }) && !is_changed;
            }
            // Whoever reads the name runs the new object's operators.
            (Handling::Called, None)
                if depth == 0 && members(target).next().is_some() && only_stores_result(user, used) =>
            {
                self.held.insert(target.clone());
                self.hook(target, Trigger::Construction);
            }
            (Handling::Called | Handling::Decorates { has_arguments: false }, None) => self.call(target, 1),
            (Handling::Decorates { has_arguments: true }, None) => self.call(target, 2),
            (Handling::Extended, _) => self.hook(target, Trigger::Extension),
            (Handling::Annotates | Handling::Inspected | Handling::Kept | Handling::Handed(_), _) => {
                // A loop gives each element another name, and a step's own locals may be anything that it names.
                let is_renamed =
                    handling != Handling::Inspected || user == self.part || user.has_token("for");
                let is_a_value =
                    handling != Handling::Inspected && binding.rest.is_empty() && user == self.part;
                if (target.is_variable && is_renamed)
                    || (is_a_value && (target.kind == Kind::Class || self.step.activity == Activity::Runs))
                {
                    self.loose.insert(target.clone());
                }
                let is_looked_into = handling == Handling::Inspected
                    || !binding.rest.is_empty()
                    || (target.is_variable
                        && (is_indexed(user, used) || user.file.text(0..used.offset).ends_with(b"*")));
                if is_looked_into
                    || matches!(used.handling, Handling::Handed(_))
                    || (user == self.part && unpacks(user))
                {
                    self.look_at(target);
                }
                if let Some(name) = is_looked_into.then(|| self.handle_in(target)).flatten() {
                    self.found
                        .touch(if target.is_variable { Contact::Reads } else { Contact::Prints }, &name);
                }
                if handling != Handling::Inspected
                    || target.is_variable
                    || matches!(target.kind, Kind::Type | Kind::TypeAlias)
                    || user.has_token("for")
                {
                    self.held.insert(target.clone());
                }
            }
        }
        // It may be a member of a class, whose own methods then have that class in hand.
        self.held.extend(target.container().filter(|_| handling == Handling::Called));
        // Its own static code has a class's bases in hand.
        if handling == Handling::Extended && user == self.part && self.values.nature(target).keeps_state {
            self.loose.insert(target.clone());
        }
    }

    fn follow_outside(
        &mut self,
        user: &ItemRef,
        used: &Reference,
        (binding, (path, conduct)): (&Binding, (String, Conduct)),
        handling: Handling,
        depth: u8,
    ) {
        let (package, name) = (path.split('.').next().unwrap_or_default(), used.to_string());
        let is_patched = handling == Handling::Mutated && conduct != Conduct::Opens;
        if is_patched
            || (handling == Handling::Called && conduct >= Conduct::Foreign && self.is_a_package(package))
        {
            self.found.patched.insert(package.to_owned());
        }
        self.found.packages.insert(package.to_owned());
        if self.facts.schedule == Schedule::Unordered
            && handling == Handling::Called
            && conduct == Conduct::Unknown
        {
            self.methods.possible.insert(used.last().to_owned());
        }
        // A logger that is looked up by name has whatever was set on it.
        if package == "logging" && says!(user.file.text_from(used.offset), r"(?-u)^[\w.]+\([^()]*\)\.\w") {
            self.found.touch(Contact::Prints, &name);
        }
        self.found.patches_the_language |= handling == Handling::Mutated && path.contains(".prototype");
        if conduct == Conduct::Opens && handling != Handling::Mutated && is_indexed(user, used) {
            self.found.touch(Contact::Checks, &name);
        }
        // Nothing vouches for a global that no library is known to have.
        if matches!(binding.target, Resolution::Builtin(_))
            && conduct == Conduct::Foreign
            && handling == Handling::Called
        {
            return self.call_outside(&name, Conduct::Unknown, false);
        }
        if is_patched && conduct == Conduct::Foreign && !matches!(binding.target, Resolution::Builtin(_)) {
            return self.found.touch(Contact::Registers, &name);
        }
        // A call that is made for a value is taken to give that value, and any other to have an effect.
        let is_asked = handling == Handling::Called && conduct == Conduct::Foreign;
        match is_asked.then(|| fate(user, used)) {
            Some(Fate::Used) => {
                let called_back = self.calls_back;
                self.ask(&name);
                self.calls_back = called_back || !is_given_only_constants(user, used);
            }
            Some(Fate::Discarded) if depth > 0 => self.tell(&name),
            _ => self.use_outside(&name, conduct, handling, depth),
        }
    }

    fn is_a_package(&self, name: &str) -> bool {
        (self.facts.conduct)(name) == Conduct::Foreign
    }

    fn record_needs(&mut self, used: &Reference, binding: &Binding, depth: u8) {
        let mut need = |path, offset: usize| {
            let need = Need { offset, name: used.last().to_owned(), is_direct: depth == 0 };
            self.found.needs.entry(path).or_default().push(need);
        };
        for hop in binding.route.iter().filter(|hop| !hop.is_hoisted && !hop.is_local) {
            need(hop.file.path.clone(), hop.span.end);
        }
        binding.awaits.iter().for_each(|(path, offset)| need(path.clone(), *offset));
        if let Some(target) =
            binding.item().map(holder).filter(|target| !target.is_hoisted && target != self.step)
        {
            need(target.file.path.clone(), target.span.start + 1);
        }
        if let Some(import) = binding.route.first().filter(|import| import.is_local) {
            let modules = self.values.world.origin(import);
            self.found.late_loads.extend(modules.iter().filter_map(Binding::path).cloned());
        }
    }
}
