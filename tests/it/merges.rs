//! `--allow-merges`: a chain may take in its base, and nothing else.

use crate::authors::{EDITED, MOVED, on_a_topic};
use crate::support::*;

const VERIFY: [&str; 4] = ["--base", "main", "--merge-base", "--allow-merges"];

/// `topic` has a move with this message, and then a merge of `main`.
fn merged(message: &str) -> Repo {
    let repo = on_a_topic();
    repo.commit(message, &MOVED);
    repo.git(&["switch", "-q", "main"]);
    repo.commit("upstream", &[("up.txt", "up\n")]);
    repo.git(&["switch", "-q", "topic"]);
    repo.git(&["merge", "-q", "--no-edit", "main"]);
    repo
}

#[test]
fn a_merge_of_the_base_passes_only_if_git_would_make_the_same() {
    let repo = merged(MOVE);
    repo.tool(&["--base", "main"]).exits(2).says("--allow-merges");
    repo.tool(&VERIFY).gives(&["PASS", "PASS"]);
    write(&repo.path.join(EDITED[1].0), EDITED[1].1);
    repo.git(&["commit", "-qa", "--amend", "-m", MOVE]);
    repo.tool(&VERIFY).gives(&["PASS", "HUMAN_REVIEW"]);
}

#[test]
fn a_merge_that_drops_the_bases_work_needs_a_reader() {
    let repo = merged(MOVE);
    repo.git(&["reset", "-q", "--hard", "HEAD^"]);
    repo.git(&["merge", "-q", "--no-edit", "-s", "ours", "main"]);
    repo.tool(&VERIFY).gives(&["PASS", "HUMAN_REVIEW"]);
}

#[test]
fn no_merge_brings_in_commits_of_its_own() {
    let repo = merged(MOVE);
    repo.git(&["switch", "-qc", "side", "main"]);
    repo.commit("unverified", &[("side.txt", "side\n")]);
    repo.git(&["switch", "-q", "topic"]);
    repo.git(&["merge", "-q", "--no-edit", "side"]);
    assert_eq!(repo.tool(&VERIFY).exits(2).stdout, "");
}

#[test]
fn label_and_land_keep_the_merge() {
    let repo = merged("Move");
    repo.git(&["config", "verifychain.allowMerges", "true"]);
    repo.tool(&["label"]).exits(0);
    assert_eq!(repo.git(&["rev-parse", "HEAD^2"]), repo.git(&["rev-parse", "main"]));
    repo.tool(&[]).gives(&["PASS", "PASS"]);
    repo.tool(&["land", "--target", "main"]).exits(0);
    assert_eq!(repo.git(&["rev-parse", "main"]), repo.git(&["rev-parse", "topic"]));
}
