//! The gate: whether what was approved, and nothing that was excluded, is in the target.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use super::claim::{Claim, Series};
use super::dropped::{self, Dropped};
use super::fate::{Fate, Intruder};
use super::index::Sought;
use super::lines::Texts;
use super::patch::{Matcher, Patch};
use super::presence::{Excluded, Search};
use super::walk::{self, Findings};
use super::window::Window;
use crate::error::Result;
use crate::git::{Commit, ObjectId, Repository};
use crate::prover::Prover;

/// Of the excluded changes that are found in the files. To trace each costs a reading of the window, and one fails the gate.
const MOST_TRACED: usize = 10;

pub struct Reconciliation {
    pub target: ObjectId,
    pub since: Option<ObjectId>,
    pub window: usize,
    pub approved: Vec<(Commit, Fate)>,
    pub excluded: usize,
    pub intruders: Vec<Intruder>,
    pub dropped: Vec<Dropped>,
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

/// The claimed commits and their ancestors that the target does not reach.
type Absent = HashMap<ObjectId, Commit>;

fn commits_of(series: &[Series]) -> Vec<&Commit> {
    series.iter().flat_map(Series::commits).unique_by(|commit| commit.id).collect()
}

fn own_patches(sought: &[Sought]) -> HashMap<ObjectId, &Patch> {
    sought.iter().filter_map(|own| Some((*own.commits.iter().exactly_one().ok()?, &own.patch))).collect()
}

pub fn reconcile(repository: &Repository, claim: &Claim, target: ObjectId) -> Result<Reconciliation> {
    let (prover, texts) = (Prover::new(repository, 1, 1), Texts::new(repository));
    let (approved, excluded) = (commits_of(claim.approved()), commits_of(&claim.excluded));
    let window = Window::read(repository, &prover, claim.since, target)?;
    let absent = absent(repository, claim, &window)?;

    let fate =
        |commit: &Commit| if absent.contains_key(&commit.id) { Fate::Missing } else { Fate::Reachable };
    let present = excluded.iter().filter(|commit| !absent.contains_key(&commit.id));
    let by_reach = Findings {
        fates: approved.iter().map(|commit| (commit.id, fate(commit))).collect(),
        intruders: present.map(|commit| Intruder::new(commit, Some(commit.id))).collect(),
    };
    let wanted = Sought::all(repository, &prover, claim.approved())?;
    let unwanted = Sought::all(repository, &prover, &claim.excluded)?;
    let matcher = Matcher { repository, renames: &window.renames };
    let Findings { fates, mut intruders } =
        walk::through(&window, matcher, &prover, claim, [&wanted, &unwanted], by_reach)?;

    let landed = fates.iter().flat_map(|(id, fate)| [Some(*id), fate.copy()]).flatten().collect();
    let search = Search::new(&window, &texts, landed);
    let mut traced = 0;
    for change in unfound(repository, &prover, claim, &unwanted, &absent, &intruders)? {
        let traces = if traced < MOST_TRACED { search.traces(&change)? } else { break };
        traced += usize::from(!traces.is_empty());
        for trace in traces {
            intruders.retain(|known| known.commit.id != trace.commit.id || known.excluded.is_some());
            if intruders.iter().any(|known| known.commit.id == trace.commit.id && known.parts.is_empty()) {
                continue;
            }
            let (excluded, is_partial) = (Some(change.commit.id), !trace.is_whole);
            intruders.push(Intruder { commit: trace.commit, excluded, parts: trace.parts, is_partial });
        }
    }

    let fate = |commit: &Commit| fates.get(&commit.id).copied().unwrap_or(Fate::Missing);
    let approved = approved.into_iter().map(|commit| (commit.clone(), fate(commit))).collect_vec();
    let patches = own_patches(&wanted);
    let arrived = approved.iter().filter(|(_, fate)| fate.has_landed());
    let arrived = arrived
        .filter_map(|(commit, fate)| Some((fate.copy().unwrap_or(commit.id), *patches.get(&commit.id)?)));
    Ok(Reconciliation {
        target,
        since: claim.since,
        window: window.commits.len(),
        excluded: excluded.len(),
        dropped: dropped::find(&window, &texts, arrived)?,
        holds: intruders.is_empty() && approved.iter().all(|(_, fate)| fate.has_landed()),
        approved,
        intruders,
    })
}

fn absent(repository: &Repository, claim: &Claim, window: &Window) -> Result<Absent> {
    let all = || claim.approved().iter().chain(&claim.excluded);
    let claimed = all().flat_map(Series::commits).map(|commit| commit.id).collect_vec();
    let unreached = repository.commits_of(&claimed, &[window.target.id])?;
    // git's walk can stop early where dates are skewed, and the window is sure.
    let reached: HashSet<ObjectId> = window.commits.iter().map(|(commit, _)| commit.id).collect();
    let absent: Absent =
        unreached.into_iter().filter(|own| !reached.contains(&own.id)).map(|own| (own.id, own)).collect();
    for series in all().filter(|_| repository.is_shallow) {
        repository.check_uncut(series.commits())?;
        // A commit is absent for sure only if all that the clone hides of the target is older than it.
        if series.commits().iter().any(|commit| absent.contains_key(&commit.id)) {
            repository.check_uncut(
                &repository.commits_between(&Vec::from_iter(series.bases()), window.target.id)?,
            )?;
        }
    }
    Ok(absent)
}

/// The excluded commits that neither their ids nor their patches gave away.
fn unfound<'a>(
    repository: &Repository,
    prover: &Prover,
    claim: &'a Claim,
    unwanted: &'a [Sought],
    absent: &Absent,
    intruders: &[Intruder],
) -> Result<Vec<Excluded<'a>>> {
    let mut found: HashSet<ObjectId> = intruders.iter().filter_map(|intruder| intruder.excluded).collect();
    let (patches, mut changes) = (own_patches(unwanted), Vec::new());
    for series in &claim.excluded {
        let Some(first) = series.commits().first() else { continue };
        let [start, _] = prover.trees_of(first)?;
        for commit in series.changes().filter(|commit| found.insert(commit.id)) {
            let Some(patch) = patches.get(&commit.id) else { continue };
            let mut ancestors =
                std::iter::successors(Some(commit.id), |id| absent.get(id)?.parents.first().copied());
            let fork =
                ancestors.find(|id| !absent.contains_key(id)).map(|id| repository.commit(id)).transpose()?;
            changes.push(Excluded { commit, patch, parent: prover.trees_of(commit)?[0], start, fork });
        }
    }
    Ok(changes)
}
