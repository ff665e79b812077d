use crate::support::*;

#[test]
fn transcripts() {
    trycmd::TestCases::new().case("tests/cmd/*.trycmd");
}

#[test]
fn config_supplies_defaults_and_flags_beat_it() {
    let repo = Repo::new();
    let [sha] = repo.chain([MOVE]);
    repo.counted_proof(&sha, SAYS_PASS);
    let below = repo.at(write(&repo.path.join("sub/file"), "").parent().unwrap().into());
    for folder in ["../proofs", "~/proofs"] {
        repo.git(&["config", "verifychain.proofDir", folder]);
        below.tool(&[]).gives(&["PASS"]);
    }
    repo.git(&["config", "verifychain.skipPassed", "yes"]);
    below.tool(&[]).says("(cached)");
    below.tool(&["--no-skip-passed"]).gives(&["PASS"]);
    below.run("git", &["-c", "verifychain.skipPassed=0", "verify-chain"]).gives(&["PASS"]);
    assert_eq!(repo.runs(), 4);
    below.tool(&["--proof", "."]).gives(&["MISSING_PROOF"]);
}

#[test]
fn a_bad_config_value_names_its_key() {
    for key in ["verifychain.jobs", "verifychain.timeout", "verifychain.skipPassed", "color.verifychain"] {
        let repo = Repo::new();
        repo.chain([EDIT]);
        repo.git(&["config", key, "-some"]);
        repo.verify(&[]).exits(2).says(key);
    }
}

#[test]
fn colour_follows_the_flag_then_no_color_then_config() {
    let repo = Repo::new();
    let [sha] = repo.chain([MOVE]);
    repo.proof(&sha, SAYS_PASS);
    let coloured = |repo: &Repo, flags: &[&str]| repo.verify(flags).exits(0).stderr.contains("\x1b[");
    assert!(!coloured(&repo, &[]));
    repo.git(&["config", "color.ui", "always"]);
    assert!(
        coloured(&repo, &[]) && !coloured(&repo, &["--no-color"]) && !coloured(&repo, &["--color", "auto"])
    );
    assert!(!coloured(&repo.env("NO_COLOR", "1"), &[]) && coloured(&repo.env("NO_COLOR", "1"), &["--color"]));
    repo.git(&["config", "color.verifychain", "false"]);
    assert!(!coloured(&repo, &[]));
}

#[test]
fn a_closed_stdout_keeps_the_exit_code() {
    let repo = Repo::new();
    repo.chain(["unlabelled"]);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let status =
        repo.verify_command(&[]).stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap();
    assert_eq!(status.code(), Some(1));
}
