//! Scripted diffs.

use crate::support::*;

const RENAME: &str = "sed -i s/old/new/ $(git grep -l old)\ngit mv a.txt b.txt";

fn scripted(word: &str, block: &str, after: &str) -> Repo {
    let repo = Repo::new();
    repo.commit("root", &[("a.txt", "old\n"), (".gitignore", "*.gen\n")]);
    repo.git(&["switch", "-qc", "topic"]);
    repo.git(&["mv", "a.txt", "b.txt"]);
    repo.commit(&format!("Rename {word}\n\n{block}"), &[("b.txt", after)]);
    repo
}

fn block(script: &str) -> String {
    format!("-BEGIN VERIFY SCRIPT-\n{script}\n-END VERIFY SCRIPT-")
}

#[test]
fn it_runs_only_on_request() {
    let repo = scripted(MOVE, &block(RENAME).replace('\n', "\r\n"), "new\n");
    repo.tool(&[]).gives(&["FAIL"]).prints("`--scripted-diff`");
    repo.tool(&["--scripted-diff", "--method=builtin"]).gives(&["FAIL"]);
    repo.git(&["config", "verifychain.scriptedDiff", "true"]);
    repo.tool(&["review"]).prints("has not been seen to make").prints("+new");
    assert!(!repo.path.join(".git/verify-chain").exists());
    repo.tool(&[]).gives(&["PASS"]).prints("proved by scripted-diff");
    repo.tool(&["--skip-passed"]).gives(&["PASS"]).says("(cached)");
    repo.tool(&["prove"]).exits(0).prints("its script makes exactly this commit");
    repo.tool(&["review", "--scripted-diff"]).prints("git mv a.txt b.txt").prints("read 0 of 2");
}

#[test]
fn each_failure_is_named() {
    let failures = [
        (block(RENAME), "+smuggled"),
        (block(&format!("{RENAME}; chmod +x b.txt")), "old mode 100755"),
        (block("no-such-tool a.txt"), "The program `no-such-tool` is missing"),
        (block(RENAME).replace("-END VERIFY SCRIPT-", ""), "has no `-END VERIFY SCRIPT-` after it"),
        (
            block(RENAME).replace("BEGIN VERIFY SCRIPT-", "BEGIN VERFIY SCRIPT"),
            "`-BEGIN VERFIY SCRIPT` is a mistyped marker",
        ),
    ];
    for (block, reason) in failures {
        let repo = scripted(MOVE, &block, "new\nsmuggled\n");
        repo.tool(&["--scripted-diff"]).gives(&["FAIL"]).prints(reason);
        repo.tool(&["prove", "--scripted-diff"]).exits(1).prints(reason);
    }
}

#[test]
fn an_ignored_file_counts_if_the_commit_has_it() {
    for (extra, verdict) in [("echo x >made.gen; echo y >litter.gen", "PASS"), ("true", "FAIL")] {
        let repo = scripted(MOVE, &block(&format!("{RENAME}\n{extra}")), "new\n");
        write(&repo.path.join("made.gen"), "x\n");
        repo.git(&["add", "-f", "made.gen"]);
        repo.git(&["commit", "-q", "--amend", "--no-edit"]);
        repo.tool(&["--scripted-diff"]).gives(&[verdict]);
    }
}

#[test]
fn label_goes_by_the_script() {
    let repo = scripted("it", &block(RENAME), "new\n");
    repo.tool(&["label", "--split"]).exits(0).prints("was not run");
    repo.tool(&["--scripted-diff"]).gives(&["PASS"]);
    scripted("it", &block(RENAME), "other\n")
        .tool(&["label", "--scripted-diff"])
        .prints("add  non_mechanical_provable");
}
