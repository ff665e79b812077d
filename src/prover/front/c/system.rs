//! The names that each header of C and POSIX declares.

use std::sync::LazyLock;

use crate::prover::words::is_among;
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

/// Of a name that several headers have, these have it because C or POSIX says so.
const OWNERS: &str = "fcntl.h limits.h poll.h pthread.h stdarg.h stddef.h stdint.h stdio.h stdlib.h string.h sys/select.h \
    sys/socket.h sys/stat.h sys/types.h sys/wait.h termios.h time.h unistd.h wchar.h";
/// These must have the names of their parts.
const WHOLES: [&str; 3] = ["inttypes.h", "pthread.h", "sys/time.h"];

fn promises(header: &str, name: &str) -> bool {
    let Some(homes) = TABLE.homes.get(name) else { return false };
    let is_exact_width = name.starts_with("int") && header == "sys/types.h";
    let mut parts = TABLE.parts.get(header).into_iter().flatten();
    (homes.contains(header) && !is_exact_width && (homes.len() == 1 || is_among(OWNERS, header)))
        || (WHOLES.contains(&header) && parts.any(|part| promises(part, name)))
}

/// Whether glibc's header has the name, and that of another C library may not.
pub fn only_happens_to_declare(header: &str, name: &str) -> bool {
    declares(header, name) && listed(header).is_some_and(|header| !promises(header, name))
}
