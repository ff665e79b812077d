//! What other files of the tree show about a file, although no import connects them.
//!
//! Each of these reads many files, so it is asked only of changed code that could be concerned.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock};

use bstr::ByteSlice;
use regex::bytes::{Captures, Regex};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::prover::model::Family;
use crate::prover::paths::{self, TreePath};
use crate::prover::tree::Snapshot;
use crate::prover::words::words;

/// Files that cannot load a script or use its names.
#[rustfmt::skip]
const INERT: [&str; 24] = [
    "md", "rst", "txt", "lock", "snap", "map", "css", "scss", "less", "csv", "svg", "png", "jpg", "jpeg", "gif", "ico",
    "pdf", "zip", "gz", "woff", "woff2", "ttf", "mp4", "wasm",
];

/// A clone may lack large data and vendored files.
fn texts<'a>(
    side: &'a Snapshot,
    is_wanted: impl Fn(&str) -> bool + 'a,
) -> impl Iterator<Item = (&'a TreePath, Arc<[u8]>)> + 'a {
    let files = side.listing().unwrap_or_default().iter();
    let present = files.filter(move |(path, entry)| {
        entry.is_regular() && is_wanted(path) && side.store.repository.has_locally(entry.id)
    });
    present.filter_map(|(path, entry)| Some((path, side.store.blob(entry.id)?)))
}

fn is_code(side: &Snapshot, path: &str) -> bool {
    side.store.user_of(path, b"").is_some_and(|profile| profile.family == Family::JavaScript)
}

/// Of some scripts, each with the names that it declares: those whose file or names some other file spells.
pub fn shared_scripts(side: &Snapshot, scripts: &[(TreePath, Vec<String>)]) -> BTreeSet<TreePath> {
    let (mut by_name, mut by_stem) =
        (FxHashMap::<&[u8], Vec<_>>::default(), FxHashMap::<&[u8], Vec<_>>::default());
    for (script, names) in scripts {
        names.iter().for_each(|name| by_name.entry(name.as_bytes()).or_default().push(script));
        let first_word = words(paths::name(script).as_bytes()).next().unwrap_or_default();
        by_stem.entry(first_word).or_default().push(script);
    }
    let can_load =
        |path: &str| !INERT.contains(&paths::extension(path)) && paths::name(path) != "package.json";
    let mut shared = BTreeSet::new();
    for (path, text) in texts(side, can_load) {
        let can_use_names =
            is_code(side, path) || text.contains_str("<script") || paths::extension(path) == "html";
        for word in words(&text).collect::<FxHashSet<_>>() {
            let used = by_name.get(word).filter(|_| can_use_names).into_iter().flatten();
            let named = by_stem.get(word).into_iter().flatten();
            let scripts = used.chain(named.filter(|script| text.contains_str(paths::name(script))));
            shared.extend(scripts.filter(|script| **script != path).map(|script| (*script).clone()));
        }
    }
    shared
}

#[expect(clippy::expect_used, reason = "the patterns are constants")]
fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

/// The names in a text that may hold a module.
fn holders(text: &[u8]) -> FxHashSet<&[u8]> {
    static HOLDER: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?-u)([\w$]+)\s*=\s*(?:require|await import)\(|\bimport\s+(?:\*\s*as\s+)?([\w$]+)\s+from")
    });
    HOLDER.captures_iter(text).filter_map(|found| Some(found.get(1).or(found.get(2))?.as_bytes())).collect()
}

/// The members of what may be modules that `write` finds, as its groups `holder` and `name`.
fn written_members(text: &[u8], write: &Regex) -> Vec<String> {
    let known = LazyCell::new(|| holders(text));
    let member = |found: Captures| {
        let part = |name: &str| found.name(name).map(|part| part.as_bytes());
        let (holder, name) = part("holder").zip(part("name"))?;
        // At the left margin, this is what makes the export.
        let is_own = holder == b"exports" && part("margin").is_none();
        (is_own || holder.ends_with(b")") || known.contains(holder)).then(|| name.to_str_lossy().into_owned())
    };
    write.captures_iter(text).filter_map(member).collect()
}

fn names_in_code(side: &Snapshot, find: fn(&[u8]) -> Vec<String>) -> FxHashSet<String> {
    let is_at_hand = |path: &str| side.entry(path).is_some_and(|it| side.store.repository.has_locally(it.id));
    let found = side.scan(|path| is_code(side, path) && is_at_hand(path), find);
    found.iter().flat_map(|(_, names)| names.iter().cloned()).collect()
}

/// The names that any code assigns to on what may be a module.
pub fn assigned_exports(side: &Snapshot) -> FxHashSet<String> {
    static WRITE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r#"(?m-u)(?<margin>^module\.|^)?(?<holder>[\w$]+|['"]\)|any\))\.(?<name>[\w$]+)"#,
            r"\s*(?:(?:[-+*/|&?]{1,2})?=[^=]|\+\+|--)",
        ))
    });
    names_in_code(side, |text| written_members(text, &WRITE))
}

/// The names that a spy or a stub replaces there. Under a test runner, that also reaches an ES import.
pub fn spied_exports(side: &Snapshot) -> FxHashSet<String> {
    static SPY: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"(?-u)(?:spyOn|stub|spy|method|replace|replaceProperty|defineProperty)\(\s*",
            r#"(?<holder>[\w$]+|require\([^)]*\))(?: as any)?,\s*['"](?<name>[\w$]+)"#,
        ))
    });
    names_in_code(side, |text| written_members(text, &SPY))
}

/// The names whose values some code may turn into text, as it does to send a function elsewhere.
pub fn stringified(side: &Snapshot) -> FxHashSet<String> {
    static AS_TEXT: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?-u)([\w$]+)\.toString\(\)|(?:\bString|evaluate\w*|executeScript)\(([\w$]+)[,)]|\$\{([\w$]+)\}(?:\)\(|[;\n`]|\\n)",
        )
    });
    names_in_code(side, |text| crate::text::captured(&AS_TEXT, text).collect())
}
