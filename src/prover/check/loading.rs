//! Plays through the loading of files on both sides, for languages where an import runs a file:
//! nothing may come to be used before it is defined, and what runs must run in the same order.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::imports::{self, Carried};
use super::order::Timed;
use super::{Checker, World};
use crate::prover::language::Depth;
use crate::prover::languages;
use crate::prover::meaning::Meaning;
use crate::prover::outline::{Activity, Form, Timing};
use crate::prover::paths::TreePath;
use crate::prover::snapshot::{File, ItemRef};

/// The files that one file loads, each with the offset at which it does.
pub(super) type Edges = Rc<[(usize, TreePath)]>;

/// What happens when one file is imported first.
#[derive(Default)]
struct Trace {
    /// For each file that loads: the offsets at which it starts or resumes, and the clock there.
    stretches: FxHashMap<TreePath, Vec<(usize, usize)>>,
    clock: usize,
    loading: Vec<TreePath>,
    /// A file, and a half-loaded one that it imports.
    back_edges: BTreeSet<(TreePath, TreePath)>,
    /// The files on a cycle with a changed file.
    entangled: BTreeSet<TreePath>,
}

impl Trace {
    fn time(&self, path: &str, offset: usize) -> Option<(usize, usize)> {
        let stretches = self.stretches.get(path)?;
        Some((stretches[stretches.partition_point(|(start, _)| *start <= offset) - 1].1, offset))
    }

    fn time_of(&self, item: &ItemRef) -> Option<(usize, usize)> {
        self.time(&item.file.path, item.span.start)
    }

    fn resume(&mut self, path: &TreePath, offset: usize) {
        self.clock += 1;
        self.stretches.entry(path.clone()).or_default().push((offset, self.clock));
    }
}

/// A name that is needed too early, and the place that needs it.
type Premature = BTreeMap<String, (Rc<File>, usize)>;

impl World<'_> {
    fn trace(&self, entry: Option<&TreePath>) -> Trace {
        let mut trace = Trace::default();
        entry.inspect(|entry| self.load(entry, &mut trace));
        trace
    }

    fn load(&self, path: &TreePath, trace: &mut Trace) {
        let Some(resolver) = languages::of(path).map(|language| self.resolver(language)) else { return };
        if !trace.stretches.contains_key(path) {
            resolver.loaded_first(path).iter().for_each(|package| self.load(package, trace));
        }
        if trace.stretches.contains_key(path) {
            return;
        }
        let scan = || {
            let loads = self.side.loads(path);
            loads
                .iter()
                .flat_map(|load| {
                    resolver.loaded_by(path, load).into_iter().map(|target| (load.offset, target))
                })
                .collect()
        };
        let loads = Rc::clone(self.loads.borrow_mut().entry(path.clone()).or_insert_with(scan));
        trace.resume(path, 0);
        trace.loading.push(path.clone());
        for (offset, target) in loads.iter().filter(|(_, target)| target != path) {
            if !trace.stretches.contains_key(target) {
                self.load(target, trace);
                trace.resume(path, *offset);
            }
            if let Some(depth) = trace.loading.iter().position(|open| open == target) {
                trace.back_edges.insert((path.clone(), target.clone()));
                if trace.loading[depth..].iter().any(|open| self.scope.paths.contains(open)) {
                    trace.entangled.extend(trace.loading[depth..].iter().cloned());
                }
            }
        }
        trace.loading.pop();
    }

    /// What `importer` needs from the half-loaded `target` that is not there yet.
    fn premature_across(
        &self,
        trace: &Trace,
        (importer, target): &(TreePath, TreePath),
        found: &mut Premature,
    ) {
        let Ok(file) = self.side.file(importer) else { return };
        let resolver = self.resolver(file.language);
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
            let meaning = self.meaning(&import, Depth::Full);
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
                let reference = &user.references[index];
                if is_early(&resolver.reference(&user, reference, Depth::Full), statement.span.start) {
                    found.insert(
                        reference.path.last().cloned().unwrap_or_default(),
                        (Rc::clone(&file), reference.offset),
                    );
                }
            }
        }
    }
}

