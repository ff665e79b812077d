//! Guesses the renames in a commit, as edits that make them in the tree before it.

mod alignment;
mod choices;
mod imports;
mod rewriting;

use std::collections::BTreeSet;
use std::rc::Rc;

use alignment::Alignment;
use choices::Chooser;
pub use rewriting::{Rewrite, Texts};

use super::pairing::{Latitude, propose};
use crate::prover::model::File;
use crate::prover::paths::{self, TreePath};
use crate::prover::project::texts::Medium;
use crate::prover::resolve::{Changed, Resolvers, Spellers};
use crate::prover::tree::Changes;

/// `resolvers` and `spellers` are of the side before.
pub fn propose_renames(
    changes: &Changes,
    [before, after]: [&Changed; 2],
    resolvers: &Resolvers,
    spellers: &Spellers,
) -> Vec<Rewrite> {
    let pairing = propose(changes, before.files, after.files, Latitude::Names);
    let alignments: Vec<Alignment> =
        before.files.iter().map(|file| Alignment::of(file, &pairing.items)).collect();
    if !alignments.iter().any(Alignment::has_changes) {
        return Vec::new();
    }
    let successor = |file: &Rc<File>| after.side.file(pairing.files.after(&file.path)?).ok();
    let mut chooser = Chooser::new(resolvers, &alignments, spellers);
    // An import may follow one in another file.
    for alignment in alignments.iter().chain(&alignments) {
        chooser.choose_in_imports(&alignment.file, successor(&alignment.file).as_ref());
    }
    let mut rewrites: Vec<Rewrite> = (alignments.iter())
        .map(|alignment| {
            let (file, now) = (&alignment.file, successor(&alignment.file));
            let path = now.as_ref().map_or(file.path.clone(), |now| chooser.path_for(file, now));
            let later = now.map(|now| now.source.clone()).unwrap_or_default();
            Rewrite {
                paths: [file.path.clone(), path],
                sources: [file.source.clone(), later],
                edits: chooser.edits(alignment, &*resolvers.of(file.profile).renaming(spellers)),
            }
        })
        .collect();

    let changes_made: BTreeSet<_> = chooser.changes().collect();
    let is_a_document = |path: &&TreePath| before.side.profile(path).is_none();
    for path in changes.before.keys().filter(is_a_document).filter(|_| !changes_made.is_empty()) {
        let now = pairing.files.after(path).filter(|now| paths::extension(now) == paths::extension(path));
        let Some((old, new)) = before.side.bytes(path).zip(now.and_then(|now| after.side.bytes(now))) else {
            continue;
        };
        let edits = alignment::in_a_document(&old, &new, Medium::of(path, &old), &changes_made);
        rewrites.push(Rewrite { paths: [path.clone(), path.clone()], sources: [old, new], edits });
    }
    rewrites.retain(|rewrite| !rewrite.edits.is_empty());
    rewrites
}
