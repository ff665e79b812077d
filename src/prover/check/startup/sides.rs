//! The steps of both sides of a commit, and what may not pass what.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::footprint::{Contact, Footprint};
use super::footprints::Footprints;
use crate::prover::check::checker::Checker;
use crate::prover::check::world::Spot;
use crate::prover::findings::Side;
use crate::prover::model::{Activity, Conduct, Copying, ItemRef, Kind, Schedule};
use crate::prover::paths::TreePath;

/// Something that happens once while a program starts. It is named as it is after the commit, since the other
/// invariants have shown that it does the same on both sides.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Event {
    /// A step, or what is left of it once the imports inside it have run.
    Step(ItemRef, Part),
    /// The loading of code that is not outlined.
    Opaque(TreePath),
    /// The loading of a file that is no code, such as a style sheet.
    Asset(TreePath),
    /// The linking of an outside package that registers itself, in no order that matters.
    Linked(TreePath),
    /// The import of a module that some platforms lack.
    Required(TreePath),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Part {
    Start,
    End,
}

/// What two events can disagree over.
#[derive(Clone, PartialEq, Eq, Hash)]
enum State {
    Definition(ItemRef),
    /// Which value a definition's name has, whatever is inside that.
    Name(ItemRef),
    World,
    /// The part of the world on which one outside package is taken to depend, besides itself.
    Settings,
    Output,
    Assets,
    /// What other code has had the chance to do while a step waited.
    Time,
    /// What the language's own values inherit.
    Prototypes,
    /// What the names of one outside package are bound to, or those of any.
    Package(Option<String>),
    /// Whatever outside packages keep, as the steps of this one file saw it.
    Packages(TreePath),
}

pub struct Sides<'w, 'a> {
    pub checker: &'w Checker<'a>,
    pub before: Footprints<'w, 'a>,
    pub after: Footprints<'w, 'a>,
    reported: RefCell<FxHashSet<Event>>,
}

impl<'w, 'a> Sides<'w, 'a> {
    pub fn new(checker: &'w Checker<'a>) -> Self {
        let (before, after) = (Footprints::new(&checker.before), Footprints::new(&checker.after));
        Self { checker, before, after, reported: RefCell::default() }
    }

    pub fn footprints(&self, side: Side) -> &Footprints<'w, 'a> {
        if side == Side::Before { &self.before } else { &self.after }
    }

    /// A step of either side as it is afterwards. One that each file has its own copy of has no one identity, unless
    /// it stays to set up the tests that import its file.
    pub fn now(&self, side: Side, step: &ItemRef) -> Option<ItemRef> {
        let twin = match side {
            Side::Before => self.checker.map.item(step),
            Side::After => self.earlier(step),
        }?;
        let is_shared = step.sets_up_tests && twin.file.path == step.file.path;
        (step.copying != Copying::PerFile || is_shared)
            .then(|| if side == Side::After { step.clone() } else { twin })
    }

    /// An untouched item is the same on both sides.
    pub fn earlier(&self, after: &ItemRef) -> Option<ItemRef> {
        match self.checker.changes.contains(&after.file.path) {
            true => self.checker.map.items.before(after).cloned(),
            false => Some(after.clone()),
        }
    }

    pub fn footprint(&self, event: &Event) -> Rc<Footprint> {
        match event {
            Event::Step(step, _) => self.after.of(step),
            Event::Required(name) => Rc::new(Footprint {
                contacts: [(Contact::Checks, name.to_string())].into(),
                ..Footprint::default()
            }),
            Event::Opaque(_) | Event::Asset(_) | Event::Linked(_) => Rc::new(Footprint::of_unknown_code()),
        }
    }

    pub fn describe(&self, event: &Event) -> String {
        match event {
            Event::Step(step, _) if step.binds.is_empty() || step.kind == Kind::Statement => {
                format!("the {} at {}", step.kind, self.checker.after.at_item(step).location)
            }
            Event::Step(step, _) => {
                format!("{} at {}", step.describe(), self.checker.after.at_item(step).location)
            }
            Event::Opaque(name) | Event::Asset(name) | Event::Linked(name) | Event::Required(name) => {
                format!("the loading of `{name}`")
            }
        }
    }

    /// One reason for each event is enough. `context` is the file that shows the difference.
    pub fn refuse(&self, event: &Event, context: &str, reason: impl FnOnce() -> String) {
        if self.reported.borrow_mut().insert(event.clone()) {
            let spot = match event {
                Event::Step(step, _) if self.checker.changes.contains(&step.file.path) => {
                    self.checker.after.at_item(step)
                }
                _ => Spot::file(Side::After, context),
            };
            self.checker.refuse(spot, reason());
        }
    }

