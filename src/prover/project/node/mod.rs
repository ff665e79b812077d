//! Node's packages and TypeScript's configurations: which file a specifier means, and how a file is built.

pub(super) mod conventions;
mod disk;
mod entries;
mod frameworks;
mod layout;
mod output;
mod packages;
mod roles;
mod rules;
mod runners;
mod settings;
mod specifiers;

pub use frameworks::{AutoImports, is_route_export};
pub use layout::{Found, Project};
pub use rules::{Request, is_declaration_file, is_typescript};
pub use runners::test_mark;
pub use settings::Format;
