//! Guesses what happened. Nothing here is trusted: the checker judges each guess.

mod pairing;
mod pairs;

pub use pairing::{Pairing, propose};
pub use pairs::Pairs;
