//! Says of each name in an item whether it is a local, a member of a value or a reference, and in which namespace.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::grammar::{COMMENTS, TYPES, chain, field, kind, parts, supertypes, type_path};
use super::handling::{creation_of, depth, handling, runs_with_its_class};
use super::scopes::{Local, Scopes};
use crate::prover::front::syntax::Node;
use crate::prover::front::walker::{child, enclosing, texts};
use crate::prover::front::writer::Writer;
use crate::prover::model::{Handling, Mention, Namespace, Reference, Span, Timing, TokenKind};
use crate::prover::project::java::lexer::{code, dotted};

pub const KEYWORDS: &str = "abstract assert boolean break byte case catch char class continue default do double else \
    enum extends false final finally float for if implements import instanceof int interface long native new null \
    package private protected public return short static strictfp super switch synchronized this throw throws \
    transient true try var void volatile when while yield _";

/// Writes the names of one item.
pub struct Names<'w, 'a> {
    pub writer: &'w mut Writer,
    pub scopes: &'w Scopes<'a>,
    pub item: Node<'a>,
    /// The reference that each call starts with, by where the call ends.
    pub callees: &'w mut FxHashMap<usize, u32>,
}

/// The namespace of a qualified name's last word, by where it stands. `None` if it is no use of a name in scope.
fn namespace_of(name: Node, parent: Node) -> Option<Namespace> {
    let is_first = || parts(parent).next() == Some(name);
    let is_before =
        |keyword: &str| parent.children().any(|part| part.is(keyword) && part.start() > name.start());
    match parent.kind() {
        kind::annotation | kind::marker_annotation | kind::record_pattern => Some(Namespace::Type),
        kind::labeled_statement | kind::break_statement | kind::continue_statement => Some(Namespace::Label),
        kind::scoped_type_identifier => is_first().then_some(Namespace::Type),
        _ if name.is(kind::type_identifier) || name.is(kind::scoped_type_identifier) => {
            let made = if parent.is(kind::generic_type) { parent.parent()? } else { parent };
            (!made.is(kind::object_creation_expression) || child(made, ".").is_none())
                .then_some(Namespace::Type)
        }
        kind::method_reference => {
            is_first().then(|| if is_before("new") { Namespace::Type } else { Namespace::Any })
        }
        kind::field_access | kind::method_invocation if name.role() == field::object => {
            Some(if is_before("this") || is_before("super") { Namespace::Type } else { Namespace::Any })
        }
        kind::scoped_identifier => is_first().then_some(Namespace::Type),
        _ if matches!(name.role(), field::name | field::field | field::key) => None,
        _ if name.role() == field::of_type
            || matches!(parent.kind(), kind::uses_module_directive | kind::provides_module_directive) =>
        {
            Some(Namespace::Type)
        }
        _ => Some(Namespace::Value),
    }
}

/// The namespaces in which the first word of a qualified name is sought, in order.
pub fn namespaces_of_first(length: usize, last: Namespace) -> &'static [Namespace] {
    match (length, last) {
        (_, Namespace::Type) => &[Namespace::Type],
        (1, Namespace::Value) => &[Namespace::Value],
        (1, Namespace::Method) => &[Namespace::Method],
        (1, Namespace::Label) => &[Namespace::Label],
        _ => &[Namespace::Value, Namespace::Type],
    }
}

