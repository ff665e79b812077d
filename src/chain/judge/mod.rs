//! Gives each commit of a chain its verdict. `verifier` calls the others in turn.

pub mod advice;
mod by_policy;
mod by_prover;
mod by_script;
pub mod classify;
mod merges;
pub mod options;
pub mod verifier;
