//! Three-way merges of text and of commits, which leave nothing in the repository.

use bstr::ByteSlice;
use git2::MergeFileInput;

use super::{ObjectId, Repository, program};
use crate::error::{Error, Result};

/// Where there are conflicts, the files have their markers.
pub struct Merged {
    pub tree: ObjectId,
    pub has_conflicts: bool,
}

impl Repository {
    /// What git makes of two commits by itself. Its objects are drafts.
    pub fn merge_again(&self, [ours, theirs]: [ObjectId; 2]) -> Result<Merged> {
        let (ours, theirs, empty) = (ours.to_string(), theirs.to_string(), self.empty_tree()?.to_string());
        let query =
            ["merge-tree", "--write-tree", "--no-messages", "--allow-unrelated-histories", &ours, &theirs];
        let output = self.drafting(|git| {
            // The attributes of the tree under review may not choose how it is merged.
            program::finish(program::spawn(git(&query).env("GIT_ATTR_SOURCE", &empty))?)
        })?;
        match (output.status.code(), output.stdout.lines().next().and_then(ObjectId::from_hex)) {
            (Some(code @ (0 | 1)), Some(tree)) => Ok(Merged { tree, has_conflicts: code == 1 }),
            (Some(129), _) => {
                Err(Error::new("this git cannot merge without a worktree").hint("install git 2.38 or newer"))
            }
            _ => {
                Err(program::complaint(&output)
                    .during(format!("cannot merge {ours:.9} and {theirs:.9} again")))
            }
        }
    }
}

const FIRST_LINE: &[u8] = b"\x01\n";

/// `None` if the two conflict.
pub fn merge_text(base: &[u8], ours: &[u8], theirs: &[u8]) -> Option<Vec<u8>> {
    // libgit2 cannot hand back an empty result, and a first line that all three share changes nothing else.
    let padded = [base, ours, theirs].map(|text| [FIRST_LINE, text].concat());
    let [base, ours, theirs] = padded.each_ref().map(|text| {
        let mut input = MergeFileInput::new();
        input.content(text);
        input
    });
    let merged = git2::merge_file(&base, &ours, &theirs, None).ok()?;
    merged.is_automergeable().then(|| merged.content().strip_prefix(FIRST_LINE).map(<[u8]>::to_vec))?
}
