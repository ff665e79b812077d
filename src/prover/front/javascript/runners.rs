//! What test runners take from a file: tests, the hooks around them, and mocks.

use itertools::Itertools;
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

/// For `name("a title", () => { … })`, where the function has no name: what is called, and the function.
fn titled<'a>(statement: Node<'a>, names: &[&str]) -> Option<(Node<'a>, Node<'a>)> {
    let call = statement
        .children()
        .next()
        .filter(|_| matches!(statement.kind(), AstKind::ExpressionStatement(_)))?;
    let (callee, title, function) = call.children().collect_tuple()?;
    let is_titled = matches!(call.kind(), AstKind::CallExpression(_))
        && matches!(callee.kind(), AstKind::IdentifierReference(name) if names.contains(&name.name.as_str()))
        && callee.local().is_none()
        && matches!(title.kind(), AstKind::StringLiteral(_))
        && function.is_function();
    is_titled.then_some((callee, function))
}

/// Whether a statement declares one test, and evaluates nothing else until that runs.
pub fn is_a_plain_test(statement: Node) -> bool {
    titled(statement, &["it", "test", "specify"]).is_some() || is_a_test_of_literals(statement)
}

/// As `it.each([1, 2])("a title", …)` and `it.skip("a title", …)` are.
fn is_a_test_of_literals(statement: Node) -> bool {
    let parts = statement.children().next().and_then(|call| call.children().collect_tuple());
    let Some((callee, title, function)) = parts.filter(|_| told_by(statement) == Some(Told::Test)) else {
        return false;
    };
    let is_a_name =
        |node: &Node| matches!(node.kind(), AstKind::IdentifierReference(_) | AstKind::ThisExpression(_));
    let is_the_runners = |node: Node| {
        matches!(node.kind(), AstKind::IdentifierReference(name) if matches!(name.name.as_str(), "it" | "test"))
            && node.local().is_none()
    };
    let is_a_suite =
        |node: Node| matches!(node.kind(), AstKind::IdentifierName(name) if name.name == "describe");
    callee.descendants().filter(is_a_name).exactly_one().is_ok_and(is_the_runners)
        && !callee.descendants().any(is_a_suite)
        && matches!(title.kind(), AstKind::StringLiteral(_))
        && function.is_function()
}

/// For a statement that only groups others under a title: what it calls, and the block that holds them.
pub fn suite(statement: Node) -> Option<(Node, Node)> {
    let (callee, function) = titled(statement, &["describe", "suite", "context"])?;
    let (parameters, body) = function.children().collect_tuple()?;
    // A jump would make it matter where each test stands.
    let is_straight = |member: Node| {
        member.is_function()
            || matches!(
                member.kind(),
                AstKind::ExpressionStatement(_)
                    | AstKind::VariableDeclaration(_)
                    | AstKind::Class(_)
                    | AstKind::TSInterfaceDeclaration(_)
                    | AstKind::TSTypeAliasDeclaration(_)
            )
    };
    let is_a_block = matches!(body.kind(), AstKind::FunctionBody(_))
        && body.children().all(|member| is_straight(member) && member.start() > body.start());
    (is_a_block && parameters.children().next().is_none()).then_some((callee, body))
}
