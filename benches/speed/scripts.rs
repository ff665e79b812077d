//! Chains of script proofs.

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Mutex;

use crate::measure::{compare, median, megabytes, peer, seconds, succeed};
use crate::repository::{Generated, stdout};

const JOBS: usize = 3;

struct Chain {
    repository: Generated,
    scripts: Vec<PathBuf>,
}

impl Chain {
    fn new(length: usize, body: &str) -> Self {
        let change = |index: usize| vec![(format!("m{}.py", index % 100), Some(format!("V = {index}\n")))];
        let repository = Generated::new("mechanical_provable", (0..=length).map(change));
        let folder = repository.path("proofs/repro_scripts");
        fs::create_dir_all(&folder).expect("the proof folder");
        let script = |sha: &str| {
            let path = folder.join(format!("{sha:.12}.py"));
            fs::write(&path, format!("{body}print('PASS: {sha}')\n")).expect("the script is written");
            path
        };
        let scripts = stdout(repository.git(&["rev-list", "main..topic"])).lines().map(script).collect();
        Self { repository, scripts }
    }

    fn verify(&self, extra: &[&str]) -> Command {
        self.repository.tool(&[&["--base", "main", "--proof", "proofs"], extra].concat())
    }
}

pub fn against_baselines() {
    let chain = Chain::new(1000, "");
    let python = stdout(chain.repository.command("python3", &["-c", "import sys; print(sys.executable)"]));
    let interpreters_alone = || {
        let queue = Mutex::new(chain.scripts.iter());
        let next = || queue.lock().ok()?.next();
        std::thread::scope(|scope| {
            for _ in 0..JOBS {
                scope.spawn(|| {
                    std::iter::from_fn(next).for_each(|script| succeed(Command::new(&python).arg(script)))
                });
            }
        });
    };
    compare("1,000 fresh", 3, || succeed(&mut chain.verify(&[])), "interpreters alone", interpreters_alone);
    let log = || succeed(&mut chain.repository.git(&["log", "--raw", "main..topic"]));
    compare("1,000 cached", 21, || succeed(&mut chain.verify(&["--skip-passed"])), "git log --raw", log);
    if let Some(verifier) = peer("reproduction_cli") {
        let cached = [&verifier, "--base", "main", "--branch", "topic", "--proof", "proofs", "--skip-passed"];
        let theirs = || succeed(&mut chain.repository.command(&python, &cached));
        compare(
            "1,000 cached",
            5,
            || succeed(&mut chain.verify(&["--skip-passed"])),
            "the Python verifier",
            theirs,
        );
    }
}

pub fn growth() {
    for length in [1000, 10_000] {
        let chain = Chain::new(length, "");
        let mut peak = 0.0;
        let fresh = seconds(|| peak = megabytes(&chain.verify(&[])));
        let mut cached = chain.verify(&["--skip-passed"]);
        let time = median((0..5).map(|_| seconds(|| succeed(&mut cached))).collect()) * 1000.0;
        println!(
            "  {length} commits: fresh {fresh:.1} s, {peak:.0} MB; cached {time:.0} ms, {:.0} MB",
            megabytes(&cached)
        );
    }
}

pub fn flood() {
    let chain = Chain::new(1, "import os\nfor _ in range(16384): os.write(1, b'\\xff' * 65536)\nprint()\n");
    println!("  1 GiB of invalid UTF-8: {:.0} MB", megabytes(&chain.verify(&[])));
}
