//! Finds a step's footprint by following its references into whatever it may call.
//!
//! It errs toward too much. A method is taken to be each one of its name on any value in hand, and once
//! some code calls what it was given, every function in hand counts as called.

mod implied;
mod library;
mod objects;
mod references;

use rustc_hash::{FxHashMap, FxHashSet};

use super::expansions::{Expansion, expansion};
use super::footprint::{Contact, Footprint, Need, holder, parts};
use super::values::{Values, members};
use crate::prover::limits;
use crate::prover::model::{
    Activity, Binding, Conduct, Handling, ItemRef, Kind, Role, Schedule, StartUp, Trigger,
};

/// A depth that takes in every function that is nested in an item.
const WHOLE: u8 = u8::MAX;

/// The names of the methods that a walk seeks on the values in hand.
#[derive(Default)]
struct Methods {
    /// Those that it calls on values that have no name.
    blind: FxHashSet<String>,
    /// The names that it calls which may also be methods, such as overrides.
    possible: FxHashSet<String>,
    /// The same, if it calls a value, which may be a bound method.
    spelled: FxHashSet<String>,
    /// Those that nothing in hand was seen to have.
    unfound: FxHashSet<String>,
    may_be_any: bool,
}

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
    /// Those that it has, in some place, as more than a copy.
    shared: FxHashSet<ItemRef>,
    /// The least known outside thing that it has in hand.
    handle: Option<(Conduct, String)>,
    /// The same, of those that it has not called and may hand on.
    kept: Option<(Conduct, String)>,
    methods: Methods,
    stood_for: FxHashSet<ItemRef>,
    hooked: FxHashSet<(ItemRef, Trigger)>,
    called_variables: FxHashSet<ItemRef>,
    looked_at: FxHashSet<ItemRef>,
    calls_back: bool,
    /// It calls something that no name leads to.
    calls_blindly: bool,
    mutates: bool,
    /// It does so by an assignment or a call that is known to.
    mutates_in_sight: bool,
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
        let (entered, pending, held, loose, shared, handle, kept, methods) = Default::default();
        let (stood_for, hooked, called_variables, looked_at, calls_blindly) = Default::default();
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
            shared,
            handle,
            kept,
            methods,
            stood_for,
            hooked,
            called_variables,
            looked_at,
            calls_blindly,
            calls_back,
            mutates,
            mutates_in_sight: false,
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
            let blind: Vec<String> = self.methods.blind.iter().cloned().collect();
            let needs_makeups = !blind.is_empty()
                || self.calls_back
                || !self.methods.possible.is_empty()
                || self.methods.may_be_any;
            let makeups: Vec<_> =
                (held.iter().filter(|_| needs_makeups)).map(|value| self.values.makeup(value)).collect();
            let in_hand: FxHashSet<&ItemRef> =
                makeups.iter().flat_map(|makeup| &makeup.definitions).collect();
            let sources = makeups.iter().zip(&held).filter(|(_, value)| value.is_variable);
            let source =
                sources.map(|(makeup, _)| &makeup.source).chain([&self.handle]).max().cloned().flatten();
            // Most of what is in hand has no members at all, and there may be thousands of both.
            let owners: Vec<_> = (in_hand.iter().copied())
                .map(|owner| (owner, self.values.listed_members(owner)))
                .filter(|(_, words)| words.as_ref().is_none_or(|words| !words.is_empty()))
                .collect();
            for method in blind {
                let likely =
                    owners.iter().filter(|(_, words)| words.as_ref().is_none_or(|own| own.contains(&method)));
                self.mutates_in_sight |= (self.facts.method)(&method) == Conduct::Mutates;
                self.mutates |= self.dispatch(&method, likely.map(|(owner, _)| *owner), source.as_ref());
            }
            let direct = held.iter().filter(|_| in_hand.is_empty());
            self.make_implied_calls(&in_hand.iter().copied().chain(direct).collect::<Vec<_>>());
            if self.calls_back {
                self.call_what_is_in_hand(in_hand.into_iter());
            }
            if self.pending.is_empty() {
                break;
            }
        }
        if self.mutates || self.mutates_in_sight {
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
}
