//! The text that only goes into a log, an error or the title of a test.

use oxc_ast::AstKind;

use super::values::{around, value};
use crate::prover::front::javascript::handling::callee_of;
use crate::prover::front::javascript::syntax::Node;
use crate::prover::front::objects::Value;
use crate::prover::words::is_among;

const LOGGERS: &str = "debug error info trace warn";
const TESTS: &str = "context describe it suite test";
const STANDARD_ERRORS: &str = "Error RangeError ReferenceError SyntaxError TypeError";
/// The functions and methods that only make a text of what they are given.
const MAKERS_OF_TEXT: &str = "String format inspect join stringify toLowerCase toString toUpperCase trim";

fn names_an_error(word: &str) -> bool {
    word.starts_with(char::is_uppercase) && word.ends_with("Error")
}

/// Any other callee may keep a plain value for code that goes by it.
fn is_standard(callee: &Value) -> bool {
    let Value::Named(_, path) = callee else { return false };
    match path.as_slice() {
        [error] => is_among(STANDARD_ERRORS, error),
        [owner, _] => owner == "console",
        _ => false,
    }
}

fn makes_a_text(node: Node) -> bool {
    match node.kind() {
        AstKind::BinaryExpression(own) => own.operator.is_arithmetic(),
        kind => matches!(kind, AstKind::TemplateLiteral(_)),
    }
}

/// Whether a string goes, as it is, to a log, an error or the title of a test.
pub fn is_a_message(string: Node) -> bool {
    let Some(call) = around(string).find(|it| !makes_a_text(*it)) else { return false };
    let callee = callee_of(call).map(value).unwrap_or_default();
    let word = callee.word();
    let is_a_sentence = match string.kind() {
        AstKind::StringLiteral(own) => own.value.contains(' '),
        kind => matches!(kind, AstKind::TemplateElement(own) if own.value.raw.contains(' ')),
    };
    let is_a_sink = is_among(LOGGERS, word) || word == "log" || names_an_error(word);
    (is_among(TESTS, word) && (is_a_sentence || call.children().any(Node::is_function)))
        || (is_a_sink && (is_a_sentence || is_standard(&callee)))
}

/// Whether a node is, or is part of, what is logged or what an error is made of.
pub fn is_in_a_message(node: Node) -> bool {
    let word = |call: Node| callee_of(call).map(|it| value(it).word().to_owned());
    let only_holds = |outer: &Node| match outer.kind() {
        AstKind::FunctionBody(_) | AstKind::AssignmentExpression(_) => false,
        _ => word(*outer).is_none_or(|word| is_among(MAKERS_OF_TEXT, &word)),
    };
    let lineage = || [node].into_iter().chain(around(node));
    let Some(call) = lineage().find(|it| !only_holds(it)) else { return false };
    let callee = callee_of(call).map(value).unwrap_or_default();
    let is_an_errors_text =
        || is_standard(&callee) || lineage().take_while(|it| *it != call).any(makes_a_text);
    is_among(LOGGERS, callee.word()) || (names_an_error(callee.word()) && is_an_errors_text())
}
