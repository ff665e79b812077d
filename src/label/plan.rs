//! Turns a branch into a chain: each commit gets its word, and a mixed one may become two.

use std::collections::HashSet;

use crate::chain::checkout::build::Builder;
use crate::chain::checkout::trial::Trial;
use crate::chain::judge::advice::AUTOSQUASH;
use crate::chain::message::accepted::Accepted;
use crate::chain::message::word::{self, Declaration, Kind};
use crate::chain::message::{scripted_diff, trailer};
use crate::chain::observer::Observer;
use crate::chain::proof_scripts::folder::ProofFolder;
use crate::chain::range::Range;
use crate::error::Result;
use crate::git::{Commit, ObjectId, Repository, Rewrite, Signing};
use crate::policy::Status;
use crate::prover::kinds::Kinds;
use crate::prover::split::Split;
use crate::prover::{Judgement, Prover};
use crate::run::pool;
use crate::text;

/// The rest of a split may hold a move that only shows once the first is out of the way.
const MOST_SPLITS: usize = 4;

#[derive(Clone, Copy)]
pub struct Labelling {
    pub splits: bool,
    /// Whether a commit that has a word is judged again.
    pub relabels: bool,
    pub accepted: Accepted,
    pub jobs: usize,
}

/// What becomes of one commit.
pub struct Step {
    pub commit: Commit,
    /// The trees of the mechanical commits that come out of it first, each with what it claims.
    pub parts: Vec<(ObjectId, Kinds)>,
    /// The word to give it, in place of any that it has.
    pub word: Option<Kind>,
    /// What it claims, if that word is the mechanical one.
    pub kinds: Kinds,
    /// Why it stays whole although it has moves, or what its script has to do with its word.
    pub remark: Option<String>,
    /// What became of the build that its word depends on.
    pub build: Status,
}

impl Step {
    pub fn changes_it(&self) -> bool {
        self.word.is_some() || !self.parts.is_empty()
    }

    /// A label that is already true stays as it is written.
    fn keep_what_holds(&mut self) {
        let message = &self.commit.message;
        let claimed = if self.word == Some(Kind::Mechanical) { self.kinds } else { Kinds::MOVES };
        let says_it = |kind: Kind| word::declaration(message) == Declaration::One(kind);
        if self.word.is_some_and(says_it) && trailer::refactorings(message).is_ok_and(|own| own == claimed) {
            self.word = None;
        }
    }
}

/// The new commits.
pub struct Written {
    pub tip: ObjectId,
    /// For each step that was rewritten. A commit that was split became its last part.
    pub rewrites: Vec<Rewrite>,
}

pub struct Plan {
    pub range: Range,
    pub steps: Vec<Step>,
    pub relabels: bool,
}

