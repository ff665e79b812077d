//! A review for a pull request's comment or a job's summary. Other people's text is all in code.

use itertools::Itertools;

use super::{
    file_name, forced_edits, hunk_heading, message, note_line, proved_lines, remark_lines, row_text, saving,
    status, substitution_lines, title,
};
use crate::review::diff::Diff;
use crate::review::{Review, remarks};
use crate::text::{self, code_block, count};

pub fn render(reviews: &[Review], lists_forced: bool) -> String {
    let sections = reviews.iter().flat_map(|review| section(review, lists_forced));
    [format!("## Review: {}", saving(reviews))].into_iter().chain(sections).join("\n\n") + "\n"
}

/// `summary` is HTML, and `lines` are inert.
fn folded(summary: &str, is_open: bool, language: &str, lines: &[String]) -> Option<String> {
    let (open, block) = (if is_open { " open" } else { "" }, code_block(language, &lines.join("\n")));
    (!lines.is_empty())
        .then(|| format!("<details{open}><summary>{summary}</summary>\n\n{block}\n\n</details>"))
}

fn section(review: &Review, lists_forced: bool) -> Vec<String> {
    let findings = &review.findings;
    let verdict = review.verdict.map(|verdict| format!("{} ", verdict.name())).unwrap_or_default();
    let heading = format!("### {} {verdict}{}", review.change.tip.name(), text::code(title(review)));
    let remarks = review.remarks.iter().map(|own| {
        let mut lines = remark_lines(own);
        lines.pop();
        folded(&format!("<b>Remark:</b> {}", own.what_may_break()), true, "text", &lines)
    });
    let repeated = review.substitutions.iter().flat_map(substitution_lines).collect_vec();
    let forced = if lists_forced { forced_edits(review) } else { Vec::new() };
    let notes = remarks::of_notes(&findings.notes).iter().map(|alike| note_line(alike)).collect_vec();
    let first = [
        Some(heading),
        status(review).map(|status| format!("_{status}_")),
        folded("Message", true, "text", &message(review)),
    ];
    let lists = [
        folded(&findings.tally(), !findings.refactorings.is_empty(), "text", &proved_lines(findings)),
        folded("Forced edits", false, "text", &forced),
        folded("New files that are not plain", true, "text", &review.modes),
        folded("Repeated changes, which are not proved", true, "text", &repeated),
    ];
    let files = review.files().map(|diffs| file(review, diffs));
    let last = folded(&count(notes.len(), "note"), false, "text", &notes);
    first.into_iter().chain(remarks).chain(lists).chain(files).chain([last]).flatten().collect()
}

fn file(review: &Review, diffs: &[Diff]) -> Option<String> {
    let hunks = diffs.iter().flat_map(|diff| diff.hunks.iter().map(move |hunk| (diff, hunk)));
    let lines = hunks.flat_map(|(diff, hunk)| {
        let rows = hunk.iter().map(|row| format!("{}{}", row.sign(), row_text(review, row)));
        [hunk_heading(diff, hunk)].into_iter().chain(rows)
    });
    let to_read = count(diffs.iter().map(Diff::lines_to_read).sum(), "line");
    let summary = format!("<code>{}</code>: {to_read}", text::html(file_name(&diffs.first()?.paths)));
    folded(&summary, true, "diff", &lines.collect_vec())
}
