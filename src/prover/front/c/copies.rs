//! What tells apart the copies that source files get of a header's file-local definition.

use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::linkage::{texts, type_tokens};
use crate::prover::model::{File, ItemRef};

/// The ways in which a source can tell its own copy of something from that of another source.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Identification {
    /// It takes the address, or an iterator.
    Located,
    /// It compares or subtracts the value, which is an address if it is an array's.
    Compared,
    /// It neither calls nor indexes it, so that it has the address if it is a function or an array.
    Taken,
}

pub type Identified = FxHashSet<(Vec<u8>, Identification)>;

pub fn identifications_in(file: &Rc<File>) -> Identified {
    let compares = |text: &[u8]| matches!(text, b"==" | b"!=" | b"-" | b"<" | b"<=" | b">" | b">=");
    let mut found = FxHashSet::default();
    for item in file.all_items() {
        for (outer, previous, word, next, later) in texts(&item).chain([&b""[..]]).tuple_windows() {
            let is_unary = outer == b"return" || !outer.last().is_some_and(u8::is_ascii_alphanumeric);
            let is_whole = !matches!(next, b"[" | b".");
            let is_iterated = |method: &[u8]| {
                matches!(method, b"begin" | b"cbegin" | b"cend" | b"end" | b"rbegin" | b"rend")
            };
            let is_located = (previous == b"&" && is_unary) || (next == b"." && is_iterated(later));
            let ways = [
                (is_located, Identification::Located),
                (is_whole && (compares(previous) || compares(next)), Identification::Compared),
                (matches!(next, b"," | b")" | b";" | b"}" | b"==" | b"!=" | b":"), Identification::Taken),
            ];
            let is_a_name = word.first().is_some_and(|byte| byte.is_ascii_alphabetic() || *byte == b'_');
            found.extend(
                ways.into_iter()
                    .filter(|(holds, _)| *holds && is_a_name)
                    .map(|(_, way)| (word.to_vec(), way)),
            );
        }
    }
    found
}

/// Whether a constant owns something that can change, or has its value from a call that may give another each time.
pub fn holds_state(constant: &ItemRef) -> bool {
    let is_made = |text: &[u8]| matches!(text, b"mutable" | b"new" | b"shared_ptr" | b"unique_ptr");
    let is_a_function = |name: &[u8]| {
        name.iter().any(u8::is_ascii_lowercase) && name != b"sizeof" && !name.ends_with(b"_cast")
    };
    let value = || texts(constant).skip_while(|text| *text != b"=");
    let has_a_call = [&b""[..]].into_iter().chain(value()).tuple_windows().any(|(owner, _, name, next)| {
        next == b"(" && is_a_function(name) && !matches!(owner, b"chrono" | b"std")
    });
    let has_a_compound_literal =
        value().tuple_windows().any(|(one, next)| (one, next) == (&b")"[..], &b"{"[..]));
    texts(constant).any(is_made)
        || value().any(|text| matches!(text, b"make_shared" | b"make_unique" | b"static"))
        || (has_a_call && !constant.has_token("constexpr"))
        || (has_a_compound_literal
            && type_tokens(constant).take_while(|text| *text != "*").all(|text| text != "const"))
}
