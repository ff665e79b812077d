//! Which files can use what a commit provides differently.
//!
//! This is the one place that decides what need not be resolved. A file is passed over only if it neither
//! imports a module that changed as a whole, nor can reach and spells a name that changed. Each step errs
//! toward more files.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::{Edge, Graph};
use super::resolvers::Resolvers;
use super::search::{Hits, Survey};
use super::suspects::Suspects;
use crate::prover::model::{Family, Naming, Profile, Unit};
use crate::prover::paths::{self, TreePath};
use crate::prover::project::aliases::{is_configuration, may_set_alias, sets_up_a_tool};
use crate::prover::project::build_lists::is_compiled;
use crate::prover::project::is_vendored;
use crate::prover::project::texts::is_a_sample;
use crate::prover::words::has_word;

/// How much of a file is concerned.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct User {
    pub is_whole: bool,
    /// Otherwise only what spells one of these.
    pub words: BTreeSet<String>,
}

impl User {
    pub fn is_concerned_by(&self, text: &[u8]) -> bool {
        self.is_whole || self.words.iter().any(|word| has_word(text, word))
    }
}

/// An import that was not resolved, and that may mean a module which changed as a whole.
pub struct Stray {
    pub importer: TreePath,
    pub specifier: String,
    pub module: TreePath,
}

#[derive(Default)]
pub struct Finding {
    pub users: BTreeMap<TreePath, User>,
    pub strays: Vec<Stray>,
}

/// An include spells its file's ending, unless a macro gives the name.
fn may_be_included_as(path: &str, specifier: &str) -> bool {
    let name = specifier.trim_matches(['"', '<', '>']);
    name == specifier || !name.ends_with(".h") || !is_compiled(path)
}

/// What a file has of a module's names, for its own importers to take.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Holding {
    Names,
    /// The module itself, which it may pass on under any name.
    Module,
}

struct Search<'s, 'a> {
    resolvers: [&'s Resolvers<'a>; 2],
    graph: &'s Graph,
    suspects: &'s Suspects,
    by_path: FxHashMap<&'s str, &'s Hits>,
    by_word: FxHashMap<&'s str, Vec<&'s Hits>>,
    found: Finding,
}

impl Finding {
    /// The users of every suspect at once, so that the work is linear in the size of the graph.
    pub fn users_of(suspects: &Suspects, resolvers: [&Resolvers; 2], graph: &Graph, survey: &Survey) -> Self {
        let spellings =
            survey.files.iter().flat_map(|file| file.words.keys().map(move |word| (&**word, file)));
        let mut search = Search {
            resolvers,
            graph,
            suspects,
            by_path: survey.files.iter().map(|file| (&*file.path, file)).collect(),
            by_word: spellings.into_group_map().into_iter().collect(),
            found: Self::default(),
        };
        search.whole_users();
        search.strays();
        search.free_users();
        suspects.families.iter().for_each(|family| search.importing_users(*family));
        search.found
    }

    fn add_word(&mut self, path: &TreePath, word: &str) {
        self.users.entry(path.clone()).or_default().words.insert(word.to_owned());
    }
}

