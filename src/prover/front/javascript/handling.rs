//! What code does with the value of an expression.

use oxc_ast::AstKind;
use oxc_ast::ast::{BindingPattern, Expression};

use super::loaders::dotted;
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

/// Whether code may go through all the names of a value, and not only those that the text shows.
pub fn may_be_listed(value: Node) -> bool {
    let value = value.with_wrappers();
    match value.parent().kind() {
        AstKind::VariableDeclarator(declarator) => match &declarator.id {
            BindingPattern::ObjectPattern(object) => {
                object.rest.is_some() || object.properties.iter().any(|entry| entry.computed)
            }
            _ => true,
        },
        AstKind::CallExpression(call) => {
            let callee = dotted(&call.callee).unwrap_or_default();
            let names_one = call
                .arguments
                .get(1)
                .and_then(|name| name.as_expression()?.is_string_literal().then_some(()));
            let is_spied_on =
                matches!(callee.last(), Some(&("spyOn" | "stub" | "spy"))) && names_one.is_some();
            !value.is(&call.callee) && !is_spied_on
        }
        AstKind::StaticMemberExpression(_) | AstKind::NewExpression(_)
            if value.parent().children().next() == Some(value) =>
        {
            false
        }
        AstKind::ExpressionStatement(_) => value.parent().parent().parent().is_function(),
        AstKind::UnaryExpression(_) | AstKind::IfStatement(_) => false,
        _ => true,
    }
}

/// The code that a callee is given, if it is `eval` and that is written out and only reads names.
pub fn evaluated_by(callee: Node<'_>) -> Option<&str> {
    let AstKind::CallExpression(call) = callee.parent().kind() else { return None };
    let Expression::StringLiteral(code) = call.arguments.first()?.as_expression()? else { return None };
    let is_plain = code.value.chars().all(|c| c.is_ascii_alphanumeric() || "_$.".contains(c));
    (is_plain && callee.is(&call.callee) && call.callee.is_specific_id("eval")).then(|| code.value.as_str())
}

/// Whether a value is all that a function gives, or is thrown away.
pub fn is_returned(value: Node) -> bool {
    let outer = value.with_wrappers().parent();
    match outer.kind() {
        AstKind::AwaitExpression(_) => is_returned(outer),
        kind => {
            outer.is_function()
                || matches!(kind, AstKind::ReturnStatement(_) | AstKind::ExpressionStatement(_))
        }
    }
}

/// Whether an expression stands for the very module that it is in, or asks something of that.
pub fn is_its_module(value: Node) -> bool {
    match value.kind() {
        AstKind::ThisExpression(_) => {
            let mut around =
                std::iter::successors(Some(value), |node| Some(node.parent()).filter(|outer| outer != node));
            !around.any(|node| {
                matches!(node.kind(), AstKind::Function(_) | AstKind::ClassBody(_)) || node.is_erased()
            })
        }
        AstKind::IdentifierReference(name) => name.name == "module" && value.symbol().is_none(),
        AstKind::StaticMemberExpression(member) => match (&member.object, member.property.name.as_str()) {
            (Expression::ImportMeta(_), name) => matches!(name, "hot" | "webpackHot" | "main" | "vitest"),
            (object, "exports" | "require") if object.is_specific_id("module") => false,
            (object, _) => {
                dotted(object).is_some_and(|names| names.get(1) != Some(&"exports"))
                    && value.children().next().is_some_and(is_its_module)
            }
        },
        _ => false,
    }
}

/// Whether it is a local that only ever holds a collection which was made for it.
pub fn is_fresh(value: Node) -> bool {
    if matches!(value.kind(), AstKind::RegExpLiteral(_)) {
        return true;
    }
    let declaration = value.local().map(|symbol| value.at(value.scoping().symbol_declaration(symbol)));
    let Some(declaration) = declaration else { return false };
    let AstKind::VariableDeclarator(declarator) = declaration.kind() else { return false };
    let is_constant =
        matches!(declaration.parent().kind(), AstKind::VariableDeclaration(all) if all.kind.is_const());
    let is_new = |made: &Expression| match made.get_inner_expression() {
        Expression::ArrayExpression(_) => true,
        Expression::ObjectExpression(object) => object.properties.is_empty(),
        Expression::NewExpression(call) => ["Map", "Set"].iter().any(|name| call.callee.is_specific_id(name)),
        _ => false,
    };
    // A closure keeps it from one call to the next.
    let function = |node: Node| {
        let outer = |node: &Node| (!matches!(node.kind(), AstKind::Program(_))).then(|| node.parent().id());
        let mut around = std::iter::successors(Some(node), |inner| outer(inner).map(|id| inner.at(id)));
        around
            .find(|node| node.is_function() && !matches!(node.parent().kind(), AstKind::CallExpression(_)))
            .map(Node::id)
    };
    is_constant
        && function(value) == function(declaration)
        && declarator.id.is_binding_identifier()
        && declarator.init.as_ref().is_some_and(is_new)
}

