//! Profiles, scope, claims and `--check`.

use serde_json::Value;

use crate::support::*;

fn topic() -> Repo {
    let repo = Repo::new();
    repo.chain([]);
    repo
}

fn each(ran: &Ran, pointer: &str) -> Vec<Value> {
    ran.json()["commits"]
        .as_array()
        .unwrap()
        .iter()
        .map(|commit| commit.pointer(pointer).cloned().unwrap_or_default())
        .collect()
}

#[test]
fn the_highest_class_of_path_decides() {
    let repo = topic();
    let table: [(&str, &[&str]); 9] = [
        ("documentation_only", &["LICENSE", "docs/a b.txt", "Dockerfile.md"]),
        ("non_source_patch", &["NEWS", "data.txt"]),
        ("non_source_patch", &[]),
        ("governance_config", &["docs/requirements-dev.txt", "x.md"]),
        ("governance_config", &["lib/CMakeLists.txt"]),
        ("governance_config", &[".gitlab-ci.yml", "logo.png"]),
        ("source_structural", &["Makefile", "a.KT"]),
        ("state_artifact_change", &["a.rs", "proofs/notes.md"]),
        ("state_artifact_change", &["old/chain_report.md"]),
    ];
    for (_, paths) in table {
        repo.commit(EDIT, &paths.iter().map(|path| (*path, *path)).collect::<Vec<_>>());
    }
    repo.git(&["mv", "a.KT", "a.md"]);
    repo.commit(MOVE, &[]);
    let ran = repo.tool(&["--proof", "proofs", "--method=builtin", "--report=../report", "--format=json"]);
    assert_eq!(each(&ran, "/profile"), [&table.map(|(name, _)| name)[..], &["source_structural"]].concat());
    assert_eq!(
        each(&ran, "/checks/structural")[5..],
        ["not_applicable", "not_run", "not_applicable", "not_applicable", "passed"]
    );
    assert_eq!(each(&ran, "/warnings/0/code")[7], "state_artifact");
}

#[test]
fn scope_comes_first_and_a_profile_waives_no_proof() {
    let repo = topic();
    let sha = repo.commit(MOVE, &[("docs/legal/terms.md", "x"), ("src/deep/a.lock", "x")]);
    repo.counted_proof(&sha, SAYS_PASS);
    for (option, path) in
        [("--scope=docs", "`src/deep/a.lock` is outside"), ("--forbid=*.lock", "a.lock` is forbidden")]
    {
        repo.verify(&[option, "--check=exit 7"])
            .gives(&["FAIL"])
            .prints(path)
            .prints("structural not run, after-run not run, scope failed");
    }
    assert_eq!(repo.runs(), 0);
    repo.git(&["config", "verifychain.scope", "docs/**"]);
    repo.git(&["config", "--add", "verifychain.scope", "src/"]);
    repo.verify(&["--forbid=src/*.lock"]).gives(&["PASS"]).prints("scope passed");
    repo.verify(&["--scope=["]).exits(2).says("valid glob");
    repo.commit(MOVE, &[("README.md", "only prose")]);
    repo.verify(&[]).gives(&["PASS", "FAIL"]);
}

#[test]
fn a_check_sees_its_own_commit_and_keeps_only_what_is_ignored() {
    let repo = topic();
    repo.commit(EDIT, &[("a.py", "1"), (".gitignore", "built\n")]);
    repo.commit(EDIT, &[("a.py", "2")]);
    repo.commit(EDIT, &[("a.py", "3"), (".gitignore", "")]);
    write(&repo.path.join("a.py"), "unsaved");
    let state = || {
        [&["status", "--porcelain"][..], &["worktree", "list"], &["for-each-ref"]].map(|args| repo.git(args))
    };
    let (before, log) = (state(), repo.outside("log"));
    let check = format!(
        "echo $(cat a.py) $(ls) $(git status --porcelain) >>'{}'; touch built litter; mkdir sub; echo hid >sub/.gitignore; touch sub/hid; \
         git update-index --assume-unchanged a.py; echo 9 >a.py; git branch stray; echo litter >>.git/info/exclude; true",
        log.display()
    );
    repo.env("GIT_DIR", repo.path.join(".git"))
        .tool(&["-j1", "--check", &check])
        .exits(0)
        .prints("after-run passed");
    assert_eq!(read(&log), "1 README a.py\n2 README a.py built\n3 README a.py\n");
    assert_eq!(state(), before);
    repo.tool(&["clean"]).exits(0).prints("deleted 1 scratch checkout");
}

