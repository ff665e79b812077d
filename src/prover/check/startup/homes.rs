//! Steps that run with their class or their file, at a time that its users or the build decide.

use std::collections::BTreeMap;
use std::rc::Rc;

use bstr::ByteSlice;
use itertools::Itertools;

use super::footprint::{Contact, is_a_step, steps};
use super::sides::{Event, Part, Sides};
use crate::prover::findings::{Location, Side};
use crate::prover::model::{
    Access, Activity, File, Handling, ItemId, ItemRef, Kind, Namespace, Role, Schedule, Trigger,
};
use crate::prover::paths::TreePath;

type Home = (TreePath, Option<ItemId>);

fn home(item: &ItemRef) -> Home {
    let is_by_class = item.file.profile.start_up.schedule == Schedule::OnFirstUse;
    (item.file.path.clone(), item.parent.filter(|_| is_by_class))
}

fn has_a_home(item: &ItemRef) -> bool {
    matches!(item.file.profile.start_up.schedule, Schedule::OnFirstUse | Schedule::Unordered)
}

/// Whether its value is set when the program runs, and not by the compiler.
fn is_computed(item: &ItemRef) -> bool {
    let runs = item.activity > Activity::Inert
        || item.references.iter().any(|used| used.handling == Handling::Called);
    is_a_step(item)
        && if item.file.profile.start_up.schedule == Schedule::Unordered { runs } else { !item.is_hoisted }
}

/// Whether it can matter where a file stands among those that are linked with it.
pub fn starts_in_link_order(file: &Rc<File>) -> bool {
    file.profile.start_up.schedule == Schedule::Unordered
        && !file.profile.is_header(&file.path)
        && steps(file).any(|step| is_computed(&step))
}

/// Whether a program that uses the item links its file, also when the item is `elsewhere`.
fn is_linked_anyway(item: &ItemRef, elsewhere: &ItemRef, stays: impl Fn(&ItemRef) -> bool) -> bool {
    let owner = |item: &ItemRef| item.binds.first().and_then(|name| name.owner.clone());
    let is_needed = |other: &ItemRef| {
        let is_its_constructor = other.kind != Kind::Member
            && owner(other) == owner(item)
            && (item.file.profile.start_up.trigger)(other) == Some(Trigger::Construction);
        // An object file is linked whole, with all that it needs.
        let needs_it = |user: ItemRef| {
            user.kind == Kind::Function
                && user.module == other.module
                && !["#if", "assert", "ASSERT", "template"].iter().any(|text| user.bytes().contains_str(text))
                && user.conditions.is_empty()
                && user.visibilities.first().is_some_and(|own| own.access == Access::Public && !own.is_inline)
                && user.references.iter().any(|used| {
                    used.path == [other.word()] && used.namespace != Namespace::Macro && !used.may_be_local
                })
        };
        let home = &elsewhere.file;
        other.word() == "main"
            || (other.is_variable
                && owner(other).is_none()
                && !home.profile.is_header(&home.path)
                && home.items_named(other.word()).all(|id| home.items[id].role == Role::Prototype)
                && home.all_items().any(needs_it))
            || is_its_constructor
            || (item.mentions(other.word()) && !other.has_word(item.word()))
    };
    let is_a_symbol = |other: &ItemRef| {
        other.role != Role::Prototype
            && other.access() != Access::Private
            && !matches!(other.kind, Kind::Macro | Kind::Type | Kind::Class | Kind::Alias | Kind::Constant)
            && other.parent.is_none()
    };
    item.file
        .all_items()
        .any(|other| other != *item && is_a_symbol(&other) && is_needed(&other) && stays(&other))
}

impl Sides<'_, '_> {
    pub fn check_homes(&self) {
        let checker = self.checker;
        let mut groups: BTreeMap<[Home; 2], Vec<(Event, usize)>> = BTreeMap::new();
        let mut crossings: BTreeMap<[Home; 2], (ItemRef, &ItemRef)> = BTreeMap::new();
        for before in checker.before.items().filter(|item| has_a_home(item) && item.role.is_code()) {
            let Some(after) = checker.map.items.after(&before) else { continue };
            let homes = [home(&before), home(after)];
            let has_left = match before.file.profile.start_up.schedule {
                Schedule::OnFirstUse => before.kind != Kind::Type && checker.map.changed_container(&before),
                _ => checker.map.left_its_file(&before),
            };
            if is_a_step(after) {
                groups
                    .entry(homes.clone())
                    .or_default()
                    .push((Event::Step(after.clone(), Part::Start), after.span.start));
                self.check_step(&before, after, has_left);
            }
            let can_be_used =
                !before.binds.is_empty() && before.role != Role::Prototype && before.kind != Kind::Macro;
            // A constant is copied into its users, and an object's class has started already.
            let is_inlined = before.kind == Kind::Field && !is_a_step(&before);
            if has_left && can_be_used && !is_inlined && !before.needs_an_instance {
                crossings.entry(homes).or_insert((before, after));
            }
        }
        groups.iter().for_each(|([_, (path, _)], events)| self.check_order(events, path, ""));
        crossings.values().for_each(|(before, after)| self.check_triggers(before, after));
    }

