//! What tells a function or a variable from the others of its name.

use std::fmt;

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Signature {
    #[default]
    None,
    /// The type of each parameter, where nothing else tells overloads apart.
    Parameters(Vec<String>),
    Declared(Box<Declared>),
}

/// What a prototype and its definition have in common. Each text has a space between its tokens.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Declared {
    /// With its namespaces and its class.
    pub name: String,
    pub of_type: String,
    /// Of an array. A prototype may leave it out.
    pub bound: String,
    /// For each parameter, from the first that has one. A definition may leave them to a prototype.
    pub defaults: Vec<String>,
}

impl Signature {
    pub fn parameters(&self) -> &[String] {
        match self {
            Self::Parameters(types) => types,
            _ => &[],
        }
    }

    pub fn declared(&self) -> Option<&Declared> {
        match self {
            Self::Declared(declared) => Some(declared),
            _ => None,
        }
    }

    /// Whether `prototype` says nothing that this does not.
    pub fn bears_out(&self, prototype: &Self) -> bool {
        self.declared().zip(prototype.declared()).is_some_and(|(own, other)| {
            (&own.name, &own.of_type, &own.defaults) == (&other.name, &other.of_type, &other.defaults)
                && (own.bound == other.bound || other.bound.is_empty())
        })
    }
}

impl From<Declared> for Signature {
    fn from(declared: Declared) -> Self {
        Self::Declared(Box::new(declared))
    }
}

/// What the linker matches: a variable's name, and also a function's type.
impl fmt::Display for Declared {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.name)?;
        if self.of_type.contains('(') { write!(formatter, " {}", self.of_type) } else { Ok(()) }
    }
}
