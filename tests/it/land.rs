//! `land`, also while it is killed and raced between any two of its calls to git.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use proptest::prelude::*;
use proptest::test_runner::TestRunner;

use crate::support::{BINARY, EDIT, KILL, Ran, Repo, read, seeded, write};

const JOURNAL: &str = ".git/verify-chain/landing.json";
const LAND: [&str; 8] =
    ["land", "--target", "main", "--branch", "topic", "--excluded", "rejected", "--delete-branch"];

/// `main` is checked out, and `topic` is in a linked worktree.
struct Stage {
    repo: Repo,
    worktree: PathBuf,
    old: String,
    new: String,
}

impl Stage {
    /// The commit at index `planted`, if there is one, is a copy of the excluded one.
    fn new(length: usize, planted: Option<usize>) -> Self {
        let repo = Repo::new();
        let old = repo.commit("root", &[("README", "start\n")]);
        repo.git(&["switch", "-qc", "rejected"]);
        repo.commit("rejected", &[("bad.txt", "bad\n")]);
        repo.git(&["switch", "-qc", "topic", "main"]);
        let mut new = String::new();
        for index in 0..length {
            let (name, text) = (format!("{index}.txt"), format!("text {index}\n"));
            let file = if planted == Some(index) { ("bad.txt", "bad\n") } else { (&*name, &*text) };
            new = repo.commit(EDIT, &[file]);
        }
        repo.git(&["switch", "-q", "main"]);
        let worktree = repo.outside("topic tree");
        repo.git(&["worktree", "add", "-q", worktree.to_str().unwrap(), "topic"]);
        Self { repo, worktree, old, new }
    }

    fn land_with(&self, call: usize, action: &str) -> Ran {
        self.repo.meddled(call, action).run(BINARY, &LAND)
    }

    fn tip(&self, branch: &str) -> String {
        self.repo.git(&["for-each-ref", "--format=%(objectname)", &format!("refs/heads/{branch}")])
    }

    fn is_unfinished(&self) -> bool {
        self.repo.path.join(JOURNAL).exists()
    }

    #[track_caller]
    fn assert_a_branch_holds(&self, commit: &str) {
        assert_ne!(self.repo.git(&["branch", "--contains", commit]), "", "{commit} is lost");
    }

    #[track_caller]
    fn assert_reconciles(&self) {
        let approved = format!("{}..{}", self.old, self.new);
        self.repo
            .tool(&["reconcile", "--target", "main", "--approved", &approved, "--excluded", "rejected"])
            .exits(0);
    }
}

fn calls_of_a_landing() -> usize {
    let stage = Stage::new(2, None);
    stage.land_with(1, ":").exits(0);
    read(stage.repo.outside("calls")).len()
}

#[test]
fn a_landing_moves_the_target_and_its_files_then_tears_down() {
    let stage = Stage::new(2, None);
    stage.repo.tool(&LAND).exits(0).prints("deleted topic");
    assert_eq!([stage.tip("main"), stage.tip("topic")], [&stage.new, ""]);
    assert_eq!(read(stage.repo.path.join("1.txt")), "text 1\n");
    assert!(!stage.worktree.exists() && !stage.is_unfinished());
}

#[test]
fn a_file_in_the_way_is_refused_and_an_unsaved_one_is_kept() {
    let stage = Stage::new(1, None);
    let in_the_way = write(&stage.repo.path.join("0.txt"), "mine\n");
    stage.repo.tool(&LAND).exits(2).says("0.txt");
    assert_eq!(stage.tip("main"), stage.old);
    std::fs::rename(in_the_way, stage.worktree.join("notes")).unwrap();
    stage.repo.tool(&LAND).exits(1).says("topic was kept");
    assert_eq!([stage.tip("main"), read(stage.worktree.join("notes"))], [&stage.new, "mine\n"]);
}

