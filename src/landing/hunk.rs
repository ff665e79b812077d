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
    /// The lines that it takes away, if they are fewer afterwards.
    replaced: Vec<Digest>,
    /// The pairs of lines at its two ends, before and after. Where it has no lines, each is the seam.
    edges: [[Digest; 2]; 2],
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

    fn edges(&self, range: &Range<usize>) -> [Digest; 2] {
        let [above, below] = self.neighbours(range);
        let own = || range.clone().filter_map(|index| worded(self.line(Some(index))));
        [[above, own().next().unwrap_or(below)], [own().next_back().unwrap_or(above), below]]
            .map(|pair| digest(Gram::Neighbours(pair)))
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
            let (added, mut removed) = (new.marks(&came, before), old.marks(&went, after));
            removed.retain(|mark| before.count(mark.line) > after.count(mark.line));
            let replaced = removed.iter().map(|mark| mark.line).collect_vec();
            let hunk = |effect: Effect, lines: &Range<usize>, marks: Vec<Mark>| Self {
                effect,
                lines: lines.clone(),
                anchors: anchors.clone(),
                is_faint: effect == Effect::Respaces
                    && came.clone().all(|at| worded(new.line(Some(at))).is_none()),
                marks,
                replaced: replaced.clone(),
                edges: [old.edges(&went), new.edges(&came)],
                before: Rc::clone(before),
            };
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

    pub fn has_an_anchor_in(&self, text: &Text) -> bool {
        self.anchors.iter().any(|line| text.has(*line))
    }

    /// Whether `text` has one end of it beside the same neighbour.
    pub fn has_an_edge_in(&self, text: &Text) -> bool {
        self.edges[1].iter().any(|pair| text.count(*pair) > self.before.count(*pair))
    }

    /// How many of its lines have come to `text`, or gone from it. Zero if chance could explain them.
    pub fn extent(&self, text: &Text) -> usize {
        let compared = |gram: &Digest| text.count(*gram).cmp(&self.before.count(*gram));
        let has_replaced =
            !self.replaced.is_empty() && self.replaced.iter().all(|line| compared(line).is_lt());
        let is_shown = |mark: &&Mark| match self.effect {
            Effect::Removes => {
                let is_placed = mark.pairs.is_empty() || mark.pairs.iter().any(|pair| compared(pair).is_lt());
                compared(&mark.line).is_lt() && is_placed && !self.is_only_edited(mark, text)
            }
            _ if mark.pairs.is_empty() => text.has(mark.line),
            _ => {
                mark.pairs.iter().any(|pair| compared(pair).is_gt())
                    || (has_replaced && compared(&mark.line).is_gt())
            }
        };
        let shown = self.marks.iter().filter(is_shown).collect_vec();
        let is_telling = shown.iter().map(|mark| mark.text.len()).sum::<usize>() >= TELLING_BYTES;
        let is_elsewhere = self.effect == Effect::Adds
            && !self.has_an_edge_in(text)
            && self.edges[0].iter().all(|pair| compared(pair).is_ge());
        if is_telling || (2 * shown.len() >= self.size() && !is_elsewhere) { shown.len() } else { 0 }
    }

    /// Whether a new line that resembles it stands in its place, between its anchors.
    fn is_only_edited(&self, removed: &Mark, text: &Text) -> bool {
        if self.size() > MOST_EDITED_LINES
            || self.edges[1].iter().all(|pair| text.count(*pair) > self.before.count(*pair))
        {
            return false;
        }
        let lines = text.worded_lines().collect_vec();
        let is_new = |(_, line): &&(&[u8], Digest)| !self.before.has(*line);
        let is_in_place = |at: usize| {
            let nearest = [
                lines.iter().take(at).rfind(|own| !is_new(own)),
                lines.iter().skip(at).find(|own| !is_new(own)),
            ];
            nearest
                .iter()
                .flatten()
                .all(|(_, line)| self.anchors.contains(line) || self.replaced.contains(line))
        };
        let resembles = |line: &[u8]| {
            strsim::sorensen_dice(&line.to_str_lossy(), &removed.text.to_str_lossy()) >= LEAST_RESEMBLANCE
        };
        lines.iter().enumerate().any(|(at, own)| is_new(&own) && resembles(own.0) && is_in_place(at))
    }
}
