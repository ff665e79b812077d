//! Reconciling what was approved with what landed, and landing a chain through that gate.

pub mod claim;
pub mod journal;
pub mod land;
mod patch;
pub mod reconcile;
mod teardown;
