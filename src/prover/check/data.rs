//! A source file that a program or a test reads as data must keep its text, which only a move does.

use std::collections::BTreeSet;

use super::world::Spot;
use crate::prover::findings::{Residue, Side};
use crate::prover::paths;
use crate::prover::project::texts::is_a_sample;
use crate::prover::resolve::Spellers;

/// For source files whose names, comments or spelling change. `tree` is the side before.
pub fn read_as_data<'p>(tree: &Spellers, edited: impl Iterator<Item = &'p str> + Clone) -> Vec<Residue> {
    let sources = edited.filter(|path| tree.side.profile(path).is_some());
    let names: BTreeSet<String> = sources.clone().map(|path| paths::name(path).to_owned()).collect();
    let survey = tree.survey(names);
    let embedder = |path: &str| {
        let mut spellers = survey.files.iter().filter(|hits| hits.words.contains_key(paths::name(path)));
        spellers.find(|hits| {
            let summary = tree.side.summary(&hits.path).unwrap_or_default();
            let mut embedded = summary.loads.iter().filter(|load| load.is_embedded);
            embedded.any(|load| {
                paths::follow(paths::folder(&hits.path), &load.source).is_none_or(|own| own == path)
            })
        })
    };
    let residue = |path: &str| {
        let reason = match embedder(path) {
            Some(hits) => format!("{} embeds this file, so its text is data", hits.path),
            None if is_a_sample(path) => {
                "this file is in a folder of samples, so a test may read its text".to_owned()
            }
            None => return None,
        };
        Some(Spot::file(Side::Before, path).residue(&reason, true))
    };
    sources.filter_map(residue).collect()
}
