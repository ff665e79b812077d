//! Why a name is not free to change.

use derive_more::Display;

/// Each completes a sentence whose subject is the name. Its text says by what, and where.
#[derive(Clone, Debug, PartialEq, Eq, Display)]
pub enum Tie {
    #[display("may be serialised or printed by {_0}")]
    Shown(String),
    #[display("may be read by reflection in {_0}")]
    Reflected(String),
    #[display("is turned into text by {_0}")]
    Stringified(String),
    #[display("is handed to {_0}, which may go by the name")]
    Registered(String),
    #[display("is a symbol for {_0}")]
    Linked(String),
    #[display("has a meaning of its own to {_0}")]
    Protocol(String),
    #[display("may belong to {_0}, which is outside the repository")]
    Inherited(String),
    #[display("is picked up by {_0}")]
    Discovered(String),
    #[display("may be passed by name in {_0}")]
    Spread(String),
    #[display("may be used or hidden by {_0}")]
    Captured(String),
}
