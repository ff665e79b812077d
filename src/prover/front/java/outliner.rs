//! Divides a Java file into types, their members, and imports.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::grammar::{COMMENTS, GRAMMAR, TYPES, chain, field, kind, members, parts};
use super::handling::{changes_a_value, depth, runs_with_its_class};
use super::items::{ACCESS, describe, has_a_wrong_modifier};
use super::links::write_doc_comment;
use super::recovery::{blanked, check_escapes, is_balanced, spoiled_blocks};
use super::scopes::Scopes;
use super::tokens::{Names, write_unparsed};
use crate::prover::front::syntax::Node;
use crate::prover::front::walker::{Kinds, Unit, Walker, child, texts};
use crate::prover::front::writer::Writer;
use crate::prover::model::facts::JavaFact;
use crate::prover::model::{
    Copying, Form, Handling, Import, Item, Kind, Mention, Namespace, Outline, Reference, Role, Span, Timing,
};

struct Outliner<'a> {
    writer: Writer,
    scopes: Scopes<'a>,
    /// The declaration that is being written.
    item: Node<'a>,
    /// Whether it would be static without saying so.
    is_free_type: bool,
    has_a_type: bool,
    /// What was hidden from the grammar, in order.
    spoiled: Vec<Span>,
    callees: FxHashMap<usize, u32>,
}

pub fn outline(source: Arc<[u8]>) -> Result<Outline, String> {
    check_escapes(&source)?;
    let syntax = GRAMMAR.parse(&source)?;
    let spoiled = if syntax.root().has_error() { spoiled_blocks(&source)? } else { Vec::new() };
    if spoiled.is_empty() {
        return write(&source, syntax.root(), spoiled);
    }
    write(&source, GRAMMAR.parse(&blanked(&source, &spoiled))?.root(), spoiled)
}

fn write(source: &Arc<[u8]>, root: Node, spoiled: Vec<Span>) -> Result<Outline, String> {
    let (writer, (scopes, callees)) = (Writer::new(Arc::clone(source)), Default::default());
    let mut outliner =
        Outliner { writer, scopes, item: root, is_free_type: false, has_a_type: false, spoiled, callees };
    outliner.body(root.children());
    outliner.writer.finish()
}

impl<'a> Walker<'a> for Outliner<'a> {
    const KINDS: Kinds = Kinds {
        comments: COMMENTS,
        strings: &[kind::string_literal],
        verbatim: &[kind::character_literal],
        members: &[],
        comma_lists: &[kind::array_initializer],
        separator: ".",
    };

    fn writer(&mut self) -> &mut Writer {
        &mut self.writer
    }

    fn is_prefix(&self, node: Node) -> bool {
        node.is(kind::block_comment) && node.bytes().starts_with(b"/**") && !self.writer.imports.is_empty()
    }

    fn special(&mut self, node: Node<'a>) -> bool {
        self.names().mention_member(node);
        let is_a_local =
            |name: Node| self.writer.local(&name.text(), Namespace::Value, name.start()).is_some();
        if changes_a_value(node, self.item, is_a_local) {
            self.writer.current().into_iter().for_each(|item| item.assigns_through_locals = true);
        }
        match node.kind() {
            kind::block_comment => write_doc_comment(&mut self.writer, node),
            // Each class has a logger of its own name.
            kind::class_literal
                if self.writer.current().is_some_and(|item| item.copying == Copying::PerFile) =>
            {
                let own = Reference {
                    mention: Mention::OwnPlace,
                    path: vec!["class".to_owned()],
                    offset: node.start(),
                    timing: Timing::Never,
                    handling: Handling::Inspected,
                    ..Reference::default()
                };
                self.writer.reference(own, node.span());
                true
            }
            kind::modifiers if node.parent() == Some(self.item) => {
                for part in node.children() {
                    let is_omitted = ACCESS.iter().any(|(keyword, _)| part.is(keyword))
                        || (part.is("static") && self.is_free_type);
                    if is_omitted { self.writer.skip(part.span()) } else { self.node(part) }
                }
                true
            }
            kind::method_invocation | kind::method_reference => {
                let Some(end) = self.names().method(node) else {
                    // Whoever gets a method of a value may call it.
                    let name = node.field(field::name).or_else(|| parts(node).nth(1));
                    if child(node, "new").is_none() {
                        self.blind_call(
                            name,
                            depth(node, self.item).saturating_add(node.is(kind::method_reference).into()),
                        );
                    }
                    return false;
                };
                node.children().filter(|part| part.start() >= end).for_each(|part| self.node(part));
                self.writer.close();
                true
            }
            kind::object_creation_expression if self.names().makes_an_unnamed_class(node) => {
                self.blind_call(None, depth(node, self.item));
                false
            }
            _ => self.names().name(node),
        }
    }

    fn unit(&mut self, unit: Unit<'a>) {
        let node = unit.node;
        let is_late =
            self.has_a_type || (node.is(kind::package_declaration) && !self.writer.imports.is_empty());
        if is_late && matches!(node.kind(), kind::package_declaration | kind::import_declaration) {
            self.writer.fault(node.start(), JavaFact::MisplacedHeader);
        }
        let source =
            || parts(node).filter_map(chain).map(|names| texts(&names).join(".")).collect::<String>();
        match node.kind() {
            _ if self.is_spoiled(node) => self.member(&unit),
            kind::package_declaration => {
                let unit = self.package_annotations(unit);
                let source = format!("package {}", source());
                self.imports(&unit, vec![Import { form: Form::Identity, source, ..Import::default() }]);
            }
            kind::import_declaration => {
                let source = source();
                let (form, name) = match child(node, kind::asterisk) {
                    Some(_) => (Form::Glob, String::new()),
                    None => (Form::Named, source.rsplit('.').next().unwrap_or_default().to_owned()),
                };
                // A static import takes a member, and any other a whole type.
                let member = child(node, "static").map(Node::text).unwrap_or_default().into_owned();
                self.imports(
                    &unit,
                    vec![Import { form, name, source, member, is_hoisted: true, ..Import::default() }],
                );
            }
            _ => self.member(&unit),
        }
    }
}

