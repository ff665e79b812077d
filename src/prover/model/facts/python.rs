//! Facts about Python code.

use derive_more::Display;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Display)]
pub enum PythonFact {
    // Conditions.
    #[display("the encoding {_0}")]
    Encoding(String),
    /// A string that documents the definition above it.
    #[display("its place after `{_0}`")]
    PlaceAfter(String),
    #[display("a stub file")]
    Stub,
    #[display("lazy")]
    Lazy,

    // Assumptions.
    #[display("{} is on the module search path", if _0.is_empty() { "the top folder" } else { _0 })]
    OnSearchPath(String),
    #[display("this file is not run as a script")]
    NotAScript,
    #[display("something else imports {_0}")]
    ImportedElsewhere(String),
    #[display("the project in {} is installed, which is not a declared dependency", if _0.is_empty() { "the top folder" } else { _0 })]
    ProjectIsInstalled(String),
    #[display("the project is run from its source tree, since its manifest does not install that module")]
    RunFromTheTree,

    // Faults.
    #[display("the name of the standard module `{_0}`, which it hides")]
    HidesStandardModule(String),
    #[display("the name of the dependency `{_0}`, which it hides")]
    HidesDependency(String),
    #[display("a setting for the folder {_0}, which does not exist")]
    AbsentFolder(String),
    #[display("an entry for the module `{_0}`, which does not exist")]
    AbsentModule(String),
    #[display("an entry point `{_0}` that leads to nothing")]
    DanglingEntryPoint(String),
    #[display("a glob or lazy import that is not at the top level")]
    MisplacedImport,
    #[display("indentation that mixes tabs and spaces")]
    MixedIndentation,
}
