//! What a top-level statement binds, and what it does while its file loads.

use itertools::Itertools;
use oxc_ast::AstKind;
use oxc_ast::ast::{BinaryOperator, Expression, UnaryOperator};

use super::handling::callee_of;
use super::linkage::Required;
use super::loaders::{dotted, loading};
use super::runners::{self, Told};
use super::syntax::Node;
use crate::prover::model::{Activity, Copying, Item, Kind, Name, Namespace, Role};

/// The most that evaluating `node` does. Function bodies are not evaluated.
pub fn activity(node: Node) -> Activity {
    let own = match node.kind() {
        AstKind::Function(function) if function.params.items.iter().any(|one| !one.decorators.is_empty()) => {
            return Activity::Registers;
        }
        _ if node.is_function() || node.is_erased() || node.is_instance_value() => return Activity::Inert,
        AstKind::Decorator(_) => return Activity::Registers,
        AstKind::UnaryExpression(unary) if unary.operator == UnaryOperator::Delete => Activity::Computes,
        AstKind::VariableDeclaration(declaration) if declaration.kind.is_using() => Activity::Computes,
        AstKind::CallExpression(_)
        | AstKind::NewExpression(_)
        | AstKind::TaggedTemplateExpression(_)
        | AstKind::ImportExpression(_)
        | AstKind::AwaitExpression(_)
        | AstKind::AssignmentExpression(_)
        | AstKind::UpdateExpression(_)
        | AstKind::StaticBlock(_) => Activity::Computes,
        AstKind::StaticMemberExpression(_)
        | AstKind::ComputedMemberExpression(_)
        | AstKind::PrivateFieldExpression(_)
        | AstKind::ObjectPattern(_)
        | AstKind::ArrayPattern(_)
        | AstKind::SpreadElement(_) => Activity::Reads,
        _ => Activity::Inert,
    };
    node.children().map(activity).fold(own, Activity::max)
}

/// The namespace of what a declaration binds.
fn namespace(declaration: Node) -> Namespace {
    match declaration.kind() {
        AstKind::TSInterfaceDeclaration(_) | AstKind::TSTypeAliasDeclaration(_) => Namespace::Type,
        AstKind::Class(_)
        | AstKind::TSEnumDeclaration(_)
        | AstKind::TSNamespaceDeclaration(_)
        | AstKind::TSImportEqualsDeclaration(_) => Namespace::Any,
        _ => Namespace::Value,
    }
}

/// The names that it gives the file, as a `var` does even from inside a block.
fn bound_by(statement: Node) -> Vec<Name> {
    let name = |node: Node| match node.kind() {
        AstKind::BindingIdentifier(name) if node.local().is_none() => {
            Some(Name::new(name.name.as_str(), namespace(node.parent())))
        }
        _ => None,
    };
    statement.descendants().filter_map(name).unique().collect()
}

fn is_fixed(value: &Expression) -> bool {
    match value.get_inner_expression() {
        Expression::RegExpLiteral(_) => false,
        Expression::TemplateLiteral(_) | Expression::UnaryExpression(_) | Expression::BinaryExpression(_) => {
            true
        }
        value => value.is_function() || value.is_literal(),
    }
}

/// Whether a statement does more than to declare names and give them values, perhaps under a condition.
fn is_for_its_effect(statement: Node) -> bool {
    match statement.kind() {
        _ if statement.is_function() || statement.is_erased() => false,
        AstKind::ExpressionStatement(statement) => !matches!(
            &statement.expression,
            Expression::AssignmentExpression(assignment) if !assignment.left.is_member_expression()
        ),
        AstKind::ThrowStatement(_) | AstKind::ReturnStatement(_) | AstKind::DebuggerStatement(_) => true,
        AstKind::ForStatement(_) | AstKind::ForOfStatement(_) | AstKind::WhileStatement(_) => true,
        _ => statement.children().any(is_for_its_effect),
    }
}

