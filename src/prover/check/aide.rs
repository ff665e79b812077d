//! Shares one check between two threads. The findings are those that one thread would have.
//!
//! The first checks the changed files and then the texts of the tree, while its aide finds and checks the users.
//! Whichever is free checks start-up, and the first then takes users too. Each has resolvers of its own.

use std::sync::Arc;

use crossbeam_channel::{Receiver, bounded};

use super::brief::Brief;
use super::checker::{Checker, Effort};
use super::hypothesis::{Hypothesis, Thoroughness};
use super::import_edits::Carried;
use super::sharing::{Flag, Partner, Waiting};
use super::startup;
use crate::git::Entry;
use crate::prover::findings::{Cause, Findings};
use crate::prover::model::{Copying, ItemRef, Role};
use crate::prover::paths::TreePath;
use crate::prover::project::{build_lists, is_manifest};
use crate::prover::resolve::Survey;
use crate::run::pool;

/// Past this many items in the changed files, a second set of resolvers takes too much memory.
const MOST_ITEMS: usize = 10_000;
/// Enough that one long file leaves the other thread with work.
const WAITING_USERS: usize = 8;

#[derive(Default)]
struct Progress {
    is_start_up_taken: Flag,
    /// The commit has failed somewhere, so what start-up does is not reported.
    is_start_up_moot: Flag,
}

struct Report {
    of_users: Findings,
    of_start_up: Findings,
}

/// The first thread's end. To drop it calls the aide off.
pub struct Aide<'p> {
    surveys: Receiver<Arc<Survey>>,
    users: Receiver<Waiting>,
    report: Receiver<Report>,
    called_off: Arc<Flag>,
    progress: &'p Progress,
}

impl Drop for Aide<'_> {
    fn drop(&mut self) {
        self.called_off.set();
        self.progress.is_start_up_moot.set();
    }
}

impl Checker<'_> {
    /// Most commits fail in the files that they change, and a glance shows that.
    fn may_pass(&self) -> bool {
        let needs_a_twin = |item: &ItemRef| {
            matches!(item.role, Role::Definition | Role::Standalone)
                && item.copying == Copying::Never
                && !item.is_plain_container
        };
        let has_one =
            |old: ItemRef| self.map.items.after(&old).is_some_and(|new| new.tokens.len() == old.tokens.len());
        self.before.items().filter(needs_a_twin).all(has_one)
            && self.after.items().filter(needs_a_twin).all(|new| self.map.items.before(&new).is_some())
    }

    /// To ask for a file that the clone lacks ends the run, which work that may not be wanted must not do.
    fn has_all_the_code(&self) -> bool {
        let store = self.after.side.store;
        let is_lacking = |(path, entry): &(TreePath, Entry)| {
            (store.user_of(path, b"").is_some() || is_manifest(path) || build_lists::is_build_file(path))
                && entry.is_regular()
                && !store.repository.has_locally(entry.id)
        };
        !store.repository.is_partial()
            && self.after.side.listing().is_some_and(|all| !all.iter().any(is_lacking))
    }

    fn is_worth_an_aide(&self) -> bool {
        self.effort == Effort::Verdict
            && self.after.side.store.threads > 1
            && self.after.items().count() <= MOST_ITEMS
            && self.may_pass()
            && self.has_all_the_code()
    }

    /// Nothing if the other thread has taken it, and perhaps not all once it is moot.
    fn take_start_up(&self, progress: &Progress) -> Findings {
        if !self.is_clean() {
            progress.is_start_up_moot.set();
        }
        let is_wanted = || !progress.is_start_up_moot.is_set();
        let is_its_own = is_wanted() && progress.is_start_up_taken.set();
        if is_its_own { self.findings_of(|| startup::check(self, &is_wanted)) } else { Findings::default() }
    }
}

fn assist(mut checker: Checker, thoroughness: Thoroughness, progress: &Progress) -> Report {
    checker.check_bystanders(thoroughness);
    // The other thread takes users until their queue is gone.
    checker.partner = None;
    let of_start_up = checker.take_start_up(progress);
    Report { of_users: checker.findings.into_inner(), of_start_up }
}

impl Aide<'_> {
    /// Gives `work` an aide that has started, if one is of any use.
    pub fn around(
        hypothesis: &Hypothesis,
        checker: &Checker,
        thoroughness: Thoroughness,
        work: impl FnOnce(Option<Aide>),
    ) {
        if !checker.is_worth_an_aide() {
            return work(None);
        }
        let (brief, suspects, progress) =
            (Brief::of(hypothesis), checker.suspects.clone(), &Progress::default());
        let ((surveyor, surveys), (reporter, report), queue) =
            (bounded(1), bounded(1), bounded(WAITING_USERS));
        let aide = Aide { surveys, users: queue.1.clone(), report, called_off: Arc::default(), progress };
        let partner = Some(Partner { surveys: surveyor, queue, called_off: Arc::clone(&aide.called_off) });
        let chore = move || {
            brief.open(|hypothesis| {
                let checker =
                    Checker { effort: Effort::Verdict, suspects, partner, ..Checker::new(hypothesis) };
                reporter.send(assist(checker, thoroughness, progress)).ok()
            })
        };
        pool::meanwhile(chore, || work(Some(aide)));
    }

    /// Checks all but the changed files. If the aide did not finish, it returns `false` and has found nothing.
    pub fn share_the_rest(self, checker: &Checker, carried: &[Carried]) -> bool {
        let shared =
            checker.findings_of(|| self.surveys.recv().iter().for_each(|survey| checker.check_texts(survey)));
        if !shared.is_settled() {
            self.progress.is_start_up_moot.set();
        }
        let of_start_up = checker.take_start_up(self.progress);
        let of_users = checker.findings_of(|| {
            checker.protecting(Cause::Names, || {
                self.users.iter().for_each(|(path, user)| checker.check_queued(&path, &user))
            });
        });
        let Ok(report) = self.report.recv() else { return false };
        [shared, of_users, report.of_users]
            .into_iter()
            .for_each(|more| checker.findings.borrow_mut().extend(more));
        if checker.is_clean() {
            startup::check_imports(checker, carried);
            [of_start_up, report.of_start_up]
                .into_iter()
                .for_each(|more| checker.findings.borrow_mut().extend(more));
        }
        true
    }
}
