//! Python projects: what their manifests say, and which file a module name means.

mod collection;
mod habits;
mod hiding;
mod layout;
mod modules;
mod parsing;
mod pyproject;
mod selection;
mod settings;
mod setup;
mod statements;
mod trust;

pub use layout::{Module, first_name, is_test};
pub use modules::{Found, Modules, is_standard};
pub use parsing::{as_text, parse_module, span_of, too_deep};
pub use selection::Selection;
pub use trust::is_among_tests;
