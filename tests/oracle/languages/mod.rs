//! For each language: what it can express, how a program is written in it, and how that is run.

pub mod cpp;
pub mod go;
pub mod java;
pub mod javascript;
pub mod python;
pub mod rust;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::model::*;

/// The text at each path.
pub type Files = BTreeMap<String, String>;

/// Keeps every value within 32 bits.
const MODULUS: usize = 9973;
/// The variable of the environment that programs read and set.
const SETTING: &str = "ORACLE_MODE";

pub trait Language {
    fn features(&self) -> &'static Features;
    /// The programs that `run` needs.
    fn tools(&self) -> &'static [&'static str];
    fn render(&self, program: &Program) -> Files;
    /// Builds each tree and runs its entry points. `scratch` is an empty folder.
    fn run(&self, trees: &[&Files], scratch: &Path) -> Vec<Behaviour>;
}

pub enum Behaviour {
    /// What the compiler or the linker said.
    Unbuilt(String),
    Crashed(String),
    Printed(String),
}

impl Behaviour {
    /// Of the commands in turn.
    fn of(commands: impl IntoIterator<Item = Command>) -> Self {
        let outputs =
            commands.into_iter().map(|mut command| execute(&mut command).map(|printed| printed + "--\n"));
        outputs.collect::<Result<String, String>>().map_or_else(Self::Crashed, Self::Printed)
    }

    /// From the files `N.unbuilt`, `N.err` and `N.out` that a driver leaves for each tree.
    fn left_in(scratch: &Path, trees: usize) -> Vec<Self> {
        let of = |tree| {
            let read = |ending| std::fs::read_to_string(scratch.join(format!("{tree}.{ending}")));
            let failure = read("unbuilt").map(Self::Unbuilt).or_else(|_| read("err").map(Self::Crashed));
            failure.unwrap_or_else(|_| Self::Printed(read("out").unwrap()))
        };
        (0..trees).map(of).collect()
    }
}

fn command(program: impl AsRef<std::ffi::OsStr>, folder: &Path, args: &[&str]) -> Command {
    let mut command = Command::new(program);
    command.args(args).current_dir(folder).env_remove(SETTING).stdin(Stdio::null());
    command
}

/// With no variable but PATH, so that the user's settings neither change nor slow it.
pub fn isolated(program: &str, folder: &Path, args: &[&str]) -> Command {
    let mut command = command(program, folder, args);
    command.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("GIT_CONFIG_NOSYSTEM", "1");
    command
}

/// Both of its streams, as an error if it failed.
pub fn execute(command: &mut Command) -> Result<String, String> {
    let ran =
        command.output().unwrap_or_else(|error| panic!("cannot run {:?}: {error}", command.get_program()));
    let printed = String::from_utf8_lossy(&[ran.stdout, ran.stderr].concat()).into_owned();
    if ran.status.success() { Ok(printed) } else { Err(format!("{printed}{}", ran.status)) }
}

fn write(path: &Path, text: &str) {
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, text).unwrap();
}

/// Writes each tree to a folder that is named by its index, and gives those folders.
fn write_trees(trees: &[&Files], scratch: &Path) -> Vec<PathBuf> {
    let folders: Vec<_> = (0..trees.len()).map(|index| scratch.join(index.to_string())).collect();
    for (files, folder) in trees.iter().zip(&folders) {
        files.iter().for_each(|(path, text)| write(&folder.join(path), text));
    }
    folders
}

/// The entry points that a tree has.
fn entries(features: &Features, files: &Files) -> impl Iterator<Item = &'static str> {
    let is_there = |name: &&str| files.keys().any(|path| Path::new(path).file_stem() == Some(name.as_ref()));
    features.entries.iter().copied().filter(is_there)
}

/// The item's value, as an expression that every language here reads alike.
fn value(item: &Item, term: impl Fn(Use) -> String, environment: &str) -> String {
    let terms = item
        .terms
        .iter()
        .map(|used| term(*used))
        .chain(item.reads_environment.then(|| environment.to_owned()));
    let sum: String = terms.zip(2..).map(|(term, weight)| format!(" + {term} * {weight}")).collect();
    if sum.is_empty() { item.id.to_string() } else { format!("({}{sum}) % {MODULUS}", item.id) }
}

/// A new value for `variable`, which depends on the order of its assignments.
fn mixed(variable: &str, mark: impl std::fmt::Display) -> String {
    format!("({variable} * 3 + {mark}) % {MODULUS}")
}

fn indented(lines: impl IntoIterator<Item = String>, indent: &str) -> String {
    let text: String = lines.into_iter().map(|line| line + "\n").collect();
    text.lines()
        .map(|line| if line.is_empty() { "\n".to_owned() } else { format!("{indent}{line}\n") })
        .collect()
}

/// A file of the parts that are not empty, with a blank line between them.
fn paragraphs(parts: impl IntoIterator<Item = String>) -> String {
    let parts: Vec<String> = parts
        .into_iter()
        .filter(|part| !part.is_empty())
        .map(|part| part.trim_end().to_owned() + "\n")
        .collect();
    parts.join("\n")
}

/// Each line once, in order.
fn distinct(lines: impl IntoIterator<Item = String>) -> String {
    let mut seen = std::collections::BTreeSet::new();
    indented(lines.into_iter().filter(|line| seen.insert(line.clone())), "")
}

fn capitalised(name: &str) -> String {
    name[..1].to_uppercase() + &name[1..]
}