    /// What a step touches beyond its own home, if that can depend on when it runs.
    fn reach_of(&self, side: Side, step: &ItemRef, is_strict: bool) -> Option<String> {
        let footprint = self.footprints(side).of(step);
        let is_elsewhere = |other: &&ItemRef| home(other) != home(step);
        let can_differ = |other: &&ItemRef| other.is_variable || (is_strict && is_computed(other));
        if footprint.reaches(Contact::Registers).is_some()
            || footprint.writes.iter().any(|other| is_elsewhere(&other))
        {
            Some(footprint.describe_effect())
        } else if let Some(name) =
            footprint.reads.iter().filter(is_elsewhere).filter(can_differ).map(ItemRef::full_name).min()
        {
            Some(format!("uses `{name}`"))
        } else {
            footprint.reaches(Contact::Names).map(|cause| format!("depends on `{cause}`"))
        }
    }

    /// A step that changes its home runs at another time, and so may one that is parted from what it uses.
    fn check_step(&self, before: &ItemRef, after: &ItemRef, has_left: bool) {
        let refuse = |reason: String| {
            self.refuse(&Event::Step(after.clone(), Part::Start), &after.file.path, || reason)
        };
        if has_left {
            if let Some(what) =
                self.reach_of(Side::Before, before, true).or_else(|| self.reach_of(Side::After, after, true))
            {
                refuse(format!("{} is now initialised at another time, and it {what}", after.describe()));
            } else if let Some(place) = (self.early_reader(after))
                .or_else(|| self.reader_above(Side::After, after))
                .or_else(|| self.reader_above(Side::Before, before))
            {
                refuse(format!(
                    "{} is now initialised at another time, and the initialiser at {place} uses it",
                    after.describe()
                ));
            }
            return;
        }
        let footprint = self.after.of(after);
        let was_beside_it =
            |used: &&ItemRef| self.earlier(used).is_some_and(|used| home(&used) == home(before));
        let parted = footprint.reads.iter().filter(|used| home(used) != home(after)).filter(was_beside_it);
        // If the other class starts first, and starts this one on the way, this step sees it half set up.
        let starts_this_class = |step: &ItemRef| {
            let is_of_it =
                |read: &ItemRef| home(read) == home(after) || Some(read) == after.container().as_ref();
            self.after.of(step).reads.iter().any(is_of_it)
        };
        let is_in_a_cycle = |used: &ItemRef| {
            let steps = used.container().map(|class| self.after.initialisers(&class)).unwrap_or_default();
            is_computed(used) && steps.iter().any(starts_this_class)
        };
        let is_set_late = |used: &&ItemRef| match after.file.profile.start_up.schedule {
            Schedule::Unordered => is_a_step(used),
            _ => is_in_a_cycle(used),
        };
        if let Some(name) = parted.filter(is_set_late).map(ItemRef::full_name).min() {
            refuse(format!("{} uses `{name}`, which may no longer be initialised first", after.describe()));
        }
    }

    /// A step of the same home that runs first, and so finds this one's variable not yet set.
    fn reader_above(&self, side: Side, step: &ItemRef) -> Option<Location> {
        let footprints = self.footprints(side);
        let is_it =
            |used: &ItemRef| used == step || (used.role == Role::Prototype && used.has_word(step.word()));
        let uses_it = |other: &ItemRef| {
            let footprint = footprints.of(other);
            footprint.reads.iter().chain(&footprint.writes).any(is_it)
        };
        let neighbours = || step.file.all_items().filter(|other| other.parent == step.parent);
        // An enum's constant runs a constructor that it does not name, which may call the methods in its body.
        let is_used_by_each_instance = || {
            let makers = neighbours()
                .filter(|other| matches!(other.kind, Kind::Constructor | Kind::Initialiser | Kind::Field));
            makers.filter(|other| !is_a_step(other)).any(|maker| uses_it(&maker))
                || (neighbours().any(|other| other.kind == Kind::Constructor)
                    && neighbours()
                        .any(|other| other.kind == Kind::EnumConstant && other.mentions(step.word())))
        };
        let is_by_class = step.file.profile.start_up.schedule == Schedule::OnFirstUse;
        // A constant that names another is one only if that is.
        let is_set_in_turn = if is_by_class { is_a_step(step) } else { is_computed(step) };
        if !is_set_in_turn || step.binds.is_empty() {
            return None;
        }
        let mut above =
            steps(&step.file).take_while(|other| other != step).filter(|other| home(other) == home(step));
        let reader = above.find(|other| {
            uses_it(other) || (other.kind == Kind::EnumConstant && is_used_by_each_instance())
        })?;
        Some(footprints.values.world.at_item(&reader).location)
    }

