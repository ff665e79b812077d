//! The chain: which commits it has, what each declares, and the verdict on each.

pub mod base;
mod builtin;
mod cache;
mod fingerprint;
mod folder;
mod proofs;
pub mod push;
pub mod range;
mod script;
pub mod verdict;
pub mod verify;
pub mod word;
