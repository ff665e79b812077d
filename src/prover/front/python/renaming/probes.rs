//! Python's reflection.

use bstr::ByteSlice;
use itertools::Itertools;
use ruff_python_ast::{AnyNodeRef as Ast, CmpOp, NodeKind as Is, Operator};

use super::messages::LOGGERS;
use super::values::owner_of;
use crate::prover::front::objects::Sight;
use crate::prover::front::python::shapes::{arguments, assignment, callee, last_name, name_of};
use crate::prover::front::python::syntax::Node;
use crate::prover::model::facts::NameTest;
use crate::prover::words::is_among;

const BY_NAME: &str = "delattr getattr getattr_static hasattr setattr";

fn of_attribute(name: &str) -> &'static [Sight] {
    match name {
        "__name__" | "__qualname__" | "__subclasses__" => &[Sight::Name],
        "__dict__" | "__static_attributes__" | "__getstate__" | "__reduce__" | "__reduce_ex__" => {
            &[Sight::Fields]
        }
        "__slots__" => &[Sight::Slots],
        "__annotations__" => &[Sight::Fields, Sight::Source],
        "__code__" | "__kwdefaults__" | "__signature__" => &[Sight::Source, Sight::Name],
        "__module__" | "__globals__" => &[Sight::Origin],
        "__doc__" => &[Sight::Docstring],
        "f_locals" | "f_globals" => &[Sight::Scope, Sight::Caller],
        _ => &[],
    }
}

fn is_a_digest(function: Node) -> bool {
    ["adler", "blake", "crc", "hash", "len", "md5", "sha", "update"]
        .iter()
        .any(|start| last_name(function).starts_with(start))
}

/// Whether it is one side of `a.__dict__ == b.__dict__`, or of the same with `vars`.
fn is_only_compared(value: Node) -> bool {
    let has_fields =
        |side: Node| name_of(side) == "__dict__" || callee(side).is_some_and(|it| it.word() == "vars");
    value.parent().is_some_and(|outer| {
        matches!(outer.ast(), Some(Ast::ExprCompare(own)) if matches!(*own.ops, [CmpOp::Eq | CmpOp::NotEq]))
            && outer.children().all(has_fields)
    })
}

/// Whether a handler asks its error which member was missing.
fn asks_for_the_missing_name(handler: Node) -> bool {
    let asks = |error: Node| handler.bytes().contains_str(format!("{}.name", error.word()));
    handler.first().is_some_and(|caught| caught.bytes().contains_str("AttributeError"))
        && handler.child(Is::Identifier).is_some_and(asks)
}

fn of_call(call: Node, function: Node) -> &'static [Sight] {
    let is_of_pickle = || match function.is(Is::ExprName) {
        true => call.ancestors().last().is_some_and(|module| module.bytes().contains_str("ickle import")),
        false => function.first().is_some_and(|owner| owner.word().ends_with("ickle")),
    };
    const STORES: &str = "cPickle cloudpickle dill joblib jsonpickle pickle torch yaml";
    let (count, is_bare) = (arguments(call).count(), function.is(Is::ExprName));
    let is_of_a_store = || function.first().is_some_and(|it| is_among(STORES, &it.word()));
    let taker = || call.ancestors().nth(1).and_then(callee);
    match &*last_name(function) {
        "vars" | "dir" if is_bare && count == 0 => &[Sight::Scope],
        "vars" if is_only_compared(call) => &[Sight::EqualFields],
        "vars" => &[Sight::Fields],
        // An archive has such a method.
        "getmembers" if count == 0 => &[],
        "dir" | "getmembers" | "getmembers_static" | "classify_class_attrs" => &[Sight::Members],
        function if is_among(BY_NAME, function) => match arguments(call).nth(1).and_then(Node::ast) {
            Some(Ast::ExprStringLiteral(name))
                if name.value == *"__module__" && !function.starts_with("get") =>
            {
                &[]
            }
            Some(Ast::ExprStringLiteral(name)) => of_attribute(name.value.to_str()),
            _ => &[Sight::Lookup],
        },
        "get_type_hints" | "get_annotations" => &[Sight::Fields, Sight::Source],
        "signature" | "getargspec" | "getfullargspec" | "getcallargs" | "getsource" | "getsourcelines" => {
            &[Sight::Source]
        }
        "getfile" | "getmodule" | "getsourcefile" => &[Sight::Origin],
        "getdoc" => &[Sight::Docstring],
        "help" => &[Sight::Docstring, Sight::Origin],
        "getargvalues" | "interact" => &[Sight::Scope],
        // A data frame takes `@name` from its caller.
        "query" | "eval" if call.bytes().contains(&b'@') => &[Sight::Scope],
        "evaluate" | "eval"
            if function.first().is_some_and(|it| is_among("ne numexpr pd pandas", &it.word())) =>
        {
            &[Sight::Scope]
        }
        // What is not read back still has the module of each object.
        "dumps" if is_of_a_store() && taker().is_some_and(is_a_digest) => &[Sight::Stored, Sight::Origin],
        "dumps" if taker().is_some_and(|it| it.bytes() == b"pickle.loads") => &[],
        "dump" | "dumps" if is_of_pickle() => &[Sight::Stored, Sight::Origin],
        "dump" | "dump_all" if function.first().is_some_and(|it| it.word() == "yaml") => {
            &[Sight::Stored, Sight::Tagged]
        }
        "dump" | "dumps" | "encode" | "save" if is_of_a_store() => &[Sight::Stored],
        "str" | "repr" | "ascii" | "format" | "pprint" | "pformat" | "writerow" | "writerows" => {
            &[Sight::Printed]
        }
        name if is_among(LOGGERS, name) => &[Sight::Printed],
        _ => &[],
    }
}

