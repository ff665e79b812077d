//! Finds whole words in text, which is most of the work of proving a small move in a large tree.

use std::collections::{BTreeMap, BTreeSet};

use aho_corasick::{AhoCorasick, Span, packed};
use bstr::ByteSlice;

use crate::prover::writer::is_word_byte;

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
            if is_edge(text[..start].last()) && is_edge(text.get(start + word.len())) {
                found(word, start);
            }
        };
        match &self.engine {
            Engine::Many(searcher) => searcher
                .find_overlapping_iter(text)
                .for_each(|hit| if_whole(self.words[hit.pattern().as_usize()], hit.start())),
            Engine::Few(searcher) => {
                let mut start = 0;
                while let Some(at) =
                    searcher.find_in(text, Span { start, end: text.len() }).map(|hit| hit.start())
                {
                    let is_here = |word: &&&str| {
                        word.as_bytes()[0] == text[at] && text[at..].starts_with(word.as_bytes())
                    };
                    self.words.iter().filter(is_here).for_each(|word| if_whole(word, at));
                    start = at + 1;
                }
            }
        }
    }

    /// Each word in `text` with its first line, and whether `text` assigns to a member named in `assignable`.
    pub fn find(&self, text: &[u8], assignable: &BTreeSet<String>) -> (BTreeMap<&'a str, usize>, bool) {
        let (mut found, mut assigns) = (BTreeMap::new(), false);
        let (mut line, mut counted) = (1, 0);
        self.each(text, |word, start| {
            found.entry(word).or_insert_with(|| {
                line += text[counted..start.max(counted)].find_iter("\n").count();
                counted = start.max(counted);
                line
            });
            let (preceding, operator) = (text[..start].last(), text[start + word.len()..].trim_ascii_start());
            let is_assigned = preceding == Some(&b'.')
                && operator.iter().take(3).any(|byte| *byte == b'=')
                && !operator.starts_with(b"==");
            assigns |= (is_assigned || matches!(preceding, Some(b'"' | b'\''))) && assignable.contains(word);
        });
        (found, assigns)
    }
}
