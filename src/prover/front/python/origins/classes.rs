//! Where code has a class without naming it, and what its tests say of a value's class.

use itertools::Itertools;
use ruff_python_ast::{AnyNodeRef as Ast, BoolOp, NodeKind as Is, UnaryOp};

use super::travels::{Cargo, Tracker, Ways};
use crate::prover::front::objects::Value;
use crate::prover::front::python::renaming::messages::is_in_a_message;
use crate::prover::front::python::renaming::output::is_printed_by_a_test;
use crate::prover::front::python::renaming::values::{Locals, owner_of};
use crate::prover::front::python::scopes::is_bound_here;
use crate::prover::front::python::shapes::{
    COMPREHENSIONS, arguments, assignment, callee, last_name, name_of, parameters,
};
use crate::prover::front::python::syntax::Node;
use crate::prover::model::Span;
use crate::prover::words::{has_word, is_among};

/// An expression that gives the class of some value, or several such.
pub struct Source {
    pub at: usize,
    pub sort: Sort,
    pub ways: Ways,
    pub is_printed_by_a_test: bool,
}

pub enum Sort {
    /// This class.
    Of(Value),
    /// The type of some field of this dataclass.
    OfAField(Value),
    OfAnError,
}

/// Within `span`, a local is a class or an object of some kind.
pub struct Guard {
    pub local: usize,
    pub span: Span,
    /// `None` for any exception.
    pub base: Option<Value>,
}

/// `Some(true)` for several.
fn gives_classes(node: Node) -> Option<bool> {
    match node.kind()? {
        Is::ExprAttribute if is_among("__base__ __class__", &name_of(node)) => Some(false),
        Is::ExprAttribute => is_among("__bases__ __mro__", &name_of(node)).then_some(true),
        _ => match (&*last_name(callee(node)?), arguments(node).collect_vec().as_slice()) {
            ("type", [object]) if callee(node)?.is(Is::ExprName) => {
                (!object.is(Is::ExprNoneLiteral)).then_some(false)
            }
            ("map", [function, ..]) => (function.word() == "type").then_some(true),
            ("groupby", [_, key]) => (key.children().last().unwrap_or(*key).word() == "type").then_some(true),
            (name, _) => is_among("__subclasses__ getmro mro", name).then_some(true),
        },
    }
}

fn is_made_text(node: Node) -> bool {
    let taker = node.parent().filter(|it| it.is(Is::Arguments)).and_then(Node::parent).and_then(callee);
    node.is_in(Is::InterpolatedElement)
        || taker.is_some_and(|it| is_among("format print repr str", &last_name(it)))
}

/// Whether its own function makes text of a value, or of an element of it, at once or from a local.
fn is_shown_nearby<'t>(node: Node<'t>, tracker: &Tracker<'t>) -> bool {
    let value = node.parent().filter(|it| it.bytes().ends_with(b"[0]") && node.is_first()).unwrap_or(node);
    let is_shown = |it: Node| is_made_text(it) && !is_in_a_message(it, tracker.locals);
    let targets = value.parent().and_then(assignment).into_iter().flat_map(|(targets, _)| targets);
    let names = targets.map(|it| it.first().filter(|_| it.is(Is::ExprTuple)).unwrap_or(it));
    is_shown(value)
        || names
            .chain(node.is(Is::Identifier).then_some(node))
            .flat_map(|it| tracker.reads_of(it))
            .any(is_shown)
}

/// What gives the class of the exception that is being handled.
fn class_of_an_error(node: Node) -> Option<Node> {
    match node.is(Is::StmtFunctionDef) && is_among("__aexit__ __exit__", &name_of(node)) {
        true => parameters(node).nth(1)?.child(Is::Identifier),
        false => (last_name(callee(node)?) == "exc_info").then_some(node),
    }
}

/// The variable of a handler whose error has a key for its text, which may be a class.
fn missing_key(node: Node) -> Option<Node> {
    let name = node.child(Is::Identifier).filter(|_| node.is(Is::ExceptHandlerExceptHandler))?;
    let caught = node.first()?.bytes();
    (has_word(caught, "KeyError") || has_word(caught, "LookupError")).then_some(name)
}

