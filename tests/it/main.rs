//! Drives the real binary on real repositories. One test program keeps linking quick.

mod cache;
mod ci;
mod command_line;
mod contract;
mod hook;
mod manual;
mod processes;
mod repositories;
mod support;
mod untrusted_text;