fn is_member(node: Node) -> bool {
    matches!(
        node.kind(),
        AstKind::StaticMemberExpression(_)
            | AstKind::ComputedMemberExpression(_)
            | AstKind::PrivateFieldExpression(_)
    )
}

/// Whether a node is a part of some value that is assigned to, where no reference shows whose value that is.
pub fn is_blind_assignment(target: Node) -> bool {
    let owners =
        std::iter::successors(Some(target), |part| part.children().next().filter(|_| is_member(*part)));
    if !is_member(target) || !target.is_assigned() {
        return false;
    }
    let Some((steps, root)) = owners.enumerate().last() else { return false };
    let is_in_a_constructor = || {
        let mut around =
            std::iter::successors(Some(target), |node| Some(node.parent()).filter(|outer| outer != node));
        let function = around.find(|node| node.is_function()).map(|function| function.parent().kind());
        matches!(function, Some(AstKind::MethodDefinition(method)) if method.kind.is_constructor())
    };
    match root.kind() {
        AstKind::IdentifierReference(_) if root.local().is_none() => false,
        AstKind::ThisExpression(_) => steps > 1 || !is_in_a_constructor(),
        _ => steps > 1 || !is_fresh(root),
    }
}

/// Whether a compiler that emits decorators' metadata evaluates this name of a type.
pub fn is_metadata(name: Node) -> bool {
    let is_a_step = |node: &Node| {
        matches!(
            node.kind(),
            AstKind::TSTypeReference(_)
                | AstKind::TSUnionType(_)
                | AstKind::TSParenthesizedType(_)
                | AstKind::TSTypeAnnotation(_)
                | AstKind::FormalParameter(_)
                | AstKind::FormalParameterRest(_)
                | AstKind::FormalParameters(_)
                | AstKind::Function(_)
        ) || matches!(
            (node.kind(), node.parent().parent().kind()),
            (AstKind::TSArrayType(_), AstKind::FormalParameterRest(_))
        )
    };
    let is_decorated = |node: Node| node.children().any(|part| matches!(part.kind(), AstKind::Decorator(_)));
    let has_decorated_parameters = |member: Node| {
        let lists = member.children().filter(|part| part.is_function()).flat_map(Node::children);
        lists
            .filter(|part| matches!(part.kind(), AstKind::FormalParameters(_)))
            .flat_map(Node::children)
            .any(is_decorated)
    };
    let mut around = std::iter::successors(Some(name.parent()), |node| Some(node.parent()));
    let Some(member) = around.find(|node| !is_a_step(node)) else { return false };
    matches!(name.parent().kind(), AstKind::TSTypeReference(_))
        && match member.kind() {
            AstKind::MethodDefinition(method) => {
                is_decorated(if method.kind.is_constructor() { member.parent().parent() } else { member })
                    || has_decorated_parameters(member)
            }
            AstKind::PropertyDefinition(_) | AstKind::AccessorProperty(_) => is_decorated(member),
            _ => false,
        }
}

/// Whether a function is a method that the language itself never calls.
pub fn is_called_only_by_name(function: Node) -> bool {
    const IMPLICIT: [&str; 7] = ["toString", "valueOf", "toJSON", "then", "next", "return", "throw"];
    matches!(function.parent().kind(), AstKind::MethodDefinition(method)
        if method.kind.is_method() && !method.computed && !IMPLICIT.iter().any(|name| method.key.is_specific_id(name)))
}

/// Whether it is the `super` of a top-level class whose base is a name, which is followed as that.
pub fn is_a_named_base(callee: Node) -> bool {
    let is_the_top = |node: &Node| matches!(node.kind(), AstKind::Program(_));
    let around = || std::iter::successors(Some(callee), |node| (!is_the_top(node)).then(|| node.parent()));
    let base = |node: Node| match node.kind() {
        AstKind::Class(class) => {
            Some(class.heritage.as_ref().is_some_and(|base| base.expression.is_identifier_reference()))
        }
        _ => None,
    };
    matches!(callee.kind(), AstKind::Super(_))
        && around().find_map(base) == Some(true)
        && around().filter(|node| node.is_function()).count() == 1
}
