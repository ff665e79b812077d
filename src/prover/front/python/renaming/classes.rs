//! Where code has a class without naming it, and lets it go where it may be made text.

use ruff_python_ast::NodeKind as Is;

use crate::prover::front::python::shapes::{
    COMPREHENSIONS, arguments, assignment, callee, is_annotation, last_name, name_of,
};
use crate::prover::front::python::syntax::Node;
use crate::prover::words::is_among;

/// They compare a class, look it up or ask it for a member, and keep no text of it.
const INCURIOUS: &str = "__new__ assertEqual assertIn assertIs assertIsInstance assertIsNot assertNotEqual assertRaises cast \
    dir dispatch fields get get_type_hints getattr hasattr hash id is_dataclass isinstance issubclass len object pop raises \
    reversed setattr super vars";
/// They take the class of an error, and make only its report.
const REPORTERS: &str =
    "__aexit__ __exit__ excepthook format_exception format_exception_only print_exception reraise throw";

/// Whether an expression gives the class of some value, or several such.
fn gives_a_class(node: Node) -> bool {
    match node.kind() {
        Some(Is::ExprAttribute) => is_among("__base__ __bases__ __class__ __mro__", &name_of(node)),
        Some(Is::ExprName) => {
            node.word() == "type"
                && node.ancestors().nth(1).and_then(callee).is_some_and(|it| it.word() == "map")
        }
        _ => callee(node).is_some_and(|function| match &*last_name(function) {
            "type" => function.is(Is::ExprName) && arguments(node).count() == 1,
            name => is_among("__subclasses__ getmro mro", name),
        }),
    }
}

/// A local is followed by what is assigned to it, and so is no way out.
fn is_let_go(node: Node) -> bool {
    let Some(outer) = node.parent().filter(|_| !is_annotation(node)) else { return false };
    match outer.kind() {
        Some(Is::ExprSubscript) => node.is_first() && is_let_go(outer),
        Some(Is::ExprIf | Is::ExprList | Is::ExprSet | Is::ExprTuple | Is::ExprStarred | Is::Keyword) => {
            is_let_go(outer)
        }
        Some(Is::Arguments) => outer
            .parent()
            .and_then(callee)
            .is_some_and(|it| ![INCURIOUS, REPORTERS].iter().any(|list| is_among(list, &last_name(it)))),
        Some(Is::ExprDict) => outer.children().skip(1).step_by(2).any(|value| value == node),
        Some(Is::ExprBinOp | Is::StmtReturn | Is::ExprYield) => true,
        _ if outer.is_any(&COMPREHENSIONS) => is_let_go(outer),
        _ => assignment(outer).is_some_and(|(targets, value)| {
            value == Some(node) && targets.iter().any(|it| !it.is(Is::ExprName))
        }),
    }
}

pub fn lets_a_class_go(node: Node) -> bool {
    let names_classes =
        || is_among("__annotations__ get_type_hints signature", &last_name(callee(node).unwrap_or(node)));
    let is_made_text = || {
        let taker = node.parent().filter(|it| it.is(Is::Arguments)).and_then(Node::parent).and_then(callee);
        node.is_in(Is::InterpolatedElement)
            || taker.is_some_and(|it| is_among("format print repr str", &last_name(it)))
    };
    (gives_a_class(node) && is_let_go(node)) || (is_made_text() && names_classes())
}
