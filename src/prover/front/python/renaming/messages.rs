//! The text that only goes into a log, an error or a help text.

use bstr::ByteSlice;
use itertools::Itertools;
use ruff_python_ast::{AnyNodeRef as Ast, NodeKind as Is, Operator};
use ruff_python_stdlib::builtins::is_exception;

use super::values::{Locals, class_of, owner_of};
use crate::prover::front::python::scopes::{Usage, usage};
use crate::prover::front::python::shapes::{
    COMPREHENSIONS, arguments, assignment, callee, last_name, name_of, sole_expression,
};
use crate::prover::front::python::syntax::Node;
use crate::prover::project::python::span_of;
use crate::prover::words::is_among;

pub const LOGGERS: &str = "critical debug error exception fail info log print skip warn warning";
/// The assertions whose third argument is their message.
const COMPARISONS: &str =
    "assertEqual assertIn assertIs assertIsInstance assertIsNot assertNotEqual assertNotIn";
const HOLDERS: [Is; 8] = [
    Is::Arguments,
    Is::ExprBinOp,
    Is::ExprFString,
    Is::ExprList,
    Is::ExprTuple,
    Is::FString,
    Is::InterpolatedElement,
    Is::Keyword,
];
/// The functions and methods that only make a text or a list of what they are given.
const MAKERS_OF_TEXT: &str = "_ dedent format gettext join len list lower pformat replace repr rsplit set sorted split str \
    strip title tuple upper";
pub const LATEST_MINOR: u8 = 14;
/// What makes a value that nothing else has.
const FRESH: [Is; 4] = [Is::ExprBinOp, Is::ExprFString, Is::ExprList, Is::ExprStringLiteral];
/// How many locals a message may pass through.
const MOST_RELAYS: usize = 3;

/// Whether a string goes, as it is, to a log, an error or a help text.
pub fn is_a_message(string: Node) -> bool {
    let is_a_sum = |it: &Node| matches!(it.ast(), Some(Ast::ExprBinOp(own)) if own.op == Operator::Add);
    let Some(outer) = string.ancestors().find(|it| !is_a_sum(it)) else { return false };
    match outer.kind() {
        Some(Is::StmtAssert) => !outer.first().is_some_and(|test| test.contains(string)),
        Some(Is::Keyword) => is_among("help description reason msg", &name_of(outer)),
        // A logger fills `%(name)s` in from a mapping.
        Some(Is::Arguments) if !string.bytes().windows(2).any(|it| it == b"%(") => {
            let Some(call) = outer.parent() else { return false };
            let name = callee(call).map(last_name).unwrap_or_default();
            // The repository's own logger or error may go by a single word.
            let is_standard = name == "print" || call.bytes().starts_with(b"logging.");
            let is_for_people = is_standard || string.bytes().contains(&b' ');
            is_exception(&name, LATEST_MINOR)
                || (is_for_people && (call.is_in(Is::StmtRaise) || is_among(LOGGERS, &name)))
        }
        _ => false,
    }
}

fn names_an_error(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
        && ["Error", "Exception", "Warning"].iter().any(|it| name.ends_with(it))
}

/// Whether a call logs `part`, or makes a logger or an error of it.
fn complains_with(call: Node, part: Node) -> bool {
    let Some(function) = callee(call) else { return false };
    let part = if part == call { arguments(call).next().unwrap_or(part) } else { part };
    let Some((place, argument)) = arguments(call).enumerate().find(|(_, it)| only_holds(*it, part)) else {
        return false;
    };
    let (name, is_a_statement) = (last_name(function), call.is_in(Is::StmtExpr));
    let is_its_message = || {
        (argument.is(Is::Keyword) && name_of(argument) == "msg")
            || (place == 2 && is_among(COMPARISONS, &name))
            || (place == 1 && is_among("assertFalse assertTrue", &name))
    };
    // Any other error may keep a plain value for the code that catches it.
    let is_an_errors_text =
        || is_exception(&name, LATEST_MINOR) || argument != part && !is_a_keyword_for(argument, part);
    let is_of_an_error = || owner_of(call).and_then(class_of).is_some_and(|it| names_an_error(&name_of(it)));
    match &*name {
        "print" => call.bytes().contains_str("file=sys.stderr"),
        "getLogger" | "get_logger" => true,
        "__init__" => is_of_an_error(),
        name if name.starts_with("assert") => is_its_message(),
        name if names_an_error(name) || call.is_in(Is::StmtRaise) => is_an_errors_text(),
        name if is_among(LOGGERS, name) => {
            is_a_statement && (function.is(Is::ExprAttribute) || name == "warn")
        }
        _ => matches!(function.bytes(), b"sys.exit" | b"sys.stderr.write"),
    }
}

