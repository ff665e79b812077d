//! The classes that code may write to an object stream, which then holds their names.

use bstr::ByteSlice;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::classes::direct_members;
use super::world::World;
use crate::prover::model::ItemRef;
use crate::prover::paths::{self, TreePath};
use crate::prover::words::words;

/// How the names of the JDK's serialisable types end.
const SERIALISABLE: &str =
    "Date Enum Error Exception Externalizable List Map Number Serializable Set Throwable";

const OPENINGS: [&str; 6] = [
    " ObjectOutputStream(",
    " ObjectInputStream(",
    ".ObjectOutputStream(",
    ".ObjectInputStream(",
    "extends ObjectOutputStream",
    "extends ObjectInputStream",
];

/// What a file names, other than to import, throw, catch or extend it.
fn held_words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let lines = text.lines().filter(|line| !line.starts_with(b"import "));
    let all = [&b""[..]; 3].into_iter().chain(lines.flat_map(words));
    all.tuple_windows::<(_, _, _, _)>().filter_map(|window| match window {
        (b"class", _, b"extends", _) | (_, b"throw", b"new", _) | (_, _, b"throws" | b"catch", _) => None,
        (.., word) => Some(word),
    })
}

impl World<'_> {
    /// The words of each shipped file that opens a stream or names one that does, and of each serialisable class
    /// among those words, which has its fields written with it.
    fn words_near_a_stream(&self) -> FxHashSet<Vec<u8>> {
        let shipped = self.project.packages().all_files().filter(|path| !self.project.is_among_tests(path));
        let by_class = shipped.into_group_map_by(|path| paths::stem(path).as_bytes());
        let has_one_of = |path: &TreePath, signs: &[&str]| {
            self.side.bytes(path).is_some_and(|text| signs.iter().any(|sign| text.contains_str(sign)))
        };
        let files = || by_class.values().flatten().copied();
        let openers = files().filter(|path| has_one_of(path, &OPENINGS));
        let openers = openers.map(|path| paths::stem(path)).collect_vec();
        let mut pending =
            files().filter(|path| openers.iter().any(|class| self.side.spells(path, class))).collect_vec();
        let mut found = FxHashSet::default();
        while let Some(path) = pending.pop() {
            let text = self.side.bytes(path).unwrap_or_default();
            for word in held_words(&text).filter(|word| found.insert(word.to_vec())) {
                let classes = by_class.get(word).into_iter().flatten().copied();
                pending
                    .extend(classes.filter(|path| has_one_of(path, &["Serializable", "serialVersionUID"])));
            }
        }
        found
    }

    pub fn is_serialised(&self, class: &ItemRef) -> bool {
        let classes = self.hierarchy(class);
        let is_a_sign = |base: &String| SERIALISABLE.split(' ').any(|name| base.ends_with(name));
        let has_an_id = || classes.iter().flat_map(direct_members).any(|it| it.has_word("serialVersionUID"));
        let near = || self.known.near_streams.get_or_init(|| self.words_near_a_stream());
        (self.ancestry(class).iter().any(is_a_sign) || has_an_id())
            && classes.iter().any(|class| near().contains(class.word().as_bytes()))
    }
}
