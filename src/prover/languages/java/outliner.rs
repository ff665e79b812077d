//! Divides a Java file into types, their members, and imports.
//!
//! A method's name ends in `()`, since a field may have the same name. A reference to a supertype
//! is the only kind with the timing of a load.

use std::sync::Arc;

use super::{GRAMMAR, field, kind};
use crate::prover::languages::walker::{Kinds, Locals, Unit, Walker, child, enclosing, fields, texts};
use crate::prover::outline::{
    Activity, Form, Import, Item, Outline, Reference, Role, Timing, TokenKind, Visibility,
};
use crate::prover::syntax::Node;
use crate::prover::writer::Writer;

/// From the narrowest. The empty one is no keyword.
const ACCESS: [&str; 4] = ["private", "", "protected", "public"];
const TYPES: [&str; 5] = [
    kind::class_declaration,
    kind::interface_declaration,
    kind::enum_declaration,
    kind::record_declaration,
    kind::annotation_type_declaration,
];
const BLOCKS: [&str; 5] = [
    kind::block,
    kind::constructor_body,
    kind::for_statement,
    kind::switch_block,
    kind::try_with_resources_statement,
];

struct Outliner {
    writer: Writer,
    locals: Locals,
    /// The modifiers of the item's own declaration, and whether `static` is implied for it.
    own_modifiers: Option<(usize, bool)>,
}

pub fn outline(source: &Arc<[u8]>) -> Result<Outline, String> {
    let syntax = GRAMMAR.parse(source)?;
    let mut outliner =
        Outliner { writer: Writer::new(Arc::clone(source)), locals: Locals::default(), own_modifiers: None };
    outliner.body(syntax.root().children());
    Ok(outliner.writer.finish())
}

fn chain(node: Node) -> Option<Vec<Node>> {
    match node.kind() {
        kind::identifier | kind::type_identifier => Some(vec![node]),
        kind::field_access | kind::scoped_identifier | kind::scoped_type_identifier
            if Outliner::parts(node).count() == 2 =>
        {
            Some([chain(Outliner::parts(node).next()?)?, chain(Outliner::parts(node).last()?)?].concat())
        }
        _ => None,
    }
}

fn has_modifier(declaration: Node, keyword: &str) -> bool {
    child(declaration, kind::modifiers).is_some_and(|modifiers| child(modifiers, keyword).is_some())
}

/// What a member declares inside itself, and the type parameters around it.
fn locals_of(member: Node) -> Locals {
    let mut locals = Locals::default();
    let outer = member
        .ancestors()
        .flat_map(Node::children)
        .filter(|part| part.role() == "type_parameters")
        .flat_map(Node::children);
    let is_type = TYPES.contains(&member.kind());
    let own =
        member.children().filter(|part| !is_type || part.role() != field::body).flat_map(Node::descendants);
    for node in own.chain(outer) {
        let named = || node.field(field::name).into_iter().collect();
        let rest_of_block = || enclosing(node, &BLOCKS).map(|block| node.start()..block.end());
        let (names, scope): (Vec<Node>, _) = match node.kind() {
            kind::type_parameter => (
                child(node, kind::type_identifier).into_iter().collect(),
                node.ancestors().nth(1).map(Node::span),
            ),
            kind::formal_parameter => (named(), node.ancestors().nth(1).map(Node::span)),
            kind::spread_parameter => (
                child(node, kind::variable_declarator)
                    .and_then(|part| part.field(field::name))
                    .into_iter()
                    .collect(),
                node.ancestors().nth(1).map(Node::span),
            ),
            kind::catch_formal_parameter => (named(), enclosing(node, &[kind::catch_clause]).map(Node::span)),
            kind::enhanced_for_statement => (named(), node.field(field::body).map(Node::span)),
            kind::resource | kind::instanceof_expression | kind::class_declaration => {
                (named(), rest_of_block())
            }
            kind::local_variable_declaration => (
                fields(node, field::declarator).filter_map(|part| part.field(field::name)).collect(),
                rest_of_block(),
            ),
            kind::lambda_expression => {
                let parameters = node
                    .field(field::parameters)
                    .filter(|list| list.is(kind::identifier) || list.is(kind::inferred_parameters));
                (
                    parameters
                        .into_iter()
                        .flat_map(Node::descendants)
                        .filter(|name| name.is(kind::identifier))
                        .collect(),
                    Some(node.span()),
                )
            }
            _ => continue,
        };
        scope.inspect(|scope| names.iter().for_each(|name| locals.declare(*name, scope.clone())));
    }
    locals
}

/// The last name of each parameter's type, and a comma after each.
fn signature_of(declaration: Node) -> String {
    let of_type = |parameter: Node| {
        let parts = Outliner::parts(parameter)
            .find(|part| !part.is(kind::modifiers))
            .into_iter()
            .flat_map(Node::descendants);
        let name = parts.filter(|part| part.is_leaf() && part.text().starts_with(char::is_alphabetic)).last();
        format!("{},", name.map(Node::text).unwrap_or_default())
    };
    declaration.field(field::parameters).into_iter().flat_map(Outliner::parts).map(of_type).collect()
}

