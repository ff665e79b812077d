//! `--build`, which settles the doubts that could only be compile errors.

use serde_json::{Value, json};

use crate::support::*;

const BEFORE: &str =
    "package shop\n\ntype Cart struct{ size int }\n\nfunc Size(c Cart) int { return c.size }\n";
const STAYS: &str =
    "package shop\n\nimport \"example.com/app/cart\"\n\nfunc Size(c cart.Cart) int { return c.size }\n";
const MOVES: &str = "package cart\n\ntype Cart struct{ size int }\n";
const SETTLES: &str = "a build would settle this";

/// On `topic`, a type leaves the package that may use its private field. Only a compiler can tell.
fn doubted(message: &str, others: &[(&str, &str)]) -> (Repo, String) {
    let repo = Repo::new();
    repo.commit(
        "root",
        &[
            ("go.mod", "module example.com/app\n\ngo 1.21\n"),
            ("shop/shop.go", BEFORE),
            ("shop/limit.go", "package shop\n\nconst Limit = 1\n"),
        ],
    );
    repo.git(&["switch", "-qc", "topic"]);
    let sha = repo.commit(message, &[&[("shop/shop.go", STAYS), ("cart/cart.go", MOVES)], others].concat());
    (repo, sha)
}

/// A command that is counted by [`Repo::runs`], and that passes only in the moved tree.
fn counted(repo: &Repo) -> String {
    format!("printf . >>{:?}; test -f cart/cart.go", repo.outside("runs"))
}

/// The one commit in JSON, from the main command and from `prove`.
fn in_json(repo: &Repo, options: &[&str], code: i32) -> [Value; 2] {
    [&["--format=json"][..], &["prove", "topic", "--format=json"]]
        .map(|command| repo.tool(&[command, options].concat()).exits(code).json()["commits"][0].take())
}

#[test]
fn without_a_build_the_commit_fails_and_says_what_would_settle_it() {
    let (repo, _) = doubted(MOVE, &[]);
    repo.tool(&[]).gives(&["FAIL"]).prints(SETTLES).prints("`--build COMMAND`");
    repo.tool(&["prove", "topic"]).exits(1).prints(SETTLES).prints("--build COMMAND");
    for commit in in_json(&repo, &[], 1) {
        assert_eq!(commit["build"], json!({"status": "not_run", "cached": false, "settled": []}));
        let doubt = &commit["residue"][0];
        assert!(doubt["needs_build"] == true && doubt["reason"].as_str().unwrap().ends_with(SETTLES));
    }
}

#[test]
fn a_build_that_passes_on_the_commits_own_tree_settles_its_doubts() {
    let (repo, _) = doubted(MOVE, &[]);
    let doubts = in_json(&repo, &[], 1)[0]["residue"].clone();
    repo.git(&["switch", "-q", "main"]);
    repo.tool(&["--branch=topic", "--build", &counted(&repo)]).gives(&["PASS"]).prints("a build settled");
    repo.tool(&["prove", "topic", "--build", &counted(&repo)]).exits(0).prints("a build settled");
    repo.git(&["switch", "-q", "topic"]);
    for commit in in_json(&repo, &["--build", "touch litter"], 0) {
        assert_eq!(commit["build"], json!({"status": "passed", "cached": false, "settled": doubts}));
        assert!(commit["verdict"] == "PASS" && commit["residue"] == json!([]));
    }
    assert_eq!(repo.git(&["status", "--porcelain"]), "");
    repo.tool(&["--skip-passed"]).gives(&["FAIL"]);
}

#[test]
fn a_build_that_fails_or_hangs_leaves_the_doubts() {
    let (repo, _) = doubted(MOVE, &[]);
    let options = ["--build", "echo no such | tr ' ' -; exit 3"];
    repo.tool(&options).gives(&["FAIL"]).prints("the build").prints("no-such").prints(SETTLES);
    repo.tool(&[&["prove", "topic"], &options[..]].concat()).exits(1).prints("no-such");
    for commit in in_json(&repo, &options, 1) {
        assert!(commit["build"]["status"] == "failed" && commit["residue"][0]["needs_build"] == true);
    }
    repo.tool(&["--build", "sleep 600", "--timeout=1"]).gives(&["FAIL"]).prints("timed out");
}

#[test]
fn a_build_settles_nothing_that_could_be_silent() {
    let edit = ("shop/limit.go", "package shop\n\nconst Limit = 2\n");
    let condition = ("cart/cart.go", &*format!("//go:build linux\n\n{MOVES}"));
    for change in [edit, condition] {
        let (repo, _) = doubted(MOVE, &[change]);
        for commit in in_json(&repo, &["--build", &counted(&repo)], 1) {
            assert_eq!(commit["build"]["status"], "not_applicable");
            assert!(commit["residue"].as_array().unwrap().iter().any(|it| it["needs_build"] == false));
        }
        assert_eq!(repo.runs(), 0);
    }
}

#[test]
fn only_commits_that_need_it_are_built() {
    let (repo, _) = doubted(MOVE, &[]);
    repo.git(&["mv", "shop/limit.go", "shop/limits.go"]);
    repo.commit(MOVE, &[]);
    repo.commit(EDIT, &[("README", "text\n")]);
    repo.tool(&["--build", &counted(&repo)]).gives(&["PASS", "PASS", "HUMAN_REVIEW"]);
    assert_eq!(repo.runs(), 1);
}

