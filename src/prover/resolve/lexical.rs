//! Which local symbol a name means, in any language.
//!
//! A front end says in which text each local can be named. Leaving one out is safe, since its uses are then
//! resolved like any other name; giving one too wide a scope is not.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::prover::model::{Body, Kind, Name, Namespace, Origin, ScopeId, Span, Symbol, SymbolId};

/// Of the scopes around an offset, the innermost sorts last, and in it the first symbol.
type Rank = (usize, Reverse<usize>, Option<Reverse<SymbolId>>);

#[derive(Default)]
struct Namesakes {
    by_scope: BTreeSet<Rank>,
    by_offset: BTreeSet<(usize, Option<Rank>)>,
}

#[derive(Default)]
pub struct Locals {
    by_word: FxHashMap<String, Namesakes>,
    scopes: FxHashMap<Span, ScopeId>,
}

impl Locals {
    pub fn declare(
        &mut self,
        body: &mut Body,
        name: Name,
        kind: Kind,
        offset: usize,
        span: Span,
    ) -> SymbolId {
        let scope = *self.scopes.entry(span.clone()).or_insert_with(|| body.scopes.push(span.clone()));
        let same_word = self.by_word.entry(name.word.clone()).or_default();
        let id = body.symbols.push(Symbol { name, kind, scope, origin: Origin::Local(offset) });
        let rank = (span.start, Reverse(span.end), Some(Reverse(id)));
        same_word.by_scope.insert(rank);
        same_word.by_offset.insert((offset, Some(rank)));
        id
    }

    /// The symbol that is declared at `offset`, or else the one whose scope is the innermost around that.
    pub fn lookup(&self, body: &Body, word: &str, namespace: Namespace, offset: usize) -> Option<SymbolId> {
        let Namesakes { by_scope, by_offset } = self.by_word.get(word)?;
        let declared =
            by_offset.range((offset, None)..(offset + 1, None)).next_back().and_then(|(_, rank)| *rank);
        let fits = |(_, Reverse(end), id): &&Rank| {
            *end > offset && id.is_some_and(|Reverse(id)| body.symbols[id].name.namespace.overlaps(namespace))
        };
        let innermost = || by_scope.range(..(offset + 1, Reverse(usize::MAX), None)).rfind(fits).copied();
        declared.or_else(innermost)?.2.map(|Reverse(id)| id)
    }

    /// Forgets the symbols that nothing from `offset` on can name, so that a look-up stays short.
    pub fn advance(&mut self, offset: usize) {
        self.by_word.retain(|_, Namesakes { by_scope, by_offset }| {
            by_offset.retain(|(at, rank)| {
                let is_ahead = *at >= offset || rank.is_some_and(|(_, Reverse(end), _)| end > offset);
                is_ahead || !rank.is_some_and(|rank| by_scope.remove(&rank))
            });
            !by_offset.is_empty()
        });
        self.by_word.shrink_to(64);
    }
}
