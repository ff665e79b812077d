//! `macro_rules!` macros, which are in scope by where they stand, and the names that macros may define.

use std::rc::Rc;

use bstr::ByteSlice;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::code::Code;
use super::found::{Certainty, Found, Viewer, has_fact, is_conditional, needs_test};
use super::known::Maker;
use super::modules::{Link, SiteId};
use super::program::Program;
use crate::prover::front::rust::{includes, library};
use crate::prover::model::facts::RustFact;
use crate::prover::model::{ItemRef, Kind, Mention, Namespace, TokenKind};
use crate::prover::words::{is_among, words};

/// Of the calls in one module that may each define a name. The limit keeps the work linear.
const MOST_MAKERS: usize = 32;

/// Those of its code, and not of its strings or comments.
fn words_of(item: &ItemRef) -> impl Iterator<Item = String> {
    let code =
        item.tokens.iter().filter(|token| !matches!(token.kind, TokenKind::Text | TokenKind::Prose(_)));
    code.flat_map(|token| words(item.file.text(token.span()))).map(|word| word.to_str_lossy().into_owned())
}

/// Whether the item may define names that it does not show.
pub fn is_opaque(item: &ItemRef) -> bool {
    item.is_pinned
        || (item.kind == Kind::MacroCall && (item.binds.is_empty() || !library::only_declares(called(item))))
}

/// The last name of the macro that a call is of.
fn called(call: &ItemRef) -> &str {
    let mut tokens =
        call.tokens.iter().tuple_windows().filter(|(_, next)| call.file.text(next.span()) == b"!");
    let index = tokens
        .find_map(|(name, _)| if let TokenKind::Reference(index) = name.kind { Some(index) } else { None });
    index.and_then(|index| call.references.get(index as usize)).map_or("", |used| used.last())
}

/// The names after the declaring keywords at the top of a macro's rules. A variable stands for all that `call` spells.
fn defined_by(definition: &ItemRef, call: &ItemRef) -> Vec<String> {
    let code = Code::of(definition);
    let is_at_the_top = |at: &usize| {
        let holders = std::iter::successors(code.holder(*at), |inner| code.holder(*inner));
        holders.filter(|at| code.text(*at) == "{").nth(2).is_none()
    };
    let keywords =
        code.places().filter(|at| is_among("const enum fn mod static struct trait type", code.text(*at)));
    let names = keywords.filter(is_at_the_top).map(|at| code.text(at + 1)).unique();
    names
        .flat_map(|name| if name == "$" { words_of(call).collect() } else { vec![name.to_owned()] })
        .collect()
}

/// The macros that the rules of a macro call in place of an item. `None` if any other item is no `impl`.
fn calls_beside_impls(code: &Code) -> Option<Vec<String>> {
    let is_a_rule =
        |at: &usize| code.text(*at) == "=>" && code.holder(*at).is_some_and(|it| code.holder(it).is_none());
    let (mut rows, mut calls) = (code.places().filter(is_a_rule).map(|at| at + 1).collect_vec(), Vec::new());
    (!rows.is_empty()).then_some(())?;
    while let Some(open) = rows.pop() {
        let (mut at, end) = (open + 1, code.partner(open)?);
        while at < end {
            let last = match (code.text(at), code.text(at + 1)) {
                ("unsafe" | ";" | "*" | "+" | "?", _) => at,
                ("#", "[") => code.partner(at + 1)?,
                ("$", "(") => {
                    rows.push(at + 1);
                    code.partner(at + 1)?
                }
                ("impl", _) => code.partner(code.onwards(at).find(|at| code.text(*at) == "{")?)?,
                (_, "!") => {
                    calls.push(code.reference(at).filter(|used| used.path.len() == 1)?.last().to_owned());
                    code.partner(at + 2)?
                }
                _ => return None,
            };
            at = (last >= at).then_some(last + 1)?;
        }
    }
    Some(calls)
}

fn stem_of(word: &str) -> String {
    word.to_lowercase().replace('_', "")
}

