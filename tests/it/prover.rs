//! `prove`, `--method`, and the prover's limits.

use crate::history::{judge, plain};
use crate::support::*;

const BOTH: &str = "import os\n\ndef f():\n    return os.sep\n\ndef g():\n    return 1\n";
const STAYS: &str = "def g():\n    return 1\n";
const MOVES: &str = "import os\n\ndef f():\n    return os.sep\n";

/// A pure move and then an edit, both called mechanical.
fn move_then_edit(repo: &Repo) -> [String; 2] {
    repo.commit("root", &[("a.py", BOTH), ("user.py", "from a import g\n")]);
    repo.git(&["switch", "-qc", "topic"]);
    [
        repo.commit(MOVE, &[("a.py", STAYS), ("b.py", MOVES)]),
        repo.commit(MOVE, &[("a.py", &STAYS.replace('1', "2"))]),
    ]
}

#[test]
fn prove_prints_moves_and_residue() {
    let repo = Repo::new();
    let [moved, edited] = move_then_edit(&repo);
    let expected = format!(
        "{moved:.9} PASS {MOVE}
  moved function f: a.py:3 -> b.py:3 (verbatim)
  1 move, 3 forced edits
  note: it is assumed that no outside package imports another module by the new top-level name `b`

{edited:.9} FAIL {MOVE}
  0 moves, 0 forced edits
  residue:
    a.py:2: function `g` changed: `1` became `2` (it was at a.py:2)
        return 2

pure moves: 1 of 2 commits
"
    );
    assert_eq!(repo.tool(&["prove", "main..topic", "topic"]).exits(1).stdout, expected);
    repo.tool(&["prove", "HEAD~"]).exits(0);
    repo.tool(&["prove", "main"]).exits(1).prints("root commit");
    for name in ["absent", "absent..main", "main..main"] {
        repo.tool(&["prove", name]).exits(2).says(name);
    }
}

#[test]
fn with_no_folder_the_prover_decides_and_the_report_stays_out_of_the_worktree() {
    let repo = Repo::new();
    let [moved, _] = move_then_edit(&repo);
    repo.tool(&["--python", "absent"])
        .gives(&["PASS", "FAIL"])
        .prints(&format!("`{moved:.9}` proved by builtin: 1 move"))
        .prints("`1` became `2`");
    assert!(
        repo.path.join(".git/chain_report.md").exists() && repo.git(&["status", "--porcelain"]).is_empty()
    );
    repo.tool(&["--method", "script"]).exits(2).says("needs a proof folder");
    repo.tool(&["--method", "builtin", "--proof", "absent"]).exits(2).says("does not exist");
}

#[test]
fn each_method() {
    let repo = Repo::new();
    let [moved, edited] = move_then_edit(&repo);
    repo.counted_proof(&edited, SAYS_PASS);
    repo.verify(&["--method=builtin"]).gives(&["PASS", "FAIL"]);
    repo.verify(&["--method=both"]).gives(&["MISSING_PROOF", "FAIL"]);
    assert_eq!(repo.runs(), 0);
    let report = repo.verify(&["--method=either", "--format=json"]).exits(0).json();
    assert!(report["commits"][0]["method"] == "builtin" && report["commits"][1]["method"] == "script");

    repo.git(&["config", "verifychain.method", "both"]);
    repo.proof(&moved, "print('no')");
    repo.verify(&["--skip-passed"]).gives(&["FAIL", "FAIL"]);
    repo.proof(&moved, SAYS_PASS);
    repo.verify(&["--skip-passed"]).gives(&["PASS", "FAIL"]).prints("proved by both");
}

#[test]
fn a_partial_clone_fetches_what_it_needs_or_decides_nothing() {
    let repo = Repo::with_flags(&["--object-format=sha256"]);
    move_then_edit(&repo);
    repo.git(&["config", "uploadpack.allowFilter", "true"]);
    for name in ["online", "offline"] {
        repo.git(&[
            "clone",
            "-q",
            "--bare",
            "--filter=blob:none",
            &format!("file://{}", repo.path.display()),
            &format!("../{name}"),
        ]);
    }
    repo.at(repo.outside("online")).tool(&["prove", "topic~"]).exits(0);
    let offline = repo.at(repo.outside("offline"));
    offline.git(&["remote", "set-url", "origin", "../absent"]);
    offline.tool(&["prove", "topic~"]).exits(2).says("is missing");
}

#[test]
fn past_a_limit_a_commit_cannot_be_decided() {
    let nested = |depth: usize| format!("x = {}{}\n", "[".repeat(depth), "]".repeat(depth));
    let renamed = |text: String| (plain([("a.py", text.clone())]), plain([("b.py", text)]));
    let judged = judge(&[nested(1900), nested(50_000), "#".repeat(5 << 20)].map(renamed));
    assert_eq!(judged[0]["verdict"], "PASS");
    for (judged, reason) in
        judged[1..].iter().zip(["cannot be decided: it nests", "cannot be decided: it is larger"])
    {
        let residue = &judged["residue"][0];
        assert!(
            residue["undecided"] == true && residue["reason"].as_str().unwrap().starts_with(reason),
            "{judged}"
        );
    }
}
