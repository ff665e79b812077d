//! Which local symbol a name means, in any language.
//!
//! A front end says in which text each local can be named. Leaving one out is safe, since its uses are then
//! resolved like any other name; giving one too wide a scope is not.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use crate::prover::model::{Body, Kind, Name, Namespace, Origin, ScopeId, Span, Symbol, SymbolId};

#[derive(Default)]
pub struct Locals {
    by_word: FxHashMap<String, Vec<SymbolId>>,
    scopes: FxHashMap<Span, ScopeId>,
}

impl Locals {
    pub fn declare(
        &mut self,
        body: &mut Body,
        name: Name,
        kind: Kind,
        offset: usize,
        scope: Span,
    ) -> SymbolId {
        let scope = *self.scopes.entry(scope.clone()).or_insert_with(|| body.scopes.push(scope));
        let same_word = self.by_word.entry(name.word.clone()).or_default();
        let id = body.symbols.push(Symbol { name, kind, scope, origin: Origin::Local(offset) });
        same_word.push(id);
        id
    }

    /// The symbol that is declared at `offset`, or else the one whose scope is the innermost around that.
    pub fn lookup(&self, body: &Body, word: &str, namespace: Namespace, offset: usize) -> Option<SymbolId> {
        let candidates = self.by_word.get(word)?.iter().filter_map(|id| {
            let symbol = &body.symbols[*id];
            let (scope, is_declared_here) =
                (&body.scopes[symbol.scope], symbol.origin == Origin::Local(offset));
            (is_declared_here || (symbol.name.namespace.overlaps(namespace) && scope.contains(&offset)))
                .then_some((is_declared_here, scope.start, Reverse(scope.end), Reverse(*id)))
        });
        candidates.max().map(|(.., Reverse(id))| id)
    }

    /// Forgets the symbols that nothing from `offset` on can name, so that a look-up stays short.
    pub fn advance(&mut self, body: &Body, offset: usize) {
        let is_ahead = |id: &SymbolId| {
            let symbol = &body.symbols[*id];
            body.scopes[symbol.scope].end > offset
                || matches!(symbol.origin, Origin::Local(at) if at >= offset)
        };
        self.by_word.retain(|_, ids| {
            ids.retain(is_ahead);
            !ids.is_empty()
        });
        self.by_word.shrink_to(64);
    }
}
