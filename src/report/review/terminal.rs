//! A review for a terminal: the refactorings by name, and the rest as a unified diff.

use itertools::Itertools;
use owo_colors::Style;

use super::{
    forced_edits, hunk_heading, label_of, message, note_line, proved_lines, remark_lines, row_text, saving,
    status, substitution_lines, title,
};
use crate::git::Repository;
use crate::prover::findings::Cause;
use crate::report::console::{self, Palette};
use crate::review::diff::{Diff, Fate, Row};
use crate::review::remarks::Remark;
use crate::review::{Review, remarks};
use crate::text;

const RESET: &str = "\x1b[m";

/// The escape sequences of `color.diff.*`. All are empty without colour.
pub struct DiffColours {
    meta: String,
    frag: String,
    old: String,
    new: String,
    marks: [&'static str; 2],
}

impl DiffColours {
    pub fn new(repository: &Repository, palette: Palette) -> Self {
        let slot = |name: &str, default: &str| {
            let chosen = || {
                repository.colour(&format!("color.diff.{name}")).unwrap_or_else(|| format!("\x1b[{default}m"))
            };
            palette.is_enabled().then(chosen).unwrap_or_default()
        };
        let marks = if palette.is_enabled() { ["\x1b[7m", "\x1b[27m"] } else { ["", ""] };
        Self {
            meta: slot("meta", "1"),
            frag: slot("frag", "36"),
            old: slot("old", "31"),
            new: slot("new", "32"),
            marks,
        }
    }

    fn row(&self, review: &Review, row: &Row) -> String {
        let marked = || {
            let pieces = row.words.chunk_by(|one, next| one.has_changed == next.has_changed).map(|words| {
                let text: String = words.iter().map(|word| &*word.text).collect();
                let [start, end] =
                    if words.iter().any(|word| word.has_changed) { self.marks } else { [""; 2] };
                format!("{start}{text}{end}")
            });
            pieces.collect()
        };
        let (colour, text) = match row.fate {
            Fate::Removed => (&*self.old, marked()),
            Fate::Added => (&*self.new, marked()),
            Fate::Block(_) => (&*self.frag, row_text(review, row)),
            Fate::Same | Fate::Repeated => ("", row.text()),
        };
        painted(colour, &format!("{}{text}", row.sign()))
    }

    fn file(&self, review: &Review, diffs: &[Diff]) -> String {
        let mut text = String::new();
        for (path, start) in diffs.iter().take(1).flat_map(|diff| &diff.paths).zip(["--- a/", "+++ b/"]) {
            let name = path
                .as_ref()
                .map_or(format!("{}/dev/null", &start[..4]), |path| format!("{start}{}", text::line(path)));
            text += &painted(&self.meta, &name);
        }
        for (diff, hunk) in diffs.iter().flat_map(|diff| diff.hunks.iter().map(move |hunk| (diff, hunk))) {
            text += &painted(&self.frag, &hunk_heading(diff, hunk));
            text.extend(hunk.iter().map(|row| self.row(review, row)));
        }
        text
    }
}

fn painted(colour: &str, line: &str) -> String {
    format!("{colour}{line}{}\n", if colour.is_empty() { "" } else { RESET })
}

pub fn render(reviews: &[Review], lists_forced: bool, palette: Palette, colours: &DiffColours) -> String {
    let sections = reviews.iter().map(|review| section(review, lists_forced, palette, colours) + "\n");
    format!("{}{}\n", sections.collect::<String>(), saving(reviews))
}

fn section(review: &Review, lists_forced: bool, palette: Palette, colours: &DiffColours) -> String {
    let sha = palette.paint(&review.change.tip.name(), Style::new().yellow());
    let verdict = review.verdict.map(|verdict| palette.verdict(verdict));
    let mut text =
        [Some(sha), verdict, Some(text::line(title(review)))].into_iter().flatten().join(" ") + "\n";
    let message = message(review);
    if !message.is_empty() {
        text += &format!(
            "\n{}\n\n",
            message.iter().map(|line| format!("    {line}").trim_end().to_owned()).join("\n")
        );
    }
    let forced =
        forced_edits(review).into_iter().filter(|_| lists_forced).map(|edit| format!("forced: {edit}"));
    let lines = proved_lines(&review.findings).into_iter().chain(forced).chain(review.modes.iter().cloned());
    text += &console::fitted(
        lines.chain(status(review).map(str::to_owned)).map(|line| format!("  {line}\n")).collect(),
    );

    let (missed, others): (Vec<&Remark>, Vec<&Remark>) =
        review.remarks.iter().partition(|own| own.cause == Cause::MissedUse);
    let remark = |own: &Remark| labelled(label_of(own), Style::new().red(), &remark_lines(own), palette);
    text.extend(missed.into_iter().map(remark));
    let repeated = |own| labelled("not proved:", Style::new().yellow(), &substitution_lines(own), palette);
    text.extend(review.substitutions.iter().map(repeated));
    text.extend(review.files().map(|diffs| colours.file(review, diffs)));
    text.extend(others.into_iter().map(remark));
    let notes = remarks::of_notes(&review.findings.notes);
    text.extend(
        notes.iter().map(|alike| labelled("note:", Style::new().cyan(), &[note_line(alike)], palette)),
    );
    text
}

fn labelled(label: &str, style: Style, lines: &[String], palette: Palette) -> String {
    let starts = [palette.paint(label, style)].into_iter().chain(std::iter::repeat(" ".repeat(label.len())));
    console::fitted(starts.zip(lines).map(|(start, line)| format!("{start} {line}\n")).collect())
}
