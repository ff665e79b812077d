//! Real formatters on real code that a developer's machine has anyway: their work passes, and fails with one edit.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use regex::Regex;

use crate::support::{Ran, Repo, is_installed, read, write};

/// A comparison in a condition, and its opposite.
const COMPARISON: (&str, &str) = (r"(?m)^(\s+if [^#/\n]* )==( .*[:{])$", "$1!=$2");

/// With the user's own environment, which a toolchain may need.
fn run(folder: &Path, command: &str, files: &[String]) -> String {
    let mut words = command.split(' ');
    let ran = Command::new(words.next().unwrap()).args(words).args(files).current_dir(folder).output();
    Ran::from(ran.unwrap()).exits(0).stdout.trim().to_owned()
}

/// Copies the files with this ending that are in or below some paths of `root`, and gives their paths.
fn copy(repo: &Repo, root: &Path, paths: &[&str], ending: &str) -> Vec<String> {
    let (mut pending, mut copied) = (Vec::from_iter(paths.iter().map(PathBuf::from)), Vec::new());
    while let Some(path) = pending.pop() {
        if let Ok(entries) = fs::read_dir(root.join(&path)) {
            pending.extend(entries.map(|entry| path.join(entry.unwrap().file_name())));
        } else if let Some(name) = path.to_str().filter(|name| name.ends_with(ending)) {
            write(&repo.path.join(name), fs::read(root.join(name)).unwrap());
            copied.push(name.to_owned());
        }
    }
    assert!(!copied.is_empty(), "nothing in {paths:?} of {root:?}");
    copied.sort();
    copied
}

#[track_caller]
fn check(repo: &Repo, formatter: &str, files: &[String], (pattern, planted): (&str, &str)) {
    let prove = || repo.tool(&["prove", "--accept", "all"]);
    repo.commit("Start", &[]);
    run(&repo.path, formatter, files);
    repo.commit("Format", &[]);
    let changed = repo.git(&["diff", "--name-only", "HEAD~"]);
    assert!(changed.lines().count() * 2 > files.len(), "it changed only {changed:?}");
    prove().exits(0);

    let pattern = Regex::new(pattern).unwrap();
    let path = changed.lines().rfind(|path| pattern.is_match(&read(repo.path.join(path)))).unwrap();
    write(&repo.path.join(path), &*pattern.replace(&read(repo.path.join(path)), planted));
    repo.git(&["commit", "-qa", "--amend", "--no-edit"]);
    prove().exits(1).prints(path);
}

fn check_python(formatter: &str, packages: &[&str]) {
    if !is_installed("python3") || !is_installed(formatter.split(' ').next().unwrap()) {
        return;
    }
    let repo = Repo::new();
    let library =
        run(&repo.path, "python3 -c", &["import os; print(os.path.dirname(os.__file__))".to_owned()]);
    check(&repo, formatter, &copy(&repo, Path::new(&library), packages, ".py"), COMPARISON);
}

#[test]
fn black() {
    check_python("black --quiet --fast --workers 1", &["wsgiref", "json/decoder.py"]);
}

#[test]
fn ruff() {
    check_python("ruff format --isolated --no-cache --line-length 60", &["concurrent", "html/parser.py"]);
}

#[test]
fn rustfmt() {
    if !is_installed("rustfmt") {
        return;
    }
    let (repo, project) = (Repo::new(), Path::new(env!("CARGO_MANIFEST_DIR")));
    copy(&repo, project, &["Cargo.toml"], ".toml");
    let files = copy(&repo, project, &["src/git", "src/run", "src/report"], ".rs");
    write(&repo.path.join("src/lib.rs"), "mod git;\nmod report;\nmod run;\n");
    check(&repo, "rustfmt --edition 2024 --config max_width=60", &files, COMPARISON);
}

#[test]
fn gofmt() {
    if !is_installed("go") || !is_installed("gofmt") {
        return;
    }
    let repo = Repo::new();
    let library = Path::new(&run(&repo.path, "go env GOROOT", &[])).join("src");
    let files = copy(&repo, &library, &["container", "encoding/csv", "text/tabwriter"], ".go");
    write(&repo.path.join("go.mod"), "module example.com/library\n\ngo 1.19\n");
    // The library is formatted already, so it first loses its alignment and its indentation.
    let blanks = Regex::new(r"[ \t]+").unwrap();
    for path in files.iter().map(|path| repo.path.join(path)) {
        let line = |line: &str| match line.starts_with("//") {
            true => format!("{line}\n"),
            false => format!("{}\n", blanks.replace_all(line, " ")),
        };
        write(&path, read(&path).lines().map(line).collect::<String>());
    }
    check(&repo, "gofmt -w", &files, COMPARISON);
}

#[test]
fn prettier() {
    if !is_installed("npm") || !is_installed("prettier") {
        return;
    }
    let repo = Repo::new();
    let programs = std::env::split_paths(&std::env::var_os("PATH").unwrap()).collect::<Vec<_>>();
    let npm = programs.iter().find_map(|folder| folder.join("npm").canonicalize().ok()).unwrap();
    let files = copy(&repo, npm.ancestors().nth(2).unwrap(), &["lib/utils"], ".js");
    let comparison = (r"(?m)^(\s+if \(.* )===( .*\{)$", "$1!==$2");
    check(&repo, "prettier --no-config --write", &files, comparison);
}

#[test]
fn clang_format() {
    if !is_installed("clang-format") || !is_installed("/usr/include/netinet/tcp.h") {
        return;
    }
    let repo = Repo::new();
    let files = copy(&repo, Path::new("/usr/include"), &["arpa", "net/route.h", "netinet/tcp.h"], ".h");
    // The order of includes can matter, so sorting them is more than formatting.
    let formatter = "clang-format -i --style={BasedOnStyle:\tLLVM,SortIncludes:\tfalse}";
    check(&repo, formatter, &files, (r"(?m)^(#define \w+ )(\d+)$", "${1}1$2"));
}
