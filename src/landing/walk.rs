//! Reads the window from its oldest commit on, for copies and reverts of whole patches.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use itertools::Itertools;

use super::claim::{Claim, Series};
use super::fate::{Fate, Intruder};
use super::index::{Index, Sought};
use super::patch::{Likeness, Matcher, Patch};
use super::window::Window;
use crate::error::Result;
use crate::git::{Commit, ObjectId};
use crate::prover::Prover;

/// git abbreviates an id to no fewer.
const FEWEST_DIGITS: usize = 4;

/// What a commit is taken for, when a whole range makes the same change as one of its commits.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Preference {
    Squash,
    Rebase,
}

#[derive(Clone)]
pub struct Findings {
    pub fates: HashMap<ObjectId, Fate>,
    pub intruders: Vec<Intruder>,
}

struct Walk<'a> {
    matcher: Matcher<'a>,
    prover: &'a Prover<'a>,
    claim: &'a Claim,
    preference: Preference,
    copies: Index<'a>,
    reverts: Index<'a>,
    forbidden: Index<'a>,
    /// The commits that a message could name, by their digits.
    known: BTreeMap<String, ObjectId>,
    patches: &'a HashMap<ObjectId, &'a Patch>,
    fates: HashMap<ObjectId, Fate>,
    unseen: HashSet<ObjectId>,
    /// For each commit read, the fates that undoing it would bring back.
    effects: HashMap<ObjectId, Vec<(ObjectId, Fate)>>,
    intruders: Vec<Intruder>,
}

/// `start` is what reachability alone shows.
pub fn through(
    window: &Window,
    matcher: Matcher,
    prover: &Prover,
    claim: &Claim,
    [approved, excluded]: [&[Sought]; 2],
    start: Findings,
) -> Result<Findings> {
    let reversed = approved.iter().map(Sought::reversed).collect_vec();
    let patches: HashMap<_, _> = window.commits.iter().map(|(commit, patch)| (commit.id, patch)).collect();
    let read = |preference: Preference| {
        let Findings { fates, intruders } = start.clone();
        let mut walk = Walk {
            matcher,
            prover,
            claim,
            preference,
            copies: Index::of(matcher.repository, approved)?,
            reverts: Index::of(matcher.repository, &reversed)?,
            forbidden: Index::of(matcher.repository, excluded)?,
            known: patches.keys().chain(fates.keys()).map(|id| (id.to_string(), *id)).collect(),
            unseen: patches.keys().copied().collect(),
            patches: &patches,
            fates,
            effects: HashMap::new(),
            intruders,
        };
        window.commits.iter().try_for_each(|(commit, patch)| walk.read(commit, patch))?;
        Result::Ok(Findings { fates: walk.fates, intruders: walk.intruders })
    };
    let first = read(Preference::Squash)?;
    if !claim.allows_rewritten || first.holds() {
        return Ok(first);
    }
    Ok(Some(read(Preference::Rebase)?).filter(Findings::holds).unwrap_or(first))
}

impl Findings {
    fn holds(&self) -> bool {
        self.intruders.is_empty() && self.fates.values().all(|fate| fate.has_landed())
    }
}

impl<'a> Walk<'a> {
    fn read(&mut self, commit: &Commit, patch: &Patch) -> Result<()> {
        self.unseen.remove(&commit.id);
        let is_named = self.intruders.iter().any(|known| known.commit.id == commit.id);
        let copied = if is_named { None } else { self.excluded_copied_by(commit, patch)? };
        self.intruders.extend(copied.map(|id| Intruder::new(commit, Some(id))));
        if self.fates.contains_key(&commit.id) {
            self.effects.insert(commit.id, vec![(commit.id, Fate::Reverted(commit.id))]);
            return Ok(());
        }

        let changes = if commit.is_a_merge() { HashMap::new() } else { self.changes_by(commit, patch)? };
        let is_a_landing = self.claim.allows_rewritten
            && !changes.is_empty()
            && changes.values().all(|fate| fate.has_landed());
        let earlier =
            changes.into_iter().filter_map(|(id, fate)| Some((id, self.fates.insert(id, fate)?))).collect();
        self.effects.insert(commit.id, earlier);
        let is_explained = is_a_landing || is_named || copied.is_some();
        if self.claim.is_exact && !is_explained && !self.is_a_plain_merge(commit, patch)? {
            self.intruders.push(Intruder::new(commit, None));
        }
        Ok(())
    }

    fn excluded_copied_by(&self, commit: &Commit, patch: &Patch) -> Result<Option<ObjectId>> {
        let named: HashSet<ObjectId> = self.intruders.iter().filter_map(|own| own.excluded).collect();
        let candidates = self.forbidden.candidates(patch, self.matcher)?.into_iter();
        let (again, fresh): (Vec<_>, Vec<_>) =
            candidates.partition(|own| own.commits.iter().any(|id| named.contains(id)));
        // A merge repeats what it merges, which has been named already.
        for sought in fresh.into_iter().chain(again.into_iter().filter(|_| !commit.is_a_merge())) {
            if self.matcher.is_within(&sought.patch, patch, Likeness::Lines)? {
                return Ok(sought.commits.last().copied());
            }
        }
        Ok(None)
    }

    fn is_out(&self, id: &ObjectId) -> bool {
        self.fates.get(id).is_some_and(|fate| !fate.has_landed())
    }

    fn is_in(&self, id: &ObjectId) -> bool {
        self.fates.get(id).is_some_and(|fate| fate.has_landed()) && !self.unseen.contains(id)
    }

