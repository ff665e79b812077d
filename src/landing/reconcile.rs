//! The gate: whether what was approved, and nothing that was excluded, is in the target.

use std::collections::{HashMap, HashSet};

use super::claim::{Claim, Series};
use super::patch::{Likeness, Patch};
use crate::error::Result;
use crate::git::{Commit, ObjectId, Repository};
use crate::prover::Prover;

/// What became of an approved commit.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    Reachable,
    Rebased(ObjectId),
    Squashed(ObjectId),
    Missing,
    /// Only as this copy, which was not allowed.
    Rewritten(ObjectId),
    Reverted(ObjectId),
}

impl Fate {
    pub fn has_landed(self) -> bool {
        matches!(self, Self::Reachable | Self::Rebased(_) | Self::Squashed(_))
    }
}

pub struct Intruder {
    pub commit: Commit,
    /// The excluded commit that it is, or is a copy of. `None` if it is merely unapproved.
    pub excluded: Option<ObjectId>,
}

pub struct Reconciliation {
    pub target: ObjectId,
    pub since: Option<ObjectId>,
    pub window: usize,
    pub approved: Vec<(Commit, Fate)>,
    pub excluded: usize,
    pub intruders: Vec<Intruder>,
    /// Private, so that only [`reconcile`] can make one of these.
    holds: bool,
}

/// Proof that the gate held for a target. Teardown takes one, and only [`Reconciliation::gate`] gives it.
pub struct Passed {
    target: ObjectId,
}

impl Passed {
    pub fn target(&self) -> ObjectId {
        self.target
    }
}

impl Reconciliation {
    pub fn gate(&self) -> Option<Passed> {
        self.holds.then_some(Passed { target: self.target })
    }
}

/// A patch to look for, and the commits that it stands for.
struct Sought {
    patch: Patch,
    commits: Vec<ObjectId>,
}

/// Patches by their first path, so that a commit is compared only with those that it could hold.
#[derive(Default)]
struct Index(HashMap<String, Vec<Sought>>);

impl Index {
    /// Each commit's own patch, and the whole of each series, as a squash would have it.
    fn of(repository: &Repository, prover: &Prover, series: &[Series], reversed: bool) -> Result<Self> {
        let mut index = Self::default();
        let mut add = |patch: Patch, commits: &[Commit]| {
            let patch = if reversed { patch.reversed() } else { patch };
            let first = patch.paths().next().map(str::to_owned);
            let commits = commits.iter().map(|commit| commit.id).collect();
            first
                .into_iter()
                .zip([Sought { patch, commits }])
                .for_each(|(path, sought)| index.0.entry(path).or_default().push(sought));
        };
        for series in series {
            for commit in series
                .commits()
                .iter()
                .filter(|commit| commit.parents.len() < 2 || series.commits().len() == 1)
            {
                add(Patch::of(prover, commit)?, std::slice::from_ref(commit));
            }
            if let [_, .., tip] = series.commits() {
                for base in series.bases() {
                    add(Patch::between(prover, [repository.commit(base)?.tree, tip.tree])?, series.commits());
                }
            }
        }
        Ok(index)
    }

    fn matches(&self, patch: &Patch, test: impl Fn(&Patch) -> Result<bool>) -> Result<Vec<&[ObjectId]>> {
        let candidates = patch.paths().filter_map(|path| self.0.get(path)).flatten();
        candidates
            .filter_map(|sought| {
                test(&sought.patch).map(|holds| holds.then_some(&*sought.commits)).transpose()
            })
            .collect()
    }
}

/// The commits that a message says it reverts, as `git revert` words it.
fn named_reverts(message: &str) -> impl Iterator<Item = ObjectId> {
    let rests = message.split("This reverts commit ").skip(1);
    rests.filter_map(|rest| {
        ObjectId::from_hex(rest.split(|c: char| !c.is_ascii_hexdigit()).next()?.as_bytes())
    })
}

