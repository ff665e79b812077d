//! Facts about Go code.

use std::collections::BTreeSet;

use derive_more::Display;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Display)]
pub enum GoFact {
    // Conditions.
    /// A line above the package clause that says when or how the file is built.
    #[display("`{_0}`")]
    Constraint(String),
    /// One that turns a linter off for the whole file.
    #[display("`{_0}`")]
    Directive(String),
    #[display("a file that a generator overwrites")]
    GeneratedFile,
    #[display("a file for {_0}")]
    Platform(String),
    #[display("a test file")]
    TestFile,
    #[display("a name that the go command ignores")]
    IgnoredName,
    #[display("a place in a vendor folder")]
    Vendored,
    #[display("a file that is only built with cgo")]
    Cgo,
    #[display("language version {_0}")]
    LanguageVersion(String),
    #[display("`godebug {key}={value}`")]
    DebugSetting { key: String, value: String },
    #[display("a package name that its folder does not have")]
    OddPackageName,
    #[display("an import cycle")]
    ImportCycle,
    #[display("a program's entry")]
    ProgramEntry,

    // Needs.
    /// Something in the package has an unexported field or method of this name.
    #[display("`{_0}`")]
    Member(String),
    /// The owner is in lower case, since a move may export it.
    #[display("`{owner}.{member}`")]
    MemberOf { owner: String, member: String },
    /// Its name is in lower case too.
    #[display("a conversion to or from the struct {_0}")]
    SameFields(String),
    #[display("the field `{_0}`")]
    Field(String),
    #[display("the import of {_0}")]
    ImportOf(&'static str),
    #[display("`{_0}`")]
    Requirement(String),
    #[display("a working folder right below `{}/`", if _0.is_empty() { "." } else { _0 })]
    Below(String),
    /// Whether any code can see it is weighed if a commit changes it.
    #[display("the name `{_0}`")]
    Called(String),
    /// The same, with its package's name.
    #[display("the name `{_0}`")]
    Named(String),
    /// The same, with its folder in place of its package's name.
    #[display("the name `{_0}`")]
    NamedByPath(String),
    #[display("the name `{_0}`, which code at {_1} may ask for")]
    SeenAt(String, String),
    #[display("the name `{_0}`, which it or what it calls may ask for")]
    KnownAs(String),
    #[display("a package that cannot be built on {_0}")]
    NoBuildOn(&'static str),
    #[display("the name `{_0}`, which encoding/xml gives its element")]
    Element(String),
    #[display("a place outside the tests")]
    Shipped,

    // Assumptions.
    #[display("the repository is checked out as {_0}")]
    CheckedOutAs(String),
    #[display("the repository is on GOPATH")]
    OnGopath,
    #[display("a published version of its module has `{_0}`")]
    Published(String),
    #[display("a file that is not in the repository declares it in `{_0}/`")]
    Generated(String),
    #[display("the build meets the constraints of one of its files")]
    Constrained,

    // Faults.
    #[display("a list whose last line has no comma")]
    MissingComma,
    #[display("a package clause or an import out of place")]
    MisplacedClause,
    #[display("a method on a type of another package")]
    ForeignReceiver,
    #[display("an import of `{_0}` that it does not use")]
    UnusedImport(String),
    #[display("an import of `{_0}` whose name is taken")]
    ImportNameTaken(String),
    #[display("an import of `{_0}` from a module that it does not require")]
    UnrequiredImport(String),
    #[display("a `{_0}` that an import in its package is also called")]
    NamedLikeAnImport(String),
    #[display("a path to `{_0}`, where there is no go.mod")]
    NoModuleAt(String),
    #[display("a tool `{_0}` that does not exist")]
    MissingTool(String),
    /// It holds of any edited manifest, and so is only new if a manifest came or went.
    #[display("untouched Go files in `{folder}/` that are built by {}", manifest.as_deref().unwrap_or("no manifest"))]
    BuiltBy { folder: String, manifest: Option<String> },
    /// The same, for the conditions and the id of each native file of a folder.
    #[display("other assembly or C beside this file")]
    BuiltWith(BTreeSet<(Vec<GoFact>, String)>),
}
