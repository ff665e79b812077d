//! What Python's nodes do, for the check of extractions.

use bstr::ByteSlice;
use ruff_python_ast::NodeKind as Is;

use super::respelling;
use super::tokens::node_name;
use crate::prover::front::lowering::{self, literal};
use crate::prover::model::{
    Construct, Extraction, Hazard, Kind, Operator, Slot, Syntax, TokenKind, Usage, Written,
};
use crate::prover::words::is_among;

pub const EXTRACTION: Extraction = Extraction {
    syntax: |code| lowering::lower(code, respelling::pieces(code), describe),
    plain_words: &["def", "->", ":", ",", "*", "="],
    awaited: Some("async"),
    typing: None,
    gives_types: |_| false,
    builtin_types: &[
        "bool",
        "bytearray",
        "bytes",
        "complex",
        "dict",
        "float",
        "frozenset",
        "int",
        "list",
        "object",
        "set",
        "str",
        "tuple",
        "type",
        "BaseException",
        "Exception",
    ],
    finaliser: Some("__del__"),
    makes_a_resource,
    is_a_move: true,
};

/// These see the frame that they are called in.
const FRAME_READERS: &str = "locals vars eval exec dir breakpoint";
const FRAME_FINDERS: &str = "_getframe currentframe f_locals";
/// These have finished with a generator when they return.
const CONSUMERS: &str = "sum any all min max list set tuple dict sorted";
/// In the names of functions whose results do something when they are collected.
const RESOURCES: &str = "buffered connect executor future gzipfile lock mmap open pool sharedmemory socket tarfile \
    task temp wrapper zipfile";
/// They give a way to an object that does not keep it alive.
const WEAK_HOLDS: &str = "addressof data_ptr fileno finalize id proxy ref";
const COMPILERS: &str = "cfunc guvectorize jit kernel njit script vectorize";
/// They get a class where other methods get an object.
const CLASS_METHODS: &str = "__new__ __init_subclass__ __class_getitem__";

#[rustfmt::skip]
const KINDS: &[Is] = &[
    Is::Arguments, Is::Comprehension, Is::ElifElseClause, Is::ExceptHandlerExceptHandler, Is::ExprAttribute,
    Is::ExprAwait, Is::ExprBinOp, Is::ExprBoolOp, Is::ExprBooleanLiteral, Is::ExprBytesLiteral, Is::ExprCall,
    Is::ExprCompare, Is::ExprDictComp, Is::ExprEllipsisLiteral, Is::ExprFString, Is::ExprGenerator, Is::ExprIf,
    Is::ExprLambda, Is::ExprList, Is::ExprListComp, Is::ExprNamed, Is::ExprNoneLiteral, Is::ExprNumberLiteral,
    Is::ExprSetComp, Is::ExprStarred, Is::ExprStringLiteral, Is::ExprSubscript, Is::ExprTuple, Is::ExprUnaryOp,
    Is::Keyword, Is::MatchCase, Is::Parameter, Is::ParameterWithDefault, Is::Parameters, Is::StmtAnnAssign,
    Is::StmtAssign, Is::StmtAugAssign, Is::StmtBreak, Is::StmtClassDef, Is::StmtContinue, Is::StmtDelete,
    Is::StmtExpr, Is::StmtFor, Is::StmtFunctionDef, Is::StmtIf, Is::StmtRaise, Is::StmtReturn, Is::StmtTry,
    Is::StmtTypeAlias, Is::StmtWhile, Is::StmtWith, Is::WithItem,
];

fn makes_a_resource(function: &str) -> bool {
    let name = function.rsplit(['.', '\t']).next().unwrap_or_default().to_lowercase();
    RESOURCES.split(' ').any(|part| name.contains(part))
}

fn is(node: &Syntax, kind: Is) -> bool {
    node.is(node_name(Some(kind), &mut [0; 4]))
}

