//! Finds whole words in text, which is most of the work of proving a small move in a large tree.

use std::collections::{BTreeMap, BTreeSet};

use aho_corasick::{AhoCorasick, Span, packed};
use bstr::ByteSlice;

use crate::prover::words::is_word_byte;

pub(super) struct Finder<'a> {
    words: Vec<&'a str>,
    engine: Engine,
}

enum Engine {
    /// Vectorised, and only for a hundred words or so.
    Few(packed::Searcher),
    Many(AhoCorasick),
}

impl<'a> Finder<'a> {
    /// `None` if there are too many.
    pub fn new(words: Vec<&'a str>) -> Option<Self> {
        // Its own filter takes `_` for a rare byte, and so stops all the time in code.
        let many = || AhoCorasick::builder().prefilter(false).build(&words).ok().map(Engine::Many);
        let engine = packed::Searcher::new(&words).map(Engine::Few).or_else(many)?;
        Some(Self { words, engine })
    }

    /// Calls `found` with each occurrence and its start, in the order of their lines.
    fn each(&self, text: &[u8], mut found: impl FnMut(&'a str, usize)) {
        let is_edge = |byte: Option<&u8>| !byte.is_some_and(|byte| is_word_byte(*byte) && byte.is_ascii());
        let mut if_whole = |word: &'a str, start: usize| {
            let parts = |at: usize| is_edge(text.get(at.wrapping_sub(1))) || is_edge(text.get(at));
            if parts(start) && parts(start + word.len()) {
                found(word, start);
            }
        };
        match &self.engine {
            Engine::Many(searcher) => searcher
                .find_overlapping_iter(text)
                .filter_map(|hit| Some((*self.words.get(hit.pattern().as_usize())?, hit.start())))
                .for_each(|(word, start)| if_whole(word, start)),
            Engine::Few(searcher) => {
                let mut start = 0;
                while let Some(at) =
                    searcher.find_in(text, Span { start, end: text.len() }).map(|hit| hit.start())
                {
                    let rest = text.get(at..).unwrap_or_default();
                    let is_here = |word: &&&str| {
                        word.as_bytes().first() == rest.first() && rest.starts_with(word.as_bytes())
                    };
                    self.words.iter().filter(is_here).for_each(|word| if_whole(word, at));
                    start = at + 1;
                }
            }
        }
    }

    /// Each word in `text` with its first line, and whether `text` assigns to a member named in `assignable`.
    pub fn find(&self, text: &[u8], assignable: &BTreeSet<String>) -> (BTreeMap<String, usize>, bool) {
        let (mut found, mut assigns) = (BTreeMap::new(), false);
        let (mut line, mut counted) = (1, 0);
        self.each(text, |word, start| {
            found.entry(word).or_insert_with(|| {
                line += text.get(counted..start).unwrap_or_default().find_iter("\n").count();
                counted = start.max(counted);
                line
            });
            let (preceding, operator) = (
                text.get(start.wrapping_sub(1)),
                text.get(start + word.len()..).unwrap_or_default().trim_ascii_start(),
            );
            let is_assigned = preceding == Some(&b'.')
                && operator.iter().take(3).any(|byte| *byte == b'=')
                && !operator.starts_with(b"==");
            assigns |= (is_assigned || matches!(preceding, Some(b'"' | b'\''))) && assignable.contains(word);
        });
        (found.into_iter().map(|(word, line)| (word.to_owned(), line)).collect(), assigns)
    }
}
