//! What the gate takes for an excluded change, and what it does not.

use crate::support::*;

const APP: &str = "import sys\n\n\ndef load(path):\n    check(path)\n    data = read(path)\n    return data\n\n\n\
                   def save(path, data):\n    lock(path)\n    write(path, data)\n    return data\n";

fn app(edits: &[(&str, &str)]) -> String {
    edits.iter().fold(APP.to_owned(), |text, (old, new)| {
        assert!(text.contains(old), "{old}");
        text.replacen(old, new, 1)
    })
}

/// `rejected` has one commit with these files. `main` is checked out, and is tagged `start`.
fn rejecting(files: &[(&str, &str)]) -> Repo {
    let repo = Repo::new();
    repo.commit("root", &[("app.py", APP)]);
    repo.git(&["tag", "start"]);
    repo.git(&["switch", "-qc", "rejected"]);
    repo.commit("Go faster", files);
    repo.git(&["switch", "-q", "main"]);
    repo
}

fn gate(repo: &Repo, approved: &str) -> Ran {
    repo.tool(&["reconcile", "--target", "main", "--approved", approved, "--excluded", "start..rejected"])
}

#[test]
fn each_sort_of_edit_is_found_beside_another() {
    let edits = [
        ("    check(path)\n", ""),
        ("    check(path)\n", "    check(path, False)\n"),
        ("    check(path)\n", "    return data\n    check(path)\n"),
        ("    lock(path)\n    write(path, data)\n", "    write(path, data)\n    lock(path)\n"),
        ("    write(path, data)\n", "        write(path, data)\n"),
    ];
    for edit in edits {
        let repo = rejecting(&[("app.py", &app(&[edit]))]);
        let other = ("def load(path)", "def fetch(where)");
        repo.commit("Tidy", &[("app.py", &app(&[other]))]);
        gate(&repo, "start..main").exits(0);
        repo.git(&["reset", "-q", "--hard", "start"]);
        repo.commit("Tidy", &[("app.py", &app(&[edit, other]))]);
        gate(&repo, "start..main").exits(1).prints("brings the change of the excluded");
    }
}

#[test]
fn another_edit_of_the_same_line_is_not_the_excluded_one() {
    for excluded in ["", "    check(path, False)\n"] {
        let repo = rejecting(&[("app.py", &app(&[("    check(path)\n", excluded)]))]);
        repo.commit("Be strict", &[("app.py", &app(&[("check(path)", "check(path, 1)")]))]);
        gate(&repo, "start..main").exits(0);
    }
}

#[test]
fn an_edit_is_followed_to_where_its_code_went_and_moved_code_is_not_removed() {
    let (rest, save) = APP.split_at(APP.find("def save").unwrap());
    let repo = rejecting(&[("app.py", &app(&[("lock(path)", "lock(None)")]))]);
    repo.commit("Move", &[("app.py", rest), ("store.py", &save.replace("lock(path)", "lock(None)"))]);
    gate(&repo, "start..main").exits(1).prints("what it adds at app.py:11");

    let repo = rejecting(&[("app.py", rest)]);
    repo.commit("Move", &[("app.py", &rest.replace("sys", "store")), ("store.py", save)]);
    gate(&repo, "start..main").exits(0);
}

#[test]
fn a_rename_from_before_the_window_is_followed() {
    let repo = rejecting(&[("app.py", &app(&[("    check(path)\n", "")]))]);
    repo.git(&["mv", "app.py", "main.py"]);
    repo.commit("Rename", &[]);
    repo.git(&["cherry-pick", "rejected"]);
    gate(&repo, "main^!").exits(1).prints("what it removes at app.py:5");
}

#[test]
fn only_an_approved_commit_of_its_own_accounts_for_a_part() {
    let import = app(&[("import sys\n", "import os\nimport sys\n")]);
    let (shared, own) = (("app.py", &*import), ("good.py", "print('good')\n"));
    let landed = |subject: &str, files: &[(&str, &str)]| {
        let repo = rejecting(&[shared, ("bad.py", "print('bad')\n")]);
        repo.commit(subject, files);
        repo.commit("More", &[("more.txt", "more\n")]);
        repo
    };
    let repo = landed("Greet", &[shared, own]);
    gate(&repo, "start..main").exits(0);
    gate(&repo, "main^!")
        .exits(1)
        .prints("already has part of the excluded")
        .prints("what it adds at app.py:1");
    let claim = [
        "reconcile",
        "--target=main",
        "--since=start",
        "--approved=main^!",
        "--excluded=rejected",
        "--format=json",
    ];
    let found = repo.tool(&claim).exits(1).json();
    assert_eq!(
        [&found["intruders"][0]["subject"], &found["intruders"][0]["parts"][0]],
        ["Greet", "what it adds at app.py:1"]
    );
    assert_eq!(found["intruders"][0]["partial"], true);

    for repo in [landed("Greet", &[shared]), landed("Go faster", &[shared, own])] {
        gate(&repo, "start..main").exits(1).prints("brings part of the excluded");
    }
}

#[test]
fn what_only_takes_back_other_excluded_work_has_not_landed() {
    let repo = rejecting(&[
        ("app.py", &app(&[("    check(path)\n", "    print(path)\n")])),
        ("debug.py", "DEBUG = 1\n"),
    ]);
    repo.git(&["switch", "-q", "rejected"]);
    repo.git(&["revert", "--no-edit", "HEAD"]);
    repo.git(&["switch", "-q", "main"]);
    repo.commit("Tidy", &[("app.py", &app(&[("import sys", "import os")]))]);
    gate(&repo, "start..main").exits(0);
    repo.tool(&["reconcile", "--target", "main", "--approved", "main^!", "--excluded", "rejected"]).exits(0);
}

