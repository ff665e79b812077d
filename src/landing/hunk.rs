//! What a run of changed lines leaves in a file, by which it can be known among other edits.

use std::ops::Range;
use std::rc::Rc;

use bstr::ByteSlice;
use itertools::Itertools;

use super::lines::{self, Digest, Gram, Text, digest, worded};

/// Lines of this many bytes together do not come to one file by chance.
const TELLING_BYTES: usize = 40;
const ANCHORS_ON_EACH_SIDE: usize = 2;
/// From this share of letter pairs on, a line was edited and not removed.
const LEAST_RESEMBLANCE: f64 = 0.7;
/// A longer removal is not mistaken for an edit.
const MOST_EDITED_LINES: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Adds,
    Removes,
    /// Only indentation changes, or lines without words.
    Respaces,
}

/// One line that came or went.
struct Mark {
    text: Vec<u8>,
    line: Digest,
    /// For a line that the file has elsewhere too: its pairs with its neighbours, which tell the place.
    pairs: Vec<Digest>,
}

pub struct Hunk {
    pub effect: Effect,
    /// From zero, on the side that has them.
    pub lines: Range<usize>,
    /// The lines around it, by which its place is found in another file.
    pub anchors: Vec<Digest>,
    /// It changes no line that has a word.
    pub is_faint: bool,
    marks: Vec<Mark>,
    /// The lines that a removal makes neighbours.
    seam: Digest,
    before: Rc<Text>,
}

/// One version of the file.
struct Side<'t> {
    text: &'t Text,
    lines: Vec<&'t [u8]>,
}

impl<'t> Side<'t> {
    fn of(text: &'t Text) -> Self {
        Self { text, lines: text.bytes.lines_with_terminator().collect() }
    }

    /// The lines with words that come before `range` and after it, nearest first.
    fn around(&self, range: &Range<usize>, count: usize) -> [Vec<&'t [u8]>; 2] {
        let (above, below) = (self.lines.iter().take(range.start).rev(), self.lines.iter().skip(range.end));
        let words = |line: &&'t [u8]| worded(line);
        [above.filter_map(words).take(count).collect(), below.filter_map(words).take(count).collect()]
    }

    fn neighbours(&self, range: &Range<usize>) -> [&'t [u8]; 2] {
        self.around(range, 1).map(|lines| lines.first().copied().unwrap_or_default())
    }

    fn line(&self, index: Option<usize>) -> &'t [u8] {
        index.and_then(|index| self.lines.get(index)).copied().unwrap_or_default()
    }

    /// The lines of `range` that set this version apart from the other.
    fn marks(&self, range: &Range<usize>, other: &Text) -> Vec<Mark> {
        let mark = |index: usize| {
            let text = worded(self.line(Some(index)))?;
            let (line, [above, below]) = (digest(Gram::Line(text)), self.neighbours(&(index..index + 1)));
            let pairs = [[above, text], [text, below]].map(|pair| digest(Gram::Neighbours(pair))).into_iter();
            let pairs = pairs.filter(|pair| other.has(line) && self.text.count(*pair) > other.count(*pair));
            let mark = Mark { text: text.to_vec(), line, pairs: pairs.collect() };
            (!other.has(line) || !mark.pairs.is_empty()).then_some(mark)
        };
        range.clone().filter_map(mark).collect()
    }

    fn written_marks(&self, range: &Range<usize>, other: &Text) -> Vec<Mark> {
        let pair =
            |index: usize| digest(Gram::Written([index.checked_sub(1), Some(index)].map(|at| self.line(at))));
        let pairs =
            (range.start..=range.end).map(pair).filter(|pair| self.text.count(*pair) > other.count(*pair));
        pairs.map(|pair| Mark { text: Vec::new(), line: pair, pairs: vec![pair] }).collect()
    }
}

impl Hunk {
    pub fn all(before: &Rc<Text>, after: &Text) -> Vec<Self> {
        let (old, new) = (Side::of(before), Side::of(after));
        let of = |[went, came]: [Range<usize>; 2]| {
            let anchors = old.around(&went, ANCHORS_ON_EACH_SIDE).concat().into_iter();
            let anchors =
                anchors.map(|line| digest(Gram::Line(line))).filter(|line| after.has(*line)).collect_vec();
            let hunk = |effect: Effect, lines: &Range<usize>, marks: Vec<Mark>| Self {
                effect,
                lines: lines.clone(),
                anchors: anchors.clone(),
                is_faint: effect == Effect::Respaces
                    && came.clone().all(|at| worded(new.line(Some(at))).is_none()),
                marks,
                seam: digest(Gram::Neighbours(new.neighbours(&came))),
                before: Rc::clone(before),
            };
            let (added, mut removed) = (new.marks(&came, before), old.marks(&went, after));
            removed.retain(|mark| before.count(mark.line) > after.count(mark.line));
            // A line that is replaced is gone after any other edit of it too.
            removed.truncate(if removed.len() > 2 * added.len() { usize::MAX } else { 0 });
            let respaced = if added.is_empty() && removed.is_empty() {
                new.written_marks(&came, before)
            } else {
                Vec::new()
            };
            [
                hunk(Effect::Adds, &came, added),
                hunk(Effect::Removes, &went, removed),
                hunk(Effect::Respaces, &came, respaced),
            ]
        };
        lines::hunks(&old.lines, &new.lines).into_iter().flat_map(of).filter(|hunk| hunk.size() > 0).collect()
    }

    pub fn size(&self) -> usize {
        self.marks.len()
    }

    pub fn own_lines(&self) -> Vec<Digest> {
        self.marks.iter().map(|mark| mark.line).collect()
    }

    /// Leaves out the removed lines that only went to another file.
    pub fn forget_moved(&mut self, is_added: impl Fn(Digest) -> bool) {
        self.marks.retain(|mark| self.effect != Effect::Removes || !is_added(mark.line));
    }

    pub fn anchors_in(&self, text: &Text) -> usize {
        self.anchors.iter().filter(|line| text.has(**line)).count()
    }

    /// How many of its lines have come to `text`, or gone from it. Zero if chance could explain them.
    pub fn extent(&self, text: &Text) -> usize {
        let compared = |gram: &Digest| text.count(*gram).cmp(&self.before.count(*gram));
        let is_shown = |mark: &&Mark| match self.effect {
            Effect::Removes => {
                let is_placed = mark.pairs.is_empty() || mark.pairs.iter().any(|pair| compared(pair).is_lt());
                compared(&mark.line).is_lt() && is_placed && !self.is_only_edited(mark, text)
            }
            _ if mark.pairs.is_empty() => text.has(mark.line),
            _ => mark.pairs.iter().any(|pair| compared(pair).is_gt()),
        };
        let shown = self.marks.iter().filter(is_shown).collect_vec();
        let is_telling = shown.iter().map(|mark| mark.text.len()).sum::<usize>() >= TELLING_BYTES;
        if is_telling || 2 * shown.len() >= self.size() { shown.len() } else { 0 }
    }

    fn is_only_edited(&self, removed: &Mark, text: &Text) -> bool {
        let resembles = |line: &[u8]| {
            strsim::sorensen_dice(&line.to_str_lossy(), &removed.text.to_str_lossy()) >= LEAST_RESEMBLANCE
        };
        self.size() <= MOST_EDITED_LINES
            && text.count(self.seam) <= self.before.count(self.seam)
            && text.worded_lines().any(|(line, gram)| !self.before.has(gram) && resembles(line))
    }
}
