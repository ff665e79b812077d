//! One side of a rename as Java sees it, with what has been worked out so far.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::aspects::Aspect;
use crate::prover::front::java::grammar::GRAMMAR;
use crate::prover::front::java::recovery::{blanked, spoiled_blocks};
use crate::prover::front::java::world::World;
use crate::prover::front::syntax::Syntax;
use crate::prover::front::trees::{Bookmark, Site, Sources, Trees};
use crate::prover::model::Tie;
use crate::prover::resolve::Declaration;
use crate::prover::tree::Snapshot;

/// Each other file adds the methods for one question.
pub struct JavaRenaming<'r> {
    pub world: &'r World<'r>,
    pub trees: Trees<'r>,
    /// The calls of each list of methods of reflection.
    pub requests: RefCell<FxHashMap<&'static str, Vec<Bookmark>>>,
    pub exposures: RefCell<FxHashMap<(Bookmark, Aspect), Option<Tie>>>,
}

fn parse(source: &[u8]) -> Result<Syntax<'static>, String> {
    let syntax = GRAMMAR.parse_copy(source)?;
    if syntax.root().has_error() {
        GRAMMAR.parse_copy(&blanked(source, &spoiled_blocks(source)?))
    } else {
        Ok(syntax)
    }
}

impl<'r> JavaRenaming<'r> {
    pub fn new(world: &'r World<'r>, side: &'r Snapshot<'r>) -> Self {
        let (requests, exposures) = Default::default();
        Self {
            world,
            trees: Trees::new(side, Sources { ending: ".java", parse, is_own: |_| true }),
            requests,
            exposures,
        }
    }

    /// The name in a declaration. A local may be used before it is declared.
    pub fn name_of(&self, declaration: &Declaration) -> Option<Site<'_>> {
        self.trees.of(&declaration.at).map(|name| name.origin().unwrap_or(name))
    }
}
