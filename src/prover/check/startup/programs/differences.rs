//! How two runs of one entry differ: what comes, what goes, and what changes places.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Moment, Programs};
use crate::prover::check::startup::footprint::{Contact, steps};
use crate::prover::check::startup::graph::{Graph, Module, Trace};
use crate::prover::check::startup::lasting::strings;
use crate::prover::check::startup::sides::Event;
use crate::prover::check::startup::values::outside;
use crate::prover::findings::Side;
use crate::prover::model::{Activity, Conduct, File, Handling, ImportRef, ItemRef, Reference, Schedule};
use crate::prover::paths::TreePath;

impl Programs<'_, '_> {
    /// `first` is what a runner loads before the entry.
    pub(super) fn compare(&self, first: &[Module], entries: [&Module; 2], [was, is]: [&Trace; 2]) {
        let (before, after) =
            (self.moments(Side::Before, &was.stretches), self.moments(Side::After, &is.stretches));
        let [old_reach, new_reach] = [(&self.before, entries[0]), (&self.after, entries[1])]
            .map(|(graph, entry)| graph.reach(first.iter().chain([entry]).cloned(), |_| true));
        let places: FxHashMap<&Moment, usize> = after.iter().zip(0..).collect();
        let earlier: FxHashSet<&Moment> = before.iter().collect();
        let lost: Vec<&Moment> = before.iter().filter(|moment| !places.contains_key(moment)).collect();
        let gained: Vec<&Moment> = after.iter().filter(|moment| !earlier.contains(moment)).collect();
        self.check_presence(entries[1], &lost, Side::After, &new_reach);
        self.check_presence(entries[1], &gained, Side::Before, &old_reach);
        self.check_early_readers(entries[1], &gained, (!first.is_empty()).then_some(&old_reach));
        self.check_retimed(entries[1], &gained, Side::Before, &old_reach);
        self.check_retimed(entries[1], &lost, Side::After, &new_reach);

        let ranks: FxHashMap<&Moment, usize> =
            after.iter().filter(|moment| earlier.contains(moment)).zip(0..).collect();
        let kept = before.iter().filter_map(|moment| Some((moment, *ranks.get(moment)?)));
        // A run that ends with all of its own places filled is rearranged only within itself.
        let (mut run, mut start, mut furthest) = (Vec::new(), 0, 0);
        for (index, (moment, rank)) in kept.enumerate() {
            run.push((moment, rank - start));
            furthest = furthest.max(rank);
            if furthest == index {
                if run.len() > 1 {
                    self.check_run(
                        entries[1],
                        run.iter().map(|(moment, rank)| ((*moment).clone(), *rank)).collect(),
                    );
                }
                run.clear();
                start = index + 1;
            }
        }
    }

    /// What a function imports when it is called has its effects then, after those of its own file.
    pub(super) fn compare_late_loads(&self) {
        let checker = self.sides.checker;
        let loads = |graph: &Graph, item: &ItemRef| -> Vec<Module> {
            let edges = graph.edges(&Module::File(item.file.path.clone()));
            edges
                .iter()
                .filter(|edge| edge.is_late && item.span.contains(&edge.offset))
                .map(|edge| edge.target.clone())
                .collect()
        };
        let now = |module: &Module| checker.map.path(module.path());
        for before in
            checker.before.items().filter(|item| item.parent.is_none() && self.after.is_own(&item.file.path))
        {
            let Some(after) = checker.map.items.after(&before) else { continue };
            let (then, late) = (loads(&self.before, &before), loads(&self.after, after));
            if then.iter().map(now).eq(late.iter().map(|module| Some(module.path().clone()))) {
                continue;
            }
            let [was, is] = [&before, after].map(|item| Module::File(item.file.path.clone()));
            let stayed = now(&was).map(Module::File);
            let traces = [
                self.before.trace_each([&was].into_iter().chain(&then)),
                self.after.trace_each(stayed.iter().chain([&is]).chain(&late)),
            ];
            self.compare(&self.loaded_by_a_runner([&was, &is]), [&was, &is], traces.each_ref());
        }
    }

