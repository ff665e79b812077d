//! The only code that names git2 or starts git.
//!
//! git2 reads objects, which is much faster than a process per object. Everything else goes to
//! the `git` program, since git2 ignores `git -c`, rejects some revisions, honours grafts, and
//! refuses to open reftable and partial repositories. Here git2 is handed the object folder
//! alone, so it never sees any of those.

pub mod checkout;
mod commit;
mod config;
mod drafts;
pub mod hook;
mod merge;
mod objects;
mod pathspec;
mod program;
mod refs;
mod repository;
mod revisions;
mod rewrites;
mod statistics;
mod tree;
mod uncommitted;
mod worktree_update;
pub mod worktrees;

pub use commit::Commit;
pub use config::parse_boolean;
pub use drafts::{Content, Signing};
pub use merge::{Merged, merge_text};
pub use objects::ObjectId;
pub use pathspec::Pathspec;
pub use repository::Repository;
pub use rewrites::Rewrite;
pub use statistics::Statistics;
pub use tree::{Entry, Mode, Tree};
pub use uncommitted::Uncommitted;