fn is_a_keyword_for(argument: Node, value: Node) -> bool {
    argument.is(Is::Keyword) && value.parent() == Some(argument)
}

/// The name that a statement gives a value or adds one to, and that value.
fn name_set_by(statement: Node) -> Option<(Node, Node)> {
    let (targets, value) = match sole_expression(statement).and_then(callee) {
        Some(method) if name_of(method) == "append" => {
            (vec![method.first()?], arguments(method.parent()?).next())
        }
        _ if statement.is(Is::StmtAugAssign) => (vec![statement.first()?], statement.children().last()),
        _ => assignment(statement)?,
    };
    targets.into_iter().exactly_one().ok().filter(|it| it.is(Is::ExprName)).zip(value)
}

/// Whether an expression does nothing with `part` but put it into a text or a list.
fn only_holds(whole: Node, part: Node) -> bool {
    let holds = |inner: Node| {
        let Some(outer) = inner.parent() else { return false };
        match (outer.ast(), callee(outer)) {
            (_, Some(function)) => is_among(MAKERS_OF_TEXT, &last_name(function)),
            (Some(Ast::ExprAttribute(_) | Ast::ExprSubscript(_)), _) => inner.is_first(),
            (Some(Ast::ExprIf(own)), _) => span_of(&*own.test) != inner.span(),
            _ => outer.is_any(&HOLDERS) || (outer.is_any(&COMPREHENSIONS) && inner.is_first()),
        }
    };
    whole.contains(part)
        && [part].into_iter().chain(part.ancestors()).take_while(|it| *it != whole).all(holds)
}

/// Whether all that a statement does with a list is to add to it, or to ask if it is empty.
fn shows_no_element(list: Node) -> bool {
    list.parent().is_some_and(|outer| {
        outer.is(Is::StmtIf) || (outer.is(Is::ExprAttribute) && name_of(outer) == "append")
    })
}

fn ends_in_a_message(node: Node, locals: &Locals, relays: usize) -> bool {
    // Python 2 raises a class and its message.
    let explains = |it: Node| {
        let message = it.children().nth(usize::from(it.is(Is::StmtAssert)));
        it.is_any(&[Is::StmtAssert, Is::StmtRaise]) && message.is_some_and(|whole| only_holds(whole, node))
    };
    let around = || [node].into_iter().chain(node.ancestors()).take_while(|it| !it.is_block());
    let is_relayed = || {
        let statement = around().last()?;
        let (name, _) = name_set_by(statement).filter(|(_, value)| relays > 0 && only_holds(*value, node))?;
        let (local, function) =
            (locals.at(name)?, owner_of(statement).filter(|it| it.is(Is::StmtFunctionDef))?);
        // A caller may have what a parameter holds.
        let is_its_own =
            function.body()?.span().contains(&local) && !function.bytes().contains_str("locals()");
        let is_added_to = !statement.is(Is::StmtAssign);
        let goes_no_further = |it: Node| match usage(it) {
            Some(Usage::Read) => {
                (is_added_to && shows_no_element(it)) || ends_in_a_message(it, locals, relays - 1)
            }
            _ => {
                !is_added_to
                    || it.parent().and_then(name_set_by).is_some_and(|(_, value)| value.is_any(&FRESH))
            }
        };
        let uses = function.descendants().filter(|it| it.is(Is::ExprName) && locals.at(*it) == Some(local));
        Some(is_its_own && uses.filter(|it| !statement.contains(*it)).all(goes_no_further))
    };
    around().any(|it| explains(it) || complains_with(it, node)) || is_relayed().unwrap_or_default()
}

/// Whether a node is, or is part of, what is logged or raised: at once, or by way of locals that go nowhere else.
pub fn is_in_a_message(node: Node, locals: &Locals) -> bool {
    ends_in_a_message(node, locals, MOST_RELAYS)
}
