//! The syntax trees of one language's files, for questions that outlines do not answer, such as a value's type.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;
use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use super::syntax::{Node, Syntax};
use crate::prover::model::{File, Id, ItemId, ItemRef, Origin, Symbol, SymbolId, TokenKind};
use crate::prover::paths::TreePath;
use crate::prover::resolve::Occurrence;
use crate::prover::tree::Snapshot;
use crate::prover::words::{has_word, word_spans};

/// For one question about a type. Real ones take a few dozen; it also ends a cycle.
const MOST_STEPS: usize = 400;

struct Parsed {
    file: Rc<File>,
    syntax: Syntax<'static>,
    /// By the offset of each use and declaration.
    locals: FxHashMap<usize, SymbolId>,
}

/// What a language says about its files.
pub struct Sources {
    pub ending: &'static str,
    /// With the same offsets as the source, and without what the grammar cannot read.
    pub parse: fn(&[u8]) -> Result<Syntax<'static>, String>,
    /// A copy of a dependency is searched no more than the dependency would be.
    pub is_own: fn(&str) -> bool,
}

pub struct Trees<'a> {
    side: &'a Snapshot<'a>,
    sources: Sources,
    parsed: OnceCell<BTreeMap<TreePath, OnceCell<Option<Parsed>>>>,
    texts: OnceCell<Vec<(TreePath, Arc<[u8]>)>>,
    spellers: RefCell<FxHashMap<String, Rc<[TreePath]>>>,
    /// How deep the open question is, and how many steps it has taken.
    effort: Cell<(usize, usize)>,
}

/// A node, with its file.
#[derive(Clone, Copy)]
pub struct Site<'t> {
    parsed: &'t Parsed,
    pub node: Node<'t>,
}

/// Finds a [`Site`] again without borrowing its tree.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Bookmark {
    path: TreePath,
    start: usize,
    end: usize,
}

impl<'a> Trees<'a> {
    pub fn new(side: &'a Snapshot<'a>, sources: Sources) -> Self {
        let (parsed, texts, spellers, effort) = Default::default();
        Self { side, sources, parsed, texts, spellers, effort }
    }

    fn slots(&self) -> &BTreeMap<TreePath, OnceCell<Option<Parsed>>> {
        self.parsed.get_or_init(|| {
            let paths = self.side.listing().unwrap_or_default().iter().map(|(path, _)| path);
            let sources = paths.filter(|path| path.ends_with(self.sources.ending));
            sources.map(|path| (path.clone(), OnceCell::new())).collect()
        })
    }

    pub fn root(&self, path: &str) -> Option<Site<'_>> {
        let parse = || {
            let file = self.side.file(path).ok()?;
            let tokens = file.items.iter().flat_map(|item| &item.tokens);
            let locals = tokens.filter_map(|token| match token.kind {
                TokenKind::Local(id) => Some((token.span().start, id)),
                _ => None,
            });
            Some(Parsed { locals: locals.collect(), syntax: (self.sources.parse)(&file.source).ok()?, file })
        };
        let parsed = self.slots().get(path)?.get_or_init(parse).as_ref()?;
        Some(Site { parsed, node: parsed.syntax.root() })
    }

    /// `None` unless the occurrence is a whole node.
    pub fn of(&self, at: &Occurrence) -> Option<Site<'_>> {
        self.root(&at.file.path)?.at(at.span.start).filter(|site| site.span() == at.span)
    }

    /// The innermost node with the bookmark's text.
    pub fn find(&self, bookmark: &Bookmark) -> Option<Site<'_>> {
        let first = self.root(&bookmark.path)?.at(bookmark.start)?;
        first.lineage().find(|site| site.end() >= bookmark.end)
    }

    /// The tree's own files, with their text.
    pub fn texts(&self) -> &[(TreePath, Arc<[u8]>)] {
        self.texts.get_or_init(|| {
            let own = self.slots().keys().filter(|path| (self.sources.is_own)(path));
            own.filter_map(|path| Some((path.clone(), self.side.bytes(path)?))).collect()
        })
    }

    pub fn files_with(&self, word: &str) -> Rc<[TreePath]> {
        let list = |word: &String| {
            let spelling = self.texts().iter().filter(|(_, text)| has_word(text, word));
            spelling.map(|(path, _)| path.clone()).collect()
        };
        Rc::clone(self.spellers.borrow_mut().entry(word.to_owned()).or_insert_with_key(list))
    }

    /// Each node of the tree's own code that is this word.
    pub fn spelled(&self, word: &str) -> Vec<Site<'_>> {
        let files = self.files_with(word);
        files.iter().filter_map(|path| self.root(path)).flat_map(|root| root.spelled(word)).collect()
    }

    /// A file in which code that spells the word does not parse.
    pub fn hiding(&self, word: &str) -> Option<TreePath> {
        let hides_it = |file: Rc<File>| {
            file.items.iter().any(|item| item.is_unparsed && has_word(file.text(item.span.clone()), word))
        };
        self.files_with(word).iter().find(|path| self.side.file(path).ok().is_none_or(hides_it)).cloned()
    }

    /// The occurrences of `word` in an item, of which one declares it.
    pub fn spelled_in(&self, item: &ItemRef, word: &str) -> impl Iterator<Item = Site<'_>> {
        let (root, start) = (self.root(&item.file.path), item.span.start);
        word_spans(item.bytes(), word).filter_map(move |span| {
            root?.at(start + span.start).filter(|site| site.span() == (start + span.start..start + span.end))
        })
    }

    /// One step of a question that may lead to others. `None` once it has taken too many.
    pub fn step<T>(&self, answer: impl FnOnce() -> Option<T>) -> Option<T> {
        let (depth, taken) = self.effort.get();
        let taken = if depth == 0 { 0 } else { taken };
        self.effort.set((depth + 1, taken + 1));
        let found = if taken < MOST_STEPS { answer() } else { None };
        self.effort.set((depth, self.effort.get().1));
        found
    }
}

