//! How Java sources are built: packages, source sets, Maven and Gradle modules, and module descriptors.
#![deny(
    clippy::indexing_slicing,
    clippy::string_slice,
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic
)]

mod descriptor;
mod gradle;
pub mod lexer;
mod maven;
mod packages;
mod sight;
mod units;

pub use packages::KIN;
pub use sight::{Project, Sighting};
