//! Drives the real binary on real repositories. One test program keeps linking quick.

mod cache;
mod cases;
mod ci;
mod command_line;
mod contract;
mod generated;
mod history;
mod hook;
mod manual;
mod processes;
mod prover;
mod repositories;
mod support;
mod untrusted_text;
