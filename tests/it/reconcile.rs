//! `reconcile`: what was approved is in the target, and what was excluded is not.

use crate::support::{EDIT, Repo};

/// Two approved commits on `topic`, and one on `rejected`. `main` is checked out, and has moved on.
fn diverged() -> (Repo, [String; 2], String) {
    let repo = Repo::new();
    let approved = repo.chain([EDIT, EDIT]);
    repo.git(&["tag", "start", "main"]);
    repo.git(&["switch", "-qc", "rejected", "main"]);
    let rejected = repo.commit("rejected", &[("bad.txt", "bad\n")]);
    repo.git(&["switch", "-q", "main"]);
    repo.commit("meanwhile", &[("other.txt", "other\n")]);
    (repo, approved, rejected)
}

fn claim<'a>(extra: &[&'a str]) -> Vec<&'a str> {
    [&["reconcile", "--target", "main", "--approved", "start..topic"], extra].concat()
}

#[test]
fn approved_commits_must_be_reachable_and_not_reverted() {
    let (repo, [first, second], _) = diverged();
    repo.tool(&claim(&[])).exits(1).prints(&format!("{first:.9}  missing")).says("delete no branch");
    repo.git(&["merge", "-q", "--no-edit", "topic"]);
    repo.tool(&claim(&[])).exits(0).prints("reachability");
    repo.git(&["revert", "--no-commit", &second]);
    repo.commit("a message that hides it", &[]);
    let found = repo.tool(&claim(&["--format", "json"])).exits(1).json();
    assert_eq!([&found["approved"][0]["status"], &found["approved"][1]["status"]], ["reachable", "reverted"]);
}

#[test]
fn a_reworded_copy_of_an_excluded_commit_is_found_behind_a_merge() {
    let (repo, _, rejected) = diverged();
    repo.git(&["merge", "-q", "--no-edit", "topic"]);
    repo.tool(&claim(&["--excluded", "rejected"])).exits(0);
    repo.git(&["switch", "-qc", "side"]);
    let copy = repo.commit("harmless", &[("bad.txt", "bad\n")]);
    repo.git(&["switch", "-q", "main"]);
    repo.git(&["merge", "-q", "--no-ff", "--no-edit", "side"]);
    repo.tool(&claim(&["--excluded", "rejected"]))
        .exits(1)
        .prints(&format!("{copy:.9}  intruding: a copy of the excluded {rejected:.9}"));
}

#[test]
fn rebased_and_squashed_copies_count_only_when_allowed() {
    for (how, command) in
        [("rebased", ["cherry-pick", "-x", "start..topic"]), ("squashed", ["merge", "--squash", "topic"])]
    {
        let (repo, ..) = diverged();
        repo.git(&command);
        repo.commit("land", &[]);
        repo.tool(&claim(&[])).exits(1).prints("--allow-rewritten");
        repo.tool(&claim(&["--allow-rewritten"])).exits(0).prints(&format!("{how} as"));
        repo.tool(&claim(&["--allow-rewritten", "--exact"])).exits(1).prints("unapproved  meanwhile");
    }
}

#[test]
fn a_copy_with_other_indentation_is_not_the_approved_commit() {
    let (repo, ..) = diverged();
    repo.commit(EDIT, &[("0.txt", "text\n")]);
    repo.commit(EDIT, &[("1.txt", "  text\n")]);
    repo.tool(&claim(&["--allow-rewritten"])).exits(1).prints("lacks 1 approved commit");
}

#[test]
fn an_empty_or_unknown_claim_is_an_error() {
    let (repo, ..) = diverged();
    for approved in ["topic..topic", "start..nowhere"] {
        assert_eq!(repo.tool(&["reconcile", "--target", "main", "--approved", approved]).exits(2).stdout, "");
    }
}

#[test]
fn a_rebased_chain_may_take_back_its_own_commits() {
    let (repo, ..) = diverged();
    repo.git(&["switch", "-q", "topic"]);
    for _ in 0..3 {
        repo.git(&["revert", "--no-edit", "HEAD"]);
    }
    repo.git(&["switch", "-q", "main"]);
    repo.git(&["cherry-pick", "start..topic"]);
    repo.tool(&claim(&["--allow-rewritten"])).exits(0);
}

#[test]
fn a_revert_is_found_across_a_rename_whatever_it_says() {
    let (repo, [_, second], _) = diverged();
    repo.git(&["merge", "-q", "--no-edit", "topic"]);
    repo.git(&["mv", "1.txt", "one.txt"]);
    repo.commit("rename", &[]);
    repo.tool(&claim(&[])).exits(0);
    repo.git(&["rm", "-q", "one.txt"]);
    repo.commit("tidy", &[]);
    repo.tool(&claim(&[])).exits(1).prints(&format!("{second:.9}  reverted"));
}

#[test]
fn a_merge_that_leaves_a_change_out_is_a_warning() {
    let (repo, [first, _], _) = diverged();
    repo.git(&["merge", "-q", "--no-edit", "-s", "ours", "topic"]);
    let found = repo.tool(&claim(&["--format", "json"])).exits(0).json();
    assert_eq!([&found["warnings"][0]["code"], &found["warnings"][0]["sha"]], ["dropped_by_merge", &first]);
    repo.git(&["cherry-pick", "start..topic"]);
    assert!(!repo.tool(&claim(&[])).exits(0).stdout.contains("warning"));
}

#[test]
fn a_reverted_squash_is_not_taken_for_a_rebase() {
    let (repo, ..) = diverged();
    repo.git(&["switch", "-qC", "topic", "topic^"]);
    for _ in 0..2 {
        repo.git(&["revert", "--no-edit", "HEAD"]);
    }
    repo.git(&["switch", "-q", "main"]);
    repo.git(&["merge", "--squash", "topic"]);
    repo.commit("land", &[]);
    repo.tool(&claim(&["--allow-rewritten"])).exits(0);
    repo.git(&["revert", "--no-edit", "HEAD"]);
    repo.tool(&claim(&["--allow-rewritten"])).exits(1).prints("reverted by");
}

#[test]
fn an_empty_commit_is_known_by_its_message() {
    let (repo, ..) = diverged();
    repo.git(&["cherry-pick", "start..topic"]);
    repo.commit("another", &[]);
    repo.git(&["switch", "-q", "topic"]);
    repo.commit("mark the release", &[]);
    repo.tool(&claim(&["--allow-rewritten"])).exits(1);
    repo.git(&["switch", "-q", "main"]);
    repo.git(&["cherry-pick", "--allow-empty", "topic"]);
    repo.tool(&claim(&["--allow-rewritten"])).exits(0);
}
