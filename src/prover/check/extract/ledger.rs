//! What is known of a commit's extractions, once the trees that showed it are gone.

use crate::prover::findings::{Location, Side};
use crate::prover::model::{ItemRef, Span};

/// A function or a constant that one side has.
#[derive(Clone, PartialEq)]
pub struct Subject {
    pub side: Side,
    pub item: ItemRef,
    /// Where its name is, if it is only a member within the item.
    pub member: Option<Span>,
    pub word: String,
}

/// One call, one use of a constant, or one variable.
pub struct Entry {
    /// `None` for a variable.
    pub subject: Option<Subject>,
    pub noun: &'static str,
    /// The signature, or the declaration.
    pub definition: String,
    /// The statement or the expression that calls it.
    pub call: Option<String>,
    /// Of the definition.
    pub location: Location,
    /// Of the code on the flat side.
    pub origin: Location,
    pub uses: usize,
    /// The language counts it as a move, if it is the only one of its subject.
    pub may_be_a_move: bool,
    /// It has a docstring, which only a move may bring.
    pub has_a_docstring: bool,
}

/// Two items that differ only by extractions.
pub struct Explained {
    pub items: [ItemRef; 2],
    /// The one that has the helpers.
    pub side: Side,
    pub entries: Vec<Entry>,
    /// The references that correspond: each item on that side with an index, and the index in the flat item.
    pub references: Vec<(ItemRef, usize, usize)>,
    /// Why a compiler may refuse it.
    pub unbuilt: Option<String>,
}

/// Two items that nearly do.
pub struct Miss {
    pub items: [ItemRef; 2],
    pub subject: Option<Subject>,
    /// In the item afterwards.
    pub offset: usize,
    pub reason: String,
}

#[derive(Default)]
pub struct Ledger {
    pub explained: Vec<Explained>,
    pub misses: Vec<Miss>,
}

impl Explained {
    /// The item that uses the helpers, and the flat one.
    pub fn folded_and_flat(&self) -> [&ItemRef; 2] {
        let [before, after] = &self.items;
        if self.side == Side::After { [after, before] } else { [before, after] }
    }

    pub fn subjects(&self) -> impl Iterator<Item = &Subject> {
        self.entries.iter().filter_map(|entry| entry.subject.as_ref())
    }
}

impl Ledger {
    pub fn of(&self, before: &ItemRef) -> Option<&Explained> {
        self.explained.iter().find(|own| own.items[0] == *before)
    }

    pub fn subjects(&self) -> impl Iterator<Item = &Subject> {
        self.explained.iter().flat_map(Explained::subjects)
    }

    /// Whether a whole item is a helper.
    pub fn has(&self, side: Side, item: &ItemRef) -> bool {
        self.subjects().any(|own| own.side == side && own.member.is_none() && own.item == *item)
    }

    pub fn is_home(&self, side: Side, path: &str) -> bool {
        self.subjects().any(|own| own.side == side && *own.item.file.path == *path)
    }

    pub fn is_a_move(&self, entry: &Entry) -> bool {
        entry.may_be_a_move
            && self.subjects().filter(|other| Some(*other) == entry.subject.as_ref()).count() == 1
    }
}
