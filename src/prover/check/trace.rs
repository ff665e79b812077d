//! Plays through the loading of files on one side, for languages where an import runs a file.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::world::World;
use crate::prover::model::{Activity, Binding, File, Form, ItemRef, Load, Meaning, Timing};
use crate::prover::paths::TreePath;

/// What happens when one file is imported first.
#[derive(Default)]
pub(super) struct Trace {
    /// For each file that loads: the offsets at which it starts or resumes, and the clock there.
    pub stretches: FxHashMap<TreePath, Vec<(usize, usize)>>,
    clock: usize,
    loading: Vec<TreePath>,
    /// A file, and a half-loaded one that it imports.
    pub back_edges: BTreeSet<(TreePath, TreePath)>,
    /// The files on a cycle with a changed file.
    pub entangled: BTreeSet<TreePath>,
    /// The changed files that load while another is half loaded.
    nested: Vec<TreePath>,
}

impl Trace {
    pub(super) fn time(&self, path: &str, offset: usize) -> Option<(usize, usize)> {
        let stretches = self.stretches.get(path)?;
        Some((
            stretches.get(stretches.partition_point(|(start, _)| *start <= offset).checked_sub(1)?)?.1,
            offset,
        ))
    }

    pub(super) fn time_of(&self, item: &ItemRef) -> Option<(usize, usize)> {
        self.time(&item.file.path, item.span.start)
    }

    fn resume(&mut self, path: &TreePath, offset: usize) {
        self.clock += 1;
        self.stretches.entry(path.clone()).or_default().push((offset, self.clock));
    }
}

/// A name that is needed too early, and the place that needs it.
pub(super) type Premature = BTreeMap<String, (Rc<File>, usize)>;

impl World<'_> {
    pub(super) fn trace(&self, entry: Option<&TreePath>) -> Trace {
        let mut trace = Trace::default();
        entry.inspect(|entry| self.load(entry, &mut trace));
        trace
    }

    fn load(&self, path: &TreePath, trace: &mut Trace) {
        let Some(resolver) = self.profile(path).map(|profile| self.resolver(profile)) else { return };
        if !trace.stretches.contains_key(path) {
            resolver.module(path).loaded_first.iter().for_each(|package| self.load(package, trace));
        }
        if trace.stretches.contains_key(path) {
            return;
        }
        let scan = || {
            let summary = self.side.summary(path).unwrap_or_default();
            let targets = |load: &Load| -> Vec<(usize, TreePath)> {
                let meaning = resolver.load(path, load);
                let files = meaning.iter().filter_map(Binding::path).filter(|file| self.side.has_file(file));
                files.map(|file| (load.offset, file.clone())).collect()
            };
            summary.loads.iter().filter(|load| load.timing == Timing::Load).flat_map(targets).collect()
        };
        let loads = Rc::clone(self.loads.borrow_mut().entry(path.clone()).or_insert_with(scan));
        let is_changed = |path: &TreePath| self.is_changed(path);
        if is_changed(path) && trace.loading.iter().any(is_changed) {
            trace.nested.push(path.clone());
        }
        trace.resume(path, 0);
        trace.loading.push(path.clone());
        for (offset, target) in loads.iter().filter(|(_, target)| target != path) {
            if !trace.stretches.contains_key(target) {
                self.load(target, trace);
                trace.resume(path, *offset);
            }
            if let Some(depth) = trace.loading.iter().position(|open| open == target) {
                trace.back_edges.insert((path.clone(), target.clone()));
                if trace.loading.iter().skip(depth).any(is_changed) {
                    trace.entangled.extend(trace.loading.iter().skip(depth).cloned());
                }
            }
        }
        trace.loading.pop();
    }

    /// What `importer` needs from the half-loaded `target` that is not there yet.
    pub(super) fn premature_across(
        &self,
        trace: &Trace,
        (importer, target): &(TreePath, TreePath),
        found: &mut Premature,
    ) {
        let Ok(file) = self.side.file(importer) else { return };
        let resolver = self.resolver(file.profile);
        let is_early = |meaning: &Meaning, offset: usize| {
            let starts = meaning.iter().filter_map(|binding| {
                let hop = binding
                    .route
                    .iter()
                    .find(|hop| hop.file.path == *target && !hop.is_hoisted)
                    .map(|hop| hop.span.end);
                hop.or(binding
                    .item()
                    .filter(|item| item.file.path == *target && !item.is_hoisted)
                    .map(|item| item.span.end))
            });
            starts.max().is_some_and(|end| trace.time(target, end) > trace.time(importer, offset))
        };
        for import in
            file.all_imports().filter(|import| !import.is_local && !import.is_type_only && !import.is_hoisted)
        {
            let meaning = self.meaning(&import);
            let is_partial_glob =
                import.form == Form::Glob && meaning.iter().any(|module| module.path() == Some(target));
            if is_partial_glob || (import.form == Form::Named && is_early(&meaning, import.span.start)) {
                found.insert(
                    if is_partial_glob { "*".to_owned() } else { import.member.clone() },
                    (Rc::clone(&file), import.span.start),
                );
            }
        }
        for statement in file.all_items().filter(|item| item.parent.is_none()) {
            for (user, index) in needed_by(&statement) {
                let Some(reference) = user.references.get(index) else { continue };
                if is_early(&resolver.reference(&user, reference), statement.span.start) {
                    found.insert(
                        reference.path.last().cloned().unwrap_or_default(),
                        (Rc::clone(&file), reference.offset),
                    );
                }
            }
        }
    }

    /// What the functions that are called during loading need from a half-loaded file.
    pub(super) fn premature_in_calls(&self, trace: &Trace, found: &mut Premature) {
        let callers =
            trace.nested.iter().chain(&trace.entangled).filter_map(|path| self.side.file(path).ok());
        for file in callers {
            let find =
                || file.all_items().flat_map(|statement| self.needed_through_calls(&statement)).collect();
            let needs =
                Rc::clone(self.called_needs.borrow_mut().entry(file.path.clone()).or_insert_with(find));
            for (offset, needed) in needs.iter() {
                let (now, home) = (trace.time(&file.path, *offset), &needed.file.path);
                let is_half_loaded = trace
                    .stretches
                    .get(home)
                    .and_then(|stretches| stretches.first())
                    .is_some_and(|(_, clock)| Some((*clock, 0)) < now);
                if is_half_loaded && trace.time(home, needed.span.end) > now {
                    found.insert(needed.word().to_owned(), (Rc::clone(&file), *offset));
                }
            }
        }
    }

    /// The definitions that a statement reaches by way of other files, each with the statement's offset.
    fn needed_through_calls(&self, statement: &ItemRef) -> Vec<(usize, ItemRef)> {
        if statement.parent.is_some() || statement.activity < Activity::Reads || statement.knows_its_place() {
            return Vec::new();
        }
        let (mut needed, mut seen, mut pending) = (Vec::new(), FxHashSet::default(), needed_by(statement));
        while let Some((user, index)) = pending.pop() {
            let Some(reference) = user.references.get(index) else { continue };
            let meaning = self.resolver(user.file.profile).reference(&user, reference);
            let is_elsewhere =
                |item: &&ItemRef| [&user, *item].iter().any(|one| one.file.path != statement.file.path);
            for item in meaning.iter().filter_map(Binding::item).filter(is_elsewhere) {
                if !seen.insert(item.clone()) {
                    continue;
                }
                needed.extend((!item.is_hoisted).then(|| (statement.span.start, item.clone())));
                let used = item.references.iter().positions(|used| used.timing == Timing::Call);
                pending.extend(used.map(|index| (item.clone(), index)));
            }
        }
        needed
    }
}

