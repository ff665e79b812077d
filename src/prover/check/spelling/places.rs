//! Where a path led, and whether one leads to what became of that.

use std::collections::BTreeSet;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::super::checker::Checker;
use crate::git::Mode;
use crate::prover::model::{Naming, Profile, Unit};
use crate::prover::paths::{self, TreePath};
use crate::prover::project::texts::{Base, Medium, Phrase};
use crate::prover::tree::Snapshot;
use crate::prover::words::has_word;

/// One way to read a path.
pub(super) struct Reading {
    /// What it led to.
    pub target: String,
    /// The folder that it starts at afterwards.
    pub base: String,
    /// Nothing says where it starts: it is only how the target's path ends.
    pub is_a_guess: bool,
}

/// A name up to its first dot, unless it starts with that.
pub(super) fn stem(path: &str) -> &str {
    Some(paths::stem(path)).filter(|stem| !stem.is_empty()).unwrap_or(paths::name(path))
}

/// What `word` leads to from `base`. A module's path may leave out its ending.
fn find(side: &Snapshot, base: &str, word: &str) -> Option<String> {
    let path = paths::follow(base, word)?;
    if path.is_empty() || side.entry(&path).is_some() {
        return Some(path);
    }
    let folder = side.folder(paths::folder(&path)).filter(|_| word.contains('/'))?;
    let is_it = |name: &&str| name.rsplit_once('.').is_some_and(|(stem, _)| stem == paths::name(&path));
    let mut names = folder.entries().map(|(name, _)| name).filter(is_it);
    names.find(|name| side.profile(name).is_some()).map(|name| paths::join(paths::folder(&path), name))
}

/// What differs between two paths, without how both start and end.
pub(super) fn shift<'p>(from: &'p str, to: &'p str) -> [Vec<&'p str>; 2] {
    let [from, to] = [from, to].map(|path| Vec::from_iter(path.split('/').filter(|part| !part.is_empty())));
    difference(from, to)
}

pub(super) fn difference<'p>(mut from: Vec<&'p str>, mut to: Vec<&'p str>) -> [Vec<&'p str>; 2] {
    for _ in ["end", "start"] {
        while !from.is_empty() && from.last() == to.last() {
            from.pop();
            to.pop();
        }
        from.reverse();
        to.reverse();
    }
    [from, to]
}

