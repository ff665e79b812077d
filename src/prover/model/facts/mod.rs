//! What can be true of a piece of code: a condition that it is built under, something that it needs, an
//! assumption that a name resolves under, or a fault. The checker only compares them.

mod c;
mod go;
mod java;
mod javascript;
mod python;
mod rust;

pub use c::CFact;
use derive_more::{Display, From};
pub use go::GoFact;
pub use java::JavaFact;
pub use javascript::JavaScriptFact;
pub use python::{NameTest, PythonFact};
pub use rust::{LintLevel, RustFact};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Display, From)]
pub enum Fact {
    /// A file imports this name twice.
    #[from(skip)]
    #[display("`{_0}` twice")]
    RepeatedImport(String),
    /// Linkage that only some compilers are told of, as a header's prototypes may be wrapped in.
    #[from(skip)]
    #[display("`{_0}`")]
    OptionalLinkage(String),
    #[from]
    C(CFact),
    #[from]
    Go(GoFact),
    #[from]
    Java(JavaFact),
    #[from]
    JavaScript(JavaScriptFact),
    #[from]
    Python(PythonFact),
    #[from]
    Rust(RustFact),
}

impl Fact {
    /// Whether, as a fault, it can stop a file from compiling and can do nothing else.
    pub fn is_checked_by_a_build(&self) -> bool {
        matches!(self, Self::JavaScript(JavaScriptFact::Unused(_)) | Self::Rust(RustFact::UnusedImport(_)))
    }
}
