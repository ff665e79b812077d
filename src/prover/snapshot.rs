//! One side of a commit: its tree, and the source files in it.

use std::cell::{OnceCell, RefCell};
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use super::language::{Language, Load};
use super::outline::{Import, Item, Outline};
use super::paths::{self, TreePath};
use super::store::Store;
use super::writer::is_word_byte;
use super::{languages, limits};
use crate::git::{Entry, Mode, ObjectId, Tree};

pub struct File {
    pub path: TreePath,
    pub language: &'static dyn Language,
    pub outline: Arc<Outline>,
}

impl Deref for File {
    type Target = Outline;

    fn deref(&self) -> &Outline {
        &self.outline
    }
}

impl File {
    pub fn item(self: &Rc<Self>, index: usize) -> ItemRef {
        ItemRef { file: Rc::clone(self), index }
    }

    pub fn import(self: &Rc<Self>, index: usize) -> ImportRef {
        ImportRef { file: Rc::clone(self), index }
    }

    pub fn all_items(self: &Rc<Self>) -> impl Iterator<Item = ItemRef> {
        (0..self.items.len()).map(|index| self.item(index))
    }

    /// The imports that repeat an earlier one's name, in the same place and under the same condition.
    pub fn repeated_imports(&self) -> Vec<(usize, String)> {
        let mut seen = rustc_hash::FxHashSet::default();
        let named = self
            .imports
            .iter()
            .filter(|import| !import.is_local && !matches!(import.name.as_str(), "" | "_" | "*"));
        let repeated = named
            .filter(|import| !seen.insert((import.form, &import.name, &import.namespace, &import.condition)));
        repeated.map(|import| (import.span.start, format!("`{}` twice", import.name))).collect()
    }

    pub fn all_imports(self: &Rc<Self>) -> impl Iterator<Item = ImportRef> {
        (0..self.imports.len()).map(|index| self.import(index))
    }
}

/// A handle on one element of a file. Two are equal only within one side of a commit.
macro_rules! handle {
    ($name:ident, $target:ty, $list:ident) => {
        #[derive(Clone)]
        pub struct $name {
            pub file: Rc<File>,
            pub index: usize,
        }

        impl Deref for $name {
            type Target = $target;

            fn deref(&self) -> &$target {
                &self.file.$list[self.index]
            }
        }

        impl PartialEq for $name {
            fn eq(&self, other: &Self) -> bool {
                self.index == other.index && self.file.path == other.file.path
            }
        }

        impl Eq for $name {}

        impl Hash for $name {
            fn hash<H: Hasher>(&self, hasher: &mut H) {
                (self.index, &self.file.path).hash(hasher);
            }
        }
    };
}
handle!(ItemRef, Item, items);
handle!(ImportRef, Import, imports);

impl ItemRef {
    pub fn container(&self) -> Option<Self> {
        self.parent.map(|index| self.file.item(index))
    }

    pub fn knows_its_place(&self) -> bool {
        self.references
            .iter()
            .filter_map(|reference| reference.path.first())
            .any(|name| self.file.language.reveals_place(name))
    }

    /// Whether `name` is part of any name that it uses.
    pub fn mentions(&self, name: &str) -> bool {
        self.references.iter().flat_map(|reference| &reference.path).any(|part| part == name)
    }

    pub fn bytes(&self) -> &[u8] {
        &self.file.source[self.span.clone()]
    }

    /// With its containers' names: `Box.label`. Empty if it has no name.
    pub fn full_name(&self) -> String {
        let lineage = self.file.lineage(self.index).map_while(|index| self.file.items[index].binds.first());
        let mut names: Vec<&str> = lineage.map(String::as_str).collect();
        names.reverse();
        names.join(".")
    }

    /// For a sentence: "function `scale`".
    pub fn describe(&self) -> String {
        match self.full_name() {
            name if name.is_empty() || self.label == "statement" => format!("this {}", self.label),
            name => format!("{} `{name}`", self.label),
        }
    }
}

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
        let has_word = |bytes: Arc<[u8]>| {
            bytes.find_iter(word).any(|at| {
                !bytes[..at]
                    .last()
                    .into_iter()
                    .chain(bytes.get(at + word.len()))
                    .any(|byte| is_word_byte(*byte))
            })
        };
        self.bytes(path).is_none_or(has_word)
    }

    /// The files directly in `folder` that end in `ending`, in order.
    pub fn files_in(&self, folder: &str, ending: &str) -> Vec<String> {
        let tree = self.folder(folder).unwrap_or_default();
        tree.entries()
            .filter(|(name, entry)| entry.is_regular() && name.ends_with(ending))
            .map(|(name, _)| paths::join(folder, name))
            .collect()
    }

    fn source(&self, path: &str) -> Option<(ObjectId, &'static dyn Language)> {
        Some((self.entry(path).filter(|entry| entry.is_regular())?.id, languages::of(path)?))
    }

    /// What parsing the file at `path` takes, unless that is done.
    pub fn unparsed(&self, path: &str) -> Option<(ObjectId, &'static dyn Language)> {
        self.source(path).filter(|_| !self.files.borrow().contains_key(path))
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
        let (id, language) = self.source(path).ok_or("it is not a source file")?;
        Ok(self.adopt(File { path: path.into(), language, outline: self.store.outline(id, language)? }))
    }

    /// Makes `file` the one that its path means.
    pub fn adopt(&self, file: File) -> Rc<File> {
        let file = Rc::new(file);
        self.files.borrow_mut().insert(Arc::clone(&file.path), Rc::clone(&file));
        file
    }

    /// The modules that a file asks for while it loads, found without parsing it.
    pub fn loads(&self, path: &str) -> Arc<[Load]> {
        self.source(path).map(|(id, language)| self.store.loads(id, language)).unwrap_or_default()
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
