//! What loading each file or package does, in a language where an import causes that.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::values::{outside, remembered};
use crate::prover::check::world::World;
use crate::prover::model::{Binding, Conduct, Load, Profile, Resolution, Schedule, Timing};
use crate::prover::paths::{self, TreePath};
use crate::prover::project::is_vendored;
use crate::prover::tree::Changes;

/// What is loaded once, as a whole.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Module {
    File(TreePath),
    Package(TreePath),
    /// The program that tests the package in this folder.
    Tests(TreePath),
    /// Code outside the repository, or in another language, which is loaded for an effect.
    Opaque(TreePath),
    /// A file that is no code and is loaded for an effect, such as a style sheet.
    Asset(TreePath),
}

impl Module {
    pub fn path(&self) -> &TreePath {
        let (Self::File(path)
        | Self::Package(path)
        | Self::Tests(path)
        | Self::Opaque(path)
        | Self::Asset(path)) = self;
        path
    }

    fn for_effect(name: &str) -> Self {
        const STYLES: [&str; 5] = ["css", "less", "sass", "scss", "styl"];
        if STYLES.contains(&paths::extension(name)) {
            Self::Asset(name.into())
        } else {
            Self::Opaque(name.into())
        }
    }

    /// The one that a source file is loaded with.
    pub fn of(path: &TreePath, profile: &Profile) -> Self {
        match profile.start_up.schedule {
            Schedule::WhenLinked if (profile.is_entry_point)(path) => Self::Tests(paths::folder(path).into()),
            Schedule::WhenLinked => Self::Package(paths::folder(path).into()),
            _ => Self::File(path.clone()),
        }
    }
}

pub struct Edge {
    /// Where in the importer it is followed.
    pub offset: usize,
    pub target: Module,
    /// It is followed only when some function is called.
    pub is_late: bool,
    /// The target is a package around the importer, which loads before the importer starts.
    pub is_enclosing: bool,
}

/// The code of a module from one offset to the next at which it imports something.
pub type Stretch = (Module, usize);

#[derive(Default)]
pub struct Trace {
    pub stretches: Vec<Stretch>,
    /// For each module: the one that first imported it, and where.
    importers: FxHashMap<Module, Option<Stretch>>,
    /// The modules that lead back to one which is still loading, with the outermost such one.
    pub cyclic: FxHashMap<Module, Module>,
    /// How deep each module is that is still loading.
    open: FxHashMap<Module, usize>,
    /// How many modules had started before each did, and when it finished.
    periods: FxHashMap<Module, Range<usize>>,
}

impl Trace {
    pub fn has(&self, module: &Module) -> bool {
        self.importers.contains_key(module)
    }

    /// Whether `module` is done before `other` starts.
    pub fn precedes(&self, module: &Module, other: &Module) -> bool {
        self.periods
            .get(module)
            .zip(self.periods.get(other))
            .is_some_and(|(own, other)| own.end <= other.start)
    }

    /// The modules that are half loaded while `module` runs, each with where it stopped.
    pub fn waiting_for<'t>(&'t self, module: &Module) -> impl Iterator<Item = &'t Stretch> + Clone {
        let importer = |module: &Module| self.importers.get(module)?.as_ref();
        std::iter::successors(importer(module), move |(outer, _)| importer(outer))
    }

    /// The outermost module that is still loading and that `module` leads to.
    fn outermost_open(&self, module: &Module) -> Option<(usize, Module)> {
        let mut chain = std::iter::successors(Some(module), |module| self.cyclic.get(*module));
        chain.find_map(|module| Some((*self.open.get(module)?, module.clone())))
    }
}

/// The order in which packages that do not import each other are started, which differs between compilers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ordering {
    AsImported,
    ByPath,
}

pub struct Graph<'w, 'a> {
    pub world: &'w World<'a>,
    changes: &'w Changes,
    pub profile: &'static Profile,
    edges: RefCell<FxHashMap<Module, Rc<[Edge]>>>,
}

impl<'w, 'a> Graph<'w, 'a> {
    pub fn new(world: &'w World<'a>, changes: &'w Changes, profile: &'static Profile) -> Self {
        Self { world, changes, profile, edges: Default::default() }
    }

    pub fn is_own(&self, path: &str) -> bool {
        self.world.profile(path).is_some_and(|profile| profile.family == self.profile.family)
    }

