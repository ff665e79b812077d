//! What a person must still read of each commit, as diffs.

pub mod diff;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

use crate::chain::accepted::Accepted;
use crate::chain::scripted;
use crate::chain::trial::Trial;
use crate::chain::verdict::Verdict;
use crate::chain::verify::classify;
use crate::chain::word::Kind;
use crate::error::Result;
use crate::git::{Commit, Repository};
use crate::prover::Prover;
use crate::prover::findings::{Findings, Residue, Side};
use crate::prover::reading::{COMMENTS, IMPORTS, Passage, Reading, Readings};
use crate::run::pool;
use crate::text;
use diff::Diff;

pub struct Review {
    pub commit: Commit,
    /// By its word and the built-in prover.
    pub verdict: Verdict,
    pub is_pure: bool,
    /// The script in its message, and whether that was seen to make the commit.
    pub script: Option<(String, bool)>,
    pub findings: Findings,
    /// The uses that a rename left behind, or may have.
    pub missed: Vec<Residue>,
    /// The residue that no diff shows.
    pub remarks: Vec<Residue>,
    pub diffs: Vec<Diff>,
    /// Lines added and removed in the commit's ordinary diff.
    pub changed_lines: usize,
}

impl Review {
    pub fn lines_to_read(&self) -> usize {
        self.diffs.iter().map(Diff::changed_lines).sum()
    }
}

pub fn of(
    repository: &Repository,
    commits: &[Commit],
    replays: &[Option<Trial>],
    accepted: Accepted,
    jobs: usize,
) -> Result<Vec<Review>> {
    let prover = Prover::new(repository, commits.len(), jobs);
    let read = pool::map(commits, jobs, |commit| {
        prover.read(commit).map(|readings| shortest(commit, accepted, readings))
    })?;
    let with_script = |(review, replayed): (Result<Review>, &Option<Trial>)| {
        let (review, is_proved) = (review?, replayed.as_ref().is_some_and(|trial| trial.failure.is_none()));
        let script = scripted::text_of(&review.commit).map(|text| (text, is_proved));
        let verdict =
            if is_proved && review.verdict == Verdict::Fail { Verdict::Pass } else { review.verdict };
        Ok(match is_proved {
            true => Review {
                script,
                verdict,
                findings: Findings::default(),
                missed: Vec::new(),
                remarks: Vec::new(),
                diffs: Vec::new(),
                ..review
            },
            false => Review { script, ..review },
        })
    };
    read.into_iter().zip(replays).map(with_script).collect()
}

/// One cause can leave the same residue in hundreds of places. It is said once, with the others.
fn grouped<'a>(residue: impl Iterator<Item = &'a Residue>) -> Vec<Residue> {
    static SUBJECT: LazyLock<Regex> =
        LazyLock::new(|| text::pattern(r"^(this [a-z ]+?|[a-z ]+ `[^`]*`) (may|had) "));
    let mut groups: BTreeMap<String, Vec<&Residue>> = BTreeMap::new();
    residue.for_each(|residue| {
        groups.entry(SUBJECT.replace(&residue.reason, "").into_owned()).or_default().push(residue)
    });
    let summary = |group: Vec<&Residue>| {
        let (first, others) = group.split_first()?;
        let places = text::some_of(others.iter().map(|other| other.location.to_string()));
        let reason = if others.is_empty() {
            first.reason.clone()
        } else {
            format!("{}; likewise at {places}", first.reason)
        };
        Some(Residue { reason, ..(*first).clone() })
    };
    let mut remarks: Vec<Residue> = groups.into_values().filter_map(summary).collect();
    remarks.sort();
    remarks
}

fn paths(passage: &Passage) -> [Option<&str>; 2] {
    passage.sides.each_ref().map(|side| side.as_ref().map(|excerpt| &*excerpt.path))
}

/// What only looks like a rename can make a diff longer.
fn shortest(commit: &Commit, accepted: Accepted, Readings { plain, renamed }: Readings) -> Review {
    let plain = review(commit, accepted, plain);
    match renamed.map(|reading| review(commit, accepted, reading)) {
        Some(renamed) if renamed.is_pure || renamed.lines_to_read() <= plain.lines_to_read() => {
            Review { changed_lines: plain.changed_lines, ..renamed }
        }
        _ => plain,
    }
}

