//! What a commit may leave out or leave unused, so that a Rust file does not build although each name resolves.

use ra_ap_parser::{Edition, T};

use super::modules::SiteId;
use super::program::Program;
use super::traits::may_be_a_trait;
use super::uses::is_camel_case;
use crate::prover::front::rust::lexer::Lexed;
use crate::prover::front::rust::methods::names_a_known_trait;
use crate::prover::front::rust::use_trees;
use crate::prover::model::facts::RustFact;
use crate::prover::model::{Access, ImportRef, ItemRef, Kind, Namespace, Span, TokenKind};
use crate::prover::resolve::Resolver;
use crate::prover::words::word_spans;

fn is_the_self_of_a_list(import: &ImportRef) -> bool {
    let text = String::from_utf8_lossy(import.file.text(import.span.clone()));
    let lexed = Lexed::new(&text, Edition::Edition2021);
    let tokens = lexed.glued(&lexed.code);
    let tree = tokens.splitn(2, |token| token.kind == T![use]).nth(1).unwrap_or_default();
    use_trees::read(tree).iter().any(|used| used.is_self && used.name == Some(&import.name))
}

impl Program<'_> {
    /// `{self}` takes a module, and leaves out the function or macro of the same name.
    pub fn namesake_left_out(&self, import: &ImportRef, home: SiteId) -> Option<RustFact> {
        let imported = self.imported(import, home);
        let has_one = |namespace: Namespace| {
            let mut items = imported.of(namespace).iter().filter_map(|it| it.binding.item());
            items.any(|item| !matches!(item.kind, Kind::Type | Kind::MacroCall))
        };
        let is_used = || {
            let mut references = import.file.items.iter().flat_map(|item| &item.references);
            references.any(|used| used.path == [import.name.as_str()] && has_one(used.namespace))
        };
        (!imported.types.is_empty() && is_used() && is_the_self_of_a_list(import))
            .then(|| RustFact::LeftOutBySelf(import.name.clone()))
    }

    /// A private import that nothing spells, where the crate makes an error of that.
    pub fn unused_import(&self, import: &ImportRef, home: SiteId) -> Option<RustFact> {
        let (file, name) = (&import.file, import.name.as_str());
        (import.exposure.is_none() && self.denies_unused(home, "unused_imports")).then_some(())?;
        let is_spelled = || {
            let is_a_use = |at: Span| {
                !import.span.contains(&at.start)
                    && !file.line_text(at.start).trim_ascii_start().starts_with(b"//")
            };
            let mut below = self.tree().subtree(home).into_iter().map(|site| &self.site(site).file);
            word_spans(&file.source, name).any(is_a_use)
                || below.any(|path| *path != file.path && self.side.spells(path, name))
        };
        let is_a_trait = || {
            let last = import.source.rsplit("::").next().unwrap_or_default();
            names_a_known_trait(last)
                || (is_camel_case(last) && self.import_meaning(import).iter().any(may_be_a_trait))
        };
        let is_excused =
            || file.imports.iter().any(|it| it.span == import.span && it.source.contains("unused"));
        (!is_spelled() && !is_a_trait() && !is_excused()).then(|| RustFact::UnusedImport(name.to_owned()))
    }

    /// Whether an item may be the last user of something that is not public, where the crate makes an error of that.
    pub fn may_keep_another_in_use(&self, item: &ItemRef) -> bool {
        let uses_one = |part: ItemRef| {
            let mut used = part.references.iter().flat_map(|used| self.reference(&part, used));
            part.texts(TokenKind::Member).next().is_some()
                || used.any(|it| {
                    it.item().is_some_and(|own| {
                        own.access() < Access::Public || own.kind == Kind::Macro || !it.rest.is_empty()
                    })
                })
        };
        self.homes(item).iter().any(|home| self.denies_unused(*home, "dead_code"))
            && item.with_members().any(uses_one)
    }
}
