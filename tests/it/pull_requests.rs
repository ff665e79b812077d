//! `review` on merges, whole ranges, second looks and some paths.

use crate::review::{KEPT, LIMITS, MOVED, changed, moved_as};
use crate::support::*;

fn advance_main(repo: &Repo, files: &[(&str, &str)]) {
    repo.git(&["switch", "-q", "main"]);
    repo.commit("Upstream", files);
    repo.git(&["switch", "-q", "topic"]);
}

#[test]
fn a_merge_shows_only_its_resolution() {
    let repo = moved_as(MOVE, MOVED);
    advance_main(&repo, &[("other.txt", "unrelated\n")]);
    repo.git(&["merge", "-q", "--no-edit", "main"]);
    repo.tool(&["review"]).exits(0).prints("the same as git's own merge").prints("read 0 of");

    advance_main(&repo, &[("a.py", &LIMITS.replace("1e8", "1e5")), ("other.txt", "unrelated too\n")]);
    repo.run("git", &["merge", "main"]).exits(1);
    repo.commit("Merge, and lose the fix", &[("a.py", KEPT)]);
    let objects = repo.git(&["count-objects"]);
    for args in [
        &["review", "HEAD"][..],
        &["review"],
        &["review", "--squash"],
        &["review", "--squash", "main..topic"],
    ] {
        let ran = repo.tool(args).exits(0).prints("\n-CAP = 1e5");
        assert!(!ran.stdout.contains("unrelated"), "{}", ran.stdout);
    }
    assert_eq!(repo.git(&["count-objects"]), objects);
}

#[test]
fn a_merge_cannot_hide_a_file_that_has_no_lines() {
    let repo = moved_as(MOVE, MOVED);
    advance_main(&repo, &[("other.txt", "unrelated\n")]);
    repo.git(&["merge", "-q", "--no-commit", "main"]);
    repo.commit("Merge", &[("payload.bin", "\0")]);
    repo.tool(&["review", "HEAD"]).prints("HUMAN_REVIEW").prints("remark: payload.bin: it is new");
}

#[test]
fn a_squash_has_every_message_and_no_detour() {
    let repo = moved_as("Move\n\nThe first reason.", &MOVED.replace("1e8", "1e9"));
    repo.commit("Put the limit back", &[("b.py", MOVED)]);
    let ran = repo.tool(&["review", "--squash"]).prints("2 commits since").prints("The first reason.");
    ran.prints("Put the limit back").prints("a pure move: nothing to read");
    repo.tool(&["review", "--squash", "HEAD", "HEAD^"]).exits(2).says("one range");
}

#[test]
fn a_second_look_has_only_what_is_new() {
    let repo = moved_as("Seen already", &MOVED.replace("1e8", "1e9"));
    let seen = repo.commit("Draft", &[("notes.txt", "draft\n")]);
    advance_main(&repo, &[("other.txt", "upstream\n")]);
    repo.git(&["rebase", "-q", "main"]);
    repo.tool(&["review", "--previous", &seen]).prints("no file differs");
    repo.commit("Finish", &[("notes.txt", "final\n")]);
    let ran = repo.tool(&["review", "--previous", &seen]).exits(0).prints("Finish");
    assert_eq!(changed(&ran.stdout), ["-draft", "+final"]);
    assert!(!ran.stdout.contains("Seen already"));
    repo.tool(&["review", "--previous", "nowhere"]).exits(2).says("force-push");
}

#[test]
fn paths_narrow_it_and_the_rest_is_counted() {
    let repo = Repo::new();
    repo.chain([EDIT]);
    repo.commit("Add", &[("docs/a b.md", "first\n"), ("docs/c.txt", "second\n"), ("top.txt", "third\n")]);
    let inside = repo.at(repo.path.join("docs"));
    for (place, paths, shown) in [
        (&repo, &["docs"][..], &["+first", "+second"][..]),
        (&repo, &["*.txt", ":!docs"], &["+third"]),
        (&inside, &["a b.md"], &["+first"]),
        (&inside, &["../top.txt"], &["+third"]),
        (&inside, &[":/top.txt", "."], &["+first", "+second", "+third"]),
    ] {
        assert_eq!(changed(&place.tool(&[&["review", "HEAD", "--"], paths].concat()).exits(0).stdout), shown);
    }
    repo.tool(&["review", "HEAD", "--", "top.txt"])
        .prints("read 1 of 3 changed lines; left out: 2 files, with 2 lines to read");
    repo.tool(&["review", "--", "../elsewhere"]).exits(2).says("outside the repository");
}
