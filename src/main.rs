//! `git verify-chain`: proves which commits of a branch only move code.

use std::process::ExitCode;

use git_verify_chain::{Error, Outcome};

/// It also serves tree-sitter and libgit2, which make most of the allocations.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    match git_verify_chain::run(std::env::args_os().skip(1)) {
        Ok(Outcome::Holds) => ExitCode::SUCCESS,
        Ok(Outcome::DoesNotHold) => ExitCode::from(1),
        Err(error) => {
            if let Error::Interrupted { signal } = error {
                // Dying of the signal is what makes a calling shell stop too.
                let _ = signal_hook::low_level::emulate_default_handler(signal);
            }
            ExitCode::from(2)
        }
    }
}
