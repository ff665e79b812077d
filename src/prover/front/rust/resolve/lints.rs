//! The lint levels and unstable features that an item gets from the modules around it.

use std::rc::Rc;

use ra_ap_parser::Edition;

use super::known::Levels;
use super::modules::{Link, SiteId};
use super::program::Program;
use crate::prover::front::rust::attributes::Attribute;
use crate::prover::front::rust::lexer::{Lexed, parts, spelled};
use crate::prover::model::facts::{LintLevel, RustFact};
use crate::prover::model::{Access, Form, ItemRef};

/// Whether the lint can be about the item at all.
fn concerns(lint: &str, item: &ItemRef) -> bool {
    match lint {
        "unsafe_code" | "unsafe_op_in_unsafe_fn" | "unused_unsafe" => {
            item.has_token("unsafe") || item.has_token("!")
        }
        "missing_docs" | "unreachable_pub" => {
            item.access() == Access::Public && !item.visibilities.is_empty()
        }
        "unused_imports" | "unused_extern_crates" | "unknown_lints" | "clippy::module_inception" => false,
        _ => true,
    }
}

impl Program<'_> {
    fn lint_levels(&self, id: SiteId) -> Rc<Levels> {
        self.known.lints.get(id, || {
            let site = self.site(id);
            let mut levels =
                site.parent.map(|parent| Levels::clone(&self.lint_levels(parent))).unwrap_or_default();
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
                    levels.extend(lints.filter(counts).map(|lint| (lint, level)));
                }
            }
            Rc::new(levels)
        })
    }

    pub fn lints_of(&self, item: &ItemRef, site: SiteId) -> Vec<RustFact> {
        let levels = self.lint_levels(site);
        let relevant = levels.iter().filter(|(lint, _)| concerns(lint, item));
        relevant.map(|(lint, level)| RustFact::Lint { level: *level, name: lint.clone() }).collect()
    }
}
