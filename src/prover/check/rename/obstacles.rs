//! What stands in the way of removing some definitions, told for each of them.

use std::collections::BTreeMap;

use super::state::Change;
use crate::prover::check::checker::SETTLED_BY_A_BUILD;
use crate::prover::check::world::Spot;
use crate::prover::findings::{Findings, Residue};

pub struct Obstacles {
    pub(super) findings: Findings,
    /// The index of the first residue of each removal.
    pub(super) firsts: BTreeMap<Change, usize>,
}

impl Obstacles {
    /// The first that is in the way of the removal whose name `is_its`, placed at `spot`. Residue that is about
    /// none of the removals, as `is_any` tells, stands against each.
    pub fn first(
        &self,
        is_its: impl Fn(&str) -> bool,
        is_any: impl Fn(&str) -> bool,
        spot: Spot,
    ) -> Option<Residue> {
        let own = self.firsts.iter().filter(|([word, _], _)| is_its(word)).map(|(_, index)| *index);
        let is_attributed = self.firsts.keys().any(|[word, _]| is_any(word));
        let first = self.findings.residue.get(own.min().or((!is_attributed).then_some(0))?)?;
        let place =
            if first.location == spot.location { String::new() } else { format!("at {}: ", first.location) };
        let needs_build = self.findings.residue.iter().all(|other| other.needs_build);
        let reason =
            first.reason.strip_suffix(SETTLED_BY_A_BUILD).filter(|_| !needs_build).unwrap_or(&first.reason);
        Some(Residue {
            undecided: first.undecided,
            needs_build,
            ..spot.residue(&format!("{place}{reason}"), false)
        })
    }

    /// They are of use only if nothing is in the way.
    pub fn notes(self) -> Vec<String> {
        if self.findings.residue.is_empty() { self.findings.notes } else { Vec::new() }
    }
}
