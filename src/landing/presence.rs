//! Whether the target's tree has the change of an excluded commit, however it came there.

use std::collections::HashSet;

use itertools::Itertools;

use super::lines::{Digest, Texts};
use super::part::{self, Part};
use super::patch::Patch;
use super::whereabouts::Whereabouts;
use super::window::Window;
use crate::chain::word::Kind;
use crate::error::Result;
use crate::git::{Commit, ObjectId};

/// Whether `some` is nine tenths of `all`. So much in common is no coincidence.
fn is_nearly_all(some: usize, all: usize) -> bool {
    10 * some >= 9 * all
}

pub struct Excluded<'a> {
    pub commit: &'a Commit,
    pub patch: &'a Patch,
    /// Its parent's tree.
    pub parent: ObjectId,
    /// The tree before its series.
    pub start: ObjectId,
    /// Its latest ancestor that the target has.
    pub fork: Option<Commit>,
}

/// What one commit brought of an excluded change.
pub struct Trace {
    /// The window's start, for what was there before it.
    pub commit: Commit,
    pub parts: Vec<String>,
    /// Whether the target has all of the change.
    pub is_whole: bool,
}

/// A part that the target has, and the commits of the window that brought it.
type Arrival<'a> = (Part, Vec<&'a (Commit, Patch)>);

pub struct Search<'a> {
    window: &'a Window,
    texts: &'a Texts<'a>,
    whereabouts: Whereabouts<'a>,
    /// With the copies that count as them.
    approved: HashSet<ObjectId>,
}

impl<'a> Search<'a> {
    pub fn new(window: &'a Window, texts: &'a Texts<'a>, approved: HashSet<ObjectId>) -> Self {
        Self { window, texts, whereabouts: Whereabouts::new(window, texts), approved }
    }

    /// Empty if none of the change is there, or if approved work of its own accounts for what is.
    pub fn traces(&self, excluded: &Excluded) -> Result<Vec<Trace>> {
        let own_paths = excluded.patch.edits().flat_map(|edit| &edit.paths).collect_vec();
        let (mut arrivals, mut present, mut sought) = (Vec::<Arrival>::new(), 0, 0);
        for mut part in Part::all(excluded.patch, self.texts, &self.window.renames)? {
            self.whereabouts.extend(&mut part, excluded.parent, &own_paths)?;
            let extent = part.extent_in(self.window.target.tree, self.texts)?;
            if extent == 0 || self.whereabouts.has_only_moved(&part, excluded.parent)? {
                sought += part.size();
            } else if let Some(bringers) = self.bringers(&part, extent, excluded)? {
                (present, sought) = (present + extent, sought + part.size());
                arrivals.push((part, bringers));
            }
        }
        let mut innocent = HashSet::new();
        if !is_nearly_all(present, sought) {
            let material = part::material(excluded.patch, self.texts)?.into_iter().collect();
            for (commit, patch) in
                arrivals.iter().flat_map(|(_, bringers)| bringers).unique_by(|own| own.0.id)
            {
                if self.approved.contains(&commit.id)
                    && !self.is_a_copy(commit, patch, excluded.commit, &material)?
                {
                    innocent.insert(commit.id);
                }
            }
        }
        Ok(self.by_commit(&arrivals, &innocent, present == sought))
    }

    /// `None` if the target was always so, as when the part only takes back what never landed.
    fn bringers(
        &self,
        part: &Part,
        extent: usize,
        excluded: &Excluded,
    ) -> Result<Option<Vec<&'a (Commit, Patch)>>> {
        let extent_in = |tree: ObjectId| part.extent_in(tree, self.texts);
        if extent_in(excluded.start)? >= extent {
            return Ok(None);
        }
        let ancestors =
            excluded.fork.as_ref().map(|fork| self.window.reached_from(fork.id)).unwrap_or_default();
        let mut bringers = Vec::new();
        for change in
            self.window.that_change(&part.places).filter(|(commit, _)| !ancestors.contains(&commit.id))
        {
            let after = extent_in(change.0.tree)?;
            let mut is_new = after > 0;
            for parent in &change.0.parents {
                is_new = is_new && extent_in(self.texts.repository.commit(*parent)?.tree)? < after;
            }
            bringers.extend(is_new.then_some(change));
        }
        let at_the_fork = excluded.fork.as_ref().map_or(Ok(0), |fork| extent_in(fork.tree))?;
        Ok((!bringers.is_empty() || at_the_fork < extent).then_some(bringers))
    }

    /// A copy says where it is from, or has little of its own.
    fn is_a_copy(
        &self,
        commit: &Commit,
        patch: &Patch,
        original: &Commit,
        material: &HashSet<Digest>,
    ) -> Result<bool> {
        let own = part::material(patch, self.texts)?;
        Ok(has_the_subject_of(commit, original)
            || commit.message.contains(&format!("cherry picked from commit {}", original.id))
            || is_nearly_all(own.iter().filter(|line| material.contains(line)).count(), own.len()))
    }

    fn by_commit(&self, arrivals: &[Arrival], innocent: &HashSet<ObjectId>, is_whole: bool) -> Vec<Trace> {
        let (mut traces, start) =
            (Vec::<Trace>::new(), self.window.since.as_ref().unwrap_or(&self.window.target));
        for (part, bringers) in arrivals {
            let commits =
                bringers.iter().map(|(commit, _)| commit).filter(|commit| !innocent.contains(&commit.id));
            for commit in commits.chain(bringers.is_empty().then_some(start)) {
                match traces.iter_mut().find(|trace| trace.commit.id == commit.id) {
                    Some(trace) => trace.parts.push(part.to_string()),
                    None => {
                        traces.push(Trace { commit: commit.clone(), parts: vec![part.to_string()], is_whole })
                    }
                }
            }
        }
        traces
    }
}

/// `label --split` adds a mark in brackets, and may change the word.
fn has_the_subject_of(commit: &Commit, original: &Commit) -> bool {
    let [own, theirs] = [commit, original].map(|commit| {
        commit.subject().replace(Kind::NonMechanical.word(), "").replace(Kind::Mechanical.word(), "")
    });
    let mark = own.strip_prefix(&theirs).filter(|_| theirs.contains(char::is_alphanumeric));
    mark.is_some_and(|mark| mark.is_empty() || mark.ends_with(" only)"))
}
