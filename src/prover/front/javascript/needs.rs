//! The kinds of thing that an item can rely on.

use crate::prover::model::facts::JavaScriptFact;
use crate::prover::model::{Binding, ItemRef, Resolution};

pub fn need(fact: JavaScriptFact) -> Binding {
    Binding::within_reach(fact, true)
}

/// A file, which may be renamed. `role` tells a reader why it matters.
pub fn place_as(path: &str, role: &str) -> Binding {
    Binding::to(Resolution::Module { path: path.into(), name: format!("{path} ({role})") }, &[])
}

pub fn definition(item: ItemRef) -> Binding {
    Binding::to(Resolution::Definition(item), &[])
}
