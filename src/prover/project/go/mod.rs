//! Go's modules and workspaces: which folder an import path means, and when a file is built.

mod files;
mod gopath;
mod imports;
mod manifest;
mod modules;
mod standard;

pub use files::{
    WORKSPACE, constraint, has_sources, is_ignored, is_own, is_test, name_conditions, native_files,
    systems_of, vendoring,
};
pub use imports::{Link, Package, Project};