fn describe_leaf(code: Written, leaf: &mut Syntax) {
    // The first assignment to a name makes nothing afresh.
    if let Construct::Local(id, usage) = &mut leaf.construct
        && code.file.symbols[*id].kind != Kind::Parameter
    {
        *usage = Usage::Read;
    }
    let (text, name) = (leaf.text(code), leaf.last_name(code));
    let mut words = text.split('.').map(str::trim).filter(|_| leaf.piece.token.kind != TokenKind::Text);
    leaf.hazard = match leaf.keyword(code) {
        "global" | "nonlocal" => Some(Hazard::Taboo),
        "yield" => Some(Hazard::Barrier),
        "await" | "async" => Some(Hazard::Suspends),
        _ if text == "inspect.stack" || name.ends_with("_stack") && text.starts_with("traceback.") => {
            Some(Hazard::Taboo)
        }
        _ if text == "stacklevel" => Some(Hazard::Barrier),
        _ if is_among(FRAME_FINDERS, name) => Some(Hazard::Taboo),
        _ if leaf.construct == Construct::Reference && is_among(FRAME_READERS, name) => Some(Hazard::Taboo),
        _ if words.clone().any(|word| matches!(word, "super" | "__class__")) => Some(Hazard::Barrier),
        _ => words.any(|word| word.starts_with("__") && !word.ends_with("__")).then_some(Hazard::OfItsClass),
    };
}

/// The tokens of `local.a.b` have no nodes around them.
fn group_attributes(node: &mut Syntax) {
    for child in std::mem::take(&mut node.children) {
        let is_a_name = child.piece.token.kind == TokenKind::Member;
        match node.children.pop_if(|last| is_a_name && last.construct != Construct::Word) {
            Some(object) => {
                let mut buffer = [0; 4];
                let kind = node_name(Some(Is::ExprAttribute), &mut buffer);
                node.children.push(Syntax::group(kind, Construct::Member, vec![object, child]));
            }
            None => node.children.push(child),
        }
    }
}

fn describe(code: Written, node: &mut Syntax) {
    if node.is_leaf() {
        return describe_leaf(code, node);
    }
    group_attributes(node);
    if node.is("block") {
        node.construct = Construct::Block;
    } else if node.is_root() {
        mark_the_receiver(code, node);
    } else if let Some(kind) = KINDS.iter().find(|kind| is(node, **kind)) {
        describe_expression(code, node, *kind);
        describe_statement(code, node, *kind);
    }
}

fn mark_the_receiver(code: Written, root: &mut Syntax) {
    let is_of_the_class = is_among(CLASS_METHODS, code.item.word())
        || code
            .item
            .references
            .iter()
            .any(|used| used.last().contains("classmethod") || used.last() == "staticmethod");
    let parts = root.children.iter_mut().flat_map(|function| &mut function.children);
    let first = parts.filter(|_| code.item.kind == Kind::Method).find(|part| part.slot == Slot::Parameter);
    first.filter(|_| !is_of_the_class).into_iter().for_each(|first| first.slot = Slot::Receiver);
}

