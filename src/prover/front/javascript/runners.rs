//! What test runners take from a file: tests, the hooks around them, and mocks.

use oxc_ast::AstKind;
use oxc_ast::ast::Expression;

use super::loaders::dotted;
use super::syntax::Node;

/// A call at the top of a file that only tells the runner something.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Told {
    Test,
    /// It holds for every test of the file.
    SetUp,
}

/// By the names of what is called.
pub fn told(callee: &[impl AsRef<str>]) -> Option<Told> {
    let names: Vec<&str> = callee.iter().map(AsRef::as_ref).collect();
    match names.as_slice() {
        ["describe" | "suite" | "it" | "test", modifiers @ ..] => modifiers
            .iter()
            .all(|word| {
                matches!(*word, "describe" | "each" | "skip" | "todo" | "concurrent" | "skipIf" | "runIf")
            })
            .then_some(Told::Test),
        ["before" | "after" | "beforeAll" | "afterAll" | "beforeEach" | "afterEach"]
        | ["jest" | "vi", "mock" | "unmock"] => Some(Told::SetUp),
        _ => None,
    }
}

pub fn told_by(statement: Node) -> Option<Told> {
    let AstKind::ExpressionStatement(statement) = statement.kind() else { return None };
    let Expression::CallExpression(call) = &statement.expression else { return None };
    // `test.each(rows)` gives the function that declares the tests.
    let callee = match &call.callee {
        Expression::CallExpression(inner) => &inner.callee,
        Expression::TaggedTemplateExpression(inner) => &inner.tag,
        callee => callee,
    };
    told(&dotted(callee)?)
}
