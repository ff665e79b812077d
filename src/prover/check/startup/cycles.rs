//! Nothing comes to be used before it is defined: in its own file, or in one that is half loaded.

use std::cell::{LazyCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::footprint::{Need, steps};
use super::graph::{Graph, Module, Trace};
use super::sides::Sides;
use super::values::remembered;
use crate::prover::findings::Side;
use crate::prover::model::{Activity, Binding, File, Form, ImportRef, ItemRef, Kind, Profile, Schedule};
use crate::prover::paths::TreePath;

/// What a file needs of others while it loads, each with the offset that needs it.
#[derive(Default)]
struct Needs {
    by_file: FxHashMap<TreePath, Vec<(usize, Need)>>,
    late_loads: Vec<(usize, TreePath)>,
}

/// The names that are needed too early, each with a place that needs it.
#[derive(Default)]
struct Premature {
    names: BTreeMap<String, (TreePath, usize)>,
    /// The load fails, whatever is or is not called.
    is_certain: bool,
}

pub struct Cycles<'w, 'a> {
    sides: &'w Sides<'w, 'a>,
    needs: RefCell<FxHashMap<(bool, TreePath), Rc<Needs>>>,
    reported: RefCell<FxHashSet<(TreePath, usize)>>,
}

impl<'w, 'a> Cycles<'w, 'a> {
    pub fn new(sides: &'w Sides<'w, 'a>) -> Self {
        Self { sides, needs: RefCell::default(), reported: RefCell::default() }
    }

    pub fn check_within_files(&self, profile: &Profile) {
        let checker = self.sides.checker;
        let late = |side: Side, step: &ItemRef| -> Vec<String> {
            let footprint = self.sides.footprints(side).of(step);
            let own = footprint.needs.get(&step.file.path).into_iter().flatten();
            own.filter(|need| need.offset > step.span.end).map(|need| need.name.clone()).collect()
        };
        let files = checker.after.files.iter().filter(|file| file.profile.family == profile.family);
        for step in files.filter(|_| profile.start_up.schedule == Schedule::OnImport).flat_map(steps) {
            let Some(earlier) = checker.map.items.before(&step) else { continue };
            let now = late(Side::After, &step);
            let then = if now.is_empty() { Vec::new() } else { late(Side::Before, earlier) };
            if let Some(name) = now.iter().filter(|name| !then.contains(name)).min() {
                let reason = format!("{} may need `{name}`, which is now defined after it", step.describe());
                checker.refuse(checker.after.at_item(&step), reason);
            }
        }
    }

    pub fn has_no_late_loads(&self, module: &Module) -> bool {
        !matches!(module, Module::File(_)) || self.needs(Side::After, module.path()).late_loads.is_empty()
    }

    fn needs(&self, side: Side, path: &TreePath) -> Rc<Needs> {
        remembered(&self.needs, &(side == Side::After, path.clone()), || {
            let footprints = self.sides.footprints(side);
            let mut needs = Needs::default();
            let Ok(file) = footprints.values.world.side.file(path) else { return Rc::new(needs) };
            let is_run = |import: &ImportRef| !import.is_local && !import.is_type_only && !import.is_hoisted;
            for import in file.all_imports().filter(is_run) {
                for binding in footprints.values.world.meaning(&import) {
                    for (path, need) in needed_by_import(&import, &binding) {
                        needs.by_file.entry(path).or_default().push((import.span.start, need));
                    }
                }
            }
            for step in steps(&file).filter(|step| step.activity != Activity::Starts) {
                let footprint = footprints.of(&step);
                let is_certain = step.activity != Activity::Runs;
                for (path, needed) in &footprint.needs {
                    let placed = needed.iter().map(|need| {
                        (step.span.start, Need { is_direct: need.is_direct && is_certain, ..need.clone() })
                    });
                    needs.by_file.entry(path.clone()).or_default().extend(placed);
                }
                // A hoisted function is there as soon as its file starts.
                for function in
                    footprint.reads.iter().filter(|read| read.is_hoisted && read.kind == Kind::Function)
                {
                    let need = Need { offset: 0, name: function.word().to_owned(), is_direct: false };
                    needs
                        .by_file
                        .entry(function.file.path.clone())
                        .or_default()
                        .push((step.span.start, need));
                }
                needs
                    .late_loads
                    .extend(footprint.late_loads.iter().map(|path| (step.span.start, path.clone())));
            }
            Rc::new(needs)
        })
    }

    fn premature(&self, graph: &Graph, trace: &Trace, module: &Module, found: &mut Premature) {
        let (side, path) = (graph.world.which, module.path());
        let mut look = |needs: &Needs, (home, stopped): (&TreePath, usize), at: Option<usize>| {
            for (offset, need) in
                needs.by_file.get(home).into_iter().flatten().filter(|(_, need)| need.offset > stopped)
            {
                found.names.entry(need.name.clone()).or_insert_with(|| (path.clone(), at.unwrap_or(*offset)));
                found.is_certain |= need.is_direct && at.is_none();
            }
        };
        let needs = self.needs(side, path);
        let waiting: Vec<_> =
            trace.waiting_for(module).map(|(outer, stopped)| (outer.path(), *stopped)).collect();
        waiting.iter().for_each(|outer| look(&needs, *outer, None));
        for (offset, target) in &needs.late_loads {
            let is_waiting =
                |other: &Module| other == module || waiting.iter().any(|(outer, _)| *outer == other.path());
            let loaded = graph
                .reach([Module::File(target.clone())], |edge| !edge.is_late && !is_waiting(&edge.target));
            for inner in loaded.iter().filter(|inner| matches!(inner, Module::File(_)) && !is_waiting(inner))
            {
                let imports_a_waiting_one =
                    graph.edges(inner).iter().any(|edge| !edge.is_late && is_waiting(&edge.target));
                for outer in waiting.iter().chain(&[(path, *offset)]).filter(|_| imports_a_waiting_one) {
                    look(&self.needs(side, inner.path()), *outer, Some(*offset));
                }
            }
        }
        if trace.cyclic.contains_key(module) {
            Self::unstarted(graph, trace, (module, &needs), found);
        }
    }

    /// A file that is half loaded may pass on the names of one that it has yet to load.
    fn unstarted(graph: &Graph, trace: &Trace, (module, needs): (&Module, &Needs), found: &mut Premature) {
        let loaded_on_demand = LazyCell::new(|| {
            let targets = needs.late_loads.iter().map(|(_, target)| Module::File(target.clone()));
            graph.reach(targets, |edge| !edge.is_late)
        });
        for (home, needed) in &needs.by_file {
            let home = Module::File(home.clone());
            if trace.precedes(module, &home) && !loaded_on_demand.contains(&home) {
                for (offset, need) in needed {
                    found.names.entry(need.name.clone()).or_insert_with(|| (module.path().clone(), *offset));
                }
            }
        }
    }

    /// Where a name that is needed too early is no error, code has run without its value, and must go on doing so.
    fn check_mended(&self, entry: &Module, [before, after]: [&Graph; 2], [was, is]: [&Trace; 2]) {
        let checker = self.sides.checker;
        let file_of = |path: &str| checker.before.side.file(path).ok();
        // The cycles of a large program are dear to walk, so a file without `require` counts only if it changed.
        let is_lenient = |module: &&Module| {
            let is_changed = checker.changes.contains(module.path());
            file_of(module.path()).map_or(is_changed, |file| {
                file.imports.iter().any(|it| it.is_legacy)
                    || (file.profile.start_up.tolerates_early_reads && is_changed)
            })
        };
        let is_a_file = |module: &&Module| matches!(module, Module::File(_));
        let (mut then, mut now) = (Premature::default(), Premature::default());
        for module in was.cyclic.keys().filter(is_a_file).filter(is_lenient).sorted() {
            self.premature(before, was, module, &mut then);
        }
        for module in is.cyclic.keys().filter(|_| !then.names.is_empty()).filter(is_a_file).filter(is_lenient)
        {
            self.premature(after, is, module, &mut now);
        }
        for (name, (path, offset)) in then.names.iter().filter(|(name, _)| !now.names.contains_key(*name)) {
            if let Some(file) = file_of(path)
                && self.reported.borrow_mut().insert((path.clone(), *offset))
            {
                let reason = format!(
                    "when {} was imported first, an import cycle got here before `{name}` was defined, and it no longer does",
                    entry.path()
                );
                checker.refuse(checker.before.at(&file, *offset), reason);
            }
        }
    }

    pub fn compare(&self, entry: &Module, [before, after]: [&Graph; 2], [was, is]: [&Trace; 2]) {
        let checker = self.sides.checker;
        let is_changed = |module: &Module| checker.changes.contains(module.path());
        let exposed = |trace: &Trace| -> Vec<Module> {
            let changed =
                trace.stretches.iter().map(|(module, _)| module).filter(|module| is_changed(module));
            let modules: FxHashSet<&Module> = trace.cyclic.keys().chain(changed).collect();
            modules.into_iter().filter(|module| matches!(module, Module::File(_))).cloned().collect()
        };
        // An untouched file that waits as it did, and for untouched files, finds what it found.
        let is_fresh = |module: &Module| {
            let Some(outermost) = is.cyclic.get(module).filter(|_| !is_changed(module)) else { return true };
            let mut inside = is
                .waiting_for(module)
                .map(|(outer, _)| outer)
                .take_while(|outer| *outer != outermost)
                .chain([outermost]);
            let length = inside.clone().count();
            inside.any(is_changed)
                || !is.waiting_for(module).take(length).eq(was.waiting_for(module).take(length))
        };
        self.check_mended(entry, [before, after], [was, is]);
        let (mut then, mut now) = (Premature::default(), Premature::default());
        let mut modules = exposed(is);
        modules.sort();
        modules
            .iter()
            .filter(|module| is_fresh(module))
            .for_each(|module| self.premature(after, is, module, &mut now));
        now.names.retain(|_, place| !self.reported.borrow().contains(place));
        if !now.names.is_empty() {
            exposed(was).iter().for_each(|module| self.premature(before, was, module, &mut then));
        }
        // A file that could not be loaded first is no entry.
        for (name, (path, offset)) in
            now.names.iter().filter(|(name, _)| !then.is_certain && !then.names.contains_key(*name))
        {
            let Ok(file): Result<Rc<File>, _> = checker.after.side.file(path) else { continue };
            if self.reported.borrow_mut().insert((path.clone(), *offset)) {
                let reason = format!(
                    "when {} is imported first, an import cycle gets here before `{name}` is defined",
                    entry.path()
                );
                checker.refuse(checker.after.at(&file, *offset), reason);
            }
        }
    }
}

/// The points that must have been passed for an import to bind what it is meant to.
fn needed_by_import(import: &ImportRef, binding: &Binding) -> Vec<(TreePath, Need)> {
    let mut points: Vec<(TreePath, usize)> = Vec::new();
    match import.form {
        Form::Glob => points.extend(binding.path().map(|path| (path.clone(), usize::MAX))),
        Form::Named | Form::Export => {
            let hops =
                binding.route.iter().filter(|hop| hop.file.path != import.file.path && !hop.is_hoisted);
            // A package gives out its submodules whether or not it has imported them yet.
            points.extend(
                hops.filter(|_| binding.item().is_some() || binding.path().is_none())
                    .map(|hop| (hop.file.path.clone(), hop.span.end)),
            );
            let target = binding.item().filter(|item| !item.is_hoisted);
            points.extend(target.map(|item| (item.file.path.clone(), item.span.end)));
        }
        _ => {}
    }
    let name = match import.form {
        Form::Glob => "*",
        _ if import.member.is_empty() => &import.name,
        _ => &import.member,
    };
    // To bind too early is an error only for a name that is looked up there and then.
    let is_direct =
        import.form == Form::Named && import.is_certain && !import.is_legacy && import.owner.is_none();
    let need = |(path, offset)| (path, Need { offset, name: name.to_owned(), is_direct });
    points.into_iter().chain(binding.awaits.clone()).map(need).collect()
}
