//! The inside of `git verify-chain`. It is a library only so that the fuzzers can link to it, and
//! nothing here is a stable interface.
#![doc(hidden)]

#[macro_use]
mod text;

mod chain;
mod cli;
mod commands;
mod error;
mod files;
pub mod fuzzing;
mod git;
mod label;
mod landing;
mod policy;
mod prover;
mod push;
mod report;
mod review;
mod run;
mod study;

use std::ffi::OsString;

use cli::parse::Invocation;
pub use commands::Outcome;
pub use error::Error;

/// Runs one command line. An error has been shown when it is returned.
pub fn run(arguments: impl Iterator<Item = OsString> + 'static) -> Result<Outcome, Error> {
    let outcome = Invocation::parse(arguments).and_then(|invocation| commands::run(&invocation));
    outcome.map_err(Error::with_remedy).inspect_err(report::console::say_error)
}
