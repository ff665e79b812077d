//! Java.

mod access;
mod annotations;
mod at_large;
mod classes;
mod complaints;
mod constructs;
mod effects;
mod faults;
mod fixtures;
mod flow;
mod frameworks;
mod grammar;
mod handling;
mod imports;
mod instances;
mod introspection;
mod items;
mod jdk;
mod links;
mod lookup;
mod members;
mod outliner;
mod patterns;
mod purposes;
mod recovery;
mod reflection;
mod renaming;
mod resolver;
mod resources;
mod respelling;
mod scopes;
mod serialisation;
mod summary;
mod surroundings;
mod tokens;
mod uses;
mod world;

use crate::prover::model::{Family, Naming, Overrides, PassingOn, Privacy, Profile, Rehoming, Unit};
use crate::prover::project::java::KIN;
use crate::prover::resolve::Language;

pub static LANGUAGE: Language = Language {
    profiles: &[&PROFILE],
    resolver: |side, changed| Box::new(world::World::new(side, changed)),
    forms: None,
    import_line: None,
};

static PROFILE: Profile = Profile {
    name: "Java",
    family: Family::Java,
    endings: &["java"],
    kin: KIN,
    interpreter: None,
    outline: outliner::outline,
    formatted: respelling::pieces,
    extraction: Some(&constructs::EXTRACTION),
    summarise: summary::summarise,
    reads_alike: |_, _| true,
    is_index: |_| false,
    is_entry_point: |_| false,
    reveals_place: |used| items::LOGGER_FACTORIES.contains(&used.last()),
    may_be_supplied: |_| false,
    separator: ".",
    has_dotted_names: true,
    names_files_after_types: true,
    hides_values_with_their_type: true,
    unit: Unit::File,
    naming: Naming::Freely,
    privacy: Privacy::Declared,
    rehoming: Rehoming::Anywhere,
    overrides: Overrides::Resolved,
    passing_on: PassingOn::None,
    headers: None,
    embeds_files: true,
    start_up: effects::START_UP,
    lets_others_assign: false,
    has_detachable_methods: false,
    may_be_absent: |_| false,
    is_not_everywhere: |_| false,
};