    /// An untouched copy of an outside package is taken as that package is.
    pub fn is_outside(&self, path: &str) -> bool {
        is_vendored(path) && !self.changes.contains(path)
    }

    /// In the order in which they run.
    pub fn files(&self, module: &Module) -> Vec<TreePath> {
        match module {
            Module::File(path) => self.world.side.has_file(path).then(|| path.clone()).into_iter().collect(),
            Module::Package(folder) | Module::Tests(folder) => {
                let files = self.world.side.files_in(folder, "").into_iter().map(TreePath::from);
                files.filter(|path| self.is_own(path) && Module::of(path, self.profile) == *module).collect()
            }
            Module::Opaque(_) | Module::Asset(_) => Vec::new(),
        }
    }

    fn target(&self, importer: &str, load: &Load, binding: &Binding) -> Option<Module> {
        let is_linked = self.profile.start_up.schedule == Schedule::WhenLinked;
        match (binding.path(), &binding.target) {
            (Some(path), _) if self.is_outside(path) && !is_linked => {
                load.is_for_effect.then(|| Module::for_effect(path))
            }
            (Some(folder), _) if is_linked => Some(Module::Package(folder.clone())),
            (Some(path), _) if !self.world.side.has_file(path) => None,
            (Some(path), _) if self.is_own(path) => Some(Module::File(path.clone())),
            (Some(path), _) => load.is_for_effect.then(|| Module::for_effect(path)),
            (None, Resolution::Builtin(_)) => None,
            (None, _) => {
                let (name, _) = outside(self.profile, binding)?;
                let is_unguarded = || {
                    let text = self.world.side.bytes(importer).unwrap_or_default();
                    text.get(..load.offset).is_none_or(|above| above.is_empty() || above.ends_with(b"\n"))
                };
                let matters = match (self.profile.start_up.on_load)(&name) {
                    Conduct::Pure => load.is_for_effect,
                    Conduct::Requires => is_unguarded(),
                    _ => true,
                };
                matters.then(|| Module::for_effect(&name))
            }
        }
    }

    pub fn edges(&self, module: &Module) -> Rc<[Edge]> {
        remembered(&self.edges, module, || {
            let (resolver, mut edges) = (self.world.resolver(self.profile), Vec::new());
            let first =
                |target: Module, is_enclosing: bool| Edge { offset: 0, target, is_late: false, is_enclosing };
            for path in self.files(module) {
                let packages = resolver.module(&path).loaded_first.into_iter();
                edges.extend(packages.map(|package| first(Module::File(package), true)));
                let summary = self.world.side.summary(&path).unwrap_or_default();
                let is_a_file = matches!(module, Module::File(_));
                for load in
                    summary.loads.iter().filter(|load| !load.is_embedded && load.timing != Timing::Never)
                {
                    let meaning = resolver.load(&path, load);
                    let targets = meaning.iter().filter_map(|binding| self.target(&path, load, binding));
                    edges.extend(targets.filter(|target| target != module).map(|target| Edge {
                        offset: if is_a_file { load.offset } else { 0 },
                        target,
                        is_late: is_a_file && load.timing != Timing::Load,
                        is_enclosing: false,
                    }));
                }
            }
            if let Module::Tests(folder) = module {
                edges.push(first(Module::Package(folder.clone()), false));
            }
            edges.sort_by_key(|edge| edge.offset);
            edges.into()
        })
    }

    /// Where the stretch that starts at `start` ends.
    pub fn end_of(&self, (module, start): &Stretch) -> usize {
        let edges = self.edges(module);
        edges.iter().find(|edge| !edge.is_late && edge.offset > *start).map_or(usize::MAX, |edge| edge.offset)
    }

    /// What happens when `entry` is loaded, with nothing before it but `first`.
    pub fn trace(&self, first: &[Module], entry: &Module, ordering: Ordering) -> Trace {
        let mut trace = self.trace_each(first.iter().chain([entry]));
        if ordering == Ordering::ByPath {
            trace.stretches = self.by_path(&trace.stretches);
        }
        trace
    }

