//! Whichever file is loaded or linked first, the same effects run, in an order that cannot matter.

mod differences;

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::cycles::Cycles;
use super::footprint::steps;
use super::graph::{Graph, Module, Ordering, Stretch, Trace, after_dependencies};
use super::sides::{Event, Part, Sides};
use super::unimported::{Dropped, check_shadowing};
use super::values::{Memo, remembered};
use crate::prover::findings::Side;
use crate::prover::model::{Activity, Conduct, Kind, Profile, Schedule};
use crate::prover::paths::TreePath;

/// A part of a trace that is the same thing on both sides. Untouched code is not outlined until it has to be.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Moment {
    Untouched(Stretch),
    Event(Event),
}

pub struct Programs<'w, 'a> {
    sides: &'w Sides<'w, 'a>,
    profile: &'static Profile,
    before: Graph<'w, 'a>,
    after: Graph<'w, 'a>,
    changed: BTreeSet<Module>,
    /// The events of each module, with their offsets, on each side.
    events: Memo<(bool, Module), [(usize, Event)]>,
    /// The rearrangements that were compared for some entry.
    compared: RefCell<FxHashSet<Vec<(Moment, usize)>>>,
    cycles: Cycles<'w, 'a>,
}

impl<'w, 'a> Programs<'w, 'a> {
    pub fn new(sides: &'w Sides<'w, 'a>, profile: &'static Profile) -> Self {
        let checker = sides.checker;
        let (before, after) = (
            Graph::new(&checker.before, checker.changes, profile),
            Graph::new(&checker.after, checker.changes, profile),
        );
        let own = checker.changes.paths().filter(|path| after.is_own(path));
        let changed = own.map(|path| Module::of(path, profile)).collect();
        let (events, compared) = Default::default();
        Self { sides, profile, before, after, changed, events, compared, cycles: Cycles::new(sides) }
    }

    fn graph(&self, side: Side) -> &Graph<'w, 'a> {
        if side == Side::Before { &self.before } else { &self.after }
    }

    fn is_linked(&self) -> bool {
        self.profile.start_up.schedule == Schedule::WhenLinked
    }

    pub fn check(&self) {
        self.cycles.check_within_files(self.profile);
        self.compare_late_loads();
        self.sides.check_scripts(&self.before);
        let present: Vec<&Module> =
            self.changed.iter().filter(|module| !self.after.files(module).is_empty()).collect();
        // What imports only modules that load exactly as they did, and on no cycle, loads as it did.
        let is_steady = |module: &&Module| {
            self.predecessor(module).is_some_and(|earlier| {
                let first = self.loaded_by_a_runner([&earlier, module]);
                let [was, is] = self.traces(&first, [&earlier, module], Ordering::AsImported);
                let lazily = |graph: &Graph, entry: &Module| {
                    let mut reach = graph.reach([entry.clone()], |_| true);
                    reach.retain(|module| !self.changed.contains(module));
                    reach
                };
                self.moments(Side::Before, &was.stretches) == self.moments(Side::After, &is.stretches)
                    && is.cyclic.is_empty()
                    && was.stretches.iter().chain(&is.stretches).all(|(module, _)| {
                        was.has(module) == is.has(module)
                            || self.before.files(module).is_empty()
                            || self.after.files(module).is_empty()
                    })
                    && (!self.is_linked() || earlier == **module)
                    && lazily(&self.before, &earlier) == lazily(&self.after, module)
                    && self.cycles.has_no_late_loads(module)
            })
        };
        if present.len() == self.changed.len() && present.iter().all(is_steady) {
            return;
        }
        let dropped = Dropped::default();
        for entry in self.entries(&present) {
            let earlier = self.predecessor(&entry);
            let entries = [earlier.as_ref().unwrap_or(&entry), &entry];
            let first = self.loaded_by_a_runner(entries);
            let orderings =
                [Ordering::AsImported].into_iter().chain(self.is_linked().then_some(Ordering::ByPath));
            for ordering in orderings {
                let [was, is] = self.traces(&first, entries, ordering);
                if earlier.is_some() && self.is_compared(&entry) {
                    self.compare(&first, entries, [&was, &is]);
                    dropped.record(&self.after, &entry, [&was, &is]);
                    check_shadowing(self.sides.checker, &self.after, [&was, &is]);
                }
                if !self.is_linked() {
                    self.cycles.compare(&entry, [&self.before, &self.after], [&was, &is]);
                }
            }
        }
        dropped.check(self.sides.checker, &self.after);
    }