    /// The new fates of the approved commits that `commit` lands, reverts or restores.
    fn changes_by(&self, commit: &Commit, patch: &Patch) -> Result<HashMap<ObjectId, Fate>> {
        let empty = Vec::from_iter(patch.is_empty().then(|| self.empty_original_of(commit)).flatten());
        let copied = self.approved_copied_by(patch)?.map_or(&empty, |sought| &sought.commits);
        // An approved commit may take back an earlier one, and so may its first copy.
        let is_a_first_copy = copied.iter().any(|id| self.fates.get(id) == Some(&Fate::Missing));
        let mut changes = if is_a_first_copy { HashMap::new() } else { self.undone_by(commit, patch)? };
        for id in copied.iter().filter(|id| self.is_out(id)) {
            let fate = match (self.fates.get(id), copied.len()) {
                (Some(Fate::Reverted(_)), _) if self.effects.contains_key(id) => Fate::Reachable,
                _ if !self.claim.allows_rewritten => Fate::Rewritten(commit.id),
                (_, 1) => Fate::Rebased(commit.id),
                _ => Fate::Squashed(commit.id),
            };
            changes.entry(*id).or_insert(fate);
        }
        Ok(changes)
    }

    /// One commit is a copy of one thing: of those that fit, the oldest that has no copy yet.
    fn approved_copied_by(&self, patch: &Patch) -> Result<Option<&'a Sought>> {
        let mut candidates = self.copies.candidates(patch, self.matcher)?;
        candidates.retain(|sought| sought.commits.iter().any(|id| self.is_out(id)));
        let has_a_copy = |id: &ObjectId| self.fates.get(id) != Some(&Fate::Missing);
        candidates.sort_by_cached_key(|sought| {
            let is_put_off = self.preference == Preference::Rebase && sought.commits.len() > 1;
            (is_put_off, Reverse(sought.commits.len()), sought.commits.iter().all(has_a_copy))
        });
        for sought in candidates {
            if self.matcher.is_exactly(&sought.patch, patch)? {
                return Ok(Some(sought));
            }
        }
        Ok(None)
    }

    /// An empty commit has only its message to be known by.
    fn empty_original_of(&self, copy: &Commit) -> Option<ObjectId> {
        let is_empty =
            |commit: &Commit| self.prover.trees_of(commit).is_ok_and(|[before, after]| before == after);
        let mut approved = self.claim.approved().iter().flat_map(Series::changes);
        approved
            .find(|own| own.message == copy.message && self.is_out(&own.id) && is_empty(own))
            .map(|own| own.id)
    }

    /// What `commit` reverts, or restores by reverting a revert.
    fn undone_by(&self, commit: &Commit, patch: &Patch) -> Result<HashMap<ObjectId, Fate>> {
        let mut changes = HashMap::new();
        for named in self.named_reverts(&commit.message).filter(|_| !patch.is_empty()) {
            let undone = match self.effects.get(&named).filter(|effects| !effects.is_empty()) {
                Some(effects) => effects.clone(),
                None => self.merged_by(named)?.into_iter().map(|id| (id, Fate::Missing)).collect(),
            };
            for (id, earlier) in undone {
                if self.is_in(&id) && !earlier.has_landed() {
                    changes.insert(id, Fate::Reverted(commit.id));
                } else if earlier.has_landed() && self.fates.get(&id) == Some(&Fate::Reverted(named)) {
                    // Only the patch can show that it is back, and not the message alone.
                    let was = self.patches.get(&named).map(|revert| revert.reversed()).unwrap_or_default();
                    changes.extend(
                        self.matcher.is_within(&was, patch, Likeness::Place)?.then_some((id, earlier)),
                    );
                }
            }
        }
        for sought in self.reverts.candidates(patch, self.matcher)? {
            let landed = sought.commits.iter().filter(|id| self.is_in(id)).collect_vec();
            if !landed.is_empty() && self.matcher.is_within(&sought.patch, patch, Likeness::Place)? {
                changes.extend(landed.into_iter().map(|id| (*id, Fate::Reverted(commit.id))));
            }
        }
        Ok(changes)
    }

    /// The commits that a message says it reverts, as `git revert` words it. `--reference` abbreviates them.
    fn named_reverts(&self, message: &str) -> impl Iterator<Item = ObjectId> {
        let rests = message.split("This reverts commit ").skip(1);
        let named = rests.filter_map(|rest| rest.split(|c: char| !c.is_ascii_hexdigit()).next());
        named.filter(|digits| digits.len() >= FEWEST_DIGITS).flat_map(|digits| {
            let from_there = self.known.range(digits.to_owned()..);
            from_there.take_while(move |(whole, _)| whole.starts_with(digits)).map(|(_, id)| *id)
        })
    }

    /// The approved commits that `id` is, or that it brought in if it is a merge.
    fn merged_by(&self, id: ObjectId) -> Result<Vec<ObjectId>> {
        let repository = self.matcher.repository;
        let parents =
            if self.effects.contains_key(&id) { repository.commit(id)?.parents } else { Vec::new() };
        Ok(match parents.as_slice() {
            [first, _, ..] => {
                repository.commits_between(&[*first], id)?.iter().map(|commit| commit.id).collect()
            }
            _ => vec![id],
        })
    }

    /// Whether it is a merge that changes nothing of its own.
    fn is_a_plain_merge(&self, commit: &Commit, patch: &Patch) -> Result<bool> {
        let (repository, &[first, second]) = (self.matcher.repository, commit.parents.as_slice()) else {
            return Ok(false);
        };
        let Some(base) = repository.merge_base(first, second)? else { return Ok(false) };
        let trees = [repository.commit(base)?.tree, repository.commit(second)?.tree];
        let brought = Patch::between(repository, self.prover, &[trees])?.pop().unwrap_or_default();
        Ok((brought.is_empty() && patch.is_empty()) || self.matcher.is_exactly(&brought, patch)?)
    }
}
