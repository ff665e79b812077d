//! What languages share in resolving names: local scopes, the import graph, and the search for users.

mod finder;
mod graph;
mod language;
mod lexical;
mod pasting;
mod resolvers;
mod search;
mod suspects;
mod users;

pub use graph::Graph;
pub use language::{Changed, ChangedPaths, Export, Language, ModuleFacts, Promise, Reach, Region, Resolver};
pub use lexical::Locals;
pub use pasting::{Loan, Pasting, Shortage, Supplier};
pub use resolvers::{Languages, Resolvers};
pub use search::{Hits, Survey, survey};
pub use suspects::{Provisions, Suspects};
pub use users::{Finding, User};
