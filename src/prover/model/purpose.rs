//! What a definition may be there for, although nothing names it.

use derive_more::Display;

/// Each is a sentence about the definition.
#[derive(Clone, Copy, Display)]
pub enum Purpose {
    #[display("it may do something when it is defined")]
    Effect,
    #[display("the language uses it without naming it")]
    Implicit,
    #[display("it sets up its file")]
    SetUp,
    #[display("an outside package that goes with it may be there for its effect")]
    Package,
    #[display("it says what other classes must have")]
    Requirement,
    #[display("it can be found through its base class")]
    Subclass,
    #[display("a test may run its example")]
    Example,
    #[display("a tool may read it as a setting")]
    Setting,
    #[display("Tailwind keeps the classes that it spells")]
    Styles,
    #[display("the linker is told to keep it")]
    Linker,
    #[display("an `impl` inside it holds everywhere")]
    Impl,
    #[display("what it uses may be left unused, and its build denies that")]
    LastUse,
    #[display("its sealed base needs it")]
    Permitted,
    #[display("an interface with a default method is initialised with each class that has it")]
    DefaultMethod,
    #[display("the anonymous classes below it are numbered after its own")]
    Numbering,
    #[display("a template that it uses has a static member only for its sake")]
    Instantiation,
}
