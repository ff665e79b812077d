use serde_json::{Value, json};

use crate::support::*;

fn proved_once(body: &str) -> (Repo, String) {
    let repo = Repo::new();
    let [sha] = repo.chain([MOVE]);
    repo.counted_proof(&sha, &format!("{body}\n{SAYS_PASS}"));
    write(&repo.outside("proofs").join(ENGINE), "");
    repo.verify(&[]).gives(&["PASS"]);
    (repo, sha)
}

fn is_reused(repo: &Repo) -> bool {
    repo.verify(&["--skip-passed"]).stderr.contains("PASS (cached)")
}

fn cache(repo: &Repo) -> Value {
    serde_json::from_str(&read(repo.path.join(CACHE))).unwrap()
}

#[test]
fn entries_have_exactly_the_python_verifiers_keys() {
    let (repo, sha) = proved_once("");
    let entry = cache(&repo)["passed"][&sha].clone();
    let empty = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855";
    assert_eq!(entry, json!({"script_sha256": entry["script_sha256"], "utils_sha256": empty}));
}

#[test]
fn a_reused_pass_needs_no_interpreter() {
    let (repo, _) = proved_once("");
    repo.verify(&["--skip-passed", "--python", "absent"]).gives(&["PASS"]).prints("(--skip-passed): 1");
}

#[test]
fn any_importable_file_invalidates_a_pass_and_nothing_else_does() {
    let (repo, _) = proved_once("");
    let beside = format!("repro_scripts/{ENGINE}");
    for (index, name) in
        [ENGINE, &beside, ENGINE, "help.py", "lib/deep/x.so", "__pycache__/x.pyc"].iter().enumerate()
    {
        write(&repo.outside("proofs").join(name), format!("# {index}"));
        assert!(!is_reused(&repo) && is_reused(&repo), "{name}");
    }
    for name in ["notes.txt", "repro_scripts/0123456789.py"] {
        write(&repo.outside("proofs").join(name), "");
        assert!(is_reused(&repo), "{name}");
    }
}

#[test]
fn a_python_verifiers_entry_is_reused_unless_it_may_have_used_a_helper() {
    let (repo, _) = proved_once("");
    let theirs = json!({"passed": cache(&repo)["passed"], "other": 1}).to_string();
    write(&repo.path.join(CACHE), theirs);
    write(&repo.outside("proofs/__pycache__").join(ENGINE.replace(".py", ".cpython-311.pyc")), "");
    assert!(is_reused(&repo));
    write(&repo.outside("proofs/helper.py"), "");
    assert!(!is_reused(&repo));
    assert_eq!(cache(&repo)["other"], 1);
}

#[test]
fn importing_the_engine_leaves_no_bytecode() {
    let (repo, _) = proved_once(&format!(
        "import os, sys\nsys.path.append(os.path.dirname(sys.path[0]))\nimport {}",
        ENGINE.trim_end_matches(".py")
    ));
    assert!(!repo.outside("proofs/__pycache__").exists());
}

#[test]
fn nothing_is_recorded_if_the_script_or_a_helper_changed_meanwhile() {
    for edit in ["open(__file__, 'a').write('#')", "open(__file__ + '.x.py', 'w')"] {
        let (repo, sha) = proved_once(edit);
        assert!(!repo.path.join(CACHE).exists() || cache(&repo)["passed"][&sha].is_null());
    }
}

#[test]
fn a_failure_evicts_the_pass() {
    let (repo, _) = proved_once("import os\nassert 'SPOIL' not in os.environ");
    repo.env("SPOIL", "1").verify(&[]).gives(&["FAIL"]);
    assert!(!is_reused(&repo));
}

#[test]
fn a_damaged_cache_is_empty_and_then_mended() {
    let (repo, _) = proved_once("");
    for junk in [&b"\xff"[..], b"[]", b"{\"passed\": [], \"helpers\": 3}", &[b'['; 100_000]] {
        write(&repo.path.join(CACHE), junk);
        assert!(!is_reused(&repo) && is_reused(&repo));
    }
}

#[test]
fn simultaneous_runs_lose_no_entry() {
    let repo = Repo::new();
    let shas = repo.chain([MOVE; 8]);
    shas.iter().for_each(|sha| drop(repo.proof(sha, SAYS_PASS)));
    let commands =
        shas.each_ref().map(|sha| repo.verify_command(&["--base", &format!("{sha}^"), "--branch", sha]));
    std::thread::scope(|scope| {
        for mut command in commands {
            scope.spawn(move || Ran::from(command.output().unwrap()).exits(0));
        }
    });
    assert_eq!(cache(&repo)["passed"].as_object().unwrap().len(), 8);
}

#[test]
fn a_script_whose_imports_are_not_digested_is_not_cached() {
    let (repo, sha) = proved_once("");
    let script = repo.outside(&format!("proofs/repro_scripts/{sha}.py"));
    std::fs::rename(&script, repo.outside("elsewhere.py")).unwrap();
    std::os::unix::fs::symlink(repo.outside("elsewhere.py"), &script).unwrap();
    assert!(!is_reused(&repo) && !is_reused(&repo));
    std::fs::remove_file(script).unwrap();
    repo.proof("deadbeef", "");
    repo.proof(&sha, &format!("import deadbeef\n{SAYS_PASS}"));
    assert!(!is_reused(&repo) && !is_reused(&repo));
}
