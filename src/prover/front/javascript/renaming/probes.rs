//! JavaScript's reflection, and what becomes of a name's value.

use itertools::Itertools;
use oxc_ast::AstKind;
use oxc_ast::ast::{Argument, BindingPattern, FormalParameter};

use super::values::{around, bound_to, value, word_of};
use crate::prover::front::javascript::handling::{callee_of, method_of};
use crate::prover::front::javascript::linkage::assigned_export;
use crate::prover::front::javascript::syntax::Node;
use crate::prover::front::objects::{Sight, Value};
use crate::prover::words::is_among;

/// The words by which code gets a prototype.
const PROTOTYPES: &str = "__proto__ getPrototypeOf prototype";

/// Whether a value is not just compared, assigned to, or asked for one member.
fn is_taken_whole(value: Node) -> bool {
    let value = value.with_wrappers();
    match value.parent().kind() {
        AstKind::BinaryExpression(_) => false,
        AstKind::StaticMemberExpression(own) => is_among("__proto__ constructor", &own.property.name),
        _ => !value.is_assigned(),
    }
}

/// Whether a variable is read for two members or more that no function has.
fn is_more_than_a_function(variable: Node) -> bool {
    let uses = variable.local().into_iter().flat_map(|symbol| variable.uses_of(symbol));
    let asked = uses.filter(|it| !it.parent().is_assigned()).filter_map(|it| method_of(it.parent()));
    asked
        .filter(|word| !is_among("apply bind call displayName length name prototype toString", word))
        .unique()
        .nth(1)
        .is_some()
}

/// Whether a callback may give the text of what it is handed.
fn makes_text(callback: Node) -> bool {
    callback.descendants().any(|part| {
        matches!(part.kind(), AstKind::TemplateLiteral(_))
            || word_of(part).is_some_and(|word| is_among("String toString", &word))
    })
}

/// For one that is handed on, and so may be called with anything.
fn sight_of_a_function(member: Node, word: &str) -> Option<Sight> {
    match (&*member.children().next().and_then(word_of)?, word) {
        ("Object" | "Reflect", "getPrototypeOf") => Some(Sight::Prototype),
        ("Object" | "Reflect", "getOwnPropertyDescriptors" | "getOwnPropertyNames" | "ownKeys") => {
            Some(Sight::Members)
        }
        ("Object", "entries" | "keys") => Some(Sight::Fields),
        ("JSON", "stringify") => Some(Sight::Stored),
        _ => None,
    }
}

/// What a node sees, and of what.
pub fn sight(node: Node) -> Option<(Sight, Value)> {
    let child = |index: usize| node.children().nth(index);
    let (sight, subject) = match node.kind() {
        AstKind::IdentifierReference(name) if name.name == "eval" => {
            return Some((Sight::Scope, Value::Unknown));
        }
        AstKind::WithStatement(_) => return Some((Sight::Scope, Value::Unknown)),
        AstKind::StaticMemberExpression(own) => match own.property.name.as_str() {
            "name" if is_more_than_a_function(child(0)?) => (Sight::ClassName, child(0)?),
            "name" if !node.is_assigned() => (Sight::Name, child(0)?),
            "prototype" if is_taken_whole(node) => return Some((Sight::Prototype, value(node))),
            "__proto__" if is_taken_whole(node) => (Sight::Prototype, child(0)?),
            word if callee_of(node.parent()) != Some(node)
                && let Some(sight) = sight_of_a_function(node, word) =>
            {
                return Some((sight, Value::Unknown));
            }
            "toString" | "join" => (Sight::Source, child(0)?),
            "map" | "flatMap" if node.parent().children().nth(1).is_some_and(makes_text) => {
                (Sight::Source, child(0)?)
            }
            _ => return None,
        },
        AstKind::BindingProperty(_) => {
            return match &*child(0).and_then(word_of)? {
                "name" => Some((Sight::Name, Value::Either(bound_to(node.parent())))),
                word => is_among(PROTOTYPES, word).then_some((Sight::Prototype, Value::Unknown)),
            };
        }
        AstKind::ComputedMemberExpression(_) => match child(1)?.kind() {
            AstKind::StringLiteral(key) if key.value == "name" => (Sight::Name, child(0)?),
            AstKind::StringLiteral(key) if is_among(PROTOTYPES, &key.value) => {
                return Some((Sight::Prototype, Value::Unknown));
            }
            AstKind::StringLiteral(_) | AstKind::NumericLiteral(_) => return None,
            _ => (Sight::Lookup, child(0)?),
        },
        AstKind::ForInStatement(_) => (Sight::Enumerated, child(1)?),
        AstKind::SpreadElement(_) if matches!(node.parent().kind(), AstKind::ObjectExpression(_)) => {
            (Sight::Stored, child(0)?)
        }
        AstKind::JSXSpreadAttribute(_) => (Sight::Stored, child(0)?),
        AstKind::CallExpression(call) if !call.arguments.is_empty() => match value(child(0)?).word() {
            "keys" | "entries" | "assign" => (Sight::Fields, child(1)?),
            "getPrototypeOf" if is_taken_whole(node) => {
                // A loop may climb to any other.
                return Some((Sight::Prototype, Value::Unknown));
            }
            "stringify" => (Sight::Stored, child(1)?),
            "getOwnPropertyNames" | "getOwnPropertyDescriptors" | "ownKeys" => {
                return Some((Sight::Members, Value::Either(vec![value(child(1)?), Value::Unknown])));
            }
            "log" | "debug" | "trace" | "table" | "format" | "dir" | "error" | "warn" | "info"
            | "inspect" => {
                return Some((Sight::Printed, Value::Either(node.children().skip(1).map(value).collect())));
            }
            "String" => (Sight::Source, child(1)?),
            _ => return None,
        },
        AstKind::IdentifierReference(_)
            if matches!(node.parent().kind(), AstKind::TemplateLiteral(_) | AstKind::BinaryExpression(_)) =>
        {
            let is_a_test = matches!(node.parent().kind(), AstKind::BinaryExpression(own) if !own.operator.is_arithmetic());
            (Sight::Source, Some(node).filter(|_| !is_a_test)?)
        }
        _ => return None,
    };
    Some((sight, value(subject)))
}