/// Reads the window from its oldest commit on.
struct Walk<'a> {
    repository: &'a Repository,
    prover: &'a Prover<'a>,
    claim: &'a Claim,
    copies: Index,
    reverts: Index,
    forbidden: Index,
    fates: HashMap<ObjectId, Fate>,
    unseen: HashSet<ObjectId>,
    /// For each commit read, the fates that undoing it would bring back.
    effects: HashMap<ObjectId, Vec<(ObjectId, Fate)>>,
    intruders: Vec<Intruder>,
}

pub fn reconcile(repository: &Repository, claim: &Claim, target: ObjectId) -> Result<Reconciliation> {
    let all = |series: &'_ [Series]| -> Vec<Commit> {
        let mut seen = HashSet::new();
        series.iter().flat_map(Series::commits).filter(|commit| seen.insert(commit.id)).cloned().collect()
    };
    let (approved, excluded) = (all(claim.approved()), all(&claim.excluded));
    let window = repository.commits_between(claim.since.as_slice(), target)?;
    let claimed: Vec<ObjectId> = approved.iter().chain(&excluded).map(|commit| commit.id).collect();
    let mut absent: HashSet<ObjectId> =
        repository.commits_of(&claimed, &[target])?.iter().map(|commit| commit.id).collect();
    window.iter().for_each(|commit| {
        absent.remove(&commit.id);
    });

    let prover = Prover::new(repository, 1, 1);
    let fate = |commit: &Commit| {
        (commit.id, if absent.contains(&commit.id) { Fate::Missing } else { Fate::Reachable })
    };
    let present = excluded.iter().filter(|commit| !absent.contains(&commit.id));
    let mut walk = Walk {
        repository,
        prover: &prover,
        claim,
        copies: Index::of(repository, &prover, claim.approved(), false)?,
        reverts: Index::of(repository, &prover, claim.approved(), true)?,
        forbidden: Index::of(repository, &prover, &claim.excluded, false)?,
        fates: approved.iter().map(fate).collect(),
        unseen: window.iter().map(|commit| commit.id).collect(),
        effects: HashMap::new(),
        intruders: present
            .map(|commit| Intruder { commit: commit.clone(), excluded: Some(commit.id) })
            .collect(),
    };
    window.iter().try_for_each(|commit| walk.read(commit))?;

    let Walk { fates, intruders, .. } = walk;
    let approved: Vec<(Commit, Fate)> = approved
        .into_iter()
        .map(|commit| (fates[&commit.id], commit))
        .map(|(fate, commit)| (commit, fate))
        .collect();
    let holds = intruders.is_empty() && approved.iter().all(|(_, fate)| fate.has_landed());
    Ok(Reconciliation {
        target,
        since: claim.since,
        window: window.len(),
        approved,
        excluded: excluded.len(),
        intruders,
        holds,
    })
}