    fn traces(&self, first: &[Module], [before, after]: [&Module; 2], ordering: Ordering) -> [Trace; 2] {
        [self.before.trace(first, before, ordering), self.after.trace(first, after, ordering)]
    }

    /// What is loaded before an entry on both sides.
    fn loaded_by_a_runner(&self, [before, after]: [&Module; 2]) -> Vec<Module> {
        let [was, is] = [(&self.before, before), (&self.after, after)].map(|(graph, entry)| match entry {
            Module::File(path) => graph.world.resolver(self.profile).module(path).set_up_by,
            _ => Vec::new(),
        });
        is.into_iter().filter(|path| was.contains(path)).map(Module::File).collect()
    }

    /// The module that had its code.
    fn predecessor(&self, module: &Module) -> Option<Module> {
        let map = &self.sides.checker.map;
        if !self.before.files(module).is_empty() {
            return Some(module.clone());
        }
        let files = self.after.files(module);
        let renamed = files.iter().find_map(|path| map.earlier_path(path));
        let earlier = renamed.or_else(|| files.iter().find_map(|path| map.givers(path).next().cloned()))?;
        Some(Module::of(&earlier, self.profile))
    }

    /// A new module that only holds moved code was never loaded first: its importers are compared.
    fn is_compared(&self, entry: &Module) -> bool {
        let map = &self.sides.checker.map;
        let is_a_program = |path: &TreePath| {
            let file = self.after.world.side.file(path);
            map.earlier_path(path).is_some()
                || (self.profile.is_entry_point)(path)
                || file.is_ok_and(|file| file.items.iter().any(|item| item.activity == Activity::Starts))
        };
        self.is_linked() || self.after.files(entry).iter().any(is_a_program)
    }

    /// Whatever can come to load a changed module, nearest first. Nothing links a program or a test.
    fn entries(&self, changed: &[&Module]) -> Vec<Module> {
        let side = self.after.world.side;
        let files: Vec<_> = side
            .listing()
            .unwrap_or_default()
            .iter()
            .filter(|(path, entry)| entry.is_regular() && self.after.is_own(path))
            .collect();
        let tasks: Vec<_> =
            files.iter().filter_map(|(path, entry)| Some((entry.id, side.profile(path)?))).collect();
        let store = side.store;
        store.map(&tasks, |(id, profile)| store.summary(*id, profile));
        let mut importers: FxHashMap<Module, Vec<Module>> = FxHashMap::default();
        for module in files.iter().map(|(path, _)| Module::of(path, self.profile)).unique() {
            for edge in self.after.edges(&module).iter() {
                importers.entry(edge.target.clone()).or_default().push(module.clone());
            }
        }
        let mut entries: Vec<Module> = changed.iter().copied().cloned().collect();
        let (mut seen, mut next) = (FxHashSet::from_iter(entries.iter().cloned()), 0);
        while let Some(module) = entries.get(next) {
            let outer = importers.get(module).into_iter().flatten();
            let fresh: Vec<Module> = outer.filter(|outer| seen.insert((*outer).clone())).cloned().collect();
            entries.extend(fresh);
            next += 1;
        }
        entries.retain(|entry| !self.is_linked() || !importers.contains_key(entry));
        entries
    }

