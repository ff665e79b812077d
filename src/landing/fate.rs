//! What the gate finds of each commit.

use crate::git::{Commit, ObjectId};

/// What became of an approved commit.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    Reachable,
    Rebased(ObjectId),
    Squashed(ObjectId),
    Missing,
    /// Only as this copy, which was not allowed.
    Rewritten(ObjectId),
    Reverted(ObjectId),
}

impl Fate {
    pub fn has_landed(self) -> bool {
        matches!(self, Self::Reachable | Self::Rebased(_) | Self::Squashed(_))
    }

    pub fn copy(self) -> Option<ObjectId> {
        match self {
            Self::Rebased(copy) | Self::Squashed(copy) | Self::Rewritten(copy) => Some(copy),
            Self::Reachable | Self::Missing | Self::Reverted(_) => None,
        }
    }
}

#[derive(Clone)]
pub struct Intruder {
    pub commit: Commit,
    /// The excluded commit that it is, or has a change of. `None` if it is merely unapproved.
    pub excluded: Option<ObjectId>,
    /// What it has of that change, unless it has the very patch.
    pub parts: Vec<String>,
    /// Whether the target lacks some of that change.
    pub is_partial: bool,
}

impl Intruder {
    pub fn new(commit: &Commit, excluded: Option<ObjectId>) -> Self {
        Self { commit: commit.clone(), excluded, parts: Vec::new(), is_partial: false }
    }
}
