//! The sketches of one side, each made once.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;
use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::sketch::{Class, Function, Member, Sketch};
use crate::prover::model::{Family, File, ItemRef, Meaning, Span};
use crate::prover::paths::TreePath;
use crate::prover::resolve::{Occurrence, Resolver, Spellers};
use crate::prover::words::is_among;

/// Each list is parted by spaces.
pub struct Dialect {
    pub family: Family,
    pub sketch: fn(&File) -> Sketch,
    /// Whether a file is part of the tests.
    pub is_for_tests: fn(&str) -> bool,
    /// The outside types whose objects hold nothing, or only what they are given. A call of one makes one.
    pub scalars: &'static str,
    pub collections: &'static str,
    /// Whether an outside type is a class whose objects have only its own members.
    pub is_concrete: fn(&str) -> bool,
    /// The outside bases that no value is declared as, and that give an heir nothing.
    pub bare_bases: &'static str,
    /// Whether an outside decorator ignores the names of what it decorates, and keeps what that does.
    pub is_transparent: fn(&str) -> bool,
    /// The last names of the outside functions and methods that only compare or call what they are given.
    pub callers: &'static str,
    /// The same for those that only keep it or give it back.
    pub keepers: &'static str,
    /// The members that built-in values have.
    pub standard_members: &'static str,
    /// A table of the members of the whole library.
    pub library_members: &'static str,
    /// The methods that give an object any member.
    pub catch_alls: &'static str,
    /// The outside modules that make no objects with other members than the standard ones.
    pub plain_modules: &'static str,
    /// Text without which no file loads a module by a computed name.
    pub loaders: &'static [&'static str],
    /// Text without which no code sets a member by a name that it is given.
    pub setters: &'static [&'static str],
    /// Text without which no function reads the locals of its caller.
    pub frame_readers: &'static [&'static str],
    /// Whether a file, by its path and its text, may read what the tests of another print.
    pub may_catch_output: fn(&str, &[u8], &File) -> bool,
}

macro_rules! handle {
    ($name:ident, $target:ty) => {
        #[derive(Clone)]
        pub struct $name {
            pub file: Rc<File>,
            own: Rc<$target>,
        }

        impl Deref for $name {
            type Target = $target;

            fn deref(&self) -> &$target {
                &self.own
            }
        }

        impl PartialEq for $name {
            fn eq(&self, other: &Self) -> bool {
                Rc::ptr_eq(&self.own, &other.own)
            }
        }
    };
}
handle!(ClassRef, Class);
handle!(FunctionRef, Function);

/// By the file and the offset of what was asked about.
pub struct Memo<T>(RefCell<FxHashMap<(TreePath, usize), Rc<T>>>);

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<T: Default> Memo<T> {
    /// A question that leads back to itself gets the default.
    pub fn get(&self, file: &File, offset: usize, find: impl FnOnce() -> T) -> Rc<T> {
        let key = (file.path.clone(), offset);
        if let Some(known) = self.0.borrow().get(&key) {
            return Rc::clone(known);
        }
        self.0.borrow_mut().insert(key.clone(), Rc::default());
        let found = Rc::new(find());
        self.0.borrow_mut().insert(key, Rc::clone(&found));
        found
    }
}

#[derive(Default)]
pub struct Lineage {
    /// The class itself, then its bases in the tree, nearest first.
    pub classes: Vec<ClassRef>,
    pub outside: Vec<String>,
    /// Some base is computed.
    pub is_open: bool,
}

impl Lineage {
    pub fn declares(&self, word: &str) -> bool {
        self.classes.iter().flat_map(|class| &class.members).any(|member| member.word == word)
    }

    pub fn declares_one_of(&self, words: &str) -> bool {
        self.classes.iter().flat_map(|class| &class.members).any(|member| is_among(words, &member.word))
    }
}

/// A file, an offset in it, and a qualified name.
type PlacedPath = (TreePath, usize, Vec<String>);

/// A part of a file.
pub type Stretch = (Rc<File>, Span);

/// The items that name a definition, their files with its own, and the words by which they call it.
#[derive(Default)]
pub struct Holders {
    pub files: Vec<Rc<File>>,
    pub items: Vec<ItemRef>,
    pub words: BTreeSet<String>,
}

pub struct Objects<'r> {
    pub dialect: &'static Dialect,
    pub resolver: &'r dyn Resolver,
    pub spellers: &'r Spellers<'r>,
    pub(super) known: Rc<Known>,
}

