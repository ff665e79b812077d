//! What an expression or an annotation says of its value.

use ruff_python_ast::{AnyNodeRef as Ast, NodeKind as Is, Operator};
use rustc_hash::FxHashMap;

use crate::prover::front::objects::Value;
use crate::prover::front::python::imports::IMPORTERS;
use crate::prover::front::python::shapes::{
    COMPREHENSIONS, DEFINITIONS, annotation_of, arguments, assignment, decorators, last_name, name_of,
    parameters,
};
use crate::prover::front::python::syntax::Node;
use crate::prover::model::{File, Origin, TokenKind};
use crate::prover::words::{is_among, qualified_words};

/// Where the local is declared that starts at each offset.
pub struct Locals(FxHashMap<usize, usize>);

/// The class or function whose body runs the node, or binds it if it is the name of one.
pub fn owner_of(node: Node) -> Option<Node> {
    let body =
        node.ancestors().find(|it| it.is_block() && it.parent().is_some_and(|it| it.is_any(&DEFINITIONS)));
    body?.parent()
}

pub fn class_of(method: Node) -> Option<Node> {
    owner_of(method).filter(|owner| owner.is(Is::StmtClassDef) && method.is(Is::StmtFunctionDef))
}

/// What each decorator is, or calls to make one.
pub fn decorating(definition: Node) -> impl Iterator<Item = Node> {
    let called = |it: Node<'_>| it.is(Is::ExprCall);
    decorators(definition)
        .filter_map(Node::first)
        .filter_map(move |it| if called(it) { it.first() } else { Some(it) })
}

pub fn has_decorator(definition: Node, names: &str) -> bool {
    decorating(definition).any(|it| is_among(names, &last_name(it)))
}

impl Locals {
    pub fn of(file: &File) -> Self {
        let tokens = file.items.iter().flat_map(|item| &item.tokens);
        let declared = tokens.filter_map(|token| match token.kind {
            TokenKind::Local(id) if let Origin::Local(at) = file.symbols[id].origin => {
                Some((token.span().start, at))
            }
            _ => None,
        });
        Self(declared.collect())
    }

    pub fn at(&self, name: Node) -> Option<usize> {
        self.0.get(&name.start()).copied()
    }

    pub fn value(&self, node: Node) -> Value {
        let each = || node.children().map(|part| self.value(part)).collect::<Vec<_>>();
        let first = || node.first().map(|first| self.value(first)).unwrap_or_default();
        match node.ast() {
            Some(Ast::ExprName(_)) => match self.at(node) {
                Some(at) => Value::Variable(at),
                None => Value::Named(node.start(), vec![node.word().into_owned()]),
            },
            Some(Ast::ExprAttribute(_)) if name_of(node) == "__class__" => first().class_of(),
            Some(Ast::ExprAttribute(_)) => first().member(&name_of(node)),
            Some(Ast::ExprCall(_)) => self.call(node),
            Some(Ast::ExprSubscript(_)) if node.bytes().starts_with(b"sys.modules[") => Value::AnyModule,
            Some(Ast::ExprLambda(_)) => Value::Function(node.start()),
            Some(Ast::ExprNoneLiteral(_)) => Value::Nothing,
            Some(
                Ast::ExprStringLiteral(_)
                | Ast::ExprBytesLiteral(_)
                | Ast::ExprFString(_)
                | Ast::ExprNumberLiteral(_)
                | Ast::ExprBooleanLiteral(_),
            ) => Value::Scalar,
            Some(Ast::ExprList(_) | Ast::ExprTuple(_) | Ast::ExprSet(_) | Ast::ExprDict(_)) => {
                Value::Collection(each())
            }
            Some(Ast::ExprBinOp(own)) if own.op == Operator::Mod => match each() {
                operands if matches!(operands.first(), Some(Value::Scalar)) => Value::Scalar,
                operands => Value::Computed(operands),
            },
            Some(Ast::ExprBinOp(_) | Ast::ExprUnaryOp(_) | Ast::ExprCompare(_)) => Value::Computed(each()),
            Some(Ast::ExprBoolOp(_)) => Value::Either(each()),
            Some(Ast::ExprIf(_)) => {
                Value::Either(node.children().step_by(2).map(|it| self.value(it)).collect())
            }
            Some(Ast::ExprStarred(_)) => Value::Either(vec![first(), Value::Unknown]),
            _ if node.is_any(&COMPREHENSIONS) => Value::Collection(vec![first(), Value::Unknown]),
            _ => Value::Unknown,
        }
    }

