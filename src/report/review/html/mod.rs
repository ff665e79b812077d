//! A review as one page, which runs no script and loads nothing.

mod file;
mod flow;
mod syntax;

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use super::{about_substitution, file_name, forced_edits, message, saving, status, title};
use crate::prover::findings::{Location, Residue, Side};
use crate::review::comparison::{NEW, OLD};
use crate::review::diff::Diff;
use crate::review::remarks::Remark;
use crate::review::repeats::Substitution;
use crate::review::{Review, remarks};
use crate::text::{count, grouped, html, pattern};

const STYLE: &str = include_str!("page.css");
/// A longer list starts folded.
const MOST_IN_VIEW: usize = 12;

/// A review with the id of each of its files.
struct Section<'r> {
    review: &'r Review,
    id: String,
    files: Vec<(String, &'r [Diff])>,
}

pub fn render(reviews: &[Review]) -> String {
    let sections = reviews.iter().map(Section::new).collect_vec();
    let (contents, bodies): (String, String) =
        sections.iter().map(|own| (own.contents(), own.body())).unzip();
    // Each file's entry in the list shows whether it is marked as seen.
    let marks = sections
        .iter()
        .flat_map(|own| &own.files)
        .map(|(id, _)| format!("body:has(#{id}seen:checked) [href=\"#{id}\"]"));
    let marks: String = marks
        .map(|own| format!("{own} {{ color: var(--faint); text-decoration: line-through; }}\n"))
        .collect();
    let (saving, picture) = (html(saving(reviews)), flow::picture(reviews));
    let (headline, rest) = saving.split_once("; ").unwrap_or((&saving, ""));
    format!(
        r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Review: {headline}</title>
<style>
{STYLE}{marks}</style>
</head>
<body>
<header><h1>{headline}</h1><p>{rest}</p></header>
<nav>{contents}</nav>
<main>{bodies}{picture}</main>
</body>
</html>
"#
    )
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    format!("<ul>{}</ul>", items.into_iter().map(|item| format!("<li>{item}")).join(""))
}

/// All three are HTML. Empty if there are no items.
fn panel(class: &str, summary: &str, is_open: bool, items: Vec<String>) -> String {
    let open = if is_open { " open" } else { "" };
    match items.is_empty() {
        true => String::new(),
        false => format!(
            "<details class=\"panel {class}\"{open}><summary>{summary}</summary>{}</details>\n",
            list(items)
        ),
    }
}

fn inert(lines: &[String]) -> Vec<String> {
    lines.iter().map(html).collect()
}

/// A message, with what it has in backticks as code.
fn sentence(message: &str) -> String {
    static QUOTED: LazyLock<Regex> = LazyLock::new(|| pattern("`([^`]+)`"));
    QUOTED.replace_all(&html(message), "<code>$1</code>").into_owned()
}

/// The first, with the others folded below it.
fn with_its_like(mut alike: Vec<String>) -> String {
    let others = alike.split_off(alike.len().min(1));
    alike.concat() + &panel("alike", &format!("{} more like it", others.len()), false, others)
}

fn lines_to_read(diffs: &[Diff]) -> usize {
    diffs.iter().map(Diff::lines_to_read).sum()
}

impl<'r> Section<'r> {
    fn new(review: &'r Review) -> Self {
        let id = format!("c{:.12}", review.change.tip.id);
        let files =
            review.files().enumerate().map(|(index, diffs)| (format!("{id}f{index}"), diffs)).collect();
        Self { review, id, files }
    }

