//! Where the TypeScript compiler puts its output when no `rootDir` says so.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::layout::Project;
use super::rules::{is_declaration_file, is_typescript};
use crate::prover::model::facts::JavaScriptFact;
use crate::prover::paths::{self, TreePath};

impl Project<'_> {
    /// Output starts at the folder that all sources share, so one new file can shift all the others. For each
    /// configuration around `changed`, this says how deep the output of one untouched source is.
    pub fn output_depths(&self, changed: &BTreeSet<TreePath>) -> Vec<(TreePath, JavaScriptFact)> {
        let is_emitted = |path: &&TreePath| is_typescript(path) && !is_declaration_file(path);
        let configuration = |path: &TreePath| {
            let settings = self.settings(path);
            let is_inferred = settings.text("outDir").is_some()
                && settings.text("rootDir").is_none()
                && !settings.is_on("composite")
                && !settings.is_on("noEmit");
            settings.path().filter(|_| is_inferred && self.is_included(path)).map(TreePath::from)
        };
        let depth_in = |config: TreePath| {
            let files = self.side.listing()?.iter().map(|(path, _)| path).filter(is_emitted);
            let sources = files.filter(|path| configuration(path).as_ref() == Some(&config)).collect_vec();
            let untouched = sources.iter().find(|path| !changed.contains(**path))?;
            let is_shared = |folder: &str| sources.iter().all(|path| paths::is_under(path, folder));
            let depth = paths::ancestors(untouched).position(is_shared)?;
            Some((config, JavaScriptFact::OutputOf(untouched.to_string(), depth)))
        };
        changed.iter().filter(is_emitted).filter_map(configuration).unique().filter_map(depth_in).collect()
    }
}
