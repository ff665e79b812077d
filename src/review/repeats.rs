//! Folds a change that repeats into one example. None of this is proved: it only compares text.

use std::collections::{BTreeMap, HashSet};

use bstr::ByteSlice;
use itertools::Itertools;
use serde::Serialize;

use super::alignment::{self, Edit, is_a_name};
use super::comparison::{Comparison, Fold, NEW, OLD, Run, SIDES, words};
use crate::prover::findings::Location;
use crate::text;

/// Fewer are as quick to read one by one.
const LEAST_REPEATS: usize = 3;

#[derive(Serialize)]
pub struct Substitution {
    /// Inert text. Either may be empty, or be whole lines.
    pub from: String,
    pub to: String,
    /// The first is the example that is shown.
    pub places: Vec<Location>,
    /// The lines of the same files that still have the old text, and that are not shown otherwise.
    pub departures: Vec<Departure>,
}

#[derive(Serialize)]
pub struct Departure {
    #[serde(flatten)]
    pub location: Location,
    pub text: String,
}

/// Some lines of a comparison, and the edits that are all that happens to them.
struct Instance<'c> {
    comparison: usize,
    run: Run,
    edits: Vec<Edit<'c>>,
}

/// First the lines that were edited, and then the runs that are the same as a whole.
pub fn fold(comparisons: &mut [Comparison]) -> Vec<Substitution> {
    let mut found = Vec::new();
    for instances_in in [edited_lines, whole_runs] {
        let instances =
            comparisons.iter().enumerate().flat_map(|(index, own)| instances_in(index, own)).collect();
        let (substitutions, folded) = choose(comparisons, instances);
        for (index, run) in folded {
            SIDES
                .into_iter()
                .for_each(|side| comparisons[index].folds[side][run[side].clone()].fill(Some(Fold::Repeat)));
        }
        found.extend(substitutions);
    }
    found.sort_by_key(|own| std::cmp::Reverse(own.places.len()));
    found
}

fn edited_lines(index: usize, comparison: &Comparison) -> Vec<Instance<'_>> {
    let instance = |pair: [usize; 2]| {
        let edits = alignment::edits(SIDES.map(|side| comparison.key(side, pair[side])))?;
        (!edits.is_empty()).then(|| Instance {
            comparison: index,
            run: pair.map(|line| line..line + 1),
            edits,
        })
    };
    comparison.runs.iter().flat_map(|run| alignment::pairs(comparison, run)).filter_map(instance).collect()
}

fn whole_runs(index: usize, comparison: &Comparison) -> Vec<Instance<'_>> {
    let text = |side: usize, run: &Run| {
        let lines = &comparison.lines(side)[run[side].clone()];
        let span =
            lines.first().zip(lines.last()).map_or(0..0, |(first, last)| first.span.start..last.span.end);
        let is_unbroken = span.len() == lines.iter().map(|line| line.span.len()).sum::<usize>();
        let is_unfolded = comparison.folds[side][run[side].clone()].iter().all(Option::is_none);
        (is_unbroken && is_unfolded).then(|| &comparison.source(side)[span])
    };
    let instance = |run: &Run| {
        let edit = [text(OLD, run)?, text(NEW, run)?];
        let has_a_name = edit.iter().flat_map(|text| words(text)).any(is_a_name);
        has_a_name.then(|| Instance { comparison: index, run: run.clone(), edits: vec![edit] })
    };
    comparison.runs.iter().filter_map(instance).collect()
}

/// The substitutions, and the lines that their examples stand for.
fn choose(
    comparisons: &[Comparison],
    mut instances: Vec<Instance>,
) -> (Vec<Substitution>, Vec<(usize, Run)>) {
    // A line with an edit of its own is shown whole, and so counts for none of its others.
    loop {
        let counts = instances.iter().flat_map(|own| own.edits.iter().copied().unique()).counts();
        let earlier = instances.len();
        instances.retain(|own| own.edits.iter().all(|edit| counts[edit] >= LEAST_REPEATS));
        if instances.len() == earlier {
            break;
        }
    }
    let (mut makers, mut folded) = (BTreeMap::<Edit, Vec<&Instance>>::new(), Vec::new());
    for instance in &instances {
        if instance.edits.iter().all(|edit| makers.contains_key(edit)) {
            folded.push((instance.comparison, instance.run.clone()));
        }
        instance.edits.iter().unique().for_each(|edit| makers.entry(*edit).or_default().push(instance));
    }
    let changed: HashSet<(&Option<String>, usize)> = comparisons
        .iter()
        .flat_map(|own| own.unfolded(NEW).map(move |index| (&own.paths[NEW], own.lines(NEW)[index].number)))
        .collect();
    let substitution = |(edit, makers): (Edit, Vec<&Instance>)| {
        let place = |own: &&Instance| {
            let side = if own.run[NEW].is_empty() { OLD } else { NEW };
            comparisons[own.comparison].location(side, own.run[side].start)
        };
        let files = makers.iter().map(|own| &comparisons[own.comparison]).unique_by(|own| &own.paths[NEW]);
        let departures = files
            .flat_map(|file| departures(file, edit, |number| changed.contains(&(&file.paths[NEW], number))));
        let [from, to] = match edit.map(shown) {
            // Only white space differs, so that is spelled out.
            [from, to] if from == to => edit.map(|text| text::visible(text).replace(' ', "\\x20")),
            texts => texts,
        };
        Substitution {
            from,
            to,
            places: makers.iter().map(place).collect(),
            departures: departures.collect(),
        }
    };
    (makers.into_iter().map(substitution).collect(), folded)
}

fn shown(text: &[u8]) -> String {
    match text.contains(&b'\n') {
        true => text.lines().map(|line| text::visible(line.trim())).join(" "),
        false => text::visible(text),
    }
}

fn departures(file: &Comparison, [old, new]: Edit, has_changed: impl Fn(usize) -> bool) -> Vec<Departure> {
    let sought = words(old);
    if !sought.iter().any(|word| is_a_name(word)) || old.contains(&b'\n') || new.contains_str(old) {
        return Vec::new();
    }
    let has_it =
        |line: &[u8]| line.contains_str(old) && words(line).windows(sought.len()).any(|own| own == sought);
    let kept =
        file.source(NEW).lines().zip(1..).filter(|(line, number)| has_it(line) && !has_changed(*number));
    let departure = |(line, number): (&[u8], usize)| Departure {
        location: Location { path: file.paths[NEW].clone().unwrap_or_default(), line: Some(number) },
        text: text::visible(line.trim()),
    };
    kept.map(departure).collect()
}
