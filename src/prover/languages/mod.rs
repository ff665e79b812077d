//! A module for each language: facts, and none of the steps.

mod python;

use super::language::Language;

static ALL: &[&dyn Language] = &[&python::Python];

pub fn of(path: &str) -> Option<&'static dyn Language> {
    all().find(|language| language.claims(path))
}

pub fn all() -> impl Iterator<Item = &'static dyn Language> {
    ALL.iter().copied()
}
