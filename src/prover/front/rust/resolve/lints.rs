//! The lint levels and unstable features that an item gets from the modules around it.

use std::rc::Rc;

use ra_ap_parser::Edition;

use super::known::Levels;
use super::modules::{Link, SiteId};
use super::program::Program;
use crate::prover::front::rust::attributes::Attribute;
use crate::prover::front::rust::lexer::{Lexed, parts, spelled};
use crate::prover::model::facts::{LintLevel, RustFact};
use crate::prover::model::{Access, Form, ItemRef, Kind, TokenKind};
use crate::prover::project::cargo;
use crate::prover::words::{has_word, is_among};

/// The lints that stop a build unless they are allowed, as far as code allows them.
const DENIED_BY_DEFAULT: &str = "arithmetic_overflow invalid_reference_casting let_underscore_lock mutable_transmutes \
    overflowing_literals static_mut_refs unconditional_panic";

const GROUPS: &str = "bad_style clippy::all clippy::pedantic future_incompatible nonstandard_style rust_2018_idioms unused warnings";

/// Whether the lint can be about the item at all.
fn concerns(lint: &str, item: &ItemRef) -> bool {
    let may_have = |word: &str| item.has_token(word) || item.has_token("!");
    let may_be_a_type = || {
        ["struct", "enum", "union", "type", "trait"].into_iter().any(|word| item.has_token(word))
            || item.kind == Kind::MacroCall
    };
    let is_documented = || {
        let is_its_own =
            |start: u32| item.visibilities.first().is_some_and(|own| (start as usize) < own.offset);
        let mut comments = item
            .tokens
            .iter()
            .filter(|token| matches!(token.kind, TokenKind::Prose(_)) && is_its_own(token.start));
        comments.any(|comment| item.file.text(comment.span()).starts_with(b"/// "))
    };
    match lint {
        "missing_docs"
            if matches!(item.kind, Kind::Function | Kind::Method | Kind::Constant) && is_documented() =>
        {
            false
        }
        "unsafe_code" | "unsafe_op_in_unsafe_fn" | "unused_unsafe" => may_have("unsafe"),
        "trivial_casts" | "trivial_numeric_casts" => may_have("as"),
        "missing_docs" | "unreachable_pub" => {
            item.access() == Access::Public && !item.visibilities.is_empty()
        }
        "missing_copy_implementations" | "missing_debug_implementations" | "non_camel_case_types" => {
            may_be_a_type()
        }
        "broken_intra_doc_links"
        | "intra_doc_link_resolution_failure"
        | "rustdoc::broken_intra_doc_links" => {
            let mut comments = item.tokens.iter().filter(|token| matches!(token.kind, TokenKind::Prose(_)));
            item.has_token("doc") || comments.any(|comment| item.file.text(comment.span()).contains(&b'['))
        }
        "dead_code" => !matches!(item.kind, Kind::Impl | Kind::Macro) && !Program::is_a_test(item),
        "unused_extern_crates"
        | "unknown_lints"
        | "renamed_and_removed_lints"
        | "clippy::module_inception" => false,
        _ => !lint.contains("import") || item.has_token("use"),
    }
}

