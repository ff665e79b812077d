//! A string that names something in a module has that module loaded, as the target of a patch does.

use rustc_hash::FxHashSet;

use super::footprint::{Contact, steps};
use super::footprints::Footprints;
use super::graph::{Graph, Module};
use crate::prover::check::checker::Checker;
use crate::prover::check::world::World;
use crate::prover::model::{ItemRef, Profile, Schedule};
use crate::prover::paths::TreePath;

/// The files that have loaded once a string is followed, and those of them that its own file does not load.
struct Loaded {
    all: FxHashSet<TreePath>,
    by_the_string: Vec<TreePath>,
}

impl Checker<'_> {
    fn loaded(&self, world: &World, profile: &'static Profile, [holder, named]: &[TreePath; 2]) -> Loaded {
        let graph = Graph::new(world, self.changes, profile);
        let files = |path: &TreePath| -> FxHashSet<TreePath> {
            let trace = graph.trace_each([Module::of(path, profile)].iter());
            trace.stretches.iter().flat_map(|(module, _)| graph.files(module)).collect()
        };
        let mut all = files(holder);
        let by_the_string = files(named).into_iter().filter(|path| all.insert(path.clone())).collect();
        Loaded { all, by_the_string }
    }

    /// Whether the same effects run for a string that names another module. Each side has the file of the string,
    /// and that of the module.
    pub(in super::super) fn loads_alike(
        &self,
        profile: &'static Profile,
        [old, new]: &[[TreePath; 2]; 2],
    ) -> bool {
        if profile.start_up.schedule != Schedule::OnImport
            || self.profile(&old[0]).is_none_or(|own| own.family != profile.family)
        {
            return true;
        }
        let (was, is) = (self.loaded(&self.before, profile, old), self.loaded(&self.after, profile, new));
        let earlier = |step: &ItemRef| match self.changes.contains(&step.file.path) {
            true => self.map.items.before(step).map(|it| it.file.path.clone()),
            false => Some(step.file.path.clone()),
        };
        let later = |step: &ItemRef| self.map.item(step).map(|it| it.file.path.clone());
        let is_one_sided =
            |world: &World, own: &Loaded, other: &Loaded, twin: &dyn Fn(&ItemRef) -> Option<TreePath>| {
                let footprints = Footprints::new(world);
                let has_an_effect = |step: &ItemRef| {
                    let footprint = footprints.of(step);
                    footprint.reaches(Contact::Registers).is_some()
                        || footprint.writes.iter().any(|it| other.all.contains(&it.file.path))
                };
                let mut files = own.by_the_string.iter().filter_map(|path| world.side.file(path).ok());
                files.any(|file| {
                    steps(&file).any(|step| {
                        twin(&step).is_none_or(|path| !other.all.contains(&path)) && has_an_effect(&step)
                    })
                })
            };
        !is_one_sided(&self.before, &was, &is, &later) && !is_one_sided(&self.after, &is, &was, &earlier)
    }
}
