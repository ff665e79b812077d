//! The modules that code may drop from `require.cache`. Such a one is loaded afresh, and what it requires is not.

use std::sync::LazyLock;

use regex::bytes::Regex;
use rustc_hash::FxHashSet;

use super::lookup::Lookup;
use crate::prover::model::{Binding, Family};
use crate::prover::paths::TreePath;
use crate::prover::project::is_vendored;
use crate::prover::project::node::{Request, test_mark};
use crate::text;

static LITERAL_KEY: LazyLock<Regex> =
    LazyLock::new(|| text::byte_pattern(r#"(?-u)require\.cache\[\s*[\w.]+\(\s*["'`]([^"'`$]+)"#));
static RELATIVE: LazyLock<Regex> =
    LazyLock::new(|| text::byte_pattern(r#"(?-u)["'`](\.\.?/[^"'`$\n]*)["'`]"#));
/// The first branch passes over a plain load.
static HANDED_ON: LazyLock<Regex> = LazyLock::new(|| {
    text::byte_pattern(r#"(?-u)\b(?:require\(|import\(?|from)\s*["'`]|["'`](\.\.?/[^"'`$\n]*)["'`]"#)
});

fn has_a_computed_key(source: &[u8]) -> bool {
    says!(source, r#"(?-u)require\.cache\[\s*([\w.]+\s*\]|[\w.]+\(\s*[^"'\s])"#)
}

/// A computed key may be any path that its file spells, or that a file which uses that as a helper does.
pub fn dropped_modules(lookup: &Lookup) -> FxHashSet<TreePath> {
    let side = lookup.side;
    let is_own = |path: &str| {
        side.profile(path).is_some_and(|it| it.family == Family::JavaScript) && !is_vendored(path)
    };
    let mut dropped = FxHashSet::default();
    let mut add = |pattern: &Regex, speller: &str, bases: &[&str]| {
        for key in text::captured(pattern, &side.bytes(speller).unwrap_or_default()) {
            let places = bases.iter().flat_map(|base| lookup.places(base, &key, Request::Require));
            dropped.extend(places.filter_map(|it| Binding::path(&it).cloned()));
        }
    };
    for dropper in side.files_where(is_own, |source| says!(source, r"require\.cache\[")) {
        add(&LITERAL_KEY, dropper, &[dropper]);
        let is_computed = side.bytes(dropper).is_some_and(|source| has_a_computed_key(&source));
        let Some(profile) = side.profile(dropper).filter(|_| is_computed) else { continue };
        add(&RELATIVE, dropper, &[dropper]);
        let paths = side.listing().unwrap_or_default().iter().map(|(path, _)| path);
        let requires_it = |user: &str| {
            side.summary(user).unwrap_or_default().loads.iter().any(|load| {
                let places = lookup.places(user, &load.source, Request::Require);
                places.iter().any(|it| it.path() == Some(dropper))
            })
        };
        let may_use_it = |user: &&TreePath| is_own(user) && side.spells(user, profile.short_name(dropper));
        for user in paths.filter(may_use_it).filter(|user| requires_it(user)) {
            add(if test_mark(user).is_some() { &RELATIVE } else { &HANDED_ON }, user, &[user, dropper]);
        }
    }
    dropped
}
