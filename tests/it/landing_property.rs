//! Landings in every setting, killed and raced between any two of their calls to git.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::Path;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::TestRunner;

use crate::stage::{Disguise, Hazard, Stage, calls_of_a_landing};
use crate::support::{KILL, read, seeded, write};

#[derive(Clone, Copy, Debug)]
enum Meddling {
    Kill,
    CommitOnTheTarget,
    ExcludedCopyOnTheTarget,
    CommitOnTheBranch,
    FileInTheWorktree,
    KillInTheRemoval,
}

impl Meddling {
    /// What it makes, it names in the file `made`.
    fn script(self, worktree: &Path, made: &Path) -> String {
        let commit_on = |branch: &str, name: &str, text: &str| {
            format!(
                "unset GIT_DIR GIT_WORK_TREE; export GIT_INDEX_FILE={made:?}.index; \
                 tip=$(git rev-parse {branch}) && git read-tree $tip && \
                 git update-index --add --cacheinfo 100644,$(echo {text} | git hash-object -w --stdin),{name} && \
                 next=$(git commit-tree -p $tip -m race $(git write-tree)) && \
                 git update-ref refs/heads/{branch} $next $tip && echo $next >{made:?}; true"
            )
        };
        match self {
            Self::Kill => KILL.to_owned(),
            Self::KillInTheRemoval => format!(
                "test $(git rev-parse main) != $(git rev-parse topic) || rm {worktree:?}/.git {worktree:?}/README; {KILL}"
            ),
            Self::CommitOnTheTarget => commit_on("main", "race.txt", "race"),
            Self::ExcludedCopyOnTheTarget => commit_on("main", "bad.txt", "bad"),
            Self::CommitOnTheBranch => commit_on("topic", "late.txt", "late"),
            Self::FileInTheWorktree => format!("echo mine >{worktree:?}/notes && echo notes >{made:?}; true"),
        }
    }
}

/// Another history in which the landed commits are judged.
#[derive(Clone, Copy, Debug)]
enum Aftermath {
    RevertedAcrossARename,
    MergedWithoutItsChange,
    RebasedOverAnEditAndARename,
}

impl Aftermath {
    fn check(self, stage: &Stage) {
        let path = stage.repo.outside("aftermath");
        stage.repo.git(&["worktree", "add", "-q", "--detach", path.to_str().unwrap(), &stage.old]);
        let (repo, approved) = (stage.repo.at(path), format!("{}..{}", stage.old, stage.new));
        let reconcile =
            || repo.tool(&["reconcile", "--target", "HEAD", "--approved", &approved, "--allow-rewritten"]);
        match self {
            Self::RevertedAcrossARename => {
                repo.git(&["merge", "-q", &stage.new]);
                repo.git(&["mv", "README", "README.md"]);
                repo.commit("rename", &[]);
                repo.git(&["revert", "--reference", "--no-edit", &stage.new]);
                reconcile().exits(1).prints("reverted by");
            }
            Self::MergedWithoutItsChange => {
                repo.git(&["merge", "-q", "--no-ff", "--no-edit", "-s", "ours", &stage.new]);
                reconcile().exits(0).prints("never arrived");
            }
            Self::RebasedOverAnEditAndARename => {
                repo.git(&["mv", "README", "README.md"]);
                repo.commit("meanwhile", &[("guide", &format!("{}more\n", read(repo.path.join("guide"))))]);
                repo.git(&["cherry-pick", &approved]);
                reconcile().exits(0).prints("rebased as");
            }
        }
    }
}

#[test]
fn exit_0_implies_the_gate_and_nothing_is_ever_lost() {
    use {Aftermath::*, Meddling::*};
    let meddlings = vec![
        Kill,
        KillInTheRemoval,
        CommitOnTheTarget,
        ExcludedCopyOnTheTarget,
        CommitOnTheBranch,
        FileInTheWorktree,
    ];
    let cases = (
        (1..5usize, prop::option::weighted(0.25, select(Disguise::ALL.to_vec()))),
        prop_oneof![Just(Hazard::None), select(Hazard::ALL.to_vec())],
        (select(meddlings), 1..=calls_of_a_landing() + 10, select(vec!["--resume", "--abort"])),
        select(vec![RevertedAcrossARename, MergedWithoutItsChange, RebasedOverAnEditAndARename]),
    );
    let counts = RefCell::new(BTreeMap::<String, usize>::new());
    let count = |what: String| *counts.borrow_mut().entry(what).or_default() += 1;
    let outcome = TestRunner::new(seeded(60)).run(
        &cases,
        |((length, disguise), hazard, (meddling, call, way), aftermath)| {
            let stage = Stage::with(length, disguise, hazard);
            let made = write(&stage.repo.outside("made"), "");
            let mut ran = stage.land_with(call, &meddling.script(&stage.worktree, &made));
            let (ending, mut is_a_landing) = (ran.code, true);
            if stage.is_unfinished() {
                (ran, is_a_landing) = (stage.repo.tool(&["land", way]), way == "--resume");
                assert!(!ran.stderr.contains("not a git repository"), "{ran:?}");
            }
            let has_landed = is_a_landing && ran.code == Some(0);
            if has_landed {
                stage.assert_reconciles();
                assert!(
                    hazard.exit_code() == 0
                        && !stage.repo.git(&["config", "--list"]).contains("branch.topic.")
                );
                aftermath.check(&stage);
                count(format!("{aftermath:?}"));
            }
            if disguise.is_some() || hazard.exit_code() == 2 {
                assert!(!has_landed && stage.worktree.exists(), "{ran:?}");
                assert!(!stage.repo.git(&["rev-list", "main"]).contains(&stage.new));
            } else if hazard.exit_code() == 0 && read(&made).is_empty() && ending.is_some() {
                assert!(has_landed, "{ran:?}");
            }
            stage.assert_a_branch_holds(&stage.new);
            stage.assert_work_is_kept();
            match read(&made).trim() {
                "" => {}
                "notes" => assert_eq!(read(stage.worktree.join("notes")), "mine\n"),
                commit => stage.assert_a_branch_holds(commit),
            }
            count(
                disguise.map_or_else(|| format!("{meddling:?}, exit {ending:?}"), |own| format!("{own:?}")),
            );
            count(format!("{hazard:?}"));
            Ok(())
        },
    );
    outcome.unwrap();
    println!("{:#?}", counts.borrow());
}