    /// A step that now runs with an entry reads things sooner than it did, and that entry may set them later.
    fn check_early_readers(&self, entry: &Module, gained: &[&Moment], old_reach: Option<&FxHashSet<Module>>) {
        let file = self.after.world.side.file(entry.path()).ok().filter(|_| !gained.is_empty());
        let (values, facts) = (&self.sides.after.values, &self.profile.start_up);
        let (mut variables, mut handles) = (FxHashSet::default(), FxHashSet::default());
        for item in file.iter().flat_map(File::all_items) {
            let sets = |used: &Reference| match used.handling {
                Handling::Called => {
                    !used.rest().is_empty() && (facts.method)(used.last()) == Conduct::Mutates
                }
                handling => handling == Handling::Mutated,
            };
            for used in item.references.iter().filter(|used| sets(used)) {
                for binding in values.world.resolver(self.profile).reference(&item, used) {
                    variables.extend(binding.item().cloned());
                    handles.extend(
                        outside(self.profile, &binding)
                            .filter(|(path, _)| path.contains(".env"))
                            .map(|_| used.to_string()),
                    );
                }
            }
        }
        for event in gained
            .iter()
            .filter(|_| !variables.is_empty() || !handles.is_empty())
            .flat_map(|moment| self.expand(moment))
        {
            // The entry's own steps keep their order with what sets them up.
            // What a test could never load did not run later either. A program may load more by name.
            let was_out_of_reach = |step: &ItemRef| {
                let earlier = self.sides.earlier(step);
                earlier
                    .zip(old_reach)
                    .is_some_and(|(it, reach)| !reach.contains(&Module::of(&it.file.path, self.profile)))
            };
            if matches!(&event, Event::Step(step, _) if step.file.path == *entry.path() || was_out_of_reach(step))
            {
                continue;
            }
            let footprint = self.sides.footprint(&event);
            let variable =
                footprint.reads.iter().filter(|read| variables.contains(*read)).map(ItemRef::full_name).min();
            if let Some(name) =
                variable.or_else(|| handles.iter().min().filter(|_| footprint.has(Contact::Reads)).cloned())
            {
                self.sides.refuse(&event, &self.context(entry), || {
                    format!(
                        "{}{} now runs, and may read `{name}` before that file sets it",
                        self.when(entry),
                        self.sides.describe(&event)
                    )
                });
            }
        }
    }

    /// A step that moved runs with the entry on one side. On the side `late`, some function loads it, if it is in `reach`.
    fn check_retimed(&self, entry: &Module, moments: &[&Moment], late: Side, reach: &FxHashSet<Module>) {
        let sides = self.sides;
        let is_retimed = |event: &Event| {
            let Event::Step(step, _) = event else { return false };
            let Some(earlier) = sides.earlier(step).filter(|it| sides.checker.map.left_its_file(it)) else {
                return false;
            };
            reach.contains(&Module::of(
                &if late == Side::Before { &earlier } else { step }.file.path,
                self.profile,
            ))
        };
        let set_by_the_entry = std::cell::LazyCell::new(|| {
            let file = self.after.world.side.file(entry.path()).ok();
            file.iter()
                .flat_map(steps)
                .flat_map(|step| sides.after.of(&step).writes.clone())
                .collect::<Vec<_>>()
        });
        for event in moments.iter().flat_map(|moment| self.expand(moment)).filter(is_retimed) {
            let footprint = sides.footprint(&event);
            let set = set_by_the_entry.iter().filter(|it| footprint.reads.contains(*it));
            if let Some(name) =
                set.map(ItemRef::full_name).min().or(footprint.passing_value().map(str::to_owned))
            {
                self.refuse_retimed(entry, &event, &name);
            }
        }
    }

    fn refuse_retimed(&self, entry: &Module, event: &Event, name: &str) {
        self.sides.refuse(event, &self.context(entry), || {
            format!("{}{} reads `{name}` at another time", self.when(entry), self.sides.describe(event))
        });
    }

    fn when(&self, entry: &Module) -> String {
        match entry {
            Module::Tests(folder) => {
                format!("in the tests of {}/, ", if folder.is_empty() { "." } else { folder })
            }
            Module::Package(folder) => {
                format!("in the program at {}/, ", if folder.is_empty() { "." } else { folder })
            }
            _ => format!("when {} is loaded first, ", entry.path()),
        }
    }

    /// A file of the entry, to report at.
    fn context(&self, entry: &Module) -> TreePath {
        self.after.files(entry).into_iter().next().unwrap_or_else(|| entry.path().clone())
    }

    /// Whether one of the modules has a string with the dotted name of the one at `path`.
    fn may_be_loaded_by_a_string(&self, path: &str, modules: &FxHashSet<Module>) -> bool {
        let name = self.profile.short_name(path);
        let is_its_name = |text: &[u8]| {
            says!(text, r"(?-u)^[\w.:]+$")
                && text.split(|byte| b".:".contains(byte)).any(|part| part == name.as_bytes())
        };
        let loads_it = |item: ItemRef| {
            let may_load =
                |text: &[u8]| text.contains(&b'.') || says!(item.bytes(), "import_|resolve|run_module");
            item.role.is_code() && strings(&item).any(|text| is_its_name(text) && may_load(text))
        };
        let side = self.sides.checker.after.side;
        let spellers =
            modules.iter().map(Module::path).filter(|other| ***other != *path && side.spells(other, name));
        let mut files = spellers.filter_map(|other| side.file(other).ok());
        self.profile.start_up.schedule == Schedule::OnImport
            && files.any(|file| file.all_items().any(loads_it))
    }

