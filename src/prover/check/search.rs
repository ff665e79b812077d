//! Searches the whole tree for the suspect words.

use std::collections::BTreeMap;

use super::build_lists::is_build_file;
use super::suspects::Suspects;
use super::words::Finder;
use super::{Checker, Spot};
use crate::git::{Entry, Mode};
use crate::prover::findings::Side;
use crate::prover::paths::{self, TreePath};
use crate::prover::{languages, limits, store};
use crate::run::pool;

/// Not worth searching for old paths.
const BINARY_EXTENSIONS: [&str; 16] = [
    "png", "jpg", "jpeg", "gif", "ico", "pdf", "zip", "gz", "jar", "woff", "woff2", "ttf", "mp4", "bin",
    "so", "exe",
];
/// Files for each task of the search: enough to hide the pool's overhead.
const FILES_PER_TASK: usize = 32;

/// The suspect words that one file contains, each with its first line.
pub(super) struct Hits<'a> {
    pub path: &'a TreePath,
    pub words: BTreeMap<&'a str, usize>,
    pub assigns: bool,
}

impl Checker<'_> {
    pub(super) fn search<'s>(&'s self, suspects: &'s Suspects, threads: usize) -> Vec<Hits<'s>> {
        let Some(listing) = self.after.side.listing() else {
            self.doubt(
                Spot::file(Side::After, ""),
                format!("the tree has more than {} entries", limits::TREE_ENTRIES),
            );
            return Vec::new();
        };
        let store = self.after.side.store;
        let is_text = |path: &str| !BINARY_EXTENSIONS.contains(&paths::extension(path));
        let mut readable: Vec<&(TreePath, Entry)> =
            listing.iter().filter(|(path, entry)| entry.mode != Mode::Submodule && is_text(path)).collect();
        store.repository.prefetch(readable.iter().map(|(_, entry)| entry.id));
        // Clones often leave out large data and vendored files, which could only have added a note.
        readable.retain(|(path, entry)| {
            let is_vendored = path.split('/').any(|part| matches!(part, "vendor" | "node_modules"));
            let may_be_absent =
                is_vendored || (languages::of(path).is_none() && entry.is_regular() && !is_build_file(path));
            let is_absent = may_be_absent
                && !store.repository.has_locally(entry.id)
                && store.repository.blob(entry.id, 0).is_err();
            if is_absent {
                self.note(format!("{path} is not in this clone, so it was not searched"));
            }
            !is_absent
        });
        for (path, _) in
            listing.iter().filter(|(path, entry)| entry.mode == Mode::Symlink && !self.changes.contains(path))
        {
            self.check_link(path, path);
        }

        let Some(finder) = Finder::new(suspects.words()) else {
            self.doubt(Spot::file(Side::After, ""), "the commit moves too many names to search for");
            return Vec::new();
        };
        let search = |(path, entry): &&'_ (TreePath, Entry)| -> Option<(BTreeMap<&str, usize>, bool)> {
            match store.blob(entry.id) {
                // A service file's name is that of a class.
                Some(bytes) if path.contains("/services/") && languages::of(path).is_none() => Some(
                    finder.find(&[&bytes, b"\n".as_slice(), path.as_bytes()].concat(), &suspects.assignable),
                ),
                Some(bytes) => Some(finder.find(&bytes, &suspects.assignable)),
                None if languages::of(path).is_some() => None,
                None => Some(Default::default()),
            }
        };
        let tasks: Vec<_> = readable.chunks(FILES_PER_TASK).collect();
        let found =
            store.or_fail(pool::map(&tasks, threads, |files| files.iter().map(search).collect::<Vec<_>>()));
        let mut hits = Vec::new();
        for ((path, entry), found) in readable.iter().zip(found.into_iter().flatten()) {
            let found = found.or_else(|| {
                // Too large to parse, but it can still be ruled out.
                let bytes = store.or_fail(store.repository.blob(entry.id, limits::SEARCHED_FILE_BYTES))?;
                Some(finder.find(&bytes, &suspects.assignable))
            });
            match found {
                Some((words, assigns)) => {
                    hits.extend((!words.is_empty()).then_some(Hits { path, words, assigns }))
                }
                None => self.doubt(
                    Spot::file(Side::After, path),
                    format!("it may use what moved, but {}", store::too_large()),
                ),
            }
        }
        hits
    }
}
