//! Finds the references in Rust code, in macro arguments too.

use std::sync::Arc;

use super::outliner::Outliner;
use super::{field, kind};
use crate::prover::languages::walker::{Walker, enclosing, unquoted};
use crate::prover::outline::{Reference, TokenKind};
use crate::prover::syntax::Node;
use crate::prover::writer::qualified_words;

/// Starts the path of a reference to a file that a macro includes.
pub const INCLUDED: &str = "<file>";

fn is_segment(node: Node) -> bool {
    matches!(
        node.kind(),
        kind::identifier
            | kind::type_identifier
            | kind::this_crate
            | kind::this
            | kind::parent
            | kind::primitive_type
    ) || node.bytes() == b"$crate"
}

/// The segments of `a::b::c`, unless it has generic arguments on the way.
fn segments(node: Node) -> Option<Vec<Node>> {
    match node.kind() {
        kind::scoped_identifier | kind::scoped_type_identifier => {
            Some([segments(node.field(field::path)?)?, vec![node.field(field::name)?]].concat())
        }
        _ => is_segment(node).then(|| vec![node]),
    }
}

impl<'a> Outliner {
    fn reference_to(&self, names: &[Node], is_macro: bool) -> Option<Reference> {
        let first = *names.first()?;
        // A variable cannot start a path, but a type parameter can.
        let is_local = self.locals.has(first)
            && !is_macro
            && (names.len() == 1 || first.text().starts_with(char::is_uppercase));
        if is_local
            || matches!(first.bytes(), b"Self" | b"_")
            || (names.len() == 1 && matches!(first.kind(), kind::this | kind::primitive_type))
        {
            return None;
        }
        let mut path: Vec<String> = names
            .iter()
            .map(|name| name.text().trim_start_matches("r#").trim_start_matches('$').to_owned())
            .collect();
        let in_scope = self.local_imports.iter().filter(|(name, scope, _)| {
            scope.contains(&first.start()) && (name.is_empty() || *name == path[0])
        });
        let local_imports = in_scope.map(|(.., start)| *start).collect();
        path.last_mut().filter(|_| is_macro).into_iter().for_each(|last| last.push('!'));
        Some(Reference { path, offset: first.start(), local_imports, ..Reference::default() })
    }

    /// Writes a node that is or holds names, and returns whether it did.
    pub fn name(&mut self, node: Node<'a>) -> bool {
        let Some(parent) = node.parent() else { return false };
        match node.kind() {
            kind::token_tree | kind::token_repetition => self.token_tree(node),
            kind::string_literal => {
                self.mention_captures(node);
                return false;
            }
            kind::identifier | kind::type_identifier
                if node.role() == field::name && !parent.is("struct_expression") =>
            {
                let is_member = matches!(
                    parent.kind(),
                    kind::scoped_identifier
                        | kind::scoped_type_identifier
                        | kind::type_binding
                        | kind::associated_type
                        | kind::enum_variant
                );
                self.writer.token(if is_member { TokenKind::Member } else { TokenKind::Leaf }, node.span());
            }
            _ => {
                let Some(names) = segments(node) else { return false };
                let is_shorthand = parent.is(kind::shorthand_field_initializer);
                match self.reference_to(&names, node.role() == field::invoked || parent.is(kind::attribute)) {
                    Some(reference) if !is_shorthand => self.qualified(node, reference),
                    reference if is_shorthand => {
                        self.writer.token(TokenKind::Member, node.span());
                        reference.into_iter().for_each(|reference| self.writer.mention(reference));
                    }
                    _ => return false,
                }
            }
        }
        true
    }

    /// A macro's arguments are only tokens, so anything shaped like a path is taken for one.
    fn token_tree(&mut self, tree: Node<'a>) {
        let tokens: Vec<Node> = tree.children().collect();
        let in_attribute = enclosing(tree, &[kind::attribute]).is_some();
        let invoked =
            tree.parent().and_then(|call| call.field(field::invoked)).map(Node::text).unwrap_or_default();
        let before_tree = &self.writer.source[..tree.start()];
        let is_include = ["include!", "include_str!", "include_bytes!"]
            .iter()
            .any(|name| before_tree.ends_with(name.as_bytes()));
        // rustfmt adds a trailing comma to these, and they all ignore it.
        let ignores_commas = matches!(
            &*invoked,
            "vec" | "matches" | "assert" | "assert_eq" | "format" | "write" | "writeln" | "println"
        );
        let text = |index: usize| tokens.get(index).map_or(&b""[..], |token| token.bytes());
        let mut index = 0;
        while let Some(&token) = tokens.get(index) {
            let length = 1 + 2 * tokens[index + 1..]
                .chunks(2)
                .take_while(|pair| matches!(pair, [joint, name] if joint.is("::") && is_segment(*name)))
                .count();
            let names: Vec<Node> = tokens[index..index + length].iter().copied().step_by(2).collect();
            let (previous, next) = (text(index.wrapping_sub(1)), text(index + length));
            let is_member =
                matches!(previous, b"." | b"::" | b"'") || (length == 1 && matches!(next, b":" | b"="));
            let is_setting = in_attribute && length == 1 && !token.text().starts_with(char::is_uppercase);
            let reference = (is_segment(token) && !is_member && !is_setting)
                .then(|| self.reference_to(&names, next == b"!"))
                .flatten();
            match reference {
                Some(reference) => {
                    self.writer.reference(reference, token.start()..tokens[index + length - 1].end());
                    index += length - 1;
                }
                None if is_include && token.is(kind::string_literal) => {
                    let path = vec![INCLUDED.to_owned(), unquoted(token).into_owned()];
                    self.writer.reference(
                        Reference { path, offset: token.start(), ..Reference::default() },
                        token.span(),
                    );
                }
                None if token.is(",") && ignores_commas && index + 2 == tokens.len() => {
                    self.writer.skip(token.span())
                }
                None if is_segment(token) || token.is(kind::metavariable) => self.writer.token(
                    if is_member && (next != b"=" || previous == b".") {
                        TokenKind::Member
                    } else {
                        TokenKind::Leaf
                    },
                    token.span(),
                ),
                None => self.node(token),
            }
            index += 1;
        }
    }

    /// `format!("{LIMIT}")` and `#[serde(with = "a::b")]` use names from inside a string.
    fn mention_captures(&mut self, string: Node) {
        let source = Arc::clone(&self.writer.source);
        let in_serde = enclosing(string, &[kind::attribute]).is_some_and(|attribute| {
            let key = source[..string.start()].trim_ascii_end();
            attribute.bytes().starts_with(b"serde")
                && ["with =", "default =", "_if =", "from =", "into ="]
                    .iter()
                    .any(|end| key.ends_with(end.as_bytes()))
        });
        for (span, path) in qualified_words(&source, string.span(), "::") {
            let is_captured = source[span.start - 1] == b'{'
                && matches!(source[span.end], b'}' | b':')
                && path[0].starts_with(char::is_uppercase);
            if (is_captured || in_serde) && !self.locals.has_at(&path[0], span.start) {
                self.writer.mention(Reference { path, offset: span.start, ..Reference::default() });
            }
        }
    }
}
