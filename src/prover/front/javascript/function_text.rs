//! A function can be made a string, which is its source as it is spelled.

use std::cell::Cell;
use std::hash::BuildHasher;

use bstr::ByteSlice;
use rustc_hash::FxBuildHasher;

use crate::prover::front::format::{self, Part};
use crate::prover::model::facts::JavaScriptFact;
use crate::prover::model::{Binding, ItemRef, Outline, TokenKind, Written};

/// Whether the file may turn its function of this name into text.
pub fn is_made_text(file: &Outline, word: &str) -> bool {
    let forms = [format!("${{{word}}}"), format!("{word}.toString()"), format!("String({word})")];
    let sums = ["\"\"", "''"]
        .into_iter()
        .flat_map(|empty| [format!("{empty} + {word}"), format!("{word} + {empty}")]);
    !word.is_empty() && forms.into_iter().chain(sums).any(|form| file.source.contains_str(form))
}

fn is_a_function(part: &Part) -> bool {
    part.is_any(&["Function", "ArrowFunctionExpression", "Class"])
        || (part.is("ParenthesizedExpression") && part.children().iter().any(is_a_function))
}

/// Whether it makes a string of a function that is written out in place.
pub fn makes_text_of_a_literal(item: &ItemRef) -> bool {
    let is_found = Cell::new(false);
    format::pieces(Written { item, file: &item.file }, |code, node, parts| {
        let has_word = |word: &[u8]| {
            parts
                .iter()
                .flat_map(|part| [part].into_iter().chain(part.children()))
                .any(|it| it.text(code) == word)
        };
        let converts = || {
            node.is_any(&["TemplateLiteral", "BinaryExpression"])
                || (node.is("StaticMemberExpression") && has_word(b"toString"))
                || (node.is("CallExpression") && has_word(b"String"))
        };
        is_found.set(is_found.get() || (parts.iter().any(is_a_function) && converts()));
        parts
    });
    is_found.get()
}

/// The spelling of an item without an `export` or a comment before it, which are no part of a function's text.
pub fn own_text(item: &ItemRef) -> Option<Binding> {
    let mut code =
        item.tokens.iter().filter(|it| it.start < it.end && !matches!(it.kind, TokenKind::Prose(_)));
    let first = code.find(|it| !matches!(item.file.text(it.span()), b"export" | b"default"))?;
    let text = item.file.text(first.span().start..code.next_back()?.span().end);
    let text = text.strip_suffix(b";").unwrap_or(text);
    Some(Binding::within_reach(JavaScriptFact::OwnText(FxBuildHasher.hash_one(text)), true))
}
