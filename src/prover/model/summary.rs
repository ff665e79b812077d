//! What a blob asks of other files. It is quicker to make than an outline, so every file can have one.

use super::reference::Timing;

#[derive(Default)]
pub struct Summary {
    /// Every request for another file, wherever it stands. Those of a load come in the order that they run.
    /// For text that does not parse, it errs toward too many.
    pub loads: Vec<Load>,
    /// The package that it says it is in, in a language where a file does.
    pub package: String,
    /// Every word that it may declare, in a language where the files of a package share their names.
    pub declares: Vec<String>,
}

/// A request for a module or for a file to embed.
#[derive(Clone, Default)]
pub struct Load {
    /// Where the statement starts.
    pub offset: usize,
    /// As it is written.
    pub source: String,
    /// The names that it takes. With none, it takes the module as a whole, or for its effects.
    pub members: Vec<String>,
    /// It binds or passes on whatever the module provides, as a glob and an include do.
    pub is_glob: bool,
    /// It asks for a file's content, and not for a module.
    pub is_embedded: bool,
    /// It takes no name, and is there for what loading the module does.
    pub is_for_effect: bool,
    /// The compiler may drop it, unless it is set to keep it or one of these names is needed.
    pub is_erasable_but_for: Option<Vec<(String, Dependence)>>,
    /// It makes the file a module of this one.
    pub is_declaration: bool,
    /// It is written in the language's older system of modules, as a `require` is.
    pub is_legacy: bool,
    /// The inline module that it stands in.
    pub module: String,
    /// [`Timing::Load`] only if it runs the module while this file loads.
    pub timing: Timing,
}

/// A use of an imported name for which a compiler may have no need of the module, by what that name is.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Dependence {
    /// It is exported again, or asked for a member.
    Value,
    /// In the value of an enum's member.
    Constant,
    /// As a type that a decorator may be told of.
    Metadata,
    /// The same, in a union with `null` or `undefined`.
    NullableMetadata,
}
