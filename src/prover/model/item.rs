//! A definition, statement or comment of a file, and its tokens.

use super::facts::Fact;
use super::id::{ItemId, Span, SymbolId};
use super::reference::{BlindCall, Reference};
use super::signature::Signature;
use super::symbol::{Access, Kind, Name};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TokenKind {
    /// The start of a syntax node, by a hash of its kind's name.
    Open(u32),
    Close,
    /// A fact that the language adds, by a hash of its name.
    Mark(u32),
    /// Text that must stay as it is.
    Leaf,
    /// A use or declaration of a local symbol.
    Local(SymbolId),
    /// A leaf that names a member of some value whose type is unknown.
    Member,
    /// A leaf that names the parameter which an argument is for.
    Argument,
    /// A string or comment, in which a path may follow a move.
    Text,
    /// Text whose lines may also shift together; it starts at this column.
    Prose(u16),
    /// Stands for the item's reference at this index, and is compared by meaning.
    Reference(u32),
}

#[derive(Clone, Copy)]
pub struct Token {
    pub kind: TokenKind,
    pub start: u32,
    pub end: u32,
}

impl Token {
    pub fn span(self) -> Span {
        self.start as usize..self.end as usize
    }
}

/// A token as it is under any formatter.
pub struct Piece {
    pub token: Token,
    /// What it stands for, where that has several spellings. It is then compared by this alone.
    pub value: Option<Vec<u8>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Role {
    /// May be reordered, and may leave its file but not its container.
    Definition,
    /// A definition that needs nothing of its container, such as a static method.
    Standalone,
    /// Keeps its container, and its order among the container's fields.
    Field,
    #[default]
    Statement,
    /// Declares what is defined elsewhere, so it may come and go with that and with its users.
    Prototype,
    Comment,
    /// A comment or docstring at the top, which a created file may gain and an emptied one lose.
    Header,
}

impl Role {
    pub fn is_code(self) -> bool {
        !matches!(self, Self::Comment | Self::Header)
    }
}

/// What an item does while its file loads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Activity {
    #[default]
    Inert,
    /// May read state that a statement changes.
    Reads,
    /// Hands itself to code that may record it, as an unknown decorator does.
    Registers,
    /// Calls unknown code to get its value.
    Computes,
    /// Runs only if its file is the program.
    Starts,
    /// Is there only for its effect.
    Runs,
}

/// Whether a file that receives code may get a copy of an item that stays behind.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Copying {
    #[default]
    Never,
    /// An immutable literal.
    IntoNewFiles,
    /// Every file has its own, like a logger or the `try` around an import.
    PerFile,
}

#[derive(Clone, Default)]
pub struct Item {
    pub role: Role,
    pub kind: Kind,
    /// The names that it binds in its container or file.
    pub binds: Vec<Name>,
    /// Its container, which comes earlier. A container's tokens leave out its members.
    pub parent: Option<ItemId>,
    /// With its comments and members.
    pub span: Span,
    pub tokens: Vec<Token>,
    pub references: Vec<Reference>,
    pub activity: Activity,
    pub blind_calls: Vec<BlindCall>,
    /// The depth of each function literal that is called where it stands.
    pub immediate_calls: Vec<u8>,
    /// It is a statement that declares tests, which their runner calls later.
    pub declares_tests: bool,
    /// It is a statement that tells the runner what to do around those.
    pub sets_up_tests: bool,
    /// It assigns to a part of a value that it did not make, by way of a parameter, a receiver or a local.
    pub assigns_through_locals: bool,
    pub copying: Copying,
    /// Its value can change after it is bound.
    pub is_variable: bool,
    /// A container that is nothing but its members, so it may go once they have.
    pub is_plain_container: bool,
    /// It only goes with its container, as the private constructor of a class of static methods does.
    pub is_boilerplate: bool,
    /// A member that only an object has, so that to use it does not start its class.
    pub needs_an_instance: bool,
    /// It says how its file is run, as a `#!` line does.
    pub is_pinned: bool,
    /// The grammar could not parse it. Its one token is all of its bytes.
    pub is_unparsed: bool,
    /// What it needs of its file in order to mean the same, such as an encoding.
    pub conditions: Vec<Fact>,
    /// The inline module or namespace around it, such as `a::b`.
    pub module: String,
    /// One for it and for each part of it that can be public or private, whether or not it says so.
    pub visibilities: Vec<Visibility>,
    /// It is defined from the start of its file, wherever it stands.
    pub is_hoisted: bool,
    pub signature: Signature,
}

impl Item {
    /// Its first name, or the empty string.
    pub fn word(&self) -> &str {
        self.binds.first().map_or("", |name| &name.word)
    }

    pub fn has_word(&self, word: &str) -> bool {
        self.binds.iter().any(|name| name.word == word)
    }

    pub fn shrink_to_fit(&mut self) {
        self.tokens.shrink_to_fit();
        self.references.shrink_to_fit();
        self.references.iter_mut().for_each(|used| used.path.shrink_to_fit());
        self.binds.shrink_to_fit();
        self.visibilities.shrink_to_fit();
    }

    pub fn access(&self) -> Access {
        self.visibilities.first().map_or(Access::Public, |own| own.access)
    }
}

/// Kept out of the tokens, since a move can force it to widen.
#[derive(Clone, Default)]
pub struct Visibility {
    /// What other code calls the thing.
    pub name: Name,
    pub access: Access,
    /// Each user gets its own copy of the definition, so it must see that.
    pub is_inline: bool,
    /// As a report says it. Two that differ in any way differ in this.
    pub text: String,
    pub offset: usize,
}
