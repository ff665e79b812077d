//! The facts from which the checker works out what code does while a program starts.

use super::item::Item;

/// What code does with the value that a reference gives it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Handling {
    /// Looked at and no more: compared, computed with, indexed, iterated, or named as a type.
    Inspected,
    /// It or something inside it is assigned or deleted, as in `table[key] = 1`.
    Mutated,
    /// Called or constructed, so what comes before its last name may be its receiver.
    Called,
    /// Called with the definition that it stands on. With arguments, it is its result that is.
    Decorates { has_arguments: bool },
    /// Made the base of a class. A metaclass is called.
    Extended,
    /// An argument, or part of a literal that is one. The callee is the item's reference at this index, if it
    /// is a reference.
    Handed(Option<u32>),
    /// Stored, returned or given another name, after which anything may be done with it.
    #[default]
    Kept,
}

/// A call whose callee is no reference: a local, a result, or a method of a value whose type is unknown.
#[derive(Clone)]
pub struct BlindCall {
    pub method: Option<String>,
    /// As for a reference.
    pub depth: u8,
}

/// What something from outside the repository does, from the least to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Conduct {
    /// It depends on its arguments alone, and neither calls nor changes them. What it gives can change
    /// nothing but itself.
    Pure,
    /// The same, but it calls the functions that it is given, as a sort does its key.
    CallsBack,
    /// It changes its receiver or its arguments, and nothing else.
    Mutates,
    /// It reads the state of the process or the machine, and changes none.
    Reads,
    /// It is or gives a handle on such state, as a logger and a path are. Only its methods have effects.
    Opens,
    /// It belongs to an outside package, and nothing is known of it. It is taken at its word: a call for a
    /// value gives that value, and a call that is a statement or a decorator has an effect.
    Foreign,
    /// It adds an entry to a table outside the repository, in which order does not matter.
    Registers,
    /// It may do anything.
    Unknown,
}

/// When the initialisers and top-level statements of a file run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Schedule {
    /// The language has none.
    Never,
    /// From the top down, when an import of the file is first reached.
    OnImport,
    /// With the rest of its folder, after the folders that any of those import.
    WhenLinked,
    /// With the rest of their class, when that is first used.
    OnFirstUse,
    /// From the top down, in an order among files that the build decides.
    Unordered,
}

pub struct StartUp {
    pub schedule: Schedule,
    /// Of a built-in or a dependency, by the whole path that it resolves to: `os.environ.get`.
    pub conduct: fn(&str) -> Conduct,
    /// Of a method of any of the language's own values, by its name.
    pub method: fn(&str) -> Conduct,
    /// Whether loading this outside module does something that matters, although it is imported for names.
    pub is_offender: fn(&str) -> bool,
    /// When a member runs although no code names it.
    pub trigger: fn(&Item) -> Option<Trigger>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Trigger {
    /// Its class gets an instance: a constructor, or the initialiser of an instance's field.
    Construction,
    /// Its class gets a subclass.
    Extension,
    /// An instance is used: an operator, a conversion, a getter.
    Use,
}

impl StartUp {
    /// For a language in which nothing runs before `main`.
    pub const NOTHING: Self = Self {
        schedule: Schedule::Never,
        conduct: |_| Conduct::Unknown,
        method: |_| Conduct::Unknown,
        is_offender: |_| false,
        trigger: |_| None,
    };
}
