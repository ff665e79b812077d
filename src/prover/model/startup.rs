//! The facts from which the checker works out what code does while a program starts.

use super::item::Item;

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
    /// It writes to the program's output or log, or ends the program, and does nothing else.
    Prints,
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
    /// What loading an outside module does, even where it is imported for its names. Nearly all are pure.
    pub on_load: fn(&str) -> Conduct,
    /// When a member runs although no code names it.
    pub trigger: fn(&Item) -> Option<Trigger>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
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
        on_load: |_| Conduct::Pure,
        trigger: |_| None,
    };
}