fn describe_expression(code: Written, node: &mut Syntax, kind: Is) {
    match kind {
        Is::ExprNumberLiteral => node.construct = literal(None, true),
        Is::ExprStringLiteral | Is::ExprBytesLiteral | Is::ExprBooleanLiteral | Is::ExprNoneLiteral => {
            node.construct = literal(None, false)
        }
        Is::ExprAttribute => {
            node.children.retain(|child| child.keyword(code) != ".");
            node.construct = Construct::Member;
        }
        Is::ExprSubscript => node.construct = Construct::Member,
        Is::ExprTuple => node.construct = Construct::List,
        Is::ExprList => node.construct = Construct::Eager,
        Is::Keyword if !node.has(code, &["**"]) => node.describe_as(Construct::Eager, &[Slot::Value]),
        // Each field is formatted before the next is evaluated.
        Is::ExprFString => node.construct = Construct::Template,
        Is::ExprUnaryOp if node.make_a_negative(code) => {}
        Is::ExprBinOp | Is::ExprUnaryOp => {
            node.construct = Construct::Operator(Operator::Other);
            // The compiler may make an f-string of a format and its tuple.
            let is_a_format = node.has(code, &["%"]);
            let tuples = node.parts().skip(1).filter(|part| is_a_format && part.construct == Construct::List);
            tuples.for_each(|values| values.construct = Construct::Template);
        }
        Is::ExprBoolOp => node.construct = Construct::Operator(Operator::Logical),
        Is::ExprCompare if node.has(code, &["is"]) && node.parts().count() == 2 => {
            node.construct = Construct::Operator(Operator::Identity)
        }
        Is::ExprCompare if node.has(code, &["is"]) => node.hazard = Some(Hazard::Quotes),
        Is::ExprCompare if node.parts().count() == 2 => {
            node.construct = Construct::Operator(Operator::Comparison)
        }
        Is::ExprIf => node.describe_as(Construct::Choice, &[Slot::Branch, Slot::Condition, Slot::Branch]),
        Is::ExprAwait => node.describe_as(Construct::Await, &[Slot::Value]),
        Is::ExprNamed => {
            node.assign_first(Usage::Update);
            node.hazard = Some(Hazard::Barrier);
        }
        Is::ExprCall => describe_call(code, node),
        Is::Comprehension => node.assign_first(Usage::Declare),
        Is::ExprListComp | Is::ExprSetComp | Is::ExprDictComp | Is::ExprGenerator => {
            for part in node.parts() {
                part.slot = if is(part, Is::Comprehension) { Slot::Target } else { Slot::Body };
            }
            if kind == Is::ExprGenerator {
                node.construct = Construct::Function;
            }
        }
        Is::Parameter if !node.has(code, &["*", "**"]) => {
            node.describe_as(Construct::Binding, &[Slot::Target, Slot::Type]);
            node.parts().skip(1).for_each(mark_what_a_type_runs);
        }
        Is::ParameterWithDefault => {
            node.fill_after(code, "=", Slot::Default);
            node.dissolve(|child| is(child, Is::Parameter));
            node.construct = Construct::Binding;
        }
        Is::Parameters => {
            let mut slot = Slot::Parameter;
            for child in &mut node.children {
                match child.keyword(code) {
                    "*" => slot = Slot::NamedParameter,
                    "" => child.slot = slot,
                    _ => {}
                }
            }
        }
        Is::ExprLambda => describe_function(node),
        _ => {}
    }
}

/// An annotation is evaluated with its `def`.
fn mark_what_a_type_runs(annotation: &mut Syntax) {
    let is_harmless = annotation.is_leaf()
        || matches!(annotation.construct, Construct::Literal(_) | Construct::Member | Construct::List)
        || [Is::ExprList, Is::ExprEllipsisLiteral, Is::ExprBinOp].iter().any(|kind| is(annotation, *kind));
    let is_of_literals = is(annotation, Is::ExprBinOp)
        && annotation.parts().all(|part| matches!(part.construct, Construct::Literal(_)));
    if !is_harmless || is_of_literals {
        annotation.hazard = Some(Hazard::Barrier);
    }
    annotation.children.iter_mut().for_each(mark_what_a_type_runs);
}

fn describe_function(function: &mut Syntax) {
    function.construct = Construct::Function;
    function.dissolve(|child| is(child, Is::Parameters));
    function.fill_last(Slot::Body);
}

fn describe_call(code: Written, call: &mut Syntax) {
    call.dissolve(|child| is(child, Is::Arguments));
    let is_spread =
        |part: &mut Syntax| is(part, Is::ExprStarred) || part.has(code, &["**"]) && is(part, Is::Keyword);
    let is_plain = !call.parts().any(is_spread);
    call.make_a_call(is_plain);
    let name = call.children.first().map_or("", |callee| callee.last_name(code));
    if let [callee, only] = call.children.as_mut_slice()
        && is_among(CONSUMERS, callee.text(code))
        && is(only, Is::ExprGenerator)
    {
        only.construct = Construct::Other;
    }
    // The third argument of a warning counts frames.
    if is_among(WEAK_HOLDS, name) || (name == "warn" && call.parts().count() > 3) {
        call.hazard = Some(Hazard::Barrier);
    } else if makes_a_resource(name) {
        call.hazard = Some(Hazard::Resource);
    }
}

