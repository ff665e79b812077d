//! Tests are steps of the program that their runner makes of them. One that may change some state keeps its
//! order with each that uses the state, and shares a file, and so a process, with the same ones.

use std::cmp::Ordering;

use itertools::Itertools;

use super::lasting::Finder;
use super::sides::{Event, Part, Sides};
use super::test_state::TestStates;
use crate::prover::limits;
use crate::prover::model::{ItemRef, Kind, Profile, Schedule};
use crate::prover::paths::{self, TreePath};

fn is_a_test(item: &ItemRef) -> bool {
    let profile = item.file.profile;
    let is_found_by_name = matches!(item.kind, Kind::Function | Kind::Method)
        && (profile.is_entry_point)(&item.file.path)
        && item.word().to_lowercase().starts_with("test");
    match runs_files_in_order(profile) {
        true => is_found_by_name || (item.declares_tests && !item.is_plain_container),
        false => item.file.inside(item.id).next().is_none() && (profile.start_up.marks_a_test)(item.bytes()),
    }
}

/// Elsewhere no order between the tests of two files can be counted on.
fn runs_files_in_order(profile: &Profile) -> bool {
    matches!(profile.start_up.schedule, Schedule::OnImport | Schedule::WhenLinked)
}

/// How the tests of two files are ordered. `None` if they are linked into different programs.
fn order_of_files(profile: &Profile, one: &str, other: &str) -> Option<Ordering> {
    let is_apart =
        profile.start_up.schedule == Schedule::WhenLinked && paths::folder(one) != paths::folder(other);
    (!is_apart).then(|| one.cmp(other))
}

/// Whether two tests share a file, and which comes first.
fn relation(one: &ItemRef, other: &ItemRef) -> Option<(bool, Ordering)> {
    let profile = one.file.profile;
    if !runs_files_in_order(profile) {
        return (one.file.path == other.file.path && one.parent == other.parent)
            .then(|| (true, one.id.cmp(&other.id)));
    }
    let files = order_of_files(profile, &one.file.path, &other.file.path)?;
    Some((
        files.is_eq() || profile.start_up.schedule == Schedule::WhenLinked,
        files.then(one.id.cmp(&other.id)),
    ))
}

struct Test<'t> {
    before: ItemRef,
    after: &'t ItemRef,
}

impl Sides<'_, '_> {
    fn refuse_passing(&self, moved: &ItemRef, passed: &ItemRef, state: &str) {
        self.refuse(&Event::Step(moved.clone(), Part::End), &moved.file.path, || {
            let place = self.checker.after.at_item(passed).location;
            format!(
                "this test no longer runs as it did beside the one at {place}, and one may change {state}, \
                 which the other uses"
            )
        });
    }

    /// The tests of the untouched files that a test passes, joins or leaves on its way between two paths.
    fn tests_passed(&self, profile: &Profile, [from, to]: [&TreePath; 2]) -> Vec<ItemRef> {
        let (checker, side) = (self.checker, self.checker.after.side);
        if !runs_files_in_order(profile) || checker.after.resolver(profile).isolates_tests(to) {
            return Vec::new();
        }
        let is_passed = |path: &&TreePath| {
            side.profile(path).is_some_and(|own| own.family == profile.family && (own.is_entry_point)(path))
                && !checker.changes.contains(path)
                && order_of_files(profile, from, path) != order_of_files(profile, to, path)
        };
        let paths = side.listing().unwrap_or_default().iter().map(|(path, _)| path).filter(is_passed);
        let files = paths.filter_map(|path| side.file(path).ok());
        files.flat_map(|file| file.all_items().filter(is_a_test).collect_vec()).collect()
    }

    fn check_against_untouched_tests(&self, states: &TestStates, tests: &[Test]) {
        let moved = tests.iter().filter(|test| test.before.file.path != test.after.file.path);
        let by_way = moved.map(|test| ([&test.before.file.path, &test.after.file.path], test.after.clone()));
        for (way, moved) in by_way.into_group_map().into_iter().sorted_by_key(|(way, _)| *way) {
            let Some(first) = moved.first() else { continue };
            let mut passed = self.tests_passed(first.file.profile, way);
            if passed.is_empty() {
                continue;
            }
            let all = states.of_all(&passed);
            if states.shared(&states.of_all(&moved), &all).is_none() {
                continue;
            }
            let rest = passed.split_off(passed.len().min(limits::PASSED_TESTS));
            let mut exposed = moved.iter().filter(|test| states.shared(&states.of(test), &all).is_some());
            let found = exposed.find_map(|test| {
                let own = states.of(test);
                let followed =
                    passed.iter().find_map(|other| Some((other, states.shared(&own, &states.of(other))?)));
                let unfollowed = || Some((rest.first()?, states.shared(&own, &all)?));
                Some((test, followed.or_else(unfollowed)?))
            });
            if let Some((test, (other, state))) = found {
                self.refuse_passing(test, other, &state);
            }
        }
    }

    pub fn check_test_order(&self, is_wanted: &dyn Fn() -> bool) {
        let checker = self.checker;
        let tests = checker.before.items().filter(is_a_test);
        let tests =
            tests.filter_map(|before| Some(Test { after: checker.map.items.after(&before)?, before }));
        for tests in tests.into_group_map_by(|test| test.after.file.profile.family).into_values() {
            let Some(facts) = tests.first().map(|test| &test.after.file.profile.start_up) else { continue };
            let states = TestStates::new(&self.after, Finder::new(facts.shared_state));
            for [one, other] in tests.iter().array_combinations().take_while(|_| is_wanted()) {
                if relation(&one.before, &other.before) != relation(one.after, other.after)
                    && let Some(state) = states.shared(&states.of(one.after), &states.of(other.after))
                {
                    let (moved, passed) =
                        if checker.map.moved(&one.before) { (one, other) } else { (other, one) };
                    self.refuse_passing(moved.after, passed.after, &state);
                }
            }
            if is_wanted() {
                self.check_against_untouched_tests(&states, &tests);
            }
        }
    }
}