    fn call(&self, call: Node) -> Value {
        let Some(callee) = call.first() else { return Value::Unknown };
        let (name, given) = (last_name(callee), arguments(call).collect::<Vec<_>>());
        let is_of_a_string = || callee.first().is_some_and(|it| it.is(Is::ExprStringLiteral));
        match (&*name, given.as_slice()) {
            ("super", _) => {
                owner_of(call).and_then(class_of).map_or(Value::Unknown, |it| Value::Super(it.start()))
            }
            ("type", [object]) if callee.is(Is::ExprName) => self.value(*object).class_of(),
            ("format" | "join", _) if is_of_a_string() => Value::Scalar,
            ("module_from_spec" | "load_module", _) => Value::AnyModule,
            (name, _) if IMPORTERS.contains(&name) => Value::AnyModule,
            _ => self.value(callee).result(),
        }
    }

    /// Of an object with this annotation.
    pub fn declared(&self, annotation: Node) -> Value {
        let each = |parts: Node| match parts.is(Is::ExprTuple) {
            true => parts.children().map(|it| self.declared(it)).collect(),
            false => vec![self.declared(parts)],
        };
        match annotation.kind() {
            Some(Is::ExprNoneLiteral) => Value::Nothing,
            Some(Is::ExprBinOp) => Value::Either(annotation.children().map(|it| self.declared(it)).collect()),
            Some(Is::ExprStringLiteral) => {
                let (source, inner) =
                    (annotation.syntax.source, annotation.start() + 1..annotation.end() - 1);
                let whole =
                    qualified_words(source, inner.clone(), ".").into_iter().find(|(at, _)| *at == inner);
                whole.map(|(at, path)| Value::Named(at.start, path)).unwrap_or_default().declared()
            }
            Some(Is::ExprSubscript) => match annotation.first().zip(annotation.children().last()) {
                Some((head, parts)) if is_among("Optional Union Final ClassVar", &last_name(head)) => {
                    Value::Either(each(parts))
                }
                Some((head, class)) if is_among("type Type", &last_name(head)) => {
                    self.declared(class).class_of()
                }
                Some((head, _)) => self.value(head).declared(),
                None => Value::Unknown,
            },
            _ => self.value(annotation).declared(),
        }
    }

    /// What a name or an attribute gets where it is bound.
    pub fn bound_to(&self, target: Node) -> Vec<Value> {
        let Some(outer) = target.parent() else { return vec![Value::Unknown] };
        match outer.kind() {
            Some(Is::StmtFunctionDef) => vec![Value::Function(outer.start())],
            Some(Is::StmtClassDef) => vec![Value::Class(outer.start())],
            Some(Is::Parameter) => vec![self.parameter(outer)],
            Some(Is::StmtAugAssign) => {
                vec![Value::Computed(outer.children().skip(1).map(|it| self.value(it)).collect())]
            }
            Some(Is::ExceptHandlerExceptHandler) if let Some(caught) = outer.first() => {
                match caught.is(Is::ExprTuple) {
                    true => vec![Value::Either(caught.children().map(|it| self.declared(it)).collect())],
                    false => vec![self.declared(caught)],
                }
            }
            Some(Is::StmtDelete) => vec![Value::Nothing],
            _ if let Some((_, value)) = assignment(outer) => {
                let declared = annotation_of(outer).map(|it| self.declared(it));
                declared.into_iter().chain(value.map(|it| self.value(it))).collect()
            }
            _ => vec![Value::Unknown],
        }
    }

    fn parameter(&self, parameter: Node) -> Value {
        let is_variadic = parameter.is_in(Is::Parameters);
        let function = parameter.ancestors().find(|it| it.is_any(&[Is::StmtFunctionDef, Is::ExprLambda]));
        let method = function
            .filter(|it| parameters(*it).next() == Some(parameter) && !has_decorator(*it, "staticmethod"));
        match method.and_then(|method| Some((method, class_of(method)?.start()))) {
            _ if is_variadic => Value::Collection(vec![Value::Given]),
            Some((method, class))
                if has_decorator(method, "classmethod")
                    || is_among("__new__ __init_subclass__ __class_getitem__", &name_of(method)) =>
            {
                Value::Class(class)
            }
            Some((_, class)) => Value::Instance(class),
            None => annotation_of(parameter).map_or(Value::Given, |it| self.declared(it)),
        }
    }
}
