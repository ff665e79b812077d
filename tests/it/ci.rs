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
    assert_eq!(read(summary), format!("earlier\n\n{}", read(repo.outside("proofs/chain_report.md"))));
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
