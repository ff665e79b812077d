//! `study`: repeated proofs, and how far they agree.

use std::os::unix::fs::PermissionsExt;

use serde_json::Value;

use crate::support::{CACHE, MOVE, Ran, Repo, SAYS_PASS};

fn study(repo: &Repo, extra: &[&str]) -> Ran {
    let folder = repo.outside("proofs");
    repo.tool(&[&["study", "--base", "main", "--proof", folder.to_str().unwrap()], extra].concat())
}

fn studied(body: &str, extra: &[&str]) -> (Repo, Value) {
    let repo = Repo::new();
    let [sha] = repo.chain([MOVE]);
    repo.counted_proof(&sha, body);
    let report = study(&repo, &[&["--format", "json", "--jobs", "1"], extra].concat()).exits(0).json();
    (repo, report["commits"][0].clone())
}

#[test]
fn temporary_paths_and_durations_are_all_that_may_differ() {
    let noisy = "import random, tempfile\nwith tempfile.TemporaryDirectory() as path: print(path)\n\
                 print(f'done in {random.random():.3f}s')\n";
    let (repo, commit) = studied(&format!("{noisy}{SAYS_PASS}"), &["--runs", "3"]);
    assert_eq!([&commit["stable"], &commit["reproduced"]], [true, true]);
    assert_eq!(repo.runs(), 3);
    assert!(!repo.path.join(CACHE).exists());
    let saved = repo.path.join(".git/verify-chain/studies").read_dir().unwrap().next().unwrap().unwrap();
    assert_eq!(saved.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn an_order_that_follows_the_hash_seed_diverges() {
    let (repo, commit) = studied(&format!("print(set('abcdefghijklmnop'))\n{SAYS_PASS}"), &[]);
    assert_eq!(commit["verdict"]["convergence"], 1.0);
    assert_eq!(commit["stable"], false);
    study(&repo, &[]).exits(0).prints("diverges").prints("first difference, at line 1");
}

#[test]
fn a_steady_failure_is_stable_and_not_reproduced() {
    let (_, commit) = studied("raise KeyError('x')\n", &["--runs", "2"]);
    assert_eq!([&commit["stable"], &commit["reproduced"]], [true, false]);
    assert!(commit["root_cause"]["groups"].to_string().contains("KeyError"));
}

#[test]
fn a_run_that_cannot_start_lowers_coverage() {
    let (_, commit) = studied(SAYS_PASS, &["--runs", "4", "--python", "python3", "--python", "/no/such"]);
    assert_eq!([&commit["verdict"]["coverage"], &commit["verdict"]["convergence"]], [0.5, 1.0]);
    assert_eq!(commit["stable"], false);
}

#[test]
fn bad_set_up_is_refused_before_anything_runs() {
    let repo = Repo::new();
    let [sha] = repo.chain([MOVE]);
    repo.counted_proof(&sha, SAYS_PASS);
    for extra in [["--runs", "1"], ["--runs", "51"], ["--commit", "main"], ["--report", "README/x.json"]] {
        study(&repo, &extra).exits(2);
    }
    assert_eq!(repo.runs(), 0);
}

#[test]
fn a_missing_object_decides_nothing() {
    let repo = Repo::new();
    repo.chain([MOVE]);
    let blob = repo.git(&["rev-parse", "HEAD:0.txt"]);
    std::fs::remove_file(repo.path.join(".git/objects").join(&blob[..2]).join(&blob[2..])).unwrap();
    assert_eq!(repo.tool(&["study", "--base", "main"]).exits(2).says("git fsck").stdout, "");
}
