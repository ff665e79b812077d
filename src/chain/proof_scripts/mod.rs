//! The proof folder, its scripts, and the cache of their passes.

pub mod cache;
pub mod fingerprint;
pub mod folder;
pub mod script;
