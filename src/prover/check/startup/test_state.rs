//! What tests may leave behind for each other, and what they use.

use std::cell::OnceCell;
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::footprint::{Footprint, holder, is_a_step, parts, steps};
use super::footprints::Footprints;
use super::lasting::{Finder, LastingChange, defers_the_result_of, is_changed_under_another_name, strings};
use super::results::changes;
use super::values::{Memo, Values, members, outside, remembered};
use super::walk;
use crate::prover::model::{Binding, ItemRef, Kind, Schedule, Timing};
use crate::prover::paths;
use crate::prover::project::is_vendored;
use crate::prover::words::words;

pub struct TestState {
    /// With the tests themselves.
    reads: FxHashSet<ItemRef>,
    writes: FxHashSet<ItemRef>,
    changes: Vec<LastingChange>,
    signs: OnceCell<FxHashSet<Vec<u8>>>,
}

/// For the tests of one language.
pub struct TestStates<'v, 'a> {
    footprints: &'v Footprints<'v, 'a>,
    finder: Finder,
    known: Memo<ItemRef, TestState>,
    lasting: Memo<ItemRef, [LastingChange]>,
    signs: Memo<ItemRef, [Vec<u8>]>,
    storers: Memo<ItemRef, [ItemRef]>,
    stored: Memo<ItemRef, Footprint>,
}

impl<'v, 'a> TestStates<'v, 'a> {
    pub fn new(footprints: &'v Footprints<'v, 'a>, finder: Finder) -> Self {
        let (known, lasting, signs, storers, stored) = Default::default();
        Self { footprints, finder, known, lasting, signs, storers, stored }
    }

