//! Chooses, for each file, between the passages that have residue and its ordinary diff.

use std::collections::BTreeMap;

use super::comparison::{Comparison, NEW, OLD, SIDES};
use crate::git::Statistics;
use crate::prover::findings::{Residue, Side};
use crate::prover::reading::{COMMENTS, IMPORTS, Passage};

pub struct Selection {
    pub comparisons: Vec<Comparison>,
    /// Lines added and removed in the ordinary diff.
    pub changed_lines: usize,
}

impl Selection {
    pub fn length(&self) -> usize {
        self.comparisons.iter().map(Comparison::lines_to_read).sum()
    }
}

fn path(passage: &Passage, side: usize) -> Option<&str> {
    passage.sides[side].as_ref().map(|excerpt| &*excerpt.path)
}

/// Git pairs files that are merely alike, in any language.
fn with_renames(mut files: Vec<Passage>, renames: &[[String; 2]]) -> Vec<Passage> {
    let lone = SIDES.map(|side| {
        let alone = files.iter().enumerate().filter(|(_, file)| file.sides[1 - side].is_none());
        alone
            .filter_map(|(index, file)| Some((path(file, side)?.to_owned(), index)))
            .collect::<BTreeMap<_, _>>()
    });
    for (old, new) in renames.iter().filter_map(|[from, to]| lone[OLD].get(from).zip(lone[NEW].get(to))) {
        files[*new].sides[OLD] = files[*old].sides[OLD].take();
    }
    files
}

pub fn select(files: Vec<Passage>, passages: &[Passage], statistics: Option<&Statistics>) -> Selection {
    let files = with_renames(files, statistics.map_or(&[], |statistics| &statistics.renames));
    let homes = SIDES.map(|side| {
        let named = files.iter().enumerate().filter_map(|(index, file)| Some((path(file, side)?, index)));
        named.collect::<BTreeMap<_, _>>()
    });
    // For each file, the passages that lie within it; then those between files.
    let (mut within, mut chosen) = (vec![Vec::new(); files.len()], Vec::new());
    for (passage, part) in passages.iter().filter_map(|passage| Some((passage, Comparison::of(passage)?))) {
        match SIDES.map(|side| path(passage, side).and_then(|path| homes[side].get(path))) {
            [Some(one), Some(other)] if one != other => chosen.push(part),
            [Some(home), _] | [_, Some(home)] => within[*home].push(part),
            _ => chosen.push(part),
        }
    }
    let wholes: Vec<Option<Comparison>> = files.iter().map(Comparison::of).collect();
    for ((file, whole), parts) in files.iter().zip(&wholes).zip(within).filter(|(_, parts)| !parts.is_empty())
    {
        // An ordinary diff is easier to read, if it is no longer.
        let length: usize = parts.iter().map(Comparison::lines_to_read).sum();
        let title = if parts.iter().all(|part| part.title == COMMENTS) { COMMENTS } else { "" };
        let paths = SIDES.map(|side| path(file, side).map(str::to_owned));
        match whole.as_ref().filter(|whole| whole.lines_with_text() <= length) {
            Some(whole) => chosen.push(Comparison { title: title.to_owned(), ..whole.clone() }),
            None => chosen.extend(parts.into_iter().map(|part| Comparison { paths: paths.clone(), ..part })),
        }
    }
    let ordinary: usize = wholes.iter().flatten().map(Comparison::lines_to_read).sum();
    let mut length = chosen.iter().map(Comparison::lines_to_read).sum();
    if length > ordinary {
        (chosen, length) = (wholes.into_iter().flatten().collect(), ordinary);
    }
    // Edits in place come first, since nothing announces them as a move or a new file does. Prose comes last.
    chosen.sort_by_cached_key(|part| {
        let paths: Vec<String> = part.paths.iter().rev().flatten().cloned().collect();
        (part.title == COMMENTS, part.paths[OLD] != part.paths[NEW], paths, part.first_line())
    });
    Selection { comparisons: chosen, changed_lines: statistics.map_or(ordinary, |own| own.lines).max(length) }
}

/// Tells whether some residue is a change that the passages make plain.
pub fn is_plain_in(passages: &[Passage]) -> impl Fn(&Residue) -> bool {
    let mut shown = BTreeMap::<_, Vec<_>>::new();
    for (passage, side) in passages.iter().flat_map(|passage| SIDES.map(|side| (passage, side))) {
        let Some(excerpt) = &passage.sides[side] else { continue };
        let Some((first, last)) = excerpt.lines.first().zip(excerpt.lines.last()) else { continue };
        // An import's residue is placed at the start of its statement, which need not be shown.
        let lines = if passage.title == IMPORTS { 0..=last.number + 3 } else { first.number..=last.number };
        shown.entry((side == NEW, excerpt.path.to_string())).or_default().push(lines);
    }
    move |residue| {
        let ranges = shown.get(&(residue.side == Side::After, residue.location.path.clone()));
        let has_it = |range: &std::ops::RangeInclusive<usize>| {
            residue.location.line.is_none_or(|line| range.contains(&line))
        };
        residue.is_plain_in_a_diff && ranges.is_some_and(|ranges| ranges.iter().any(has_it))
    }
}
