//! What languages share in resolving names: local scopes, the import graph, and the search for users.

mod assertions;
mod finder;
mod graph;
mod language;
mod lexical;
mod occurrence;
mod pasting;
mod region;
mod renaming;
mod resolvers;
mod search;
mod spellers;
mod suspects;
mod users;

pub use assertions::Assertions;
pub use graph::Graph;
pub use language::{
    Changed, ChangedPaths, DroppedImport, Export, Language, ModuleFacts, Promise, Reach, Resolver,
};
pub use lexical::Locals;
pub use occurrence::{Occurrence, Standing};
pub use pasting::{Loan, Pasting, Shortage, Supplier};
pub use region::Region;
pub use renaming::{Audience, Declaration, Likelihood, Renaming, Sort, Spelling};
pub use resolvers::{Languages, Resolvers};
pub use search::{Hits, Survey, survey};
pub use spellers::Spellers;
pub use suspects::{Provisions, Suspects};
pub use users::{Finding, User};
