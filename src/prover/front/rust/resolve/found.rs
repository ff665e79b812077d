//! What a look-up finds.

use super::modules::SiteId;
use crate::prover::model::facts::RustFact;
use crate::prover::model::{Binding, Fact, ImportRef, ItemRef, Meaning, Namespace, Resolution, Unknown};

/// The innermost module around every piece of code on the way to a name, or `None` once the way has crossed
/// from another crate. A name must be visible to it.
pub type Viewer = Option<SiteId>;

/// How sure it is that a name is there, from the most to the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    Declared,
    /// A glob of something that cannot be seen may bring it.
    Hidden,
    /// A macro call is given the name.
    InCall,
    /// The definition of a macro that is called spells it.
    InMacro,
    /// A macro is given a part of it, as a derive that makes `PlanBuilder` is.
    PartOfIt,
    /// Some macro is called there.
    AnyCall,
    Missing,
}

#[derive(Clone)]
pub struct Found {
    pub binding: Binding,
    /// The module that it is, or where its definition stands.
    pub site: Option<SiteId>,
    pub certainty: Certainty,
}

impl Found {
    pub fn new(target: Resolution) -> Self {
        let certainty = match target {
            Resolution::Missing(_) => Certainty::Missing,
            Resolution::Unknown(Unknown::Glob { .. }) => Certainty::Hidden,
            _ => Certainty::Declared,
        };
        Self { binding: Binding::to(target, &[]), site: None, certainty }
    }

    pub fn definition(item: ItemRef, site: SiteId) -> Self {
        Self { site: Some(site), ..Self::new(Resolution::Definition(item)) }
    }

    pub fn module(&self) -> Option<SiteId> {
        self.site.filter(|_| matches!(self.binding.target, Resolution::Module { .. }))
    }

    /// Nothing shows which namespaces such a name is in.
    pub fn is_outside(&self) -> bool {
        matches!(self.binding.target, Resolution::Dependency(_) | Resolution::Unknown(Unknown::Import { .. }))
    }

    pub fn with(mut self, names: &[String]) -> Self {
        match &mut self.binding.target {
            Resolution::Dependency(path) => names.iter().for_each(|name| path.extend(["::", name])),
            _ => self.binding.rest.extend_from_slice(names),
        }
        self
    }

    pub fn assuming(mut self, assumption: Option<RustFact>) -> Self {
        self.binding.assumption = assumption.map(Fact::from).or(self.binding.assumption);
        self
    }

    pub fn through(mut self, route: &[ImportRef]) -> Self {
        self.binding.route.splice(..0, route.iter().cloned());
        self
    }

    /// As found in `outer`, which is on the way.
    pub fn inside(mut self, outer: &Binding) -> Self {
        self.binding.assumption = outer.assumption.clone().or(self.binding.assumption);
        self.through(&outer.route)
    }
}

/// Keeps the surest. What a macro is given may also be what a hidden glob brings.
pub fn surest(found: &mut Vec<Found>) {
    let Some(best) = found.iter().map(|it| it.certainty).min() else { return };
    found.retain(|it| it.certainty <= if best == Certainty::Hidden { Certainty::InCall } else { best });
}

/// Each target once, by its first route.
pub fn distinct(found: impl IntoIterator<Item = Found>) -> Meaning {
    let mut kept = Meaning::new();
    for Found { binding, .. } in found {
        let is_same = |other: &&mut Binding| match (&other.target, &binding.target) {
            // One module has a name in each crate that has its file.
            (Resolution::Module { path, name }, Resolution::Module { path: own, name: own_name }) => {
                path == own && name.rsplit("::").next() == own_name.rsplit("::").next()
            }
            (target, own) => other.rest == binding.rest && target == own,
        };
        match kept.iter_mut().find(is_same) {
            Some(same) => {
                same.assumption = same.assumption.take().or(binding.assumption);
                same.are_conditions_met &= binding.are_conditions_met;
            }
            None => kept.push(binding),
        }
    }
    kept
}

/// What a `use` binds.
#[derive(Default)]
pub struct Imported {
    pub types: Vec<Found>,
    pub values: Vec<Found>,
    pub macros: Vec<Found>,
}

impl Imported {
    pub fn of(&self, namespace: Namespace) -> &[Found] {
        match namespace {
            Namespace::Value => &self.values,
            Namespace::Macro => &self.macros,
            _ => &self.types,
        }
    }
}

/// The type of what a member is asked of.
#[derive(Default)]
pub enum Receiver {
    #[default]
    Unknown,
    /// A struct, enum or union of the tree.
    Own(ItemRef),
    /// The path of a type that cannot dereference to one of the tree.
    Outside(String),
    /// `dyn`, an `impl` parameter or a type parameter. It has the methods of these traits with no import.
    Bounded(Vec<Resolution>),
}

pub fn rust_facts(facts: &[Fact]) -> impl Iterator<Item = &RustFact> {
    facts.iter().filter_map(|fact| if let Fact::Rust(fact) = fact { Some(fact) } else { None })
}

pub fn has_fact(facts: &[Fact], wanted: &RustFact) -> bool {
    rust_facts(facts).any(|fact| fact == wanted)
}

/// Whether some builds may lack what has these conditions.
pub fn is_conditional(conditions: &[Fact]) -> bool {
    rust_facts(conditions).any(|fact| matches!(fact, RustFact::Cfg { .. } | RustFact::InMacro(_)))
}

pub fn needs_test(conditions: &[Fact]) -> bool {
    rust_facts(conditions).any(|fact| matches!(fact, RustFact::Cfg { needs_test: true, .. }))
}