/// The references that may be evaluated when a top-level item is: its own and, if it calls
/// anything, those of whatever it can reach in its file.
fn needed_by(statement: &ItemRef) -> Vec<(ItemRef, usize)> {
    let file = &statement.file;
    let (mut needed, mut seen) = (Vec::new(), FxHashSet::from_iter([statement.index]));
    let mut pending = vec![statement.index];
    while let Some(reached) = pending.pop() {
        for item in [reached].into_iter().chain(file.inside(reached)).map(|index| file.item(index)) {
            for (index, reference) in item.references.iter().enumerate() {
                // A statement may call a function or lambda that it defines.
                let may_be_called = reached != statement.index || statement.activity >= Activity::Computes;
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
fn premature_within(statement: &ItemRef) -> BTreeSet<String> {
    let file = &statement.file;
    let roots = needed_by(statement).into_iter().filter_map(|(user, index)| {
        let reference = &user.references[index];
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
            .iter()
            .map(|index| &file.imports[*index])
            .filter(|import| !import.is_hoisted)
            .map(|import| import.span.start);
        // Several definitions of one name keep their order, so the last one decides.
        items.max().into_iter().chain(imports.min()).any(|start| start > statement.span.end)
    };
    roots.filter(is_late).collect()
}

impl Checker<'_> {
    pub(super) fn check_loading(&self, carried: &[Carried]) {
        self.check_calls_during_load();
        self.check_initialisation_order();
        self.check_nothing_sinks_below_main();
        let mut entangled = BTreeSet::new();
        let mut loaded_by_others = FxHashSet::default();
        for file in self.after.files {
            let earlier =
                self.map.earlier_path(&file.path).or_else(|| self.map.givers(&file.path).next().cloned());
            let (was, is) = (self.before.trace(earlier.as_ref()), self.after.trace(Some(&file.path)));
            self.check_cycles(&file.path, &was, &is);
            self.check_state_is_still_set_up(file, &was, &is);
            loaded_by_others.extend(
                is.stretches
                    .keys()
                    .filter(|path| **path != file.path && self.changes.contains(path))
                    .cloned(),
            );
            entangled.extend(is.entangled);
        }
        for entry in entangled.iter().filter(|path| !self.changes.contains(path)) {
            self.check_cycles(entry, &self.before.trace(Some(entry)), &self.after.trace(Some(entry)));
        }
        for giver in self.before.files.iter().filter(|file| self.map.receivers(&file.path).next().is_some()) {
            let (was, is) =
                (self.before.trace(Some(&giver.path)), self.after.trace(self.map.path(&giver.path).as_ref()));
            self.check_effects_of(giver, &was, &is, &loaded_by_others);
            self.check_carried_imports(giver, &is, carried);
        }
    }

    fn check_calls_during_load(&self) {
        for before in
            self.before.items().filter(|item| item.parent.is_none() && item.activity >= Activity::Reads)
        {
            let Some(after) = self.map.items.after(&before) else { continue };
            let late = premature_within(after);
            if !late.is_empty()
                && let Some(name) = late.difference(&premature_within(&before)).next()
            {
                self.refuse(
                    self.after.at_item(after),
                    format!("{} may need `{name}`, which is now defined after it", after.describe()),
                );
            }
        }
    }

    /// A statement that tests where it is starts a program, which may look for any definition.
    fn check_nothing_sinks_below_main(&self) {
        let main_of = |file: &Rc<File>| {
            file.all_items().find(|item| item.activity == Activity::Runs && item.knows_its_place())
        };
        let old_mains: FxHashMap<_, _> =
            self.before.files.iter().filter_map(|file| Some((&file.path, main_of(file)?))).collect();
        for main in self.after.files.iter().filter_map(main_of) {
            for after in main.file.all_items().filter(|item| {
                item.span.start > main.span.end && item.parent.is_none() && !item.binds.is_empty()
            }) {
                let was_below = |before: &ItemRef| {
                    old_mains.get(&before.file.path).is_some_and(|main| main.span.end < before.span.start)
                };
                if !self.map.items.before(&after).is_none_or(was_below) {
                    self.refuse(
                        self.after.at_item(&after),
                        format!("{} now comes after the statement that runs the program", after.describe()),
                    );
                }
            }
        }
    }

    fn check_cycles(&self, entry: &str, was: &Trace, is: &Trace) {
        let is_fresh =
            |edge: &&(TreePath, TreePath)| !was.back_edges.contains(*edge) || !is.entangled.is_empty();
        let (mut before, mut after) = (Premature::new(), Premature::new());
        is.back_edges
            .iter()
            .filter(is_fresh)
            .for_each(|edge| self.after.premature_across(is, edge, &mut after));
        if !after.is_empty() {
            was.back_edges.iter().for_each(|edge| self.before.premature_across(was, edge, &mut before));
        }
        for (name, (file, offset)) in after.iter().filter(|(name, _)| !before.contains_key(*name)) {
            let reason = format!(
                "when {entry} is imported first, an import cycle gets here before `{name}` is defined"
            );
            if !self
                .findings
                .borrow()
                .residue
                .iter()
                .any(|residue| residue.location == self.after.at(file, *offset).location)
            {
                self.refuse(self.after.at(file, *offset), reason);
            }
        }
    }

    fn check_effects_of(
        &self,
        giver: &Rc<File>,
        was: &Trace,
        is: &Trace,
        loaded_by_others: &FxHashSet<TreePath>,
    ) {
        let receivers = self
            .map
            .receivers(&giver.path)
            .filter_map(|path| self.before.side.file(self.map.files.before(path)?).ok());
        let files: Vec<Rc<File>> = receivers.chain([Rc::clone(giver)]).collect();
        let top_level = files
            .iter()
            .flat_map(File::all_items)
            .filter(|item| item.parent.is_none() && item.role.is_code());
        let timed = |before: ItemRef| {
            let after = self.map.items.after(&before)?;
            Some((was.time_of(&before)?, (before, after.clone(), is.time_of(after)?)))
        };
        let sequence: BTreeMap<_, Timed<_>> = top_level.filter_map(timed).collect();
        self.check_sequence(&sequence.into_values().collect::<Vec<_>>());

        let mut earlier_statements: Vec<ItemRef> = Vec::new();
        for before in giver.all_items().filter(|item| item.parent.is_none()) {
            let Some(after) = self.map.items.after(&before) else { continue };
            if self.map.left_its_file(&before) && !giver.language.joins_folders() {
                self.check_departure(
                    &before,
                    after,
                    is.time_of(after).is_some(),
                    loaded_by_others,
                    &earlier_statements,
                );
            }
            if before.activity == Activity::Runs {
                earlier_statements.push(after.clone());
            }
        }
    }

    /// An item that does something at load left its file, which may or may not load the new one.
    fn check_departure(
        &self,
        before: &ItemRef,
        after: &ItemRef,
        is_loaded: bool,
        loaded_by_others: &FxHashSet<TreePath>,
        earlier_statements: &[ItemRef],
    ) {
        let (from, to, language) = (&before.file.path, &after.file.path, after.file.language);
        let refuse = |why: String| {
            self.refuse(
                self.after.at_item(after),
                format!("{} runs while its file loads, and {why}", after.describe()),
            )
        };
        let left_behind = || earlier_statements.iter().find(|statement| statement.file.path != *to);
        if before.activity == Activity::Runs
            && (!is_loaded || after.knows_its_place() || !self.changes.is_created(to))
        {
            refuse(format!("it went from {from} to {to}"));
        } else if is_loaded {
        } else if let Some(import) =
            left_behind().filter(|statement| statement.label == "import" && before.label != "type")
        {
            let reason = format!(
                "{} left behind the import at {}, which is there for its effects",
                after.describe(),
                self.after.at_item(import).location
            );
            self.doubt(self.after.at_item(after), reason);
        } else if before.activity == Activity::Registers
            && !loaded_by_others.contains(to)
            && self.changes.is_created(to)
            && !language.is_entry_point(to)
        {
            refuse(format!("nothing imports {to}"));
        } else if let Some(statement) = left_behind().filter(|_| self.can_observe(before)) {
            refuse(format!(
                "the statement at {} no longer runs before it",
                self.after.at_item(statement).location
            ));
        } else if before.activity >= Activity::Registers {
            self.note(format!("{} now runs when {to} loads, which {from} does not cause", after.describe()));
        }
    }

    /// A file that now imports a moved variable directly may skip the statements that filled it.
    fn check_state_is_still_set_up(&self, importer: &File, was: &Trace, is: &Trace) {
        let is_skipped = |giver: &&Rc<File>| {
            was.stretches.contains_key(&giver.path)
                && self.map.path(&giver.path).is_some_and(|now| !is.stretches.contains_key(&now))
        };
        for giver in self
            .before
            .files
            .iter()
            .filter(|_| self.map.earlier_path(&importer.path).is_some())
            .filter(is_skipped)
        {
            let stayed = giver.all_items().filter(|item| {
                matches!(item.activity, Activity::Runs | Activity::Registers) && !self.map.left_its_file(item)
            });
            for statement in stayed.filter(|_| {
                self.map
                    .receivers(&giver.path)
                    .any(|receiver| *receiver != importer.path && is.stretches.contains_key(receiver))
            }) {
                let used = needed_by(&statement)
                    .into_iter()
                    .filter_map(|(user, index)| user.references[index].path.first().cloned());
                let mut variables = used
                    .flat_map(|name| giver.members_named(None, &name).collect::<Vec<_>>())
                    .map(|index| giver.item(index));
                if !statement.knows_its_place()
                    && let Some(variable) =
                        variables.find(|item| item.is_variable && self.map.left_its_file(item))
                {
                    let reason = format!(
                        "this may set up {}, and {} now gets that without running this",
                        variable.describe(),
                        importer.path
                    );
                    self.doubt(self.before.at_item(&statement), reason);
                }
            }
        }
    }

    /// An import that followed a statement, as it must after `os.environ[…] = …`, still does.
    fn check_carried_imports(&self, giver: &Rc<File>, is: &Trace, carried: &[Carried]) {
        for (old, new) in carried.iter().filter(|(old, new)| {
            old.file.path == giver.path && !new.is_local && !new.is_type_only && !new.is_hoisted
        }) {
            let statements = giver
                .all_items()
                .filter(|item| item.activity == Activity::Runs && item.span.start < old.span.start);
            let mut moved = statements.filter_map(|item| self.map.items.after(&item));
            let is_late = |statement: &&ItemRef| {
                let alone = self.after.trace(Some(&new.file.path));
                [is, &alone].iter().any(|trace| {
                    trace
                        .time(&new.file.path, new.span.start)
                        .is_some_and(|now| trace.time_of(statement).is_none_or(|then| then > now))
                })
            };
            if let Some(statement) = moved.find(is_late) {
                let other = self.after.at_item(statement).location;
                self.refuse(
                    self.after.at(&new.file, new.span.start),
                    format!(
                        "{} no longer follows the statement at {other}, which runs",
                        imports::describe(new)
                    ),
                );
            }
        }
    }
}
