//! A part of the tree.

use std::collections::BTreeSet;

use crate::prover::paths::{self, TreePath};

#[derive(Clone, PartialEq, Eq)]
pub enum Region {
    Nowhere,
    Everywhere,
    /// The files directly in any folder of this name.
    FoldersNamed(String),
    Files(BTreeSet<TreePath>),
}

impl Region {
    pub fn contains(&self, path: &str) -> bool {
        match self {
            Self::Nowhere => false,
            Self::Everywhere => true,
            Self::FoldersNamed(name) => paths::name(paths::folder(path)) == name,
            Self::Files(files) => files.contains(path),
        }
    }
}
