//! Whether the target's tree has the change of an excluded commit, however it came there.

use std::collections::HashSet;

use itertools::Itertools;

use super::lines::{Digest, Texts};
use super::part::{self, Part};
use super::patch::Patch;
use super::whereabouts::Whereabouts;
use super::window::Window;
use crate::chain::message::word::Kind;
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

/// A part that the target has.
struct Arrival<'a> {
    part: Part,
    extent: usize,
    /// As when the part only takes back what never landed.
    was_always_so: bool,
    /// The commits of the window that brought it.
    bringers: Vec<&'a (Commit, Patch)>,
}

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
        let (mut arrivals, mut absent) = (Vec::new(), 0);
        for mut part in Part::all(excluded.patch, self.texts, &self.window.renames)? {
            self.whereabouts.extend(&mut part, excluded.parent, &own_paths)?;
            let extent_in = |tree: ObjectId| part.extent_in(tree, self.texts);
            let extent = extent_in(self.window.target.tree)?;
            if extent == 0 || self.whereabouts.has_only_moved(&part, excluded.parent)? {
                absent += part.size();
            } else if extent_in(excluded.start)? < extent {
                let at_the_fork = excluded.fork.as_ref().map_or(Ok(0), |fork| extent_in(fork.tree))?;
                arrivals.push(Arrival {
                    was_always_so: at_the_fork >= extent,
                    part,
                    extent,
                    bringers: Vec::new(),
                });
            }
        }
        self.find_bringers(&mut arrivals, excluded)?;
        arrivals.retain(|own| !own.was_always_so || !own.bringers.is_empty());
        let present: usize = arrivals.iter().map(|own| own.extent).sum();
        let sought = absent + arrivals.iter().map(|own| own.part.size()).sum::<usize>();
        // Others often add the same import, say, and no landing can answer for what came before it.
        let is_an_old_line =
            |own: &Arrival| own.bringers.is_empty() && own.part.before.is_some() && own.part.hunk().is_some();
        if present == 1 && 2 * present < sought && arrivals.iter().all(is_an_old_line) {
            return Ok(Vec::new());
        }
        let mut innocent = HashSet::new();
        if !arrivals.is_empty() && !is_nearly_all(present, sought) {
            let material = part::material(excluded.patch, self.texts)?.into_iter().collect();
            for (commit, patch) in arrivals.iter().flat_map(|own| &own.bringers).unique_by(|own| own.0.id) {
                if self.approved.contains(&commit.id)
                    && !self.is_a_copy(commit, patch, excluded.commit, &material)?
                {
                    innocent.insert(commit.id);
                }
            }
        }
        Ok(self.by_commit(&arrivals, &innocent, present == sought))
    }

    /// Commit by commit, so that each version of a file is read once.
    fn find_bringers(&self, arrivals: &mut [Arrival<'a>], excluded: &Excluded) -> Result<()> {
        let places = arrivals.iter().flat_map(|own| own.part.places.clone()).collect_vec();
        let fork = excluded.fork.as_ref().filter(|_| !places.is_empty());
        let ancestors = fork.map(|fork| self.window.reached_from(fork.id)).unwrap_or_default();
        for change in self.window.that_change(&places).filter(|(commit, _)| !ancestors.contains(&commit.id)) {
            let (commit, patch) = change;
            let parents: Vec<Commit> =
                commit.parents.iter().map(|id| self.texts.repository.commit(*id)).try_collect()?;
            let changed: HashSet<&String> = patch.edits().flat_map(|edit| &edit.paths).collect();
            for own in
                arrivals.iter_mut().filter(|own| own.part.places.iter().any(|path| changed.contains(path)))
            {
                let after = own.part.extent_in(commit.tree, self.texts)?;
                let mut is_new = after > 0;
                for parent in &parents {
                    is_new = is_new && own.part.extent_in(parent.tree, self.texts)? < after;
                }
                own.bringers.extend(is_new.then_some(change));
            }
        }
        Ok(())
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
        for Arrival { part, bringers, .. } in arrivals {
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
