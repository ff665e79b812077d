//! What an expression, a pattern or a type says of its value.

use oxc_ast::AstKind;
use oxc_ast::ast::{AssignmentOperator, Expression};

use crate::prover::front::javascript::loaders::loading;
use crate::prover::front::javascript::loaders::takes_a_relative_path;
use crate::prover::front::javascript::syntax::Node;
use crate::prover::front::objects::Value;

pub fn around(node: Node) -> impl Iterator<Item = Node> {
    std::iter::successors(Some(node), |inner| Some(inner.parent()).filter(|outer| outer != inner)).skip(1)
}

/// A private name has its `#`.
pub fn word_of(name: Node) -> Option<String> {
    match name.kind() {
        AstKind::IdentifierName(own) => Some(own.name.to_string()),
        AstKind::IdentifierReference(own) => Some(own.name.to_string()),
        AstKind::BindingIdentifier(own) => Some(own.name.to_string()),
        AstKind::JSXIdentifier(own) => Some(own.name.to_string()),
        AstKind::PrivateIdentifier(own) => Some(format!("#{}", own.name)),
        AstKind::StringLiteral(own) => Some(own.value.to_string()),
        _ => None,
    }
}

/// Where a local is declared.
pub fn local_of(name: Node) -> Option<usize> {
    name.local().map(|symbol| name.scoping().symbol_span(symbol).start as usize)
}

/// Of a variable, a parameter, a field or a function's result.
pub fn annotation_of(owner: Node) -> Option<Node> {
    owner.children().find(|part| matches!(part.kind(), AstKind::TSTypeAnnotation(_)))?.children().next()
}

/// The class or literal that a member is written in.
pub fn container_of(member: Node) -> Node {
    match member.parent().kind() {
        AstKind::ClassBody(_) | AstKind::TSInterfaceBody(_) | AstKind::TSEnumBody(_) => {
            member.parent().parent()
        }
        _ => member.parent(),
    }
}