/// Whether a condition holds only in the file that was started as the program.
fn tests_for_main<'a>(test: &'a Expression<'a>) -> bool {
    let is = |value: &'a Expression<'a>, names: &[&str]| dotted(value).is_some_and(|own| own == names);
    match test.without_parentheses() {
        Expression::BinaryExpression(both) => {
            let mut orders = [(&both.left, &both.right), (&both.right, &both.left)].into_iter();
            matches!(both.operator, BinaryOperator::Equality | BinaryOperator::StrictEquality)
                && orders.any(|(one, other)| is(one, &["require", "main"]) && is(other, &["module"]))
        }
        Expression::UnaryExpression(not) => not.operator.is_not() && is(&not.argument, &["module", "parent"]),
        test => is(test, &["import", "meta", "main"]),
    }
}

fn is_a_require<'a>(value: &'a Expression<'a>) -> bool {
    matches!(value, Expression::CallExpression(call) if call.callee.is_specific_id("require")
        && call.arguments.len() == 1
        && loading(AstKind::CallExpression(call)).is_some())
}

/// `Button.displayName = …`, where the file declares `Button`.
fn fills_a_definition(statement: Node) -> bool {
    let mut firsts = std::iter::successors(statement.children().next(), |part| part.children().next());
    let is_an_assignment =
        firsts.next().is_some_and(|first| matches!(first.kind(), AstKind::AssignmentExpression(_)));
    let root = firsts.find(|part| !matches!(part.kind(), AstKind::StaticMemberExpression(_)));
    is_an_assignment && root.and_then(Node::symbol).is_some()
}

fn holds_only_types(namespace: Node) -> bool {
    namespace.children().all(|part| match part.kind() {
        AstKind::BindingIdentifier(_) => true,
        AstKind::TSModuleBlock(_) | AstKind::ExportDeclaration(_) => holds_only_types(part),
        _ => part.is_erased(),
    })
}

/// Whether it declares a logger of a constant name, or a `require`, which the file only ever calls.
fn is_made_per_file<'a>(statement: Node<'a>, required: &Required) -> bool {
    let is_a_maker = |callee: Node<'a>| {
        let made_by = match callee.kind() {
            AstKind::CallExpression(call) => {
                loading(AstKind::CallExpression(call)).map(|load| load.specifier)
            }
            AstKind::StaticMemberExpression(member) => Some(member.property.name.as_str()),
            AstKind::IdentifierReference(name) => {
                let origin =
                    callee.symbol().map(|symbol| callee.at(callee.scoping().symbol_declaration(symbol)));
                match (origin.map(|specifier| specifier.parent().kind()), required.get(name.name.as_str())) {
                    (Some(AstKind::ImportDeclaration(import)), _) if import.source.value == "debug" => {
                        return true;
                    }
                    (_, Some((source, member))) if source == "debug" => return member.is_empty(),
                    (Some(AstKind::ImportDeclaration(_)), _) | (_, Some(_)) => {
                        Some(name.name.as_str()).filter(|name| *name != "debug")
                    }
                    _ => None,
                }
            }
            _ => None,
        };
        matches!(
            (callee.kind(), made_by),
            (AstKind::CallExpression(_), Some("debug")) | (_, Some("debuglog" | "createRequire"))
        )
    };
    let is_constant = |given: Node<'a>| match given.kind() {
        AstKind::StaticMemberExpression(member) => matches!(member.object, Expression::ImportMeta(_)),
        kind => matches!(kind, AstKind::StringLiteral(_)),
    };
    let Ok(declarator) = statement.children().exactly_one() else { return false };
    let Some((name, call)) = declarator.children().collect_tuple() else { return false };
    let Some((callee, given)) = call.children().collect_tuple() else { return false };
    let is_only_called = |symbol| {
        name.uses_of(symbol).all(|used| match used.parent().kind() {
            AstKind::StaticMemberExpression(_) => !used.parent().is_assigned(),
            _ => callee_of(used.parent()) == Some(used),
        })
    };
    matches!((call.kind(), statement.parent().kind()), (AstKind::CallExpression(_), AstKind::Program(_)))
        && is_a_maker(callee)
        && is_constant(given)
        && name.symbol().is_some_and(is_only_called)
}

fn has_static_state(class: Node) -> bool {
    class.descendants().any(|part| match part.kind() {
        AstKind::PropertyDefinition(field) => field.r#static,
        AstKind::AccessorProperty(field) => field.r#static,
        _ => false,
    })
}

