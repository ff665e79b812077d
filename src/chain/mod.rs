//! The chain: which commits it has, what each declares, and the verdict on each.

mod advice;
pub mod base;
mod builtin;
mod cache;
mod fingerprint;
pub mod folder;
pub mod label;
pub mod proofs;
pub mod push;
pub mod range;
mod rules;
pub mod ruling;
pub mod script;
pub mod scripted;
mod trailer;
pub mod trial;
pub mod verdict;
pub mod verify;
pub mod word;
