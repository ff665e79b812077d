//! The flags that build files may give the compiler for one C or C++ source file.
//!
//! No build is evaluated: a flag counts if a build file in or above the file's folder spells it, unless it
//! stands in a rule for other files. One for a single target counts with the targets that list the file.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use bstr::ByteSlice;
use itertools::Itertools;

use super::build_lists::is_build_file;
use super::build_targets::{Builds, makes_a_target, may_mean, subject_of, targets_of, variable_of, words};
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

/// The value that a statement gives to the compiler's flags, if it gives one.
fn given_flags(statement: &str) -> Option<&str> {
    let signs = [
        "CFLAGS",
        "CXXFLAGS",
        "CPPFLAGS",
        "C_FLAGS",
        "CXX_FLAGS",
        "COMPILE_",
        "compile_",
        "add_definitions",
        "c_args",
        "cpp_args",
        "copts",
        "defines",
    ];
    let start = signs.iter().filter_map(|sign| statement.find(sign)).min()?;
    // A recipe only passes on what the variables hold.
    (!statement.get(..start)?.contains('$') || statement.trim_start().starts_with("target_"))
        .then(|| statement.get(start..))?
}

/// What a build computes may be any flag.
fn computed_in(statement: &str) -> Option<Flag> {
    let value = given_flags(statement)?;
    // The first argument is the target.
    let value = if statement.contains("target_") {
        value.split_once(' ').map_or(value, |(_, rest)| rest)
    } else {
        value
    };
    // A macro whose name is spelled matters only to code that uses it.
    let is_computed = |word: &&str| {
        let word = word.trim_start_matches(['"', '\'']);
        let name = if word.starts_with("-D") { word.split('=').next().unwrap_or(word) } else { word };
        name.contains(['$', '`']) && !name.starts_with("-I")
    };
    let computed = value.split_whitespace().filter(is_computed).join(" ");
    (!computed.is_empty()).then(|| Flag { text: computed.trim_end_matches(')').to_owned(), sets: None })
}

/// Whether its flags are for some of the targets only.
fn is_for_a_target(statement: &str) -> bool {
    let head = statement.trim_start().split(['(', '=', '\t']).next().unwrap_or_default().trim();
    let is_a_variable = head.ends_with("FLAGS") || head.ends_with("FLAGS +");
    ["target_", "set_target_properties", "set_property", "cc_"].iter().any(|start| head.starts_with(start))
        || ["c_args", "cpp_args"].iter().any(|word| statement.contains(word))
        || (is_a_variable
            && (head.contains(':') || (head.starts_with(char::is_lowercase) && head.contains('_'))))
}

pub fn of(builds: &Builds, source: &str) -> BTreeSet<Flag> {
    let (mut flags, targets) = (BTreeSet::new(), builds.targets(source));
    // Automake names a target's variables after it.
    let stem = |name: &'_ str| name.trim_end_matches(|c: char| c.is_ascii_uppercase()).to_owned();
    for (path, statements) in builds.above(source) {
        let makers = statements.iter().filter(|statement| makes_a_target(statement));
        let made: LazyCell<BTreeSet<&str>, _> =
            LazyCell::new(|| makers.filter_map(|it| subject_of(it)).collect());
        for statement in statements.iter().filter(|statement| is_for_a_target(statement)) {
            let subject = subject_of(statement).unwrap_or_default();
            // Flags for a target that is not known by name, or that passes them on, may be for any.
            let is_known =
                !["PUBLIC", "INTERFACE", "declare_dependency"].iter().any(|word| statement.contains(word))
                    && match targets_of(statement) {
                        // Make hands a rule's variables down to all that it needs, and an object needs no other.
                        Some(head) => head.contains(".o"),
                        None => made.contains(subject) || subject.ends_with("FLAGS"),
                    };
            let holders =
                targets.iter().filter(|target| !is_known || stem(target) == stem(subject)).join(", ");
            if is_known && holders.is_empty() {
                continue;
            }
            let own = |flag: Flag| Flag { text: format!("{} as a part of {holders}", flag.text), ..flag };
            flags.extend(flags_in(statement).chain(computed_in(statement)).map(own));
        }
        let relative = source.strip_prefix(paths::folder(path)).unwrap_or(source).trim_start_matches('/');
        let mut values: rustc_hash::FxHashMap<&str, Vec<&str>> = Default::default();
        for statement in statements.iter().filter(|statement| targets_of(statement).is_none()) {
            values.entry(variable_of(statement).unwrap_or_default()).or_default().push(statement);
            flags.extend(flags_in(statement).chain(computed_in(statement)));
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
                let spelled = expanded(given).into_iter().chain([statement]).flat_map(flags_in);
                flags.extend(spelled.chain(computed_in(statement)).map(own));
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
