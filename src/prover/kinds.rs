//! The kinds of refactoring, and which of them a commit may consist of.

use std::fmt;
use std::str::FromStr;

use itertools::Itertools;
use serde::{Serialize, Serializer};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum RefactoringKind {
    Move,
    Rename,
    Comments,
    Imports,
    DeadCode,
    Format,
    Extract,
}

impl RefactoringKind {
    pub const ALL: [Self; 7] = [
        Self::Move,
        Self::Rename,
        Self::Comments,
        Self::Imports,
        Self::DeadCode,
        Self::Format,
        Self::Extract,
    ];

    /// As options, trailers and JSON spell it.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Move => "move",
            Self::Rename => "rename",
            Self::Comments => "comments",
            Self::Imports => "imports",
            Self::DeadCode => "dead-code",
            Self::Format => "format",
            Self::Extract => "extract",
        }
    }

    /// What one of its entries in a report is called.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Move | Self::Rename => self.name(),
            Self::Comments => "comment change",
            Self::Imports => "import change",
            Self::DeadCode => "removal",
            Self::Format => "format change",
            Self::Extract => "extraction",
        }
    }
}

impl Serialize for RefactoringKind {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

/// A set of kinds. Moves are always in it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Kinds(u8);

/// A word in a list of kinds that is none.
#[derive(Debug)]
pub struct UnknownKind(pub String);

impl Kinds {
    pub const MOVES: Self = Self(0);
    pub const WORDS: &[&str] = &{
        let mut words = ["all"; RefactoringKind::ALL.len() + 1];
        let (mut kinds, mut free) = (RefactoringKind::ALL.as_slice(), words.as_mut_slice());
        while let ([kind, later @ ..], [word, rest @ ..]) = (kinds, free) {
            (*word, kinds, free) = (kind.name(), later, rest);
        }
        words
    };

    pub fn all() -> Self {
        RefactoringKind::ALL.into_iter().collect()
    }

    pub fn has(self, kind: RefactoringKind) -> bool {
        kind == RefactoringKind::Move || self.0 & (1 << kind as u8) != 0
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn without(self, kind: RefactoringKind) -> Self {
        Self(self.0 & !(1 << kind as u8))
    }

    pub fn beyond_moves(self) -> impl Iterator<Item = RefactoringKind> {
        RefactoringKind::ALL.into_iter().skip(1).filter(move |kind| self.has(*kind))
    }

    /// What may stand in a list of kinds, for a message.
    pub fn vocabulary() -> String {
        Self::WORDS.join(", ")
    }

    /// "moves", or the other kinds if it has any.
    pub fn plural(self) -> String {
        let plural = |kind: RefactoringKind| format!("{}s", kind.noun());
        match self {
            Self::MOVES => plural(RefactoringKind::Move),
            _ => self.beyond_moves().map(plural).join(" and "),
        }
    }

    /// As `--accept` takes it.
    pub fn option(self) -> String {
        self.to_string().replace(' ', "")
    }
}

impl FromIterator<RefactoringKind> for Kinds {
    fn from_iter<I: IntoIterator<Item = RefactoringKind>>(kinds: I) -> Self {
        let others = kinds.into_iter().filter(|kind| *kind != RefactoringKind::Move);
        Self(others.fold(0, |bits, kind| bits | 1 << kind as u8))
    }
}

/// Names with commas or spaces between them.
impl FromStr for Kinds {
    type Err = UnknownKind;

    fn from_str(list: &str) -> Result<Self, UnknownKind> {
        let mut words = list.split(|c: char| c == ',' || c.is_whitespace()).filter(|word| !word.is_empty());
        words.try_fold(Self::MOVES, |kinds, word| {
            let named = RefactoringKind::ALL.into_iter().find(|kind| kind.name() == word);
            let more = named.map(|kind| Self::from_iter([kind])).or((word == "all").then(Self::all));
            more.map(|more| kinds.union(more)).ok_or_else(|| UnknownKind(word.to_owned()))
        })
    }
}

/// As a trailer lists it.
impl fmt::Display for Kinds {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::MOVES => formatter.write_str(RefactoringKind::Move.name()),
            _ => formatter.write_str(&self.beyond_moves().map(RefactoringKind::name).join(", ")),
        }
    }
}
