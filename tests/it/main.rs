//! Drives the real binary on real repositories. One test program keeps linking quick.

mod build;
mod cache;
mod cases;
mod ci;
mod command_line;
mod contract;
mod faults;
mod generated;
mod history;
mod hook;
mod installed;
mod label;
mod land;
mod layers;
mod manual;
mod policy;
mod processes;
mod prover;
mod reconcile;
mod repositories;
mod resolution;
mod review;
mod scripted;
mod study;
mod support;
mod untrusted_text;
