//! Finds a step's footprint by following its references into whatever it may call.
//!
//! It errs toward too much. A method is taken to be each one of its name on any value in hand, and once
//! some code calls what it was given, every function in hand counts as called.

mod library;
mod objects;

use rustc_hash::{FxHashMap, FxHashSet};

use super::expansions::{Expansion, expansion};
use super::footprint::{Contact, Footprint, Need, holder, parts};
use super::results::{
    Fate, fate, is_a_literal, is_given_only_constants, is_indexed, only_stores_result, unpacks,
};
use super::values::{Values, members, outside};
use crate::prover::limits;
use crate::prover::model::{
    Activity, Binding, Conduct, Handling, ItemRef, Kind, Mention, Reference, Resolution, Role, Schedule,
    StartUp, Timing, Trigger,
};

/// A depth that takes in every function that is nested in an item.
const WHOLE: u8 = u8::MAX;

struct Walk<'v, 'a> {
    values: &'v Values<'v, 'a>,
    facts: &'static StartUp,
    step: &'v ItemRef,
    /// The step, or the member of it that is being followed.
    part: &'v ItemRef,
    /// How deep in that its own functions can be called.
    deepest: u8,
    found: Footprint,
    /// What is called, and how deep in it code runs.
    entered: FxHashMap<ItemRef, u8>,
    pending: Vec<(ItemRef, u8)>,
    /// The definitions whose values the code has in hand.
    held: FxHashSet<ItemRef>,
    /// Those of them that it has under another name, and so can change unseen.
    loose: FxHashSet<ItemRef>,
    /// The least known outside thing that it has in hand.
    handle: Option<(Conduct, String)>,
    /// The same, of those that it has not called and may hand on.
    kept: Option<(Conduct, String)>,
    /// The methods that it calls on values that have no name.
    blind_methods: FxHashSet<String>,
    /// The names that it calls in C++, where one that nothing binds may be a member of a class in hand.
    unbound_calls: FxHashSet<String>,
    hooked: FxHashSet<(ItemRef, Trigger)>,
    called_variables: FxHashSet<ItemRef>,
    looked_at: FxHashSet<ItemRef>,
    calls_back: bool,
    /// It calls something that no name leads to.
    calls_blindly: bool,
    mutates: bool,
    /// It runs when every file has loaded.
    is_a_test: bool,
}

pub fn footprint(values: &Values, step: &ItemRef) -> Footprint {
    if step.is_unparsed || step.activity == Activity::Starts {
        return Footprint::of_unknown_code();
    }
    match expansion(values, step) {
        Some(Expansion::Starts) => return Footprint::of_unknown_code(),
        Some(Expansion::Defines) if (step.file.profile.start_up.needs_an_attribute)(&step.file.path) => {
            return Footprint::default();
        }
        _ => {}
    }
    // What one member of a class calls has nothing of the others in hand, unless it names them.
    let walk_to = |deepest: u8| {
        parts(step)
            .fold(Footprint::default(), |found, part| Walk::new(values, step, &part, deepest, found).run())
    };
    let mut found = walk_to(WHOLE);
    if step.declares_tests {
        found = Footprint { needs: found.needs, ..walk_to(1) };
    }
    let nature = values.nature(step);
    if nature.waits {
        found.waits = true;
        found.touch(Contact::Changes, "await");
    }
    if nature.surveys && step.is_variable {
        for other in step.file.all_items().filter(|other| other.parent.is_none() && !other.binds.is_empty()) {
            let need = Need { offset: other.span.start + 1, name: other.word().to_owned(), is_direct: false };
            found.needs.entry(step.file.path.clone()).or_default().push(need);
        }
    }
    found.reads.remove(step);
    found.writes.remove(step);
    if step.activity == Activity::Runs
        && step.kind != Kind::Import
        && (throws(step) || step.mentions("assert"))
    {
        found.touch(Contact::Checks, "");
    }
    found
}

fn throws(item: &ItemRef) -> bool {
    ["assert", "panic", "raise", "throw"].iter().any(|word| item.has_token(word))
}

/// What the functions do that a step defines or names, and so may have stored somewhere.
pub fn stored_by(values: &Values, step: &ItemRef) -> Footprint {
    let mut walk = Walk::new(values, step, step, WHOLE, Footprint::default());
    walk.calls_back = true;
    walk.call(step, WHOLE);
    let mut found = walk.run();
    // The step has had these before anything that it stored can be called.
    found.needs.values_mut().for_each(|needs| needs.retain(|need| !need.is_direct));
    found
}

/// What a test does when its runner calls it.
pub fn run_of(values: &Values, test: &ItemRef) -> Footprint {
    let mut walk = Walk { is_a_test: true, ..Walk::new(values, test, test, WHOLE, Footprint::default()) };
    walk.enter(test, WHOLE);
    walk.run()
}

