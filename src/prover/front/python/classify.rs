//! What a statement is, and what it does while its module loads.

use bstr::ByteSlice;
use ruff_python_ast::{AnyNodeRef as Ast, NodeKind as Is};

use super::shapes::{
    IMPORTS, arguments, assignment, callee, decorators, dotted_text, is_annotation, is_lone_string,
    last_name, name_of, sole_expression,
};
use super::summary::is_true_only_in_a_script;
use super::syntax::Node;
use crate::prover::model::{Activity, Copying, Item, Kind, Name, Role};
use crate::prover::words::is_among;

/// Calls that build an unchanging value from their arguments alone.
const CONSTANT_MAKERS: &str = "Decimal Enum Fraction NamedTuple NewType ParamSpec TypeVar TypeVarTuple TypedDict \
    frozenset logging.getLogger namedtuple object re.compile timedelta";
/// The modules that those come from.
const MAKERS_MODULES: &str = "collections datetime decimal enum fractions t typing typing_extensions";
/// What the condition of an import may call, and give one answer in every file.
const PROBES: &str = "find_spec getattr getenv hasattr isinstance lower startswith";

pub fn is_immutable_literal(node: Node) -> bool {
    let is_plain = |part: Node| {
        part.is_any(&[
            Is::ExprNumberLiteral,
            Is::ExprBooleanLiteral,
            Is::ExprNoneLiteral,
            Is::ExprEllipsisLiteral,
            Is::ExprStringLiteral,
            Is::StringLiteral,
            Is::ExprBytesLiteral,
            Is::BytesLiteral,
            Is::ExprFString,
            Is::FString,
            Is::InterpolatedStringLiteralElement,
            Is::ExprTuple,
            Is::ExprUnaryOp,
            Is::ExprBinOp,
        ])
    };
    node.descendants().all(is_plain)
}

/// The most that evaluating `node` does. Function bodies are not evaluated.
fn activity(node: Node) -> Activity {
    let own = match node.kind() {
        None if node.is_in(Is::StmtFunctionDef) => return Activity::Inert,
        Some(Is::ExprLambda) => return Activity::Inert,
        _ if is_annotation(node) => return Activity::Inert,
        Some(Is::ExprCall | Is::ExprAwait | Is::ExprYield | Is::ExprYieldFrom | Is::ExprNamed) => {
            Activity::Computes
        }
        Some(Is::ExprAttribute | Is::ExprSubscript) => Activity::Reads,
        _ => Activity::Inert,
    };
    node.children().map(activity).fold(own, Activity::max)
}

fn makes_a_constant(value: Node) -> bool {
    let maker = callee(value).and_then(dotted_text).unwrap_or_default();
    let bare = maker.split_once('.').filter(|(module, _)| is_among(MAKERS_MODULES, module));
    is_among(CONSTANT_MAKERS, bare.map_or(&maker, |(_, name)| name))
}

/// The value of `a = b = value`, if every target is made of plain names.
fn assigned_value(statement: Node) -> Option<Option<Node>> {
    let (targets, value) = assignment(statement)?;
    let mut parts = targets.into_iter().flat_map(Node::descendants);
    (!parts.any(|part| part.is_any(&[Is::ExprAttribute, Is::ExprSubscript]))).then_some(value)
}

fn is_module_logger(value: Node) -> bool {
    let is_a_name = |argument: Node| argument.word() == "__name__" || argument.is(Is::ExprStringLiteral);
    callee(value)
        .is_some_and(|maker| matches!(&*last_name(maker), "getLogger" | "get_logger" | "init_logger"))
        && arguments(value).all(is_a_name)
}

/// One is as good as any other that is made in the same way.
fn is_type_variable(value: Node) -> bool {
    let maker = callee(value).and_then(dotted_text).unwrap_or_default();
    let (module, name) = maker.rsplit_once('.').unwrap_or(("typing", &maker));
    matches!(module, "typing" | "t" | "typing_extensions")
        && matches!(name, "TypeVar" | "ParamSpec" | "TypeVarTuple")
}

/// A main guard that only runs the tests of its own file.
fn runs_own_tests(guard: Node) -> bool {
    let callees = || guard.descendants().filter_map(callee).map(|it| dotted_text(it).unwrap_or_default());
    let is_a_runner =
        |name: &str| matches!(name, "unittest.main" | "pytest.main" | "absltest.main" | "run_tests");
    let is_plain = |statement: Node| statement.is_any(&[Is::StmtExpr, Is::StmtRaise, Is::StmtImport]);
    guard.body().is_some_and(|body| body.children().all(is_plain))
        && callees().any(|name| is_a_runner(&name))
        && callees().all(|name| is_a_runner(&name) || matches!(&*name, "sys.exit" | "exit" | "SystemExit"))
}