/// The dataclass whose fields the function goes through, if the node may be the type of one.
fn owner_of_a_field(node: Node, locals: &Locals) -> Option<Value> {
    (node.is(Is::ExprAttribute) && name_of(node) == "type").then_some(())?;
    let calls = owner_of(node).or(node.ancestors().last())?.descendants();
    let listed = calls
        .filter(|it| callee(*it).is_some_and(|it| last_name(it) == "fields"))
        .filter_map(|it| arguments(it).next());
    match listed.collect_vec().as_slice() {
        [] => None,
        [only] => Some(locals.value(*only)),
        _ => Some(Value::Unknown),
    }
}

pub fn source_at<'t>(node: Node<'t>, tracker: &Tracker<'t>) -> Option<Source> {
    let any = || Sort::Of(Value::Unknown.class_of());
    let is_a_signature =
        || is_among("__annotations__ get_type_hints signature", &last_name(callee(node).unwrap_or(node)));
    let (sort, ways) = if let Some(is_held) = gives_classes(node) {
        let class = Some(tracker.locals.value(node)).filter(|it| matches!(it, Value::ClassOf(_)));
        (class.map_or_else(any, Sort::Of), tracker.of_value(node, Cargo::Class, is_held))
    } else if let Some(owner) = owner_of_a_field(node, tracker.locals) {
        (Sort::OfAField(owner), tracker.of_value(node, Cargo::Class, false))
    } else if let Some(class) = class_of_an_error(node) {
        // Further on, it is only a part of an error's report.
        is_shown_nearby(class, tracker).then_some((Sort::OfAnError, None))?
    } else if let Some(error) = missing_key(node) {
        is_shown_nearby(error, tracker).then(|| (any(), None))?
    } else {
        (is_a_signature() && is_shown_nearby(node, tracker)).then(|| (any(), None))?
    };
    Some(Source { at: node.start(), sort, ways, is_printed_by_a_test: is_printed_by_a_test(node) })
}

/// The code that runs, or whose result counts, only if `test` holds.
fn guarded_by(test: Node) -> Vec<Node> {
    let Some(outer) = test.parent() else { return Vec::new() };
    let is_later = |other: &Node| other.start() >= test.end();
    match outer.ast() {
        Some(Ast::ExprBoolOp(own)) if own.op == BoolOp::And => {
            let only_compares =
                |it: &Node| it.is(Is::ExprCompare) && !it.descendants().any(|it| it.is(Is::ExprCall));
            outer.children().filter(|it| is_later(it) || only_compares(it)).chain(guarded_by(outer)).collect()
        }
        Some(Ast::StmtIf(_) | Ast::ElifElseClause(_)) => outer.body().into_iter().collect(),
        Some(Ast::Comprehension(own))
            if usize::from(ruff_text_size::Ranged::end(&own.iter)) <= test.start() =>
        {
            let results =
                outer.parent().filter(|it| it.is_any(&COMPREHENSIONS)).into_iter().flat_map(Node::children);
            outer.children().filter(is_later).chain(results.filter(|it| !it.is(Is::Comprehension))).collect()
        }
        Some(Ast::ExprUnaryOp(own)) if own.op == UnaryOp::Not && outer.is_in(Is::StmtIf) => {
            let leaves = |statement: &Node| {
                let last = statement.body().and_then(|body| body.children().last());
                last.is_some_and(|it| it.is_any(&[Is::StmtContinue, Is::StmtRaise, Is::StmtReturn]))
            };
            let statement = outer.parent().filter(leaves);
            let block = statement.and_then(Node::parent).into_iter().flat_map(Node::children);
            block.filter(|it| statement.is_some_and(|own| it.start() >= own.end())).collect()
        }
        _ => Vec::new(),
    }
}

pub fn guards_at(node: Node, locals: &Locals) -> Vec<Guard> {
    let tested = || {
        let (name, base) = arguments(node).collect_tuple().filter(|(name, _)| name.is(Is::ExprName))?;
        is_among("isinstance issubclass", &callee(node)?.word())
            .then(|| (name, Some(locals.value(base)), guarded_by(node)))
    };
    let caught = || {
        let name = node.child(Is::Identifier).filter(|_| node.is(Is::ExceptHandlerExceptHandler))?;
        Some((name, None, vec![node.body()?]))
    };
    let Some((name, base, mut parts)) = tested().or_else(caught) else { return Vec::new() };
    let Some(local) = locals.at(name) else { return Vec::new() };
    let rebinds =
        |part: &Node| part.descendants().any(|it| is_bound_here(it) && locals.at(it) == Some(local));
    parts.truncate(parts.iter().position(rebinds).unwrap_or(parts.len()));
    parts.into_iter().map(|part| Guard { local, span: part.span(), base: base.clone() }).collect()
}
