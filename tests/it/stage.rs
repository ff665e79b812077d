//! A repository that is ready for a landing, perhaps with something amiss.

use std::path::PathBuf;

use crate::authors::{EDITED, MOVED, WHOLE};
use crate::support::{BINARY, EDIT, MOVE, Ran, Repo, read, write};

pub const LAND: [&str; 8] =
    ["land", "--target", "main", "--branch", "topic", "--excluded", "rejected", "--delete-branch"];

/// How the excluded change gets into the branch.
#[derive(Clone, Copy, Debug)]
pub enum Disguise {
    Copied,
    Split,
    PickedAcrossARename,
    SquashedWithAnEdit,
    MovedOverAnEdit,
    HalfCopied,
}

impl Disguise {
    pub const ALL: [Self; 6] = [
        Self::Copied,
        Self::Split,
        Self::PickedAcrossARename,
        Self::SquashedWithAnEdit,
        Self::MovedOverAnEdit,
        Self::HalfCopied,
    ];

    /// Commits the change in the open, or in disguise.
    fn commit(self, repo: &Repo, is_open: bool) {
        let (tuned, bad) = (WHOLE.replace('2', "3"), ("bad.txt", "bad\n"));
        let commit =
            |files: &[(&str, &str)]| drop(repo.commit(if is_open { "rejected" } else { EDIT }, files));
        let rename = || {
            repo.git(&["mv", "a.py", "c.py"]);
            commit(&[]);
        };
        match (self, is_open) {
            (Self::Copied, _) | (Self::HalfCopied, false) => commit(&[bad]),
            (Self::HalfCopied, true) => commit(&[bad, ("worse.txt", "worse\n")]),
            (Self::Split, true) => commit(&EDITED),
            (Self::Split, false) => {
                repo.commit(MOVE, &MOVED);
                commit(&EDITED);
            }
            (Self::PickedAcrossARename | Self::SquashedWithAnEdit, true) => commit(&[("a.py", &tuned)]),
            (Self::PickedAcrossARename, false) => {
                rename();
                commit(&[("c.py", &tuned)]);
            }
            (Self::SquashedWithAnEdit, false) => commit(&[("a.py", &tuned.replace("gone", "went"))]),
            (Self::MovedOverAnEdit, true) => rename(),
            (Self::MovedOverAnEdit, false) => {
                commit(&[("a.py", &tuned)]);
                rename();
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hazard {
    None,
    WorkInAReplacedSubmodule,
    WorkInTheBranchsSubmodule,
    HiddenHistory,
    TagLikeTheExcludedBranch,
    StaleLock,
    AnotherOwner,
    BareAndExplicit,
    BranchSettings,
}

impl Hazard {
    pub const ALL: [Self; 8] = [
        Self::WorkInAReplacedSubmodule,
        Self::WorkInTheBranchsSubmodule,
        Self::HiddenHistory,
        Self::TagLikeTheExcludedBranch,
        Self::StaleLock,
        Self::AnotherOwner,
        Self::BareAndExplicit,
        Self::BranchSettings,
    ];

    pub fn exit_code(self) -> i32 {
        match self {
            Self::None | Self::AnotherOwner | Self::BareAndExplicit | Self::BranchSettings => 0,
            Self::WorkInTheBranchsSubmodule => 1,
            _ => 2,
        }
    }
}

/// `main` is checked out, and `topic` is in a linked worktree.
pub struct Stage {
    pub repo: Repo,
    pub worktree: PathBuf,
    pub journal: PathBuf,
    pub old: String,
    pub new: String,
    /// A file that git could not give back.
    work: Option<PathBuf>,
}

impl Stage {
    pub fn new(length: usize) -> Self {
        Self::with(length, None, Hazard::None)
    }

    pub fn with(length: usize, disguise: Option<Disguise>, hazard: Hazard) -> Self {
        let mut repo = Repo::new();
        let root =
            repo.commit("root", &[("README", "start\n"), ("guide", "one\ntwo\nthree\n"), ("a.py", WHOLE)]);
        repo.git(&["switch", "-qc", "rejected"]);
        disguise.unwrap_or(Disguise::Copied).commit(&repo, true);
        repo.git(&["switch", "-q", "main"]);
        std::fs::create_dir(repo.path.join("sub")).unwrap();
        repo.git(&["update-index", "--add", "--cacheinfo", &format!("160000,{root},sub")]);
        let old = repo.commit("a submodule", &[]);

        repo.git(&["switch", "-qc", "topic"]);
        disguise.inspect(|disguise| disguise.commit(&repo, false));
        if hazard == Hazard::WorkInAReplacedSubmodule {
            std::fs::remove_dir(repo.path.join("sub")).unwrap();
            repo.commit(EDIT, &[("sub", "a file\n")]);
        }
        for index in 0..length {
            repo.commit(EDIT, &[(&format!("{index}.txt"), &format!("text {index}\n"))]);
        }
        repo.git(&["mv", "guide", "manual"]);
        repo.commit(EDIT, &[]);
        let new = repo.commit(EDIT, &[("README", "start\nand more\n")]);
        repo.git(&["switch", "-q", "main"]);
        if hazard == Hazard::BareAndExplicit {
            repo.git(&["clone", "-q", "--bare", ".", "../bare.git"]);
            repo.git(&["-C", "../bare.git", "worktree", "add", "-q", "../main tree", "main"]);
            repo.git(&["config", "--global", "safe.bareRepository", "explicit"]);
            repo = repo.at(repo.outside("main tree"));
        }
        let worktree = repo.outside("topic tree");
        repo.git(&["worktree", "add", "-q", worktree.to_str().unwrap(), "topic"]);
        let git_folder =
            PathBuf::from(repo.git(&["rev-parse", "--path-format=absolute", "--git-common-dir"]));
        let journal = git_folder.join("verify-chain/landing.json");
        Self { repo, worktree, journal, old, new, work: None }.beset_by(hazard)
    }

    fn beset_by(mut self, hazard: Hazard) -> Self {
        let (repo, git_folder) = (self.repo.clone(), self.repo.path.join(".git"));
        match hazard {
            Hazard::None | Hazard::BareAndExplicit => {}
            Hazard::WorkInAReplacedSubmodule => {
                self.work = Some(write(&repo.path.join("sub/work"), "mine\n"))
            }
            Hazard::WorkInTheBranchsSubmodule => {
                self.work = Some(write(&self.worktree.join("sub/work"), "mine\n"))
            }
            Hazard::HiddenHistory => drop(write(&git_folder.join("shallow"), format!("{}\n", self.old))),
            Hazard::TagLikeTheExcludedBranch => {
                let other = repo.git(&["commit-tree", "-p", "main", "-m", "other", "main^{tree}"]);
                repo.git(&["tag", "rejected", &other]);
            }
            Hazard::StaleLock => drop(write(&git_folder.join("refs/heads/main.lock"), "")),
            Hazard::AnotherOwner => {
                for folder in [&repo.path, &self.worktree] {
                    repo.git(&["config", "--global", "--add", "safe.directory", folder.to_str().unwrap()]);
                }
                self.repo = repo.env("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1");
                repo.git(&[
                    "config",
                    "--global",
                    "--add",
                    "safe.directory",
                    repo.outside("aftermath").to_str().unwrap(),
                ]);
            }
            Hazard::BranchSettings => drop(repo.git(&["branch", "--set-upstream-to", "main", "topic"])),
        }
        self
    }

    pub fn land_with(&self, call: usize, action: &str) -> Ran {
        self.repo.meddled(call, action).run(BINARY, &LAND)
    }

    pub fn tip(&self, branch: &str) -> String {
        self.repo.git(&["for-each-ref", "--format=%(objectname)", &format!("refs/heads/{branch}")])
    }

    pub fn is_unfinished(&self) -> bool {
        self.journal.exists()
    }

    #[track_caller]
    pub fn assert_work_is_kept(&self) {
        self.work.iter().for_each(|work| assert_eq!(read(work), "mine\n"));
    }

    #[track_caller]
    pub fn assert_a_branch_holds(&self, commit: &str) {
        assert_ne!(self.repo.git(&["branch", "--contains", commit]), "", "{commit} is lost");
    }

    #[track_caller]
    pub fn assert_reconciles(&self) {
        let approved = format!("{}..{}", self.old, self.new);
        self.repo
            .tool(&["reconcile", "--target", "main", "--approved", &approved, "--excluded", "rejected"])
            .exits(0);
    }
}

pub fn calls_of_a_landing() -> usize {
    let stage = Stage::new(2);
    stage.land_with(1, ":").exits(0);
    read(stage.repo.outside("calls")).len()
}
