//! A review in each format, and the wording that they share.

pub mod html;
pub mod json;
pub mod markdown;
pub mod terminal;

use itertools::Itertools;

use crate::git::Commit;
use crate::prover::findings::{Cause, Findings, ForcedEdit, Move, Refactoring, Residue};
use crate::review::Review;
use crate::review::blocks::Block;
use crate::review::change::Extent;
use crate::review::comparison::{OLD, SIDES};
use crate::review::diff::{Diff, Fate, Row};
use crate::review::remarks::Remark;
use crate::review::repeats::{Departure, Substitution};
use crate::text::{self, count, grouped};

/// Of the departures from a substitution, the groups of a remark, and a folder's moved files. The page and the JSON have all.
const MOST_LISTED: usize = 8;

/// "read 41 of 3,208 changed lines".
pub fn saving(reviews: &[Review]) -> String {
    let total = |of: fn(&Review) -> usize| Some(reviews.iter().map(of).sum::<usize>()).filter(|sum| *sum > 0);
    let [read, changed] =
        [Review::lines_to_read, |own: &Review| own.changed_lines].map(|of| grouped(total(of).unwrap_or(0)));
    let remarks = total(|own| own.remarks.len()).map(|sum| format!(", and {}", count(sum, "remark")));
    let folded = total(|own| own.folded_lines)
        .map(|sum| format!("; {} more repeat or moved, and are not proved", grouped(sum)));
    let left_out = total(|own| own.left_out.files).map(|files| {
        let lines = count(total(|own| own.left_out.lines).unwrap_or(0), "line");
        let residue = total(|own| own.left_out.residue).map(|sum| format!(" and {}", count(sum, "finding")));
        format!("; left out: {}, with {lines}{} to read", count(files, "file"), residue.unwrap_or_default())
    });
    format!(
        "read {read} of {changed} changed lines{}",
        [remarks, folded, left_out].into_iter().flatten().join("")
    )
}

/// Inert lines: each refactoring and each move, with one for all the files that go from a folder to another unedited.
fn proved_lines(findings: &Findings) -> Vec<String> {
    fn route(own: &Move) -> Option<[&str; 2]> {
        let [from, to] =
            [&own.from, &own.to].map(|place| place.path.rsplit_once('/').unwrap_or((".", &place.path)));
        (own.to.line.is_none() && !own.edited && from.1 == to.1).then_some([from.0, to.0])
    }
    let mut counts = findings.moves.iter().filter_map(route).counts();
    counts.retain(|_, files| *files > MOST_LISTED);
    let line = |own: &Move| match route(own).and_then(|route| counts.get_key_value(&route)) {
        Some(([from, to], files)) => text::line(format!("moved {}: {from}/ -> {to}/", count(*files, "file"))),
        None => own.line(),
    };
    findings
        .refactorings
        .iter()
        .map(Refactoring::line)
        .chain(findings.moves.iter().map(line).unique())
        .collect()
}

/// Someone else's text, not yet inert.
fn title(review: &Review) -> String {
    let change = &review.change;
    match change.extent {
        Extent::Commit { .. } | Extent::Merge => change.tip.subject(),
        Extent::Squash(base) => {
            format!("{} since {}, as one change", count(change.commits.len(), "commit"), base.short())
        }
        Extent::Since(previous) => format!("what is new since {}", previous.short()),
    }
}

/// Inert lines: the message after its subject, or each message of several commits.
fn message(review: &Review) -> Vec<String> {
    let body = |commit: &Commit| {
        let lines = commit.message.lines().map(str::trim_end).skip_while(|line| line.is_empty());
        let rest = lines.skip_while(|line| !line.is_empty()).join("\n");
        rest.trim_matches('\n').lines().map(|line| text::visible(line.as_bytes())).collect_vec()
    };
    let whole = |commit: &Commit| {
        let heading = text::line(format!("{} {}", commit.id.short(), commit.subject()));
        [heading].into_iter().chain(body(commit).into_iter().map(|line| format!("    {line}")))
    };
    match review.change.extent {
        Extent::Commit { .. } | Extent::Merge => body(&review.change.tip),
        Extent::Squash(_) | Extent::Since(_) => review.change.commits.iter().flat_map(whole).collect(),
    }
}

/// What it is compared with or what is left of it, where that needs saying.
fn status(review: &Review) -> Option<&'static str> {
    let change = &review.change;
    let is_same = change.trees[0] == change.trees[1];
    Some(match change.extent {
        Extent::Merge if is_same && !change.has_conflicts => {
            "the same as git's own merge: nothing to read. The range `MERGE^..MERGE` has what it brings in"
        }
        Extent::Merge if is_same => "a merge that leaves its conflicts as git did: look for their markers",
        Extent::Merge => "a merge: this is how it differs from git's own, conflict markers included",
        Extent::Squash(_) | Extent::Since(_) if is_same => "no file differs: nothing to read",
        Extent::Since(_) if change.has_conflicts => {
            "the earlier tip conflicts with the new base, so the old side has conflict markers"
        }
        Extent::Commit { is_replayed: true } => {
            "a scripted diff: its script makes exactly the commit, so read only that"
        }
        Extent::Commit { .. } if change.tip.parents.len() > 2 => {
            "an octopus merge: this is all that its first parent lacks"
        }
        _ if review.script.is_some() => {
            "a scripted diff, which its script has not been seen to make (--scripted-diff runs it)"
        }
        _ if !review.is_pure => return None,
        _ => match (review.findings.refactorings.is_empty(), review.diffs.is_empty()) {
            (true, true) => "a pure move: nothing to read",
            (true, false) => "a pure move: only what it newly says is left to read",
            (false, true) => "a pure refactoring: nothing to read",
            (false, false) => "a pure refactoring: only its comments are left to read",
        },
    })
}