    /// What happens when these are loaded in turn.
    pub fn trace_each<'m>(&self, modules: impl Iterator<Item = &'m Module>) -> Trace {
        let mut trace = Trace::default();
        modules.for_each(|module| self.load(module, None, &mut trace));
        trace
    }

    fn load(&self, module: &Module, importer: Option<Stretch>, trace: &mut Trace) {
        let edges = self.edges(module);
        for edge in edges.iter().filter(|edge| edge.is_enclosing) {
            if !trace.has(&edge.target) {
                self.load(&edge.target, importer.clone(), trace);
            }
        }
        if trace.has(module) {
            return;
        }
        let (depth, mut start, mut outermost) = (trace.open.len(), 0, None::<(usize, Module)>);
        let earlier = trace.importers.len();
        trace.importers.insert(module.clone(), importer);
        trace.open.insert(module.clone(), depth);
        for edge in edges.iter().filter(|edge| !edge.is_late && !edge.is_enclosing) {
            if edge.offset > start {
                trace.stretches.push((module.clone(), start));
                start = edge.offset;
            }
            if !trace.has(&edge.target) {
                self.load(&edge.target, Some((module.clone(), edge.offset)), trace);
            }
            let reached = trace.outermost_open(&edge.target).filter(|(other, _)| *other < depth);
            outermost = outermost.into_iter().chain(reached).min();
        }
        trace.stretches.push((module.clone(), start));
        trace.open.remove(module);
        trace.periods.insert(module.clone(), earlier..trace.importers.len());
        trace.cyclic.extend(outermost.map(|(_, outer)| (module.clone(), outer)));
    }

    /// Takes, each time, the first package by path whose imports have all started.
    fn by_path(&self, stretches: &[Stretch]) -> Vec<Stretch> {
        let modules: Vec<&Module> =
            stretches.iter().map(|(module, _)| module).sorted_by_key(|module| module.path()).collect();
        let imports = |module: &&Module| self.edges(module).iter().map(|edge| edge.target.clone()).collect();
        let order = after_dependencies(
            &modules.iter().map(|module| ((*module).clone(), imports(module))).collect::<Vec<_>>(),
        );
        order.into_iter().map(|module| (module, 0)).collect()
    }

    /// All that `starts` can come to load, whatever is called.
    pub fn reach(
        &self,
        starts: impl IntoIterator<Item = Module>,
        follows: impl Fn(&Edge) -> bool,
    ) -> FxHashSet<Module> {
        let mut pending: Vec<Module> = starts.into_iter().collect();
        let mut seen = FxHashSet::from_iter(pending.iter().cloned());
        while let Some(module) = pending.pop() {
            let edges = self.edges(&module);
            let targets = edges.iter().filter(|edge| follows(edge)).map(|edge| &edge.target);
            pending.extend(targets.filter(|target| seen.insert((*target).clone())).cloned());
        }
        seen
    }
}

/// Takes, each time, the earliest thing that waits for nothing else in the list. What is on a cycle comes last.
pub fn after_dependencies<T: Clone + Eq + std::hash::Hash>(things: &[(T, Vec<T>)]) -> Vec<T> {
    let places: FxHashMap<&T, usize> =
        things.iter().enumerate().map(|(place, (thing, _))| (thing, place)).collect();
    let (mut waiting, mut dependants) =
        (FxHashMap::<usize, usize>::default(), FxHashMap::<usize, Vec<usize>>::default());
    for (place, (_, needed)) in things.iter().enumerate() {
        for other in needed.iter().filter_map(|other| places.get(other)).filter(|other| **other != place) {
            *waiting.entry(place).or_default() += 1;
            dependants.entry(*other).or_default().push(place);
        }
    }
    let mut ready: BinaryHeap<_> =
        (0..things.len()).filter(|place| !waiting.contains_key(place)).map(Reverse).collect();
    let mut order = Vec::new();
    while let Some(Reverse(place)) = ready.pop() {
        order.push(place);
        for dependant in dependants.remove(&place).unwrap_or_default() {
            let count = waiting.entry(dependant).and_modify(|count| *count -= 1).or_default();
            ready.extend((*count == 0).then_some(Reverse(dependant)));
        }
    }
    order.extend(waiting.into_iter().filter(|(_, count)| *count > 0).map(|(place, _)| place).sorted());
    order.into_iter().filter_map(|place| Some(things.get(place)?.0.clone())).collect()
}
