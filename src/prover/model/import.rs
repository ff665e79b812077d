//! Imports, exports and the other statements that link files.

use super::facts::Fact;
use super::id::{ItemId, Span};
use super::symbol::Access;

/// The name of an export that passes on all that its source exports.
pub const EVERYTHING: &str = "*";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Form {
    /// Binds a name that a module provides.
    #[default]
    Named,
    /// Binds a module.
    Module,
    /// Binds whatever a module provides.
    Glob,
    /// An entry of the file's export list.
    Export,
    /// Makes a whole file's declarations visible.
    Include,
    /// Makes a file or an inline module part of the program.
    Declaration,
    /// Says which file this is, as a package clause or an include guard does.
    Identity,
    /// Changes how the file is read.
    Directive,
    /// A comment of an import statement.
    Comment,
    /// An attribute of an import statement that is no condition.
    Attribute,
    /// Says that the file has an export list, even an empty one.
    ExportList,
}

impl Form {
    /// Whether it comes and goes with the rest of its statement.
    pub fn is_trimming(self) -> bool {
        matches!(self, Self::Comment | Self::Attribute | Self::ExportList)
    }
}

/// The visibility of an import that passes its name on.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Exposure {
    pub access: Access,
    /// As it is written.
    pub text: String,
}

/// One thing that an import statement does. Regrouping and sorting leave these as they are.
#[derive(Clone, Default)]
pub struct Import {
    pub form: Form,
    /// The name that it binds or exports, if any.
    pub name: String,
    /// The module as it is written, or the text of a directive or trimming.
    pub source: String,
    /// The name within that module, if any.
    pub member: String,
    /// The whole statement.
    pub span: Span,
    /// The item that it stands in, and a count of that item's tokens before it, which is only for comparing places.
    pub owner: Option<(ItemId, usize)>,
    /// Only its owner sees it.
    pub is_local: bool,
    /// It runs on every path to each of its uses.
    pub is_certain: bool,
    pub is_type_only: bool,
    /// It serves other imports only, and comes and goes with them.
    pub is_scaffolding: bool,
    /// The inline module that it stands in.
    pub module: String,
    /// Its attributes, or the conditional around it.
    pub conditions: Vec<Fact>,
    pub exposure: Option<Exposure>,
    /// It binds when the file is linked, and not when the statement is reached.
    pub is_hoisted: bool,
    /// It can matter without being named, as a trait does.
    pub is_ambient: bool,
    /// The module that it declares has its body in the same file.
    pub is_inline: bool,
    /// Importers take this export under any name that they like.
    pub is_anonymous: bool,
    /// It is written in the language's older system of modules, as a `require` is.
    pub is_legacy: bool,
}

impl Import {
    /// Whether it is an export of all that its source exports.
    pub fn relays_everything(&self) -> bool {
        self.form == Form::Export && self.name == EVERYTHING
    }

    pub fn access(&self) -> Access {
        self.exposure.as_ref().map_or(Access::Private, |exposure| exposure.access)
    }

    /// Whether one could be the other, edited.
    pub fn resembles(&self, other: &Self) -> bool {
        self.form == other.form
            && self.name == other.name
            && (!self.name.is_empty() || self.source == other.source)
    }
}
