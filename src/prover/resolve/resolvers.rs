//! The resolvers of one side of a commit, each made when it is first needed.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::language::{ChangedPaths, Language, Resolver};
use crate::prover::model::{Family, Profile};
use crate::prover::tree::Snapshot;

pub type Languages = fn(Family) -> &'static Language;

pub struct Resolvers<'a> {
    pub side: &'a Snapshot<'a>,
    pub changed: ChangedPaths,
    pub languages: Languages,
    made: RefCell<FxHashMap<Family, Rc<dyn Resolver + 'a>>>,
}

impl<'a> Resolvers<'a> {
    pub fn new(side: &'a Snapshot<'a>, changed: &ChangedPaths, languages: Languages) -> Self {
        Self { side, changed: Rc::clone(changed), languages, made: RefCell::default() }
    }

    pub fn of(&self, profile: &Profile) -> Rc<dyn Resolver + 'a> {
        let make = || ((self.languages)(profile.family).resolver)(self.side, Rc::clone(&self.changed)).into();
        Rc::clone(self.made.borrow_mut().entry(profile.family).or_insert_with(make))
    }
}
