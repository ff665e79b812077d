//! The brackets and commas that a formatter adds to what spans lines.

use oxc_ast::AstKind;

use super::syntax::Node;

/// Prettier wraps these in brackets when they span lines. The tree shows whether that mattered.
pub fn are_brackets_free(brackets: Node) -> bool {
    let is_a_whole_value = match brackets.parent().kind() {
        AstKind::ReturnStatement(_)
        | AstKind::ArrowFunctionExpression(_)
        | AstKind::VariableDeclarator(_)
        | AstKind::FormalParameter(_) => true,
        AstKind::ObjectProperty(entry) => brackets.is(&entry.value),
        AstKind::PropertyDefinition(field) => !brackets.is(&field.key),
        _ => false,
    };
    match brackets.children().next().map(Node::kind) {
        Some(AstKind::SequenceExpression(_)) | None => false,
        Some(AstKind::JSXElement(_) | AstKind::JSXFragment(_)) => true,
        _ => is_a_whole_value,
    }
}

pub fn is_a_comma_list(node: Node) -> bool {
    let ends_in_a_rest = node.children().next_back().is_some_and(|last| {
        matches!(
            last.kind(),
            AstKind::FormalParameterRest(_)
                | AstKind::BindingRestElement(_)
                | AstKind::AssignmentTargetRest(_)
        )
    });
    !ends_in_a_rest
        && matches!(
            node.kind(),
            AstKind::CallExpression(_)
                | AstKind::NewExpression(_)
                | AstKind::ImportExpression(_)
                | AstKind::FormalParameters(_)
                | AstKind::ArrayExpression(_)
                | AstKind::ObjectExpression(_)
                | AstKind::ArrayPattern(_)
                | AstKind::ObjectPattern(_)
                | AstKind::ArrayAssignmentTarget(_)
                | AstKind::ObjectAssignmentTarget(_)
                | AstKind::TSEnumBody(_)
                | AstKind::TSTypeParameterDeclaration(_)
                | AstKind::TSTypeParameterInstantiation(_)
                | AstKind::TSTupleType(_)
        )
}
