//! The prover's judgements, for a terminal.

use owo_colors::Style;

use super::console::Palette;
use crate::chain::any_commits::Ruling;
use crate::chain::method::Method;
use crate::chain::verdict::Verdict;
use crate::prover::findings::Residue;
use crate::text;

pub fn render(rulings: &[Ruling], palette: Palette) -> String {
    let mut sections: Vec<String> = rulings.iter().map(|ruling| section(ruling, palette)).collect();
    if rulings.len() > 1 {
        let what = if rulings
            .iter()
            .all(|ruling| ruling.method == Method::Builtin && ruling.findings.refactorings.is_empty())
        {
            "pure moves"
        } else {
            "proved"
        };
        sections.push(format!(
            "{what}: {} of {} commits\n",
            rulings.iter().filter(|ruling| ruling.passed).count(),
            rulings.len()
        ));
    }
    sections.join("\n")
}

fn section(Ruling { commit, method, passed, findings, build, detail }: &Ruling, palette: Palette) -> String {
    let (sha, verdict) =
        (palette.paint(&commit.name(), Style::new().yellow()), palette.verdict(Verdict::of(*passed)));
    let mut lines: Vec<String> = findings.lines();
    match method {
        Method::ScriptedDiff => {
            lines.extend(passed.then(|| "its script makes exactly this commit".to_owned()))
        }
        _ => lines.push(findings.tally()),
    }
    lines.extend(
        findings
            .notes
            .iter()
            .map(|note| format!("{} {}", palette.paint("note:", Style::new().cyan()), text::line(note))),
    );
    if let Some(summary) = build.summary() {
        lines.push(format!("{summary}:"));
        lines.extend(build.settled.iter().flat_map(Residue::lines).map(|line| format!("  {line}")));
    }
    if !passed && *method == Method::Builtin {
        lines.push(palette.paint("residue:", Style::new().red()));
        lines.extend(findings.residue.iter().flat_map(Residue::lines).map(|line| format!("  {line}")));
    }
    lines.extend(detail.lines().map(str::to_owned));
    let body: String = lines.iter().map(|line| format!("  {line}\n")).collect();
    format!("{sha} {verdict} {}\n{body}", text::line(commit.subject()))
}
