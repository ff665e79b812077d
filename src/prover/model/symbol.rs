//! Names, and the symbols that they are bound to.

use std::fmt;

use super::id::{ImportId, ItemId, ScopeId};

/// Two names of one spelling are different things unless their namespaces overlap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Namespace {
    /// A value or a type: the language has one namespace, the thing is both, or the text does not say.
    #[default]
    Any,
    Value,
    Type,
    Macro,
    /// Where a method and a field may share a name.
    Method,
    /// Reached only through a value or a module, and never by its bare name.
    Member,
    /// Of a loop, a `goto` or a lifetime.
    Label,
}

impl Namespace {
    pub fn overlaps(self, other: Self) -> bool {
        self == other
            || matches!(
                (self, other),
                (Self::Any, Self::Value | Self::Type) | (Self::Value | Self::Type, Self::Any)
            )
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name {
    /// As code spells it.
    pub word: String,
    pub namespace: Namespace,
    /// The type that it is a member of, where the language names that in the definition.
    pub owner: Option<String>,
}

impl Name {
    pub fn new(word: impl Into<String>, namespace: Namespace) -> Self {
        Self { word: word.into(), namespace, owner: None }
    }

    pub fn any(word: impl Into<String>) -> Self {
        Self::new(word, Namespace::Any)
    }

    pub fn owned_by(self, owner: impl Into<String>) -> Self {
        Self { owner: Some(owner.into()), ..self }
    }

    /// Whether a use of one could mean the other.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.word == other.word && self.owner == other.owner && self.namespace.overlaps(other.namespace)
    }
}

impl fmt::Display for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.owner.iter().try_for_each(|owner| write!(formatter, "{owner}::"))?;
        formatter.write_str(&self.word)?;
        formatter.write_str(match self.namespace {
            Namespace::Macro => "!",
            Namespace::Method => "()",
            _ => "",
        })
    }
}

macro_rules! kinds {
    ($($name:ident $label:literal)*) => {
        /// What an item or a symbol is.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        pub enum Kind {
            #[default]
            $($name),*
        }

        impl Kind {
            /// What a report calls it.
            pub fn label(self) -> &'static str {
                match self {
                    $(Self::$name => $label),*
                }
            }
        }
    };
}

kinds! {
    Text "text"
    Alias "alias"
    ByteOrderMark "byte order mark"
    CgoImport "cgo import"
    Class "class"
    Comment "comment"
    ConditionalImport "conditional import"
    Constant "constant"
    Constructor "constructor"
    Declaration "declaration"
    DefaultExport "default export"
    Directive "directive"
    Docstring "docstring"
    Enum "enum"
    EnumConstant "enum constant"
    Export "export"
    ExtractedBlock "extracted block"
    Field "field"
    File "file"
    ForwardDeclaration "forward declaration"
    Function "function"
    Impl "impl"
    Import "import"
    Initialiser "initialiser"
    Item "item"
    Label "label"
    Logger "logger"
    Macro "macro"
    MacroCall "macro call"
    Member "member"
    Method "method"
    PackageAnnotation "package annotation"
    Parameter "parameter"
    Prototype "prototype"
    Statement "statement"
    StaticMethod "static method"
    String "string"
    Trait "trait"
    Type "type"
    TypeAlias "type alias"
    TypeParameter "type parameter"
    Variable "variable"
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.label())
    }
}

/// Who may name a thing, from the fewest to the most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Access {
    /// Its own module, class or translation unit.
    #[default]
    Private,
    /// The module around its own.
    Parent,
    /// Its package or crate.
    Package,
    /// Its package, and subclasses.
    Protected,
    Public,
}

/// What binds a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Item(ItemId),
    Import(ImportId),
    /// Something inside an item, whose name stands at this offset.
    Local(usize),
}

pub struct Symbol {
    pub name: Name,
    pub kind: Kind,
    pub scope: ScopeId,
    pub origin: Origin,
}
