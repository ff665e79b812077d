//! The invariant of start-up: the same effects run, in an order that cannot matter, and nothing is used before
//! it is defined.

mod by_name;
mod cycles;
mod expansions;
mod footprint;
mod footprints;
mod graph;
mod homes;
mod lasting;
mod programs;
mod results;
mod sides;
mod statements;
mod test_order;
mod test_state;
mod unimported;
mod values;
mod walk;

pub(super) use homes::starts_in_link_order;
use itertools::Itertools;

use super::checker::Checker;
use super::import_edits::Carried;
use crate::prover::findings::Cause;
use crate::prover::model::{Binding, ImportRef, ItemRef, Schedule, Timing};

/// The part that is about the imports which went from one file to another.
pub(super) fn check_imports(checker: &Checker, carried: &[Carried]) {
    checker.protecting(Cause::StartUp, || {
        sides::Sides::new(checker).check_imports_follow(carried);
        checker.check_optional_packages();
    });
}

/// All the rest. It may stop short once `is_wanted` is false.
pub(super) fn check(checker: &Checker, is_wanted: &dyn Fn() -> bool) {
    checker.protecting(Cause::StartUp, || {
        let sides = sides::Sides::new(checker);
        sides.check_mains();
        sides.check_homes();
        sides.check_test_order(is_wanted);
        let profiles = checker.changes.paths().filter_map(|path| checker.profile(path));
        for profile in profiles.unique_by(|profile| profile.family).take_while(|_| is_wanted()) {
            if matches!(profile.start_up.schedule, Schedule::OnImport | Schedule::WhenLinked) {
                programs::Programs::new(&sides, profile).check();
            }
        }
    });
}

/// Whether to define the item, as it was, can be seen other than by naming it.
pub(super) fn has_an_effect(checker: &Checker, item: &ItemRef) -> bool {
    let is_evaluated =
        footprint::is_a_step(item) || item.references.iter().any(|used| used.timing == Timing::Load);
    is_evaluated && {
        let footprint = footprints::Footprints::new(&checker.before).of(item);
        footprint.reaches(footprint::Contact::Asks).is_some()
            || footprint.writes.iter().any(|written| written != item)
    }
}

/// Whether an import of the side before takes a member of a value that may run code when it is read.
pub(super) fn may_run_a_getter(checker: &Checker, import: &ImportRef) -> bool {
    let values = values::Values::new(&checker.before);
    let has_one = |value: &ItemRef| {
        let parts =
            values.origins(value).iter().flat_map(|it| values::members(it).chain([it.clone()])).collect_vec();
        parts.iter().any(|part| values.nature(part).runs_when_used)
    };
    let meaning = checker.before.meaning(import);
    meaning.iter().filter(|binding| !binding.rest.is_empty()).filter_map(Binding::item).any(has_one)
}
