//! What a language tells the shared steps.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::meaning::Meaning;
use super::outline::{Import, Outline, Reference};
use super::paths::{self, TreePath};
use super::snapshot::{File, ImportRef, ItemRef, Snapshot};

/// A request for a module that a file makes while it loads.
pub struct Load {
    /// Where the statement starts.
    pub offset: usize,
    /// As it is written.
    pub source: String,
    pub members: Vec<String>,
}

/// A part of the tree.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Reach<'a> {
    Nowhere,
    Under(&'a str),
    /// The files directly in any folder of this name.
    FoldersNamed(&'a str),
}

impl Reach<'_> {
    pub const EVERYWHERE: Self = Self::Under("");

    pub fn contains(self, path: &str) -> bool {
        match self {
            Self::Nowhere => false,
            Self::Under(folder) => paths::is_under(path, folder),
            Self::FoldersNamed(name) => paths::name(paths::folder(path)) == name,
        }
    }
}

pub trait Language: Sync {
    fn name(&self) -> &'static str;

    /// Languages of one family differ only in their grammars, and share a resolver.
    fn family(&self) -> &'static str {
        self.name()
    }

    fn claims(&self, path: &str) -> bool;

    /// Whether code from the file at `from` is read in the same way in its file at `to`.
    fn reads_alike(&self, from: &str, _to: &str) -> bool {
        super::languages::of(from).is_some_and(|other| other.family() == self.family())
    }

    /// What a `#!` line says in a script that has no extension.
    fn interpreter(&self) -> Option<&'static str> {
        None
    }

    /// The error says why the file cannot be decided.
    fn outline(&self, source: Arc<[u8]>) -> Result<Outline, String>;

    fn resolver<'a>(&self, side: &'a Snapshot<'a>, scope: Rc<Scope>) -> Box<dyn Resolver + 'a>;

    /// For a language whose imports run the imported file. It must be much quicker than parsing.
    fn scan_loads(&self, _source: &[u8]) -> Vec<Load> {
        Vec::new()
    }

    /// Outlines the changed files afresh where the commit uses one of the language's special
    /// forms, so that both sides of a correct use have the same tokens. Returns notes.
    fn apply_forms(&self, _before: Changed, _after: Changed) -> Vec<String> {
        Vec::new()
    }

    /// Whether a file stands for its folder, as `__init__.py` does.
    fn is_index(&self, _path: &str) -> bool {
        false
    }

    /// Whether its code can import or embed files of other kinds.
    fn embeds_files(&self) -> bool {
        false
    }

    /// Whether two spellings are one name, as in a language where case is visibility.
    fn is_same_name(&self, before: &str, after: &str) -> bool {
        before == after
    }

    /// Whether a name is private by its spelling.
    fn is_private(&self, _name: &str) -> bool {
        false
    }

    /// Whether some runner loads the file although nothing imports it, as with a test.
    fn is_entry_point(&self, _path: &str) -> bool {
        false
    }

    /// Whether [`Resolver::ambient`] says what each member overrides, so that nothing need guess.
    fn resolves_overrides(&self) -> bool {
        false
    }

    /// Whether a member that enters or leaves a container could override one of a base class.
    fn may_override(&self, member: &ItemRef) -> bool {
        !self.resolves_overrides() && !member.binds.iter().all(|name| self.is_private(name))
    }

    /// Whether a standalone definition may leave its container in this way.
    fn may_change_container(&self, _before: &ItemRef, _after: &ItemRef) -> bool {
        false
    }

    /// Whether moved code that uses this free name can tell where it is.
    fn reveals_place(&self, _name: &str) -> bool {
        false
    }

    /// A word that a file must contain in order to import the one at `path`.
    fn handle<'a>(&self, path: &'a str) -> &'a str {
        if self.is_index(path) { paths::name(paths::folder(path)) } else { paths::stem(path) }
    }

    /// The files that can use the one at `path` without containing its handle.
    fn unnamed_users<'a>(&self, path: &'a str) -> Reach<'a> {
        if self.is_index(path) { Reach::Under(paths::folder(path)) } else { Reach::Nowhere }
    }

    /// The files that can use something of this rank of visibility in the one at `path`.
    fn privileged_users<'a>(&self, _path: &'a str, _rank: u8) -> Reach<'a> {
        Reach::EVERYWHERE
    }

    /// Text that is in each file which takes, by a glob, what a module around it imports.
    fn glob_endings(&self) -> &'static [&'static str] {
        &[]
    }

    /// Whether what a file loses can matter to an importer that spells none of it.
    fn is_pasted_in(&self, _path: &str) -> bool {
        false
    }

    /// Whether a file is enough for its folder's unit to exist in every build.
    fn anchors_its_folder(&self, _path: &str, _text: &[u8]) -> bool {
        false
    }

    /// Whether `module.name = …` elsewhere changes what a name means in the module, and only there.
    fn lets_others_assign(&self) -> bool {
        false
    }

    /// Whether another file can get a name through this import.
    fn may_pass_on(&self, _import: &Import) -> bool {
        true
    }

    /// Whether `user` depends on the file at `path` in a way that no import shows, as a manifest, a
    /// template or a mock does.
    fn is_used_by(&self, _path: &str, _user: &str, _text: &[u8]) -> bool {
        false
    }

    /// Whether the files of a folder are one unit, which shares private names and loads as a whole.
    fn joins_folders(&self) -> bool {
        false
    }

    /// Whether `source` can get a name from any other file.
    fn may_import(&self, _source: &[u8]) -> bool {
        true
    }

    /// Whether `source` may pass on names of the module `handle` without spelling them.
    fn may_relay(&self, _source: &[u8], _handle: &str) -> bool {
        false
    }
}

