//! Renames a word in a program's text, as a search and replace would: with care, or with one ordinary slip.

use std::collections::BTreeSet;
use std::hash::BuildHasher;
use std::sync::LazyLock;

use fastrand::Rng;
use regex::{Captures, Regex};
use rustc_hash::FxBuildHasher;

use crate::languages::Files;
use crate::model::Program;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Slip {
    /// One occurrence stays.
    MissedUse,
    /// Only those of one file change.
    OneFile,
    /// Only those of one line do.
    OneLine,
    /// The program already has the new name.
    TakenName,
    Swap,
    /// Any word: a local, a member, a name of the library, a keyword.
    AnyWord,
    /// Any word becomes another of its line.
    Neighbour,
    StaleString,
}

const SLIPS: [Slip; 10] = {
    use Slip::*;
    [MissedUse, OneFile, OneLine, TakenName, Swap, AnyWord, AnyWord, AnyWord, Neighbour, StaleString]
};

static WORD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\b[A-Za-z_]\w*").unwrap());

/// It names its places by their text, so that it still applies to a program that has shrunk.
#[derive(Clone)]
pub struct Rename {
    old: String,
    new: String,
    pub slip: Option<Slip>,
    path: String,
    line: String,
}

fn words(text: &str) -> BTreeSet<&str> {
    WORD.find_iter(text).map(|word| word.as_str()).collect()
}

/// `None` if the program has no word to rename.
pub fn make(program: &Program, files: &Files, is_careful: bool, rng: &mut Rng) -> Option<Rename> {
    let slip = rng.choice(SLIPS).filter(|_| !is_careful);
    let all: BTreeSet<&str> = files.values().flat_map(|text| words(text)).collect();
    // A language may spell an item's name with a capital.
    let is_an_item = |word: &&str| program.items().any(|(_, item)| item.name.eq_ignore_ascii_case(word));
    let items: Vec<&str> = all.iter().copied().filter(is_an_item).collect();
    let takes_any =
        matches!(slip, Some(Slip::AnyWord | Slip::Neighbour)) || (slip.is_some() && rng.u8(..3) == 0);
    let pool = if takes_any { all.into_iter().collect() } else { items };
    let old = *rng.choice(&pool)?;
    let lines = files.iter().flat_map(|(path, text)| text.lines().map(move |line| (path, line)));
    let (path, line) = rng.choice(lines.filter(|(_, line)| words(line).contains(old)).collect::<Vec<_>>())?;
    let new = match slip {
        Some(Slip::TakenName | Slip::Swap) => rng.choice(&pool)?.to_string(),
        Some(Slip::Neighbour) => rng.choice(words(line))?.to_owned(),
        _ => format!("{old}Anew"),
    };
    Some(Rename { old: old.to_owned(), new, slip, path: path.clone(), line: line.to_owned() })
}

impl Rename {
    pub fn apply(&self, files: &Files) -> Files {
        let file = |(path, text): (&String, &String)| {
            let text = text.split_inclusive('\n').map(|line| self.line(path, line)).collect();
            // A Java file follows its class.
            (path.replace(&format!("/{}.java", self.old), &format!("/{}.java", self.new)), text)
        };
        files.iter().map(file).collect()
    }

    fn line(&self, path: &str, line: &str) -> String {
        let is_the_place = path == self.path && line.trim_end() == self.line;
        let count = WORD.find_iter(line).filter(|word| word.as_str() == self.old).count().max(1);
        let (missed, mut seen) = (FxBuildHasher.hash_one(line) as usize % count, 0);
        let replace = |found: &Captures| {
            let word = found.get_match();
            seen += usize::from(word.as_str() == self.old);
            let changes = match self.slip {
                Some(Slip::MissedUse) => !(is_the_place && seen == missed + 1),
                Some(Slip::OneFile | Slip::Neighbour) => path == self.path,
                Some(Slip::OneLine) => is_the_place,
                Some(Slip::StaleString) => line[..word.start()].matches('"').count().is_multiple_of(2),
                _ => true,
            };
            match word.as_str() {
                word if word == self.old && changes => self.new.clone(),
                word if word == self.new && self.slip == Some(Slip::Swap) => self.old.clone(),
                word => word.to_owned(),
            }
        };
        WORD.replace_all(line, replace).into_owned()
    }
}
