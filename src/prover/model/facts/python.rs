//! Facts about Python code.

use derive_more::Display;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Display)]
pub enum PythonFact {
    // Conditions.
    #[display("the encoding {_0}")]
    Encoding(String),
    #[display("the Python 2 statement `{_0}`")]
    Legacy(String),
    /// A string that documents the definition above it.
    #[display("its place after `{_0}`")]
    PlaceAfter(String),
    #[display("a stub file")]
    Stub,
    #[display("lazy")]
    Lazy,
    #[display("a place where test runners look")]
    Collected,
    #[display("a declaration in the stub beside its file")]
    Stubbed,
    #[display("`{_0}` coming first among the names that code goes through")]
    First(String),
    #[display("`{name}` coming after `{previous}` among the names that code goes through")]
    Follows { name: String, previous: String },
    #[display("a place where pytest looks for plugins")]
    Plugin,
    /// The first of the untouched files that get a fixture or a hook, and how many do.
    #[display("its use by {_0}{}", if *_1 > 1 { format!(" and {} more", _1 - 1) } else { String::new() })]
    Serves(String, usize),
    #[display("its place in `{_0}`, which other code or a command names")]
    InNamedClass(String),
    #[display("a path that `{_0}` picks out for its test runner")]
    PickedBy(String),
    #[display("its place in `{place}`, which `{reader}` asks pytest for")]
    PlaceOfATest { place: String, reader: String },
    #[display("its automatic fixtures in the order `{_0}`")]
    FixturesInOrder(String),
    #[display("its place in `{_0}`, which code may drop from `sys.modules` or replace there")]
    Reloaded(String),
    #[display("one more import of the test `{_0}`, which then runs again")]
    ImportedTest(String),

    // Needs.
    #[display("{_0}")]
    Directive(String),
    #[display("a place where {_0} finds it")]
    FoundBy(&'static str),
    #[display("a file that runs its own tests")]
    OwnRunner,
    #[display("a file whose failed assertions pytest explains, as a test may read that text")]
    ExplainedAssertions,
    #[display("annotations that are strings")]
    DeferredAnnotations,
    #[display("annotations that are evaluated")]
    EvaluatedAnnotations,
    #[display("read anew each time, as other code may assign to it")]
    LiveRead,
    #[display("the module name {_0}")]
    ModuleName(String),
    #[display("the module name {_0}")]
    Origin(String),
    #[display("the `{name}` of {path} and no copy (code reads `__parameters__`)")]
    TypeVariable { name: String, path: String },
    #[display("the module name {_0} (code at {_1} reads `__module__`, or prints a class)")]
    OriginReadAt(String, String),
    /// With its outcome for the module's name, and for any name that the module has from a folder around it.
    #[display("the outcome of a test of `__module__` for {_0}")]
    OriginTest(NameTest, [bool; 2]),
    /// By its hash.
    #[display("its text")]
    SourceText(u64),
    #[display("its text, which code at {_0} gets from `getsource`")]
    SourceReadAt(String),

    // Assumptions.
    #[display("{} is on the module search path", if _0.is_empty() { "the top folder" } else { _0 })]
    OnSearchPath(String),
    #[display("{_0} is not on the module search path, where it would hide a namespace package")]
    OffSearchPath(String),
    #[display("nothing reads this annotation while the program runs")]
    AnnotationsAreNotRead,
    #[display("it runs on Python 3.{_0} or later, and the manifest allows an older one")]
    RecentPython(u8),
    #[display("something defines it that the code does not show")]
    DefinedUnseen,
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
    #[display("the module name `{_0}`, which pytest refuses to give to two test files")]
    SharedTestName(String),
    #[display("the module name of {_0}, and pytest loads only one of the two")]
    SharedHelperName(String),
    #[display("a setting for the folder {_0}, which does not exist")]
    AbsentFolder(String),
    #[display("an entry for the module `{_0}`, which does not exist")]
    AbsentModule(String),
    #[display("an entry point `{_0}` that leads to nothing")]
    DanglingEntryPoint(String),
    #[display("an import of a module that is not installed with it")]
    UninstalledImport,
    #[display("a data file that no `package_data` pattern installs")]
    UninstalledData,
    #[display("an import that fails when it is run as a script")]
    ScriptNeedsItsPackage,
    #[display("an import of a script that imports it, which makes a second copy of that script")]
    SecondCopyOfAScript,
    #[display("a glob or lazy import that is not at the top level")]
    MisplacedImport,
    #[display("indentation that mixes tabs and spaces")]
    MixedIndentation,
}

/// All that some code does with the name of a module.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Display)]
pub enum NameTest {
    #[display("`{_0}`")]
    Equals(String),
    #[display("the start `{_0}`")]
    StartsWith(String),
}

impl NameTest {
    pub fn holds_for(&self, module: &str) -> bool {
        match self {
            Self::Equals(name) => module == name,
            Self::StartsWith(start) => module.starts_with(start),
        }
    }
}
