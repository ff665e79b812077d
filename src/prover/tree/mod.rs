//! Reads the two trees of a commit, and keeps what is parsed from them.

mod changes;
mod snapshot;
mod store;

pub use changes::Changes;
pub use snapshot::Snapshot;
pub use store::{Store, searchable, too_large};
