//! The chain: which commits it has, what each declares, and the verdict on each.

pub mod any_commits;
pub mod base;
pub mod checkout;
pub mod judge;
pub mod message;
pub mod method;
pub mod observer;
pub mod proof_scripts;
pub mod range;
pub mod verdict;
