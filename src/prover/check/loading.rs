//! Compares how files load on the two sides: nothing may come to be used before it is defined, and
//! what runs must run in the same order.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::checker::Checker;
use super::imports::{self, Carried};
use super::order::Timed;
use super::trace::{Premature, Trace, needed_by, premature_within};
use crate::prover::model::{Activity, File, ItemRef, Kind, Unit};
use crate::prover::paths::TreePath;

impl Checker<'_> {
    pub(super) fn check_loading(&self, carried: &[Carried]) {
        self.check_calls_during_load();
        self.check_initialisation_order();
        self.check_nothing_sinks_below_main();
        let mut entangled = BTreeSet::new();
        let mut loaded_by_others = FxHashSet::default();
        let givers: Vec<&Rc<File>> =
            self.before.files.iter().filter(|file| self.map.receivers(&file.path).next().is_some()).collect();
        for file in self.after.files {
            let earlier =
                self.map.earlier_path(&file.path).or_else(|| self.map.givers(&file.path).next().cloned());
            let (was, is) = (self.before.trace(earlier.as_ref()), self.after.trace(Some(&file.path)));
            self.check_cycles(&file.path, &was, &is);
            self.check_state_is_still_set_up(file, &givers, &was, &is);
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
        for giver in givers {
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
        self.after.premature_in_calls(is, &mut after);
        if !after.is_empty() {
            self.before.premature_in_calls(was, &mut before);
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
            if self.map.left_its_file(&before) && giver.profile.unit != Unit::Folder {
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
        let (from, to, profile) = (&before.file.path, &after.file.path, after.file.profile);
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
            left_behind().filter(|statement| statement.kind == Kind::Import && before.kind != Kind::Type)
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
            && !(profile.is_entry_point)(to)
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
    fn check_state_is_still_set_up(&self, importer: &File, givers: &[&Rc<File>], was: &Trace, is: &Trace) {
        let is_skipped = |giver: &&Rc<File>| {
            was.stretches.contains_key(&giver.path)
                && self.map.path(&giver.path).is_some_and(|now| !is.stretches.contains_key(&now))
        };
        let has_a_past = self.map.earlier_path(&importer.path).is_some();
        for giver in givers.iter().copied().filter(|giver| has_a_past && is_skipped(giver)) {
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
                    .filter_map(|(user, index)| user.references.get(index)?.path.first().cloned());
                let mut variables = used
                    .flat_map(|name| giver.members_named(None, &name).collect::<Vec<_>>())
                    .map(|id| giver.item(id));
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
