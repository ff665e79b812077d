//! Drives the real binary on real repositories. One test program keeps linking quick.

mod cache;
mod command_line;
mod contract;
mod processes;
mod repositories;
mod support;
mod untrusted_text;
