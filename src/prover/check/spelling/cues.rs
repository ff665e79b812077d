//! The words that a stale spelling must have in it, so that the search of the tree can pass over the rest.

use std::collections::BTreeSet;

use bstr::Finder;
use rustc_hash::FxHashSet;

use super::super::checker::Checker;
use super::places::stem;
use crate::prover::model::Unit;
use crate::prover::paths;
use crate::prover::project::texts::{
    SIGNS_OF_A_FILTER, SIGNS_OF_A_RUN_DOCUMENT, SIGNS_OF_A_SCRIPTS_FOLDER, places_of_a_package,
};
use crate::prover::words::{has_word, is_plain_word, plain_words};

const QUOTES: [char; 3] = ['"', '\'', '`'];

/// Its name alone would be found all over the code.
fn spellings_of_a_folder(folder: &str) -> Vec<String> {
    let (outer, name) = (paths::name(paths::folder(folder)), paths::name(folder));
    let quoted = QUOTES.map(|quote| format!("{quote}{name}{quote}"));
    let spellings = [format!("{name}/"), format!("/{name}"), format!(" {name}")].into_iter().chain(quoted);
    spellings.chain((!outer.is_empty()).then(|| format!("{outer}.{name}"))).collect()
}

/// How a pattern starts that picks the file by a word at the end of its name, as `*_test.c` and `*.entity.js` do.
fn patterns_of_an_ending(name: &str) -> impl Iterator<Item = String> {
    let (bare, _) = name.rsplit_once('.').unwrap_or_default();
    bare.match_indices(['_', '-', '.']).filter_map(|(at, _)| Some(format!("*{}", bare.get(at..)?)))
}

impl Checker<'_> {
    /// Whether a cue is the bare name of an inner folder. Only a script, which may go into any folder, names one so.
    pub(super) fn is_a_cue_for_scripts(&self, cue: &str) -> bool {
        cue.strip_prefix(' ')
            .is_some_and(|name| !self.is_a_folder(name) && self.after.side.folder(name).is_none())
    }

    pub(in super::super) fn spelling_cues(&self) -> BTreeSet<String> {
        let mut cues = BTreeSet::new();
        for (from, _) in self.changes.deleted() {
            let gone =
                paths::ancestors(from).filter(|folder| self.destination(folder).as_deref() != Some(folder));
            cues.extend(gone.chain([&**from]).map(|place| stem(place).to_owned()));
            cues.extend(
                stem(from).strip_prefix('_').filter(|_| self.profile(from).is_none()).map(str::to_owned),
            );
        }
        for file in self.before.files.iter().chain(self.after.files) {
            // The stem of a source is not always what its module is called.
            cues.insert(paths::name(&file.path).to_owned());
            cues.insert(file.profile.short_name(&file.path).to_owned());
        }
        for (word, items) in self.moved_items() {
            let has_left = items.iter().any(|item| self.map.changed_container(item) || item.parent.is_none());
            cues.extend(has_left.then(|| word.clone()));
        }
        for (from, to) in self.map.renames().chain(self.flows()) {
            for (one, other) in [(from, to), (to, from)] {
                let parted = paths::ancestors(one).filter(|folder| !paths::is_under(other, folder));
                cues.extend(parted.flat_map(spellings_of_a_folder));
                cues.insert(format!("*.{}", paths::extension(one)));
                cues.extend(patterns_of_an_ending(paths::name(one)));
            }
            cues.extend([
                "*.{".to_owned(),
                "%.o".to_owned(),
                format!("{}/*", paths::name(paths::folder(from))),
            ]);
        }
        let entered = self.folders_of_other_files().filter(|folder| !folder.is_empty());
        cues.extend(entered.flat_map(spellings_of_a_folder));
        for (from, to) in self.unimported() {
            let parted = paths::ancestors(from).filter(|folder| !paths::is_under(to, folder));
            let entered = paths::ancestors(to).filter(|folder| !paths::is_under(from, folder));
            cues.extend(
                parted.chain(entered).chain([paths::folder(from)]).map(|folder| stem(folder).to_owned()),
            );
        }
        for file in self.after.files.iter().filter(|file| self.map.gained_code(file)) {
            let items = file.all_items().filter(|item| item.parent.is_none() && item.knows_its_place());
            cues.extend(items.map(|item| item.word().to_owned()));
        }
        cues.extend(self.folders_of_other_files().flat_map(places_of_a_package));
        cues.remove("");
        cues
    }

    /// The words of text that is read as a whole, and not phrase by phrase.
    pub(in super::super) fn spelling_signs(&self) -> BTreeSet<String> {
        let mut signs = BTreeSet::new();
        for (from, to) in self.map.renames().chain(self.flows()) {
            let Some(profile) = self.profile(from) else { continue };
            signs.extend(SIGNS_OF_A_SCRIPTS_FOLDER.map(str::to_owned));
            if profile.has_dotted_names && profile.unit == Unit::File {
                signs.extend(SIGNS_OF_A_FILTER.into_iter().chain(SIGNS_OF_A_RUN_DOCUMENT).map(str::to_owned));
                for folder in
                    paths::ancestors(from).chain(paths::ancestors(to)).filter(|folder| !folder.is_empty())
                {
                    let (outer, name) = (paths::name(paths::folder(folder)), paths::name(folder));
                    signs.extend(["\"", "'", "-m "].map(|lead| format!("{lead}{name}")));
                    signs.extend((!outer.is_empty()).then(|| format!("{outer}.{name}")));
                }
            }
        }
        signs
    }
}

/// The cues that one file has, ready to be sought in each of its lines.
#[derive(Default)]
pub(super) struct Cues<'s> {
    pub all: Vec<&'s str>,
    looked_up: FxHashSet<&'s [u8]>,
    searched: Vec<(&'s str, Finder<'s>)>,
}

impl<'s> Cues<'s> {
    pub fn new(all: Vec<&'s str>) -> Self {
        /// Past this many, to look up each word of a line is quicker than to search it.
        const MOST_SEARCHED: usize = 8;
        let bare = all.iter().map(|cue| cue.trim_matches(' ').trim_matches(QUOTES));
        let (words, others): (Vec<&str>, Vec<&str>) =
            bare.partition(|cue| all.len() > MOST_SEARCHED && is_plain_word(cue));
        let searched = others.into_iter().map(|cue| (cue, Finder::new(cue))).collect();
        Self { all, looked_up: words.into_iter().map(str::as_bytes).collect(), searched }
    }

    pub fn are_in(&self, text: &[u8]) -> bool {
        let is_there = |(cue, finder): &(&str, Finder)| {
            finder.find(text).is_some() && (cue.contains(['*', '/', '%']) || has_word(text, cue))
        };
        self.searched.iter().any(is_there)
            || (!self.looked_up.is_empty()
                && plain_words(text).any(|(_, word)| self.looked_up.contains(word)))
    }
}
