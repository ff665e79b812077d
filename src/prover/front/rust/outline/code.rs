//! Writes the syntax inside an item, without what rustfmt adds or drops when it reflows a line.

use ra_ap_parser::{SyntaxKind as K, T, TopEntryPoint};
use rustc_hash::FxHashSet;

use super::item_macros::called;
use super::outliner::Outliner;
use super::units::Unit;
use super::visibility::is_recorded;
use crate::prover::front::rust::library;
use crate::prover::front::rust::optional::{ignores_a_last_comma, wrapped};
use crate::prover::front::rust::syntax::Node;
use crate::prover::model::{Mention, Namespace, Origin, Reference, TokenKind};

/// The name in `name = value`.
fn argument_name(argument: Node) -> Option<Node> {
    let name = argument.parts().next().filter(|name| name.is(K::PATH_EXPR) && name.tokens().len() == 1);
    name.filter(|_| argument.is(K::BIN_EXPR) && argument.child(T![=]).is_some())
}

impl Outliner<'_> {
    pub fn node(&mut self, node: Node) {
        let parent = node.parent().unwrap_or(node);
        match node.kind() {
            _ if node.span().is_empty() => {}
            K::STRING | K::BYTE_STRING | K::C_STRING => self.token(TokenKind::Text, node.span()),
            _ if node.is_token() => self.token(TokenKind::Leaf, node.span()),
            K::ATTR => self.attribute(node),
            K::TOKEN_TREE => self.arguments(parent, node),
            K::PATH => self.path(node),
            K::NAME => self.name(parent, node),
            K::NAME_REF => self.name_reference(parent, node),
            K::LIFETIME => node.tokens().iter().for_each(|token| self.lifetime(*token)),
            K::VISIBILITY if is_recorded(parent) => self.skip(node.span()),
            K::VISIBILITY => self.leaves(node.tokens()),
            K::USE if self.uses_a_local(node) => self.token_tree(&self.lexed.glued(node.tokens()), ""),
            K::USE => self.use_declaration(&Unit { node, code: node.span(), span: node.span() }),
            // A constant is one kind of pattern or the other, as it is qualified or not.
            K::IDENT_PAT | K::PATH_PAT => self.children(node),
            K::BLOCK_EXPR if let Some(value) = wrapped(node).filter(|value| value.is_an_expression()) => {
                self.skip(node.start()..node.start() + 1);
                self.node(value);
                self.skip(node.end().saturating_sub(1)..node.end());
            }
            K::RECORD_EXPR_FIELD
                if node.child(T![:]).is_none()
                    && let Some(last) = node.tokens().last() =>
            {
                node.parts()
                    .flat_map(|part| [part].into_iter().chain(part.parts()))
                    .filter(|part| part.is(K::ATTR))
                    .for_each(|part| self.node(part));
                self.writer.shorthands.push(last.start);
                self.token(TokenKind::Member, last.span());
                self.implied(vec![last.word()], Namespace::Value, last.span(), false);
            }
            kind => {
                self.record_visibility(node);
                self.inner_modules += usize::from(kind == K::ITEM_LIST);
                self.declare_in(node);
                self.writer.open(node.kind_name());
                self.children(node);
                self.writer.close();
                self.inner_modules -= usize::from(kind == K::ITEM_LIST);
            }
        }
    }

    fn children(&mut self, node: Node) {
        let last = if ignores_a_last_comma(node) { node.parts().last().map(Node::end) } else { None };
        for child in node.children() {
            if child.is(T![,]) && last.is_some_and(|last| child.start() >= last) {
                self.skip(child.span());
            } else {
                self.node(child);
            }
        }
    }

    fn name(&mut self, owner: Node, name: Node) {
        let is_declared_here = |id: &_| self.writer.symbols[*id].origin == Origin::Local(name.start());
        match owner.kind() {
            K::IDENT_PAT => self.identifier_pattern(owner, name),
            K::RECORD_FIELD | K::VARIANT => self.token(TokenKind::Member, name.span()),
            _ => {
                let id =
                    self.writer.local(name.word(), Namespace::Member, name.start()).filter(is_declared_here);
                self.token(id.map_or(TokenKind::Leaf, TokenKind::Local), name.span());
            }
        }
    }

    fn name_reference(&mut self, owner: Node, name: Node) {
        match owner.kind() {
            K::EXTERN_CRATE => {
                let path = vec![name.word().to_owned()];
                self.token(TokenKind::Leaf, name.span());
                self.writer.mention(Reference {
                    mention: Mention::Required,
                    path,
                    offset: name.start(),
                    ..Reference::default()
                });
            }
            _ if name.word() == "Self" => self.token(TokenKind::Leaf, name.span()),
            K::USE_BOUND_GENERIC_ARGS => self.plain_path(name.tokens(), Namespace::Any, false),
            _ => self.token(TokenKind::Member, name.span()),
        }
    }

    /// Those of the standard macros that take expressions are parsed as such.
    fn arguments(&mut self, owner: Node, tree: Node) {
        let name = if owner.is(K::MACRO_CALL) { called(owner) } else { "macro_rules" };
        if owner.is(K::MACRO_CALL)
            && !owner
                .parent()
                .is_some_and(|outer| matches!(outer.kind(), K::MACRO_EXPR | K::MACRO_TYPE | K::MACRO_PAT))
        {
            return self.item_arguments(owner, tree);
        }
        let takes_values = (library::formats(name) || matches!(name, "vec" | "dbg")) && tree.word() != "{";
        let parsed = takes_values.then(|| self.parse(tree.tokens(), TopEntryPoint::Expr)).flatten();
        let Some(list) = parsed.as_ref().map(|syntax| syntax.root()) else {
            return self.token_tree(&self.lexed.glued(tree.tokens()), name);
        };
        let named = |argument| argument_name(argument).filter(|_| library::formats(name));
        let names: FxHashSet<&str> = list.parts().filter_map(named).map(Node::word).collect();
        let last = list.parts().last().map_or(0, Node::end);
        self.parsed_macros += 1;
        for child in list.children() {
            match (named(child), child.tokens()) {
                _ if child.is(T![,]) && child.start() >= last => self.skip(child.span()),
                (Some(key), _) => {
                    self.token(TokenKind::Leaf, key.span());
                    child.children().skip(1).for_each(|part| self.node(part));
                }
                (None, [string]) if string.kind == K::STRING && library::formats(name) => {
                    self.node(child);
                    self.captures(*string, |word| names.contains(word));
                }
                _ => self.node(child),
            }
        }
        self.parsed_macros -= 1;
    }
}
