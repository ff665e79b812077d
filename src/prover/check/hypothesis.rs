//! What goes into a check, and what is left over from it.

use std::rc::Rc;

use crate::prover::kinds::Kinds;
use crate::prover::model::{File, ImportRef, ItemRef};
use crate::prover::paths::TreePath;
use crate::prover::propose::Pairing;
use crate::prover::resolve::{Changed, Languages};
use crate::prover::tree::Changes;

/// What the untrusted steps say happened.
pub struct Hypothesis<'a> {
    pub changes: &'a Changes,
    pub pairing: &'a Pairing,
    pub before: Changed<'a>,
    pub after: Changed<'a>,
    pub languages: Languages,
    pub notes: Vec<String>,
    pub kinds: Kinds,
}

/// What the residue is in, before and after. Whatever is not here was accounted for.
#[derive(Default)]
pub struct Leftovers {
    pub files: Vec<[Option<TreePath>; 2]>,
    pub items: Vec<[Option<ItemRef>; 2]>,
    pub imports: [Vec<ImportRef>; 2],
    /// An import that some code used, and the file where that code now does without it.
    pub stranded: Vec<(ImportRef, Rc<File>)>,
    /// A definition as it was, and a file whose code has lost its way to it.
    pub parted: Vec<(ItemRef, Rc<File>)>,
}

/// A commit as the checker left it.
pub struct Case<'a> {
    pub hypothesis: &'a Hypothesis<'a>,
    pub leftovers: Leftovers,
}

/// Which of the files that a commit did not touch are resolved.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Thoroughness {
    /// Those that can use what changed.
    Users,
    /// All, to test that the others cannot matter.
    EveryFile,
}
