//! Python's reflection, and the strings that are only messages.

use ruff_python_ast::{AnyNodeRef as Ast, NodeKind as Is, Operator};

use crate::prover::front::objects::Sight;
use crate::prover::front::python::shapes::{arguments, callee, last_name, name_of};
use crate::prover::front::python::syntax::Node;
use crate::prover::words::is_among;

const LOGGERS: &str = "critical debug error exception fail info log print skip warn warning";

fn of_attribute(name: &str) -> &'static [Sight] {
    match name {
        "__name__" | "__qualname__" | "__subclasses__" => &[Sight::Name],
        "__dict__"
        | "__slots__"
        | "__static_attributes__"
        | "__getstate__"
        | "__reduce__"
        | "__reduce_ex__" => &[Sight::Fields],
        "__annotations__" => &[Sight::Fields, Sight::Source],
        "__code__" | "__kwdefaults__" | "__signature__" => &[Sight::Source, Sight::Name],
        "__doc__" => &[Sight::Docstring],
        "f_locals" | "f_globals" => &[Sight::Scope, Sight::Caller],
        _ => &[],
    }
}

fn of_call(call: Node, function: Node) -> &'static [Sight] {
    const STORES: &str = "cPickle cloudpickle dill joblib jsonpickle pickle torch yaml";
    let (count, is_bare) = (arguments(call).count(), function.is(Is::ExprName));
    let is_of_a_store = || function.first().is_some_and(|it| is_among(STORES, &it.word()));
    match &*last_name(function) {
        "vars" | "dir" if is_bare && count == 0 => &[Sight::Scope],
        "vars" | "asdict" => &[Sight::Fields],
        // An archive has such a method.
        "getmembers" if count == 0 => &[],
        "dir" | "getmembers" | "getmembers_static" | "classify_class_attrs" => &[Sight::Members],
        "getattr" | "setattr" | "hasattr" | "delattr" | "getattr_static" => {
            match arguments(call).nth(1).and_then(Node::ast) {
                Some(Ast::ExprStringLiteral(name)) => of_attribute(name.value.to_str()),
                _ => &[Sight::Lookup],
            }
        }
        "get_type_hints" | "get_annotations" => &[Sight::Fields, Sight::Source],
        "signature" | "getargspec" | "getfullargspec" | "getcallargs" | "getsource" | "getsourcelines" => {
            &[Sight::Source]
        }
        "getdoc" | "help" => &[Sight::Docstring],
        "getargvalues" | "interact" => &[Sight::Scope],
        // A data frame takes `@name` from its caller.
        "query" | "eval" if call.bytes().contains(&b'@') => &[Sight::Scope],
        "evaluate" | "eval"
            if function.first().is_some_and(|it| is_among("ne numexpr pd pandas", &it.word())) =>
        {
            &[Sight::Scope]
        }
        "dump" | "dumps" | "encode" | "save" if is_of_a_store() => &[Sight::Stored],
        "str" | "repr" | "ascii" | "format" | "pprint" | "pformat" => &[Sight::Printed],
        name if is_among(LOGGERS, name) => &[Sight::Printed],
        _ => &[],
    }
}

/// Whether a mapping is only read or written at keys that come from elsewhere.
fn is_asked_for_keys(mapping: Node) -> bool {
    mapping.parent().is_some_and(|outer| match outer.kind() {
        Some(Is::ExprAttribute) => is_among("get pop setdefault update", &name_of(outer)),
        kind => kind == Some(Is::ExprSubscript) && mapping.is_first(),
    })
}

/// What a node sees, and of which expressions. With none, it may be of anything.
pub fn sights(node: Node<'_>) -> (&'static [Sight], Vec<Node<'_>>) {
    let is_called = || node.parent().and_then(callee) == Some(node);
    match node.ast() {
        Some(Ast::ExprAttribute(_)) if name_of(node) == "__dict__" && is_asked_for_keys(node) => {
            (&[Sight::Lookup], node.first().into_iter().collect())
        }
        Some(Ast::ExprAttribute(_)) if name_of(node) == "co_name" => (&[Sight::Name], Vec::new()),
        Some(Ast::ExprAttribute(_)) => (of_attribute(&name_of(node)), node.first().into_iter().collect()),
        Some(Ast::ExprName(_)) => match &*node.word() {
            "locals" | "eval" | "exec" | "execfile" => (&[Sight::Scope], Vec::new()),
            "vars" if !is_called() => (&[Sight::Fields], Vec::new()),
            _ => (&[], Vec::new()),
        },
        Some(Ast::ExprCall(_)) if let Some(function) = node.first() => match of_call(node, function) {
            [Sight::Printed] if arguments(node).next().is_none() => (&[], Vec::new()),
            all @ [Sight::Printed] => {
                let value = |it| if Node::is(it, Is::Keyword) { it.children().last() } else { Some(it) };
                (all, arguments(node).filter_map(value).collect())
            }
            one => (one, arguments(node).take(1).collect()),
        },
        Some(Ast::InterpolatedElement(_)) => (&[Sight::Printed], node.first().into_iter().collect()),
        Some(Ast::ExprBinOp(own))
            if own.op == Operator::Mod && node.first().is_some_and(|it| it.is(Is::ExprStringLiteral)) =>
        {
            (&[Sight::Printed], node.children().skip(1).collect())
        }
        _ => (&[], Vec::new()),
    }
}

/// Whether a string goes, as it is, to a log, an error or a help text.
pub fn is_a_message(string: Node) -> bool {
    let is_a_sum = |it: &Node| matches!(it.ast(), Some(Ast::ExprBinOp(own)) if own.op == Operator::Add);
    let Some(outer) = string.ancestors().find(|it| !is_a_sum(it)) else { return false };
    match outer.kind() {
        Some(Is::StmtAssert) => !outer.first().is_some_and(|test| test.contains(string)),
        Some(Is::Keyword) => is_among("help description reason msg", &name_of(outer)),
        // A logger fills `%(name)s` in from a mapping.
        Some(Is::Arguments) if !string.bytes().windows(2).any(|it| it == b"%(") => {
            outer.parent().is_some_and(|call| {
                call.is_in(Is::StmtRaise) || callee(call).is_some_and(|it| is_among(LOGGERS, &last_name(it)))
            })
        }
        _ => false,
    }
}

/// Whether a node is, or is part of, what is logged or raised.
pub fn is_in_a_message(node: Node) -> bool {
    let logs =
        |it: Node| callee(it).is_some_and(|it| it.is(Is::ExprAttribute) && is_among(LOGGERS, &last_name(it)));
    let explains = |it: Node| it.is(Is::StmtAssert) && !it.first().is_some_and(|test| test.contains(node));
    let mut around = [node].into_iter().chain(node.ancestors()).take_while(|it| !it.is_block());
    around.any(|it| it.is(Is::StmtRaise) || explains(it) || logs(it))
}
