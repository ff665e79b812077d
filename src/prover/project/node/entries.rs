//! The files that a package offers or runs.

use std::collections::BTreeSet;

use super::conventions::is_named_like_output;
use super::layout::Project;
use super::rules::Rules;
use crate::prover::paths::{self, TreePath};

impl Project<'_> {
    /// The entries of the packages around `changed` that lead to no file, each with its manifest.
    pub fn missing_entries(&self, changed: &BTreeSet<TreePath>) -> Vec<(TreePath, String)> {
        let touched: BTreeSet<&str> = changed.iter().flat_map(|path| paths::ancestors(path)).collect();
        let mut missing = Vec::new();
        for package in touched.iter().filter_map(|folder| self.packages.at(folder)) {
            let defaults = package.defaults().filter(|_| !changed.contains(&package.path));
            for entry in package.entries().chain(package.programs()).chain(defaults) {
                let top = entry.trim_start_matches("./").split('/').next().unwrap_or_default();
                let is_built =
                    is_named_like_output(top) && !touched.contains(&*paths::join(package.folder(), top));
                let place = paths::follow(package.folder(), entry).filter(|_| !is_built);
                if place.is_some_and(|place| self.file_at(&place, Rules::ANY).is_none()) {
                    missing.push((package.path.clone(), entry.to_owned()));
                }
            }
        }
        missing
    }
}
