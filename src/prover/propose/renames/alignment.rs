//! Which word of the commit stands where each word stood before it.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hash;
use std::rc::Rc;
use std::time::{Duration, Instant};

use bstr::ByteSlice;
use itertools::Itertools;
use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

use super::rewriting::{Change, Edit};
use crate::prover::model::{File, ItemRef, Span, TokenKind};
use crate::prover::project::texts::Medium;
use crate::prover::propose::lexemes::{Lexeme, lexemes};
use crate::prover::propose::pairs::Pairs;
use crate::prover::words::names;

/// Past this, fewer words are aligned.
const PATIENCE: Duration = Duration::from_secs(2);

/// What stands in a word's place.
#[derive(Clone)]
pub struct Successor {
    pub word: String,
    pub is_a_local: bool,
}

pub struct Alignment {
    pub file: Rc<File>,
    /// By the word's offset. A shorthand has two.
    pub successors: BTreeMap<usize, Vec<Successor>>,
}

/// The places that hold the same, and those in runs that differ and are alike when `blind`.
fn aligned<K: Hash + Ord>(exact: [&[K]; 2], blind: [&[K]; 2]) -> Vec<(usize, usize)> {
    let diff = |old: &[K], new: &[K]| {
        capture_diff_slices_deadline(Algorithm::Myers, old, new, Some(Instant::now() + PATIENCE))
    };
    if blind[0] == blind[1] {
        return (0..blind[0].len()).map(|place| (place, place)).collect();
    }
    let mut pairs = Vec::new();
    for (tag, old, new) in diff(exact[0], exact[1]).iter().map(similar::DiffOp::as_tag_tuple) {
        if tag == DiffTag::Equal {
            pairs.extend(old.zip(new));
        } else if let Some((was, is)) = blind[0].get(old.clone()).zip(blind[1].get(new.clone())) {
            let runs = diff(was, is)
                .into_iter()
                .map(|op| op.as_tag_tuple())
                .filter(|(tag, ..)| *tag == DiffTag::Equal);
            pairs.extend(
                runs.flat_map(|(_, was, is)| was.zip(is)).map(|(was, is)| (old.start + was, new.start + is)),
            );
        }
    }
    pairs
}

fn names_in(source: &[u8], span: Span) -> impl Iterator<Item = Span> {
    let start = span.start;
    names(source.get(span).unwrap_or_default()).map(move |name| name.start + start..name.end + start)
}

/// The words of two texts that stand in the same place.
fn aligned_words(sources: [&[u8]; 2], words: [Vec<Span>; 2]) -> Vec<[Span; 2]> {
    let texts = |source: &[u8], words: &[Span]| {
        words.iter().map(|word| source.get(word.clone()).map(<[u8]>::to_vec)).collect_vec()
    };
    let (was, is) = (texts(sources[0], &words[0]), texts(sources[1], &words[1]));
    let pairs = aligned([&was, &is], [&vec![None; was.len()], &vec![None; is.len()]]);
    pairs
        .into_iter()
        .filter_map(|(old, new)| Some([words[0].get(old)?.clone(), words[1].get(new)?.clone()]))
        .collect()
}

impl Alignment {
    pub fn of(file: &Rc<File>, items: &Pairs<ItemRef>) -> Self {
        let mut alignment = Self { file: Rc::clone(file), successors: BTreeMap::new() };
        for (before, after) in file.all_items().filter_map(|item| Some((item.clone(), items.after(&item)?))) {
            alignment.align_code(&before, after);
            let comments = [&before, after].map(|item| {
                let prose = item.tokens.iter().filter(|token| matches!(token.kind, TokenKind::Prose(_)));
                // A doc comment's first letter may be kept apart from it.
                let lines = prose.map(|token| token.span().start.saturating_sub(1)..token.span().end);
                lines.flat_map(|span| names_in(&item.file.source, span)).collect_vec()
            });
            alignment.align_words(&after.file, comments);
        }
        alignment
    }

