//! The names that each header of C and POSIX declares.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Default)]
struct Table {
    /// Each header, and those whose names it has too.
    parts: FxHashMap<&'static str, Vec<&'static str>>,
    homes: FxHashMap<&'static str, FxHashSet<&'static str>>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut table = Table::default();
    for (header, words) in include_str!("system.txt").lines().filter_map(|line| line.split_once(": ")) {
        let parts = table.parts.entry(header).or_default();
        for word in words.split(' ') {
            match word.strip_prefix('<') {
                Some(part) => parts.push(part.trim_end_matches('>')),
                None => drop(table.homes.entry(word).or_default().insert(header)),
            }
        }
    }
    table
});

/// `<cstdio>` is `<stdio.h>`.
fn listed(header: &str) -> Option<&'static str> {
    let in_c = header.strip_prefix('c').filter(|rest| !rest.contains('.')).map(|rest| format!("{rest}.h"));
    TABLE.parts.get_key_value(in_c.as_deref().unwrap_or(header)).map(|(header, _)| *header)
}

pub fn has_header(header: &str) -> bool {
    listed(header).is_some()
}

pub fn has_name(name: &str) -> bool {
    TABLE.homes.contains_key(name)
}

pub fn declares(header: &str, name: &str) -> bool {
    let Some((homes, header)) = TABLE.homes.get(name).zip(listed(header)) else { return false };
    homes.contains(header) || TABLE.parts.get(header).into_iter().flatten().any(|part| declares(part, name))
}
