//! A review as one page, which runs no script and loads nothing.

mod flow;

use super::review::{about_script, saving, what_is_left};
use crate::prover::findings::Residue;
use crate::review::Review;
use crate::review::diff::{Diff, Row};
use crate::text::{self, grouped, html};

const STYLE: &str = include_str!("page.css");

pub fn render(reviews: &[Review]) -> String {
    let rows: String = reviews.iter().map(summary_row).collect();
    let sections: String = reviews.iter().map(section).collect();
    let (saving, picture) = (saving(reviews), flow::picture(reviews));
    format!(
        r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Review: {saving}</title>
<style>
{STYLE}</style>
</head>
<body>
<h1>{saving}</h1>
<table class="chain">
<thead><tr><th>Commit<th>Verdict<th>Subject<th class="count">To read<th class="count">Changed</thead>
{rows}</table>
{picture}{sections}</body>
</html>
"#
    )
}

fn verdict(review: &Review) -> String {
    format!(r#"<span class="verdict {0}">{0}</span>"#, review.verdict.name())
}

fn summary_row(review: &Review) -> String {
    format!(
        "<tr><td><a href=\"#c{0}\"><code>{0:.9}</code></a><td>{1}<td>{2}<td class=\"count\">{3}<td class=\"count\">{4}\n",
        review.commit.id,
        verdict(review),
        html(review.commit.subject()),
        grouped(review.lines_to_read()),
        grouped(review.changed_lines)
    )
}

fn list(items: impl Iterator<Item = String>) -> String {
    format!("<ul>{}</ul>", items.map(|item| format!("<li>{item}")).collect::<String>())
}

fn remark(residue: &Residue) -> String {
    residue.lines().iter().map(html).collect::<Vec<_>>().join("<br>")
}

fn counted(class: &str, noun: &str, items: Vec<String>) -> String {
    let count = text::count(items.len(), noun);
    match items.is_empty() {
        true => String::new(),
        false => format!(
            "<details class=\"{class}\" open><summary>{count}</summary>{}</details>\n",
            list(items.into_iter())
        ),
    }
}

fn section(review: &Review) -> String {
    let (findings, id) = (&review.findings, review.commit.id);
    let mut page = format!(
        "<section id=\"c{id}\">\n<h2><code>{id:.9}</code> {} {}</h2>\n",
        verdict(review),
        html(review.commit.subject())
    );
    let lines = findings.lines();
    if !lines.is_empty() {
        // A new name is something that a person chose, so it is in view.
        let (open, lines) =
            (if findings.refactorings.is_empty() { "" } else { " open" }, list(lines.iter().map(html)));
        page += &format!(
            "<details class=\"moves\"{open}><summary>{}</summary>{lines}</details>\n",
            findings.tally()
        );
    }
    page += &counted("remarks", "missed use", review.missed.iter().map(remark).collect());
    if review.is_pure {
        page += &format!("<p>A {}.</p>\n", what_is_left(review));
    }
    if let Some((script, is_proved)) = &review.script {
        let lines: Vec<String> = script.lines().map(html).collect();
        page += &format!(
            "<details open><summary>{}</summary><pre>{}</pre></details>\n",
            about_script(*is_proved),
            lines.join("\n")
        );
    }
    for diffs in review.diffs.chunk_by(|one, other| one.paths == other.paths) {
        let name = match &diffs[0].paths {
            [Some(before), Some(after)] if before != after => format!("{before} → {after}"),
            [Some(before), None] => format!("{before} (deleted)"),
            [None, Some(after)] => format!("{after} (new)"),
            [path, _] => path.clone().unwrap_or_default(),
        };
        let hunks: String = diffs.iter().map(hunks).collect();
        page += &format!(
            "<details class=\"residue\" open><summary>{}</summary><table><col class=\"number\"><col><col class=\"number\"><col>\n{hunks}</table></details>\n",
            html(name)
        );
    }
    page += &counted("remarks", "remark", review.remarks.iter().map(remark).collect());
    page += &counted("notes", "note", findings.notes.iter().map(html).collect());
    page + "</section>\n"
}

fn cells(row: Option<&Row>, side: usize) -> String {
    let Some((row, number)) = row.and_then(|row| Some((row, row.numbers[side]?))) else {
        return "<td class=\"none\"><td class=\"none\">".to_owned();
    };
    let (class, tag) =
        if row.sign() == ' ' { ("same", "span") } else { [("old", "del"), ("new", "ins")][side] };
    let piece = |(text, is_marked): &(String, bool)| {
        if *is_marked { format!("<{tag}>{}</{tag}>", html(text)) } else { html(text) }
    };
    format!(
        "<td class=\"number {class}\">{number}<td class=\"{class}\">{}",
        row.pieces.iter().map(piece).collect::<String>()
    )
}

/// Each run of removed lines stands beside the added ones that follow it.
fn hunks(diff: &Diff) -> String {
    let mut table = String::new();
    for hunk in &diff.hunks {
        table += &format!(
            "<tr><th colspan=\"4\">{}</tr>\n",
            if diff.title.is_empty() { "⋯".to_owned() } else { html(&diff.title) }
        );
        for run in hunk.chunk_by(|one, other| (one.sign() == ' ') == (other.sign() == ' ')) {
            let [old, new] =
                [0, 1].map(|side| run.iter().filter(|row| row.numbers[side].is_some()).collect::<Vec<_>>());
            for index in 0..old.len().max(new.len()) {
                table += &format!(
                    "<tr>{}{}</tr>\n",
                    cells(old.get(index).copied(), 0),
                    cells(new.get(index).copied(), 1)
                );
            }
        }
    }
    table
}
