//! Questions about the shape of a node.

use std::borrow::Cow;

use itertools::Itertools;
use ruff_python_ast::{AnyNodeRef as Ast, NodeKind as Is};

use super::syntax::Node;
use crate::prover::project::python::span_of;

pub const DEFINITIONS: [Is; 2] = [Is::StmtFunctionDef, Is::StmtClassDef];
pub const IMPORTS: [Is; 2] = [Is::StmtImport, Is::StmtImportFrom];
pub const COMPREHENSIONS: [Is; 4] = [Is::ExprListComp, Is::ExprSetComp, Is::ExprDictComp, Is::ExprGenerator];
pub const TYPE_PARAMETERS: [Is; 3] =
    [Is::TypeParamTypeVar, Is::TypeParamTypeVarTuple, Is::TypeParamParamSpec];

/// The name of a `def`, class, parameter or keyword argument, or what follows the dot of an attribute.
pub fn name_of(node: Node<'_>) -> Cow<'_, str> {
    node.child(Is::Identifier).map(Node::word).unwrap_or_default()
}

/// `c` of `c` or of `….c`.
pub fn last_name(node: Node<'_>) -> Cow<'_, str> {
    if node.is(Is::ExprAttribute) { name_of(node) } else { node.word() }
}

/// The names of `a.b.c`, if the node is nothing else.
pub fn dotted(node: Node) -> Option<Vec<Node>> {
    let (mut names, mut inner) = (Vec::new(), node);
    while inner.is(Is::ExprAttribute) {
        names.push(inner.child(Is::Identifier)?);
        inner = inner.first()?;
    }
    names.push(inner);
    names.reverse();
    inner.is(Is::ExprName).then_some(names)
}

pub fn dotted_text(node: Node) -> Option<String> {
    Some(dotted(node)?.into_iter().map(Node::word).join("."))
}

pub fn callee(call: Node) -> Option<Node> {
    call.first().filter(|_| call.is(Is::ExprCall))
}

/// Of a call or a class, with the keywords.
pub fn arguments(node: Node) -> impl Iterator<Item = Node> {
    node.child(Is::Arguments).into_iter().flat_map(Node::children)
}

/// Of a `def` or lambda, without their defaults.
pub fn parameters(function: Node) -> impl Iterator<Item = Node> {
    let listed = function.child(Is::Parameters).into_iter().flat_map(Node::children);
    listed.map(|entry| entry.child(Is::Parameter).unwrap_or(entry))
}

pub fn decorators(definition: Node) -> impl Iterator<Item = Node> {
    definition.children().take_while(|child| child.is(Is::Decorator))
}

/// Whether it is the whole of something that is written as a type.
pub fn is_annotation(node: Node) -> bool {
    let Some(parent) = node.parent() else { return false };
    let annotation = match parent.ast() {
        Some(Ast::Parameter(parameter)) => parameter.annotation.as_deref(),
        Some(Ast::StmtFunctionDef(function)) => function.returns.as_deref(),
        Some(Ast::StmtAnnAssign(assignment)) => Some(&*assignment.annotation),
        Some(Ast::StmtTypeAlias(alias)) => Some(&*alias.value),
        _ => return parent.is_any(&TYPE_PARAMETERS) && !node.is_first(),
    };
    annotation.is_some_and(|annotation| span_of(annotation) == node.span())
}

pub fn annotation_of(owner: Node) -> Option<Node> {
    owner.children().find(|child| is_annotation(*child))
}

/// The expression that is a whole statement.
pub fn sole_expression(statement: Node) -> Option<Node> {
    statement.first().filter(|_| statement.is(Is::StmtExpr))
}

/// The targets of `a = b = value` or of `a: T = value`, and the value if there is one.
pub fn assignment(statement: Node) -> Option<(Vec<Node>, Option<Node>)> {
    let targets = match statement.ast()? {
        Ast::StmtAssign(assignment) => assignment.targets.len(),
        Ast::StmtAnnAssign(_) => 1,
        _ => return None,
    };
    let value = statement.children().skip(targets).find(|child| !is_annotation(*child));
    Some((statement.children().take(targets).collect(), value))
}

/// Whether it would be a docstring as the first statement of a block.
pub fn is_lone_string(statement: Node) -> bool {
    let string = sole_expression(statement).and_then(|value| value.child(Is::StringLiteral));
    string.is_some_and(|string| string.span() == statement.span() && !string.is_in(Is::ExprFString))
}

pub fn is_docstring_of_a_definition(statement: Node) -> bool {
    statement.is_first()
        && statement.ancestors().nth(1).is_some_and(|owner| owner.is_any(&DEFINITIONS))
        && is_lone_string(statement)
}
