//! The names that a file has had within the window.

use std::collections::{BTreeSet, HashMap};

/// Folders that are renamed into one another could give a file names without end.
const MOST_NAMES: usize = 1000;

/// A folder's name ends in a slash.
type Links = HashMap<String, BTreeSet<String>>;

#[derive(Default)]
pub struct Renames {
    later: Links,
    earlier: Links,
}

impl Renames {
    pub fn add(&mut self, [from, to]: [&str; 2]) {
        self.later.entry(from.to_owned()).or_default().insert(to.to_owned());
        self.earlier.entry(to.to_owned()).or_default().insert(from.to_owned());
    }

    /// `path` comes first, here and in the next.
    pub fn later_names(&self, path: &str) -> Vec<String> {
        follow(&self.later, path)
    }

    pub fn earlier_names(&self, path: &str) -> Vec<String> {
        follow(&self.earlier, path)
    }
}

/// The folders that a file's rename may be part of renaming, innermost first.
pub fn folders_of([from, to]: &[String; 2]) -> impl Iterator<Item = [&str; 2]> {
    let ends = from.rmatch_indices('/').zip(to.rmatch_indices('/'));
    let cuts = ends.map(|((old, _), (new, _))| [from.split_at(old + 1), to.split_at(new + 1)]);
    cuts.take_while(|[old, new]| old.1 == new.1).map(|[old, new]| [old.0, new.0])
}

fn follow(links: &Links, path: &str) -> Vec<String> {
    let (mut names, mut pending) = (Vec::new(), vec![path.to_owned()]);
    while let Some(name) = pending.pop().filter(|_| names.len() < MOST_NAMES) {
        if !names.contains(&name) {
            for (start, rest) in
                name.match_indices('/').map(|(at, _)| name.split_at(at + 1)).chain([(&*name, "")])
            {
                pending.extend(links.get(start).into_iter().flatten().map(|other| format!("{other}{rest}")));
            }
            names.push(name);
        }
    }
    names
}