fn forced_edits(review: &Review) -> Vec<String> {
    review.findings.forced_edits.iter().map(ForcedEdit::line).dedup().collect()
}

/// Inert text.
fn about_substitution(own: &Substitution) -> String {
    const MOST_CHARACTERS: usize = 100;
    let [from, to] = [&own.from, &own.to].map(|text| match text.char_indices().nth(MOST_CHARACTERS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.clone(),
    });
    let what = match (from.is_empty(), to.is_empty()) {
        (true, _) => format!("`{to}` is added"),
        (_, true) => format!("`{from}` is removed"),
        _ => format!("`{from}` -> `{to}`"),
    };
    let files = own.places.iter().map(|place| place.path.clone()).unique().collect_vec();
    let files = if let [only] = files.as_slice() { only.clone() } else { count(files.len(), "file") };
    let example = own.places.first().map(ToString::to_string).unwrap_or_default();
    text::line(format!("{what}, {} times in {files}, as at {example}", grouped(own.places.len())))
}

/// Inert lines: what it is, and then the lines that it passed over.
fn substitution_lines(own: &Substitution) -> Vec<String> {
    let listed = |line: &Departure| text::line(format!("    but not at {}: {}", line.location, line.text));
    // Where most keep the old text, that is no oversight.
    let departures = match own.departures.len() {
        many if many > MOST_LISTED.max(own.places.len()) => {
            vec![format!("    and {} other lines of those files keep `{}`", grouped(many), own.from)]
        }
        _ => own.departures.iter().map(listed).collect(),
    };
    [about_substitution(own)].into_iter().chain(departures).collect()
}

/// Inert text, for the row that stands for a block on one side.
fn about_block(Block { from, to, lines, indentation }: &Block, side: usize) -> String {
    let place = if side == OLD { format!("to {to}") } else { format!("from {from}") };
    let shift = match indentation {
        0 => String::new(),
        1.. => format!(", indented by {indentation}"),
        _ => format!(", indented by {} less", -indentation),
    };
    text::line(format!("{} moved {place}{shift} (not proved)", count(*lines, "line")))
}

fn label_of(remark: &Remark) -> &'static str {
    if remark.cause == Cause::MissedUse { "missed:" } else { "remark:" }
}

/// Inert lines: one example of each group with its other places, and last what may break.
fn remark_lines(remark: &Remark) -> Vec<String> {
    let group = |group: &Vec<Residue>| {
        let others = group.iter().skip(1).map(|other| other.location.to_string()).unique().collect_vec();
        let likewise =
            (!others.is_empty()).then(|| text::line(format!("    likewise at {}", text::some_of(others))));
        group.first().into_iter().flat_map(Residue::lines).chain(likewise).collect_vec()
    };
    let more: usize = remark.groups.iter().skip(MOST_LISTED).map(Vec::len).sum();
    let more = (more > 0).then(|| format!("and {more} more, which --html and --format json list"));
    let listed = remark.groups.iter().take(MOST_LISTED).flat_map(group);
    listed.chain(more).chain([format!("so {}", remark.what_may_break())]).collect()
}

/// Inert text: the first of some notes that are alike.
fn note_line(notes: &[String]) -> String {
    let more =
        if notes.len() > 1 { format!(" (and {} more like it)", notes.len() - 1) } else { String::new() };
    text::line(format!("{}{more}", notes.first().map_or("", String::as_str)))
}

/// Someone else's text, not yet inert.
fn file_name([before, after]: &[Option<String>; 2]) -> String {
    match (before, after) {
        (Some(before), Some(after)) if before != after => format!("{before} → {after}"),
        (Some(before), None) => format!("{before} (deleted)"),
        (None, Some(after)) => format!("{after} (new)"),
        _ => after.clone().unwrap_or_default(),
    }
}

fn hunk_heading(diff: &Diff, hunk: &[Row]) -> String {
    let [old, new] = SIDES.map(|side| {
        let numbers = || hunk.iter().filter_map(|row| row.numbers[side]);
        format!("{},{}", numbers().next().unwrap_or(0), numbers().count())
    });
    format!("@@ -{old} +{new} @@ {}", text::line(&diff.title)).trim_end().to_owned()
}

/// Inert text, without its sign.
fn row_text(review: &Review, row: &Row) -> String {
    match row.fate {
        Fate::Block(number) => review
            .blocks
            .get(number)
            .map(|own| format!(" ⋮ {}", about_block(own, row.side())))
            .unwrap_or_default(),
        _ => row.text(),
    }
}
