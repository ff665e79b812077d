//! What a person must still read of each change: everything that someone wrote, once.

mod alignment;
pub mod blocks;
pub mod change;
pub mod comparison;
pub mod diff;
pub mod remarks;
pub mod repeats;
mod selection;

use std::collections::HashSet;

use itertools::Itertools;
use serde::Serialize;

use crate::chain::judge::classify::classify;
use crate::chain::message::accepted::Accepted;
use crate::chain::message::scripted_diff;
use crate::chain::message::word::Kind;
use crate::chain::verdict::Verdict;
use crate::error::Result;
use crate::git::{Entry, Mode, Pathspec, Repository, Statistics};
use crate::prover::Prover;
use crate::prover::findings::{Findings, Location, Move, Residue};
use crate::prover::kinds::RefactoringKind;
use crate::prover::reading::{Reading, Readings};
use crate::run::pool;
use crate::text;
use blocks::Block;
use change::{Change, Extent};
use comparison::Comparison;
use diff::Diff;
use remarks::Remark;
use repeats::Substitution;
use selection::Selection;

pub struct Options {
    pub accepted: Accepted,
    pub paths: Pathspec,
    pub jobs: usize,
    /// Without it only the count of lines is sure, and that comes far sooner.
    pub finds_remarks: bool,
}

pub struct Review {
    pub change: Change,
    /// By its word and the built-in prover. Several commits taken as one have none.
    pub verdict: Option<Verdict>,
    pub is_pure: bool,
    /// The script in its message.
    pub script: Option<String>,
    pub findings: Findings,
    /// Inert text: each file that is new, or has a new mode, and is no plain file.
    pub modes: Vec<String>,
    pub substitutions: Vec<Substitution>,
    pub blocks: Vec<Block>,
    pub remarks: Vec<Remark>,
    pub diffs: Vec<Diff>,
    /// Lines added and removed in the ordinary diff.
    pub changed_lines: usize,
    /// Those that a substitution's example or a block stands for.
    pub folded_lines: usize,
    pub left_out: LeftOut,
}

/// What is outside the paths that were asked for.
#[derive(Default, Serialize)]
pub struct LeftOut {
    pub files: usize,
    /// Of those that are not proved.
    pub lines: usize,
    pub residue: usize,
}

impl Review {
    pub fn lines_to_read(&self) -> usize {
        self.diffs.iter().map(Diff::lines_to_read).sum()
    }

    /// The diffs of each file, or of each pair of files.
    pub fn files(&self) -> impl Iterator<Item = &[Diff]> {
        self.diffs.chunk_by(|one, next| one.paths == next.paths)
    }
}

pub fn of(repository: &Repository, changes: &[Change], options: &Options) -> Result<Vec<Review>> {
    let prover = Prover::new(repository, changes.len(), options.jobs);
    let statistics = repository.statistics(&changes.iter().map(|change| change.trees).collect_vec())?;
    let tasks = changes.iter().zip(&statistics).collect_vec();
    let reviewer = Reviewer { repository, prover: &prover, options };
    pool::map(&tasks, options.jobs, |(change, statistics)| reviewer.review(change, statistics.as_ref()))?
        .into_iter()
        .collect()
}

struct Reviewer<'a> {
    repository: &'a Repository,
    prover: &'a Prover<'a>,
    options: &'a Options,
}