/// Whether a mapping is only read or written at keys that come from elsewhere.
fn is_asked_for_keys(mapping: Node) -> bool {
    mapping.parent().is_some_and(|outer| match outer.kind() {
        Some(Is::ExprAttribute) => is_among("get pop setdefault update", &name_of(outer)),
        Some(Is::ExprCompare) => {
            matches!(outer.ast(), Some(Ast::ExprCompare(own)) if matches!(*own.ops, [CmpOp::In | CmpOp::NotIn]))
                && !mapping.is_first()
        }
        kind => kind == Some(Is::ExprSubscript) && mapping.is_first(),
    })
}

/// Whether a string may ask some value for its module, other than where `getattr` says which.
fn asks_for_an_origin(string: Node) -> bool {
    let Some(outer) = string.parent().filter(|_| string.bytes().contains_str("__module__")) else {
        return false;
    };
    let takes_any_name =
        |it: Node| callee(it).is_some_and(|function| matches!(of_call(it, function), [Sight::Lookup]));
    match outer.kind() {
        Some(Is::StmtExpr | Is::ExprCompare) => false,
        Some(Is::ExprSubscript) => !is_assigned(outer),
        Some(Is::Arguments) => {
            !outer.parent().and_then(callee).is_some_and(|it| is_among(BY_NAME, &last_name(it)))
        }
        _ if string.bytes().contains(&b'{') => true,
        // A key of a table that is written out sets the module. A list may have the names that code asks for.
        Some(Is::ExprDict) if outer.children().step_by(2).any(|key| key == string) => false,
        Some(Is::ExprList | Is::ExprSet | Is::ExprTuple) => {
            let function = owner_of(string).filter(|it| it.is(Is::StmtFunctionDef));
            let scope = function.or(string.ancestors().last()).filter(|_| !string.bytes().contains(&b'.'));
            scope.is_some_and(|it| it.descendants().any(takes_any_name)) && !outer.is_in(Is::ExprCompare)
        }
        _ => true,
    }
}

