//! A module for each language: facts, and none of the steps.

mod c;
mod go;
mod java;
mod javascript;
mod python;
mod rust;
mod walker;

use super::language::Language;

static ALL: &[&dyn Language] = &[
    &python::Python,
    &c::C,
    &go::Go,
    &rust::Rust,
    &java::Java,
    &javascript::JAVASCRIPT,
    &javascript::TYPESCRIPT,
    &javascript::TSX,
];

pub fn of(path: &str) -> Option<&'static dyn Language> {
    all().find(|language| language.claims(path))
}

pub fn all() -> impl Iterator<Item = &'static dyn Language> {
    ALL.iter().copied()
}