/// The references that may be evaluated when a top-level item is: its own and, if it calls
/// anything, those of whatever it can reach in its file.
pub(super) fn needed_by(statement: &ItemRef) -> Vec<(ItemRef, usize)> {
    let file = &statement.file;
    let (mut needed, mut seen) = (Vec::new(), FxHashSet::from_iter([statement.id]));
    let mut pending = vec![statement.id];
    while let Some(reached) = pending.pop() {
        for item in [reached].into_iter().chain(file.inside(reached)).map(|id| file.item(id)) {
            for (index, reference) in item.references.iter().enumerate() {
                // A statement may call a function or lambda that it defines.
                let may_be_called = reached != statement.id || statement.activity >= Activity::Computes;
                if reference.timing == Timing::Load || (reference.timing == Timing::Call && may_be_called) {
                    needed.push((item.clone(), index));
                    let callees =
                        reference.path.first().filter(|_| statement.activity >= Activity::Reads).into_iter();
                    pending.extend(
                        callees
                            .flat_map(|name| file.members_named(None, name))
                            .filter(|callee| seen.insert(*callee)),
                    );
                }
            }
        }
    }
    needed
}

/// The names of its own file that a statement may need before they are bound.
pub(super) fn premature_within(statement: &ItemRef) -> BTreeSet<String> {
    let file = &statement.file;
    let roots = needed_by(statement).into_iter().filter_map(|(user, index)| {
        let reference = user.references.get(index)?;
        reference.path.first().filter(|_| reference.local_imports.is_empty()).cloned()
    });
    let is_late = |name: &String| {
        let items = file
            .members_named(None, name)
            .map(|index| &file.items[index])
            .filter(|item| !item.is_hoisted)
            .map(|item| item.span.start);
        let imports = file
            .imports_named(name)
            .map(|id| &file.imports[id])
            .filter(|import| !import.is_hoisted)
            .map(|import| import.span.start);
        // Several definitions of one name keep their order, so the last one decides.
        items.max().into_iter().chain(imports.min()).any(|start| start > statement.span.end)
    };
    roots.filter(is_late).collect()
}
