//! Guesses what happened. Nothing here is trusted: the checker judges each guess.

mod lexemes;
mod pairing;
mod pairs;
mod renames;

pub use pairing::{Latitude, Pairing, propose};
pub use pairs::Pairs;
pub use renames::{Rewrite, Texts, propose_renames};
