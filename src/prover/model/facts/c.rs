//! Facts about C and C++ code.

use derive_more::Display;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Display)]
pub enum CFact {
    // Conditions.
    /// The directives that lead to a branch, with a space between their tokens.
    #[display("`{_0}`")]
    Branch(String),
    /// The head of a namespace or another block, then any conditionals around that.
    #[display("`{_0}`")]
    Block(String),
    #[display("`extern \"C\"`")]
    CLinkage,
    /// The pragmas and macros that may change how what follows is read.
    #[display("`{_0}`")]
    Modes(String),
    #[display("`{_0}`")]
    Section(String),
    #[display("a block that is never closed")]
    UnclosedBlock,

    #[display("a copy of its state in each includer")]
    StateInEachIncluder,

    #[display("a definition that other files cannot see")]
    HiddenDefinition,
    #[display("`inline` without `static`")]
    InlineOnly,
    /// A macro that is defined for the sake of headers from outside.
    #[display("`{_0}`")]
    Setting(String),
    #[display("`{_0}` in view")]
    Overload(String),
    #[display("place {place} among what the linker lines up from {file}")]
    LinedUp { file: String, place: usize },
    #[display("a name that the C library has")]
    LibraryName,

    // What a name means, beside its definitions.
    #[display("a name declared as `{_0}`")]
    Linked(String),
    #[display("an incomplete type `{_0}`")]
    Incomplete(String),
    #[display("`{function}` with the defaults `{defaults}`")]
    Defaults { function: String, defaults: String },
    #[display("`{_0}` with C linkage")]
    WithCLinkage(String),
    #[display("`{_0}` only by its arguments")]
    FoundByArguments(String),
    /// The arguments of a macro that may make a string of them.
    #[display("the text `{_0}`")]
    Spacing(String),
    #[display("the spelling `{_0}` of an assertion whose message a test may read")]
    Asserted(String),
    #[display("pasted into `{_0}`")]
    Pasted(String),

    #[display("an array `{_0}` of unknown size")]
    Unbounded(String),
    #[display("`{_0}`")]
    Standard(String),
    #[display("linked from {_0}")]
    LinkedFrom(String),
    #[display("a macro of a system header")]
    SystemMacro,
    #[display("overloaded by `{_0}`")]
    OverloadedBy(String),

    // Needs.
    #[display("`{_0}`")]
    Switch(String),
    #[display("the definition of `{_0}`")]
    CompleteType(String),
    #[display("the body of `{_0}`")]
    Body(String),
    #[display("{_0}, which only a library's macro can use")]
    ForALibrary(String),
    #[display("the value of `{_0}`")]
    Value(String),
    #[display("the earlier declaration of the member {_0}")]
    EarlierMember(String),
    #[display("{_0}")]
    Using(String),
    #[display("being defined only once in a program")]
    OneDefinition,
    #[display("an include guard")]
    Guard,

    // Assumptions.
    #[display("`{_0}/` is on the include path")]
    OnIncludePath(String),

    #[display("its definition is included, and not only its name")]
    Complete,
    #[display("each file that includes this one has declared it first")]
    DeclaredByIncluders,

    // Faults.
    #[display("a keyword outside the class that belongs inside it")]
    MemberKeywordOutside,
    #[display("an inline method `{_0}` whose body is in another file")]
    InlineWithoutBody(String),
    #[display("the name of the standard header <{_0}>, which it may hide")]
    HidesStandardHeader(String),
    #[display("one more definition of `{_0}`, from a header")]
    DefinedByHeader(String),
    #[display("one more `{_0}` to construct, from a header")]
    ConstructedByHeader(String),
    #[display("the default arguments of `{_0}` twice")]
    RepeatedDefaults(String),
    #[display("a `{_0}` of its own, which a header declares for all files")]
    HiddenButDeclared(String),
    #[display("a plain declaration of `{_0}` before the one that gives its linkage")]
    LateLinkage(String),
    #[display("an alias of `{_0}`, which it does not define")]
    AliasOfNothing(String),
    #[display("<windows.h> before <winsock2.h>")]
    OldSockets,
    #[display("the guard `{_0}`, which a header from outside may also have")]
    SharedGuard(String),
    #[display("`{_0}` in a return type, which is not looked up where the method is")]
    UnqualifiedReturnType(String),
}
