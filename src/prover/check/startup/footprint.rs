//! What one step of start-up can touch. A step is an item that is evaluated when its file or class loads.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::prover::model::{Activity, File, ItemRef, Schedule, Timing};
use crate::prover::paths::TreePath;

/// What a step does to the world outside the repository, from the least to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Contact {
    /// It takes something of an outside library, and calls nothing there.
    Names,
    Reads,
    /// It calls an outside package for a value.
    Asks,
    /// It may stop the program, and does nothing else that can be seen.
    Checks,
    Registers,
    Prints,
    /// It tells an outside package to do something.
    Tells,
    /// It may change anything, such as the environment, on which any package can depend.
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

#[derive(Clone, Default)]
pub struct Footprint {
    /// Every definition that it uses, by its [`holder`].
    pub reads: FxHashSet<ItemRef>,
    /// Those that it only names in annotations.
    pub annotations: FxHashSet<ItemRef>,
    pub writes: FxHashSet<ItemRef>,
    /// Those of them that some code in sight may change, as opposed to a call of something unknown.
    pub seen_writes: FxHashSet<ItemRef>,
    /// The names that it binds anew, and whether each is another module's, whose importers may not see that.
    pub rebinds: FxHashMap<ItemRef, bool>,
    /// Each with something that it uses which gives it that contact.
    pub contacts: BTreeMap<Contact, String>,
    /// The outside packages whose names it uses.
    pub packages: BTreeSet<String>,
    /// Those in which it may bind a name anew.
    pub patched: BTreeSet<String>,
    /// The values in which it may find a function to call, whoever put that there.
    pub dispatchers: FxHashSet<ItemRef>,
    /// It calls a method that nothing defines, which a patch of the language's own values may supply.
    pub may_need_a_patch: bool,
    pub patches_the_language: bool,
    pub waits: bool,
    /// It calls too much to be followed, so it may read and write more than is listed.
    pub is_cut_short: bool,
    pub needs: FxHashMap<TreePath, Vec<Need>>,
    /// The files that an import inside a function of it loads.
    pub late_loads: FxHashSet<TreePath>,
}

impl Footprint {
    pub fn of_unknown_code() -> Self {
        Self { contacts: [(Contact::Changes, String::new())].into(), ..Self::default() }
    }

    pub fn touch(&mut self, contact: Contact, cause: &str) {
        self.contacts.entry(contact).or_insert_with(|| cause.to_owned());
    }

    /// Takes in what a function that it may call does.
    pub fn include(&mut self, other: &Self) {
        self.reads.extend(other.reads.iter().cloned());
        self.is_cut_short |= other.is_cut_short;
        self.writes.extend(other.writes.iter().cloned());
        other.contacts.iter().for_each(|(contact, cause)| self.touch(*contact, cause));
        for (path, needs) in &other.needs {
            let indirect = needs.iter().map(|need| Need { is_direct: false, ..need.clone() });
            self.needs.entry(path.clone()).or_default().extend(indirect);
        }
    }

    pub fn has(&self, contact: Contact) -> bool {
        self.contacts.contains_key(&contact)
    }

    /// The cause of its strongest contact, if that is `least` or more.
    pub fn reaches(&self, least: Contact) -> Option<&str> {
        self.contacts.range(least..).next_back().map(|(_, cause)| cause.as_str())
    }

    /// What it reads of the clock or the environment.
    pub fn passing_value(&self) -> Option<&str> {
        let read = self.contacts.get(&Contact::Reads).map(String::as_str);
        read.filter(|name| says!(name.as_bytes(), r"(?i-u)env|date|time|now"))
    }

    /// "may change `TABLE`", for a step that has effects.
    pub fn describe_effect(&self) -> String {
        match (self.reaches(Contact::Registers), self.writes.iter().map(ItemRef::full_name).min()) {
            (Some(""), _) => "may have an effect".to_owned(),
            (Some(cause), _) => format!("may have an effect through `{cause}`"),
            (None, Some(name)) => format!("may change `{name}`"),
            (None, None) if !self.has(Contact::Checks) => "may declare a test or a hook".to_owned(),
            (None, None) => "may stop the program".to_owned(),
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
            || (part.is_variable
                && matches!(schedule(&part.file), Schedule::OnFirstUse | Schedule::WhenLinked))
    };
    schedule(&item.file) != Schedule::Never
        && item.role.is_code()
        && holder(item) == *item
        && parts(item).any(is_evaluated)
}

pub fn steps(file: &Rc<File>) -> impl Iterator<Item = ItemRef> {
    file.all_items().filter(is_a_step)
}
