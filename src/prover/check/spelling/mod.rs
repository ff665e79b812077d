//! The Spelling invariant: no string, script, manifest or configuration still spells a name or a path that
//! changed, and each one that was updated leads to the corresponding thing. In prose, a stale one is a note.

mod archives;
mod builds;
mod built;
mod commands;
mod cues;
mod edits;
mod heirs;
mod linking;
mod lists;
pub(super) mod memory;
mod names;
mod outsiders;
mod partial;
mod patterns;
mod places;
mod registries;
mod search;
mod shortened;
mod slots;
mod staleness;
mod substitutes;
mod units;
mod unspelled;