fn describe(declaration: Node) -> Item {
    let in_interface =
        declaration.ancestors().nth(1).is_some_and(|outer| outer.is(kind::interface_declaration));
    let is_static = has_modifier(declaration, "static");
    let name = declaration.field(field::name).map(Node::text).unwrap_or_default();
    let item = |stands_alone: bool, label: &'static str, name: String| Item {
        role: if stands_alone { Role::Standalone } else { Role::Definition },
        label,
        binds: vec![name],
        ..Item::default()
    };
    match declaration.kind() {
        kind if TYPES.contains(&kind) => {
            let is_inner = kind == kind::class_declaration
                && !is_static
                && !in_interface
                && declaration.ancestors().nth(1).is_some();
            let has_supertypes = declaration.children().any(|part| {
                matches!(part.kind(), kind::superclass | kind::super_interfaces | kind::extends_interfaces)
            });
            let has_annotation = child(declaration, kind::modifiers)
                .is_some_and(|modifiers| modifiers.children().any(|part| part.is_named()));
            Item {
                is_plain_container: kind == kind::class_declaration && !has_supertypes && !has_annotation,
                ..item(!is_inner, "type", name.into_owned())
            }
        }
        // It would lock another class.
        kind::method_declaration => item(
            is_static
                && !has_modifier(declaration, "synchronized")
                && !has_modifier(declaration, "native")
                && name != "main",
            "method",
            format!("{name}()"),
        ),
        kind::constructor_declaration | kind::compact_constructor_declaration => {
            Item { role: Role::Definition, label: "constructor", ..Item::default() }
        }
        kind::field_declaration | kind::constant_declaration => {
            let binds = texts(
                &fields(declaration, field::declarator)
                    .filter_map(|part| part.field(field::name))
                    .collect::<Vec<_>>(),
            );
            let calls = declaration.descendants().any(|part| {
                matches!(part.kind(), kind::method_invocation | kind::object_creation_expression)
            });
            let is_constant = in_interface
                || (is_static
                    && has_modifier(declaration, "final")
                    && !calls
                    && fields(declaration, field::declarator).all(|part| part.field(field::value).is_some()));
            // Any other field is set when its class is, in order, so it stays there.
            let role = if is_constant && !binds.iter().any(|name| name == "serialVersionUID") {
                Role::Standalone
            } else {
                Role::Field
            };
            Item {
                role,
                label: "field",
                binds,
                is_variable: !is_constant,
                activity: if calls { Activity::Computes } else { Activity::Inert },
                ..Item::default()
            }
        }
        kind::enum_constant => Item {
            role: Role::Field,
            label: "enum constant",
            binds: vec![name.into_owned()],
            ..Item::default()
        },
        kind::static_initializer | kind::block => {
            Item { role: Role::Field, label: "initialiser", activity: Activity::Computes, ..Item::default() }
        }
        _ => Item {
            role: Role::Field,
            label: "declaration",
            is_pinned: declaration.ancestors().nth(1).is_none(),
            ..Item::default()
        },
    }
}

impl<'a> Walker<'a> for Outliner {
    const KINDS: Kinds = Kinds {
        comments: &[kind::line_comment, kind::block_comment],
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
        let parent = node.parent().unwrap_or(node);
        match node.kind() {
            kind::modifiers if self.own_modifiers.is_some_and(|(start, _)| start == node.start()) => {
                let is_omitted = |this: &Self, part: Node| {
                    ACCESS.contains(&part.kind())
                        || (part.is("static") && this.own_modifiers.is_some_and(|(_, implied)| implied))
                };
                node.children().for_each(|part| {
                    if is_omitted(self, part) { self.writer.skip(part.span()) } else { self.node(part) }
                });
            }
            kind::method_invocation => return self.call(node),
            kind::identifier if !is_a_use(node, parent) => {
                let is_member = matches!(
                    parent.kind(),
                    kind::field_access | kind::method_invocation | kind::method_reference
                );
                self.writer.token(if is_member { TokenKind::Member } else { TokenKind::Leaf }, node.span());
            }
            _ => {
                let Some(names) = chain(node).filter(|names| !self.locals.has(names[0])) else {
                    return false;
                };
                let mut path = texts(&names);
                let referred = Self::parts(parent).last().filter(|name| {
                    parent.is(kind::method_reference) && *name != node && name.is(kind::identifier)
                });
                let supertypes = enclosing(
                    node,
                    &[
                        kind::superclass,
                        kind::super_interfaces,
                        kind::extends_interfaces,
                        kind::type_arguments,
                        kind::class_body,
                    ],
                );
                let is_supertype = supertypes
                    .is_some_and(|list| !matches!(list.kind(), kind::type_arguments | kind::class_body));
                self.qualified(
                    node,
                    Reference {
                        path: path.clone(),
                        timing: if is_supertype { Timing::Load } else { Timing::Call },
                        sees_members: !is_supertype,
                        ..Reference::default()
                    },
                );
                if let Some(name) = referred {
                    path.push(format!("{}()", name.text()));
                    self.writer.mention(Reference {
                        path,
                        offset: node.start(),
                        sees_members: true,
                        ..Reference::default()
                    });
                }
            }
        }
        true
    }

