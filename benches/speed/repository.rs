//! Generated repositories.

use std::fmt::Write;
use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

use crate::measure::succeed;

/// A path and its new content, or `None` to delete it.
pub type Change = (String, Option<String>);

pub struct Generated(TempDir);

impl Generated {
    /// The first commit is `main`. The rest are `topic`, and each has `message`.
    pub fn new(message: &str, commits: impl IntoIterator<Item = Vec<Change>>) -> Self {
        let mut stream = String::new();
        for (index, changes) in commits.into_iter().enumerate() {
            let branch = if index == 0 { "main" } else { "topic" };
            let parent = if index == 1 { "from refs/heads/main\n" } else { "" };
            stream += &format!(
                "commit refs/heads/{branch}\ncommitter Bench <bench@example.invalid> {index} +0000\n"
            );
            stream += &format!("data {}\n{message}\n{parent}", message.len());
            for (path, content) in changes {
                let _ = match content {
                    Some(content) => {
                        writeln!(stream, "M 644 inline {path}\ndata {}\n{content}", content.len())
                    }
                    None => writeln!(stream, "D {path}"),
                };
            }
        }
        let generated = Self(TempDir::new().expect("a temporary folder"));
        fs::write(generated.path("stream"), stream).expect("the stream is written");
        succeed(&mut generated.git(&["init", "-q", "-b", "topic"]));
        succeed(
            generated.git(&["fast-import"]).stdin(File::open(generated.path("stream")).expect("the stream")),
        );
        generated
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn command(&self, program: &str, args: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(args).current_dir(self.0.path()).env("GIT_CONFIG_GLOBAL", "/dev/null");
        command
    }

    pub fn git(&self, args: &[&str]) -> Command {
        self.command("git", args)
    }

    pub fn tool(&self, args: &[&str]) -> Command {
        self.command(env!("CARGO_BIN_EXE_git-verify-chain"), args)
    }
}

pub fn stdout(mut command: Command) -> String {
    String::from_utf8_lossy(&command.output().expect("the command starts").stdout).trim().to_owned()
}
