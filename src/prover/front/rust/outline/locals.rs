//! Declares the variables, generic parameters, labels and inner items of a Rust item.

use ra_ap_parser::SyntaxKind as K;

use super::outliner::{LocalImport, Outliner};
use super::visibility::bound_name;
use crate::prover::front::rust::syntax::Node;
use crate::prover::model::{Kind, Name, Namespace, Origin, Span, SymbolId};

/// The text that can name what a pattern binds.
fn scope_of<'n>(pattern: Node<'n>) -> Option<(Span, Kind)> {
    let binds = |outer: &Node| {
        matches!(outer.kind(), K::PARAM | K::LET_STMT | K::FOR_EXPR | K::MATCH_ARM | K::LET_EXPR)
    };
    let owner = pattern.ancestors().find(binds)?;
    let body = |outer: Node<'n>| outer.parts().last().filter(|last| last.start() >= pattern.end());
    let scope = match owner.kind() {
        K::PARAM => {
            let function = owner.ancestors().nth(1)?;
            let body = body(function).filter(|body| body.is(K::BLOCK_EXPR) || function.is(K::CLOSURE_EXPR));
            return Some((body.map_or(0..0, Node::span), Kind::Parameter));
        }
        K::LET_STMT => owner.end()..owner.parent()?.end(),
        K::FOR_EXPR => body(owner)?.span(),
        K::MATCH_ARM => owner.parts().find(|part| !part.is(K::ATTR))?.end()..owner.end(),
        _ => {
            // The rest of a chain of conditions, and what they guard.
            let chain = owner.ancestors().take_while(|outer| outer.is(K::BIN_EXPR)).last().unwrap_or(owner);
            let guarded = match chain.parent()? {
                guard if guard.is(K::MATCH_GUARD) => guard.parent(),
                outer if matches!(outer.kind(), K::IF_EXPR | K::WHILE_EXPR) => {
                    outer.parts().find(|part| part.start() >= chain.end())
                }
                _ => None,
            };
            owner.end()..guarded?.end()
        }
    };
    Some((scope, Kind::Variable))
}

fn has_a_cfg(owner: Node) -> bool {
    owner.parts().any(|part| part.is(K::ATTR) && part.tokens().iter().any(|token| token.text == "cfg"))
}

fn kind_of(item: Node) -> Kind {
    match item.kind() {
        K::FN => Kind::Function,
        K::CONST | K::STATIC => Kind::Constant,
        K::MACRO_RULES | K::MACRO_DEF => Kind::Macro,
        K::MODULE => Kind::Item,
        _ => Kind::Type,
    }
}

impl Outliner<'_> {
    /// Declares what is in scope throughout `node`, before any of it is written.
    pub fn declare_in(&mut self, node: Node) {
        match node.kind() {
            K::STMT_LIST | K::ITEM_LIST => self.declare_items(node),
            K::FN | K::STRUCT | K::ENUM | K::UNION | K::TYPE_ALIAS | K::TRAIT | K::IMPL | K::CONST => {
                self.declare_generics(node, node.span());
            }
            K::FOR_BINDER => self.declare_generics(node, node.parent().unwrap_or(node).span()),
            K::LABEL => {
                let (name, scope) =
                    (Name::new(node.word(), Namespace::Label), node.parent().unwrap_or(node).span());
                self.writer.declare(name, Kind::Label, node.start(), scope);
            }
            _ => {}
        }
    }

    fn declare_generics(&mut self, owner: Node, scope: Span) {
        for parameter in owner.child(K::GENERIC_PARAM_LIST).into_iter().flat_map(Node::parts) {
            let namespace = match parameter.kind() {
                K::LIFETIME_PARAM => Namespace::Label,
                K::CONST_PARAM => Namespace::Value,
                _ => Namespace::Type,
            };
            if let Some(name) = parameter.parts().find(|part| matches!(part.kind(), K::NAME | K::LIFETIME)) {
                self.writer.declare(
                    Name::new(name.word(), namespace),
                    Kind::TypeParameter,
                    name.start(),
                    scope.clone(),
                );
            }
        }
    }

    fn declare_items(&mut self, block: Node) {
        let foreign =
            block.parts().filter(|it| it.is(K::EXTERN_BLOCK)).flat_map(Node::parts).flat_map(Node::parts);
        for item in block.parts().chain(foreign) {
            if let Some((name, written)) = bound_name(item).zip(item.child(K::NAME)) {
                let start = if item.is(K::MACRO_RULES) { item.start() } else { block.start() };
                self.inner_constants.extend((!item.is(K::FN)).then(|| name.word.clone()));
                let id = self.writer.declare(name, kind_of(item), written.start(), start..block.end());
                self.conditional_locals.extend(has_a_cfg(item).then_some(id));
            }
        }
        for declaration in block.parts().filter(|part| part.is(K::USE)) {
            let names =
                self.used(declaration).into_iter().map(|used| used.name.unwrap_or_default().to_owned());
            for name in names.filter(|_| !self.uses_a_local(declaration)).collect::<Vec<_>>() {
                let same_name = self.local_imports.entry(name).or_default();
                same_name.retain(|earlier| earlier.scope.end > block.start());
                same_name.push(LocalImport { scope: block.span(), start: declaration.start() });
            }
        }
    }

    /// Whether a `use` takes from something that the item itself declares. It is then no import.
    pub fn uses_a_local(&self, declaration: Node) -> bool {
        let tree = declaration.child(K::USE_TREE);
        tree.is_some_and(|tree| self.writer.local(tree.word(), Namespace::Type, tree.start()).is_some())
    }

    /// What an identifier pattern declares. An inner constant of its name is matched instead, and the
    /// alternatives of a pattern share their variables.
    pub fn declare_binding(&mut self, pattern: Node, name: Node) -> Option<SymbolId> {
        let (scope, kind) = scope_of(pattern)?;
        let symbol = |offset| {
            self.writer.local(name.word(), Namespace::Value, offset).map(|id| (id, &self.writer.symbols[id]))
        };
        let outer = self.inner_constants.contains(name.word()).then(|| symbol(name.start())).flatten();
        let constant = outer.filter(|(_, outer)| matches!(outer.kind, Kind::Constant | Kind::Type));
        let twin = || {
            let alternatives = pattern
                .ancestors()
                .take_while(|outer| !outer.is(K::STMT_LIST))
                .filter(|outer| outer.is(K::OR_PAT));
            let alternatives = alternatives.last()?.span();
            symbol(scope.start)
                .filter(|(_, twin)| matches!(twin.origin, Origin::Local(at) if alternatives.contains(&at)))
        };
        let known = constant.or_else(twin).map(|(id, _)| id);
        known.or_else(|| {
            let id = self.writer.declare(Name::new(name.word(), Namespace::Value), kind, name.start(), scope);
            let mut owners = pattern.ancestors().take_while(|outer| !outer.is(K::STMT_LIST));
            self.conditional_locals.extend(
                owners.any(|it| matches!(it.kind(), K::LET_STMT | K::PARAM) && has_a_cfg(it)).then_some(id),
            );
            Some(id)
        })
    }
}
