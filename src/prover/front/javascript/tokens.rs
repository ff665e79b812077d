//! The JavaScript nodes that need more than their tokens: names, templates, JSX and brackets.

use std::sync::Arc;

use bstr::ByteSlice;

use super::linkage::specifier_of;
use super::locals::FUNCTIONS;
use super::outliner::Outliner;
use super::{field, kind};
use crate::prover::front::syntax::Node;
use crate::prover::front::walker::{Walker, child, texts, unquoted};
use crate::prover::model::{Reference, Span, Timing, TokenKind};

/// Starts the path of a reference to a module by its specifier.
pub const SPECIFIER: &str = "<module>";
/// The same for `import()`, and for a module that a test replaces.
pub const DYNAMIC: &str = "<import>";
pub const MOCKED: &str = "<mock>";
/// Stands for whatever JSX is compiled to call.
pub const JSX: &str = "<jsx>";
const LOADERS: [&str; 7] =
    ["require", "import", "require.resolve", "jest.mock", "vi.mock", "jest.requireActual", "vi.importActual"];

/// The names of `a.b.c`.
fn chain(node: Node) -> Option<Vec<Node>> {
    match node.kind() {
        kind::identifier | kind::type_identifier => Some(vec![node]),
        kind::member_expression | kind::nested_identifier | kind::nested_type_identifier
            if child(node, ".").is_some() =>
        {
            Some([chain(Outliner::parts(node).next()?)?, vec![Outliner::parts(node).last()?]].concat())
        }
        _ => None,
    }
}

fn timing(name: Node) -> Timing {
    let is_a_type = |node: Node| node.kind().contains("type_") || node.is(kind::interface_declaration);
    let is_eager = |node: Node| matches!(node.kind(), kind::decorator | kind::computed_property_name);
    let is_deferred = |node: Node| {
        FUNCTIONS.contains(&node.kind())
            || (node.kind().ends_with("field_definition") && child(node, "static").is_none())
    };
    match name.ancestors().find(|outer| is_deferred(*outer) || is_eager(*outer)) {
        _ if is_a_type(name) || name.ancestors().any(is_a_type) => Timing::Never,
        Some(outer) if !is_eager(outer) || outer.ancestors().skip(1).any(is_deferred) => Timing::Call,
        _ => Timing::Load,
    }
}

fn is_assigned(node: Node) -> bool {
    let Some(parent) = node.parent() else { return false };
    match parent.kind() {
        kind::update_expression => true,
        kind::assignment_expression | kind::augmented_assignment_expression | kind::for_in_statement => {
            node.role() == field::left
        }
        kind::assignment_pattern | kind::object_assignment_pattern => {
            node.role() == field::left && is_assigned(parent)
        }
        kind::array_pattern
        | kind::object_pattern
        | kind::pair_pattern
        | kind::rest_pattern
        | kind::parenthesized_expression
        | kind::non_null_expression
        | kind::as_expression => is_assigned(parent),
        _ => false,
    }
}

/// A line break beside these words ends a statement, and the grammars do not always agree.
fn is_beside_a_meaningful_break(source: &[u8], word: Node) -> bool {
    let has_a_break = |gap: &mut dyn Iterator<Item = &u8>| {
        gap.filter(|byte| !matches!(byte, b' ' | b'\t'))
            .take(1)
            .any(|byte| matches!(byte, b'\n' | b'\r' | b'/'))
    };
    match word.bytes() {
        b"return" | b"throw" | b"yield" | b"break" | b"continue" | b"async" | b"let" | b"using" | b"type"
        | b"declare" | b"abstract" | b"namespace" | b"module" | b"interface"
            if !word.is_named() =>
        {
            has_a_break(&mut source[word.end()..].iter())
        }
        b"++" | b"--" | b"!" | b"=>" | b"as" | b"satisfies"
            if word.parent().is_some_and(|outer| outer.start() < word.start()) && !word.is_named() =>
        {
            has_a_break(&mut source[..word.start()].iter().rev())
        }
        _ => false,
    }
}

/// Prettier wraps these in brackets when they span lines. The tree shows whether that mattered.
fn are_brackets_free(brackets: Node) -> bool {
    let is_a_whole_value = brackets.parent().is_some_and(|parent| {
        parent.is(kind::return_statement)
            || (parent.is(kind::arrow_function) && brackets.role() == field::body)
            || brackets.role() == field::value
    });
    let mut parts = Outliner::parts(brackets);
    parts.next().is_some_and(|inner| {
        !inner.is(kind::sequence_expression) && (is_a_whole_value || inner.kind().starts_with("jsx_"))
    }) && parts.next().is_none()
}

