//! One side of a commit: its tree, and the source files in it.

use std::any::Any;
use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::store::{Parsed, Store};
use crate::git::{Entry, Mode, ObjectId, Tree};
use crate::prover::limits;
use crate::prover::model::{Family, File, Profile, Summary};
use crate::prover::paths::{self, TreePath};
use crate::prover::words::has_word;

pub struct Snapshot<'a> {
    pub store: &'a Store<'a>,
    root: ObjectId,
    folders: RefCell<FxHashMap<String, Option<Arc<Tree>>>>,
    files: RefCell<FxHashMap<TreePath, Rc<File>>>,
    listing: OnceCell<Option<Vec<(TreePath, Entry)>>>,
}

impl<'a> Snapshot<'a> {
    pub fn new(store: &'a Store<'a>, root: ObjectId) -> Self {
        Self { store, root, folders: RefCell::default(), files: RefCell::default(), listing: OnceCell::new() }
    }

    pub fn root(&self) -> ObjectId {
        self.root
    }

    pub fn folder(&self, path: &str) -> Option<Arc<Tree>> {
        if let Some(known) = self.folders.borrow().get(path) {
            return known.clone();
        }
        let mut names = path.split('/').filter(|name| !name.is_empty());
        let tree = names.try_fold(self.store.tree(self.root), |tree, name| {
            tree.get(name).filter(|entry| entry.mode == Mode::Folder).map(|entry| self.store.tree(entry.id))
        });
        self.folders.borrow_mut().insert(path.to_owned(), tree.clone());
        tree
    }

    pub fn entry(&self, path: &str) -> Option<Entry> {
        self.folder(paths::folder(path))?.get(paths::name(path))
    }

    /// Whether something other than a folder is there.
    pub fn has_file(&self, path: &str) -> bool {
        self.entry(path).is_some_and(|entry| entry.mode != Mode::Folder)
    }

    /// `None` for a file that is absent or past the size limit.
    pub fn bytes(&self, path: &str) -> Option<Arc<[u8]>> {
        let entry = self.entry(path).filter(|entry| entry.is_regular() || entry.mode == Mode::Symlink)?;
        self.store.blob(entry.id)
    }

    /// Whether a file has `word` anywhere: a quick way to rule out parsing it.
    pub fn spells(&self, path: &str, word: &str) -> bool {
        self.bytes(path).is_none_or(|bytes| has_word(&bytes, word))
    }

    /// What `find` finds in each wanted file where it finds anything. Those past the size limit are left out.
    pub fn scan<T: Any + Send + Sync>(
        &self,
        is_wanted: impl Fn(&str) -> bool,
        find: fn(&[u8]) -> Vec<T>,
    ) -> Vec<(&TreePath, Arc<Vec<T>>)> {
        self.each_blob(is_wanted, |store, id| store.scan(id, find).filter(|found| !found.is_empty()))
    }

    fn each_blob<T: Send>(
        &self,
        is_wanted: impl Fn(&str) -> bool,
        ask: impl Fn(&Store, ObjectId) -> Option<T> + Sync,
    ) -> Vec<(&TreePath, T)> {
        const FILES_PER_TASK: usize = 64;
        let listed = self.listing().unwrap_or_default().iter();
        let files: Vec<_> = listed.filter(|(path, entry)| entry.is_regular() && is_wanted(path)).collect();
        let (store, tasks) = (self.store, files.chunks(FILES_PER_TASK).collect::<Vec<_>>());
        let found = store
            .map(&tasks, |files| files.iter().map(|(_, entry)| ask(store, entry.id)).collect::<Vec<_>>());
        let found = files.iter().zip(found.into_iter().flatten());
        found.filter_map(|((path, _), found)| Some((path, found?))).collect()
    }

