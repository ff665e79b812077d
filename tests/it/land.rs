//! `land`, also while it is killed between any two of its calls to git.

use crate::stage::{Disguise, Hazard, LAND, Stage, calls_of_a_landing};
use crate::support::{EDIT, KILL, Repo, read, write};

#[test]
fn a_landing_moves_the_target_and_its_files_then_tears_down() {
    let stage = Stage::new(2);
    stage.repo.tool(&LAND).exits(0).prints("deleted topic");
    assert_eq!([stage.tip("main"), stage.tip("topic")], [&stage.new, ""]);
    assert_eq!(read(stage.repo.path.join("1.txt")), "text 1\n");
    assert!(!stage.worktree.exists() && !stage.is_unfinished());
}

#[test]
fn a_file_in_the_way_is_refused_and_an_unsaved_one_is_kept() {
    let stage = Stage::new(1);
    let in_the_way = write(&stage.repo.path.join("0.txt"), "mine\n");
    stage.repo.tool(&LAND).exits(2).says("0.txt");
    assert_eq!(stage.tip("main"), stage.old);
    std::fs::rename(in_the_way, stage.worktree.join("notes")).unwrap();
    stage.repo.tool(&LAND).exits(1).says("topic was kept");
    assert_eq!([stage.tip("main"), read(stage.worktree.join("notes"))], [&stage.new, "mine\n"]);
}

