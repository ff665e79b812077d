//! One side of a commit as Java sees it, with what has been looked up so far.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::annotations::Annotation;
use super::recovery::parse_leniently;
use crate::prover::front::trees::{Bookmark, Sources, Trees};
use crate::prover::model::{Binding, File, ItemId, ItemRef, Kind, Meaning, Namespace, Span};
use crate::prover::paths::TreePath;
use crate::prover::project::java::Project;
use crate::prover::resolve::ChangedPaths;
use crate::prover::tree::Snapshot;
use crate::prover::words::words;

/// The body of a local or anonymous class, and where one of its supertypes is named.
pub type LocalClass = (Span, usize);

/// What reflection asks of a class.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Question {
    Members(Kind),
    /// To call or read a member, which the asker's place must allow.
    Access,
}

/// A question about a class that is not written as a literal.
#[derive(Clone)]
pub struct Request {
    pub question: Question,
    pub asker: TreePath,
    /// The class that the subject is declared as, or as a `Class<…>` of. With none, it can be any.
    pub bound: Option<String>,
}

/// Where the declaration of one class names another.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Annotation,
    TypeArgument,
    Interface,
    Field,
    Method,
}

/// What a file does with classes, and what other files do with those that its members give.
#[derive(Default)]
pub struct Exhibits {
    /// The values that may show a name, or that go out of sight.
    pub shown: Vec<Bookmark>,
    /// The parts of declarations that it takes classes or objects from.
    pub parts: Vec<Part>,
}

/// What the tree has that writes the names of classes beside their objects.
pub struct Serialisers {
    pub of_any_class: bool,
    pub of_serialisable_ones: bool,
}

/// What frameworks do anywhere in the tree.
pub struct Habits {
    /// One of them writes each public field and property of an object.
    pub lists_properties: bool,
    /// The classes whose static methods a test replaces.
    pub mocked: FxHashSet<String>,
    /// The types of which some bean may be given a list.
    pub injected: FxHashSet<String>,
}

pub struct World<'a> {
    pub side: &'a Snapshot<'a>,
    pub changed: ChangedPaths,
    pub project: Project<'a>,
    pub trees: Trees<'a>,
    pub known: Known,
}

#[derive(Default)]
pub struct Known {
    /// `None` while they are being resolved.
    pub supertypes: RefCell<FxHashMap<ItemRef, Option<Meaning>>>,
    /// How often a look-up has met supertypes that were being resolved, and so has had only part of its answer.
    pub cycles: Cell<usize>,
    pub members: RefCell<FxHashMap<(ItemRef, String, Namespace), Meaning>>,
    pub local_classes: RefCell<FxHashMap<TreePath, Rc<[LocalClass]>>>,
    pub local_supertypes: RefCell<FxHashMap<(TreePath, usize), Meaning>>,
    pub annotations: RefCell<FxHashMap<ItemRef, Rc<[Annotation]>>>,
    pub package_annotations: RefCell<FxHashMap<String, Rc<[Annotation]>>>,
    pub fixtures: RefCell<FxHashMap<ItemRef, Rc<[Binding]>>>,
    /// The classes whose members of a kind are listed by reflection, by name.
    pub listed: OnceCell<Vec<(String, Kind)>>,
    pub resources: OnceCell<BTreeMap<String, Vec<TreePath>>>,
    pub requests: OnceCell<Vec<Request>>,
    pub subjects: RefCell<FxHashMap<ItemRef, Rc<[Request]>>>,
    pub files_with_classes: OnceCell<Vec<TreePath>>,
    pub parts_read: OnceCell<Vec<Part>>,
    pub exhibits: RefCell<FxHashMap<TreePath, Rc<Exhibits>>>,
    /// For each value that shows its name, the classes that may get to it. `None` if any may.
    pub named_classes: RefCell<FxHashMap<Bookmark, Option<Rc<[Bookmark]>>>>,
    /// The files of other languages for the JVM.
    pub kin: OnceCell<Vec<TreePath>>,
    pub serialisers: OnceCell<Serialisers>,
    pub habits: OnceCell<Habits>,
    pub at_large: RefCell<FxHashMap<ItemRef, bool>>,
    changed_classes: OnceCell<Vec<ItemRef>>,
    spellers: OnceCell<FxHashMap<Vec<u8>, usize>>,
}

impl<'a> World<'a> {
    pub fn new(side: &'a Snapshot<'a>, changed: ChangedPaths) -> Self {
        let trees = Trees::new(side, Sources { ending: ".java", parse: parse_leniently, is_own: |_| true });
        Self {
            side,
            trees,
            project: Project::new(side, Rc::clone(&changed)),
            changed,
            known: Known::default(),
        }
    }

    pub fn changed_files(&self) -> impl Iterator<Item = Rc<File>> {
        self.changed
            .iter()
            .filter(|path| path.ends_with(".java"))
            .filter_map(|path| self.side.file(path).ok())
    }

    pub fn changed_classes(&self) -> &[ItemRef] {
        let classes = |file: Rc<File>| file.all_items().filter(|item| item.kind == Kind::Type).collect_vec();
        self.known.changed_classes.get_or_init(|| self.changed_files().flat_map(classes).collect())
    }

    /// How many of the changed files spell `word`.
    pub fn spellers_of(&self, word: &str) -> usize {
        let spelled = |file: Rc<File>| words(&file.source).unique().map(<[u8]>::to_vec).collect_vec();
        let count = || self.changed_files().flat_map(spelled).counts().into_iter().collect();
        self.known.spellers.get_or_init(count).get(word.as_bytes()).copied().unwrap_or_default()
    }
}

/// Who asks for a name: an item, or with none the imports of a file.
#[derive(Clone, Copy)]
pub struct Viewer<'v> {
    pub file: &'v Rc<File>,
    pub item: Option<ItemId>,
}

impl<'v> Viewer<'v> {
    pub fn of(item: &'v ItemRef) -> Self {
        Self { file: &item.file, item: Some(item.id) }
    }

    pub fn top_of(file: &'v Rc<File>) -> Self {
        Self { file, item: None }
    }
}

/// Whether it is more than something from outside that may or may not have the name.
pub fn is_certain(binding: &Binding) -> bool {
    !binding.target.is_hidden()
}
