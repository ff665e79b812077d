//! Facts about Rust code.

use derive_more::Display;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Display)]
pub enum LintLevel {
    #[display("allow")]
    Allowed,
    #[display("warn")]
    Warned,
    #[display("deny")]
    Denied,
    #[display("forbid")]
    Forbidden,
    /// No lint, but an unstable feature.
    #[display("feature")]
    Feature,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Display)]
pub enum RustFact {
    #[display("`{_0}`")]
    Check(String),

    // What attributes and the macro calls around code say.
    #[display("{text}")]
    Cfg {
        text: String,
        /// The options that it asks about.
        options: Vec<String>,
        /// It never holds outside tests.
        needs_test: bool,
    },
    #[display("{_0}")]
    Attribute(String),
    #[display("#[macro_use]")]
    MacroUse,
    #[display("#![no_std]")]
    NoStd,
    #[display("#![no_main]")]
    NoMain,
    #[display("#![{level}({name})]")]
    Lint { level: LintLevel, name: String },
    /// The macro's name, and the heads of the branches up to this one.
    #[display("a place in `{_0}`")]
    InMacro(String),
    /// A macro may do anything with the number and the order of its items. `names` is a hash of them all.
    #[display("place {place} of {count} in a macro call")]
    AmongMacroItems { place: usize, count: usize, names: u64 },

    // What an item needs of its module and its crate.
    #[display("the module `{_0}`")]
    Module(String),
    #[display("the path of `{_0}` in the module {_1}, which `type_name` may show")]
    PathOf(String, String),
    #[display("choice {_0} of its module's files")]
    Alternative(usize),
    #[display("the spelling `{_0}` of what a macro makes a string of")]
    Quoted(String),
    #[display("the spelling `{_0}` of an assertion whose message a test may read")]
    Asserted(String),
    #[display("trait {_0} for its call of `{_1}`")]
    TraitOfACall(String, String),
    #[display("edition {_0}")]
    Edition(u16),
    #[display("the features of `{_0}`")]
    Features(String),
    #[display("the required feature `{_0}`")]
    RequiredFeature(String),
    #[display("the build settings of `{_0}`")]
    Package(String),
    #[display("a tie to the crate `{name}`{}", if *is_library { " (a library)" } else { "" })]
    Crate { name: String, is_library: bool },
    /// With the name that its outermost such module would have, if it lies among a crate's files.
    #[display("a file that no `mod` names{}", _0.as_ref().map(|name| format!(" (`{name}`)")).unwrap_or_default())]
    Unreached(Option<String>),
    #[display("a use of `{_0}` as it is built outside its own tests")]
    WithoutTests(String),
    #[display("a build script")]
    BuildScript,
    #[display("a crate whose tests are not run")]
    Untested,
    #[display("a place at its crate's root")]
    AtRoot,
    #[display("the program `{_0}`")]
    Program(String),
    #[display("a type and trait of other crates")]
    Orphan,
    #[display("only some of the crates that have its type")]
    FewerCrates,
    #[display("a namesake of `{_0}` in its module")]
    Namesake(String),
    #[display("{_0} copies")]
    Copies(usize),
    #[display("place {_0} among what its module has the linker collect")]
    Registration(usize),
    #[display("`{_0}` in another crate")]
    Foreign(String),

    // What must stay within its reach.
    #[display("the module in which its macro may define any name")]
    HomeOfACall,
    #[display("a name `{_0}` that nothing binds")]
    Unbound(String),
    #[display("`{owner}{}{name}`", if *is_field { "." } else { "::" })]
    Member { owner: String, name: String, is_field: bool },
    #[display("{_0}")]
    OutsideTrait(String),
    #[display("the private type {_0}")]
    HiddenType(String),
    #[display("the methods that `std` adds")]
    StandardMethods,

    // Assumptions.
    #[display("`{_0}` is more than a dev-dependency")]
    DevDependency(String),
    #[display("the optional or platform-specific dependency `{_0}` is built")]
    ConditionalDependency(String),
    #[display("the crate's root has `extern crate {_0}`")]
    ExternCrate(String),
    #[display("`{name}` is the library of a dependency of `{package}`")]
    LibraryName { name: String, package: String },
    #[display("{_0} holds")]
    Holds(Box<RustFact>),
    #[display("its crate has the prelude of `std`")]
    StandardPrelude,
    #[display("a macro makes `{_0}` public")]
    MadePublic(String),

    // Faults.
    #[display("a doctest in which `{_0}` leads nowhere")]
    StaleDoctest(String),
    /// With its blob.
    #[display("other content, and `include_str!` or `include_bytes!` reads it")]
    ReadAsText(String),
    #[display("a test outside `#[cfg(test)]`")]
    UngatedTest,
    #[display("a function or macro `{_0}` that `{{self}}` does not import")]
    LeftOutBySelf(String),
    #[display("an unused import of `{_0}`, and its build denies that")]
    UnusedImport(String),
    #[display("a visibility on a member of a trait")]
    VisibilityInTrait,
    #[display("a module `{_0}` that no crate reaches")]
    UnreachedModule(String),
    #[display("a `{exposure} use` of `{name}`, which is not `{exposure}`")]
    Overexposed { exposure: String, name: String },
    #[display("the private type `{of_type}` in the signature of `{function}`, which is not private")]
    PrivateInSignature { function: String, of_type: String },
    #[display("`{_0}` outside that module")]
    OutsideItsLimit(String),
    #[display("an import that works only if {_0}")]
    DoubtfulImport(Box<RustFact>),
    #[display("no `main`, and Cargo builds it as a program")]
    NoMainFunction,
    #[display("a target `{_0}` with no file")]
    TargetWithoutFile(String),
    #[display("two targets called `{_0}`")]
    RepeatedTarget(String),
    #[display("a path to `{_0}`, where that package is not")]
    NoPackageAt(String),
    #[display("a package `{_0}` that its workspace does not list")]
    NotAMember(String),
}