    fn values(&self) -> &'v Values<'v, 'a> {
        &self.footprints.values
    }

    /// Nearly any test may change some value that it is handed, so only variables that are changed by name count.
    fn of_code(&self, reads: FxHashSet<ItemRef>) -> TestState {
        let (mut writes, mut lasting) = (FxHashSet::default(), Vec::new());
        for item in reads.iter().filter(|it| !is_vendored(&it.file.path)).flat_map(parts) {
            for (used, meaning) in item.references.iter().zip(self.values().meanings(&item).iter()) {
                // A class starts when a test first uses it.
                let is_late = used.timing == Timing::Call
                    || item.file.profile.start_up.schedule == Schedule::OnFirstUse;
                let is_anothers =
                    |it: &&ItemRef| used.timing == Timing::Call || it.container() != item.container();
                if is_late && (changes(&item.file, used) || is_changed_under_another_name(&item, used)) {
                    writes.extend(
                        meaning
                            .iter()
                            .filter_map(Binding::item)
                            .filter(|it| it.is_variable)
                            .filter(is_anothers)
                            .map(holder),
                    );
                }
            }
            let own =
                remembered(&self.lasting, &item, || self.finder.lasting_in(self.values(), &item).into());
            let is_undone = |it: &&LastingChange| {
                it.is_undone_by_its_result
                    && reads.iter().all(|caller| defers_the_result_of(self.values(), caller, &item))
            };
            lasting.extend(own.iter().filter(|it| !is_undone(it)).cloned());
        }
        TestState { reads, writes, changes: lasting, signs: OnceCell::new() }
    }

    /// The steps that change a variable at start-up, and so may leave a function in it.
    fn storers_of(&self, variable: &ItemRef) -> Rc<[ItemRef]> {
        if !(variable.is_variable || variable.kind == Kind::Class || variable.kind == Kind::Function)
            || variable.file.profile.start_up.schedule == Schedule::Never
        {
            return Rc::default();
        }
        remembered(&self.storers, variable, || {
            let path = &variable.file.path;
            let changes_it = |step: &ItemRef| {
                let uses =
                    step.references.iter().filter(|used| used.path.iter().any(|it| it == variable.word()));
                let is_beside_it =
                    || step.file.path == *path && self.footprints.alone(step).writes.contains(variable);
                step != variable
                    && !step.declares_tests
                    && (uses.into_iter().any(|used| changes(&step.file, used)) || is_beside_it())
            };
            let files = self.values().files_that_may_name(variable);
            files.iter().flat_map(|file| steps(file).filter(changes_it)).collect()
        })
    }

    /// What a step does, and the functions that it stores.
    fn stored_by(&self, step: &ItemRef) -> Rc<Footprint> {
        remembered(&self.stored, step, || {
            let mut stored = walk::stored_by(self.values(), step);
            stored.reads.remove(step);
            Rc::new(stored)
        })
    }

    fn signs_in(&self, item: &ItemRef) -> Rc<[Vec<u8>]> {
        remembered(&self.signs, item, || {
            let (code, meanings) =
                (item.tokens.iter().map(|it| item.file.text(it.span())), self.values().meanings(item));
            let paths = meanings.iter().flatten().filter_map(|binding| outside(item.file.profile, binding));
            let owners = paths.map(|(path, _)| path.split('.').take(2).join(".").into_bytes());
            code.flat_map(words).chain(strings(item)).map(<[u8]>::to_vec).chain(owners).unique().collect()
        })
    }

    fn changed_for(&self, writer: &TestState, user: &TestState) -> Option<String> {
        let variable = writer.writes.intersection(&user.reads).map(ItemRef::full_name).min();
        let signs =
            || user.reads.iter().flat_map(parts).flat_map(|part| self.signs_in(&part).to_vec()).collect();
        let is_felt = |change: &&LastingChange| {
            change.signs.iter().any(|it| user.signs.get_or_init(signs).contains(it))
        };
        (variable.map(|name| format!("`{name}`")))
            .or_else(|| writer.changes.iter().filter(is_felt).map(|change| change.what.clone()).min())
    }

    /// Something that one may change and the other uses.
    pub fn shared(&self, one: &TestState, other: &TestState) -> Option<String> {
        self.changed_for(one, other).or_else(|| self.changed_for(other, one))
    }

    /// What the hooks and fixtures of a test set afresh for it.
    fn reset_for(&self, test: &ItemRef) -> Vec<LastingChange> {
        let needs = self.values().world.resolver(test.file.profile).ambient(test);
        let hooks =
            needs.iter().filter_map(Binding::item).filter(|it| !it.declares_tests || it.is_plain_container);
        let hooks = hooks.filter(|it| !it.span.contains(&test.span.start) || it.file.path != test.file.path);
        hooks.flat_map(|hook| self.finder.all_in(self.values(), hook)).map(|(_, change)| change).collect()
    }

    pub fn of(&self, test: &ItemRef) -> Rc<TestState> {
        remembered(&self.known, test, || {
            if test.file.profile.start_up.schedule == Schedule::Never {
                return Rc::new(self.without_a_walk(test));
            }
            let mut footprint = walk::run_of(self.values(), test);
            footprint.reads.insert(test.clone());
            if test.file.profile.start_up.schedule == Schedule::OnFirstUse {
                self.footprints.add_started_classes(test, &mut footprint);
            }
            let tables = footprint.dispatchers.iter().filter(|_| !footprint.is_cut_short);
            let storers = tables.flat_map(|it| self.storers_of(it).to_vec());
            for step in storers.unique().collect_vec() {
                let stored = self.stored_by(&step);
                footprint.reads.extend(stored.reads.iter().cloned());
                // The step filled the tables before any test ran.
                let is_later = |it: &&ItemRef| !footprint.dispatchers.contains(it);
                footprint.writes.extend(stored.writes.iter().filter(is_later).cloned());
                footprint.seen_writes.extend(stored.seen_writes.iter().filter(is_later).cloned());
            }
            if footprint.is_cut_short {
                footprint.reads.extend(self.named_by(std::slice::from_ref(test), |_| true));
            }
            let mut state = self.of_code(footprint.reads);
            state.writes.retain(|written| footprint.is_cut_short || footprint.writes.contains(written));
            // What its decorators change, they have changed before any test runs.
            let earlier = (!test.declares_tests).then(|| self.footprints.alone(test));
            let is_its_own = |it: &ItemRef| earlier.as_ref().is_none_or(|own| !own.writes.contains(it));
            state.writes.extend(
                footprint.seen_writes.into_iter().filter(|it| !is_vendored(&it.file.path) && is_its_own(it)),
            );
            // Each object has its own, and one that tests share is itself a variable.
            let is_an_objects = |it: &ItemRef| it.kind == Kind::Member && !it.has_token("static");
            let fields = state.reads.iter().flat_map(members).filter(is_an_objects);
            let fields: FxHashSet<_> = fields.map(|it| format!("`{}`", it.word())).collect();
            state.changes.retain(|change| !fields.contains(&change.what));
            state.writes.retain(|it| !is_an_objects(it));
            if !state.changes.is_empty() {
                let reset = self.reset_for(test);
                state.changes.retain(|change| !reset.contains(change));
            }
            Rc::new(state)
        })
    }

    /// Where references do not tell a read from a write, to name what keeps state counts as both.
    fn without_a_walk(&self, test: &ItemRef) -> TestState {
        let is_beside = |item: &ItemRef| paths::folder(&item.file.path) == paths::folder(&test.file.path);
        let reads = self.named_by(std::slice::from_ref(test), is_beside);
        let writes = reads.iter().filter(|item| self.values().nature(item).keeps_state).cloned().collect();
        TestState { writes, ..self.of_code(reads) }
    }

    /// Of all that the tests name at any remove. It errs toward more than each of them has, and is far quicker.
    pub fn of_all(&self, tests: &[ItemRef]) -> TestState {
        self.of_code(self.named_by(tests, |_| true))
    }

    fn named_by(&self, tests: &[ItemRef], is_followed: impl Fn(&ItemRef) -> bool) -> FxHashSet<ItemRef> {
        let (mut reads, mut pending) = (FxHashSet::default(), tests.to_vec());
        // Where a method is no part of its type's item, it is sought by each name that is asked of any value.
        let (mut unasked, mut methods) = (FxHashMap::<String, Vec<ItemRef>>::default(), FxHashSet::default());
        while let Some(item) = pending.pop() {
            if !reads.insert(item.clone()) || !is_followed(&item) {
                continue;
            }
            for part in parts(&item) {
                pending.extend(
                    self.values().meanings(&part).iter().flatten().filter_map(Binding::item).map(holder),
                );
            }
            pending.extend(self.storers_of(&item).iter().cloned());
            if item.file.profile.start_up.schedule == Schedule::OnFirstUse {
                pending.extend(item.container().into_iter().chain(members(&item).filter(is_a_step)));
            }
            if item.file.profile.start_up.schedule == Schedule::WhenLinked {
                let blind = item.blind_calls.iter().filter_map(|call| call.method.as_ref());
                let asked = blind.chain(item.references.iter().flat_map(|used| used.rest()));
                for word in asked.filter(|word| methods.insert((*word).clone())) {
                    pending.extend(unasked.remove(word).unwrap_or_default());
                }
                let apart = (item.kind == Kind::Type).then(|| self.values().methods_in_its_folder(&item));
                for member in members(&item).chain(apart.unwrap_or_default().iter().cloned()) {
                    let is_implicit = (member.file.profile.start_up.trigger)(&member).is_some();
                    match is_implicit || methods.contains(member.word()) {
                        true => pending.push(member),
                        false => unasked.entry(member.word().to_owned()).or_default().push(member),
                    }
                }
            }
        }
        reads
    }
}
