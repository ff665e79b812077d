//! Divides a Rust file into items and imports.
//!
//! Each member of an inherent `impl` is an item that starts with the tokens of the `impl`'s own head, so that
//! re-opening the block elsewhere changes nothing. An inline module is only a name around its items, so that
//! it can become a file.

use ra_ap_parser::{SyntaxKind as K, T};

use super::outliner::Outliner;
use super::units::{Unit, is_whole};
use super::visibility::{bound_name, owner_of, public};
use crate::prover::front::rust::attributes::Attribute;
use crate::prover::front::rust::includes::is_include;
use crate::prover::front::rust::summary::MOST_MODULES;
use crate::prover::front::rust::syntax::Node;
use crate::prover::model::facts::RustFact;
use crate::prover::model::{Fact, Item, Kind, Name, Namespace, Role, Span};

/// The block of an `impl` or a module, if all that is around its members parses.
fn members_of(node: Node) -> Option<Node> {
    let list = node.children().find(|child| matches!(child.kind(), K::ITEM_LIST | K::ASSOC_ITEM_LIST))?;
    let is_closed = list.children().last().is_some_and(|last| last.is(T!['}']));
    (is_closed && node.children().all(|part| part == list || !part.has_error())).then_some(list)
}

fn kind_of(node: Node, is_a_member: bool) -> Kind {
    match node.kind() {
        K::FN if is_a_member => Kind::Method,
        K::FN => Kind::Function,
        K::STRUCT | K::ENUM | K::UNION | K::TYPE_ALIAS => Kind::Type,
        K::CONST | K::STATIC => Kind::Constant,
        K::TRAIT => Kind::Trait,
        K::IMPL => Kind::Impl,
        K::MACRO_RULES | K::MACRO_DEF => Kind::Macro,
        K::MACRO_CALL => Kind::MacroCall,
        K::EXTERN_CRATE => Kind::Alias,
        _ => Kind::Item,
    }
}