/// A declared value is defined elsewhere, so no other file can import it from a file with code.
fn is_only_declared(declaration: Node) -> bool {
    match declaration.kind() {
        AstKind::Function(function) => function.declare,
        AstKind::Class(class) => class.declare,
        AstKind::TSEnumDeclaration(declaration) => declaration.declare,
        AstKind::VariableDeclaration(declaration) => declaration.declare,
        _ => false,
    }
}

fn declares_a_value(node: Node) -> bool {
    matches!(node.kind(), AstKind::Class(_) | AstKind::Function(_) | AstKind::VariableDeclaration(_))
}

pub fn describe(statement: Node, is_in_a_declaration_file: bool, required: &Required) -> Item {
    let binds = bound_by(statement);
    let definition = |kind: Kind| Item {
        role: Role::Definition,
        kind,
        binds: binds.clone(),
        activity: activity(statement),
        is_pinned: is_only_declared(statement) && !is_in_a_declaration_file,
        ..Item::default()
    };
    let running = |kind: Kind| Item {
        kind,
        binds: binds.clone(),
        activity: Activity::Runs,
        is_variable: true,
        ..Item::default()
    };
    match statement.kind() {
        AstKind::Function(_) => Item { is_hoisted: true, ..definition(Kind::Function) },
        AstKind::TSInterfaceDeclaration(_) | AstKind::TSTypeAliasDeclaration(_) => {
            Item { is_hoisted: true, ..definition(Kind::Type) }
        }
        AstKind::Class(_) => Item { is_variable: has_static_state(statement), ..definition(Kind::Class) },
        AstKind::TSEnumDeclaration(_) => definition(Kind::Enum),
        AstKind::VariableDeclaration(_) if is_made_per_file(statement, required) => {
            Item { copying: Copying::PerFile, ..definition(Kind::Logger) }
        }
        AstKind::VariableDeclaration(declaration) => {
            let is_constant = declaration.kind.is_const()
                && declaration.declarations.iter().all(|part| part.init.as_ref().is_some_and(is_fixed));
            Item {
                is_variable: !is_constant,
                ..definition(if is_constant { Kind::Constant } else { Kind::Variable })
            }
        }
        AstKind::ImportDeclaration(_) | AstKind::ExportFromDeclaration(_) => {
            Item { copying: Copying::PerFile, ..running(Kind::Import) }
        }
        AstKind::ExpressionStatement(bare) if is_a_require(&bare.expression) => {
            Item { copying: Copying::PerFile, ..running(Kind::Import) }
        }
        AstKind::ExpressionStatement(_) if runners::told_by(statement).is_some() => {
            let is_set_up = runners::told_by(statement) == Some(Told::SetUp);
            let copying = if is_set_up { Copying::PerFile } else { Copying::Never };
            let declares_tests = !is_set_up;
            Item {
                role: if is_set_up { Role::Statement } else { Role::Standalone },
                kind: Kind::Statement,
                activity: Activity::Reads,
                copying,
                declares_tests,
                sets_up_tests: is_set_up,
                ..Item::default()
            }
        }
        AstKind::ExpressionStatement(_) if fills_a_definition(statement) => {
            Item { activity: Activity::Computes, ..running(Kind::Statement) }
        }
        AstKind::TSNamespaceDeclaration(own) if own.declare || holds_only_types(statement) => {
            let is_pinned =
                own.declare && !is_in_a_declaration_file && statement.descendants().any(declares_a_value);
            Item { kind: Kind::Statement, binds, is_hoisted: true, is_pinned, ..Item::default() }
        }
        // `export {}` only says that the file is a module.
        AstKind::ExportNamedDeclaration(_) => Item { activity: Activity::Inert, ..running(Kind::Directive) },
        AstKind::IfStatement(guard) if guard.alternate.is_none() && tests_for_main(&guard.test) => {
            Item { activity: Activity::Starts, is_pinned: true, ..running(Kind::Statement) }
        }
        _ if is_for_its_effect(statement) || matches!(statement.kind(), AstKind::ExpressionStatement(_)) => {
            running(Kind::Statement)
        }
        _ => Item { activity: activity(statement), ..running(Kind::Statement) },
    }
}
