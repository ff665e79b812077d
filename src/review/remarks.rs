//! Residue that no diff shows, and notes, each said once.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use crate::prover::findings::{Cause, Residue};
use crate::text;

/// All the residue of one cause.
pub struct Remark {
    pub cause: Cause,
    /// Those that say the same of different things are together, the largest group first.
    pub groups: Vec<Vec<Residue>>,
}

impl Remark {
    pub fn residue(&self) -> impl Iterator<Item = &Residue> {
        self.groups.iter().flatten()
    }

    pub fn what_may_break(&self) -> &'static str {
        match self.cause {
            Cause::MissedUse => "a use that kept an old name may now fail, or mean something else",
            Cause::Names => "a name may now lead to something else, or to nothing",
            Cause::StartUp => "other code may run at start-up, or in another order",
            Cause::Spelling => "a string, script or setting may still point at an old name or place",
            Cause::Context => "code is built, checked or tested under other conditions than it was",
            Cause::Rename => "something may depend on a name that changed or went",
            Cause::Build => "the commit may not compile; a passing build settles this",
            Cause::Other => "something changed that a diff does not show",
        }
    }
}

/// A message without its names, paths and numbers.
fn shape(message: &str) -> String {
    static PARTICULARS: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(r"^(cannot be decided: )?(this [a-z]+ |[a-z ]+?`[^`]*`)|`[^`]*`|\S*\w[./]\w\S*|\d+")
    });
    PARTICULARS.replace_all(message, "").split_whitespace().join(" ")
}

fn alike<T>(items: impl IntoIterator<Item = T>, key: impl Fn(&T) -> String) -> Vec<Vec<T>> {
    let groups = items.into_iter().into_group_map_by(key).into_iter();
    let sorted = groups.sorted_by(|(one, own), (other, others)| (others.len(), one).cmp(&(own.len(), other)));
    sorted.map(|(_, group)| group).collect()
}

pub fn of(residue: impl Iterator<Item = Residue>) -> Vec<Remark> {
    let cause = |residue: &Residue| match residue.missed_by {
        Some(_) => Cause::MissedUse,
        None if residue.needs_build => Cause::Build,
        None => residue.cause,
    };
    let key = |residue: &Residue| {
        residue.missed_by.as_ref().map_or_else(|| shape(&residue.reason), |change| change.join(" "))
    };
    let by_cause =
        residue.sorted().dedup().into_group_map_by(cause).into_iter().sorted_by_key(|(cause, _)| *cause);
    by_cause.map(|(cause, residue)| Remark { cause, groups: alike(residue, key) }).collect()
}

pub fn of_notes(notes: &[String]) -> Vec<Vec<String>> {
    alike(notes.iter().cloned(), |note| shape(note))
}
