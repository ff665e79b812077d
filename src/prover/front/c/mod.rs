//! C and C++.
//!
//! Macros make ordinary files unparsable for a grammar, while the compiler sees only tokens and
//! directives. So this language has a lexer in place of one, and finds declarations by brackets.

mod bindings;
mod context;
mod copies;
mod declaration;
mod definitions;
mod directives;
mod effects;
mod extent;
mod faults;
mod files;
mod generators;
mod includes;
mod lexer;
mod library;
mod linkage;
mod locals;
mod lookup;
mod macros;
mod operands;
mod outliner;
mod outside;
mod pasting;
mod placement;
mod pragmas;
mod purposes;
mod quoting;
mod renaming;
mod resolver;
mod respelling;
mod scopes;
mod summary;
mod supplies;
mod system;
mod tokens;
mod unnamed;

use crate::prover::model::{
    Family, Headers, Namespace, Naming, Overrides, PassingOn, Privacy, Profile, Rehoming, Unit,
};
use crate::prover::resolve::Language;
use context::Dialect;
use files::{ENDINGS, KIN, is_header, is_plain_c};

pub static LANGUAGE: Language = Language {
    profiles: &[&C, &CPP],
    resolver: |side, changed| Box::new(resolver::CResolver::new(side, changed)),
    forms: None,
    import_line: None,
};

const C: Profile =
    Profile { name: "C", endings: &["c"], outline: |source| outliner::outline(&source, Dialect::C), ..CPP };

/// A header may be either, and is taken for the one in which more can happen.
const CPP: Profile = Profile {
    name: "C++",
    family: Family::C,
    endings: &ENDINGS,
    kin: &KIN,
    interpreter: None,
    outline: |source| outliner::outline(&source, Dialect::Cpp),
    formatted: respelling::pieces,
    extraction: None,
    summarise: summary::summarise,
    // A header may be read as either language, and a source file as only one.
    reads_alike: |from, to| is_header(from) || is_header(to) || is_plain_c(from) == is_plain_c(to),
    is_index: |_| false,
    // The linker takes each source file, whatever includes it.
    is_entry_point: |_| true,
    reveals_place: |used| {
        matches!(used.first(), "__FILE__" | "__FILE_NAME__" | "__BASE_FILE__" | "__LINE__" | "__COUNTER__")
    },
    may_be_supplied: |used| {
        used.namespace != Namespace::Macro
            && !used.may_be_local
            && used.path.len() == 1
            && !library::is_standard_name(used.last())
    },
    separator: "::",
    has_dotted_names: false,
    names_files_after_types: false,
    hides_values_with_their_type: false,
    unit: Unit::File,
    // Any file may declare a function for itself.
    naming: Naming::Freely,
    privacy: Privacy::Declared,
    rehoming: Rehoming::Nowhere,
    overrides: Overrides::Guessed,
    passing_on: PassingOn::All,
    headers: Some(Headers {
        is_header,
        declares: |header, used| used.namespace != Namespace::Macro && library::declares(header, &used.path),
    }),
    embeds_files: true,
    start_up: effects::START_UP,
    lets_others_assign: false,
    has_detachable_methods: false,
    may_be_absent: |_| false,
    is_not_everywhere: |_| false,
};
