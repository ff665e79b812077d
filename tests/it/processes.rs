//! Proofs that misbehave.

use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use crate::support::*;

/// Starts a child that holds the pipes and ignores polite signals, and records its id.
const STARTS_A_CHILD: &str = "import os, subprocess, time
child = subprocess.Popen(['sh', '-c', 'trap \"\" INT TERM; exec sleep 600'])
with open('child.part', 'w') as record: record.write(str(child.pid))
";
const HANGS: &str = "try:
    os.rename('child.part', 'child')
    print('PASS: too early', flush=True)
    time.sleep(600)
finally:
    open('cleaned', 'w')
";

fn assert_ended(repo: &Repo, record: &str) {
    let pid = read(repo.path.join(record));
    eventually(|| {
        matches!(repo.run("ps", &["-o", "stat=", "-p", &pid]).stdout.trim().chars().next(), None | Some('Z'))
    });
}

#[test]
fn a_timeout_ends_the_group() {
    let repo = Repo::new();
    let [sha] = repo.chain([MOVE]);
    repo.proof(&sha, &format!("{STARTS_A_CHILD}{HANGS}"));
    repo.verify(&["--timeout", "3"]).gives(&["FAIL"]).prints("timed out after 3 s");
    assert_ended(&repo, "child");
}

#[test]
fn a_background_child_is_not_waited_for() {
    let repo = Repo::new();
    let [sha] = repo.chain([MOVE]);
    repo.proof(&sha, &format!("{STARTS_A_CHILD}{SAYS_PASS}"));
    repo.verify(&["--timeout", "0"]).gives(&["PASS"]);
    assert_ended(&repo, "child.part");
}

#[test]
fn a_signal_starts_nothing_more_allows_clean_up_and_keeps_passes() {
    for (name, number) in [("-INT", 2), ("-TERM", 15)] {
        let repo = Repo::new();
        let [done, hung, waiting] = repo.chain([MOVE; 3]);
        repo.proof(&done, SAYS_PASS);
        repo.proof(&hung, &format!("{STARTS_A_CHILD}{HANGS}"));
        repo.counted_proof(&waiting, SAYS_PASS);
        let mut run = repo.verify_command(&["-j1"]).stderr(Stdio::null()).spawn().unwrap();
        eventually(|| repo.path.join("child").exists());
        repo.run("sh", &["-c", &format!("kill {name} {}", run.id())]).exits(0);

        assert_eq!(run.wait().unwrap().signal(), Some(number));
        assert_ended(&repo, "child");
        let cache = read(repo.path.join(CACHE));
        assert!(cache.contains(&done) && !cache.contains(&hung));
        assert!(repo.path.join("cleaned").exists() && repo.runs() == 0);
    }
}

#[test]
fn a_proof_is_untied_from_the_callers_repository() {
    let repo = Repo::new();
    let [sha] = repo.chain([MOVE]);
    let checks = "import os\nassert 'GIT_DIR' not in os.environ and os.environ['GIT_NO_REPLACE_OBJECTS']\n\
                  assert os.path.samestat(os.fstat(0), os.stat(os.devnull)) and os.getpgrp() == os.getpid()\n";
    repo.proof(&sha, &format!("{checks}{SAYS_PASS}"));
    let mut command = repo.env("GIT_DIR", repo.path.join(".git")).verify_command(&[]);
    Ran::from(command.stdin(Stdio::piped()).output().unwrap()).gives(&["PASS"]);
}

#[test]
fn only_the_end_of_a_flood_is_kept() {
    let repo = Repo::new();
    let [lines, bytes] = repo.chain([MOVE; 2]);
    repo.proof(&lines, "for n in range(100000): print(f'<{n}>')");
    repo.proof(&bytes, "import sys\nsys.stdout.buffer.write(b'\\xfe' * 9000000 + b'end')");
    let report = repo.verify(&[]).gives(&["FAIL", "FAIL"]).prints("```\n<99940>\n").prints("end\n```").stdout;
    assert!(report.len() < 60_000);
}

#[test]
fn only_gits_worktree_race_is_retried_and_only_once() {
    let race = "fatal: failed to read .git/worktrees/other/commondir: Success";
    let second_time = format!(
        "import os\nif not os.path.exists('seen'): open('seen', 'w'); raise SystemExit('{race}')\n{SAYS_PASS}"
    );
    for (body, verdict, runs) in [
        (second_time, "PASS", 2),
        (format!("raise SystemExit('{race}')"), "FAIL", 2),
        (format!("raise SystemExit('+ {race}')"), "FAIL", 1),
        ("raise SystemExit('fatal: invalid reference: worktrees/x')".to_owned(), "FAIL", 1),
    ] {
        let repo = Repo::new();
        let [sha] = repo.chain([MOVE]);
        repo.counted_proof(&sha, &body);
        let report = repo.verify(&[]).gives(&[verdict]).stdout;
        assert_eq!((repo.runs(), report.contains("retried alone")), (runs, runs == 2));
    }
}

#[test]
fn a_shim_runs_once_and_its_environment_is_kept() {
    let repo = Repo::new();
    for sha in repo.chain([MOVE; 3]) {
        repo.proof(&sha, &format!("import os\nassert os.environ['FROM_SHIM']\n{SAYS_PASS}"));
    }
    write_program(&repo.outside("shim"), "printf . >> ../runs; FROM_SHIM=1 exec python3 \"$@\"");
    repo.verify(&["--python", "../shim"]).gives(&["PASS"; 3]);
    assert_eq!(repo.runs(), 1);
}
