//! Which file asks for which: every load of every summary, resolved on both sides of a commit.

use std::collections::BTreeSet;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::resolvers::Resolvers;
use super::search::Survey;
use super::suspects::Suspects;
use crate::prover::model::{Load, Meaning, Profile, Resolution, Summary, Unknown};
use crate::prover::paths::TreePath;

/// One load of one file.
#[derive(Clone)]
pub struct Edge {
    pub from: TreePath,
    pub profile: &'static Profile,
    summary: Arc<Summary>,
    index: usize,
}

impl Edge {
    pub fn load(&self) -> Option<&Load> {
        self.summary.loads.get(self.index)
    }

    pub fn is_glob(&self) -> bool {
        self.load().is_none_or(|load| load.is_glob)
    }
}

#[derive(Default)]
pub struct Graph {
    /// By the file or folder that they lead to, on either side.
    edges: FxHashMap<TreePath, Vec<Edge>>,
    /// The loads that may lead anywhere.
    pub unknown: Vec<Edge>,
    /// The loads of what is not in the tree. A build may make that, from anything.
    pub missing: Vec<Edge>,
    /// The loads of untouched files that do not lead where they led.
    pub redirected: Vec<Edge>,
    /// The files that each file makes modules of its own, afterwards.
    children: FxHashMap<TreePath, Vec<TreePath>>,
    /// The files that gained or lost a place as some changed file's module.
    pub redeclared: BTreeSet<TreePath>,
    /// Files that are too large to have a summary.
    pub opaque: Vec<TreePath>,
}

fn is_same(before: &Meaning, after: &Meaning) -> bool {
    before.len() == after.len()
        && before.iter().zip(after).all(|(old, new)| {
            old.target == new.target && old.rest == new.rest && old.assumption == new.assumption
        })
}

impl Graph {
    /// Of the code that can import or embed what changed.
    pub fn new([before, after]: [&Resolvers; 2], suspects: &Suspects, survey: &Survey) -> Self {
        let store = after.side.store;
        let is_concerned = |profile: &&Profile| {
            suspects.families.contains(&profile.family)
                || (suspects.has_other_files && profile.embeds_files)
                || !suspects.regoverned.is_empty()
        };
        let tasks: Vec<_> =
            survey.files.iter().filter_map(|file| Some((file, file.profile.filter(is_concerned)?))).collect();
        let summaries = store.map(&tasks, |(file, profile)| store.summary(file.entry.id, profile));
        let (mut graph, mut declarations) = (Self::default(), [BTreeSet::new(), BTreeSet::new()]);
        for ((file, profile), summary) in tasks.into_iter().zip(summaries) {
            let Some(summary) = summary else {
                graph.opaque.push(file.path.clone());
                continue;
            };
            let (resolvers, is_changed) =
                ([before.of(profile), after.of(profile)], after.changed.contains(&file.path));
            // One that may be erased is there again, as a load of types.
            for (index, load) in
                summary.loads.iter().enumerate().filter(|(_, it)| it.is_erasable_but_for.is_none())
            {
                let edge = Edge { from: file.path.clone(), profile, summary: Arc::clone(&summary), index };
                let is = resolvers[1].load(&file.path, load);
                let was = if is_changed { Vec::new() } else { resolvers[0].load(&file.path, load) };
                if !is_changed && !is_same(&was, &is) {
                    graph.redirected.push(edge.clone());
                }
                for child in is.iter().filter(|_| load.is_declaration).filter_map(|binding| binding.path()) {
                    graph.children.entry(file.path.clone()).or_default().push(child.clone());
                    declarations[1]
                        .extend(is_changed.then(|| (file.path.clone(), load.module.clone(), child.clone())));
                }
                graph.add(&edge, &[was, is].concat());
            }
        }
        for path in before.changed.iter() {
            let Some((profile, summary)) = before.side.profile(path).zip(before.side.summary(path)) else {
                continue;
            };
            for load in summary.loads.iter().filter(|load| load.is_declaration) {
                let children = before.of(profile).load(path, load);
                let children = children.iter().filter_map(|binding| binding.path());
                declarations[0]
                    .extend(children.map(|child| (path.clone(), load.module.clone(), child.clone())));
            }
        }
        let [was, is] = declarations;
        let children = was.symmetric_difference(&is).map(|(.., child)| child);
        graph.redeclared = children.filter(|child| after.side.has_file(child)).cloned().collect();
        graph
    }

    fn add(&mut self, edge: &Edge, meaning: &Meaning) {
        for path in meaning.iter().filter_map(|binding| binding.path()).unique() {
            self.edges.entry(path.clone()).or_default().push(edge.clone());
        }
        if meaning.iter().any(|binding| matches!(binding.target, Resolution::Unknown(Unknown::Import { .. })))
        {
            self.unknown.push(edge.clone());
        } else if meaning.iter().any(|binding| matches!(binding.target, Resolution::Missing(_))) {
            self.missing.push(edge.clone());
        }
    }

    pub fn edges_to(&self, path: &str) -> &[Edge] {
        self.edges.get(path).map_or(&[], Vec::as_slice)
    }

    pub fn children_of(&self, path: &str) -> &[TreePath] {
        self.children.get(path).map_or(&[], Vec::as_slice)
    }
}