/// One side's changed files of one language.
pub struct Changed<'a> {
    pub side: &'a Snapshot<'a>,
    pub files: &'a [Rc<File>],
}

/// What a commit can have affected.
#[derive(Default)]
pub struct Scope {
    pub paths: FxHashSet<TreePath>,
    /// Every name that is bound differently, or that a created or deleted path contains.
    words: RefCell<FxHashSet<String>>,
}

impl Scope {
    pub fn add(&self, words: impl IntoIterator<Item = String>) {
        self.words.borrow_mut().extend(words);
    }

    pub fn has(&self, word: &str) -> bool {
        self.words.borrow().contains(word)
    }

    /// Whether looking `names` up in the file at `path` must give the same on both sides.
    pub fn spares(&self, path: &str, names: &[String]) -> bool {
        !self.paths.contains(path) && !names.iter().any(|name| self.has(name))
    }
}

/// How far to follow a name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    /// It may stop at a file that the [`Scope`] spares, which saves parsing that file.
    Shallow,
    Full,
}

/// Resolves names on one side of a commit.
pub trait Resolver {
    fn reference(&self, user: &ItemRef, reference: &Reference, depth: Depth) -> Meaning;

    /// What `name` means in `container` or at the top of `file`, once the file has loaded.
    fn binding(&self, file: &Rc<File>, container: Option<usize>, name: &str, depth: Depth) -> Meaning;

    /// What an import binds or an export lists; for a glob, the module.
    fn import(&self, import: &ImportRef, depth: Depth) -> Meaning;

    /// What `name` means in `file` if no import binds it, in a language where it then still can.
    fn without_import(&self, _file: &Rc<File>, _name: &str) -> Meaning {
        Vec::new()
    }

    /// The module that an import names, in a language where importing it runs it.
    fn origin(&self, _import: &ImportRef) -> Meaning {
        Vec::new()
    }

    /// The names that other files can take from `file`, each with whether a glob takes it.
    fn exports(&self, file: &Rc<File>) -> Vec<(String, bool)> {
        file.top_level_names().map(|name| (name.to_owned(), true)).collect()
    }

    /// What a qualified name in a string or document at `context` means, if it is one: the module
    /// that it goes through, and the whole.
    fn spelling(&self, _context: &str, _text: &str) -> Option<(TreePath, Meaning)> {
        None
    }

    /// What an item needs of its surroundings, beyond what its own file's text shows.
    fn conditions(&self, _item: &ItemRef) -> Vec<String> {
        Vec::new()
    }

    /// What stops a file from building, beyond the faults in its outline, and where.
    fn faults(&self, _file: &Rc<File>) -> Vec<(usize, String)> {
        Vec::new()
    }

    /// What an item relies on without naming it, such as the traits in scope. A free name here is
    /// something that must merely stay within reach.
    fn ambient(&self, _item: &ItemRef) -> Meaning {
        Vec::new()
    }

    /// The items of other files that are initialised before this one by the language's own rule.
    fn initialised_before(&self, _item: &ItemRef) -> Vec<ItemRef> {
        Vec::new()
    }

    /// Everything that the file at `path` includes, directly or not.
    fn included(&self, _path: &TreePath) -> Meaning {
        Vec::new()
    }

    /// A line that would import `item`, for a split to try.
    fn import_line(&self, _item: &ItemRef) -> Option<String> {
        None
    }

    /// What people call the file at `path`.
    fn module_name(&self, path: &str) -> String {
        path.to_owned()
    }

    /// The files that `load` runs, in order, when the file at `path` makes it.
    fn loaded_by(&self, _path: &str, _load: &Load) -> Vec<TreePath> {
        Vec::new()
    }

    /// The files that run before the one at `path` whenever it is imported.
    fn loaded_first(&self, _path: &str) -> Vec<TreePath> {
        Vec::new()
    }
}
