//! Reconciling what was approved with what landed, and landing a chain through that gate.

pub mod claim;
pub mod dropped;
pub mod fate;
mod hunk;
mod index;
pub mod journal;
pub mod land;
mod lines;
mod part;
mod patch;
mod presence;
pub mod reconcile;
mod renames;
mod teardown;
mod walk;
mod whereabouts;
mod window;
