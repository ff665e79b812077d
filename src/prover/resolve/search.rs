//! Reads the whole tree once, to see which suspect words each file spells and which files are code.

use std::collections::BTreeMap;

use super::finder::Finder;
use super::suspects::Suspects;
use crate::git::{Entry, Mode};
use crate::prover::limits;
use crate::prover::model::Profile;
use crate::prover::paths::{self, TreePath};
use crate::prover::project::build_lists::is_build_file;
use crate::prover::project::registries;
use crate::prover::tree::{Snapshot, searchable};

/// Not worth searching for old paths.
const BINARY_EXTENSIONS: [&str; 16] = [
    "png", "jpg", "jpeg", "gif", "ico", "pdf", "zip", "gz", "jar", "woff", "woff2", "ttf", "mp4", "bin",
    "so", "exe",
];
/// Files for each task of the search: enough to hide the pool's overhead.
const FILES_PER_TASK: usize = 32;

/// A file that is code, or that spells a suspect word.
pub struct Hits {
    pub path: TreePath,
    pub entry: Entry,
    /// For code, whether or not it can be outlined: the language whose names it can use.
    pub profile: Option<&'static Profile>,
    /// Each with its first line.
    pub words: BTreeMap<String, usize>,
    /// It assigns to a member, or has a string, that is named in [`Suspects::assignable`].
    pub assigns: bool,
}

#[derive(Default)]
pub struct Survey {
    pub files: Vec<Hits>,
    /// Data and vendored files that the clone lacks.
    pub absent: Vec<TreePath>,
    /// Code that is past even the limit for a search.
    pub too_large: Vec<TreePath>,
}

/// The error says why the tree cannot be searched.
pub fn survey(side: &Snapshot, suspects: &Suspects) -> Result<Survey, String> {
    let listing =
        side.listing().ok_or_else(|| format!("the tree has more than {} entries", limits::TREE_ENTRIES))?;
    let words = suspects.words();
    let finder = Finder::new(words.iter().map(String::as_str).collect())
        .ok_or("the commit moves too many names to search for")?;
    let (store, mut survey) = (side.store, Survey::default());
    let is_text = |path: &str| !BINARY_EXTENSIONS.contains(&paths::extension(path));
    let mut readable: Vec<&(TreePath, Entry)> =
        listing.iter().filter(|(path, entry)| entry.mode != Mode::Submodule && is_text(path)).collect();
    store.repository.prefetch(readable.iter().map(|(_, entry)| entry.id));
    // Clones often leave out large data and vendored files, which could only have added a note.
    readable.retain(|(path, entry)| {
        let is_vendored = path.split('/').any(|part| matches!(part, "vendor" | "node_modules"));
        let is_data = store.user_of(path, b"").is_none() && entry.is_regular() && !is_build_file(path);
        let is_absent = (is_vendored || is_data)
            && !store.repository.has_locally(entry.id)
            && store.repository.blob(entry.id, 0).is_err();
        survey.absent.extend(is_absent.then(|| path.clone()));
        !is_absent
    });

    let search = |path: &TreePath, entry: Entry, bytes: &[u8]| {
        let profile = store.user_of(path, bytes).filter(|_| entry.is_regular());
        // A service file's name is that of a class.
        let (words, assigns) = match registries::lists_providers(path) {
            true => finder.find(&[bytes, b"\n", path.as_bytes()].concat(), &suspects.assignable),
            false => finder.find(&searchable(bytes), &suspects.assignable),
        };
        Hits { path: path.clone(), entry, profile, words, assigns }
    };
    let tasks: Vec<_> = readable.chunks(FILES_PER_TASK).collect();
    let found = store.map(&tasks, |files| {
        files
            .iter()
            .map(|(path, entry)| Some(search(path, *entry, &store.blob(entry.id)?)))
            .collect::<Vec<_>>()
    });
    for ((path, entry), hits) in readable.iter().zip(found.into_iter().flatten()) {
        if hits.is_none() && store.user_of(path, b"").is_none() {
            continue;
        }
        // What is too large to parse can still be ruled out.
        let large = || store.or_fail(store.repository.blob(entry.id, limits::SEARCHED_FILE_BYTES));
        match hits.or_else(|| Some(search(path, *entry, &large()?))) {
            Some(hits) if hits.profile.is_none() && hits.words.is_empty() => {}
            Some(hits) => survey.files.push(hits),
            None => survey.too_large.push(path.clone()),
        }
    }
    Ok(survey)
}