/// What has been worked out about one side.
#[derive(Default)]
pub struct Known {
    sources: OnceCell<Vec<(TreePath, Arc<[u8]>)>>,
    containing: RefCell<FxHashMap<String, Rc<[TreePath]>>>,
    spelling: RefCell<FxHashMap<String, Vec<Rc<File>>>>,
    pub(super) meanings: RefCell<FxHashMap<PlacedPath, Rc<Meaning>>>,
    pub(super) near: Memo<Vec<Stretch>>,
    pub(super) reach: Memo<Vec<Stretch>>,
    sketches: Memo<Sketch>,
    pub(super) lineages: Memo<Lineage>,
    pub(super) heirs: Memo<Vec<ClassRef>>,
    pub(super) passed_as: Memo<Vec<ClassRef>>,
    pub(super) holders: Memo<Holders>,
    pub(super) has_dependencies: OnceCell<bool>,
}

/// For a sentence.
pub fn place(file: &File, offset: usize) -> String {
    format!("{}:{}", file.path, file.line_of(offset))
}

/// The innermost.
pub(super) fn item_at(file: &Rc<File>, offset: usize) -> Option<ItemRef> {
    file.items.entries().rfind(|(_, item)| item.span.contains(&offset)).map(|(id, _)| file.item(id))
}

impl<'r> Objects<'r> {
    pub fn new(dialect: &'static Dialect, resolver: &'r dyn Resolver, spellers: &'r Spellers<'r>) -> Self {
        Self::with(dialect, resolver, spellers, Rc::default())
    }

    /// It goes on from what an earlier one has found.
    pub fn with(
        dialect: &'static Dialect,
        resolver: &'r dyn Resolver,
        spellers: &'r Spellers<'r>,
        known: Rc<Known>,
    ) -> Self {
        Self { dialect, resolver, spellers, known }
    }

    pub fn sketch(&self, file: &File) -> Rc<Sketch> {
        self.known.sketches.get(file, 0, || (self.dialect.sketch)(file))
    }

    pub fn class(&self, file: &Rc<File>, start: usize) -> Option<ClassRef> {
        Some(ClassRef { file: Rc::clone(file), own: Rc::clone(self.sketch(file).classes.get(&start)?) })
    }

    pub fn function(&self, file: &Rc<File>, start: usize) -> Option<FunctionRef> {
        Some(FunctionRef { file: Rc::clone(file), own: Rc::clone(self.sketch(file).functions.get(&start)?) })
    }

    pub fn classes_in(&self, file: &Rc<File>) -> Vec<ClassRef> {
        self.sketch(file).classes.keys().filter_map(|start| self.class(file, *start)).collect()
    }

    /// The member that an occurrence declares.
    pub fn member_at(&self, at: &Occurrence) -> Option<(ClassRef, Member)> {
        let sketch = self.sketch(&at.file);
        sketch.classes.range(..=at.span.start).rev().find_map(|(start, class)| {
            let member = class.members.iter().find(|member| member.at == at.span.start)?;
            Some((self.class(&at.file, *start)?, member.clone()))
        })
    }

    /// Words are sought one by one as classes lead to others, so the code is kept rather than surveyed for each.
    pub(super) fn sources(&self) -> &[(TreePath, Arc<[u8]>)] {
        self.known.sources.get_or_init(|| {
            let side = self.spellers.side;
            let is_code = |path: &str| side.profile(path).is_some_and(|it| it.family == self.dialect.family);
            let paths = side.listing().unwrap_or_default().iter().filter(|(path, _)| is_code(path));
            paths.filter_map(|(path, _)| Some((path.clone(), side.bytes(path)?))).collect()
        })
    }

    /// The source files that have `text`, even as part of a word.
    pub fn containing(&self, text: &str) -> Rc<[TreePath]> {
        let search = |text: &String| {
            let finder = bstr::Finder::new(text);
            let found = self.sources().iter().filter(|(_, source)| finder.find(source).is_some());
            found.map(|(path, _)| path.clone()).collect()
        };
        Rc::clone(self.known.containing.borrow_mut().entry(text.to_owned()).or_insert_with_key(search))
    }

    pub fn is_anywhere(&self, text: &str) -> bool {
        !self.containing(text).is_empty()
    }

    /// The source files that spell `word`.
    pub fn spelling(&self, word: &str) -> Vec<Rc<File>> {
        let (side, paths) = (self.spellers.side, self.containing(word));
        let search = || {
            let spelled = paths.iter().filter(|path| side.spells(path, word));
            spelled.filter_map(|path| side.file(path).ok()).collect()
        };
        self.known.spelling.borrow_mut().entry(word.to_owned()).or_insert_with(search).clone()
    }
}
