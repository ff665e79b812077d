//! What one step of start-up can touch. A step is an item that is evaluated when its file or class loads.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::prover::model::{Activity, File, ItemRef, Schedule, Timing};
use crate::prover::paths::TreePath;

/// What a step does to the world outside the repository, from the least to the most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Contact {
    #[default]
    None,
    Reads,
    /// It calls an outside package for a value.
    Asks,
    /// It may stop the program, and does nothing else that can be seen.
    Checks,
    Registers,
    Changes,
}

/// A point in a file that loading must have passed.
#[derive(Clone)]
pub struct Need {
    pub offset: usize,
    pub name: String,
    /// The step names it itself, as opposed to something that the step may call.
    pub is_direct: bool,
}

#[derive(Default)]
pub struct Footprint {
    /// Every definition that it uses, by its [`holder`].
    pub reads: FxHashSet<ItemRef>,
    pub writes: FxHashSet<ItemRef>,
    /// It binds another module's name anew, which each importer of that name may or may not see.
    pub rebinds: FxHashSet<ItemRef>,
    pub contact: Contact,
    /// What it uses that gives it that contact.
    pub cause: String,
    pub needs: FxHashMap<TreePath, Vec<Need>>,
    /// The files that an import inside a function of it loads.
    pub late_loads: FxHashSet<TreePath>,
}

impl Footprint {
    pub fn touch(&mut self, contact: Contact, cause: &str) {
        if contact > self.contact {
            (self.contact, self.cause) = (contact, cause.to_owned());
        }
    }

    pub fn has_effects(&self) -> bool {
        self.contact >= Contact::Registers || !self.writes.is_empty()
    }

    /// "may change `TABLE`", for a step that has effects.
    pub fn describe_effect(&self) -> String {
        match self.writes.iter().map(ItemRef::full_name).min() {
            Some(name) if self.contact < Contact::Registers => format!("may change `{name}`"),
            _ if self.cause.is_empty() => "may have an effect".to_owned(),
            _ => format!("may have an effect through `{}`", self.cause),
        }
    }
}

fn schedule(file: &File) -> Schedule {
    file.profile.start_up.schedule
}

/// The item that is set up as a whole with this one: a class runs its members, unless each is a step.
pub fn holder(item: &ItemRef) -> ItemRef {
    match schedule(&item.file) {
        Schedule::OnImport => item.file.item(item.file.outermost(item.id)),
        _ => item.clone(),
    }
}

/// A step, and the members that run with it.
pub fn parts(step: &ItemRef) -> impl Iterator<Item = ItemRef> {
    let members = step.file.inside(step.id).take_while(|_| schedule(&step.file) == Schedule::OnImport);
    [step.id].into_iter().chain(members).map(|id| step.file.item(id))
}

pub fn is_a_step(item: &ItemRef) -> bool {
    let is_evaluated = |part: ItemRef| {
        part.activity > Activity::Inert
            || part.references.iter().any(|used| used.timing == Timing::Load)
            || (part.is_variable && schedule(&part.file) == Schedule::OnFirstUse)
    };
    schedule(&item.file) != Schedule::Never
        && item.role.is_code()
        && holder(item) == *item
        && parts(item).any(is_evaluated)
}

pub fn steps(file: &Rc<File>) -> impl Iterator<Item = ItemRef> {
    file.all_items().filter(is_a_step)
}
