//! How far samples agree.

use std::cmp::Reverse;

use serde::Serialize;

use super::sample::Sample;

pub const FORMULAS: [(&str, &str); 7] = [
    ("convergence", "largest group / samples that have a value; null if none has"),
    ("coverage", "samples that have a value / runs requested"),
    ("verdict", "PASS or FAIL, for each sample that is no error"),
    ("root_cause", "the kind of failure, for each FAIL"),
    (
        "transcript",
        "SHA-256 of both streams, with temporary paths, throwaway branch names and durations normalised",
    ),
    ("stable", "every run completed, and every metric that has a value has convergence 1"),
    ("reproduced", "stable, and the verdict is PASS"),
];

#[derive(Serialize)]
pub struct Group {
    pub value: String,
    pub count: usize,
    pub runs: Vec<usize>,
}

#[derive(Serialize)]
pub struct Metric {
    pub convergence: Option<f64>,
    pub coverage: f64,
    /// The largest first.
    pub groups: Vec<Group>,
}

impl Metric {
    fn of<'s>(samples: &'s [Sample], value: impl Fn(&'s Sample) -> Option<&'s str>) -> Self {
        let mut groups: Vec<Group> = Vec::new();
        for (run, value) in samples.iter().filter_map(|sample| Some((sample.run, value(sample)?))) {
            match groups.iter_mut().find(|group| group.value == value) {
                Some(group) => group.runs.push(run),
                None => groups.push(Group { value: value.to_owned(), count: 0, runs: vec![run] }),
            }
        }
        groups.iter_mut().for_each(|group| group.count = group.runs.len());
        groups.sort_by_key(|group| Reverse(group.count));
        let valued = groups.iter().map(|group| group.count).sum::<usize>() as f64;
        Self {
            convergence: groups.first().map(|largest| largest.count as f64 / valued),
            coverage: valued / samples.len() as f64,
            groups,
        }
    }
}

#[derive(Serialize)]
pub struct Measures {
    pub verdict: Metric,
    pub root_cause: Metric,
    pub transcript: Metric,
    pub stable: bool,
    pub reproduced: bool,
}

impl Measures {
    pub fn of(samples: &[Sample]) -> Self {
        let verdict = Metric::of(samples, |sample| sample.verdict);
        let root_cause = Metric::of(samples, |sample| sample.root_cause.as_deref());
        let transcript = Metric::of(samples, |sample| sample.transcript.as_deref());
        let stable = samples.iter().all(|sample| sample.verdict.is_some())
            && [&verdict, &root_cause, &transcript].iter().all(|metric| metric.groups.len() <= 1);
        let reproduced = stable && verdict.groups.first().is_some_and(|group| group.value == "PASS");
        Self { verdict, root_cause, transcript, stable, reproduced }
    }
}
