//! The calls of macros that make a string of their arguments, whose spelling then shows.

use bstr::ByteSlice;
use itertools::Itertools;

use super::blindness::{has_only_names, is_a_call_of_stringify};
use super::program::Program;
use crate::prover::front::rust::library;
use crate::prover::model::facts::RustFact;
use crate::prover::model::{Binding, ItemRef, Namespace, Reference, TokenKind};

impl Program<'_> {
    /// The arguments of each call that may make a string of them, with one space wherever they have any.
    pub fn quoted_by(&self, user: &ItemRef) -> Vec<Binding> {
        if user
            .references
            .iter()
            .all(|used| used.namespace != Namespace::Macro || library::takes_values(used.last()))
        {
            return Vec::new();
        }
        let code = self.code(user);
        let quotes = |definition: &ItemRef| {
            let rules = self.code(definition);
            rules.places().any(|at| is_a_call_of_stringify(&rules, at) && !has_only_names(&rules, at + 2))
        };
        let quoted = |at: usize| {
            (code.text(at + 1) == "!").then_some(())?;
            let is_shown = code.reference(at).is_some_and(|used| used.last() == "dbg");
            (is_shown
                || is_a_call_of_stringify(&code, at)
                || self.rules_called(&code, at)?.iter().any(quotes))
            .then_some(())?;
            let arguments = user.file.text(code.span(at + 2).end..code.span(code.partner(at + 2)?).start);
            Some(Binding::within_reach(
                RustFact::Quoted(arguments.to_str_lossy().split_whitespace().join(" ")),
                true,
            ))
        };
        code.places().filter_map(quoted).collect()
    }

    /// The condition of each assertion that has no message of its own, and so quotes that.
    pub fn asserted_by(&self, user: &ItemRef) -> Vec<Binding> {
        let asserts = |used: &Reference| matches!(used.last(), "assert" | "debug_assert");
        if !self.changed.contains(&user.file.path) || !user.references.iter().any(asserts) {
            return Vec::new();
        }
        let code = self.code(user);
        let condition = |at: usize| {
            (code.text(at + 1) == "!" && asserts(code.reference(at)?)).then_some(())?;
            let inside = at + 3..code.partner(at + 2)?;
            let starts_a_message = |comma: usize| {
                code.text(comma) == ","
                    && code.holder(comma) == Some(at + 2)
                    && code.kind(comma + 1) == TokenKind::Text
            };
            (!inside.clone().any(starts_a_message)).then_some(())?;
            let text = user.file.text(code.span(at + 2).end..code.span(inside.end).start).to_str_lossy();
            Some(Binding::within_reach(RustFact::Asserted(text.split_whitespace().join(" ")), true))
        };
        code.places().filter_map(condition).collect()
    }
}