    fn events(&self, side: Side, module: &Module) -> Rc<[(usize, Event)]> {
        remembered(&self.events, &(side == Side::After, module.clone()), || {
            let (graph, mut events) = (self.graph(side), Vec::new());
            let renamed =
                |path: &TreePath| self.sides.checker.map.path(path).filter(|_| side == Side::Before);
            let now = |name: &TreePath| renamed(name).unwrap_or_else(|| name.clone());
            match module {
                Module::Opaque(name) => {
                    let event = match (self.profile.start_up.on_load)(name) {
                        Conduct::Registers => Event::Linked,
                        Conduct::Requires => Event::Required,
                        _ => Event::Opaque,
                    };
                    return [(0, event(now(name)))].into();
                }
                Module::Asset(name) => return [(0, Event::Asset(now(name)))].into(),
                _ => {}
            }
            for path in graph.files(module).iter().filter(|path| !graph.is_outside(path)) {
                let Ok(file) = graph.world.side.file(path) else {
                    events.push((0, Event::Opaque(now(path))));
                    continue;
                };
                let offsets: Vec<usize> = graph.edges(module).iter().map(|edge| edge.offset).collect();
                for step in steps(&file).filter(|step| step.kind != Kind::Import) {
                    let Some(twin) = self.sides.now(side, &step) else { continue };
                    let inner = offsets.partition_point(|offset| *offset <= step.span.start);
                    let last = offsets
                        .get(inner)
                        .filter(|offset| **offset < step.span.end)
                        .map(|_| step.span.end - 1);
                    events.push((step.span.start, Event::Step(twin.clone(), Part::Start)));
                    events.extend(last.map(|offset| (offset, Event::Step(twin, Part::End))));
                }
            }
            if self.is_linked() { self.as_linked(events) } else { events.into() }
        })
    }

    /// A package sets its variables, each after those that it uses, and then runs its statements.
    fn as_linked(&self, events: Vec<(usize, Event)>) -> Rc<[(usize, Event)]> {
        let is_a_variable =
            |event: &Event| matches!(event, Event::Step(step, _) if step.activity != Activity::Runs);
        let (variables, statements): (Vec<Event>, Vec<Event>) =
            events.into_iter().map(|(_, event)| event).partition(is_a_variable);
        let with_needs = |event: Event| {
            // The compiler goes by the names in the code, and sees no call through an interface.
            let named = if let Event::Step(step, _) = &event {
                self.sides.after.values.named_by(step)
            } else {
                Vec::new()
            };
            let needed = named.into_iter().map(|used| Event::Step(used, Part::Start)).collect();
            (event, needed)
        };
        let ordered = after_dependencies(&variables.into_iter().map(with_needs).collect::<Vec<_>>());
        ordered.into_iter().chain(statements).map(|event| (0, event)).collect()
    }

    fn events_in(&self, side: Side, stretch: &Stretch) -> Vec<Event> {
        let (events, end) = (self.events(side, &stretch.0), self.graph(side).end_of(stretch));
        let later = events.iter().skip(events.partition_point(|(offset, _)| *offset < stretch.1));
        later.take_while(|(offset, _)| *offset < end).map(|(_, event)| event.clone()).collect()
    }

    fn moments(&self, side: Side, stretches: &[Stretch]) -> Vec<Moment> {
        let mut moments = Vec::new();
        for stretch in stretches {
            if self.changed.contains(&stretch.0) || matches!(stretch.0, Module::Opaque(_) | Module::Asset(_))
            {
                moments.extend(self.events_in(side, stretch).into_iter().map(Moment::Event));
            } else {
                moments.push(Moment::Untouched(stretch.clone()));
            }
        }
        moments
    }

    fn expand(&self, moment: &Moment) -> Vec<Event> {
        match moment {
            Moment::Untouched(stretch) => self.events_in(Side::After, stretch),
            Moment::Event(event) => vec![event.clone()],
        }
    }

    /// Parses on every thread what is about to be expanded.
    fn outline<'m>(&self, moments: impl Iterator<Item = &'m Moment>) {
        let side = self.after.world.side;
        let modules =
            moments.filter_map(
                |moment| if let Moment::Untouched((module, _)) = moment { Some(module) } else { None },
            );
        let fresh =
            modules.unique().filter(|module| !self.events.borrow().contains_key(&(true, (*module).clone())));
        let files =
            fresh.flat_map(|module| self.after.files(module)).filter(|path| !self.after.is_outside(path));
        side.outline_all(files);
    }
}
