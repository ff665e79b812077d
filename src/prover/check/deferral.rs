//! An import inside a function may keep a package optional, which one at the top of a file would not.

use std::collections::BTreeSet;

use super::checker::Checker;
use super::names::Use;
use super::world::World;
use crate::prover::model::{Conduct, ImportRef, Resolution, Timing};
use crate::prover::paths::TreePath;

impl World<'_> {
    /// The outside packages, other than the standard library, that loading some files loads.
    fn packages_loaded_by(&self, mut pending: Vec<TreePath>) -> BTreeSet<String> {
        let (mut packages, mut seen) = (BTreeSet::new(), BTreeSet::new());
        while let Some(path) = pending.pop() {
            let profile = self.profile(&path).filter(|_| seen.insert(path.clone()));
            let Some((profile, summary)) = profile.and_then(|it| Some((it, self.side.summary(&path)?)))
            else {
                continue;
            };
            let resolver = self.resolver(profile);
            pending.extend(resolver.module(&path).loaded_first);
            let loads = summary.loads.iter().filter(|load| load.timing == Timing::Load);
            for binding in loads.flat_map(|load| resolver.load(&path, load)) {
                pending.extend(binding.path().cloned());
                if let Resolution::Dependency(name) = &binding.target {
                    let package = name.split(['.', '\t']).next().unwrap_or_default();
                    let is_foreign = (profile.start_up.conduct)(package) == Conduct::Foreign;
                    packages.extend(is_foreign.then(|| package.to_owned()));
                }
            }
        }
        packages
    }
}

impl Checker<'_> {
    /// A package that `new` loads with its file, and that the code which it serves loaded only when it ran.
    pub(super) fn package_hurried_by(&self, new: &ImportRef, uses: &[&Use]) -> Option<String> {
        let was_deferred = |used: &&&Use| {
            used.before.iter().any(|binding| binding.route.first().is_some_and(|old| old.is_local))
        };
        let user = &uses.iter().find(was_deferred).filter(|_| !new.is_local && !new.is_type_only)?.user;
        let origin = self.after.origin(new).iter().filter_map(|module| module.path().cloned()).collect();
        let home = self.map.earlier_path(&new.file.path).unwrap_or_else(|| user.file.path.clone());
        let known = self.before.packages_loaded_by(vec![home]);
        self.after.packages_loaded_by(origin).into_iter().find(|package| !known.contains(package))
    }
}
