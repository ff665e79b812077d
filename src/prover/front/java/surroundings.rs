//! What Java code relies on by its place alone: its class's static initialisers, and resources.

use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::Regex;

use super::resolver::{JavaResolver, package_of};
use crate::prover::model::{ItemRef, Kind, Meaning, Resolution};
use crate::text;

/// Using a member runs these first. A nested type has its own.
pub fn static_initialisers(item: &ItemRef) -> Meaning {
    if item.parent.is_none() || !item.role.is_code() || item.kind == Kind::Type || item.binds.is_empty() {
        return Vec::new();
    }
    let is_one = |other: &ItemRef| {
        let words = other.tokens.iter().map(|token| other.file.text(token.span()));
        other.parent == item.parent
            && other.kind == Kind::Initialiser
            && words.take_while(|word| *word != b"{").any(|word| word == b"static")
    };
    item.file.all_items().filter(is_one).flat_map(|block| Resolution::Definition(block).with(&[])).collect()
}

impl JavaResolver<'_> {
    /// `Class.getResource` looks for a relative name in the class's package, under any root.
    pub(super) fn resources(&self, item: &ItemRef) -> Meaning {
        static CALL: LazyLock<Regex> = LazyLock::new(|| {
            text::pattern(
                r#"(?:\.class|getClass\(\))\s*\.getResource(?:AsStream)?\(\s*(?:"(/)|"([^"]*)"\s*\))?"#,
            )
        });
        if item.kind == Kind::Type || !item.bytes().contains_str("getResource") {
            return Vec::new();
        }
        let (code, folder) = (item.bytes().to_str_lossy(), package_of(&item.file).replace('.', "/"));
        let find = |name: &str| {
            let ending = format!("/{folder}/{name}");
            let mut paths = self.side.listing().into_iter().flatten().map(|(path, _)| path);
            paths
                .find(|path| path.ends_with(&ending) || ***path == ending[1..])
                .map(|path| Resolution::place(path))
        };
        let relative = CALL.captures_iter(&code).filter(|call| call.get(1).is_none());
        relative
            .map(|call| call.get(2).and_then(|name| find(name.as_str())))
            .flat_map(|found| {
                found.unwrap_or_else(|| Resolution::Builtin(format!("resources in {folder}"))).with(&[])
            })
            .collect()
    }
}
