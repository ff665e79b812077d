//! Each command that writes, against writes that fail, a missing object, and a kill at any call to git.
//! `land` has more in its own file.

use std::path::Path;

use crate::review::{MOVED, moved_as};
use crate::support::*;

const WRITERS: [&[&str]; 8] = [
    &["--report", "../out/report"],
    &["--check", "true", "--report", "/dev/null"],
    &["label", "--split", "--base", "main~", "--branch", "main"],
    &["review", "--html", "../out/report"],
    &["study", "--runs", "2", "--report", "../out/report"],
    &["land", "--target", "main", "--report", "/dev/null"],
    &["hook", "install"],
    &["setup", "--prefix", "../out"],
];

/// `topic` is a chain of one move, and the last commit of `main` has no word.
fn stage() -> Repo {
    let repo = moved_as(MOVE, MOVED);
    repo.git(&["switch", "-q", "main"]);
    repo.commit("unlabelled", &[("notes.txt", "notes\n")]);
    repo.git(&["rebase", "-q", "main", "topic"]);
    write(&repo.outside("out/report"), "earlier");
    repo
}

fn state(repo: &Repo) -> [String; 3] {
    [repo.git(&["for-each-ref"]), repo.git(&["status", "--porcelain"]), read(repo.outside("out/report"))]
}

/// As on a full disk, files can be made and nothing can be written to them.
fn without_space(repo: &Repo, args: &[&str]) -> Ran {
    repo.run("sh", &[&["-c", "trap '' XFSZ; ulimit -f 0; exec \"$@\"", "sh", BINARY], args].concat())
}

/// Root may write anywhere until it gives up that power.
fn without_permission(repo: &Repo, folder: &Path, args: &[&str]) -> Ran {
    let chmod = |change| repo.run("chmod", &["-R", change, folder.to_str().unwrap()]).exits(0);
    chmod("a-w");
    let ran = match rustix::process::geteuid().is_root() {
        true => repo.run("setpriv", &[&["--bounding-set=-dac_override", BINARY], args].concat()),
        false => repo.run(BINARY, args),
    };
    chmod("u+w");
    ran
}

#[test]
fn a_failed_write_decides_nothing_and_loses_nothing() {
    for args in WRITERS {
        let repo = stage();
        let before = state(&repo);
        without_permission(&repo, &repo.outside(""), args).exits(2).says("hint: run this as a user who may");
        without_space(&repo, args).exits(2).says("File too large");
        assert_eq!(state(&repo), before, "{args:?}");
        repo.tool(args).exits(0);
    }
}

#[test]
fn a_missing_object_is_named() {
    for args in [WRITERS[0], WRITERS[1], WRITERS[3], WRITERS[5], &["label", "--split", "--base", "main~"]] {
        let repo = stage();
        repo.git(&["commit", "-q", "--amend", "-m", if args[0] == "label" { "Move" } else { MOVE }]);
        let (before, blob) = (state(&repo), repo.git(&["rev-parse", "topic:b.py"]));
        std::fs::remove_file(repo.path.join(format!(".git/objects/{}/{}", &blob[..2], &blob[2..]))).unwrap();
        repo.tool(args).exits(2).says(&blob).says("git fsck");
        assert_eq!(state(&repo), before, "{args:?}");
    }
}

#[test]
fn after_a_kill_at_any_call_to_git_the_command_runs_again() {
    for args in WRITERS.into_iter().filter(|args| !["land", "setup", "study"].contains(&args[0])) {
        let finished = stage();
        finished.meddled(1, ":").run(BINARY, args).exits(0);
        for call in 1..=read(finished.outside("calls")).len() {
            let repo = stage();
            let before = state(&repo);
            assert_eq!(repo.meddled(call, KILL).run(BINARY, args).code, None, "{args:?} at {call}");
            assert_eq!(state(&repo)[..2], before[..2], "{args:?} at {call}");
            repo.tool(args).exits(0);
            assert_eq!(state(&repo)[..2], state(&finished)[..2], "{args:?} at {call}");
        }
    }
}

#[test]
fn a_pass_that_cannot_be_evicted_is_not_reused_in_silence() {
    let repo = Repo::new();
    let [sha] = repo.chain([MOVE]);
    repo.proof(&sha, &format!("import os\nassert 'BROKEN' not in os.environ\n{SAYS_PASS}"));
    let args = ["--base", "main", "--proof", "../proofs", "--report", "/dev/null", "--skip-passed"];
    let broken = repo.env("BROKEN", "1");
    repo.tool(&args).gives(&["PASS"]);
    without_permission(&broken, &repo.path, &args[..6]).gives(&["FAIL"]).says("delete it before");
    without_space(&broken, &args[..6]).gives(&["FAIL"]).says("deleted it");
    broken.tool(&args).gives(&["FAIL"]);
}

#[test]
fn a_branch_that_moved_is_reported_even_without_standard_output() {
    let ran = stage().run("sh", &[&["-c", "exec \"$@\" >/dev/full", "sh", BINARY], WRITERS[2]].concat());
    ran.exits(2).says("to undo: git update-ref");
}
