//! Makes many unrelated commits at once, and judges them in one run.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::support::*;

/// Each path's mode and content.
pub type Files = BTreeMap<String, (&'static str, Vec<u8>)>;

pub fn plain(files: impl IntoIterator<Item = (impl Into<String>, impl Into<Vec<u8>>)>) -> Files {
    files.into_iter().map(|(path, content)| (path.into(), ("100644", content.into()))).collect()
}

/// A repository with a commit from each first tree to its second, and those commits.
pub fn make(commits: &[(Files, Files)]) -> (Repo, String) {
    let mut stream = Vec::new();
    for (index, (before, after)) in commits.iter().enumerate() {
        for files in [before, after] {
            stream.extend(format!("commit refs/heads/{index}\ncommitter T <t@example.invalid> {index} +0000\ndata 0\ndeleteall\n").bytes());
            for (path, (mode, content)) in files {
                if *mode == "160000" {
                    stream.extend(
                        format!("M {mode} {} {path}\n", String::from_utf8_lossy(content).trim()).bytes(),
                    );
                } else {
                    stream.extend(
                        format!("M {mode} inline {path}\ndata {}\n", content.len())
                            .bytes()
                            .chain(content.clone()),
                    );
                }
            }
        }
    }
    let repo = Repo::with_flags(&["--bare"]);
    let input = std::fs::File::open(write(&repo.outside("stream"), stream)).unwrap();
    Ran::from(repo.command("git", &["fast-import"]).stdin(input).output().unwrap()).exits(0);
    let refs = repo.git(&["for-each-ref", "--sort=committerdate", "--format=%(objectname)"]);
    (repo, refs)
}

/// What `prove` says about each. It must give the same verdicts when it skips no file, on one thread or several.
pub fn judge(commits: &[(Files, Files)]) -> Vec<Value> {
    judge_as("move", commits)
}

pub fn judge_as(kinds: &str, commits: &[(Files, Files)]) -> Vec<Value> {
    let (repo, refs) = make(commits);
    // One commit at a time has every core, and a job for each core has one thread.
    let runs = [(repo.clone(), Some("--jobs=1")), (repo.env("VERIFY_CHAIN_SKIP_NOTHING", "1"), None)];
    let [judged, thorough] = runs.map(|(repo, jobs)| {
        let args: Vec<&str> = ["prove", "--format=json", "--accept", kinds]
            .into_iter()
            .chain(jobs)
            .chain(refs.lines())
            .collect();
        repo.tool(&args).json()["commits"].as_array().unwrap().clone()
    });
    assert_eq!(judged.len(), commits.len());
    let agree = |(usual, mut thorough): (Value, Value)| {
        assert!(!usual.to_string().contains("please report"), "{usual}");
        if usual["verdict"] == thorough["verdict"] {
            return usual;
        }
        thorough["verdict"] = format!("{} only when no file is skipped", thorough["verdict"]).into();
        thorough
    };
    judged.into_iter().zip(thorough).map(agree).collect()
}
