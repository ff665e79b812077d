//! Finds code by its offset and by its words, and says which files see which.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::source::{Place, Source};
use crate::prover::front::c::files::is_header;
use crate::prover::front::c::lookup::Lookup;
use crate::prover::model::{Family, File, ItemRef, Mention};
use crate::prover::paths::TreePath;
use crate::prover::resolve::{Likelihood, Occurrence, Spellers};
use crate::prover::words::word_spans;

pub struct Names<'r, 'a> {
    pub lookup: &'r Lookup<'a>,
    pub spellers: &'r Spellers<'r>,
    /// The macros of the tree that have a `##`.
    pub pasters: OnceCell<Vec<Rc<Source>>>,
    pub may_be_c89: OnceCell<bool>,
    outermost: RefCell<FxHashMap<TreePath, Rc<[ItemRef]>>>,
    sources: RefCell<FxHashMap<(TreePath, usize), Rc<Source>>>,
    by_word: RefCell<FxHashMap<String, Rc<[Place]>>>,
}

impl<'r, 'a> Names<'r, 'a> {
    pub fn new(lookup: &'r Lookup<'a>, spellers: &'r Spellers<'r>) -> Self {
        let (pasters, may_be_c89, outermost, sources, by_word) = Default::default();
        Self { lookup, spellers, pasters, may_be_c89, outermost, sources, by_word }
    }

    /// The body of a method in its class is also an item, which comes after the class.
    fn outermost(&self, file: &Rc<File>) -> Rc<[ItemRef]> {
        let find = || {
            let mut end = 0;
            let items = file.all_items().filter(|item| {
                let is_outermost = item.span.start >= end;
                end = end.max(item.span.end);
                is_outermost
            });
            items.collect()
        };
        Rc::clone(self.outermost.borrow_mut().entry(file.path.clone()).or_insert_with(find))
    }

    pub fn source(&self, file: &Rc<File>, offset: usize) -> Rc<Source> {
        let items = self.outermost(file);
        let next = items.partition_point(|item| item.span.end <= offset);
        let (span, item) = match items.get(next) {
            Some(item) if item.span.contains(&offset) => (item.span.clone(), Some(item.clone())),
            later => {
                let start = items.get(next.wrapping_sub(1)).map_or(0, |item| item.span.end);
                (start..later.map_or(file.source.len(), |item| item.span.start), None)
            }
        };
        let mut sources = self.sources.borrow_mut();
        Rc::clone(
            sources.entry((file.path.clone(), span.start)).or_insert_with(|| Source::new(file, item, span)),
        )
    }

    pub fn source_of(&self, item: &ItemRef) -> Rc<Source> {
        self.source(&item.file, item.span.start)
    }

    pub fn place(&self, at: &Occurrence) -> Option<Place> {
        self.source(&at.file, at.span.start).place_of(at.span.start)
    }

    pub fn files_with(&self, words: &[&str]) -> Vec<Rc<File>> {
        let paths = self.spellers.code_with(Family::C, words);
        paths.iter().filter_map(|path| self.lookup.side.file(path).ok()).collect()
    }

    pub fn places_in(&self, file: &Rc<File>, word: &str) -> Vec<Place> {
        let places = word_spans(&file.source, word)
            .filter_map(|span| self.source(file, span.start).place_of(span.start));
        places.filter(|place| place.text() == word).collect()
    }

    /// Wherever the tree's code has the word.
    pub fn places(&self, word: &str) -> Rc<[Place]> {
        if let Some(known) = self.by_word.borrow().get(word) {
            return Rc::clone(known);
        }
        let found: Rc<[Place]> =
            self.files_with(&[word]).iter().flat_map(|file| self.places_in(file, word)).collect();
        self.by_word.borrow_mut().insert(word.to_owned(), Rc::clone(&found));
        found
    }

    /// Whether other files may read it as part of themselves.
    fn is_included(&self, file: &File) -> bool {
        is_header(&file.path) || !self.lookup.includes.includers(&file.path).is_empty()
    }

    /// Whether code in `user` is compiled with what `home` declares.
    pub fn sight(&self, user: &Rc<File>, home: &Rc<File>) -> Likelihood {
        let includes = |one: &Rc<File>, other: &File| {
            self.lookup.includes.closure(one).headers.contains_key(&other.path)
        };
        let pastes = |file: &File| {
            file.items.iter().flat_map(|item| &item.references).any(|it| it.mention == Mention::Required)
        };
        if user.path == home.path || includes(user, home) {
            return Likelihood::Surely;
        }
        let is_possible = match (self.is_included(user), self.is_included(home)) {
            (true, true) => true,
            (true, false) => includes(home, user) || pastes(home),
            // A header that was not found may be this one, or include it.
            (false, true) => {
                let closure = self.lookup.includes.closure(user);
                pastes(user)
                    || !closure.unread.is_empty()
                    || self
                        .lookup
                        .includes
                        .includers(&home.path)
                        .iter()
                        .any(|(path, _)| *path == user.path || closure.headers.contains_key(path))
            }
            (false, false) => false,
        };
        if is_possible { Likelihood::Perhaps } else { Likelihood::Never }
    }
}
