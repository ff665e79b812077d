//! Go.

mod acquaintance;
mod constructs;
mod declarations;
mod effects;
mod embeds;
mod failures;
mod faults;
mod flow;
mod generators;
mod grammar;
mod handling;
mod hashes;
mod layout;
mod lexer;
mod literals;
mod locals;
mod members;
mod names;
mod native;
mod needs;
mod outliner;
mod packages;
mod platforms;
mod recovery;
mod reflection;
mod renaming;
mod resolver;
mod respelling;
mod shapes;
mod spelling;
mod summary;
mod testing;
mod type_formats;

use crate::prover::model::{Family, Naming, Overrides, PassingOn, Privacy, Profile, Rehoming, Unit};
use crate::prover::project::go::is_test;
use crate::prover::resolve::Language;

pub static LANGUAGE: Language = Language {
    profiles: &[&GO],
    resolver: |side, changed| Box::new(resolver::GoResolver::new(side, changed)),
    forms: None,
    import_line: None,
};

const GO: Profile = Profile {
    name: "Go",
    family: Family::Go,
    endings: &["go"],
    kin: &[],
    interpreter: None,
    outline: outliner::outline,
    formatted: respelling::pieces,
    extraction: Some(&constructs::EXTRACTION),
    summarise: summary::summarise,
    reads_alike: |_, _| true,
    is_index: |_| false,
    is_entry_point: is_test,
    reveals_place: |_| false,
    may_be_supplied: |_| false,
    separator: ".",
    has_dotted_names: true,
    names_files_after_types: false,
    hides_values_with_their_type: false,
    unit: Unit::Folder,
    // The files of a package share their names.
    naming: Naming::Freely,
    privacy: Privacy::FirstLetter,
    rehoming: Rehoming::Nowhere,
    overrides: Overrides::Guessed,
    passing_on: PassingOn::None,
    headers: None,
    embeds_files: true,
    start_up: effects::START_UP,
    lets_others_assign: false,
    has_detachable_methods: false,
    may_be_absent: |_| false,
    is_not_everywhere: |_| false,
};
