//! Declares the locals of an item, each in its namespace and scope.
//!
//! The members of a local or anonymous class are locals too. What such a class inherits is known only to the
//! resolver, so its body gets a symbol `super` for each supertype, declared where that is named.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::grammar::{TYPES, declared_name, field, kind, members, parts, supertypes, type_path};
use super::patterns::{self, Reach};
use crate::prover::front::syntax::Node;
use crate::prover::front::walker::{child, fields};
use crate::prover::front::writer::Writer;
use crate::prover::model::{Kind, Name, Namespace, Origin, Span, SymbolId};

pub const SUPER: &str = "super";
/// Real local classes inherit from one or two others. It also ends a cycle.
const MOST_LOCAL_SUPERTYPES: usize = 16;

#[derive(Default)]
pub struct Scopes<'a> {
    /// A scope may be in pieces, each with a symbol that stands for the first.
    aliases: FxHashMap<SymbolId, SymbolId>,
    /// The pieces in which the name may mean something else.
    doubtful: FxHashSet<SymbolId>,
    classes: FxHashMap<SymbolId, Node<'a>>,
    by_offset: FxHashMap<(usize, Namespace), SymbolId>,
}

pub struct Local {
    pub id: SymbolId,
    pub is_doubtful: bool,
    /// A class inside its scope may inherit something that hides it, or that it overrides.
    pub may_be_hidden: bool,
}

/// The names that a member declares in its class.
fn member_names(member: Node<'_>) -> Vec<(Node<'_>, Namespace, Kind)> {
    let named =
        |namespace, kind| member.field(field::name).map(|name| (name, namespace, kind)).into_iter().collect();
    match member.kind() {
        kind::method_declaration => named(Namespace::Method, Kind::Method),
        kind::enum_constant => named(Namespace::Value, Kind::EnumConstant),
        kind::field_declaration | kind::constant_declaration => (fields(member, field::declarator))
            .filter_map(|declarator| Some((declarator.field(field::name)?, Namespace::Value, Kind::Field)))
            .collect(),
        declared if TYPES.contains(&declared) => named(Namespace::Type, Kind::Type),
        _ => Vec::new(),
    }
}