fn step(
    prover: &Prover,
    repository: &Repository,
    commit: &Commit,
    replayed: Option<&Trial>,
    Labelling { splits, relabels, accepted, .. }: Labelling,
    builds: bool,
) -> Result<Step> {
    let written = word::declaration(&commit.message);
    let declaration = if relabels { Declaration::Neither } else { written };
    let mut step = Step {
        commit: commit.clone(),
        parts: Vec::new(),
        kinds: Kinds::MOVES,
        word: None,
        remark: commit.is_a_fixup().then(|| format!("it is a pending fixup: {AUTOSQUASH}")),
        build: Status::NotApplicable,
    };
    if commit.is_a_merge() {
        return Ok(step);
    }
    let may_split =
        splits && matches!(declaration, Declaration::Neither | Declaration::One(Kind::NonMechanical));
    let Some(parent) = commit.parents.first().filter(|_| may_split || declaration == Declaration::Neither)
    else {
        return Ok(step);
    };
    // A script describes the whole commit, so such a commit is never split.
    if let Some(script) = scripted_diff::script_in(commit.message.as_bytes()) {
        let (kind, remark) = match (script, replayed.map(|trial| trial.failure.is_none())) {
            (Err(fault), _) => (Kind::NonMechanical, fault),
            (_, Some(false)) => (Kind::NonMechanical, "its script does not make this commit".to_owned()),
            (_, Some(true)) => (Kind::Mechanical, "its script makes exactly this commit".to_owned()),
            (_, None) => (
                Kind::Mechanical,
                "it has a script, which was not run: verify with --scripted-diff".to_owned(),
            ),
        };
        return Ok(Step {
            word: (declaration == Declaration::Neither).then_some(kind),
            remark: Some(remark),
            ..step
        });
    }
    let mut base = repository.commit(*parent)?.tree;
    let awaits_a_build = |rest: &Judgement| declaration == Declaration::Neither && rest.needs_only_a_build();
    // Its author may verify it with a build that this run was not given.
    let may_be_built = builds || written == Declaration::One(Kind::Mechanical);
    let stays_whole = |rest: &Judgement| rest.is_pure() || (may_be_built && awaits_a_build(rest));
    let mut rest = prover.judge_trees([base, commit.tree], accepted.widest())?;
    while may_split && !stays_whole(&rest) && step.parts.len() < MOST_SPLITS {
        match prover.split([base, commit.tree], accepted.widest())? {
            Split::At(tree, kinds) => {
                base = tree;
                step.parts.push((tree, kinds));
            }
            Split::NothingMoved => break,
            Split::Unproved(why) => {
                step.remark = Some(format!("stays whole, since its moves alone are not proved: {why}"))
                    .filter(|_| step.parts.is_empty());
                break;
            }
        }
        rest = prover.judge_trees([base, commit.tree], accepted.widest())?;
    }
    if awaits_a_build(&rest) {
        step.build = Status::NotRun;
    }
    step.kinds = rest.findings().kinds();
    step.word = (declaration == Declaration::Neither).then_some(
        if rest.is_pure() || (!builds && stays_whole(&rest)) {
            Kind::Mechanical
        } else {
            Kind::NonMechanical
        },
    );
    Ok(step)
}

impl Plan {
    pub fn new(
        repository: &Repository,
        range: Range,
        replays: &[Option<Trial>],
        labelling: Labelling,
        folder: Option<&ProofFolder>,
        builder: Option<Builder>,
        observer: &mut dyn Observer,
    ) -> Result<Self> {
        let jobs = labelling.jobs;
        let prover = Prover::new(repository, range.commits.len(), jobs);
        let steps =
            pool::map(&range.commits.iter().zip(replays).collect::<Vec<_>>(), jobs, |(commit, replayed)| {
                // A script can prove what the built-in prover cannot.
                let has_a_script = folder.is_some_and(|folder| !folder.scripts_for(commit.id).is_empty());
                let labelling = Labelling { relabels: labelling.relabels && !has_a_script, ..labelling };
                step(&prover, repository, commit, replayed.as_ref(), labelling, builder.is_some())
            })?;
        let mut plan =
            Self { steps: steps.into_iter().collect::<Result<_>>()?, range, relabels: labelling.relabels };
        if let Some(builder) = builder {
            plan.build(repository, builder, observer)?;
        }
        plan.steps.iter_mut().for_each(Step::keep_what_holds);
        Ok(plan)
    }

    /// What is left of a split has its commit's tree, so building the commit serves for it too.
    fn build(
        &mut self,
        repository: &Repository,
        builder: Builder,
        observer: &mut dyn Observer,
    ) -> Result<()> {
        let waiting: Vec<&mut Step> =
            self.steps.iter_mut().filter(|step| step.build == Status::NotRun).collect();
        let commits: Vec<&Commit> = waiting.iter().map(|step| &step.commit).collect();
        let trials = builder.run(repository, &commits, observer)?;
        for (step, trial) in waiting.into_iter().zip(trials) {
            let Some(trial) = trial else { continue };
            step.build = Status::of(trial.failure.is_none());
            if step.build == Status::Passed {
                step.word = Some(Kind::Mechanical);
            }
        }
        Ok(())
    }

