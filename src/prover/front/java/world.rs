//! One side of a commit as Java sees it, with what has been looked up so far.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::prover::model::{Binding, File, ItemId, ItemRef, Meaning, Namespace, Span};
use crate::prover::paths::TreePath;
use crate::prover::project::java::Project;
use crate::prover::resolve::ChangedPaths;
use crate::prover::tree::Snapshot;

/// The body of a local or anonymous class, and where one of its supertypes is named.
pub type LocalClass = (Span, usize);

pub struct World<'a> {
    pub side: &'a Snapshot<'a>,
    pub changed: ChangedPaths,
    pub project: Project<'a>,
    /// `None` while they are being resolved.
    pub supertypes: RefCell<FxHashMap<ItemRef, Option<Meaning>>>,
    /// How often a look-up has met supertypes that were being resolved, and so has had only part of its answer.
    pub cycles: Cell<usize>,
    pub members: RefCell<FxHashMap<(ItemRef, String, Namespace), Meaning>>,
    pub local_classes: RefCell<FxHashMap<TreePath, Rc<[LocalClass]>>>,
    pub local_supertypes: RefCell<FxHashMap<(TreePath, usize), Meaning>>,
    /// By their class.
    pub static_initialisers: RefCell<FxHashMap<ItemRef, Meaning>>,
    /// The instance members that the commit can have put out of reach, by name.
    pub guarded_members: OnceCell<FxHashMap<String, Vec<ItemRef>>>,
}

impl<'a> World<'a> {
    pub fn new(side: &'a Snapshot<'a>, changed: ChangedPaths) -> Self {
        let (
            supertypes,
            cycles,
            members,
            local_classes,
            local_supertypes,
            static_initialisers,
            guarded_members,
        ) = Default::default();
        let project = Project::new(side, Rc::clone(&changed));
        Self {
            side,
            changed,
            project,
            supertypes,
            cycles,
            members,
            local_classes,
            local_supertypes,
            static_initialisers,
            guarded_members,
        }
    }
}

/// Who asks for a name: an item, or with none the imports of a file.
#[derive(Clone, Copy)]
pub struct Viewer<'v> {
    pub file: &'v Rc<File>,
    pub item: Option<ItemId>,
}

impl<'v> Viewer<'v> {
    pub fn of(item: &'v ItemRef) -> Self {
        Self { file: &item.file, item: Some(item.id) }
    }

    pub fn top_of(file: &'v Rc<File>) -> Self {
        Self { file, item: None }
    }
}

/// Whether it is more than something from outside that may or may not have the name.
pub fn is_certain(binding: &Binding) -> bool {
    !binding.target.is_hidden()
}
