//! What code does with the value of an expression.

use oxc_ast::AstKind;

use super::syntax::Node;
use crate::prover::model::Handling;

/// What a call, a `new`, a tagged template or a decorator calls.
pub fn callee_of(call: Node) -> Option<Node> {
    matches!(
        call.kind(),
        AstKind::CallExpression(_)
            | AstKind::NewExpression(_)
            | AstKind::TaggedTemplateExpression(_)
            | AstKind::Decorator(_)
    )
    .then(|| call.children().next())?
}

/// The name of the method that a callee is.
pub fn method_of(callee: Node) -> Option<String> {
    match callee.kind() {
        AstKind::StaticMemberExpression(member) => Some(member.property.name.to_string()),
        _ => None,
    }
}

/// `index_of` gives the reference that a callee is, if it is one.
pub fn of(value: Node, index_of: &impl Fn(Node) -> Option<u32>) -> Handling {
    let value = value.with_wrappers();
    let parent = value.parent();
    let is_first = parent.children().next() == Some(value);
    // What is done with the whole may be done with this part of it, though not in its name.
    let as_part_of = |whole: Node| match of(whole, index_of) {
        Handling::Called | Handling::Decorates { .. } | Handling::Extended => Handling::Kept,
        handling => handling,
    };
    let handed_to = |call: Node| Handling::Handed(callee_of(call).and_then(index_of));
    match parent.kind() {
        _ if value.is_assigned() => Handling::Mutated,
        AstKind::Decorator(_) => Handling::Decorates { has_arguments: false },
        AstKind::CallExpression(_) if is_first && matches!(parent.parent().kind(), AstKind::Decorator(_)) => {
            Handling::Decorates { has_arguments: true }
        }
        _ if callee_of(parent) == Some(value) => Handling::Called,
        AstKind::CallExpression(_) | AstKind::NewExpression(_) => handed_to(parent),
        AstKind::TemplateLiteral(_) if callee_of(parent.parent()).is_some_and(|tag| tag != parent) => {
            handed_to(parent.parent())
        }
        // Its other parts are a name, decorators, types and a body.
        AstKind::Class(_) => Handling::Extended,
        AstKind::StaticMemberExpression(_)
        | AstKind::ComputedMemberExpression(_)
        | AstKind::PrivateFieldExpression(_)
            if is_first =>
        {
            as_part_of(parent)
        }
        AstKind::ConditionalExpression(_) if is_first => Handling::Inspected,
        AstKind::ObjectProperty(entry) if !value.is(&entry.value) => Handling::Inspected,
        AstKind::ObjectProperty(_) => as_part_of(parent.parent()),
        AstKind::ArrayExpression(_)
        | AstKind::ObjectExpression(_)
        | AstKind::SpreadElement(_)
        | AstKind::ChainExpression(_)
        | AstKind::ConditionalExpression(_)
        | AstKind::LogicalExpression(_) => as_part_of(parent),
        // An arrow function's expression is returned.
        AstKind::ExpressionStatement(_) if parent.parent().parent().is_function() => Handling::Kept,
        AstKind::ComputedMemberExpression(_)
        | AstKind::BinaryExpression(_)
        | AstKind::UnaryExpression(_)
        | AstKind::PrivateInExpression(_)
        | AstKind::TemplateLiteral(_)
        | AstKind::ExpressionStatement(_)
        | AstKind::IfStatement(_)
        | AstKind::WhileStatement(_)
        | AstKind::DoWhileStatement(_)
        | AstKind::ForStatement(_)
        | AstKind::ForInStatement(_)
        | AstKind::SwitchStatement(_)
        | AstKind::SwitchCase(_)
        | AstKind::TSEnumMember(_) => Handling::Inspected,
        _ => Handling::Kept,
    }
}
