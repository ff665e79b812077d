//! Git's configuration, as git itself sees it.

use std::ffi::{OsStr, OsString};

use bstr::ByteSlice;

pub struct Config {
    /// In git's order, so the last entry of a key wins. A key without `=` has no value.
    entries: Vec<(String, Option<OsString>)>,
}

impl Config {
    /// Reads the output of `git config --list -z`.
    pub(super) fn parse(listing: &[u8]) -> Self {
        let entries = listing.split_str("\0").filter(|entry| !entry.is_empty()).map(|entry| {
            let (key, value) = match entry.split_once_str("\n") {
                Some((key, value)) => (key, Some(value.to_os_str_lossy().into_owned())),
                None => (entry, None),
            };
            (key.to_str_lossy().into_owned(), value)
        });
        Self { entries: entries.collect() }
    }

    pub fn all(&self, key: &str) -> impl Iterator<Item = Option<&OsStr>> {
        let entries = self.entries.iter().filter(move |(name, _)| name.eq_ignore_ascii_case(key));
        entries.map(|(_, value)| value.as_deref())
    }

    /// `Some(None)` is a key without a value, which git reads as true.
    pub fn get(&self, key: &str) -> Option<Option<&OsStr>> {
        self.all(key).last()
    }

    pub(super) fn has_section(&self, section: &str) -> bool {
        self.entries.iter().any(|(key, _)| key.rsplit_once('.').is_some_and(|(own, _)| own == section))
    }

    pub fn is_on(&self, key: &str) -> bool {
        self.get(key).is_some_and(|value| {
            value.is_none_or(|value| value.to_str().and_then(parse_boolean) == Some(true))
        })
    }

    /// The remote that a partial clone fetches its missing objects from.
    pub(super) fn promisor_remote(&self) -> Option<&str> {
        self.entries.iter().find_map(|(key, value)| {
            let value = value.as_deref()?.to_str()?;
            match key.strip_prefix("remote.").and_then(|key| key.strip_suffix(".promisor")) {
                Some(remote) => parse_boolean(value)?.then_some(remote),
                None => (key == "extensions.partialclone").then_some(value),
            }
        })
    }
}

/// A boolean in any of git's spellings.
pub fn parse_boolean(value: &str) -> Option<bool> {
    match value.to_ascii_lowercase().as_str() {
        "true" | "yes" | "on" => Some(true),
        "false" | "no" | "off" | "" => Some(false),
        other => other.parse::<i64>().ok().map(|number| number != 0),
    }
}