    fn align_code(&mut self, before: &ItemRef, after: &ItemRef) {
        fn keys<'t>(item: &'t ItemRef, code: &[Lexeme]) -> [Vec<&'t [u8]>; 2] {
            let exact = |lexeme: &Lexeme| item.file.text(lexeme.span.clone());
            [code.iter().map(exact).collect(), code.iter().map(|lexeme| lexeme.blind(item)).collect()]
        }
        let (was, is) = (lexemes(before), lexemes(after));
        let ([old, old_blind], [new, new_blind]) = (keys(before, &was), keys(after, &is));
        for (old, new) in aligned([&old, &new], [&old_blind, &new_blind]) {
            let Some((old, new)) = was.get(old).zip(is.get(new)) else { continue };
            let words = [(before, old), (after, new)]
                .map(|(item, own)| names_in(&item.file.source, own.span.clone()).collect_vec());
            if old.kind == TokenKind::Text {
                self.align_words(&after.file, words);
                continue;
            }
            // A move may change the start of a qualified name.
            for (was, is) in words[0].iter().rev().zip(words[1].iter().rev()) {
                self.add(was, &after.file, is, matches!(new.kind, TokenKind::Local(_)));
            }
        }
    }

    fn align_words(&mut self, after: &File, words: [Vec<Span>; 2]) {
        for [was, is] in aligned_words([&Rc::clone(&self.file).source, &after.source], words) {
            self.add(&was, after, &is, false);
        }
    }

    fn add(&mut self, was: &Span, after: &File, is: &Span, is_a_local: bool) {
        let word = after.text(is.clone()).to_str_lossy().into_owned();
        self.successors.entry(was.start).or_default().push(Successor { word, is_a_local });
    }

    pub fn at(&self, offset: usize) -> &[Successor] {
        self.successors.get(&offset).map_or(&[], Vec::as_slice)
    }

    /// The words that something else stands in for.
    pub fn changed(&self) -> impl Iterator<Item = Span> {
        self.successors.iter().filter_map(|(offset, successors)| {
            let span = names_in(&self.file.source, *offset..self.file.source.len()).next()?;
            successors.iter().any(|own| own.word.as_bytes() != self.file.text(span.clone())).then_some(span)
        })
    }

    pub fn has_changes(&self) -> bool {
        self.changed().next().is_some()
    }
}

/// The words of a document's prose that the commit replaced as one of `changes` does.
pub fn in_a_document(old: &[u8], new: &[u8], medium: Medium, changes: &BTreeSet<Change>) -> Vec<Edit> {
    let lines = [old, new].map(|text| text.lines_with_terminator().collect_vec());
    let hunks =
        capture_diff_slices_deadline(Algorithm::Myers, &lines[0], &lines[1], Some(Instant::now() + PATIENCE));
    let starts = lines.each_ref().map(|lines| {
        [0].into_iter()
            .chain(lines.iter().scan(0, |end, line| Some(*end + line.len()).inspect(|next| *end = *next)))
            .collect_vec()
    });
    let span = |starts: &[usize], lines: Span| Some(*starts.get(lines.start)?..*starts.get(lines.end)?);
    let replaced =
        hunks.iter().map(similar::DiffOp::as_tag_tuple).filter(|(tag, ..)| *tag == DiffTag::Replace);
    let words = replaced.filter_map(|(_, was, is)| {
        Some([
            names_in(old, span(&starts[0], was)?).collect(),
            names_in(new, span(&starts[1], is)?).collect(),
        ])
    });
    let edit = |[was, is]: [Span; 2]| {
        let change = [old.get(was.clone())?, new.get(is)?].map(|word| word.to_str_lossy().into_owned());
        let lead = old.get(..was.start)?.rsplit_str("\n").next()?;
        (changes.contains(&change) && medium.after(lead) == Medium::Prose)
            .then(|| Edit::word(was, &change[1]))
    };
    words.flat_map(|words| aligned_words([old, new], words)).filter_map(edit).collect()
}
