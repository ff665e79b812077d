//! The footprints of one side, each with what other steps make it do.

use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::footprint::{Contact, Footprint, holder, is_a_step, parts, steps};
use super::results::changes;
use super::values::{Memo, Values, members, remembered};
use super::walk;
use crate::git::Entry;
use crate::prover::check::world::World;
use crate::prover::model::{Access, Family, ItemRef, Kind, Reference, Schedule};
use crate::prover::paths::TreePath;
use crate::prover::project::is_vendored;
use crate::prover::words::has_word;

pub struct Footprints<'w, 'a> {
    pub values: Values<'w, 'a>,
    known: Memo<ItemRef, Footprint>,
    alone: Memo<ItemRef, Footprint>,
    stored: Memo<ItemRef, Footprint>,
    fillers: Memo<ItemRef, [ItemRef]>,
    sources: Memo<Family, [(TreePath, Entry)]>,
    spellers: Memo<(Family, String), [TreePath]>,
}

impl<'w, 'a> Footprints<'w, 'a> {
    pub fn new(world: &'w World<'a>) -> Self {
        let (known, alone, stored, fillers, sources, spellers) = Default::default();
        Self { values: Values::new(world), known, alone, stored, fillers, sources, spellers }
    }

    pub fn of(&self, step: &ItemRef) -> Rc<Footprint> {
        remembered(&self.known, step, || {
            let alone = self.alone(step);
            let is_by_class = step.file.profile.start_up.schedule == Schedule::OnFirstUse;
            let members = defined_members(step, &alone);
            if alone.dispatchers.is_empty() && !is_by_class && members.is_empty() {
                return alone;
            }
            let mut footprint = Footprint::clone(&alone);
            footprint.reads.extend(members);
            self.add_stored_functions(step, &alone, &mut footprint);
            if is_by_class {
                self.add_started_classes(step, &mut footprint);
            }
            Rc::new(footprint)
        })
    }

    pub fn alone(&self, step: &ItemRef) -> Rc<Footprint> {
        remembered(&self.alone, step, || Rc::new(walk::footprint(&self.values, step)))
    }

    /// A call through a table runs what any step has put there.
    fn add_stored_functions(&self, step: &ItemRef, alone: &Footprint, footprint: &mut Footprint) {
        let fillers = alone.dispatchers.iter().map(|table| self.fillers(table)).collect_vec();
        let homes =
            alone.dispatchers.iter().chain([step]).map(|value| &value.file).unique_by(|file| &file.path);
        let others = homes
            .flat_map(steps)
            .chain(fillers.iter().flat_map(|steps| steps.iter().cloned()))
            .unique_with_hasher(FxBuildHasher);
        let is_a_writer =
            |other: &ItemRef| other != step && !self.alone(other).writes.is_disjoint(&alone.dispatchers);
        for writer in others.filter(is_a_writer) {
            // What comes later in the caller's own file has stored nothing yet.
            if writer.file.path != step.file.path || writer.span.start < step.span.start {
                footprint.include(&remembered(&self.stored, &writer, || {
                    Rc::new(walk::stored_by(&self.values, &writer))
                }));
            }
        }
        footprint.reads.remove(step);
    }

    /// The steps of any file that may fill a table: they name it, or something that changes it.
    fn fillers(&self, table: &ItemRef) -> Rc<[ItemRef]> {
        remembered(&self.fillers, table, || {
            let (side, file) = (self.values.world.side, &table.file);
            let has_state = table.is_variable || self.values.nature(table).keeps_state;
            if !has_state {
                return [].into();
            }
            let changes_it =
                |used: &Reference| used.path.iter().any(|word| word == table.word()) && changes(file, used);
            let ways = file.all_items().filter(|item| item.references.iter().any(changes_it));
            // The steps of its own file are always looked at.
            let is_kept_to_its_file = |item: &ItemRef| {
                let is_compiled_alone =
                    matches!(file.profile.start_up.schedule, Schedule::OnFirstUse | Schedule::Unordered);
                is_compiled_alone
                    && item.access() == Access::Private
                    && item.kind != Kind::Member
                    && !file.profile.is_header(&file.path)
            };
            let named =
                ways.map(|item| holder(&item)).chain([table.clone()]).filter(|it| !is_kept_to_its_file(it));
            let words =
                named.map(|item| item.word().to_owned()).filter(|word| !word.is_empty()).collect_vec();
            let names_one = |step: &ItemRef| {
                !step.declares_tests && parts(step).any(|part| words.iter().any(|word| part.mentions(word)))
            };
            let spellers = words.iter().flat_map(|word| self.spellers(file.profile.family, word).to_vec());
            let paths = spellers.sorted().dedup().collect_vec();
            let _kept = side.outline_all(&paths);
            let files = paths.iter().filter_map(|path| side.file(path).ok());
            files.flat_map(|other| steps(&other).filter(names_one).collect_vec()).collect()
        })
    }

