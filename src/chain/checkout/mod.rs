//! Work that needs a checkout of a commit.

pub mod build;
mod replay;
pub mod runner;
pub mod trial;
