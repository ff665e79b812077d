//! The variables, type parameters and inner items of a Rust item.

use super::{field, kind};
use crate::prover::front::syntax::Node;
use crate::prover::front::walker::{Locals, enclosing};
use crate::prover::model::Span;

/// By convention a name in a pattern binds if it is in lower case, and otherwise names a constant.
fn declare_pattern(locals: &mut Locals, pattern: Node, scope: &Span) {
    for name in pattern
        .descendants()
        .filter(|name| matches!(name.kind(), kind::identifier | kind::shorthand_field_identifier))
    {
        let is_a_path = |part: Node| {
            part.role() == field::of_type
                || matches!(part.kind(), kind::scoped_identifier | kind::macro_invocation)
        };
        let within = [name].into_iter().chain(name.ancestors()).take_while(|outer| pattern.contains(*outer));
        if !within.into_iter().any(is_a_path) && !name.text().starts_with(char::is_uppercase) {
            locals.declare(name, scope.clone());
        }
    }
}

/// Adds what `root` and everything in it declares.
pub fn add(locals: &mut Locals, root: Node) {
    for node in root.descendants() {
        let owner = || node.ancestors().nth(1);
        let (pattern, scope) = match node.kind() {
            kind::parameter => (
                node.field(field::pattern),
                Some(owner().and_then(|owner| owner.field(field::body)).map_or(0..0, Node::span)),
            ),
            kind::closure_parameters => (Some(node), node.parent().map(Node::span)),
            kind::let_declaration => {
                (node.field(field::pattern), node.parent().map(|block| node.end()..block.end()))
            }
            kind::for_expression => (node.field(field::pattern), node.field(field::body).map(Node::span)),
            kind::match_pattern => (
                node.children().find(|part| part.is_named() && part.role() != field::condition),
                node.parent().map(Node::span),
            ),
            kind::let_condition => {
                let outer = enclosing(node, &[kind::if_expression, kind::while_expression, kind::match_arm]);
                (
                    node.field(field::pattern),
                    outer.map(|outer| node.end()..outer.field(field::consequence).unwrap_or(outer).end()),
                )
            }
            kind::type_parameter | kind::const_parameter => {
                node.field(field::name)
                    .zip(owner())
                    .inspect(|(name, owner)| locals.declare(*name, owner.span()));
                continue;
            }
            _ => {
                let block = node.parent().filter(|block| {
                    block.is(kind::block)
                        && (node.kind().ends_with("_item") || node.is(kind::macro_definition))
                });
                node.field(field::name)
                    .zip(block)
                    .inspect(|(name, block)| locals.declare(*name, block.span()));
                continue;
            }
        };
        pattern.zip(scope).inspect(|(pattern, scope)| declare_pattern(locals, *pattern, scope));
    }
}