    /// The states that an event uses, and whether it changes each.
    fn accesses(&self, event: &Event) -> Vec<(State, bool)> {
        let step = match event {
            Event::Step(step, _) => step,
            Event::Asset(_) => return vec![(State::Assets, true)],
            Event::Linked(_) | Event::Required(_) => return Vec::new(),
            Event::Opaque(_) => {
                return vec![(State::World, true), (State::Settings, true), (State::Package(None), true)];
            }
        };
        let footprint = self.after.of(step);
        let reads = footprint.reads.iter().map(|read| (State::Definition(read.clone()), false));
        let writes = footprint.writes.iter().map(|written| (State::Definition(written.clone()), true));
        let named = footprint.annotations.iter().map(|named| (State::Name(named.clone()), false));
        let rebound = footprint.rebinds.keys().map(|rebound| (State::Name(rebound.clone()), true));
        let mut accesses: Vec<_> = reads.chain(writes).chain(named).chain(rebound).collect();
        // Only a module that runs when it is imported can put off a value until someone looks at it.
        let is_lazy = step.file.profile.start_up.schedule == Schedule::OnImport;
        let least = if is_lazy { Contact::Names } else { Contact::Reads };
        let changes_the_world = footprint.reaches(Contact::Tells).is_some();
        let meets_the_world = footprint.has(Contact::Reads) || footprint.reaches(Contact::Checks).is_some();
        accesses.extend(meets_the_world.then_some((State::World, changes_the_world)));
        accesses.extend(
            footprint.reaches(least).is_some().then_some((State::Settings, footprint.has(Contact::Changes))),
        );
        let prints = footprint.has(Contact::Prints);
        accesses.extend((prints || footprint.has(Contact::Checks)).then_some((State::Output, prints)));
        for package in &footprint.packages {
            let is_patched =
                footprint.reaches(Contact::Registers).is_some() && footprint.patched.contains(package);
            accesses.push((State::Package(Some(package.clone())), is_patched));
        }
        let is_a_package = |name: &String| (step.file.profile.start_up.conduct)(name) == Conduct::Foreign;
        if footprint.patches_the_language
            || footprint.may_need_a_patch
            || footprint.packages.iter().any(is_a_package)
        {
            accesses.push((State::Package(None), footprint.patches_the_language));
        }
        // Any value may inherit what a patch puts on a prototype.
        if is_lazy && (step.is_variable || step.activity > Activity::Inert || footprint.patches_the_language)
        {
            accesses.push((State::Prototypes, footprint.patches_the_language));
        }
        let lets_anything_run = footprint.waits || footprint.is_cut_short;
        accesses.extend(
            (lets_anything_run || !footprint.reads.is_empty()).then_some((State::Time, lets_anything_run)),
        );
        if footprint.has(Contact::Asks)
            && let Some(earlier) = self.earlier(step)
        {
            accesses.push((State::Packages(earlier.file.path.clone()), true));
        }
        // Where to use a definition too early is no error, its initialiser is one more write.
        if step.file.profile.start_up.schedule != Schedule::OnImport
            && (step.is_variable || step.kind == Kind::Variable || !step.is_hoisted)
        {
            accesses.push((State::Definition(step.clone()), true));
        }
        accesses
    }

    /// `events` are in their old order, each with its new place. None may pass another if one of the two
    /// changes what the other uses.
    pub fn check_order<T: Ord + Copy>(&self, events: &[(Event, T)], context: &str, when: &str) {
        // For each state: of the events so far, and of those that change it, the one that is now the latest.
        let mut latest: FxHashMap<State, [Option<(T, &Event)>; 2]> = FxHashMap::default();
        for (event, place) in events {
            for (state, is_write) in self.accesses(event) {
                let [user, writer] = latest.entry(state.clone()).or_default();
                if let Some((_, passed)) =
                    (if is_write { *user } else { *writer }).filter(|(other, _)| other > place)
                {
                    let what = match &state {
                        State::Definition(item) | State::Name(item) => {
                            format!("one may change `{}`, which the other uses", item.full_name())
                        }
                        State::World
                        | State::Settings
                        | State::Output
                        | State::Time
                        | State::Package(_)
                        | State::Prototypes => {
                            let both = [event, passed].map(|one| self.footprint(one));
                            let [other, changer] = match both {
                                [one, two]
                                    if one.contacts.keys().next_back() > two.contacts.keys().next_back() =>
                                {
                                    [two, one]
                                }
                                both => both,
                            };
                            let cause =
                                other.reaches(Contact::Names).or(other.packages.first().map(String::as_str));
                            let usage = cause
                                .filter(|cause| !cause.is_empty())
                                .map(|cause| format!(" while the other uses `{cause}`"));
                            format!("one of them {}{}", changer.describe_effect(), usage.unwrap_or_default())
                        }
                        State::Assets => "the later of two such files overrides the earlier".to_owned(),
                        State::Packages(_) => "both call outside code".to_owned(),
                    };
                    self.refuse(event, context, || {
                        format!(
                            "{when}{} now runs before {}, and {what}",
                            self.describe(event),
                            self.describe(passed)
                        )
                    });
                }
                for slot in [Some(user), is_write.then_some(writer)].into_iter().flatten() {
                    if slot.is_none_or(|(other, _)| other < *place) {
                        *slot = Some((*place, event));
                    }
                }
            }
        }
    }
}
