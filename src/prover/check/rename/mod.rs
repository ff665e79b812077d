//! Whether two trees differ only by a one-to-one renaming of symbols.
//!
//! The trees must be the same byte for byte, apart from whole names. Each name that differs must then be
//! explained, and each that does not must be shown not to have been left behind or captured.

mod declarations;
mod obstacles;
mod parallel;
mod references;
mod removals;
mod shorthand;
mod state;
mod texts;
mod uses;

use std::collections::BTreeMap;

use itertools::Itertools;
use obstacles::Obstacles;
use parallel::Parallel;
pub use removals::Removals;
pub use shorthand::only_expands;
pub use state::Change;
use state::Renamer;

use super::checker::Checker;
use super::hypothesis::{Hypothesis, Thoroughness};
use crate::prover::findings::{Findings, Side};
use crate::prover::model::Profile;
use crate::prover::propose::{Pairing, Pairs};
use crate::prover::resolve::{Changed, Spellers};
use crate::prover::tree::Changes;

/// The findings, and the changes that have residue other than a missed use, each with the index of its first.
type Outcome = (Findings, BTreeMap<Change, usize>);

/// `profiles` are those of what changes. `declare` says what that is, and returns the files that differ.
fn judge<'p>(
    checker: &Checker,
    profiles: impl Iterator<Item = &'p Profile>,
    thoroughness: Thoroughness,
    declare: impl FnOnce(&mut Renamer) -> Option<Vec<Parallel>>,
) -> Outcome {
    let worlds = [&checker.before, &checker.after];
    let [old_tree, new_tree] = &worlds.map(|world| Spellers::new(world.side));
    let profiles = profiles.unique_by(|profile| profile.family);
    let resolvers =
        profiles.map(|profile| (profile.family, worlds.map(|world| world.resolver(profile)))).collect_vec();
    let languages = resolvers
        .iter()
        .map(|(family, [was, is])| (*family, [was.renaming(old_tree), is.renaming(new_tree)]));
    let mut renamer = Renamer::new(checker, languages.collect(), thoroughness);
    if let Some(changed) = declare(&mut renamer) {
        renamer.check_declarations();
        let users = renamer.check_texts(old_tree);
        changed.iter().for_each(|files| renamer.check_file(files));
        checker.for_each_outline(&users.iter().collect_vec(), |path| renamer.check_bystander(path));
        renamer.check_unsettled_uses();
        renamer.check_documents();
    }
    let (refactorings, spoiled) = renamer.finish();
    (Findings { refactorings, ..checker.findings.take() }, spoiled)
}

/// The claim's pairs of items are not trusted: an item must be paired with the one at its place.
pub fn run(hypothesis: &Hypothesis, thoroughness: Thoroughness) -> Outcome {
    let (checker, profiles) =
        (Checker::new(hypothesis), hypothesis.before.files.iter().map(|file| file.profile));
    judge(&checker, profiles, thoroughness, |renamer| {
        let changed = renamer.changed_files();
        // Without all the declarations, each of their uses would be reported too.
        checker.is_clean().then(|| renamer.declare(&changed)).map(|()| changed)
    })
}

/// What can reach the definitions, on their side of the commit that `of_commit` checks.
pub fn reach_of(of_commit: &Checker, removals: &Removals, thoroughness: Thoroughness) -> Obstacles {
    let (changes, pairing) =
        (&Changes::default(), &Pairing { files: Pairs::default(), items: Pairs::default() });
    let side = if removals.side == Side::Before { of_commit.before.side } else { of_commit.after.side };
    let [before, after] = [(); 2].map(|()| Changed { side, files: &[] });
    let (languages, kinds) = (of_commit.languages, of_commit.kinds);
    let checker =
        Checker::new(&Hypothesis { changes, pairing, before, after, languages, notes: Vec::new(), kinds });
    let profiles = removals.items.iter().chain(&removals.users).map(|item| item.file.profile);
    let (mut findings, mut spoiled) = judge(&checker, profiles, thoroughness, |renamer| {
        renamer.declare_removals(removals);
        renamer.check_removed_members();
        Some(Vec::new())
    });
    for (index, residue) in findings.residue.iter_mut().enumerate() {
        spoiled.extend(residue.missed_by.take().map(|change| (change, index)));
    }
    Obstacles { findings, firsts: spoiled }
}