impl<'t> Deref for Site<'t> {
    type Target = Node<'t>;

    fn deref(&self) -> &Node<'t> {
        &self.node
    }
}

impl PartialEq for Site<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.node == other.node && std::ptr::eq(self.parsed, other.parsed)
    }
}

impl<'t> Site<'t> {
    /// Another node of its file.
    pub fn to(self, node: Node<'t>) -> Self {
        Self { node, ..self }
    }

    pub fn at(self, offset: usize) -> Option<Self> {
        Some(self.to(self.parsed.syntax.node_at(offset)?))
    }

    pub fn file(self) -> &'t Rc<File> {
        &self.parsed.file
    }

    pub fn path(self) -> &'t str {
        &self.parsed.file.path
    }

    /// For a report: `path:line`.
    pub fn place(self) -> String {
        format!("{}:{}", self.path(), self.file().line_of(self.start()))
    }

    pub fn bookmark(self) -> Bookmark {
        Bookmark { path: self.file().path.clone(), start: self.start(), end: self.end() }
    }

    pub fn parent(self) -> Option<Self> {
        Some(self.to(self.node.parent()?))
    }

    pub fn is_in(self, kind: &str) -> bool {
        self.node.parent().is_some_and(|parent| parent.is(kind))
    }

    /// It, then each node around it.
    pub fn lineage(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |site| site.parent())
    }

    pub fn enclosing(self, kinds: &[&str]) -> Option<Self> {
        self.lineage().skip(1).find(|outer| kinds.contains(&outer.kind()))
    }

    pub fn field(self, name: &str) -> Option<Self> {
        Some(self.to(self.node.field(name)?))
    }

    /// The children that carry meaning.
    pub fn parts(self) -> impl Iterator<Item = Self> {
        let parts = self.node.children().filter(|part| part.is_named() && !part.kind().ends_with("comment"));
        parts.map(move |part| self.to(part))
    }

    pub fn fields(self, name: &'static str) -> impl Iterator<Item = Self> {
        self.parts().filter(move |part| part.role() == name)
    }

    /// Its place among its parent's parts.
    pub fn position(self) -> usize {
        self.parent().and_then(|parent| parent.parts().position(|part| part == self)).unwrap_or_default()
    }

    pub fn descendants(self) -> impl Iterator<Item = Self> {
        self.node.descendants().map(move |inner| self.to(inner))
    }

    /// The nodes within it that are this word.
    pub fn spelled(self, word: &str) -> Vec<Self> {
        let found = word_spans(self.bytes(), word).filter_map(|span| self.at(self.start() + span.start));
        found.filter(|site| site.bytes() == word.as_bytes() && site.kind().ends_with("identifier")).collect()
    }

    pub fn spells(self, text: &str) -> bool {
        self.bytes().contains_str(text)
    }

    /// The innermost item that has it.
    pub fn item(self) -> Option<ItemRef> {
        let file = self.file();
        let started = file.items.iter().as_slice().partition_point(|item| item.span.start <= self.start());
        let last = ItemId::at(started.checked_sub(1)?);
        file.lineage(last).map(|id| file.item(id)).find(|item| item.span.contains(&self.start()))
    }

    /// The local that it names.
    pub fn local(self) -> Option<&'t Symbol> {
        let id = self.parsed.locals.get(&self.start()).filter(|_| self.is_leaf())?;
        Some(&self.parsed.file.symbols[*id])
    }

    /// Where the local that it names is declared.
    pub fn origin(self) -> Option<Self> {
        match self.local()?.origin {
            Origin::Local(offset) => self.at(offset),
            _ => None,
        }
    }
}
