//! Facts about Java code.

use derive_more::Display;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Display)]
pub enum JavaFact {
    // Conditions.
    #[display("a package that is not its folder")]
    StrayPackage,
    #[display("the first place in its file")]
    FirstInItsFile,
    #[display("a file of another name")]
    StrayType,
    #[display("the language level {_0}")]
    Level(String),
    #[display("a place among the classes for Java {_0} and later")]
    Release(u32),
    #[display("the source root `{_0}`, which its build may not have")]
    UnknownRoot(String),
    #[display("the encoding {_0}")]
    Encoding(String),
    #[display("a package that is open to reflection")]
    Opened,
    #[display("a place among the tests")]
    AmongTests,
    #[display("a path that its build's pattern `{_0}` picks")]
    Filtered(String),

    #[display("a place under `{_0}`")]
    Under(String),
    #[display("a build with `{_0}`")]
    BuiltWith(String),
    #[display("a package that {_0} scans")]
    ScannedBy(String, Option<String>),
    #[display("a place on the class path of {_0}, which scans it")]
    OnTheClassPathOf(String),
    #[display("{earlier} beans before it in a list of `{of_type}`")]
    AmongBeans { of_type: String, earlier: usize },
    #[display("a runner with `{_0}`")]
    RunWith(String),
    #[display("a module that does not say `uses {_0}`")]
    UndeclaredService(String),
    #[display("the native symbol of `{_0}`")]
    Symbol(String),

    // Needs.
    /// How many members of a class a use of a name could mean.
    #[display("what {class} has under the name {name}")]
    Choice { class: String, name: String, count: usize },
    #[display("reflection on what is {level} in {class}")]
    Reflection { class: String, level: &'static str },
    #[display("reflection by {_0} from its own package")]
    ReflectedBy(String),
    #[display("being seen by a runner in {_0}")]
    Listed(&'static str),
    #[display("the package {_0}")]
    Package(String),
    #[display("the name `{_0}` of a class")]
    KnownAs(String),
    #[display("the name `{_0}` of a class ({_1})")]
    SeenAs(String, String),
    #[display("the supertype `{_0}` of its class, which its users must then have at run time")]
    OutsideSupertype(String),
    #[display("the class {_0}")]
    Class(String),
    #[display("access to the protected members that `{_0}` inherits")]
    Inside(String),
    #[display("the package of `{_0}`, to which Lombok keeps some of its members")]
    BesideLombok(String),
    #[display("exports … to {_0}")]
    UsableIn(String),
    #[display("`{class}.{name}`")]
    Field { class: String, name: String },
    /// Or a constructor.
    #[display("`{class}.{name}({parameters})`")]
    Method { class: String, name: String, parameters: String },
    #[display("not seeing the overload {class}.{name}({parameters})")]
    WithoutOverload { class: String, name: String, parameters: String },
    #[display("among rivals of which {_0} are imported by name")]
    ImportedByName(usize),
    #[display("being as accessible as what it overrides")]
    WideEnough,
    #[display("`resources in {_0}`")]
    Resources(String),
    #[display("being hidden from reflection")]
    Unlisted,
    /// The object is that many classes out.
    #[display("the object that has `{word}`")]
    Instance { word: String, hops: usize },
    #[display("an object around a new `{_0}`")]
    OuterInstance(String),
    #[display("a class of {runner} tests that is declared as `{header}`")]
    TestClass { runner: &'static str, header: String },
    #[display("a public class")]
    PublicTest,

    // Promises.
    #[display("the module in {}", if _0.is_empty() { "the top folder" } else { _0 })]
    Artifact(String),

    // Assumptions.
    #[display("the build lets {user} use {used}")]
    Sees { user: String, used: String },
    #[display("module {user} requires {module}")]
    Requires { user: String, module: String },
    #[display("module {module} exports {package} to {user}")]
    Exports { module: String, package: String, user: String },
    #[display("a dependency of its module has the package {package}")]
    Library { package: String, among: Vec<String> },
    #[display("no type of that name comes from {_0}")]
    NotSuppliedBy(String),

    // Faults.
    #[display("a package line or an import out of place")]
    MisplacedHeader,
    #[display("a modifier that is not allowed there")]
    Modifier,
    #[display("a use of `{_0}` before it is declared")]
    ForwardUse(String),
    #[display("a second type `{_0}` in its package")]
    SecondType(String),
    #[display("a type `{_0}` inside a type or type parameter of that name")]
    NestedNamesake(String),
    #[display("a subtype of a sealed type of another package")]
    SealedInPackage,
    #[display("a subtype of a sealed type that permits only those of its own file")]
    SealedInFile,
    #[display("a static import of a top-level type")]
    StaticImportOfType,
    #[display("an import of `{_0}` beside another type of that name")]
    ClashingImport(String),
    #[display("a module `{_0}` that is not there")]
    MissingModule(String),
    #[display("an export of the package {_0}, which is empty")]
    EmptyExport(String),
    #[display("the package {_0}, which a module that reads it has too")]
    SplitPackage(String),
}