fn describe_statement(code: Written, node: &mut Syntax, kind: Is) {
    match kind {
        Is::StmtExpr => node.make_a_statement(code),
        Is::StmtAssign => {
            node.construct = Construct::Binding;
            node.fill(&[Slot::Target]);
            node.fill_last(Slot::Value);
            node.parts().filter(|part| part.slot == Slot::Target).for_each(|part| part.assign(Usage::Write));
        }
        Is::StmtAnnAssign if node.has(code, &["="]) => {
            node.construct = Construct::Binding;
            node.fill(&[Slot::Target]);
            node.fill_after(code, ":", Slot::Type);
            node.fill_last(Slot::Value);
            node.parts().filter(|part| part.slot == Slot::Target).for_each(|part| part.assign(Usage::Write));
        }
        Is::StmtAnnAssign => node.assign_first(Usage::Update),
        Is::StmtAugAssign => {
            node.construct = Construct::Eager;
            node.assign_first(Usage::Update);
        }
        Is::StmtDelete if !node.parts().all(|part| part.construct == Construct::Member) => {
            node.hazard = Some(Hazard::Taboo)
        }
        Is::StmtReturn => node.describe_as(Construct::Return, &[Slot::Value]),
        Is::StmtRaise => node.describe_as(Construct::Throw, &[Slot::Value, Slot::None]),
        Is::StmtBreak => node.construct = Construct::Break,
        Is::StmtContinue => node.construct = Construct::Continue,
        Is::StmtIf => {
            let is_total = node.children.last().is_some_and(|last| last.has(code, &["else"]));
            node.describe_as(Construct::If { is_total }, &[Slot::Condition, Slot::Branch]);
        }
        Is::ElifElseClause => node.construct = Construct::Eager,
        Is::StmtFor => {
            node.describe_as(Construct::Loop, &[Slot::Target, Slot::Value, Slot::Body, Slot::None]);
            node.assign_first(Usage::Write);
        }
        Is::StmtWhile => node.describe_as(Construct::Loop, &[Slot::Condition, Slot::Body, Slot::None]),
        Is::StmtTry => node.construct = Construct::Guard { is_transparent: false },
        Is::StmtWith => {
            // Any other manager may swallow an exception.
            let is_known = |line: &[u8]| {
                !says!(line, r"(?-u)^\s*(async\s+)?with\b")
                    || says!(
                        line,
                        r"(?xi-u) with \s+ [\w.]* (open|lock|no_grad|Temporary\w+|closing) (\([^()]*\))? (\s+as\s+\w+)? :"
                    )
            };
            let is_transparent = code.file.text(code.item.span.clone()).lines().all(is_known);
            node.describe_as(Construct::Guard { is_transparent }, &[Slot::Target]);
            node.fill_last(Slot::Body);
        }
        Is::WithItem => {
            node.construct = Construct::Eager;
            node.after(code, "as").into_iter().for_each(|target| target.assign(Usage::Write));
        }
        // The end of a handler unbinds its name.
        Is::ExceptHandlerExceptHandler => {
            node.after(code, "as").into_iter().for_each(|target| target.assign(Usage::Escape))
        }
        Is::MatchCase => node.parts().take(1).for_each(update_all),
        Is::StmtFunctionDef => {
            describe_function(node);
            node.after(code, "def").into_iter().for_each(|name| name.assign(Usage::Update));
            node.after(code, "->").into_iter().for_each(mark_what_a_type_runs);
            node.fill_after(code, "->", Slot::Result);
            let is_compiled =
                node.children.iter().filter(|part| is(part, Is::Decorator)).any(|it| compiles(code, it));
            node.hazard = Some(if is_compiled { Hazard::Apart } else { Hazard::Barrier });
        }
        Is::StmtClassDef | Is::StmtTypeAlias => {
            node.children.iter_mut().filter(|child| child.is_leaf()).for_each(update_all);
            (node.construct, node.hazard) = (Construct::Function, Some(Hazard::Apart));
        }
        _ => {}
    }
}

/// Whether a decorator translates its function, which then cannot call a plain one.
fn compiles(code: Written, decorator: &Syntax) -> bool {
    is_among(COMPILERS, decorator.last_name(code))
        || decorator.children.iter().any(|part| compiles(code, part))
}

fn update_all(pattern: &mut Syntax) {
    if let Construct::Local(_, usage) = &mut pattern.construct {
        *usage = Usage::Update;
    }
    pattern.children.iter_mut().for_each(update_all);
}