impl<'a> Names<'_, 'a> {
    fn local(&self, names: &[Node], last: Namespace) -> Option<(Local, Namespace)> {
        let first = names.first()?;
        let find =
            |namespace: &Namespace| self.scopes.find(self.writer, &first.text(), *namespace, first.start());
        namespaces_of_first(names.len(), last)
            .iter()
            .find_map(|namespace| Some((find(namespace)?, *namespace)))
    }

    fn reference(&self, names: &[Node], namespace: Namespace, at: Node) -> Reference {
        let is_in_a_header = TYPES.contains(&self.item.kind());
        let is_a_supertype =
            is_in_a_header && supertypes(self.item).into_iter().any(|named| type_path(named) == names);
        let is_a_component =
            || self.item.field(field::parameters).is_some_and(|components| components.contains(at));
        let value = if at.is(kind::method_reference) {
            Some(at)
        } else {
            at.parent().filter(|outer| outer.is(kind::method_reference))
        };
        let handling = match namespace {
            _ if is_a_supertype => Handling::Extended,
            Namespace::Type if creation_of(at).is_some() => Handling::Called,
            Namespace::Method if at.is(kind::method_invocation) => Handling::Called,
            Namespace::Type if value.is_none() => Handling::Inspected,
            _ => handling(value.unwrap_or(at), |call| self.callees.get(&call.end()).copied()),
        };
        let depth = if is_in_a_header { 0 } else { depth(at, self.item) };
        // To name a type does not initialise it.
        let is_evaluated = namespace != Namespace::Type || handling != Handling::Inspected;
        let is_loaded = is_a_supertype || (depth == 0 && is_evaluated && runs_with_its_class(self.item));
        Reference {
            path: texts(names),
            namespace,
            offset: names.first().unwrap_or(&at).start(),
            timing: if is_loaded { Timing::Load } else { Timing::Call },
            handling,
            depth,
            sees_members: !is_in_a_header || is_a_component(),
            ..Reference::default()
        }
    }

    /// An enum's constant calls a constructor without naming it.
    pub fn mention_own_enum(&mut self) {
        let Some(name) = enclosing(self.item, &TYPES).and_then(|class| class.field(field::name)) else {
            return;
        };
        self.record_callee(self.item);
        let reference = self.reference(&[name], Namespace::Type, self.item);
        let offset = self.item.start();
        self.writer.mention(Reference {
            handling: Handling::Called,
            timing: Timing::Load,
            offset,
            ..reference
        });
    }

    fn record_callee(&mut self, call: Node) {
        let index = self.writer.current().map_or(0, |item| item.references.len());
        self.callees.insert(call.end(), index as u32);
    }

    /// Whether no reference stands for the class that a `new` makes.
    pub fn makes_an_unnamed_class(&self, creation: Node) -> bool {
        let of_type = creation.field(field::of_type);
        let plain = of_type
            .map(|made| if made.is(kind::generic_type) { parts(made).next().unwrap_or(made) } else { made });
        child(creation, ".").is_some()
            || plain.and_then(chain).is_none_or(|names| self.local(&names, Namespace::Type).is_some())
    }

    /// Writes a name that is a local, with a reference to whatever else it could be.
    fn write_local(&mut self, name: Node, (local, namespace): (Local, Namespace)) {
        self.writer.token(TokenKind::Local(local.id), name.span());
        if namespace != Namespace::Label && (local.is_doubtful || local.may_be_hidden) {
            let reference = self.reference(&[name], namespace, name);
            self.writer.mention(Reference { may_be_local: !local.is_doubtful, ..reference });
        }
    }

    fn write_reference(&mut self, reference: Reference, node: Node, span: Span) {
        if reference.handling == Handling::Called {
            self.record_callee(
                creation_of(node).filter(|_| reference.namespace == Namespace::Type).unwrap_or(node),
            );
        }
        self.writer.reference(reference, span.clone());
        let comments = node.descendants().take_while(|inner| inner.start() < span.end);
        comments
            .filter(|inner| COMMENTS.contains(&inner.kind()))
            .for_each(|comment| self.writer.comment(comment.span()));
    }

    /// Writes a simple or qualified name, unless it must be written piece by piece.
    pub fn name(&mut self, node: Node<'a>) -> bool {
        let Some(parent) = node.parent() else { return false };
        let Some(names) = chain(node) else {
            // As in `Outer<T>.Inner`.
            if node.is(kind::scoped_type_identifier) {
                let names = type_path(node);
                self.writer.mention(self.reference(&names, Namespace::Type, node));
            }
            return false;
        };
        if let Some(id) = self.scopes.declared_by(node).filter(|_| node.is_leaf()) {
            let namespace = self.writer.symbols[id].name.namespace;
            let may_be_hidden = namespace == Namespace::Method;
            self.write_local(node, (Local { id, is_doubtful: false, may_be_hidden }, namespace));
        } else if matches!(node.role(), field::module | field::modules)
            || (parent.is(kind::module_declaration) && node.role() == field::name)
            || (node.is(kind::type_identifier) && node.bytes() == b"var")
        {
            self.writer.leaf(node.span());
        } else if node.role() == field::package {
            let path = vec![texts(&names).join(".")];
            let reference =
                Reference { mention: Mention::Required, path, offset: node.start(), ..Reference::default() };
            self.write_reference(reference, node, node.span());
        } else if let Some(namespace) = namespace_of(node, parent) {
            match self.local(&names, namespace) {
                Some(local) if node.is_leaf() => self.write_local(node, local),
                Some(_) => return false,
                None if namespace == Namespace::Label => self.writer.leaf(node.span()),
                None => {
                    let is_a_case = parent.is(kind::switch_label) && node.is_leaf();
                    let mention = if is_a_case { Mention::Pattern } else { Mention::Name };
                    let reference = Reference { mention, ..self.reference(&names, namespace, node) };
                    self.write_reference(reference, node, node.span());
                }
            }
        } else if let Some(local) = self.called_local(node, parent) {
            self.write_local(node, local);
        } else {
            let is_a_member = node.is(kind::type_identifier)
                || matches!(
                    parent.kind(),
                    kind::field_access | kind::method_invocation | kind::method_reference
                );
            self.writer.token(if is_a_member { TokenKind::Member } else { TokenKind::Leaf }, node.span());
        }
        true
    }

    fn called_local(&self, name: Node, call: Node) -> Option<(Local, Namespace)> {
        let is_bare = call.is(kind::method_invocation) && call.field(field::object).is_none();
        self.local(&[name], Namespace::Method).filter(|_| is_bare)
    }

    /// `f(x)`, `a.b.f(x)` and `a.B::f` each start with one reference. Writes it, and returns where it ends.
    pub fn method(&mut self, node: Node<'a>) -> Option<usize> {
        let (qualifier, name) = match node.kind() {
            kind::method_invocation => (node.field(field::object), node.field(field::name)?),
            _ => (parts(node).next(), parts(node).nth(1).filter(|name| name.is(kind::identifier))?),
        };
        let names = [qualifier.map_or(Some(Vec::new()), chain)?, vec![name]].concat();
        let is_plain = !node.children().any(|part| part.is(kind::type_arguments) || part.is("super"));
        if !is_plain || self.local(&names, Namespace::Method).is_some() {
            return None;
        }
        self.writer.open(node.kind());
        let reference = self.reference(&names, Namespace::Method, node);
        self.write_reference(reference, node, node.start()..name.end());
        Some(name.end())
    }

    /// Records a use of a method or constructor by its name alone, since the type that has it may be unknown.
    pub fn mention_member(&mut self, node: Node<'a>) {
        let last = |of_type: Node<'a>| type_path(of_type).last().copied();
        let superclass = |class: Node<'a>| parts(child(class, kind::superclass)?).next().and_then(last);
        let calls_another = |constructor: Node| {
            constructor
                .field(field::body)
                .is_some_and(|body| child(body, kind::explicit_constructor_invocation).is_some())
        };
        let counted = node.field(field::arguments).map(|list| parts(list).count());
        let (name, count) = match node.kind() {
            kind::method_invocation => (node.field(field::name), counted),
            kind::object_creation_expression => (node.field(field::of_type).and_then(last), counted),
            kind::method_reference if child(node, "new").is_some() => (
                parts(node)
                    .next()
                    .and_then(|made| chain(made).map_or(last(made), |names| names.last().copied())),
                None,
            ),
            kind::method_reference => (parts(node).last(), None),
            kind::explicit_constructor_invocation => (enclosing(node, &TYPES).and_then(superclass), counted),
            // Each of these calls `super()` without saying so.
            kind::constructor_declaration if !calls_another(node) => {
                (enclosing(node, &TYPES).and_then(superclass), Some(0))
            }
            kind::class_declaration => {
                let has_one = node
                    .field(field::body)
                    .is_some_and(|body| child(body, kind::constructor_declaration).is_some());
                (superclass(node).filter(|_| !has_one), Some(0))
            }
            _ => return,
        };
        if let Some(name) = name {
            self.writer.mention(called(name.text().into_owned(), count, node.start()));
        }
    }
}

