//! Turns a branch into a chain.

pub mod plan;
pub mod stack;
