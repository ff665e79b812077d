//! Who may claim a refactoring beyond a move, and how each command treats one.

use crate::support::*;

const CART: &str = "def total(prices):\n    return sum(prices)\n\n\ndef limit():\n    return 50\n";
const TILL: &str =
    "from cart import total\n\n\ndef one():\n    return total([1])\n\n\ndef two():\n    return total([2])\n";
const CLAIM: &str = "Rename\n\nVerify-Chain: mechanical_provable\nVerify-Chain-Refactorings: rename";

fn edited(message: &str, edit: impl Fn(&str) -> String) -> Repo {
    let repo = Repo::new();
    repo.commit("root", &[("cart.py", CART), ("till.py", TILL)]);
    repo.git(&["switch", "-qc", "topic"]);
    repo.commit(message, &[("cart.py", &edit(CART)), ("till.py", &edit(TILL))]);
    repo
}

fn renamed(text: &str) -> String {
    text.replace("total", "amount")
}

fn changed(output: &str) -> Vec<&str> {
    output
        .lines()
        .filter(|line| line.starts_with(['+', '-']) && !line.contains(" a/") && !line.contains(" b/"))
        .collect()
}

#[test]
fn the_bare_word_claims_a_move_and_the_failure_says_what_to_type() {
    let repo = edited(MOVE, renamed);
    repo.tool(&["--base", "main"]).gives(&["FAIL"]).prints("--accept rename");
    let advice = repo.tool(&["prove"]).exits(1).stdout;
    let command = advice.split('`').find(|part| part.starts_with("git commit")).unwrap();
    repo.run("sh", &["-c", command]).exits(0);
    repo.tool(&["--base", "main"]).gives(&["PASS"]).prints("1 rename");
}

#[test]
fn the_option_and_the_setting_replace_the_claim() {
    let repo = edited(CLAIM, renamed);
    repo.git(&["config", "verifychain.accept", "move"]);
    repo.tool(&["--base", "main"]).gives(&["FAIL"]).prints("holds it to `move`");
    repo.tool(&["review"]).prints("FAIL");
    repo.tool(&["--base", "main", "--accept", "all"]).gives(&["PASS"]);
    repo.git(&["config", "verifychain.accept", ""]);
    repo.tool(&["prove"]).exits(0);
}

#[test]
fn an_unknown_kind_lists_the_kinds() {
    let repo = edited(&format!("{CLAIM},\n renames"), renamed);
    repo.tool(&["prove"]).exits(1).prints("lists `renames`, and the kinds are move, rename, comments");
    repo.tool(&["prove", "--accept", "renames"]).exits(2).says("move, rename, comments");
    repo.git(&["config", "verifychain.accept", "any"]);
    repo.tool(&["--base", "main"]).exits(2).says("verifychain.accept must be");
}

#[test]
fn json_has_each_rename() {
    let report = edited(CLAIM, renamed).tool(&["--base", "main", "--format=json"]).json();
    let expected = serde_json::json!([{
        "kind": "rename", "subject": "function", "from": "total", "to": "amount", "uses": 3, "path": "cart.py", "line": 1
    }]);
    assert_eq!(report["commits"][0]["refactorings"], expected);
}

#[test]
fn the_hook_a_study_and_a_landing_follow_the_claim() {
    let repo = edited(CLAIM, renamed);
    repo.git(&["init", "-q", "--bare", "../remote"]);
    repo.git(&["remote", "add", "origin", "../remote"]);
    repo.git(&["push", "-q", "origin", "main"]);
    repo.tool(&["hook", "install"]).exits(0);
    repo.run("git", &["-c", "verifychain.accept=move", "push", "-q", "origin", "topic"]).exits(1);
    repo.git(&["push", "-q", "origin", "topic"]);
    for (extra, verdict) in [(&[][..], "PASS"), (&["--accept", "move"], "FAIL")] {
        let study =
            repo.tool(&[&["study", "--base", "main", "--runs", "2", "--format=json"], extra].concat()).json();
        assert_eq!(study["commits"][0]["samples"][0]["verdict"], verdict);
    }
    repo.tool(&["land", "--target", "main", "--accept", "move"]).exits(1);
    repo.tool(&["land", "--target", "main"]).exits(0);
}

