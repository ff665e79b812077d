//! The lines of a passage that differ, and the words in them that do.

use std::collections::BTreeSet;
use std::ops::Range;
use std::time::{Duration, Instant};

use bstr::ByteSlice;
use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices_deadline, group_diff_ops};

use crate::prover::reading::{Excerpt, Passage};
use crate::text;

const CONTEXT_LINES: usize = 3;
/// Past this a diff gets longer than it need be, and stays correct.
const PATIENCE: Duration = Duration::from_secs(2);
/// A longer change is a rewrite, in which marked words do not help.
const MOST_LINES_WITH_MARKS: usize = 60;

#[derive(Clone)]
pub struct Diff {
    pub title: String,
    pub paths: [Option<String>; 2],
    pub hunks: Vec<Vec<Row>>,
}

#[derive(Clone)]
pub struct Row {
    /// Before and after. A row with both is unchanged.
    pub numbers: [Option<usize>; 2],
    /// Inert text, and whether each piece is a word that changed.
    pub pieces: Vec<(String, bool)>,
}

impl Row {
    pub fn sign(&self) -> char {
        match self.numbers {
            [Some(_), Some(_)] => ' ',
            [Some(_), None] => '-',
            _ => '+',
        }
    }
}

fn changes<T: Eq + std::hash::Hash + Ord>(old: &[T], new: &[T]) -> Vec<DiffOp> {
    capture_diff_slices_deadline(Algorithm::Myers, old, new, Some(Instant::now() + PATIENCE))
}

/// Bytes that are not UTF-8 are spelled out, so that two different lines never look alike.
fn shown(bytes: &[u8]) -> String {
    let chunks = <[u8]>::utf8_chunks(bytes)
        .map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii()));
    text::line(chunks.collect::<String>())
}

fn without_end(line: &[u8]) -> &[u8] {
    line.trim_end_with(|c| c == '\r' || c == '\n')
}

fn words(line: &[u8]) -> Vec<&[u8]> {
    let is_letter = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
    line.chunk_by(|one, other| (is_letter(one) && is_letter(other)) || (*one == b' ' && *other == b' '))
        .collect()
}

/// For each word of each side's lines in turn, whether it changed.
fn marks(lines: &[Vec<&[u8]>; 2]) -> [Vec<bool>; 2] {
    let [old, new] =
        lines.each_ref().map(|lines| lines.iter().flat_map(|line| words(line)).collect::<Vec<_>>());
    let mut marks = [vec![false; old.len()], vec![false; new.len()]];
    if lines.iter().all(|lines| (1..=MOST_LINES_WITH_MARKS).contains(&lines.len())) {
        for change in changes(&old, &new).iter().filter(|change| change.tag() != DiffTag::Equal) {
            marks[0][change.old_range()].fill(true);
            marks[1][change.new_range()].fill(true);
        }
    }
    let marked = marks.iter().flatten().filter(|mark| **mark).count();
    if marked * 4 > (old.len() + new.len()) * 3 { marks.map(|marks| vec![false; marks.len()]) } else { marks }
}

fn rows(sides: [Option<&Excerpt>; 2], ranges: [Range<usize>; 2], is_same: bool) -> Vec<Row> {
    let lines =
        [0, 1].map(|side| sides[side].map_or(&[][..], |excerpt| &excerpt.lines[ranges[side].clone()]));
    let whole = [0, 1].map(|side| {
        sides[side]
            .into_iter()
            .flat_map(|excerpt| lines[side].iter().map(|line| excerpt.text(line)))
            .collect::<Vec<_>>()
    });
    // A line's end is shown only where the two sides' differ.
    let ends = whole
        .each_ref()
        .map(|lines| lines.iter().map(|line| &line[without_end(line).len()..]).collect::<BTreeSet<_>>());
    let shows_ends = !is_same && ends[0] != ends[1] && ends.iter().all(|ends| !ends.is_empty());
    let text = |line: &&[u8]| match line.strip_suffix(b"\n") {
        _ if !shows_ends => without_end(line).to_vec(),
        Some(text) => text.to_vec(),
        None => [line, &b" (no line end)"[..]].concat(),
    };
    let owned = whole.each_ref().map(|lines| lines.iter().map(text).collect::<Vec<_>>());
    let texts = owned.each_ref().map(|lines| lines.iter().map(Vec::as_slice).collect::<Vec<_>>());
    if is_same {
        let row = |index: usize| Row {
            numbers: lines.map(|lines| Some(lines[index].number)),
            pieces: vec![(shown(texts[1][index]), false)],
        };
        return (0..lines[1].len()).map(row).collect();
    }
    let mut rows = Vec::new();
    for (side, marks) in marks(&texts).into_iter().enumerate() {
        let mut marks = marks.into_iter();
        for (line, text) in lines[side].iter().zip(&texts[side]) {
            let mut pieces: Vec<(String, bool)> = Vec::new();
            for (place, (word, is_marked)) in words(text).into_iter().zip(marks.by_ref()).enumerate() {
                let is_marked = is_marked && (place > 0 || !word.trim().is_empty());
                match pieces.last_mut().filter(|(_, last)| *last == is_marked) {
                    Some((text, _)) => *text += &shown(word),
                    None => pieces.push((shown(word), is_marked)),
                }
            }
            rows.push(Row { numbers: [0, 1].map(|own| (own == side).then_some(line.number)), pieces });
        }
    }
    rows
}

impl Diff {
    /// `None` if no line differs.
    pub fn of(passage: &Passage) -> Option<Self> {
        let sides = passage.sides.each_ref().map(Option::as_ref);
        let [old, new] = sides.map(|side| side.map(Excerpt::keys).unwrap_or_default());
        let mut hunks: Vec<Vec<Row>> = Vec::new();
        for group in group_diff_ops(changes(&old, &new), CONTEXT_LINES) {
            let rows = group.iter().flat_map(|change| {
                rows(sides, [change.old_range(), change.new_range()], change.tag() == DiffTag::Equal)
            });
            // An excerpt may skip lines, and a hunk may not.
            let mut last: [Option<usize>; 2] = [None; 2];
            hunks.push(Vec::new());
            for row in rows {
                if (0..2).any(|side| {
                    last[side].zip(row.numbers[side]).is_some_and(|(last, next)| next != last + 1)
                }) {
                    hunks.push(Vec::new());
                    last = [None; 2];
                }
                last = [0, 1].map(|side| row.numbers[side].or(last[side]));
                hunks.last_mut()?.push(row);
            }
        }
        hunks.retain(|hunk| hunk.iter().any(|row| row.sign() != ' '));
        let paths = sides.map(|side| side.map(|excerpt| excerpt.path.to_string()));
        (!hunks.is_empty()).then(|| Self { title: passage.title.clone(), paths, hunks })
    }

    fn changed_rows(&self) -> impl Iterator<Item = &Row> {
        self.hunks.iter().flatten().filter(|row| row.sign() != ' ')
    }

    pub fn changed_lines(&self) -> usize {
        self.changed_rows().count()
    }

    pub fn lines_with_text(&self) -> usize {
        self.changed_rows().filter(|row| row.pieces.iter().any(|(text, _)| !text.trim().is_empty())).count()
    }

    pub fn first_line(&self) -> Option<usize> {
        self.changed_rows().next().and_then(|row| row.numbers[1].or(row.numbers[0]))
    }
}
