//! Ids and plain data. Nothing here reads git or parses a language.

mod anchor;
pub mod facts;
mod file;
mod id;
mod import;
mod item;
mod meaning;
mod outline;
mod profile;
mod purpose;
mod reference;
mod signature;
mod startup;
mod summary;
mod symbol;
mod syntax;
mod taker;
mod tie;

pub use anchor::Anchor;
pub use facts::Fact;
pub use file::{File, ImportRef, ItemRef};
pub use id::{Id, ImportId, ItemId, ScopeId, Span, SymbolId, Table};
pub use import::{Exposure, Form, Import};
pub use item::{Activity, Copying, Item, Piece, Role, Token, TokenKind, Visibility};
pub use meaning::{Binding, Meaning, Resolution, Unknown, through};
pub use outline::{Body, Outline};
pub use profile::{
    Extraction, Family, Headers, Naming, Overrides, PassingOn, Privacy, Profile, Rehoming, Unit, Written,
};
pub use purpose::Purpose;
pub use reference::{BlindCall, Handling, Mention, Reference, Timing};
pub use signature::{Declared, Signature};
pub use startup::{Conduct, MethodNames, Nature, Parts, Schedule, SharedState, StartUp, Trigger};
pub use summary::{Dependence, Load, Summary};
pub use symbol::{Access, Kind, Name, Namespace, Origin, Symbol};
pub use syntax::{Construct, Hazard, Literal, Operator, Slot, Storage, Syntax, Typing, Usage};
pub use taker::Taker;
pub use tie::Tie;
