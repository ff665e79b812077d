//! A chain for a terminal: a line for each commit, and then each explanation once.

use std::sync::LazyLock;

use itertools::Itertools;
use owo_colors::Style;
use regex::Regex;

use super::LeftToRead;
use super::console::{self, Palette};
use crate::chain::verdict::{ChainResult, CommitResult, Verdict};
use crate::text;

/// Of a script's output or a commit's residue. The saved report has more.
const MOST_QUOTED_LINES: usize = 12;

pub fn render(chain: &ChainResult, reading: &LeftToRead, palette: Palette) -> String {
    let widest = chain.commits.iter().map(|commit| commit.verdict().name().len()).max().unwrap_or(0);
    let row = |commit: &CommitResult| {
        let (sha, gap) = (
            palette.paint(&commit.id.short(), Style::new().yellow()),
            " ".repeat(widest - commit.verdict().name().len()),
        );
        let start = format!("{sha}  {}{gap}  ", palette.verdict(commit.verdict()));
        let proof = commit
            .findings
            .as_ref()
            .filter(|_| commit.verdict() == Verdict::Pass)
            .map(|findings| findings.tally());
        let aside = reading
            .get(&commit.id)
            .cloned()
            .or(proof)
            .map(|aside| format!(" {}", palette.paint(&format!("({aside})"), Style::new().dimmed())));
        let indent = " ".repeat(textwrap::core::display_width(&start));
        console::wrapped(&(text::line(&commit.subject) + &aside.unwrap_or_default()), &start, &indent)
    };
    let mut text: String = chain.commits.iter().map(row).collect();

    let said = chain
        .commits
        .iter()
        .flat_map(|commit| paragraphs(commit).into_iter().map(|paragraph| (paragraph, commit.id.short())));
    let said = said.collect_vec();
    let about = said.iter().cloned().into_group_map();
    for (shas, alike) in
        &said.iter().map(|(paragraph, _)| paragraph).unique().chunk_by(|paragraph| &about[*paragraph])
    {
        let heading = palette.paint(&text::some_of(shas.iter().unique().cloned()), Style::new().yellow());
        text += &format!("\n{}", console::wrapped(&format!("{heading}:"), "", ""));
        text.extend(alike.map(|paragraph| plain(paragraph)));
    }
    text + "\n" + &console::wrapped(&conclusion(chain, palette), "", "")
}

/// Markdown: why it fails, its warnings and its notes. A code block stays with what introduces it.
fn paragraphs(commit: &CommitResult) -> Vec<String> {
    let (mut found, mut fence) = (vec![String::new()], None);
    for line in commit.detail.lines().filter(|_| !commit.verdict().is_ok()) {
        if line.starts_with("```") && fence.is_none_or(|open| open == line) {
            if fence.is_none() && found.len() > 1 {
                found.pop_if(|last| last.is_empty());
            }
            fence = fence.xor(Some(line));
        }
        match found.last_mut().filter(|_| fence.is_some() || !line.is_empty()) {
            Some(last) => *last += &format!("{line}\n"),
            None => found.push(String::new()),
        }
    }
    let warnings = commit.warnings.iter().map(|own| format!("warning: {}: {}", own.code, own.message));
    let notes = commit.notes.iter().map(|note| format!("note: {note}"));
    found
        .into_iter()
        .filter(|own| !own.is_empty())
        .chain(warnings.filter(|_| commit.verdict().is_ok()))
        .chain(notes)
        .collect()
}

fn plain(markdown: &str) -> String {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| text::pattern(r"\\([|\\<\[\]&`*~])"));
    let mut lines = markdown.lines();
    let prose = lines.by_ref().take_while(|line| !line.starts_with("```"));
    let prose: String =
        prose.map(|line| console::wrapped(&ESCAPE.replace_all(line, "$1"), "  ", "  ")).collect();
    let mut quoted = lines.collect_vec();
    quoted.pop();
    // The first residue and the last output say most.
    if quoted.len() > MOST_QUOTED_LINES {
        quoted.splice(MOST_QUOTED_LINES / 2..quoted.len() - MOST_QUOTED_LINES / 2, ["…"]);
    }
    prose + &quoted.iter().map(|line| console::wrapped(line, "    ", "      ")).collect::<String>()
}

fn conclusion(chain: &ChainResult, palette: Palette) -> String {
    let count = |wanted: Verdict| chain.commits.iter().filter(|commit| commit.verdict() == wanted).count();
    let (verdict, all) =
        (palette.verdict(Verdict::of(chain.passed())), text::count(chain.commits.len(), "commit"));
    match (chain.failures().count(), count(Verdict::HumanReview)) {
        (0, 0) => format!("{verdict}: {all}, all proved."),
        (0, left) => format!(
            "{verdict}: {} of {all} proved. To read the other {left}, run `git verify-chain review`.",
            count(Verdict::Pass)
        ),
        (failed, _) => format!("{verdict}: {failed} of {all} must be mended."),
    }
}
