//! What a class needs if its objects, or its `Class`, get to where no type says what they are. From there they may
//! get to any code that takes anything. That is dear to work out, so it waits until a commit changes such a need.

use itertools::Itertools;

use super::classes::{home, package_of};
use super::renaming::JavaRenaming;
use super::world::{Question, World};
use crate::prover::model::facts::JavaFact;
use crate::prover::model::{Binding, Fact, ItemRef, Kind, Meaning, Resolution, Role};
use crate::prover::paths::{self, TreePath};

pub const AT_LARGE: &str = "at large";

impl World<'_> {
    pub fn needs_at_large(&self, item: &ItemRef) -> Meaning {
        if !self.changed.contains(&item.file.path) {
            return Meaning::new();
        }
        let owner = item.container().filter(|_| item.role == Role::Standalone);
        let mut needs = Vec::from_iter(owner.map(|class| home(&class, AT_LARGE, true)));
        if item.kind == Kind::Type {
            let package = package_of(&item.file);
            let is_beside =
                |asker: &&TreePath| self.side.summary(asker).is_some_and(|it| it.package == package);
            let neighbours = self.askers_of_any(Question::Access).unique().filter(is_beside);
            let access = neighbours.map(|asker| JavaFact::ReflectedBy(paths::stem(asker).to_owned()));
            let facts = access.chain([JavaFact::KnownAs(format!("{package}.{}", item.full_name()))]);
            needs
                .extend(facts.map(|fact| Binding::to(Resolution::Need(fact.into()), &[AT_LARGE.to_owned()])));
        }
        needs
    }

    fn is_at_large(&self, class: &ItemRef) -> bool {
        let find = || JavaRenaming::new(self).is_at_large(class);
        *self.known.at_large.borrow_mut().entry(class.clone()).or_insert_with(find)
    }

    /// Whether it is one of those needs, and nothing can tell that the item lost or gained it.
    pub fn is_spared(&self, item: &ItemRef, need: &Binding) -> bool {
        let is_asked = |question| self.askers_of_any(question).next().is_some();
        match &need.target {
            _ if need.rest != [AT_LARGE] => false,
            Resolution::Definition(class) => {
                !(is_asked(Question::Members(item.kind)) && self.is_at_large(class))
            }
            // A test can tell what is made of its classes' names only by spelling them.
            Resolution::Need(Fact::Java(JavaFact::KnownAs(_))) => {
                let is_named =
                    (is_asked(Question::Name) || self.serialisers().of_any_class) && self.is_at_large(item);
                let is_written = || self.is_serialisable(item) && JavaRenaming::new(self).is_lent(item);
                self.project.is_among_tests(&item.file.path) || !(is_named || is_written())
            }
            _ => !self.is_at_large(item),
        }
    }
}