impl Program<'_> {
    /// The children whose macros stay in scope after them, each with whether some builds lack it.
    pub fn macro_sources(&self, site: SiteId) -> Rc<Vec<(SiteId, bool)>> {
        let source = |child: &SiteId| {
            let (own, conditions) = (
                self.site(*child),
                self.declaration(*child).map(|it| it.conditions.clone()).unwrap_or_default(),
            );
            let says_so = || {
                self.side.spells(&own.file, "macro_use")
                    && has_fact(&self.contents(*child).directives, &RustFact::MacroUse)
            };
            // The attributes of a `mod` among a macro's tokens are not outlined.
            let may_say_so = own.link == Link::Declared
                && self.declaration(*child).is_none()
                && self.side.spells(&self.site(site).file, "macro_use");
            (own.link == Link::Included
                || has_fact(&conditions, &RustFact::MacroUse)
                || may_say_so
                || says_so())
            .then(|| (*child, may_say_so || is_conditional(&conditions)))
        };
        self.known
            .macro_sources
            .get(site, || Rc::new(self.site(site).children.iter().filter_map(source).collect()))
    }

    /// The last definition before `offset`, with each later one that only some builds have.
    pub fn textual_macro(&self, site: SiteId, word: &str, mut offset: usize) -> Vec<Found> {
        let mut found = Vec::new();
        for outer in self.tree().lineage(site) {
            if self.defined_before(outer, word, offset, &mut found) {
                break;
            }
            offset = self.site(outer).offset;
        }
        found
    }

    /// Returns whether every build has one.
    fn defined_before(&self, site: SiteId, word: &str, limit: usize, found: &mut Vec<Found>) -> bool {
        let Some(file) = self.file(site) else { return false };
        let own = file.items_named(word).map(|id| file.item(id));
        let own = own
            .filter(|item| item.kind == Kind::Macro && self.site(site).holds(&item.module, item.span.start));
        let sources = self.macro_sources(site);
        let inner = sources.iter().map(|source| (self.site(source.0).offset, Err(*source)));
        let all =
            own.map(|item| (item.span.start, Ok(item))).chain(inner).filter(|(start, _)| *start < limit);
        all.sorted_by_key(|(start, _)| *start).rev().any(|(_, candidate)| match candidate {
            Ok(item) => {
                found.push(Found::definition(item.clone(), site));
                !is_conditional(&item.conditions)
            }
            Err((child, is_optional)) => self.defined_before(child, word, usize::MAX, found) && !is_optional,
        })
    }

    /// A `#[macro_export]` macro is at its crate's root, wherever it stands.
    pub fn exported_macro(&self, root: SiteId, word: &str, viewer: Viewer) -> Vec<Found> {
        let exporters = self.known.exporters.get(root, || {
            let mut by_word: FxHashMap<String, Vec<SiteId>> = FxHashMap::default();
            let by_file =
                self.tree().subtree(root).into_iter().into_group_map_by(|site| &self.site(*site).file);
            for (path, sites) in by_file.into_iter().sorted_by_key(|(path, _)| *path) {
                let summary = self
                    .side
                    .summary(path)
                    .filter(|it| !it.declares.is_empty() && self.side.spells(path, "macro_export"));
                for word in summary.iter().flat_map(|summary| &summary.declares) {
                    by_word.entry(word.clone()).or_default().extend(&sites);
                }
            }
            Rc::new(by_word)
        });
        let mut found = Vec::new();
        for (site, file) in
            exporters.get(word).into_iter().flatten().filter_map(|site| Some((*site, self.file(*site)?)))
        {
            let is_exported = |item: &ItemRef| {
                item.kind == Kind::Macro
                    && !item.visibilities.is_empty()
                    && self.site(site).holds(&item.module, item.span.start)
                    && (viewer.is_some()
                        || !(needs_test(&item.conditions) || needs_test(&self.inherited(site))))
            };
            let items = file.items_named(word).map(|id| file.item(id)).filter(is_exported);
            found.extend(items.map(|item| Found::definition(item, site)));
        }
        found
    }

    /// The macros of this name that a call can get with no import.
    fn macros_for(&self, call: &ItemRef, site: SiteId, word: &str) -> Vec<ItemRef> {
        let root = self.site(site).root;
        let all =
            [self.textual_macro(site, word, call.span.start), self.exported_macro(root, word, Some(root))];
        all.iter().flatten().filter_map(|found| found.binding.item().cloned()).collect()
    }

    /// Whether a call stands in an `impl`, or expands to nothing but `impl` blocks.
    fn defines_no_name(&self, call: &ItemRef, site: SiteId) -> bool {
        if call.tokens.iter().any(|token| token.start < token.end && (token.start as usize) < call.span.start)
        {
            return true;
        }
        let (mut pending, mut seen) = (vec![called(call).to_owned()], FxHashSet::default());
        while let Some(word) = pending.pop() {
            if !seen.insert(word.clone()) {
                continue;
            }
            let definitions = self.macros_for(call, site, &word);
            let inner: Option<Vec<_>> =
                definitions.iter().map(|it| calls_beside_impls(&self.code(it))).collect();
            let Some(inner) = inner.filter(|_| !definitions.is_empty()) else { return false };
            pending.extend(inner.concat());
        }
        true
    }

    /// The macro calls and the text that does not parse, then the items that a derive or an attribute is given.
    pub fn makers(&self, site: SiteId) -> Rc<Vec<Maker>> {
        let maker = |item: ItemRef| {
            let called = item
                .references
                .iter()
                .filter(|used| used.namespace == Namespace::Macro && used.mention == Mention::Name);
            let mut unknown = called.filter(|used| !library::is_standard_macro(used.last()));
            if is_opaque(&item) && (item.kind == Kind::MacroCall || item.is_unparsed) {
                let definitions =
                    unknown.next().map(|used| self.macros_for(&item, site, used.last())).unwrap_or_default();
                if !item.is_unparsed && self.defines_no_name(&item, site) {
                    return None;
                }
                let macro_words = definitions.iter().flat_map(words_of).collect();
                return Some(Maker {
                    words: words_of(&item).collect(),
                    macro_words,
                    defines: definitions.iter().flat_map(|it| defined_by(it, &item)).collect(),
                    stem: stem_of(item.word()),
                    item,
                });
            }
            let name = item.visibilities.first().map(|own| own.offset).filter(|_| !item.binds.is_empty());
            let has_a_macro = unknown.any(|used| name.is_some_and(|start| used.offset < start));
            has_a_macro.then(|| Maker {
                words: FxHashSet::default(),
                macro_words: FxHashSet::default(),
                defines: FxHashSet::default(),
                stem: stem_of(item.word()),
                item,
            })
        };
        self.known.makers.get(site, || {
            let own = self.site(site);
            // An inline module in a call whose arguments are only tokens has nothing but that call.
            let hiding = own.parent.filter(|_| !own.inline.is_empty() && self.declaration(site).is_none());
            let around = hiding
                .into_iter()
                .flat_map(|parent| self.tree().lineage(parent))
                .flat_map(|outer| self.items_in(outer));
            let around = around.filter(|item| item.file.path == own.file && item.span.contains(&own.offset));
            Rc::new(self.items_in(site).into_iter().chain(around).filter_map(maker).collect())
        })
    }

    /// What may define `word` in a site that does not show it.
    pub fn made_in(&self, site: SiteId, word: &str, viewer: Viewer) -> Vec<Found> {
        let (makers, whole) = (self.makers(site), stem_of(word));
        let certainty = |maker: &Maker| match maker {
            Maker { words, .. } if words.contains(word) => Some(Certainty::InCall),
            Maker { macro_words, .. } if macro_words.contains(word) => Some(Certainty::InMacro),
            Maker { item, stem, .. } if stem.len() > 2 && whole.contains(stem) && item.word() != word => {
                Some(Certainty::PartOfIt)
            }
            Maker { item, .. } => is_opaque(item).then_some(Certainty::AnyCall),
        };
        let mut all = makers.iter().filter_map(|it| Some((certainty(it)?, it))).collect_vec();
        all.sort_by_key(|(certainty, _)| *certainty);
        let best = all.first().map(|(certainty, _)| *certainty);
        // Of the calls that spell the name, any may be the one that defines it.
        let count = all.iter().take_while(|(certainty, _)| *certainty <= Certainty::InMacro).count();
        let found = |(certainty, maker): (Certainty, &Maker)| {
            let may_be_public = maker.words.contains("pub")
                || maker.macro_words.contains("pub")
                || certainty == Certainty::PartOfIt;
            let is_visible = may_be_public || self.can_see(viewer, Some(self.site(site).module));
            let found =
                Found { certainty: best.unwrap_or(certainty), ..Found::definition(maker.item.clone(), site) };
            found
                .with(&[word.to_owned()])
                .assuming((!is_visible).then(|| RustFact::MadePublic(word.to_owned())))
        };
        all.into_iter().take(count.clamp(1, MOST_MAKERS)).map(found).collect()
    }

    /// The calls in a module whose macros, by their rules, may define `word`.
    pub fn defined_by_calls(&self, module: SiteId, word: &str) -> Vec<Found> {
        let mut found = Vec::new();
        for part in &self.site(module).parts {
            let makers = self.makers(*part);
            let calls = makers.iter().filter(|maker| maker.defines.contains(word)).take(MOST_MAKERS);
            found.extend(
                calls.map(|maker| Found::definition(maker.item.clone(), *part).with(&[word.to_owned()])),
            );
        }
        found
    }

    /// Whether all that a call defines is spelled in it or in its macros, so that it can be followed elsewhere.
    pub fn shows_what_it_makes(&self, call: &ItemRef, site: SiteId) -> bool {
        let sources = self.with_its_macros(call, site);
        let is_followed = |word: &str| {
            sources.iter().any(|source| source.kind == Kind::Macro && source.word() == word)
                || library::defines_what_it_is_given(word)
        };
        let is_plain = |source: &ItemRef| {
            let code = Code::of(source);
            let is_in_a_function = |at: usize| {
                let mut holders = std::iter::successors(code.holder(at), |inner| code.holder(*inner));
                holders.any(|brace| code.backwards(brace).any(|at| code.text(at) == "fn"))
            };
            code.places().all(|at| match code.reference(at).filter(|_| code.text(at + 1) == "!") {
                Some(used) if includes::is_include(used.last()) => false,
                Some(used) => {
                    is_followed(used.last())
                        || library::is_standard_macro(used.last())
                        || is_in_a_function(at)
                }
                None => !matches!(code.text(at), "mod" | "use" | "extern" | "trait") || is_in_a_function(at),
            })
        };
        is_followed(called(call))
            && sources.iter().all(is_plain)
            && self.makers(site).iter().filter(|maker| is_opaque(&maker.item)).count() <= MOST_MAKERS
            && self.members_made_by(call).is_empty()
    }

    /// The names that the calls in a site may define, as far as anything spells them.
    pub fn names_made_in(&self, site: SiteId) -> Vec<String> {
        let makers = self.makers(site);
        let spelled = |maker: &Maker| {
            let given = maker
                .item
                .references
                .iter()
                .filter(|used| used.path.len() == 1 && used.namespace != Namespace::Macro);
            let defined = maker.defines.iter().filter(|word| !maker.words.contains(*word)).cloned();
            given.map(|used| used.first().to_owned()).chain(defined).collect_vec()
        };
        let calls =
            makers.iter().filter(|maker| maker.item.kind == Kind::MacroCall && is_opaque(&maker.item));
        calls.take(MOST_MAKERS).flat_map(spelled).filter(|word| !library::is_predefined(word)).collect()
    }
}