/// A test that needs nothing of its own class: it ignores its instance, or that has only what its bases give.
pub fn is_detached_test(method: Node) -> bool {
    let Some(class) = method.ancestors().nth(1).filter(|_| name_of(method).starts_with("test")) else {
        return false;
    };
    let is_a_test = |member: Node| {
        (member.is(Is::StmtFunctionDef) && name_of(member).starts_with("test")) || is_lone_string(member)
    };
    let is_inherited = |instance: &Node| {
        let member = instance.ancestors().next().and_then(dotted_text).unwrap_or_default();
        let name = member.strip_prefix("self.");
        name.is_some_and(|name| !name.starts_with("test") && !name.starts_with('_') && name != "id")
    };
    let instances = || method.descendants().filter(|node| node.word() == "self");
    let needs_nothing = match arguments(class).all(|base| base.word() == "object") {
        true => name_of(class).starts_with("Test") && instances().count() == 1,
        false => {
            arguments(class).all(|base| dotted_text(base).is_some())
                && (name_of(class).starts_with("Test")
                    || arguments(class).any(|base| last_name(base).ends_with("TestCase")))
                && class.body().is_some_and(|body| body.children().all(is_a_test))
                && instances().filter(|instance| !is_inherited(instance)).count() == 1
        }
    };
    needs_nothing
        && name_of(class).contains("Test")
        && class.ancestors().count() == 1
        && decorators(class).next().is_none()
        && ignores_its_class(method)
}

/// An `if` or `try` that does nothing but import, and set flags or fallbacks.
fn is_conditional_import(statement: Node) -> bool {
    let is_plain = |inner: Node| {
        inner.is_any(&IMPORTS)
            || inner.is_any(&[Is::StmtPass, Is::StmtIf, Is::StmtTry])
            || assigned_value(inner).flatten().is_some_and(is_immutable_literal)
    };
    let is_a_probe =
        |function: Node| is_among(PROBES, &last_name(function)) || function.bytes().ends_with(b"environ.get");
    statement.is_any(&[Is::StmtIf, Is::StmtTry])
        && statement.descendants().any(|inner| inner.is_any(&IMPORTS))
        && statement.descendants().filter(|node| node.is_block()).flat_map(Node::children).all(is_plain)
        && statement.descendants().filter_map(callee).all(is_a_probe)
        && !statement.descendants().any(|inner| inner.is_any(&[Is::ExprNamed, Is::ExprAwait]))
}

/// An enum builds its members while it is being defined.
pub fn runs_its_own_methods(class: Node) -> bool {
    let mut names = class.body().into_iter().flat_map(Node::children).map(name_of);
    arguments(class).any(|base| base.bytes().contains_str("Enum") || base.bytes().contains_str("Flag"))
        && names.any(|name| matches!(&*name, "__init__" | "__new__" | "_generate_next_value_"))
}

/// `if __name__ == "__main__":` with no other branch.
fn is_main_guard(statement: Node) -> bool {
    let Some(Ast::StmtIf(guard)) = statement.ast() else { return false };
    guard.elif_else_clauses.is_empty() && is_true_only_in_a_script(&guard.test)
}

/// Whether it does no more than bind names, on whichever path it takes.
fn only_binds(statement: Node) -> bool {
    let inner =
        || statement.children().flat_map(|part| if part.is_block() { Some(part) } else { part.body() });
    match statement.kind() {
        Some(Is::StmtIf | Is::StmtTry) => inner().flat_map(Node::children).all(only_binds),
        Some(Is::StmtFunctionDef | Is::StmtClassDef | Is::StmtTypeAlias | Is::StmtPass) => true,
        _ => {
            statement.is_any(&IMPORTS)
                || assigned_value(statement).is_some()
                || sole_expression(statement).is_some_and(is_immutable_literal)
        }
    }
}

/// Whether code would mean the same inside a class and outside one.
pub fn ignores_its_class(code: Node) -> bool {
    let is_special = |name: &str| {
        matches!(name, "super" | "__class__") || (name.starts_with("__") && !name.ends_with("__"))
    };
    !name_of(code).starts_with("__") && !code.descendants().any(|node| is_special(&node.word()))
}

/// The `@staticmethod` that alone ties a method to its class.
pub fn static_decorator(function: Node) -> Option<Node> {
    let first = decorators(function).next().filter(|_| function.is(Is::StmtFunctionDef))?;
    let is_static = first.first().and_then(dotted_text).is_some_and(|name| name == "staticmethod");
    (is_static && ignores_its_class(function)).then_some(first)
}