#[test]
fn a_pass_is_cached_by_tree_and_command_and_a_failure_never() {
    let (repo, _) = doubted(MOVE, &[]);
    let passes = counted(&repo);
    repo.tool(&["--skip-passed", "--build", &passes]).gives(&["PASS"]);
    repo.git(&["commit", "-q", "--amend", "-m", &format!("{MOVE}: reworded")]);
    for commit in in_json(&repo, &["--skip-passed", "--build", &passes], 0) {
        assert_eq!(commit["build"]["cached"], true);
    }
    assert_eq!(repo.runs(), 1);
    repo.tool(&["--build", &passes]).gives(&["PASS"]);
    in_json(&repo, &["--skip-passed", "--build", &format!("{passes}; false")], 1);
    assert_eq!(repo.runs(), 4);
}

#[test]
fn config_gives_the_command_and_flags_beat_it() {
    let (repo, _) = doubted(MOVE, &[]);
    repo.git(&["config", "verifychain.build", "true"]);
    in_json(&repo, &[], 0);
    in_json(&repo, &["--no-build"], 1);
    in_json(&repo, &["--build", "false"], 1);
}

#[test]
fn a_blank_command_vouches_for_nothing() {
    let (repo, _) = doubted(MOVE, &[]);
    for blank in ["", " "] {
        assert_ne!(repo.tool(&["--build", blank]).code, Some(0));
        repo.git(&["config", "verifychain.build", blank]);
        assert_ne!(repo.tool(&["prove", "topic"]).code, Some(0));
    }
}

#[test]
fn where_both_are_needed_a_script_counts_only_after_the_build() {
    let (repo, sha) = doubted(MOVE, &[]);
    repo.counted_proof(&sha, SAYS_PASS);
    repo.verify(&["--method=both", "--build=false"]).gives(&["FAIL"]);
    assert_eq!(repo.runs(), 0);
    repo.verify(&["--method=both", "--build=true"]).gives(&["PASS"]).prints("proved by both");
    repo.verify(&["--method=both", "--skip-passed"]).gives(&["FAIL"]);
    repo.proof(&sha, "print('no')");
    repo.verify(&["--method=both", "--build=true"]).gives(&["FAIL"]);
}

#[test]
fn fail_fast_passes_no_commit_whose_build_did_not_run() {
    let (repo, _) = doubted(MOVE, &[]);
    repo.tool(&["--fail-fast", "--build=true"]).gives(&["PASS"]);
    repo.commit(MOVE, &[("README", "text\n")]);
    repo.tool(&["--fail-fast", "--build", &counted(&repo)]).gives(&["FAIL", "FAIL"]);
    assert_eq!(repo.runs(), 0);
}

#[test]
fn label_gives_the_word_by_the_build_and_the_word_records_no_pass() {
    for (options, word) in [(&[][..], EDIT), (&["--build=false"], EDIT), (&["--build=true"], MOVE)] {
        let (repo, _) = doubted("Move the cart", &[]);
        repo.tool(&[&["label"], options].concat()).exits(0);
        let message = repo.git(&["log", "-1", "--format=%B"]);
        assert!(message.split_whitespace().any(|found| found == word), "{message}");
        repo.tool(&["--skip-passed"]).gives(&[if word == MOVE { "FAIL" } else { "HUMAN_REVIEW" }]);
    }
}

#[test]
fn label_claims_an_extraction_that_only_a_build_settles() {
    let class = |body: &str| {
        format!(
            "class A {{\n    void run(javax.swing.JLabel l) throws java.io.IOException {{\n        l.repaint();\n{body}    }}\n}}\n"
        )
    };
    let steps = "        l.revalidate();\n        System.out.println(l);\n";
    let repo = Repo::new();
    repo.commit("root", &[("A.java", &class(steps))]);
    repo.git(&["switch", "-qc", "topic"]);
    let helper =
        format!("        step(l);\n    }}\n\n    private void step(javax.swing.JLabel l) {{\n{steps}");
    repo.commit("Extract a step", &[("A.java", &class(&helper))]);
    repo.tool(&["label", "--build=true"]).exits(0);
    assert!(repo.git(&["log", "-1", "--format=%B"]).contains("Verify-Chain-Refactorings: extract"));
    repo.tool(&[]).gives(&["FAIL"]);
    repo.tool(&["--build=true"]).gives(&["PASS"]);
}

#[test]
fn review_runs_no_build() {
    let (repo, _) = doubted(MOVE, &[]);
    repo.git(&["config", "verifychain.build", &counted(&repo)]);
    repo.tool(&["review"]).prints(SETTLES);
    assert_eq!(repo.runs(), 0);
}

#[test]
fn the_hook_builds_and_reuses_a_pass() {
    let (repo, _) = doubted(MOVE, &[]);
    repo.git(&["init", "-q", "--bare", "../remote"]);
    repo.git(&["remote", "add", "origin", "../remote"]);
    repo.tool(&["hook", "install"]).exits(0);
    let push = |refspec| repo.run("git", &["push", "-q", "origin", refspec]);
    push("main").exits(0);
    push("topic").exits(1).says("FAIL");
    repo.git(&["config", "verifychain.build", "false"]);
    push("topic").exits(1).says("FAIL");
    repo.git(&["config", "verifychain.build", &counted(&repo)]);
    push("topic").exits(0);
    push("topic:copy").exits(0);
    assert_eq!(repo.runs(), 1);
}
