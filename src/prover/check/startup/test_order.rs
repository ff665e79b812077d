//! Tests are steps of the program that their runner makes of them. One that may change a variable keeps its
//! order with each that uses the variable, and shares a file, and so a process, with the same ones.

use std::cell::OnceCell;
use std::cmp::Ordering;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::footprint::{Footprint, holder, parts};
use super::results::changes;
use super::sides::{Event, Part, Sides};
use super::walk;
use crate::prover::model::{Binding, ItemRef, Kind, Schedule, Timing};
use crate::prover::paths;

fn is_a_test(item: &ItemRef) -> bool {
    let profile = item.file.profile;
    let is_found_by_name = matches!(item.kind, Kind::Function | Kind::Method)
        && (profile.is_entry_point)(&item.file.path)
        && item.word().to_lowercase().starts_with("test");
    matches!(profile.start_up.schedule, Schedule::OnImport | Schedule::WhenLinked)
        && (is_found_by_name || (item.declares_tests && !item.is_plain_container))
}

/// Whether two tests share a file, and which comes first. `None` if they are linked into different programs.
fn relation(one: &ItemRef, other: &ItemRef) -> Option<(bool, Ordering)> {
    let is_linked = one.file.profile.start_up.schedule == Schedule::WhenLinked;
    let order = (&one.file.path, one.id).cmp(&(&other.file.path, other.id));
    match is_linked {
        true => (paths::folder(&one.file.path) == paths::folder(&other.file.path)).then_some((true, order)),
        false => Some((one.file.path == other.file.path, order)),
    }
}

struct Test<'t> {
    before: ItemRef,
    after: &'t ItemRef,
    footprint: OnceCell<Footprint>,
}

impl Sides<'_, '_> {
    /// Nearly any test may change some value that it is handed, so only variables that are changed by name count.
    fn footprint_of_a_test(&self, test: &ItemRef) -> Footprint {
        let values = &self.after.values;
        let mut footprint = walk::run_of(values, test);
        let mut named = FxHashSet::default();
        for item in footprint.reads.iter().chain([test]).flat_map(parts) {
            for (used, meaning) in item.references.iter().zip(values.meanings(&item).iter()) {
                if used.timing == Timing::Call && changes(&item.file, used) {
                    named.extend(
                        meaning.iter().filter_map(Binding::item).filter(|it| it.is_variable).map(holder),
                    );
                }
            }
        }
        footprint.writes.retain(|written| named.contains(written));
        footprint
    }

    pub fn check_test_order(&self) {
        let checker = self.checker;
        let tests = checker.before.items().filter(is_a_test).filter_map(|before| {
            Some(Test { after: checker.map.items.after(&before)?, before, footprint: OnceCell::new() })
        });
        let tests = tests.collect_vec();
        let shared = |writer: &Test, user: &Test| {
            let [writer, user] = [writer, user]
                .map(|test| test.footprint.get_or_init(|| self.footprint_of_a_test(test.after)));
            let is_unknown = writer.is_cut_short || user.is_cut_short;
            let name = writer.writes.intersection(&user.reads).map(ItemRef::full_name).min();
            name.map(|name| format!("`{name}`")).or_else(|| is_unknown.then(|| "a variable".to_owned()))
        };
        for [one, other] in tests.iter().array_combinations() {
            if relation(&one.before, &other.before) != relation(one.after, other.after)
                && let Some(name) = shared(one, other).or_else(|| shared(other, one))
            {
                let (moved, passed) =
                    if checker.map.moved(&one.before) { (one, other) } else { (other, one) };
                self.refuse(&Event::Step(moved.after.clone(), Part::End), &moved.after.file.path, || {
                    let place = checker.after.at_item(passed.after).location;
                    format!(
                        "this test no longer runs as it did beside the one at {place}, and one may change {name}, \
                         which the other uses"
                    )
                });
            }
        }
    }
}
