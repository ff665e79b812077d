//! What has been worked out about one side of a commit, as plain data.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::code::Code;
use super::found::{Found, Imported, Viewer};
use super::memo::{Cache, Memo};
use super::modules::SiteId;
use crate::prover::model::facts::LintLevel;
use crate::prover::model::{Fact, ImportRef, ItemId, ItemRef, Name, Visibility};
use crate::prover::paths::TreePath;
use crate::prover::resolve::{Assertions, Occurrence};

/// The ways in which code can come by a value of some types.
#[derive(Default)]
pub struct Carriers {
    /// Those types, and the ones that yield them with no name in between, as an alias or an iterator does.
    pub types: Vec<String>,
    /// The functions, constants, fields, variants and macros whose declarations have one of `types`.
    pub words: FxHashSet<String>,
}

/// What may be given to code that makes data of a type's path.
#[derive(Default)]
pub struct Named {
    pub types: Vec<ItemRef>,
    /// It may hand over any type that it can have a value of.
    pub givers: Vec<Rc<Code>>,
}

pub struct Member {
    pub item: ItemRef,
    pub visibility: Visibility,
}

/// By name.
pub type Members = FxHashMap<String, Vec<Member>>;

/// By lint: the innermost module's level, and whether that or one further out can stop a build.
pub type Levels = BTreeMap<String, (LintLevel, bool)>;

/// What stands directly in a site, apart from what is found by its name.
#[derive(Default)]
pub struct Contents {
    pub globs: Vec<ImportRef>,
    /// In source order.
    pub declarations: Vec<ImportRef>,
    pub declarations_by_name: FxHashMap<String, Vec<ImportRef>>,
    pub directives: Vec<Fact>,
    /// Where each macro and each child starts, in order.
    pub macro_offsets: Vec<usize>,
}

/// An item that may define names which it does not show.
pub struct Maker {
    pub item: ItemRef,
    pub words: FxHashSet<String>,
    /// Those of the macros that it calls.
    pub macro_words: FxHashSet<String>,
    /// Those that the rules of those macros put after `fn`, `struct` and the like.
    pub defines: FxHashSet<String>,
    /// Its own name, in lower case and without `_`.
    pub stem: String,
}

#[derive(Default)]
pub struct Known {
    pub imports: Memo<(ImportRef, SiteId), Rc<Imported>>,
    pub names: Cache<(SiteId, Viewer, Name), Vec<Found>>,
    pub contents: Cache<TreePath, Rc<FxHashMap<String, Grouped>>>,
    pub sites: Cache<SiteId, Rc<Contents>>,
    pub makers: Cache<SiteId, Rc<Vec<Maker>>>,
    pub macro_sources: Cache<SiteId, Rc<Vec<(SiteId, bool)>>>,
    pub expansions: Cache<(SiteId, usize, Vec<ItemRef>), Vec<Found>>,
    pub exporters: Cache<SiteId, Rc<FxHashMap<String, Vec<SiteId>>>>,
    pub extern_crates: Cache<SiteId, Rc<Vec<ItemRef>>>,
    pub dependencies: Cache<(SiteId, String), Vec<Found>>,
    pub conditions: Cache<SiteId, Rc<Vec<Fact>>>,
    pub traits: Cache<SiteId, Rc<Vec<Found>>>,
    pub members: Cache<TreePath, Rc<Members>>,
    pub changed_members: OnceCell<FxHashMap<String, Vec<Rc<Members>>>>,
    pub showers: Cache<SiteId, Rc<FxHashMap<String, Vec<ItemRef>>>>,
    pub code: Cache<ItemRef, Rc<Code>>,
    pub spellers: Cache<String, Rc<Vec<TreePath>>>,
    pub occurrences: Cache<String, Vec<Occurrence>>,
    pub carriers: Cache<ItemRef, Option<Rc<Carriers>>>,
    pub implementors: Cache<ItemRef, Option<Rc<Vec<ItemRef>>>>,
    pub dereferences: Cache<ItemRef, bool>,
    pub for_boxes: Cache<ItemRef, bool>,
    pub non_traits: Cache<TreePath, Rc<FxHashSet<String>>>,
    pub explained: Cache<(ImportRef, Option<String>), bool>,
    pub used_as_types: Cache<ImportRef, bool>,
    pub collecting_libraries: OnceCell<Vec<SiteId>>,
    pub registered: Cache<SiteId, Rc<Vec<ItemId>>>,
    pub assertions: Assertions,
    pub lints: Cache<SiteId, Rc<Levels>>,
    pub denied_by_flags: OnceCell<FxHashSet<String>>,
    pub spells_missing_docs: OnceCell<bool>,
    /// `None` if `type_name` may be given any type.
    pub named: OnceCell<Option<Named>>,
    pub changed_crates: OnceCell<FxHashSet<SiteId>>,
    pub read_as_text: OnceCell<FxHashMap<TreePath, TreePath>>,
    /// A file that asks for the name of a type.
    pub reflector: OnceCell<Option<TreePath>>,
    /// `None` if some file has no outline.
    pub printers: OnceCell<Option<Rc<[ItemRef]>>>,
    pub handovers: OnceCell<Rc<[ItemRef]>>,
    pub declared_words: OnceCell<FxHashSet<String>>,
}

/// The items and the imports of one inline module's name.
#[derive(Default)]
pub struct Grouped {
    pub items: Vec<ItemRef>,
    pub imports: Vec<ImportRef>,
}
