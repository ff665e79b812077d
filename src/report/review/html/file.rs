//! One file's diffs: side by side where there is room, with the lines around them folded.

use std::collections::HashSet;

use bstr::ByteSlice;
use itertools::Itertools;

use super::syntax::Colours;
use crate::report::review::about_block;
use crate::review::Review;
use crate::review::comparison::{NEW, OLD, SIDES};
use crate::review::diff::{Diff, Fate, Row, Word, plain_words};
use crate::text::{count, html};

/// On each side of a hunk. They are in the page whether or not they are opened.
const MOST_EXPANDED: usize = 40;

pub struct Lines<'r> {
    review: &'r Review,
    /// What the id of each of its lines starts with.
    id: &'r str,
    colours: [Colours; 2],
    /// The side whose lines surround the hunks, and each of those with its offset.
    around: (usize, Vec<(usize, &'r [u8])>),
    /// A line that is shown twice has an id once.
    named: HashSet<(usize, usize)>,
    page: String,
}

impl<'r> Lines<'r> {
    pub fn render(review: &'r Review, id: &'r str, diffs: &'r [Diff]) -> String {
        let Some(first) = diffs.first() else { return String::new() };
        let sources = SIDES.map(|side| {
            diffs.iter().map(|diff| &*diff.sources[side]).find(|own| !own.is_empty()).unwrap_or_default()
        });
        let colours =
            SIDES.map(|side| Colours::of(first.paths[side].as_deref().unwrap_or_default(), sources[side]));
        let (side, mut end) = (if first.paths[NEW].is_some() { NEW } else { OLD }, 0);
        let placed = |line: &'r [u8]| {
            end += line.len();
            (end - line.len(), line)
        };
        let around = (side, sources[side].lines_with_terminator().map(placed).collect());
        let mut lines = Self { review, id, colours, around, named: HashSet::new(), page: String::new() };
        let hunks =
            diffs.iter().flat_map(|diff| diff.hunks.iter().map(move |hunk| (diff, hunk))).collect_vec();
        let mut next = 1;
        for (diff, hunk) in hunks {
            let numbers = hunk.iter().filter_map(|row| Some((row, row.numbers[side]?)));
            let spans = numbers.map(|(row, number)| (number, number + lines.length_of(row))).collect_vec();
            let (start, end) =
                spans.first().zip(spans.last()).map_or((next, next), |(first, last)| (first.0, last.1));
            lines.gap(next.min(start)..start, &diff.title);
            hunk.chunk_by(|one, other| one.is_to_be_read() && other.is_to_be_read())
                .for_each(|run| lines.run(run));
            next = next.max(end);
        }
        lines.gap(next..lines.around.1.len() + 1, "");
        lines.page
    }

    fn length_of(&self, row: &Row) -> usize {
        match row.fate {
            Fate::Block(number) => self.review.blocks.get(number).map_or(1, |block| block.lines),
            _ => 1,
        }
    }

    /// The lines between two hunks, as the file has them.
    fn gap(&mut self, numbers: std::ops::Range<usize>, title: &str) {
        let title = if title.is_empty() {
            String::new()
        } else {
            format!(" <b>{}</b>", html(title.replace('`', "")))
        };
        if numbers.is_empty() {
            return self.page +=
                &if title.is_empty() { title } else { format!("<div class=\"gap\">{title}</div>\n") };
        }
        self.page += &format!(
            "<details class=\"context\"><summary class=\"gap\">{}{title}</summary>",
            count(numbers.len(), "line")
        );
        let skipped = numbers.start + MOST_EXPANDED..numbers.end.saturating_sub(MOST_EXPANDED);
        for number in numbers {
            if number == skipped.start && !skipped.is_empty() {
                self.page +=
                    &format!("<div class=\"gap\">{} not in this page</div>", count(skipped.len(), "line"));
            } else if let Some((offset, line)) =
                self.around.1.get(number - 1).filter(|_| !skipped.contains(&number))
            {
                let cell =
                    self.cell("whole", self.around.0, number, &plain_words(line, *offset), self.around.0);
                self.page += &cell;
            }
        }
        self.page += "</details>\n";
    }

    /// A grid sets each removed line beside an added one, or above them all where it is narrow.
    fn run(&mut self, rows: &[Row]) {
        let mut cells = String::new();
        for (row, side) in rows.iter().cartesian_product(SIDES) {
            let Some(number) = row.numbers[side] else { continue };
            let column = ["left", "right"][side];
            cells += &match row.fate {
                Fate::Same => self.cell(&format!("{column} same"), side, number, &row.words, row.side()),
                Fate::Removed => self.cell("left old", side, number, &row.words, side),
                Fate::Added => self.cell("right new", side, number, &row.words, side),
                Fate::Repeated => self.cell("right repeated", side, number, &row.words, side),
                Fate::Block(block) => {
                    let about =
                        self.review.blocks.get(block).map(|own| about_block(own, side)).unwrap_or_default();
                    format!("<div class=\"{column} block\">{}</div>", html(about))
                }
            };
        }
        self.page += &format!("<div class=\"run\">{cells}</div>\n");
    }

    /// `coloured` is the side that the offsets of the words are in.
    fn cell(&mut self, class: &str, side: usize, number: usize, words: &[Word], coloured: usize) -> String {
        let name = format!("{}{}{number}", self.id, ["L", "R"][side]);
        let id = if self.named.insert((side, number)) { format!(" id=\"{name}\"") } else { String::new() };
        let style = |word: &&Word| (word.has_changed, self.colours[coloured].at(word.offset));
        let mut code = String::new();
        for ((has_changed, colour), words) in &words.iter().chunk_by(style) {
            let text = html(words.map(|word| &*word.text).collect::<String>());
            let text = colour.map_or_else(|| text.clone(), |class| format!("<i class={class}>{text}</i>"));
            let tag = ["del", "ins"][side];
            code += &if has_changed { format!("<{tag}>{text}</{tag}>") } else { text };
        }
        format!("<div class=\"line {class}\"{id}><a href=\"#{name}\">{number}</a><code>{code}</code></div>")
    }
}
