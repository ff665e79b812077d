//! The prover's judgements, for a terminal.

use owo_colors::Style;

use super::console::Palette;
use crate::chain::verdict::Verdict;
use crate::git::Commit;
use crate::prover::Judgement;
use crate::prover::findings::{Move, Residue};
use crate::text;

pub fn render(judged: &[(Commit, Judgement)], palette: Palette) -> String {
    let mut sections: Vec<String> =
        judged.iter().map(|(commit, judgement)| section(commit, judgement, palette)).collect();
    if judged.len() > 1 {
        let pure = judged.iter().filter(|(_, judgement)| judgement.is_pure()).count();
        sections.push(format!("pure moves: {pure} of {} commits\n", judged.len()));
    }
    sections.join("\n")
}

fn section(commit: &Commit, judgement: &Judgement, palette: Palette) -> String {
    let findings = judgement.findings();
    let (sha, verdict) = (
        palette.paint(&commit.id.short(), Style::new().yellow()),
        palette.verdict(Verdict::of(judgement.is_pure())),
    );
    let mut lines: Vec<String> = findings.moves.iter().map(Move::line).collect();
    lines.push(findings.tally());
    lines.extend(
        findings
            .notes
            .iter()
            .map(|note| format!("{} {}", palette.paint("note:", Style::new().cyan()), text::line(note))),
    );
    if !judgement.is_pure() {
        lines.push(palette.paint("residue:", Style::new().red()));
        lines.extend(findings.residue.iter().flat_map(Residue::lines).map(|line| format!("  {line}")));
    }
    let body: String = lines.iter().map(|line| format!("  {line}\n")).collect();
    format!("{sha} {verdict} {}\n{body}", text::line(commit.subject()))
}