fn review(
    commit: &Commit,
    accepted: Accepted,
    Reading { judgement, files, passages, refusals }: Reading,
) -> Review {
    let homes = [0, 1].map(|side| {
        files
            .iter()
            .enumerate()
            .filter_map(|(index, file)| Some((paths(file)[side]?, index)))
            .collect::<BTreeMap<_, _>>()
    });
    // For each file, the diffs of the passages that lie within it; then those between files.
    let (mut within, mut diffs) = (vec![Vec::new(); files.len()], Vec::new());
    let mut plain = [0, 1].map(|_| BTreeMap::<&str, Vec<std::ops::RangeInclusive<usize>>>::new());
    for passage in &passages {
        let Some(diff) = Diff::of(passage) else { continue };
        for (excerpt, plain) in
            passage.sides.iter().zip(&mut plain).filter_map(|(side, plain)| Some((side.as_ref()?, plain)))
        {
            let lines = excerpt
                .lines
                .first()
                .zip(excerpt.lines.last())
                .map_or(0..=0, |(first, last)| first.number..=last.number);
            // An import's residue is placed at the start of its statement, which need not be shown.
            plain.entry(&excerpt.path).or_default().push(if passage.title == IMPORTS {
                0..=*lines.end() + 3
            } else {
                lines
            });
        }
        match [0, 1].map(|side| paths(passage)[side].and_then(|path| homes[side].get(path))) {
            [Some(one), Some(other)] if one != other => diffs.push(diff),
            [Some(home), _] | [_, Some(home)] => within[*home].push(diff),
            _ => diffs.push(diff),
        }
    }
    let mut changed_lines = 0;
    for (file, mut parts) in files.iter().zip(within) {
        let whole = Diff::of(file);
        let length = whole.as_ref().map_or(0, Diff::changed_lines);
        changed_lines += length;
        // An ordinary diff is easier to read, if it is no longer.
        let hidden = parts.iter().map(Diff::changed_lines).sum::<usize>();
        let is_no_longer = |whole: &Diff| !parts.is_empty() && whole.lines_with_text() <= hidden;
        let is_prose = parts.iter().all(|part| part.title == COMMENTS);
        match whole.filter(is_no_longer) {
            Some(whole) if is_prose => diffs.push(Diff { title: COMMENTS.to_owned(), ..whole }),
            Some(whole) => diffs.push(whole),
            None => {
                parts
                    .iter_mut()
                    .for_each(|part| part.paths = paths(file).map(|path| path.map(str::to_owned)));
                diffs.extend(parts);
            }
        }
    }
    // Edits in place come first, since nothing announces them as a move or a new file does. Prose comes last.
    diffs.sort_by_cached_key(|diff| {
        (
            diff.title == COMMENTS,
            diff.paths[0] != diff.paths[1],
            diff.paths.iter().rev().flatten().cloned().collect::<Vec<_>>(),
            diff.first_line(),
        )
    });
    let is_shown = |residue: &Residue| {
        let ranges = plain[usize::from(residue.side == Side::After)].get(residue.location.path.as_str());
        residue.is_plain_in_a_diff
            && ranges.is_some_and(|ranges| {
                residue.location.line.is_none_or(|line| ranges.iter().any(|range| range.contains(&line)))
            })
    };
    let (declared, findings) = (classify(commit), judgement.findings().clone());
    let is_claimed = accepted.kinds_for(commit).is_ok_and(|kinds| kinds.union(findings.kinds()) == kinds);
    let (missed, others): (Vec<&Residue>, Vec<&Residue>) =
        findings.residue.iter().partition(|residue| residue.missed_by.is_some());
    Review {
        commit: commit.clone(),
        verdict: if declared.kind == Some(Kind::Mechanical) {
            Verdict::of(judgement.is_pure() && is_claimed)
        } else {
            declared.verdict
        },
        is_pure: judgement.is_pure(),
        script: None,
        missed: grouped(missed.into_iter()),
        remarks: grouped(others.into_iter().filter(|residue| !is_shown(residue)).chain(&refusals)),
        findings,
        changed_lines: changed_lines.max(diffs.iter().map(Diff::changed_lines).sum()),
        diffs,
    }
}
