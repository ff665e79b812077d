//! What renames need to know of values, in a language where any of them can be asked for any member.
//!
//! A front end makes a [`Sketch`] of each file. The rest is shared: what a value may be, which classes go together,
//! and what may look at a thing's names.

mod exposure;
mod holders;
mod members;
mod modules;
mod reach;
mod sketch;
mod spellings;
mod tree;
mod types;

pub use exposure::Target;
pub use holders::module_word;
pub use members::agreed;
pub use sketch::{Access, Call, Class, Function, Loose, Make, Member, Probe, Sight, Sketch, Value};
pub use tree::{ClassRef, Dialect, FunctionRef, Known, Memo, Objects, place};
pub use types::Type;
