//! Writes the tokens of a node.

mod names;
mod state;
mod structure;

pub use names::JSX_FACTORY;
pub use state::Tokens;
