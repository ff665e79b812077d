//! One side of a rename as Java sees it, with what has been worked out so far.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::aspects::Aspect;
use crate::prover::front::java::world::World;
use crate::prover::front::trees::{Bookmark, Site, Trees};
use crate::prover::model::Tie;
use crate::prover::resolve::Declaration;

/// Each other file adds the methods for one question.
pub struct JavaRenaming<'r> {
    pub world: &'r World<'r>,
    pub trees: &'r Trees<'r>,
    /// The calls of each list of methods of reflection.
    pub requests: RefCell<FxHashMap<&'static str, Vec<Bookmark>>>,
    pub exposures: RefCell<FxHashMap<(Bookmark, Aspect), Option<Tie>>>,
}

impl<'r> JavaRenaming<'r> {
    pub fn new(world: &'r World<'r>) -> Self {
        let (requests, exposures) = Default::default();
        Self { world, trees: &world.trees, requests, exposures }
    }

    /// The name in a declaration. A local may be used before it is declared.
    pub fn name_of(&self, declaration: &Declaration) -> Option<Site<'_>> {
        self.trees.of(&declaration.at).map(|name| name.origin().unwrap_or(name))
    }
}
