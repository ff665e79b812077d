//! What an `impl` needs of the crates that its trait and its types are in.

use itertools::{Either, Itertools};

use super::macros::is_opaque;
use super::modules::SiteId;
use super::program::Program;
use crate::prover::model::facts::RustFact;
use crate::prover::model::{ItemRef, Kind, Mention, Namespace, Reference, Token, TokenKind};

/// The tokens in an `impl`'s head that can make it its crate's own: the trait, and the outermost type of `Self` and of
/// the trait's arguments. `Box` and `Pin` count as what they hold.
fn deciding_tokens(item: &ItemRef) -> Vec<&Token> {
    let text = |token: &Token| item.file.text(token.span());
    let is_written = |token: &&Token| token.start < token.end && !matches!(token.kind, TokenKind::Prose(_));
    let head = item.tokens.iter().filter(is_written).skip_while(|token| text(token) != b"impl");
    let head = head.take_while(|token| !matches!(text(token), b"{" | b"where")).collect_vec();
    let mut is_in_the_trait = head.iter().any(|token| text(token) == b"for");
    let (mut deciding, mut brackets) = (Vec::new(), Vec::new());
    for (previous, token) in head.into_iter().tuple_windows() {
        match text(token) {
            b"<" => {
                let lists_arguments = is_in_the_trait && brackets.is_empty() && text(previous) != b"impl";
                brackets.push(
                    lists_arguments || [&b"Box"[..], b"Pin"].iter().any(|it| text(previous).ends_with(it)),
                );
            }
            b"(" | b"[" => brackets.push(false),
            b">" | b")" | b"]" => drop(brackets.pop()),
            b"for" if brackets.is_empty() => is_in_the_trait = false,
            _ if brackets.iter().all(|is_clear| *is_clear) => deciding.push(token),
            _ => {}
        }
    }
    deciding
}

fn is_a_type_parameter(item: &ItemRef, token: &Token) -> bool {
    matches!(token.kind, TokenKind::Local(_)) && !item.file.text(token.span()).starts_with(b"'")
}

/// The references that say whose an `impl` is, or the one around a member. Its trait comes first.
fn head_of(item: &ItemRef) -> Vec<&Reference> {
    let is_a_type =
        |used: &&Reference| used.namespace.overlaps(Namespace::Type) && used.mention == Mention::Name;
    if item.kind != Kind::Impl {
        let owner = item.binds.first().and_then(|name| name.owner.as_deref());
        let is_its_owner = |used: &&Reference| used.offset < item.span.start && Some(used.last()) == owner;
        return item.references.iter().filter(is_a_type).filter(is_its_owner).collect();
    }
    let tokens = deciding_tokens(item);
    let named = tokens.iter().filter_map(|token| match token.kind {
        TokenKind::Reference(index) => item.references.get(index as usize),
        _ => None,
    });
    // A type parameter as `Self` leaves only the trait to decide.
    let is_for_any_type = tokens.last().is_some_and(|last| is_a_type_parameter(item, last));
    named.filter(is_a_type).take(if is_for_any_type { 1 } else { usize::MAX }).collect()
}

impl Program<'_> {
    /// The definitions of the tree that these references of an item lead to: in its crate, and in others.
    fn by_crate<'r>(
        &self,
        item: &ItemRef,
        site: SiteId,
        references: impl Iterator<Item = &'r Reference>,
    ) -> (Vec<ItemRef>, Vec<ItemRef>) {
        let found = references.flat_map(|used| self.reference_at(item, site, used));
        let placed = found.filter_map(|it| {
            Some((it.binding.item()?.clone(), self.site(it.site?).root == self.site(site).root))
        });
        placed.partition_map(|(it, is_own)| if is_own { Either::Left(it) } else { Either::Right(it) })
    }

    /// An `impl` among a macro's tokens needs the types that it is given to stay in its crate.
    pub fn foreign_types(&self, item: &ItemRef, site: SiteId) -> Vec<RustFact> {
        if item.kind != Kind::MacroCall {
            return Vec::new();
        }
        let sources = self.with_its_macros(item, site);
        let is_unseen = sources.len() == 1 && is_opaque(item);
        let named =
            sources.iter().filter(|_| is_unseen || sources.iter().any(|source| source.has_token("impl")));
        let found = named
            .flat_map(|source| &source.references)
            .filter(|used| used.local_imports.is_empty() && used.mention == Mention::Name);
        let (_, foreign) = self.by_crate(item, site, found.unique_by(|used| &used.path));
        let types = foreign.iter().filter(|it| matches!(it.kind, Kind::Type | Kind::Trait));
        types.map(|it| RustFact::Foreign(it.word().to_owned())).collect()
    }

    /// An `impl` needs a type or a trait of its own crate, and every crate that has those may need the `impl`.
    pub fn coherence(&self, item: &ItemRef, site: SiteId, copies: usize) -> Option<RustFact> {
        if item.kind != Kind::Impl && item.binds.iter().all(|name| name.owner.is_none()) {
            return None;
        }
        let (own, _) = self.by_crate(item, site, head_of(item).into_iter());
        match own.iter().map(|it| self.homes(it).len()).min() {
            None => Some(RustFact::Orphan),
            Some(fewest) => (copies < fewest).then_some(RustFact::FewerCrates),
        }
    }

    /// Only of its own types can a crate know that a blanket `impl` of the same trait does not cover them.
    pub fn overlaps(&self, item: &ItemRef, site: SiteId) -> Vec<RustFact> {
        let head = if item.kind == Kind::Impl { head_of(item) } else { Vec::new() };
        let Some((of_trait, types)) = head.split_first() else { return Vec::new() };
        let is_a_blanket = |other: ItemRef| {
            other.kind == Kind::Impl
                && other != *item
                && head_of(&other).first().is_some_and(|used| used.last() == of_trait.last())
                && deciding_tokens(&other).iter().any(|token| is_a_type_parameter(&other, token))
        };
        let (_, foreign) = self.by_crate(item, site, types.iter().copied());
        let facts = foreign.iter().map(|it| RustFact::Foreign(it.word().to_owned())).collect_vec();
        let has_a_blanket = || {
            let paths = self.files_spelling(of_trait.last());
            paths
                .iter()
                .filter_map(|path| self.side.file(path).ok())
                .any(|file| file.all_items().any(&is_a_blanket))
        };
        if !facts.is_empty() && has_a_blanket() { facts } else { Vec::new() }
    }
}