fn called(word: String, count: Option<usize>, offset: usize) -> Reference {
    let handling = Handling::Inspected;
    Reference { mention: Mention::Called(count), path: vec![word], offset, handling, ..Reference::default() }
}

/// Writes the open item as bytes that must not change. Any word in them may be a name.
pub fn write_unparsed(writer: &mut Writer, span: Span) {
    let source = Arc::clone(&writer.source);
    writer.leaf(span.clone());
    writer.current().into_iter().for_each(|item| item.is_unparsed = true);
    let mut lexemes = code(source.get(span.clone()).unwrap_or_default());
    let (mut is_made, mut is_selected) = (false, false);
    while let Some(first) = lexemes.peek().copied() {
        let is_keyword = KEYWORDS.split_whitespace().any(|keyword| first.is(keyword));
        if is_keyword || first.word().is_none() {
            (is_made, is_selected) =
                (first.is("new") || first.is("@") || first.is("case"), first.is(".") || first.is(":"));
            lexemes.next();
            continue;
        }
        let (mut path, offset) = (dotted(&mut lexemes), span.start + first.start);
        path.retain(|word| !KEYWORDS.split_whitespace().any(|keyword| keyword == word));
        let is_called = lexemes.peek().is_some_and(|next| next.is("("));
        let namespace = if is_called && !is_made { Namespace::Method } else { Namespace::Any };
        let members = path.iter().skip(usize::from(!is_selected && !is_called));
        members.for_each(|word| writer.mention(called(word.clone(), None, offset)));
        writer.mention(Reference { path, namespace, offset, sees_members: true, ..Reference::default() });
        (is_made, is_selected) = (false, false);
    }
}
