//! The invariant of start-up: the same effects run, in an order that cannot matter, and nothing is used before
//! it is defined.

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
use super::imports::Carried;
use crate::prover::model::{ItemRef, Schedule, Timing};

pub(super) fn check(checker: &Checker, carried: &[Carried]) {
    let sides = sides::Sides::new(checker);
    sides.check_mains();
    sides.check_imports_follow(carried);
    sides.check_homes();
    sides.check_test_order();
    let profiles = checker.changes.paths().filter_map(|path| checker.profile(path));
    for profile in profiles.unique_by(|profile| profile.family) {
        if matches!(profile.start_up.schedule, Schedule::OnImport | Schedule::WhenLinked) {
            programs::Programs::new(&sides, profile).check();
        }
    }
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
