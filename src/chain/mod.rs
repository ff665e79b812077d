//! The chain: which commits it has, what each declares, and the verdict on each.

pub mod accepted;
pub mod advice;
pub mod base;
pub mod build;
mod builtin;
pub mod cache;
pub mod fingerprint;
pub mod folder;
pub mod label;
mod merges;
pub mod proofs;
pub mod push;
pub mod range;
mod rules;
pub mod ruling;
pub mod script;
pub mod scripted;
pub mod stack;
pub mod trailer;
pub mod trial;
pub mod verdict;
pub mod verify;
pub mod word;
