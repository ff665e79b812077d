//! Facts about JavaScript and TypeScript code.

use derive_more::Display;

fn some_of(names: &[String]) -> String {
    crate::text::some_of(names.iter().cloned())
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Display)]
pub enum JavaScriptFact {
    // Conditions of an item.
    #[display("\"{_0}\"")]
    Directive(String),
    #[display("`@{_0} {_1}`")]
    Pragma(String, String),
    #[display("`{_0}`")]
    FilePragma(String),
    #[display("TypeScript")]
    TypeScript,
    #[display("a declaration file")]
    DeclarationFile,
    #[display("a mix of ES and CommonJS exports")]
    MixedExports,
    #[display("the syntax of an ES module")]
    ModuleSyntax,
    #[display("Node's rules for an ES module")]
    NativeModule,
    #[display("ES syntax where Node expects CommonJS")]
    DeclaredCommonJs,
    /// Its names are globals, which any other script may use.
    #[display("the global scope of a script")]
    GlobalScope,
    #[display("an export that makes it callable from the browser")]
    ServerAction,
    #[display("its place below `{_0}`")]
    Below(String),
    #[display("its place above `{_0}`")]
    Above(String),
    #[display("no ES module")]
    NoModule,
    #[display("the compiler option `{_0}: {_1}`")]
    CompilerOption(&'static str, String),

    // Conditions of an import.
    #[display("{_0}")]
    Attributes(String),
    #[display("import defer")]
    DeferPhase,
    #[display("import source")]
    SourcePhase,
    /// TypeScript does not follow a plain `require`, and may not know the function.
    #[display("require")]
    UntypedRequire,

    /// `tsc` runs such an import in its place, and other compilers run it first.
    #[display("a statement that runs before it")]
    AfterAStatement,

    // What an item relies on.
    #[display("a module that has exactly the exports {}", some_of(_0))]
    ListedExports(Vec<String>),
    /// Those that the module defines, and those that it passes on.
    #[display("a mock of exactly the exports {}", some_of(&[&_0[..], &_1[..]].concat()))]
    MockedExports(Vec<String>, Vec<String>),
    #[display("the export {_0} as it is assigned later")]
    LiveExport(String),
    #[display("the export {_0} as it was when required")]
    CopiedExport(String),
    #[display("an automatic import of {_0} from {_1}")]
    AutoImported(String, String),
    #[display("a tsconfig.json that includes its file")]
    Included,
    #[display("a test runner that looks for {_0}")]
    FoundAs(String),
    #[display("a test runner that picks tests by their titles")]
    PickedByTitle,
    #[display("its place in `{_0}`, which code reads as `testPath`")]
    TestPath(String),
    #[display("`{_0}` as an import, in text that may be run elsewhere")]
    ImportsInItsText(String),
    #[display("a spelling of its own, in text that the program reads")]
    OwnText(u64),
    /// For each suite around a test: a hash of each statement of its set-up, and whether that comes too late to use.
    #[display("the set-up of its suites in its order")]
    SetUpOrder(Vec<Vec<(u64, bool)>>),
    #[display("its titles, {_0}")]
    Titles(String),
    #[display("an `export` before its `declare`, by which importers get `undefined`")]
    ExportedDeclaration,
    #[display("a file with a `Promise` of its own")]
    OwnPromise,
    #[display("the export `{_0}` is put on the value of `module.exports`, and so changes that")]
    AddedToTheWhole(String),
    #[display("called on a receiver")]
    Receiver,
    #[display("a type that leaves no metadata")]
    ErasedType,

    // Who takes an export.
    #[display("the entry of its package")]
    PackageEntry,
    #[display("the route `{_0}`")]
    Route(String),
    /// With the kind of file that it is to the tool.
    #[display("the {_0} `{_1}`")]
    FoundByATool(&'static str, String),

    // Assumptions.
    #[display("a bundler completes its specifier")]
    CompletedSpecifier,
    #[display("the compiler allows `.ts` in a specifier")]
    TypeScriptSpecifier,
    #[display("a bundler has the usual alias `{_0}`")]
    UsualAlias(&'static str),
    #[display("something follows the compiler's aliases at run time")]
    AliasAtRunTime,
    #[display("the package `{_0}` is installed from its folder in this repository")]
    LinkedPackage(String),
    #[display("the build makes what it names from the source of that name")]
    BuiltFromSource,
    #[display("the compiler accepts a source outside its `rootDir`")]
    OutsideRoot,
    #[display("Node detects that name among the CommonJS exports")]
    DetectedExport,
    #[display("nobody installs the package, whose `files` leaves out what is imported")]
    Unpublished,

    // Faults.
    #[display("an error: {_0}")]
    SyntaxError(String),
    #[display("a reference to the missing {_0}")]
    MissingReference(String),
    #[display("both ES and CommonJS syntax")]
    MixedSyntax,
    #[display("an assignment to `{_0}`, which TypeScript allows only in the file of that function")]
    PartedProperty(String),
    #[display("exports that overwrite others")]
    OverwrittenExports,
    #[display("an assignment to the constant `{_0}`")]
    AssignedImport(String),
    #[display("overloads of `{_0}` that are apart")]
    PartedOverloads(String),
    #[display("no test, and Jest takes each file in `__tests__` for a suite")]
    EmptySuite,
    #[display("an enum member that is `{_0}` of another file, which `isolatedModules` refuses")]
    OpaqueEnumMember(String),
    #[display("an import and a declaration of `{_0}`")]
    ImportedAndDeclared(String),
    #[display("the type `{_0}` linked without `type`, which its compiler options refuse")]
    UnmarkedType(String),
    #[display("the value `{_0}` passed on for type checkers only")]
    ValueAsType(String),
    #[display("an entry `{_0}` that leads to no file")]
    MissingEntry(String),
    #[display("no `rootDir`, and the output of {_0} at another depth")]
    OutputOf(String, usize),
    #[display("an import of `{_0}`, which only development installs")]
    Uninstalled(String),
    #[display("an unused `{_0}`, which `noUnusedLocals` refuses")]
    Unused(String),
}
