//! What a class needs if its objects, or its `Class`, get to where no type says what they are. From there they may
//! get to any code that takes anything. That is dear to work out, so it waits until a commit changes such a need.

use itertools::Itertools;

use super::classes::{direct_members, home, package_of, qualified_name};
use super::renaming::{Holders, JavaRenaming};
use super::world::{Question, World};
use crate::prover::model::facts::JavaFact;
use crate::prover::model::{Access, Anchor, Binding, Fact, ItemRef, Kind, Meaning, Resolution, Role};
use crate::prover::paths::{self, TreePath};

impl World<'_> {
    pub fn needs_at_large(&self, item: &ItemRef) -> Meaning {
        if !self.changed.contains(&item.file.path) {
            return Meaning::new();
        }
        let owner = item.container().filter(|_| item.role == Role::Standalone);
        let mut needs = Vec::from_iter(owner.map(|class| home(&class, Anchor::AtLarge, true)));
        if item.kind == Kind::Type {
            let package = package_of(&item.file);
            let is_beside =
                |asker: &&TreePath| self.side.summary(asker).is_some_and(|it| it.package == package);
            let is_within_its_package =
                |own: &ItemRef| matches!(own.access(), Access::Package | Access::Protected);
            let has_any = item.access() != Access::Public
                || direct_members(item).any(|it| it.role.is_code() && is_within_its_package(&it));
            let askers = self.open_requests(Question::Access).filter(|_| has_any).map(|it| &it.asker);
            let neighbours = askers.unique().filter(is_beside);
            let access = neighbours.map(|asker| JavaFact::ReflectedBy(paths::stem(asker).to_owned()));
            let facts = access.chain([JavaFact::KnownAs(qualified_name(item))]);
            let need = |fact| Binding { anchor: Some(Anchor::AtLarge), ..Binding::within_reach(fact, true) };
            needs.extend(facts.map(need));
        }
        needs
    }

    fn is_at_large(&self, class: &ItemRef) -> bool {
        let find = || JavaRenaming::new(self).is_at_large(class, Holders::Excluded);
        *self.known.at_large.borrow_mut().entry(class.clone()).or_insert_with(find)
    }

    /// What may see the name of a class.
    fn reader_of_the_name_of(&self, class: &ItemRef) -> Option<String> {
        (!self.project.is_among_tests(&class.file.path)).then_some(())?;
        let values = JavaRenaming::new(self);
        let asker = || {
            let Some(site) = values.declaration_of_class(class) else {
                return Some("code that spells it does not parse".to_owned());
            };
            Some(format!("the code at {} may show that", values.shower_of_the_name(site)?.place()))
        };
        let is_taken_apart =
            || self.serialisers().of_any_class && values.is_at_large(class, Holders::Included);
        let is_streamed =
            || self.serialisers().of_serialisable_ones && (values.is_held(class) || self.is_at_large(class));
        let is_written = || self.is_serialisable(class) && (is_streamed() || values.is_lent(class));
        let printer = || {
            let place = values.printer_of_the_name(values.declaration_of_class(class)?)?.place();
            Some(format!("it has no `toString`, and the code at {place} lets that show"))
        };
        asker()
            .or_else(printer)
            .or_else(|| is_taken_apart().then(|| "a serialiser may write that".to_owned()))
            .or_else(|| {
                is_written().then(|| "it is serialisable, and a stream or a library may get it".to_owned())
            })
    }

    /// `None` if it is one of those needs, and nothing can tell that the item lost or gained it.
    pub fn weigh_need(&self, item: &ItemRef, need: &Binding) -> Option<Binding> {
        let matters = match &need.target {
            _ if need.anchor != Some(Anchor::AtLarge) => true,
            Resolution::Definition(class) => {
                self.open_requests(Question::Members(item.kind)).next().is_some() && self.is_at_large(class)
            }
            Resolution::Need(Fact::Java(JavaFact::KnownAs(name))) => {
                let reader = self.reader_of_the_name_of(item)?;
                return Some(Binding::within_reach(JavaFact::SeenAs(name.clone(), reader), true));
            }
            _ => self.is_at_large(item),
        };
        matters.then(|| need.clone())
    }
}