fn class_body(node: Node<'_>) -> Option<Node<'_>> {
    child(node, kind::class_body).or_else(|| node.field(field::body).filter(|_| TYPES.contains(&node.kind())))
}

impl<'a> Scopes<'a> {
    pub fn find(&self, writer: &Writer, word: &str, namespace: Namespace, offset: usize) -> Option<Local> {
        let piece = writer.local(word, namespace, offset)?;
        let start = |id: SymbolId| writer.scopes[writer.symbols[id].scope].start;
        let class = writer.local(SUPER, Namespace::Member, offset);
        Some(Local {
            id: self.aliases.get(&piece).copied().unwrap_or(piece),
            is_doubtful: self.doubtful.contains(&piece),
            may_be_hidden: class.is_some_and(|class| start(piece) <= start(class)),
        })
    }

    /// The local that this very name declares.
    pub fn declared_by(&self, name: Node) -> Option<SymbolId> {
        let namespaces = [Namespace::Value, Namespace::Type, Namespace::Method, Namespace::Label];
        namespaces.iter().find_map(|namespace| self.by_offset.get(&(name.start(), *namespace))).copied()
    }

    fn declare(
        &mut self,
        writer: &mut Writer,
        (name, namespace, kind): (Node, Namespace, Kind),
        scope: Span,
    ) -> SymbolId {
        let piece = writer.declare(Name::new(name.text(), namespace), kind, name.start(), scope);
        let first = *self.by_offset.entry((name.start(), namespace)).or_insert(piece);
        self.aliases.extend((first != piece).then_some((piece, first)));
        piece
    }

    /// The members of a named type are items, and declare their own.
    pub fn declare_within(&mut self, writer: &mut Writer, item: Node<'a>) {
        let is_a_type = TYPES.contains(&item.kind());
        if is_a_type {
            // The resolver finds a component as it finds any member.
            for name in item.field(field::parameters).into_iter().flat_map(parts).filter_map(declared_name) {
                self.declare(writer, (name, Namespace::Value, Kind::Field), name.span());
            }
        } else if let Some(body) = class_body(item) {
            self.declare_class(writer, item, body);
        }
        let inside = item.children().filter(|part| !is_a_type || part.role() != field::body);
        for node in inside.flat_map(Node::descendants).filter(|node| node.is_named() && !node.is_leaf()) {
            self.declare_at(writer, node);
            if let Some(body) = class_body(node) {
                self.declare_class(writer, node, body);
            }
        }
    }

    fn declare_at(&mut self, writer: &mut Writer, node: Node<'a>) -> Option<()> {
        let (parent, owner) = (node.parent()?, node.ancestors().nth(1)?);
        let variable = |name: Node<'a>| (name, Namespace::Value, Kind::Variable);
        let parameter = |name: Node<'a>| (name, Namespace::Value, Kind::Parameter);
        let body_of = |outer: Node| outer.field(field::body).map_or(node.span(), Node::span);
        let (declared, scope) = match node.kind() {
            kind::type_parameter => (
                (child(node, kind::type_identifier)?, Namespace::Type, Kind::TypeParameter),
                parent.start()..owner.end(),
            ),
            kind::formal_parameter | kind::spread_parameter if !owner.is(kind::record_declaration) => {
                (parameter(declared_name(node)?), body_of(owner))
            }
            kind::catch_formal_parameter => (parameter(declared_name(node)?), body_of(parent)),
            kind::enhanced_for_statement => (variable(node.field(field::name)?), body_of(node)),
            kind::resource => {
                let name = node.field(field::name)?;
                (variable(name), name.start()..body_of(owner).end)
            }
            kind::variable_declarator if parent.is(kind::local_variable_declaration) => {
                let is_a_case = owner.is(kind::switch_block_statement_group);
                let block = if is_a_case { owner.parent()? } else { owner };
                (variable(node.field(field::name)?), node.start()..block.end())
            }
            kind::labeled_statement => {
                ((child(node, kind::identifier)?, Namespace::Label, Kind::Label), node.span())
            }
            kind::lambda_expression => {
                let list = node.field(field::parameters)?;
                let names =
                    if list.is(kind::inferred_parameters) { parts(list).collect() } else { vec![list] };
                for name in names.into_iter().filter(|name| name.is(kind::identifier)) {
                    self.declare(writer, parameter(name), body_of(node));
                }
                return None;
            }
            declared if TYPES.contains(&declared) && self.declared_by(node.field(field::name)?).is_none() => {
                let name = (node.field(field::name)?, Namespace::Type, Kind::Type);
                let id = self.declare(writer, name, node.start()..parent.end());
                self.classes.insert(id, node);
                return None;
            }
            _ => {
                let name = patterns::variable(node)?;
                let Reach { certain, possible } = Reach::of(name);
                for scope in [name.span()].into_iter().chain(certain) {
                    self.declare(writer, variable(name), scope);
                }
                let piece = self.declare(writer, variable(name), possible?);
                self.doubtful.insert(piece);
                return None;
            }
        };
        self.declare(writer, declared, scope);
        None
    }

    /// Puts the members of a local class, and those of the local classes that it extends, in scope in its body.
    fn declare_class(&mut self, writer: &mut Writer, class: Node<'a>, body: Node) {
        let mut pending = vec![class];
        for _ in 0..MOST_LOCAL_SUPERTYPES {
            let Some(owner) = pending.pop() else { break };
            // No reference starts where the body does, so this one stands for `Object`.
            let mut named = vec![body.start()];
            for first in
                supertypes(owner).into_iter().filter_map(|of_type| type_path(of_type).first().copied())
            {
                let local = writer.local(&first.text(), Namespace::Type, first.start());
                match local.and_then(|id| self.classes.get(&id)) {
                    Some(supertype) => pending.push(*supertype),
                    None => named.push(first.start()),
                }
            }
            // The body of a constant extends its enum, which a named one mentions where it starts.
            let own_enum = owner.ancestors().find(|it| it.is(kind::enum_declaration));
            match own_enum.filter(|_| owner.is(kind::enum_constant)) {
                Some(local) if self.classes.values().contains(&local) => pending.push(local),
                Some(_) => named.push(owner.start()),
                None => {}
            }
            for offset in named {
                writer.declare(Name::new(SUPER, Namespace::Member), Kind::Class, offset, body.span());
            }
            for member in class_body(owner).into_iter().flat_map(members) {
                for declared in member_names(member) {
                    let id = self.declare(writer, declared, body.span());
                    self.classes.extend((declared.1 == Namespace::Type).then_some((id, member)));
                    // It may be private, and so not inherited.
                    self.doubtful.extend((owner != class).then_some(id));
                }
            }
        }
        for name in class.field(field::parameters).into_iter().flat_map(parts).filter_map(declared_name) {
            self.declare(writer, (name, Namespace::Value, Kind::Field), body.span());
            self.declare(writer, (name, Namespace::Method, Kind::Method), body.span());
        }
        for word in
            ["values", "valueOf", "name", "ordinal"].into_iter().filter(|_| class.is(kind::enum_declaration))
        {
            writer.declare(Name::new(word, Namespace::Method), Kind::Method, body.start(), body.span());
        }
    }
}

/// Where the name of a local stands.
pub fn offset_of(origin: Origin) -> Option<usize> {
    match origin {
        Origin::Local(offset) => Some(offset),
        _ => None,
    }
}
