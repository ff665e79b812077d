//! Rust.

mod attributes;
mod constructs;
mod effects;
mod includes;
mod lexer;
mod library;
mod macro_code;
mod methods;
mod optional;
mod outline;
mod parameters;
mod resolve;
mod respelling;
mod summary;
mod syntax;
mod use_trees;

use crate::prover::model::{
    Family, Mention, Namespace, Naming, Overrides, PassingOn, Privacy, Profile, Rehoming, Unit,
};
use crate::prover::paths;
use crate::prover::resolve::Language;

pub static LANGUAGE: Language = Language {
    profiles: &[&RUST],
    resolver: |side, changed| Box::new(resolve::Program::new(side, changed)),
    forms: None,
    import_line: None,
};

const RUST: Profile = Profile {
    name: "Rust",
    family: Family::Rust,
    endings: &["rs"],
    kin: &[],
    interpreter: None,
    outline: outline::outline,
    formatted: respelling::pieces,
    extraction: Some(&constructs::EXTRACTION),
    summarise: summary::summarise,
    reads_alike: |_, _| true,
    is_index: |path| matches!(paths::name(path), "mod.rs" | "lib.rs" | "main.rs"),
    is_entry_point: |_| false,
    reveals_place: |used| {
        used.namespace == Namespace::Macro && matches!(used.last(), "module_path" | "file" | "line" | "env")
    },
    may_be_supplied: |used| used.mention == Mention::Name && !library::is_predefined(used.first()),
    separator: "::",
    has_dotted_names: false,
    names_files_after_types: false,
    hides_values_with_their_type: true,
    unit: Unit::File,
    naming: Naming::Freely,
    privacy: Privacy::Declared,
    rehoming: Rehoming::Nowhere,
    overrides: Overrides::Guessed,
    passing_on: PassingOn::Exposed,
    headers: None,
    embeds_files: true,
    start_up: effects::START_UP,
    lets_others_assign: false,
    has_detachable_methods: false,
    may_be_absent: |_| false,
    is_not_everywhere: |_| false,
};