impl<'v, 'a> Walk<'v, 'a> {
    fn new(
        values: &'v Values<'v, 'a>,
        step: &'v ItemRef,
        part: &'v ItemRef,
        deepest: u8,
        found: Footprint,
    ) -> Self {
        let (entered, pending, held, loose, handle, kept, blind_methods, hooked) = Default::default();
        let (called_variables, looked_at, calls_blindly, unbound_calls) = Default::default();
        let (facts, calls_back, mutates) = (&step.file.profile.start_up, false, false);
        Self {
            values,
            facts,
            step,
            part,
            deepest,
            found,
            entered,
            pending,
            held,
            loose,
            handle,
            kept,
            blind_methods,
            unbound_calls,
            hooked,
            called_variables,
            looked_at,
            calls_blindly,
            calls_back,
            mutates,
            is_a_test: false,
        }
    }

    fn run(mut self) -> Footprint {
        self.evaluate(self.part, 0);
        loop {
            while let Some((item, depth)) = self.pending.pop() {
                self.evaluate(&item, depth);
            }
            // Where files load one by one, what a step needs of them must be known in full.
            let is_loaded = self.facts.schedule == Schedule::OnImport;
            if self.entered.len() > limits::CALLED_DEFINITIONS && (!is_loaded || self.is_a_test) {
                let neighbours: Vec<ItemRef> = self.step.container().iter().flat_map(members).collect();
                self.found.reads.extend(neighbours.iter().filter(|other| *other != self.step).cloned());
                self.found.writes.extend(neighbours);
                self.found.touch(Contact::Changes, "");
                self.found.is_cut_short = true;
                break;
            }
            let held: Vec<ItemRef> = self.held.iter().cloned().collect();
            let blind: Vec<String> = self.blind_methods.iter().cloned().collect();
            let makeups: Vec<_> = (held.iter().filter(|_| !blind.is_empty() || self.calls_back))
                .map(|value| self.values.makeup(value))
                .collect();
            let in_hand: FxHashSet<&ItemRef> =
                makeups.iter().flat_map(|makeup| &makeup.definitions).collect();
            let sources = makeups.iter().zip(&held).filter(|(_, value)| value.is_variable);
            let source =
                sources.map(|(makeup, _)| &makeup.source).chain([&self.handle]).max().cloned().flatten();
            // Most of what is in hand has no members at all, and there may be thousands of both.
            let are_members_listed = is_loaded || self.facts.schedule == Schedule::WhenLinked;
            let owners: Vec<_> = (in_hand.iter().copied())
                .map(|owner| (owner, are_members_listed.then(|| self.values.member_words(owner))))
                .filter(|(_, words)| words.as_ref().is_none_or(|words| !words.is_empty()))
                .collect();
            for method in blind {
                let likely =
                    owners.iter().filter(|(_, words)| words.as_ref().is_none_or(|own| own.contains(&method)));
                self.mutates |= self.dispatch(&method, likely.map(|(owner, _)| *owner), source.as_ref());
            }
            self.call_unbound_members(&held);
            if self.calls_back {
                self.call_what_is_in_hand(in_hand.into_iter());
            }
            if self.pending.is_empty() {
                break;
            }
        }
        if self.mutates {
            self.write_what_is_loose();
            if let Some((Conduct::Opens | Conduct::Unknown, name)) = &self.kept {
                self.found.touch(Contact::Changes, name);
            }
        }
        if self.calls_blindly {
            self.found.dispatchers.extend(self.held.iter().chain(self.entered.keys()).map(holder));
        }
        let is_a_statement = self.step.activity == Activity::Runs;
        if let Some(cause) =
            self.found.contacts.get(&Contact::Reads).cloned().or(is_a_statement.then(String::new))
            && self.entered.keys().any(throws)
        {
            self.found.touch(Contact::Checks, &cause);
        }
        self.found
    }

