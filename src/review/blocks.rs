//! Folds the blocks of lines that go in one place and come in another. None of this is proved: nobody wrote them,
//! but they may mean something else where they now are.

use std::collections::HashMap;

use bstr::ByteSlice;
use itertools::Itertools;
use serde::Serialize;

use super::comparison::{Comparison, Fold, NEW, OLD, SIDES, is_letter};
use crate::prover::findings::Location;

/// A shorter block is alike by chance, and as quick to read.
const LEAST_LINES_WITH_WORDS: usize = 4;
/// Of the places that have a block's first line.
const MOST_CANDIDATES: usize = 32;

#[derive(Clone, Serialize)]
pub struct Block {
    pub from: Location,
    pub to: Location,
    pub lines: usize,
    /// How many characters of indentation each line gains.
    pub indentation: isize,
}

/// A changed line, by its comparison and its index there.
type Place = (usize, usize);

fn indentation(line: &[u8]) -> &[u8] {
    &line[..line.iter().take_while(|byte| b" \t".contains(byte)).count()]
}

fn has_a_word(line: &[u8]) -> bool {
    line.iter().any(|byte| is_letter(*byte))
}

struct Search<'c> {
    comparisons: &'c [Comparison],
    /// For each side of each comparison, whether each line changed and is in no block yet.
    free: Vec<[Vec<bool>; 2]>,
}

impl<'c> Search<'c> {
    fn text(&self, side: usize, (comparison, index): Place) -> &'c [u8] {
        self.comparisons[comparison].text(side, index)
    }

    fn key(&self, side: usize, place: Place) -> &'c [u8] {
        let line = self.text(side, place);
        &line[indentation(line).len()..]
    }

    /// By how much a line is shifted. `None` if tabs became spaces, or the reverse.
    fn shift(&self, places: [Place; 2]) -> Option<isize> {
        let [old, new] = SIDES.map(|side| indentation(self.text(side, places[side])));
        (old.starts_with(new) || new.starts_with(old)).then(|| new.len() as isize - old.len() as isize)
    }

    /// How many lines from these places on are the same, but for one shift.
    fn length(&self, starts: [Place; 2]) -> usize {
        let is_same = |step: &usize| {
            let places = starts.map(|(comparison, index)| (comparison, index + step));
            let follows = |side: usize| {
                let ((comparison, start), (_, index)) = (starts[side], places[side]);
                let lines = self.comparisons[comparison].lines(side);
                self.free[comparison][side].get(index) == Some(&true)
                    && lines[index].number == lines[start].number + step
            };
            SIDES.into_iter().all(follows)
                && self.key(OLD, places[OLD]) == self.key(NEW, places[NEW])
                && (self.key(NEW, places[NEW]).trim().is_empty()
                    || self.shift(places).is_some_and(|shift| Some(shift) == self.shift(starts)))
        };
        (0..).take_while(is_same).count()
    }

    fn find_all(mut self) -> Vec<([Place; 2], usize, isize)> {
        let comparisons = self.comparisons;
        let places = |side: usize| {
            comparisons
                .iter()
                .enumerate()
                .flat_map(move |(at, own)| own.unfolded(side).map(move |index| (at, index)))
        };
        let starts = places(OLD).filter(|place| has_a_word(self.text(OLD, *place)));
        let removed: HashMap<&[u8], Vec<Place>> = starts.into_group_map_by(|place| self.key(OLD, *place));
        let mut found = Vec::new();
        for new in places(NEW) {
            let candidates = removed.get(self.key(NEW, new)).into_iter().flatten();
            let free = candidates.filter(|(at, index)| self.free[*at][OLD][*index]).take(MOST_CANDIDATES);
            let longest = free
                .map(|old| (self.length([*old, new]), *old))
                .min_by_key(|(length, _)| std::cmp::Reverse(*length));
            let Some((length, old)) = longest else { continue };
            let with_words = (0..length).filter(|step| has_a_word(self.text(NEW, (new.0, new.1 + step))));
            if with_words.count() >= LEAST_LINES_WITH_WORDS {
                for (side, (at, index)) in SIDES.into_iter().zip([old, new]) {
                    self.free[at][side][index..index + length].fill(false);
                }
                found.push(([old, new], length, self.shift([old, new]).unwrap_or_default()));
            }
        }
        found
    }
}

pub fn fold(comparisons: &mut [Comparison]) -> Vec<Block> {
    let free = |own: &Comparison| {
        SIDES.map(|side| {
            let mut free = vec![false; own.lines(side).len()];
            own.unfolded(side).for_each(|index| free[index] = true);
            free
        })
    };
    let found = Search { comparisons, free: comparisons.iter().map(free).collect() }.find_all();
    let block = |(number, (places, lines, indentation)): (usize, ([Place; 2], usize, isize))| {
        let [from, to] = SIDES.map(|side| {
            let (at, index) = places[side];
            comparisons[at].folds[side][index..index + lines].fill(Some(Fold::Block(number)));
            comparisons[at].location(side, index)
        });
        Block { from, to, lines, indentation }
    };
    found.into_iter().enumerate().map(block).collect()
}
