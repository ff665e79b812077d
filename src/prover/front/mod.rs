//! A folder for each language: it turns bytes into a summary and an outline, and says what names mean.

mod c;
mod format;
mod go;
mod java;
mod javascript;
mod lowering;
mod objects;
mod python;
mod rust;
mod syntax;
mod trees;
mod walker;
mod writer;

use super::model::{Family, Profile};
use super::resolve::Language;

pub fn language(family: Family) -> &'static Language {
    match family {
        Family::C => &c::LANGUAGE,
        Family::Go => &go::LANGUAGE,
        Family::Java => &java::LANGUAGE,
        Family::JavaScript => &javascript::LANGUAGE,
        Family::Python => &python::LANGUAGE,
        Family::Rust => &rust::LANGUAGE,
    }
}

pub fn profiles() -> Vec<&'static Profile> {
    let families = [Family::Python, Family::C, Family::Go, Family::Rust, Family::Java, Family::JavaScript];
    families.into_iter().flat_map(|family| language(family).profiles).copied().collect()
}