/// Whether its file may look for the members of its class by a name that is not written out.
fn is_in_a_searched_class(method: Node) -> bool {
    let Some(class) = method.ancestors().find(|outer| outer.is(Is::StmtClassDef)) else { return false };
    let searches = |code: Node, owner: &str| {
        ["dir", "getattr", "getmembers", "hasattr", "vars"].iter().any(|search| {
            [",", ")"].iter().any(|end| code.bytes().contains_str(format!("{search}({owner}{end}")))
        })
    };
    ["self", "cls"].iter().any(|owner| searches(class, owner))
        || class.ancestors().last().is_some_and(|module| searches(module, &name_of(class)))
}

/// Whether the body of its class takes it as a value. Another name for a plain function there would be a method.
fn is_taken_by_its_class(method: Node) -> bool {
    let statements =
        method.parent().into_iter().flat_map(Node::children).filter(|it| !it.is(Is::StmtFunctionDef));
    statements.flat_map(Node::descendants).any(|it| it.is(Is::ExprName) && it.word() == name_of(method))
}

fn item(role: Role, kind: Kind, activity: Activity) -> Item {
    Item { role, kind, activity, ..Item::default() }
}

pub fn describe_unparsed(statement: Node) -> Item {
    match statement.broken().and_then(|broken| Some((broken.definition.as_ref()?, broken.is_decorated))) {
        Some(((kind, name), is_decorated)) => Item {
            binds: vec![Name::any(name)],
            ..item(Role::Definition, *kind, if is_decorated { Activity::Computes } else { Activity::Reads })
        },
        None => item(Role::Statement, Kind::Statement, Activity::Runs),
    }
}

/// An item with everything but its names, span and tokens.
pub fn describe(statement: Node, in_class: bool) -> Item {
    let defining = |role: Role, kind: Kind| item(role, kind, activity(statement).min(Activity::Reads));
    match statement.kind() {
        Some(Is::StmtFunctionDef) if !in_class => defining(
            if ignores_its_class(statement) { Role::Standalone } else { Role::Definition },
            Kind::Function,
        ),
        Some(Is::StmtFunctionDef) if static_decorator(statement).is_some() => {
            let role = if is_in_a_searched_class(statement) || is_taken_by_its_class(statement) {
                Role::Definition
            } else {
                Role::Standalone
            };
            defining(role, Kind::StaticMethod)
        }
        Some(Is::StmtFunctionDef) if is_detached_test(statement) => defining(Role::Standalone, Kind::Method),
        Some(Is::StmtFunctionDef) => defining(Role::Definition, Kind::Method),
        Some(Is::StmtClassDef) if runs_its_own_methods(statement) => {
            item(Role::Definition, Kind::Class, Activity::Computes)
        }
        Some(Is::StmtClassDef) => Item {
            is_plain_container: statement.children().all(|part| part.is(Is::Identifier) || part.is_block()),
            ..defining(Role::Definition, Kind::Class)
        },
        _ if in_class => Item {
            is_variable: !assigned_value(statement).flatten().is_some_and(is_immutable_literal),
            ..item(Role::Field, Kind::Field, activity(statement))
        },
        Some(Is::StmtTypeAlias) => item(Role::Definition, Kind::TypeAlias, Activity::Inert),
        _ if is_conditional_import(statement) => Item {
            copying: Copying::PerFile,
            ..item(Role::Definition, Kind::ConditionalImport, Activity::Reads)
        },
        _ => describe_simple(statement),
    }
}

fn describe_simple(statement: Node) -> Item {
    let inert = |kind: Kind| item(Role::Definition, kind, Activity::Inert);
    match assigned_value(statement) {
        None if sole_expression(statement).is_some_and(is_immutable_literal) => {
            item(Role::Statement, Kind::String, Activity::Inert)
        }
        None if is_main_guard(statement) && runs_own_tests(statement) => {
            Item { copying: Copying::PerFile, ..item(Role::Statement, Kind::Statement, Activity::Starts) }
        }
        None => {
            let activity = match statement {
                _ if is_main_guard(statement) => Activity::Starts,
                _ if only_binds(statement) => activity(statement).max(Activity::Reads),
                _ => Activity::Runs,
            };
            Item { is_variable: true, ..item(Role::Statement, Kind::Statement, activity) }
        }
        Some(Some(value)) if is_immutable_literal(value) => {
            Item { copying: Copying::IntoNewFiles, ..inert(Kind::Constant) }
        }
        Some(Some(value)) if is_module_logger(value) => {
            Item { copying: Copying::PerFile, ..inert(Kind::Logger) }
        }
        Some(Some(value)) if is_type_variable(value) => {
            Item { copying: Copying::PerFile, ..inert(Kind::TypeParameter) }
        }
        // It binds nothing, so no other file can import it.
        Some(None) => Item { is_pinned: true, ..inert(Kind::Declaration) },
        Some(Some(value)) => Item {
            is_variable: !makes_a_constant(value),
            ..item(Role::Definition, Kind::Variable, activity(statement))
        },
    }
}
