//! What a macro that is called outside any function makes of the program's start.

use bstr::ByteSlice;

use super::values::Values;
use crate::prover::model::{Binding, Handling, ItemRef, Kind, Reference};

/// The attributes and pragmas that have code run, or lined up, without a call.
const STARTERS: [&str; 6] = ["constructor", "destructor", "section", "allocate", "pragma", "Pragma"];

pub enum Expansion {
    /// It has one of those.
    Starts,
    /// All of it is in sight, and it has none.
    Defines,
}

pub fn expansion(values: &Values, step: &ItemRef) -> Option<Expansion> {
    let meanings = (step.kind == Kind::MacroCall).then(|| values.meanings(step))?;
    let found = meanings.iter().flatten().filter_map(Binding::item);
    let macros: Vec<&ItemRef> = found.filter(|item| item.kind == Kind::Macro).collect();
    let parts = || macros.iter().copied().chain([step]);
    let is_known = |used: &Reference| macros.iter().any(|known| known.has_word(used.last()));
    let is_in_sight = |used: &Reference| {
        used.handling != Handling::Called || used.last().contains(char::is_lowercase) || is_known(used)
    };
    let has_a_starter = |part: &ItemRef| {
        let mut words = part.references.iter().map(|used| used.last().trim_matches('_'));
        words.any(|word| STARTERS.contains(&word))
    };
    if parts().any(|part| has_a_starter(part) && part.bytes().contains_str("__attribute")) {
        return Some(Expansion::Starts);
    }
    let is_plain = |part: &ItemRef| part.references.iter().all(is_in_sight) && !has_a_starter(part);
    (step.references.iter().find(|used| used.handling == Handling::Called).is_some_and(is_known)
        && parts().all(is_plain))
    .then_some(Expansion::Defines)
}