impl Reviewer<'_> {
    fn review(&self, change: &Change, statistics: Option<&Statistics>) -> Result<Review> {
        let is_replayed = change.extent == Extent::Commit { is_replayed: true };
        let Readings { plain, renamed } = match change.is_provable() && !is_replayed {
            true => self.prover.read_trees(change.trees)?,
            false => self.prover.read_whole(change.trees)?,
        };
        let plain = if is_replayed { plain.into_proved() } else { plain };
        let entries = self.prover.changed_entries(change.trees)?;
        let entries = entries.iter().map(|(path, entries)| (&**path, *entries)).collect_vec();
        let select = |own: &Reading| selection::select(own.files.clone(), &own.passages, statistics);
        let ordinary = select(&plain);
        // What only looks like a rename can make a diff longer.
        let is_shorter = |own: &Reading| own.judgement.is_pure() || select(own).length() <= ordinary.length();
        let mut reading = renamed.filter(is_shorter).unwrap_or(plain);
        // Only a removal that turns out not to hold adds to the lines.
        let kinds = reading.judgement.findings().kinds();
        let may_grow = kinds.has(RefactoringKind::DeadCode) || kinds.has(RefactoringKind::Extract);
        if change.is_provable() && !is_replayed && (self.options.finds_remarks || may_grow) {
            reading = self.prover.complete(change.trees, reading)?;
        }
        let (shortest, changed_lines) =
            (self.of_reading(change, reading, statistics, &entries), ordinary.changed_lines);
        let modes = entries.iter().filter(|(path, _)| self.options.paths.matches(path) && !is_replayed);
        let modes =
            modes.filter_map(|(path, entries)| self.new_mode(path, *entries, &shortest.findings)).collect();
        Ok(Review { changed_lines, modes, ..shortest })
    }

    fn new_mode(
        &self,
        path: &str,
        [before, after]: [Option<Entry>; 2],
        findings: &Findings,
    ) -> Option<String> {
        let was_moved =
            findings.moves.iter().any(|own| own.to.line.is_none() && own.to.path == path && own.verbatim);
        let after = after.filter(|_| before.is_none() && !was_moved)?;
        Some(text::line(match after.mode {
            Mode::Executable => format!("new executable (100755): {path}"),
            Mode::Symlink => {
                let target = self.repository.blob(after.id, usize::MAX).ok().flatten().unwrap_or_default();
                format!("new symbolic link: {path} -> {}", text::visible(&target))
            }
            Mode::Submodule => format!("new submodule: {path} at {}", after.id),
            Mode::File | Mode::Folder => return None,
        }))
    }

    fn of_reading(
        &self,
        change: &Change,
        Reading { judgement, files, passages, refusals, .. }: Reading,
        statistics: Option<&Statistics>,
        entries: &[(&str, [Option<Entry>; 2])],
    ) -> Review {
        let paths = &self.options.paths;
        let Selection { comparisons, changed_lines } = selection::select(files, &passages, statistics);
        let (mut comparisons, omitted): (Vec<_>, Vec<_>) = comparisons
            .into_iter()
            .partition(|own| own.paths.iter().flatten().any(|path| paths.matches(path)));
        let unproved: usize = comparisons.iter().map(Comparison::lines_to_read).sum();
        let blocks = blocks::fold(&mut comparisons);
        let substitutions = repeats::fold(&mut comparisons);
        let diffs = comparisons.iter().filter_map(Diff::of).collect_vec();

        let is_plain = selection::is_plain_in(&passages);
        let unshown =
            judgement.findings().residue.iter().filter(|own| own.missed_by.is_some() || !is_plain(own));
        let (residue, omitted_residue): (Vec<Residue>, Vec<Residue>) =
            unshown.cloned().chain(refusals).partition(|own| is_within(paths, &own.location));
        let is_a_commit = matches!(change.extent, Extent::Commit { .. });
        Review {
            change: change.clone(),
            verdict: self.verdict(change, judgement.findings()),
            is_pure: change.is_provable()
                && judgement.is_pure()
                && change.extent != Extent::Commit { is_replayed: true },
            script: scripted_diff::text_of(&change.tip).filter(|_| is_a_commit),
            findings: narrowed(judgement.findings().clone(), paths),
            modes: Vec::new(),
            substitutions,
            blocks,
            remarks: remarks::of(residue.into_iter()),
            changed_lines,
            folded_lines: unproved - diffs.iter().map(Diff::lines_to_read).sum::<usize>(),
            diffs,
            left_out: LeftOut {
                files: entries.iter().filter(|(path, _)| !paths.matches(path)).count(),
                lines: omitted.iter().map(Comparison::lines_to_read).sum(),
                residue: omitted_residue.len(),
            },
        }
    }

    fn verdict(&self, change: &Change, findings: &Findings) -> Option<Verdict> {
        let (commit, declared) = (&change.tip, classify(&change.tip));
        let is_claimed =
            || self.options.accepted.kinds_for(commit).is_ok_and(|own| own.union(findings.kinds()) == own);
        Some(match change.extent {
            Extent::Squash(_) | Extent::Since(_) => return None,
            Extent::Commit { .. } if commit.is_uncommitted => return None,
            Extent::Merge if change.trees[0] == change.trees[1] && !change.has_conflicts => Verdict::Pass,
            Extent::Merge => Verdict::HumanReview,
            Extent::Commit { .. } if declared.kind != Some(Kind::Mechanical) => declared.verdict(),
            Extent::Commit { is_replayed } => Verdict::of(
                is_replayed || (findings.residue.is_empty() && is_claimed() && commit.parents.len() == 1),
            ),
        })
    }
}

fn is_within(paths: &Pathspec, location: &Location) -> bool {
    location.path.is_empty() || paths.matches(&location.path)
}

fn narrowed(mut findings: Findings, paths: &Pathspec) -> Findings {
    let route = |own: &Move| [&own.from, &own.to].map(|place| place.path.clone());
    let of_files: HashSet<_> = findings.moves.iter().filter(|own| own.to.line.is_none()).map(route).collect();
    findings.moves.retain(|own| {
        let goes_with_its_file = own.to.line.is_some() && of_files.contains(&route(own));
        own.from != own.to
            && !goes_with_its_file
            && (is_within(paths, &own.from) || is_within(paths, &own.to))
    });
    // A rename explains lines in any file.
    findings.refactorings.retain(|own| !own.to.is_empty() || is_within(paths, &own.location));
    findings.forced_edits.retain(|own| is_within(paths, &own.location));
    findings.forced_edits.sort();
    findings
}
