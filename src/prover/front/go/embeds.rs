//! The files that a `//go:embed` pattern takes.

use globset::GlobBuilder;

use crate::git::Mode;
use crate::prover::model::{Binding, Meaning, Resolution};
use crate::prover::paths;
use crate::prover::tree::Snapshot;

/// Each file comes with its path from where the pattern stops being literal, which is how code finds it.
pub fn embedded(side: &Snapshot, folder: &str, pattern: &str) -> Meaning {
    let (takes_hidden, pattern) = pattern.strip_prefix("all:").map_or((false, pattern), |rest| (true, rest));
    let entries = |folder: &str, is_taken: &dyn Fn(&str) -> bool| -> Vec<String> {
        let tree = side.folder(folder).unwrap_or_default();
        tree.entries().filter(|(name, _)| is_taken(name)).map(|(name, _)| paths::join(folder, name)).collect()
    };
    let mut pending = vec![folder.to_owned()];
    for part in pattern.split('/') {
        let glob = GlobBuilder::new(part).literal_separator(true).build().map(|glob| glob.compile_matcher());
        let matches = |name: &str| name == part || glob.as_ref().is_ok_and(|glob| glob.is_match(name));
        pending = pending.iter().flat_map(|outer| entries(outer, &matches)).collect();
    }
    let mut files = Vec::new();
    while let Some(path) = pending.pop() {
        match side.entry(&path).map(|entry| entry.mode) {
            Some(Mode::Folder) => {
                pending.extend(entries(&path, &|name| takes_hidden || !name.starts_with(['.', '_'])))
            }
            _ => files.push(path),
        }
    }
    if files.is_empty() {
        return Resolution::Missing(paths::join(folder, pattern)).with(&[]);
    }
    files.sort();
    let literal =
        paths::ancestors(pattern).find(|outer| !outer.contains(['*', '?', '['])).unwrap_or_default();
    let base = paths::follow(folder, literal).unwrap_or_default();
    let inner = |path: &str| path.strip_prefix(&base).unwrap_or(path).trim_start_matches('/').to_owned();
    files.iter().map(|path| Binding::to(Resolution::place(path), &[inner(path)])).collect()
}
