//! The statements of build files, and the targets that list a C or C++ source in them.

use std::collections::BTreeSet;

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use super::build_lists::is_build_file;
use crate::prover::paths::{self, TreePath};
use crate::prover::tree::Snapshot;

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || "\"',;()[]{}".contains(c)).filter(|word| !word.is_empty())
}

/// CMake takes a command in either case.
fn with_a_plain_command(code: &str) -> String {
    let is_a_command = |head: &str| head.trim().chars().all(|c| c.is_ascii_alphabetic() || c == '_');
    match code.split_once('(').filter(|(head, _)| is_a_command(head)) {
        Some((head, rest)) => format!("{}({rest}", head.to_ascii_lowercase()),
        None => code.to_owned(),
    }
}

/// Each assignment, call or rule with its recipe, on one line and without comments.
fn statements(text: &[u8]) -> Vec<String> {
    let (mut statements, mut depth) = (Vec::<String>::new(), 0_usize);
    for line in text.replace("\\\r\n", " ").replace("\\\n", " ").to_str_lossy().lines() {
        let is_unquoted =
            |code: &&str| ['\'', '"'].iter().all(|quote| code.matches(*quote).count().is_multiple_of(2));
        let code =
            line.match_indices('#').filter_map(|(at, _)| line.get(..at)).find(is_unquoted).unwrap_or(line);
        let is_recipe = |last: &str| code.starts_with('\t') && targets_of(last).is_some();
        match statements.last_mut() {
            Some(last) if depth > 0 || is_recipe(last) => last.extend([" ", code]),
            _ => statements.push(with_a_plain_command(code)),
        }
        if depth > 0 || !code.starts_with('\t') {
            depth = (depth + code.matches('(').count()).saturating_sub(code.matches(')').count());
        }
    }
    statements
}

/// The part of a statement that names the only files to which it applies.
pub fn targets_of(statement: &str) -> Option<&str> {
    let is_for_files = ["set_source_files_properties", "set_property(SOURCE"]
        .iter()
        .any(|start| statement.trim_start().starts_with(start));
    let head = statement.split(['=', '\t']).next().unwrap_or_default();
    match head.split_once(':') {
        _ if is_for_files => Some(statement),
        Some((targets, rest)) if !rest.is_empty() || !statement.contains('=') || statement.contains('\t') => {
            let is_a_call = targets.split_once('(').is_some_and(|(name, _)| !name.ends_with('$'));
            (!is_a_call && !statement.contains(&format!("{targets}:="))).then_some(head)
        }
        // The kernel's `CFLAGS_file.o = …`.
        _ => head.split_once("FLAGS_").map(|(_, file)| file).filter(|file| file.contains(".o")),
    }
}

/// Whether a target or a pattern may be the source at `relative`, or what is made of it.
pub fn may_mean(target: &str, relative: &str) -> bool {
    let bare = |path: &str| path.rsplit_once('.').map_or(path, |(bare, _)| bare).to_owned();
    let (target, source) = (bare(target.trim_end_matches(':')), bare(relative));
    let target = target.trim_start_matches("./").trim_start_matches('/');
    match target.split_once(['%', '*']) {
        Some((start, end)) => source.starts_with(start) && source.ends_with(end),
        None => target == source || target.ends_with(&format!("/{source}")),
    }
}

pub fn variable_of(statement: &str) -> Option<&str> {
    let mut head = words(statement.split(['=', ':', '+', '?']).next().unwrap_or_default());
    head.find(|word| !matches!(*word, "set" | "override" | "export"))
}

/// The variable that a statement sets or, if it sets none, the target that it is about.
pub fn subject_of(statement: &str) -> Option<&str> {
    let call =
        statement.split_once('(').filter(|(head, _)| !head.contains([':', '$']) && !head.trim().is_empty());
    let Some((head, arguments)) = call.filter(|(head, _)| !head.contains('=')) else {
        return variable_of(statement);
    };
    let is_a_keyword = |word: &&str| matches!(*word, "$" | "=" | "APPEND" | "GLOB" | "GLOB_RECURSE" | "name");
    words(arguments).find(|word| !is_a_keyword(word)).or(Some(head))
}

/// Every build file of the tree, as its statements.
pub struct Builds(Vec<(TreePath, Vec<String>)>);

impl Builds {
    pub fn of(side: &Snapshot) -> Self {
        let paths = side.listing().unwrap_or_default().iter().map(|(path, _)| path);
        let read = |path: &TreePath| (path.clone(), statements(&side.bytes(path).unwrap_or_default()));
        Self(paths.filter(|path| is_build_file(path)).map(read).collect())
    }

    /// Those in or above the folder of `source`.
    pub fn above(&self, source: &str) -> impl Iterator<Item = &(TreePath, Vec<String>)> {
        self.0
            .iter()
            .filter(move |(path, _)| paths::ancestors(source).any(|folder| folder == paths::folder(path)))
    }

    /// What lists the source, by its name or a pattern, itself or by way of variables. Two sources that have the
    /// same are built alike, as far as the lists show.
    pub fn targets(&self, source: &str) -> BTreeSet<String> {
        let (mut targets, stem) = (BTreeSet::new(), paths::stem(source));
        for (path, statements) in &self.0 {
            let is_it = |word: &str| {
                let is_a_source = matches!(paths::extension(word), "c" | "cc" | "cpp" | "cxx" | "o");
                let place =
                    || paths::follow(paths::folder(path), word.trim_end_matches(':').trim_start_matches('/'));
                is_a_source
                    && (word.contains(stem) || word.contains('*'))
                    && place().is_some_and(|place| may_mean(&place, source))
            };
            // A rule for the source's own object says nothing of its company.
            let listing = statements.iter().filter(|statement| words(statement).any(is_it));
            let mut pending: Vec<&str> =
                listing.filter_map(|own| subject_of(own)).filter(|subject| !is_it(subject)).collect();
            let mut users: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
            for statement in statements.iter().filter(|_| !pending.is_empty()) {
                let Some(subject) = subject_of(statement) else { continue };
                let used = words(statement).map(|word| word.split(':').next().unwrap_or(word));
                used.filter(|word| *word != subject)
                    .for_each(|word| users.entry(word).or_default().push(subject));
            }
            let mut seen = BTreeSet::new();
            while let Some(subject) = pending.pop() {
                // What links a target does not compile its sources.
                let is_a_target =
                    statements.iter().any(|own| subject_of(own) == Some(subject) && makes_a_target(own));
                match users.get(subject).filter(|_| !is_a_target) {
                    _ if !seen.insert(subject) => {}
                    Some(users) => pending.extend(users),
                    None => drop(targets.insert(subject.to_owned())),
                }
            }
        }
        targets
    }
}

pub fn makes_a_target(statement: &str) -> bool {
    let head = statement.split('(').next().unwrap_or_default();
    targets_of(statement).is_some()
        || ["executable", "library", "binary", "cc_test", "target_sources"]
            .iter()
            .any(|word| head.contains(word))
}