    /// A step of another file that uses this one's value, where files start in no fixed order.
    fn early_reader(&self, step: &ItemRef) -> Option<Location> {
        let (world, profile) = (&self.checker.after, step.file.profile);
        let is_at_risk = profile.start_up.schedule == Schedule::Unordered
            && is_computed(step)
            && !step.binds.is_empty()
            && !profile.is_header(&step.file.path);
        let listing = world.side.listing().filter(|_| is_at_risk).unwrap_or_default();
        let is_a_user = |path: &&TreePath| {
            **path != step.file.path
                && world.profile(path).is_some_and(|other| other.family == profile.family)
                && world.side.spells(path, step.word())
        };
        let files = listing
            .iter()
            .map(|(path, _)| path)
            .filter(is_a_user)
            .filter_map(|path| world.side.file(path).ok());
        // The name leads to a declaration in some header.
        let uses_it = |other: &ItemRef| {
            !other.has_word(step.word())
                && (other.mentions(step.word())
                    || self.after.of(other).reads.iter().any(|read| read.has_word(step.word())))
        };
        let reader = files.flat_map(|file| steps(&file).collect_vec()).find(uses_it)?;
        Some(world.at_item(&reader).location)
    }

    /// To use a definition is what starts its class, or has its file linked.
    fn check_triggers(&self, before: &ItemRef, after: &ItemRef) {
        let is_by_class = after.file.profile.start_up.schedule == Schedule::OnFirstUse;
        if !is_by_class
            && [before, after]
                .iter()
                .all(|item| item.access() == Access::Private || item.file.profile.is_header(&item.file.path))
        {
            return;
        }
        for (side, item) in [(Side::Before, before), (Side::After, after)] {
            let stays = |other: &ItemRef| match side {
                Side::Before => {
                    self.checker.map.items.after(other).is_some() && !self.checker.map.left_its_file(other)
                }
                Side::After => {
                    self.earlier(other).is_some_and(|earlier| !self.checker.map.left_its_file(&earlier))
                }
            };
            if !is_by_class
                && is_linked_anyway(item, if side == Side::Before { after } else { before }, stays)
            {
                continue;
            }
            let twin = |step: &ItemRef| {
                if side == Side::Before { self.checker.map.item(step) } else { self.earlier(step) }
            };
            // To start the class on the other side was, or is, to start its base first.
            let (other_side, other) =
                if side == Side::Before { (Side::After, after) } else { (Side::Before, before) };
            if let Some((class, heir)) = item.container().zip(other.container()).filter(|_| is_by_class)
                && !class.has_token("interface")
            {
                let meanings = self.footprints(other_side).values.meanings(&heir);
                let bases = heir
                    .references
                    .iter()
                    .zip(meanings.iter())
                    .filter(|(used, _)| used.handling == Handling::Extended);
                let own = twin(&class);
                if bases
                    .flat_map(|(_, meaning)| meaning)
                    .any(|base| own.is_some() && base.item() == own.as_ref())
                {
                    continue;
                }
            }
            let other_home = home(if side == Side::Before { after } else { before });
            let neighbours = match item.container().filter(|_| is_by_class) {
                Some(class) => self.footprints(side).initialisers(&class),
                None => steps(&item.file).filter(|step| home(step) == home(item)).collect(),
            };
            // A supertype that both classes have starts either way.
            let other = if side == Side::Before { after.container() } else { before.container() };
            let opposite = if side == Side::Before { &self.after } else { &self.before };
            let shared =
                other.filter(|_| is_by_class).map(|class| opposite.initialisers(&class)).unwrap_or_default();
            let neighbours =
                neighbours.into_iter().filter(|step| twin(step).is_none_or(|twin| !shared.contains(&twin)));
            let neighbours =
                neighbours.filter(|step| !self.footprints(side).values.nature(step).starts_empty);
            let apart = neighbours.filter(|step| twin(step).is_some_and(|twin| home(&twin) != other_home));
            let matters = |step: ItemRef| {
                let footprint = self.footprints(side).of(&step);
                // It may read or fill a variable that is in its class on this side only.
                let on_the_other_side =
                    || self.reach_of(other_side, &twin(&step).filter(|_| is_by_class)?, false);
                let what = self
                    .reach_of(side, &step, false)
                    .or_else(on_the_other_side)
                    .filter(|_| is_by_class || footprint.reaches(Contact::Registers).is_some())?;
                Some((self.footprints(side).values.world.at_item(&step).location, what))
            };
            if let Some((place, what)) = apart.filter_map(matters).sorted().next() {
                let change = if side == Side::Before { "no longer causes" } else { "now causes" };
                let reason =
                    format!("to use {} {change} the initialiser at {place}, which {what}", after.describe());
                self.checker.refuse(self.checker.after.at_item(after), reason);
            }
        }
    }
}
