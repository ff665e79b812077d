//! Python.

mod annotations;
mod askers;
mod borrowing;
mod classify;
mod constructs;
mod context;
mod dependency;
mod directives;
mod doctests;
mod effects;
mod export_list;
mod forms;
mod handling;
mod hoisting;
mod import_statements;
mod imports;
mod layout;
mod legacy;
mod library;
mod lookup;
mod module_name;
mod name_order;
mod origins;
mod outliner;
mod plan;
mod planned;
mod purposes;
mod recovery;
mod references;
mod reflection;
mod reloading;
mod renaming;
mod resolver;
mod respelling;
mod scopes;
mod scripts;
mod settle;
mod shapes;
mod source_text;
mod stored;
mod strings;
mod summary;
mod syntax;
mod test_places;
mod testing;
mod tokens;

use crate::prover::model::{Family, Naming, Overrides, PassingOn, Privacy, Profile, Rehoming, Unit};
use crate::prover::paths;
use crate::prover::project::python::is_test;
use crate::prover::resolve::Language;

pub static LANGUAGE: Language = Language {
    profiles: &[&PYTHON],
    resolver: |side, changed| Box::new(resolver::PythonResolver::new(side, changed)),
    forms: Some(forms::apply),
    import_line: Some(|module, name| format!("from {module} import {name}\n")),
};

const PYTHON: Profile = Profile {
    name: "Python",
    family: Family::Python,
    endings: &["py", "pyi"],
    kin: &["pyw", "pyx", "pxd", "ipynb"],
    interpreter: Some("python"),
    outline: |source| outliner::outline(&source, &plan::Plan::default()),
    formatted: respelling::pieces,
    extraction: Some(&constructs::EXTRACTION),
    summarise: summary::summarise,
    reads_alike: |_, _| true,
    is_index: |path| paths::stem(path) == "__init__",
    is_entry_point: is_test,
    reveals_place: |used| {
        matches!(
            used.first(),
            "__name__"
                | "__file__"
                | "__package__"
                | "__path__"
                | "__spec__"
                | "__doc__"
                | "globals"
                | "eval"
                | "exec"
        )
    },
    may_be_supplied: |_| false,
    separator: ".",
    has_dotted_names: true,
    names_files_after_types: false,
    hides_values_with_their_type: false,
    unit: Unit::File,
    naming: Naming::ByImport,
    privacy: Privacy::LeadingUnderscore,
    rehoming: Rehoming::Anywhere,
    overrides: Overrides::Guessed,
    passing_on: PassingOn::All,
    headers: None,
    embeds_files: false,
    start_up: effects::START_UP,
    lets_others_assign: true,
    has_detachable_methods: false,
    may_be_absent: dependency::may_be_absent,
    is_not_everywhere: dependency::is_not_everywhere,
};
