//! The word rule: how a commit message declares the commit's kind.

use std::sync::LazyLock;

use regex::Regex;

use crate::git::Commit;
use crate::text;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Mechanical,
    NonMechanical,
}

impl Kind {
    pub fn word(self) -> &'static str {
        match self {
            Self::Mechanical => "mechanical_provable",
            Self::NonMechanical => "non_mechanical_provable",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Declaration {
    Neither,
    One(Kind),
    Both,
}

pub fn declaration(message: &str) -> Declaration {
    let says = |kind: Kind| {
        message.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').any(|word| word == kind.word())
    };
    match (says(Kind::Mechanical), says(Kind::NonMechanical)) {
        (false, false) => Declaration::Neither,
        (true, false) => Declaration::One(Kind::Mechanical),
        (false, true) => Declaration::One(Kind::NonMechanical),
        (true, true) => Declaration::Both,
    }
}

/// Whether any of them has a word. A merge's message may only quote one.
pub fn makes_a_chain(commits: &[Commit]) -> bool {
    commits.iter().any(|commit| !commit.is_a_merge() && declaration(&commit.message) != Declaration::Neither)
}

/// What an unclassified message has that was probably meant as one of the words.
pub fn near_miss(message: &str) -> Option<&str> {
    static LOOSE: LazyLock<Regex> =
        LazyLock::new(|| text::pattern(r"(?i-u)(non[ _-]?)?\w{0,20}mech\w{0,12}[ _.-]{0,2}pro+[vb]\w{0,20}"));
    LOOSE.find(message).map(|found| found.as_str())
}