    /// The wanted files whose text passes a test. Those past the size limit are left out.
    pub fn files_where(&self, is_wanted: impl Fn(&str) -> bool, test: fn(&[u8]) -> bool) -> Vec<&TreePath> {
        self.each_blob(is_wanted, |store, id| store.passes(id, test).then_some(()))
            .into_iter()
            .map(|(path, ())| path)
            .collect()
    }

    /// The files directly in `folder` that end in `ending`, in order.
    pub fn files_in(&self, folder: &str, ending: &str) -> Vec<String> {
        let tree = self.folder(folder).unwrap_or_default();
        tree.entries()
            .filter(|(name, entry)| entry.is_regular() && name.ends_with(ending))
            .map(|(name, _)| paths::join(folder, name))
            .collect()
    }

    pub fn profile(&self, path: &str) -> Option<&'static Profile> {
        self.store.profile_of(path)
    }

    fn source(&self, path: &str) -> Option<(ObjectId, &'static Profile)> {
        Some((self.entry(path).filter(|entry| entry.is_regular())?.id, self.profile(path)?))
    }

    /// What parsing the file at `path` takes, unless that is done.
    pub fn unparsed(&self, path: &str) -> Option<(ObjectId, &'static Profile)> {
        self.source(path).filter(|_| !self.files.borrow().contains_key(path))
    }

    /// Parses these files on every thread. They stay parsed at least while the result is held.
    pub fn outline_all<P: AsRef<str>>(&self, paths: impl IntoIterator<Item = P>) -> Vec<Parsed> {
        let tasks: Vec<_> = paths.into_iter().filter_map(|path| self.unparsed(path.as_ref())).collect();
        let store = self.store;
        store.map(&tasks, |(id, profile)| store.outline(*id, profile))
    }

    /// Lets go of an untouched file, which is outlined again if it is needed.
    pub fn release(&self, path: &str) {
        self.files.borrow_mut().remove(path);
    }

    /// The error says why the file has no outline.
    pub fn file(&self, path: &str) -> Result<Rc<File>, String> {
        if let Some(known) = self.files.borrow().get(path) {
            return Ok(Rc::clone(known));
        }
        let (id, profile) = self.source(path).ok_or("it is not a source file")?;
        Ok(self.adopt(File { path: path.into(), profile, outline: self.store.outline(id, profile)? }))
    }

    /// Makes `file` the one that its path means.
    pub fn adopt(&self, file: File) -> Rc<File> {
        let file = Rc::new(file);
        self.files.borrow_mut().insert(Arc::clone(&file.path), Rc::clone(&file));
        file
    }

    /// Outlines a script with no ending, until it is released. Only Python reads a file alike under any name.
    pub fn adopt_script(&self, path: &str) -> Option<Rc<File>> {
        let entry =
            self.entry(path).filter(|entry| entry.is_regular() && paths::extension(path).is_empty())?;
        let profile =
            self.store.user_of(path, &self.bytes(path)?).filter(|it| it.family == Family::Python)?;
        Some(self.adopt(File {
            path: path.into(),
            profile,
            outline: self.store.outline(entry.id, profile).ok()?,
        }))
    }

    /// `None` unless it is a source file within the size limit.
    pub fn summary(&self, path: &str) -> Option<Arc<Summary>> {
        self.source(path).and_then(|(id, profile)| self.store.summary(id, profile))
    }

    /// Everything but the folders. `None` past the limit on entries.
    pub fn listing(&self) -> Option<&[(TreePath, Entry)]> {
        let list = || {
            let (mut found, mut pending, mut seen) = (Vec::new(), vec![(String::new(), self.root)], 0);
            while let Some((folder, id)) = pending.pop() {
                for (name, entry) in self.store.tree(id).entries() {
                    match entry.mode {
                        Mode::Folder => pending.push((paths::join(&folder, name), entry.id)),
                        _ => found.push((paths::join(&folder, name).into(), entry)),
                    }
                    seen += 1;
                }
                if seen > limits::TREE_ENTRIES {
                    return None;
                }
            }
            Some(found)
        };
        self.listing.get_or_init(list).as_deref()
    }
}
