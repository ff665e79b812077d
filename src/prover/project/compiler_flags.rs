//! The flags that build files may give the compiler for one C or C++ source file.
//!
//! No build is evaluated: a flag counts if a build file in or above the file's folder spells it, unless it
//! stands in a rule for other files.

use std::collections::BTreeSet;

use bstr::ByteSlice;

use super::build_lists::is_build_file;
use crate::prover::paths;
use crate::prover::tree::Snapshot;

/// Those that change only the diagnostics, or the form of the object file.
const HARMLESS: [&str; 8] = [
    "-fPIC",
    "-fpic",
    "-fPIE",
    "-fdiagnostics",
    "-fstack-protector",
    "-fomit-frame-pointer",
    "-fno-omit-frame-pointer",
    "-framework",
];

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Flag {
    pub text: String,
    /// The macro that it defines or undefines.
    pub sets: Option<String>,
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || "\"',;()[]{}".contains(c)).filter(|word| !word.is_empty())
}

fn flags_in(text: &str) -> impl Iterator<Item = Flag> {
    let defines = text.contains("compile_definitions") || text.contains("COMPILE_DEFINITIONS");
    let mut previous = "";
    words(text).filter_map(move |word| {
        let follows = std::mem::replace(&mut previous, word);
        // As in `CFLAGS=-fwrapv`.
        let word = word
            .split_once("=-")
            .filter(|_| !word.starts_with('-'))
            .map_or(word, |(name, _)| word.get(name.len() + 1..).unwrap_or_default());
        let setting = ["-D", "-U", "/D"].iter().find_map(|start| word.strip_prefix(start));
        let sets = setting.or(defines.then_some(word)).and_then(|text| text.split('=').next());
        let starts = ["-f", "-m", "-std", "-Ofast", "-ansi", "c_std", "cpp_std", "cxx_std"];
        let changes_meaning = (word.len() > 3 && starts.iter().any(|start| word.starts_with(start)))
            || follows == "-include"
            || follows.ends_with("_STANDARD");
        (sets.is_some() || (changes_meaning && !HARMLESS.iter().any(|start| word.starts_with(start))))
            .then(|| Flag { text: word.to_owned(), sets: sets.map(str::to_owned) })
    })
}

/// Each assignment, call or rule with its recipe, on one line and without comments.
fn statements(text: &[u8]) -> Vec<String> {
    let (mut statements, mut depth) = (Vec::<String>::new(), 0_usize);
    for line in text.replace("\\\r\n", " ").replace("\\\n", " ").to_str_lossy().lines() {
        let code = line.split('#').next().unwrap_or_default();
        let is_recipe = |last: &str| code.starts_with('\t') && targets_of(last).is_some();
        match statements.last_mut() {
            Some(last) if depth > 0 || is_recipe(last) => last.extend([" ", code]),
            _ => statements.push(code.to_owned()),
        }
        if depth > 0 || !code.starts_with('\t') {
            depth = (depth + code.matches('(').count()).saturating_sub(code.matches(')').count());
        }
    }
    statements
}

/// The part of a statement that names the only files to which it applies.
fn targets_of(statement: &str) -> Option<&str> {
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
fn may_mean(target: &str, relative: &str) -> bool {
    let bare = |path: &str| path.rsplit_once('.').map_or(path, |(bare, _)| bare).to_owned();
    let (target, source) = (bare(target.trim_end_matches(':')), bare(relative));
    let target = target.trim_start_matches("./").trim_start_matches('/');
    match target.split_once(['%', '*']) {
        Some((start, end)) => source.starts_with(start) && source.ends_with(end),
        None => target == source || target.ends_with(&format!("/{source}")),
    }
}

fn variable_of(statement: &str) -> Option<&str> {
    let mut head = words(statement.split(['=', ':', '+', '?']).next().unwrap_or_default());
    head.find(|word| !matches!(*word, "set" | "override" | "export"))
}

pub fn of(side: &Snapshot, source: &str) -> BTreeSet<Flag> {
    let mut flags = BTreeSet::new();
    let build_files = paths::ancestors(source).flat_map(|folder| side.files_in(folder, ""));
    for path in build_files.filter(|path| is_build_file(path)) {
        let statements = statements(&side.bytes(&path).unwrap_or_default());
        let relative = source.strip_prefix(paths::folder(&path)).unwrap_or(source).trim_start_matches('/');
        let mut values: rustc_hash::FxHashMap<&str, Vec<&str>> = Default::default();
        for statement in statements.iter().filter(|statement| targets_of(statement).is_none()) {
            values.entry(variable_of(statement).unwrap_or_default()).or_default().push(statement);
            flags.extend(flags_in(statement));
        }
        for (statement, targets) in statements.iter().filter_map(|own| Some((own.as_str(), targets_of(own)?)))
        {
            let expanded = |text| {
                let variables = words(text).filter_map(|word| values.get(word)).flatten().copied();
                variables.chain([text]).collect::<Vec<&str>>()
            };
            if expanded(targets).into_iter().flat_map(words).any(|target| may_mean(target, relative)) {
                // The same flag may be given to all files in another variable.
                let own = |flag: Flag| Flag { text: format!("{} in a rule", flag.text), ..flag };
                let given = statement.split_once('=').map_or(statement, |(_, value)| value);
                flags.extend(expanded(given).into_iter().chain([statement]).flat_map(flags_in).map(own));
            }
        }
    }
    flags
}

/// The words in capitals of every build file and configuration template, which a build may define as macros.
pub fn options(side: &Snapshot) -> rustc_hash::FxHashSet<String> {
    let paths = side.listing().unwrap_or_default().iter().map(|(path, _)| path);
    let is_read = |path: &str| is_build_file(path) || matches!(paths::extension(path), "ac" | "cmake" | "in");
    let mut options = rustc_hash::FxHashSet::default();
    for text in paths.filter(|path| is_read(path)).filter_map(|path| side.bytes(path)) {
        let text = text.to_str_lossy().replace("-D", " ");
        let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        options.extend(words.filter(|word| !word.contains(char::is_lowercase)).map(str::to_owned));
    }
    options
}
