//! Commands whose cost must follow a short range, however long the history under it.

use std::fs::{self, File};

use crate::measure::{compare, megabytes, succeed, usage};
use crate::repository::{Generated, stdout};

fn history(length: usize) -> Generated {
    let change = |index: usize| vec![(format!("m{}.txt", index % 100), Some(format!("{index}\n")))];
    Generated::new("work", (0..length).map(change))
}

pub fn reconcile() {
    for length in [1000, 100_000] {
        let repository = history(length);
        let claim = ["--target", "topic~5", "--approved", "topic~50..topic~20", "--excluded", "topic"];
        let mut reconcile = repository.tool(&[&["reconcile"], &claim[..]].concat());
        let log = || succeed(&mut repository.git(&["log", "-p", "topic~50..topic"]));
        let label = format!("30 approved, {length} in history, {:.0} MB", megabytes(&reconcile));
        compare(&label, 21, || succeed(&mut reconcile), "git log -p", log);
    }
}

/// Each commit edits one line of one file, and all were rebased over another edit of it.
pub fn rewritten() {
    const LINES: usize = 4000;
    let version = |edits: usize, first: &str| {
        let lines = (0..LINES).map(|line| {
            format!("{} {line}\n", if line % 4 == 3 && line / 4 < edits { "new" } else { "old" })
        });
        vec![("list.txt".to_owned(), Some([first.to_owned()].into_iter().chain(lines).collect()))]
    };
    for commits in [100, 800] {
        let repository = Generated::new("work", (0..=commits).map(|edits| version(edits, "first\n")));
        succeed(&mut repository.git(&["branch", "approved", "topic"]));
        repository.extend("rebased", (0..=commits).map(|edits| version(edits, "changed\n")));
        let claim = ["reconcile", "--target", "topic", "--approved", "main..approved", "--allow-rewritten"];
        println!("  {commits} commits: {:.2} s of CPU", usage(&repository.tool(&claim)).seconds);
    }
}

pub fn hook() {
    let repository = history(1000);
    let [old, new] = ["topic~20", "topic"].map(|name| stdout(repository.git(&["rev-parse", name])));
    let input = repository.path("pushed");
    fs::write(&input, format!("refs/heads/topic {new} refs/heads/topic {old}\n")).expect("the input");
    succeed(&mut repository.git(&["update-ref", "refs/remotes/origin/main", &old]));
    let hook = || {
        let mut hook = repository.tool(&["hook", "pre-push", "origin", "url"]);
        succeed(hook.stdin(File::open(&input).expect("the input")));
    };
    let plumbing = || {
        succeed(&mut repository.git(&["rev-list", "topic~20..topic"]));
        succeed(&mut repository.git(&["config", "--list"]));
    };
    compare("a push of 20 that is no chain", 41, hook, "git rev-list + git config", plumbing);
}
