//! Scratch repositories with a cleared environment and fixed dates, so that hashes are stable.

use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::rc::Rc;
use std::time::{Duration, Instant};

use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;
use tempfile::TempDir;

pub use crate::installed::is_installed;

pub const BINARY: &str = env!("CARGO_BIN_EXE_git-verify-chain");
pub const MOVE: &str = "mechanical_provable";
pub const EDIT: &str = "non_mechanical_provable";
pub const SAYS_PASS: &str = "print('PASS: ok')\n";
/// For [`Repo::meddled`].
pub const KILL: &str = "kill -9 $PPID; false";
pub const CACHE: &str = ".git/mechanical_refactor_passed_proofs.json";
pub const ENGINE: &str = "mechanical_refactor_reproduction_utils.py";

pub fn seeded(cases: u32) -> Config {
    let cases = std::env::var("PROPTEST_CASES").map_or(cases, |more| more.parse().unwrap());
    Config {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        max_shrink_iters: 64,
        ..Config::default()
    }
}

/// The files in a folder of `tests` that are named `language.txt` or `language_topic.txt`.
pub fn sample_files(folder: &str, language: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(folder)).unwrap();
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.file_stem().unwrap().to_str().unwrap().split('_').next() == Some(language));
    paths.sort();
    assert!(!paths.is_empty(), "no {language} in tests/{folder}");
    paths
}

#[derive(Clone)]
pub struct Repo {
    home: Rc<TempDir>,
    pub path: PathBuf,
    variables: Vec<(String, OsString)>,
}

impl Repo {
    pub fn new() -> Self {
        Self::with_flags(&[])
    }

    pub fn with_flags(flags: &[&str]) -> Self {
        let home = Rc::new(TempDir::new().unwrap());
        let path = home.path().canonicalize().unwrap().join("a repo");
        fs::create_dir_all(&path).unwrap();
        let repo = Self { home, path, variables: Vec::new() };
        fs::create_dir_all(repo.outside("proofs/repro_scripts")).unwrap();
        repo.git(&[&["init", "-q", "-b", "main"], flags].concat());
        repo
    }

    /// A path beside the repository, in the test's home folder.
    pub fn outside(&self, name: &str) -> PathBuf {
        self.home.path().canonicalize().unwrap().join(name)
    }

    pub fn at(&self, path: PathBuf) -> Self {
        Self { path, ..self.clone() }
    }

    pub fn env(&self, name: &str, value: impl Into<OsString>) -> Self {
        let mut repo = self.clone();
        repo.variables.push((name.to_owned(), value.into()));
        repo
    }

    /// With the real git behind a wrapper, which runs `action` before the `call`th call.
    pub fn meddled(&self, call: usize, action: &str) -> Self {
        let (calls, home) = (write(&self.outside("calls"), ""), self.path.display());
        let path = std::env::var("PATH").unwrap();
        let script = format!(
            "export PATH='{path}'; echo >>{calls:?}\n\
             if [ $(wc -l <{calls:?}) -ge {call} ] && mkdir {calls:?}.once 2>/dev/null\n\
             then (cd '{home}'; {action}) </dev/null >/dev/null 2>&1 || exit 1; fi\n\
             exec git \"$@\""
        );
        let wrapper = write_program(&self.outside("bin/git"), &script);
        self.env("PATH", format!("{}:{path}", wrapper.parent().unwrap().display()))
    }

    pub fn command(&self, program: &str, args: &[&str]) -> Command {
        let mut command = Command::new(program);
        let path =
            format!("{}:{}", Path::new(BINARY).parent().unwrap().display(), std::env::var("PATH").unwrap());
        command.args(args).current_dir(&self.path).env_clear().stdin(Stdio::null());
        command.env("PATH", path).env("HOME", self.outside("")).env("GIT_CONFIG_NOSYSTEM", "1");
        for role in ["AUTHOR", "COMMITTER"] {
            command
                .env(format!("GIT_{role}_NAME"), "Test")
                .env(format!("GIT_{role}_EMAIL"), "test@example.invalid");
            command.env(format!("GIT_{role}_DATE"), "2020-01-01T00:00:00Z");
        }
        command.envs(self.variables.iter().map(|(name, value)| (name, value)));
        command
    }

    pub fn run(&self, program: &str, args: &[&str]) -> Ran {
        self.command(program, args).output().unwrap().into()
    }

    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        self.run("git", args).exits(0).stdout.trim().to_owned()
    }

    pub fn tool(&self, args: &[&str]) -> Ran {
        self.run("git", &[&["verify-chain"], args].concat())
    }

    pub fn verify_command(&self, extra: &[&str]) -> Command {
        let folder = self.outside("proofs");
        self.command(BINARY, &[&["--base", "main", "--proof", folder.to_str().unwrap()], extra].concat())
    }

    pub fn verify(&self, extra: &[&str]) -> Ran {
        self.verify_command(extra).output().unwrap().into()
    }

    pub fn commit(&self, message: &str, files: &[(&str, &str)]) -> String {
        for (name, content) in files {
            write(&self.path.join(name), content);
        }
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", message]);
        self.git(&["rev-parse", "HEAD"])
    }

    /// A root commit on `main`, then a commit for each message on `topic`.
    pub fn chain<const N: usize>(&self, messages: [&str; N]) -> [String; N] {
        self.commit("root", &[("README", "start\n")]);
        self.git(&["switch", "-qc", "topic"]);
        std::array::from_fn(|index| self.commit(messages[index], &[(&format!("{index}.txt"), "text\n")]))
    }

    pub fn proof(&self, stem: &str, body: &str) -> PathBuf {
        write(&self.outside(&format!("proofs/repro_scripts/{stem}.py")), body)
    }

    /// A proof that is counted by [`Self::runs`].
    pub fn counted_proof(&self, stem: &str, body: &str) -> PathBuf {
        self.proof(
            stem,
            &format!("with open({:?}, 'a') as runs: runs.write('.')\n{body}", self.outside("runs")),
        )
    }

    pub fn runs(&self) -> usize {
        fs::read(self.outside("runs")).map_or(0, |marks| marks.len())
    }
}

pub fn write(path: &Path, content: impl AsRef<[u8]>) -> PathBuf {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
    path.to_owned()
}

/// Written by another process, since a descriptor that a sibling test forks would block `exec`.
pub fn write_program(path: &Path, script: &str) -> PathBuf {
    let draft = write(&path.with_extension("draft"), format!("#!/bin/sh\n{script}\n"));
    assert!(Command::new("cp").args([&draft, path]).status().unwrap().success());
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    path.to_owned()
}

pub fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(path).unwrap()
}

#[track_caller]
pub fn eventually(condition: impl Fn() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < Duration::from_secs(60), "it never happened");
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Self { code: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "no {text:?} in\n{}", self.stdout);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "no {text:?} in\n{}", self.stderr);
        self
    }

    /// Checks the report's verdict column, and the exit code that follows from it.
    #[track_caller]
    pub fn gives(self, expected: &[&str]) -> Self {
        let rows = self.stdout.lines().filter(|line| line.starts_with("| ")).skip(1);
        let verdicts: Vec<&str> = rows.map(|row| row.split(" | ").nth(3).unwrap()).collect();
        assert_eq!(verdicts, expected, "\n{}\n{}", self.stdout, self.stderr);
        self.exits(i32::from(!expected.iter().all(|verdict| ["PASS", "HUMAN_REVIEW"].contains(verdict))))
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("no JSON: {self:?}"))
    }
}
