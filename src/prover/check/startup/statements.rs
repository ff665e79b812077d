//! What no footprint shows: a program's main statement, and what an outside package reads while it loads.

use std::rc::Rc;

use super::footprint::{Contact, steps};
use super::graph::{Graph, Module};
use super::sides::Sides;
use crate::prover::check::import_edits::{self, Carried};
use crate::prover::model::{Activity, File, ImportRef, ItemRef, Kind, Schedule};

fn main_of(file: &Rc<File>) -> Option<ItemRef> {
    file.all_items().find(|item| item.activity == Activity::Starts)
}

impl Sides<'_, '_> {
    /// The statement that starts a program may look for any definition, and stays in its file.
    pub fn check_mains(&self) {
        let checker = self.checker;
        for main in
            checker.before.files.iter().filter_map(main_of).filter(|main| checker.map.left_its_file(main))
        {
            let Some(now) = checker.map.items.after(&main) else { continue };
            if checker.map.path(&main.file.path).is_some() || !checker.changes.is_created(&now.file.path) {
                let reason = format!("this statement runs the program, and it left {}", main.file.path);
                checker.refuse(checker.after.at_item(now), reason);
            }
        }
        for main in checker.after.files.iter().filter_map(main_of) {
            let below =
                main.file.all_items().filter(|item| item.span.start > main.span.end && item.parent.is_none());
            let was_below = |before: &ItemRef| {
                main_of(&before.file).is_some_and(|main| main.span.end < before.span.start)
            };
            for after in below.filter(|item| !item.binds.is_empty() && !item.is_hoisted) {
                if !checker.map.items.before(&after).is_none_or(was_below) {
                    let reason =
                        format!("{} now comes after the statement that runs the program", after.describe());
                    checker.refuse(checker.after.at_item(&after), reason);
                }
            }
        }
    }

    /// A script that is also imported by its name is loaded twice, and has each of its variables twice.
    pub fn check_scripts(&self, before: &Graph) {
        let checker = self.checker;
        for script in
            checker.before.files.iter().filter(|file| before.is_own(&file.path) && main_of(file).is_some())
        {
            let own = Module::File(script.path.clone());
            let mut moved = script.all_items().filter(|item| {
                item.is_variable && item.activity != Activity::Starts && checker.map.left_its_file(item)
            });
            let is_imported = || {
                before
                    .reach(
                        before
                            .edges(&own)
                            .iter()
                            .filter(|edge| !edge.is_enclosing)
                            .map(|edge| edge.target.clone()),
                        |_| true,
                    )
                    .contains(&own)
            };
            if let Some(now) = moved.next().filter(|_| is_imported()).and_then(|item| checker.map.item(&item))
            {
                let reason = format!(
                    "{} left a script that is also imported, and so had two copies of it",
                    now.describe()
                );
                checker.refuse(checker.after.at_item(&now), reason);
            }
        }
    }

    /// An import stays on its side of each statement that changes the world, as one that sets a search path
    /// or a variable of the environment does.
    pub fn check_imports_follow(&self, carried: &[Carried]) {
        let checker = self.checker;
        let is_run_in_place = |import: &ImportRef| {
            import.file.profile.start_up.schedule == Schedule::OnImport
                && !import.is_local
                && !import.is_type_only
                && !import.is_hoisted
        };
        let changes_the_world = |step: &ItemRef| {
            !matches!(step.activity, Activity::Starts) && step.kind != Kind::Import && {
                let footprint = self.before.of(step);
                footprint.reaches(Contact::Tells).is_some()
                    || (footprint.has(Contact::Registers)
                        && step.activity == Activity::Runs
                        && !footprint.patched.is_empty())
            }
        };
        for (old, new) in carried.iter().filter(|(old, new)| is_run_in_place(old) && is_run_in_place(new)) {
            let is_kept = checker.map.path(&old.file.path).as_ref() == Some(&new.file.path);
            let others = steps(&old.file).filter(|step| is_kept || step.span.end <= old.span.start);
            for step in others
                .filter(|step| old.owner.is_none_or(|(owner, _)| owner != step.id))
                .filter(changes_the_world)
            {
                let Some(now) = checker.map.items.after(&step) else { continue };
                let followed = step.span.start < old.span.start;
                // What the old file imports after the statement still follows it, unless something else imports it too.
                let is_imported_after_it = || {
                    let loads_it = |import: ImportRef| {
                        checker
                            .after
                            .origin(&import)
                            .iter()
                            .any(|module| module.path() == Some(&new.file.path))
                    };
                    let mut importers = checker
                        .after
                        .files
                        .iter()
                        .flat_map(File::all_imports)
                        .filter(|import| loads_it(import.clone()))
                        .peekable();
                    importers.peek().is_some()
                        && importers.all(|import| {
                            import.file.path == now.file.path && import.span.start > now.span.start
                        })
                };
                let follows = if now.file.path == new.file.path {
                    now.span.start < new.span.start
                } else {
                    !followed || is_imported_after_it()
                };
                if follows != followed && (followed || now.file.path == new.file.path) {
                    let place = checker.after.at_item(now).location;
                    let reason = format!(
                        "{} crossed the statement at {place}, which {}",
                        import_edits::describe(new),
                        self.before.of(&step).describe_effect()
                    );
                    checker.refuse(checker.after.at(&new.file, new.span.start), reason);
                    break;
                }
            }
        }
    }
}
