//! An item as a tree whose nodes say what they do, in terms that all languages share.
//!
//! Two trees are compared by their pieces. Constructs, slots and hazards only say what may be moved within
//! one, and each default allows nothing.

use super::id::SymbolId;
use super::item::Piece;

pub struct Syntax {
    /// A leaf's token, or the one that opens a node.
    pub piece: Piece,
    pub construct: Construct,
    pub slot: Slot,
    pub hazard: Option<Hazard>,
    pub children: Vec<Syntax>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Construct {
    /// It may evaluate its children in any order, any number of times.
    Other,
    /// A keyword, a punctuation mark, or the name of a member.
    Word,
    Local(SymbolId, Usage),
    Reference,
    /// An immutable value.
    Literal(Literal),
    /// It evaluates each of its children once, in order, before it does anything else. So do the next four.
    Eager,
    /// Several values or targets with commas between them.
    List,
    /// A field or an element of its first child.
    Member,
    /// With no spread argument.
    Call,
    /// An expression that is there for its effect.
    Statement,
    Operator(Operator),
    /// `a ? b : c`.
    Choice,
    /// A string with expressions between its texts.
    Template,
    /// Waits for its value.
    Await,
    Block,
    /// A declaration, a parameter or a plain assignment.
    Binding,
    /// `is_total` if it has a last `else`.
    If {
        is_total: bool,
    },
    /// Its jumps are those in its body.
    Loop,
    /// What a `break` leaves, and a `continue` does not.
    Switch,
    /// It may catch what is thrown inside. `is_transparent` if it seldom does.
    Guard {
        is_transparent: bool,
    },
    Return,
    Throw,
    Break,
    Continue,
    /// Code that runs later, in a frame of its own.
    Function,
    /// A member of a class that is no item. It has a name and a function.
    Method,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    /// Its operands and its result have one type, if they are scalars.
    Arithmetic,
    Comparison,
    /// It asks whether two values are one object.
    Identity,
    /// Of booleans. Only its first operand is sure to be evaluated.
    Logical,
    /// It makes a reference to its operand.
    Borrow,
    Other,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Literal {
    /// The type that it has where nothing asks for another.
    pub of_type: Option<&'static str>,
    pub is_number: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Usage {
    Read,
    /// Code reaches into it, which changes it or takes its address if it is more than a pointer.
    Part,
    /// It is made afresh here.
    Declare,
    /// The same, and it cannot be assigned to.
    Fix,
    /// It is made once for all passes of a loop, each of which assigns to it.
    Shared,
    Write,
    /// It may be read, and may be written.
    Update,
    /// From here on it may be read or changed without being named.
    Escape,
}

impl Usage {
    pub fn declares(self) -> bool {
        matches!(self, Self::Declare | Self::Fix)
    }

    pub fn may_write(self) -> bool {
        !matches!(self, Self::Read | Self::Part)
    }
}

/// What a node is to its parent.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Slot {
    None,
    /// It is assigned to, before each run of any body.
    Target,
    /// It runs once, before a loop.
    Start,
    /// The type of the parent, or of what that declares.
    Type,
    /// It is evaluated once and first, and handed over whole.
    Value,
    /// It is only looked at.
    Operand,
    Condition,
    Branch,
    Body,
    Callee,
    Argument,
    Receiver,
    Parameter,
    /// A parameter that only a named argument can fill.
    NamedParameter,
    /// The value of a parameter that is not given.
    Default,
    /// Text of a template, whose value is what stands between its delimiters.
    Text,
    /// The type that a function returns.
    Result,
    /// It only concerns the compiler, as a list of exceptions does.
    Remark,
    /// A type that a function declares or a handler catches, and that a compiler may keep track of.
    Exception,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hazard {
    /// It cannot run in another function.
    Barrier,
    /// Nothing can be said about the variables of an item that has it.
    Taboo,
    /// A barrier, and code inside it is read by other rules than code around it.
    Apart,
    /// A barrier, and a function that can be called before its place is reached.
    Hoisted,
    /// A function with a receiver of its own.
    Rebinds,
    /// It may return from its function.
    Exit,
    /// A `return` that surely reports a failure.
    Fails,
    /// A `return` that surely reports success, with at most an argument that it wraps.
    Succeeds,
    /// A statement that makes a call, and does no more than return that call's failure.
    Forwards,
    /// It may suspend its function.
    Suspends,
    /// The object that a method was called on.
    Receiver,
    /// Its meaning depends on the class around it.
    OfItsClass,
    /// The word after it may or may not be a local.
    Unsure,
    /// The text of the code inside it may matter.
    Quotes,
    /// Its value may do something when its last variable goes.
    Resource,
}

/// What a variable of some type holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Storage {
    /// A number or the like, which arithmetic keeps the type of.
    Scalar,
    /// A copy is as good as the original.
    Pointer,
    /// Anything else.
    Value,
}

/// For a language in which declared types change what code does.
pub struct Typing {
    pub boolean: &'static str,
    /// Of a type as it is written, without white space.
    pub storage: fn(&str) -> Storage,
    /// Variables hold whole values, and a number takes the type that its place asks for.
    pub has_values: bool,
    /// Code may run when a variable or a temporary ends.
    pub has_destructors: bool,
    /// A statement may make its calls before it reads what stands to their left.
    pub is_order_loose: bool,
    /// A local that is never read is an error.
    pub refuses_unused_variables: bool,
    /// So is one that hides another, or that is read before it has a value.
    pub refuses_hiding: bool,
    /// A call may give several values, and an array that one gives cannot be sliced.
    pub has_raw_results: bool,
    /// A function must declare what it may throw.
    pub has_checked_exceptions: bool,
    /// Where failures are returned: the type that a result has on success, and the rest of its text.
    pub outcomes: fn(&str) -> Option<(&str, String)>,
    /// Whether an outside type, by its path, is known to hold no borrow that it does not spell.
    pub owns_its_value: fn(&str) -> bool,
}
