//! Finds a Rust file's plainly public items, without parsing it.

use bstr::ByteSlice;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::prover::writer::{is_word_byte, words};

const TYPES: [&str; 3] = ["struct", "enum", "type"];
const VALUES: [&str; 5] = ["fn", "async fn", "const fn", "const", "static"];
const KEYWORDS: [&str; 10] =
    ["struct", "enum", "type", "union", "trait", "mod", "fn", "const", "static", "as"];

/// Each name that starts a line as `pub` and that nothing else in the text declares, with whether it is a type.
pub fn public_items(source: &[u8]) -> FxHashMap<String, bool> {
    let declared = words(source)
        .tuple_windows()
        .filter(|(keyword, _)| KEYWORDS.iter().any(|known| known.as_bytes() == *keyword));
    let counts = declared.counts_by(|(_, name)| name);
    let item = |line: &[u8]| {
        let rest = line.strip_prefix(b"pub ")?;
        let (kind, rest) = (TYPES.iter().chain(&VALUES))
            .find_map(|kind| Some((kind, rest.strip_prefix(kind.as_bytes())?.strip_prefix(b" ")?)))?;
        let name = rest.split(|byte| !is_word_byte(*byte)).next()?;
        (counts.get(name) == Some(&1)).then(|| (name.to_str_lossy().into_owned(), TYPES.contains(kind)))
    };
    source.lines().filter_map(item).collect()
}
