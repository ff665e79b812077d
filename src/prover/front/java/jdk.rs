//! What the JDK's commonest packages hold, and what its commonest supertypes pass on.

use std::sync::LazyLock;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::prover::model::Namespace;
use crate::prover::words::is_among;

pub const LANG: &str = "java.lang";
pub const OBJECT: &str = "java.lang.Object";

pub const TEST_CASE: &str = "junit.framework.TestCase";
/// The row of every member type that any class of the JDK passes on.
const ANY_TYPE: &str = "*";

const TABLE: &str = include_str!("jdk.txt");
/// Starts a row of a package whose types are all covered, or of a type's members that have checked exceptions.
const THROWS: &str = "throws ";

/// By package or type.
static ROWS: LazyLock<FxHashMap<&str, Row>> = LazyLock::new(|| {
    let row = |line: &'static str| {
        let mut words = line.split_whitespace();
        let (is_package, name) = (words.next()? == "package", words.next()?);
        let mut row = Row::default();
        for word in words {
            match (word.strip_prefix(':'), word.strip_suffix("()"), word.strip_suffix("{}")) {
                (Some(supertype), ..) => row.supertypes.push(supertype),
                (_, Some(method), _) => row.names.extend([(method, Namespace::Method)]),
                (.., Some(inner)) => row.names.extend([(inner, Namespace::Type)]),
                _ => row.names.extend([(word, if is_package { Namespace::Type } else { Namespace::Value })]),
            }
        }
        Some((name, row))
    };
    TABLE.lines().filter(|line| !line.starts_with('#') && !line.starts_with(THROWS)).filter_map(row).collect()
});

#[derive(Default)]
struct Row {
    supertypes: Vec<&'static str>,
    names: FxHashSet<(&'static str, Namespace)>,
}

/// The full names of what a package or type has under a name. `None` if it is not in the table.
pub fn members(owner: &str, word: &str, namespace: Namespace) -> Option<Vec<String>> {
    let row = ROWS.get(owner)?;
    if row.names.contains(&(word, namespace)) {
        return Some(vec![format!("{owner}.{word}")]);
    }
    let inherited = row.supertypes.iter().flat_map(|supertype| members(supertype, word, namespace)).flatten();
    Some(inherited.unique().collect())
}

/// Whether the table shows a type to be another, or a subtype of it.
pub fn extends(name: &str, base: &str) -> bool {
    name == base || ROWS.get(name).is_some_and(|row| row.supertypes.iter().any(|next| extends(next, base)))
}

/// At any remove. `None` if the type has no row.
pub fn supertypes(name: &str) -> Option<Vec<&'static str>> {
    let direct = &ROWS.get(name)?.supertypes;
    Some(
        direct
            .iter()
            .flat_map(|base| supertypes(base).unwrap_or_default())
            .chain(direct.iter().copied())
            .collect(),
    )
}

/// Whether the table shows that a method, or the constructor `new`, declares no checked exception.
pub fn never_throws(owner: &str, word: &str) -> bool {
    // What the fields of `System` hold.
    let owner = if owner == "java.lang.System()" && word.starts_with("print") { OBJECT } else { owner };
    let row = |name: &str| {
        let mut rows = TABLE.lines().filter_map(|line| line.strip_prefix(THROWS)?.strip_prefix(name));
        rows.find(|rest| rest.is_empty() || rest.starts_with(' '))
    };
    let is_covered = owner
        .rsplit_once('.')
        .is_some_and(|(package, name)| row(package).is_some() && name.chars().all(char::is_alphanumeric));
    is_covered
        && !is_among("clone finalize wait", word)
        && row(owner).is_none_or(|members| !is_among(members, word))
}

/// Whether a name is certainly in `java.base`, which every module reads, as all of the table is.
pub fn is_in_the_base_module(dotted: &str) -> bool {
    let package = dotted.split('.').take_while(|word| word.starts_with(char::is_lowercase)).join(".");
    ROWS.contains_key(package.as_str())
}

/// Whether a type that has no row is still known to have no member type of this name.
pub fn lacks_member_type(owner: &str, word: &str) -> bool {
    let is_a_standard_type = owner.starts_with("java.") && owner.contains(char::is_uppercase);
    owner == TEST_CASE
        || (is_a_standard_type
            && members(ANY_TYPE, word, Namespace::Type).is_some_and(|found| found.is_empty()))
}

/// A type of `java.lang` whose name no library would give to a member type. `Double` and `Error` are not such.
pub fn is_never_hidden(word: &str) -> bool {
    const EVERYDAY: &str = "Class Deprecated Integer Math Object Override String StringBuilder SuppressWarnings System Throwable";
    is_among(EVERYDAY, word)
        || (word.ends_with("Exception")
            && members(LANG, word, Namespace::Type).is_some_and(|found| !found.is_empty()))
}
