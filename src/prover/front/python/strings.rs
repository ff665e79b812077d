//! Writes strings and comments, in which text can name something.

use bstr::ByteSlice;
use ruff_python_ast::token::TokenKind as Lexeme;
use ruff_python_ast::{AnyNodeRef as Ast, NodeKind as Is};

use super::directives;
use super::outliner::Outliner;
use super::recovery::is_code;
use super::references::is_subscriptable;
use super::shapes::{arguments, last_name};
use super::syntax::Node;
use crate::prover::model::{Span, TokenKind};
use crate::prover::words::qualified_words;

/// Whether a string outside an annotation is a type all the same, as in `cast("T", x)` or `List["T"]`.
fn names_a_type(string: Node) -> bool {
    let is_a_wrapper = |outer: &Node| {
        outer.is_any(&[Is::ExprStringLiteral, Is::Arguments, Is::Keyword])
            || (outer.is(Is::ExprTuple) && outer.is_in(Is::ExprSubscript))
    };
    let Some(outer) = string.ancestors().find(|outer| !is_a_wrapper(outer)) else { return false };
    let head = outer.first().map(last_name).unwrap_or_default();
    let is_first = || outer.descendants().find(|node| node.is(Is::StringLiteral)) == Some(string);
    match (outer.kind(), &*head) {
        (Some(Is::ExprCall), "cast" | "ForwardRef") => arguments(outer).next() == string.parent(),
        (Some(Is::ExprCall), "TypeVar") => !is_first(),
        (Some(Is::ExprSubscript), "Annotated") => is_first(),
        (Some(Is::ExprSubscript), name) => is_subscriptable(name) && name != "Literal",
        _ => false,
    }
}

/// The fields of an f-string, with those that are nested in a format.
fn fields<'a>(outer: Node<'a>, found: &mut Vec<Node<'a>>) {
    for field in outer.children().filter(|child| child.is(Is::InterpolatedElement)) {
        found.push(field);
        fields(field, found);
    }
}

impl<'a> Outliner<'a> {
    pub fn comment(&mut self, span: Span) {
        if directives::governs_its_statement(self.syntax.text(span.clone())) {
            let earlier = self.syntax.tokens.get(..self.syntax.token_index(span.start)).unwrap_or_default();
            let own =
                earlier.iter().rev().map(|token| token.kind()).take_while(|kind| *kind != Lexeme::Newline);
            // A formatter adds and drops strings and punctuation, and no words.
            let words =
                own.filter(|kind| is_code(*kind)).map(|kind| kind == Lexeme::Name || kind.is_keyword());
            let count = words.map(usize::from).reduce(|sum, one| sum + one);
            self.writer.mark(&format!("after {count:?} words of its statement"));
        } else if directives::governs_its_line(self.syntax.text(span.clone())) {
            let line_start = span.start - self.writer.line_before(span.start).len();
            let tokens = self.writer.current().map_or(&[][..], |item| &item.tokens);
            let written = tokens.iter().rev().filter(|token| token.start < token.end);
            let count = written.take_while(|token| token.end as usize > line_start).count();
            self.writer.mark(&format!("after {count} tokens of its line"));
        }
        self.writer.comment(span.clone());
        let hint = self.syntax.text(span.clone()).strip_prefix(b"# type:");
        if let Some(hint) = hint.filter(|hint| !hint.trim_ascii_start().starts_with(b"ignore")) {
            self.mention_words(span.end - hint.len()..span.end);
        }
    }

    pub fn string(&mut self, string: Node<'a>) {
        let holds_values = |outer: Node| {
            outer.is(Is::ExprCall)
                || outer.is(Is::ExprSubscript)
                    && outer.first().is_some_and(|head| matches!(&*last_name(head), "Literal" | "Annotated"))
        };
        let is_a_type =
            self.in_annotation && !string.ancestors().take_while(|outer| !outer.is_block()).any(holds_values);
        if is_a_type && matches!(string.bytes().first(), Some(b'"' | b'\'')) {
            self.quoted_annotation(string.span());
            return self.pass_over(string.span());
        }
        if names_a_type(string) {
            self.mention_words(string.span());
        }
        // Every byte outside the expressions is text, white space included.
        let (mut written, mut found) = (string.start(), Vec::new());
        fields(string, &mut found);
        for (field, expression) in found.into_iter().filter_map(|field| Some((field, field.first()?))) {
            self.text(written..expression.start());
            // `{x = }` prints its own source, and a template keeps it.
            let shows_itself =
                matches!(field.ast(), Some(Ast::InterpolatedElement(own)) if own.debug_text.is_some());
            if shows_itself || string.is(Is::TString) {
                self.writer.token(TokenKind::Leaf, expression.span());
                self.writer.seek(expression.start());
            }
            self.node(expression);
            written = expression.end();
        }
        self.text(written..string.end());
    }

    fn text(&mut self, span: Span) {
        self.writer.token(TokenKind::Text, span.clone());
        self.pass_over(span);
    }

    pub fn mention_words(&mut self, span: Span) {
        for (word, path) in qualified_words(self.syntax.source, span, ".") {
            if let Some(reference) = self.quoted_reference(word.start, path) {
                self.writer.mention(reference);
            }
        }
    }

    fn quoted_annotation(&mut self, span: Span) {
        let (mut written, is_literal) = (span.start, self.syntax.text(span.clone()).contains_str("Literal"));
        for (word, path) in qualified_words(self.syntax.source, span.clone(), ".") {
            match self.quoted_reference(word.start, path) {
                Some(reference) if is_literal => self.writer.mention(reference),
                Some(reference) => {
                    self.writer.leaf(written..word.start);
                    written = word.end;
                    self.writer.reference(reference, word);
                }
                None => {}
            }
        }
        self.writer.leaf(written..span.end);
    }
}