/// The call that applies a function to its other arguments, or to what is in them.
fn applier_of(function: Node<'_>) -> Option<Node<'_>> {
    let outer = function.parent()?;
    let call = function.ancestors().find(|it| it.is(Is::ExprCall))?;
    let is_a_key = outer.is(Is::Keyword) && says!(outer.bytes(), r"(?-u)^(default|key)\b");
    (is_a_key || (outer.is(Is::Arguments) && function.is_first() && last_name(callee(call)?) == "map"))
        .then_some(call)
}

fn is_assigned(target: Node) -> bool {
    target.parent().and_then(assignment).is_some_and(|(targets, _)| targets.contains(&target))
}

/// What a node sees, and of which expressions. With none, it may be of anything.
pub fn sights(node: Node<'_>) -> (&'static [Sight], Vec<Node<'_>>) {
    let is_called = || node.parent().and_then(callee) == Some(node);
    match node.ast() {
        Some(Ast::ExprAttribute(_)) if name_of(node) == "__dict__" && is_asked_for_keys(node) => {
            (&[Sight::Lookup], node.first().into_iter().collect())
        }
        Some(Ast::ExprAttribute(_)) if name_of(node) == "__dict__" && is_only_compared(node) => {
            (&[Sight::EqualFields], node.first().into_iter().collect())
        }
        Some(Ast::ExprAttribute(_)) if name_of(node) == "co_name" => (&[Sight::Name], Vec::new()),
        // That of a frame's code belongs to a stack trace.
        Some(Ast::ExprAttribute(_))
            if name_of(node) == "co_filename"
                && let Some(code) = node.first().filter(|it| name_of(*it) == "__code__") =>
        {
            (&[Sight::Origin], code.first().into_iter().collect())
        }
        // A test's id starts with its module.
        Some(Ast::ExprAttribute(_)) if node.bytes() == b"self.id" && is_called() => {
            (&[Sight::Origin], node.first().into_iter().collect())
        }
        Some(Ast::ExprAttribute(_))
            if is_among("__module__ __name__ __qualname__", &name_of(node)) && is_assigned(node) =>
        {
            (&[], Vec::new())
        }
        Some(Ast::ExprStringLiteral(_)) if asks_for_an_origin(node) => (&[Sight::Origin], Vec::new()),
        Some(Ast::ExprAttribute(_)) => (of_attribute(&name_of(node)), node.first().into_iter().collect()),
        Some(Ast::ExceptHandlerExceptHandler(_)) if asks_for_the_missing_name(node) => {
            (&[Sight::Members], Vec::new())
        }
        Some(Ast::ExprName(_)) => match &*node.word() {
            "locals" | "eval" | "exec" | "execfile" => (&[Sight::Scope], Vec::new()),
            "getmodule" if !is_called() => (&[Sight::Origin], Vec::new()),
            "repr" | "str" if let Some(call) = applier_of(node) => {
                (&[Sight::Printed], arguments(call).collect())
            }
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
        // This is how Python 2's statement is read.
        Some(Ast::ExprTuple(_)) if node.first().is_some_and(|it| it.word() == "print") => {
            (&[Sight::Printed], node.children().skip(1).collect())
        }
        Some(Ast::InterpolatedElement(_)) => (&[Sight::Printed], node.first().into_iter().collect()),
        Some(Ast::ExprBinOp(own))
            if own.op == Operator::Mod && node.first().is_some_and(|it| it.is(Is::ExprStringLiteral)) =>
        {
            let operands = node.children().last().filter(|it| it.is(Is::ExprTuple) && it.first().is_some());
            (
                &[Sight::Printed],
                operands.map_or_else(|| node.children().skip(1).collect(), |it| it.children().collect()),
            )
        }
        _ => (&[], Vec::new()),
    }
}

/// All that is done with the name that `node` gives, if that is to compare it with a literal.
pub fn test_of(node: Node) -> Option<NameTest> {
    let literal = |it: Node| match it.ast()? {
        Ast::ExprStringLiteral(own) => Some(own.value.to_str().to_owned()),
        _ => None,
    };
    let outer = node.parent()?;
    let test = match outer.ast()? {
        Ast::ExprCompare(own) if matches!(*own.ops, [CmpOp::Eq | CmpOp::NotEq]) => {
            NameTest::Equals(outer.children().find_map(literal)?)
        }
        Ast::ExprAttribute(_) if name_of(outer) == "startswith" => {
            let call = outer.parent().filter(|it| callee(*it) == Some(outer))?;
            NameTest::StartsWith(literal(arguments(call).exactly_one().ok()?)?)
        }
        Ast::Arguments(_)
            if is_among("assertEqual assertEquals assertNotEqual", &last_name(callee(outer.parent()?)?)) =>
        {
            NameTest::Equals(outer.children().take(2).find_map(literal)?)
        }
        _ => return None,
    };
    // A script's name is that of no file.
    (!test.holds_for("__main__")).then_some(test)
}
