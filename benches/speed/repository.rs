//! Generated repositories.

use std::fmt::Write;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::measure::succeed;

pub const TOOL: &str = env!("CARGO_BIN_EXE_git-verify-chain");

/// A path and its new content, or `None` to delete it.
pub type Change = (String, Option<String>);

pub struct Generated(TempDir);

impl Generated {
    fn empty() -> Self {
        let generated = Self(TempDir::new().expect("a temporary folder"));
        succeed(&mut generated.git(&["init", "-q", "-b", "topic"]));
        generated
    }

    /// The first commit is `main`. The rest are `topic`, and each has `message`.
    pub fn new(message: &str, commits: impl IntoIterator<Item = Vec<Change>>) -> Self {
        let (generated, mut commits) = (Self::empty(), commits.into_iter());
        generated.import("main", "", message, commits.next());
        generated.extend(message, commits);
        generated
    }

    /// `main` is the `HEAD` of `clone`, whose objects are borrowed.
    pub fn on_top_of(clone: &Path, message: &str, commits: impl IntoIterator<Item = Vec<Change>>) -> Self {
        let generated = Self::empty();
        let ask = |query: &[&str]| {
            stdout(generated.git(&[&["-C", &clone.to_string_lossy(), "rev-parse"], query].concat()))
        };
        let objects = ask(&["--path-format=absolute", "--git-path", "objects"]);
        fs::write(generated.path(".git/objects/info/alternates"), objects)
            .expect("the alternates are written");
        succeed(&mut generated.git(&["branch", "main", &ask(&["HEAD"])]));
        generated.extend(message, commits);
        generated
    }

    /// Makes `topic` these commits after `main`.
    pub fn extend(&self, message: &str, commits: impl IntoIterator<Item = Vec<Change>>) {
        self.import("topic", "from refs/heads/main\n", message, commits);
    }

    fn import(
        &self,
        branch: &str,
        start: &str,
        message: &str,
        commits: impl IntoIterator<Item = Vec<Change>>,
    ) {
        let mut stream = String::new();
        for (index, changes) in commits.into_iter().enumerate() {
            stream += &format!(
                "commit refs/heads/{branch}\ncommitter Bench <bench@example.invalid> {index} +0000\n"
            );
            stream += &format!("data {}\n{message}\n{}", message.len(), if index == 0 { start } else { "" });
            for (path, content) in changes {
                let _ = match content {
                    Some(content) => {
                        writeln!(stream, "M 644 inline {path}\ndata {}\n{content}", content.len())
                    }
                    None => writeln!(stream, "D {path}"),
                };
            }
        }
        fs::write(self.path("stream"), stream).expect("the stream is written");
        succeed(
            self.git(&["fast-import", "--force"]).stdin(File::open(self.path("stream")).expect("the stream")),
        );
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn command(&self, program: &str, args: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(args).current_dir(self.0.path()).env("GIT_CONFIG_GLOBAL", "/dev/null");
        for role in ["AUTHOR", "COMMITTER"] {
            command
                .env(format!("GIT_{role}_NAME"), "Bench")
                .env(format!("GIT_{role}_EMAIL"), "bench@example.invalid");
        }
        command
    }

    pub fn git(&self, args: &[&str]) -> Command {
        self.command("git", args)
    }

    pub fn tool(&self, args: &[&str]) -> Command {
        self.command(TOOL, args)
    }
}

pub fn stdout(mut command: Command) -> String {
    String::from_utf8_lossy(&command.output().expect("the command starts").stdout).trim().to_owned()
}
