//! A study, for a terminal and as JSON.

use owo_colors::Style;
use serde_json::{Map, Value, json};

use super::console::Palette;
use super::json::document;
use crate::study::metrics::{FORMULAS, Metric};
use crate::study::{Studied, Study};
use crate::text;

pub fn json(study: &Study, date: &str) -> String {
    document(&json!({
        "schema": "reproducibility-study/v1",
        "tool": env!("CARGO_PKG_NAME"),
        "version": env!("CARGO_PKG_VERSION"),
        "date": date,
        "runs": study.runs,
        "variants": study.variants.iter().map(|name| name.to_string_lossy()).collect::<Vec<_>>(),
        "formulas": FORMULAS.into_iter().map(|(name, formula)| (name.to_owned(), Value::from(formula))).collect::<Map<_, _>>(),
        "commits": study.commits,
    }))
}

pub fn render(study: &Study, palette: Palette) -> String {
    let rows: String = study.commits.iter().map(|studied| row(studied, palette)).collect();
    let count = |test: fn(&Studied) -> bool| study.commits.iter().filter(|studied| test(studied)).count();
    format!(
        "commit     method         completed  verdict  cause  transcript  result\n{rows}\n{} stable and {} reproduced, of {} in {} runs each\n",
        count(|studied| studied.measures.stable),
        count(|studied| studied.measures.reproduced),
        study.commits.len(),
        study.runs
    )
}

fn row(studied: &Studied, palette: Palette) -> String {
    let (measures, runs) = (&studied.measures, studied.samples.len());
    let metrics = [
        ("verdict", &measures.verdict),
        ("cause", &measures.root_cause),
        ("transcript", &measures.transcript),
    ];
    let diverges = |metric: &Metric| metric.groups.len() > 1;
    let (result, style) = match (measures.reproduced, measures.stable) {
        (true, _) => ("reproduced", Style::new().green()),
        (_, true) => ("stable FAIL", Style::new().yellow()),
        _ if metrics.iter().any(|(_, metric)| diverges(metric)) => ("diverges", Style::new().red()),
        _ => ("incomplete", Style::new().red()),
    };
    let [verdict, cause, transcript] = metrics.map(|(_, metric)| {
        metric.convergence.map_or("-".to_owned(), |share| format!("{:.0}%", share * 100.0))
    });
    let mut lines = vec![format!(
        "{}  {:13}  {:>9}  {verdict:>7}  {cause:>5}  {transcript:>10}  {}  {}",
        studied.sha.short(),
        studied.method,
        format!("{}/{runs}", runs - studied.errors.len()),
        palette.paint(&format!("{result:11}"), style),
        text::line(&studied.subject)
    )];
    for (name, metric) in metrics.into_iter().filter(|(_, metric)| diverges(metric)) {
        for group in &metric.groups {
            let (runs, width) = (
                group.runs.iter().map(usize::to_string).collect::<Vec<_>>(),
                if name == "transcript" { 12 } else { 200 },
            );
            lines.push(text::line(format!("    {name} {:.width$}: run {}", group.value, runs.join(", "))));
        }
    }
    lines.extend(first_difference(studied));
    lines.extend(studied.errors.iter().map(|error| format!("    error in {}", text::line(error))));
    lines.join("\n") + "\n"
}

/// Between the two largest groups of transcripts.
fn first_difference(studied: &Studied) -> Vec<String> {
    let [one, other, ..] = &studied.measures.transcript.groups[..] else { return Vec::new() };
    let samples = [one, other].map(|group| &studied.samples[group.runs[0] - 1]);
    let length = samples[0].lines.len().max(samples[1].lines.len());
    let Some(index) = (0..length).find(|index| samples[0].lines.get(*index) != samples[1].lines.get(*index))
    else {
        return vec!["    they differ only past what was kept, or in which stream a line went to".to_owned()];
    };
    let shown = samples.map(|sample| {
        text::line(format!(
            "      run {}: {}",
            sample.run,
            sample.lines.get(index).map_or("(no more output)", String::as_str)
        ))
    });
    [format!("    first difference, at line {}:", index + 1)].into_iter().chain(shown).collect()
}
