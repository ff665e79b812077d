//! An import inside a function may keep a package optional, which one at the top of a file would not.

use std::collections::BTreeSet;

use super::checker::Checker;
use super::names::Use;
use super::world::World;
use crate::prover::model::{ImportRef, Resolution, Timing, Unknown};
use crate::prover::paths::TreePath;
use crate::prover::words::top_package;

impl World<'_> {
    /// The packages that may be absent, and that loading some files loads without the imports in `except`.
    fn packages_loaded_by(&self, mut pending: Vec<TreePath>, except: &[&ImportRef]) -> BTreeSet<String> {
        let (mut packages, mut seen) = (BTreeSet::new(), BTreeSet::new());
        while let Some(path) = pending.pop() {
            let profile = self.profile(&path).filter(|_| seen.insert(path.clone()));
            let Some((profile, summary)) = profile.and_then(|it| Some((it, self.side.summary(&path)?)))
            else {
                continue;
            };
            let resolver = self.resolver(profile);
            pending.extend(resolver.module(&path).loaded_first);
            let is_left_out = |offset: &usize| {
                except.iter().any(|import| import.file.path == path && import.span.contains(offset))
            };
            let loads =
                summary.loads.iter().filter(|load| load.timing == Timing::Load && !is_left_out(&load.offset));
            for binding in loads.flat_map(|load| resolver.load(&path, load)) {
                pending.extend(binding.path().cloned());
                match binding.target {
                    Resolution::Dependency(name) => {
                        let package = top_package(&name);
                        packages.extend((profile.may_be_absent)(package).then(|| package.to_owned()));
                    }
                    // Such as a compiled or a generated module.
                    Resolution::Missing(name)
                    | Resolution::Unknown(Unknown::Import { specifier: name, .. }) => {
                        packages.extend((profile.may_be_absent)(&name).then_some(name));
                    }
                    _ => {}
                }
            }
        }
        packages
    }
}

/// Whether `new` loads with its file, for code that loaded it only when it ran.
pub(super) fn is_hurried(new: &ImportRef, uses: &[&Use]) -> bool {
    let mut earlier = uses.iter().flat_map(|used| &used.before).filter_map(|binding| binding.route.first());
    !new.is_local && !new.is_type_only && earlier.any(|old| old.is_local)
}

impl Checker<'_> {
    /// A package that `new` loads, and that its file would not load but for the `hurried` imports.
    pub(super) fn package_hurried_by(&self, new: &ImportRef, hurried: &[&ImportRef]) -> Option<String> {
        let origin = self.after.origin(new).iter().filter_map(|module| module.path().cloned()).collect();
        let anyway = self.after.packages_loaded_by(vec![new.file.path.clone()], hurried);
        let earlier = self.map.earlier_path(&new.file.path).into_iter().collect();
        let known = &anyway | &self.before.packages_loaded_by(earlier, &[]);
        self.after.packages_loaded_by(origin, &[]).into_iter().find(|package| !known.contains(package))
    }
}