#[test]
fn a_mode_a_binary_file_and_a_deletion_are_parts() {
    for command in ["chmod +x app.py", "printf 'a\\0' >logo", "rm app.py"] {
        let repo = rejecting(&[("bad.txt", "bad\n")]);
        for (branch, amends) in [("rejected", &["--amend"][..]), ("main", &[])] {
            repo.git(&["switch", "-q", branch]);
            repo.run("sh", &["-c", command]).exits(0);
            repo.git(&["add", "-A"]);
            repo.git(&[&["commit", "-qm", branch], amends].concat());
        }
        gate(&repo, "start..main").exits(1).prints("part of the excluded");
    }
}

#[test]
fn a_name_that_a_tag_and_a_branch_share_decides_nothing() {
    let repo = rejecting(&[("bad.txt", "bad\n")]);
    repo.commit("More", &[("more.txt", "more\n")]);
    repo.git(&["tag", "rejected", "main"]);
    repo.git(&["config", "core.warnAmbiguousRefs", "false"]);
    gate(&repo, "start..main").exits(2).says("refs/heads/");
    repo.tool(&["reconcile", "--target=main", "--approved=main^!", "--excluded=refs/heads/rejected"])
        .exits(0);
}

#[test]
fn a_shallow_clone_decides_only_what_it_can_see() {
    let repo = rejecting(&[("bad.txt", "bad\n")]);
    repo.git(&["merge", "-q", "rejected"]);
    for index in 0..4 {
        repo.commit("More", &[("bad.txt", &format!("{index}\n"))]);
    }
    repo.git(&["switch", "-qc", "recent", "main^"]);
    repo.commit("Recent", &[("worse.txt", "worse\n")]);
    repo.git(&[
        "clone",
        "-q",
        "--depth=3",
        "--no-single-branch",
        &format!("file://{}", repo.path.display()),
        "../clone",
    ]);
    let against = |excluded: &str| {
        let claim = ["reconcile", "--target=origin/main", "--approved=origin/main^!", "--excluded", excluded];
        repo.at(repo.outside("clone")).tool(&claim)
    };
    against("origin/rejected").exits(2).says("--unshallow");
    against("origin/recent").exits(0);
}

#[test]
fn a_new_file_follows_its_folder() {
    let repo = Repo::new();
    repo.commit("root", &[("app/main.py", APP)]);
    repo.git(&["tag", "start"]);
    repo.git(&["switch", "-qc", "rejected"]);
    repo.commit("Go faster", &[("app/key", "1\n")]);
    repo.git(&["switch", "-q", "main"]);
    repo.git(&["mv", "app", "core"]);
    repo.commit("Rename", &[]);
    gate(&repo, "start..main").exits(0);
    repo.git(&["-c", "merge.directoryRenames=true", "cherry-pick", "rejected"]);
    gate(&repo, "start..main").exits(1);
    repo.tool(&["reconcile", "--target=main", "--approved=rejected", "--allow-rewritten"]).exits(0);
}

#[test]
fn an_edit_of_any_line_of_a_moved_function_is_found() {
    let load = &APP[APP.find("def load").unwrap()..APP.find("def save").unwrap()];
    for edit in [
        ("check(path)", "skip(path)"),
        ("    check(path)\n", ""),
        ("read(path)", "guess()"),
        ("return data", "return"),
    ] {
        let repo = rejecting(&[("app.py", &app(&[edit]))]);
        repo.commit("Move", &[("app.py", &app(&[(load, "")])), ("loading.py", load)]);
        gate(&repo, "start..main").exits(0);
        repo.commit("Tidy", &[("loading.py", &load.replace(edit.0, edit.1))]);
        gate(&repo, "start..main").exits(1);
    }
}

#[test]
fn edits_around_a_change_and_look_alikes_elsewhere_do_not_hide_it() {
    let around = [("def load(path)", "def fetch(path)"), ("data = read(path)", "data = get(path)")];
    for (edit, decoy) in [("", "    check(path, 1)\n    write"), ("    return data\n", "    write")] {
        let repo = rejecting(&[("app.py", &app(&[("    check(path)\n", edit)]))]);
        repo.commit(
            "Tidy",
            &[("app.py", &app(&[("    check(path)\n", edit), around[0], around[1], ("    write", decoy)]))],
        );
        gate(&repo, "start..main").exits(1);
    }
}

#[test]
fn a_short_line_in_another_place_or_from_before_the_window_is_chance() {
    let repo = rejecting(&[("app.py", &app(&[("    check(path)\n", "    check(path)\n    return None\n")]))]);
    repo.commit(
        "Guard",
        &[(
            "app.py",
            &app(&[("    lock(path)\n", "    if not data:\n        return None\n    lock(path)\n")]),
        )],
    );
    gate(&repo, "start..main").exits(0);

    let import = app(&[("import sys\n", "import os\nimport sys\n")]);
    let repo = rejecting(&[("app.py", &import), ("bad.py", "one()\ntwo()\n")]);
    repo.commit("Import", &[("app.py", &import)]);
    repo.commit("More", &[("more.txt", "more\n")]);
    gate(&repo, "main^!").exits(0);
}