#[test]
fn a_journal_of_unknown_shape_is_refused_and_kept() {
    let stage = Stage::new(1, None);
    write(&stage.repo.path.join(JOURNAL), r#"{"version": 99}"#);
    for args in [&LAND[..], &["land", "--resume"], &["land", "--abort"]] {
        stage.repo.tool(args).exits(2).says("cannot read the journal");
    }
    assert!(stage.is_unfinished() && stage.tip("main") == stage.old);
}

#[test]
fn after_a_kill_at_any_step_resume_finishes_and_abort_undoes() {
    let mut recovered = 0;
    for (call, way) in (1..=calls_of_a_landing()).flat_map(|call| [(call, "--resume"), (call, "--abort")]) {
        let stage = Stage::new(2, None);
        assert_eq!(stage.land_with(call, KILL).code, None, "call {call}");
        let was_unfinished = stage.is_unfinished();
        stage.repo.tool(&["land", way]).exits(if was_unfinished { 0 } else { 2 });
        let has_landed = was_unfinished && way == "--resume";
        let expected: [&str; 2] = if has_landed { [&stage.new, ""] } else { [&stage.old, &stage.new] };
        assert_eq!([stage.tip("main"), stage.tip("topic")], expected, "{way} after call {call}");
        assert_eq!(stage.worktree.exists(), !has_landed, "{way} after call {call}");
        assert_eq!(stage.repo.git(&["status", "--porcelain"]), "", "{way} after call {call}");
        recovered += usize::from(was_unfinished);
    }
    assert!(recovered >= 8, "only {recovered} kills came after the journal");
}

#[test]
fn a_target_rewound_at_the_last_moment_keeps_the_branch() {
    let stage = Stage::new(2, None);
    let rewind = format!("git update-ref refs/heads/main {}", stage.old);
    stage.land_with(calls_of_a_landing(), &rewind).exits(1).says("topic was kept");
    assert_eq!(stage.tip("topic"), stage.new);
}

/// The target has moved, and git has written `0.txt` and failed at `1.txt`.
fn half_landed() -> Stage {
    let stage = Stage::new(2, None);
    write(&stage.repo.path.join(".git/info/attributes"), "1.txt filter=broken\n");
    stage.repo.git(&["config", "filter.broken.required", "true"]);
    stage.repo.git(&["config", "filter.broken.smudge", "false"]);
    stage.repo.git(&["config", "filter.broken.clean", "cat"]);
    stage.repo.tool(&["land", "--target", "main", "--branch", "topic"]).exits(2).says("--resume");
    std::fs::remove_file(stage.repo.path.join(".git/info/attributes")).unwrap();
    stage
}

#[test]
fn half_written_files_block_neither_resume_nor_abort() {
    for way in ["--resume", "--abort"] {
        let stage = half_landed();
        write(&stage.repo.path.join("1.txt"), "mine\n");
        stage.repo.tool(&["land", "--resume"]).exits(2).says("1.txt");
        assert_eq!(read(stage.repo.path.join("1.txt")), "mine\n");
        write(&stage.repo.path.join("1.txt"), "tex");
        stage.repo.tool(&["land", way]).exits(0);
        assert_eq!(&stage.tip("main"), if way == "--resume" { &stage.new } else { &stage.old });
        assert_eq!(stage.repo.git(&["status", "--porcelain"]), "");
    }
}

#[test]
fn a_commit_from_the_stale_worktree_stops_the_landing() {
    let stage = half_landed();
    stage.repo.commit("note", &[("1.txt", "tex")]);
    stage.repo.tool(&["land", "--resume"]).exits(1).says("changed 1.txt on main");
    assert!(stage.tip("topic") == stage.new && !stage.is_unfinished());
}

#[derive(Clone, Copy, Debug)]
enum Meddling {
    Kill,
    CommitOnTheTarget,
    ExcludedCopyOnTheTarget,
    CommitOnTheBranch,
    FileInTheWorktree,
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
            Self::CommitOnTheTarget => commit_on("main", "race.txt", "race"),
            Self::ExcludedCopyOnTheTarget => commit_on("main", "bad.txt", "bad"),
            Self::CommitOnTheBranch => commit_on("topic", "late.txt", "late"),
            Self::FileInTheWorktree => format!("echo mine >{worktree:?}/notes && echo notes >{made:?}; true"),
        }
    }
}

#[test]
fn exit_0_implies_the_gate_and_nothing_is_ever_lost() {
    use Meddling::*;
    let meddlings =
        vec![Kill, CommitOnTheTarget, ExcludedCopyOnTheTarget, CommitOnTheBranch, FileInTheWorktree];
    let cases = (
        1..5usize,
        prop::option::weighted(0.15, 0..4usize),
        prop::sample::select(meddlings),
        1..=calls_of_a_landing(),
        prop::sample::select(vec!["--resume", "--abort"]),
    );
    let counts = RefCell::new(BTreeMap::<String, usize>::new());
    let check = |(length, planted, meddling, call, way): (usize, Option<usize>, Meddling, usize, &str)| {
        let planted = planted.map(|index| index % length);
        let stage = Stage::new(length, planted);
        let made = write(&stage.repo.outside("made"), "");
        let mut ran = stage.land_with(call, &meddling.script(&stage.worktree, &made));
        let (ending, mut is_a_landing) = (ran.code, true);
        if stage.is_unfinished() {
            (ran, is_a_landing) = (stage.repo.tool(&["land", way]), way == "--resume");
        }
        if is_a_landing && ran.code == Some(0) {
            stage.assert_reconciles();
        }
        if planted.is_some() {
            assert!(ran.code != Some(0) && stage.worktree.exists(), "{ran:?}");
            assert!(!stage.repo.git(&["rev-list", "main"]).contains(&stage.new));
        }
        stage.assert_a_branch_holds(&stage.new);
        match read(&made).trim() {
            "" => {}
            "notes" => assert_eq!(read(stage.worktree.join("notes")), "mine\n"),
            commit => stage.assert_a_branch_holds(commit),
        }
        let kind = if planted.is_some() { "Planted".to_owned() } else { format!("{meddling:?}") };
        *counts.borrow_mut().entry(format!("{kind}, exit {ending:?}")).or_default() += 1;
        Ok(())
    };
    TestRunner::new(seeded(40)).run(&cases, check).unwrap();
    println!("{:#?}", counts.borrow());
}
