//! Finds whole words in text, which is most of the work of proving a small move in a large tree.

use std::collections::{BTreeMap, BTreeSet};

use aho_corasick::{AhoCorasick, Span, packed};
use bstr::ByteSlice;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::prover::words::{is_plain_word, is_plain_word_byte, plain_words};

/// Past this many, to look up each word of a text is quicker than to search it.
const MOST_SEARCHED: usize = 48;

pub(super) struct Finder<'a> {
    searched: Vec<&'a str>,
    engine: Option<Engine>,
    looked_up: FxHashSet<&'a [u8]>,
    /// For each first byte of those, a bit for each length, so that most words are not hashed.
    lengths: [u64; 256],
}

enum Engine {
    /// Vectorised, and only for a hundred words or so.
    Few(packed::Searcher),
    Many(AhoCorasick),
}

fn length_bit(word: &[u8]) -> u64 {
    1 << (word.len() % 64)
}

impl<'a> Finder<'a> {
    /// `None` if there are too many.
    pub fn new(mut searched: Vec<&'a str>) -> Option<Self> {
        let are_many = searched.len() > MOST_SEARCHED;
        let looked_up: FxHashSet<&[u8]> =
            searched.extract_if(.., |word| are_many && is_plain_word(word)).map(str::as_bytes).collect();
        let mut lengths = [0; 256];
        for word in &looked_up {
            *lengths.get_mut(usize::from(*word.first()?))? |= length_bit(word);
        }
        // Its own filter takes `_` for a rare byte, and so stops all the time in code.
        let many = || AhoCorasick::builder().prefilter(false).build(&searched).ok().map(Engine::Many);
        let engine = match searched.is_empty() {
            true => None,
            false => Some(packed::Searcher::new(&searched).map(Engine::Few).or_else(many)?),
        };
        Some(Self { searched, engine, looked_up, lengths })
    }

    /// Calls `found` with each occurrence and its start.
    fn each(&self, text: &[u8], mut found: impl FnMut(&'a str, usize)) {
        for (start, word) in plain_words(if self.looked_up.is_empty() { &[] } else { text }) {
            let lengths = word.first().and_then(|first| self.lengths.get(usize::from(*first)));
            let may_be_one = lengths.is_some_and(|lengths| lengths & length_bit(word) != 0);
            let known = may_be_one.then(|| self.looked_up.get(word)?.to_str().ok()).flatten();
            known.into_iter().for_each(|word| found(word, start));
        }
        let is_edge = |byte: Option<&u8>| !byte.is_some_and(|byte| is_plain_word_byte(*byte));
        let mut if_whole = |word: &'a str, start: usize| {
            let parts = |at: usize| is_edge(text.get(at.wrapping_sub(1))) || is_edge(text.get(at));
            if parts(start) && parts(start + word.len()) {
                found(word, start);
            }
        };
        match &self.engine {
            None => {}
            Some(Engine::Many(searcher)) => searcher
                .find_overlapping_iter(text)
                .filter_map(|hit| Some((*self.searched.get(hit.pattern().as_usize())?, hit.start())))
                .for_each(|(word, start)| if_whole(word, start)),
            Some(Engine::Few(searcher)) => {
                let mut start = 0;
                while let Some(at) =
                    searcher.find_in(text, Span { start, end: text.len() }).map(|hit| hit.start())
                {
                    let rest = text.get(at..).unwrap_or_default();
                    let is_here = |word: &&&str| {
                        word.as_bytes().first() == rest.first() && rest.starts_with(word.as_bytes())
                    };
                    self.searched.iter().filter(is_here).for_each(|word| if_whole(word, at));
                    start = at + 1;
                }
            }
        }
    }

    /// Each word in `text` with its first line, and whether `text` assigns to a member named in `assignable`.
    pub fn find(&self, text: &[u8], assignable: &BTreeSet<String>) -> (BTreeMap<String, usize>, bool) {
        let (mut found, mut assigns) = (BTreeMap::new(), false);
        self.each(text, |word, start| {
            found.entry(word).or_insert(start);
            let (preceding, operator) = (
                text.get(start.wrapping_sub(1)),
                text.get(start + word.len()..).unwrap_or_default().trim_ascii_start(),
            );
            let is_assigned = preceding == Some(&b'.')
                && operator.iter().take(3).any(|byte| *byte == b'=')
                && !operator.starts_with(b"==");
            assigns |= (is_assigned || matches!(preceding, Some(b'"' | b'\''))) && assignable.contains(word);
        });
        let (mut line, mut counted) = (1, 0);
        let with_its_line = |(word, start): (&str, usize)| {
            line += text
                .get(std::mem::replace(&mut counted, start)..start)
                .unwrap_or_default()
                .find_iter("\n")
                .count();
            (word.to_owned(), line)
        };
        (found.into_iter().sorted_by_key(|(_, start)| *start).map(with_its_line).collect(), assigns)
    }
}