impl Outliner<'_> {
    /// Writes declarations, and the comments in `span`.
    pub fn body<'n>(&mut self, nodes: impl Iterator<Item = Node<'n>>, span: Span) {
        self.each_unit(nodes, span, |this, unit| this.declaration(unit));
    }

    pub fn each_unit<'n>(
        &mut self,
        nodes: impl Iterator<Item = Node<'n>>,
        span: Span,
        mut write: impl FnMut(&mut Self, &Unit),
    ) {
        let (mut nodes, mut fragment) = (nodes.peekable(), None);
        while let Some(node) = nodes.next() {
            let start = *fragment.get_or_insert(node.start());
            if is_whole(node) || nodes.peek().is_none() {
                let unit = self.unit(node, start, nodes.peek().map_or(span.end, |next| next.start()));
                write(self, &unit);
                fragment = None;
            }
        }
        self.lone_comments(span.end, false);
    }

    pub fn declaration(&mut self, unit: &Unit) {
        let node = unit.node;
        let is_sound = is_whole(node) && !unit.follows_an_error();
        let members = members_of(node).filter(|_| is_sound);
        let is_parsed = is_sound && !node.has_error();
        let is_plain_import =
            || is_parsed && !node.tokens().iter().any(|token| is_include(token.text) && node.is(K::ATTR));
        match (node.kind(), members) {
            (K::USE, _) if is_parsed => self.use_declaration(unit),
            (K::ATTR, _) if is_plain_import() && self.wrappers.is_empty() && self.impl_head.is_none() => {
                self.directive(unit)
            }
            (K::MODULE, None) if is_parsed => self.module_declaration(unit, None),
            (K::MODULE, Some(list)) if self.module.split("::").count() < MOST_MODULES => {
                self.inline_module(unit, list)
            }
            (K::IMPL, Some(list)) if self.impl_head.is_none() && self.can_be_reopened(node, list) => {
                self.inherent_impl(unit, list);
            }
            (K::MACRO_CALL, _) if is_parsed && self.impl_head.is_none() && self.items_in_macro(unit) => {}
            _ => self.definition(unit, is_parsed),
        }
    }

    fn members(&mut self, unit: &Unit, list: Node) {
        let inside = list.start() + 1..list.end().saturating_sub(1);
        self.body(list.children().filter(|child| inside.contains(&child.start())), inside.clone());
        self.skip(inside.end..list.end());
        self.comment_item(unit.span.end, false);
    }

    fn inline_module(&mut self, unit: &Unit, list: Node) {
        self.module_declaration(unit, Some(list));
        let name = unit.node.name().unwrap_or_default();
        let inner = if self.module.is_empty() { name.to_owned() } else { format!("{}::{name}", self.module) };
        let outer = std::mem::replace(&mut self.module, inner);
        self.members(unit, list);
        self.module = outer;
    }

    /// A macro may treat the block as a whole, and an inner attribute is about all of it.
    fn can_be_reopened(&self, block: Node, list: Node) -> bool {
        let is_inert = |tokens: &Vec<_>| {
            Attribute(tokens)
                .metas()
                .iter()
                .all(|meta| matches!(meta.name, "cfg" | "allow" | "expect" | "doc"))
        };
        block.child(T![for]).is_none()
            && self.wrappers.is_empty()
            && list.parts().next().is_some()
            && list.child(K::ATTR).is_none()
            && self.attributes(block).iter().all(is_inert)
    }

    fn inherent_impl(&mut self, unit: &Unit, list: Node) {
        self.comment_item(unit.code.start, false);
        let conditions = self.cfgs(unit.node);
        self.writer.begin(Item { span: unit.code.start..list.start(), conditions, ..Item::default() });
        self.conditioned = Some(unit.node.start());
        self.declare_in(unit.node);
        unit.node.children().filter(|part| *part != list).for_each(|part| self.node(part));
        self.end();
        self.impl_head = Some((self.writer.take_last(), owner_of(unit.node).unwrap_or_default().to_owned()));
        self.skip(list.start()..list.start() + 1);
        self.members(unit, list);
        self.impl_head = None;
    }

    pub fn cfgs(&self, node: Node) -> Vec<Fact> {
        self.attributes(node).iter().flat_map(|tokens| Attribute(tokens).cfgs()).map(Fact::from).collect()
    }

    /// The macro that a function of a proc-macro crate defines.
    fn procedural_macro(&self, node: Node) -> Option<Name> {
        let name = |tokens: &Vec<_>| {
            let metas = Attribute(tokens).metas();
            let meta = metas.iter().find(|meta| meta.name.starts_with("proc_macro"))?;
            let word = meta.arguments.first().map(|derived| derived.word()).or(node.name())?;
            Some(Name::new(word, Namespace::Macro))
        };
        self.attributes(node).iter().find_map(name)
    }

    /// An item with what is around it. One that `is_opaque` may declare what cannot be seen, and so stays
    /// in its module. For a macro call the resolver decides that, since it knows the macro.
    pub fn blank_item(&self, kind: Kind, span: Span, is_opaque: bool) -> Item {
        let mut item = self.impl_head.as_ref().map(|(head, _)| head.clone()).unwrap_or_default();
        item.conditions.extend(self.wrappers.iter().cloned());
        let is_pinned = is_opaque && (kind != Kind::MacroCall || self.impl_head.is_some());
        item.conditions.extend(is_pinned.then(|| RustFact::Module(self.module.clone()).into()));
        let module = self.module.clone();
        Item { role: Role::Definition, kind, span, module, is_hoisted: true, is_pinned, ..item }
    }

    fn definition(&mut self, unit: &Unit, is_parsed: bool) {
        let (node, owner) = (unit.node, self.impl_head.as_ref().map(|(_, owner)| owner.clone()));
        let kind = kind_of(node, owner.is_some());
        let mut binds: Vec<Name> = match node.kind() {
            K::EXTERN_BLOCK => node.parts().flat_map(Node::parts).filter_map(bound_name).collect(),
            K::MACRO_CALL => self.declared_in_call(node),
            _ => bound_name(node).into_iter().chain(self.procedural_macro(node)).collect(),
        };
        binds.iter_mut().for_each(|name| name.owner.clone_from(&owner));
        let is_opaque = match kind {
            Kind::MacroCall => binds.is_empty() || !self.only_declares(node),
            Kind::Item => binds.is_empty() || !is_parsed,
            _ => kind == Kind::Alias || unit.follows_an_error(),
        };
        let mut item = Item { binds, ..self.blank_item(kind, unit.span.clone(), is_opaque) };
        item.conditions.extend(self.cfgs(node));
        let has =
            |name: &str| self.attributes(node).iter().any(|tokens| Attribute(tokens).find(name).is_some());
        item.conditions
            .extend((kind == Kind::Alias && has("macro_use")).then_some(RustFact::MacroUse.into()));
        let exported = bound_name(node).filter(|_| kind == Kind::Macro && has("macro_export"));

        (self.local_imports, self.inner_constants) = Default::default();
        self.conditioned = self.wrappers.is_empty().then(|| node.start());
        self.writer.begin(item);
        exported.into_iter().for_each(|name| self.writer.visibility(public(name, node.start())));
        if is_parsed {
            self.node(node);
        } else {
            self.record_visibility(node);
            self.write_comments(unit.code.start);
            self.writer.unparsed(unit.code.clone(), "::");
            self.take_comments(unit.code.end);
        }
        self.doubt_unused_bindings();
        self.end();
    }
}
