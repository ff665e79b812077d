//! Finds the references in Rust code, in macro arguments too.

use std::sync::Arc;

use super::outliner::Outliner;
use super::{field, kind};
use crate::prover::front::syntax::Node;
use crate::prover::front::walker::{Walker, enclosing};
use crate::prover::model::{Reference, TokenKind};
use crate::prover::words::qualified_words;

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
        // In a module inside the item, `super` is the item's own.
        if path[0] == "super"
            && enclosing(first, &[kind::mod_item])
                .is_some_and(|inner| enclosing(inner, &[kind::block]).is_some())
        {
            path[0] = "self".to_owned();
        }
        let in_scope = self.local_imports.iter().filter(|(name, scope, _)| {
            scope.contains(&first.start()) && (name.is_empty() || *name == path[0])
        });
        let import_statements = in_scope.map(|(.., start)| *start).collect();
        path.last_mut().filter(|_| is_macro).into_iter().for_each(|last| last.push('!'));
        Some(Reference { path, offset: first.start(), import_statements, ..Reference::default() })
    }

    /// Writes a node that is or holds names, and returns whether it did.
    pub fn name(&mut self, node: Node<'a>) -> bool {
        let Some(parent) = node.parent() else { return false };
        match node.kind() {
            kind::token_tree | kind::token_repetition => self.token_tree(node),
            kind::integer_literal if parent.is(kind::field_expression) => {
                self.writer.token(TokenKind::Member, node.span())
            }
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
        let source = Arc::clone(&self.writer.source);
        let before_tree = &source[..tree.start()];
        let is_include = ["include!", "include_str!", "include_bytes!"]
            .iter()
            .any(|name| before_tree.ends_with(name.as_bytes()));
        // A path that is put together starts from this file's folder, unless Cargo supplies its start.
        if is_include && tree.bytes().contains(&b'!') && !tree.text().contains("env!") {
            self.writer.mention(Reference {
                path: vec![INCLUDED.to_owned(), ".".to_owned()],
                offset: tree.start(),
                ..Reference::default()
            });
        }
        // rustfmt adds a trailing comma to these, and they all ignore it.
        let ignores_commas = before_tree.ends_with(b"#[derive")
            || matches!(
                &*invoked,
                "vec"
                    | "matches"
                    | "assert"
                    | "assert_eq"
                    | "format"
                    | "write"
                    | "writeln"
                    | "println"
                    | "eprintln"
                    | "panic"
                    | "assert_ne"
                    | "bail"
                    | "anyhow"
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
            let is_member = matches!(previous, b"." | b"::" | b"'")
                || (length == 1
                    && matches!(next, b":" | b"=")
                    && !token.text().starts_with(char::is_uppercase));
            let is_built_in = before_tree.ends_with(b"derive")
                && length == 1
                && matches!(token.bytes(), b"Debug" | b"Hash");
            let is_an_attribute =
                previous == b"," && before_tree.ends_with(b"cfg_attr") && is_segment(token) && !is_member;
            let is_setting = is_built_in
                || in_attribute
                    && !is_an_attribute
                    && length == 1
                    && previous != b"="
                    && !token.text().starts_with(char::is_uppercase);
            let reference = (is_segment(token) && !is_member && !is_setting)
                .then(|| self.reference_to(&names, next == b"!" || is_an_attribute))
                .flatten();
            match reference {
                Some(reference) => {
                    if token.bytes() == b"$crate" || invoked == "stringify" {
                        self.writer.mark(&if invoked == "stringify" {
                            reference.path.join("::")
                        } else {
                            token.text().into_owned()
                        });
                    }
                    self.writer.reference(reference, token.start()..tokens[index + length - 1].end());
                    index += length - 1;
                }
                None if is_include
                    && matches!(token.kind(), kind::string_literal | kind::raw_string_literal) =>
                {
                    let path = vec![
                        INCLUDED.to_owned(),
                        token.text().split('"').nth(1).unwrap_or_default().to_owned(),
                    ];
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
            let key = source[..string.start()]
                .trim_ascii_end()
                .strip_suffix(b"=")
                .unwrap_or_default()
                .trim_ascii_end();
            attribute.text().contains("serde")
                && ["with", "default", "_if", "from", "into"].iter().any(|end| key.ends_with(end.as_bytes()))
        });
        let is_an_argument = |name: &str| {
            name.starts_with(char::is_lowercase)
                && string.parent().is_some_and(|tree| {
                    tree.text().contains(&format!("{name} ="))
                        || enclosing(tree, &[kind::attribute]).is_some()
                })
        };
        for (span, path) in qualified_words(&source, string.span(), "::") {
            let is_named = source[span.start - 1] == b'{'
                && source[span.start - 2] != b'{'
                && matches!(source[span.end], b'}' | b':');
            let is_captured = (is_named || source[span.end] == b'$')
                && string.parent().is_some_and(|tree| tree.is(kind::token_tree))
                && !is_an_argument(&path[0])
                && path[0] != "self";
            if (is_captured || in_serde) && !self.locals.has_at(&path[0], span.start) {
                self.writer.mention(Reference { path, offset: span.start, ..Reference::default() });
            }
        }
    }
}