impl Program<'_> {
    fn lint_levels(&self, id: SiteId) -> Rc<Levels> {
        self.known.lints.get(id, || {
            let site = self.site(id);
            let by_the_manifest = || {
                let denied = site.of_crate.package.iter().flat_map(|package| &package.denied_lints);
                denied
                    .filter(|lint| !lint.contains("::"))
                    .map(|lint| (lint.clone(), (LintLevel::Denied, true)))
                    .collect()
            };
            let mut levels =
                site.parent.map_or_else(by_the_manifest, |parent| Levels::clone(&self.lint_levels(parent)));
            let outer = self.declaration(id).into_iter().flat_map(|declaration| {
                let beside = declaration.file.imports.iter().as_slice();
                let start = beside.partition_point(|it| it.span.start < declaration.span.start);
                let own = beside.iter().skip(start).take_while(|it| it.span == declaration.span);
                own.filter(|it| it.form == Form::Attribute).map(|it| it.source.clone()).collect::<Vec<_>>()
            });
            let inner = self.imports_in(id).into_iter().filter(|it| it.form == Form::Directive);
            for text in outer.chain(inner.map(|it| it.source.clone())) {
                let lexed = Lexed::new(&text, Edition::Edition2021);
                let tokens = lexed.glued(&lexed.code);
                for meta in Attribute(&tokens).metas() {
                    let level = match meta.name {
                        "allow" | "expect" => LintLevel::Allowed,
                        "warn" => LintLevel::Warned,
                        "deny" => LintLevel::Denied,
                        "forbid" => LintLevel::Forbidden,
                        "feature" => LintLevel::Feature,
                        _ => continue,
                    };
                    // At a root, what only warns, or holds only for some tools and builds, is a crate's taste.
                    let counts = |lint: &String| {
                        site.link != Link::Root
                            || !(meta.is_conditional || level == LintLevel::Warned || lint.contains("::"))
                    };
                    let lints = parts(meta.arguments).map(spelled).filter(|lint| !lint.contains('='));
                    for lint in lints.filter(counts) {
                        let is_strict = level > LintLevel::Warned
                            || is_among(DENIED_BY_DEFAULT, &lint)
                            || levels.get(&lint).is_some_and(|(_, outer)| *outer);
                        levels.insert(lint, (level, is_strict));
                    }
                }
            }
            Rc::new(levels)
        })
    }

    /// Whether `[lints]`, or a `-D` in any script or setting, may make an error of the lint.
    pub fn is_denied_by_the_build(&self, site: SiteId, lint: &str) -> bool {
        let by_flags = self.known.denied_by_flags.get_or_init(|| cargo::denied_by_flags(self.side));
        let by_the_manifest =
            self.site(site).of_crate.package.iter().flat_map(|package| &package.denied_lints);
        let is_a_group = |name: &str| is_among(GROUPS, name);
        by_the_manifest.chain(by_flags).any(|denied| denied == lint || is_a_group(denied) || is_a_group(lint))
    }

    /// For a lint of the group `unused`. The narrowest of it and its groups that the modules around `site` set decides.
    pub fn denies_unused(&self, site: SiteId, lint: &str) -> bool {
        let levels = self.lint_levels(site);
        let level =
            |lint: &str| levels.get(lint).map(|(level, _)| *level).filter(|it| *it != LintLevel::Warned);
        let own = [lint, "unused", "warnings"].into_iter().find_map(level);
        own.map_or_else(|| self.is_denied_by_the_build(site, lint), |it| it > LintLevel::Warned)
    }

    pub fn requires_docs(&self, item: &ItemRef) -> bool {
        const LINT: &str = "missing_docs";
        let may_be_on = || {
            let may_set_it = |path: &str| path.ends_with(".rs") || path.ends_with("Cargo.toml");
            !self.side.files_where(may_set_it, |text| has_word(text, LINT)).is_empty()
        };
        let denies = |home: &SiteId| {
            self.denies_unused(*home, LINT) && *self.known.spells_missing_docs.get_or_init(may_be_on)
        };
        item.access() == Access::Public && self.homes(item).iter().any(denies)
    }

    /// Each with whether it can decide more than a warning.
    pub fn lints_of(&self, item: &ItemRef, site: SiteId) -> Vec<(RustFact, bool)> {
        let levels = self.lint_levels(site);
        let denies_a_group =
            GROUPS.split(' ').any(|group| levels.get(group).is_some_and(|(_, is_strict)| *is_strict));
        let relevant = levels.iter().filter(|(lint, _)| concerns(lint, item));
        let fact = |(lint, (level, is_strict)): (&String, &(LintLevel, bool))| {
            (RustFact::Lint { level: *level, name: lint.clone() }, *is_strict || denies_a_group)
        };
        relevant.map(fact).collect()
    }
}
