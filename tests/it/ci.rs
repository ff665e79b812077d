//! Output for CI systems, and `--fail-fast`.

use crate::support::*;

fn awkward_chain() -> (Repo, [String; 3]) {
    let repo = Repo::new();
    let shas = repo.chain([MOVE, EDIT, &format!("{MOVE}: <a & \"b\">, 100%\x1b")]);
    repo.proof(&shas[0], &format!("# {}\n{SAYS_PASS}", shas[0]));
    repo.proof(&shas[2], "print(']]>\\x00\\uffff\\n::add-mask::x'); raise SystemExit(1)");
    (repo, shas)
}

#[test]
fn junit_is_well_formed_and_passes_only_what_was_proved() {
    let (repo, shas) = awkward_chain();
    let xml = repo.verify(&["--format", "junit"]).exits(1).stdout;
    let document = roxmltree::Document::parse(&xml).unwrap();
    let cases: Vec<_> = document.descendants().filter(|node| node.has_tag_name("testcase")).collect();
    let outcomes: Vec<_> =
        cases.iter().map(|case| case.first_element_child().map(|child| child.tag_name().name())).collect();
    assert_eq!(outcomes, [None, Some("skipped"), Some("failure")]);
    assert_eq!(cases[2].attribute("name").unwrap(), format!("{:.9} {MOVE}: <a & \"b\">, 100%\\x1b", shas[2]));
    assert!(cases[1].first_element_child().unwrap().text().is_some_and(|reason| reason.contains("review")));
    assert!(xml.contains(r#"tests="3" failures="1" errors="0" skipped="1""#));
}

#[test]
fn github_gets_escaped_annotations_and_a_summary() {
    let (repo, shas) = awkward_chain();
    let summary = write(&repo.outside("summary"), "earlier\n");
    let title = format!("::error title={:.9} FAIL%3A {MOVE}%3A <a & \"b\">%2C 100%25\\x1b::", shas[2]);
    let log = repo
        .env("GITHUB_STEP_SUMMARY", &summary)
        .verify(&["--format", "github"])
        .exits(1)
        .prints(&title)
        .stdout;
    assert_eq!(
        log.lines().map(|line| line.split(' ').next().unwrap()).collect::<Vec<_>>(),
        ["::notice", "::error", "::warning", "chain"]
    );
    let report = read(repo.outside("proofs/chain_report.md"));
    let report = report
        .replace(&format!("HUMAN_REVIEW | {EDIT}"), &format!("HUMAN_REVIEW | {EDIT} (1 of 1 lines to read)"));
    assert_eq!(read(summary), format!("earlier\n\n{report}"));
    repo.env("GITHUB_STEP_SUMMARY", "absent/file")
        .verify(&["--format", "github"])
        .exits(2)
        .says("GITHUB_STEP_SUMMARY");
}

#[test]
fn fail_fast_ends_running_proofs_and_starts_no_more() {
    let repo = Repo::new();
    let [slow, failing, waiting] = repo.chain([MOVE; 3]);
    repo.proof(&slow, "import time; time.sleep(600)");
    repo.proof(&failing, "raise SystemExit(1)");
    repo.counted_proof(&waiting, SAYS_PASS);
    repo.verify(&["--fail-fast", "-j2"]).gives(&["FAIL"; 3]).prints("- not run (--fail-fast): 2");
    repo.verify(&["--fail-fast", "-j2", "--format=junit"])
        .exits(1)
        .prints(r#"failures="1" errors="0" skipped="2""#);
    repo.commit("unlabelled", &[]);
    repo.verify(&["--fail-fast"]).prints("- not run (--fail-fast): 3");
    assert_eq!(repo.runs(), 0);
}

#[test]
fn if_chain_passes_an_ordinary_request_unless_its_name_requires_one() {
    let repo = Repo::new();
    repo.chain(["fix a typo"]);
    let job = ["--base", "main", "--if-chain"];
    assert_eq!(repo.tool(&job).exits(0).stdout.lines().count(), 1);
    assert_eq!(repo.tool(&[&job[..], &["--format=json"]].concat()).exits(0).json()["verdict"], "PASS");

    repo.git(&["config", "verifychain.require", "refactor/*"]);
    repo.git(&["switch", "-q", "--detach"]);
    repo.env("GITHUB_HEAD_REF", "refactor/split").tool(&job).gives(&["UNCLASSIFIED"]);
    repo.env("GITHUB_HEAD_REF", "typo").tool(&job).exits(0);
    repo.commit(EDIT, &[("more.txt", "more\n")]);
    repo.tool(&job).gives(&["UNCLASSIFIED", "HUMAN_REVIEW"]);
}

#[test]
fn github_puts_a_failed_proof_first_and_on_its_line() {
    let repo = Repo::new();
    repo.commit("root", &[("a.py", "def keep():\n    return 1\n\n\ndef gone():\n    return 2\n")]);
    repo.git(&["switch", "-qc", "topic"]);
    repo.commit("plain", &[("notes", "one\n")]);
    repo.commit(EDIT, &[("notes", "one\ntwo\n")]);
    repo.commit(MOVE, &[("a.py", "def keep():\n    return 1\n"), ("b,c.py", "def gone():\n    return 3\n")]);
    let log =
        repo.tool(&["--base", "main", "--format", "github"]).exits(1).prints("1 of 1 lines to read").stdout;
    let errors: Vec<&str> = log.lines().filter(|line| line.starts_with("::error")).collect();
    assert!(errors[0].contains(",file=b%2Cc.py,line=") && errors[1].contains("UNCLASSIFIED"), "{log}");
}

#[test]
fn a_long_annotation_keeps_both_its_ends() {
    let repo = Repo::new();
    let [sha] = repo.chain([MOVE]);
    repo.proof(&sha, "for n in range(50): print('é' * 100)\nraise SystemExit('the cause')");
    let log = repo.verify(&["--format", "github"]).exits(1).stdout;
    let message = log.lines().next().unwrap().splitn(3, "::").last().unwrap().replace("%0A", "\n");
    assert!(message.len() <= 4096 && message.contains("the cause") && message.contains("[…]"), "{message}");
}
