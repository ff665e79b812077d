//! What strings, scripts, configuration and documents spell, and what the text around that says of it.

mod built;
mod company;
mod conventions;
mod leads;
mod lexemes;
mod lists;
mod media;
mod phrases;
mod products;
mod selectors;
mod treatment;

pub use built::{Built, Paths, may_build_paths};
pub use conventions::{
    SIGNS_OF_A_RUN_DOCUMENT, SIGNS_OF_A_SCRIPTS_FOLDER, asks_for_the_scripts_folder, bundle_of,
    endings_added_in, is_a_default_of_its_folder, is_a_lock_file, is_a_sample, is_found_by_name, is_numbered,
    is_order_free, is_pickled, is_read_by_a_resolver, is_read_for_its_names, lists_patterns,
    makes_a_package_of_a_group, may_list_a_folder, may_patch, may_stop_at, mocks_a_package, mocks_of,
    places_of_a_package, published_name, runs_documents, snapshots_of,
};
pub use leads::Evidence;
pub use lists::{is_a_project, is_a_whole_entry, lists_in, run_of_entries};
pub use media::Medium;
pub use phrases::{Base, Passage, Phrase};
pub use selectors::{Purpose, SIGNS_OF_A_FILTER, Selector, loads_by_name, selectors_in, test_filters_in};