/// Whether a list is only there for each of its elements to be called, as in `[a, b].some((f) => f(x))`.
fn is_only_run(list: Node) -> bool {
    let method = list.with_wrappers().parent();
    let AstKind::CallExpression(call) = method.parent().kind() else { return false };
    let Some(Argument::ArrowFunctionExpression(callback)) = call.arguments.first() else { return false };
    let [FormalParameter { pattern: BindingPattern::BindingIdentifier(name), .. }] =
        callback.params.items.as_slice()
    else {
        return false;
    };
    let is_called = |used: Node| {
        matches!(used.parent().kind(), AstKind::CallExpression(_)) && callee_of(used.parent()) == Some(used)
    };
    callee_of(method.parent()) == Some(method)
        && method_of(method).is_some_and(|word| is_among("every flatMap forEach map some", &word))
        && callback.params.rest.is_none()
        && list.at(name.node_id.get()).symbol().is_some_and(|symbol| list.uses_of(symbol).all(is_called))
}

/// The last name of the callee that gets a value, which is empty if it is kept. `None` if it is only looked at or
/// exported.
pub fn taker_of(node: Node) -> Option<String> {
    let (node, outer) = (node.with_wrappers(), node.with_wrappers().parent());
    let is_exported = |statement: Node| assigned_export(statement).is_some();
    match outer.kind() {
        _ if callee_of(outer) == Some(node) || node.is_assigned() || around(node).any(Node::is_erased) => {
            None
        }
        AstKind::CallExpression(_) | AstKind::NewExpression(_) => {
            Some(value(callee_of(outer)?).word().to_owned())
        }
        AstKind::ArrayExpression(_) if is_only_run(outer) => None,
        AstKind::AssignmentExpression(_) if is_exported(outer.parent()) => None,
        AstKind::ObjectProperty(_) if is_exported(outer.parent().parent().parent()) => None,
        AstKind::StaticMemberExpression(_)
        | AstKind::PrivateFieldExpression(_)
        | AstKind::BinaryExpression(_)
        | AstKind::UnaryExpression(_)
        | AstKind::IfStatement(_)
        | AstKind::Class(_)
        | AstKind::JSXOpeningElement(_)
        | AstKind::JSXClosingElement(_)
        | AstKind::JSXMemberExpression(_)
        | AstKind::ExportSpecifier(_)
        | AstKind::ExportDefaultDeclaration(_)
        | AstKind::TSExportAssignment(_) => None,
        _ => Some(String::new()),
    }
}