    /// `moments` do not happen on the side `absent`, on which the entry can come to load `reach`.
    fn check_presence(&self, entry: &Module, moments: &[&Moment], absent: Side, reach: &FxHashSet<Module>) {
        self.outline(moments.iter().copied());
        let home = |item: &ItemRef| {
            let there = if absent == Side::After { Some(item.clone()) } else { self.sides.earlier(item) };
            there.map(|item| Module::of(&item.file.path, self.profile))
        };
        for event in moments.iter().flat_map(|moment| self.expand(moment)) {
            let footprint = self.sides.footprint(&event);
            let step = if let Event::Step(step, _) = &event { Some(step) } else { None };
            if step.is_some_and(|step| step.activity == Activity::Starts) {
                continue;
            }
            // What is set up by its own module is never there without that.
            let own = step.and_then(home);
            let is_seen = |written: &ItemRef| {
                home(written).is_some_and(|home| own.as_ref() != Some(&home) && reach.contains(&home))
            };
            let least = if absent == Side::Before { Contact::Checks } else { Contact::Registers };
            // An imported file declares its tests and hooks for whichever test loads it.
            let is_shared_by_tests = |step: &ItemRef| {
                (step.declares_tests || step.sets_up_tests)
                    && step.file.path != *entry.path()
                    && !self.sides.checker.map.gave_code(&step.file.path, entry.path())
                    && self.sides.earlier(step).is_some_and(|it| it.file.path == step.file.path)
            };
            if footprint.reaches(least).is_some()
                || footprint.writes.iter().any(is_seen)
                || step.is_some_and(is_shared_by_tests)
            {
                let change = if absent == Side::After { "no longer runs" } else { "now runs" };
                self.sides.refuse(&event, &self.context(entry), || {
                    format!(
                        "{}{} {change}, and it {}",
                        self.when(entry),
                        self.sides.describe(&event),
                        footprint.describe_effect()
                    )
                });
            } else if let Some(name) = footprint.passing_value()
                && step.is_some_and(|step| self.may_be_loaded_by_a_string(&step.file.path, reach))
            {
                self.refuse_retimed(entry, &event, name);
            } else if footprint.has(Contact::Asks) {
                self.sides.checker.note(format!(
                    "some programs no longer make, or now make, the calls that {} makes for values when it loads",
                    step.map_or("", |step| &step.file.path)
                ));
            }
        }
    }

    fn check_run(&self, entry: &Module, run: Vec<(Moment, usize)>) {
        if self.compared.borrow().contains(&run) {
            return;
        }
        self.outline(run.iter().map(|(moment, _)| moment));
        let is_idle = |event: &Event| matches!(event, Event::Step(step, _) if step.activity == Activity::Starts && step.file.path != *entry.path());
        let timed = run.iter().flat_map(|(moment, rank)| {
            self.expand(moment).into_iter().zip(0..).map(|(event, index)| (event, (*rank, index)))
        });
        let events: Vec<(Event, (usize, usize))> = timed.filter(|(event, _)| !is_idle(event)).collect();
        self.sides.check_order(&events, &self.context(entry), &self.when(entry));
        self.check_rebindings(entry, &run);
        self.compared.borrow_mut().insert(run);
    }

    /// An import takes a copy of a name, so it may not pass a step that binds that name anew.
    fn check_rebindings(&self, entry: &Module, run: &[(Moment, usize)]) {
        let mut rebinders: BTreeMap<usize, (usize, Event)> = BTreeMap::new();
        for (index, (moment, rank)) in run.iter().enumerate() {
            let mut events = self.expand(moment).into_iter();
            rebinders.extend(
                events
                    .find(|event| self.sides.footprint(event).rebinds.values().any(|is_foreign| *is_foreign))
                    .map(|event| (index, (*rank, event))),
            );
        }
        for (index, (rank, event)) in rebinders {
            let footprint = self.sides.footprint(&event);
            let passed =
                run.iter().enumerate().filter(|(other, (_, place))| (*other < index) != (*place < rank));
            let files = passed.filter_map(|(_, (moment, _))| match moment {
                Moment::Untouched((module, _)) => self.after.world.side.file(module.path()).ok(),
                Moment::Event(_) => None,
            });
            let mut imports = files.flat_map(|file| file.all_imports().collect::<Vec<_>>());
            let takes_it = |import: &ImportRef| {
                let meaning = self.after.world.meaning(import);
                meaning.iter().any(|binding| {
                    binding.is_copy && binding.item().is_some_and(|item| footprint.rebinds.contains_key(item))
                })
            };
            if let Some(import) = imports.find(takes_it) {
                self.sides.refuse(&event, &self.context(entry), || {
                    format!(
                        "{}{} changes places with {}, which imports the `{}` that it assigns to",
                        self.when(entry),
                        self.sides.describe(&event),
                        import.file.path,
                        import.name
                    )
                });
            }
        }
    }
}
