//! Whether a tree reads the message of a failed assertion, which quotes the assertion's argument.

use std::cell::OnceCell;
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use crate::prover::paths;
use crate::prover::tree::Snapshot;
use crate::prover::words::{has_word, words};
use crate::text;

/// Beside source files, these hold what a test expects a program to print.
const EXPECTATIONS: [&str; 7] = ["bats", "expected", "out", "sh", "snap", "stderr", "t"];

/// The parts of messages that the tree looks for. An empty one stands for any.
#[derive(Default)]
pub struct Assertions(OnceCell<Vec<Vec<u8>>>);

fn parts_looked_for(side: &Snapshot) -> Vec<Vec<u8>> {
    static READER: LazyLock<Regex> = LazyLock::new(|| {
        text::byte_pattern(
            r#"(?x-u) assertion\ failed | Assertion\ (?:`|\.[*+]|failed) | _DEATH\w*\(
                | should_panic \s* (?: \(\s*expected\s* )? = \s* r?\#*"((?:[^"\\]|\\.)+)""#,
        )
    });
    let Some(listing) = side.listing() else { return vec![Vec::new()] };
    let may_read_one = |path: &&str| side.profile(path).is_some() || paths::has_ending(path, &EXPECTATIONS);
    let texts = listing.iter().map(|(path, _)| &**path).filter(may_read_one).filter_map(|it| side.bytes(it));
    let parts_in = |text: &[u8]| -> Vec<Vec<u8>> {
        let found = READER.captures_iter(text);
        found
            .map(|found| found.get(1).map(|part| part.as_bytes().replace("\\", "")).unwrap_or_default())
            .collect()
    };
    texts.flat_map(|text| parts_in(&text)).collect()
}

/// Whether a part of a message may overlap the word there.
fn overlaps(part: &[u8], word: &str) -> bool {
    has_word(part, word)
        || word.as_bytes().contains_str(part)
        || words(part).next().is_some_and(|first| {
            part.starts_with(first) && first.len() > 2 && word.as_bytes().ends_with(first)
        })
        || words(part)
            .last()
            .is_some_and(|last| part.ends_with(last) && last.len() > 2 && word.as_bytes().starts_with(last))
}

impl Assertions {
    /// Whether a test expects a failure whose message has some of the word.
    pub fn expect(&self, side: &Snapshot, word: &str) -> bool {
        self.0
            .get_or_init(|| parts_looked_for(side))
            .iter()
            .any(|part| !part.is_empty() && overlaps(part, word))
    }

    pub fn may_be_read(&self, side: &Snapshot, argument: &str) -> bool {
        let parts = self.0.get_or_init(|| parts_looked_for(side));
        let bare =
            |text: &[u8]| text.fields().flatten().copied().filter(|it| *it != b'\\').collect::<Vec<u8>>();
        let message = bare(format!("assertion failed: {argument}").as_bytes());
        parts.iter().any(|part| message.contains_str(bare(part)))
    }
}
