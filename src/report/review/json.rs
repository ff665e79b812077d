//! A review as one JSON document.

use serde::Serialize;

use super::row_text;
use crate::git::ObjectId;
use crate::prover::findings::{Cause, ForcedEdit, Move, Refactoring, Residue};
use crate::report::json::document;
use crate::review::blocks::Block;
use crate::review::change::Extent;
use crate::review::diff::{self, Fate};
use crate::review::repeats::Substitution;
use crate::review::{LeftOut, Review};

#[derive(Serialize)]
struct Reviews<'a> {
    schema: &'static str,
    lines_to_read: usize,
    changed_lines: usize,
    commits: Vec<Change<'a>>,
}

#[derive(Serialize)]
struct Change<'a> {
    sha: ObjectId,
    subject: String,
    message: &'a str,
    extent: &'static str,
    since: Option<ObjectId>,
    messages: Vec<Message<'a>>,
    verdict: Option<&'static str>,
    pure: bool,
    lines_to_read: usize,
    folded_lines: usize,
    changed_lines: usize,
    left_out: &'a LeftOut,
    moves: &'a [Move],
    refactorings: &'a [Refactoring],
    forced: &'a [ForcedEdit],
    modes: &'a [String],
    substitutions: &'a [Substitution],
    blocks: &'a [Block],
    remarks: Vec<Remark<'a>>,
    notes: &'a [String],
    diffs: Vec<Diff<'a>>,
}

#[derive(Serialize)]
struct Message<'a> {
    sha: ObjectId,
    message: &'a str,
}

#[derive(Serialize)]
struct Remark<'a> {
    cause: Cause,
    may_break: &'static str,
    residue: Vec<&'a Residue>,
}

#[derive(Serialize)]
struct Diff<'a> {
    title: &'a str,
    before: Option<&'a str>,
    after: Option<&'a str>,
    hunks: Vec<Vec<Row>>,
}

#[derive(Serialize)]
struct Row {
    kind: &'static str,
    before: Option<usize>,
    after: Option<usize>,
    text: String,
}

fn diff<'a>(review: &Review, diff: &'a diff::Diff) -> Diff<'a> {
    let row = |row: &diff::Row| Row {
        kind: match row.fate {
            Fate::Same => "context",
            Fate::Removed => "removed",
            Fate::Added => "added",
            Fate::Repeated => "repeated",
            Fate::Block(_) => "block",
        },
        before: row.numbers[0],
        after: row.numbers[1],
        text: row_text(review, row),
    };
    let [before, after] = diff.paths.each_ref().map(Option::as_deref);
    Diff {
        title: &diff.title,
        before,
        after,
        hunks: diff.hunks.iter().map(|hunk| hunk.iter().map(row).collect()).collect(),
    }
}

fn change(review: &Review) -> Change<'_> {
    let (tip, findings) = (&review.change.tip, &review.findings);
    let (extent, since) = match review.change.extent {
        Extent::Commit { .. } => ("commit", None),
        Extent::Merge => ("merge", None),
        Extent::Squash(base) => ("squash", Some(base)),
        Extent::Since(previous) => ("previous", Some(previous)),
    };
    let remarks = review.remarks.iter();
    Change {
        sha: tip.id,
        subject: tip.subject(),
        message: &tip.message,
        extent,
        since,
        messages: review
            .change
            .commits
            .iter()
            .map(|own| Message { sha: own.id, message: &own.message })
            .collect(),
        verdict: review.verdict.map(|verdict| verdict.name()),
        pure: review.is_pure,
        lines_to_read: review.lines_to_read(),
        folded_lines: review.folded_lines,
        changed_lines: review.changed_lines,
        left_out: &review.left_out,
        moves: &findings.moves,
        refactorings: &findings.refactorings,
        forced: &findings.forced_edits,
        modes: &review.modes,
        substitutions: &review.substitutions,
        blocks: &review.blocks,
        remarks: remarks
            .map(|own| Remark {
                cause: own.cause,
                may_break: own.what_may_break(),
                residue: own.residue().collect(),
            })
            .collect(),
        notes: &findings.notes,
        diffs: review.diffs.iter().map(|own| diff(review, own)).collect(),
    }
}

pub fn render(reviews: &[Review]) -> String {
    document(&Reviews {
        schema: "verify-chain-review/v1",
        lines_to_read: reviews.iter().map(Review::lines_to_read).sum(),
        changed_lines: reviews.iter().map(|review| review.changed_lines).sum(),
        commits: reviews.iter().map(change).collect(),
    })
}