    fn spellers(&self, family: Family, word: &str) -> Rc<[TreePath]> {
        remembered(&self.spellers, &(family, word.to_owned()), || {
            let side = self.values.world.side;
            let sources = remembered(&self.sources, &family, || {
                let is_own = |path: &str| {
                    side.profile(path).is_some_and(|it| it.family == family) && !is_vendored(path)
                };
                let all = side.listing().unwrap_or_default().iter();
                all.filter(|(path, entry)| entry.is_regular() && is_own(path)).cloned().collect()
            });
            let has_it = |entry: &Entry| side.store.blob(entry.id).is_none_or(|text| has_word(&text, word));
            sources.iter().filter(|(_, entry)| has_it(entry)).map(|(path, _)| path.clone()).collect()
        })
    }

    /// The initialisers that run when a class starts: its own, and those of its supertypes.
    pub fn initialisers(&self, class: &ItemRef) -> Vec<ItemRef> {
        let lineage = self.values.origins(class);
        lineage
            .iter()
            .filter(|it| it.kind == Kind::Type)
            .flat_map(|it| members(it).filter(is_a_step).collect_vec())
            .collect()
    }

    /// To use another class starts it, with whatever its initialisers do beyond that class. Once one of those calls too
    /// much to be followed, so does the step.
    pub fn add_started_classes(&self, step: &ItemRef, footprint: &mut Footprint) {
        let mut seen = FxHashSet::from_iter(step.container());
        let mut pending: Vec<ItemRef> = footprint.reads.iter().cloned().collect();
        while let Some(used) = pending.pop().filter(|_| !footprint.is_cut_short) {
            let is_inlined = used.is_hoisted && used.kind == Kind::Field;
            let class = if used.kind == Kind::Type { Some(used.clone()) } else { used.container() };
            let Some(class) = class.filter(|class| !is_inlined && seen.insert(class.clone())) else {
                continue;
            };
            for initialiser in
                self.initialisers(&class).iter().filter(|it| it.container() != step.container())
            {
                let own = self.alone(initialiser);
                footprint.is_cut_short |= own.is_cut_short;
                for (contact, cause) in own.contacts.range(Contact::Registers..) {
                    footprint.touch(*contact, cause);
                }
                let is_outside = |item: &&ItemRef| item.container() != initialiser.container();
                footprint.writes.extend(own.writes.iter().filter(is_outside).cloned());
                footprint.seen_writes.extend(own.seen_writes.iter().filter(is_outside).cloned());
                // The step's own class is only half started.
                let may_differ = |read: &&ItemRef| {
                    read.container() == step.container() || (read.is_variable && is_outside(read))
                };
                footprint
                    .reads
                    .extend(own.reads.iter().filter(|read| *read != step).filter(may_differ).cloned());
                pending.extend(own.reads.iter().cloned());
            }
        }
    }
}

/// The static members that its file defines outside their class, if a step uses them or that class.
fn defined_members(step: &ItemRef, footprint: &Footprint) -> Vec<ItemRef> {
    let is_of_a_class = |read: &ItemRef| matches!(read.kind, Kind::Class | Kind::Type | Kind::Member);
    if step.file.profile.start_up.schedule != Schedule::Unordered
        || !footprint.reads.iter().any(is_of_a_class)
    {
        return Vec::new();
    }
    let is_used = |other: &ItemRef| {
        let owner = other.binds.first().and_then(|name| name.owner.as_deref()?.rsplit("::").next());
        let mut reads = footprint.reads.iter().filter(|read| is_of_a_class(read));
        owner.is_some_and(|owner| reads.any(|read| read.has_word(other.word()) || read.has_word(owner)))
    };
    steps(&step.file).filter(|other| other != step && is_used(other)).collect()
}
