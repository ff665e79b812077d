//! What a front end gives the shared steps: a profile of facts, and a resolver for each side of a commit.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::pasting::Pasting;
use super::region::Region;
use super::renaming::Renaming;
use super::spellers::Spellers;
use crate::prover::model::{
    Access, Binding, Fact, File, Import, ImportRef, ItemId, ItemRef, Load, Meaning, Name, Piece, Profile,
    Purpose, Reference, Taker,
};
use crate::prover::paths::TreePath;
use crate::prover::tree::Snapshot;

/// The paths that a commit creates, deletes or edits.
pub type ChangedPaths = Rc<BTreeSet<TreePath>>;

/// Outlines the changed files afresh where the commit uses one of the language's special forms, so that both
/// sides of a correct use have the same tokens. Returns notes.
pub type Forms = fn(&Changed, &Changed) -> Vec<String>;

/// A family of languages.
pub struct Language {
    pub profiles: &'static [&'static Profile],
    pub resolver: for<'a> fn(&'a Snapshot<'a>, ChangedPaths) -> Box<dyn Resolver + 'a>,
    pub forms: Option<Forms>,
    /// A line that imports a name from a module, for a split to try.
    pub import_line: Option<fn(&str, &str) -> String>,
}

/// One side's changed source files.
pub struct Changed<'a> {
    pub side: &'a Snapshot<'a>,
    pub files: &'a [Rc<File>],
}

/// A name that other files can take from a file.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Export {
    pub name: Name,
    pub is_taken_by_globs: bool,
    /// A file can rely on it without spelling it, so a change to it concerns every importer.
    pub is_unspelled: bool,
    pub promise: Option<Promise>,
}

/// Something that is no code of the tree may take a name from a file, as a router does.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Promise {
    /// What the file is to it.
    pub role: Fact,
    pub taker: Taker,
}

impl Export {
    pub fn of(name: Name) -> Self {
        Self { name, is_taken_by_globs: true, is_unspelled: false, promise: None }
    }
}

/// What a commit does to something that an item has within its reach.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    Lost,
    Gained,
}

/// An import of an outside package that only the side before has.
pub struct DroppedImport<'a> {
    pub import: &'a Import,
    /// Where its file is now.
    pub path: Option<TreePath>,
    /// Whatever loaded its file still loads the package.
    pub is_still_loaded: bool,
}

/// What the project makes of one file.
pub struct ModuleFacts {
    /// What people call it.
    pub name: String,
    /// The files that run before it whenever it is imported.
    pub loaded_first: Vec<TreePath>,
    /// The files that its test runner loads before it, in order, if nothing else starts it.
    pub set_up_by: Vec<TreePath>,
    /// A manifest that says how the file is built and that cannot be read, with why not.
    pub unreadable_manifest: Option<(TreePath, String)>,
}

/// Resolves names on one side of a commit. When unsure, it answers with something that differs.
pub trait Resolver {
    fn reference(&self, user: &ItemRef, reference: &Reference) -> Meaning;

    /// What `name` means in `container` or at the top of `file`, once the file has loaded.
    fn binding(&self, file: &Rc<File>, container: Option<ItemId>, name: &Name) -> Meaning;

    /// What an import binds or an export lists; for a glob or an include, the module.
    fn import(&self, import: &ImportRef) -> Meaning;

    /// The module that an import names, in a language where importing it runs it.
    fn origin(&self, import: &ImportRef) -> Meaning;

    /// Whether a manifest that governs the file says that the package need not be installed.
    fn is_optional(&self, _path: &str, _package: &str) -> bool {
        false
    }

    /// What `word` means in `file` if no import binds it, in a language where it then still can.
    fn without_import(&self, file: &Rc<File>, word: &str) -> Meaning;

    /// The files or folders that a load of the file at `path` asks for, in the order in which they run.
    /// These are the edges of the import graph.
    fn load(&self, path: &str, load: &Load) -> Meaning;

    fn exports(&self, file: &Rc<File>) -> Vec<Export>;

    /// It must work for a file that has no outline.
    fn module(&self, path: &str) -> ModuleFacts;

    /// The other files that can use something of the file at `path` which has this access. It errs toward
    /// too many.
    fn audience(&self, path: &str, access: Access) -> Region;

    /// What a qualified name in a string or document at `context` means, if it is one: the module
    /// that it goes through, and the whole.
    fn spelling(&self, context: &str, text: &str) -> Option<(TreePath, Meaning)>;

    /// Whether `user`, which is no source file, names the module at `path`, as a manifest or a page does.
    fn is_named_by(&self, path: &str, user: &str, text: &[u8]) -> bool;

    /// What an item needs of its surroundings, beyond what its own file's text shows.
    fn conditions(&self, item: &ItemRef) -> Vec<Fact>;

    /// What an item relies on without naming it, such as the traits in scope.
    fn ambient(&self, item: &ItemRef) -> Meaning;

    /// Whether [`Self::weigh`] would search the whole tree, which a commit that has failed is not worth.
    fn is_dear(&self, _need: &Binding) -> bool {
        false
    }

    /// A closer look at one of those that only this side has, for where that is too dear to take at all of them.
    /// `None` if it cannot matter, and optional if only types could show that it does.
    fn weigh(&self, _item: &ItemRef, need: &Binding, _reach: Reach) -> Option<Binding> {
        Some(need.clone())
    }

    /// What only this language lets a definition be there for, although nothing names it.
    fn purpose(&self, item: &ItemRef) -> Option<Purpose>;

    /// What may take a name from a file although no code imports it there, and would notice this change to it.
    fn asker_of(&self, _file: &Rc<File>, _word: &str, _reach: Reach) -> Option<String> {
        None
    }

    /// A file that may count on what an import loaded which is gone from this side.
    fn borrower_of(&self, _dropped: &DroppedImport) -> Option<TreePath> {
        None
    }

    /// What an import may be there for although no code uses it, as a sentence.
    fn purpose_of_import(&self, _import: &ImportRef) -> Option<&'static str> {
        None
    }

    /// Whether an import may ask a type for what code can name through it, and cannot import from it.
    fn may_be_unimportable(&self, _import: &ImportRef) -> bool {
        false
    }

    /// Whether the file is known to have no way to any name of another, whatever it spells.
    fn stands_alone(&self, _path: &str) -> bool {
        false
    }

    /// Whether the runner of the tests in the file is known to give each file a process of its own.
    fn isolates_tests(&self, _path: &str) -> bool {
        false
    }

    /// An item's tokens without what formatters add, drop or respell, given what the macros of the tree can tell.
    fn formatted(&self, item: &ItemRef) -> Vec<Piece> {
        item.formatted()
    }

    /// What it knows about names that change. `spellers` is of the same side.
    fn renaming<'r>(&'r self, spellers: &'r Spellers<'r>) -> Box<dyn Renaming + 'r>;

    /// Only for a language with headers.
    fn pasting(&self) -> Option<&dyn Pasting> {
        None
    }

    /// What stops a file from building, beyond the faults in its outline, and where.
    fn faults(&self, file: &Rc<File>) -> Vec<(usize, Fact)>;

    /// What is wrong in the manifests around the changed paths, such as a target with no file.
    fn project_faults(&self) -> Vec<(TreePath, Fact)>;
}