#[test]
fn review_says_a_rename_once_and_a_missed_use_first() {
    let repo = edited(EDIT, |text| renamed(text).replace("50", "500").replace("amount([2])", "total([2])"));
    let shown = repo.tool(&["review"]).exits(0).prints("renamed function total -> amount: cart.py:1").stdout;
    assert_eq!(changed(&shown), ["-    return 50", "+    return 500"]);
    assert!(shown.find("missed: till.py:9").unwrap() < shown.find("return 50").unwrap(), "{shown}");
    repo.tool(&["--base", "main", "--strict"]).gives(&["HUMAN_REVIEW"]);
}

#[test]
fn review_shows_prose_after_code_and_no_dead_code() {
    let edit = |text: &str| match text == CART {
        true => "# Sums.\ndef total(prices):\n    return sum(prices)\n".to_owned(),
        false => text.replace("[2]", "[3]"),
    };
    let shown =
        edited(EDIT, edit).tool(&["review"]).prints("removed unused function limit: cart.py:5").stdout;
    assert_eq!(changed(&shown), ["-    return total([2])", "+    return total([3])", "+# Sums."]);
}

#[test]
fn label_writes_the_claim() {
    let repo = edited("Rename", |text| renamed(text).replace("def limit", "# At most.\ndef limit"));
    repo.tool(&["label", "--dry-run", "--accept", "move"]).prints("add  non_mechanical_provable");
    repo.tool(&["label"]).exits(0);
    let trailer = repo.git(&["log", "-1", "--format=%(trailers:key=Verify-Chain-Refactorings,valueonly)"]);
    assert_eq!(trailer, "rename, comments");
    repo.tool(&["--strict"]).gives(&["PASS"]);
}

#[test]
fn a_split_takes_each_kind_out_of_an_edit() {
    let tidyings: [fn(&str) -> String; 4] = [
        renamed,
        |text| text.replace("def limit", "# At most.\ndef limit"),
        |text| text.replace("\n\ndef limit():\n    return 50\n", ""),
        |text| text.replace("return 50", "return 50;"),
    ];
    for tidy in tidyings {
        let repo = edited("Tidy", |text| tidy(text).replace("[2]", "[3]"));
        repo.tool(&["label", "--split"]).exits(0).prints("split:");
        repo.tool(&["--strict"]).gives(&["PASS", "HUMAN_REVIEW"]);
        assert_eq!(repo.git(&["diff", "--numstat", "HEAD^", "HEAD"]), "1\t1\ttill.py");
    }
}

#[test]
fn an_extraction_shows_its_signature_and_call_and_leaves_the_rest_to_read() {
    let repo = Repo::new();
    let flat = "export function f(a) {\n  a.go();\n  a.stop();\n  return 1;\n}\n\nexport const n = 1;\n";
    repo.commit("root", &[("a.mjs", flat)]);
    repo.git(&["switch", "-qc", "topic"]);
    let folded = flat.replace("a.go();\n  a.stop();", "runOnce(a);").replace("n = 1", "n = 2");
    repo.commit(
        "Mixed",
        &[("a.mjs", &format!("{folded}\nfunction runOnce(b) {{\n  b.go();\n  b.stop();\n}}\n"))],
    );
    let review =
        repo.tool(&["review"]).prints("extracted function `function runOnce(b)`, called as `runOnce(a)`");
    assert_eq!(changed(&review.stdout), ["-export const n = 1;", "+export const n = 2;"]);
    repo.tool(&["label", "--split", "--accept", "extract"]).exits(0);
    repo.tool(&["--base", "main"]).gives(&["PASS", "HUMAN_REVIEW"]).prints("1 extraction");
}
