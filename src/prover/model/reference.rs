//! A use of a name that is not local.

use std::fmt;

use thin_vec::ThinVec;

use super::id::{ImportId, ItemId};
use super::symbol::Namespace;
use crate::prover::paths::TreePath;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Timing {
    /// Evaluated while its file loads.
    Load,
    /// Evaluated later, when something is called.
    #[default]
    Call,
    /// Only a type checker reads it.
    Never,
}

/// What a reference's path is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Mention {
    /// A name with its qualifiers.
    #[default]
    Name,
    /// A name that a pattern binds, unless something of that name is in scope.
    Pattern,
    /// A key in a literal, which is a field or a value as the literal's type decides. That type is the item's
    /// reference at this index, if it has a name.
    Key(Option<u32>),
    /// A name that a preprocessor condition tests.
    Tested,
    /// A module's specifier, then the names that are taken from it.
    Required,
    /// The same, for the rules of an `import()`.
    Imported,
    /// The specifier of a module that a test replaces.
    Mocked,
    /// The specifier of a module that a test loads afresh in order to reach inside, then those that it stubs there.
    Rewired,
    /// A path or pattern of files to embed.
    Embedded,
    /// A method or constructor of a value whose type is unknown, with how many arguments it gets.
    Called(Option<usize>),
    /// Something that the language uses although the text does not name it, as JSX does its factory.
    Implicit,
    /// A link in a doc comment. It may follow what moved, and is harmless if it does not.
    Linked,
    /// The place of the file itself.
    OwnPlace,
}

/// What code does with the value that a reference gives it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Handling {
    /// Named in an annotation, which does not look inside it.
    Annotates,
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

/// A large commit has millions, so the fields that are nearly always empty take one word each.
#[derive(Clone, Default)]
pub struct Reference {
    pub mention: Mention,
    /// `maths.scale`. It is never empty.
    pub path: Vec<String>,
    /// Of the last name.
    pub namespace: Namespace,
    pub offset: usize,
    /// Where else its item has it, in a language that records each name once.
    pub repeats: ThinVec<u32>,
    pub timing: Timing,
    pub is_write: bool,
    pub handling: Handling,
    /// Code may go through all the names of its value, if that is a module.
    pub may_be_listed: bool,
    /// How many functions of its item are around it. The body of a function or a method is at 1.
    pub depth: u8,
    /// It is harmless as a type, but evaluating it can fail, as `Queue[int]` does.
    pub may_raise: bool,
    /// The text cannot show whether it is a local, a key or a use of something outside the item.
    pub may_be_local: bool,
    /// Whether the members of the item's container are in scope.
    pub sees_members: bool,
    /// The imports inside the item that may bind the first name.
    pub local_imports: ThinVec<ImportId>,
    /// Where the statements of those imports start. The writer turns these into `local_imports`.
    pub import_statements: ThinVec<usize>,
    /// Set where a language's special form, and not the text, says what is meant.
    pub fixed: Option<Box<(TreePath, ItemId)>>,
}

impl Reference {
    pub fn first(&self) -> &str {
        self.path.first().map_or("", String::as_str)
    }

    pub fn last(&self) -> &str {
        self.path.last().map_or("", String::as_str)
    }

    pub fn offsets(&self) -> impl Iterator<Item = usize> {
        [self.offset].into_iter().chain(self.repeats.iter().map(|offset| *offset as usize))
    }

    /// The names after the first.
    pub fn rest(&self) -> &[String] {
        self.path.get(1..).unwrap_or_default()
    }

    /// Whether it starts with a module's specifier, which may change with no name changing.
    pub fn has_specifier(&self) -> bool {
        matches!(
            self.mention,
            Mention::Required | Mention::Imported | Mention::Mocked | Mention::Rewired | Mention::Embedded
        )
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.path.join("."))?;
        formatter.write_str(match self.namespace {
            Namespace::Macro => "!",
            Namespace::Method => "()",
            _ => "",
        })
    }
}
