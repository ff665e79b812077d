//! How Java sources are built: packages, source sets, Maven and Gradle modules, and module descriptors.

mod descriptor;
mod gradle;
pub mod lexer;
mod maven;
mod packages;
mod scanning;
mod sight;
mod units;

pub use packages::KIN;
pub use sight::{Project, Sighting};
