//! What else a text spells, that a phrase may be asked for or listed with.

use std::sync::LazyLock;

use bstr::ByteSlice;
use itertools::Itertools;
use regex::bytes::Regex;

use super::media::Medium;
use super::phrases::Phrase;
use crate::prover::words::words;
use crate::text::{self, captured};

impl Phrase<'_> {
    /// The names that it is asked for, as by `module:name`, `file::name` and `module import name`.
    pub fn taken(&self) -> Vec<String> {
        static TAKEN: LazyLock<Regex> = LazyLock::new(|| {
            text::byte_pattern(r"(?-u)^(?:::?([A-Za-z_]\w*)|[ \t]+import[ \t]+(?:\(([^)]*)|([\w, \t]*)))")
        });
        let list = TAKEN.captures(self.at.after()).and_then(|found| found.iter().skip(1).flatten().next());
        let entries = list.into_iter().flat_map(|list| list.as_bytes().split_str(","));
        entries.filter_map(|entry| words(entry).next()).map(|name| name.to_str_lossy().into_owned()).collect()
    }

    /// Its whole name, if it is among those of `from package import …`.
    pub fn imported_name(&self) -> Option<String> {
        static PACKAGE: LazyLock<Regex> =
            LazyLock::new(|| text::byte_pattern(r"(?-u)\bfrom\s+([\w.]+)\s+import[\s(]+(?:[\w ]+,\s*)*$"));
        captured(&PACKAGE, self.at.before()).next().map(|package| format!("{package}.{}", self.word))
    }

    /// The other phrases of its line, any of which may name something that it is asked for.
    pub fn company(&self) -> Vec<Self> {
        let (span, rest) = (&self.at.span, self.at.after().lines().next().unwrap_or_default());
        let sides = [span.start - self.at.before().len()..span.start, span.end..span.end + rest.len()];
        sides.into_iter().flat_map(|side| self.at.part(side).phrases().collect::<Vec<_>>()).collect()
    }

    /// The paths and patterns that stand next to it in one list, and itself.
    pub fn list(&self) -> Vec<Self> {
        const MOST_BYTES: usize = 2048;
        let Self { at, .. } = self;
        let near = at.span.start.saturating_sub(MOST_BYTES)..at.source.len().min(at.span.end + MOST_BYTES);
        let near: Vec<Self> = at.part(near).phrases().filter(|other| other.word != "-").collect();
        let belongs = |other: &&Self| !other.is_bare() && !other.at.before().ends_with(b"!");
        let (earlier, later) =
            near.split_at(near.partition_point(|other| other.at.span.end <= at.span.start));
        earlier.iter().rev().take_while(belongs).chain(later.iter().take_while(belongs)).cloned().collect()
    }

    /// What may be asked further away of the module that it stands for: by a setting near it, or of a
    /// variable that holds the module.
    pub fn asked_elsewhere(&self) -> Vec<String> {
        static MEMBER: LazyLock<Regex> = LazyLock::new(|| text::byte_pattern(r#"(?-u)[."']([A-Za-z_]\w*)"#));
        static VALUE: LazyLock<Regex> =
            LazyLock::new(|| text::byte_pattern(r#"(?m-u)[:=>][\s"']*([A-Za-z_]\w*)\s*(["'<,]|$)"#));
        const NEAR_LINES: usize = 3;
        if !self.taken().is_empty() {
            return Vec::new();
        } else if self.at.medium != Medium::Config {
            return captured(&MEMBER, self.at.source).unique().collect();
        }
        let (earlier, later) = self.at.source.split_at_checked(self.at.span.start).unwrap_or_default();
        let is_written = |line: &&[u8]| !line.trim_ascii().is_empty();
        let above = earlier.lines().rev().take(NEAR_LINES).take_while(is_written);
        let below = later.lines().take(NEAR_LINES).take_while(is_written);
        above.chain(below).flat_map(|line| captured(&VALUE, line)).collect()
    }

    /// The names that its file may join to it, or give beside it, to make a target to patch.
    pub fn patched_members(&self) -> Vec<String> {
        static TAIL: LazyLock<Regex> =
            LazyLock::new(|| text::byte_pattern(r#"(?-u)(?:["'}]|%s)\.([A-Za-z_]\w*)["']"#));
        static KEYWORD: LazyLock<Regex> =
            LazyLock::new(|| text::byte_pattern(r#"(?-u)(\w+)(?:\s*=|["']\s*:)"#));
        static NEXT: LazyLock<Regex> =
            LazyLock::new(|| text::byte_pattern(r#"(?-u)^["']?,\s*["'](\w+)["']"#));
        let (lead, rest) = (self.lead(), self.at.after());
        let only_if = |holds: bool, text| if holds { text } else { &b""[..] };
        let tails = only_if(self.is_a_whole_string() || self.word.ends_with("__name__"), self.at.source);
        let keywords = only_if(says!(&lead, r"(?-u)\.(multiple|dict)\W*(vars\()?$"), rest);
        let next = only_if(says!(&lead, r"(?-u)(\.object|setattr|delattr)\W*$"), rest);
        captured(&TAIL, tails)
            .chain(captured(&KEYWORD, keywords))
            .chain(captured(&NEXT, next))
            .unique()
            .collect()
    }
}
