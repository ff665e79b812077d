//! What strings, scripts, configuration and documents spell, and what the text around that says of it.

mod built;
mod conventions;
mod leads;
mod lexemes;
mod lists;
mod media;
mod phrases;

pub use built::{Built, Paths, may_build_paths};
pub use conventions::{is_found_by_name, is_numbered, is_order_free};
pub use leads::Evidence;
pub use lists::lists_in;
pub use media::Medium;
pub use phrases::{Base, Passage, Phrase};
