//! Which files of a tree spell some words, for questions about the tree as a whole.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::search::{Survey, survey};
use super::suspects::Suspects;
use crate::error::Error;
use crate::prover::model::Family;
use crate::prover::paths::TreePath;
use crate::prover::tree::Snapshot;

pub struct Spellers<'a> {
    pub side: &'a Snapshot<'a>,
    known: RefCell<FxHashMap<BTreeSet<String>, Rc<Survey>>>,
}

impl<'a> Spellers<'a> {
    pub fn new(side: &'a Snapshot<'a>) -> Self {
        Self { side, known: RefCell::default() }
    }

    /// Each new set of words takes one pass over the tree.
    pub fn survey(&self, words: BTreeSet<String>) -> Rc<Survey> {
        let search = |words: &BTreeSet<String>| {
            let suspects = Suspects { spellings: words.clone(), ..Suspects::default() };
            Rc::new(self.side.store.or_fail(survey(self.side, &suspects).map_err(Error::new)))
        };
        Rc::clone(self.known.borrow_mut().entry(words).or_insert_with_key(search))
    }

    /// The code of `family` that spells each of `words`.
    pub fn by_word(&self, family: Family, words: BTreeSet<String>) -> FxHashMap<String, Vec<TreePath>> {
        let mut spellers: FxHashMap<_, _> = words.iter().map(|word| (word.clone(), Vec::new())).collect();
        for hits in
            self.survey(words).files.iter().filter(|it| it.profile.is_some_and(|own| own.family == family))
        {
            for word in hits.words.keys() {
                spellers.entry(word.clone()).or_default().push(hits.path.clone());
            }
        }
        spellers
    }

    /// The files that can use code of `family` and spell one of `words`. Not all of them have an outline.
    pub fn code_with(&self, family: Family, words: &[&str]) -> Vec<TreePath> {
        let survey = self.survey(words.iter().map(|word| (*word).to_owned()).collect());
        let hits = survey.files.iter().filter(|hits| {
            !hits.words.is_empty() && hits.profile.is_some_and(|profile| profile.family == family)
        });
        hits.map(|hits| hits.path.clone()).chain(survey.too_large.iter().cloned()).collect()
    }
}