/// The member whose `this` a node has, and whether that is static.
fn member_around(node: Node) -> Option<(Node, bool)> {
    let has_its_own = |it: &Node| {
        matches!(
            it.kind(),
            AstKind::Function(_)
                | AstKind::PropertyDefinition(_)
                | AstKind::StaticBlock(_)
                | AstKind::AccessorProperty(_)
        )
    };
    let own = around(node).find(has_its_own)?;
    let member = if own.is_function() { own.parent() } else { own };
    match member.kind() {
        AstKind::MethodDefinition(it) => Some((member, it.r#static)),
        AstKind::PropertyDefinition(it) => Some((member, it.r#static)),
        AstKind::StaticBlock(_) => Some((member, true)),
        AstKind::ObjectProperty(_) => Some((member, false)),
        _ => None,
    }
}

fn this(node: Node) -> Value {
    match member_around(node) {
        Some((member, true)) => Value::Class(container_of(member).start()),
        Some((member, false)) => Value::Instance(container_of(member).start()),
        None => Value::Unknown,
    }
}

fn module(load: Node) -> Value {
    match loading(load.kind()) {
        Some(own) => Value::Named(own.span.start, vec![own.specifier.to_owned()]),
        None => Value::AnyModule,
    }
}

pub fn value(node: Node) -> Value {
    let first = || node.children().next().map(value).unwrap_or_default();
    let last = || node.children().next_back().map(value).unwrap_or_default();
    match node.kind() {
        AstKind::IdentifierReference(name) => match local_of(node) {
            Some(at) => Value::Variable(at),
            None if name.name == "undefined" => Value::Nothing,
            None => Value::Named(node.start(), vec![name.name.to_string()]),
        },
        AstKind::ThisExpression(_) => this(node),
        AstKind::NewTarget(_) => this(node).class_of(),
        AstKind::Super(_) => {
            member_around(node).map_or(Value::Unknown, |(it, _)| Value::Super(container_of(it).start()))
        }
        AstKind::StaticMemberExpression(own) if own.property.name == "constructor" => first().class_of(),
        AstKind::StaticMemberExpression(own) if own.property.name == "prototype" => first().declared(),
        AstKind::StaticMemberExpression(own) if own.property.name == "length" => Value::Scalar,
        AstKind::StaticMemberExpression(_)
        | AstKind::PrivateFieldExpression(_)
        | AstKind::TSQualifiedName(_)
        | AstKind::JSXMemberExpression(_) => {
            first().member(&node.children().next_back().and_then(word_of).unwrap_or_default())
        }
        AstKind::CallExpression(call) if call.callee.is_specific_id("require") => module(node),
        AstKind::CallExpression(call) if takes_a_relative_path(call) => {
            Value::Either(vec![Value::AnyModule, first().result()])
        }
        AstKind::CallExpression(_) | AstKind::NewExpression(_) => match first() {
            callee if callee.word() == "toFixed" => Value::Scalar,
            callee => callee.result(),
        },
        AstKind::AwaitExpression(_) => match node.children().next() {
            Some(load) if matches!(load.kind(), AstKind::ImportExpression(_)) => module(load),
            _ => Value::Unknown,
        },
        AstKind::Function(_) | AstKind::ArrowFunctionExpression(_) => Value::Function(node.start()),
        AstKind::Class(_) | AstKind::TSInterfaceDeclaration(_) | AstKind::TSEnumDeclaration(_) => {
            Value::Class(node.start())
        }
        AstKind::ObjectExpression(_) => Value::Instance(node.start()),
        AstKind::ArrayExpression(_) => Value::Collection(node.children().map(value).collect()),
        AstKind::SpreadElement(_) => Value::Either(vec![first(), Value::Unknown]),
        AstKind::NullLiteral(_) => Value::Nothing,
        AstKind::StringLiteral(_)
        | AstKind::NumericLiteral(_)
        | AstKind::BooleanLiteral(_)
        | AstKind::BigIntLiteral(_)
        | AstKind::RegExpLiteral(_)
        | AstKind::TemplateLiteral(_)
        | AstKind::BinaryExpression(_)
        | AstKind::UnaryExpression(_)
        | AstKind::UpdateExpression(_) => Value::Scalar,
        AstKind::LogicalExpression(_) => Value::Either(node.children().map(value).collect()),
        AstKind::ConditionalExpression(_) => Value::Either(node.children().skip(1).map(value).collect()),
        // A cast is no fact.
        AstKind::ParenthesizedExpression(_)
        | AstKind::ChainExpression(_)
        | AstKind::TSNonNullExpression(_)
        | AstKind::TSAsExpression(_)
        | AstKind::TSSatisfiesExpression(_)
        | AstKind::JSXExpressionContainer(_) => first(),
        AstKind::AssignmentExpression(own) if own.operator == AssignmentOperator::Assign => last(),
        _ => Value::Unknown,
    }
}

/// The class or interface that a type is.
pub fn named_by(written: Node) -> Value {
    match written.kind() {
        AstKind::TSTypeLiteral(_) => Value::Class(written.start()),
        AstKind::TSTypeReference(_) | AstKind::TSClassImplements(_) | AstKind::TSInterfaceHeritage(_) => {
            written.children().next().map(value).unwrap_or_default()
        }
        _ => Value::Unknown,
    }
}

/// Of a value of this type.
pub fn declared(written: Node) -> Value {
    match written.kind() {
        AstKind::TSUnionType(_) | AstKind::TSParenthesizedType(_) => {
            Value::Either(written.children().map(declared).collect())
        }
        AstKind::TSNullKeyword(_) | AstKind::TSUndefinedKeyword(_) => Value::Nothing,
        AstKind::TSStringKeyword(_)
        | AstKind::TSNumberKeyword(_)
        | AstKind::TSBooleanKeyword(_)
        | AstKind::TSLiteralType(_) => Value::Scalar,
        AstKind::TSArrayType(_) | AstKind::TSTupleType(_) => Value::anything_in_a_collection(),
        AstKind::TSTypeReference(_) | AstKind::TSTypeLiteral(_) => named_by(written).declared(),
        _ => Value::Given,
    }
}

/// What a name, a pattern or a member gets where it is bound or assigned.
pub fn bound_to(target: Node) -> Vec<Value> {
    let outer = target.with_wrappers().parent();
    let part =
        |own: Option<&Expression>| own.and_then(|own| outer.children().find(|it| it.is(own))).map(value);
    let typed = annotation_of(outer).map(declared);
    match outer.kind() {
        AstKind::VariableDeclarator(own)
            if !matches!(
                outer.parent().parent().kind(),
                AstKind::ForOfStatement(_) | AstKind::ForInStatement(_)
            ) =>
        {
            typed.into_iter().chain(part(own.init.as_ref())).collect()
        }
        AstKind::FormalParameter(own) => {
            [typed.unwrap_or(Value::Given)].into_iter().chain(part(own.initializer.as_deref())).collect()
        }
        AstKind::BindingRestElement(_) => vec![Value::Collection(vec![Value::Given])],
        AstKind::BindingProperty(own) if !own.computed => {
            let word = outer.children().next().and_then(word_of).unwrap_or_default();
            bound_to(outer.parent())
                .into_iter()
                .map(|whole| if word == "constructor" { whole.class_of() } else { whole.member(&word) })
                .collect()
        }
        AstKind::AssignmentExpression(own) => part(Some(&own.right))
            .into_iter()
            .chain(own.operator.is_arithmetic().then_some(Value::Scalar))
            .collect(),
        AstKind::UpdateExpression(_) => vec![Value::Scalar],
        AstKind::TSTypeAliasDeclaration(_) => {
            outer.children().next_back().map(named_by).into_iter().collect()
        }
        AstKind::Function(_)
        | AstKind::Class(_)
        | AstKind::TSInterfaceDeclaration(_)
        | AstKind::TSEnumDeclaration(_) => vec![value(outer)],
        _ => vec![Value::Unknown],
    }
}
