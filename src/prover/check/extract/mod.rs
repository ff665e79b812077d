//! `extract`: a block or an expression becomes a function, a constant or a variable, or the reverse.
//!
//! Both directions are one check. One side has a helper, and the other is flat. With each use of the helper
//! replaced by what it stands for, the two items must be equal ([`matching`]), each replacement must keep the
//! meaning ([`rules`]), each name must lead where it led ([`context`]), and nothing else may reach the helper.

mod borrows;
mod context;
mod edge;
mod exceptions;
mod exits;
mod finalisers;
mod flow;
mod helper;
pub(super) mod ledger;
mod legality;
mod matching;
mod order;
mod prose;
mod receivers;
mod rules;
mod search;
mod settling;
mod sites;
mod tree;
mod types;
mod values;
mod variables;
