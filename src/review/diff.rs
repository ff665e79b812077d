//! A comparison as it is shown: hunks of rows, in which the words that changed are marked.

use std::collections::HashSet;
use std::sync::Arc;

use bstr::ByteSlice;
use itertools::Itertools;

use super::comparison::{Comparison, Fold, NEW, OLD, Run, SIDES, changes, words};
use crate::text;

const CONTEXT_LINES: usize = 3;
/// A longer change is a rewrite, in which marked words do not help.
const MOST_LINES_WITH_MARKS: usize = 60;

pub struct Diff {
    pub title: String,
    pub paths: [Option<String>; 2],
    /// The whole of each file.
    pub sources: [Arc<[u8]>; 2],
    pub hunks: Vec<Vec<Row>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    Same,
    Removed,
    Added,
    /// It changed as an example that is shown did, and is here only as context.
    Repeated,
    /// It stands for all of this block.
    Block(usize),
}

pub struct Row {
    pub fate: Fate,
    /// Before and after.
    pub numbers: [Option<usize>; 2],
    pub words: Vec<Word>,
}

pub struct Word {
    /// Inert.
    pub text: String,
    /// In its file: the old one if the row is only there.
    pub offset: usize,
    pub has_changed: bool,
}

impl Row {
    pub fn sign(&self) -> char {
        match self.fate {
            Fate::Same => ' ',
            Fate::Removed => '-',
            Fate::Added => '+',
            Fate::Repeated | Fate::Block(_) => '~',
        }
    }

    pub fn is_to_be_read(&self) -> bool {
        matches!(self.fate, Fate::Removed | Fate::Added)
    }

    pub fn side(&self) -> usize {
        if self.numbers[NEW].is_some() { NEW } else { OLD }
    }

    pub fn text(&self) -> String {
        self.words.iter().map(|word| &*word.text).collect()
    }
}

fn without_end(line: &[u8]) -> &[u8] {
    line.trim_end_with(|c| c == '\r' || c == '\n')
}

fn end_of(line: &[u8]) -> &[u8] {
    &line[without_end(line).len()..]
}

/// The words of a line that starts at `offset`, without its end.
pub fn plain_words(line: &[u8], mut offset: usize) -> Vec<Word> {
    let word = |text: &[u8]| {
        offset += text.len();
        Word { text: text::visible(text), offset: offset - text.len(), has_changed: false }
    };
    words(without_end(line)).into_iter().map(word).collect()
}

/// A row without its words: its fate, and its index on each side.
type Sketch = (Fate, [Option<usize>; 2]);

/// The sides take turns between the lines that repeat, so that each added line stays next to what it replaces.
fn sketch_run(comparison: &Comparison, run: &Run, rows: &mut Vec<Sketch>) {
    let [old, new] = SIDES.map(|side| {
        let folds = &comparison.folds[side];
        let row = |index: usize| {
            let fate = match folds[index] {
                None => [Fate::Removed, Fate::Added][side],
                Some(Fold::Repeat) => Fate::Repeated,
                Some(Fold::Block(block)) => (index == run[side].start || folds[index - 1] != folds[index])
                    .then_some(Fate::Block(block))?,
            };
            Some((fate, SIDES.map(|own| (own == side).then_some(index))))
        };
        run[side].clone().filter_map(row).collect_vec()
    });
    let repeats = |(fate, _): &Sketch| *fate == Fate::Repeated;
    for turn in old.split(repeats).zip_longest(new.split_inclusive(repeats)) {
        let (old, new) = turn.or_default();
        rows.extend([old, new].concat());
    }
}

/// The rows of each hunk.
fn sketch(comparison: &Comparison) -> Vec<Vec<Sketch>> {
    let (mut rows, mut next) = (Vec::new(), [0; 2]);
    let ends = SIDES.map(|side| comparison.lines(side).len()..comparison.lines(side).len());
    for run in comparison.runs.iter().chain([&ends]) {
        let same = (next[OLD]..run[OLD].start).zip(next[NEW]..run[NEW].start);
        rows.extend(same.map(|(old, new)| (Fate::Same, [Some(old), Some(new)])));
        sketch_run(comparison, run, &mut rows);
        next = SIDES.map(|side| run[side].end);
    }
    let needs_context = |(fate, _): &Sketch| !matches!(fate, Fate::Same | Fate::Repeated);
    let is_near = |at: usize| {
        rows[at.saturating_sub(CONTEXT_LINES)..rows.len().min(at + CONTEXT_LINES + 1)]
            .iter()
            .any(needs_context)
    };
    // An excerpt may skip lines, and a hunk may not.
    let follows_a_gap = |indices: &[Option<usize>; 2]| {
        SIDES.into_iter().any(|side| {
            let lines = comparison.lines(side);
            indices[side].is_some_and(|index| index > 0 && lines[index].number != lines[index - 1].number + 1)
        })
    };
    let mut hunks: Vec<Vec<Sketch>> = Vec::new();
    for (at, row) in rows.iter().enumerate().filter(|(at, _)| is_near(*at)) {
        match hunks.last_mut().filter(|_| is_near(at - 1) && !follows_a_gap(&row.1)) {
            Some(hunk) => hunk.push(*row),
            None => hunks.push(vec![*row]),
        }
    }
    hunks.retain(|hunk| hunk.iter().any(needs_context));
    hunks
}