#[test]
fn a_journal_of_unknown_shape_is_refused_and_kept() {
    let stage = Stage::new(1);
    write(&stage.journal, r#"{"version": 99}"#);
    for args in [&LAND[..], &["land", "--resume"], &["land", "--abort"]] {
        stage.repo.tool(args).exits(2).says("cannot read the journal");
    }
    assert!(stage.is_unfinished() && stage.tip("main") == stage.old);
}

#[test]
fn after_a_kill_at_any_step_resume_finishes_and_abort_undoes() {
    let mut recovered = 0;
    for (call, way) in (1..=calls_of_a_landing()).flat_map(|call| [(call, "--resume"), (call, "--abort")]) {
        let stage = Stage::new(2);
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
    let stage = Stage::new(2);
    let rewind = format!("git update-ref refs/heads/main {}", stage.old);
    stage.land_with(calls_of_a_landing(), &rewind).exits(1).says("topic was kept");
    assert_eq!(stage.tip("topic"), stage.new);
}

/// The target has moved, and git has written `0.txt` and failed at `1.txt`.
fn half_landed() -> Stage {
    let stage = Stage::new(2);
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
    write(&stage.repo.path.join("1.txt"), "tex");
    stage.repo.git(&["add", "1.txt"]);
    stage.repo.git(&["commit", "-qm", "note", "1.txt"]);
    stage.repo.tool(&["land", "--resume"]).exits(1).says("changed 1.txt on main");
    assert!(stage.tip("topic") == stage.new && !stage.is_unfinished());
}

#[test]
fn each_disguise_of_an_excluded_change_is_refused() {
    for disguise in Disguise::ALL {
        let stage = Stage::with(1, Some(disguise), Hazard::None);
        stage.repo.tool(&LAND).exits(1).prints("of the excluded");
        assert_eq!(stage.tip("main"), stage.old, "{disguise:?}");
    }
}

#[test]
fn each_hazard_stops_the_landing_or_is_overcome() {
    for hazard in Hazard::ALL {
        let stage = Stage::with(1, None, hazard);
        let ran = stage.repo.tool(&LAND);
        assert_eq!(ran.code, Some(hazard.exit_code()), "{hazard:?}: {ran:?}");
        assert_eq!(
            &stage.tip("main"),
            if hazard.exit_code() == 2 { &stage.old } else { &stage.new },
            "{hazard:?}"
        );
        stage.assert_work_is_kept();
    }
}

#[test]
fn a_submodule_is_replaced_only_when_git_can_give_it_back() {
    let repo = Repo::new();
    let origin = repo.at(repo.outside("origin"));
    repo.git(&["init", "-q", "../origin"]);
    origin.commit("root", &[("inner", "one\n"), (".gitignore", "*.log\n")]);
    repo.git(&[
        "-c",
        "protocol.file.allow=always",
        "submodule",
        "-q",
        "add",
        origin.path.to_str().unwrap(),
        "sub",
    ]);
    repo.commit("root", &[]);
    repo.git(&["config", "submodule.recurse", "true"]);
    repo.git(&["worktree", "add", "-qb", "topic", "../linked"]);
    let linked = repo.at(repo.outside("linked"));
    linked.git(&["rm", "-q", "sub"]);
    linked.commit(EDIT, &[("sub", "a file\n")]);

    let land = ["land", "--target", "main", "--branch", "topic"];
    for name in ["sub/inner", "sub/untracked", "sub/run.log"] {
        let work = write(&repo.path.join(name), "mine\n");
        repo.tool(&land).exits(2).says("sub");
        assert_eq!(read(&work), "mine\n");
        repo.git(&["-C", "sub", "clean", "-qfx"]);
        repo.git(&["-C", "sub", "checkout", "-q", "."]);
    }
    repo.tool(&land).exits(0);
    assert_eq!(read(repo.path.join("sub")), "a file\n");
}

#[test]
fn an_edit_that_the_index_is_told_to_overlook_is_not_overwritten() {
    for flag in ["--assume-unchanged", "--skip-worktree"] {
        let repo = Repo::new();
        repo.chain([]);
        repo.commit(EDIT, &[("README", "landed\n")]);
        repo.git(&["switch", "-q", "main"]);
        repo.git(&["update-index", flag, "README"]);
        let work = write(&repo.path.join("README"), "mine\n");
        repo.tool(&["land", "--target", "main", "--branch", "topic"]).exits(2).says("README");
        assert_eq!(read(work), "mine\n");
    }
}

#[test]
fn a_lock_on_the_branch_leaves_the_teardown_to_resume() {
    let stage = Stage::new(1);
    let lock = write(&stage.repo.path.join(".git/refs/heads/topic.lock"), "");
    stage.repo.tool(&LAND).exits(2).says("topic.lock").says("--resume");
    std::fs::remove_file(lock).unwrap();
    stage.repo.tool(&["land", "--resume"]).exits(0).prints("deleted topic");
}

#[test]
fn a_half_removed_worktree_is_finished_restored_or_named() {
    let killed_in = |removed: &[&str]| {
        let stage = Stage::new(2);
        let lock = write(&stage.repo.path.join(".git/refs/heads/topic.lock"), "");
        stage.repo.tool(&LAND).exits(2);
        std::fs::remove_file(lock).unwrap();
        stage.repo.git(&["worktree", "add", "-q", stage.worktree.to_str().unwrap(), "topic"]);
        stage.repo.at(stage.worktree.clone()).run("rm", &[&["-r"], removed].concat()).exits(0);
        stage
    };
    for removed in [&[".git", "0.txt"][..], &["../topic tree"]] {
        let stage = killed_in(removed);
        stage.repo.tool(&["land", "--resume"]).exits(0);
        assert!(!stage.worktree.exists() && stage.tip("topic").is_empty());
        let stage = killed_in(removed);
        stage.repo.tool(&["land", "--abort"]).exits(0);
        assert_eq!(stage.repo.at(stage.worktree.clone()).git(&["status", "-sb"]), "## topic");
    }
    let stage = killed_in(&["0.txt"]);
    let kept = stage.repo.tool(&["land", "--resume"]).exits(1).says("topic was kept");
    let command = kept.stderr.lines().find_map(|line| line.split_once("is needed: ")).unwrap().1;
    stage.repo.run("sh", &["-c", command]).exits(0);
    assert!(!stage.worktree.exists() && stage.tip("topic").is_empty());
}

#[test]
fn a_journal_of_version_1_resumes_and_aborts() {
    for way in ["--resume", "--abort"] {
        let stage = Stage::new(1);
        let journal = serde_json::json!({
            "version": 1, "id": "1-1", "target": "refs/heads/main", "old": stage.old, "new": stage.new,
            "excluded": [[stage.tip("rejected")]], "branch": "refs/heads/topic", "worktrees": [stage.worktree],
        });
        write(&stage.journal, journal.to_string());
        stage.repo.git(&["update-ref", "-m", "verify-chain land 1-1", "refs/heads/main", &stage.new]);
        stage.repo.tool(&["land", way]).exits(0);
        let expected: [&str; 2] = if way == "--resume" { [&stage.new, ""] } else { [&stage.old, &stage.new] };
        assert_eq!([stage.tip("main"), stage.tip("topic")], expected);
    }
}

#[test]
fn a_staged_file_under_a_landed_one_and_an_embedded_repository_are_kept() {
    let stage = Stage::new(1);
    let staged = write(&stage.repo.path.join("0.txt/todo"), "mine\n");
    stage.repo.git(&["add", "0.txt"]);
    stage.repo.tool(&LAND).exits(2).says("0.txt/todo");
    assert_eq!(read(staged), "mine\n");

    let stage = Stage::new(1);
    stage.repo.at(stage.worktree.clone()).commit(EDIT, &[("vendor/file", "text\n")]);
    stage.repo.at(stage.worktree.join("vendor")).git(&["init", "-q"]);
    stage.repo.tool(&LAND).exits(1).says("vendor/.git");
}

#[test]
fn lines_that_were_taken_off_a_landed_file_stay_off() {
    let repo = Repo::new();
    repo.commit("root", &[("list", "1\n2\n")]);
    repo.git(&["switch", "-qc", "topic"]);
    repo.commit(EDIT, &[("list", "1\n2\n3\n")]);
    repo.git(&["switch", "-q", "main"]);
    let lock = write(&repo.path.join(".git/refs/heads/topic.lock"), "");
    repo.tool(&["land", "--target", "main", "--branch", "topic", "--delete-branch"]).exits(2);
    std::fs::remove_file(lock).unwrap();
    let list = write(&repo.path.join("list"), "1\n");
    repo.tool(&["land", "--resume"]).exits(0);
    assert_eq!(read(list), "1\n");
}