    fn call_what_is_in_hand<'i>(&mut self, in_hand: impl Iterator<Item = &'i ItemRef>) {
        let entered: Vec<ItemRef> = self.entered.keys().cloned().collect();
        entered.iter().for_each(|item| self.enter(item, WHOLE));
        // A definition is handed to nothing but its decorators, and only the repository's are seen to call it.
        let is_a_definition = matches!(self.part.kind, Kind::Function | Kind::Method | Kind::StaticMethod)
            || members(self.part).next().is_some();
        let meanings = self.values.meanings(self.part);
        let is_handed_over = self.part.references.iter().zip(meanings.iter()).any(|(used, meaning)| {
            matches!(used.handling, Handling::Decorates { .. })
                && meaning.iter().filter_map(Binding::item).any(|decorator| {
                    !decorator.is_variable
                        || self.values.origins(decorator).iter().any(|origin| !origin.is_variable)
                })
        });
        if !is_a_definition {
            self.enter(self.part, WHOLE);
        } else if is_handed_over {
            self.call(self.part, WHOLE);
        }
        in_hand.for_each(|value| self.call(value, WHOLE));
        if let Some((conduct, name)) = self.kept.clone() {
            self.call_outside(&name, conduct, false);
        }
    }

    fn enter(&mut self, item: &ItemRef, depth: u8) {
        let depth = if item == self.part { depth.min(self.deepest) } else { depth };
        if item.is_unparsed || (item.role == Role::Prototype && item.kind != Kind::ForwardDeclaration) {
            self.call_outside(item.word(), Conduct::Unknown, false);
        } else if self.entered.get(item).is_none_or(|reached| *reached < depth) {
            self.entered.insert(item.clone(), depth);
            self.pending.push((item.clone(), depth));
        }
    }

    /// Depth 0 is what runs when the item's file loads. Any other is a call of it.
    fn evaluate(&mut self, item: &ItemRef, depth: u8) {
        let runs_later = depth == 0 && (self.facts.trigger)(item) == Some(Trigger::Construction);
        for call in item.blind_calls.iter().filter(|call| call.depth <= depth && !runs_later) {
            match &call.method {
                Some(method) => drop(self.blind_methods.insert(method.clone())),
                None => (self.calls_back, self.calls_blindly) = (true, true),
            }
        }
        if item.immediate_calls.contains(&depth) {
            self.enter(item, depth.saturating_add(1));
        }
        self.mutates |= item.assigns_through_locals && (depth > 0 || item.activity >= Activity::Computes);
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

    fn follow(&mut self, user: &ItemRef, used: &Reference, binding: &Binding, handling: Handling, depth: u8) {
        self.record_needs(used, binding, depth);
        if handling == Handling::Annotates {
            return self.found.annotations.extend(binding.item().map(holder));
        }
        if let Some((path, conduct)) = outside(user.file.profile, binding) {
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
                self.unbound_calls.insert(used.last().to_owned());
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
            if is_patched && conduct == Conduct::Foreign && !matches!(binding.target, Resolution::Builtin(_))
            {
                return self.found.touch(Contact::Registers, &name);
            }
            // A call that is made for a value is taken to give that value, and any other to have an effect.
            let is_asked = handling == Handling::Called && conduct == Conduct::Foreign;
            return match is_asked.then(|| fate(user, used)) {
                Some(Fate::Used) => {
                    let called_back = self.calls_back;
                    self.ask(&name);
                    self.calls_back = called_back || !is_given_only_constants(user, used);
                }
                Some(Fate::Discarded) if depth > 0 => self.tell(&name),
                _ => self.use_outside(&name, conduct, handling, depth),
            };
        }
        let Resolution::Definition(target) = &binding.target else {
            if handling == Handling::Mutated {
                self.found.touch(Contact::Changes, &used.to_string());
            }
            return;
        };
        self.found.reads.insert(holder(target));
        if target.is_variable || target.kind == Kind::Constant || !binding.rest.is_empty() {
            self.read(target);
        }
        if target.is_variable
            && binding.rest.is_empty()
            && matches!(handling, Handling::Called | Handling::Decorates { .. })
        {
            self.call_variable(target);
            self.found.dispatchers.insert(holder(target));
        }
        // A value can be made without a call, and then be printed.
        if target.kind == Kind::Type
            && self.facts.schedule == Schedule::WhenLinked
            && (self.is_a_test || user.mentions("fmt"))
        {
            self.hook(target, Trigger::Use);
        }
        match (handling, binding.rest.last()) {
            (Handling::Mutated, _) => {
                self.write(target);
                self.look_at(target);
                // In C++ that is also how a call of its method looks.
                self.held.extend((self.facts.schedule == Schedule::Unordered).then(|| target.clone()));
                if used.is_write && binding.rest.is_empty() {
                    *self.found.rebinds.entry(holder(target)).or_default() |= !binding.route.is_empty();
                }
            }
            (Handling::Called | Handling::Decorates { .. }, Some(method)) => {
                let makeup = self.values.makeup(target);
                let is_a_literal_with_it = members(target).next().is_none() && target.has_token(method);
                if is_a_literal_with_it {
                    self.enter(target, WHOLE);
                }
                // A list or a table has the language's own methods, whatever is in it.
                let is_plain = binding.rest.len() == 1 && target.is_variable && is_a_literal(target);
                let source = makeup.source.as_ref().filter(|_| !is_plain);
                let is_changed =
                    self.dispatch(method, makeup.definitions.iter().filter(|_| !is_plain), source);
                if is_changed || is_a_literal_with_it {
                    self.write(target);
                }
                if (self.facts.method)(method) != Conduct::Prints {
                    self.loose.insert(target.clone());
                }
                self.held.insert(target.clone());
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
                    || (target.is_variable && is_indexed(user, used));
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
                    || target.kind == Kind::Type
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
