//! Applies the word rule to a commit.

use std::time::Duration;

use crate::chain::checkout::build::Build;
use crate::chain::message::word::{self, Declaration, Kind};
use crate::chain::verdict::{CommitResult, NOT_RUN, State, Verdict};
use crate::git::Commit;
use crate::policy::profile::Profile;
use crate::policy::{Checks, Status};
use crate::text::code;

/// A mechanical commit is pending until something proves it.
pub fn classify(commit: &Commit) -> CommitResult {
    const RULE: &str = "the commit message must contain exactly one of the words `mechanical_provable` or `non_mechanical_provable`";
    let (kind, state, detail) = match word::declaration(&commit.message) {
        Declaration::One(kind @ Kind::Mechanical) => (Some(kind), State::Pending, NOT_RUN.to_owned()),
        Declaration::One(kind @ Kind::NonMechanical) => {
            let detail = "declared non_mechanical_provable: no machine proof, review by hand";
            (Some(kind), State::Judged(Verdict::HumanReview), detail.to_owned())
        }
        Declaration::Both => (None, State::Judged(Verdict::AmbiguousKind), RULE.to_owned()),
        Declaration::Neither => {
            let near_miss = word::near_miss(&commit.message).map(|found| {
                format!(
                    "\n\nClose, but not counted: {}. The word stands alone, in lower case, with underscores.",
                    code(found)
                )
            });
            (None, State::Judged(Verdict::Unclassified), format!("{RULE}{}", near_miss.unwrap_or_default()))
        }
    };
    CommitResult {
        id: commit.id,
        subject: commit.subject(),
        kind,
        is_a_fixup: commit.is_a_fixup(),
        state,
        detail,
        method: None,
        findings: None,
        build: Build::NEEDLESS,
        profile: Profile::NonSourcePatch,
        checks: Checks {
            structural: Status::NotRun,
            after_run: Status::NotRun,
            scope: Status::NotApplicable,
        },
        cached: false,
        is_check_cached: false,
        elapsed: Duration::ZERO,
        notes: Vec::new(),
        warnings: Vec::new(),
    }
}