impl<'a> Outliner<'a> {
    fn names(&mut self) -> Names<'_, 'a> {
        Names { writer: &mut self.writer, scopes: &self.scopes, item: self.item, callees: &mut self.callees }
    }

    /// Returns what is left of the package line.
    fn package_annotations(&mut self, mut unit: Unit<'a>) -> Unit<'a> {
        let Some(last) = parts(unit.node).filter(|part| chain(*part).is_none()).last() else { return unit };
        let span = unit.span().start..last.end();
        self.item = unit.node;
        self.writer.begin(Item { kind: Kind::PackageAnnotation, span, is_pinned: true, ..Item::default() });
        let annotations = unit.node.children().take_while(|part| part.start() < last.end());
        std::mem::take(&mut unit.leading).into_iter().chain(annotations).for_each(|part| self.node(part));
        self.writer.end();
        unit
    }

    fn is_spoiled(&self, node: Node) -> bool {
        let next = self.spoiled.get(self.spoiled.partition_point(|span| span.start < node.start()));
        node.has_error() || next.is_some_and(|span| span.start < node.end())
    }

    /// Whether each error in a type is inside one of its members, and cannot have shifted where that ends.
    fn is_recoverable(&self, class: Node, body: Node) -> bool {
        let is_sound = |part: Node| {
            !part.has_error()
                || (part.is_named() && describe(part).kind != Kind::Declaration && is_balanced(part.bytes()))
        };
        !class.children().any(|part| part != body && self.is_spoiled(part))
            && members(body).all(is_sound)
            && (!body.has_error() || members(body).any(Node::has_error))
    }

    fn member(&mut self, unit: &Unit<'a>) {
        let (node, item) = (unit.node, describe(unit.node));
        if has_a_wrong_modifier(node) {
            self.writer.fault(node.start(), JavaFact::Modifier);
        }
        if item.kind == Kind::Type {
            self.check_type_name(node, item.word());
            self.has_a_type = true;
        }
        (self.item, self.is_free_type) = (node, item.kind == Kind::Type && item.role == Role::Standalone);
        let body = node.field(field::body).filter(|_| TYPES.contains(&node.kind()));
        self.writer.begin(Item { span: unit.span(), ..item });
        unit.leading.iter().for_each(|comment| self.node(*comment));
        if self.is_spoiled(node) && !body.is_some_and(|body| self.is_recoverable(node, body)) {
            write_unparsed(&mut self.writer, node.span());
            let (timing, depth) =
                if runs_with_its_class(node) { (Timing::Load, 0) } else { (Timing::Call, 1) };
            self.may_do_anything(timing, depth);
        } else {
            self.callees = FxHashMap::default();
            if node.is(kind::enum_constant) {
                self.names().mention_own_enum();
            }
            self.scopes.declare_within(&mut self.writer, node);
            self.writer.mark(node.kind());
            self.names().mention_member(node);
            node.children().filter(|part| Some(*part) != body).for_each(|part| self.node(part));
            if let Some(body) = body {
                self.writer.leaf(body.start()..body.start() + 1);
                self.body(members(body));
                self.writer.leaf(body.end() - 1..body.end());
            }
        }
        if node.is(kind::enum_constant) {
            self.skip_separators(node.end());
        }
        unit.trailing.inspect(|comment| self.node(*comment));
        self.writer.end();
    }

    /// What follows an enum's constant depends on what comes next, and the grammar checks it.
    fn skip_separators(&mut self, mut end: usize) {
        for separator in [b",", b";"] {
            let rest = self.writer.text(end..self.writer.source.len()).trim_ascii_start();
            if rest.starts_with(separator) {
                end = self.writer.source.len() - rest.len() + 1;
                self.writer.skip(end - 1..end);
            }
        }
    }

    /// One named like a type around it does not compile, and one named like a type parameter hides that.
    fn check_type_name(&mut self, node: Node, word: &str) {
        let is_namesake = |outer: Node| outer.field(field::name).is_some_and(|name| name.text() == word);
        let is_taken = node.ancestors().filter(|outer| TYPES.contains(&outer.kind())).any(is_namesake);
        if is_taken || self.writer.local(word, Namespace::Type, node.start()).is_some() {
            self.writer.fault(node.start(), JavaFact::NestedNamesake(word.to_owned()));
        }
    }
}