impl<'a> Outliner {
    pub fn expression(&mut self, node: Node<'a>) -> bool {
        let parent = node.parent().unwrap_or(node);
        if node.is_leaf() && is_beside_a_meaningful_break(&self.writer.source, node) {
            self.writer.mark("line break");
        }
        match node.kind() {
            kind::string | kind::template_string
                if parent.is(kind::import_statement)
                    || parent.is(kind::module)
                    || parent.parent().and_then(|call| specifier_of(call, &LOADERS)) == Some(node) =>
            {
                self.specifier(node)
            }
            // With a specifier that is computed, it depends on where it is.
            "import" if node.is_named() && specifier_of(parent, &LOADERS).is_none() => {
                self.writer.leaf(node.span());
                self.writer.mention(Reference {
                    path: vec!["import.meta".to_owned()],
                    offset: node.start(),
                    ..Reference::default()
                });
            }
            // Prettier adds these when a type spans lines.
            "|" if parent.is(kind::union_type) && parent.start() == node.start() => {
                self.writer.skip(node.span())
            }
            kind::union_type if Self::parts(node).count() == 1 => self.children(node),
            ";" | "," if parent.is(kind::object_type) => self.writer.skip(node.span()),
            kind::jsx_self_closing_element => {
                self.writer.mention(Reference {
                    path: vec![JSX.to_owned()],
                    offset: node.start(),
                    ..Reference::default()
                });
                return false;
            }
            kind::identifier
                if node.role() == field::function && specifier_of(parent, &LOADERS).is_some() =>
            {
                self.writer.leaf(node.span())
            }
            kind::meta_property => self
                .qualified(node, Reference { path: vec![node.text().into_owned()], ..Reference::default() }),
            kind::template_string => self.template(node),
            kind::jsx_element => self.jsx(node),
            kind::parenthesized_expression if are_brackets_free(node) => {
                node.children().for_each(|part| {
                    if part.is_named() { self.node(part) } else { self.writer.skip(part.span()) }
                });
            }
            kind::shorthand_property_identifier | kind::shorthand_property_identifier_pattern => {
                self.writer.leaf(node.span());
                self.reference_to(node, &[node])
                    .into_iter()
                    .for_each(|reference| self.writer.mention(reference));
            }
            _ => {
                let Some(names) = chain(node) else { return false };
                // A lower-case tag is an HTML element, and no variable.
                let is_a_tag = parent.kind().starts_with("jsx_")
                    && node.role() == field::name
                    && names.len() == 1
                    && node.text().starts_with(char::is_lowercase);
                match self.reference_to(node, &names).filter(|_| !is_a_tag && !parent.is(kind::jsx_attribute))
                {
                    Some(reference) => self.qualified(node, reference),
                    None => return false,
                }
            }
        }
        true
    }

    fn specifier(&mut self, string: Node<'a>) {
        let call = string.ancestors().nth(1).filter(|call| call.is(kind::call_expression));
        let callee = call.and_then(|call| call.field(field::function)).map(Node::text).unwrap_or_default();
        let to = |marker: &str, names: &[Node]| {
            let path =
                [marker.to_owned(), unquoted(string).into_owned()].into_iter().chain(texts(names)).collect();
            Reference { path, offset: string.start(), timing: timing(string), ..Reference::default() }
        };
        let marker = if callee == "import" { DYNAMIC } else { SPECIFIER };
        self.qualified(string, to(marker, &[]));
        if callee.ends_with(".mock") {
            self.writer.mention(to(MOCKED, &[]));
        }
        let taker = call
            .into_iter()
            .flat_map(Node::ancestors)
            .find(|outer| !matches!(outer.kind(), kind::await_expression | kind::parenthesized_expression));
        let pattern = taker
            .filter(|taker| taker.is(kind::variable_declarator))
            .and_then(|taker| taker.field(field::name))
            .filter(|pattern| pattern.is(kind::object_pattern));
        let keys =
            pattern.into_iter().flat_map(Self::parts).map(|entry| entry.field(field::key).unwrap_or(entry));
        let member = taker
            .filter(|taker| taker.is(kind::member_expression))
            .and_then(|taker| taker.field(field::property))
            .filter(|name| name.bytes() != b"then");
        keys.chain(member)
            .filter(|name| name.is_leaf())
            .for_each(|name| self.writer.mention(to(marker, &[name])));
    }

    fn reference_to(&mut self, node: Node, names: &[Node]) -> Option<Reference> {
        let first = names
            .first()
            .filter(|first| !self.locals.has(**first) && !self.own_names.contains(&first.start()))?;
        let is_write = is_assigned(node);
        if is_write && names.len() == 1 {
            self.writer.rebound.push(first.text().into_owned());
        }
        Some(Reference {
            path: texts(names),
            offset: node.start(),
            timing: timing(node),
            is_write,
            ..Reference::default()
        })
    }

    /// Every byte outside the substitutions is text, white space included.
    fn template(&mut self, template: Node<'a>) {
        let mut written = template.start();
        for substitution in template.children().filter(|part| part.is(kind::template_substitution)) {
            self.writer.token(TokenKind::Text, written..substitution.start());
            self.node(substitution);
            written = substitution.end();
        }
        self.writer.token(TokenKind::Text, written..template.end());
    }

    fn jsx(&mut self, element: Node<'a>) {
        self.writer.open(element.kind());
        self.writer.mention(Reference {
            path: vec![JSX.to_owned()],
            offset: element.start(),
            ..Reference::default()
        });
        let mut written = element.start();
        for part in element.children().filter(|part| {
            !matches!(part.kind(), kind::jsx_text | kind::html_character_reference | kind::comment)
        }) {
            self.jsx_text(written..part.start());
            // Prettier writes a space at a line's end in this way.
            if matches!(part.bytes(), b"{\" \"}" | b"{' '}") {
                self.writer.skip(part.span());
                self.writer.mark(" ");
            } else {
                self.node(part);
            }
            written = part.end();
        }
        self.writer.close();
    }

    /// JSX drops white space that has a line break in it at either end of a text, reads it as one
    /// space between words, and keeps any other.
    fn jsx_text(&mut self, span: Span) {
        let source = Arc::clone(&self.writer.source);
        let mut start = span.start;
        for run in source[span.clone()]
            .chunk_by(|one, other| one.is_ascii_whitespace() == other.is_ascii_whitespace())
        {
            let piece = start..start + run.len();
            start = piece.end;
            match (run[0].is_ascii_whitespace(), run.contains(&b'\n')) {
                (false, _) => self.writer.leaf(piece),
                (true, true) if piece.start == span.start || piece.end == span.end => {}
                (true, true) => self.writer.mark(" "),
                (true, false) => self.writer.mark(&run.to_str_lossy()),
            }
        }
    }
}
