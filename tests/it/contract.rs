//! The word rule, proof resolution, the PASS criterion, the report and the exit codes.

use proptest::prelude::*;

use crate::support::*;

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn a_word_counts_only_when_it_stands_alone(
        messages in prop::array::uniform12("x (non_|mechanical_provable|mechanical_provable|[ (é_A9-]|\n){1,6}")
    ) {
        let has = |message: &str, word: &str| {
            regex::Regex::new(&format!("[^0-9A-Za-z_]{word}($|[^0-9A-Za-z_])")).unwrap().is_match(message)
        };
        let expected = messages.each_ref().map(|message| match (has(message, MOVE), has(message, EDIT)) {
            (true, true) => "AMBIGUOUS_KIND",
            (true, false) => "MISSING_PROOF",
            (false, true) => "HUMAN_REVIEW",
            (false, false) => "UNCLASSIFIED",
        });
        let repo = Repo::new();
        repo.chain(messages.each_ref().map(String::as_str));
        repo.verify(&[]).gives(&expected);
    }
}

#[test]
fn the_whole_report() {
    let repo = Repo::new();
    let shas = repo.chain([&format!("{MOVE}: `a` | b"), EDIT, MOVE, &format!("{MOVE} {EDIT}")]);
    repo.proof(&shas[0][..7], &format!("# {}\n{SAYS_PASS}", shas[0]));
    let failing = repo.proof(&shas[2], &format!("# {}\nprint('+left')\nraise SystemExit('over')\n", shas[2]));
    let base = repo.git(&["rev-parse", "main"]);
    let [one, two, three, four] = shas.each_ref().map(|sha| &sha[..9]);
    let expected = format!(
        "# Mechanical refactor chain report

- base: `main` (`{base:.12}`)
- branch: `HEAD` (`{:.12}`)
- proof folder: `{}`
- chain verdict: **FAIL**
- commits: 4 total — 2 {MOVE}, 1 {EDIT}, 1 classification error(s)
- proofs: 1/2 PASS

| # | commit | kind | verdict | subject |
|---|--------|------|---------|---------|
| 1 | `{one}` | {MOVE} | PASS | {MOVE}: `a` \\| b |
| 2 | `{two}` | {EDIT} | HUMAN_REVIEW | {EDIT} |
| 3 | `{three}` | {MOVE} | FAIL | {MOVE} |
| 4 | `{four}` | ? | AMBIGUOUS_KIND | {MOVE} {EDIT} |

## Profiles

- `{one}` non_source_patch: structural passed, after-run not applicable, scope not applicable
- `{two}` non_source_patch: structural not applicable, after-run not applicable, scope not applicable
- `{three}` non_source_patch: structural failed, after-run not applicable, scope not applicable
- `{four}` non_source_patch: structural not applicable, after-run not applicable, scope not applicable

## Failure details

### `{three}` — FAIL

proof `{}` did not PASS; output tail:

```
+left
over
```

### `{four}` — AMBIGUOUS_KIND

the commit message must contain exactly one of the words `{MOVE}` or `{EDIT}`
",
        shas[3],
        repo.outside("proofs").display(),
        failing.display()
    );
    assert_eq!(repo.verify(&[]).exits(1).says(&format!("proof {one}  PASS\n")).stdout, expected);
    assert_eq!(read(repo.outside("proofs/chain_report.md")), expected);
}

#[test]
fn json_describes_each_commit() {
    let repo = Repo::new();
    let [proved, _] = repo.chain([MOVE, "two\nlines\n\nbody"]);
    repo.proof(&proved, SAYS_PASS);
    let report = repo.verify(&["--format=json"]).exits(1).json();
    assert_eq!((&report["schema"], &report["verdict"]), (&"verify-chain/v1".into(), &"FAIL".into()));
    let (first, second) = (&report["commits"][0], &report["commits"][1]);
    assert!(first["sha"] == proved && first["kind"] == MOVE && first["cached"] == false);
    assert!(first["seconds"].is_f64() && first["warnings"].is_array());
    assert!(
        second["kind"].is_null() && second["subject"] == "two lines" && second["verdict"] == "UNCLASSIFIED"
    );
}

#[test]
fn a_commit_needs_exactly_one_script_and_near_misses_are_named() {
    let repo = Repo::new();
    let [flat, twice, short, upper, _] = repo.chain([MOVE, MOVE, MOVE, MOVE, "Mechanical Provable"]);
    for stem in [&flat[..8], &twice] {
        write(&repo.outside(&format!("proofs/{stem}.py")), SAYS_PASS);
    }
    for stem in [&twice[..7], &short[..6], &upper.to_uppercase(), "0123456789"] {
        repo.proof(stem, SAYS_PASS);
    }
    repo.verify(&[])
        .gives(&["PASS", "AMBIGUOUS_PROOF", "MISSING_PROOF", "MISSING_PROOF", "UNCLASSIFIED"])
        .prints(&format!("/{short:.6}.py`"))
        .prints(&upper.to_uppercase())
        .prints("match no commit of the chain: `0123456789.py`")
        .prints("`Mechanical Provable`");
}

#[test]
fn a_pass_needs_exit_zero_and_the_line_on_stdout() {
    let repo = Repo::new();
    let bodies = [
        "print('x\\nPASS:', end='')",
        "print('+PASS: in a diff')",
        "print('PASS: but'); raise SystemExit(4)",
        "import sys; sys.stderr.write('PASS: elsewhere\\n')",
        "import os; print('PASS:', flush=True); os.abort()",
    ];
    for (sha, body) in repo.chain([MOVE; 5]).iter().zip(bodies) {
        repo.proof(sha, body);
    }
    repo.verify(&[]).gives(&["PASS", "FAIL", "FAIL", "FAIL", "FAIL"]).prints("exited 4").prints("signal 6");
}

#[test]
fn set_up_errors_decide_nothing() {
    let repo = Repo::new();
    let [sha] = repo.chain([MOVE]);
    repo.counted_proof(&sha, SAYS_PASS);
    for (flags, cause) in [
        (["--base", "nothing"], "cannot resolve 'nothing'"),
        (["--base", "--all"], "cannot resolve '--all'"),
        (["--branch", "HEAD^{tree}"], "not a commit"),
        (["--base", "topic"], "no commits"),
        (["--proof", "absent"], "does not exist: absent"),
        (["--report", "absent/report.md"], "cannot write the report"),
        (["--report", "."], "cannot write the report"),
        (["--python", "absent"], "interpreter 'absent'"),
        (["--jobs", "few"], "--jobs"),
    ] {
        assert_eq!(repo.verify(&flags).exits(2).says(cause).stdout, "");
    }
    assert_eq!(repo.runs(), 0);
    assert!(!repo.outside("proofs/chain_report.md").exists());
}

#[test]
fn a_report_replaces_a_link_but_writes_to_a_device() {
    let repo = Repo::new();
    repo.chain([EDIT]);
    let (target, link) = (write(&repo.outside("kept"), "kept"), repo.outside("proofs/chain_report.md"));
    std::os::unix::fs::symlink(&target, &link).unwrap();
    repo.verify(&[]).exits(0);
    assert!(read(target) == "kept" && !link.is_symlink());
    repo.verify(&["--report", "/dev/stderr"]).exits(0).says("- chain verdict: **PASS**");
}
