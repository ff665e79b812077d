//! Which of the files that contain a suspect word must be parsed and resolved.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::Checker;
use super::search::Hits;
use super::suspects::{Provisions, Suspects};
use crate::git::Entry;
use crate::prover::language::{Language, Reach};
use crate::prover::languages;
use crate::prover::paths::TreePath;

/// The source files among the hits.
struct Sources<'a> {
    all: Vec<(&'a Hits<'a>, &'static dyn Language)>,
    assigning: Vec<(&'a Hits<'a>, &'static dyn Language)>,
    by_word: BTreeMap<&'a str, Vec<usize>>,
}

impl<'a> Sources<'a> {
    fn containing(&self, word: &str) -> impl Iterator<Item = (&'a Hits<'a>, &'static dyn Language)> {
        self.by_word.get(word).into_iter().flatten().map(|index| self.all[*index])
    }

    fn of_kin_containing(&self, language: &dyn Language, word: &str) -> impl Iterator<Item = &'a Hits<'a>> {
        self.containing(word).filter(|(_, own)| own.family() == language.family()).map(|(hit, _)| hit)
    }

    /// The files of a language's family that contain `handle`, or are within `reach`.
    fn reaching(
        &self,
        language: &dyn Language,
        handle: &str,
        reach: Reach,
    ) -> impl Iterator<Item = &'a Hits<'a>> {
        let candidates = if reach == Reach::Nowhere { &[][..] } else { &self.all };
        let near = candidates
            .iter()
            .filter(move |(hit, own)| reach.contains(hit.path) && own.family() == language.family());
        self.of_kin_containing(language, handle).chain(near.map(|(hit, _)| *hit))
    }
}

impl Checker<'_> {
    pub(super) fn choose<'a>(&self, suspects: &Suspects, hits: &'a [Hits<'a>]) -> Vec<&'a TreePath> {
        let regular =
            hits.iter().filter(|hit| self.after.side.entry(hit.path).is_some_and(Entry::is_regular));
        let all: Vec<_> = regular.filter_map(|hit| Some((hit, languages::of(hit.path)?))).collect();
        let words = all
            .iter()
            .enumerate()
            .flat_map(|(index, (hit, _))| hit.words.keys().map(move |word| (*word, index)));
        let assigning = all.iter().copied().filter(|(hit, _)| hit.assigns).collect();
        let sources = Sources { assigning, by_word: words.into_group_map().into_iter().collect(), all };

        let families: FxHashSet<&str> = self.before.files.iter().map(|file| file.language.family()).collect();
        let with_a_member = suspects.members.iter().flat_map(|name| sources.containing(name));
        let mut chosen: BTreeSet<&TreePath> = with_a_member
            .filter(|(_, own)| families.contains(own.family()))
            .map(|(hit, _)| hit.path)
            .collect();
        for (word, family) in &suspects.assets {
            let embedding = sources
                .containing(word)
                .filter(|(_, own)| Some(own.family()) != *family && own.embeds_files());
            chosen.extend(embedding.map(|(hit, _)| hit.path));
        }
        let (mut seen, mut seen_names) = (FxHashSet::default(), FxHashSet::default());
        for (module, provided) in &suspects.modules {
            let Some(language) = languages::of(module) else { continue };
            let (handle, reach) = (language.handle(module), provided.reach(language.unnamed_users(module)));
            if provided.is_whole {
                // Nothing relied on a new file, so it matters unnamed only where it has a name that is used.
                let is_new = self.changes.is_created(module) && !language.is_index(module);
                if seen_names.insert((language.family(), handle, Reach::EVERYWHERE)) {
                    chosen.extend(sources.of_kin_containing(language, handle).map(|hit| hit.path));
                }
                if !is_new && seen.insert((language.family(), reach)) {
                    chosen.extend(sources.reaching(language, handle, reach).map(|hit| hit.path));
                }
                if is_new && reach != Reach::Nowhere {
                    let users = provided
                        .names
                        .iter()
                        .filter(|name| seen_names.insert((language.family(), name.as_str(), reach)));
                    let users = users.flat_map(|name| sources.of_kin_containing(language, name));
                    chosen.extend(users.map(|hit| hit.path).filter(|path| reach.contains(path)));
                }
            }
            if !provided.is_whole || self.changes.is_edited(module) {
                chosen.extend(self.users_of_names(&sources, module, language, provided));
            }
        }
        chosen.into_iter().collect()
    }

    /// The files that may use a name which `module` now provides differently.
    fn users_of_names<'a>(
        &self,
        sources: &Sources<'a>,
        module: &str,
        language: &dyn Language,
        provided: &Provisions,
    ) -> Vec<&'a TreePath> {
        let (handle, reach) = (language.handle(module), provided.reach(language.unnamed_users(module)));
        let text = |hit: &Hits| self.after.side.bytes(hit.path);
        let reaches = |hit: &&Hits| hit.words.contains_key(handle) || reach.contains(hit.path);
        let reaching = || sources.reaching(language, handle, reach);
        let is_relayed = reaching().any(|hit| text(hit).is_none_or(|text| language.may_relay(&text, handle)));
        let by_name = provided.names.iter().flat_map(|name| sources.of_kin_containing(language, name));
        let by_privilege = provided.guarded.iter().flat_map(|(name, rank)| {
            let privileged = provided.reach(language.privileged_users(module, *rank));
            // A member can be used on a value, by a file that never names the module.
            let is_near = move |hit: &&Hits| privileged != Reach::EVERYWHERE || is_relayed || reaches(hit);
            sources
                .of_kin_containing(language, name)
                .filter(move |hit| privileged.contains(hit.path) && is_near(hit))
        });
        let assigning = sources
            .assigning
            .iter()
            .filter(|(_, own)| own.family() == language.family())
            .map(|(hit, _)| *hit);
        let may_import = |hit: &Hits| text(hit).is_none_or(|text| language.may_import(&text));
        let users = by_name
            .chain(assigning)
            .filter(|hit| reaches(hit) || is_relayed && may_import(hit))
            .chain(by_privilege);
        let takes_it_whole =
            |hit: &&Hits| text(hit).is_some_and(|text| language.is_used_by(module, hit.path, &text));
        users.chain(reaching().filter(takes_it_whole)).map(|hit| hit.path).collect()
    }
}