impl<'s> Search<'s, '_> {
    fn spelling(&self, word: &str) -> Vec<&'s Hits> {
        self.by_word.get(word).cloned().unwrap_or_default()
    }

    fn code_spelling(&self, family: Family, word: &str) -> Vec<&'s Hits> {
        let mut files = self.spelling(word);
        files.retain(|file| file.profile.is_some_and(|profile| profile.family == family));
        files
    }

    /// The importers of what changed as a whole, those that get it from them by globs, and the modules below.
    fn whole_users(&mut self) {
        let (graph, users) = (self.graph, &mut self.found.users);
        let mut concern = |path: &TreePath| users.entry(path.clone()).or_default().is_whole = true;
        let is_regoverned = |file: &&&Hits| {
            file.profile.is_some()
                && paths::ancestors(&file.path).any(|folder| self.suspects.regoverned.contains(folder))
        };
        self.by_path.values().filter(is_regoverned).for_each(|file| concern(&file.path));
        let wholes = self.suspects.modules.iter().filter(|(_, provided)| provided.is_whole);
        let mut pending: Vec<&str> = wholes
            .flat_map(|(path, provided)| {
                [Some(&**path), (provided.profile.unit == Unit::Folder).then(|| paths::folder(path))]
            })
            .flatten()
            .collect();
        for edge in &graph.redirected {
            concern(&edge.from);
            pending.extend(edge.is_glob().then_some(&*edge.from));
        }
        let mut seen = FxHashSet::default();
        while let Some(module) = pending.pop() {
            for edge in graph.edges_to(module).iter().take(if seen.insert(module) { usize::MAX } else { 0 }) {
                concern(&edge.from);
                pending.extend(edge.is_glob().then_some(&*edge.from));
            }
        }
        let parents = self.suspects.modules.iter().filter(|(_, provided)| provided.concerns_children);
        let children = parents.flat_map(|(path, _)| graph.children_of(path));
        let (mut pending, mut seen) =
            (Vec::from_iter(children.chain(&graph.redeclared)), FxHashSet::default());
        while let Some(module) = pending.pop() {
            if seen.insert(module) {
                concern(module);
                pending.extend(graph.children_of(module));
            }
        }
    }

    /// An alias for a folder leaves the module's name in the specifier. One for a file is set somewhere, in a
    /// text that has both.
    fn strays(&mut self) {
        let side = self.resolvers[1].side;
        let loads = self.graph.unknown.iter().filter_map(|edge| Some((&*edge.load()?.source, edge)));
        let by_specifier: BTreeMap<&str, Vec<&Edge>> = loads.into_group_map().into_iter().collect();
        let wholes = self.suspects.modules.iter().filter(|(_, provided)| provided.is_whole);
        let by_name = wholes.into_group_map_by(|(path, provided)| {
            (provided.profile.family, provided.profile.short_name(path))
        });
        for (specifier, edges) in by_specifier {
            let can_be_aliased = edges.iter().any(|edge| edge.profile.naming == Naming::ByImport);
            let sets_it = |file: &Hits, name: &str| {
                is_configuration(&file.path)
                    && (!is_a_sample(&file.path) || sets_up_a_tool(&file.path))
                    && !edges.iter().any(|edge| edge.from == file.path)
                    && side
                        .bytes(&file.path)
                        .is_some_and(|text| may_set_alias(&file.path, &text, specifier, name))
            };
            for ((family, name), modules) in &by_name {
                if !name.is_empty()
                    && edges.iter().any(|edge| edge.profile.family == *family)
                    && (has_word(specifier.as_bytes(), name)
                        || (can_be_aliased && self.spelling(name).iter().any(|file| sets_it(file, name))))
                    && let Some((module, _)) = modules.iter().find(|(module, provided)| {
                        provided.profile.headers.is_none() || may_be_included_as(module, specifier)
                    })
                {
                    self.found.strays.extend(edges.iter().map(|edge| Stray {
                        importer: edge.from.clone(),
                        specifier: specifier.to_owned(),
                        module: (*module).clone(),
                    }));
                }
            }
        }
    }

    /// Those that need no import: to use a member of a value, to embed a file, or in some languages at all.
    fn free_users(&mut self) {
        let suspects = self.suspects;
        for (family, member) in suspects.families.iter().cartesian_product(&suspects.members) {
            self.code_spelling(*family, member)
                .iter()
                .for_each(|file| self.found.add_word(&file.path, member));
        }
        for (word, own) in &suspects.assets {
            let embeds = |profile: &Profile| profile.embeds_files && Some(profile.family) != *own;
            for file in self.spelling(word).iter().filter(|file| file.profile.is_some_and(embeds)) {
                self.found.add_word(&file.path, word);
            }
        }
        // A file of any name is code once it is pasted into some.
        for (_, word) in &suspects.lost {
            let is_pasted = |file: &&Hits| {
                file.profile.is_none()
                    && !self.resolvers[1].changed.contains(&file.path)
                    && self.graph.edges_to(&file.path).iter().any(Edge::is_glob)
            };
            for file in self.spelling(word).into_iter().filter(is_pasted).collect::<Vec<_>>() {
                self.found.add_word(&file.path, word);
            }
        }
        let mut seen = FxHashSet::default();
        for (module, provided) in &suspects.modules {
            let profile = provided.profile;
            let is_free = profile.naming == Naming::Freely;
            // A vendored package gets at another only by an import, which is an edge.
            let has_vendored_users = profile.unit != Unit::Folder
                || is_vendored(module)
                || self.graph.edges_to(paths::folder(module)).iter().any(|edge| is_vendored(&edge.from));
            let is_within_reach = |file: &&&Hits| has_vendored_users || !is_vendored(&file.path);
            for word in provided
                .names
                .iter()
                .filter(|word| is_free && seen.insert((profile.family, *word, has_vendored_users)))
            {
                let files = self.code_spelling(profile.family, word);
                files.iter().filter(is_within_reach).for_each(|file| self.found.add_word(&file.path, word));
            }
            for (access, words) in provided.guarded.iter().into_group_map_by(|(_, access)| **access) {
                let sides = self.resolvers.iter().filter(|resolvers| resolvers.side.has_file(module));
                let audiences: Vec<_> =
                    sides.map(|resolvers| resolvers.of(profile).audience(module, access)).collect();
                for (word, _) in
                    words.into_iter().filter(|(word, _)| !seen.contains(&(profile.family, *word, true)))
                {
                    for file in self.code_spelling(profile.family, word) {
                        if audiences.iter().any(|audience| audience.contains(&file.path)) {
                            self.found.add_word(&file.path, word);
                        }
                    }
                }
            }
        }
    }

    /// Follows names out from their modules, along imports and re-exports.
    fn importing_users(&mut self, family: Family) {
        let modules = self.suspects.modules.iter().filter(|(_, provided)| {
            provided.profile.family == family && provided.profile.naming == Naming::ByImport
        });
        let modules: Vec<_> = modules.collect();
        let Some(profile) = modules.first().map(|(_, provided)| provided.profile) else { return };
        let names: FxHashSet<&String> = modules.iter().flat_map(|(_, provided)| &provided.names).collect();
        let (graph, found) = (self.graph, &mut self.found);
        let mut spells = |path: &TreePath| {
            let Some(file) = self.by_path.get(&**path) else { return false };
            let is_suspect = |word: &&String| {
                names.contains(word) || (file.assigns && self.suspects.assignable.contains(*word))
            };
            file.words.keys().filter(is_suspect).map(|word| found.add_word(path, word)).count() > 0
        };
        let (mut relays, mut holders) = (Vec::new(), Vec::new());
        let (mut homes, mut pending) =
            (FxHashSet::default(), Vec::from_iter(modules.iter().map(|(path, _)| &***path)));
        while let Some(home) = pending.pop() {
            if homes.insert(home) {
                pending.extend(
                    graph.edges_to(home).iter().filter(|edge| edge.is_glob()).map(|edge| &*edge.from),
                );
            }
        }
        let mut step = |edge: &Edge, holding: Holding, module: &str| {
            let takes_it_whole = edge.load().is_none_or(|load| {
                (load.members.is_empty() && !load.is_glob)
                    || load.members.iter().any(|member| member == profile.short_name(module))
            });
            holders.extend((takes_it_whole && homes.contains(module)).then(|| edge.from.clone()));
            let is_spelled = spells(&edge.from);
            relays.extend((edge.is_glob() && holding == Holding::Names).then(|| edge.from.clone()));
            match holding == Holding::Module || takes_it_whole {
                true => Some((edge.from.clone(), Holding::Module)),
                false => (is_spelled || edge.is_glob()).then(|| (edge.from.clone(), Holding::Names)),
            }
        };
        let mut pending: Vec<(TreePath, Holding)> =
            modules.iter().map(|(path, _)| ((*path).clone(), Holding::Names)).collect();
        let unknown = graph.unknown.iter().chain(&graph.missing).filter(|edge| edge.profile.family == family);
        pending.extend(unknown.filter_map(|edge| step(edge, Holding::Names, "")));
        let (resolver, mut reached) = (self.resolvers[1].of(profile), FxHashMap::default());
        while let Some((module, holding)) = pending.pop() {
            if reached.get(&module).is_some_and(|earlier| *earlier >= holding) {
                continue;
            }
            pending.extend(graph.edges_to(&module).iter().filter_map(|edge| step(edge, holding, &module)));
            // A package has its modules as members.
            if self.resolvers[1].side.folder(&module).is_none() {
                pending.extend(
                    resolver
                        .module(&module)
                        .loaded_first
                        .into_iter()
                        .map(|package| (package, Holding::Names)),
                );
            }
            pending.extend(paths::ancestors(&module).take(1).map(|folder| (folder.into(), Holding::Names)));
            reached.insert(module, holding);
        }
        // A path that is put together is no edge.
        for name in modules.iter().map(|(path, _)| profile.short_name(path)).unique() {
            let files = self.by_word.get(name).into_iter().flatten();
            let is_source = |file: &&&Hits| {
                self.resolvers[1].side.profile(&file.path).is_some_and(|own| own.family == family)
            };
            let spells_a_loss = |file: &&&Hits| {
                file.words.keys().any(|word| self.suspects.lost.contains(&(family, word.clone())))
            };
            for file in files.filter(is_source).filter(spells_a_loss) {
                if self.resolvers[1].side.file(&file.path).is_ok() {
                    spells(&file.path);
                }
            }
        }
        for path in &graph.opaque {
            spells(path);
        }
        // One who has the module itself can replace it, or ask it for anything.
        for path in holders {
            self.found.users.entry(path).or_default().is_whole = true;
        }
        // A relay spells nothing, and must still be readable.
        for path in relays {
            self.found.users.entry(path).or_default();
        }
    }
}