    fn heading(&self) -> String {
        let verdict =
            self.review.verdict.map(|own| format!(r#"<span class="verdict {0}">{0}</span> "#, own.name()));
        format!(
            "<code>{}</code> {}{}",
            self.review.change.tip.name(),
            verdict.unwrap_or_default(),
            html(title(self.review))
        )
    }

    fn contents(&self) -> String {
        let entry = |id: &str, name: String, lines: String| {
            format!("<a href=\"#{id}\"><span>{name}</span><b>{lines}</b></a>\n")
        };
        let remarks = Some(self.review.remarks.len()).filter(|count| *count > 0);
        let remarks =
            remarks.map(|own| entry(&self.id, format!("<em>{}</em>", count(own, "remark")), String::new()));
        let files = self.files.iter().filter_map(|(id, diffs)| {
            let path = diffs.first()?.paths.iter().flatten().next_back()?;
            let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
            Some(entry(
                id,
                format!("{}<small>{}</small>", html(name), html(folder)),
                grouped(lines_to_read(diffs)),
            ))
        });
        let entries: String = remarks.into_iter().chain(files).collect();
        format!("<h2><a href=\"#{}\">{}</a></h2>\n{entries}", self.id, self.heading())
    }

    /// A link, if the page shows the line.
    fn place(&self, location: &Location, side: Side) -> String {
        let side = if side == Side::Before { OLD } else { NEW };
        let shows_it = |diff: &Diff| {
            diff.paths[side].as_ref() == Some(&location.path)
                && diff
                    .hunks
                    .iter()
                    .flatten()
                    .any(|row| row.numbers[side] == location.line && !row.words.is_empty())
        };
        match self.files.iter().find(|(_, diffs)| diffs.iter().any(shows_it)).zip(location.line) {
            Some(((id, _), line)) => {
                format!("<a href=\"#{id}{}{line}\">{}</a>", ["L", "R"][side], html(location))
            }
            None => format!("<b>{}</b>", html(location)),
        }
    }

    fn remark(&self, remark: &Remark) -> String {
        let item = |own: &Residue| {
            let quoted =
                if own.text.is_empty() { String::new() } else { format!("<pre>{}</pre>", html(&own.text)) };
            format!("{} {}{quoted}", self.place(&own.location, own.side), sentence(&own.reason))
        };
        let groups =
            remark.groups.iter().map(|group| with_its_like(group.iter().map(item).collect())).collect_vec();
        let summary = format!(
            "{} <small>{}</small>",
            remark.what_may_break(),
            count(remark.residue().count(), "place")
        );
        panel("remarks", &summary, remark.groups.len() <= 3, groups)
    }

    fn substitution(&self, own: &Substitution) -> String {
        let places = own.places.iter().map(|place| self.place(place, Side::After)).collect();
        let kept = own
            .departures
            .iter()
            .map(|line| format!("{} {}", self.place(&line.location, Side::After), html(&line.text)));
        let summary = format!("but not at {}", count(own.departures.len(), "line"));
        panel("alike", &html(about_substitution(own)), false, places)
            + &panel("alike departures", &summary, own.departures.len() <= 3, kept.collect())
    }

    /// What needs attention comes first, then what to read, and last what is proved.
    fn body(&self) -> String {
        let (review, findings) = (self.review, &self.review.findings);
        let mut page = format!("<section id=\"{}\">\n<h2>{}</h2>\n", self.id, self.heading());
        let message = message(review);
        page.extend(
            (!message.is_empty())
                .then(|| format!("<pre class=\"message\">{}</pre>\n", inert(&message).join("\n"))),
        );
        page.extend(status(review).map(|status| format!("<p class=\"status\">{}.</p>\n", sentence(status))));
        page.extend(review.remarks.iter().map(|remark| self.remark(remark)));
        page += &panel("modes", "new files that are not plain", true, inert(&review.modes));
        let repeated = review.substitutions.iter().map(|own| self.substitution(own)).collect_vec();
        let summary = format!("{}, not proved", count(repeated.len(), "repeated change"));
        page += &panel("repeats", &summary, repeated.len() <= MOST_IN_VIEW, repeated);
        // A new name is something that a person chose, so it is in view.
        let (others, moves) = (
            findings.refactorings.iter().map(|own| html(own.line())),
            findings.moves.iter().map(|own| html(own.line())),
        );
        let summary = format!("{}, proved", count(others.len(), "refactoring"));
        page += &panel("refactorings", &summary, others.len() <= MOST_IN_VIEW, others.collect());
        page += &panel("moves", &count(moves.len(), "move"), false, moves.collect());
        page += &panel(
            "forced",
            &count(findings.forced_edits.len(), "forced edit"),
            false,
            inert(&forced_edits(review)),
        );
        let notes = remarks::of_notes(&findings.notes)
            .iter()
            .map(|alike| with_its_like(alike.iter().map(|note| sentence(note)).collect()))
            .collect_vec();
        page += &panel("notes", &count(notes.len(), "note"), false, notes);
        page.extend(self.files.iter().filter_map(|(id, diffs)| self.file(id, diffs)));
        page + "</section>\n"
    }

    fn file(&self, id: &str, diffs: &[Diff]) -> Option<String> {
        let paths = &diffs.first()?.paths;
        let rows = || diffs.iter().flat_map(|diff| diff.hunks.iter().flatten());
        let layout =
            if paths.contains(&None) || rows().map(|row| row.numbers.map(|own| own.is_some())).all_equal() {
                " single"
            } else {
                ""
            };
        Some(format!(
            "<article class=\"file{layout}\" id=\"{id}\"><h3><a href=\"#{id}\">{}</a><small>{} to read</small>\
             <label><input type=\"checkbox\" id=\"{id}seen\"> Seen</label></h3>\n<div class=\"lines\">{}</div></article>\n",
            html(file_name(paths)),
            count(lines_to_read(diffs), "line"),
            file::Lines::render(self.review, id, diffs)
        ))
    }
}
