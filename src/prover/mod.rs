//! The built-in prover: decides from git objects alone whether a commit is a pure refactoring.
//!
//! It checks nothing out, and runs none of the author's code.
#![deny(
    clippy::indexing_slicing,
    clippy::string_slice,
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic
)]

mod check;
mod comments;
mod fault;
pub mod findings;
mod front;
pub mod kinds;
mod limits;
mod model;
mod paths;
pub mod probe;
mod project;
mod propose;
mod prove;
pub mod reading;
mod renames;
mod resolve;
pub mod split;
mod steps;
mod tree;
mod words;

pub use check::Judgement;
pub use prove::Prover;
