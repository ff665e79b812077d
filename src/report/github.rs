//! GitHub Actions annotations.
//!
//! The runner obeys any line of the log that looks like a command, so other people's text
//! appears only inside one, escaped.

use itertools::Itertools;

use super::LeftToRead;
use crate::chain::verdict::{ChainResult, CommitResult, Verdict};
use crate::prover::findings::{Location, Side};
use crate::text;

/// The runner cuts a longer message.
const MOST_CHARACTERS: usize = 4096;

pub fn render(chain: &ChainResult, reading: &LeftToRead) -> String {
    let mut log = String::new();
    // A step keeps ten of each level, and a missing word says least.
    let is_only_unlabelled =
        |commit: &&CommitResult| matches!(commit.verdict(), Verdict::Unclassified | Verdict::AmbiguousKind);
    for commit in chain.commits.iter().sorted_by_key(is_only_unlabelled) {
        if commit.has_failed() {
            log += &annotation("error", commit.verdict().name(), commit, place(commit), &commit.detail);
        } else if commit.is_pending() {
            log += &annotation("warning", "not run", commit, None, &commit.detail);
        } else if commit.verdict() == Verdict::HumanReview {
            let message = [&commit.detail].into_iter().chain(reading.get(&commit.id)).join("; ");
            log += &annotation("notice", commit.verdict().name(), commit, None, &message);
        }
        for warning in &commit.warnings {
            log += &annotation("warning", warning.code, commit, None, &warning.message);
        }
    }
    log + &format!("chain verdict: {}\n", Verdict::of(chain.passed()).name())
}

/// Of the first residue that a diff has a line for. A line of the old side would mark another one.
fn place(commit: &CommitResult) -> Option<Location> {
    let residue = commit
        .findings
        .iter()
        .flat_map(|findings| &findings.residue)
        .filter(|own| !own.location.path.is_empty());
    let first = residue.min_by_key(|own| (own.side == Side::Before, own.location.line.is_none()))?;
    Some(Location {
        line: first.location.line.filter(|_| first.side == Side::After),
        ..first.location.clone()
    })
}

/// The prover gives its cause first, and a script last.
fn shortened(message: &str) -> String {
    const KEPT_AT_EACH_END: usize = MOST_CHARACTERS / 2 - 8;
    match message.len() > MOST_CHARACTERS {
        true => {
            let (head, tail) = (
                message.floor_char_boundary(KEPT_AT_EACH_END),
                message.ceil_char_boundary(message.len() - KEPT_AT_EACH_END),
            );
            format!("{}\n[…]\n{}", &message[..head], &message[tail..])
        }
        false => message.to_owned(),
    }
}

fn annotation(
    level: &str,
    label: &str,
    commit: &CommitResult,
    place: Option<Location>,
    message: &str,
) -> String {
    let property = |text: &str| data(&text::line(text)).replace(':', "%3A").replace(',', "%2C");
    let title = property(&format!("{} {label}: {}", commit.id.short(), commit.subject));
    let place = place.map(|own| format!(",file={},line={}", property(&own.path), own.line.unwrap_or(1)));
    format!("::{level} title={title}{}::{}\n", place.unwrap_or_default(), data(&shortened(message)))
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}
