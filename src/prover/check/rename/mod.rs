//! Whether two trees differ only by a one-to-one renaming of symbols.
//!
//! The trees must be the same byte for byte, apart from whole names. Each name that differs must then be
//! explained, and each that does not must be shown not to have been left behind or captured.

mod declarations;
mod parallel;
mod references;
mod shorthand;
mod state;
mod texts;
mod uses;

use std::collections::BTreeSet;

use itertools::Itertools;
pub use shorthand::only_expands;
pub use state::Change;
use state::Renamer;

use super::checker::Checker;
use super::claim::{Claim, Thoroughness};
use crate::prover::findings::Findings;
use crate::prover::resolve::Spellers;

/// The findings, and the changes that have residue other than a missed use. The claim's pairs of items are
/// not trusted: an item must be paired with the one at its place.
pub fn run(claim: &Claim, thoroughness: Thoroughness, threads: usize) -> (Findings, BTreeSet<Change>) {
    let checker = Checker::new(claim);
    let spellers = [claim.before.side, claim.after.side].map(|side| Spellers::new(side, threads));
    let resolvers: Vec<_> = (claim.before.files.iter())
        .unique_by(|file| file.profile.family)
        .map(|file| {
            (file.profile, [&checker.before, &checker.after].map(|world| world.resolver(file.profile)))
        })
        .collect();
    let [old_tree, new_tree] = &spellers;
    let languages = resolvers
        .iter()
        .map(|(profile, [was, is])| (profile.family, [was.renaming(old_tree), is.renaming(new_tree)]));
    let mut renamer = Renamer::new(&checker, languages.collect(), thoroughness);

    let changed = renamer.changed_files();
    // Without all the declarations, each of their uses would be reported too.
    if checker.is_clean() {
        renamer.declare(&changed);
        renamer.check_declarations();
        let users = renamer.check_texts(old_tree);
        changed.iter().for_each(|files| renamer.check_file(files));
        checker.for_each_outline(&users.iter().collect_vec(), threads, |path| renamer.check_bystander(path));
        renamer.check_unsettled_uses();
        renamer.check_documents();
    }
    let (refactorings, spoiled) = renamer.finish();
    let findings = Findings { refactorings, ..checker.findings.take() };
    (findings, spoiled)
}