    fn unit(&mut self, unit: Unit<'a>) {
        let node = unit.node;
        let dotted =
            || Self::parts(node).filter_map(chain).map(|names| texts(&names).join(".")).collect::<String>();
        match node.kind() {
            kind::package_declaration
                if !node.has_error()
                    && !node
                        .children()
                        .any(|part| matches!(part.kind(), kind::annotation | kind::marker_annotation)) =>
            {
                self.imports(
                    &unit,
                    vec![Import {
                        form: Form::Identity,
                        source: format!("package {}", dotted()),
                        ..Import::default()
                    }],
                );
            }
            kind::import_declaration if !node.has_error() => {
                let (source, is_glob) = (dotted(), child(node, kind::asterisk).is_some());
                let name = if is_glob {
                    String::new()
                } else {
                    source.rsplit('.').next().unwrap_or_default().to_owned()
                };
                let member = child(node, "static").map(Node::text).unwrap_or_default().into_owned();
                self.imports(
                    &unit,
                    vec![Import {
                        form: if is_glob { Form::Glob } else { Form::Named },
                        name,
                        source,
                        member,
                        is_hoisted: true,
                        ..Import::default()
                    }],
                );
            }
            _ => self.member(&unit),
        }
    }
}

fn is_a_use(name: Node, parent: Node) -> bool {
    match parent.kind() {
        kind::annotation | kind::marker_annotation => true,
        kind::labeled_statement | kind::break_statement | kind::continue_statement => false,
        kind::method_reference => Outliner::parts(parent).next() == Some(name),
        kind::element_value_pair => name.role() != field::key,
        _ => !matches!(name.role(), field::name | field::field),
    }
}

impl<'a> Outliner {
    /// `f(x)` and `a.b.f(x)` both start with one reference.
    fn call(&mut self, call: Node<'a>) -> bool {
        let Some(name) = call.field(field::name) else { return false };
        let Some(qualifiers) = call.field(field::object).map_or(Some(Vec::new()), chain) else {
            return false;
        };
        let is_plain = !call.children().any(|part| {
            part.start() < name.start()
                && (part.is(kind::type_arguments) || part.is("super") || Self::is_comment(part))
        });
        if !is_plain || qualifiers.first().is_some_and(|first| self.locals.has(*first)) {
            return false;
        }
        let path = texts(&qualifiers).into_iter().chain([format!("{}()", name.text())]).collect();
        self.writer.open(call.kind());
        self.writer.reference(
            Reference { path, offset: call.start(), sees_members: true, ..Reference::default() },
            call.start()..name.end(),
        );
        let qualifier_comments = call
            .field(field::object)
            .into_iter()
            .flat_map(Node::descendants)
            .filter(|part| Self::is_comment(*part));
        qualifier_comments
            .chain(call.children().filter(|part| part.start() >= name.end()))
            .for_each(|part| self.node(part));
        self.writer.close();
        true
    }

    fn member(&mut self, unit: &Unit<'a>) {
        let node = unit.node;
        let mut item = describe(node);
        let in_interface = node.ancestors().nth(1).is_some_and(|outer| {
            matches!(outer.kind(), kind::interface_declaration | kind::annotation_type_declaration)
        });
        let is_open = in_interface || node.is(kind::enum_constant);
        let rank = ACCESS.iter().position(|keyword| has_modifier(node, keyword)).unwrap_or(if is_open {
            3
        } else {
            1
        });
        let name = node.field(field::name).map_or(item.binds.concat(), |name| name.text().into_owned());
        let text = if rank == 1 { "package-private" } else { ACCESS[rank] }.to_owned();
        item.visibilities.push(Visibility { name, rank: rank as u8, text, offset: node.start() });
        item.signature = signature_of(node);
        let is_a_free_type = item.label == "type" && item.role == Role::Standalone;
        (self.locals, self.own_modifiers) = (
            locals_of(node),
            child(node, kind::modifiers).map(|modifiers| (modifiers.start(), is_a_free_type)),
        );
        let body = node.field(field::body).filter(|_| TYPES.contains(&node.kind()));
        self.item(unit, item, |this| {
            this.writer.mark(node.kind());
            node.children().filter(|part| Some(*part) != body).for_each(|part| this.node(part));
            if node.is(kind::enum_constant) && this.writer.source.get(node.end()) == Some(&b',') {
                this.writer.skip(node.end()..node.end() + 1);
            }
            if let Some(body) = body {
                this.writer.leaf(body.start()..body.start() + 1);
                this.body(body.children().flat_map(|part| {
                    if part.is(kind::enum_body_declarations) { part.children().collect() } else { vec![part] }
                }));
            }
        });
    }
}
