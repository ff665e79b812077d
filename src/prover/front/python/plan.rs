//! How to outline one file of a commit that uses Python's special forms.

use std::collections::{BTreeMap, BTreeSet};

use crate::prover::model::{ItemId, Span};
use crate::prover::paths::TreePath;

/// A file, and an item in it.
pub type Place = (TreePath, ItemId);

/// `def f(self: T)` became a method of `T`.
pub struct Lowering {
    /// The item that defines it, in the file that has it.
    pub definition: Option<Span>,
    /// After the commit only.
    pub method: Option<Method>,
}

pub struct Method {
    pub place: Place,
    pub class: Place,
    pub class_name: String,
}

#[derive(Default)]
pub struct Plan {
    pub lowered: BTreeMap<String, Lowering>,
    /// The nested functions that the commit makes top-level ones.
    pub hoisted: Vec<(String, Span)>,
    /// The moved definitions for whose sake an annotation may gain or lose its quotes.
    pub requoted: BTreeSet<String>,
}

impl Plan {
    pub fn is_empty(&self) -> bool {
        self.lowered.is_empty() && self.hoisted.is_empty() && self.requoted.is_empty()
    }

    pub fn lowering_of(&self, item: &Span, name: &str) -> Option<&Lowering> {
        self.lowered.get(name).filter(|lowering| lowering.definition.as_ref() == Some(item))
    }
}
