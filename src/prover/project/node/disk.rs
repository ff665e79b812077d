//! A git tree as the file system that `oxc_resolver` reads. It never touches the real one.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bstr::ByteSlice;
use oxc_resolver::{FileMetadata, FileSystem, ResolveError};
use rustc_hash::FxHashMap;

use crate::git::Mode;
use crate::prover::paths::{self, TreePath};
use crate::prover::tree::Snapshot;

/// Not `/`, whose parent is itself: a path that leaves the tree must lead nowhere.
const MOUNT: &str = "/<tree>";
/// As many as Linux follows.
const MOST_LINKS: usize = 40;

enum Entry {
    File,
    Folder,
    /// To a path of the tree.
    Link(String),
}

#[derive(Default)]
struct Contents {
    known: FxHashMap<String, Arc<[u8]>>,
    wanted: BTreeSet<String>,
}

/// The resolver needs one that borrows nothing, so it cannot read a blob itself. It says which it wants.
#[derive(Clone, Default)]
pub struct Disk {
    entries: Arc<FxHashMap<TreePath, Entry>>,
    contents: Arc<Mutex<Contents>>,
}

pub fn mounted(path: &str) -> PathBuf {
    if path.is_empty() { MOUNT.into() } else { [MOUNT, "/", path].concat().into() }
}

pub fn unmounted(path: &Path) -> Option<&str> {
    let rest = path.to_str()?.strip_prefix(MOUNT)?;
    rest.strip_prefix('/').or(rest.is_empty().then_some(rest))
}

fn absent() -> io::Error {
    io::ErrorKind::NotFound.into()
}

impl Disk {
    /// `links` are added to the tree's own, each with the folder that it leads to.
    pub fn new(side: &Snapshot, links: impl Iterator<Item = (String, String)>) -> Self {
        let mut entries: FxHashMap<TreePath, Entry> = FxHashMap::default();
        let mut add = |path: TreePath, entry: Entry| {
            for folder in paths::ancestors(&path) {
                if entries.contains_key(folder) {
                    break;
                }
                entries.insert(folder.into(), Entry::Folder);
            }
            entries.entry(path).or_insert(entry);
        };
        for (path, entry) in side.listing().unwrap_or_default() {
            let target = || {
                let text = side.bytes(path).filter(|text| !text.starts_with(b"/"))?;
                paths::follow(paths::folder(path), &text.to_str_lossy())
            };
            let entry = match entry.mode {
                Mode::Symlink => target().map_or(Entry::File, Entry::Link),
                Mode::Submodule | Mode::Folder => Entry::Folder,
                Mode::File | Mode::Executable => Entry::File,
            };
            add(path.clone(), entry);
        }
        links.for_each(|(path, folder)| add(path.into(), Entry::Link(folder)));
        Self { entries: Arc::new(entries), contents: Arc::default() }
    }

    fn contents(&self) -> MutexGuard<'_, Contents> {
        self.contents.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn supply(&self, path: &str, content: Arc<[u8]>) {
        self.contents().known.insert(path.to_owned(), content);
    }

    /// Reads what the resolver asked for in vain. If there was any, what it concluded is void.
    pub fn supply_wanted(&self, side: &Snapshot) -> bool {
        let wanted = std::mem::take(&mut self.contents().wanted);
        wanted.iter().for_each(|path| self.supply(path, side.bytes(path).unwrap_or_default()));
        !wanted.is_empty()
    }

    /// The path without links, whether or not anything is there.
    pub fn real(&self, path: &str) -> Option<String> {
        let mut path = paths::follow("", path)?;
        for _ in 0..MOST_LINKS {
            let nearest = [path.as_str()]
                .into_iter()
                .chain(paths::ancestors(&path))
                .find_map(|prefix| Some((prefix, self.entries.get(prefix)?)));
            let Some((link, Entry::Link(target))) = nearest else { return Some(path) };
            path = paths::follow(target, path.strip_prefix(link)?)?;
        }
        None
    }

    fn followed(&self, path: &Path) -> Option<(String, &Entry)> {
        let real = self.real(unmounted(path)?)?;
        self.entries.get(real.as_str()).map(|entry| (real, entry))
    }

    fn unfollowed(&self, path: &Path) -> Option<&Entry> {
        if path == Path::new("/") {
            return Some(&Entry::Folder);
        }
        let path = unmounted(path)?;
        let through_links = || paths::follow(&self.real(paths::folder(path))?, paths::name(path));
        self.entries.get(path).or_else(|| self.entries.get(through_links()?.as_str()))
    }
}

fn describe(entry: &Entry) -> FileMetadata {
    FileMetadata::new(
        matches!(entry, Entry::File),
        matches!(entry, Entry::Folder),
        matches!(entry, Entry::Link(_)),
    )
}

impl FileSystem for Disk {
    fn new() -> Self {
        Self::default()
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let Some((path, Entry::File)) = self.followed(path) else { return Err(absent()) };
        let mut contents = self.contents();
        let content = contents.known.get(&path).map(|content| content.to_vec());
        contents.wanted.extend(content.is_none().then_some(path));
        content.ok_or_else(absent)
    }

    fn read_to_string(&self, path: &Path) -> io::Result<String> {
        Ok(self.read(path)?.to_str_lossy().into_owned())
    }

    fn metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        self.followed(path).map(|(_, entry)| describe(entry)).ok_or_else(absent)
    }

    fn symlink_metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        self.unfollowed(path).map(describe).ok_or_else(absent)
    }

    fn read_link(&self, path: &Path) -> Result<PathBuf, ResolveError> {
        match self.unfollowed(path) {
            Some(Entry::Link(target)) => Ok(mounted(target)),
            _ => Err(absent().into()),
        }
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        self.followed(path).map(|(real, _)| mounted(&real)).ok_or_else(absent)
    }
}
