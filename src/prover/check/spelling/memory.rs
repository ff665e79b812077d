//! What one check remembers about spellings.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::prover::findings::Side;
use crate::prover::model::ItemRef;
use crate::prover::paths::TreePath;
use crate::prover::project::texts::Paths;

/// A module and a name in it, which a test can assign to.
pub type Slot = (TreePath, String);

#[derive(Default)]
pub struct Memory {
    /// The places, as they were, that some edit followed to where they went.
    pub followed: RefCell<BTreeSet<String>>,
    /// Each patch target that was edited, with its file and line.
    pub repatched: RefCell<Vec<([Slot; 2], TreePath, usize)>>,
    pub destinations: RefCell<FxHashMap<String, Option<String>>>,
    pub run_documents: RefCell<FxHashMap<String, bool>>,
    pub built: RefCell<FxHashMap<(bool, TreePath), Rc<Paths>>>,
    pub parted_readers: RefCell<FxHashMap<[Slot; 2], Option<String>>>,
    /// By the file of a string and the module that it names, before and after.
    pub loads_alike: RefCell<FxHashMap<[[TreePath; 2]; 2], bool>>,
    /// By stem, every place before that shares one with a file that is gone or gave code, or with its folders.
    pub namesakes: OnceCell<FxHashMap<String, Vec<String>>>,
    /// The renamed files that no import leads to, so that they can only be found by their place.
    pub unimported: OnceCell<Vec<(TreePath, TreePath)>>,
    pub is_a_group_a_package: OnceCell<bool>,
    /// The items that moved, as they were, by name.
    pub moved: OnceCell<FxHashMap<String, Vec<ItemRef>>>,
}

impl Memory {
    pub fn paths_in(&self, side: Side, item: &ItemRef) -> Rc<Paths> {
        let mut built = self.built.borrow_mut();
        let known = built.entry((side == Side::After, item.file.path.clone()));
        Rc::clone(known.or_insert_with(|| Rc::new(Paths::in_file(&item.file))))
    }
}
