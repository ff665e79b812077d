//! A tool may ask a module for names that no code spells. Each must lead where it led, whether the module defines
//! it, imports it, or has it by a glob.

use std::collections::BTreeSet;
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::checker::Checker;
use super::world::Spot;
use crate::prover::findings::Side;
use crate::prover::model::{File, Load, Meaning, Name, Naming, Resolution};
use crate::prover::paths::TreePath;
use crate::prover::project::handlers::Handlers;
use crate::prover::resolve::Reach;

fn is_bound(meaning: &Meaning) -> bool {
    meaning.iter().any(|it| !matches!(it.target, Resolution::Builtin(_) | Resolution::Missing(_)))
}

impl Checker<'_> {
    pub(super) fn check_askers(&self) {
        let modules = self.suspects.modules.iter().filter(|(_, it)| it.profile.naming == Naming::ByImport);
        let (paths, words): (Vec<&TreePath>, Vec<_>) = modules.map(|(path, it)| (path, &it.names)).unzip();
        if words.iter().all(|words| words.is_empty()) || !self.wants_more() {
            return;
        }
        let handlers = Handlers::new(self.after.side);
        for (path, words) in paths.iter().zip(&words) {
            self.before.side.file(path).iter().for_each(|old| self.check_asked_names(old, words, &handlers));
        }
        let all = words.into_iter().flatten().cloned().collect();
        for relay in self.relays_of(&paths) {
            self.check_asked_names(&relay, &all, &handlers);
            if !self.changes.contains(&relay.path) {
                self.check_promises(&relay);
            }
        }
    }

    /// The files of the side before that have all the names of one of these, through any chain of globs.
    fn relays_of(&self, paths: &[&TreePath]) -> Vec<Rc<File>> {
        let side = self.before.side;
        let mut globs: Vec<(&TreePath, TreePath)> = Vec::new();
        for (path, _) in side.listing().unwrap_or_default() {
            let profile = side.profile(path).filter(|it| it.naming == Naming::ByImport);
            let Some(profile) = profile.filter(|it| self.suspects.families.contains(&it.family)) else {
                continue;
            };
            let load = |load: &Load| self.before.resolver(profile).load(path, load);
            let summary = side.summary(path).unwrap_or_default();
            let targets = summary.loads.iter().filter(|it| it.is_glob).flat_map(load);
            globs.extend(targets.filter_map(|it| Some((path, it.path()?.clone()))));
        }
        let (mut pending, mut found) = (paths.to_vec(), BTreeSet::new());
        let mut seen: FxHashSet<&TreePath> = paths.iter().copied().collect();
        let by_target = globs.iter().map(|(relay, target)| (target, *relay)).into_group_map();
        while let Some(path) = pending.pop() {
            for relay in by_target.get(path).into_iter().flatten() {
                found.insert(*relay);
                pending.extend(seen.insert(relay).then_some(*relay));
            }
        }
        found.into_iter().filter_map(|path| side.file(path).ok()).collect()
    }

    fn check_asked_names(&self, old: &Rc<File>, words: &BTreeSet<String>, handlers: &Handlers) {
        let Some(new) = self.later_file(old) else { return };
        let (before, after) = (self.before.resolver(old.profile), self.after.resolver(new.profile));
        for word in words {
            let [was, is] =
                [(&before, old), (&after, &new)].map(|(own, file)| own.binding(file, None, &Name::any(word)));
            let (change, asker) = match (is_bound(&was), is_bound(&is)) {
                (true, false) => {
                    let asker = before.asker_of(old, word, Reach::Lost);
                    ("no longer has", asker.or_else(|| handlers.file_that_names(&new.path, word)))
                }
                (false, true) => ("now has", after.asker_of(&new, word, Reach::Gained)),
                (true, true) if !self.same_targets(&was, &is) => {
                    let asker = before.asker_of(old, word, Reach::Lost);
                    ("has another", asker.or_else(|| after.asker_of(&new, word, Reach::Lost)))
                }
                _ => continue,
            };
            if let Some(asker) = asker {
                let reason = format!("this module {change} `{word}`, which {asker} may take from it");
                self.refuse(Spot::file(Side::After, &new.path), reason);
            }
        }
    }
}
