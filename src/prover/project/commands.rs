//! Commands of Go and Cargo that take code by a place which they do not spell whole.

use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use crate::prover::paths;
use crate::prover::words::has_word;
use crate::text;

pub enum Command {
    /// It builds the package in the working folder.
    BuildHere,
    /// It tests only that package.
    TestHere,
    /// It builds only the file of this name, in a folder that a variable picks.
    BuildFile(String),
    /// It runs only the tests inside a crate's own sources.
    TestSources,
    /// It runs the program that is built of a folder of this name.
    Run(String),
}

pub fn may_have_commands(path: &str) -> bool {
    matches!(
        paths::extension(path),
        "" | "bash" | "bat" | "cfg" | "env" | "ini" | "mk" | "py" | "sh" | "toml" | "yaml" | "yml"
    )
}

fn tests_every_package(script: &[u8]) -> bool {
    static ARGUMENTS: LazyLock<Regex> = LazyLock::new(|| text::byte_pattern(r"(?-u)\bgo +test ([^&;|\n]*)"));
    static OF_ALL: LazyLock<Regex> =
        LazyLock::new(|| text::byte_pattern(r"(?m-u)^\s*(\w+)\s*[:?]?=.*\./\.\.\."));
    text::captured(&ARGUMENTS, script).any(|list| {
        list.contains("./...") || text::captured(&OF_ALL, script).any(|name| has_word(list.as_bytes(), &name))
    })
}

pub fn commands_in(script: &[u8]) -> Vec<Command> {
    static IMPLIED: LazyLock<Regex> = LazyLock::new(|| {
        text::byte_pattern(
            r#"(?xm-u) \bgo \ + (build|install|run|test)
                (?: \ + (?: -(?:o|tags|ldflags|gcflags|timeout|count|coverprofile) \ + (?: "[^"]*" | '[^']*' | \S+ ) | -\S+ ) )*
                (?: \ + \./? )? \ * (?: \r?$ | && | ; )"#,
        )
    });
    static FILE: LazyLock<Regex> =
        LazyLock::new(|| text::byte_pattern(r"(?-u)\bgo +(?:build|install|run) .*[$%]\S*/(\w+\.go)\b"));
    static PROGRAM: LazyLock<Regex> = LazyLock::new(|| text::byte_pattern(r"(?-u)\bbin/([\w-]+)"));
    let is_a_title = |line: &[u8]| says!(line, r"(?-u)^[\s-]*(name:|#)");
    let script = &bstr::join("\n", script.lines().filter(|line| !is_a_title(line))).replace("\\\n", " ");
    let tests_everything = tests_every_package(script);
    let implied = text::captured(&IMPLIED, script).filter_map(|verb| match &*verb {
        "test" => (!tests_everything).then_some(Command::TestHere),
        _ => Some(Command::BuildHere),
    });
    let cargo = script.lines().filter(|line| {
        says!(line, r"(?-u)cargo (test|nextest run)\b") && !says!(line, r"(?-u) --(doc|no-run)\b")
    });
    let picks_sources = |line: &&[u8]| says!(line, r"(?-u) --(lib|bins)\b") && !line.contains_str("--test");
    let (narrow, wide): (Vec<_>, Vec<_>) = cargo.partition(picks_sources);
    let programs =
        text::captured(&PROGRAM, script).filter(|_| says!(script, r"(?-u)\bgo +(build|install) .*/\.\.\."));
    implied
        .chain(text::captured(&FILE, script).map(Command::BuildFile))
        .chain((!narrow.is_empty() && wide.is_empty()).then_some(Command::TestSources))
        .chain(programs.map(Command::Run))
        .collect()
}
