//! Doing work in parallel, and running other people's programs without trusting them to behave.

pub mod child;
pub mod interrupt;
mod output;
pub mod pool;
pub mod python;
pub mod scratch;