impl Walk<'_> {
    fn read(&mut self, commit: &Commit) -> Result<()> {
        let (repository, patch) = (self.repository, Patch::of(self.prover, commit)?);
        self.unseen.remove(&commit.id);
        let is_merge = commit.parents.len() > 1;
        let forbidden =
            self.forbidden.matches(&patch, |sought| sought.is_within(&patch, Likeness::Lines, repository))?;
        // A merge repeats what it merges, which has been named already.
        let is_news = |id: &&ObjectId| {
            !self
                .intruders
                .iter()
                .any(|known| known.commit.id == commit.id || (is_merge && known.excluded == Some(**id)))
        };
        let copied = forbidden
            .into_iter()
            .find(|ids| ids.iter().all(|id| is_news(&id)))
            .and_then(<[ObjectId]>::last)
            .copied();
        self.intruders.extend(copied.map(|id| Intruder { commit: commit.clone(), excluded: Some(id) }));
        if self.fates.contains_key(&commit.id) {
            self.effects.insert(commit.id, vec![(commit.id, Fate::Reverted(commit.id))]);
            return Ok(());
        }

        let changes = if is_merge { Vec::new() } else { self.changes_by(commit, &patch)? };
        let is_a_landing = !changes.is_empty()
            && changes.iter().all(|(_, fate)| fate.has_landed())
            && self.claim.allows_rewritten;
        let earlier =
            changes.into_iter().filter_map(|(id, fate)| Some((id, self.fates.insert(id, fate)?))).collect();
        self.effects.insert(commit.id, earlier);
        let is_named = self.intruders.iter().any(|known| known.commit.id == commit.id);
        if self.claim.is_exact && !is_a_landing && !is_named && !self.is_a_plain_merge(commit, &patch)? {
            self.intruders.push(Intruder { commit: commit.clone(), excluded: None });
        }
        Ok(())
    }

    /// The new fates of the approved commits that `commit` lands, reverts or restores.
    fn changes_by(&self, commit: &Commit, patch: &Patch) -> Result<Vec<(ObjectId, Fate)>> {
        let mut changes: HashMap<ObjectId, Fate> = HashMap::new();
        let is_in = |id: &ObjectId| {
            self.fates.get(id).is_some_and(|fate| fate.has_landed()) && !self.unseen.contains(id)
        };
        for named in named_reverts(&commit.message).filter(|_| !patch.is_empty()) {
            let undone = match self.effects.get(&named).filter(|effects| !effects.is_empty()) {
                Some(effects) => effects.clone(),
                None => self.merged_by(named)?.into_iter().map(|id| (id, Fate::Missing)).collect(),
            };
            for (id, earlier) in undone {
                if is_in(&id) && !earlier.has_landed() {
                    changes.insert(id, Fate::Reverted(commit.id));
                } else if earlier.has_landed() && self.fates.get(&id) == Some(&Fate::Reverted(named)) {
                    // Only the patch can show that it is back, and not the message alone.
                    let was = Patch::of(self.prover, &self.repository.commit(named)?)?.reversed();
                    changes.extend(
                        was.is_within(patch, Likeness::Place, self.repository)?.then_some((id, earlier)),
                    );
                }
            }
        }
        for ids in
            self.reverts.matches(patch, |sought| sought.is_within(patch, Likeness::Place, self.repository))?
        {
            changes.extend(ids.iter().filter(|id| is_in(id)).map(|id| (*id, Fate::Reverted(commit.id))));
        }
        let copies = self.copies.matches(patch, |sought| sought.is_exactly(patch, self.repository))?;
        let is_out = |id: &&ObjectId| !self.fates[*id].has_landed();
        // One commit is a copy of one thing.
        let copied = copies
            .into_iter()
            .filter(|ids| ids.iter().any(|id| is_out(&id)))
            .rev()
            .max_by_key(|ids| ids.len());
        for id in copied.into_iter().flatten().filter(is_out) {
            let fate = match (self.fates[id], copied.map_or(0, <[ObjectId]>::len)) {
                (Fate::Reverted(_), _) if self.effects.contains_key(id) => Fate::Reachable,
                _ if !self.claim.allows_rewritten => Fate::Rewritten(commit.id),
                (_, 1) => Fate::Rebased(commit.id),
                _ => Fate::Squashed(commit.id),
            };
            changes.entry(*id).or_insert(fate);
        }
        Ok(changes.into_iter().collect())
    }

    /// The approved commits that `id` is, or that it brought in if it is a merge.
    fn merged_by(&self, id: ObjectId) -> Result<Vec<ObjectId>> {
        let parents =
            if self.effects.contains_key(&id) { self.repository.commit(id)?.parents } else { Vec::new() };
        Ok(match parents.as_slice() {
            [first, _, ..] => {
                self.repository.commits_between(&[*first], id)?.iter().map(|commit| commit.id).collect()
            }
            _ => vec![id],
        })
    }

    /// Whether it is a merge that changes nothing of its own.
    fn is_a_plain_merge(&self, commit: &Commit, patch: &Patch) -> Result<bool> {
        let [first, second] = commit.parents[..] else { return Ok(false) };
        let Some(base) = self.repository.merge_base(first, second)? else { return Ok(false) };
        let brought = Patch::between(
            self.prover,
            [self.repository.commit(base)?.tree, self.repository.commit(second)?.tree],
        )?;
        Ok((brought.is_empty() && patch.is_empty()) || brought.is_exactly(patch, self.repository)?)
    }
}
