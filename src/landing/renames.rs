//! The names that a file has had within the window.

use std::collections::{BTreeSet, HashMap};

type Links = HashMap<String, BTreeSet<String>>;

#[derive(Default)]
pub struct Renames {
    later: Links,
    earlier: Links,
}

impl Renames {
    pub fn of<'p>(renames: impl Iterator<Item = &'p [String; 2]>) -> Self {
        let mut all = Self::default();
        for [from, to] in renames {
            all.later.entry(from.clone()).or_default().insert(to.clone());
            all.earlier.entry(to.clone()).or_default().insert(from.clone());
        }
        all
    }

    /// `path` comes first, here and in the next.
    pub fn later_names<'a>(&'a self, path: &'a str) -> Vec<&'a str> {
        follow(&self.later, path)
    }

    pub fn earlier_names<'a>(&'a self, path: &'a str) -> Vec<&'a str> {
        follow(&self.earlier, path)
    }
}

fn follow<'a>(links: &'a Links, path: &'a str) -> Vec<&'a str> {
    let (mut names, mut pending) = (Vec::new(), vec![path]);
    while let Some(name) = pending.pop() {
        if !names.contains(&name) {
            names.push(name);
            pending.extend(links.get(name).into_iter().flatten().map(String::as_str));
        }
    }
    names
}