#[test]
fn a_pass_is_cached_by_tree_and_command_and_a_failure_evicts_it() {
    let repo = topic();
    repo.commit(EDIT, &[("a.py", "1")]);
    let check = format!(
        "printf . >>'{}'; test ! -e '{}' || {{ echo it broke; exit 3; }}",
        repo.outside("runs").display(),
        repo.outside("broken").display()
    );
    repo.git(&["config", "verifychain.check", &check]);
    repo.tool(&[]).exits(0);
    repo.git(&["commit", "-q", "--amend", "-m", &format!("{EDIT}: no regressions")]);
    repo.tool(&["--skip-passed", "--strict"]).exits(0).prints("passed (cached)");
    repo.tool(&["--no-check"]).exits(0).prints("after-run not run").prints("unsupported_claim");
    assert!(repo.runs() == 1 && !repo.path.join(CACHE).exists());
    write(&repo.outside("broken"), "");
    repo.tool(&[])
        .gives(&["FAIL"])
        .prints("exited 3")
        .prints("it broke")
        .prints("the check that would show it failed");
    repo.tool(&["--skip-passed"]).exits(1);
    repo.tool(&["--check=sleep 60", "--timeout=0.2"]).gives(&["FAIL"]).prints("timed out");
}

#[test]
fn a_killed_run_leaves_nothing_in_the_way() {
    let repo = Repo::with_flags(&["--object-format=sha256"]);
    repo.chain([]);
    repo.commit(EDIT, &[("a.py", "1")]);
    let (go, gone) = (repo.outside("go"), repo.outside("gone"));
    let orphan = format!(
        "touch ../git/index.lock; kill -9 $PPID; until test -e '{}'; do sleep 0.05; echo 2 >a.py; done; touch '{}'",
        go.display(),
        gone.display()
    );
    assert_ne!(repo.tool(&["--check", &orphan]).code, Some(0));
    repo.tool(&["--check", "sleep 0.2; grep -q 1 a.py"]).exits(0);
    repo.tool(&["clean"]).exits(1).prints("1 still in use");
    write(&go, "");
    eventually(|| gone.exists());
    repo.tool(&["--check", "grep -q 1 a.py"]).exits(0);
}

#[test]
fn only_a_claim_that_is_made_needs_backing() {
    let repo = topic();
    let messages = [
        ("A pure\nmove.", true),
        ("Not tested, but all checks passed", true),
        ("MOVEONLY: split", true),
        ("This isn't a pure move.", false),
        ("Make sure that there are no regressions", false),
        ("Is it structurally verified?", false),
        ("An impure mover", false),
    ];
    for (index, (message, _)) in messages.iter().enumerate() {
        repo.commit(&format!("{EDIT}\n\n{message}"), &[("a.py", &index.to_string())]);
    }
    let claimed: Vec<bool> = each(&repo.tool(&["--format=json"]), "/warnings/0/code")
        .iter()
        .map(|code| code == "unsupported_claim")
        .collect();
    assert_eq!(claimed, messages.map(|(_, is_claim)| is_claim));
}

#[test]
fn only_formatter_settings_before_a_script_are_the_trusted_base() {
    let repo = topic();
    repo.commit(EDIT, &[("pyproject.toml", "[project]\nname = 'a'\n")]);
    repo.commit(EDIT, &[("pyproject.toml", "[project]\nname = 'a'\n[tool.black]\nline-length = 9\n")]);
    let sha = repo.commit(MOVE, &[]);
    repo.proof(&sha, &format!("# {sha}\n{SAYS_PASS}"));
    repo.commit(EDIT, &[(".clang-format", "")]);
    repo.verify(&["--strict"])
        .gives(&["HUMAN_REVIEW", "FAIL", "PASS", "HUMAN_REVIEW"])
        .prints("`trusted_base_changed`");
}
