//! What one file does with values. Each offset is where a name or a node starts.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::prover::model::facts::NameTest;
use crate::prover::model::{Kind, Span};

/// An expression, so far as it says what its value is.
#[derive(Clone, Default)]
pub enum Value {
    #[default]
    Unknown,
    /// A parameter with no declared type.
    Given,
    /// Null, which has no members.
    Nothing,
    /// A string, a number or the like.
    Scalar,
    /// A built-in collection, with what is seen to go into it.
    Collection(Vec<Value>),
    /// The outline's reference at this offset, with this path.
    Named(usize, Vec<String>),
    /// A local, by where it is declared.
    Variable(usize),
    Class(usize),
    Function(usize),
    /// An object of the class, or of an heir.
    Instance(usize),
    Super(usize),
    /// A module whose name is computed.
    AnyModule,
    Member(Rc<Value>, String),
    Result(Rc<Value>),
    /// An object whose declared type this is.
    Declared(Rc<Value>),
    ClassOf(Rc<Value>),
    /// What an operator makes of these.
    Computed(Vec<Value>),
    Either(Vec<Value>),
}

impl Value {
    pub fn member(self, word: &str) -> Self {
        match self {
            Self::Named(offset, mut path) => {
                path.push(word.to_owned());
                Self::Named(offset, path)
            }
            owner => Self::Member(Rc::new(owner), word.to_owned()),
        }
    }

    pub fn result(self) -> Self {
        Self::Result(Rc::new(self))
    }

    pub fn declared(self) -> Self {
        Self::Declared(Rc::new(self))
    }

    pub fn class_of(self) -> Self {
        Self::ClassOf(Rc::new(self))
    }

    pub fn anything_in_a_collection() -> Self {
        Self::Collection(vec![Self::Unknown])
    }

    /// The last name of the expression, if it ends in one.
    pub fn word(&self) -> &str {
        match self {
            Self::Named(_, path) => path.last().map_or("", String::as_str),
            Self::Member(_, word) => word,
            _ => "",
        }
    }

    pub fn is_declared(&self) -> bool {
        match self {
            Self::Either(values) => values.iter().any(Self::is_declared),
            _ => matches!(self, Self::Declared(_)),
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Make {
    #[default]
    Class,
    /// Anything with its members is one.
    Interface,
    /// One object, whose bases are its declared types.
    Literal,
    Enum,
}

#[derive(Default)]
pub struct Class {
    pub make: Make,
    pub span: Span,
    pub word: String,
    pub bases: Vec<Value>,
    /// With its metaclass.
    pub decorators: Vec<Value>,
    pub members: Vec<Member>,
}

#[derive(Clone)]
pub struct Member {
    pub at: usize,
    pub word: String,
    pub kind: Kind,
    /// Code assigns it through the receiver of a method.
    pub is_assigned: bool,
    pub value: Value,
    pub decorators: Vec<Value>,
}

#[derive(Default)]
pub struct Function {
    pub span: Span,
    pub word: String,
    /// The class that it is a method of.
    pub owner: Option<usize>,
    pub decorators: Vec<Value>,
    /// Those that an argument can name.
    pub parameters: Vec<usize>,
    pub result: Value,
}

/// A member that is asked of a value.
pub struct Access {
    pub word: String,
    pub receiver: Value,
    pub is_written: bool,
    /// It would raise an error if the value had no such member.
    pub is_required: bool,
}

#[derive(Default)]
pub struct Call {
    pub at: usize,
    pub callee: Value,
    /// Each with where its name is, if it has one.
    pub arguments: Vec<(Option<usize>, Value)>,
    /// A mapping gives it named arguments.
    pub is_spread: bool,
}

/// A name whose value is kept or passed on, and not just called or asked for a member.
pub struct Loose {
    pub at: usize,
    pub value: Value,
    /// The last name of the callee that gets it.
    pub taker: String,
}

/// What reflection gets to see of its subject.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sight {
    /// Of a class or a function.
    Name,
    /// The same, of something that has other members than a function does.
    ClassName,
    /// The module that defined it, or its class.
    Origin,
    /// The names that it has itself.
    Fields,
    /// Only whether those, with their values, are the same as another object's.
    EqualFields,
    /// The names that its class reserves for fields, if it does.
    Slots,
    /// Those that it has, and the ones that it inherits.
    Members,
    /// Its fields, and whatever it inherits by plain assignment, as a class of an old target does its methods.
    Enumerated,
    /// The object that has its methods, or those of its objects, as its own.
    Prototype,
    /// One of its members, by a computed name.
    Lookup,
    /// The fields and the class of it, and of all that it holds.
    Stored,
    /// The same, with the module of each class.
    Tagged,
    /// The text that it and all that it holds give of themselves.
    Printed,
    /// The text or the signature of a function.
    Source,
    Docstring,
    /// The names in scope where it stands. It has no subject.
    Scope,
    /// The names in scope where its function is called.
    Caller,
}

pub struct Probe {
    pub at: usize,
    pub sight: Sight,
    pub subject: Value,
    /// What it sees only goes into a log or an error.
    pub is_for_a_message: bool,
    pub is_test_output: bool,
    /// All that is done with what it sees.
    pub test: Option<NameTest>,
}

#[derive(Default)]
pub struct Sketch {
    pub classes: BTreeMap<usize, Rc<Class>>,
    pub functions: BTreeMap<usize, Rc<Function>>,
    /// All that is assigned to each local, and to each top-level name.
    pub variables: FxHashMap<usize, Vec<Value>>,
    pub globals: FxHashMap<String, Vec<Value>>,
    /// The names that declare something at the top of the file.
    pub definitions: BTreeMap<usize, Kind>,
    /// The class or function that a name declares.
    pub declared: BTreeMap<usize, Value>,
    pub accesses: BTreeMap<usize, Access>,
    pub calls: Vec<Call>,
    pub loose: Vec<Loose>,
    pub probes: Vec<Probe>,
    /// The strings that are only there for a person to read.
    pub messages: Vec<Span>,
}

impl Sketch {
    pub fn probe_in(&self, span: &Span, sight: Sight) -> Option<&Probe> {
        self.probes.iter().find(|probe| probe.sight == sight && span.contains(&probe.at))
    }
}
