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
    /// The same, but it fails unless that state is as it expects, as the reading of a file does.
    Requires,
    /// It is or gives a handle on such state, as a logger and a path are. Only its methods have effects.
    Opens,
    /// It belongs to an outside package, and nothing is known of it. It is taken at its word: a call for a
    /// value gives that value, and a call that is a statement or a decorator has an effect.
    Foreign,
    /// It adds an entry to a table outside the repository, in which order does not matter.
    Registers,
    /// It writes to the program's output or log, says how that is done or how the program ends, and no more.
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
    /// A name that an import cycle reads too early may be undefined, and no error, once a tool has compiled the import.
    pub tolerates_early_reads: bool,
    /// Of a built-in or a dependency, by the whole path that it resolves to: `os.environ.get`.
    pub conduct: fn(&str) -> Conduct,
    /// Of a method of any of the language's own values, by its name.
    pub method: fn(&str) -> Conduct,
    /// What loading an outside module does, even where it is imported for its names. Nearly all are pure.
    pub on_load: fn(&str) -> Conduct,
    /// When a member runs although no code names it.
    pub trigger: fn(&Item) -> Option<Trigger>,
    /// From an item and its text. It errs toward yes.
    pub nature: fn(&Item, &[u8]) -> Nature,
    /// The word with which code asks a class for its subclasses.
    pub subclass_list: Option<&'static str>,
    /// Whether a class from outside, by its path, calls no method of an heir but those of the language's protocols.
    pub is_an_inert_base: fn(&str) -> bool,
    /// The call that gives its first argument a getter.
    pub getter_maker: Option<&'static str>,
    /// The functions that copy a value with all that is in it, parted by spaces.
    pub deep_copiers: &'static str,
    /// Whether nothing in a file runs at start-up unless an attribute says so.
    pub needs_an_attribute: fn(&str) -> bool,
    /// Whether an item's text marks it as a test, where neither its name nor its file does.
    pub marks_a_test: fn(&[u8]) -> bool,
    /// What one test can leave changed for the next, other than by assigning to a name.
    pub shared_state: &'static [SharedState],
}

/// Something that the process or the machine keeps for all code.
pub struct SharedState {
    /// For a sentence.
    pub name: &'static str,
    /// A pattern for the calls that change it.
    pub changers: &'static str,
    /// The words by which code uses it, parted by spaces.
    pub users: &'static str,
    pub parts: Parts,
}

/// How code says which part of some state it means.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Parts {
    None,
    /// By the first argument, which may be any if it is computed.
    Keys,
    /// By a path, which is another's only if both spell it.
    Paths,
}

/// What an item does that none of its references shows.
#[derive(Clone, Copy)]
pub struct Nature {
    /// It is no variable, but has state that outlives a call: a default argument, a cache, a static field.
    pub keeps_state: bool,
    /// To look at its value can run its code, as with a getter.
    pub runs_when_used: bool,
    /// To look at its value, or at what it returns, can also change that, as with an iterator.
    pub is_used_up: bool,
    /// It looks for definitions that it does not name.
    pub surveys: bool,
    /// It lets other code run before it is done.
    pub waits: bool,
    /// It starts out empty, and does something only as the program ends, if other code has filled it.
    pub starts_empty: bool,
    pub looks_up_methods: Option<MethodNames>,
    /// It may assign to any variable of its module, by a computed name.
    pub writes_its_module: bool,
    /// It takes as a value some method that changes its receiver.
    pub borrows_a_mutator: bool,
}

/// The names by which code asks values for their methods at run time.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MethodNames {
    /// Its own strings.
    Spelled,
    Computed,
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

impl Nature {
    pub const NONE: Self = Self {
        keeps_state: false,
        runs_when_used: false,
        is_used_up: false,
        surveys: false,
        waits: false,
        starts_empty: false,
        looks_up_methods: None,
        writes_its_module: false,
        borrows_a_mutator: false,
    };
}

impl StartUp {
    /// For a language in which nothing runs before `main`.
    pub const NOTHING: Self = Self {
        schedule: Schedule::Never,
        tolerates_early_reads: false,
        conduct: |_| Conduct::Unknown,
        method: |_| Conduct::Unknown,
        on_load: |_| Conduct::Pure,
        trigger: |_| None,
        nature: |_, _| Nature::NONE,
        subclass_list: None,
        is_an_inert_base: |_| false,
        getter_maker: None,
        deep_copiers: "",
        needs_an_attribute: |_| false,
        marks_a_test: |_| false,
        shared_state: &[],
    };
}