impl Checker<'_> {
    /// Where the file or the whole folder at `path` went, if it moved.
    pub(in super::super) fn new_place_of(&self, path: &str) -> Option<String> {
        if let Some((path, _)) = self.changes.before.get_key_value(path) {
            return self.map.files.after(path).filter(|to| *to != path).map(|to| to.to_string());
        }
        if self.after.side.folder(path).is_some() || self.before.side.entry(path)?.mode != Mode::Folder {
            return None;
        }
        let contents = self.changes.deleted_under(path);
        let mut places =
            contents.map(|from| self.map.files.after(from)?.strip_suffix(from.strip_prefix(path)?));
        let first = places.next()??;
        places.all(|place| place == Some(first)).then(|| first.to_owned())
    }

    /// What a place is called afterwards, or `None` if it is gone. One that the tree never had goes with its folder.
    pub(in super::super) fn destination(&self, path: &str) -> Option<String> {
        if let Some(known) = self.spelling.destinations.borrow().get(path) {
            return known.clone();
        }
        let found = match self.before.side.entry(path).map(|entry| entry.mode) {
            _ if path.is_empty() => Some(String::new()),
            None => {
                self.destination(paths::folder(path)).map(|folder| paths::join(&folder, paths::name(path)))
            }
            Some(Mode::Folder) if self.after.side.folder(path).is_none() => self.new_place_of(path),
            Some(Mode::Folder) => self.new_place_of_a_package(path).or_else(|| Some(path.to_owned())),
            Some(_) => self.map.path(&path.into()).map(|path| path.to_string()),
        };
        self.spelling.destinations.borrow_mut().insert(path.to_owned(), found.clone());
        found
    }

    /// A folder whose files are one unit stands for them, even if its subfolders stay behind.
    fn new_place_of_a_package(&self, folder: &str) -> Option<String> {
        self.changes.deleted_under(folder).next()?;
        let is_a_member =
            |path: &String| self.profile(path).is_some_and(|profile| profile.unit == Unit::Folder);
        let members = self.before.side.files_in(folder, "").into_iter().filter(is_a_member);
        let places = members.map(|path| Some(paths::folder(&self.map.path(&path.into())?).to_owned()));
        places.dedup().exactly_one().ok()?
    }

    pub(super) fn is_a_folder(&self, path: &str) -> bool {
        self.before.side.folder(path).is_some()
    }

    /// Each file that gave code to another, with that.
    pub(in super::super) fn flows(&self) -> impl Iterator<Item = (&TreePath, &TreePath)> {
        self.changes.before.keys().flat_map(|from| self.map.receivers(from).map(move |to| (from, to)))
    }

    /// An importer of a renamed file had to change or to move, so the changed files have them all.
    pub(super) fn unimported(&self) -> &[(TreePath, TreePath)] {
        self.spelling.unimported.get_or_init(|| {
            let mut imported: BTreeSet<TreePath> = BTreeSet::new();
            for file in self.before.files.iter().filter(|file| file.profile.naming == Naming::ByImport) {
                let (resolver, summary) =
                    (self.before.resolver(file.profile), self.before.side.summary(&file.path));
                let loads = summary.iter().flat_map(|summary| &summary.loads);
                let loaded = loads.flat_map(|load| resolver.load(&file.path, load));
                imported.extend(loaded.filter_map(|binding| binding.path().cloned()));
            }
            let is_unimported = |path: &TreePath| match self.profile(path) {
                Some(profile) => {
                    profile.naming == Naming::ByImport
                        && !profile.is_index(path)
                        && !(profile.is_entry_point)(path)
                }
                None => Medium::of(path, b"") != Medium::Prose,
            };
            let renames =
                self.map.renames().filter(|(from, _)| is_unimported(from) && !imported.contains(*from));
            renames.map(|(from, to)| (from.clone(), to.clone())).collect()
        })
    }

    /// The ways to read a path that stood in the file at `from`, and is now in the one at `to`.
    pub(super) fn readings(&self, from: &str, to: &str, phrase: &Phrase) -> Vec<Reading> {
        let (own, word) = (paths::folder(from), &*phrase.word);
        let starts_here = phrase.base == Base::OwnFolder || phrase.is_a_specifier();
        let goes_along = starts_here || matches!(phrase.at.medium, Medium::Config | Medium::Prose);
        let runs_in_its_folder = self.profile(from).is_some_and(|profile| profile.unit == Unit::Folder);
        let bases_after = |base: &str| {
            let (new, moved) = (paths::folder(to), self.destination(base));
            let followed = moved.filter(|moved| paths::is_under(to, moved));
            match followed {
                _ if base == own && (goes_along || runs_in_its_folder) => vec![new.to_owned()],
                // The top of the tree is the usual working folder, wherever a script is.
                Some(moved) if base != own || own.is_empty() || moved == new => vec![moved],
                _ if base == own => vec![base.to_owned(), new.to_owned()],
                _ => vec![base.to_owned()],
            }
        };
        let read_from = |base: &str| {
            let target = find(self.before.side, base, word)
                .or_else(|| paths::follow(base, word).filter(|_| phrase.base == Base::OwnFolder))?;
            Some(bases_after(base).into_iter().map(move |base| Reading {
                target: target.clone(),
                base,
                is_a_guess: false,
            }))
        };
        let bases = paths::ancestors(from).take(if starts_here { 1 } else { usize::MAX });
        let found: Vec<Reading> =
            bases.filter_map(read_from).take(if goes_along { 1 } else { usize::MAX }).flatten().collect();
        if found.is_empty() && !starts_here { self.guesses(from, to, phrase) } else { found }
    }

    /// The places nearest to the file whose paths end in the phrase.
    fn guesses(&self, from: &str, to: &str, phrase: &Phrase) -> Vec<Reading> {
        let word = phrase.word.trim_start_matches("../").trim_start_matches("./").trim_end_matches('/');
        let base_of = |place: &'_ String| {
            let bare = place.rsplit_once('.').filter(|_| word.contains('/') && self.profile(place).is_some());
            let base = place.strip_suffix(word).or_else(|| bare?.0.strip_suffix(word))?;
            Some((place.clone(), base.strip_suffix('/').or(base.is_empty().then_some(""))?.to_owned()))
        };
        let nearness = |place: &str| {
            place.split('/').zip(from.split('/')).take_while(|(one, other)| one == other).count()
        };
        let alike = self.namesakes().get(stem(word)).into_iter().flatten().filter_map(base_of);
        let mut nearest = alike.max_set_by_key(|(place, _)| nearness(place));
        // Every package has an index of this name, so the text must have the name of the package too.
        if nearest.len() > 1
            && !word.contains('/')
            && self.profile(word).is_some_and(|own| own.is_index(word))
        {
            nearest.retain(|(_, base)| {
                phrase.base != Base::Unsaid
                    || base.is_empty()
                    || has_word(phrase.at.source, paths::name(base))
            });
        }
        let read = |(target, base): (String, String)| {
            let moved = self.destination(&base).filter(|moved| self.is_still_found(&base, moved, [from, to]));
            Reading { target, base: moved.unwrap_or(base), is_a_guess: true }
        };
        nearest.into_iter().map(read).collect()
    }

    /// Whether whatever found a folder finds it where it went: an edit followed it, or code went the same way.
    fn is_still_found(&self, folder: &str, moved: &str, [from, to]: [&str; 2]) -> bool {
        let followed = self.spelling.followed.borrow();
        let goes_alike =
            |from: &str, to: &str| shift(paths::folder(from), paths::folder(to)) == shift(folder, moved);
        let mut sources = self.map.renames().filter(|(from, _)| self.profile(from).is_some());
        folder == moved
            || paths::ancestors(&paths::join(folder, "")).any(|outer| followed.contains(outer))
            || goes_alike(from, to)
            || (paths::name(folder) == paths::name(moved) && sources.any(|(from, to)| goes_alike(from, to)))
    }

    /// Every place before whose name has the stem of one that is gone, or that code left.
    pub(super) fn namesakes(&self) -> &FxHashMap<String, Vec<String>> {
        fn lineage(path: &str) -> impl Iterator<Item = &str> {
            [path].into_iter().chain(paths::ancestors(path)).filter(|place| !place.is_empty())
        }
        self.spelling.namesakes.get_or_init(|| {
            let givers = self.flows().map(|(giver, _)| giver);
            let left =
                self.changes.deleted().map(|(path, _)| path).chain(givers).flat_map(|path| lineage(path));
            let mut found: FxHashMap<String, Vec<String>> =
                left.map(|place| (stem(place).to_owned(), Vec::new())).collect();
            let listing =
                (!found.is_empty()).then(|| self.before.side.listing()).flatten().unwrap_or_default();
            for place in listing.iter().flat_map(|(path, _)| lineage(path)).unique() {
                found.get_mut(stem(place)).into_iter().for_each(|alike| alike.push(place.to_owned()));
            }
            found
        })
    }

    /// Whether `word` now leads to `expected`, which may be a module that became a folder's index.
    pub(super) fn leads_to(&self, reading: &Reading, word: &str, expected: &str) -> bool {
        let word = if reading.is_a_guess { word.trim_start_matches("../") } else { word };
        // Where imports have dots, whatever is given a path adds the ending itself.
        let is_completed = |profile: &Profile| !profile.has_dotted_names || !word.contains('/');
        let is_index = self.profile(expected).is_some_and(|it| it.is_index(expected) && is_completed(it));
        let found = find(self.after.side, &reading.base, word).or_else(|| paths::follow(&reading.base, word));
        found.is_some_and(|found| found == expected || (is_index && found == paths::folder(expected)))
    }

    pub(super) fn leads_alike(&self, old: &Phrase, new: &Phrase) -> bool {
        let readings = self.readings(old.at.file, new.at.file, old);
        let holds = |reading: &Reading| {
            self.destination(&reading.target).is_some_and(|now| self.leads_to(reading, &new.word, &now))
        };
        !readings.is_empty() && readings.iter().all(holds)
    }

    /// Whether a string may be a part of the old path of a renamed file.
    pub(super) fn is_near_a_renamed_file(&self, phrase: &Phrase) -> bool {
        let mut parts = phrase.word.split('/').map(stem);
        let is_gone = |place: &String| {
            self.destination(place).as_ref() != Some(place)
                || self.changes.deleted_under(place).next().is_some()
        };
        !phrase.is_a_specifier()
            && parts.any(|part| self.namesakes().get(part).is_some_and(|alike| alike.iter().any(is_gone)))
    }
}