    /// The steps whose commits get new ids.
    pub fn rewritten(&self) -> &[Step] {
        &self.steps[self.steps.iter().position(Step::changes_it).unwrap_or(self.steps.len())..]
    }

    /// What the user should know before the commits get new ids.
    pub fn warnings(
        &self,
        repository: &Repository,
        folder: Option<&ProofFolder>,
        signing: Signing,
    ) -> Result<Vec<String>> {
        let mut known: Vec<ObjectId> =
            repository.references(&["refs/remotes"])?.iter().map(|found| found.id).collect();
        known.push(self.range.base.id);
        let unpushed: HashSet<ObjectId> = repository
            .commits_between(&known, self.range.branch.id)?
            .iter()
            .map(|commit| commit.id)
            .collect();
        let is_signed = |commit: &Commit| {
            signing == Signing::LeaveUnsigned
                && repository.raw_message(commit.id).is_ok_and(|(_, signed)| signed)
        };
        let has_a_script =
            |commit: &Commit| folder.is_some_and(|folder| !folder.scripts_for(commit.id).is_empty());
        let may_have_one = |commit: &Commit| {
            folder.is_none() && word::declaration(&commit.message) == Declaration::One(Kind::Mechanical)
        };
        let copies_notes = repository.config.get("notes.rewriteRef").is_some()
            || std::env::var_os("GIT_NOTES_REWRITE_REF").is_some();
        let noted =
            if copies_notes || self.rewritten().is_empty() { Vec::new() } else { repository.noted_commits() };
        type Test<'a> = &'a dyn Fn(&Commit) -> bool;
        let concerns: [(Test, &str); 5] = [
            (
                &|commit| noted.contains(&commit.id),
                "has a note, which stays behind; set notes.rewriteRef to copy notes",
            ),
            (
                &|commit| !unpushed.contains(&commit.id),
                "already pushed, so the next push needs --force-with-lease",
            ),
            (&is_signed, "signed, and the signature is dropped; set commit.gpgSign to sign again"),
            (&has_a_script, "named by a proof script, which must be generated again"),
            (&may_have_one, "already mechanical, so any proof script must be generated again"),
        ];
        let warning = |(concerns_it, what): (&dyn Fn(&Commit) -> bool, &str)| {
            let commits =
                self.rewritten().iter().map(|step| &step.commit).filter(|commit| concerns_it(commit));
            Some(text::some_of(commits.map(|commit| commit.id.short())))
                .filter(|listing| !listing.is_empty())
                .map(|listing| format!("{listing}: {what}"))
        };
        Ok(concerns.into_iter().filter_map(warning).collect())
    }

    /// Writes the new commits. No ref moves.
    pub fn write(&self, repository: &Repository, signing: Signing) -> Result<Written> {
        let first = self.rewritten().first().and_then(|step| step.commit.parents.first().copied());
        let (mut tip, mut rewrites) = (first.unwrap_or(self.range.branch.id), Vec::new());
        for Step { commit, parts, word, kinds, .. } in self.rewritten() {
            let (mut message, _) = repository.raw_message(commit.id)?;
            if let Some(kind) = *word {
                let claimed = if kind == Kind::Mechanical { *kinds } else { Kinds::MOVES };
                let rest = if self.relabels { trailer::unlabelled(&message, kind) } else { message };
                message = trailer::with_word(&rest, kind, claimed);
            }
            for (tree, kinds) in parts {
                let message = trailer::for_a_part_of(&message, *kinds);
                tip = repository.draft_commit(commit.id, *tree, &[tip], &message, signing)?;
            }
            let parents: Vec<ObjectId> =
                [tip].into_iter().chain(commit.parents.iter().skip(1).copied()).collect();
            tip = repository.draft_commit(commit.id, commit.tree, &parents, &message, signing)?;
            rewrites.push([commit.id, tip]);
        }
        repository.keep(tip).map(|()| Written { tip, rewrites })
    }
}
