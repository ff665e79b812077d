//! Edits a file by its line numbers, which the edits do not shift.

use crate::prover::model::File;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use bstr::ByteSlice;

pub struct Draft {
    file: Rc<File>,
    removed: BTreeSet<usize>,
    /// What comes before each line.
    inserted: BTreeMap<usize, Vec<Vec<u8>>>,
}

impl Draft {
    pub fn new(file: Rc<File>) -> Self {
        Self { file, removed: BTreeSet::new(), inserted: BTreeMap::new() }
    }

    pub fn remove(&mut self, number: usize) {
        self.removed.insert(number);
    }

    /// Removes lines with the blank ones that part them from what comes before, or else after.
    pub fn remove_block(&mut self, numbers: std::ops::RangeInclusive<usize>) {
        let is_blank = |number: &usize| {
            Some(self.file.line_span(*number))
                .is_some_and(|span| !span.is_empty() && self.file.text(span).trim().is_empty())
        };
        let mut blanks: Vec<usize> = (1..*numbers.start()).rev().take_while(is_blank).collect();
        if *numbers.start() == 1 {
            blanks.extend((numbers.end() + 1..).take_while(is_blank));
        }
        self.removed.extend(numbers.chain(blanks));
    }

    /// The same text is inserted once, since several items may share a line.
    pub fn insert(&mut self, before: usize, text: Vec<u8>) {
        let texts = self.inserted.entry(before).or_default();
        if !texts.contains(&text) {
            texts.push(text);
        }
    }

    pub fn finish(self) -> Vec<u8> {
        let mut result = Vec::new();
        let mut push = |text: &[u8]| {
            if !text.is_empty() && result.last().is_some_and(|last| *last != b'\n') {
                result.push(b'\n');
            }
            result.extend_from_slice(text);
        };
        let mut count = 0;
        for (line, number) in self.file.source.lines_with_terminator().zip(1..) {
            self.inserted.get(&number).into_iter().flatten().for_each(|text| push(text));
            if !self.removed.contains(&number) {
                push(line);
            }
            count = number;
        }
        self.inserted.range(count + 1..).flat_map(|(_, texts)| texts).for_each(|text| push(text));
        result
    }
}
