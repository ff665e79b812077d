//! A review for a terminal: the moves by name, and the residue as a unified diff.

use owo_colors::Style;

use super::console::Palette;
use crate::git::Repository;
use crate::prover::findings::Residue;
use crate::review::Review;
use crate::review::diff::{Diff, Row};
use crate::text::{self, grouped};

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

    fn row(&self, row: &Row) -> String {
        let piece = |(text, is_marked): &(String, bool)| {
            if *is_marked { format!("{}{text}{}", self.marks[0], self.marks[1]) } else { text.clone() }
        };
        let colour = match row.sign() {
            '-' => &self.old,
            '+' => &self.new,
            _ => "",
        };
        painted(colour, &format!("{}{}", row.sign(), row.pieces.iter().map(piece).collect::<String>()))
    }
}

fn painted(colour: &str, line: &str) -> String {
    format!("{colour}{line}{}\n", if colour.is_empty() { "" } else { RESET })
}

/// "read 41 of 3,208 changed lines".
pub fn saving(reviews: &[Review]) -> String {
    let (read, changed) = (
        reviews.iter().map(Review::lines_to_read).sum(),
        reviews.iter().map(|review| review.changed_lines).sum(),
    );
    let remarks = match reviews.iter().map(|review| review.missed.len() + review.remarks.len()).sum() {
        0 => String::new(),
        count => format!(", and {}", text::count(count, "remark")),
    };
    format!("read {} of {} changed lines{remarks}", grouped(read), grouped(changed))
}

/// For a commit that is proved.
pub(super) fn what_is_left(review: &Review) -> &'static str {
    match (review.findings.refactorings.is_empty(), review.diffs.is_empty()) {
        (true, _) => "pure move: nothing to read",
        (_, true) => "pure refactoring: nothing to read",
        (_, false) => "pure refactoring: only its comments are left to read",
    }
}

pub(super) fn about_script(is_proved: bool) -> &'static str {
    if is_proved {
        "a scripted diff: this script makes exactly the commit, so read only it"
    } else {
        "a scripted diff, which this script has not been seen to make (--scripted-diff runs it)"
    }
}

pub fn render(reviews: &[Review], palette: Palette, colours: &DiffColours) -> String {
    let sections: String = reviews.iter().map(|review| section(review, palette, colours) + "\n").collect();
    format!("{sections}{}\n", saving(reviews))
}

fn section(review: &Review, palette: Palette, colours: &DiffColours) -> String {
    let (sha, subject) = (
        palette.paint(&review.commit.id.short(), Style::new().yellow()),
        text::line(review.commit.subject()),
    );
    let mut lines: Vec<String> = review.findings.lines();
    lines.extend(review.is_pure.then(|| format!("a {}", what_is_left(review))));
    if let Some((script, is_proved)) = &review.script {
        lines.push(format!("{}:", about_script(*is_proved)));
        lines.extend(script.lines().map(|line| format!("    {}", text::line(line))));
    }
    let mut text = format!("{sha} {} {subject}\n", palette.verdict(review.verdict));
    text.extend(lines.iter().map(|line| format!("  {line}\n")));
    text += &labelled(&review.missed, "missed:", palette);
    let mut shown = None;
    for diff in &review.diffs {
        if shown.replace(&diff.paths) != Some(&diff.paths) {
            for (path, start) in diff.paths.iter().zip(["--- a/", "+++ b/"]) {
                let name = path.as_ref().map_or(format!("{}/dev/null", &start[..4]), |path| {
                    format!("{start}{}", text::line(path))
                });
                text += &painted(&colours.meta, &name);
            }
        }
        for hunk in &diff.hunks {
            text += &painted(&colours.frag, &heading(diff, hunk));
            text.extend(hunk.iter().map(|row| colours.row(row)));
        }
    }
    text += &labelled(&review.remarks, "remark:", palette);
    text.extend(
        review
            .findings
            .notes
            .iter()
            .map(|note| format!("{} {}\n", palette.paint("note:", Style::new().cyan()), text::line(note))),
    );
    text
}

fn labelled(residue: &[Residue], label: &str, palette: Palette) -> String {
    let lines = residue.iter().flat_map(|residue| residue.lines().into_iter().zip([label, "       "]));
    lines.map(|(line, label)| format!("{} {line}\n", palette.paint(label, Style::new().red()))).collect()
}

fn heading(diff: &Diff, hunk: &[Row]) -> String {
    let [old, new] = [0, 1].map(|side| {
        let numbers = || hunk.iter().filter_map(|row| row.numbers[side]);
        format!("{},{}", numbers().next().unwrap_or(0), numbers().count())
    });
    format!("@@ -{old} +{new} @@ {}", text::line(&diff.title)).trim_end().to_owned()
}
