//! `git verify-chain`: proves which commits of a branch only move code.

mod chain;
mod cli;
mod commands;
mod error;
mod files;
mod git;
mod landing;
mod policy;
mod prover;
mod report;
mod review;
mod run;
mod study;
mod text;

use std::process::ExitCode;

use cli::parse::Invocation;
use commands::Outcome;
use error::Error;

fn main() -> ExitCode {
    match Invocation::parse(std::env::args_os().skip(1)).and_then(|invocation| commands::run(&invocation)) {
        Ok(Outcome::Holds) => ExitCode::SUCCESS,
        Ok(Outcome::DoesNotHold) => ExitCode::from(1),
        Err(error) => {
            report::console::say_error(&error);
            if let Error::Interrupted { signal } = error {
                // Dying of the signal is what makes a calling shell stop too.
                let _ = signal_hook::low_level::emulate_default_handler(signal);
            }
            ExitCode::from(2)
        }
    }
}
