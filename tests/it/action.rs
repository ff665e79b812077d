//! The GitHub action's script, with the variables that a runner sets.

use crate::authors::{EDITED, on_a_topic};
use crate::support::*;

/// A job whose cache had the program.
fn job(repo: &Repo) -> Repo {
    std::fs::create_dir_all(repo.outside("temp/verify-chain/bin")).unwrap();
    std::os::unix::fs::symlink(BINARY, repo.outside("temp/verify-chain/bin/git-verify-chain")).unwrap();
    let files = ["GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_STEP_SUMMARY"];
    let job = files.iter().fold(repo.clone(), |job, name| job.env(name, write(&repo.outside(name), "")));
    let job =
        job.env("RUNNER_TEMP", repo.outside("temp")).env("RUNNER_OS", "Linux").env("RUNNER_ARCH", "X64");
    job.env("BASE", "main").env("HEAD", "topic").env("OPTIONS", "")
}

fn step(job: &Repo, name: &str) -> Ran {
    job.run("bash", &[concat!(env!("CARGO_MANIFEST_DIR"), "/action/step.sh"), name])
}

#[test]
fn a_cached_program_is_put_on_the_path() {
    let job = job(&Repo::new());
    step(&job, "key").exits(0);
    step(&job, "install").exits(0);
    assert!(read(job.outside("GITHUB_OUTPUT")).starts_with("key=verify-chain-Linux-X64-"));
    assert!(read(job.outside("GITHUB_PATH")).ends_with("temp/verify-chain/bin\n"));
}

#[test]
fn a_failing_chain_is_annotated_and_still_reviewed() {
    let job = job(&on_a_topic());
    job.commit("fix a typo", &[("notes", "fixed\n")]);
    step(&job, "verify").exits(0).prints("not a chain");
    step(&job.env("OPTIONS", "--check=touch 'a file'\r\n  --require=top*\r\n"), "verify").exits(1);

    job.commit(MOVE, &EDITED);
    step(&job, "verify").exits(1).prints("file=b.py");
    step(&job, "review").exits(0);
    assert!(read(job.outside("GITHUB_STEP_SUMMARY")).contains("+    return 3"));
    assert!(read(job.outside("temp/verify-chain/review.html")).contains("b.py"));
}
