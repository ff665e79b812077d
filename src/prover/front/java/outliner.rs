//! Divides a Java file into types, their members, and imports.
//!
//! A method's name ends in `()`, since a field may have the same name. A reference to a supertype
//! is the only kind with the timing of a load.

use std::sync::Arc;

use super::members::{describe, has_modifier, locals_of, signature_of};
use super::{GRAMMAR, field, kind};
use crate::prover::front::syntax::Node;
use crate::prover::front::walker::{Kinds, Locals, Unit, Walker, child, enclosing, texts};
use crate::prover::front::writer::Writer;
use crate::prover::model::{
    Access, Form, Import, Item, Kind, Outline, Reference, Role, Timing, TokenKind, Visibility,
};

/// Starts the path of a use of some value's member: its name, and how many arguments it gets.
pub const MEMBER: &str = "<member>";
/// From the narrowest. The empty one is no keyword.
const ACCESS: [&str; 4] = ["private", "", "protected", "public"];
pub const TYPES: [&str; 5] = [
    kind::class_declaration,
    kind::interface_declaration,
    kind::enum_declaration,
    kind::record_declaration,
    kind::annotation_type_declaration,
];
pub struct Outliner {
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
    outliner.writer.finish()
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

/// The `C` of `a.b.C<D>`.
fn last_type(of_type: Node) -> Option<Node> {
    of_type
        .descendants()
        .take_while(|part| !part.is(kind::type_arguments))
        .filter(|part| part.is(kind::type_identifier))
        .last()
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
        self.mention_member(node);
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
            kind::method_reference => return self.method_reference(node),
            kind::identifier if !is_a_use(node, parent) => {
                let is_member = matches!(
                    parent.kind(),
                    kind::field_access | kind::method_invocation | kind::method_reference
                );
                self.writer.token(if is_member { TokenKind::Member } else { TokenKind::Leaf }, node.span());
            }
            _ => {
                let Some(names) = chain(node).filter(|names| !self.is_local(names[0])) else {
                    return false;
                };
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
                let owner = enclosing(
                    node,
                    &[kind::field_declaration, kind::block, kind::lambda_expression, kind::class_body],
                );
                let is_initialiser = owner.is_some_and(|owner| owner.is(kind::field_declaration));
                let timing = if is_supertype || is_initialiser { Timing::Load } else { Timing::Call };
                self.qualified(
                    node,
                    Reference {
                        path: texts(&names),
                        timing,
                        sees_members: !is_supertype,
                        ..Reference::default()
                    },
                );
            }
        }
        true
    }

    fn unit(&mut self, unit: Unit<'a>) {
        let node = unit.node;
        let has_a_type =
            self.writer.position().is_none() && self.writer.items.iter().any(|item| item.kind == Kind::Type);
        let is_late = has_a_type || (node.is(kind::package_declaration) && !self.writer.imports.is_empty());
        if is_late && matches!(node.kind(), kind::package_declaration | kind::import_declaration) {
            self.writer.fault(node.start(), "a package line or an import out of place");
        }
        let dotted =
            || Self::parts(node).filter_map(chain).map(|names| texts(&names).join(".")).collect::<String>();
        match node.kind() {
            kind::package_declaration if !node.has_error() => {
                let annotations: Vec<Node> =
                    Self::parts(node).filter(|part| chain(*part).is_none()).collect();
                let mut unit = unit.clone();
                if let Some(last) = annotations.last() {
                    let written = [std::mem::take(&mut unit.leading), annotations.clone()].concat();
                    let span = written[0].start()..last.end();
                    self.writer.begin(Item {
                        kind: Kind::PackageAnnotation,
                        span,
                        is_pinned: true,
                        ..Item::default()
                    });
                    written.into_iter().for_each(|part| self.node(part));
                    self.writer.end();
                }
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
    /// A variable does not hide a type, and by convention only types start with a capital.
    fn is_local(&self, name: Node) -> bool {
        self.locals.has(name) && !(name.is(kind::type_identifier) && self.variables_hide(name))
    }

    fn variables_hide(&self, name: Node) -> bool {
        let is_a_type = |other: Node| {
            matches!(other.kind(), kind::type_parameter | kind::class_declaration)
                && other.children().any(|part| part.bytes() == name.bytes())
        };
        name.text().len() > 2
            && !name.ancestors().last().is_some_and(|root| root.descendants().any(is_a_type))
    }

    fn mention_member(&mut self, node: Node) {
        let name = match node.kind() {
            kind::method_invocation => node.field(field::name),
            kind::object_creation_expression => node.field(field::of_type).and_then(last_type),
            kind::method_reference if child(node, "new").is_some() => Self::parts(node).next(),
            kind::method_reference => Self::parts(node).last(),
            kind::explicit_constructor_invocation => {
                enclosing(node, &TYPES).and_then(|class| child(class, kind::superclass)).and_then(last_type)
            }
            _ => None,
        };
        let Some(name) = name else { return };
        let arity = node.field(field::arguments).map(|list| Self::parts(list).count().to_string());
        let path = [MEMBER.to_owned(), name.text().into_owned()].into_iter().chain(arity).collect();
        self.writer.mention(Reference { path, offset: node.start(), ..Reference::default() });
    }

    /// `a.B::f` is one reference.
    fn method_reference(&mut self, node: Node<'a>) -> bool {
        let [owner, name] = Self::parts(node).collect::<Vec<_>>()[..] else { return false };
        let Some(qualifiers) =
            chain(owner).filter(|names| !self.locals.has(names[0]) && name.is(kind::identifier))
        else {
            return false;
        };
        let path = texts(&qualifiers).into_iter().chain([format!("{}()", name.text())]).collect();
        self.writer.mark(node.kind());
        self.qualified(node, Reference { path, sees_members: true, ..Reference::default() });
        true
    }

    fn check_modifiers(&mut self, declaration: Node) {
        let keywords = child(declaration, kind::modifiers).into_iter().flat_map(Node::children);
        let is_top_level = declaration.ancestors().nth(1).is_none();
        if keywords.filter(|keyword| ACCESS.contains(&keyword.kind())).count() > 1
            || (is_top_level
                && ["static", "private", "protected"]
                    .iter()
                    .any(|keyword| has_modifier(declaration, keyword)))
        {
            self.writer.fault(declaration.start(), "a modifier that is not allowed there");
        }
    }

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
        // In an anonymous class, the name may be its supertype's.
        let anonymous = enclosing(call, &[kind::class_body])
            .and_then(Node::parent)
            .filter(|outer| outer.is(kind::object_creation_expression));
        if let Some(supertype) = anonymous.and_then(|outer| outer.field(field::of_type)).and_then(last_type) {
            let path = vec![supertype.text().into_owned(), format!("{}()", name.text())];
            self.writer.mention(Reference {
                path,
                offset: call.start(),
                sees_members: true,
                ..Reference::default()
            });
        }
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
        self.check_modifiers(node);
        let in_interface = node.ancestors().nth(1).is_some_and(|outer| {
            matches!(outer.kind(), kind::interface_declaration | kind::annotation_type_declaration)
        });
        let is_open = in_interface || node.is(kind::enum_constant);
        let rank = ACCESS.iter().position(|keyword| has_modifier(node, keyword)).unwrap_or(if is_open {
            3
        } else {
            1
        });
        let name = node.field(field::name).map_or(item.word().to_owned(), |name| name.text().into_owned());
        let text = match rank {
            1 => "package-private",
            _ if !has_modifier(node, ACCESS[rank]) => "public without saying so",
            _ => ACCESS[rank],
        }
        .to_owned();
        item.visibilities.push(Visibility {
            name: name.into(),
            is_inline: false,
            access: [Access::Private, Access::Package, Access::Protected, Access::Public][rank],
            text,
            offset: node.start(),
        });
        item.signature = signature_of(node);
        let is_a_free_type = item.kind == Kind::Type && item.role == Role::Standalone;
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