/// Spells out the line ends and the last spaces of changed rows, wherever they may be what changed.
fn spell_ends(comparison: &Comparison, rows: &mut [Row], lines: &[&[u8]]) {
    let first = SIDES.into_iter().find_map(|side| comparison.source(side).lines_with_terminator().next());
    let has_both_sides = !rows.iter().map(|row| row.fate).all_equal();
    let ends = lines.iter().copied().chain(first).map(end_of).filter(|end| has_both_sides || !end.is_empty());
    let shows_ends = !ends.into_iter().all_equal();
    let trimmed = SIDES.map(|side| {
        let own = rows.iter().zip(lines).filter(|(row, _)| row.side() == side);
        own.map(|(_, line)| line.trim_ascii_end()).collect::<HashSet<_>>()
    });
    for (row, line) in rows.iter_mut().zip(lines) {
        if trimmed[1 - row.side()].contains(line.trim_ascii_end()) {
            let spaces = row.words.iter_mut().rev().take_while(|word| word.text.trim().is_empty());
            spaces.for_each(|word| word.text = word.text.replace(' ', "\\x20").replace('\t', "\\t"));
        }
        let end = end_of(line)
            .strip_suffix(b"\n")
            .map_or(format!("{} (no line end)", text::visible(end_of(line))), text::visible);
        let offset = row.words.last().map_or(0, |word| word.offset);
        row.words.extend((shows_ends && !end.is_empty()).then_some(Word {
            text: end,
            offset,
            has_changed: false,
        }));
    }
}

fn mark_words(rows: &mut [Row]) {
    let (old, new): (Vec<&mut Row>, Vec<&mut Row>) = rows.iter_mut().partition(|row| row.side() == OLD);
    if ![old.len(), new.len()].iter().all(|count| (1..=MOST_LINES_WITH_MARKS).contains(count)) {
        return;
    }
    let is_indentation = |(place, word): &(usize, &mut Word)| *place == 0 && word.text.trim().is_empty();
    let mut words = [old, new].map(|rows| {
        let placed = rows.into_iter().flat_map(|row| row.words.iter_mut().enumerate());
        placed.filter(|word| !is_indentation(word)).map(|(_, word)| word).collect_vec()
    });
    let [old, new] = words.each_ref().map(|words| words.iter().map(|word| word.text.as_str()).collect_vec());
    let found = changes(&old, &new).collect_vec();
    let marked: usize = found.iter().flatten().map(|range| range.len()).sum();
    if marked * 4 <= (old.len() + new.len()) * 3 {
        for (side, run) in SIDES.into_iter().cartesian_product(&found) {
            words[side][run[side].clone()].iter_mut().for_each(|word| word.has_changed = true);
        }
    }
}

fn rows(comparison: &Comparison, sketches: &[Sketch]) -> Vec<Row> {
    let mut lines = Vec::new();
    let row = |(fate, indices): &Sketch| {
        let (side, index) =
            indices[NEW].map(|index| (NEW, index)).or(indices[OLD].map(|index| (OLD, index)))?;
        let line = if matches!(fate, Fate::Block(_)) { &[] } else { comparison.text(side, index) };
        lines.push(line);
        Some(Row {
            fate: *fate,
            numbers: SIDES.map(|side| indices[side].map(|index| comparison.lines(side)[index].number)),
            words: plain_words(line, comparison.lines(side)[index].span.start),
        })
    };
    let (mut rows, mut start) = (sketches.iter().filter_map(row).collect_vec(), 0);
    for run in rows.chunk_by_mut(|one, next| one.is_to_be_read() && next.is_to_be_read()) {
        if run.iter().all(Row::is_to_be_read) {
            spell_ends(comparison, run, &lines[start..start + run.len()]);
            mark_words(run);
        }
        start += run.len();
    }
    rows
}

impl Diff {
    /// `None` if nothing of it is left to show.
    pub fn of(comparison: &Comparison) -> Option<Self> {
        let hunks = sketch(comparison).iter().map(|sketches| rows(comparison, sketches)).collect_vec();
        (!hunks.is_empty()).then(|| Self {
            title: comparison.title.clone(),
            paths: comparison.paths.clone(),
            sources: comparison
                .sides
                .clone()
                .map(|side| side.map(|excerpt| excerpt.source).unwrap_or_default()),
            hunks,
        })
    }

    pub fn lines_to_read(&self) -> usize {
        self.hunks.iter().flatten().filter(|row| row.is_to_be_read()).count()
    }
}
