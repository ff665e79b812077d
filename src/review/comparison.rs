//! The lines of a passage that differ, and which of those need not be read one by one.

use std::ops::Range;
use std::time::{Duration, Instant};

use bstr::ByteSlice;
use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices_deadline};

use crate::prover::findings::Location;
use crate::prover::reading::{Excerpt, Line, Passage};

/// Past this a diff gets longer than it need be, and stays correct.
const PATIENCE: Duration = Duration::from_secs(2);

pub const OLD: usize = 0;
pub const NEW: usize = 1;
pub const SIDES: [usize; 2] = [OLD, NEW];

/// Why a changed line is left out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fold {
    /// It changes as a line that is shown does.
    Repeat,
    /// It is in this block, which the other side has elsewhere.
    Block(usize),
}

/// Lines that are replaced, as indices into each side's excerpt.
pub type Run = [Range<usize>; 2];

#[derive(Clone)]
pub struct Comparison {
    pub title: String,
    /// Those of its file, which may have a side that the passage lacks.
    pub paths: [Option<String>; 2],
    pub sides: [Option<Excerpt>; 2],
    pub runs: Vec<Run>,
    /// For each line of each side.
    pub folds: [Vec<Option<Fold>>; 2],
}

pub fn changes<T: Eq + std::hash::Hash + Ord>(old: &[T], new: &[T]) -> impl Iterator<Item = Run> + use<T> {
    let all = capture_diff_slices_deadline(Algorithm::Myers, old, new, Some(Instant::now() + PATIENCE));
    all.into_iter()
        .filter(|change| change.tag() != DiffTag::Equal)
        .map(|change: DiffOp| [change.old_range(), change.new_range()])
}

pub fn is_letter(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

/// Each name, number, run of spaces and other sign.
pub fn words(line: &[u8]) -> Vec<&[u8]> {
    line.chunk_by(|one, next| (is_letter(*one) && is_letter(*next)) || (*one == b' ' && *next == b' '))
        .collect()
}

impl Comparison {
    /// `None` if no line differs.
    pub fn of(passage: &Passage) -> Option<Self> {
        let keys = passage.sides.each_ref().map(|side| side.as_ref().map(Excerpt::keys).unwrap_or_default());
        // An insertion does not always say where it is on the other side, so that is counted.
        let mut shift = [0; 2];
        let placed = |[old, new]: Run| {
            let start = if old.is_empty() { new.start + shift[OLD] - shift[NEW] } else { old.start };
            let run = [
                start..start + old.len(),
                start + shift[NEW] - shift[OLD]..start + shift[NEW] - shift[OLD] + new.len(),
            ];
            shift = [shift[OLD] + old.len(), shift[NEW] + new.len()];
            run
        };
        let runs: Vec<Run> = changes(&keys[OLD], &keys[NEW]).map(placed).collect();
        (!runs.is_empty()).then(|| Self {
            title: passage.title.clone(),
            paths: passage.sides.each_ref().map(|side| side.as_ref().map(|excerpt| excerpt.path.to_string())),
            sides: passage.sides.clone(),
            runs,
            folds: keys.map(|keys| vec![None; keys.len()]),
        })
    }

    pub fn lines(&self, side: usize) -> &[Line] {
        self.sides[side].as_ref().map_or(&[], |excerpt| &excerpt.lines)
    }

    pub fn source(&self, side: usize) -> &[u8] {
        self.sides[side].as_ref().map_or(&[], |excerpt| &excerpt.source)
    }

    /// With its line end.
    pub fn text(&self, side: usize, index: usize) -> &[u8] {
        &self.source(side)[self.lines(side)[index].span.clone()]
    }

    /// Without the indentation that all of its excerpt has.
    pub fn key(&self, side: usize, index: usize) -> &[u8] {
        &self.text(side, index)[self.lines(side)[index].margin..]
    }

    pub fn location(&self, side: usize, index: usize) -> Location {
        Location {
            path: self.paths[side].clone().unwrap_or_default(),
            line: Some(self.lines(side)[index].number),
        }
    }

    /// The index of each of a side's lines that changed and is not folded.
    pub fn unfolded(&self, side: usize) -> impl Iterator<Item = usize> {
        self.runs
            .iter()
            .flat_map(move |run| run[side].clone())
            .filter(move |index| self.folds[side][*index].is_none())
    }

    pub fn lines_to_read(&self) -> usize {
        SIDES.iter().map(|side| self.unfolded(*side).count()).sum()
    }

    pub fn lines_with_text(&self) -> usize {
        let count = |side: usize| {
            self.unfolded(side).filter(|index| !self.text(side, *index).trim().is_empty()).count()
        };
        count(OLD) + count(NEW)
    }

    pub fn first_line(&self) -> Option<usize> {
        let first = |side: usize| self.unfolded(side).next().map(|index| self.lines(side)[index].number);
        first(NEW).or(first(OLD))
    }
}
